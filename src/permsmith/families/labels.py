"""Reading a user's labels as numbers, for the families and for the rules."""

import itertools
import math
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import InvalidInput, listing
from permsmith._core.iterables import length
from permsmith._core.spelling import nearest
from permsmith._core.threads import interruptibly
from permsmith.engine.arrays import Array
from permsmith.engine.constraints import FREE

MAX_LABELS = 10**7  # For a rule.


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


def read_labels(
    values: Any, argument: str = "labels", most: int = MAX_LABELS, none_is_missing: bool = True
) -> Labels:
    """Number the labels as they first appear, in O(n). NaN, NA and nulls are missing."""
    if hasattr(type(values), "_as_labels"):  # A rule's `crossed` and `Column` read themselves.
        values = values._as_labels()
    if isinstance(values, Labels):
        return values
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
    if hasattr(values, "__len__") and length(values) > most:
        raise _too_long(argument, most)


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
