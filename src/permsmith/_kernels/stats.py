"""Statistics of permutations, each a row of 0..n-1."""

# mypy does not know C arrays.
# mypy: disable-error-code="index, misc, type-arg, valid-type"

import cython

if not cython.compiled:
    from permsmith._kernels._intrinsics import count_ones
    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Bytes, Ints, Longs, Rows, Words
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


def count_cycles(rows: Rows, seen: Bytes, counts: Longs) -> None:
    """`seen` has n entries."""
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


def count_inversions(rows: Rows, seen: Words, tree: Rows, counts: Longs) -> None:
    """`seen` has a bit for each value. `tree` has len(seen) // 15 + 8 nodes of 16 counters.

    The words of `seen` are the leaves of a tree, whose nodes have 16 children each. For each
    child, a node counts the values seen under its earlier children. So to read takes one
    counter a level, and to update takes a few vector instructions.
    """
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


def longest_runs(rows: Rows, sign: cython.int, tops: Ints, lengths: Longs) -> None:
    """The longest rising subsequences, or falling for a `sign` of -1, up to the length of `tops`.

    `tops[k]` is the least entry that ends one of k + 1.
    """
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


class PatternSearch:
    """Backtracking for a pattern of k entries, from left to right.

    Entry j must lie between the earlier ones `under[j]` and `over[j]`, where k stands for -1 and
    k + 1 for n.
    """

    if not cython.compiled:  # These are C arrays, which need no setting up.
        under: Ints
        over: Ints
        chosen: Ints

    def __init__(self, pattern: str, budget: int) -> None:
        self.k, self.budget = len(pattern), budget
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

    def find(self, rows: Rows) -> bool | None:
        """Whether the first row has the pattern, or None if that is past the budget."""
        is_found: cython.bint = _occurs(self, rows, 0)
        return bool(is_found) if is_found or self.spent <= self.budget else None

    def sift(self, rows: Rows, row: cython.Py_ssize_t, marks: Bytes) -> tuple[int, bool]:
        """From `row` on, unmark rows that lack the pattern, until a tenth of a budget is spent.

        Return the row to go on from, and whether that one is past the budget.
        """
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
def _occurs(search: PatternSearch, rows: Rows, row: cython.Py_ssize_t) -> cython.bint:
    """Try short stretches first, where a poor first choice is soon given up."""
    n: cython.int = rows.shape[1]
    width: cython.int = 32
    start: cython.int = 0
    search.chosen[search.k], search.chosen[search.k + 1] = -1, n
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
    search: PatternSearch,
    rows: Rows,
    row: cython.Py_ssize_t,
    entry: cython.int,
    start: cython.int,
    stop: cython.int,
) -> cython.bint:
    """Whether the pattern from `entry` on fits into the positions start..stop-1."""
    later: cython.int = search.k - 1 - entry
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
