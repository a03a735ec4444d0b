"""One position's step in a table of matchings, by the set of values that are still free.

The frontier is the values that both an earlier position and this or a later one allow. A state is
the subset of it that is free, numbered by the combinatorial number system. A count is a row of
64-bit words, the lowest first.
"""

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Flags, Ints, Rows, WordRows, Words
    from permsmith._kernels.sampling import next_word


class Step:
    """`values` are the frontier and those that first matter here, rising. Slots index them.

    A value matters from its `first` position to its `last`. `row` is this position's in the board.
    `kept` and `new` are the slots of those two kinds. For each slot, `onward` is its index in the
    next frontier or -1, and `allowed` says if this position takes it. `binomials[k, i]` is C(i, k).
    """

    def __init__(
        self,
        position: int,
        first: NDArray[np.intp],
        last: NDArray[np.intp],
        row: NDArray[np.bool],
        binomials: WordRows,
    ) -> None:
        values = np.flatnonzero((first <= position) & (position <= last))
        is_new, stays = first[values] == position, last[values] > position
        lists = values, (~is_new).nonzero()[0], is_new.nonzero()[0], stays.cumsum() * stays - 1
        self.values, self.kept, self.new, self.onward = [a.astype(np.int32) for a in lists]
        self.position, self.allowed, self.binomials = (
            position,
            row[values].view(np.uint8),
            binomials,
        )
        self.free, self.targets = np.empty(len(values), np.int32), np.empty(len(values), np.int64)

    def tabulate(self, free: int, ways: WordRows, after: WordRows) -> None:
        """Sum the next states' counts into `ways`, which is zeros. A state has so many `free`."""
        subset: Ints = np.arange(free, dtype=np.int32)
        size: cython.int = len(subset) + len(self.new)
        steps: cython.longlong = 0
        with cython.nogil:
            for state in range(ways.shape[0]):
                steps = heed_signals(steps + size * ways.shape[1])
                old: cython.int = 0
                for index in range(size):
                    new: cython.int = index - old
                    if old < len(subset) and (
                        new == len(self.new) or self.kept[subset[old]] < self.new[new]
                    ):
                        self.free[index] = self.kept[subset[old]]
                        old += 1
                    else:
                        self.free[index] = self.new[new]
                self._branch(size)
                if ways.shape[1] == 1:  # The wide layers of a dense matrix, so worth a loop.
                    total: cython.ulonglong = 0
                    for index in range(size):
                        target: cython.longlong = self.targets[index]
                        total += after[max(target, 0), 0] * (target >= 0)
                    ways[state, 0] = total
                else:
                    for index in range(size):
                        if self.targets[index] >= 0:
                            _add(ways, state, after, self.targets[index], False)
                for index in range(len(subset)):
                    if index == len(subset) - 1 or subset[index] + 1 < subset[index + 1]:
                        subset[index] += 1
                        break
                    subset[index] = index

    def follow(
        self, rows: Rows, used: Flags, ranks: WordRows, after: WordRows, unranking: cython.bint
    ) -> None:
        """Add to each row's rank the members that have a smaller value here.

        If `unranking`, choose the value instead, and take those members from the rank.
        """
        steps: cython.longlong = 0
        with cython.nogil:
            for row in range(rows.shape[0]):
                steps = heed_signals(steps + len(self.values) * ranks.shape[1])
                size: cython.int = 0
                for slot in range(len(self.values)):
                    self.free[size] = slot
                    size += 1 - used[row, self.values[slot]]
                self._branch(size)
                for index in range(size):
                    target: cython.longlong = self.targets[index]
                    value: cython.int = self.values[self.free[index]]
                    if target < 0:
                        continue
                    if unranking and _is_below(ranks, row, after, target):
                        rows[row, self.position] = value
                        break
                    if not unranking and value == rows[row, self.position]:
                        break
                    _add(ranks, row, after, target, unranking)
                used[row, rows[row, self.position]] = 1

    def _branch(self, size: cython.int) -> None:
        """Find `targets`. A value that leaves the frontier must be taken now."""
        leaving: cython.int = 0
        total: cython.longlong = 0
        for index in range(size):
            self.targets[index] = total
            onward: cython.int = self.onward[self.free[index]]
            if onward < 0:
                leaving += 1
            else:
                total += self.binomials[index + 1, onward]
        total = 0
        for index in range(size - 1, -1, -1):
            onward = self.onward[self.free[index]]
            is_legal: cython.longlong = self.allowed[self.free[index]] & (leaving == (onward < 0))
            self.targets[index] = (self.targets[index] + total) | (is_legal - 1)
            if onward >= 0:
                total += self.binomials[index, onward]


def _add(
    sums: WordRows,
    row: cython.Py_ssize_t,
    terms: WordRows,
    term: cython.Py_ssize_t,
    minus: cython.bint,
) -> None:
    """To subtract is to add the complement and 1."""
    carry: cython.ulonglong = minus
    flip: cython.ulonglong = 0 - carry
    for limb in range(sums.shape[1]):
        word: cython.ulonglong = (
            (terms[term, limb] if limb < terms.shape[1] else 0) ^ flip
        ) + carry
        sums[row, limb] += word
        carry = (word < carry) | (sums[row, limb] < word)


def _is_below(
    ranks: WordRows, row: cython.Py_ssize_t, counts: WordRows, count: cython.Py_ssize_t
) -> cython.bint:
    """A rank has at least as many words as a count."""
    for limb in range(ranks.shape[1] - 1, -1, -1):
        word: cython.ulonglong = counts[count, limb] if limb < counts.shape[1] else 0
        if ranks[row, limb] != word:
            return ranks[row, limb] < word
    return False


def draw_ranks(ranks: WordRows, total: WordRows, bits: cython.Py_ssize_t, state: Words) -> None:
    """Fill rows of zeros with uniform ranks below a total that has so many bits."""
    top: cython.Py_ssize_t = (bits - 1) >> 6
    with cython.nogil:
        for row in range(ranks.shape[0]):
            while True:
                for limb in range(top + 1):
                    ranks[row, limb] = next_word(state)
                ranks[row, top] >>= -bits & 63
                if _is_below(ranks, row, total, 0):
                    break
