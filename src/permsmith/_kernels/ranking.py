"""The digits of a lexicographic rank: how many smaller values each position could have taken.

`tree` is a Fenwick tree that counts the free values. Its length is a power of two, n or more.
"""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Buffer, Ints, as_ints
    from permsmith._kernels.lexicographic import link


def plant(tree: Ints) -> None:
    """Make every value free."""
    for index in range(len(tree)):
        tree[index] = index & -index


@cython.ccall
@cython.nogil
@cython.exceptval(check=False)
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


def to_digits(values: Ints, tree: Ints, digits: Ints) -> None:
    """For each position, count the smaller values after it."""
    with cython.nogil:
        for position in range(len(values)):
            digits[position] = free_below(tree, values[position])
            node: cython.int = values[position] + 1
            while node < len(tree):
                tree[node] -= 1
                node += node & -node


def from_digits(digits: Ints, tree: Ints, values: Ints) -> None:
    """The inverse of `to_digits`."""
    with cython.nogil:
        for position in range(len(values)):
            values[position] = take_nth(tree, digits[position])


def cycle_from_digits(digits: Ints, tree: Ints, heads: Buffer, tails: Buffer, values: Ints) -> None:
    """As `from_digits`, but no position counts the head of its own chain as a choice."""
    head_of = as_ints(heads)
    tail_of = as_ints(tails)
    last: cython.int = len(values) - 1
    with cython.nogil:
        for position in range(last):
            digit: cython.int = digits[position]
            digit += digit >= free_below(tree, head_of[position])
            values[position] = take_nth(tree, digit)
            link(head_of, tail_of, position, values[position])
        values[last] = head_of[last]
