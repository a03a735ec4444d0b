"""Counts and ranks of arrangements in which every position takes a value of another class.

A class of a open positions and b free values can clash j times in C(a, j) C(b, j) j! ways. These
are the coefficients of its rook polynomial. If r is the product of all of them, inclusion and
exclusion counts the sum of (-1)^j r[j] (N - j)! arrangements of N values that all differ.
Polynomials multiply as long integers that hold their coefficients side by side.
"""

import functools
from collections.abc import Iterator

import numpy as np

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


class _Walk:
    """Fills the positions in order, and counts the members that each next value would leave."""

    def __init__(self, classes: Classes) -> None:
        self._labels, self._class_of = classes.labels.tolist(), classes.class_of.tolist()
        self._free = classes.supply.copy()
        every = np.full_like(classes.labels, -1)
        self._open, self._values = (a.tolist() for a in classes.open_and_free(every, self._free))
        whole = _product(list(map(_rook_polynomial, self._open, self._values)))
        self._width = width = sum(whole).bit_length()
        self._whole = gmp.pack(whole, width)
        self._packed = functools.cache(lambda a, b: gmp.pack(_rook_polynomial(a, b), width))
        self._position = 0

    def _without(self, label: int, positions: int, values: int) -> Big:
        """The whole polynomial, if a class had so many fewer."""
        a, b = self._open[label], self._values[label]
        return gmp.divexact(self._whole, self._packed(a, b)) * self._packed(
            a - positions, b - values
        )

    def options(self, below: int) -> Iterator[tuple[int, Big]]:
        """Yield the values below a bound that may come next. `take` must follow."""
        label, left = self._labels[self._position], len(self._labels) - self._position - 1
        self._whole = self._without(label, 1, 0)
        self._open[label] -= 1
        repeats, by_shape = factorials(self._free), {}
        for value, copies in enumerate(self._free[:below].tolist()):
            if copies and (taken := self._class_of[value]) != label:
                if (shape := (self._open[taken], self._values[taken])) not in by_shape:
                    rooks = gmp.unpack(self._without(taken, 0, 1), self._width)
                    by_shape[shape] = without_clashes(rooks, left)
                yield value, by_shape[shape] * copies // repeats

    def take(self, value: int) -> None:
        self._whole = self._without(self._class_of[value], 0, 1)
        self._values[self._class_of[value]] -= 1
        self._free[value] -= 1
        self._position += 1


def rank(classes: Classes, member: Array) -> int:
    """Return the rank of a member."""
    walk, total = _Walk(classes), 0
    for value in member.tolist():
        total += sum(members for _, members in walk.options(value))
        walk.take(value)
    return int(total)


def unrank(classes: Classes, rank: int) -> Array:
    """Return the member of a rank that is in range."""
    walk, member = _Walk(classes), np.empty_like(classes.labels)
    for position in range(len(member)):
        for value, members in walk.options(len(classes.supply)):
            if rank < members:
                member[position] = value
                walk.take(value)
                break
            rank -= members
    return member
