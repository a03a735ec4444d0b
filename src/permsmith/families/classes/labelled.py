"""The parameter of the two families in which positions and values share a list of labels."""

from collections.abc import Hashable, Iterable
from typing import ClassVar

import numpy as np

from permsmith._core import flaws
from permsmith._core.flaws import Flaw, Kind
from permsmith.engine.classes import Classes
from permsmith.families.classes.arrangements import ClassFamily
from permsmith.families.classes.labels import read_labels

_CLASH = Kind("label clash", "position {p[0]} has the label {f[0]}, and holds {v[0]}, {f[1]}")


class LabelledFamily(ClassFamily):
    """`labels` are any hashable values, in a list, array or Series. Reading them takes O(n)."""

    __slots__ = ("_labels",)
    _alike: ClassVar[bool]

    def __init__(self, labels: Iterable[Hashable]) -> None:
        self._labels = classes, names = read_labels(labels)
        super().__init__(len(classes))
        self._classes = Classes(classes, classes, np.ones_like(classes), len(names), self._alike)

    def _parameters(self) -> tuple[object, ...]:
        return (self._labels.names[self._labels.classes],)

    def _overuse(self, positions: tuple[int, ...], value: int) -> Flaw:
        return Flaw(flaws.REPEAT, positions, (value,))

    def _clash(self, position: int, value: int) -> Flaw:
        own, held = (self._labels.name(self._labels.classes[i]) for i in (position, value))
        whose = f"whose label is {held}" if self._alike else "which has the same label"
        return Flaw(_CLASH, (position,), (value,), (own, whose))
