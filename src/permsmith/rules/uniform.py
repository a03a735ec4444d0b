"""Exactly uniform draws: take the cheapest proposal, and reject by the other constraints.

Which one is cheapest is not known in advance. So all get a small budget, and then twice as
much, until one is good enough for the rows that are wanted. These trials have a seed of their
own and count steps, not seconds. The choice never depends on the draw or on the machine.
"""

import contextlib
import functools
import math
from collections.abc import Iterator

from permsmith._core.errors import Undecided, option
from permsmith._core.progress import progress
from permsmith._core.threads import map_chunks
from permsmith.engine.arrays import Array, State, generator_state
from permsmith.engine.graph import MAX_STEPS
from permsmith.rules.proposals import Proposal, prepared_proposals, shuffles
from permsmith.rules.ruleset import RuleSet

_BUDGETS = [MAX_STEPS / 2**power for power in range(14, -1, -1)]
_CHEAP = _BUDGETS[8]  # About 0.15 s for each proposal.
_ENTRY_STEPS = 20  # No proposal is much cheaper than this for each entry.
_TRIALS_SHARE = 4  # One part in so many of a budget goes to trials.
_ENOUGH_FINDS, _FEWEST_FINDS = 16, 2
_SMALLEST_EFFORT, _LARGEST_EFFORT = 2000, 500_000
_OVERRUN = 200  # Times the expected work. That stops a wrong estimate, and no right one.


class _Trial:
    """A proposal, and how often its rows were valid."""

    def __init__(self, rules: RuleSet, proposal: Proposal) -> None:
        self._rules, self.proposal, self._state = rules, proposal, generator_state(0)
        self._tally = [(0.0, 0)]  # Steps and finds, after each batch.

    def row_steps(self, budget: float) -> float:
        """The expected work for one valid row, as far as this budget shows it."""
        if not self.proposal.prepare(budget):
            return math.inf
        for steps, finds in self._tallies():
            has_had_its_turn = steps * _TRIALS_SHARE >= budget
            if finds >= _ENOUGH_FINDS or (has_had_its_turn and finds >= _FEWEST_FINDS):
                return steps / finds
            if has_had_its_turn:
                break
        return math.inf

    def _tallies(self) -> Iterator[tuple[float, int]]:
        yield from self._tally
        while True:
            steps, finds = self._tally[-1]
            effort = int(min(max(steps, _SMALLEST_EFFORT), _LARGEST_EFFORT))
            try:
                rows, work = self.proposal.propose(effort, self._state)
            except Undecided:  # A family's own sampler is past its budget.
                self._tally.append((math.inf, 0))
            else:
                work += len(rows) * self._rules.checking_steps(self.proposal.obeyed)
                found = len(self._rules.passing(rows, self.proposal.obeyed))
                self._tally.append((steps + work, finds + found))
            yield self._tally[-1]


class UniformSampler:
    def __init__(self, rules: RuleSet) -> None:
        self._rules, self._shuffles = rules, _Trial(rules, shuffles(rules))

    @functools.cached_property
    def is_cheap(self) -> bool:
        """Whether a row takes well under a second. Raises Infeasible if that is found."""
        return self._cheapest(1, _CHEAP) is not None

    def draw(self, rows: Array, state: State) -> None:
        if not (chosen := self._cheapest(len(rows), MAX_STEPS)):
            raise self._too_rare()
        row_steps, proposal = chosen
        effort = int(min(row_steps * (len(rows) + 4), _LARGEST_EFFORT))
        chunks = math.ceil(_OVERRUN * row_steps * (len(rows) + 4) / effort)
        key = state.tolist()
        state[:] = generator_state(key)

        def propose(chunk: int) -> Array:
            return proposal.propose(effort, generator_state([chunk + 1, *key]))[0]

        filled = 0
        with (
            contextlib.closing(map_chunks(propose, chunks)) as batches,
            progress("drawing", len(rows), "orders") as advance,
        ):
            for batch in batches:
                found = self._rules.passing(batch, proposal.obeyed)[: len(rows) - filled]
                rows[filled : filled + len(found)] = found
                advance(len(found))
                if (filled := filled + len(found)) == len(rows):
                    return
        raise self._too_rare()

    def _cheapest(self, row_count: int, most: float) -> tuple[float, Proposal] | None:
        """The work for one row, and the proposal. None if no proposal is seen to work."""
        estimates: dict[_Trial, float] = {}
        unavoidable = _ENTRY_STEPS * self._rules.n
        with self._rules.lock:
            for budget, trial in self._turns(most):
                if trial.proposal.fewest_steps < min(estimates.values(), default=math.inf):
                    estimates[trial] = trial.row_steps(budget)
                if (min(estimates.values()) - unavoidable) * row_count <= budget:
                    break
        best = min(estimates, key=estimates.__getitem__)
        return (estimates[best], best.proposal) if estimates[best] < math.inf else None

    def _turns(self, most: float) -> Iterator[tuple[float, _Trial]]:
        for budget in _BUDGETS[: _BUDGETS.index(most) + 1]:
            yield budget, self._shuffles
            for trial in self._others:
                yield budget, trial

    @functools.cached_property
    def _others(self) -> list[_Trial]:
        """They are made only if plain shuffles are not good enough at once."""
        return [_Trial(self._rules, proposal) for proposal in prepared_proposals(self._rules)]

    def _too_rare(self) -> Undecided:
        return self._rules.undecided(
            "no exactly uniform method is fast enough",
            f"Try {option('exact=False', 'without --exact')}, for a draw with no proof",
        )
