"""A Markov chain on the orders that a list of machines accepts."""

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Ints, Rows, Words
    from permsmith._kernels.machines import FREE, Machine, erase, record
    from permsmith._kernels.sampling import below

_SWAP = cython.declare(cython.int, 0)
_REVERSE = cython.declare(cython.int, 1)
_ROTATE = cython.declare(cython.int, 2)
_CONJUGATE = cython.declare(cython.int, 3)
_NO_LIMIT = cython.declare(cython.longlong, 0x4000000000000000)
_SHORT_STRETCH = cython.declare(cython.int, 64)
_GLOBAL_FAULT = cython.declare(cython.int, 1000)  # So that a repair never trades for one.


class Chain:
    """Changes `row` by swaps, and by reversing or rotating a stretch of the open `places`.

    A move and its inverse are equally likely, so the uniform distribution is stationary.
    Families of cycles also get the move that keeps cycles: renaming two entries. Each row of
    `groups` has labels that must stay together, and such a group can move as a whole.
    """

    def __init__(
        self, machine: Machine, row: Ints, places: Ints, groups: Rows, renames: bool, state: Words
    ) -> None:
        self.machine, self.row, self.places, self.state = machine, row, places, state
        self.faulty, self.renames, self.work = np.empty(len(row), np.int32), renames, 0
        self.groups, self.is_far_dear = groups, False
        each: Machine | None = machine
        while each is not None:
            if each.reads_left:
                each.left = np.zeros(len(each.left), np.int32)
                self.is_far_dear = True
            each = each.following

    def repair(self, effort: cython.longlong) -> bool:
        """Make the moves at faults that add no fault. Return whether the row is now valid."""
        stop: cython.longlong = self.work + effort
        every_place = np.arange(len(self.row))
        index_of: Ints = np.asarray(self.places).searchsorted(every_place).astype(np.int32)
        with cython.nogil:
            while True:
                self.fault_count, self.move, self.work = 0, -1, self.work + 1
                count: cython.int = self._list_faults(self.machine)
                if not count or self.work >= stop:
                    break
                for _attempt in range(count + len(self.row) // 16):
                    anchor: cython.int = index_of[self.faulty[below(self.state, count)]]
                    if self.work < stop and self._choose(anchor - below(self.state, 2)):
                        self._try(self._faults(self.machine, _NO_LIMIT))
        return not self.fault_count

    def mix(self, moves: cython.longlong, effort: cython.longlong) -> int:
        """Try moves on a valid row, for about `effort` steps. Return how many were tried."""
        stop: cython.longlong = self.work + effort
        tried: cython.longlong = 0
        with cython.nogil:
            while tried < moves and self.work < stop:
                tried += 1
                if self._choose(below(self.state, len(self.places))):
                    self._try(0)
        return tried

    def _choose(self, anchor: cython.int) -> cython.bint:
        """Choose a move with one end at the anchor. Long stretches cost more, so they are rare."""
        size: cython.int = len(self.places)
        self.work += 8
        if self.groups.shape[0] and not below(self.state, 8):
            return 0 <= anchor < size and self._choose_groups(anchor)
        self.move = max(_SWAP, cython.cast(cython.int, below(self.state, 4)) - 1)
        if self.renames and below(self.state, 2):
            self.move = _CONJUGATE
        other: cython.int = below(self.state, size)
        is_near: cython.bint = below(self.state, 16) < (15 if self.is_far_dear else 4)
        if self.move in (_REVERSE, _ROTATE) or is_near:
            span: cython.int = self._span()
            other = anchor - span + cython.cast(cython.int, below(self.state, 2 * span + 1))
        self.low, self.high = min(anchor, other), max(anchor, other)
        if self.low < 0 or self.low == self.high or self.high >= size:
            return False
        self.cut = 1 + below(self.state, self.high - self.low)
        if below(self.state, 2):  # Move one entry from an end of the stretch to the other.
            self.cut = 1 if below(self.state, 2) else self.high - self.low
        return True

    def _choose_groups(self, anchor: cython.int) -> cython.bint:
        """Move the anchor's group past some others. The same anchor can move it back."""
        rule: cython.int = below(self.state, self.groups.shape[0])
        step: cython.int = 1 if below(self.state, 2) else -1
        back: cython.int = self._group_end(rule, anchor, -step)
        front: cython.int = self._group_end(rule, anchor, step)
        end: cython.int = front
        for _group in range(1 + below(self.state, max(1, self._span() // 2))):
            if not 0 <= end + step < len(self.places):
                return False
            end = self._group_end(rule, end + step, step)
        self.move, self.low, self.high = _ROTATE, min(back, end), max(back, end)
        self.cut = front + (step > 0) - self.low
        return True

    def _group_end(self, rule: cython.int, index: cython.int, step: cython.int) -> cython.int:
        label: cython.int = self.groups[rule, self.row[self.places[index]]]
        while label != FREE and 0 <= index + step < len(self.places):
            if self.groups[rule, self.row[self.places[index + step]]] != label:
                break
            index += step
            self.work += 1
        return index

    def _span(self) -> cython.int:
        span: cython.int = _SHORT_STRETCH >> below(self.state, 6)
        while span < len(self.places) and below(self.state, 2):
            span *= 2
        return min(span, len(self.places))

    def _try(self, most_faults: cython.longlong) -> None:
        self._apply()
        if self._faults(self.machine, most_faults) > most_faults:
            self.cut = self.high + 1 - self.low - self.cut
            self._apply()

    def _apply(self) -> None:
        if self.move == _SWAP:
            self._swap(self.places[self.low], self.places[self.high])
        elif self.move == _CONJUGATE:
            self._conjugate(self.places[self.low], self.places[self.high])
        else:
            if self.move == _ROTATE:
                self._reverse(self.low, self.low + self.cut - 1)
                self._reverse(self.low + self.cut, self.high)
            self._reverse(self.low, self.high)

    def _swap(self, one: cython.int, other: cython.int) -> None:
        self.row[one], self.row[other] = self.row[other], self.row[one]

    def _reverse(self, low: cython.int, high: cython.int) -> None:
        self.work += (high - low) >> 2
        while low < high:
            self._swap(self.places[low], self.places[high])
            low += 1
            high -= 1

    def _conjugate(self, one: cython.int, other: cython.int) -> None:
        """Swap two numbers both as entries and as places, unless such an entry is pinned."""
        found: cython.int = -1
        for index in range(len(self.places)):
            place: cython.int = self.places[index]
            if self.row[place] in (one, other):
                if found >= 0:
                    self._swap(found, place)
                    self._swap(one, other)
                    return
                found = place

    def _faults(self, it: Machine, most: cython.longlong) -> cython.longlong:
        """Weigh the faults that the move can touch. It may stop when they are over `most`."""
        n: cython.int = len(self.row)
        low: cython.int = self.places[self.low]
        high: cython.int = self.places[self.high]
        faults: cython.longlong
        wraps: cython.bint = it.cyclic and min(low, n - 1 - high) <= it.span
        if not it.is_local or wraps or self.move == _CONJUGATE:
            low, high = 0, n - 1
        if not it.is_local or it.reads_left:
            faults = _GLOBAL_FAULT * self._replay(it, low, high + 1, most // _GLOBAL_FAULT)
        elif wraps or self.move == _CONJUGATE:
            faults = self._replay(it, 0, n, most)
        elif self.move == _SWAP and high - low > it.span:
            faults = self._replay(it, low, low + 1, most)
            faults += self._replay(it, high, high + 1, most - faults)
        else:
            faults = self._replay(it, low, high + 1, most)
        if it.following is not None and faults <= most:
            faults += self._faults(it.following, most - faults)
        return faults

    def _replay(
        self, it: Machine, low: cython.int, stop: cython.int, most: cython.longlong
    ) -> cython.longlong:
        """Count one machine's faults that a change at the places low..stop-1 can cause."""
        if most < 0:
            return 0
        start: cython.int = max(0, low - it.span)
        place: cython.int = start
        faults: cython.longlong = 0
        stop = min(stop + it.span, len(self.row))
        it.seen[start], it.run[start] = FREE, 0
        for index in range(start, stop if it.reads_left else start):
            it.left[it.labels[self.row[index]]] += 1
        while place < stop and faults <= most:
            label: cython.int = it.labels[self.row[place]]
            if place >= low and not it.allows(place, label):
                faults += 1
                if self.fault_count < len(self.faulty):
                    self.faulty[self.fault_count] = place
                    self.fault_count += self.move < 0
            record(it, place, label)
            place += 1
        self.work += (place - start) * it.cost
        while place > start:
            place -= 1
            erase(it, place)
        for index in range(start, stop if it.reads_left else start):
            it.left[it.labels[self.row[index]]] = 0
        self.work += (stop - start) // 2 * it.reads_left
        return faults

    def _list_faults(self, it: Machine) -> cython.int:
        """Add the places of the faults to `faulty`. They are noted while there is no move."""
        self._replay(it, 0, len(self.row), len(self.row))
        return self.fault_count if it.following is None else self._list_faults(it.following)
