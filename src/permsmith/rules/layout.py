"""The rules about where all the entries of a label stand."""

import functools
import graphlib

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import plural
from permsmith._core.flaws import Flaw
from permsmith._kernels import machines
from permsmith.engine.arrays import Array, State
from permsmith.engine.long_numbers import factorial, factorials
from permsmith.rules.constraint import FREE, Direct, Entries, LabelConstraint
from permsmith.rules.labels import Column
from permsmith.rules.neighbours import Names, PairConstraint
from permsmith.rules.parts import Parts
from permsmith.rules.sorting import random_orders, sorted_at_random

_STEPS_AN_ENTRY = 4  # Of a direct draw.


class Before(PairConstraint):
    def machine(self, labels: Array) -> machines.Machine:
        return machines.Before(labels, *self._needed)

    @functools.cached_property
    def _needed(self) -> tuple[Array, Array]:
        return self.lists(self.seconds, self.firsts)

    def explain(self, seen: Array, place: int) -> tuple[list[int], str]:
        needed = self.firsts[self.seconds == seen[place]]
        late = place + int(np.isin(seen[place:], needed).argmax())
        return [place, late], f"{self.name(seen[place])} comes before {self.name(seen[late])}"

    def shortage(self) -> str | None:
        sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
        for first, second in zip(self.firsts.tolist(), self.seconds.tolist(), strict=True):
            sorter.add(second, first)
        try:
            sorter.prepare()
        except graphlib.CycleError as error:
            return f"the pairs form a circle: {' before '.join(map(self.name, error.args[1]))}"
        return None

    def count(self, pins: Array) -> int | None:
        return parts.count() if (pins == OPEN).all() and (parts := self._parts(pins)) else None

    def direct(self, pins: Array) -> Direct | None:
        return parts.direct() if (parts := self._parts(pins)) else None

    def _parts(self, pins: Array) -> Parts | None:
        """The groups of labels that pairs connect, if there are several."""
        leader = list(range(len(self.sizes)))

        def find(label: int) -> int:
            while leader[label] != label:
                leader[label] = leader[leader[label]]
                label = leader[label]
            return label

        for first, second in zip(self.firsts.tolist(), self.seconds.tolist(), strict=True):
            leader[find(first)] = find(second)
        leaders, part_of = np.unique(list(map(find, leader)), return_inverse=True)
        return Parts(self.design(pins), part_of[self.labels]) if len(leaders) > 2 else None


class Together(LabelConstraint):
    treats_labels_alike = True

    def __init__(
        self, entries: Entries, title: str, labels: Names | Column | None, only: Names | None
    ) -> None:
        super().__init__(entries, title, labels)
        self.apply_to_repeated(only, 1)

    def machine(self, labels: Array) -> machines.Machine:
        return machines.Together(labels)

    def explain(self, seen: Array, place: int) -> tuple[list[int], str]:
        label = seen[place - 1]
        later = place + int((seen[place:] == label).argmax())
        return [place - 1, place, later], f"another entry stands between two {self.name(label)}"

    def count(self, pins: Array) -> int | None:
        stretches = self.sizes[FREE] + len(self.sizes) - 1
        return None if (pins != OPEN).any() else int(factorials(np.r_[stretches, self.sizes[1:]]))

    def direct(self, pins: Array) -> Direct:
        is_free, groups = self.labels == FREE, len(self.sizes) - 1
        stretch_of = np.where(is_free, groups + is_free.cumsum(), self.labels) - 1

        def draw(rows: Array, state: State) -> None:
            turns = random_orders(len(rows), groups + self.sizes[FREE], state)
            rows[:] = sorted_at_random(turns[:, stretch_of], state)

        return Direct(draw, _STEPS_AN_ENTRY * self.entries.n, labels=self.labels)


class Balanced(LabelConstraint):
    """If every label has its share of each block, so have the entries with none."""

    def __init__(
        self, entries: Entries, title: str, size: int, labels: Names | Column | None
    ) -> None:
        super().__init__(entries, title, labels)
        self._size, self._blocks = size, max(1, entries.n // size)
        self._shares = (self.sizes // self._blocks).astype(np.int32)
        self.is_vacuous = entries.n in (0, size)

    def machine(self, labels: Array) -> machines.Machine:
        return machines.Balanced(labels, self._size, self._shares)

    def roles(self) -> NDArray[np.integer]:
        return self._shares

    def flaw(self, row: Array) -> Flaw | None:
        """Without equal shares, no one block is at fault."""
        return None if self.shortage() else super().flaw(row)

    def explain(self, seen: Array, place: int) -> tuple[list[int], str]:
        start, label = place - place % self._size, seen[place]
        places = start + np.flatnonzero(seen[start : start + self._size] == label)
        found = f"with the label {self.name(label)}" if label != FREE else "with no label"
        return places.tolist(), f"a block has {len(places):,} {found}, not {self._shares[label]:,}"

    def shortage(self) -> str | None:
        n = self.entries.n
        if n % self._size:
            return f"{plural(n, 'place')} cannot be cut into blocks of {self._size:,}"
        if not (uneven := np.flatnonzero(self.sizes % self._blocks)).size:
            return None
        found = f"{self.sizes[uneven[-1]]:,} of {n:,} are {self.name(uneven[-1])}"
        return f"{found}, and {self._blocks:,} blocks cannot share those equally"

    def count(self, pins: Array) -> int | None:
        if (pins != OPEN).any():
            return None
        one_block = factorial(self._size) // factorials(self._shares)
        return int(one_block**self._blocks * factorials(self.sizes))

    def direct(self, pins: Array) -> Direct:
        turn = np.arange(self.entries.n) - np.repeat(self.sizes.cumsum() - self.sizes, self.sizes)
        block_of = turn // np.repeat(self._shares, self.sizes)

        def draw(rows: Array, state: State) -> None:
            by_label = sorted_at_random(np.broadcast_to(self.labels, rows.shape), state)
            by_block = sorted_at_random(np.broadcast_to(block_of, rows.shape), state)
            rows[:] = np.take_along_axis(by_label, by_block, 1)

        return Direct(draw, 2 * _STEPS_AN_ENTRY * self.entries.n, labels=self.labels)
