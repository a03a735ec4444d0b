"""Reading the labels of a rule. A missing one becomes None."""

import itertools
import reprlib
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from permsmith._core.errors import InvalidInput
from permsmith._core.spelling import listing, nearest
from permsmith.engine.arrays import Array

MAX_LABELS = 10**7


@dataclass(frozen=True)
class Column:
    """Where `shuffle` finds the labels in each item."""

    name: Hashable


def listed(values: Any, argument: str) -> list[Any]:
    """Return a list of Python's own values. An iterator is not followed for ever."""
    if (
        isinstance(values, str)
        or not isinstance(values, Iterable)
        or not getattr(values, "ndim", 1)
    ):
        raise InvalidInput(f"{argument} must be a list, array or Series, not {shown(values)}")
    if getattr(values, "shape", (0,))[0] <= MAX_LABELS:
        plain = values.tolist() if hasattr(values, "tolist") else values
        if len(found := list(itertools.islice(plain, MAX_LABELS + 1))) <= MAX_LABELS:
            return found
    raise InvalidInput(f"{argument} is too long: rules take at most {MAX_LABELS:,} entries")


def hashable_labels(values: Any, argument: str) -> tuple[Hashable, ...]:
    """Return labels as a tuple, with None for each missing one."""
    if getattr(values, "ndim", 1) > 1:
        raise InvalidInput(f"{argument} must be flat, not of shape {values.shape}")
    labels = [None if label is np.ma.masked else label for label in listed(values, argument)]
    try:
        missing = [label for label in dict.fromkeys(labels) if _is_missing(label)]
    except TypeError:
        bad = next((label for label in labels if not isinstance(label, Hashable)), labels[0])
        raise InvalidInput(
            f"{argument} holds {shown(bad)}, which cannot be a label; use numbers, strings or "
            "tuples, or give the name of a column to shuffle"
        ) from None
    if missing:
        labels = [None if _is_missing(label) else label for label in labels]
    return tuple(labels)


def _is_missing(label: object) -> bool:
    """NaN and NaT do not equal themselves, and pandas' NA answers with itself."""
    answer = label == label
    if isinstance(answer, bool | np.bool):
        return not answer
    if answer is label:
        return True
    raise TypeError  # A tensor, which would be told apart by its address.


class Labels:
    """Entry e has the label `names[numbers[e]]`. Number 0 is for a missing one."""

    def __init__(self, labels: Sequence[Hashable]) -> None:
        self.names = list(dict.fromkeys([None, *labels]))
        self._number_of = {name: number for number, name in enumerate(self.names)}
        self.numbers = np.fromiter(map(self._number_of.__getitem__, labels), np.int32, len(labels))

    def find(self, names: Iterable[Hashable], title: str) -> Array:
        """Return the numbers of labels that the rule names, or refuse one that nothing has."""
        try:
            numbers = np.array([self._number_of[name] for name in names], np.int32)
        except KeyError as error:
            advice = suggestion(error.args[0], self.names[1:], "labels")
            unknown = f"{title} names the label {shown(error.args[0])}, which nothing has"
            raise InvalidInput(f"{unknown}; {advice}") from None
        if not numbers.all():
            raise InvalidInput(f"{title} names a missing label, but those are free of every rule")
        return numbers


def suggestion(wrong: object, choices: Sequence[object], plural_noun: str) -> str:
    """Return the choices that a mistyped one was likely meant to be, or else the first few."""
    by_text = {str(choice): choice for choice in choices[:10_000]}
    if near := nearest(str(wrong), by_text):
        return f"did you mean {listing([shown(by_text[text]) for text in near], last='or')}?"
    if not choices:
        return f"there are no {plural_noun}"
    return f"the {plural_noun} are {listing([shown(choice) for choice in by_text.values()])}"


def shown(label: object) -> str:
    return reprlib.repr(label.item() if isinstance(label, np.generic) else label)
