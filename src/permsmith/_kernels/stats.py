"""Statistics of permutations, each a row of 0..n-1."""

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Bytes, Ints, Longs, Rows, Words, count_ones
    from permsmith._kernels._views import Text as ConstLongs


def copy_permutation(values: ConstLongs, seen: Bytes, copy: Ints) -> bool:
    """Narrow the values, and say whether they are a permutation. `seen` is n zeros."""
    index: cython.Py_ssize_t = 0
    with cython.nogil:
        while index < len(values) and 0 <= values[index] < len(values) and not seen[values[index]]:
            seen[values[index]] = 1
            copy[index] = values[index]
            index += 1
    return index == len(values)


def cycles(values: Ints) -> list[tuple[int, ...]]:
    """The cycles, each from its smallest entry. It uses the values up."""
    found: list[tuple[int, ...]] = []
    steps: cython.longlong = 0
    for start in range(len(values)):
        if values[start] >= 0:
            cycle: list[int] = []
            position: cython.int = start
            while values[position] >= 0:
                steps = heed_signals(steps + 16)
                cycle.append(position)
                following: cython.int = values[position]
                values[position] = -1
                position = following
            found.append(tuple(cycle))
    return found


def cycle_counts(rows: Rows) -> NDArray[np.int64]:
    seen: Bytes = np.empty(rows.shape[1], np.uint8)
    counts: Longs = np.empty(rows.shape[0], np.int64)
    with cython.nogil:
        for row in range(rows.shape[0]):
            for start in range(rows.shape[1]):
                seen[start] = 0
            count: cython.int = 0
            for start in range(rows.shape[1]):
                count += 1 - seen[start]
                position: cython.int = start
                while not seen[position]:
                    seen[position] = 1
                    position = rows[row, position]
            counts[row] = count
    return np.asarray(counts)


def inversion_counts(rows: Rows) -> NDArray[np.int64]:
    """Count with a bit for each value that was `seen`.

    The words of `seen` are the leaves of a tree, whose nodes have 16 children each. For each
    child, a node counts the values seen under its earlier children. So to read takes one
    counter a level, and to update takes a few vector instructions.
    """
    seen: Words = np.empty(rows.shape[1] // 64 + 1, np.uint64)
    tree: Rows = np.empty((len(seen) // 15 + 8, 16), np.int32)
    counts: Longs = np.empty(rows.shape[0], np.int64)
    is_later = cython.declare(cython.int[16][16])
    updated = cython.declare(cython.int[16])
    one: cython.ulonglong = 1
    for index in range(16):
        for child in range(16):
            is_later[index][child] = child > index
    with cython.nogil:
        for row in range(rows.shape[0]):
            for index in range(len(seen)):
                seen[index] = 0
            for index in range(tree.shape[0] if len(seen) > 1 else 0):
                for child in range(16):
                    tree[index, child] = 0
            count: cython.longlong = 0
            for index in range(rows.shape[1]):
                leaf: cython.Py_ssize_t = rows[row, index] >> 6
                bit: cython.ulonglong = one << (rows[row, index] & 63)
                count += index - count_ones(seen[leaf] & (bit - 1))
                seen[leaf] |= bit
                level_start: cython.Py_ssize_t = 0
                last: cython.Py_ssize_t = len(seen) - 1
                while last:
                    node: cython.Py_ssize_t = level_start + (leaf >> 4)
                    count -= tree[node, leaf & 15]
                    for child in range(16):  # Only in two loops does gcc use vectors for this.
                        updated[child] = tree[node, child] + is_later[leaf & 15][child]
                    for child in range(16):
                        tree[node, child] = updated[child]
                    leaf, last = leaf >> 4, last >> 4
                    level_start += last + 1
            counts[row] = count
    return np.asarray(counts)


def longest_runs(rows: Rows, sign: cython.int, most: int) -> NDArray[np.int64]:
    """The longest rising subsequences, or falling for a `sign` of -1, up to `most`."""
    tops: Ints = np.empty(most, np.int32)  # At k, the least entry that ends one of k + 1.
    lengths: Longs = np.empty(rows.shape[0], np.int64)
    with cython.nogil:
        for row in range(rows.shape[0]):
            longest: cython.int = 0
            for position in range(rows.shape[1]):
                value: cython.int = sign * rows[row, position]
                pile: cython.int = 0
                while pile < longest and tops[pile] < value:
                    pile += 1
                tops[pile] = value
                longest += pile == longest
                if longest == len(tops):
                    break
            lengths[row] = longest
    return np.asarray(lengths)


class PatternSearch:
    """Backtracking for a pattern of k entries, from left to right.

    Entry j must lie between the earlier ones `under[j]` and `over[j]`, where k stands for -1 and
    k + 1 for n.
    """

    if not cython.compiled:  # These are C arrays, which need no setting up.
        under: Ints
        over: Ints
        chosen: Ints

    def __init__(self, rows: Rows, pattern: str, budget: int) -> None:
        self.rows, self.k, self.budget = rows, len(pattern), budget
        self.floors = self.ceilings = self.spent = 0
        for entry in range(self.k):
            under: cython.int = self.k
            over: cython.int = self.k + 1
            for other in range(entry):
                if pattern[other] < pattern[entry]:
                    under = other if under >= self.k or pattern[other] > pattern[under] else under
                elif over >= self.k or pattern[other] < pattern[over]:
                    over = other
            self.under[entry], self.over[entry] = under, over
            self.floors |= 1 << under
            self.ceilings |= 1 << over

    def find(self) -> bool | None:
        """Whether the first row has the pattern, or None if that is past the budget."""
        is_found: cython.bint = self._occurs(0)
        return bool(is_found) if is_found or self.spent <= self.budget else None

    def sift(self, marks: Bytes) -> int:
        """Unmark the rows that lack the pattern. Return one that is past the budget, or -1."""
        steps: cython.longlong = 0
        with cython.nogil:
            for row in range(self.rows.shape[0]):
                self.spent = 0
                marks[row] = marks[row] and self._occurs(row)
                if self.spent > self.budget and not marks[row]:
                    with cython.gil:
                        return row
                steps = heed_signals(steps + self.spent)
        return -1

    def _occurs(self, row: cython.Py_ssize_t) -> cython.bint:
        """Try short stretches first, where a poor first choice is soon given up."""
        n: cython.int = self.rows.shape[1]
        width: cython.int = 32
        start: cython.int = 0
        self.chosen[self.k], self.chosen[self.k + 1] = -1, n
        while not self._extends(row, 0, start, min(start + width, n)):
            if width >= n or self.spent > self.budget:
                return False
            if start + width < n:
                start += width // 2
            else:
                start = 0
                width = 8 * width if width < n // 16 else n
        return True

    def _extends(
        self, row: cython.Py_ssize_t, entry: cython.int, start: cython.int, stop: cython.int
    ) -> cython.bint:
        """Whether the pattern from `entry` on fits into the positions start..stop-1."""
        later: cython.int = self.k - 1 - entry
        floor: cython.int = self.chosen[self.under[entry]]
        ceiling: cython.int = self.chosen[self.over[entry]]
        position: cython.int = start
        self.spent += 8  # What a call costs.
        while position < stop - later and floor + 1 < ceiling:
            value: cython.int = self.rows[row, position]
            position += 1
            if (floor < value) & (value < ceiling):
                self.chosen[entry] = value
                if not later or self._extends(row, entry + 1, position, stop):
                    return True
                if self.spent > self.budget:
                    break
                # Standing further right, another choice can help only by being a looser bound.
                if not self.floors >> entry & 1:
                    floor = value
                if not self.ceilings >> entry & 1:
                    ceiling = value
        self.spent += position - start
        return False
