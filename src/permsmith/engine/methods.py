"""Methods with a price, the one budget, the chooser, and the rejection loop.

Work is counted in steps of about 5 ns, never in seconds. Trials have a seed of their own. So the
choice of a method depends neither on the machine nor on the draw, and cannot bias it.
"""

import contextlib
import functools
import itertools
import math
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import Undecided
from permsmith._core.progress import progress
from permsmith._core.threads import map_chunks
from permsmith._kernels import rejection
from permsmith.engine.arrays import Array, Draw, Reals, State, empty_rows, generator_state

MAX_STEPS = 1e9  # For work that may end as Undecided.
PATIENCE = 8  # Work that is sure to succeed may take so many times as long.
MAX_SURE_STEPS = PATIENCE * MAX_STEPS
STILL_WORKS = "You can still check, complete, repair, step through and list the members"

_FIRST_ALLOWANCE = 1e5
_TRIALS_SHARE = 8  # One part in so many of an allowance goes to a method's trials.
_ENOUGH_FINDS = 16
_SMALLEST_CHUNK, _CHUNK = 2000, 500_000  # Steps between two chances for Ctrl-C.
_WORTH_THREADS, _FEW_ROWS = 16 * _CHUNK, 3  # Threads run ahead, and waste what is not needed.
_OVERRUN = 20  # Times a row's price. That stops a wrong estimate, and hardly ever a right one.

_Work = TypeVar("_Work")
StartSampler: TypeAlias = Callable[[State], rejection.Sampler]

# For the samplers of `_kernels/rejection.py`. Sinkhorn's scaling sets only the speed.
MAX_SCALINGS = 200
SETTLED = 1e-3  # The sum of the squared changes in the logarithms of the weights.

_FEWEST_TRIALS = 8  # To make a sampler can cost as much as one trial.
_PILOT_STEPS = 8e7
_PILOT_TRIALS = 2, 200


class Plan(NamedTuple, Generic[_Work]):
    """Work that is ready to be done, and its price: the steps for one count, or for one row."""

    steps: float
    work: _Work


# A method may use an allowance of steps to get ready. It returns None if that is too few.
Method: TypeAlias = Callable[[float], Plan[_Work] | None]
# Given the most rows wanted and about how many steps to use, it returns rows and the steps used.
Propose: TypeAlias = Callable[[int, float, State], tuple[Array, float]]


def priced(steps: float, work: _Work) -> Method[_Work]:
    """Return a method whose price is known."""
    return lambda allowance: Plan(steps, work) if steps < math.inf else None


def lazy(make: Callable[[], Method[_Work] | None], setup: float = 0) -> Method[_Work]:
    """Return a method that is made only when the allowance covers its `setup`, and only once."""
    made = functools.cache(make)
    return lambda allowance: (
        method(allowance) if setup <= allowance and (method := made()) else None
    )


def cheapest(
    methods: Sequence[Method[_Work]], most: float, uses: int = 1, unavoidable: float = 0
) -> Plan[_Work] | None:
    """Return the plan with the lowest price, or None if no method gets ready in `most` steps.

    All get a small allowance, and then twice as much, until a better plan could not save what
    the search for it costs. No plan is much cheaper than `unavoidable`.
    """
    best, plans = None, dict[Method[_Work], Plan[_Work]]()
    doublings = max(0, int(math.log2(most / _FIRST_ALLOWANCE)))
    for halvings, method in itertools.product(range(doublings, -1, -1), methods):
        allowance = most / 2**halvings
        if plan := method(allowance):
            plans[method] = plan  # A larger allowance gives a better estimate.
            best = min(plans.values(), key=lambda plan: plan.steps)
        if best and (best.steps - unavoidable) * uses <= allowance:
            break
    return best


class Rejection:
    """A method that keeps some of the uniform rows of `propose`, so those are uniform too.

    `propose` may run in several threads, and `keep` only in the caller's. One try takes at least
    `try_steps`. Trials find the price, unless the caller knows it and asks for `plan`.
    """

    def __init__(
        self, propose: Propose, try_steps: float, keep: Callable[[Array], Array] = lambda rows: rows
    ) -> None:
        self._propose, self._try_steps, self._keep = propose, try_steps, keep
        self._tallies = [(0.0, 0)]  # Steps and finds, after each batch of trials.
        self._lock = threading.Lock()

    def __call__(self, allowance: float) -> Plan[Draw] | None:
        if self._try_steps > allowance:
            return None
        with self._lock:
            for steps, finds in self._trials():
                if finds >= _ENOUGH_FINDS or steps * _TRIALS_SHARE >= allowance:
                    break
        return self.plan(steps / (finds - 0.5)) if finds else None  # A few finds may be luck.

    def plan(self, steps: float) -> Plan[Draw]:
        return Plan(steps, functools.partial(self._draw, steps))

    def _trials(self) -> Iterator[tuple[float, int]]:
        yield from self._tallies
        while True:
            steps, finds = self._tallies[-1]
            effort = min(max(steps, _SMALLEST_CHUNK), _CHUNK)
            try:
                rows, used = self._propose(sys.maxsize, effort, generator_state(len(self._tallies)))
            except Undecided:  # What it proposes from is itself past the budget.
                self._tallies.append((math.inf, 0))
            else:
                self._tallies.append((steps + used, finds + len(self._keep(rows))))
            yield self._tallies[-1]

    def _draw(self, price: float, rows: Array, state: State) -> None:
        filled, barren = 0, 0.0

        def propose(state: State, wanted: int) -> tuple[Array, float]:
            return self._propose(wanted, min(price * (wanted + 1), _CHUNK), state)

        is_long = len(rows) > _FEW_ROWS and price * len(rows) > _WORTH_THREADS
        if not is_long or self._try_steps > _WORTH_THREADS / 2:
            batches = (propose(state, len(rows) - filled) for _ in itertools.count())
        else:
            key = state.tolist()
            state[:] = generator_state(key)
            batches = map_chunks(
                lambda chunk: propose(generator_state([chunk + 1, *key]), len(rows)), sys.maxsize
            )
        with (
            contextlib.closing(batches),
            progress("drawing", len(rows), "orders") as advance,
        ):
            for batch, steps in batches:
                found = self._keep(batch)[: len(rows) - filled]
                rows[filled : filled + len(found)] = found
                advance(len(found))
                if (filled := filled + len(found)) == len(rows):
                    return
                barren = 0 if len(found) else barren + steps
                if barren > max(MAX_STEPS, _OVERRUN * price):
                    break
        raise too_slow_to_draw(rows.shape[1])


def too_slow_to_draw(open_count: int) -> Undecided:
    return Undecided(
        f"drawing uniformly for these {open_count:,} open positions would take too long. "
        + STILL_WORKS
    )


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
