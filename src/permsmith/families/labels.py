"""Reading a user's labels as numbers, for the families and for the rules."""

import itertools
import math
import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import InvalidInput, listing
from permsmith._core.spelling import nearest
from permsmith._core.threads import interruptibly
from permsmith.engine.arrays import Array
from permsmith.engine.constraints import FREE, numbered

MAX_LABELS = 10**7  # For a rule.

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = 3


@dataclass(frozen=True)
class Column:
    """Where `shuffle` finds the labels in each item."""

    name: Hashable


class Labels(NamedTuple):
    """Entry e has the label `names[codes[e]]`. The code 0 is for a missing one, and is named None.

    `column` is their heading, for messages. `series` is the pandas Series that they came from.
    """

    codes: Array
    names: NDArray[np.object_]
    column: str = ""
    series: Any = None

    def as_list(self) -> list[Hashable]:
        return list(self.names[self.codes])

    def find(self, names: Iterable[Hashable], title: str) -> Array:
        """Return the codes of labels that a rule names, or refuse one that nothing has."""
        code_of = dict(zip(self.names.tolist(), itertools.count()))
        try:
            codes = np.array([code_of[name] for name in names], np.int32)
        except KeyError as error:
            advice = suggestion(error.args[0], self.names[1:].tolist(), "labels")
            unknown = f"{title} names the label {quoted_label(error.args[0])}, which nothing has"
            raise InvalidInput(f"{unknown}; {advice}") from None
        if FREE in codes:
            raise InvalidInput(f"{title} names a missing label, but those are free of every rule")
        return codes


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


Source: TypeAlias = Column | Labels | crossed  # What a rule is given as labels.


def labels_or_column(labels: Any, argument: str = "labels") -> Source:
    """Read labels, unless they are the name or the number of a column."""
    if isinstance(labels, str) or (hasattr(labels, "__index__") and not getattr(labels, "ndim", 0)):
        return Column(labels)
    return labels if isinstance(labels, Column | crossed) else read_labels(labels, argument)


def looked_up(source: Source | None, look_up: Callable[[Column | Labels | None], object]) -> Labels:
    """Return the labels that `look_up` gives for a source, or for each of its parts."""
    if isinstance(source, crossed):
        return _combined([looked_up(part, look_up) for part in source._parts])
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


def read_labels(
    values: Any, argument: str = "labels", most: int = MAX_LABELS, none_is_missing: bool = True
) -> Labels:
    """Number the labels as they first appear, in O(n). NaN, NA and nulls are missing."""
    if isinstance(values, Labels):
        return values
    if isinstance(values, crossed):
        return looked_up(values, lambda part: part)
    if isinstance(values, Column):
        raise InvalidInput(
            f"{quoted_label(values.name)} names a column, which only shuffle can look up; "
            "give a list with one label for each entry"
        )
    _require_flat(values, argument, most)
    are_integers = type(values) is np.ndarray and values.dtype.kind in "iu" and len(values)
    if are_integers and (found := interruptibly(len(values), _small_integers, values)):
        return found
    labels = listed(_with_nan_for_nulls(values), argument, most)
    try:
        code_of = dict.fromkeys(labels, FREE)
        names = [
            name
            for name in code_of
            if type(name) in (str, int) or not _is_missing(name, none_is_missing)
        ]
    except TypeError:
        place = next((place for place, label in enumerate(labels) if not _hashes(label)), 0)
        raise InvalidInput(
            f"{argument} holds {quoted_label(labels[place])}, which cannot be a label; use "
            "numbers, strings or tuples, or give the name of a column to shuffle"
        ) from None
    code_of.update(zip(names, itertools.count(1)))
    codes = np.fromiter(map(code_of.__getitem__, labels), np.int32, len(labels))
    series = values.copy() if hasattr(values, "iloc") else None
    return Labels(codes, np.fromiter([None, *names], object, len(names) + 1), series=series)


def listed(values: Any, argument: str, most: int = MAX_LABELS) -> list[Any]:
    """Return a list of Python's own values. An iterator is not followed for ever."""
    if isinstance(values, str) or not isinstance(values, Iterable) or _ndim(values) == 0:
        kind = type(values).__name__
        raise InvalidInput(f"{argument} must be a list, array or Series, not {kind}")
    # A tensor's entries would be hashed by identity.
    items = values.tolist() if hasattr(values, "tolist") else values
    if len(found := list(itertools.islice(items, most + 1))) > most:
        raise _too_long(argument, most)
    return found


def suggestion(wrong: object, choices: Sequence[object], plural_noun: str) -> str:
    """Return the choices that a mistyped one was likely meant to be, or else the first few."""
    by_text = {str(choice): quoted_label(choice) for choice in choices[:10_000]}
    if near := nearest(str(wrong), by_text):
        return f"did you mean {listing([by_text[text] for text in near], last='or')}?"
    if not choices:
        return f"there are no {plural_noun}"
    return f"the {plural_noun} are {listing(list(by_text.values()))}"


def quoted_label(label: object) -> str:
    return reprlib.repr(label.item() if isinstance(label, np.generic) else label)


def _combined(parts: list[Labels]) -> Labels:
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


def _ndim(values: object) -> int:
    return getattr(values, "ndim", len(getattr(values, "shape", (0,))))


def _require_flat(values: Any, argument: str, most: int) -> None:
    if isinstance(values, Set | Mapping) or _ndim(values) == 0:
        raise InvalidInput(
            f"{argument} must be a list, array or Series with one label for each entry, "
            f"not {type(values).__name__}"
        )
    if _ndim(values) > 1:
        raise InvalidInput(f"{argument} must be flat, not of shape {values.shape}")
    try:
        if hasattr(values, "__len__") and len(values) > most:
            raise _too_long(argument, most)
    except OverflowError:
        raise _too_long(argument, most) from None


def _too_long(argument: str, most: int) -> InvalidInput:
    return InvalidInput(f"{argument} is too long: the limit is {most:,} entries")


def _small_integers(labels: NDArray[np.integer]) -> Labels | None:
    n, span = len(labels), int(labels.max()) + 1
    if labels.min() < 0 or span > 2 * n:
        return None
    first = np.full(span, n, np.int32)
    np.minimum.at(first, labels, np.arange(n, dtype=np.int32))
    names = labels[np.sort(first[first < n])]
    first[names] = np.arange(1, len(names) + 1)
    return Labels(first[labels], np.concatenate([[None], names]))


def _with_nan_for_nulls(values: Any) -> Any:
    """Arrays and columns each have their own way to say that a value is missing."""
    if isinstance(values, list | tuple) and type(np.ma.masked) in set(map(type, values)):
        labels, nulls = values, [label is np.ma.masked for label in values]
    elif isinstance(values, Sequence) or not hasattr(values, "__len__"):
        return values
    elif isinstance(values, np.ndarray):
        is_null = np.ma.getmaskarray(values) | (values.dtype != object and values != values)
        labels, nulls = values.tolist(), np.ma.filled(is_null, True).tolist()
    else:
        import narwhals  # It takes a tenth of a second, which a plain list need not pay.

        column = narwhals.from_native(values, series_only=True, pass_through=True)
        if not isinstance(column, narwhals.Series):
            return values
        labels, nulls = column.to_list(), column.is_null().to_list()
    return [math.nan if is_null else label for label, is_null in zip(labels, nulls, strict=True)]


def _hashes(label: object) -> bool:
    try:
        hash(label)
    except TypeError:
        return False
    return True


def _is_missing(label: object, none_is_missing: bool) -> bool:
    """NaN and NaT do not equal themselves, and pandas' NA answers with itself."""
    if isinstance(label, tuple):
        return any(_is_missing(part, False) for part in label)
    answer = label == label
    if isinstance(answer, bool | np.bool):
        return not answer or (label is None and none_is_missing)
    if answer is label:
        return True
    raise TypeError  # A tensor, which would be told apart by its address.
