"""The search for a small input on which a program fails."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from permsmith.judge.run.messages import Limits, Verdict
from permsmith.judge.stress.pool import Pool, Trial
from permsmith.judge.stress.shrink import Shrinker
from permsmith.problems.protocol import Case, Problem

# Takes a label, the number of steps if known, and their unit. Gives a function that advances.
Progress: TypeAlias = Callable[
    [str, int | None, str], contextlib.AbstractContextManager[Callable[[int], object]]
]

_EXHAUSTIVE_SHARE, _RANDOM_SHARE = 0.6, 0.4
_LEAST_SHRINKING_SECONDS = 10.0


class Settings(NamedTuple):
    limits: Limits
    budget: float  # Seconds.
    seed: int
    jobs: int


class Findings(NamedTuple):
    runs: int
    exhaustive_n: int  # Every input up to this size passed; 0 if there is no such size.
    slowest: float  # CPU seconds of a run that passed.
    failure: Trial | None
    shrunk_from: int | None  # The size of the first failure, if the one above is another.


def stress(
    problem: Problem, command: Sequence[str], settings: Settings, progress: Progress
) -> Findings:
    """Try every small input, then random ones of growing size, then each shape at full size."""
    with Pool(problem, command, settings.jobs) as pool:
        search = _Search(problem, pool, settings, progress)
        first = failure = search.exhaustive()
        if not first and (first := search.random() or search.full_size()):
            with progress("shrinking", None, "runs") as advance:
                shrinker = Shrinker(problem, pool, settings.limits, first, advance)
                failure = shrinker.shrink(max(settings.budget, _LEAST_SHRINKING_SECONDS))
        shrunk_from = first.case.n if first and first is not failure else None
        return Findings(pool.runs, search.exhaustive_n, search.slowest, failure, shrunk_from)


class _Search:
    """The three stages. Each returns its first failure."""

    def __init__(
        self, problem: Problem, pool: Pool, settings: Settings, progress: Progress
    ) -> None:
        self._pool, self._settings = pool, settings
        self._progress = progress
        self._inputs = problem.inputs()
        self.exhaustive_n = 0
        self.slowest = 0.0

    def exhaustive(self) -> Trial | None:
        deadline = time.monotonic() + self._settings.budget * _EXHAUSTIVE_SHARE
        with self._progress("every small input", None, "runs") as advance:
            for n in self._inputs.sizes:
                inputs = self._inputs.every(n)
                in_time = inputs if n == self._inputs.sizes[0] else _until(deadline, inputs)
                if failure := self._first_failure(in_time, advance):
                    return failure
                if next(inputs, None) is not None:
                    break
                self.exhaustive_n = n
        return None

    def random(self) -> Trial | None:
        with self._progress("random inputs", None, "runs") as advance:
            return self._first_failure(self._random_inputs(), advance)

    def full_size(self) -> Trial | None:
        n, shapes = self._inputs.sizes[-1], self._inputs.shapes
        inputs = (self._inputs.generate(shape, n, self._settings.seed) for shape in shapes)
        with self._progress("full size", len(shapes), "shapes") as advance:
            return self._first_failure(inputs, advance)

    def _random_inputs(self) -> Iterator[Case]:
        """Give each doubling of n an equal share of the time, and at least one input."""
        smallest, largest = self.exhaustive_n + 1, self._inputs.sizes[-1]
        doublings = (largest // smallest).bit_length()
        share = self._settings.budget * _RANDOM_SHARE / doublings
        for doubling in range(doublings):
            inputs = self._inputs_between(
                smallest << doubling, min(smallest << doubling + 1, largest)
            )
            deadline = time.monotonic() + share
            yield next(inputs)
            yield from _until(deadline, inputs)

    def _inputs_between(self, smallest: int, largest: int) -> Iterator[Case]:
        rng = np.random.default_rng([smallest, self._settings.seed])
        for name in itertools.cycle(rng.permutation(list(self._inputs.shapes))):
            for shape in (name, "random"):
                n = int(rng.integers(smallest, largest + 1))
                yield self._inputs.generate(shape, n, int(rng.integers(2**31)))

    def _first_failure(
        self, inputs: Iterable[Case], advance: Callable[[int], object]
    ) -> Trial | None:
        limits = self._settings.limits
        with contextlib.closing(self._pool.trials(inputs, limits)) as trials:
            for trial in trials:
                if trial.verdict == Verdict.TIME_LIMIT:  # A cold start or a busy moment can do it.
                    (trial,) = self._pool.trials([trial.case], limits)
                if trial.verdict != Verdict.PASSED:
                    return trial
                self.slowest = max(self.slowest, trial.seconds)
                advance(1)
        return None


def _until(deadline: float, inputs: Iterator[Case]) -> Iterator[Case]:
    """Yield inputs while there is time. Those that are not yielded stay in `inputs`."""
    while time.monotonic() < deadline and (case := next(inputs, None)) is not None:
        yield case
