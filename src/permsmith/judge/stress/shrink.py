"""Making a failing input smaller while it stays valid and fails in the same way."""

import contextlib
import hashlib
import time
from collections.abc import Callable, Iterator

from permsmith.judge.run.messages import Limits, Verdict
from permsmith.judge.stress.pool import Pool, Trial
from permsmith.problems.protocol import Case, Problem

# An input that only just breaks a limit might keep to it when its owner tries it.
_TIME_MARGIN, _MEMORY_MARGIN = 1.5, 1.125
_READABLE = 1000  # Nobody studies a longer input, so slow runs do not trim one value by value.


class Shrinker:
    """Removes blocks of positions and makes blocks plainer, halving the blocks as it goes."""

    def __init__(
        self,
        problem: Problem,
        pool: Pool,
        limits: Limits,
        failure: Trial,
        advance: Callable[[int], object],
    ) -> None:
        self._pool, self._best, self._advance = pool, failure, advance
        self._inputs = problem.inputs()
        self._tried = {_digest(failure.case)}
        self._deadline = 0.0
        self._is_costly = failure.verdict in (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)
        self._true_limit = ""
        if failure.verdict == Verdict.TIME_LIMIT:
            self._true_limit = f"; the limit is {limits.seconds:g} s"
            limits = limits._replace(seconds=limits.seconds * _TIME_MARGIN)
        elif failure.verdict == Verdict.MEMORY_LIMIT:
            self._true_limit = f"; the limit is {limits.memory:g} MiB"
            limits = limits._replace(memory=limits.memory * _MEMORY_MARGIN)
        self._limits = limits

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
        width = self._best.case.n
        while width and time.monotonic() < self._deadline:
            case = self._best.case
            n = case.n
            if (
                self._is_costly
                and n > _READABLE
                and (width < n // 8 or step != self._inputs.shorter)
            ):
                return
            last = n - width
            starts = (*range(0, last, width), last) if every_block else (last, 0, last // 2)
            candidates = (
                candidate for start in starts for candidate in step(case, start, start + width)
            )
            if self._improve(candidates):
                width = min(width, self._best.case.n)
            else:
                width //= 2

    def _improve(self, candidates: Iterator[Case]) -> bool:
        trials = self._pool.trials(self._worth_running(candidates), self._limits)
        with contextlib.closing(trials):
            for trial in trials:
                self._advance(1)
                self._tried.add(_digest(trial.case))
                if trial.verdict == self._best.verdict:
                    self._best = trial._replace(reason=trial.reason + self._true_limit)
                    return True
        return False

    def _worth_running(self, candidates: Iterator[Case]) -> Iterator[Case]:
        offered = set()
        for case in candidates:
            if time.monotonic() >= self._deadline:
                return
            digest = _digest(case)
            if digest not in self._tried and digest not in offered:
                offered.add(digest)
                yield case


def _digest(case: Case) -> bytes:
    return hashlib.sha256(case.text).digest()
