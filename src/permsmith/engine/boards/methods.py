"""Choosing how to count and draw the matchings of a board, and refusing work past the budget."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import Undecided
from permsmith._kernels import rejection
from permsmith.engine.arrays import (
    Array,
    Completions,
    Draw,
    State,
    empty_rows,
    generator_state,
    relabelled,
)
from permsmith.engine.boards.bans import RookCount
from permsmith.engine.boards.frontier import narrow_order
from permsmith.engine.boards.kinds import KindGraph, kind_graph
from permsmith.engine.boards.matching import block_numbers
from permsmith.engine.boards.permanent import Permanent
from permsmith.engine.boards.reading import Board
from permsmith.engine.boards.table import FrontierTable
from permsmith.engine.budget import STILL_WORKS, Method, by_rejection, expected_steps
from permsmith.engine.classes import huber_law

_CHEAP = 10**6  # Steps for which no other method is looked for.
_COSTLY = 5 * 10**7  # Steps from which the state graph is tried. Only growing it shows its size,
_GRAPH_SHARE = 4  # so it gets one part in so many of the other method's work.
_PILOT_SHUFFLES, _PILOT_FINDS = 3000, 4
_NO_CLASSES = np.empty(0, np.int32)

_Work = TypeVar("_Work")


def matchings(board: Board, member: Array, budget: float) -> Completions:
    """Return the matchings of a board that has this one. Its blocks are independent."""
    blocks = functools.cache(lambda: list(_blocks(board, member)))

    def total() -> int:
        counts = _cheapest(_counts, lambda graph: graph.total, blocks(), budget, "counting")
        return math.prod(count() for count in counts)

    samplers = functools.partial(_draws, budget=budget)
    draws = functools.cache(
        lambda: _cheapest(samplers, lambda graph: graph.draw, blocks(), budget, "sampling")
    )

    def draw(rows: Array, state: State) -> None:
        parts = zip(blocks(), draws(), strict=True)
        rows[:] = member
        for (places, values, _), draw_block in parts:
            drawn = empty_rows(len(rows), len(places))
            draw_block(drawn, state)
            rows[:, places] = values[drawn]

    return Completions(total, draw)


def ranking_table(board: Board, member: Array, budget: float) -> FrontierTable:
    """Return the table in the positions' own order, without entries that no member has."""
    positions, values = block_numbers(board, member)
    table = FrontierTable(board & (positions[:, None] == values))
    if table.steps > budget:
        raise _past_budget("ranking", len(board))
    return table


class _Block(NamedTuple):
    places: NDArray[np.intp]
    values: Array
    board: Board


def _blocks(board: Board, member: Array) -> Iterator[_Block]:
    numbers = block_numbers(board, member)[0]
    for number in np.flatnonzero(np.bincount(numbers) > 1):
        places = np.flatnonzero(numbers == number)
        values = np.sort(member[places])
        yield _Block(places, values, part_of(board, places, values))


def part_of(board: Board, places: NDArray[np.integer], values: NDArray[np.integer]) -> Board:
    """Return the board of these rising places and values."""
    return board if (len(places), len(values)) == board.shape else board[places].take(values, 1)


def _cheapest(
    methods: Callable[[Board], Iterator[Method[_Work]]],
    from_graph: Callable[[KindGraph], _Work],
    blocks: list[_Block],
    budget: float,
    doing: str,
) -> list[_Work]:
    chosen = []
    for block in blocks:
        found = []
        for method in methods(block.board):
            found.append(method)
            if method.steps <= _CHEAP:
                break
        best = min(found, key=lambda method: method.steps)
        if best.steps > _COSTLY:
            graph = kind_graph(block.board, min(best.steps, budget) / _GRAPH_SHARE)
            best = Method(graph.steps, from_graph(graph)) if graph.steps < best.steps else best
        chosen.append(best.work)
        if (budget := budget - best.steps) < 0:
            raise _past_budget(doing, len(block.board))
    return chosen


def _past_budget(doing: str, n: int) -> Undecided:
    task, reach, others = {
        "ranking": ("rank", 24, ". Counting and sampling may work too"),
        "counting": ("count exactly", 34, ". Sampling may work too"),
        "sampling": ("sample uniformly", 24, ""),
    }[doing]
    return Undecided(
        f"this matrix has a {n:,} by {n:,} part that is too large to {task}. Any matrix works up "
        f"to {reach} by {reach}, and so do narrow bands. {STILL_WORKS}{others}"
    )


def _counts(board: Board) -> Iterator[Method[Callable[[], int]]]:
    yield Method((permanent := Permanent(board)).steps, permanent.count)
    yield Method((table := FrontierTable(board)).steps, table.count)
    places, values = np.flatnonzero(~board.all(axis=1)), np.flatnonzero(~board.all(axis=0))
    if not len(places):
        yield Method(0, lambda: math.factorial(len(board)))
    banned = ~part_of(board, places, values)
    yield Method((rooks := RookCount(banned, len(board))).steps, rooks.count)
    yield Method((rooks := RookCount(banned[narrow_order(banned)], len(board))).steps, rooks.count)
    yield Method((table := FrontierTable(board[narrow_order(board)])).steps, table.count)


def _draws(board: Board, budget: float) -> Iterator[Method[Draw]]:
    yield Method((table := FrontierTable(board)).steps, table.draw)
    yield _shuffles(board, budget)
    order = narrow_order(board)
    table = FrontierTable(board[order])
    yield Method(table.steps, relabelled(table.draw, order, np.arange(len(board))))
    yield _huber_law(board, budget)


def _shuffles(board: Board, budget: float) -> Method[Draw]:
    n = len(board)

    def start(state: State) -> rejection.Sampler:
        choice, allowed = np.arange(n, dtype=np.int32), board.view(np.uint8)
        return rejection.Shuffles(choice, state, allowed, _NO_CLASSES, _NO_CLASSES)

    pilot, trials, finds = start(generator_state(0)), 0, 0.0
    while finds < _PILOT_FINDS and trials < _PILOT_SHUFFLES:
        trials, finds = trials + 1, finds + pilot.propose()
    steps = n * trials / finds if finds == _PILOT_FINDS else math.inf
    return Method(steps, by_rejection(start, n, budget))


def _huber_law(board: Board, budget: float) -> Method[Draw]:
    n = len(board)
    steps = board.sum() / 2 + n * n / 8
    weights = functools.cache(lambda: _balanced_weights(board))

    def start(state: State) -> rejection.Sampler:
        takers, row_factors, column_factors, row_sums = weights()
        bound, (choice, options) = huber_law.log_bound(row_sums), np.empty((2, n), np.int32)
        sampler = rejection.MatrixHuberLaw(choice, state, bound, np.empty(n))
        sampler.set_weights(takers, row_factors, column_factors, row_sums, np.empty(n), options)
        return sampler

    return Method(expected_steps(start, steps, budget), by_rejection(start, steps, budget))


def _balanced_weights(
    board: Board,
) -> tuple[NDArray[np.uint8], huber_law.Reals, huber_law.Reals, huber_law.Reals]:
    """Scale the columns by Sinkhorn's method, and then each row so that its largest weight is 1."""
    columns = np.ones(len(board))
    for _ in range(min(huber_law.MOST_SCALINGS, max(1, 3 * 10**8 // board.size))):
        rows = 1 / np.einsum("ij,j", board, columns)  # Unlike @, makes no copy in doubles.
        previous, columns = columns, 1 / np.einsum("i,ij", rows, board)
        if (np.log(columns / previous) ** 2).sum() < huber_law.SETTLED:
            break
    rows = 1 / np.broadcast_to(columns, board.shape).max(axis=1, initial=0, where=board)
    sums = np.einsum("ij,j", board, columns) * rows
    return np.ascontiguousarray(board.T).view(np.uint8), rows, columns, sums
