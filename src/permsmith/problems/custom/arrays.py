"""Inputs that are n and then any n values from a range."""

import itertools
from collections.abc import Iterator

import numpy as np

from permsmith.problems.adapter.cases import Cases, IntegerInputs, Rng, Shape, Values, joined
from permsmith.problems.custom import ValueRange
from permsmith.problems.custom.orders import ORDERS
from permsmith.problems.protocol import Inputs

_NARROW = 10  # Every array is listed if the range has no more values than this.
_FEW = 3
_READABLE = 20  # Values are lowered in fine steps only in arrays this short.


def inputs(values: ValueRange, sizes: range) -> Inputs:
    arrays = _Arrays(values)
    if values.high is None:
        sizes = range(max(sizes.start, values.low), sizes.stop)
    return IntegerInputs(arrays, sizes, arrays.accepts)


class _Arrays(Cases):
    def __init__(self, values: ValueRange) -> None:
        self._low, self._fixed_high = values
        self._is_wide = (1 if values.high is None else values.high) - values.low >= _NARROW
        if self._is_wide:
            self.caveat = "arrays of the values nearest 0, and of the extreme ones"
        self.shapes = {
            "random": self._random,
            "small-values": lambda n, rng: rng.choice(joined(self._near_zero(n, n + 1)), n),
            "few-values": lambda n, rng: rng.choice(self._random(n, rng)[:_FEW], n),
            "extremes": lambda n, rng: rng.choice(joined(self._ends(n)), n),
            "alternating": lambda n, _: np.resize(joined(self._ends(n)), n),
            "all-lowest": lambda n, _: np.full(n, self._low),
            "all-highest": lambda n, _: np.full(n, self._high(n)),
            **{name: self._ordered(order) for name, order in ORDERS.items()},
        }

    def accepts(self, values: memoryview) -> bool:
        array = np.asarray(values)
        return bool(self._low <= array.min() and array.max() <= self._high(len(array)))

    def every_input(self, n: int) -> Iterator[Values]:
        count = max(n, _FEW) if self._is_wide else self._high(n) - self._low + 1
        alphabets = [self._near_zero(n, count)]
        if self._is_wide:
            alphabets.append(list(dict.fromkeys([self._plainest(n), *self._ends(n)])))
        for alphabet in alphabets:
            yield from (joined(list(array)) for array in itertools.product(alphabet, repeat=n))

    def without(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        rest = joined(values[:start], values[stop:])
        yield rest
        if self._fixed_high is None:
            yield self._packed(rest)
            yield np.minimum(rest, len(rest))

    def plainer(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        """Yield only arrays nearer to the plainest value, so that shrinking ends."""
        plainest = self._plainest(len(values))
        distance = np.abs(values - plainest)
        if stop - start == len(values):
            packed = self._packed(values)
            if np.abs(packed - plainest).sum(dtype=float) < distance.sum(dtype=float):
                yield packed
        steps = int(distance[start:stop].max()).bit_length()
        for halvings in range(steps if len(values) <= _READABLE else min(steps, 2)):
            lowered = values.copy()
            lowered[start:stop] -= (np.sign(values - plainest) * (distance >> halvings))[start:stop]
            yield lowered

    def _high(self, n: int) -> int:
        return n if self._fixed_high is None else self._fixed_high

    def _ends(self, n: int) -> list[int]:
        return [self._low, self._high(n)]

    def _plainest(self, n: int) -> int:
        return min(max(0, self._low), self._high(n))

    def _near_zero(self, n: int, count: int) -> list[int]:
        """Up to `count` values, the plainest first."""
        plainest = self._plainest(n)
        near = range(max(self._low, plainest - count), min(self._high(n), plainest + count) + 1)
        return sorted(near, key=lambda value: (abs(value), value < 0))[:count]

    def _packed(self, values: Values) -> Values:
        """The same order and equalities, with no gaps between the values."""
        packed: Values = np.unique(values, return_inverse=True)[1] + self._plainest(len(values))
        return packed

    def _random(self, n: int, rng: Rng) -> Values:
        return rng.integers(self._low, self._high(n), n, endpoint=True)

    def _ordered(self, order: Shape) -> Shape:
        def shape(n: int, rng: Rng) -> Values:
            """The values are spread evenly, and distinct if the range is wide enough."""
            width, place = self._high(n) - self._low + 1, order(n, rng) - 1
            if width < n:
                return self._low + place * width // n
            return self._low + place * ((width - 1) // max(1, n - 1))

        return shape
