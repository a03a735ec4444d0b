"""Big integers to and from mixed-radix digits, the most significant first.

Neighbours merge pairwise, so the work is a few multiplications of each size, not n large ones.
"""

from typing import Any, TypeAlias

import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

from permsmith.engine.arrays import Array, require_room
from permsmith.engine.long_numbers import by_rows

BigArray: TypeAlias = NDArray[Any]  # Of mpz objects.

_PEAK_BYTES_PER_DIGIT = 180

to_big = np.frompyfunc(mpz, 1, 1)
_divmod = np.frompyfunc(divmod, 2, 2)


def to_integer(digits: NDArray[np.integer], radices: NDArray[np.integer]) -> int:
    """Return the number. No digit may exceed its radix in size; it may be negative."""
    require_room(n := len(radices), _PEAK_BYTES_PER_DIGIT)
    width = _digits_per_word(radices)
    radix_columns = _columns(radices, width, 1)
    words = np.zeros(radix_columns.shape[1], np.int64)
    for digit, radix in zip(_columns(digits, width, 0), radix_columns, strict=True):
        words = words * radix + digit
    numbers, weights = by_rows(n, to_big, words), _word_weights(radix_columns)
    while len(numbers) > 1:
        paired = len(numbers) & ~1
        merged = by_rows(n, np.multiply, numbers[:paired:2], weights[1::2]) + numbers[1::2]
        numbers, weights = np.concatenate((merged, numbers[paired:])), _merge(weights, n)
    return int(numbers[0])


def to_digits(number: int, radices: NDArray[np.integer]) -> Array:
    """Return the digits of a number from 0 up to below the product of the radices."""
    require_room(n := len(radices), _PEAK_BYTES_PER_DIGIT)
    width = _digits_per_word(radices)
    radix_columns = _columns(radices, width, 1)
    levels = [_word_weights(radix_columns)]
    while len(levels[-1]) > 2:
        levels.append(_merge(levels[-1], n))
    numbers = np.array([mpz(number)], object)
    while levels:
        divisors = levels.pop()[1::2]
        halves = by_rows(n, _halves, numbers[: len(divisors)], divisors)
        numbers = np.concatenate((halves, numbers[len(divisors) :]))
    words = by_rows(n, lambda part: part.astype(np.int64), numbers)
    digits = np.empty((len(words), width), np.int32)
    for column in reversed(range(width)):
        words, digits[:, column] = np.divmod(words, radix_columns[column])
    return digits.reshape(-1)[:n]


def _digits_per_word(radices: NDArray[np.integer]) -> int:
    return 61 // int(radices.max()).bit_length()


def _columns(entries: NDArray[np.integer], width: int, padding: int) -> NDArray[np.int64]:
    padded = np.full(-(-len(entries) // width) * width, padding, np.int64)
    padded[: len(entries)] = entries
    return padded.reshape(-1, width).T


def _word_weights(radix_columns: NDArray[np.int64]) -> BigArray:
    weights = radix_columns.prod(axis=0)
    weights[0] = 0  # Nothing is scaled by the leading weight, so spare its products.
    return by_rows(radix_columns.size, to_big, weights)


def _halves(numbers: BigArray, divisors: BigArray) -> BigArray:
    """Each quotient, followed by its remainder."""
    return np.stack(_divmod(numbers, divisors), axis=1).ravel()


def _merge(weights: BigArray, n: int) -> BigArray:
    paired = len(weights) & ~1
    merged = by_rows(n, np.multiply, weights[:paired:2], weights[1::2])
    return np.concatenate((merged, weights[paired:]))
