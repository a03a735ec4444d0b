"""What boards and classes share to use the samplers of `_kernels/rejection.py`."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._kernels import rejection
from permsmith.engine.arrays import Array, Reals, State, empty_rows, generator_state
from permsmith.engine.methods import Rejection

StartSampler: TypeAlias = Callable[[State], rejection.Sampler]

# Sinkhorn's scaling sets only the speed.
MAX_SCALINGS = 200
SETTLED = 1e-3  # The sum of the squared changes in the logarithms of the weights.

_FEWEST_TRIALS = 8  # To make a sampler can cost as much as one trial.
_PILOT_STEPS = 8e7
_PILOT_TRIALS = 2, 200


def as_method(start: StartSampler, n: int, trial_steps: float) -> Rejection:
    """Each batch has a new sampler, so that threads share nothing."""

    def propose(most: int, effort: float, state: State) -> tuple[Array, float]:
        trials = int(effort // trial_steps) + _FEWEST_TRIALS
        rows = empty_rows(min(most, trials), n)
        filled, trials = start(state).draw_rows(rows, trials)
        return rows[:filled], trials * trial_steps

    return Rejection(propose, trial_steps)


def expected_steps(start: StartSampler, trial_steps: float, budget: float) -> float:
    """Estimate the work for one row from the chances of a few trials, which may all fail."""
    fewest, most = _PILOT_TRIALS
    if trial_steps * 20 > budget:
        return math.inf
    sampler = start(generator_state(0))
    trials = min(most, max(fewest, int(_PILOT_STEPS / trial_steps)))
    kept = sum(sampler.propose() for _ in range(trials))
    return trial_steps * trials / kept if kept else math.inf


def log_bound(row_sums: Reals, repeats: NDArray[np.integer] | int = 1) -> float:
    """Return the logarithm of Huber and Law's bound on the permanent."""
    sums, index = np.unique(row_sums, return_inverse=True)
    factors = np.array([math.log(rejection.h(r)) - 1 for r in sums.tolist()])
    return math.fsum(factors[index] * repeats)
