"""Inputs that are n and then a member of a family, counted from 1."""

import importlib
from collections.abc import Callable, Iterator

import numpy as np

from permsmith.families import registry
from permsmith.families.family import Family
from permsmith.problems.adapter.cases import (
    Cases,
    IntegerInputs,
    Rng,
    Shape,
    Values,
    from_one,
    joined,
    ranks,
    run,
    spliced,
)
from permsmith.problems.custom.orders import ORDERS
from permsmith.problems.protocol import Inputs


def inputs(kind: str, sizes: range) -> Inputs:
    entry = registry.BY_COMMAND[kind]
    family: Callable[[int], Family] = getattr(importlib.import_module(entry.module), entry.name)
    if not family(sizes[0]):
        sizes = sizes[1:]
    if len(sizes) > 1 and not family(sizes[1]):
        sizes = sizes[::2]
    return IntegerInputs(
        _Members(family), sizes, lambda values: np.asarray(values) - 1 in family(len(values))
    )


class _Members(Cases):
    def __init__(self, family: Callable[[int], Family]) -> None:
        self._family = family
        self.shapes = {
            "random": lambda n, rng: from_one(family(n).sample(rng=rng)),
            **{name: self._nearest(order) for name, order in ORDERS.items()},
        }

    def _nearest(self, order: Shape) -> Shape:
        def shape(n: int, rng: Rng) -> Values:
            return from_one(self._family(n).repair(order(n, rng) - 1))

        return shape

    def every_input(self, n: int) -> Iterator[Values]:
        return map(from_one, self._family(n))

    def without(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        """Keep the pattern of the rest, or its cycles, or drop the block's images as well."""
        yield ranks(joined(values[:start], values[stop:]))
        yield spliced(values, start, stop)
        if len(rest := np.delete(values, joined(run(start, stop - 1), values[start:stop] - 1))):
            yield ranks(rest)

    def plainer(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        yield joined(values[:start], np.sort(values[start:stop]), values[stop:])
