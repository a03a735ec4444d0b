"""Arguments and results that are many members at once."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import Infeasible, InvalidInput, Undecided, plural
from permsmith._kernels import sampling
from permsmith.engine.arrays import MAX_ENTRIES, Array, Draw, State, empty_rows
from permsmith.families.base.arguments import integer_array, refuse_reordered

Rows: TypeAlias = Iterable[Iterable[SupportsIndex]]

_MOST_ITERATED = 10**7  # Rows, since an iterator may have no end.
_FIRST_DRAW = 1024  # Rows.
_LARGEST_DRAW = 1 << 22  # Entries.
_FEW_REPEATS = 64
_WORTH_LISTING = 4  # Members for each one wanted.


def integer_rows(rows: object, n: int) -> NDArray[np.integer]:
    """Return rows as a 2-D array of any integer type and width, which may be the caller's own."""
    _refuse_mask(rows)
    refuse_reordered(rows)
    if isinstance(rows, Iterator):
        rows = list(itertools.islice(rows, _MOST_ITERATED + 1))
        if len(rows) > _MOST_ITERATED:
            raise InvalidInput(f"rows must be an array if there are over {_MOST_ITERATED:,}")
    if isinstance(rows, Sequence) and not isinstance(rows, str | memoryview):
        array = _stacked(rows)
    elif (array := np.asarray(rows)).dtype == object and array.ndim == 2 and array.size:
        array = _stacked(array.tolist())  # As pandas gives its own integers.
    if array.shape == (0,):
        array = array.reshape(0, n)
    if array.ndim != 2:
        found = f"one of shape {array.shape}" if array.ndim else type(rows).__name__
        raise InvalidInput(f"rows must be a 2-D array or a list of rows, not {found}")
    if array.size > MAX_ENTRIES:
        raise InvalidInput(f"rows may hold at most {MAX_ENTRIES:,} entries at a time")
    if array.dtype.kind not in "iu" and array.size:
        raise InvalidInput(f"rows must hold integers of at most 64 bits, not {array.dtype.name}")
    return array


def _stacked(rows: Sequence[Any]) -> NDArray[np.integer]:
    """NumPy alone would drop the rows' masks, and read True among integers as 1."""
    are_lists = all(type(row) is list or type(row) is tuple for row in rows)
    if not are_lists or {type(entry) for row in rows for entry in row} - {int}:
        rows = [_integer_row(row, number) for number, row in enumerate(rows)]
    try:
        return np.array(rows)
    except ValueError:
        raise InvalidInput("rows must be equally long sequences of integers") from None


def _integer_row(row: object, number: int) -> NDArray[np.integer]:
    _refuse_mask(row)
    refuse_reordered(row)
    try:
        entries = integer_array(row)
        # Beside signed rows, NumPy would make floats of uint64.
        return entries if np.can_cast(entries.dtype, np.int64) else integer_array(entries.tolist())
    except InvalidInput as error:
        raise InvalidInput(f"rows must hold integers; in row {number:,}, {error}") from None


def _refuse_mask(rows: object) -> None:
    if np.ma.is_masked(rows):
        raise InvalidInput("rows must hold integers, but some are masked")


def narrowed(rows: NDArray[np.integer], highest: int) -> Array:
    """Return rows as the kernels take them, with every entry over `highest` made negative."""
    if rows.size and not (rows.min() >= 0 and rows.max() <= highest):
        rows = np.where((rows >= 0) & (rows <= highest), rows.astype(np.int32), np.int32(-1))
    return np.require(rows, np.int32, ["C", "A", "W", "E"])


def draw_distinct(
    rows: Array,
    draw: Draw,
    state: State,
    count: Callable[[], int],
    everything: Callable[[], Array] | None,
) -> None:
    """Fill rows with different members, by passing over each that came before.

    Counting can cost far more than a few draws, so for those it waits until repeats outnumber the
    finds. If most members are wanted, shuffling a list of `everything` is quicker.
    """
    size, n = rows.shape
    found: dict[bytes, None] = {}
    drawn, height, total = 0, _FIRST_DRAW, None
    if size > _FIRST_DRAW:
        with contextlib.suppress(Undecided, InvalidInput):
            total = count()
    while len(found) < size:
        if total is None and drawn > 2 * len(found) + _FEW_REPEATS:
            total = count()
        if total is not None:
            require_enough(total, size)
            if everything and total <= min(_WORTH_LISTING * size, MAX_ENTRIES // n):
                order = empty_rows(1, total)
                sampling.shuffle_rows(order, 0, state)
                everything().take(order[0, :size], axis=0, out=rows, mode="clip")
                return
        batch = empty_rows(min(height, max(size - len(found), drawn - len(found))), n)
        draw(batch, state)
        found.update(dict.fromkeys(batch.view(f"V{4 * n}").ravel().tolist()))
        drawn, height = drawn + len(batch), min(2 * height, _LARGEST_DRAW // n + 1)
    rows[:] = np.frombuffer(b"".join(found), np.int32, size * n).reshape(size, n)


def require_enough(total: int, size: int) -> None:
    if total < size:
        raise Infeasible(f"cannot draw {size:,} different rows from {plural(total, 'member')}")
