"""Checks and conversions for the arguments that every family takes."""

import operator
from collections.abc import Iterable, Sequence
from typing import SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core import flaws
from permsmith._core.buffers import MAX_N, OPEN, zeroed
from permsmith._core.errors import InvalidInput, plural
from permsmith._core.flaws import Flaw
from permsmith._core.iterables import to_int64

Array: TypeAlias = NDArray[np.int32]
State: TypeAlias = NDArray[np.uint64]  # Of the kernels' generator.
Values: TypeAlias = Iterable[SupportsIndex]
Given: TypeAlias = Iterable[SupportsIndex | None]
Seed: TypeAlias = (
    int
    | Sequence[int]
    | NDArray[np.integer]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | None
)

MAX_ENTRIES = 10**9  # In one result: 4 GB.

_MOST_SHOWN = 100


def integer(number: object, name: str) -> int:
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


def brief(number: int) -> str:
    """Return a number for a message, which is no place for a million digits."""
    if number.bit_length() <= 100:
        return f"{number:,}"
    return f"a {'negative ' if number < 0 else ''}number of {number.bit_length():,} bits"


def shown(parameter: object) -> str:
    """Return a parameter as Python would write it, or its size if it is long."""
    if not isinstance(parameter, np.ndarray):
        return repr(parameter)
    if parameter.size > _MOST_SHOWN:
        return f"<{' by '.join(f'{length:,}' for length in parameter.shape)} entries>"
    return repr(parameter.astype(int).tolist())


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


def misfit(values: NDArray[np.integer], n: int, *, allow_open: bool = False) -> Flaw | None:
    """Why the values are not n entries in 0..n-1. Checked before narrowing, which would wrap."""
    if len(values) != n:
        return flaws.sentence(f"expected {plural(n, 'value')} but got {len(values):,}")
    if not n:
        return None
    floor = OPEN if allow_open else 0
    lowest, highest = int(values.min()), int(values.max())
    if floor <= lowest and highest < n:
        return None
    position = int(np.argmax((values < floor) | (values >= n)))
    one_based = highest == n and lowest >= (OPEN if allow_open else 1)
    kind = flaws.LOOKS_ONE_BASED if one_based else flaws.OUTSIDE
    return Flaw(kind, (position,), (int(values[position]), 0, n - 1))


def entries(values: object, n: int, *, allow_open: bool = False) -> Array:
    """Return a new int32 array of n entries in 0..n-1, or open if that is allowed."""
    array = integer_array(values, n, allow_open=allow_open)
    if flaw := misfit(array, n, allow_open=allow_open):
        raise InvalidInput(flaw)
    return array.astype(np.int32, order="C")


def empty_rows(size: int, n: int) -> Array:
    """Allocate a result, or refuse one too large to hold."""
    shape = f"a result of {brief(size)} by {n:,}"
    if size * max(n, 1) > MAX_ENTRIES:
        raise InvalidInput(
            f"{shape} is too large to hold; ask for at most {MAX_ENTRIES:,} entries at a time"
        )
    try:
        return np.empty((size, n), np.int32)
    except MemoryError:
        raise InvalidInput(f"{shape} is too large to hold in the memory available") from None


def require_room(entries: int, bytes_each: int) -> None:
    """Raise MemoryError unless a measured peak fits, since GMP aborts when an allocation fails."""
    if entries > 10_000:
        zeroed(entries * bytes_each)


def generator_state(rng: Seed) -> State:
    """Seed the kernels' generator from `rng`, which advances.

    It reads the raw stream, the only one that NumPy keeps the same across its versions, and
    32 bits of each word, because some bit generators give no more.
    """
    try:
        raw = np.random.default_rng(rng).bit_generator.random_raw(6)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"rng must be a seed or a NumPy generator: {error}") from None
    state = np.ones(4, np.uint64)
    state[:3] = raw[:3] << np.uint64(32) | raw[3:] & np.uint64(0xFFFFFFFF)
    return state
