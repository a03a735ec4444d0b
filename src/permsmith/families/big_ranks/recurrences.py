"""Far terms of a recurrence, by multiplying its small matrices in a tree."""

import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

from permsmith._core.progress import tracked
from permsmith.engine.arrays import require_room
from permsmith.engine.long_numbers import by_rows
from permsmith.families.big_ranks.mixed_radix import BigArray, to_big


def last_terms(steps: int, constant: int, slope: int) -> tuple[mpz, mpz]:
    """Return x(steps) and x(steps - 1), for x(j+1) = (constant + slope j) x(j) + j x(j-1).

    x(0) is 1, and there is at least one step.
    """
    require_room(steps, 350)
    small = np.zeros((steps, 2, 2), np.int64)
    j = np.arange(steps)
    small[:, 0, 0], small[:, 0, 1], small[:, 1, 0] = constant + slope * j, j, 1
    whole = matrix_product(small)
    return whole[0, 0], whole[1, 0]


def matrix_product(steps: NDArray[np.int64]) -> BigArray:
    """Return the matrix that does these steps in turn. Their entries are below 2^30."""
    matrices = by_rows(steps.size, to_big, _multiply_pairs(steps, steps.size))
    levels = (len(matrices) - 1).bit_length()
    for _ in tracked(range(levels), "multiplying", levels, "rounds"):
        matrices = _multiply_pairs(matrices, steps.size)
    return np.asarray(matrices[0])


def _multiply_pairs(matrices: NDArray[np.int64] | BigArray, entries: int) -> BigArray:
    paired = len(matrices) & ~1
    products = by_rows(entries, np.matmul, matrices[1::2], matrices[:paired:2])
    return np.concatenate((products, matrices[paired:]))
