"""Families as rules, and the user's own test."""

import contextlib
import functools
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import InvalidInput, Undecided, plural
from permsmith._core.flaws import Flaw, sentence
from permsmith._kernels import machines
from permsmith.engine.arrays import Array, Completions, State
from permsmith.engine.design import Design, of_matrix
from permsmith.families.avoiders import Avoiders
from permsmith.families.classes.arrangements import ClassFamily
from permsmith.families.derangements import Derangements
from permsmith.families.family import Family
from permsmith.families.hossas import Hossas
from permsmith.families.involutions import SelfInverseFamily
from permsmith.families.multiset_permutations import MultisetPermutations
from permsmith.families.permutations import Permutations
from permsmith.families.restricted import Restricted
from permsmith.families.single_cycles import SingleCycles
from permsmith.rules.constraint import Constraint, Direct, Entries

_STEPS_AN_ENTRY = 4  # Of a family's own draw.
_SLOW_STEPS = Avoiders, Hossas, SingleCycles  # One step of their machines can take O(n).
_LONGEST_IF_SLOW = 10_000


def entries_of(family: Family) -> Entries:
    """Return what every member of a family holds."""
    if isinstance(family, ClassFamily):
        supply = family._classes.supply
        return Entries(family._decoded(np.repeat(np.arange(len(supply), dtype=np.int32), supply)))
    return Entries(np.arange(family.n, dtype=np.int32))


class Membership(Constraint):
    """The order is a member of a family. The family itself checks, counts and draws."""

    def __init__(self, entries: Entries, family: Family) -> None:
        super().__init__(entries, repr(family))
        self._family = family
        self._is_alike = np.array_equal(entries.values, entries_of(family).values)
        self.is_vacuous = self._is_alike and isinstance(family, Permutations | MultisetPermutations)

    def holds(self, rows: Array) -> NDArray[np.bool]:
        return self._family.contains_rows(self.entries.values[rows])

    def flaw(self, row: Array) -> Flaw | None:
        return self._family._any_flaw(self.entries.values[row])

    def shortage(self) -> str | None:
        if not self._is_alike:
            return "its members hold other values than this family's"
        return self._family._known_empty()

    def refuse_pins(self, pins: Array) -> None:
        self._completions(pins)

    def count(self, pins: Array) -> int | None:
        with contextlib.suppress(Undecided):
            if completions := self._completions(pins):
                return completions.total() * self.entries.repeats(pins)
        return None

    def direct(self, pins: Array) -> Direct | None:
        if not (completions := self._completions(pins)):
            return None

        def draw(rows: Array, state: State) -> None:
            completions.draw(rows, state)
            rows[:] = self.entries.first_copies(rows)

        return Direct(draw, _STEPS_AN_ENTRY * self.entries.n)

    def design(self, pins: Array) -> Design | None:
        is_slow = isinstance(self._family, _SLOW_STEPS) and self.entries.n > _LONGEST_IF_SLOW
        return None if is_slow else _design(self._family, self.entries, pins)

    def _completions(self, pins: Array) -> Completions | None:
        """None if the family cannot work with these pins."""
        with contextlib.suppress(InvalidInput, Undecided):
            given = self.entries.spelled(pins) if (pins != OPEN).any() else None
            return self._family._agreeing(given)
        return None


@functools.singledispatch
def _design(family: Family, entries: Entries, pins: Array) -> Design | None:
    """A family that has no machine here still works as a rule, by checking whole orders."""
    return None


@_design.register
def _of_matrix(family: Restricted, entries: Entries, pins: Array) -> Design:
    return of_matrix(family._board)


@_design.register
def _of_derangements(family: Derangements, entries: Entries, pins: Array) -> Design:
    return _own_labels(entries.values, entries.values, alike=False)


@_design.register
def _of_classes(family: ClassFamily, entries: Entries, pins: Array) -> Design:
    classes = family._classes
    labels = classes.class_of[family._encoded(entries.values)]
    return _own_labels(labels, classes.labels, classes.alike)


def _own_labels(labels: Array, own: Array, alike: bool) -> Design:
    every_label = np.arange(labels.max() + 1)
    return Design(
        labels,
        lambda labels: machines.OwnLabel(labels, own, alike),
        allowed_at=lambda place: (every_label == own[place]) == alike,
    )


@_design.register
def _of_pattern(family: Avoiders | Hossas, entries: Entries, pins: Array) -> Design:
    text = family._pattern.text if isinstance(family, Avoiders) else "231"
    pattern = np.array(list(text), np.uint8)
    return Design(entries.values, lambda labels: machines.Avoids(labels, pattern))


@_design.register
def _of_self_inverse(family: SelfInverseFamily, entries: Entries, pins: Array) -> Design:
    family._mirror(partners := pins.copy())
    may_fix = family._may_fix
    return Design(entries.values, lambda labels: machines.SelfInverse(labels, partners, may_fix))


@_design.register
def _of_single_cycles(family: SingleCycles, entries: Entries, pins: Array) -> Design:
    return Design(entries.values, lambda labels: machines.OneCycle(labels, pins))


class Satisfying(Constraint):
    def __init__(self, entries: Entries, title: str, test: Callable[[Array], Any]) -> None:
        super().__init__(entries, title)
        self._test = test

    def holds(self, rows: Array) -> NDArray[np.bool]:
        if not len(rows):
            return np.ones(0, bool)
        given = self._test(self.entries.values[rows])
        answer = np.asanyarray(given, object if isinstance(given, list | tuple) else None)
        if answer.shape != (len(rows),) or not _are_truth_values(answer):
            raise InvalidInput(
                f"the test of {self.title} was given {plural(len(rows), 'row')}, and must return "
                f"True or False for each; it returned {answer.dtype.name} of shape {answer.shape}"
            )
        return np.array(answer, bool)

    def flaw(self, row: Array) -> Flaw | None:
        return None if self.holds(row[None])[0] else sentence(f"{self.title} is false for it")


def _are_truth_values(answer: NDArray[Any]) -> bool:
    if answer.dtype == bool:
        return not np.ma.is_masked(answer)
    return all(isinstance(each, Real | np.bool) and each in (0, 1) for each in answer.tolist())
