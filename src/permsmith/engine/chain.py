"""Draws that obey every rule but are not proved uniform: repair a random order, then mix it.

The chain favours no order, but it may be slow to forget its start, or never do so. So a few chains
with a seed of their own are watched first, for ever longer periods. They have mixed when a period
leaves no trace of where each one was, and they do not all drift the same way. If that does not
happen within the budget, nothing is drawn.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Undecided
from permsmith._core.progress import progress, tracked
from permsmith._kernels.chain import Chain
from permsmith.engine.arrays import Array, Draw, State, empty_rows, generator_state
from permsmith.engine.constraints import FREE, Constraint, Scope, linked, no_order, passing
from permsmith.engine.methods import MAX_STEPS
from permsmith.engine.search import Search

_PIECE = 1 << 22  # Steps between two chances for Ctrl-C.
_FIRST_REPAIR = 10**6  # Steps. Each new start gets twice as many.
_STEPS_AN_ENTRY = 4000  # The budget of very long orders.
_WATCHED, _WATCHED_ENTRIES = (2, 16), 800  # Short orders show less, so more of them are watched.
_MAX_TRACE = np.array([0.15, 0.3])  # For each of two distances. The second is noisy.
_SAFETY = 5  # A draw takes at least so many times the period that left no trace.


class ChainSampler:
    """Each row has a start of its own, so the rows are independent."""

    def __init__(
        self,
        constraints: Sequence[Constraint],
        pins: Array,
        start: Draw,
        search: Callable[[State], Search],
    ) -> None:
        self._constraints, self._pins, self._start, self._search = constraints, pins, start, search
        self._machines = [each for each in constraints if each.build]
        self._filters = [each for each in constraints if not each.build]
        self._places = np.flatnonzero(pins == OPEN).astype(np.int32)
        self._budget = max(MAX_STEPS / 2, _STEPS_AN_ENTRY * len(pins))
        groups = [each.labels for each in self._machines if each.scope is Scope.GROUPS]
        self._groups = np.array(groups, np.int32).reshape(-1, len(pins))
        self._renames = not all(each.machine().forgets for each in self._machines)

    def draw(self, rows: Array, state: State) -> None:
        moves = self._moves
        for row in tracked(rows, "drawing", len(rows), "orders"):
            _mix(chain := self._valid_start(row, state, self._budget), moves)
            while not len(passing(self._filters, row[None])):
                if chain.work > self._budget / 2:
                    raise _none_found()
                _mix(chain, moves)

    @functools.cached_property
    def _moves(self) -> int:
        """The moves for one draw. A fixed number favours no order, as a rule for stopping could."""
        n, state = len(self._pins), generator_state(0)
        rows = empty_rows(int(np.clip(_WATCHED_ENTRIES // n, *_WATCHED)), n)
        chains = [self._valid_start(row, state, self._budget / 2) for row in rows]
        labellings: list[Array] = [
            np.arange(1, n + 1, dtype=np.int32),
            *(each.labels for each in self._machines),
        ]
        has_mixed, spent, period = np.zeros((len(labellings), 2), bool), 0, len(self._places)
        with progress("mixing", None, "moves") as advance:
            while not has_mixed.all():
                if 2 * spent > self._budget:
                    raise Undecided("no way was found to mix the valid orders well")
                earlier, period = rows.copy(), 2 * period
                spent += sum(_mix(chain, period) for chain in chains)
                has_mixed |= [_has_no_trace(labels[earlier], labels[rows]) for labels in labellings]
                advance(period)
        return int(period * max(_SAFETY, math.log(n) / 2))

    def _valid_start(self, row: Array, state: State, budget: float) -> Chain:
        """Repair random starts, and search by turns, which can also prove that there is none."""
        effort, machine = _FIRST_REPAIR + 1000 * len(row), linked(self._machines, len(row))
        chain = Chain(machine, row, self._places, self._groups, self._renames, state)
        search = None
        while chain.work < budget:
            self._start(row[None], state)
            stop = min(chain.work + effort, budget)
            while chain.work < stop:
                if chain.repair(int(min(stop - chain.work, _PIECE)) + 1):
                    return chain
            search = search or self._search(state)
            with contextlib.suppress(Undecided):
                if not len(found := search.next_orders(until=search.steps + effort / 4)):
                    raise no_order(self._constraints, self._pins)
                row[:] = found[0]
                return chain
            effort *= 2
        raise _none_found()


def _mix(chain: Chain, moves: int) -> int:
    """Try so many moves, and return the steps that they took."""
    before = chain.work
    while moves:
        moves -= chain.mix(moves, _PIECE)
    return chain.work - before


def _has_no_trace(earlier: Array, later: Array) -> NDArray[np.bool]:
    """Compare by the places whose labels differ, and by how far each label's entries have moved."""
    seen, chains = np.concatenate([earlier, later]), len(later)
    places = seen.argsort(kind="stable")[:, np.count_nonzero(seen[0] == FREE) % seen.shape[1] :]
    differing = [np.count_nonzero(seen != row, axis=1) for row in seen]
    moved = [np.square(places - row, dtype=float).sum(axis=1) for row in places]
    distances = np.reshape([differing, moved], (2, 2, chains, 2, chains)).swapaxes(2, 3)
    is_other = ~np.eye(chains, dtype=bool)
    apart, own = distances[..., is_other].mean(axis=-1), distances[:, 0, 1, ~is_other].mean(axis=-1)
    spread, across = (apart[:, 0, 0] + apart[:, 1, 1]) / 2, apart[:, 0, 1]
    return np.asarray(np.maximum(across - own, across - spread) <= _MAX_TRACE * spread)


def _none_found() -> Undecided:
    return Undecided("no valid order was found in the work allowed")
