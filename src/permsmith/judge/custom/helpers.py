"""Running the user's other programs, and the inputs that come from a generator."""

import bisect
import functools
import itertools
import random
import re
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from permsmith._core.errors import InvalidInput
from permsmith.judge.custom import FEW_CASES, MAX_CASES, Description
from permsmith.judge.run.build import prepare
from permsmith.judge.run.messages import MIB, Ending, Limits, Request, Verdict
from permsmith.judge.run.runner import NoVerdict, Runner
from permsmith.problems.protocol import MANY_CASES, SEVERAL_CASES, Case, Edit

MAX_OUTPUT = 256 * MIB
# One step of shrinking tries this many seeds, as far as its share of the budget goes.
_MIN_TRIES, _MAX_TRIES, _STEP_SHARE = 2, 30, 0.01
_PROBING_SEEDS, _PROBED_SIZES = (1, 2, 3, 4), 100
_WIDE = 10  # If the largest SIZE is so many times the smallest, inputs must get longer.
_DISTINCT = 20  # Many cases repeat after this many, which spares a generator's runs.


class Helper:
    def __init__(self, runner: Runner, role: str, text: str, limits: Limits) -> None:
        self._runner, self._role, self.text, self.limits = runner, role, text, limits
        try:
            self._program = prepare(runner, [text], limits.memory)
        except InvalidInput as error:
            raise InvalidInput(f"--{role}: {error}") from None

    def run(
        self, *arguments: str, stdin: bytes = b"", seconds: float = 0, **filled: int
    ) -> tuple[Ending, bytes]:
        """`filled` has the values of the placeholders."""
        command = tuple(_filled(word, filled) for word in self._program.command)
        program = self._program._replace(command=(*command, *arguments))
        limits = self.limits._replace(seconds=seconds or self.limits.seconds)
        is_judge = self._role in ("checker", "validator")  # These may speak on either stream.
        request = Request(program, limits, MAX_OUTPUT, joins_streams=is_judge)
        try:
            ending, output = self._runner.run(request, stdin)
        except InvalidInput as error:
            raise InvalidInput(f"--{self._role}: {error}") from None
        if ending.verdict == Verdict.PASSED and ending.has_lost_thread:
            reason = "one of its threads died of an exception"
            return ending._replace(verdict=Verdict.CRASH, reason=reason), output
        # To the user, "the program" is the solution.
        return ending._replace(reason=ending.reason.replace("the program", "it", 1)), output

    def failure(self, cause: str, said: bytes, **texts: bytes) -> NoVerdict:
        return NoVerdict(f"the {self._role} failed: {cause}", said, **texts)


class _Output(NamedTuple):
    seed: int
    size: int
    text: bytes


class _Printed(Case):
    generator: "Generator"
    first: _Output
    is_read = False  # It fits the format, and so has the format's edits.


class Generator:
    """Adds its shapes to the inputs. With --multitest it prints one case of several.

    An edited input might not be valid, so shrinking asks for more at smaller sizes.
    """

    def __init__(self, program: Helper, number: int, options: Description, budget: float) -> None:
        self._generator, self._name = program, f"the generator {program.text!r}"
        self._inputs = inputs = options.described_inputs
        self._sizes, self._max_sum = inputs.sizes, options.assumed_sum
        self._step_seconds, self._seeds = budget * _STEP_SHARE, random.Random(0)
        self._takes = [name for name in ("seed", "size") if f"{{{name}}}" in program.text]
        self._misfit = ""
        prefix = f"generator-{number}-" if inputs.is_listable or options.generator[1:] else ""
        for shape in ("random", SEVERAL_CASES, MANY_CASES) if self._max_sum else ("random",):
            inputs.shapes[prefix + shape] = functools.partial(self._understood, shape)
        inputs.usual_shapes = [*inputs.usual_shapes, f"{prefix}random"]

    def _understood(self, shape: str, n: int, seed: int, is_largest: bool) -> Case:
        """Whatever fits the format is edited by it, wherever it came from."""
        case = self._drawn(shape, n, seed)
        try:
            if self._inputs.is_listable:
                read = self._inputs.read(case.text)
                case.n, case.edits, case.is_read = read.n, read.edits, True
        except InvalidInput as error:
            self._misfit = self._misfit or (
                f"the output of {case.origin or 'a generator'} does not fit the format, "
                f"so it cannot be shrunk: {error}"
            )
        return case

    def _drawn(self, shape: str, n: int, seed: int) -> _Printed:
        if shape == "random":
            return self._case([self._output(seed, n)])
        rng = random.Random(seed)
        fitting = min(max(2, n // self._sizes[0]), self._max_sum // self._sizes[0])
        count = min(fitting, MAX_CASES if shape == MANY_CASES else rng.randint(2, FEW_CASES))
        sizes = self._sizes[: max(1, bisect.bisect_right(self._sizes, n // count))]
        outputs = [
            self._output(rng.randrange(2**31), rng.choice(sizes))
            for _ in range(min(count, _DISTINCT))
        ]
        return self._case(list(itertools.islice(itertools.cycle(outputs), count)))

    def _edits(self, outputs: Sequence[_Output]) -> Iterator[Edit]:
        def fewer(start: int, stop: int) -> Iterator[Case]:
            if stop - start < len(outputs):
                yield self._case([*outputs[:start], *outputs[stop:]])

        def redrawn(place: int, removes: bool, start: int, stop: int) -> Iterator[Case]:
            """Ask for a smaller size, or else for a shorter text of the same size."""
            old = outputs[place]
            size = max(old.size - stop * removes, self._sizes[0])
            if not start and (size < old.size or not removes):
                for new in self._others(size, len(old.text) - (not removes)):
                    yield self._case([*outputs[:place], new, *outputs[place + 1 :]])

        yield Edit(("cases",), len(outputs), fewer, removes=True)
        for place, (_, size, _) in enumerate(outputs):
            yield Edit((place, "size"), size, functools.partial(redrawn, place, True), removes=True)
            yield Edit((place, "text"), 1, functools.partial(redrawn, place, False))

    def warnings(self, failed: Case | None) -> Iterator[str]:
        """Many generators were written for other arguments, or for none."""
        yield from filter(None, [self._misfit])
        own = failed if isinstance(failed, _Printed) and failed.generator is self else None
        if own and self._output(own.first.seed, own.first.size) != own.first:
            own.origin = ""
            yield f"{self._name} prints other inputs for the same arguments; seed it with SEED"
        if not failed and self._takes != ["size"] and self._ignores_seed():
            yield f"{self._name} seems to ignore SEED, so few different inputs were tried"
        needs_size = not failed or (own and not own.is_read)
        if needs_size and self._takes != ["seed"] and self._ignores_size():
            yield (
                f"{self._name} seems to ignore SIZE, since its inputs do not grow with it. Put "
                "{size} where its command takes a size, or give --format to have a failing input "
                "shrunk"
            )

    def _ignores_seed(self) -> bool:
        return len(set(self._probes(self._sizes[:_PROBED_SIZES][-1]))) == 1

    def _ignores_size(self) -> bool:
        """testlib seeds itself from all the arguments, so another text proves nothing."""
        if len(self._sizes) == 1:
            return False
        small, large = self._probes(self._sizes[0]), self._probes(self._sizes[-1])
        if self._sizes[-1] < _WIDE * self._sizes[0]:
            return small == large
        short, long = list(map(len, small)), list(map(len, large))
        return sum(long) < 3 * sum(short) and min(long) < 1.1 * max(short)

    def _probes(self, size: int) -> list[bytes]:
        return [self._output(seed, size).text for seed in _PROBING_SEEDS]

    def _output(self, seed: int, size: int) -> _Output:
        arguments = () if self._takes else (str(seed), str(size))
        ending, text = self._generator.run(*arguments, seed=seed, size=size)
        if ending.verdict != Verdict.PASSED or not text.strip():
            cause = f"with SEED {seed} and SIZE {size}, {ending.reason or 'it printed nothing'}"
            raise self._generator.failure(cause, ending.stderr)
        return _Output(seed, size, text)

    def _case(self, outputs: Sequence[_Output]) -> _Printed:
        seed, size, text = outputs[0]
        case = _Printed(text, sum(output.size for output in outputs), lambda: self._edits(outputs))
        if self._max_sum:
            lines = (output.text.removesuffix(b"\n") + b"\n" for output in outputs)
            case.text = b"%d\n%b" % (len(outputs), b"".join(lines))
        else:
            command = self._generator.text + ("" if self._takes else " {seed} {size}")
            case.origin = _filled(command, {"seed": seed, "size": size})
        case.generator, case.first = self, outputs[0]
        return case

    def _others(self, size: int, longest: int) -> Iterator[_Output]:
        deadline = time.monotonic() + self._step_seconds
        for tries in range(_MAX_TRIES):
            if tries >= _MIN_TRIES and time.monotonic() > deadline:
                return
            output = self._output(self._seeds.randrange(1, 2**31), size)
            if len(output.text) <= longest:
                yield output


def _filled(text: str, values: dict[str, int]) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), text)
