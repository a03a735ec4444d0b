"""Lexicographic ranks: the digits of a long one, and work on many rows whose ranks fit in a word.

A digit says how many smaller values a position could have taken. `tree` is a Fenwick tree that
counts the free values. Its length is a power of two, n or more.
"""

from collections.abc import Iterator

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Bytes, Ints, Longs, Rows, WordRows
    from permsmith._kernels.lexicographic import Placement


def all_free(n: int) -> NDArray[np.int32]:
    """A tree in which 0..n-1 are free."""
    index = np.arange(1 << n.bit_length(), dtype=np.int32)
    return np.bitwise_and(index, -index, out=index)


def free_below(tree: Ints, value: cython.int) -> cython.int:
    """How many free values are smaller."""
    count: cython.int = 0
    while value:
        count += tree[value]
        value &= value - 1
    return count


def take_nth(tree: Ints, skipped: cython.int) -> cython.int:
    """Take and return the free value that has `skipped` smaller ones."""
    value: cython.int = 0
    stride: cython.int = len(tree) >> 1
    while stride:
        count: cython.int = tree[value + stride]
        passes: cython.int = -cython.cast(cython.int, count <= skipped)  # A mask, not a branch.
        tree[value + stride] = count - 1 - passes
        skipped -= count & passes
        value += stride & passes
        stride >>= 1
    return value


def smaller_later(values: Ints) -> NDArray[np.int32]:
    """For each position, how many later values are smaller (the Lehmer code)."""
    tree: Ints = all_free(len(values))
    digits: Ints = np.empty(len(values), np.int32)
    with cython.nogil:
        for position in range(len(values)):
            digits[position] = free_below(tree, values[position])
            node: cython.int = values[position] + 1
            while node < len(tree):
                tree[node] -= 1
                node += node & -node
    return np.asarray(digits)


def from_lehmer_code(digits: Ints, ring: Placement | None = None) -> NDArray[np.int32]:
    """The inverse of `smaller_later`. In a `ring`, no position counts what it is barred from."""
    tree: Ints = all_free(len(digits))
    values: Ints = np.empty(len(digits), np.int32)
    with cython.nogil:
        for position in range(len(digits)):
            digit: cython.int = digits[position]
            if ring is not None and position < len(digits) - 1:
                digit += digit >= free_below(tree, ring._barred(position))
            values[position] = take_nth(tree, digit)
            if ring is not None:
                ring._link(position, values[position])
    return np.asarray(values)


class Ranker:
    """Ranks for a family of fewer than 2^63 members, whose entries are at most `highest`.

    A subclass works on `row`. The GIL stays held, so that threads can share one.
    """

    def __init__(self, n: int, highest: int) -> None:
        self.row, self.highest = np.empty(n, np.int32), highest

    def _rank(self) -> cython.longlong:
        """The rank of `row`, whose entries are in range, or -1 if it is no member."""
        raise NotImplementedError

    def _unrank(self, rank: cython.longlong) -> None:
        """Put the member of a rank that is in range into `row`."""
        raise NotImplementedError

    def rank(self, values: object) -> int:
        """The rank of a list or tuple of plain ints that is a member; -1 for anything else."""
        if type(values) is not list and type(values) is not tuple:
            return -1
        if len(values) != len(self.row):
            return -1
        position: cython.Py_ssize_t
        for position, value in enumerate(values):
            if type(value) is not int or not 0 <= value <= self.highest:
                return -1
            self.row[position] = value
        return self._rank()

    def unrank(self, rank: cython.longlong, member: Longs) -> None:
        """Fill in the member of a rank that is in range."""
        self._unrank(rank)
        for position in range(len(member)):
            member[position] = self.row[position]

    def rank_rows(self, rows: Rows, ranks: Longs) -> None:
        """Rank each row, or give it -1. The entries may be any numbers."""
        steps: cython.longlong = 0
        highest: cython.uint = self.highest
        for row in range(rows.shape[0]):
            steps = heed_signals(steps + rows.shape[1] * rows.shape[1])
            outside: cython.int = 0
            for position in range(rows.shape[1]):
                self.row[position] = rows[row, position]
                outside |= cython.cast(cython.uint, rows[row, position]) > highest
            ranks[row] = -1 if outside else self._rank()

    def unrank_rows(self, ranks: Longs, rows: Rows) -> None:
        """Fill in the member of each rank, which is in range."""
        steps: cython.longlong = 0
        for row in range(rows.shape[0]):
            steps = heed_signals(steps + rows.shape[1] * rows.shape[1])
            self._unrank(ranks[row])
            for position in range(rows.shape[1]):
                rows[row, position] = self.row[position]


class LexicographicRanker(Ranker):
    """For the rules of the lexicographic kernel, which bar at most one value from a position.

    With m later positions and k free values above the barred one, a value below it leaves
    `weights[m, k + 1]` members, and a value above it `weights[m, k]`. Sets of values are bits,
    and `sizes` has the size of each.
    """

    def __init__(self, rule: int, weights: WordRows) -> None:
        n = weights.shape[0]
        Ranker.__init__(self, n, n - 1)
        self.rule, self.weights = rule, weights
        self.sizes = np.bitwise_count(np.arange(1 << n, dtype=np.int32))
        self.head_of, self.tail_of = np.empty((2, n), np.int32)

    # With the rule as a constant, the C compiler makes a loop for each.

    def _rank(self) -> cython.longlong:
        if self.rule == 0:
            return self._rank_under(0)
        return self._rank_under(1) if self.rule == 1 else self._rank_under(2)

    def _unrank(self, rank: cython.longlong) -> None:
        if self.rule == 0:
            self._unrank_under(0, rank)
        elif self.rule == 1:
            self._unrank_under(1, rank)
        else:
            self._unrank_under(2, rank)

    def _barred(self, rule: cython.int, position: cython.int) -> cython.int:
        """The value that a position cannot take, or n. It is asked as each is filled, in order."""
        n: cython.int = len(self.row)
        if rule != 2:
            return position if rule else n
        if position == 0:
            for start in range(n):
                self.head_of[start] = self.tail_of[start] = start
        else:
            head: cython.int = self.head_of[position - 1]
            tail: cython.int = self.tail_of[self.row[position - 1]]
            self.head_of[tail], self.tail_of[head] = head, tail
        return self.head_of[position] if position < n - 1 else n

    def _rank_under(self, rule: cython.int) -> cython.longlong:
        n: cython.int = len(self.row)
        free: cython.int = (1 << n) - 1
        rank: cython.longlong = 0
        for position in range(n):
            value: cython.int = self.row[position]
            barred: cython.int = self._barred(rule, position)
            legal: cython.int = free & ~(1 << barred) if rule else free
            if not legal >> value & 1:
                return -1
            later: cython.int = n - 1 - position
            smaller: cython.int = legal & (1 << value) - 1
            if rule == 1:
                above: cython.int = self.sizes[legal >> barred]
                rank += self.sizes[smaller & (1 << barred) - 1] * self.weights[later, above + 1]
                rank += self.sizes[smaller >> barred] * self.weights[later, above]
            else:
                rank += self.sizes[smaller] * self.weights[later, 0]
            free ^= 1 << value
        return rank

    def _unrank_under(self, rule: cython.int, rest: cython.ulonglong) -> None:
        """No branch here depends on the rank, so none is mispredicted."""
        n: cython.int = len(self.row)
        free: cython.int = (1 << n) - 1
        for position in range(n):
            barred: cython.int = self._barred(rule, position)
            legal: cython.int = free & ~(1 << barred) if rule else free
            later: cython.int = n - 1 - position
            column: cython.int = 0
            if rule == 1:
                low: cython.int = legal & (1 << barred) - 1
                column = self.sizes[legal >> barred] + 1
                on_low: cython.ulonglong = self.sizes[low] * self.weights[later, column]
                is_past: cython.int = rest >= on_low
                rest -= is_past * on_low
                legal -= is_past * low
                column -= is_past
            skipped: cython.int = rest // self.weights[later, column]
            rest -= skipped * self.weights[later, column]
            for turn in range(later):
                legal &= legal - (turn < skipped)
            legal &= -legal
            self.row[position] = self.sizes[legal - 1]
            free ^= legal


def are_permutations(rows: Rows) -> NDArray[np.bool]:
    """Which rows are permutations. Their entries are below n."""
    seen_in: Longs = np.full(rows.shape[1], -1, np.int64)
    marks: Bytes = np.ones(rows.shape[0], np.uint8)
    with cython.nogil:
        for row in range(rows.shape[0]):
            for position in range(rows.shape[1]):
                value: cython.int = rows[row, position]
                if value < 0 or seen_in[value] == row:
                    marks[row] = 0
                    break
                seen_in[value] = row
    return np.asarray(marks).view(bool)


def are_single_cycles(rows: Rows) -> NDArray[np.bool]:
    """In which permutations the way from 0 back to 0 has n steps."""
    marks: Bytes = np.empty(rows.shape[0], np.uint8)
    with cython.nogil:
        for row in range(rows.shape[0]):
            position: cython.int = rows[row, 0]
            steps: cython.int = 1
            while position:
                position = rows[row, position]
                steps += 1
            marks[row] = steps == rows.shape[1]
    return np.asarray(marks).view(bool)


def as_tuples(rows: Rows) -> Iterator[tuple[int, ...]]:
    """Yield each row as a tuple. Neighbours differ little, so only the changes become new ints."""
    entries: list[int] = [0] * rows.shape[1]
    for row in range(rows.shape[0]):
        for position in range(rows.shape[1]):
            if not row or rows[row, position] != rows[row - 1, position]:
                entries[position] = rows[row, position]
        yield tuple(entries)
