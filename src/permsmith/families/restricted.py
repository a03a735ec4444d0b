"""Permutations with a matrix of allowed positions."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible, InvalidInput, plural
from permsmith._core.flaws import Flaw, Kind
from permsmith._core.lexicographic import ANY, Placement
from permsmith._kernels.permanents import glynn
from permsmith.engine.arrays import Array, Board, Completions, unused_values
from permsmith.engine.boards import methods
from permsmith.engine.boards.methods import BipartiteGraph, hall_violator
from permsmith.engine.boards.table import FrontierTable, as_integer, as_words
from permsmith.engine.constraints import Constraint, of_matrix
from permsmith.engine.methods import MAX_SURE_STEPS
from permsmith.families.family import Family, Walker, cached

MAX_SIZE = 10_000
_MAX_SMALL = 16  # The most rows that `glynn` takes.

_MASKED = "allowed must hold truth values, but some are masked"
_BANNED = Kind("position {p[0]} holds {v[0]}, which is not allowed there")
_NO_VALUE = Kind("no value is left that is allowed at position {p[0]}")
_CROWDED = Kind("{f[0]} ({positions}) compete for only {f[1]} ({values})")


class Restricted(Family):
    """The permutations that use only the allowed entries of a matrix, in lexicographic order.

    That is, `allowed[i][p[i]]` is true for every i. If you shuffle with `items[p]`, the rows of the
    matrix are places and its columns are items: write `allowed[place][item]`.

    `allowed` is an n by n matrix of True and False, or of 1 and 0, with at most 10,000 rows. It may
    be a list of rows, an array, a DataFrame or a SciPy sparse matrix.

    Completing, repairing and stepping take O(n^3 / 64) at worst. Counting is hard in general. It
    works for any 34 open positions, and for more if the matrix is a narrow band, has few bans, or
    has few different rows. Ranks work for n up to 24, and for narrow bands. `sample` also works for
    large dense matrices, where it is uniform up to floating-point rounding. Other work raises
    Undecided.

    >>> near = [[abs(i - j) <= 2 for j in range(6)] for i in range(6)]
    >>> Restricted(near).count()
    73
    """

    _knows_if_empty = True

    def __init__(self, allowed: ArrayLike) -> None:
        self._board = read_board(allowed)
        super().__init__(len(self._board))

    def _parameters(self) -> tuple[object, ...]:
        return (self._board,)

    @cached
    def _graph(self) -> BipartiteGraph:
        return BipartiteGraph(self._board)

    @cached
    def _mirrored_graph(self) -> BipartiteGraph:
        """With the values in falling order, so that the next member is the previous."""
        return BipartiteGraph(self._board[:, ::-1])

    @cached
    def _any_member(self) -> Array:
        """It has open positions if the family is empty."""
        return self._graph().match()[0]

    @cached
    def _why_empty(self) -> Flaw | None:
        everything = np.arange(self.n)
        return self._crowding(everything, everything) if OPEN in self._any_member() else None

    def _crowding(self, places: NDArray[np.intp], values: NDArray[np.intp]) -> Flaw:
        rows, columns = hall_violator(methods.part_of(self._board, places, values))
        counts = plural(len(rows), "position"), plural(len(columns), "value")
        kind = _CROWDED if len(columns) else _NO_VALUE
        return Flaw(kind, tuple(places[rows].tolist()), tuple(values[columns].tolist()), counts)

    def _flaw(self, values: Array) -> Flaw | None:
        """This also takes open positions."""
        if flaw := Placement(values.data, ANY).flaw():
            return flaw
        is_banned = ~self._board[np.arange(self.n), values] & (values != OPEN)
        if not is_banned.any():
            return None
        position = int(np.argmax(is_banned))
        return Flaw(_BANNED, (position,), (int(values[position]),))

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        return np.asarray(self._board[np.arange(self.n), rows].all(axis=1))

    def _open_part(
        self, given: Array
    ) -> tuple[NDArray[np.intp], NDArray[np.intp], BipartiteGraph, Array]:
        """The open positions, the free values, their graph and a matching of it."""
        if flaw := self._flaw(given):
            raise Infeasible(flaw)
        places, values = np.flatnonzero(given == OPEN), unused_values(given)
        if len(places) == self.n:
            return places, values, self._graph(), self._any_member().copy()
        graph = BipartiteGraph(methods.part_of(self._board, places, values))
        if OPEN in (member := graph.match()[0]):
            raise Infeasible(self._crowding(places, values))
        return places, values, graph, member

    def _complete(self, given: Array) -> None:
        places, values, graph, member = self._open_part(given)
        graph.at(member).minimize(0)
        given[places] = values[member]

    def _repair(self, values: Array) -> None:
        wanted = values.copy()
        values[:] = self._any_member()
        matching = self._graph().at(values)
        matching.minimize(matching.keep_beginning(wanted))

    def _last(self) -> Array:
        mirrored = self.n - 1 - self._any_member()
        self._mirrored_graph().at(mirrored).minimize(0)
        return self.n - 1 - mirrored

    def _walker(self, values: Array) -> Walker:
        self._refuse_non_member(values)
        forward = self._graph().at(values)

        def step(back: bool) -> bool:
            if not back:
                return forward.step()
            mirrored = self.n - 1 - values
            moved = self._mirrored_graph().at(mirrored).step()
            values[:] = self.n - 1 - mirrored
            return moved

        return Walker(step, forward.list_rows)

    def _completions(self, given: Array | None) -> Completions:
        if given is None:
            return methods.matchings(self._board, self._any_member(), MAX_SURE_STEPS)
        places, values, graph, member = self._open_part(given)
        return methods.matchings(graph.board, member, MAX_SURE_STEPS).placed(given, places, values)

    def _count(self, pins: Array | None) -> int:
        """A small matrix is counted sooner than a method could be chosen."""
        if pins is None and self.n <= _MAX_SMALL:
            return glynn(self._board.view(np.uint8))
        return super()._count(pins)

    def _machine(self, pins: Array) -> Constraint:
        return of_matrix(self._board)

    @cached
    def _table(self) -> FrontierTable:
        return methods.ranking_table(self._board, self._any_member(), MAX_SURE_STEPS)

    def _small_ranker(self) -> None:
        """The table serves instead. It is priced here, before anything is counted."""
        if self.n and self:
            self._table()

    def _rank(self, member: Array) -> int:
        return as_integer(self._table().rank(member[None])[0])

    def _unrank(self, rank: int) -> Array:
        member = np.empty(self.n, np.int32)
        self._table().unrank(as_words(rank)[None], member[None])
        return member

    def _rank_rows(self, rows: Array, ranks: NDArray[np.int64]) -> None:
        held = self.contains_rows(rows)
        ranks[held] = self._table().rank(rows[held])[:, 0] if self.n else 0

    def _unrank_rows(self, ranks: NDArray[np.int64], rows: Array) -> None:
        if self.n:
            self._table().unrank(ranks.view(np.uint64)[:, None], rows)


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
