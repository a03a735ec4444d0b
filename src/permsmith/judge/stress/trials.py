"""Running the solution on many inputs at once, and judging the runs in order."""

import hashlib
import io
import math
import re
import threading
import time
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from permsmith._core.errors import Undecided
from permsmith.judge.run.build import without_filling
from permsmith.judge.run.messages import LIMIT_VERDICTS, Ending, Limits, Program, Request, Verdict
from permsmith.judge.run.runner import Runner
from permsmith.problems.protocol import MALFORMED, RIGHT, SMALL_VALUES, Case, Checker, Problem

_FREOPEN = "; it printed nothing, so a likely cause is freopen: use standard input and output"
_REDIRECTED = "; it calls freopen and seems not to read standard input"
_LOST_THREAD = "; one of its threads died of an exception"
_MAX_SLOW = 2  # After so many slow answers, larger numbers are tried only as far as that pays.


class Trial(NamedTuple):
    """One judged run."""

    case: Case
    verdict: Verdict
    reason: str
    output: bytes
    ending: Ending
    blamed: int | None = None  # The place of the output's token at fault, if the checker knows.
    hint: str = ""
    is_compared: bool = False  # Its output was checked.


class Trials:
    """One solution of one problem, and what its runs have shown."""

    def __init__(
        self, runner: Runner, problem: Problem, solution: Program, limits: Limits, jobs: int
    ) -> None:
        self._runner, self._problem, self._solution, self._jobs = runner, problem, solution, jobs
        self.limits = limits
        self.runs = self.compared = 0
        self.compared_below = math.inf  # From this size on, even an easy input's answer is slow.
        self.why_slow = ""  # Why an answer was out of reach, the first time.
        self.waited = 0.0  # Seconds spent on answers that were slow, though their size is not.
        self.refused: list[tuple[int, int]] = []  # The size and the length of each such input.
        self.first_refusal: tuple[Case, str] | None = None
        self._slow: list[tuple[int, int]] = []  # The size and the longest number of each.
        self._quick: Counter[int] = Counter()  # Answers beyond a slow one, by the longest number.
        self._largest_compared = 0
        self._settled: set[bytes] = set()  # The inputs that passed or were refused.
        self._lock = threading.Lock()

    def one(self, case: Case, stop: Limits | None = None) -> Trial:
        """Run and judge. Any thread may call this."""
        ending, output = self._run(case, stop)
        trial = Trial(case, ending.verdict, ending.reason, output, ending)
        if trial.verdict != Verdict.PASSED and ending.seems_redirected:
            return trial._replace(reason=trial.reason + _REDIRECTED)
        if trial.verdict != Verdict.PASSED or not (checker := self._checker(case)):
            return trial
        status, reason = checker.check(io.BytesIO(output))
        if status == RIGHT:
            return trial._replace(is_compared=True)
        if status == MALFORMED:
            reason = f"malformed output: {reason}"
        if ending.has_lost_thread:
            reason += _LOST_THREAD
        elif not output.strip():
            reason += _FREOPEN
        elif ending.seems_redirected:
            reason += _REDIRECTED
        verdict = Verdict.WRONG_ANSWER
        return Trial(case, verdict, reason, output, ending, checker.blamed, checker.hint, True)

    def _run(self, case: Case, stop: Limits | None) -> tuple[Ending, bytes]:
        """Filling variables with a pattern costs time and memory, so it must not break a limit."""
        request = Request(self._solution, self.limits, self._problem.max_output(case.n), stop)
        ending, output = self._runner.run(request, case.text)
        if request.program.plain_build and ending.verdict in LIMIT_VERDICTS:
            with self._lock:
                self._solution = without_filling(self._runner, self._solution)
            return self._run(case, stop)
        return ending, output

    def _checker(self, case: Case) -> Checker | None:
        """Return none if the answer is out of reach, or has too often been for such an input."""
        digits = _digits(case.text) if self._slow else 0
        slow = sum(n <= case.n and length <= digits for n, length in self._slow)
        is_hopeless = case.n >= self.compared_below or slow >= _MAX_SLOW + self._quick[digits]
        if is_hopeless and not case.file:
            return None
        start = time.monotonic()
        try:
            checker = self._problem.checker(io.BytesIO(case.text))
        except Undecided as error:
            self.why_slow = self.why_slow or str(error)
            if not case.file:
                self._note_slow(case, start)
            return None
        self._quick[digits] += bool(slow)
        return checker

    def _note_slow(self, case: Case, start: float) -> None:
        """Find out whether the size is to blame, or only this input."""
        self._slow.append((case.n, _digits(case.text)))
        inputs = self._problem.inputs()
        if self._largest_compared < case.n < self.compared_below and inputs.size_name:
            sizes = (min(n, inputs.sizes[-1]) for n in (case.n, case.n + 1))
            shape = SMALL_VALUES if SMALL_VALUES in inputs.shapes else next(iter(inputs.shapes))
            others = (inputs.generate(shape, n, 1) for n in sizes)
            easy = next((other for other in others if other.text != case.text), case)
            try:
                if not self._problem.refusal(easy):
                    self._problem.checker(io.BytesIO(easy.text))
            except Undecided:
                self.compared_below = min(self.compared_below, case.n)
        if case.n < self.compared_below:
            self.waited += time.monotonic() - start
            self._problem.hurry()

    def each(
        self, cases: Iterable[Case], stop: Limits | None = None
    ) -> Generator[Trial, None, None]:
        """Yield a trial for each valid input, in order. Closing this stops the runs under way."""
        threads = ThreadPoolExecutor(self._jobs)
        pending: deque[tuple[Case, Future[Trial | str]]] = deque()
        try:
            for case in cases:
                pending.append((case, threads.submit(self._if_valid, case, stop)))
                if len(pending) >= 2 * self._jobs:
                    yield from self._counted(*pending.popleft())
            while pending:
                yield from self._counted(*pending.popleft())
        finally:
            with self._runner.cancelling():
                threads.shutdown(cancel_futures=True)

    def fresh(self, cases: Iterable[Case], patience: float = math.inf) -> Iterator[Case]:
        """Leave out the inputs that are settled, and end after `patience` of those in a row."""
        offered, repeats = set(), 0
        for case in cases:
            if (digest := _digest(case)) not in self._settled and digest not in offered:
                offered.add(digest)
                repeats = 0
                yield case
            elif (repeats := repeats + 1) >= patience:
                return

    def _if_valid(self, case: Case, stop: Limits | None) -> Trial | str:
        return self._problem.refusal(case) or self.one(case, stop)

    def _counted(self, case: Case, outcome: Future[Trial | str]) -> Iterator[Trial]:
        if isinstance(trial := outcome.result(), str):
            self.refused.append((case.n, len(case.text)))
            self.first_refusal = self.first_refusal or (case, trial)
            self._settled.add(_digest(case))
            return
        self.runs += 1
        # A brute force that is too slow for one size may overflow, fast, at a larger one.
        if trial.is_compared and case.n >= self.compared_below and not case.file:
            trial = Trial(case, Verdict.PASSED, "", trial.output, trial.ending)
        self.compared += trial.is_compared
        if trial.verdict == Verdict.PASSED:
            if trial.is_compared and not case.file:
                self._largest_compared = max(self._largest_compared, case.n)
            self._settled.add(_digest(case))
        yield trial


def _digits(text: bytes) -> int:
    """The length of the longest number near the start."""
    return max(map(len, re.findall(rb"[0-9]+", text[:10_000])), default=0)


def _digest(case: Case) -> bytes:
    return hashlib.sha256(case.text).digest()
