"""Inputs that begin with their number of cases. Their size is the sum of the cases' sizes."""

import bisect
import itertools
import random
from collections.abc import Callable, Iterator, Sequence

from permsmith.problems.protocol import Case, Inputs

_FEW, _MOST_CASES = 5, 10_000
_BATCH, _BATCHED = 8, 64  # The first inputs of each size are also tried together.
_DISTINCT = 20  # Many cases repeat after this many, which spares a generator's runs.


class _Batch(Case):
    def __init__(self, parts: Sequence[Case]) -> None:
        lines = (part.text if part.text.endswith(b"\n") else part.text + b"\n" for part in parts)
        super().__init__(b"%d\n%b" % (len(parts), b"".join(lines)), sum(p.n for p in parts))
        self.parts = list(parts)
        self.starts = [0, *itertools.accumulate(part.n for part in parts)]


class Multitest(Inputs):
    def __init__(self, single: Inputs) -> None:
        self._single = single
        self.sizes, self.is_listable = single.sizes, single.is_listable
        self.size_name = single.size_name
        self.caveat = ", ".join(filter(None, ["single cases", single.caveat]))
        self.shapes = {
            **single.shapes,
            "several-cases": "a few cases of any shapes",
            "many-cases": "as many small cases as fit",
        }

    def every(self, n: int) -> Iterator[Case]:
        """After the single cases come batches, which end on a small one to show stale state."""
        yield from (_Batch([case]) for case in self._single.every(n))
        first = list(itertools.islice(self._single.every(n), _BATCHED))
        smallest = next(self._single.every(self.sizes[0]))
        for start in range(0, len(first), _BATCH):
            yield _Batch([*first[start : start + _BATCH], smallest])

    def generate(self, shape: str, n: int, seed: int) -> Case:
        if shape in self._single.shapes:
            return _Batch([self._single.generate(shape, n, seed)])
        rng = random.Random(seed)
        fitting = max(2, n // self.sizes[0])
        count = min(fitting, rng.randint(2, _FEW) if shape == "several-cases" else _MOST_CASES)
        sizes = self.sizes[: max(1, bisect.bisect_right(self.sizes, n // count))]
        shapes = list(self._single.shapes)
        parts = [
            self._single.generate(
                rng.choice(["random", rng.choice(shapes)]), rng.choice(sizes), rng.randrange(2**31)
            )
            for _ in range(min(count, _DISTINCT))
        ]
        return _Batch(list(itertools.islice(itertools.cycle(parts), count)))

    def shorter(self, case: Case, start: int, stop: int) -> Iterator[Case]:
        assert isinstance(case, _Batch)
        first, last = _touched(case, start, stop)
        if rest := case.parts[:first] + case.parts[last + 1 :]:
            yield _Batch(rest)
        yield from _within(self._single.shorter, case, start, stop)

    def plainer(self, case: Case, start: int, stop: int) -> Iterator[Case]:
        assert isinstance(case, _Batch)
        return _within(self._single.plainer, case, start, stop)

    def doubts(self, failed: Case | None) -> list[str]:
        return [] if failed else self._single.doubts(None)


def _touched(batch: _Batch, start: int, stop: int) -> tuple[int, int]:
    """The first and the last case that a block of positions meets."""
    return bisect.bisect(batch.starts, start) - 1, bisect.bisect(batch.starts, stop - 1) - 1


def _within(
    step: Callable[[Case, int, int], Iterator[Case]], batch: _Batch, start: int, stop: int
) -> Iterator[Case]:
    """Take a step in the first case that the block meets."""
    index = _touched(batch, start, stop)[0]
    part, offset = batch.parts[index], batch.starts[index]
    for changed in step(part, start - offset, min(stop - offset, part.n)):
        yield _Batch([*batch.parts[:index], changed, *batch.parts[index + 1 :]])
