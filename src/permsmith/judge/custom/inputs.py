"""The inputs of the user's generators, and those of a format together with them."""

import bisect
import functools
import itertools
import random
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from permsmith._core.errors import InvalidInput
from permsmith.judge.custom.answers import Helper
from permsmith.judge.run.messages import Verdict
from permsmith.problems.protocol import Case, Edit, Inputs

MAX_CASES, SEVERAL_CASES = 10_000, 5  # With --multitest.
# One step of shrinking tries this many seeds, as far as its share of the budget goes.
_MIN_TRIES, _MAX_TRIES, _STEP_SHARE = 2, 30, 0.01
_PROBING_SEEDS, _PROBED_SIZES = (1, 2, 3, 4), 100
_WIDE = 10  # If the largest SIZE is so many times the smallest, inputs must get longer.
_DISTINCT = 20  # Many cases repeat after this many, which spares a generator's runs.


class _Output(NamedTuple):
    seed: int
    size: int
    text: bytes


class Printed(Case):
    """An input that no format made."""

    source: "GeneratedInputs | None" = None
    outputs: Sequence[_Output] = ()  # One for each case in it.
    parsed: Case | None = None  # The same input as the format read it, if it fits.


class GeneratedInputs(Inputs):
    """An edited input might not be valid, so shrinking asks for more at smaller sizes."""

    def __init__(self, generator: Helper, sizes: range, max_sum: int | None, budget: float) -> None:
        """With `max_sum`, the generator prints one case, and an input may have several."""
        self._step_seconds = budget * _STEP_SHARE
        self._generator, self.sizes, self._max_sum = generator, sizes, max_sum
        several = ["several-cases", "many-cases"] if max_sum else []
        self.shapes = dict.fromkeys(["random", *several], "")
        self._seeds = random.Random(0)
        self._takes = [name for name in ("seed", "size") if f"{{{name}}}" in generator.text]

    def generate(self, shape: str, n: int, seed: int) -> Case:
        if shape == "random" or not self._max_sum:
            return self._case([self._output(seed, n)])
        rng = random.Random(seed)
        fitting = min(max(2, n // self.sizes[0]), self._max_sum // self.sizes[0])
        count = min(fitting, MAX_CASES if shape == "many-cases" else rng.randint(2, SEVERAL_CASES))
        sizes = self.sizes[: max(1, bisect.bisect_right(self.sizes, n // count))]
        outputs = [
            self._output(rng.randrange(2**31), rng.choice(sizes))
            for _ in range(min(count, _DISTINCT))
        ]
        return self._case(list(itertools.islice(itertools.cycle(outputs), count)))

    def edits(self, case: Case) -> Iterator[Edit]:
        assert isinstance(case, Printed)
        outputs = case.outputs

        def fewer(start: int, stop: int) -> Iterator[Case]:
            if stop - start < len(outputs):
                yield self._case([*outputs[:start], *outputs[stop:]])

        def redrawn(place: int, size: int, longest: int) -> Iterator[Case]:
            for new in self._others(size, longest):
                yield self._case([*outputs[:place], new, *outputs[place + 1 :]])

        def smaller(place: int, start: int, stop: int) -> Iterator[Case]:
            old = outputs[place]
            if not start and (size := max(old.size - stop, self.sizes[0])) < old.size:
                yield from redrawn(place, size, len(old.text))

        def shorter(place: int, start: int, stop: int) -> Iterator[Case]:
            return redrawn(place, outputs[place].size, len(outputs[place].text) - 1)

        yield Edit(("cases",), len(outputs), fewer, removes=True)
        for place, output in enumerate(outputs):
            yield Edit(
                (place, "size"), output.size, functools.partial(smaller, place), removes=True
            )
            yield Edit((place, "text"), 1, functools.partial(shorter, place))

    def warnings(self, failed: Case | None) -> list[str]:
        """Many generators were written for other arguments, or for none."""
        warnings = self.unsteadiness(failed) if isinstance(failed, Printed) else self._sameness()
        if self._takes != ["seed"] and self._ignores_size():
            warnings.append(
                f"{self._name} seems to ignore SIZE, since its inputs do not grow with it. Put "
                "{size} where its command takes a size, or give --format to have a failing input "
                "shrunk"
            )
        return warnings

    def unsteadiness(self, failed: Printed) -> list[str]:
        seed, size, text = failed.outputs[0]
        if self._output(seed, size).text == text:
            return []
        failed.origin = ""
        return [f"{self._name} prints other inputs for the same arguments; seed it with SEED"]

    @property
    def _name(self) -> str:
        return f"the generator {self._generator.text!r}"

    def _sameness(self) -> list[str]:
        if self._takes == ["size"] or len(set(self._probes(self.sizes[:_PROBED_SIZES][-1]))) > 1:
            return []
        return [f"{self._name} seems to ignore SEED, so few different inputs were tried"]

    def _ignores_size(self) -> bool:
        """testlib seeds itself from all the arguments, so another text proves nothing."""
        if len(self.sizes) == 1:
            return False
        small, large = self._probes(self.sizes[0]), self._probes(self.sizes[-1])
        if self.sizes[-1] < _WIDE * self.sizes[0]:
            return small == large
        short, long = list(map(len, small)), list(map(len, large))
        return sum(long) < 3 * sum(short) and min(long) < 1.1 * max(short)

    def _probes(self, size: int) -> list[bytes]:
        return [self._output(seed, size).text for seed in _PROBING_SEEDS]

    def _output(self, seed: int, size: int) -> _Output:
        if self._takes:
            ending, text = self._generator.run(filled={"{seed}": str(seed), "{size}": str(size)})
        else:
            ending, text = self._generator.run(str(seed), str(size))
        if ending.verdict != Verdict.PASSED or not text.strip():
            cause = f"with SEED {seed} and SIZE {size}, {ending.reason or 'it printed nothing'}"
            raise self._generator.failure(cause, ending.stderr)
        return _Output(seed, size, text)

    def _case(self, outputs: Sequence[_Output]) -> Case:
        seed, size, text = outputs[0]
        if self._max_sum:
            lines = (output.text.removesuffix(b"\n") + b"\n" for output in outputs)
            text = b"%d\n%b" % (len(outputs), b"".join(lines))
            case = Printed(text, sum(output.size for output in outputs))
        else:
            command = self._generator.text + ("" if self._takes else " {seed} {size}")
            case = Printed(text, size)
            case.origin = command.replace("{seed}", str(seed)).replace("{size}", str(size))
        case.source, case.outputs = self, outputs
        return case

    def _others(self, size: int, longest: int) -> Iterator[_Output]:
        deadline = time.monotonic() + self._step_seconds
        for tries in range(_MAX_TRIES):
            if tries >= _MIN_TRIES and time.monotonic() > deadline:
                return
            output = self._output(self._seeds.randrange(1, 2**31), size)
            if len(output.text) <= longest:
                yield output


class Sources(Inputs):
    """Whatever fits the format is edited by it, wherever it came from."""

    lists_plainest_first = False

    def __init__(
        self, formatted: Inputs | None, generators: list[GeneratedInputs], sizes: range
    ) -> None:
        self._formatted, self._generators, self.sizes = formatted, generators, sizes
        self.is_listable = formatted is not None
        self.size_name = formatted.size_name if formatted else "SIZE" * bool(generators)
        self._makers: dict[str, tuple[Inputs, str]] = {}
        if formatted:
            self._makers = {shape: (formatted, shape) for shape in formatted.shapes}
        for number, generator in enumerate(generators, 1):
            prefix = f"generator-{number}-" if formatted or len(generators) > 1 else ""
            self._makers |= {prefix + shape: (generator, shape) for shape in generator.shapes}
        self.shapes = dict.fromkeys(self._makers, "")
        self.usual_shapes = [
            name for name, (source, shape) in self._makers.items() if shape in source.usual_shapes
        ]
        self.easy_shape = next(iter(self._makers), "")
        if formatted and formatted.easy_shape in self._makers:
            self.easy_shape = formatted.easy_shape
        self._misfits: dict[Inputs, str] = {}

    def every(self, n: int) -> Iterator[Case]:
        assert self._formatted
        for case in self._formatted.every(n):
            self.caveat = self._formatted.caveat
            yield case

    def small_values(self) -> Iterator[Case]:
        return self._formatted.small_values() if self._formatted else iter(())

    def generate(self, shape: str, n: int, seed: int) -> Case:
        source, own_shape = self._makers[shape]
        return self._understood(source, source.generate(own_shape, n, seed))

    def largest(self, shape: str, seed: int) -> Case:
        source, own_shape = self._makers[shape]
        return self._understood(source, source.largest(own_shape, seed))

    def read(self, text: bytes) -> Case:
        if self._formatted:
            return self._formatted.read(text)
        return Printed(text, self.likely_size(text))

    def edits(self, case: Case) -> Iterator[Edit]:
        if isinstance(case, Printed):
            if not case.parsed:
                return case.source.edits(case) if case.source else iter(())
            case = case.parsed
        assert self._formatted
        return self._formatted.edits(case)

    def warnings(self, failed: Case | None) -> list[str]:
        warnings = list(self._misfits.values())
        if isinstance(failed, Printed) and failed.source and not failed.parsed:
            return warnings + failed.source.warnings(failed)
        if isinstance(failed, Printed) and failed.source:
            return warnings + failed.source.unsteadiness(failed)
        if not failed:
            warnings += [
                warning for generator in self._generators for warning in generator.warnings(None)
            ]
        return warnings

    def _understood(self, source: Inputs, case: Case) -> Case:
        if self._formatted and isinstance(case, Printed):
            try:
                case.parsed = self._formatted.read(case.text)
                case.n = case.parsed.n
            except InvalidInput as error:
                name = case.origin or "a generator"
                warning = (
                    f"the output of {name} does not fit the format, so it cannot be shrunk: {error}"
                )
                self._misfits.setdefault(source, warning)
        return case
