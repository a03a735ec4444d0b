"""A constraint is a rule that has met the entries of a family.

Inside the engine an order holds the entries 0..n-1, each once. A multiset's copies of one value
are different entries here, and counts are divided by the ways to order the copies.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.flaws import Flaw, Kind
from permsmith._kernels.machines import Machine
from permsmith.engine.arrays import Array, Draw
from permsmith.engine.design import Design
from permsmith.engine.long_numbers import factorials
from permsmith.rules.labels import Column, Labels, shown

FREE = 0  # The label of the entries that a rule does not apply to.
ABSENT = -2  # In place of an entry, for a value of which no copy is left.

BROKEN = Kind("broken rule", "{f[0]} is broken at positions {positions}: {f[1]}")


class Entries:
    """Entry e stands for `values[e]`. The values rise."""

    def __init__(self, values: Array) -> None:
        self.values, self.n = values, len(values)
        self.are_positions = np.array_equal(values, np.arange(self.n))

    def first_copies(self, rows: Array) -> Array:
        """Return an entry for each value of some members. That is enough to look up labels."""
        return rows if self.are_positions else self.values.searchsorted(rows).astype(np.int32)

    def copies_in_turn(self, row: Array) -> Array:
        """Return a different entry for each value, or ABSENT. Open places stay open."""
        order = np.argsort(row, kind="stable")
        rising = row[order]
        entries = np.empty(self.n, np.int32)
        entries[order] = self.values.searchsorted(rising) + np.arange(self.n)
        entries[order] -= rising.searchsorted(rising).astype(np.int32)
        entries[entries >= self.values.searchsorted(row, "right")] = ABSENT
        entries[row == OPEN] = OPEN
        return entries

    def spelled(self, pins: Array) -> Array:
        """Return the values of entries. Open places stay open."""
        return np.where(pins == OPEN, pins, self.values[pins])

    def repeats(self, pins: Array) -> int:
        """Return how many orders of entries spell one member that agrees with the pins."""
        unpinned = np.delete(self.values, pins[pins != OPEN])
        return int(factorials(np.unique(unpinned, return_counts=True)[1]))


class Direct(NamedTuple):
    """A way to draw uniformly from the orders that obey one constraint, and its work.

    If there are `labels`, the draw ignores pins, and treats entries of one label alike.
    """

    draw: Draw
    row_steps: float
    setup_steps: float = 0
    labels: Array | None = None
    is_complete: bool = True  # Otherwise the rows must still be checked against the constraint.


class Constraint(ABC):
    """`holds` and `flaw` are all that is needed. The other methods bring speed."""

    is_vacuous = False

    def __init__(self, entries: Entries, title: str) -> None:
        self.entries, self.title = entries, title

    @abstractmethod
    def holds(self, rows: Array) -> NDArray[np.bool]:
        """Which of these orders obey the rule."""

    @abstractmethod
    def flaw(self, row: Array) -> Flaw | None:
        """Why an order breaks the rule."""

    def design(self, pins: Array) -> Design | None:
        """The rule as a machine. Without one, it can only filter whole orders."""
        return None

    def shortage(self) -> str | None:
        """Why no order obeys the rule, if counting shows that."""
        return None

    def refuse_pins(self, pins: Array) -> None:  # noqa: B027
        """Raise Infeasible if it is quick to see that these pins cannot be completed."""

    def count(self, pins: Array) -> int | None:
        """The number of orders that obey this rule alone, if there is a formula."""
        return None

    def direct(self, pins: Array) -> Direct | None:
        return None


class LabelConstraint(Constraint):
    """A rule about labels. A subclass gives its machine, and says what a fault is."""

    treats_labels_alike = False

    def __init__(
        self, entries: Entries, title: str, labels: tuple[Hashable, ...] | Column | None
    ) -> None:
        super().__init__(entries, title)
        self.all_labels = Labels(_of_entries(labels, entries, title))
        self.names = self.all_labels.names
        self.labels = self.all_labels.numbers
        self.sizes = np.bincount(self.labels, minlength=1)

    def apply_only(self, applies: NDArray[np.bool]) -> Array:
        """Make all other labels free, and return the new number of each label."""
        applies[FREE] = False
        numbers: Array = (applies.cumsum() * applies).astype(np.int32)
        self.names = [None, *(self.names[label] for label in np.flatnonzero(applies).tolist())]
        self.labels = numbers[self.labels]
        self.sizes = np.bincount(self.labels, minlength=1)
        self.is_vacuous = not applies.any()
        return numbers

    def apply_to_repeated(self, only: tuple[Hashable, ...] | None, harmless: int) -> None:
        """Keep the labels of `only`, but none with so few entries that it cannot break the rule."""
        applies = self.sizes > harmless
        if only is not None:
            applies &= np.isin(np.arange(len(applies)), self.all_labels.find(only, self.title))
        self.apply_only(applies)

    def name(self, label: int) -> str:
        return shown(self.names[label])

    @abstractmethod
    def machine(self, labels: Array) -> Machine:
        """A new machine for the rule."""

    @abstractmethod
    def explain(self, seen: Array, place: int) -> tuple[list[int], str]:
        """The places and the words for the first fault in these labels, met at this place."""

    def roles(self) -> NDArray[np.integer] | None:
        if not self.treats_labels_alike:
            return None
        return np.minimum(np.arange(len(self.sizes)), 1)

    def design(self, pins: Array) -> Design:
        return Design(self.labels, self.machine, self.roles())

    def holds(self, rows: Array) -> NDArray[np.bool]:
        return np.asarray(_first_faults(self.machine(self.labels), rows) == self.entries.n)

    def flaw(self, row: Array) -> Flaw | None:
        return self._flaw_in(self.labels[row])

    def refuse_pins(self, pins: Array) -> None:
        """A rule about neighbours can be checked with free entries at the open places."""
        if self.machine(self.labels).is_local and (
            flaw := self._flaw_in(np.where(pins == OPEN, FREE, self.labels[pins]))
        ):
            raise Infeasible(flaw)

    def _flaw_in(self, seen: Array) -> Flaw | None:
        in_order = np.arange(len(seen), dtype=np.int32)
        place = int(_first_faults(self.machine(seen), in_order[None])[0])
        if place == len(seen):
            return None
        places, words = self.explain(seen, place)
        return Flaw(BROKEN, tuple(places), facts=(self.title, words))


def _first_faults(machine: Machine, rows: Array) -> Array:
    faults = np.empty(len(rows), np.int32)
    machine.find_faults(np.require(rows, np.int32, ["C", "W"]), faults)
    return faults


def _of_entries(
    labels: tuple[Hashable, ...] | Column | None, entries: Entries, title: str
) -> list[Hashable]:
    values: list[int] = entries.values.tolist()
    if labels is None:
        return list(values)
    if isinstance(labels, Column):
        raise InvalidInput(
            f"{title} names a column, which only shuffle can look up; "
            "give where a list with one label for each entry"
        )
    needed = values[-1] + 1 if values else 0
    if len(labels) < needed or (entries.are_positions and len(labels) > needed):
        each = "entry" if entries.are_positions else f"value from 0 to {needed - 1:,}"
        raise InvalidInput(
            f"{title} has {len(labels):,} labels, but needs {needed:,}: one for each {each}"
        )
    return [labels[value] for value in values]
