"""Statistics of permutations that NumPy cannot say in a line.

Each takes a permutation of 0..n-1 as any integer sequence or array, and leaves it unchanged. All
but `cycles` also take a 2-D array or a list of rows, and then return an array with a result for
each row. Anything else raises InvalidInput.
"""

import itertools
from typing import Any

import numpy as np

from permsmith._core.buffers import MAX_N
from permsmith._core.errors import InvalidInput, Undecided
from permsmith._core.threads import interruptibly
from permsmith._kernels import stats as kernel
from permsmith.engine.arrays import Array
from permsmith.engine.methods import MAX_STEPS
from permsmith.families import arguments
from permsmith.families.arguments import Rows, Values
from permsmith.families.patterns import PATTERNS, bad_pattern, repeat
from permsmith.families.permutations import Permutations

__all__ = ["contains_pattern", "cycle_count", "cycles", "inversions"]

_DIGITS = "123456789"
_QUICK_STEPS = 10**4  # For a first search, which costs less than the linear tests' set-up.


def cycles(p: Values) -> list[tuple[int, ...]]:
    """Return the cycles: the positions that you visit by going from i to p[i] until you are back.

    Each begins with its smallest position, and a fixed point is a cycle of one.

    >>> cycles([3, 1, 0, 2, 5, 4])
    [(0, 3, 2), (1,), (4, 5)]
    """
    return kernel.cycles(_permutation(p))


def cycle_count(p: Values | Rows) -> Any:
    """Return `len(cycles(p))`, in O(n).

    >>> cycle_count([3, 1, 0, 2, 5, 4]), cycle_count([[0, 1, 2], [1, 2, 0]]).tolist()
    (3, [3, 1])
    """
    rows, is_single = _rows(p)
    counts = interruptibly(rows.size, kernel.cycle_counts, rows)
    return counts.item() if is_single else counts


def inversions(p: Values | Rows) -> Any:
    """Count the pairs that are out of order, where i < j but p[i] > p[j], in O(n log n).

    >>> inversions([2, 0, 1]), inversions([[0, 1, 2], [2, 1, 0]]).tolist()
    (2, [0, 3])
    """
    rows, is_single = _rows(p)
    counts = interruptibly(rows.size, kernel.inversion_counts, rows)
    return counts.item() if is_single else counts


def contains_pattern(p: Values | Rows, pattern: str) -> Any:
    """Say whether some entries, neighbours or not, are ordered like the digits 1..k of a pattern.

    k is at most 9. It takes O(n) if k is at most 3, or the pattern only rises or only falls. Other
    patterns need a search, which is quick if they are common, and else may raise Undecided.

    >>> contains_pattern([0, 3, 1, 4, 2], "1342")
    True
    """
    digits = pattern if isinstance(pattern, str) else ""
    if not 0 < len(digits) <= len(_DIGITS) or sorted(digits) != list(_DIGITS[: len(digits)]):
        raise bad_pattern(pattern, "the digits 1..k in any order, for k up to 9, such as '1342'")
    rows, is_single = _rows(p)
    quick = kernel.PatternSearch(rows, pattern, _QUICK_STEPS).find() if is_single else None
    if quick is not None:
        return quick
    shape = np.array([int(digit) - 1 for digit in pattern], np.int32)
    found = np.ones(len(rows), bool)
    if pattern not in PATTERNS:
        for sign in 1, -1:
            needed = int(kernel.longest_runs(shape[None], sign, len(shape))[0])
            found &= interruptibly(rows.size, kernel.longest_runs, rows, sign, needed) == needed
            if needed == len(shape):
                return found.item() if is_single else found
    threes = itertools.combinations(pattern, 3)
    for part in {"".join(_DIGITS[sorted(three).index(d)] for d in three) for three in threes}:
        found &= ~interruptibly(rows.size, PATTERNS[part].avoided_by, rows)
    search = kernel.PatternSearch(rows, pattern, int(MAX_STEPS))  # A step looks at one entry.
    if len(shape) > 3 and (row := search.sift(found.view(np.uint8))) >= 0:
        raise Undecided(
            f"the search of {'the permutation' if is_single else f'row {row:,}'} passed its budget "
            f"of {MAX_STEPS:,.0f} steps without finding the pattern; patterns of up to 3 entries, "
            "and those that only rise or only fall, are decided at any size"
        )
    return found.item() if is_single else found


def _permutation(p: object) -> Array:
    arguments.refuse_reordered(p)
    array = arguments.integer_array(p)
    values, seen = np.empty(len(array), np.int32), bytearray(len(array))
    wide = np.ascontiguousarray(array, np.int64)
    if not interruptibly(len(array), kernel.copy_permutation, wide, seen, values):
        raise InvalidInput(repeat(arguments.entries(array, len(array))))
    return values


def _rows(p: object) -> tuple[Array, bool]:
    """Return checked permutations as rows, and whether p is a single one."""
    first = p[0] if isinstance(p, (list, tuple)) and p else None
    is_nested = isinstance(first, (list, tuple, range)) or getattr(first, "ndim", 0) > 0
    if not is_nested and getattr(p, "ndim", 1) < 2:
        return _permutation(p)[None], True
    array = arguments.integer_rows(p, 0)
    family = Permutations(arguments.bounded(array.shape[1], "the length of a row", 0, MAX_N))
    held = family.contains_rows(array)
    if not held.all():
        row = int(np.argmin(held))
        raise InvalidInput(f"row {row:,} is not a permutation: {family.violation(array[row])}")
    return arguments.int32_rows(array, family.n - 1), False
