"""Finding a board's perfect matchings, and choosing how to count and draw them."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Undecided
from permsmith._kernels import matchings as kernel
from permsmith._kernels import rejection
from permsmith.engine import arrays, methods
from permsmith.engine.arrays import Array, Board, Completions, Draw, Reals, State, relabelled
from permsmith.engine.boards.table import FrontierTable, Permanent, RookCount, narrow_order
from permsmith.engine.constraints import of_matrix
from permsmith.engine.graph import Graph
from permsmith.engine.methods import Method, Plan, as_method, lazy, priced

_CHEAP = 4e6  # Steps for which no other method is looked for.
_GRAPH_SETUP = 1e8  # Only growing the state graph shows its size, so it is tried last.
_STEPS_A_PLACE = 4
_PILOT_SHUFFLES = 24_000
_NO_CLASSES = np.empty(0, np.int32)

_Work = TypeVar("_Work")
_Block = tuple[NDArray[np.intp], Array, Board]  # Its places, its values, and its part of the board.


class BipartiteGraph:
    """A board as the kernel searches it, in O(n^3 / 64) at worst and O(n^2) on most boards."""

    def __init__(self, board: Board) -> None:
        n = len(board)
        self.board, words = np.ascontiguousarray(board), n // 64 + 1
        takers = np.zeros((n, 8 * words), np.uint8)
        takers[:, : (n + 7) // 8] = np.packbits(self.board, axis=0, bitorder="little").T
        self._takers = takers.view("<u8").astype(np.uint64, copy=False)
        is_used = self._takers != 0
        ends = is_used.argmax(axis=1), words - is_used[:, ::-1].argmax(axis=1)
        self._spans = np.stack(ends, axis=1).astype(np.int32)

    def at(self, member: Array) -> kernel.Matching:
        """Return a matching that changes `member` in place."""
        return kernel.Matching(self.board.view(np.uint8), self._takers, self._spans, member)

    def match(self) -> tuple[Array, Array]:
        """Return any member. If there is none, return also values that too few positions allow."""
        member = np.full(len(self.board), -1, np.int32)
        return member, self.at(member).match_all()


def hall_violator(board: Board) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """Return positions and the fewer values that they allow, for a board with no matching."""
    positions = np.sort(BipartiteGraph(board.T).match()[1])
    return positions, np.flatnonzero(board[positions].any(axis=0))


def block_numbers(board: Board, member: Array) -> tuple[Array, Array]:
    """Return the block of each position and of each value. Every member stays within blocks."""
    position_of = np.argsort(member).astype(np.int32)
    blocks = kernel.number_blocks(board.view(np.uint8), position_of)
    return blocks, blocks[position_of]


def matchings(board: Board, member: Array, budget: float) -> Completions:
    """Return the matchings of a board that has this one. Its blocks are independent."""
    blocks = functools.cache(lambda: list(_blocks(board, member)))

    def total() -> int:
        counts = _cheapest(_counts, blocks(), budget, "counting")
        return math.prod(count() for count in counts)

    samplers = functools.partial(_draws, budget=budget)
    draws = functools.cache(lambda: _cheapest(samplers, blocks(), budget, "sampling"))

    def draw(rows: Array, state: State) -> None:
        parts = zip(blocks(), draws(), strict=True)
        rows[:] = member
        for (places, values, _), draw_block in parts:
            drawn = arrays.empty_rows(len(rows), len(places))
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


def _blocks(board: Board, member: Array) -> Iterator[_Block]:
    numbers = block_numbers(board, member)[0]
    for number in np.flatnonzero(np.bincount(numbers) > 1):
        places = np.flatnonzero(numbers == number)
        values = np.sort(member[places])
        yield places, values, part_of(board, places, values)


def part_of(board: Board, places: NDArray[np.integer], values: NDArray[np.integer]) -> Board:
    """Return the board of these rising places and values."""
    return board if (len(places), len(values)) == board.shape else board[places].take(values, 1)


def _cheapest(
    offers: Callable[[Board], list[Method[_Work]]], blocks: list[_Block], budget: float, doing: str
) -> list[_Work]:
    chosen = []
    for _, _, board in blocks:
        plan = methods.cheapest(offers(board), 1 + budget / methods.PATIENCE, unavoidable=_CHEAP)
        if not plan or (budget := budget - plan.steps) < 0:
            raise _past_budget(doing, len(board))
        chosen.append(plan.work)
    return chosen


def _past_budget(doing: str, n: int) -> Undecided:
    task, reach, others = {
        "ranking": ("rank", 24, ". Counting and sampling may work too"),
        "counting": ("count exactly", 34, ". Sampling may work too"),
        "sampling": ("sample uniformly", 24, ""),
    }[doing]
    return Undecided(
        f"this matrix has a {n:,} by {n:,} part that is too large to {task}. Any matrix works up "
        f"to {reach} by {reach}, and so do narrow bands. {methods.STILL_WORKS}{others}"
    )


def _counts(board: Board) -> list[Method[Callable[[], int]]]:
    def by(counter: Permanent | FrontierTable | RookCount) -> Method[Callable[[], int]]:
        return priced(counter.steps, counter.count)

    def by_graph(board: Board) -> Method[Callable[[], int]]:
        graph = _graph_by_rows(board)[0]
        return _once_grown(graph, functools.partial(graph.count, math.inf))

    places, values = np.flatnonzero(~board.all(axis=1)), np.flatnonzero(~board.all(axis=0))
    if not len(places):
        return [priced(0, lambda: math.factorial(len(board)))]
    banned = functools.cache(lambda: ~part_of(board, places, values))
    return [
        lazy(lambda: by(Permanent(board))),
        lazy(lambda: by(FrontierTable(board))),
        lazy(lambda: by(RookCount(banned(), len(board)))),
        lazy(lambda: by(RookCount(banned()[narrow_order(banned())], len(board)))),
        lazy(lambda: by(FrontierTable(board[narrow_order(board)]))),
        lazy(lambda: by_graph(board), _GRAPH_SETUP),
        lazy(lambda: by_graph(board.T), _GRAPH_SETUP),
    ]


def _draws(board: Board, budget: float) -> list[Method[Draw]]:
    everything = np.arange(len(board))

    def by_narrow_table() -> Method[Draw]:
        table = FrontierTable(board[order := narrow_order(board)])
        return priced(table.steps, relabelled(table.draw, order, everything))

    def by_graph(inverted: bool) -> Method[Draw]:
        graph, order = _graph_by_rows(board.T if inverted else board)

        def draw(rows: Array, state: State) -> None:
            relabelled(graph.draw, order, everything)(rows, state)
            if inverted:
                rows[:] = rows.argsort(axis=1)

        return _once_grown(graph, draw)

    return [
        priced((table := FrontierTable(board)).steps, table.draw),
        _shuffles(board),
        lazy(by_narrow_table),
        lazy(lambda: _huber_law(board, budget)),
        lazy(lambda: by_graph(inverted=False), _GRAPH_SETUP),
        lazy(lambda: by_graph(inverted=True), _GRAPH_SETUP),
    ]


def _graph_by_rows(board: Board) -> tuple[Graph, NDArray[np.intp]]:
    """Return the state graph, and the order in which it takes the rows: the strictest first.

    Values are alike from a position on if all later positions treat them alike. So a board with a
    few kinds of row or column has few states, and so has one in which each row allows all that the
    row before it does.
    """
    order = np.lexsort((of_matrix(board.T).labels, board.sum(axis=1)))
    return Graph([of_matrix(board[order])], np.full(len(board), OPEN, np.int32)), order


def _once_grown(graph: Graph, work: _Work) -> Method[_Work]:
    return lambda allowance: Plan(graph.steps, work) if graph.grow(allowance / 2) else None


def _shuffles(board: Board) -> Method[Draw]:
    n = len(board)
    start = functools.partial(rejection.Shuffles, board.view(np.uint8), _NO_CLASSES, _NO_CLASSES)
    shuffles = as_method(start, n, _STEPS_A_PLACE * n)
    return lambda allowance: shuffles(_PILOT_SHUFFLES * _STEPS_A_PLACE * n)


def _huber_law(board: Board, budget: float) -> Method[Draw]:
    n = len(board)
    steps = 2 * board.sum() + n * n / 2
    weights = functools.cache(lambda: _balanced_weights(board))

    def start(state: State) -> rejection.Sampler:
        return rejection.MatrixHuberLaw(*weights(), state)

    return priced(*as_method(start, n, steps).plan(methods.expected_steps(start, steps, budget)))


def _balanced_weights(board: Board) -> tuple[NDArray[np.uint8], list[Reals], float]:
    """Scale the columns by Sinkhorn's method, and then each row so that its largest weight is 1."""
    columns = np.ones(len(board))
    for _ in range(min(methods.MAX_SCALINGS, max(1, 3 * 10**8 // board.size))):
        rows = 1 / np.einsum("ij,j", board, columns)  # Unlike @, makes no copy in doubles.
        previous, columns = columns, 1 / np.einsum("i,ij", rows, board)
        if (np.log(columns / previous) ** 2).sum() < methods.SETTLED:
            break
    rows = 1 / np.broadcast_to(columns, board.shape).max(axis=1, initial=0, where=board)
    sums = np.einsum("ij,j", board, columns) * rows
    by_column = np.ascontiguousarray(board.T).view(np.uint8)
    return by_column, [rows, columns, sums], methods.log_bound(sums)
