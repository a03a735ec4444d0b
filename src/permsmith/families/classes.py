"""The base classes of the families whose positions and values have classes."""

import functools
import math
from abc import abstractmethod
from collections.abc import Hashable, Iterable
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core import flaws
from permsmith._core.buffers import MAX_N, OPEN
from permsmith._core.errors import Infeasible, InvalidInput, plural
from permsmith._core.flaws import Flaw, Kind
from permsmith._core.threads import interruptibly
from permsmith._kernels.labels import ClassDerangementRanker
from permsmith._kernels.listing import Lister
from permsmith._kernels.ranking import Ranker
from permsmith.engine.arrays import Array, Completions, State
from permsmith.engine.classes import Classes, rook_counts, samplers
from permsmith.engine.constraints import Constraint, of_own_labels
from permsmith.engine.methods import MAX_SURE_STEPS
from permsmith.families import arguments
from permsmith.families.arguments import USE_SHUFFLE, Values
from permsmith.families.family import Family, Walker, cached
from permsmith.families.labels import quoted_label, read_labels

_MAX_TABLE = 1 << 22
_CLASH = Kind("position {p[0]} has the label {f[0]}, and holds {v[0]}, {f[1]}")
_ABSENT = Kind("position {p[0]} holds {f[0]}, which is not in the multiset")
_SURPLUS = Kind("positions {positions} hold {f[0]}, but the multiset has only {f[1]:,} of them")
_KEPT = Kind("position {p[0]} holds {f[0]}, as it did before")
_CROWDED = Kind("{f[0]} must leave {f[1]} ({positions}), but only {f[2]} can replace it")


class OpenPart(NamedTuple):
    """Pins that can be completed, and what they leave."""

    codes: Array
    free: Array  # By value.
    positions: Array  # Open ones, by class.
    values: Array  # Free ones, by class.


class ClassFamily(Family):
    """A family whose rule is stated by `_classes`.

    Either every value has one copy, or every class is one value. The counts, draws and ranks here
    are for positions that take another class than their own.
    """

    _knows_if_empty = True
    _max_ranked = 300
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

    @abstractmethod
    def _name_of(self, label: int) -> str:
        """A class, for a message."""

    @cached
    def _known_empty(self) -> Flaw | None:
        try:
            self._open_part(None)
        except Infeasible as error:
            flaw: Flaw = error.args[0]
            return flaw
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

    def _sorted_values(self) -> Array:
        supply = self._classes.supply
        return self._decoded(np.repeat(np.arange(len(supply), dtype=np.int32), supply))

    def _machine(self, pins: Array) -> Constraint:
        labels = self._classes.class_of[self._encoded(self._sorted_values())]
        return of_own_labels(labels, self._classes.labels, self._classes.alike)

    def _open_part(self, given: Array | None) -> OpenPart:
        """Raises Infeasible."""
        classes = self._classes
        if given is None:
            codes, free = self._no_pins(), classes.supply.copy()
        else:
            free = classes.free(codes := self._encoded(given))
            if flaw := self._flaw_of_pins(given, codes, free):
                raise Infeasible(flaw)
        positions, values = classes.open_and_free(codes, free)
        if not classes.alike and (is_crowded := positions + values > positions.sum()).any():
            label = int(np.argmax(is_crowded))
            places = tuple(np.flatnonzero((codes == OPEN) & (classes.labels == label)).tolist())
            others = int(values.sum() - values[label])
            counts = plural(len(places), "open position"), plural(others, "value")
            raise Infeasible(Flaw(_CROWDED, places, (), (self._name_of(label), *counts)))
        return OpenPart(codes, free, positions, values)

    def _complete(self, given: Array) -> None:
        codes, free, positions, values = self._open_part(given)
        self._classes.arrangement(codes, free, positions + values).fill()
        given[:] = self._decoded(codes)

    def _repair(self, values: Array) -> None:
        codes, free, *sizes = self._open_part(None)
        arrangement = self._classes.arrangement(codes, free, np.add(*sizes))
        arrangement.keep_beginning(self._encoded(values))
        arrangement.fill()
        values[:] = self._decoded(codes)

    def _last(self) -> Array:
        codes, free, *sizes = self._open_part(None)
        self._classes.mirrored().arrangement(codes, free[::-1].copy(), np.add(*sizes)).fill()
        return self._decoded(self._classes.mirror(codes))

    def _walker(self, values: Array) -> Lister | Walker:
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

        return Walker(step, list_rows)

    def _completions(self, given: Array | None) -> Completions:
        open_part, classes = self._open_part(given), self._classes
        places = np.flatnonzero(open_part.codes == OPEN)
        codes = np.repeat(np.arange(len(open_part.free), dtype=np.int32), open_part.free)

        def total() -> int:
            return rook_counts.count(open_part.positions, open_part.values, open_part.free)

        sides = classes.labels[places], classes.class_of[codes]
        method = functools.cache(
            lambda: samplers.class_derangements(*sides, classes.size, MAX_SURE_STEPS)
        )

        def draw(rows: Array, state: State) -> None:
            method().work(rows, state)

        pins = open_part.codes if given is None else given
        return Completions(total, draw).placed(pins, places, self._decoded(codes))

    def _rank(self, member: Array) -> int:
        return rook_counts.rank(self._classes, self._encoded(member))

    def _unrank(self, rank: int) -> Array:
        return self._decoded(rook_counts.unrank(self._classes, rank))

    def _make_small_ranker(self) -> Ranker | None:
        labels, class_of, supply, *_ = self._classes
        sizes = self._open_part(None).values
        if math.prod((sizes + 1).tolist()) > _MAX_TABLE:
            return None
        present = np.flatnonzero(supply).astype(np.int32)
        alphabet = self._decoded(present)
        return ClassDerangementRanker(labels, class_of, alphabet, supply[present], sizes)


class LabelledFamily(ClassFamily):
    """`labels` are any hashable values, in a list, array or Series. Reading them takes O(n)."""

    _alike: ClassVar[bool]

    def __init__(self, labels: Iterable[Hashable]) -> None:
        codes, names, *_ = read_labels(labels, most=MAX_N, none_is_missing=False)
        classes, self._names = codes - 1, names[1:]
        if classes.min(initial=0) < 0:
            raise InvalidInput(
                f"label {classes.argmin():,} is missing or does not equal itself; "
                "give it a value, or leave that position out"
            )
        super().__init__(len(classes))
        self._classes = Classes(
            classes, classes, np.ones_like(classes), len(names) - 1, self._alike
        )

    def _parameters(self) -> tuple[object, ...]:
        return (self._names[self._classes.labels],)

    def _overuse(self, positions: tuple[int, ...], value: int) -> Flaw:
        return Flaw(flaws.REPEAT, positions, (value,))

    def _clash(self, position: int, value: int) -> Flaw:
        own, held = (quoted_label(self._names[self._classes.labels[i]]) for i in (position, value))
        whose = f"whose label is {held}" if self._alike else "which has the same label"
        return Flaw(_CLASH, (position,), (value,), (own, whose))

    def _name_of(self, label: int) -> str:
        return f"the label {quoted_label(self._names[label])}"


class MultisetFamily(ClassFamily):
    """`values` are whole numbers in 0..2^31-1. Reading them takes O(n log n).

    Each different value is a class. One more class stands for all that are absent, and is the
    class of positions that may take anything.
    """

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

    def _name_of(self, label: int) -> str:
        return f"the value {self._alphabet[label]}"
