"""Generating and shrinking inputs as arrays of their n values, and turning those into text."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith.problems.adapter.exact import input_text
from permsmith.problems.protocol import Case, Inputs

Values: TypeAlias = NDArray[np.int64]
Rng: TypeAlias = np.random.Generator

# Makes a valid input for any n that the contest allows. Its docstring describes it to users.
Shape: TypeAlias = Callable[[int, Rng], Values]


class Cases:
    """The inputs of one problem. What the two shrinking steps return need not be valid."""

    shapes: Mapping[str, Shape]
    caveat = ""

    def every_input(self, n: int) -> Iterator[Values]:
        """Yield the valid inputs of one size, the plainest first."""
        raise NotImplementedError

    def without(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        """Remove positions start..stop-1, keeping as much of the structure as can be kept."""
        raise NotImplementedError

    def plainer(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        """Yield inputs of the same size in which the part start..stop-1 is plainer."""
        raise NotImplementedError


class IntegerInputs(Inputs):
    """`accepts` is given a copy of each shrunk input, and says whether it is valid."""

    def __init__(self, cases: Cases, sizes: range, accepts: Callable[[memoryview], bool]) -> None:
        self._cases, self._accepts = cases, accepts
        self.sizes, self.caveat = sizes, cases.caveat
        self.shapes = {name: shape.__doc__ or "" for name, shape in cases.shapes.items()}

    def every(self, n: int) -> Iterator[Case]:
        return map(_written, self._cases.every_input(n))

    def generate(self, shape: str, n: int, seed: int) -> Case:
        return _written(self._cases.shapes[shape](n, np.random.default_rng([n, seed])))

    def shorter(self, case: Case, start: int, stop: int) -> Iterator[Case]:
        if case.n - (stop - start) >= self.sizes[0]:
            yield from self._valid(self._cases.without(_values(case), start, stop))

    def plainer(self, case: Case, start: int, stop: int) -> Iterator[Case]:
        return self._valid(self._cases.plainer(_values(case), start, stop))

    def _valid(self, candidates: Iterable[Values]) -> Iterator[Case]:
        for values in candidates:
            if len(values) in self.sizes and self._accepts(_buffer(values)):
                yield _written(values)


def _buffer(values: Values) -> memoryview:
    return memoryview(bytearray(values.tobytes())).cast("q")


def _written(values: Values) -> Case:
    if values.min() < 0:  # The fast writer knows no signs.
        return Case(f"{len(values)}\n{' '.join(map(str, values.tolist()))}\n".encode(), len(values))
    return Case(input_text(_buffer(values)), len(values))


def _values(case: Case) -> Values:
    return np.fromstring(case.text, np.int64, sep=" ")[1:]


def run(first: int, last: int, step: int = 1) -> Values:
    """Count from `first` to `last`, both included."""
    return np.arange(first, last + step, step, dtype=np.int64)


def joined(*parts: Values | list[int]) -> Values:
    return np.concatenate([np.asarray(part, dtype=np.int64) for part in parts])


def from_one(permutation: NDArray[np.int32]) -> Values:
    return permutation.astype(np.int64) + 1


def ranks(values: Values) -> Values:
    """Return 1..n in the order of n distinct values."""
    result = np.empty_like(values)
    result[np.argsort(values)] = run(1, len(values))
    return result


def zigzag(n: int) -> Values:
    """Return 1, n, 2, n-1, ..."""
    return np.column_stack((run(1, n), run(n, 1, -1))).ravel()[:n]


def overwritten(values: Values, start: int, stop: int, value: int) -> Values:
    result = values.copy()
    result[start:stop] = value
    return result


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
