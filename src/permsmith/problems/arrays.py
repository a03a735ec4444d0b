"""Small operations on arrays of int64, from which inputs are made."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[np.int64]
Rng: TypeAlias = np.random.Generator
Shape: TypeAlias = Callable[[int, Rng], Values]  # Makes n values.


def run(first: int, last: int, step: int = 1) -> Values:
    """Count from `first` to `last`, both included."""
    return np.arange(first, last + step, step, dtype=np.int64)


def joined(*parts: NDArray[np.integer[Any]] | list[int]) -> Values:
    return np.concatenate([np.asarray(part, dtype=np.int64) for part in parts])


def counting(counts: Values) -> Values:
    """Count from 0 up to each of the counts in turn: 2, 3 gives 0 1 0 1 2."""
    starts: Values = (counts.cumsum() - counts).repeat(counts)
    return np.arange(len(starts)) - starts


def ranks(values: Values) -> Values:
    """Return 1..n in the order of n distinct values."""
    result = np.empty_like(values)
    result[np.argsort(values)] = run(1, len(values))
    return result


def zigzag(n: int) -> Values:
    """Return 1, n, 2, n-1, ..."""
    return np.column_stack((run(1, n), run(n, 1, -1))).ravel()[:n]


def spliced(links: Values, start: int, stop: int) -> Values:
    """Remove positions from links i -> links[i - 1], and number the rest from 1 again.

    A link into the removed part follows on to where that leads out, or becomes 0 if it never does.
    """
    exits = joined(run(0, start), links[start:stop], run(stop + 1, len(links)))
    removed = exits[start + 1 : stop + 1]
    for _ in range((stop - start).bit_length()):  # Each round doubles the distance covered.
        removed[:] = exits[removed]
    numbers = joined(
        run(0, start), np.zeros_like(removed), run(start + 1, len(links) - len(removed))
    )
    return numbers[exits[joined(links[:start], links[stop:])]]
