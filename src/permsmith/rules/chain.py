"""Draws that obey every rule but are not proved uniform: repair a random order, then mix it."""

import contextlib
import math

import numpy as np

from permsmith._core.errors import Undecided
from permsmith._core.progress import progress
from permsmith._kernels.chain import Chain
from permsmith.engine.arrays import Array, State
from permsmith.engine.design import linked
from permsmith.engine.graph import MAX_STEPS
from permsmith.rules.proposals import from_direct
from permsmith.rules.ruleset import RuleSet
from permsmith.rules.search import Search
from permsmith.rules.sorting import random_orders

_PIECE = 1 << 22  # Steps between two chances for Ctrl-C.
_FIRST_REPAIR = 10**6  # Steps. Each new start gets twice as many.
_LONGEST_DIRECT = 10**7  # Steps for drawing a start.
_MIXING_STEPS = 2 * 10**7  # The most for each half of the mixing, or 2,000 for each entry.
_CHANGES = 4  # Times m log m, for m open places. A free shuffle needs half of m log m swaps.


class ChainSampler:
    """Each row has a start of its own, so the rows are independent."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules, self._designs = rules, list(rules.designs.values())
        self._renames = any(design.machine().reads_prefix for design in self._designs)
        # A rule about the whole order is hard to repair, so the start obeys one if it can.
        self._starts = [
            from_direct(rules, constraint, direct)
            for constraint, design in rules.designs.items()
            if not design.machine().is_local and (direct := constraint.direct(rules.pins))
        ]

    def draw(self, rows: Array, state: State) -> None:
        with progress("drawing", len(rows), "orders") as advance:
            for row in rows:
                chain = self._valid_start(row, state)
                self._mix(chain)
                while not len(self._rules.passing(row[None], self._rules.designs)):
                    if chain.work > MAX_STEPS / 4:
                        raise self._none_found()
                    self._mix(chain)
                advance(1)

    def _valid_start(self, row: Array, state: State) -> Chain:
        """Repair random starts, and search by turns, which can also prove that there is none."""
        rules, effort = self._rules, _FIRST_REPAIR + 1000 * self._rules.n
        machine = linked(self._designs, rules.n)
        chain = Chain(machine, row, rules.open_places, self._renames, state)
        search = None
        while chain.work < MAX_STEPS / 2:
            row[:] = self._random_start(state)
            stop = min(chain.work + effort, MAX_STEPS / 2)
            while chain.work < stop:
                if chain.repair(int(min(stop - chain.work, _PIECE)) + 1):
                    return chain
            search = search or Search(rules, self._unpinned_at_random(state))
            with contextlib.suppress(Undecided):
                if not len(found := search.next_orders(until=search.steps + effort / 4)):
                    raise rules.infeasible()
                row[:] = found[0]
                return chain
            effort *= 2
        raise self._none_found()

    def _random_start(self, state: State) -> Array:
        for start in self._starts:
            with contextlib.suppress(Undecided):
                spent, effort = 0.0, 0
                while spent < _LONGEST_DIRECT and start.prepare(_LONGEST_DIRECT):
                    rows, work = start.propose(effort, state)
                    if len(rows):
                        return np.asarray(rows[0])
                    spent, effort = spent + work, int(spent)
        row = self._rules.pins.copy()
        row[self._rules.open_places] = self._unpinned_at_random(state)
        return row

    def _unpinned_at_random(self, state: State) -> Array:
        unpinned = self._rules.unpinned
        return unpinned[random_orders(1, len(unpinned), state).ravel()]

    def _mix(self, chain: Chain) -> None:
        """Find how many moves make enough changes, and then try as many again.

        To stop at a number of changes would favour the orders that are easy to change.
        """
        size = len(self._rules.open_places)
        wanted = _CHANGES * size * math.log(size + 8) if size > 1 else 0
        stop = chain.work + min(max(_MIXING_STEPS, 2000 * size), MAX_STEPS / 4)
        moves = changes = 0
        while changes < wanted and chain.work < stop:
            tried, changed = chain.mix(int(wanted), _PIECE)
            moves, changes = moves + tried, changes + changed
        while moves:
            moves -= chain.mix(moves, _PIECE)[0]

    def _none_found(self) -> Undecided:
        return self._rules.undecided(
            "no valid order was found in the work allowed",
            "There may be none. Try looser rules, or fewer of them",
        )
