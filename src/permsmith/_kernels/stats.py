"""Statistics of permutations, each a row of 0..n-1."""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Bytes, Ints, Longs, Rows


def cycles(values: Ints) -> list[tuple[int, ...]]:
    """The cycles, each from its smallest entry. It uses the values up."""
    found: list[tuple[int, ...]] = []
    start: cython.int
    for start in range(len(values)):
        if values[start] >= 0:
            cycle: list[int] = []
            position: cython.int = start
            while values[position] >= 0:
                cycle.append(position)
                following: cython.int = values[position]
                values[position] = -1
                position = following
            found.append(tuple(cycle))
    return found


def count_cycles(rows: Rows, seen: Bytes, counts: Longs) -> None:
    """`seen` has n entries."""
    row: cython.Py_ssize_t
    start: cython.int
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


def count_inversions(rows: Rows, tree: Ints, counts: Longs) -> None:
    """`tree` has n + 1 entries, for a Fenwick tree that counts the values seen."""
    n: cython.int = rows.shape[1]
    row: cython.Py_ssize_t
    position: cython.int
    node: cython.int
    with cython.nogil:
        for row in range(rows.shape[0]):
            for node in range(n + 1):
                tree[node] = 0
            count: cython.longlong = 0
            for position in range(n):
                count += position
                node = rows[row, position]
                while node:
                    count -= tree[node]
                    node &= node - 1
                node = rows[row, position] + 1
                while node < n:
                    tree[node] += 1
                    node += node & -node
            counts[row] = count


def longest_runs(rows: Rows, sign: cython.int, tops: Ints, lengths: Longs) -> None:
    """The longest rising subsequences, or falling for a `sign` of -1, up to the length of `tops`.

    `tops[k]` is the least entry that ends one of k + 1.
    """
    row: cython.Py_ssize_t
    position: cython.int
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


@cython.cclass
class Search:
    """Backtracking for a pattern of k entries, from left to right.

    Entry j must lie between the earlier ones `under[j]` and `over[j]`, where k stands for -1 and
    k + 1 for n. `chosen` has k + 2 entries.
    """

    under: Ints
    over: Ints
    chosen: Ints
    floors: cython.int  # A bit for each entry that bounds a later one from below.
    ceilings: cython.int
    budget: cython.longlong  # Of entries to look at, in one row.
    spent: cython.longlong

    def __init__(self, under: Ints, over: Ints, chosen: Ints, budget: int) -> None:
        self.under, self.over, self.chosen, self.budget = under, over, chosen, budget
        entry: cython.int
        for entry in range(len(under)):
            self.floors |= 1 << under[entry]
            self.ceilings |= 1 << over[entry]

    def sift(self, rows: Rows, row: cython.Py_ssize_t, marks: Bytes) -> tuple[int, bool]:
        """From `row` on, unmark rows that lack the pattern, until a tenth of a budget is spent.

        Return the row to go on from, and whether that one is past the budget.
        """
        self.chosen[len(self.under)], self.chosen[len(self.under) + 1] = -1, rows.shape[1]
        spent: cython.longlong = 0
        with cython.nogil:
            while row < rows.shape[0] and spent <= self.budget // 10:
                self.spent = 0
                marks[row] = marks[row] and _occurs(self, rows, row)
                spent += self.spent
                row += self.spent <= self.budget
        return row, self.spent > self.budget


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _occurs(search: Search, rows: Rows, row: cython.Py_ssize_t) -> cython.bint:
    """Try short stretches first, where a poor first choice is soon given up."""
    n: cython.int = rows.shape[1]
    width: cython.int = 32
    start: cython.int = 0
    while not _extends(search, rows, row, 0, start, min(start + width, n)):
        if width >= n or search.spent > search.budget:
            return False
        if start + width < n:
            start += width // 2
        else:
            start = 0
            width = 8 * width if width < n // 16 else n
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _extends(
    search: Search,
    rows: Rows,
    row: cython.Py_ssize_t,
    entry: cython.int,
    start: cython.int,
    stop: cython.int,
) -> cython.bint:
    """Whether the pattern from `entry` on fits into the positions start..stop-1."""
    later: cython.int = len(search.under) - 1 - entry
    floor: cython.int = search.chosen[search.under[entry]]
    ceiling: cython.int = search.chosen[search.over[entry]]
    position: cython.int = start
    search.spent += 8  # What a call costs.
    while position < stop - later and floor + 1 < ceiling:
        value: cython.int = rows[row, position]
        position += 1
        if (floor < value) & (value < ceiling):
            search.chosen[entry] = value
            if not later or _extends(search, rows, row, entry + 1, position, stop):
                return True
            if search.spent > search.budget:
                break
            # Standing further right, another choice can help only by being a looser bound.
            if not search.floors >> entry & 1:
                floor = value
            if not search.ceilings >> entry & 1:
                ceiling = value
    search.spent += position - start
    return False
