"""Rules as machines that read an order place by place.

A rule is written once, as `allows`. That one step serves checking, rejection, search, the state
graph and the Markov chain. Machines are linked in a list, and an order must satisfy them all.
"""

from typing import Self

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Bytes, Flags, Ints, Rows, Words
    from permsmith._kernels.sampling import below

    FREE = 0  # The label of the entries that a rule does not apply to.
    FAR = 1 << 29  # Further than any place.


class Machine:
    """The history of a prefix, which a subclass reads to say what may come next.

    For each label, `left` entries are still to come, and `first` and `last` are its places so
    far. Before place i came the label `seen[i]`, `run[i]` times in a row. The order began with a
    run of `opening`. A subclass may read all of this. It gains speed by saying that it reads less:

    - `forgets`: it reads only `left`, and what the next four allow, so it has a state graph;
    - `reach`: the number of places that it looks back, or at the beginning if it is `cyclic`;
    - `counts_runs`: it reads only the last run, and the first if it is `cyclic`;
    - `outlasts`: a label still matters when none of it is left;
    - `own_bits`: it keeps more about each label, with `note`, `remember` and `recall`;
    - `is_local`: a changed stretch of a valid order can be checked with `span` more places on each
      side. If it `reads_left`, that then counts only the entries of the stretch.

    This class itself allows everything. `cost` is the work of one step, and `stuck_cost` that of
    `is_stuck`.
    """

    def __init__(self, labels: Ints, reach: int = 0, cyclic: bool = False) -> None:
        self.labels, self.n, self.reach, self.cyclic = labels, len(labels), reach, cyclic
        self.left = np.bincount(np.asarray(labels), minlength=1).astype(np.int32)
        self.first = np.full(len(self.left), FAR, np.int32)
        self.last = np.full(len(self.left), -FAR, np.int32)
        self.seen, self.run, self.earlier = np.zeros((3, self.n + 1), np.int32)
        self.counts_runs = self.outlasts = self.is_local = self.forgets = False
        self.span, self.reach_bits, self.reads_left = reach, int(reach).bit_length(), False
        self.opening, self.own_bits, self.cost, self.stuck_cost = 0, 0, 1, 0
        self.following: Machine | None = None
        self.own: Words = np.zeros(len(self.left), np.uint64)

    def then(self, following: "Machine | None") -> Self:
        """Put this machine at the head of a list."""
        self.following = following
        return self

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        """Whether the label may come next."""
        return True

    def is_stuck(self, place: cython.int) -> cython.bint:
        """Whether counting shows that the entries left cannot fill the places from here on."""
        return False

    def note(self, place: cython.int, label: cython.int, step: cython.int) -> None:
        """Update what the machine keeps itself, as a label is added (1) or taken off again (-1)."""

    def remember(self, place: cython.int, label: cython.int) -> cython.ulonglong:
        """All that it keeps about a label and that still matters, in `own_bits` bits."""
        return 0

    def recall(self, place: cython.int) -> None:
        """Go on from what `remember` gave for each label, which is in `own`."""

    def find_faults(self, rows: Rows, faults: Ints) -> None:
        """Give each row the first place at which this one rule fails, or the row's length."""
        with cython.nogil:
            for row in range(rows.shape[0]):
                place: cython.int = 0
                while place < rows.shape[1] and self.allows(place, self.labels[rows[row, place]]):
                    record(self, place, self.labels[rows[row, place]])
                    place += 1
                faults[row] = place
                while place:
                    place -= 1
                    erase(self, place)


def record(it: Machine, place: cython.int, label: cython.int) -> None:
    """Add a label to one machine's history."""
    if it.own_bits:
        it.note(place, label, 1)
    run: cython.int = 1 + it.run[place] * (it.seen[place] == label)
    it.run[place + 1] = run
    it.seen[place + 1] = label
    it.earlier[place] = it.last[label]
    it.last[label] = place
    it.left[label] -= 1
    if it.cyclic:
        it.first[label] = min(it.first[label], place)
        if run > place:
            it.opening = run


def erase(it: Machine, place: cython.int) -> None:
    """Undo the latest `record`."""
    label: cython.int = it.seen[place + 1]
    it.last[label] = it.earlier[place]
    it.left[label] += 1
    if it.own_bits:
        it.note(place, label, -1)
    if it.cyclic:
        it.opening = min(it.opening, place)
        if it.first[label] == place:
            it.first[label] = FAR


# The same for a whole list of machines.


def accepts(it: Machine, place: cython.int, entry: cython.int) -> cython.bint:
    if not it.allows(place, it.labels[entry]):
        return False
    return it.following is None or accepts(it.following, place, entry)


def any_stuck(it: Machine, place: cython.int) -> cython.bint:
    return it.is_stuck(place) or (it.following is not None and any_stuck(it.following, place))


def push(it: Machine, place: cython.int, entry: cython.int) -> None:
    record(it, place, it.labels[entry])
    if it.following is not None:
        push(it.following, place, entry)


def pop(it: Machine, place: cython.int) -> None:
    erase(it, place)
    if it.following is not None:
        pop(it.following, place)


def shuffle_until_valid(
    machine: Machine, pins: Ints, pool: Ints, rows: Rows, effort: cython.longlong, state: Words
) -> tuple[int, int]:
    """Shuffle the entries of `pool` into the open places, and start again at the first fault.

    Returns the rows that were filled and the places that were tried, about `effort` at most.
    """
    n: cython.int = len(pins)
    filled: cython.Py_ssize_t = 0
    tried: cython.longlong = 0
    with cython.nogil:
        while filled < rows.shape[0] and tried < effort:
            place: cython.int = 0
            used: cython.int = 0
            while place < n:
                entry: cython.int = pins[place]
                if entry < 0:
                    other: cython.int = used + below(state, len(pool) - used)
                    entry = pool[other]
                    pool[other] = pool[used]
                    pool[used] = entry
                    used += 1
                if not accepts(machine, place, entry):
                    break
                push(machine, place, entry)
                rows[filled, place] = entry
                place += 1
            filled += place == n
            tried += place + 1
            while place:
                place -= 1
                pop(machine, place)
    return filled, tried


class MaxRun(Machine):
    """No run is longer than `reach`."""

    def __init__(self, labels: Ints, longest: int, cyclic: bool) -> None:
        Machine.__init__(self, labels, longest, cyclic)
        self.forgets = self.counts_runs = self.is_local = True
        self.stuck_cost = len(self.left) // 4

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        length: cython.int = 1 + self.run[place] * (self.seen[place] == label)
        if place == self.n - 1 and self.first[label] == 0:
            length += self.opening
        return length <= self.reach or label == FREE

    def is_stuck(self, place: cython.int) -> cython.bint:
        for label in range(1, len(self.left)):
            gaps: cython.longlong = self.n - place - self.left[label] + 1
            taken: cython.int = self.run[place] * (self.seen[place] == label)
            taken += self.opening * (self.first[label] == 0)
            if self.left[label] and self.left[label] + taken > gaps * self.reach:
                return True
        return False


class MinGap(Machine):
    """At least `reach` places lie between two equal labels."""

    def __init__(self, labels: Ints, gap: int, cyclic: bool) -> None:
        Machine.__init__(self, labels, gap, cyclic)
        self.forgets = self.is_local = True
        self.stuck_cost = len(self.left) // 4

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        nearest: cython.int = min(place - self.last[label], self.first[label] + self.n - place)
        return nearest > self.reach or label == FREE

    def is_stuck(self, place: cython.int) -> cython.bint:
        stride: cython.longlong = self.reach + 1
        most: cython.int = 1
        ties: cython.int = 0
        for label in range(1, len(self.left)):
            left: cython.int = self.left[label]
            start: cython.longlong = max(place, self.last[label] + stride)
            end: cython.longlong = self.n + min(-1, self.first[label] - stride)
            if left and start + (left - 1) * stride > end:
                return True
            if left >= most:
                ties = 1 + ties * (left == most)
                most = left
        return (most - 1) * stride + ties > self.n - place


class NotNext(Machine):
    """No label of `banned[starts[a] : starts[a + 1]]`, which rise, comes directly after a."""

    def __init__(self, labels: Ints, starts: Ints, banned: Ints, cyclic: bool) -> None:
        Machine.__init__(self, labels, 1, cyclic)
        self.starts, self.banned = starts, banned
        self.forgets = self.outlasts = self.is_local = True
        self.cost = 2

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        wraps: cython.bint = self.cyclic and place == self.n - 1
        if wraps and self.bans(label, self.seen[1] if place else label):
            return False
        return not self.bans(self.seen[place], label)

    def bans(self, label: cython.int, after: cython.int) -> cython.bint:
        low: cython.int = self.starts[label]
        size: cython.int = self.starts[label + 1] - low
        while size > 1:
            half: cython.int = size >> 1
            low += half * (self.banned[low + half] <= after)
            size -= half
        return size > 0 and self.banned[low] == after


class Before(Machine):
    """All of the labels `needed[starts[b] : starts[b + 1]]` come before any b."""

    def __init__(self, labels: Ints, starts: Ints, needed: Ints) -> None:
        Machine.__init__(self, labels)
        self.starts, self.needed = starts, needed
        self.forgets = self.is_local = self.reads_left = True

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        index: cython.int = self.starts[label]
        if self.last[label] >= 0 and self.starts[label + 1] > index + 16:
            return True  # The label's first entry passed, and a long list is read only once.
        while index < self.starts[label + 1] and not self.left[self.needed[index]]:
            index += 1
        return index == self.starts[label + 1]


class Together(Machine):
    """A label that has begun goes on until none of it is left."""

    def __init__(self, labels: Ints) -> None:
        Machine.__init__(self, labels, 1)
        self.forgets = self.is_local = self.reads_left = True

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        previous: cython.int = self.seen[place]
        return label == previous or previous == FREE or not self.left[previous]


class Balanced(Machine):
    """Each block of `size` places holds from `lows` to `highs` of each label. See engine/blocks.py.

    It keeps how many of each label the present block has `held`, and its `extras` before a place.
    """

    def __init__(self, labels: Ints, size: int, lows: Rows, highs: Rows, room: Ints) -> None:
        Machine.__init__(self, labels)
        self.size, self.last_start = size, self.n - self.n % size
        self.lows, self.highs, self.room = lows, highs, room
        self.held: Ints = np.zeros(lows.shape[1], np.int32)
        self.held_earlier, self.extras = np.zeros((2, self.n + 1), np.int32)
        self.forgets = self.is_local = True
        self.span, self.own_bits = size, int(np.asarray(highs).max()).bit_length()
        self.cost, self.stuck_cost = 2, len(self.left)

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        block: cython.int = place >= self.last_start
        held: cython.int = self.remember(place, label)
        has_room: cython.bint = self.extras[place] < self.room[block]
        return held < self.lows[block, label] or (held < self.highs[block, label] and has_room)

    def is_stuck(self, place: cython.int) -> cython.bint:
        if place >= self.last_start or not self.room[0]:
            return False
        later: cython.int = (self.last_start - 1 - place) // self.size
        room: cython.int = self.room[0] - self.extras[place]
        for label in range(1, len(self.left)):
            held: cython.int = self.remember(place, label)
            total: cython.int = held + self.left[label]
            fewest: cython.int = total - later * self.highs[0, label] - self.highs[1, label]
            most: cython.int = total - later * self.lows[0, label] - self.lows[1, label]
            held = max(held, self.lows[0, label])
            room -= fewest > held
            if room < 0 or fewest > self.highs[0, label] or held > most:
                return True
        return False

    def note(self, place: cython.int, label: cython.int, step: cython.int) -> None:
        if step < 0:
            self.held[label] = self.held_earlier[place]
            return
        held: cython.int = self.remember(place, label)
        self.held_earlier[place], self.held[label] = self.held[label], held + 1
        is_extra: cython.bint = (
            held >= self.lows[cython.cast(cython.int, place >= self.last_start), label]
        )
        self.extras[place + 1] = self.extras[place] + is_extra if (place + 1) % self.size else 0

    def remember(self, place: cython.int, label: cython.int) -> cython.ulonglong:
        return self.held[label] if self.last[label] >= place - place % self.size else 0

    def recall(self, place: cython.int) -> None:
        block: cython.int = place >= self.last_start
        self.extras[place] = 0
        for label in range(len(self.left)):
            self.held[label], self.last[label] = self.own[label], place - 1
            self.extras[place] += max(0, self.held[label] - self.lows[block, label])


class Transitions(Machine):
    """In the ring, b follows a from `lows[a, b]` to `highs[a, b]` times.

    It keeps the `tallies` so far, and each label's `room` for successors beyond the lows.
    """

    def __init__(self, labels: Ints, lows: Rows, highs: Rows) -> None:
        Machine.__init__(self, labels, 1, True)
        self.lows, self.highs, self.tallies = lows, highs, np.zeros_like(lows)
        self.all_room: Ints = np.asarray(self.left) - np.asarray(lows).sum(1, np.int32)
        self.room: Ints = np.array(self.all_room)
        self.queue: Ints = np.empty(len(self.left) + 1, np.int32)
        self.is_reached: Bytes = np.empty(len(self.left), np.uint8)
        self.forgets = self.outlasts = True
        self.bits = int(np.asarray(highs).max()).bit_length()
        self.own_bits = max(1, self.bits * (len(self.left) - 1))
        self.cost, self.stuck_cost = 2, len(self.left) ** 2

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        is_allowed: cython.bint = not place or self.fits(self.seen[place], label)
        if is_allowed and place == self.n - 1:
            self.note(place, label, 1)
            is_allowed = self.fits(label, self.seen[1] if place else label)
            self.note(place, label, -1)
        return is_allowed

    def is_stuck(self, place: cython.int) -> cython.bint:
        """Each label that is left must be within reach, and be enough for the lows still owed."""
        for label in range(len(self.left)):
            owed: cython.int = 0
            for other in range(len(self.left)):
                owed += max(0, self.lows[other, label] - self.tallies[other, label])
            if owed > self.left[label] + (label == self.seen[1]):
                return True
            self.is_reached[label] = not self.left[label]
        self.queue[0] = self.seen[place]
        count: cython.int = 1
        done: cython.int = 0
        reached: cython.int = 0
        while done < count:
            for other in range(len(self.left)):
                if not self.is_reached[other] and self.fits(self.queue[done], other):
                    self.is_reached[other], self.queue[count] = True, other
                    reached += self.left[other]
                    count += 1
            done += 1
        return reached < self.n - place

    def note(self, place: cython.int, label: cython.int, step: cython.int) -> None:
        if place:
            before: cython.int = self.seen[place]
            tally: cython.int = self.tallies[before, label] + min(step, 0)
            self.room[before] -= step * (tally >= self.lows[before, label])
            self.tallies[before, label] += step

    def remember(self, place: cython.int, label: cython.int) -> cython.ulonglong:
        memory: cython.ulonglong = 0
        for other in range(len(self.left) - 1, 0, -1):
            memory = memory << self.bits | self.tallies[label, other]
        return memory

    def recall(self, place: cython.int) -> None:
        for label in range(len(self.left)):
            self.room[label] = self.all_room[label]
            for other in range(1, len(self.left)):
                tally: cython.int = self.own[label] >> self.bits * (other - 1) & ~(-1 << self.bits)
                self.tallies[label, other] = tally
                self.room[label] -= tally > self.lows[label, other]

    def fits(self, label: cython.int, after: cython.int) -> cython.bint:
        tally: cython.int = self.tallies[label, after]
        is_extra: cython.bint = tally >= self.lows[label, after]
        return not is_extra or (tally < self.highs[label, after] and self.room[label] > 0)


class At(Machine):
    """The label 1 stands only at some places. `room[i]` of them are at i or later."""

    def __init__(self, labels: Ints, room: Ints) -> None:
        Machine.__init__(self, labels)
        self.room = room
        self.forgets = self.is_local = True

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        return label == FREE or self.room[place] > self.room[place + 1]

    def is_stuck(self, place: cython.int) -> cython.bint:
        left: cython.int = self.left[1]
        return left > self.room[place]


class Matrix(Machine):
    """Place i takes the label a if `allowed[i, a]`. No place after `deadlines[a]` does."""

    def __init__(self, labels: Ints, allowed: Flags, deadlines: Ints) -> None:
        Machine.__init__(self, labels)
        self.allowed, self.deadlines = allowed, deadlines
        self.forgets = self.is_local = True
        self.stuck_cost = len(self.left) // 4

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        return self.allowed[place, label] != 0

    def is_stuck(self, place: cython.int) -> cython.bint:
        label: cython.int = 0
        while label < len(self.left) and (self.deadlines[label] >= place or not self.left[label]):
            label += 1
        return label < len(self.left)


class OwnLabel(Machine):
    """Place i takes only the label `own[i]` if `alike`, and else any other."""

    def __init__(self, labels: Ints, own: Ints, alike: bool) -> None:
        Machine.__init__(self, labels)
        self.own_labels, self.alike = own, alike
        self.forgets = self.is_local = True

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        return (self.own_labels[place] == label) == self.alike


# In the machines below, each entry is its own label.


class Avoids(Machine):
    """No entry is the middle of a pattern of three, between a used entry and an unused one."""

    def __init__(self, labels: Ints, pattern: str) -> None:
        Machine.__init__(self, labels)
        self.pattern: Bytes = np.array(list(pattern), np.uint8)
        self.cost, self.forgets = 1 + self.n // 4, True

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        # Look for the pattern's 1, 2 and 3 in turn, in rising order of the entries.
        wanted: cython.int = 1
        for entry in range(self.n):
            role: cython.int = 1 if entry == label else 2 * self.left[entry]
            wanted += self.pattern[role] == wanted
        return wanted <= 3


class SelfInverse(Machine):
    """p[p[i]] == i. `partners` has what the pins demand, or -1."""

    def __init__(self, labels: Ints, partners: Ints, may_fix: bool) -> None:
        Machine.__init__(self, labels)
        self.partners, self.may_fix = partners, may_fix

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        if label < place:
            partner: cython.int = self.seen[label + 1]
            return partner == place
        if self.partners[place] >= 0 or self.partners[label] >= 0:
            return self.partners[place] == label
        return self.left[place] > 0 and (self.may_fix or label != place)


class OneCycle(Machine):
    """No cycle closes before it has n entries. `pins` has the later places' entries, or -1."""

    def __init__(self, labels: Ints, pins: Ints) -> None:
        Machine.__init__(self, labels)
        self.pins, self.cost = pins, 3

    def allows(self, place: cython.int, label: cython.int) -> cython.bint:
        length: cython.int = 1
        while label >= 0 and label != place and length < self.n:
            label = self.seen[label + 1] if label < place else self.pins[label]
            length += 1
        return label < 0 or length == self.n
