"""The one loop that lists a family, given its step to the next member.

A run is consecutive members that differ only in their endings, the last `tail` entries. Where a
rule only says which values each position may take, the first ending decides all that follow it.
So each run is stepped through once, and after that copied.
"""

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Buffer, Ints, Rows, as_ints
    from permsmith._kernels.hossas import step_hossa
    from permsmith._kernels.lexicographic import Placement

_MAX_RUN = cython.declare(cython.int, 128)
_INDEX_BITS = cython.declare(cython.int, 12)
_POOL_ENTRIES = cython.declare(cython.int, 1 << 18)


class Lister:
    """Lists from the member in `values`, which it uses up. listing.pxd has the attributes.

    To have runs copied, give the number of `distinct` values in a member.
    """

    def __init__(self, values: Ints, distinct: int = 0) -> None:
        self.values, self.has_next = values, 1
        self.tail = 0
        if distinct and 8 <= len(values) <= 100:  # Longer rows cost mainly their copying.
            self.tail = min(len(values) - 4, 8 if distinct <= 2 else 5)  # Runs of up to 120.
        self.runs = -1  # The number in the pool, once there is one.
        self.at = self.left = 0  # Where the rest of the current run is in it, and its length.

    def _step(self, back: cython.bint) -> cython.int:
        """Turn `values` into its neighbour and return 1, or return 0 at an end."""
        return 0

    def _jumped(self, start: cython.int) -> None:
        """The values from `start` on were put in another valid order."""

    def step(self, back: cython.bint = False) -> bool:
        """The same. At an end it spoils `values`. A subclass says so if it cannot go `back`."""
        with cython.nogil:
            moved = self._step(back)
        return bool(moved)

    def list_rows(self, rows: Rows) -> tuple[int, bool]:
        """Fill rows with the next members. Return the number filled, and whether more follow."""
        if self.tail and self.runs < 0:
            self.beginning = np.zeros(len(self.values), np.int32)  # Of the current run, then zeros.
            # Each run's length, then its endings, each with leading zeros to make 8 entries.
            self.pool = np.empty(_POOL_ENTRIES, np.int32)
            self.index = np.zeros(1 << _INDEX_BITS, np.int32)  # A hash table of first endings.
            self.used = self.runs = 0
        n: cython.int = len(self.values)
        row: cython.Py_ssize_t = 0
        steps: cython.longlong = 0
        with cython.nogil:
            while row < rows.shape[0] and (self.left or self.has_next):
                count: cython.int = 1
                if self.tail:
                    if not self.left:
                        self._start_run()
                    count = min(self.left, rows.shape[0] - row)
                    self._copy_run(rows, row, count)
                else:
                    for position in range(n):
                        rows[row, position] = self.values[position]
                    self.has_next = self._step(False)
                row += count
                steps = heed_signals(steps + count * n)
        return row, bool(self.left or self.has_next)

    def _copy_run(self, rows: Rows, top: cython.Py_ssize_t, count: cython.int) -> None:
        """Fill rows with the beginning plus each ending. Stretches of four may overlap.

        Entries pass through short local arrays, so that the compiler moves them as vectors.
        """
        four = cython.declare(cython.int[4])
        shared = cython.declare(cython.int[8])
        eight = cython.declare(cython.int[8])
        last: cython.Py_ssize_t = rows.shape[1] - 8
        ending: cython.Py_ssize_t = self.at
        for column in range(4, last, 4):
            for k in range(4):
                four[k] = self.beginning[column + k]
            for row in range(top, top + count):
                for k in range(4):
                    rows[row, column + k] = four[k]
        for k in range(4):
            four[k] = self.beginning[k]
        for k in range(8):
            shared[k] = self.beginning[last + k]
        for row in range(top, top + count):
            for k in range(8):
                eight[k] = shared[k] + self.pool[ending + k]
            for k in range(4):
                rows[row, k] = four[k]
            for k in range(8):
                rows[row, last + k] = eight[k]
            ending += 8
        self.at, self.left = ending, self.left - count

    def _start_run(self) -> cython.int:
        """Make the run that begins with `values` the current one, and step past it."""
        n: cython.int = len(self.values)
        start: cython.int = n - self.tail
        for k in range(start):
            self.beginning[k] = self.values[k]
        if self.used + 8 * _MAX_RUN >= len(self.pool) or 2 * self.runs > len(self.index):
            self.used = self.runs = 0
            for k in range(len(self.index)):
                self.index[k] = 0
        slot: cython.int = self._slot()
        if self.index[slot]:
            self.at = self.index[slot]
            self.left = self.pool[self.at - 1]
            for k in range(start, n):
                self.values[k] = self.pool[self.at + 8 * self.left - n + k]
            self._jumped(start)
            self.has_next = self._step(False)
            return 0
        self.at = self.used = self.index[slot] = self.used + 1
        self.runs += 1
        while self.has_next and self.left < _MAX_RUN and self._agrees(self.beginning, 0, 0, start):
            for k in range(n - 8, n):
                self.pool[self.used] = self.values[k] - self.beginning[k]
                self.used += 1
            self.left += 1
            self.has_next = self._step(False)
        self.pool[self.at - 1] = self.left
        return 0

    def _slot(self) -> cython.int:
        """The slot of the index that has the ending of `values`, or else an empty one for it."""
        start: cython.int = len(self.values) - self.tail
        mixed: cython.uint = 0
        for position in range(start, len(self.values)):
            mixed = (mixed + self.values[position]) * 0x61C88647
        slot: cython.int = mixed >> (32 - _INDEX_BITS)
        padding: cython.int = 8 - self.tail
        while self.index[slot]:
            if self._agrees(self.pool, self.index[slot] + padding, start, self.tail):
                break
            slot = (slot + 1) % len(self.index)
        return slot

    def _agrees(
        self, other: Ints, at: cython.int, start: cython.int, length: cython.int
    ) -> cython.bint:
        """Whether a stretch of `values` stands in the other array too."""
        while length and other[at + length - 1] == self.values[start + length - 1]:
            length -= 1
        return not length


# These two stand apart from their kernels, since `solve` loads those and must start quickly.


class HossaLister(Lister):
    def __init__(self, values: Buffer) -> None:
        Lister.__init__(self, values)
        self.prices = as_ints(values)

    def _step(self, back: cython.bint) -> cython.int:
        return step_hossa(self.prices, len(self.values), back)


class LexicographicLister(Lister):
    def __init__(self, values: Ints, placement: Placement, distinct: int) -> None:
        Lister.__init__(self, values, distinct)
        self.placement = placement

    def _step(self, back: cython.bint) -> cython.int:
        return self.placement._step(-1 if back else 0)
