"""Inputs in a format that only the user's generator knows."""

import random
import time
from collections.abc import Iterator

from permsmith.judge.custom.helpers import Helper
from permsmith.judge.run.messages import Verdict
from permsmith.problems.protocol import Case, Inputs

# One step of shrinking tries this many seeds, as far as its share of the budget goes.
_LEAST_TRIES, _MOST_TRIES, _STEP_SHARE = 2, 30, 0.01


class GeneratedInputs(Inputs):
    """An edited input might not be valid, so shrinking asks for more at smaller sizes."""

    is_listable = False

    def __init__(self, generator: Helper, sizes: range, budget: float) -> None:
        self._step_seconds = budget * _STEP_SHARE
        self._generator, self.sizes = generator, sizes
        self.shapes = {"random": "whatever the generator prints"}
        self._seeds = random.Random(0)

    def generate(self, shape: str, n: int, seed: int) -> Case:
        ending, text = self._generator.run(str(seed), str(n))
        if ending.verdict != Verdict.PASSED or not text.strip():
            cause = f"with SEED {seed} and SIZE {n}, {ending.reason or 'it printed nothing'}"
            raise self._generator.failure(cause, ending.stderr)
        return Case(text, n, f"{self._generator.text} {seed} {n}")

    def shorter(self, case: Case, start: int, stop: int) -> Iterator[Case]:
        if not start and case.n - stop in self.sizes:
            yield from self._others(case.n - stop, len(case.text))

    def plainer(self, case: Case, start: int, stop: int) -> Iterator[Case]:
        if stop - start == case.n:
            yield from self._others(case.n, len(case.text) - 1)

    def _others(self, n: int, longest: int) -> Iterator[Case]:
        deadline = time.monotonic() + self._step_seconds
        for tries in range(_MOST_TRIES):
            if tries >= _LEAST_TRIES and time.monotonic() > deadline:
                return
            case = self.generate("random", n, self._seeds.randrange(1, 2**31))
            if len(case.text) <= longest:
                yield case
