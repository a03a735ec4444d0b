"""Work on many short rows, with ranks that fit in a machine word."""

from collections.abc import Iterator

import cython

if not cython.compiled:
    from permsmith._kernels._views import Bytes, Ints, Longs, Rows, WordRows


class Ranker:
    """Ranks for a family of fewer than 2^63 members, whose entries are at most `highest`.

    A subclass works on `row`. The GIL stays held, so that threads can share one.
    """

    def __init__(self, row: Ints, highest: int) -> None:
        self.row = row
        self.highest = highest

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

    def unrank(self, rank: cython.longlong, member: Ints) -> None:
        """Fill in the member of a rank that is in range."""
        position: cython.Py_ssize_t
        self._unrank(rank)
        for position in range(len(member)):
            member[position] = self.row[position]

    def rank_rows(self, rows: Rows, ranks: Longs) -> None:
        """Rank each row, or give it -1. Entries are at most `highest`, and may be negative."""
        row: cython.Py_ssize_t
        position: cython.Py_ssize_t
        for row in range(rows.shape[0]):
            signs: cython.int = 0
            for position in range(rows.shape[1]):
                self.row[position] = rows[row, position]
                signs |= rows[row, position]
            ranks[row] = self._rank() if signs >= 0 else -1

    def unrank_rows(self, ranks: Longs, rows: Rows) -> None:
        """Fill in the member of each rank, which is in range."""
        row: cython.Py_ssize_t
        position: cython.Py_ssize_t
        for row in range(rows.shape[0]):
            self._unrank(ranks[row])
            for position in range(rows.shape[1]):
                rows[row, position] = self.row[position]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _count_ones(bits: cython.uint) -> cython.int:
    bits -= bits >> 1 & 0x55555555
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333)
    return cython.cast(cython.uint, ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24


@cython.cclass
class LexicographicRanker(Ranker):
    """For the rules of the lexicographic kernel, which bar at most one value from a position.

    With m later positions and k free values above the barred one, a value below it leaves
    `weights[m, k + 1]` members, and a value above it `weights[m, k]`. n is at most 31.
    """

    rule: cython.int
    weights: WordRows
    head_of: Ints
    tail_of: Ints

    def __init__(
        self, rule: int, weights: WordRows, row: Ints, head_of: Ints, tail_of: Ints
    ) -> None:
        Ranker.__init__(self, row, len(row) - 1)
        self.rule, self.weights, self.head_of, self.tail_of = rule, weights, head_of, tail_of

    @cython.cfunc
    @cython.exceptval(check=False)
    def _rank(self) -> cython.longlong:
        n: cython.int = len(self.row)
        one: cython.uint = 1
        free: cython.uint = (one << n) - 1
        rank: cython.longlong = 0
        position: cython.int
        for position in range(n):
            value: cython.int = self.row[position]
            barred: cython.int = _barred(self, position)
            legal: cython.uint = free & ~(one << barred)
            if not legal >> value & 1:
                return -1
            later: cython.int = n - 1 - position
            smaller: cython.int = _count_ones(legal & (one << value) - 1)
            if self.rule == 1:
                above: cython.int = _count_ones(legal >> barred)
                low: cython.int = min(smaller, _count_ones(legal) - above)
                rank += low * self.weights[later, above + 1]
                rank += (smaller - low) * self.weights[later, above]
            else:
                rank += smaller * self.weights[later, 0]
            free ^= one << value
        return rank

    @cython.cfunc
    @cython.exceptval(check=False)
    @cython.returns(cython.void)
    def _unrank(self, rank: cython.longlong) -> None:
        n: cython.int = len(self.row)
        one: cython.uint = 1
        free: cython.uint = (one << n) - 1
        rest: cython.ulonglong = rank
        position: cython.int
        for position in range(n):
            barred: cython.int = _barred(self, position)
            legal: cython.uint = free & ~(one << barred)
            later: cython.int = n - 1 - position
            weight: cython.ulonglong = self.weights[later, 0]
            if self.rule == 1:
                above: cython.int = _count_ones(legal >> barred)
                low: cython.uint = legal & (one << barred) - 1
                weight = self.weights[later, above + 1]
                if rest >= _count_ones(low) * weight:
                    rest -= _count_ones(low) * weight
                    legal ^= low
                    weight = self.weights[later, above]
            skipped: cython.int = rest // weight
            rest -= skipped * weight
            turn: cython.int
            for turn in range(later):  # Always as many turns, so that no branch is mispredicted.
                legal &= legal - (turn < skipped)
            legal &= 0 - legal
            self.row[position] = _count_ones(legal - 1)
            free ^= legal


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _barred(ranker: LexicographicRanker, position: cython.int) -> cython.int:
    """The value that a position cannot take, or n, once all before it are filled."""
    n: cython.int = len(ranker.row)
    if ranker.rule != 2:
        return position if ranker.rule else n
    if position == 0:
        start: cython.int
        for start in range(n):
            ranker.head_of[start] = ranker.tail_of[start] = start
    else:
        head: cython.int = ranker.head_of[position - 1]
        tail: cython.int = ranker.tail_of[ranker.row[position - 1]]
        ranker.head_of[tail], ranker.tail_of[head] = head, tail
    return ranker.head_of[position] if position < n - 1 else n


def mark_permutations(rows: Rows, seen_in: Longs, marks: Bytes) -> None:
    """Mark the rows, with entries below n, that are permutations. `seen_in` starts as n of -1."""
    row: cython.Py_ssize_t
    position: cython.Py_ssize_t
    with cython.nogil:
        for row in range(rows.shape[0]):
            marks[row] = 1
            for position in range(rows.shape[1]):
                value: cython.int = rows[row, position]
                if value < 0 or seen_in[value] == row:
                    marks[row] = 0
                    break
                seen_in[value] = row


def mark_single_cycles(rows: Rows, marks: Bytes) -> None:
    """Mark the permutations in which the way from 0 back to 0 has n steps."""
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(rows.shape[0]):
            position: cython.int = rows[row, 0]
            steps: cython.int = 1
            while position:
                position = rows[row, position]
                steps += 1
            marks[row] = steps == rows.shape[1]


def as_tuples(rows: Rows) -> Iterator[tuple[int, ...]]:
    """Yield each row as a tuple. Neighbours differ little, so only the changes become new ints."""
    entries: list[int] = [0] * rows.shape[1]
    row: cython.Py_ssize_t
    position: cython.Py_ssize_t
    for row in range(rows.shape[0]):
        for position in range(rows.shape[1]):
            if not row or rows[row, position] != rows[row - 1, position]:
                entries[position] = rows[row, position]
        yield tuple(entries)
