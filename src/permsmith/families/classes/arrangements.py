"""Checking, completing and stepping arrangements whose positions and values have classes."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible
from permsmith._core.flaws import Flaw
from permsmith.engine.arrays import Array
from permsmith.engine.classes import Classes
from permsmith.families.family import Family, Walker


class OpenPart(NamedTuple):
    """Pins that can be completed, and what they leave."""

    codes: Array
    free: Array  # By value.
    positions: Array  # Open ones, by class.
    values: Array  # Free ones, by class.


class ClassFamily(Family):
    """A family whose rule is stated by `_classes`."""

    __slots__ = ("_classes",)
    _knows_if_empty = True
    _classes: Classes

    def _encoded(self, values: Array) -> Array:
        """The codes of values that are in range or open. The array may be the same."""
        return values

    def _decoded(self, codes: Array) -> Array:
        return codes

    @abstractmethod
    def _overuse(self, positions: tuple[int, ...], value: int) -> Flaw:
        """These positions hold a value once more than there are copies."""

    @abstractmethod
    def _clash(self, position: int, value: int) -> Flaw:
        """The position must not hold the value."""

    def _crowding(self, open_part: OpenPart) -> Flaw | None:
        """Why pins that break no rule cannot be completed."""
        return None

    def _flaw(self, values: Array) -> Flaw | None:
        codes = self._encoded(values)
        return self._flaw_of_pins(values, codes, self._classes.free(codes))

    def _flaw_of_pins(self, values: Array, codes: Array, free: Array) -> Flaw | None:
        if (free < 0).any():
            code = codes[np.argmax((free[codes] < 0) & (codes != OPEN))]
            holders = np.flatnonzero(codes == code)[: self._classes.supply[code] + 1]
            return self._overuse(tuple(holders.tolist()), int(values[holders[0]]))
        clashes = self._classes.breaks_rule(codes) & (codes != OPEN)
        if not clashes.any():
            return None
        position = int(np.argmax(clashes))
        return self._clash(position, int(values[position]))

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        return ~np.asarray(self._classes.breaks_rule(self._encoded(rows)).any(axis=1))

    def _open_part(self, given: Array | None) -> OpenPart:
        """Raises Infeasible."""
        classes = self._classes
        if given is None:
            codes, free = np.full(self.n, OPEN, np.int32), classes.supply.copy()
        else:
            free = classes.free(codes := self._encoded(given))
            if flaw := self._flaw_of_pins(given, codes, free):
                raise Infeasible(flaw)
        open_part = OpenPart(codes, free, *classes.open_and_free(codes, free))
        if flaw := self._crowding(open_part):
            raise Infeasible(flaw)
        return open_part

    def _complete(self, given: Array) -> None:
        codes, free, positions, values = self._open_part(given)
        self._classes.arrangement(codes, free, positions + values).fill()
        given[:] = self._decoded(codes)

    def _repair(self, values: Array) -> None:
        codes, arrangement = self._classes.all_open()
        arrangement.keep_beginning(self._encoded(values))
        arrangement.fill()
        values[:] = self._decoded(codes)

    def _last(self) -> Array:
        codes, arrangement = self._classes.mirrored().all_open()
        arrangement.fill()
        return self._decoded(self._classes.mirror(codes))

    def _walker(self, values: Array) -> Walker:
        self._refuse_non_member(values)
        classes, codes = self._classes, self._encoded(values)
        forward = classes.member(codes)

        def step(back: bool) -> bool:
            stepped = classes.mirror(codes) if back else codes
            moved = (classes.mirrored().member(stepped) if back else forward).step()
            values[:] = self._decoded(classes.mirror(stepped) if back else stepped)
            return moved

        def list_rows(rows: Array) -> tuple[int, bool]:
            filled, more = forward.list_rows(rows)
            rows[:filled] = self._decoded(rows[:filled])
            return filled, more

        return Walker(values, step, list_rows)
