"""Reading what users pass to a family: numbers, sequences of integers, pins and rows."""

import contextlib
import itertools
import operator
import reprlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core import flaws
from permsmith._core.buffers import MAX_N, OPEN
from permsmith._core.errors import InvalidInput, plural
from permsmith._core.flaws import Flaw, Kind
from permsmith._core.iterables import MAX_UNSIZED, to_int64
from permsmith.engine.arrays import MAX_ENTRIES, Array, brief

Values: TypeAlias = Iterable[SupportsIndex]
Rows: TypeAlias = Iterable[Values]
Given: TypeAlias = Iterable[SupportsIndex | None] | Mapping[int, SupportsIndex | None]
Result: TypeAlias = NDArray[np.int64]  # What users get. Inside, entries are int32.

USE_SHUFFLE = "To put your own items in a random order, use permsmith.shuffle(items, *rules)"

_NO_VALUE = Kind("position {p[0]} holds {f[0]}, which is outside 0..{f[1]}")


def integer(number: object, name: str) -> int:
    if type(number) is int:
        return number
    if isinstance(number, SupportsIndex) and not isinstance(number, bool):
        with contextlib.suppress(TypeError):  # Every NumPy array has the method.
            return operator.index(number)
    raise InvalidInput(f"{name} must be an integer, not {type(number).__name__}")


def bounded(number: object, name: str, lowest: int, highest: int | None = None) -> int:
    value = integer(number, name)
    if value < lowest or (highest is not None and value > highest):
        top = "up" if highest is None else f"to {highest:,}"
        raise InvalidInput(f"{name} is {brief(value)}; it must be from {lowest} {top}")
    return value


def truth_value(value: object, name: str) -> bool:
    if not isinstance(value, Hashable) or value not in (True, False):
        raise InvalidInput(f"{name} must be True or False, not {reprlib.repr(value)}")
    return bool(value)


def integer_array(
    values: object, n: int | None = None, *, allow_open: bool = False
) -> NDArray[np.integer]:
    """Return the values as a flat array of any integer type, which may be the caller's own.

    Every sequence of integers is read here. An iterator is not followed far past `n`.
    """
    if hasattr(values, "__array__") and not isinstance(values, np.ma.MaskedArray):
        array = np.asarray(values)
        if array.ndim == 1 and array.dtype.kind in "iu" and len(array) <= MAX_N:
            return array
        # NumPy makes floats of another library's integers if one is missing.
        if array.ndim != 1 or isinstance(getattr(values, "dtype", array.dtype), np.dtype):
            values = array
    return np.asarray(to_int64(values, first_position=0, n=n, allow_open=allow_open))


def integer_rows(rows: Any, n: int) -> NDArray[np.integer]:
    """The same for a 2-D array of any width. No rows at all have the width n."""
    refuse_reordered(rows)
    if isinstance(rows, str | memoryview) or not isinstance(rows, Sequence | Iterator):
        array = np.asarray(rows)
        if array.ndim != 2 and array.shape != (0,):
            found = f"one of shape {array.shape}" if array.ndim else type(rows).__name__
            raise InvalidInput(f"rows must be a 2-D array or a list of rows, not {found}")
        if array.size > MAX_ENTRIES:
            raise InvalidInput(f"rows may hold at most {MAX_ENTRIES:,} entries at a time")
        is_plain = not array.size or (array.dtype.kind in "iu" and not np.ma.is_masked(rows))
        if array.ndim == 2 and is_plain:
            return array
        rows = list(np.asanyarray(rows))
    elif isinstance(rows, Iterator):
        rows = list(itertools.islice(rows, MAX_UNSIZED + 1))
        if len(rows) > MAX_UNSIZED:
            raise InvalidInput(f"rows must be an array if there are over {MAX_UNSIZED:,}")
    # NumPy alone would drop the rows' masks, and read True among integers as 1.
    are_lists = set(map(type, rows)) <= {list, tuple}
    if not are_lists or set(map(type, itertools.chain.from_iterable(rows))) - {int}:
        rows = list(itertools.starmap(_row, enumerate(rows)))
    try:
        return np.array(rows, np.int64) if rows else np.empty((0, n), np.int64)
    except (ValueError, OverflowError):
        raise InvalidInput("rows must be equally long sequences of 64-bit integers") from None


def _row(number: int, row: object) -> NDArray[np.integer]:
    try:
        if np.ma.is_masked(row):
            raise InvalidInput("some are masked")
        refuse_reordered(row)
        return integer_array(row)
    except InvalidInput as error:
        raise InvalidInput(f"rows must hold integers; in row {number:,}, {error}") from None


def int32_rows(rows: NDArray[np.integer], highest: int) -> Array:
    """Return rows as the kernels take them, with every entry over `highest` made negative."""
    if rows.size and not (rows.min() >= 0 and rows.max() <= highest):
        rows = np.where((rows >= 0) & (rows <= highest), rows.astype(np.int32), np.int32(-1))
    return np.require(rows, np.int32, ["C", "A", "W", "E"])


def misfit(
    values: NDArray[np.integer], n: int, top: int | None = None, *, allow_open: bool = False
) -> Flaw | None:
    """Why the values are not n entries in 0..n-1, or in 0..top if they are no positions.

    This is checked before the change to int32, which would wrap.
    """
    if len(values) != n:
        return flaws.sentence(f"expected {plural(n, 'value')} but got {len(values):,}")
    if not n:
        return None
    floor = OPEN if allow_open else 0
    lowest, highest = int(values.min()), int(values.max())
    ceiling = n - 1 if top is None else top
    if floor <= lowest and highest <= ceiling:
        return None
    position = int(np.argmax((values < floor) | (values > ceiling)))
    if top is not None:
        return Flaw(_NO_VALUE, (position,), facts=(int(values[position]), top))
    one_based = highest == n and lowest >= (OPEN if allow_open else 1)
    kind = flaws.LOOKS_ONE_BASED if one_based else flaws.OUTSIDE
    return Flaw(kind, (position,), (int(values[position]), 0, n - 1))


def entries(values: object, n: int, top: int | None = None, *, allow_open: bool = False) -> Array:
    """Return a new int32 array of entries that `misfit` passes."""
    refuse_reordered(values)
    array = integer_array(values, n, allow_open=allow_open)
    if flaw := misfit(array, n, top, allow_open=allow_open):
        raise InvalidInput(flaw)
    return array.astype(np.int32, order="C")


def pins(given: Any, n: int, top: int | None = None) -> Array:
    """Return `given` with OPEN where it has no pin. A Series is read like a dict."""
    if hasattr(given, "iloc") and given.ndim == 1:
        index = given.index
        are_places = index.dtype.kind in "iu" and index.is_unique and not index.hasnans
        if len(index) and not (are_places and 0 <= index.min() <= index.max() < n):
            raise InvalidInput(
                f"given is a Series, so its index must name positions from 0 to {n - 1}, each at "
                "most once; add .to_numpy() to take its values as they stand"
            )
        given = given if len(given) == n else given.to_dict()
    if isinstance(given, Mapping):
        spread: list[object] = [None] * n
        for position, entry in given.items():
            spread[bounded(position, "a position in given", 0, n - 1)] = entry
        given = spread
    return entries(given, n, top, allow_open=True)


def refuse_reordered(values: Any) -> None:
    """Refuse a pandas Series, or rows in a DataFrame, whose positions have two readings.

    After `sort_values`, `p[0]` and `p.iloc[0]` differ, and either may be meant.
    """
    if not hasattr(values, "iloc"):
        return
    places = values.axes[-1]
    if not places.is_monotonic_increasing and set(places) == set(range(len(places))):
        which, axis = ("index", "") if values.ndim == 1 else ("columns", "axis=1")
        raise InvalidInput(
            f"the {type(values).__name__} has the positions 0..{len(places) - 1} as its {which}, "
            f"but in another order; add .sort_index({axis}) to go by the {which}, or .to_numpy() "
            "to take the values as they stand"
        )


def require_dtype(dtype: Any, largest: int) -> None:
    """Refuse a type for results that is no integer type, or cannot hold the largest entry."""
    try:
        limits = np.iinfo(np.dtype(dtype).str)
    except (TypeError, ValueError):
        raise InvalidInput(f"dtype must be an integer type, like np.int32, not {dtype!r}") from None
    if largest > limits.max:
        raise InvalidInput(
            f"dtype {limits.dtype} holds values up to {limits.max:,}, but members hold {largest:,}"
        )
