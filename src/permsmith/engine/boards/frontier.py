"""The values that can still matter at each position, which set the cost of exact work."""

import numpy as np
from numpy.typing import NDArray

from permsmith.engine.boards.reading import Board


class Frontier:
    """For a board in which some position allows each value, taken from the top down.

    A value matters from its `first` position to its `last`. Before position i, `entered[i]` have
    come to matter, and `widths[i]` still do.
    """

    def __init__(self, board: Board) -> None:
        rows = len(board)
        self.first, self.last = board.argmax(axis=0), rows - 1 - board[::-1].argmax(axis=0)
        self.entered, left = (
            np.cumsum(np.bincount(ends + 1, minlength=rows + 1)) for ends in (self.first, self.last)
        )
        self.widths = self.entered - left


def narrow_order(board: Board) -> NDArray[np.intp]:
    """Return an order of the positions in which each brings in the fewest new values. O(n^2)."""
    columns = np.ascontiguousarray(board.T)
    is_new, new_counts = np.ones(len(columns), bool), board.sum(axis=1)
    order = np.empty(len(board), np.intp)
    for place in range(len(board)):
        order[place] = position = np.argmin(new_counts)
        new = np.flatnonzero(board[position] & is_new)
        is_new[new] = False
        new_counts -= columns[new].sum(axis=0)
        new_counts[position] = 2 * len(columns) + 1
    return order
