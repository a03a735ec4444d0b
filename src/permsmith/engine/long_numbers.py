"""Arithmetic on numbers of up to a billion bits, which Ctrl-C can interrupt.

Digits and matrices are merged pairwise, so the work is a few multiplications of each size.

gmpy2 can release the GIL for its operators, but not for functions such as `fac`. It is told to
only for the few longest operations: beside a busy thread, each release costs milliseconds.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.progress import tracked
from permsmith._core.threads import LONG, interruptibly
from permsmith.engine.arrays import Array, require_room

Big: TypeAlias = Any  # An mpz.
BigArray: TypeAlias = NDArray[Any]  # Of mpz objects.

_BITS_AN_ENTRY = 8  # Multiplying so many bits takes about as long as a slow pass over one entry.
_PIECES = 64
_PEAK_BYTES_PER_DIGIT = 180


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


def to_integer(digits: NDArray[np.integer], radices: NDArray[np.integer]) -> int:
    """Return the number of these digits, the highest first. None may exceed its radix in size."""
    n, (radix_columns, weights) = len(radices), _in_words(radices)
    words = np.zeros(radix_columns.shape[1], np.int64)
    for digit, radix in zip(_columns(digits, len(radix_columns), 0), radix_columns, strict=True):
        words = words * radix + digit
    numbers = by_rows(n, _to_big, words)
    while len(numbers) > 1:
        paired = len(numbers) & ~1
        merged = by_rows(n, np.multiply, numbers[:paired:2], weights[1::2]) + numbers[1::2]
        numbers, weights = (
            np.concatenate((merged, numbers[paired:])),
            _pairwise(np.multiply, weights, n),
        )
    return int(numbers[0])


def to_digits(number: int, radices: NDArray[np.integer]) -> Array:
    """Return the digits of a number from 0 up to below the product of the radices."""
    n, (radix_columns, weights) = len(radices), _in_words(radices)
    width, levels = len(radix_columns), [weights]
    while len(levels[-1]) > 2:
        levels.append(_pairwise(np.multiply, levels[-1], n))
    numbers = np.array([gmp.mpz(number)], object)
    while levels:
        divisors = levels.pop()[1::2]
        halves = by_rows(n, _halves, numbers[: len(divisors)], divisors)
        numbers = np.concatenate((halves, numbers[len(divisors) :]))
    words = by_rows(n, lambda part: part.astype(np.int64), numbers)
    digits = np.empty((len(words), width), np.int32)
    for column in reversed(range(width)):
        words, digits[:, column] = np.divmod(words, radix_columns[column])
    return digits.reshape(-1)[:n]


def _to_big(words: NDArray[np.int64]) -> BigArray:
    return np.asarray(np.frompyfunc(gmp.mpz, 1, 1)(words))


def _in_words(radices: NDArray[np.integer]) -> tuple[NDArray[np.int64], BigArray]:
    """The radices that share a machine word as a column, and the product of each column."""
    require_room(len(radices), _PEAK_BYTES_PER_DIGIT)
    columns = _columns(radices, 61 // int(radices.max()).bit_length(), 1)
    weights = columns.prod(axis=0)
    weights[0] = 0  # Nothing is scaled by the leading weight, so spare its products.
    return columns, by_rows(columns.size, _to_big, weights)


def _columns(entries: NDArray[np.integer], width: int, padding: int) -> NDArray[np.int64]:
    padded = np.full(-(-len(entries) // width) * width, padding, np.int64)
    padded[: len(entries)] = entries
    return padded.reshape(-1, width).T


def last_terms(steps: int, constant: int, slope: int) -> tuple[Big, Big]:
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
    matrices = by_rows(steps.size, _to_big, _pairwise(np.matmul, steps, steps.size))
    levels = (len(matrices) - 1).bit_length()
    for _ in tracked(range(levels), "multiplying", levels, "rounds"):
        matrices = _pairwise(np.matmul, matrices, steps.size)
    return np.asarray(matrices[0])


def _pairwise(multiply: np.ufunc, factors: NDArray[Any], entries: int) -> BigArray:
    """Multiply each second factor by the one before it. One that is left over stays last."""
    paired = len(factors) & ~1
    products = by_rows(entries, multiply, factors[1::2], factors[:paired:2])
    return np.concatenate((products, factors[paired:]))


def _halves(numbers: BigArray, divisors: BigArray) -> BigArray:
    """Each quotient, followed by its remainder."""
    return np.stack(np.frompyfunc(divmod, 2, 2)(numbers, divisors), axis=1).ravel()
