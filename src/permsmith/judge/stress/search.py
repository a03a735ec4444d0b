"""The search for a small input on which a program fails."""

import bisect
import contextlib
import itertools
import math
import random
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from permsmith._core.errors import Error, Undecided
from permsmith.judge.excerpts import section
from permsmith.judge.run.messages import Limits, Program, Verdict
from permsmith.judge.run.runner import NoVerdict, Runner
from permsmith.judge.stress.shrink import Shrinker, widened
from permsmith.judge.stress.trials import Trial, Trials
from permsmith.problems.protocol import Case, Inputs, Problem

# Takes a label, the number of steps if known, and their unit. Gives a function that advances.
Progress: TypeAlias = Callable[
    [str, int | None, str], contextlib.AbstractContextManager[Callable[[int], object]]
]

SANITIZER_ALLOWANCE = 4  # Both limits are multiplied by it for a sanitized program.

# Shares of the budget. Random inputs also get whatever the others leave.
_EXHAUSTIVE_SHARE, _PROBE_SHARE, _RANDOM_SHARE, _MINIMALITY_SHARE = 0.6, 0.15, 0.25, 0.05
_RUNS_BEFORE_PROBE, _PROBED_SIZES, _PROBES_A_SIZE = 300, 10, 30
_LEAST_RUNS = 10  # Of the smallest size, whatever the budget.
_GENTLE_UP_TO = 64  # Sizes grow slowly this far, so a brute force runs out of time before bits.
_MOST_REPEATS = 30  # In a row; then a range of sizes seems to have no other inputs.
_LEAST_SHRINKING_SECONDS = 10.0
_MOST_RERUNS, _RERUN_SECONDS = 10, 0.5
_TIME_TO_MEASURE, _MEMORY_TO_MEASURE = 3, 1.5  # A rerun is stopped at these times the limit.


class Settings(NamedTuple):
    limits: Limits
    budget: float  # Seconds.
    seed: int
    jobs: int


@dataclass
class Findings:
    limits: Limits
    is_sanitized: bool
    runs: int = 0
    exhaustive_n: int = 0  # Every input up to this size passed; 0 if there is no such size.
    compared_n: int = 0  # The largest size at which an answer was checked.
    unchecked: tuple[int, str] | None = None  # From which size none was, and why.
    slowest: Trial | None = None  # Of those that passed.
    longest: int = 0  # Bytes of the longest input that passed.
    doubts: list[str] = field(default_factory=list)  # About the inputs.
    lapses: int = 0  # Runs that broke the time limit, but not when repeated.
    first: Case | None = None  # The first input that failed.
    failure: Trial | None = None
    reruns: list[Trial] = field(default_factory=list)
    answer: bytes | None = None


def stress(
    runner: Runner, problem: Problem, solution: Program, settings: Settings, progress: Progress
) -> Findings:
    """Try every small input, then random ones of growing size, then each shape at full size."""
    limits = settings.limits
    if solution.is_sanitized:
        limits = Limits(*(limit * SANITIZER_ALLOWANCE for limit in limits))
    findings = Findings(limits, solution.is_sanitized)
    trials = Trials(runner, problem, solution, limits, settings.jobs)
    search = _Search(problem, trials, settings, findings, progress)
    if failure := search.smallest_failure():
        findings.failure, findings.reruns = _rerun(trials, failure)
        if failure.case.n < trials.unchecked_from:
            with contextlib.suppress(Undecided):
                findings.answer = problem.answer(failure.case)
    findings.runs = trials.runs
    findings.compared_n = max((n for n in search.passed if n < trials.unchecked_from), default=0)
    if trials.why_unchecked:
        findings.unchecked = int(trials.unchecked_from), trials.why_unchecked
        if not failure and not findings.compared_n:
            raise _nothing_compared(trials, problem.inputs())
    findings.doubts = problem.inputs().doubts(failure.case if failure else None)
    return findings


def _nothing_compared(trials: Trials, inputs: Inputs) -> Error:
    size = f"{inputs.size_name} = {trials.unchecked_from:,}"
    return Error(f"no answer can be compared: {trials.why_unchecked}, even at {size}")


def _rerun(trials: Trials, failure: Trial) -> tuple[Trial, list[Trial]]:
    """Return the failure, better measured if it is about a limit, and the runs that repeated it."""
    stop = widened(trials.limits, failure.verdict, _TIME_TO_MEASURE, _MEMORY_TO_MEASURE)
    deadline = time.monotonic() + _RERUN_SECONDS
    reruns = [trials.one(failure.case, stop)]
    while len(reruns) < _MOST_RERUNS and time.monotonic() < deadline:
        reruns.append(trials.one(failure.case, stop))
    if failure.verdict == Verdict.WRONG_ANSWER:
        if failure.case.n >= trials.unchecked_from:  # Those runs were not checked after all.
            return failure, []
        if any((t.verdict, t.output) == (Verdict.PASSED, failure.output) for t in reruns):
            cause = "the reference or checker is unsteady: one output was wrong, and then right"
            shown = section("input", failure.case.text) + section("output", failure.output)
            raise NoVerdict([cause, *shown], failure.case.text)
    if stop != trials.limits:
        failure = next((trial for trial in reruns if trial.verdict == failure.verdict), failure)
    return failure, reruns


class _Search:
    """The stages. Each returns its first failure."""

    def __init__(
        self,
        problem: Problem,
        trials: Trials,
        settings: Settings,
        findings: Findings,
        progress: Progress,
    ) -> None:
        self._trials, self._findings, self._progress = trials, findings, progress
        self._budget, self._seed = settings.budget, settings.seed
        self._inputs = problem.inputs()
        self.passed: set[int] = set()  # Sizes.
        # The sizes that are still to be exhausted, and what is left of the first.
        self._open_sizes = self._inputs.sizes if self._inputs.is_listable else range(0)
        self._rest: Iterator[Case] | None = None

    def smallest_failure(self) -> Trial | None:
        start, budget = time.monotonic(), self._budget
        deadline = start + budget * _EXHAUSTIVE_SHARE
        ranges = list(_ranges(self._inputs.sizes))
        failure = self._exhaustive(deadline, most=_RUNS_BEFORE_PROBE)
        # Exhausting one size can take long, while a common mistake shows at once in the next.
        if not failure and (
            probed := self._random(ranges[:_PROBED_SIZES], budget * _PROBE_SHARE, _PROBES_A_SIZE)
        ):
            failure = self._shrunk(probed)
            deadline = time.monotonic() + budget * _MINIMALITY_SHARE
            smaller = self._exhaustive(deadline, below=failure.case.n)
            return self._shrunk(smaller) if smaller and smaller.case.n < failure.case.n else failure
        failure = (
            failure
            or self._exhaustive(deadline)
            or self._random(ranges, max(start + budget - time.monotonic(), budget * _RANDOM_SHARE))
            or self._full_size()
        )
        return failure and self._shrunk(failure)

    def _exhaustive(
        self, deadline: float, most: float = math.inf, below: float = math.inf
    ) -> Trial | None:
        """Go on where the last call stopped, until `most` runs were made in all."""

        def may_go_on() -> bool:
            runs = self._trials.runs
            has_just_begun = not self._findings.exhaustive_n and runs < _LEAST_RUNS
            return runs < most and (has_just_begun or time.monotonic() < deadline)

        with self._progress("every small input", None, "runs") as advance:
            while self._open_sizes and (n := self._open_sizes[0]) < below:
                self._rest = self._rest or self._trials.fresh(self._inputs.every(n))
                if failure := self._first_failure(_while(may_go_on, self._rest), advance):
                    return failure
                if n >= self._trials.unchecked_from:
                    break
                if following := next(self._rest, None):
                    self._rest = itertools.chain([following], self._rest)
                    break
                self._findings.exhaustive_n, self._rest = n, None
                self._open_sizes = self._open_sizes[1:]
        return None

    def _random(self, ranges: list[range], seconds: float, most: int | None = None) -> Trial | None:
        """Give each range an equal share of the time that is left, and from 1 to `most` inputs."""
        end = time.monotonic() + seconds

        def share(sizes: range, remaining: int) -> Iterator[Case]:
            deadline = time.monotonic() + (end - time.monotonic()) / remaining
            rng = random.Random(f"{self._seed} {sizes[0]} {most}")
            drawn = self._drawn(sizes, rng)
            # Repeats count against the time too: a generator may print little else.
            timely = itertools.chain(
                itertools.islice(drawn, 1), _while(lambda: time.monotonic() < deadline, drawn)
            )
            yield from itertools.islice(self._trials.fresh(timely, _MOST_REPEATS), most)

        shares = map(share, ranges, range(len(ranges), 0, -1))
        with self._progress("random inputs", None, "runs") as advance:
            return self._first_failure(itertools.chain.from_iterable(shares), advance)

    def _drawn(self, sizes: range, rng: random.Random) -> Iterator[Case]:
        shapes = list(self._inputs.shapes)
        rng.shuffle(shapes)
        for special in itertools.cycle(shapes):
            for shape in (special, "random"):
                yield self._generated(shape, rng.choice(sizes), rng.randrange(1, 2**31))

    def _full_size(self) -> Trial | None:
        n, shapes = self._inputs.sizes[-1], self._inputs.shapes
        cases = self._trials.fresh(self._generated(shape, n, self._seed) for shape in shapes)
        with self._progress("full size", len(shapes), "shapes") as advance:
            return self._first_failure(cases, advance)

    def _generated(self, shape: str, n: int, seed: int) -> Case:
        case = self._inputs.generate(shape, n, seed)
        case.shape = shape if len(self._inputs.shapes) > 1 else ""
        return case

    def _first_failure(
        self, cases: Iterable[Case], advance: Callable[[int], object]
    ) -> Trial | None:
        findings = self._findings
        with contextlib.closing(self._trials.each(cases)) as trials:
            for trial in trials:
                if trial.verdict == Verdict.TIME_LIMIT:  # A cold start or a busy moment can do it.
                    trial = self._trials.one(trial.case)
                    findings.lapses += trial.verdict == Verdict.PASSED
                if trial.verdict != Verdict.PASSED:
                    return trial
                if self._trials.unchecked_from <= self._inputs.sizes[0]:
                    raise _nothing_compared(self._trials, self._inputs)
                if not findings.slowest or trial.ending.seconds > findings.slowest.ending.seconds:
                    findings.slowest = trial
                findings.longest = max(findings.longest, len(trial.case.text))
                self.passed.add(min(trial.case.n, self._inputs.sizes[-1]))
                advance(1)
        return None

    def _shrunk(self, failure: Trial) -> Trial:
        case = self._findings.first = failure.case
        if not case.shape and case.n in self._open_sizes[:1]:  # All that is plainer has passed.
            return failure
        with self._progress("shrinking", None, "runs") as advance:
            shrinker = Shrinker(self._inputs, self._trials, failure, advance)
            return shrinker.shrink(max(self._budget, _LEAST_SHRINKING_SECONDS))


def _ranges(sizes: range) -> Iterator[range]:
    """Cut the sizes into ranges that grow by an eighth at first, and then double."""
    while sizes:
        n = sizes[0]
        count = max(1, bisect.bisect_left(sizes, n + n // 8 if n < _GENTLE_UP_TO else 2 * n))
        yield sizes[:count]
        sizes = sizes[count:]


def _while(condition: Callable[[], bool], cases: Iterator[Case]) -> Iterator[Case]:
    """Unlike `takewhile`, this leaves all that it does not yield in `cases`."""
    while condition() and (case := next(cases, None)):
        yield case
