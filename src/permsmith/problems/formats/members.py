"""The items `permutations`, `derangements` and so on: a member of a family."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import Error, Infeasible
from permsmith.families import registry
from permsmith.problems.arrays import Values, joined, ranks, spliced
from permsmith.problems.formats.expressions import Expression, Names
from permsmith.problems.formats.item import (
    WAYS,
    Batch,
    Change,
    Cut,
    Listing,
    Misfit,
    Sized,
    Tokens,
    plain_change,
    spaced,
)
from permsmith.problems.formats.shapes import ORDERS, Recipe


class Masked(NamedTuple):
    """A whole member, counted from 0, even if the input shows only a part of it."""

    values: Values
    is_blank: NDArray[np.bool_]


class Member(Sized[Masked]):
    shapes, ways = tuple(ORDERS), WAYS

    def __init__(self, command: str, length: Expression, first: int, blank: int | None) -> None:
        super().__init__(length)
        self._entry, self._first, self._blank = registry.BY_COMMAND[command], first, blank
        self._family = self._entry.load()

    def drawn(self, batch: Batch, recipe: Recipe, *lengths: int) -> list[bytes]:
        shape, rng, count = recipe.shape_among(self.shapes), recipe.rng, lengths[0]
        if shape == "random" or not count:
            try:
                rows = self._family(count).sample(batch.copies, rng=rng) + self._first
            except Infeasible:
                raise self._misfit(count) from None
        else:
            member = self._repaired(ORDERS[shape](count, rng) - 1)
            rows = np.tile(member + self._first, (batch.copies, 1))
        if self._blank is not None:
            share = recipe.pick((1, 2 / max(1, count), rng.random(), rng.random()))
            rows[rng.random(rows.shape) < share] = self._blank
        return spaced(rows)

    def every(self, known: Names, listing: Listing) -> Iterator[Masked]:
        count = self.count(known)
        choices = [False] if self._blank is None else [False, True]
        for member in self._family(count):
            for is_blank in itertools.product(choices, repeat=count):
                yield Masked(joined(member), np.array(is_blank, bool))

    def read(self, tokens: Tokens) -> Masked:
        shown = tokens.numbers(count := self.read_count(tokens))
        is_blank = np.zeros(count, bool) if self._blank is None else shown == self._blank
        if np.all(is_blank | ((self._first <= shown) & (shown < self._first + count))):
            try:
                whole = self._family(count).complete(np.where(is_blank, -1, shown - self._first))
                return Masked(joined(whole), is_blank)
            except Error:
                pass
        raise Misfit(f"expected {self._entry.noun} of {count:,} values, counted from {self._first}")

    def text(self, value: Masked) -> bytes:
        shown = np.where(value.is_blank, self._blank or 0, value.values + self._first)
        return spaced(shown[None])[0]

    def refit(self, value: Masked, known: Names, cut: Cut) -> Masked:
        values, count = value.values, self.count(known)
        start, stop = cut.block(len(values), count)
        places = np.arange(len(values))
        is_lost = (start <= places) & (places < stop)
        if cut.way == "values":
            is_lost = is_lost[values]
        elif cut.way == "pairs":  # Positions go together with their images.
            order = np.column_stack((places, values))[start:stop].ravel()
            first_seen = np.sort(np.unique(order, return_index=True)[1])
            is_lost = np.isin(places, order[first_seen[: stop - start]])
        rest = spliced(values + 1, start, stop) if cut.way == "cycles" else ranks(values[~is_lost])
        return Masked(self._repaired(rest - 1), value.is_blank[~is_lost])

    def changes(self, value: Masked, known: Names) -> Iterator[Change]:
        def plainer(start: int, stop: int) -> Iterator[Masked]:
            values = value.values.copy()
            values[start:stop].sort()
            yield value._replace(values=self._repaired(values))
            for hides in () if self._blank is None else (True, False):
                is_blank = value.is_blank.copy()
                is_blank[start:stop] = hides
                yield value._replace(is_blank=is_blank)

        yield plain_change(len(value.values), plainer)

    def _repaired(self, values: Values) -> Values:
        try:
            return joined(self._family(len(values)).repair(values))
        except Infeasible:
            raise self._misfit(len(values)) from None

    def _misfit(self, count: int) -> Misfit:
        return Misfit(f"there are no {self._entry.command} of length {count:,}")
