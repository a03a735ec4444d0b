"""What the two families of multisets share. Their members hold values, not positions."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import InvalidInput, plural
from permsmith._core.flaws import Flaw, Kind
from permsmith._core.interruptible import interruptibly
from permsmith.engine.arrays import Array
from permsmith.engine.classes import Classes
from permsmith.families import arguments
from permsmith.families.arguments import USE_SHUFFLE, Values
from permsmith.families.classes.derangements import ClassDerangementFamily

_ABSENT = Kind("absent", "position {p[0]} holds {f[0]}, which is not in the multiset")
_SURPLUS = Kind(
    "surplus", "positions {positions} hold {f[0]}, but the multiset has only {f[1]:,} of them"
)
_KEPT = Kind("kept value", "position {p[0]} holds {f[0]}, as it did before")
_CROWDED = Kind(
    "crowded value",
    "the value {f[0]} must leave {f[1]} ({positions}), but only {f[2]} can replace it",
)


class MultisetFamily(ClassDerangementFamily):
    """`values` are whole numbers in 0..2^31-1. Reading them takes O(n log n).

    Each different value is a class. One more class stands for all that are absent, and is the
    class of positions that may take anything.
    """

    __slots__ = ("_alphabet", "_values")
    _largest_entry = 2**31 - 1
    _must_differ: ClassVar[bool]

    def __init__(self, values: Values) -> None:
        try:
            array = arguments.integer_array(values)
        except InvalidInput as error:
            raise InvalidInput(f"{error}. {USE_SHUFFLE}") from None
        if flaw := arguments.misfit(array, len(array), self._largest_entry):
            raise InvalidInput(flaw)
        super().__init__(len(array))
        self._values = array.astype(np.int32)
        interruptibly(self.n, self._classify)

    def _classify(self) -> None:
        alphabet, supply = np.unique(self._values, return_counts=True)
        self._alphabet, absent = np.append(alphabet, np.int32(OPEN)), len(alphabet)
        self._classes = Classes(
            self._encoded(self._values) if self._must_differ else np.full(self.n, absent, np.int32),
            np.arange(absent + 1, dtype=np.int32),
            np.append(supply, 0).astype(np.int32),
            absent + 1,
            alike=False,
        )

    def _parameters(self) -> tuple[object, ...]:
        return (self._values,)

    def _encoded(self, values: Array) -> Array:
        codes = np.searchsorted(self._alphabet[:-1], values).astype(np.int32)
        codes[self._alphabet[codes] != values] = len(self._alphabet) - 1
        codes[values == OPEN] = OPEN
        return codes

    def _decoded(self, codes: Array) -> Array:
        return self._alphabet[codes]

    def _contains_rows(self, rows: Array) -> NDArray[np.bool]:
        is_rearranged = (np.sort(rows, axis=1) == np.sort(self._values)).all(axis=1)
        return np.asarray(is_rearranged & self._contains_permutations(rows))

    def _overuse(self, positions: tuple[int, ...], value: int) -> Flaw:
        return Flaw(
            _SURPLUS if positions[1:] else _ABSENT, positions, (), (value, len(positions) - 1)
        )

    def _clash(self, position: int, value: int) -> Flaw:
        return Flaw(_KEPT, (position,), (), (value,))

    def _hall_violator(self, label: int, positions: Array, values: Array) -> Flaw:
        counts = plural(len(positions), "open position"), plural(len(values), "value")
        return Flaw(_CROWDED, tuple(positions.tolist()), (), (int(self._alphabet[label]), *counts))
