"""Checking a user's matrix."""

from collections.abc import Sequence, Sized
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import InvalidInput, plural

Board: TypeAlias = NDArray[np.bool]

MAX_SIZE = 10_000

_MASKED = "allowed must hold truth values, but some are masked"


def read_board(allowed: Any) -> Board:
    """Return a new board from rows, an array, a DataFrame or a SciPy sparse matrix."""
    if isinstance(allowed, Sequence) and not isinstance(allowed, str | bytes):
        require_size(n := len(allowed))
        for number, row in enumerate(allowed):
            if isinstance(row, str) or not isinstance(row, Sized) or getattr(row, "ndim", 1) != 1:
                raise InvalidInput(f"row {number:,} of allowed is not a list of truth values")
            if len(row) != n:
                raise InvalidInput(
                    f"allowed must be square: it has {plural(n, 'row')}, "
                    f"but row {number:,} has {plural(len(row), 'value')}"
                )
            if np.ma.is_masked(row):
                raise InvalidInput(_MASKED)
        if not n:
            return np.empty((0, 0), bool)
    elif len(shape := list(getattr(allowed, "shape", ()))) != 2 or shape[0] != shape[1]:
        found = f"of shape {tuple(shape)}" if shape else type(allowed).__name__
        raise InvalidInput(f"allowed must be a square matrix, not {found}")
    else:
        require_size(shape[0])
    if np.ma.is_masked(allowed):
        raise InvalidInput(_MASKED)
    try:
        array = np.asarray(allowed.toarray() if hasattr(allowed, "toarray") else allowed)
        is_truth = array.dtype == bool or (array == 0) | (array == 1)
    except (TypeError, ValueError):
        array, is_truth = np.empty(0), False
    if array.ndim != 2:
        raise InvalidInput("allowed must hold truth values: True and False, or 1 and 0")
    if not np.all(is_truth):
        row, column = np.unravel_index(np.argmin(is_truth), array.shape)
        raise InvalidInput(
            f"allowed[{row}][{column}] is {array.item(row, column)!r:.40}, which is not a truth "
            "value; expected True and False, or 1 and 0"
        )
    # A view of other bytes may hold any of them for True, and the kernels take only 1.
    return np.ascontiguousarray((array.view(np.uint8) if array.dtype == bool else array) != 0)


def require_size(n: int) -> None:
    if n > MAX_SIZE:
        raise InvalidInput(f"the matrix is too large: the limit is {MAX_SIZE:,} rows and columns")
