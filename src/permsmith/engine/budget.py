"""What a method costs, and the limit on that. A step takes 10 to 40 ns."""

import math
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from permsmith._core.errors import Undecided
from permsmith._kernels import rejection
from permsmith.engine.arrays import Array, Draw, State, generator_state

MAX_STEPS = 2e9  # Expected for one count, or for one row of a sample.
# A row gives up after this many budgets. That stops a wrong estimate, and hardly ever a right one.
OVERRUN = 10
STILL_WORKS = "You can still check, complete, repair, step through and list the members"

_PILOT_STEPS = 2e7
_PILOT_TRIALS = 2, 200

_Work = TypeVar("_Work")

StartSampler: TypeAlias = Callable[[State], rejection.Sampler]


class Method(NamedTuple, Generic[_Work]):
    """Work that is yet to be done, and the steps that it is expected to take."""

    steps: float
    work: _Work


def by_rejection(start: StartSampler, trial_steps: float, budget: float) -> Draw:
    """Draw with a new sampler for each call, so that threads share nothing."""
    most_trials = math.ceil(OVERRUN * budget / trial_steps)

    def draw(rows: Array, state: State) -> None:
        if not start(state).draw_rows(rows, most_trials):
            raise too_slow_to_draw(rows.shape[1])

    return draw


def expected_steps(start: StartSampler, trial_steps: float, budget: float) -> float:
    """Estimate the work for one row, from a few trials.

    They have a seed of their own, so that the answer does not depend on the draw.
    """
    fewest, most = _PILOT_TRIALS
    if trial_steps * 20 > budget:
        return math.inf
    sampler = start(generator_state(0))
    trials = min(most, max(fewest, int(_PILOT_STEPS / trial_steps)))
    kept = sum(sampler.propose() for _ in range(trials))
    return trial_steps * trials / kept if kept else math.inf


def too_slow_to_draw(open_count: int) -> Undecided:
    return Undecided(
        f"drawing uniformly for these {open_count:,} open positions would take too long. "
        + STILL_WORKS
    )
