"""Checks and conversions for the arguments that every family takes."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core import flaws
from permsmith._core.buffers import MAX_N, OPEN
from permsmith._core.errors import InvalidInput, plural
from permsmith._core.flaws import Flaw, Kind
from permsmith._core.iterables import to_int64
from permsmith.engine.arrays import Array, brief

Result: TypeAlias = NDArray[np.int64]  # Inside the library, entries are int32.
Values: TypeAlias = Iterable[SupportsIndex]
Given: TypeAlias = Iterable[SupportsIndex | None] | Mapping[int, SupportsIndex | None]
_MOST_SHOWN = 100
_NO_VALUE = Kind("no value", "position {p[0]} holds {f[0]}, which is outside 0..{f[1]}")


def integer(number: object, name: str) -> int:
    if type(number) is int:
        return number
    if isinstance(number, SupportsIndex) and not isinstance(number, bool):
        try:
            return operator.index(number)
        except TypeError:  # Every NumPy array has the method.
            pass
    raise InvalidInput(f"{name} must be an integer, not {type(number).__name__}")


def bounded(number: object, name: str, lowest: int, highest: int | None = None) -> int:
    value = integer(number, name)
    if value < lowest or (highest is not None and value > highest):
        top = "up" if highest is None else f"to {highest:,}"
        raise InvalidInput(f"{name} is {brief(value)}; it must be from {lowest} {top}")
    return value


def shown(parameter: object) -> str:
    """Return a parameter as Python would write it, or its size if it is long."""
    if not isinstance(parameter, np.ndarray):
        return repr(parameter)
    if parameter.size > _MOST_SHOWN:
        return f"<{' by '.join(f'{length:,}' for length in parameter.shape)} entries>"
    return repr((parameter.astype(int) if parameter.ndim > 1 else parameter).tolist())


def hashable(parameter: object) -> object:
    """Return a parameter in a form that compares by value. A matrix is of truth values."""
    if not isinstance(parameter, np.ndarray):
        return parameter
    if parameter.ndim > 1:
        return parameter.shape, np.packbits(parameter).tobytes()
    return tuple(parameter.tolist())


def require_dtype(dtype: Any, largest: int) -> None:
    """Refuse a type for results that is no integer type, or cannot hold the largest entry."""
    try:
        limits = np.iinfo(np.dtype(dtype))
    except (TypeError, ValueError):
        raise InvalidInput(
            f"dtype must be an integer type, such as np.int32, not {dtype!r}"
        ) from None
    if largest > limits.max:
        raise InvalidInput(
            f"dtype {limits.dtype} holds values up to {limits.max:,}, but members hold {largest:,}"
        )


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


def integer_array(
    values: object, n: int | None = None, *, allow_open: bool = False
) -> NDArray[np.integer]:
    """Return the values as a flat array of any integer type, which may be the caller's own.

    An iterator is not followed far past `n`.
    """
    if hasattr(values, "__array__") and not isinstance(values, np.ma.MaskedArray):
        array = np.asarray(values)
        if array.ndim == 1 and array.dtype.kind in "iu" and len(array) <= MAX_N:
            return array
        # NumPy makes floats of another library's integers if one is missing.
        if array.ndim != 1 or isinstance(getattr(values, "dtype", array.dtype), np.dtype):
            values = array
    return np.asarray(to_int64(values, first_position=0, n=n, allow_open=allow_open))


def misfit(
    values: NDArray[np.integer], n: int, top: int | None = None, *, allow_open: bool = False
) -> Flaw | None:
    """Why the values are not n entries in 0..n-1, or in 0..top if they are no positions.

    This is checked before narrowing, which would wrap.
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
    array = integer_array(values, n, allow_open=allow_open)
    if flaw := misfit(array, n, top, allow_open=allow_open):
        raise InvalidInput(flaw)
    return array.astype(np.int32, order="C")


def pins(given: object, n: int, top: int | None = None) -> Array:
    """Return `given` with OPEN where it has no pin. A Series is a dict from its index."""
    if hasattr(given, "iloc") and getattr(given, "ndim", 0) == 1:
        given = _by_index(given, n)
    if isinstance(given, Mapping):
        positions = [bounded(key, "a position in given", 0, n - 1) for key in given]
        spread: list[object] = [None] * n
        for position, entry in zip(positions, given.values(), strict=True):
            spread[position] = entry
        given = spread
    return entries(given, n, top, allow_open=True)


def _by_index(series: Any, n: int) -> object:
    index = series.index
    are_places = index.dtype.kind in "iu" and index.is_unique and not index.hasnans
    if len(index) and not (are_places and 0 <= index.min() <= index.max() < n):
        raise InvalidInput(
            f"given is a Series, so its index must name positions from 0 to {n - 1}, each at most "
            "once; add .to_numpy() to take its values as they stand"
        )
    if len(series) < n:
        return series.to_dict()
    refuse_reordered(series)  # The family's labels may be from the same table, read as they stand.
    return series
