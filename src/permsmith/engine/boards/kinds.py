"""Boards in which many values are alike, which the state graph counts and draws from.

Values are alike from a position on if all later positions treat them alike. So a board with a
few kinds of row or column has few states, and so has one in which each row allows all that the
row before it does.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith.engine.arrays import Array, State
from permsmith.engine.boards.reading import Board
from permsmith.engine.design import of_matrix
from permsmith.engine.graph import Graph


class KindGraph(NamedTuple):
    """`steps` is the work, or infinite if no small graph was found."""

    steps: float
    total: Callable[[], int]
    draw: Callable[[Array, State], None]


def kind_graph(board: Board, budget: float) -> KindGraph:
    """Try the board, and then its transpose, whose members are the inverses."""
    found = _by_rows(board, budget)
    if found.steps < math.inf:
        return found
    inverses = _by_rows(board.T, budget)

    def draw(rows: Array, state: State) -> None:
        inverses.draw(rows, state)
        rows[:] = rows.argsort(axis=1)

    return inverses._replace(draw=draw)


def _by_rows(board: Board, budget: float) -> KindGraph:
    """Take the rows that allow least first, and equal rows together."""
    order = np.lexsort((of_matrix(board.T).labels, board.sum(axis=1)))
    graph = Graph([of_matrix(board[order])], np.full(len(board), OPEN, np.int32))

    def draw(rows: Array, state: State) -> None:
        graph.draw(rows, state)
        rows[:, order] = rows.copy()

    is_small = graph.grow(budget)
    return KindGraph(graph.steps if is_small else math.inf, lambda: graph.count(math.inf), draw)
