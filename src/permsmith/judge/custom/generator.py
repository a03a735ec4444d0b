"""Inputs in a format that only the user's generator knows."""

import random
import time
from collections.abc import Iterator

from permsmith.judge.custom.helpers import Helper
from permsmith.judge.run.messages import Verdict
from permsmith.problems.protocol import Case, Inputs

# One step of shrinking tries this many seeds, as far as its share of the budget goes.
_LEAST_TRIES, _MOST_TRIES, _STEP_SHARE = 2, 30, 0.01
_PROBING_SEEDS, _PROBED_SIZES = (1, 2, 3, 4), 100


class _Printed(Case):
    def __init__(self, text: bytes, n: int, seed: int, generator: str) -> None:
        super().__init__(text, n, f"{generator} {seed} {n}")
        self.seed = seed


class GeneratedInputs(Inputs):
    """An edited input might not be valid, so shrinking asks for more at smaller sizes."""

    is_listable = False
    size_name = "SIZE"  # Only the generator knows what it makes of that.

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
        return _Printed(text, n, seed, self._generator.text)

    def shorter(self, case: Case, start: int, stop: int) -> Iterator[Case]:
        if not start and case.n - stop in self.sizes:
            yield from self._others(case.n - stop, len(case.text))

    def plainer(self, case: Case, start: int, stop: int) -> Iterator[Case]:
        if stop - start == case.n:
            yield from self._others(case.n, len(case.text) - 1)

    def doubts(self, failed: Case | None) -> list[str]:
        """Many generators were written for other arguments, or for none."""
        if isinstance(failed, _Printed):
            if self._text(failed.seed, failed.n) == failed.text:
                return []
            failed.origin = ""
            return ["the generator prints other inputs for the same arguments; seed it with SEED"]
        doubts, smallest, n = [], self.sizes[0], self.sizes[:_PROBED_SIZES][-1]
        first = self._text(_PROBING_SEEDS[0], n)
        if all(self._text(seed, n) == first for seed in _PROBING_SEEDS[1:]):
            doubts.append(
                "the generator seems to ignore its first argument, SEED, so few inputs were tried"
            )
        if smallest < n and all(
            self._text(seed, smallest) == self._text(seed, self.sizes[-1])
            for seed in _PROBING_SEEDS
        ):
            doubts.append(
                "the generator seems to ignore its second argument, SIZE, so inputs did not grow"
            )
        return doubts

    def _text(self, seed: int, n: int) -> bytes:
        return self.generate("random", n, seed).text

    def _others(self, n: int, longest: int) -> Iterator[Case]:
        deadline = time.monotonic() + self._step_seconds
        for tries in range(_MOST_TRIES):
            if tries >= _LEAST_TRIES and time.monotonic() > deadline:
                return
            case = self.generate("random", n, self._seeds.randrange(1, 2**31))
            if len(case.text) <= longest:
                yield case
