"""One position's step in a table of matchings, by the set of values that are still free.

The frontier is the values that both an earlier position and this or a later one allow. A state is
the subset of it that is free, numbered by the combinatorial number system. A count is a row of
64-bit words, the lowest first.
"""

from collections.abc import Sequence

import cython

if not cython.compiled:
    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Bytes, Flags, Ints, Longs, Rows, WordRows, Words
    from permsmith._kernels.sampling import next_word


class Step:
    """`values` are the frontier and those that first matter here, rising. Slots index them.

    `kept` and `new` are the slots of those two kinds. For each slot, `onward` is its index in the
    next frontier or -1, and `allowed` says if this position takes it. `binomials[k, i]` is C(i, k).
    """

    def __init__(
        self, lists: Sequence[Ints], allowed: Bytes, binomials: WordRows, targets: Longs
    ) -> None:
        self.values, self.kept, self.new, self.onward, self.free = lists
        self.allowed, self.binomials, self.targets = allowed, binomials, targets

    def tabulate(self, subset: Ints, ways: WordRows, after: WordRows) -> None:
        """Sum the next states' counts into `ways`, which is zeros. `subset` is 0, 1, 2, ..."""
        size: cython.int = len(subset) + len(self.new)
        state: cython.Py_ssize_t
        index: cython.int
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
                _branch(self, size)
                if ways.shape[1] == 1:  # The wide layers of a dense matrix, so worth a loop.
                    total: cython.ulonglong = 0
                    for index in range(size):
                        target: cython.longlong = self.targets[index]
                        total += after[max(target, 0), 0] * (target >= 0)
                    ways[state, 0] = total
                else:
                    for index in range(size):
                        if self.targets[index] >= 0:
                            _add(ways, state, after, self.targets[index])
                for index in range(len(subset)):
                    if index == len(subset) - 1 or subset[index] + 1 < subset[index + 1]:
                        subset[index] += 1
                        break
                    subset[index] = index

    def rank(
        self, rows: Rows, position: cython.int, used: Flags, ranks: WordRows, after: WordRows
    ) -> None:
        """Add to each member's rank those that have a smaller value here."""
        row: cython.Py_ssize_t
        index: cython.int
        steps: cython.longlong = 0
        with cython.nogil:
            for row in range(rows.shape[0]):
                steps = heed_signals(steps + len(self.values) * ranks.shape[1])
                for index in range(_branch_from(self, used, row)):
                    value: cython.int = self.values[self.free[index]]
                    if value < rows[row, position] and self.targets[index] >= 0:
                        _add(ranks, row, after, self.targets[index])
                used[row, rows[row, position]] = 1

    def unrank(
        self, rows: Rows, position: cython.int, used: Flags, ranks: WordRows, after: WordRows
    ) -> None:
        """Choose each row's value here, and take the members passed over from its rank."""
        row: cython.Py_ssize_t
        index: cython.int
        steps: cython.longlong = 0
        with cython.nogil:
            for row in range(rows.shape[0]):
                steps = heed_signals(steps + len(self.values) * ranks.shape[1])
                for index in range(_branch_from(self, used, row)):
                    if self.targets[index] < 0:
                        continue
                    if _is_below(ranks, row, after, self.targets[index]):
                        rows[row, position] = self.values[self.free[index]]
                        break
                    _subtract(ranks, row, after, self.targets[index])
                used[row, rows[row, position]] = 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _branch(it: Step, size: cython.int) -> None:
    """Find `targets`. A value that leaves the frontier must be taken now."""
    leaving: cython.int = 0
    total: cython.longlong = 0
    index: cython.int
    onward: cython.int
    for index in range(size):
        it.targets[index] = total
        onward = it.onward[it.free[index]]
        if onward < 0:
            leaving += 1
        else:
            total += it.binomials[index + 1, onward]
    total = 0
    for index in range(size - 1, -1, -1):
        onward = it.onward[it.free[index]]
        is_legal: cython.longlong = it.allowed[it.free[index]] & (leaving == (onward < 0))
        it.targets[index] = (it.targets[index] + total) | (is_legal - 1)
        if onward >= 0:
            total += it.binomials[index, onward]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _branch_from(it: Step, used: Flags, row: cython.Py_ssize_t) -> cython.int:
    size: cython.int = 0
    slot: cython.int
    for slot in range(len(it.values)):
        it.free[size] = slot
        size += 1 - used[row, it.values[slot]]
    _branch(it, size)
    return size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _add(sums: WordRows, row: cython.Py_ssize_t, terms: WordRows, term: cython.Py_ssize_t) -> None:
    carry: cython.ulonglong = 0
    limb: cython.Py_ssize_t
    for limb in range(sums.shape[1]):
        word: cython.ulonglong = (terms[term, limb] if limb < terms.shape[1] else 0) + carry
        sums[row, limb] += word
        carry = (word < carry) | (sums[row, limb] < word)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _subtract(
    rests: WordRows, row: cython.Py_ssize_t, terms: WordRows, term: cython.Py_ssize_t
) -> None:
    borrow: cython.ulonglong = 0
    limb: cython.Py_ssize_t
    for limb in range(rests.shape[1]):
        word: cython.ulonglong = (terms[term, limb] if limb < terms.shape[1] else 0) + borrow
        borrow = (word < borrow) | (rests[row, limb] < word)
        rests[row, limb] -= word


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_below(
    ranks: WordRows, row: cython.Py_ssize_t, counts: WordRows, count: cython.Py_ssize_t
) -> cython.bint:
    """A rank has at least as many words as a count."""
    limb: cython.Py_ssize_t
    for limb in range(ranks.shape[1] - 1, -1, -1):
        word: cython.ulonglong = counts[count, limb] if limb < counts.shape[1] else 0
        if ranks[row, limb] != word:
            return ranks[row, limb] < word
    return False


def draw_ranks(ranks: WordRows, total: WordRows, bits: cython.Py_ssize_t, state: Words) -> None:
    """Fill rows of zeros with uniform ranks below a total that has so many bits."""
    top: cython.Py_ssize_t = (bits - 1) >> 6
    row: cython.Py_ssize_t
    limb: cython.Py_ssize_t
    with cython.nogil:
        for row in range(ranks.shape[0]):
            while True:
                for limb in range(top + 1):
                    ranks[row, limb] = next_word(state)
                ranks[row, top] >>= -bits & 63
                if _is_below(ranks, row, total, 0):
                    break
