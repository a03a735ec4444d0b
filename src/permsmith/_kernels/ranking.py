"""The digits of a lexicographic rank: how many smaller values each position could have taken.

`tree` is a Fenwick tree that counts the free values. Its length is a power of two, n or more.
"""

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from permsmith._kernels._views import Ints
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
