"""What all rules share: their arguments, their flags, and how they meet a family's entries."""

import dataclasses
import functools
import itertools
import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Set, Sized
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible, InvalidInput, listing, option
from permsmith._core.flaws import Flaw, Kind
from permsmith._kernels.machines import Machine
from permsmith.engine import constraints
from permsmith.engine.arrays import Array, Draw
from permsmith.engine.constraints import FREE, Constraint, Entries, Scope, numbered
from permsmith.engine.methods import Method
from permsmith.families.arguments import bounded, integer, refuse_reordered, truth_value
from permsmith.families.labels import Labels, listed, quoted_label, read_labels

Only: TypeAlias = Iterable[Hashable] | None
Pairs: TypeAlias = Iterable[Iterable[Hashable]]

BROKEN = Kind("{f[0]} is broken at positions {positions}: {f[1]}")

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = 3
_NO_PAIRS = np.empty((0, 2), np.int32)


@dataclasses.dataclass(frozen=True)
class Column:
    """Where `shuffle` finds the labels in each item."""

    name: Hashable

    def _as_labels(self) -> Labels:
        raise InvalidInput(
            f"{quoted_label(self.name)} names a column, which only shuffle can look up; "
            "give a list with one label for each entry"
        )


class crossed:
    """Labels that combine others. An entry's label is the tuple of its labels in these parts.

    It is missing if a part is. With `shuffle`, a part may be the name of a column.

    >>> from permsmith import Permutations
    >>> from permsmith.rules import max_run
    >>> Permutations(6).where(max_run(1, crossed(list("aaabbc"), list("xyxyxy")))).count()
    480
    """

    def __init__(self, *labels: object) -> None:
        if not labels or any(part is None for part in labels):
            raise InvalidInput("crossed needs lists of labels, or the names of columns")
        self._parts = tuple(map(labels_or_column, labels))

    def __repr__(self) -> str:
        return f"crossed({', '.join(map(written_out, self._parts))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, crossed) and comparable(self) == comparable(other)

    def __hash__(self) -> int:
        return hash(comparable(self))

    def __reduce__(self) -> tuple[Any, tuple[object, ...]]:
        return crossed, tuple(map(plain, self._parts))

    def _as_labels(self) -> Labels:
        return combined(list(map(read_labels, self._parts)))


Source: TypeAlias = Column | Labels | crossed  # What a rule is given as labels.
AnyLabels: TypeAlias = Iterable[Hashable] | str | int | Source | None


class Flag(NamedTuple):
    """A way to state a rule in words, such as `--max-run` with the words K and COLUMN."""

    name: str
    rule: Callable[..., "Rule"]
    words: tuple[str, ...]
    help: str

    def takes(self, argument: str) -> bool:
        return argument in vars(self.rule)["__dataclass_fields__"]


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Rule:
    """A subclass is a dataclass of its arguments. Their names say how they are checked."""

    _usage: ClassVar[str] = ""  # A line for each flag: its words, a colon and its help.
    _least: ClassVar[int] = 1  # The lowest `k` or `size`.
    _title = ""

    def __post_init__(self) -> None:
        for name, value in self._arguments().items():
            object.__setattr__(self, name, self._checked(name, value))

    def __repr__(self) -> str:
        keywords = {field.name for field in dataclasses.fields(self) if field.kw_only}
        arguments = (
            f"{name}=" * (name in keywords) + written_out(value)
            for name, value in self._given().items()
        )
        return self._title or f"{type(self).__name__}({', '.join(arguments)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()]]:
        """A pickle names only the public class and plain values, so that all else may move."""
        arguments = {name: plain(value) for name, value in self._given().items()}
        return functools.partial(type(self), **arguments), ()

    def _bind(self, entries: Entries) -> Constraint | None:
        """Return the constraint on these entries, or None if every order obeys it."""
        raise NotImplementedError

    def _with_labels(self, look_up: Callable[[Column | Labels | None], object]) -> Self:
        """Return the rule with what `look_up` gives for each of its arguments that are labels."""
        found = {
            name: looked_up(value, look_up)
            for name, value in self._arguments().items()
            if name == "labels" or (name == "by" and value is not None)
        }
        return self._with(**found, _title=repr(self))

    def _with(self, **changes: object) -> Self:
        """Return a copy with some other values. They are not checked again."""
        vars(changed := object.__new__(type(self))).update(vars(self), **changes)
        return changed

    def _arguments(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def _given(self) -> dict[str, Any]:
        fields = dataclasses.fields(self)
        return {f.name: value for f in fields if (value := getattr(self, f.name)) is not f.default}

    def _identity(self) -> Hashable:
        return type(self), *map(comparable, self._arguments().values())

    def _checked(self, name: str, value: Any) -> object:
        match name:
            case "k" | "size":
                return bounded(value, name, self._least)
            case "labels" | "by" if value is not None:
                return labels_or_column(value, name)
            case "places" if not isinstance(value, range):
                return tuple(integer(place, "a place") for place in listed(value, name))
            case "only" if value is not None:
                is_one = isinstance(value, str | bytes) or not isinstance(value, Iterable)
                return _names([value] if is_one else value, name)
            case "pairs":
                return _pairs(value)
            case "cyclic" | "repeats":
                return truth_value(value, name)
        return value


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class LabelRule(Rule):
    """A rule about labels. It needs only `_machine` and `_explain`. The other hooks bring speed.

    The hooks are described in `Constraint`, under the same names. They get the labels as `bound`.
    """

    _scope: ClassVar[Scope] = Scope.WHOLE
    _treats_all_alike: ClassVar[bool] = False  # Then any two labels can be swapped.

    def _machine(self, bound: "Bound", labels: Array) -> Machine:
        """A new machine that reads these labels, which are those of `bound` in any order."""
        raise NotImplementedError

    def _explain(self, bound: "Bound", seen: Array, place: int) -> tuple[list[int], str]:
        """The places and the words for the first fault in this sequence, met at this place."""
        raise NotImplementedError

    def _can_break(self, sizes: NDArray[np.intp]) -> NDArray[np.bool]:
        """Which labels can break the rule, given how many entries each has."""
        return sizes > 0

    def _annotate(self, bound: "Bound") -> None:
        """Set the `roles`, `zones` or `block_size`, where the rule has any."""
        if self._treats_all_alike:
            bound.roles = np.arange(len(bound.sizes)).clip(max=1)

    def _shortage(self, bound: "Bound") -> str | None:
        return None

    def _count(self, bound: "Bound") -> int | None:
        return None

    def _method(self, bound: "Bound") -> Method[Draw] | None:
        return None

    def _within(self, grain: int) -> Self | None:
        if self._scope is Scope.NEIGHBOURS:
            return self._with(cyclic=False) if grain else None
        return None if self._scope is Scope.WHOLE else self

    def _of_groups(self, sizes: Array) -> Self | None:
        return self if self._scope in (Scope.SEQUENCE, Scope.GROUPS) else None

    def _read(self, entries: Entries, title: str) -> Labels:
        """The label of each entry, as the machine is to see it."""
        labels = of_entries(vars(self)["labels"], entries, title)
        if (only := vars(self).get("only")) is None:
            return labels
        return labels._replace(codes=labels.codes * np.isin(labels.codes, labels.find(only, title)))

    def _bind(self, entries: Entries) -> "Bound | None":
        labels = self._read(entries, title := repr(self))
        if not (pairs := vars(self).get("pairs")):
            return self._bound(title, labels)
        return self._bound(
            title, labels, labels.find(itertools.chain(*pairs), title).reshape(-1, 2)
        )

    def _bound(self, title: str, labels: Labels, pairs: Array = _NO_PAIRS) -> "Bound | None":
        """Set free the labels that cannot break the rule, and number the others anew."""
        applies = self._can_break(np.bincount(labels.codes, minlength=len(labels.names)))
        if hasattr(self, "pairs") or len(pairs):
            applies &= np.isin(np.arange(len(applies)), pairs)
        applies[FREE] = False
        if not applies.any():
            return None
        renumbered = (applies.cumsum() * applies).astype(np.int32)
        applies[FREE] = True
        kept = Labels(renumbered[labels.codes], labels.names[applies], labels.column)
        return Bound(self, title, kept, renumbered[pairs])


class Bound(Constraint):
    """A rule with its labels as numbers. Label a has `sizes[a]` entries, and FREE has the rest.

    The rule's pairs are `firsts[i]` and `seconds[i]`, sorted.
    """

    def __init__(self, rule: LabelRule, title: str, labels: Labels, pairs: Array) -> None:
        self.title, self.scope, self.is_cyclic = title, rule._scope, getattr(rule, "cyclic", False)
        self._rule, self.names, self._column = rule, labels.names, labels.column
        self.n, self.sizes = len(labels.codes), np.bincount(labels.codes)
        both = np.unique(pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1])
        self.firsts, self.seconds = (both >> 32).astype(np.int32), both.astype(np.int32)
        super().__init__(labels.codes, functools.partial(rule._machine, self))
        rule._annotate(self)

    def quoted(self, label: int) -> str:
        return quoted_label(self.names[label])

    def share(self, label: int) -> str:
        """Return words such as "48 of 79 are 'go'"."""
        return f"{self.sizes[label]:,} of {self.n:,}{option('', ' rows')} are {self.quoted(label)}"

    def lists(self, owners: Array, members: Array) -> tuple[Array, Array]:
        """Return where each label's members start, and all the members, label by label."""
        order = np.argsort(owners, kind="stable")
        starts = np.searchsorted(owners[order], np.arange(len(self.sizes) + 1))
        return starts.astype(np.int32), members[order]

    def flaw(self, row: Array) -> Flaw | None:
        return self._flaw_in(self.labels[row])

    @functools.cached_property
    def shortage(self) -> str | None:  # type: ignore[override]
        return self._rule._shortage(self)

    def pinned(self, pins: Array) -> Self:
        """A rule about neighbours can be checked with free entries at the open places."""
        seen = np.where(pins == OPEN, FREE, self.labels[pins])
        if self.scope is Scope.NEIGHBOURS and (flaw := self._flaw_in(seen)):
            raise Infeasible(flaw)
        return self

    def count(self, pins: Array) -> int | None:
        return self._rule._count(self) if (pins == OPEN).all() else None

    def method(self) -> Method[Draw] | None:
        return self._rule._method(self)

    def name(self, label: int) -> str:
        group = self.quoted(label) if label != FREE else "with no label"
        return f"{self._column or 'the group'} {group}"

    def components(self) -> Array:
        return self._components if len(self.firsts) else self.labels

    @functools.cached_property
    def _components(self) -> Array:
        leaders = constraints.merged(np.c_[self.firsts, self.seconds], len(self.sizes))[0]
        return numbered([leaders], len(leaders))[self.labels]

    def within(self, entries: Array, grain: int) -> Constraint | None:
        return self._for_entries(self._rule._within(grain), entries)

    def of_groups(self, examples: Array, sizes: Array) -> Constraint | None:
        return self._for_entries(self._rule._of_groups(sizes), examples)

    def _for_entries(self, rule: LabelRule | None, entries: Array) -> Constraint | None:
        if not rule:
            return None
        present, codes = np.unique(np.r_[self.labels[entries], FREE], return_inverse=True)
        nearby = slice(*self.firsts.searchsorted([present[1 % len(present)], present[-1] + 1]))
        pairs = np.stack([self.firsts[nearby], self.seconds[nearby]], axis=1)
        found = present.searchsorted(pairs).clip(max=len(present) - 1)
        labels = Labels(codes[:-1].astype(np.int32), self.names[present], self._column)
        if bound := rule._bound(self.title, labels, found[(present[found] == pairs).all(axis=1)]):
            bound.shape = bound.labels.tobytes(), bound.firsts.tobytes(), bound.seconds.tobytes()
        return bound

    def _flaw_in(self, seen: Array) -> Flaw | None:
        in_turn = np.arange(self.n, dtype=np.int32)
        place = int(constraints.first_faults(self._rule._machine(self, seen), in_turn[None])[0])
        if place == self.n:
            return None
        places, words = self._rule._explain(self, seen, place)
        return Flaw(BROKEN, tuple(places), facts=(self.title, words))


def titled(rule: Rule, title: str) -> Rule:
    """Return the same rule under another name in messages, such as the flag that made it."""
    return rule._with(_title=title)


def of_entries(source: Source | None, entries: Entries, title: str) -> Labels:
    """Return the label of each entry, given that of each value."""
    labels = read_labels(entries.values if source is None else source)
    if source is None:
        return labels
    refuse_reordered(labels.series)
    given, needed = len(labels.codes), int(entries.values.max(initial=-1)) + 1
    if given < needed or (entries.are_positions and given > needed):
        each = "entry" if entries.are_positions else f"value from 0 to {needed - 1:,}"
        raise InvalidInput(
            f"{title} has {given:,} labels, but needs {needed:,}: one for each {each}"
        )
    if entries.are_positions:
        return labels
    return read_labels(labels.names[labels.codes[entries.values]])._replace(column=labels.column)


def _names(values: object, argument: str) -> tuple[Hashable, ...]:
    return tuple(read_labels(listed(values, argument), argument).as_list())


def _pairs(pairs: object) -> tuple[tuple[Hashable, ...], ...]:
    names = []
    for pair in listed(pairs, "pairs"):
        is_ordered = isinstance(pair, Sized) and not isinstance(pair, str | bytes | Set | Mapping)
        if not is_ordered or len(pair) != 2:
            raise InvalidInput(
                "pairs must be a list of pairs of labels, such as [('a', 'b')], "
                f"but it holds {quoted_label(pair)}"
            )
        names += listed(pair, "a pair")
    checked = _names(names, "a pair")
    return tuple(zip(checked[::2], checked[1::2], strict=True))


def labels_or_column(labels: Any, argument: str = "labels") -> Source:
    """Read labels, unless they are the name or the number of a column."""
    if isinstance(labels, str) or (hasattr(labels, "__index__") and not getattr(labels, "ndim", 0)):
        return Column(labels)
    return labels if isinstance(labels, Column | crossed) else read_labels(labels, argument)


def looked_up(source: Source | None, look_up: Callable[[Column | Labels | None], object]) -> Labels:
    """Return the labels that `look_up` gives for a source, or for each of its parts."""
    if isinstance(source, crossed):
        return combined([looked_up(part, look_up) for part in source._parts])
    return read_labels(look_up(source))


def plain(argument: object) -> object:
    """Return a rule's argument as a user could have given it."""
    if isinstance(argument, Labels):
        return argument.as_list() if argument.series is None else argument.series
    return argument.name if isinstance(argument, Column) else argument


def comparable(argument: object) -> object:
    """Return a rule's argument in a form that can be hashed, and compares by value."""
    if isinstance(argument, crossed):
        return crossed, *map(comparable, argument._parts)
    return tuple(argument.as_list()) if isinstance(argument, Labels) else argument


def written_out(argument: object) -> str:
    """Return the beginning of a rule's argument, as Python would write it."""
    if isinstance(argument, crossed):
        return repr(argument)
    if isinstance(argument, Labels):
        argument = argument.names[argument.codes[: _brief.maxlist + 1]].tolist()
    value = list(argument[: _brief.maxlist + 1]) if isinstance(argument, tuple) else plain(argument)
    return getattr(value, "__name__", _brief.repr(value))


def combined(parts: list[Labels]) -> Labels:
    if len(lengths := {len(part.codes) for part in parts}) > 1:
        found = listing([f"{length:,}" for length in sorted(lengths)])
        raise InvalidInput(f"the parts of crossed must be equally long, but have {found} labels")
    is_whole = np.all([part.codes != FREE for part in parts], axis=0)
    numbers = numbered([part.codes[is_whole] for part in parts], int(is_whole.sum()))
    examples = np.flatnonzero(is_whole)[np.unique(numbers, return_index=True)[1]]
    names = zip(*(part.names[part.codes[examples]] for part in parts), strict=True)
    codes = np.zeros(len(is_whole), np.int32)
    codes[is_whole] = numbers + 1
    column = "+".join(filter(None, (part.column for part in parts)))
    return Labels(codes, np.fromiter([None, *names], object), column)
