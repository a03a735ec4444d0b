"""Counts and ranks of arrangements in which every position takes a value of another class.

A class of a open positions and b free values can clash j times in C(a, j) C(b, j) j! ways. These
are the coefficients of its rook polynomial. If r is the product of all of them, inclusion and
exclusion counts the sum of (-1)^j r[j] (N - j)! arrangements of N values that all differ.
Polynomials multiply as long integers that hold their coefficients side by side.
"""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Undecided
from permsmith.engine.arrays import Array, require_room
from permsmith.engine.classes import Classes
from permsmith.engine.long_numbers import Big, divide, factorial, factorials, gmp, multiply
from permsmith.engine.methods import STILL_WORKS

MAX_BITS = 2**30  # Of the whole polynomial.

Polynomial = list[Big]


def count(positions: Array, values: Array, copies: Array) -> int:
    """Count, given each class's open positions and free values, and the copies of each value."""
    n = int(positions.sum())
    if len(tight := np.flatnonzero(positions + values == n)):
        orders = factorials(np.r_[positions[tight[0]], values[tight[0]]])
        return int(divide(orders, factorials(copies)))
    can_clash = (positions > 0) & (values > 0)
    fewer, more = np.sort([positions[can_clash], values[can_clash]], axis=0).astype(np.int64)
    if (bits := int(fewer.sum() * (fewer * np.log2(more + 1)).sum())) > MAX_BITS:
        raise Undecided(
            f"these {n:,} open positions are too many to count exactly. Counting works for any "
            f"8,000. {STILL_WORKS}, and draw samples"
        )
    require_room(bits // 8, 8)
    product = _product(list(map(_rook_polynomial, fewer.tolist(), more.tolist())))
    return int(divide(without_clashes(product, n), factorials(copies)))


def without_clashes(rooks: Polynomial, n: int) -> Big:
    """Return the permutations of n that avoid a board with these rook numbers."""
    total = gmp.mpz(0)
    for j, ways in enumerate(rooks):
        total = total * (n - j + 1) + (-ways if j & 1 else ways)
    return multiply(total, factorial(n - len(rooks) + 1))


def _rook_polynomial(a: int, b: int) -> Polynomial:
    rooks = [gmp.mpz(1)]
    for j in range(min(a, b)):
        rooks.append(gmp.divexact(rooks[-1] * ((a - j) * (b - j)), j + 1))
    return rooks


def _product(factors: list[Polynomial]) -> Polynomial:
    if len(factors) < 2:
        return factors[0] if factors else [gmp.mpz(1)]
    degrees = np.cumsum([len(factor) for factor in factors])
    middle = max(1, int(np.searchsorted(degrees, degrees[-1] / 2, "right")))
    left, right = _product(factors[:middle]), _product(factors[middle:])
    width = sum(left).bit_length() + sum(right).bit_length()
    product: Polynomial = gmp.unpack(multiply(gmp.pack(left, width), gmp.pack(right, width)), width)
    return product


def _options(classes: Classes, member: Array) -> Iterator[Iterator[tuple[int, Big]]]:
    """For each position, yield the values that may come next, with the members that they leave.

    The member's own value is read only afterwards.
    """
    class_of, free = classes.class_of.tolist(), classes.supply.copy()
    sizes = np.stack(classes.open_and_free(np.full_like(member, OPEN), free), axis=1).tolist()
    rooks = _product(list(itertools.starmap(_rook_polynomial, sizes)))
    whole = gmp.pack(rooks, width := sum(rooks).bit_length())
    packed = functools.cache(lambda a, b: gmp.pack(_rook_polynomial(a, b), width))

    def without(label: int, positions: int, values: int) -> Big:
        """The whole polynomial, if a class had so many fewer."""
        a, b = sizes[label]
        return gmp.divexact(whole, packed(a, b)) * packed(a - positions, b - values)

    def options(label: int, left: int) -> Iterator[tuple[int, Big]]:
        repeats, by_shape = factorials(free), {}
        for value, copies in enumerate(free.tolist()):
            if copies and (taken := class_of[value]) != label:
                if (shape := tuple(sizes[taken])) not in by_shape:
                    by_shape[shape] = without_clashes(gmp.unpack(without(taken, 0, 1), width), left)
                yield value, by_shape[shape] * copies // repeats

    for position, label in enumerate(classes.labels.tolist()):
        whole = without(label, 1, 0)
        sizes[label][0] -= 1
        yield options(label, len(member) - position - 1)
        whole = without(taken := class_of[member[position]], 0, 1)
        sizes[taken][1] -= 1
        free[member[position]] -= 1


def rank(classes: Classes, member: Array) -> int:
    """Return the rank of a member."""
    total = 0
    for own, options in zip(member.tolist(), _options(classes, member), strict=True):
        while (option := next(options))[0] < own:
            total += option[1]
    return int(total)


def unrank(classes: Classes, rank: int) -> Array:
    """Return the member of a rank that is in range."""
    member = np.empty_like(classes.labels)
    for position, options in enumerate(_options(classes, member)):
        while rank >= (option := next(options))[1]:
            rank -= option[1]
        member[position] = option[0]
    return member
