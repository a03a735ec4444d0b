"""Arithmetic on numbers of up to a billion bits, which Ctrl-C can interrupt.

gmpy2 can release the GIL for its operators, but not for functions such as `fac`. It is told to
only for the few longest operations: beside a busy thread, each release costs milliseconds.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.threads import LONG, interruptibly

Big: TypeAlias = Any  # An mpz.

_BITS_AN_ENTRY = 8  # Multiplying so many bits takes about as long as a slow pass over one entry.
_PIECES = 64


class _Gmp:
    """gmpy2, loaded on first use. That takes a fifth of a short command's time, and few need it."""

    def __getattr__(self, name: str) -> Any:
        import gmpy2

        setattr(self, name, getattr(gmpy2, name))
        return getattr(gmpy2, name)


gmp = _Gmp()


def multiply(a: int, b: int) -> Big:
    return _apply((a.bit_length() + b.bit_length()) // _BITS_AN_ENTRY, operator.mul, gmp.mpz(a), b)


def divide(a: int, b: int) -> Big:
    return _apply(a.bit_length() // _BITS_AN_ENTRY, operator.floordiv, gmp.mpz(a), b)


def product(factors: list[int]) -> Big:
    """Multiply in a tree, so that long numbers meet only a few times."""
    while len(factors) > 1:
        unpaired = factors[len(factors) & ~1 :]
        factors = [*map(multiply, factors[::2], factors[1::2]), *unpaired]
    return gmp.mpz(factors[0] if factors else 1)


def power(base: int, exponent: int) -> Big:
    if exponent == 1 or base.bit_length() * exponent < LONG * _BITS_AN_ENTRY:
        return gmp.mpz(base) ** exponent
    root = power(base, exponent // 2)
    return multiply(multiply(root, root), base if exponent % 2 else 1)


def factorial(n: int) -> Big:
    if n < LONG:
        return gmp.fac(n)
    half = n // 2
    return multiply(power(factorial(half), 2), gmp.comb(n, half) * (n - half if n % 2 else 1))


def factorials(numbers: NDArray[np.integer]) -> Big:
    """Return the product of the numbers' factorials."""
    sizes, repeats = np.unique(numbers[numbers > 1], return_counts=True)
    return product(list(map(power, map(factorial, sizes.tolist()), repeats.tolist())))


def by_rows(entries: int, operation: Callable[..., Any], *arrays: NDArray[Any]) -> NDArray[Any]:
    """Apply a NumPy operation, row by row, to arrays of the numbers that so many entries make."""
    if entries < LONG or len(arrays[0]) <= _PIECES:
        return np.asarray(_apply(entries, operation, *arrays))
    pieces = zip(*(np.array_split(array, _PIECES) for array in arrays), strict=True)
    return np.concatenate([operation(*piece) for piece in pieces])


def _apply(entries: int, operation: Callable[..., Any], *operands: Any) -> Any:
    if entries < LONG:
        return operation(*operands)

    def without_gil() -> Any:
        with gmp.context(allow_release_gil=True):
            return operation(*operands)

    return interruptibly(entries, without_gil)
