"""The search for a small input on which a program fails."""

import bisect
import contextlib
import itertools
import math
import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from permsmith._core.errors import Infeasible, InvalidInput, Undecided, plural
from permsmith._core.progress import progress
from permsmith.judge.excerpts import is_whole, printable
from permsmith.judge.run.messages import MIB, Limits, Program, Verdict
from permsmith.judge.run.runner import NoVerdict, Runner
from permsmith.judge.stress.shrink import Shrinker, widened
from permsmith.judge.stress.trials import Trial, Trials
from permsmith.problems.protocol import Case, Inputs, Problem

_SANITIZER_ALLOWANCE = 4  # Both limits are multiplied by it for a sanitized program.

# Shares of the budget. Random inputs also get whatever the others leave.
_EXHAUSTIVE_SHARE, _PROBE_SHARE, _RANDOM_SHARE, _MINIMALITY_SHARE = 0.6, 0.15, 0.25, 0.05
_SELECTION_SHARE = 0.3  # Listing proves less where it leaves inputs out.
_RUNS_BEFORE_PROBE, _PROBED_SIZES, _PROBES_A_SIZE = 300, 10, 30
_VALUES_BEFORE_PROBE, _MAX_VALUES = 100, 2000
_MIN_RUNS = 10  # Of the smallest size, whatever the budget.
_GENTLE_UP_TO = 64  # Sizes grow slowly this far, so a brute force runs out of time before bits.
_MAX_REPEATS = 30  # In a row; then a range of sizes seems to have no other inputs.
_MIN_SHRINKING_SECONDS = 10.0
_EXAMPLE_SIZES = 3  # A pass shows an input of one of the first so many sizes.
_CLOSE = 0.5  # Of the time limit: a contest's machine may well be twice as slow.
_MAX_RERUNS, _RERUN_SECONDS = 10, 0.5
_TIME_TO_MEASURE, _MEMORY_TO_MEASURE = 3, 1.5  # A rerun is stopped at these times the limit.


class Settings(NamedTuple):
    limits: Limits
    budget: float  # Seconds.
    seed: int
    jobs: int
    files: Mapping[str, bytes]  # Inputs to run first, by their paths.


@dataclass
class Findings:
    runs: int = 0
    exhaustive_n: int = 0  # Every input up to this size passed; 0 if there is no such size.
    compared: int = 0  # The runs whose answer was checked.
    compared_n: int = 0  # The largest size at which one was right.
    undecided: str = ""  # Why there is no pass, though nothing failed.
    slowest: Trial | None = None  # Of those that passed.
    example: Trial | None = None  # A small one of them.
    largest_n: int = 0  # The largest size that passed.
    files: int = 0  # How many of the user's own passed.
    longest: int = 0  # Bytes of the longest input that passed.
    warnings: list[str] = field(default_factory=list)
    lapses: int = 0  # Runs that broke the time limit, but not when repeated.
    first: Case | None = None  # The first input that failed.
    failure: Trial | None = None
    is_flaky: bool = False  # Its input passed when it was run again.
    answer: bytes | None = None


def stress(runner: Runner, problem: Problem, solution: Program, settings: Settings) -> Findings:
    """Try the files, every small input, random ones of growing size, and then the largest."""
    limits = settings.limits
    if solution.is_sanitized:
        limits = Limits(*(limit * _SANITIZER_ALLOWANCE for limit in limits))
    findings = Findings()
    trials = Trials(runner, problem, solution, limits, settings.jobs)
    search = _Search(problem, trials, settings, findings)
    failure = search.smallest_failure()
    if failure:
        _rerun(trials, failure, findings)
        if failure.is_compared or failure.case.n < trials.compared_below:
            with contextlib.suppress(Undecided):
                findings.answer = problem.answer(failure.case.text)
    elif not trials.runs and trials.first_refusal:
        why = printable(trials.first_refusal[1])
        findings.undecided = f"the validator refused every input. Of the first it said: {why}"
    elif search.uncompared_files:
        findings.undecided = (
            f"the answer for {search.uncompared_files[0]!r} was not compared, since "
            f"{trials.why_slow}. Put the right answer beside it, in a .ans or .out file"
        )
    elif not trials.compared:
        findings.undecided = f"no answer was compared, since {trials.why_slow}"
    findings.runs, findings.compared = trials.runs, trials.compared
    if not failure and trials.runs:
        findings.warnings += _gaps(trials, findings, problem.inputs())
    findings.warnings += problem.warnings(failure.case if failure else None)
    findings.warnings += filter(None, [solution.note])
    if solution.is_sanitized and not (failure and failure.ending.has_finding):
        findings.warnings.append(
            f"the sanitizers were allowed {_SANITIZER_ALLOWANCE} times the time and memory; "
            "test the limits without sanitizers"
        )
    if failure and failure.verdict == Verdict.CRASH and (stack := failure.ending.short_stack):
        findings.warnings.append(
            f"this system allowed only {stack // MIB} MiB of stack, where most contests allow "
            "the whole memory limit. If the program recurses deeply, it may be right"
        )
    return findings


def _gaps(trials: Trials, findings: Findings, inputs: Inputs) -> Iterator[str]:
    """Say which inputs a pass tells nothing about, and where it was close."""
    if trials.compared_below < math.inf and trials.compared:
        yield (
            f"answers were compared only up to {inputs.named(findings.compared_n)}. "
            f"At {inputs.named(int(trials.compared_below))} {trials.why_slow}, so from there only "
            "crashes and limits were checked"
        )
    elif 0 < trials.compared < trials.runs:
        inputs_left = plural(trials.runs - trials.compared, "input")
        yield (
            f"only crashes and limits were checked on {inputs_left}, "
            f"since {trials.why_slow} on such an input"
        )
    if trials.first_refusal:
        sizes, lengths = zip(*trials.refused, strict=True)
        if max(sizes) > findings.largest_n * 1.1 or max(lengths) > 2 * findings.longest:
            yield (
                "the limits were not tested, since the validator refused every large input. "
                "Give a --generator that prints valid ones"
            )
        yield (
            f"the validator refused {plural(len(sizes), 'input')}, which were not used. "
            f"Of the first it said: {printable(trials.first_refusal[1])}"
        )
    limit = trials.limits.seconds
    if findings.slowest and (share := findings.slowest.ending.seconds / limit) >= _CLOSE:
        yield f"the slowest run is close to the limit: {share:.0%} of {limit:g} s"
    if findings.lapses:
        yield f"{plural(findings.lapses, 'input')} broke the time limit, but passed a second run"


def _rerun(trials: Trials, failure: Trial, findings: Findings) -> None:
    """Note the failure, better measured if it is about a limit, and whether it repeats."""
    stop = widened(trials.limits, failure.verdict, _TIME_TO_MEASURE, _MEMORY_TO_MEASURE)
    deadline = time.monotonic() + _RERUN_SECONDS
    reruns = [trials.one(failure.case, stop)]
    while len(reruns) < _MAX_RERUNS and time.monotonic() < deadline:
        reruns.append(trials.one(failure.case, stop))
    if failure.verdict == Verdict.WRONG_ANSWER:
        reruns = [t for t in reruns if t.is_compared or t.verdict != Verdict.PASSED]
        if any((t.verdict, t.output) == (Verdict.PASSED, failure.output) for t in reruns):
            cause = "the reference or checker contradicts itself: an output was wrong, then right"
            raise NoVerdict(cause, input=failure.case.text, output=failure.output)
    if stop != trials.limits:
        failure = next((trial for trial in reruns if trial.verdict == failure.verdict), failure)
    passed = sum(trial.verdict == Verdict.PASSED for trial in reruns)
    findings.failure, findings.is_flaky = failure, bool(passed)
    if passed:
        findings.warnings.append(
            f"the failure comes and goes: this input passed {passed} of "
            f"{plural(len(reruns), 'more run')}. Look for uninitialised memory, "
            "randomness, or a limit that is close"
        )


class _Search:
    """The stages. Each returns its first failure."""

    def __init__(
        self, problem: Problem, trials: Trials, settings: Settings, findings: Findings
    ) -> None:
        self._trials, self._findings = trials, findings
        self._budget, self._seed = settings.budget, settings.seed
        self._inputs = problem.inputs()
        self._files = settings.files
        self.uncompared_files: list[str] = []
        self._values = trials.fresh(self._inputs.small_values())
        # The sizes that are still to be exhausted, and what is left of the first.
        self._open_sizes = self._inputs.sizes if self._inputs.is_listable else range(0)
        self._rest: Iterator[Case] | None = None

    def smallest_failure(self) -> Trial | None:
        if failure := self._given():
            return self._minimised(failure) if any(failure.case.edits()) else failure
        if not self._inputs.shapes:
            return None
        start, budget = self._now(), self._budget
        deadline = start + budget * _EXHAUSTIVE_SHARE
        ranges = list(_ranges(self._inputs.sizes))
        failure = self._exhaustive(deadline, most=_RUNS_BEFORE_PROBE)
        if self._inputs.caveat and not self._inputs.lists_plainest_first:
            deadline = start + budget * _SELECTION_SHARE
        failure = failure or self._small_values(deadline, most=_VALUES_BEFORE_PROBE)
        # Exhausting one size can take long, while a common mistake shows at once in the next.
        if not failure and (
            probed := self._random(ranges[:_PROBED_SIZES], budget * _PROBE_SHARE, _PROBES_A_SIZE)
        ):
            return self._minimised(probed)
        failure = (
            failure
            or self._exhaustive(deadline)
            or self._small_values(deadline, most=_MAX_VALUES)
            or self._random(ranges, max(start + budget - self._now(), budget * _RANDOM_SHARE))
            or self._full_size()
        )
        return failure and self._shrunk(failure)

    def _now(self) -> float:
        """Waiting for a slow answer takes no time from the quick ones, up to one more budget."""
        return time.monotonic() - min(self._trials.waited, self._budget)

    def _minimised(self, failure: Trial) -> Trial:
        """Shrink it, and then look briefly among all the inputs that are smaller still."""
        failure, first = self._shrunk(failure), failure.case
        deadline = self._now() + self._budget * _MINIMALITY_SHARE
        if smaller := self._exhaustive(deadline, below=failure.case.n):
            smaller = self._shrunk(smaller)
            if len(smaller.case.text) <= len(failure.case.text):
                return smaller
        self._findings.first = first
        return failure

    def _given(self) -> Trial | None:
        cases = itertools.starmap(self._read, self._files.items())
        failure = self._first_failure(cases, "your inputs", len(self._files), "files")
        if refusal := self._trials.first_refusal:
            self._findings.warnings.append(
                f"{refusal[0].file!r} was not used, as the validator said: {printable(refusal[1])}"
            )
        return failure

    def _read(self, path: str, text: bytes) -> Case:
        try:
            case = self._inputs.read(text)
        except (InvalidInput, Infeasible) as error:
            self._findings.warnings.append(
                f"{path!r} does not fit the format, so it cannot be shrunk: {error}"
            )
            case = self._inputs.unread(text)
        case.file = path
        return case

    def _exhaustive(
        self, deadline: float, most: float = math.inf, below: float = math.inf
    ) -> Trial | None:
        """Go on where the last call stopped, until `most` runs were made in all."""

        def may_go_on() -> bool:
            runs = self._trials.runs + len(self._trials.refused) - len(self._files)
            has_just_begun = not self._findings.exhaustive_n and runs < _MIN_RUNS
            return runs < most and (has_just_begun or self._now() < deadline)

        while self._open_sizes and (n := self._open_sizes[0]) < below and may_go_on():
            self._rest = self._rest or self._trials.fresh(self._listed(n))
            if failure := self._first_failure(_while(may_go_on, self._rest), "every small input"):
                return failure
            if n >= self._trials.compared_below or not self._open_sizes:
                break
            if following := next(self._rest, None):
                self._rest = itertools.chain([following], self._rest)
                break
            if self._open_sizes and 0 < self._trials.compared == self._trials.runs:
                self._findings.exhaustive_n = n
            self._open_sizes, self._rest = self._open_sizes[1:], None
        return None

    def _small_values(self, deadline: float, most: int) -> Trial | None:
        """Go on where the last call stopped."""
        values = self._values
        timely = _while(lambda: self._now() < deadline, values)
        cases = itertools.islice(itertools.chain(itertools.islice(values, _MIN_RUNS), timely), most)
        return self._first_failure(cases, "small values")

    def _listed(self, n: int) -> Iterator[Case]:
        try:
            yield from self._inputs.every(n)
        except Undecided:
            self._open_sizes = range(0)

    def _random(self, ranges: list[range], seconds: float, most: int | None = None) -> Trial | None:
        """Give each range an equal share of the time that is left, and from 1 to `most` inputs."""
        end = self._now() + seconds

        def share(sizes: range, remaining: int) -> Iterator[Case]:
            deadline = self._now() + (end - self._now()) / remaining
            rng = random.Random(f"{self._seed} {sizes[0]} {most}")
            drawn = self._drawn(sizes, rng)
            # Repeats count against the time too: a generator may print little else.
            timely = itertools.chain(
                itertools.islice(drawn, 1), _while(lambda: self._now() < deadline, drawn)
            )
            yield from itertools.islice(self._trials.fresh(timely, _MAX_REPEATS), most)

        shares = map(share, ranges, range(len(ranges), 0, -1))
        return self._first_failure(itertools.chain.from_iterable(shares), "random inputs")

    def _drawn(self, sizes: range, rng: random.Random) -> Iterator[Case]:
        shapes = list(self._inputs.shapes)
        rng.shuffle(shapes)
        for special in itertools.cycle(shapes):
            for shape in (special, *self._inputs.usual_shapes):
                size, seed = rng.choice(sizes), rng.randrange(1, 2**31)
                yield self._inputs.generate(shape, size, seed)

    def _full_size(self) -> Trial | None:
        shapes = self._inputs.shapes
        cases = (self._inputs.largest(shape, self._seed) for shape in shapes)
        return self._first_failure(self._trials.fresh(cases), "full size", len(shapes), "shapes")

    def _first_failure(
        self, cases: Iterable[Case], stage: str, total: int | None = None, unit: str = "runs"
    ) -> Trial | None:
        trials = self._trials.each(cases)
        with progress(stage, total, unit) as advance, contextlib.closing(trials):
            for trial in trials:
                if trial.verdict == Verdict.TIME_LIMIT:  # A cold start or a busy moment can do it.
                    trial = self._trials.one(trial.case)
                    self._findings.lapses += trial.verdict == Verdict.PASSED
                if trial.verdict != Verdict.PASSED:
                    return trial
                self._note_pass(trial)
                advance(1)
        return None

    def _note_pass(self, trial: Trial) -> None:
        findings, case, sizes = self._findings, trial.case, self._inputs.sizes
        if not findings.slowest or trial.ending.seconds > findings.slowest.ending.seconds:
            findings.slowest = trial
        findings.files += bool(case.file)
        findings.longest = max(findings.longest, len(case.text))
        findings.largest_n = max(findings.largest_n, 0 if case.file else min(case.n, sizes[-1]))
        if not trial.is_compared:
            self.uncompared_files += filter(None, [case.file])
            return
        findings.compared_n = max(findings.compared_n, min(case.n, sizes[-1]))
        shown = findings.example
        if not shown or (shown.case.n < case.n < sizes[0] + _EXAMPLE_SIZES and is_whole(case.text)):
            findings.example = trial

    def _shrunk(self, failure: Trial) -> Trial:
        case = self._findings.first = failure.case
        is_listed = not case.shape and not case.file and case.n in self._open_sizes[:1]
        if is_listed and self._inputs.lists_plainest_first:  # All that is plainer has passed.
            return failure
        with progress("shrinking", None, "runs") as advance:
            shrinker = Shrinker(self._trials, failure, advance)
            return shrinker.shrink(max(self._budget, _MIN_SHRINKING_SECONDS))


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
