"""Draws that obey every rule but are not proved uniform: repair a random order, then mix it."""

import contextlib
import math
from collections.abc import Callable, Sequence

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Undecided
from permsmith._core.progress import progress
from permsmith._kernels import sampling
from permsmith._kernels.chain import Chain
from permsmith.engine.arrays import Array, Draw, State, empty_rows, unused_values
from permsmith.engine.constraints import Constraint, linked, no_order, passing
from permsmith.engine.methods import MAX_STEPS
from permsmith.engine.search import Search

_PIECE = 1 << 22  # Steps between two chances for Ctrl-C.
_FIRST_REPAIR = 10**6  # Steps. Each new start gets twice as many.
_MIXING_STEPS = 2 * 10**7  # The most for each half of the mixing, or 2,000 for each entry.
_CHANGES = 4  # Times m log m, for m open places. A free shuffle needs half of m log m swaps.


class ChainSampler:
    """Each row has a start of its own, so the rows are independent."""

    def __init__(
        self,
        constraints: Sequence[Constraint],
        pins: Array,
        start: Draw,
        search: Callable[[Array], Search],
    ) -> None:
        self._constraints, self._pins, self._start, self._search = constraints, pins, start, search
        self._machines = [each for each in constraints if each.build]
        self._filters = [each for each in constraints if not each.build]
        self._places = np.flatnonzero(pins == OPEN).astype(np.int32)
        self._renames = not all(each.machine().forgets for each in self._machines)

    def draw(self, rows: Array, state: State) -> None:
        with progress("drawing", len(rows), "orders") as advance:
            for row in rows:
                chain = self._valid_start(row, state)
                self._mix(chain)
                while not len(passing(self._filters, row[None])):
                    if chain.work > MAX_STEPS / 4:
                        raise self._none_found()
                    self._mix(chain)
                advance(1)

    def _valid_start(self, row: Array, state: State) -> Chain:
        """Repair random starts, and search by turns, which can also prove that there is none."""
        effort = _FIRST_REPAIR + 1000 * len(row)
        chain = Chain(linked(self._machines, len(row)), row, self._places, self._renames, state)
        search = None
        while chain.work < MAX_STEPS / 2:
            self._start(row[None], state)
            stop = min(chain.work + effort, MAX_STEPS / 2)
            while chain.work < stop:
                if chain.repair(int(min(stop - chain.work, _PIECE)) + 1):
                    return chain
            search = search or self._search(self._unpinned_at_random(state))
            with contextlib.suppress(Undecided):
                if not len(found := search.next_orders(until=search.steps + effort / 4)):
                    raise no_order(self._constraints, self._pins)
                row[:] = found[0]
                return chain
            effort *= 2
        raise self._none_found()

    def _unpinned_at_random(self, state: State) -> Array:
        sampling.shuffle_rows(order := empty_rows(1, len(self._places)), 0, state)
        return unused_values(self._pins)[order.ravel()].astype(np.int32)

    def _mix(self, chain: Chain) -> None:
        """Find how many moves make enough changes, and then try as many again.

        To stop at a number of changes would favour the orders that are easy to change.
        """
        size = len(self._places)
        wanted = _CHANGES * size * math.log(size + 8) if size > 1 else 0
        stop = chain.work + min(max(_MIXING_STEPS, 2000 * size), MAX_STEPS / 4)
        moves = changes = 0
        while changes < wanted and chain.work < stop:
            tried, changed = chain.mix(int(wanted), _PIECE)
            moves, changes = moves + tried, changes + changed
        while moves:
            moves -= chain.mix(moves, _PIECE)[0]

    def _none_found(self) -> Undecided:
        return Undecided("no valid order was found in the work allowed")
