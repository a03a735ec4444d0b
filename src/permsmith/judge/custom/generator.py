"""Inputs in a format that only the user's generator knows."""

import random
from collections.abc import Iterator

from permsmith.judge.custom.helpers import Helper
from permsmith.judge.run.messages import Verdict
from permsmith.problems.protocol import Case, Inputs

_TRIES = 30  # Seeds for each step of shrinking.


class GeneratedInputs(Inputs):
    """An edited input might not be valid, so shrinking asks for more at smaller sizes."""

    is_listable = False

    def __init__(self, generator: Helper, sizes: range) -> None:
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
        for _ in range(_TRIES):
            case = self.generate("random", n, self._seeds.randrange(1, 2**31))
            if len(case.text) <= longest:
                yield case
