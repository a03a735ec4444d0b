"""Running the solution on many inputs at once, and judging the runs in order."""

import hashlib
import io
import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from permsmith._core.errors import Undecided
from permsmith.judge.run.messages import Ending, Limits, Program, Request, Verdict
from permsmith.judge.run.runner import Runner
from permsmith.problems.protocol import MALFORMED, RIGHT, Case, Problem

_FREOPEN = "; it printed nothing, so a likely cause is freopen: use standard input and output"
_REDIRECTED = "; it calls freopen and seems not to read standard input"
_LOST_THREAD = "; one of its threads died of an exception"


class Trial(NamedTuple):
    """One judged run."""

    case: Case
    verdict: Verdict
    reason: str
    output: bytes
    ending: Ending
    blamed: int | None = None  # The place of the output's token at fault, if the checker knows.


class Trials:
    """One solution of one problem, and what its runs have shown."""

    def __init__(
        self, runner: Runner, problem: Problem, solution: Program, limits: Limits, jobs: int
    ) -> None:
        self._runner, self._problem, self._solution, self._jobs = runner, problem, solution, jobs
        self.limits = limits
        self.runs = 0
        self.unchecked_from = math.inf  # The smallest size whose answer took too long to know.
        self.why_unchecked = ""
        self._passed: set[bytes] = set()

    def one(self, case: Case, stop: Limits | None = None) -> Trial:
        """Run and judge. Any thread may call this."""
        request = Request(self._solution, self.limits, self._problem.most_output(case.n), stop)
        ending, output = self._runner.run(request, case.text)
        trial = Trial(case, ending.verdict, ending.reason, output, ending)
        if trial.verdict != Verdict.PASSED and ending.seems_redirected:
            return trial._replace(reason=trial.reason + _REDIRECTED)
        if trial.verdict != Verdict.PASSED or case.n >= self.unchecked_from:
            return trial
        try:
            checker = self._problem.checker(io.BytesIO(case.text))
            status, reason = checker.check(io.BytesIO(output))
        except Undecided as error:
            if case.n < self.unchecked_from:
                self.unchecked_from, self.why_unchecked = case.n, str(error)
            return trial
        if status == RIGHT:
            return trial
        if status == MALFORMED:
            reason = f"malformed output: {reason}"
        if ending.has_lost_thread:
            reason += _LOST_THREAD
        elif not output.strip():
            reason += _FREOPEN
        elif ending.seems_redirected:
            reason += _REDIRECTED
        return Trial(case, Verdict.WRONG_ANSWER, reason, output, ending, checker.blamed)

    def each(
        self, cases: Iterable[Case], stop: Limits | None = None
    ) -> Generator[Trial, None, None]:
        """Yield a trial for each input, in order. Closing this early stops the runs under way."""
        threads = ThreadPoolExecutor(self._jobs)
        pending: deque[Future[Trial]] = deque()
        try:
            for case in cases:
                pending.append(threads.submit(self.one, case, stop))
                if len(pending) >= 2 * self._jobs:
                    yield self._counted(pending.popleft().result())
            while pending:
                yield self._counted(pending.popleft().result())
        finally:
            with self._runner.cancelling():
                threads.shutdown(cancel_futures=True)

    def fresh(self, cases: Iterable[Case], patience: float = math.inf) -> Iterator[Case]:
        """Leave out the inputs that have passed, and end after `patience` of those in a row."""
        offered, repeats = set(), 0
        for case in cases:
            if (digest := _digest(case)) not in self._passed and digest not in offered:
                offered.add(digest)
                repeats = 0
                yield case
            elif (repeats := repeats + 1) >= patience:
                return

    def _counted(self, trial: Trial) -> Trial:
        self.runs += 1
        # A brute force that is too slow for one size may overflow, fast, at a larger one.
        if trial.verdict == Verdict.WRONG_ANSWER and trial.case.n >= self.unchecked_from:
            trial = trial._replace(verdict=Verdict.PASSED, reason="")
        if trial.verdict == Verdict.PASSED:
            self._passed.add(_digest(trial.case))
        return trial


def _digest(case: Case) -> bytes:
    return hashlib.sha256(case.text).digest()
