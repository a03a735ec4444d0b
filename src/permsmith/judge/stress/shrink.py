"""Making a failing input smaller while it stays valid and fails in the same way."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator

from permsmith.judge.run.messages import Limits, Verdict
from permsmith.judge.stress.trials import Trial, Trials
from permsmith.problems.protocol import Case, Inputs

# An input that only just breaks a limit might keep to it when its owner tries it.
_TIME_MARGIN, _MEMORY_MARGIN = 1.5, 1.125
_READABLE = 1000  # Nobody studies a longer input, so slow runs do not trim one value by value.


def widened(limits: Limits, verdict: Verdict, time: float, memory: float) -> Limits:
    """Return the limits with the one that the verdict names multiplied."""
    return Limits(
        limits.seconds * (time if verdict == Verdict.TIME_LIMIT else 1),
        limits.memory * (memory if verdict == Verdict.MEMORY_LIMIT else 1),
    )


class Shrinker:
    """Removes blocks of positions and makes blocks plainer, halving the blocks as it goes."""

    def __init__(
        self, inputs: Inputs, trials: Trials, failure: Trial, advance: Callable[[int], object]
    ) -> None:
        self._inputs, self._trials, self._best, self._advance = inputs, trials, failure, advance
        self._stop = widened(trials.limits, failure.verdict, _TIME_MARGIN, _MEMORY_MARGIN)
        self._deadline = 0.0
        self._tried = {hash(failure.case.text)}

    def shrink(self, seconds: float) -> Trial:
        """Return the smallest failure found before no step helps or the time is up."""
        self._deadline = time.monotonic() + seconds
        previous = None
        while self._best is not previous:
            previous = self._best
            # The blocks at the two ends and in the middle do most of the work in few runs.
            for every_block in (False, True):
                self._sweep(self._inputs.shorter, every_block)
                self._sweep(self._inputs.plainer, every_block)
        return self._best

    def _sweep(self, step: Callable[[Case, int, int], Iterator[Case]], every_block: bool) -> None:
        is_costly = self._stop != self._trials.limits
        width = self._best.case.n
        while width and self._has_time():
            case = self._best.case
            is_fine_work = width < case.n // 8 or step == self._inputs.plainer
            if is_costly and case.n > _READABLE and is_fine_work:
                return
            last = case.n - width
            starts = (*range(0, last, width), last) if every_block else (last, 0, last // 2)
            candidates = (
                candidate
                for start in itertools.takewhile(self._has_time, dict.fromkeys(starts))
                for candidate in step(case, start, start + width)
            )
            if self._improve(itertools.takewhile(self._has_time, candidates)):
                width = min(width, self._best.case.n)
            else:
                width //= 2

    def _has_time(self, _: object = None) -> bool:
        return time.monotonic() < self._deadline

    def _improve(self, candidates: Iterator[Case]) -> bool:
        untried = (case for case in candidates if hash(case.text) not in self._tried)
        trials = self._trials.each(self._trials.fresh(untried), self._stop)
        with contextlib.closing(trials):
            for trial in trials:
                self._advance(1)
                self._tried.add(hash(trial.case.text))
                if trial.verdict == self._best.verdict and not self._is_marginal(trial):
                    self._best = trial
                    return True
        return False

    def _is_marginal(self, trial: Trial) -> bool:
        used = (trial.ending.seconds, trial.ending.memory)
        return any(
            a < b <= c for a, b, c in zip(self._trials.limits, used, self._stop, strict=True)
        )
