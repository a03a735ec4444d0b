"""A Markov chain on the orders that a list of machines accepts."""

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Ints, Words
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
    Families of cycles also get the move that keeps cycles: renaming two entries.
    """

    def __init__(
        self, machine: Machine, row: Ints, places: Ints, renames: bool, state: Words
    ) -> None:
        self.machine, self.row, self.places, self.state = machine, row, places, state
        self.faulty, self.renames, self.work = np.empty(len(row), np.int32), renames, 0

    def repair(self, effort: cython.longlong) -> bool:
        """Make the moves at faults that add no fault. Return whether the row is now valid."""
        stop: cython.longlong = self.work + effort
        every_place = np.arange(len(self.row))
        index_of: Ints = np.asarray(self.places).searchsorted(every_place).astype(np.int32)
        _attempt: cython.int
        with cython.nogil:
            while self._list_faults() and self.work < stop:
                count: cython.int = self.fault_count
                for _attempt in range(count + len(self.row) // 16):
                    anchor: cython.int = index_of[self.faulty[below(self.state, count)]]
                    if self.work < stop and self._choose(anchor - below(self.state, 2)):
                        self._try(self._faults(self.machine, _NO_LIMIT))
        return not self.fault_count

    def mix(self, moves: cython.longlong, effort: cython.longlong) -> tuple[int, int]:
        """Try moves on a valid row. Return how many were tried, and how many changed a label."""
        stop: cython.longlong = self.work + effort
        tried: cython.longlong = 0
        changed: cython.longlong = 0
        with cython.nogil:
            while tried < moves and self.work < stop:
                tried += 1
                if self._choose(below(self.state, len(self.places))):
                    one: cython.int = self.row[self.places[self.low]]
                    self._try(0)
                    changed += _differ(self.machine, one, self.row[self.places[self.low]])
        return tried, changed

    def _choose(self, anchor: cython.int) -> cython.bint:
        """Choose a move with one end at the anchor. Long stretches cost more, so they are rare."""
        size: cython.int = len(self.places)
        self.work += 4
        self.move = max(_SWAP, cython.cast(cython.int, below(self.state, 4)) - 1)
        if self.renames and below(self.state, 2):
            self.move = _CONJUGATE
        other: cython.int = below(self.state, size)
        if self.move in (_REVERSE, _ROTATE) or not below(self.state, 4):
            span: cython.int = _SHORT_STRETCH >> below(self.state, 6)
            while span < size and below(self.state, 2):
                span *= 2
            span = min(span, size)
            other = anchor - span + cython.cast(cython.int, below(self.state, 2 * span + 1))
        self.low, self.high = min(anchor, other), max(anchor, other)
        if self.low < 0 or self.low == self.high or self.high >= size:
            return False
        self.cut = 1 + below(self.state, self.high - self.low)
        if below(self.state, 2):  # Move one entry from an end of the stretch to the other.
            self.cut = 1 if below(self.state, 2) else self.high - self.low
        return True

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
        index: cython.int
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
        if not it.is_local:
            faults = _GLOBAL_FAULT * self._replay(it, 0, n, most // _GLOBAL_FAULT)
        elif self.move == _CONJUGATE or (it.cyclic and min(low, n - 1 - high) <= it.reach):
            faults = self._replay(it, 0, n, most)
        elif self.move == _SWAP and high - low > it.reach:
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
        start: cython.int = max(0, low - it.reach)
        place: cython.int = start
        faults: cython.longlong = 0
        stop = min(stop + it.reach, len(self.row))
        it.seen[start], it.run[start] = FREE, 0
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
        return faults

    def _list_faults(self) -> cython.int:
        """Put the places of the faults into `faulty`. They are noted while there is no move."""
        self.fault_count, self.move = 0, -1
        self.work += 1
        _replay_whole(self, self.machine)
        return self.fault_count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _replay_whole(chain: Chain, it: Machine) -> None:
    chain._replay(it, 0, len(chain.row), len(chain.row))
    if it.following is not None:
        _replay_whole(chain, it.following)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _differ(it: Machine, one: cython.int, other: cython.int) -> cython.bint:
    """Whether some machine can tell two entries apart."""
    if it.labels[one] != it.labels[other]:
        return True
    return it.following is not None and _differ(it.following, one, other)
