"""Copying the integers of any ordered iterable into a buffer."""

import struct
from array import array
from collections.abc import Iterable, Iterator, Mapping, Set, Sized
from itertools import islice
from operator import index
from typing import Any

from permsmith._core.buffers import MAX_N, MAX_VALUE, OPEN
from permsmith._core.errors import InvalidInput, plural, quoted

# An iterator may be endless, so it is followed only this far,
MAX_UNSIZED = 10**7
_SURPLUS = 10**4  # or this far past a known n, which still counts a plain mistake exactly.
_BATCH = 1 << 14


def to_int64(
    values: object, first_position: int, *, n: int | None = None, allow_open: bool = False
) -> memoryview:
    """Copy integers into a new int64 buffer. The caller expects `n` of them, if it knows.

    With `allow_open`, None and pandas' NA become OPEN. Messages count from `first_position`.
    """
    if type(values) in (list, tuple) and len(values) <= _BATCH:  # type: ignore[arg-type]
        return memoryview(_converted(values, first_position, allow_open))
    most = MAX_N if isinstance(values, Sized) else MAX_UNSIZED if n is None else n + _SURPLUS
    items, result = iter(_items(values)), array("q")
    while batch := list(islice(items, _BATCH)):
        result += _converted(batch, first_position + len(result), allow_open)
        if len(result) <= most:
            continue
        if n is not None:
            raise InvalidInput(f"expected {plural(n, 'value')} but got over {most:,}")
        raise InvalidInput(
            f"the iterator gives over {most:,} values; if it ends, pass a list or an array"
        )
    return memoryview(result)


def _items(values: Any) -> Iterable[object]:
    kind = type(values).__name__
    if getattr(values, "ndim", 1) != 1:
        shape = getattr(values, "shape", "?")
        raise InvalidInput(f"expected a flat sequence of integers, not one of shape {shape}")
    if isinstance(values, Set | Mapping):
        raise InvalidInput(f"expected a sequence of integers, not {kind}, which has no positions")
    if getattr(getattr(values, "dtype", None), "kind", "") in ("m", "M"):
        # `tolist` would make integers of some, and None of others.
        raise InvalidInput("expected a sequence of integers, not of dates or durations")
    if isinstance(values, Sized):
        if length(values) > MAX_N:
            raise InvalidInput(f"too many values: the limit is {MAX_N:,}")
        if isinstance(values, memoryview):
            return _unpacked(values)
        if hasattr(values, "tolist"):
            values = values.tolist()
    # A subscript alone makes an object iterable, but only a length shows that it is a sequence.
    has_items = isinstance(values, Sized) and hasattr(values, "__getitem__")
    if isinstance(values, str) or not (has_items or isinstance(values, Iterable)):
        raise InvalidInput(f"expected a sequence of integers, not {kind}")
    items: Iterable[object] = values
    return items


def _unpacked(view: memoryview) -> Iterator[object]:
    """A view's items. Its own methods know only the machine's byte order."""
    try:
        records = struct.iter_unpack(view.format, view.tobytes())
    except struct.error:
        raise InvalidInput(f"expected integers, not items of format {view.format!r}") from None
    return (record[0] if len(record) == 1 else record for record in records)


def length(values: Sized) -> int:
    """Like `len`, which fails for a very long range."""
    try:
        return len(values)
    except OverflowError:
        return MAX_VALUE


def _converted(items: Any, first_position: int, allow_open: bool) -> "array[int]":
    kinds = set(map(type, items))
    if allow_open and (missing := {kind for kind in kinds if _is_missing(kind)}):
        items = [OPEN if type(item) in missing else item for item in items]
    if bool not in kinds:
        try:
            return array("q", items)
        except (TypeError, OverflowError):
            pass
    # One NaN turns a whole column into floats, so it is the cause to name.
    for place, item in enumerate(items, first_position):
        if isinstance(item, float) and item != item:
            wanted = "integers, with None or -1 where open" if allow_open else "an integer"
            raise InvalidInput(f"position {place} holds nan, a missing value; expected {wanted}")
    faults = ((place, _fault(item)) for place, item in enumerate(items, first_position))
    place, fault = next(entry for entry in faults if entry[1])
    raise InvalidInput(f"position {place} holds {fault}")


def _is_missing(kind: type) -> bool:
    return kind.__name__ in ("NoneType", "NAType")  # By name, so as not to import pandas.


def _fault(item: Any) -> str:
    """Why an item is no int64, or ""."""
    if item is None or isinstance(item, bool | float | str):
        return f"{quoted(item) if isinstance(item, str) else item}, which is not an integer"
    if _is_missing(type(item)):
        return f"{item}, a missing value; expected an integer"
    try:
        fits = -MAX_VALUE - 1 <= index(item) <= MAX_VALUE
    except TypeError:
        return f"a value of type {type(item).__name__}; expected a flat sequence of integers"
    return "" if fits else "a number that is out of range: it does not fit in 64 bits"
