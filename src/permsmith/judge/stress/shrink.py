"""Making a failing input smaller while it stays valid and fails in the same way."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator

from permsmith.judge.run.messages import Limits, Verdict
from permsmith.judge.stress.trials import Trial, Trials
from permsmith.problems.protocol import Case, Edit

# An input that only just breaks a limit might keep to it when its owner tries it.
_TIME_MARGIN, _MEMORY_MARGIN = 1.5, 1.125
_MAX_FINE_WIDTH = 8  # Blocks of every width up to this are removed in turn.
_READABLE = 1000  # Nobody studies a longer input, so slow runs do not trim one value by value.


def widened(limits: Limits, verdict: Verdict, time: float, memory: float) -> Limits:
    """Return the limits with the one that the verdict names multiplied."""
    return Limits(
        limits.seconds * (time if verdict == Verdict.TIME_LIMIT else 1),
        limits.memory * (memory if verdict == Verdict.MEMORY_LIMIT else 1),
    )


class Shrinker:
    """Applies each edit to blocks of an input's positions, halving the blocks as it goes."""

    def __init__(self, trials: Trials, failure: Trial, advance: Callable[[int], object]) -> None:
        self._trials, self._best, self._advance = trials, failure, advance
        self._stop = widened(trials.limits, failure.verdict, _TIME_MARGIN, _MEMORY_MARGIN)
        self._seconds = self._deadline = 0.0
        self._milestone = len(failure.case.text)
        self._tried = {hash(failure.case.text)}

    def shrink(self, seconds: float) -> Trial:
        """Go on until no edit helps, or until nothing has halved for so many seconds."""
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        # Dropping cases and queries first spares the work on thousands of them, one by one.
        for is_thorough in (False, True):
            for edit in self._edits(is_thorough):
                self._remove_large_blocks(edit)
            previous = None
            while self._best is not previous:
                previous = self._best
                for every_block in (False, True):  # Three blocks do most of the work in few runs.
                    for edit in self._edits(is_thorough):
                        self._try_every_width(edit, every_block)
        return self._best

    def _edits(self, is_thorough: bool) -> Iterator[Edit]:
        """Yield each edit, for the input as it is by then. A first pass skips single cases."""
        case = self._best.case
        for edit in itertools.takewhile(self._has_time, case.edits()):
            if not is_thorough and any(isinstance(part, int) for part in edit.name):
                continue
            if current := edit if case is self._best.case else self._renewed(edit):
                yield current

    def _renewed(self, edit: Edit) -> Edit | None:
        return next((new for new in self._best.case.edits() if new.name == edit.name), None)

    def _remove_large_blocks(self, edit: Edit | None) -> None:
        """Afterwards, no half at either end or in the middle can be removed.

        Runs cost less once the sizes are small, so this comes before any finer work.
        """
        while edit and edit.removes:
            widths = (edit.length, edit.length - math.isqrt(edit.length), edit.length // 2)
            if not any(self._apply(edit, width, False) for width in dict.fromkeys(widths) if width):
                return
            self._deadline, edit = time.monotonic() + self._seconds, self._renewed(edit)

    def _try_every_width(self, edit: Edit | None, every_block: bool) -> None:
        """Afterwards, the edit helps at no width of a series that halves down to 1.

        A failure may depend on a length's remainder, so the narrow removals skip no width.
        """
        is_costly = self._stop != self._trials.limits
        width = edit.length if edit else 0
        while edit and (width := min(width, edit.length)) and self._has_time():
            is_fine_work = width < edit.length // 8 or not edit.removes
            if is_costly and self._best.case.n > _READABLE and is_fine_work:
                return
            if self._apply(edit, width, every_block):
                edit = self._renewed(edit)
            else:
                narrow = _MAX_FINE_WIDTH if edit.removes else 2
                width = width - 1 if width <= narrow else max(width // 2, narrow)

    def _apply(self, edit: Edit, width: int, every_block: bool) -> bool:
        last = edit.length - width
        starts: Iterable[int] = dict.fromkeys((last, 0, last // 2))
        if every_block:
            starts = itertools.chain(range(0, last, width), [last])
        candidates = (
            candidate
            for start in itertools.takewhile(self._has_time, starts)
            for candidate in edit.step(start, start + width)
        )
        return self._improve(itertools.takewhile(self._has_time, candidates))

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
                    if 2 * len(trial.case.text) <= self._milestone:
                        self._milestone = len(trial.case.text)
                        self._deadline = time.monotonic() + self._seconds
                    return True
        return False

    def _is_marginal(self, trial: Trial) -> bool:
        used = (trial.ending.seconds, trial.ending.memory)
        return any(
            a < b <= c for a, b, c in zip(self._trials.limits, used, self._stop, strict=True)
        )
