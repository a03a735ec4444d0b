"""Counting the matchings of a small dense board: its permanent, by Ryser's formula.

The permanent is the sum, over the subsets S of the columns, of (-1)^(n - |S|) times a product
with a factor for each row: the row's sum over S, less any shift that is fixed for that row.
The shifts are chosen to make a factor 0 in nearly every term. Bit sets find those terms, 1,024 at
a time, and only the others are multiplied out.
"""

import math

import numpy as np
from numpy.typing import NDArray

from permsmith._core.progress import tracked
from permsmith._core.threads import map_chunks
from permsmith._kernels import permanents as kernel
from permsmith.engine.arrays import Board

_LOW_COLUMNS, _MAX_ROWS, _BITS = 10, 36, 128  # Fixed by the kernel.
_CHUNK_COLUMNS = 14  # A thread takes every subset of these and the low ones at once.
_TRIAL_SUBSETS = 4096
# Priced for two threads on every machine, so that all machines refuse the same boards.
_SETUP_STEPS, _STEPS_PER_SUBSET, _STEPS_PER_TERM = 4e5, 0.024, 3.6


class Permanent:
    """`steps` is the work, estimated from a fixed sample of the subsets."""

    def __init__(self, board: Board) -> None:
        self._board, self.steps, n = board, math.inf, len(board)
        if _LOW_COLUMNS <= n <= _MAX_ROWS and _bound_in_bits(board) < _BITS - 0.01:
            self._shifts, share_left = _shifts(board)
            self.steps = _SETUP_STEPS + 2**n * (_STEPS_PER_SUBSET + share_left * _STEPS_PER_TERM)

    def count(self) -> int:
        n = len(self._board)
        columns = np.zeros((n, _MAX_ROWS), np.int16)
        columns[:, :n] = self._board.T
        low, walked, fixed = np.split(columns, [_LOW_COLUMNS, _LOW_COLUMNS + _CHUNK_COLUMNS])
        low_shares = _bits(np.arange(2**_LOW_COLUMNS), _LOW_COLUMNS) @ low
        low_shares[:, :n] -= np.array(self._shifts, np.int16)
        low_shares[:, n:] = 1
        is_zero = np.equal(-low_shares.T[:n, None], np.arange(n)[:, None], order="C")
        zeros = (
            np.packbits(is_zero, bitorder="little").view("<u8").astype(np.uint64).reshape(-1, 16)
        )

        def chunk_sum(chunk: int) -> int:
            terms = kernel.sum_terms(n, low_shares, zeros, walked, _bits(chunk, len(fixed)) @ fixed)
            return -terms if (n + chunk.bit_count()) % 2 else terms

        chunks = 2 ** len(fixed)
        parts = tracked(map_chunks(chunk_sum, chunks), "counting", chunks, "parts")
        return sum(parts) % (1 << _BITS)


def _bound_in_bits(board: Board) -> float:
    """Bregman's bound on the permanent. It is n! for a full board, and 34! is below 2^128."""
    return sum(math.lgamma(r + 1) / r for r in board.sum(axis=1).tolist()) / math.log(2)


def _shifts(board: Board) -> tuple[list[int], float]:
    """Give each row in turn its commonest sum over the trial subsets that have no zero yet.

    Also return the share of other subsets that have no zero in the end.
    """
    n = len(board)
    trial, control = np.random.default_rng(0).integers(2**n, size=(2, _TRIAL_SUBSETS))
    shifts = []
    for row in (board @ (1 << np.arange(n))).tolist():
        sums = np.bitwise_count(trial & row)
        shift = int(np.bincount(sums).argmax()) if len(sums) else row.bit_count() // 2
        trial, control = trial[sums != shift], control[np.bitwise_count(control & row) != shift]
        shifts.append(shift)
    return shifts, len(control) / _TRIAL_SUBSETS


def _bits(numbers: NDArray[np.integer] | int, width: int) -> NDArray[np.int16]:
    return np.asarray(np.right_shift.outer(numbers, np.arange(width)) & 1, np.int16)
