"""Sequences of labels, and the orders that have them."""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Bytes, Flags, Ints, Rows, WordRows, Words
    from permsmith._kernels.sampling import below, next_word

_MAX_TRIES = cython.declare(cython.int, 100_000)  # For a part of a row, before all starts again.


class Dealer:
    """Turns sequences into orders, by giving each place an unused entry with its label.

    All sequences that have the pins' labels in place stand for equally many orders.
    """

    def __init__(self, labels: Ints, pins: Ints) -> None:
        self.labels, self.pins = labels, pins
        every_label, places = np.asarray(labels), np.flatnonzero(np.asarray(pins) >= 0)
        is_pinned = np.zeros(len(pins), bool)
        is_pinned[np.asarray(pins)[places]] = True
        unpinned = np.flatnonzero(~is_pinned)
        sizes = np.bincount(every_label[unpinned], minlength=every_label.max() + 1)
        self.is_pinned: Bytes = is_pinned.view(np.uint8)
        self.pinned_places: Ints = places.astype(np.int32)
        self.deck: Ints = unpinned[every_label[unpinned].argsort(kind="stable")].astype(np.int32)
        self.starts: Ints = np.r_[0, sizes.cumsum()].astype(np.int32)

    def deal(self, rows: Rows, ordered: Rows, state: Words) -> int:
        """Deal in place, and drop the rows that do not fit the pins. Return how many are left.

        Each row of `ordered` gives an order for all the entries of some labels, the same labels in
        every row. The other labels' entries are shuffled.
        """
        deck: Ints = np.array(self.deck)
        tops: Ints = np.array(self.starts)
        is_ordered: Bytes = np.zeros(len(tops), np.uint8)
        filled: cython.Py_ssize_t = 0
        with cython.nogil:
            for row in range(rows.shape[0]):
                if not self._fits(rows, row):
                    continue
                for place in range(ordered.shape[1]):
                    entry: cython.int = ordered[row, place]
                    label: cython.int = self.labels[entry]
                    if not self.is_pinned[entry]:
                        deck[tops[label]], is_ordered[label] = entry, True
                        tops[label] += 1
                for label in range(len(tops) - 1):
                    tops[label] = self.starts[label + 1]
                # From the last place back, so that `tops` ends as it began.
                for place in range(len(self.pins) - 1, -1, -1):
                    entry = self.pins[place]
                    if entry < 0:
                        label = rows[row, place]
                        taken: cython.int = tops[label] - 1
                        if not is_ordered[label] and taken > self.starts[label]:
                            taken -= below(state, tops[label] - self.starts[label])
                        tops[label] -= 1
                        entry = deck[taken]
                        deck[taken], deck[tops[label]] = deck[tops[label]], entry
                    rows[filled, place] = entry
                filled += 1
        return filled

    def _fits(self, rows: Rows, row: cython.Py_ssize_t) -> cython.bint:
        for index in range(len(self.pinned_places)):
            place: cython.int = self.pinned_places[index]
            if rows[row, place] != self.labels[self.pins[place]]:
                return False
        return True


def draw_tours(
    rows: Rows, lows: Rows, highs: Rows, sizes: Ints, effort: cython.longlong, state: Words
) -> tuple[int, int]:
    """Fill rows with uniform rings in which b follows a `lows[a, b]` or `highs[a, b]` times.

    Each label gets a uniform list of successors, and a walk from a uniform label follows them. Each
    ring arises from exactly one walk that uses all lists up. Returns the rows filled and the steps.
    """
    labels: cython.int = len(sizes)
    starts: Ints = np.r_[0, np.asarray(sizes).cumsum()].astype(np.int32)
    room: Ints = np.asarray(sizes) - np.asarray(lows).sum(1, np.int32)  # Also by column.
    by_size: Ints = np.asarray(sizes).argsort(kind="stable").astype(np.int32)
    lists: Ints = np.empty(rows.shape[1], np.int32)
    left: Ints = np.empty(labels, np.int32)
    extras: Rows = np.empty((labels, labels), np.int32)
    filled: cython.Py_ssize_t = 0
    steps: cython.longlong = 0
    with cython.nogil:
        while filled < rows.shape[0] and steps < effort:
            for other in range(labels):
                left[other] = room[other]
            label: cython.int = 1  # No entry is FREE.
            tries: cython.int = 0
            fits: cython.bint = True
            while label < labels and fits and tries < _MAX_TRIES:
                tries += 1
                if _round_up(label, room[label], lows, highs, by_size, extras, state):
                    for index in range(room[label]):
                        left[extras[label, index]] -= 1
                        fits &= left[extras[label, index]] >= 0
                    label += 1
            steps += tries * labels * 2
            if label < labels or not fits:
                continue
            for label in range(labels):
                place: cython.int = starts[label] + room[label]
                for index in range(room[label]):
                    lists[starts[label] + index] = extras[label, index]
                for other in range(labels):
                    for index in range(lows[label, other]):
                        lists[place + index] = other
                    place += lows[label, other]
                left[label] = sizes[label]
            first: cython.int = 1 + below(state, labels - 1)
            label, place = first, 0
            while left[label]:
                rows[filled, place] = label
                taken: cython.int = starts[label] + below(state, left[label])
                left[label] -= 1
                label, lists[taken] = lists[taken], lists[starts[label] + left[label]]
                place += 1
            steps += 2 * place + labels * labels
            filled += place == rows.shape[1] and label == first
    return filled, steps


def _round_up(
    label: cython.int,
    count: cython.uint,
    lows: Rows,
    highs: Rows,
    by_size: Ints,
    extras: Rows,
    state: Words,
) -> cython.bint:
    """Try to choose `count` successors that come once more, by how many lists that allows.

    They go to the front of the label's `extras`. The rarest ones allow the most lists, so a uniform
    choice is kept by its ratio to those.
    """
    loose: cython.int = 0
    for index in range(len(by_size)):
        extras[label, loose] = by_size[index]
        loose += lows[label, by_size[index]] < highs[label, by_size[index]]
    chosen: cython.uint = 0
    for index in range(loose):
        if chosen < count and below(state, loose - index) < count - chosen:
            least: cython.uint = lows[label, extras[label, chosen]]
            if below(state, lows[label, extras[label, index]] + 1) > least:
                return False
            extras[label, chosen] = extras[label, index]
            chosen += 1
    return True


class ColumnWalk:
    """Walks one column by the tables of engine/automata.py. Other columns are `following`.

    `sizes` counts the combinations of this column with those before it. Threads may share it.
    """

    def __init__(self, tables: Any, sizes: Ints, following: "ColumnWalk | None") -> None:
        self.sizes, self.following = sizes, following
        self.turns: Ints = tables.turns
        self.targets: Ints = np.maximum(tables.targets, 0) * np.int32(tables.width)
        self.marks: Words = tables.marks
        self.labels: Flags = tables.labels
        self.shares: WordRows = tables.shares
        self.count, self.width, self.goal = tables.count, tables.width, tables.goal
        _make_aliases((aliases := tables.shares.copy()).reshape(-1, self.width))
        self.aliases: WordRows = aliases
        # The last stride must bring the counts that are lacking. No such group has over this share.
        is_first = np.diff(tables.marks.reshape(-1, self.width), prepend=np.uint64(1)) != 0
        last_shares = tables.shares[self.turns[len(self.turns) - 1]] * (tables.targets >= 0)
        groups = np.add.reduceat(last_shares, np.flatnonzero(is_first))
        self.last_shift = 64 - int(groups.max()).bit_length()

    def draw(
        self, rows: Rows, shares: WordRows, effort: cython.longlong, state: Words
    ) -> tuple[int, int]:
        """Fill rows with combinations that have the right counts, and `shares` with their strides'.

        Returns the rows that were filled and the steps that were taken, about `effort`.
        """
        strides: Ints = np.empty(shares.shape[1], np.int32)
        left: Ints = np.empty(len(self.sizes), np.int32)
        filled: cython.Py_ssize_t = 0
        steps: cython.longlong = 0
        with cython.nogil:
            while filled < rows.shape[0] and steps < effort:
                steps += 2 * len(self.turns) + 8
                if _walk(self, strides, state):
                    work: cython.longlong = _join(
                        self, rows, shares, filled, 0, strides, left, state
                    )
                    filled += work > 0
                    steps += abs(work)
        return filled, steps


def _walk(it: ColumnWalk, strides: Ints, state: Words) -> cython.bint:
    """Try one walk. The last stride is drawn only among those that would end it well."""
    last: cython.int = len(it.turns) - 1
    start: cython.int = len(it.marks) - it.width
    lacking: cython.ulonglong = it.goal
    for turn in range(last):
        word: cython.ulonglong = next_word(state)
        slot: cython.int = word & (it.width - 1)
        cell: cython.ulonglong = it.aliases[it.turns[turn], start + slot]
        is_own: cython.int = word >> 32 < cell >> 16
        slot = start + (slot & -is_own | cython.cast(cython.ushort, cell) & (is_own - 1))
        strides[turn], start = slot, it.targets[slot]
        lacking -= it.marks[slot]
    stop: cython.int = start + it.width
    half: cython.int = it.width >> 1
    while half:
        start += half * (it.marks[start + half - 1] < lacking)
        half >>= 1
    rest: cython.ulonglong = next_word(state) >> it.last_shift
    while start < stop and it.marks[start] == lacking:
        if rest < it.shares[it.turns[last], start]:
            strides[last] = start
            return True
        rest -= it.shares[it.turns[last], start]
        start += 1
    return False


def _join(
    it: ColumnWalk,
    rows: Rows,
    shares: WordRows,
    row: cython.Py_ssize_t,
    turns_before: cython.int,
    strides: Ints,
    left: Ints,
    state: Words,
) -> cython.longlong:
    """Add a walk to the row, and walk the other columns. Return the steps, below 0 if it fails."""
    n: cython.int = rows.shape[1]
    length: cython.int = it.labels.shape[1]
    place: cython.int = n - len(it.turns) * length
    radix: cython.int = it.count if turns_before else 0
    for index in range(len(left)):
        left[index] = it.sizes[index]
    for turn in range(len(it.turns)):
        shares[row, turns_before + turn] = it.shares[it.turns[turn], strides[turn]]
        for index in range(max(0, -place), length):
            combination: cython.int = (
                rows[row, place + index] * radix + it.labels[strides[turn], index]
            )
            rows[row, place + index] = combination
            left[combination] -= 1
        place += length
    steps: cython.longlong = n // 2 + 8
    for index in range(len(left)):
        if left[index]:
            return -steps
    if it.following is None:
        return steps
    tries: cython.int = 1
    while not _walk(it.following, strides, state) and tries < _MAX_TRIES:
        tries += 1
    steps += tries * (2 * len(it.following.turns) + 8)
    if tries == _MAX_TRIES:
        return -steps
    turns_before += len(it.turns)
    later: cython.longlong = _join(
        it.following, rows, shares, row, turns_before, strides, left, state
    )
    return later + steps if later > 0 else later - steps


def _make_aliases(tables: WordRows) -> None:
    """Turn each row of shares, which average 2^32, into an alias table.

    A cell holds its own share above 16 bits, and below them the slot that gets the rest of 2^32.
    """
    unit: cython.ulonglong = cython.cast(cython.ulonglong, 1) << 32
    width: cython.int = tables.shape[1]
    aliases: Ints = np.empty(width, np.int32)
    for row in range(tables.shape[0]):
        large: cython.int = 0
        for slot in range(width):
            aliases[slot] = slot
        for slot in range(width):
            small: cython.int = slot
            # A large share that has become small is served at once, if its turn has passed.
            while small <= slot and aliases[small] == small and tables[row, small] < unit:
                while tables[row, large] <= unit:
                    large += 1
                aliases[small] = large
                tables[row, large] -= unit - tables[row, small]
                small = large
        for slot in range(width):
            tables[row, slot] = tables[row, slot] << 16 | aliases[slot]
