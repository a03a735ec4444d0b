"""Depth-first search for the orders that a list of machines accepts, in lexicographic order."""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Ints, Rows
    from permsmith._kernels.machines import accepts, any_stuck
    from permsmith._kernels.states import StateSet, advance, encode, look_up, retreat


class Backtracker:
    """Tries the entries of `order` in turn. Of entries with equal `values` it tries only one.

    A state that had no completion goes into `dead`, if there is such a set, and is not searched
    again. The unused entries are in a linked list, with n as its end.
    """

    def __init__(self, kinds: Any, dead: StateSet | None, values: Ints, order: Ints) -> None:
        n = len(values)
        self.prefix, self.dead, self.values = kinds.prefix(), dead, values
        self.try_cost, self.step_cost = kinds.try_cost, kinds.step_cost
        ring = np.r_[np.asarray(order), n].astype(np.int32)
        row, after, before = np.full((3, n + 1), n, np.int32)
        after[ring], before[ring] = np.roll(ring, -1), np.roll(ring, 1)
        self.row, self.after, self.before = row, after, before
        self.visits = np.zeros(n + 1, np.int64)
        self.failures = np.full(len(kinds.sizes), -1, np.int64)
        self.place = self.floor = self.barren = self.work = 0
        self.candidate, self.is_done = self._first(), False

    def follow(self, entries: Ints) -> int:
        """Go down these entries as far as the rules allow, and return how far that was."""
        while self.place < len(entries) and entries[self.place] >= 0:
            self.candidate = entries[self.place]
            if not accepts(self.prefix.machine, self.place, self.candidate):
                break
            self._enter()
        self.candidate, self.barren = self._first(), self.place
        return self.place

    def restart_from(self, floor: int) -> None:
        """Search all that begins with the first `floor` entries of the present prefix."""
        while self.place > floor:
            self._leave()
        self.floor = self.barren = floor
        self.candidate, self.is_done = self._first(), False

    def list_rows(self, rows: Rows, effort: cython.longlong) -> int:
        """Fill rows with the next orders, for about `effort` steps. Return how many."""
        n: cython.int = len(self.values)
        stop: cython.longlong = self.work + effort
        filled: cython.Py_ssize_t = 0
        with cython.nogil:
            while filled < rows.shape[0] and self.work < stop and not self.is_done:
                if self.candidate != n:
                    self._try()
                    continue
                if self.place == n:
                    for place in range(n):
                        rows[filled, place] = self.row[place]
                    filled += 1
                    self.barren = n + 1
                elif self.place >= self.barren and self.dead is not None:
                    encode(self.prefix, self.place, 0)
                    look_up(self.dead, self.prefix, 0, True)
                    self.work += self.step_cost
                self.is_done = self.place == self.floor
                if not self.is_done:
                    self._back_up(self.place >= self.barren)
        return filled

    def _try(self) -> None:
        entry: cython.int = self.candidate
        other: cython.int = self.before[entry]
        self.work += self.try_cost
        if (
            (other != len(self.values) and self.values[other] == self.values[entry])
            or self.failures[self.prefix.kind_of[entry]] == self.visits[self.place]
            or not accepts(self.prefix.machine, self.place, entry)
        ):
            self._move_on(entry)
            return
        self._enter()
        self.candidate = self._first()
        if any_stuck(self.prefix.machine, self.place):
            self._back_up(True)
        elif self.dead is not None and self.dead.size:
            encode(self.prefix, self.place, 0)
            if look_up(self.dead, self.prefix, 0, False) >= 0:
                self._back_up(True)

    def _enter(self) -> None:
        entry: cython.int = self.candidate
        advance(self.prefix, self.place, entry)
        if self.prefix.pins[self.place] < 0:
            self.after[self.before[entry]] = self.after[entry]
            self.before[self.after[entry]] = self.before[entry]
        self.row[self.place] = entry
        self.place += 1
        self.work += self.step_cost
        self.visits[self.place] = self.work

    def _leave(self) -> None:
        self.place -= 1
        entry: cython.int = self.row[self.place]
        retreat(self.prefix, self.place, entry)
        if self.prefix.pins[self.place] < 0:
            self.after[self.before[entry]] = self.before[self.after[entry]] = entry

    def _back_up(self, was_dead: cython.bint) -> None:
        self.barren = min(self.barren, self.place)
        self._leave()
        entry: cython.int = self.row[self.place]
        if was_dead:
            self.failures[self.prefix.kind_of[entry]] = self.visits[self.place]
        self._move_on(entry)

    def _move_on(self, entry: cython.int) -> None:
        is_pinned: cython.bint = self.prefix.pins[self.place] >= 0
        self.candidate = len(self.values) if is_pinned else self.after[entry]

    def _first(self) -> cython.int:
        n: cython.int = len(self.values)
        pin: cython.int = self.prefix.pins[self.place] if self.place < n else -1
        return pin if pin >= 0 else self.after[n]
