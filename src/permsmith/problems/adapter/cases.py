"""Generating and shrinking inputs as arrays of their n values, and turning those into text."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.integer_text import read_counted
from permsmith.problems.adapter.exact import input_text
from permsmith.problems.protocol import Case, Edit, Inputs

Values: TypeAlias = NDArray[np.int64]
Rng: TypeAlias = np.random.Generator

# Makes a valid input for any n that the contest allows. Its docstring describes it to users.
Shape: TypeAlias = Callable[[int, Rng], Values]


class IntegerInputs(Inputs):
    """The inputs of one problem. What `without` and `plainer` yield need not be valid."""

    makers: Mapping[str, Shape]

    def __init__(self, sizes: range, require_valid: Callable[[memoryview], None]) -> None:
        self.sizes, self._require_valid = sizes, require_valid
        self.shapes = {name: shape.__doc__ or "" for name, shape in self.makers.items()}

    def every_input(self, n: int) -> Iterator[Values]:
        """Yield the valid inputs of one size, the plainest first."""
        raise NotImplementedError

    def without(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        """Remove positions start..stop-1, keeping as much of the structure as can be kept."""
        raise NotImplementedError

    def plainer(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        """Yield inputs of the same size in which the part start..stop-1 is plainer."""
        raise NotImplementedError

    def every(self, n: int) -> Iterator[Case]:
        return map(_written, self.every_input(n))

    def generate(self, shape: str, n: int, seed: int) -> Case:
        return _written(self.makers[shape](n, np.random.default_rng([n, seed])))

    def read(self, text: bytes) -> Case:
        values = np.array(read_counted(io.BytesIO(text)))
        self._require_valid(_buffer(values))
        return _written(values)

    def edits(self, case: Case) -> Iterator[Edit]:
        def shorter(start: int, stop: int) -> Iterator[Case]:
            if case.n - (stop - start) >= self.sizes[0]:
                yield from self._valid(self.without(_values(case), start, stop))

        yield Edit(case.n, shorter, removes=True)
        yield Edit(case.n, lambda *block: self._valid(self.plainer(_values(case), *block)))

    def _valid(self, candidates: Iterable[Values]) -> Iterator[Case]:
        for values in candidates:
            try:
                self._require_valid(_buffer(values))
            except (InvalidInput, Infeasible):
                continue
            yield _written(values)


def _buffer(values: Values) -> memoryview:
    return memoryview(bytearray(values.tobytes())).cast("q")


def _written(values: Values) -> Case:
    return Case(input_text(_buffer(values)), len(values))


def _values(case: Case) -> Values:
    return np.fromstring(case.text, np.int64, sep=" ")[1:]


def run(first: int, last: int, step: int = 1) -> Values:
    """Count from `first` to `last`, both included."""
    return np.arange(first, last + step, step, dtype=np.int64)


def joined(*parts: NDArray[np.integer[Any]] | list[int]) -> Values:
    return np.concatenate([np.asarray(part, dtype=np.int64) for part in parts])


def from_one(permutation: Values) -> Values:
    return permutation + 1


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
