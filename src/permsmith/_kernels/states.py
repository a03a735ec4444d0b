"""The state graph of a list of machines. A state is all that matters of a prefix.

It has one record for each kind of entry: how many are left, and what each machine remembers of
their label. The records are packed into a key of a few words. Edges are not stored, but worked
out again from a state whenever they are needed.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Ints, Longs, Rows, WordRows, Words, prefetch
    from permsmith._kernels.machines import FAR, FREE, Machine, accepts, any_stuck, pop, push
    from permsmith._kernels.sampling import below_wide, next_word

_ONE = cython.declare(cython.ulonglong, 1)
_MIXER = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)


class StateSet:
    """Keys of `width` words, numbered in the order in which they were added."""

    def __init__(self, width: int) -> None:
        self.size = 0
        self.keys: WordRows = np.empty((0, width), np.uint64)
        self.slots: Ints = np.full(1, -1, np.int32)

    def reserve(self, more: int, most_bytes: int) -> bool:
        """Make room for more keys. Return False if that would take too much memory."""
        width, capacity = self.keys.shape[1], 1 << (self.size + more - 1).bit_length()
        if self.size + more <= self.keys.shape[0]:
            return True
        if capacity * (8 * width + 8) > most_bytes:
            return False
        keys = np.empty((capacity, width), np.uint64)
        keys[: self.size] = np.asarray(self.keys)[: self.size]
        self.keys, self.slots = keys, np.full(2 * capacity, -1, np.int32)
        with cython.nogil:
            for state in range(self.size):
                mixed: cython.ulonglong = 0
                for word in range(self.keys.shape[1]):
                    mixed = _mixed(mixed, self.keys[state, word])
                while self.slots[mixed & (len(self.slots) - 1)] >= 0:
                    mixed += 1
                self.slots[mixed & (len(self.slots) - 1)] = state
        return True


def _mixed(so_far: cython.ulonglong, word: cython.ulonglong) -> cython.ulonglong:
    mixed: cython.ulonglong = (so_far ^ word ^ word >> 31) * _MIXER
    return mixed ^ mixed >> 32


class Prefix:
    """A prefix as the machines see it, at first empty. See `Kinds` in engine/graph.py."""

    def __init__(self, machine: Machine, pins: Ints, kinds: Any) -> None:
        self.machine, self.pins, self.kind_of = machine, pins, kinds.kind_of
        self.example, self.left, self.is_pinned = kinds.example, kinds.sizes.copy(), kinds.is_pinned
        self.merged, self.swaps_from = kinds.merged, kinds.swaps_from
        self.word_of, self.shift_of, self.widths = kinds.word_of, kinds.shift_of, kinds.widths
        self.memory_bits = kinds.memory_bits
        self.records: Words = np.zeros(len(self.left), np.uint64)
        self.keys: WordRows = np.empty((len(self.left), kinds.key_width), np.uint64)
        self.has_swaps = kinds.has_swaps
        self.children, self.targets = np.zeros((2, len(self.left)), np.int32)

    def add_to(self, states: StateSet) -> None:
        """Add the empty prefix."""
        encode(self, 0, 0)
        look_up(states, self, 0, True)

    def next_states(self, place: int, states: StateSet, by_kind: Ints) -> None:
        """Put in the state that each kind leads to, for those that may come next."""
        for child in range(_expand(self, place, states, False)):
            by_kind[self.children[child]] = self.targets[child]

    def list_edges(
        self,
        place: cython.int,
        states: StateSet,
        start: cython.int,
        stop: cython.int,
        after: StateSet,
        edges: Rows,
    ) -> int:
        """Fill the rows of `edges` with sources, targets, and the entries that lead there.

        New targets are added to `after`, which has room. Returns the number of edges.
        """
        count: cython.Py_ssize_t = 0
        with cython.nogil:
            for state in range(start, stop):
                _decode(self, place, states, state)
                for child in range(_expand(self, place, after, True)):
                    edges[0, count] = state
                    edges[1, count] = self.targets[child]
                    edges[2, count] = _choices(self, child)
                    count += 1
        return count


def _home(states: StateSet, it: Prefix, key: cython.int) -> cython.Py_ssize_t:
    """The first slot in which to look for one of the prefix's keys."""
    mixed: cython.ulonglong = 0
    for word in range(it.keys.shape[1]):
        mixed = _mixed(mixed, it.keys[key, word])
    return mixed & (len(states.slots) - 1)


def look_up(states: StateSet, it: Prefix, key: cython.int, adding: cython.bint) -> cython.int:
    """The number of the state with one of the prefix's keys, or -1. It adds if there is room."""
    width: cython.Py_ssize_t = it.keys.shape[1]
    slot: cython.Py_ssize_t = _home(states, it, key)
    word: cython.Py_ssize_t
    while states.slots[slot] >= 0:
        word = 0
        while word < width and states.keys[states.slots[slot], word] == it.keys[key, word]:
            word += 1
        if word == width:
            return states.slots[slot]
        slot = (slot + 1) & (len(states.slots) - 1)
    if not adding or states.size == states.keys.shape[0]:
        return -1
    for word in range(width):
        states.keys[states.size, word] = it.keys[key, word]
    states.slots[slot] = states.size
    states.size += 1
    return states.size - 1


def advance(it: Prefix, place: cython.int, entry: cython.int) -> None:
    push(it.machine, place, entry)
    it.left[it.kind_of[entry]] -= 1


def retreat(it: Prefix, place: cython.int, entry: cython.int) -> None:
    pop(it.machine, place)
    it.left[it.kind_of[entry]] += 1


def _expand(it: Prefix, place: cython.int, after: StateSet, adding: cython.bint) -> cython.int:
    """List the kinds that may come next in `children`, and their states in `targets`."""
    pinned: cython.int = it.kind_of[it.pins[place]] if it.pins[place] >= 0 else -1
    count: cython.int = 0
    for kind in range(len(it.left)):
        entry: cython.int = it.example[kind]
        is_free: cython.bint = it.left[kind] > 0 and not it.is_pinned[kind]
        if not (is_free if pinned < 0 else kind == pinned) or not accepts(it.machine, place, entry):
            continue
        advance(it, place, entry)
        if not any_stuck(it.machine, place + 1):
            encode(it, place + 1, count)
            prefetch(cython.address(after.slots[_home(after, it, count)]))
            it.children[count] = kind
            count += 1
        retreat(it, place, entry)
    # The look-ups come last, so that they wait for memory together.
    for child in range(count):
        state: cython.int = after.slots[_home(after, it, child)]
        prefetch(cython.address(after.keys[max(state, 0), 0]))
    for child in range(count):
        it.targets[child] = look_up(after, it, child, adding)
    return count


def _choices(it: Prefix, child: cython.int) -> cython.int:
    """The number of entries that lead to a child."""
    kind: cython.int = it.children[child]
    return 1 if it.is_pinned[kind] else it.left[kind]


def encode(it: Prefix, place: cython.int, key: cython.int) -> None:
    """Fill in a key. Kinds that are now alike are merged, and those that can swap are sorted."""
    kinds: cython.int = len(it.left)
    for kind in range(kinds):
        it.records[kind] = it.left[kind]
    for kind in range(kinds if place < it.merged.shape[0] else 0):
        it.records[kind] -= it.left[kind]
        it.records[it.merged[place, kind]] += it.left[kind]
    _write_memories(it, it.machine, place)
    for kind in range(kinds if it.has_swaps else 0):
        record: cython.ulonglong = it.records[kind]
        slot: cython.int = kind
        while slot > it.swaps_from[kind] and it.records[slot - 1] > record:
            it.records[slot] = it.records[slot - 1]
            slot -= 1
        it.records[slot] = record
    word: cython.ulonglong = 0
    for kind in range(kinds):
        word = (word if it.shift_of[kind] else 0) | it.records[kind] << it.shift_of[kind]
        it.keys[key, it.word_of[kind]] = word


def _decode(it: Prefix, place: cython.int, states: StateSet, state: cython.int) -> None:
    """Give the machines a history that has this state."""
    for kind in range(len(it.left)):
        word: cython.ulonglong = states.keys[state, it.word_of[kind]] >> it.shift_of[kind]
        it.records[kind] = word & (_ONE << it.widths[kind]) - 1
        it.left[kind] = it.records[kind] >> it.memory_bits
    _read_memories(it, it.machine, place)


def _write_memories(it: Prefix, machine: Machine, place: cython.int) -> None:
    """Append to each record how lately its label came and, in a ring, how early. 0 is neither."""
    bits: cython.int = machine.reach_bits
    window: cython.int = 1 if machine.counts_runs else machine.reach
    for kind in range(len(it.left) if bits else 0):
        label: cython.int = machine.labels[it.example[kind]]
        matters: cython.bint = (label != FREE) & (machine.outlasts | (machine.left[label] > 0))
        age: cython.int = place - machine.last[label]
        lately: cython.int = machine.run[place] if machine.counts_runs else age
        it.records[kind] = it.records[kind] << bits | lately * (matters & (age <= window))
        if machine.cyclic:
            first: cython.int = machine.first[label]
            early: cython.int = machine.opening if machine.counts_runs else first + 1
            it.records[kind] = it.records[kind] << bits | early * (matters & (first < window))
    for kind in range(len(it.left) if machine.own_bits else 0):
        own: cython.ulonglong = machine.remember(place, machine.labels[it.example[kind]])
        it.records[kind] = it.records[kind] << machine.own_bits | own
    if machine.following is not None:
        _write_memories(it, machine.following, place)


def _read_memories(it: Prefix, machine: Machine, place: cython.int) -> None:
    """The inverse of `_write_memories`, which takes them off the records."""
    if machine.following is not None:
        _read_memories(it, machine.following, place)
    bits: cython.int = machine.reach_bits
    mask: cython.ulonglong = (_ONE << bits) - 1
    label: cython.int
    for label in range(len(machine.left)):
        machine.left[label] = 0
    machine.seen[1] = machine.seen[place] = FREE
    machine.run[place] = machine.opening = 0
    for kind in range(len(it.left)):
        label = machine.labels[it.example[kind]]
        machine.left[label] += it.left[kind]
        machine.first[label], machine.last[label] = FAR, -FAR
        if machine.own_bits:
            machine.own[label] = it.records[kind] & (_ONE << machine.own_bits) - 1
            it.records[kind] >>= machine.own_bits
        if machine.cyclic:
            early: cython.int = it.records[kind] & mask
            it.records[kind] >>= bits
            if early:
                machine.first[label] = 0 if machine.counts_runs else early - 1
                machine.opening = early
            if machine.first[label] == 0:
                machine.seen[1] = label
        lately: cython.int = it.records[kind] & mask
        it.records[kind] >>= bits
        if lately:
            machine.last[label] = place - (1 if machine.counts_runs else lately)
        if machine.last[label] == place - 1:
            machine.seen[place], machine.run[place] = label, lately
    if machine.own_bits:
        machine.recall(place)


class Walk:
    """Draws paths through the graph, exactly uniformly, without big integers.

    Each state has an upper bound on its completions: `mantissas * 2 ** exponents`, rounded up to
    `bits` bits. A step goes to an entry with the ratio of the two states' bounds as its
    probability. With the little that is left over, the path starts again. So every whole path
    has the same probability: one over the bound of the first state.
    """

    def __init__(
        self, prefix: Prefix, states: StateSet, mantissas: Longs, exponents: Ints, bits: int
    ) -> None:
        self.prefix, self.states, self.bits = prefix, states, bits
        self.mantissas, self.exponents = mantissas, exponents
        self.shares = np.empty(len(prefix.left), np.int64)

    def set_bounds(self, place: cython.int, start: cython.int, stop: cython.int) -> None:
        """Work out the bounds of these states from those of the next place."""
        with cython.nogil:
            for state in range(start, stop):
                _decode(self.prefix, place, self.states, state)
                total: cython.longlong = self._share_out(place)
                while total > cython.cast(cython.longlong, _ONE << self.bits):
                    total = (total + 1) >> 1
                    self.scale += 1
                self.mantissas[state], self.exponents[state] = total, self.scale

    def draw_rows(
        self, rows: Rows, pool: Ints, starts: Ints, others: Machine, random: Words
    ) -> tuple[int, int]:
        """Try one path for each row, and give it up as soon as the `others` refuse an entry.

        `pool` has the entries of each kind from `starts[kind]` on. The first state has members.
        Returns the rows that were filled and the places that were tried.
        """
        filled: cython.Py_ssize_t = 0
        tried: cython.longlong = 0
        with cython.nogil:
            for _attempt in range(rows.shape[0]):
                place: cython.int = 0
                self.state = 0
                while place < rows.shape[1] and self._step(place, random):
                    entry: cython.int = self.prefix.pins[place]
                    if entry < 0:
                        slot: cython.Py_ssize_t = starts[self.kind] + self.index
                        last: cython.Py_ssize_t = (
                            starts[self.kind] + self.prefix.left[self.kind] - 1
                        )
                        entry = pool[slot]
                        pool[slot], pool[last] = pool[last], entry
                    if not accepts(others, place, entry):
                        break
                    push(others, place, entry)
                    advance(self.prefix, place, entry)
                    rows[filled, place] = entry
                    place += 1
                is_whole: cython.bint = place == rows.shape[1]
                tried += place + 1
                while place:
                    place -= 1
                    retreat(self.prefix, place, rows[filled, place])
                    pop(others, place)
                filled += is_whole
        return filled, tried

    def _step(self, place: cython.int, random: Words) -> cython.bint:
        """Draw the next `state`, `kind` and `index`. Return False if the path must start again."""
        total: cython.longlong = self._share_out(place)
        whole: cython.longlong = self.mantissas[self.state]
        rest: cython.longlong = below_wide(random, whole << self._excess(self.state))
        if rest >= total:
            return False
        child: cython.int = 0
        while rest >= self.shares[child] * _choices(self.prefix, child):
            rest -= self.shares[child] * _choices(self.prefix, child)
            child += 1
        self.state, self.kind = self.prefix.targets[child], self.prefix.children[child]
        self.index = rest // self.shares[child]
        is_last_unit: cython.bint = rest + 1 == (self.index + 1) * self.shares[child]
        return not is_last_unit or self._holds_last_unit(self.state, random)

    def _share_out(self, place: cython.int) -> cython.longlong:
        """Work out `scale` and `shares`, and return the sum over all entries."""
        count: cython.int = _expand(self.prefix, place, self.states, False)
        total: cython.longlong = 0
        self.scale = 0
        for child in range(count):
            self.scale = max(self.scale, self.exponents[self.prefix.targets[child]])
        for child in range(count):
            target: cython.int = self.prefix.targets[child]
            shift: cython.int = min(-self._excess(target), 62)
            self.shares[child] = (self.mantissas[target] + (_ONE << shift) - 1) >> shift
            total += self.shares[child] * _choices(self.prefix, child)
        return total

    def _excess(self, state: cython.int) -> cython.int:
        return self.exponents[state] - self.scale

    def _holds_last_unit(self, state: cython.int, random: Words) -> cython.bint:
        """True with the part of a share's last unit that is not there only by rounding up."""
        shift: cython.int = -self._excess(state)
        while shift > 62:
            if next_word(random) & 1:
                return False
            shift -= 1
        unit: cython.longlong = _ONE << shift
        drawn: cython.longlong = below_wide(random, unit)
        return drawn <= (self.mantissas[state] - 1) & (unit - 1)
