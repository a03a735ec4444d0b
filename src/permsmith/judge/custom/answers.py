"""The problem `custom`, whose inputs, answers and verdicts come from the user's other programs."""

import bisect
import functools
import itertools
import math
import os
import random
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO, NamedTuple

from permsmith._core.errors import InvalidInput, Undecided, plural, quoted
from permsmith.judge.custom import FEW_CASES, MAX_CASES, Description
from permsmith.judge.excerpts import decoded
from permsmith.judge.run.build import prepare
from permsmith.judge.run.messages import MIB, Ending, Limits, Request, Verdict
from permsmith.judge.run.runner import NoVerdict, Runner
from permsmith.judge.run.sanitizers import report_start
from permsmith.problems import protocol
from permsmith.problems.protocol import MALFORMED, RIGHT, WRONG, Case, Checker, Edit

MAX_OUTPUT = 256 * MIB
# One step of shrinking tries this many seeds, as far as its share of the budget goes.
_MIN_TRIES, _MAX_TRIES, _STEP_SHARE = 2, 30, 0.01
_PROBING_SEEDS, _PROBED_SIZES = (1, 2, 3, 4), 100
_WIDE = 10  # If the largest SIZE is so many times the smallest, inputs must get longer.
_DISTINCT = 20  # Many cases repeat after this many, which spares a generator's runs.
_HELPER_LIMITS = Limits(10, 1024)  # Or the solution's, where those are larger.
_REFERENCE_SHARE, _MIN_REFERENCE_SECONDS = 0.25, 2.0  # Of the budget, for one run.
# testlib's statuses; 4 is for extra output, and 8 for too little.
_STATUSES = {0: RIGHT, 1: WRONG, 2: MALFORMED, 4: MALFORMED, 8: MALFORMED}
# On an exception, Python, Java and node exit with 1, or 0 if it was in a thread: both are verdicts.
_EXCEPTION = re.compile(
    rb"^(Traceback \(most recent call|Exception in thread |Node\.js v\d|Error: Could not find)",
    re.M,
)
_REJECTION = re.compile(rb"\s*(wrong|incorrect|WA)\b", re.I)
_KATTIS_VALID = 42
_MAX_REASON = 300
_SIZES_TO_SPEAK = 12  # A reference that ignores the input at so many sizes always will.
_MIN_PATIENCE = 0.3  # Seconds; a slow reference's time is never cut further.
_NUMBER = re.compile(rb"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_ROUNDING = 1e-4
_MAX_CLASSIFIED = 1000
_SEVERAL_ANSWERS = "If the problem has several right answers, give --checker to decide among them."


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
        of_several = (protocol.SEVERAL_CASES, protocol.MANY_CASES) if self._max_sum else ()
        for shape in ("random", *of_several):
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
        count = min(
            fitting, MAX_CASES if shape == protocol.MANY_CASES else rng.randint(2, FEW_CASES)
        )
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


class CustomProblem(protocol.Problem):
    name, time_limit, memory_limit = "custom", 2.0, 256

    def __init__(
        self,
        runner: Runner,
        description: Description,
        limits: Limits,
        budget: float,
        answers: Mapping[bytes, bytes],
    ) -> None:
        """Build the programs. `answers` has the right output for some of the inputs."""

        def helper(role: str, text: str | None, limits: Limits) -> Helper | None:
            return None if text is None else Helper(runner, role, text, limits)

        self._description, self._known, self._scratch = description, answers, runner.scratch
        self._inputs = description.described_inputs
        self._patience = max(budget * _REFERENCE_SHARE, _MIN_REFERENCE_SECONDS)
        roomy = Limits(*map(max, limits, _HELPER_LIMITS))
        programs = (Helper(runner, "generator", text, roomy) for text in description.generator)
        self._generators = [
            Generator(program, number, description, budget)
            for number, program in enumerate(programs, 1)
        ]
        brief = roomy._replace(seconds=self._patience)
        self._reference = helper("reference", description.reference, brief)
        self._checker = helper("checker", description.checker, roomy)
        self._validator = helper("validator", description.validator, roomy)
        self._has_spoken = False
        self._asked: set[int] = set()  # Hashes of inputs.
        self._answers: set[frozenset[bytes]] = set()  # The lines of the first two that differ.

    def inputs(self) -> protocol.Inputs:
        return self._inputs

    def max_output(self, n: int) -> int:
        return MAX_OUTPUT // 4

    def answer(self, text: bytes) -> bytes:
        if text in self._known:
            return self._known[text]
        if not self._reference:
            raise Undecided("there is no reference")
        return self._answer(self._reference, text, self._reference.limits.seconds)

    def checker(self, source: BinaryIO) -> Checker:
        if (answer := self._known.get(text := source.read())) is None and self._reference:
            answer = self._answer(self._reference, text, self._patience)
        if self._checker:
            return _ProgramChecker(self._checker, text, answer, self._scratch)
        return TokenChecker(
            answer or b"", self._description.tolerance, self._description.ignore_case
        )

    def refusal(self, case: Case) -> str | None:
        if not self._validator:
            return None
        ending, said = self._validator.run(stdin=case.text)
        if ending.verdict == Verdict.PASSED or ending.status == _KATTIS_VALID:
            return None
        if ending.verdict != Verdict.CRASH:  # A failed `assert` is a refusal too.
            raise self._validator.failure(ending.reason, said, input=case.text)
        return decoded(said).strip().rpartition("\n")[2][:_MAX_REASON] or ending.reason

    def warnings(self, failed: Case | None) -> Iterator[str]:
        if most := self._description.assumed_sum:
            yield (
                f"--multitest assumed that an input has at most {MAX_CASES:,} cases, and that the "
                f"sum of their {self._inputs.size_name} is at most {most:,}. If the statement has "
                "other limits, give them with --format and --sum"
            )
        for generator in self._generators:
            yield from generator.warnings(failed)
        if not failed and len(self._answers) == 1 and len(self._asked) > 1:
            yield (
                f"the reference gave the same answer to all {plural(len(self._asked), 'input')}. "
                "Check that they have the form that the programs read"
            )

    def hurry(self) -> None:
        self._patience = max(self._patience / 2, min(self._patience, _MIN_PATIENCE))

    def _answer(self, reference: Helper, text: bytes, seconds: float) -> bytes:
        ending, answer = self._ask(reference, text, seconds)
        is_suspect = ending.seems_redirected or not answer.strip()
        if is_suspect and not self._has_spoken and self._inputs.usual_shapes:
            sizes, shape = self._inputs.sizes[:_SIZES_TO_SPEAK], self._inputs.usual_shapes[0]
            seeds = zip(itertools.cycle(sizes), range(1, 2 * _SIZES_TO_SPEAK + 1))
            cases = (self._inputs.generate(shape, size, seed) for size, seed in seeds)
            valid = itertools.filterfalse(self.refusal, cases)
            answers = (self._ask(reference, case.text, seconds)[1] for case in valid)
            is_same = (other.split() == answer.split() for other in answers)
            if next(is_same, False) and all(is_same):
                printed = "the same" if answer.strip() else "nothing"
                cause = f"it prints {printed} for any input; a likely cause is freopen"
                raise reference.failure(cause, b"", input=text)
        self._has_spoken = True
        if len(self._answers) < 2:  # More cases in an input only repeat a constant answer's lines.
            self._answers.add(frozenset(answer.splitlines()))
            self._asked.add(hash(text))
        return answer

    def _ask(self, reference: Helper, text: bytes, seconds: float) -> tuple[Ending, bytes]:
        ending, answer = reference.run(stdin=text, seconds=seconds)
        if ending.verdict == Verdict.TIME_LIMIT:
            raise Undecided(f"the reference needed over {round(seconds, 1):g} s")
        if ending.verdict == Verdict.MEMORY_LIMIT:
            raise Undecided(f"the reference needed over {reference.limits.memory:g} MiB")
        if ending.verdict != Verdict.PASSED:
            hint = ". If this input is too large for it, lower --max-n" if self._has_spoken else ""
            raise reference.failure(ending.reason + hint, ending.stderr, input=text)
        return ending, answer


class TokenChecker(Checker):
    """Compares an output with the reference's answer."""

    def __init__(self, answer: bytes, tolerance: float | None = None, ignores_case: bool = False):
        self._answer, self._tolerance, self._ignores_case = answer, tolerance, ignores_case

    def check(self, output: BinaryIO) -> tuple[int, str]:
        text = output.read()
        if text == self._answer or (found := text.split()) == (expected := self._answer.split()):
            return RIGHT, ""
        pairs = enumerate(zip(found, expected, strict=False))
        places = (place for place, (a, b) in pairs if a != b and not self._allows(a, b))
        self.blamed = place = next(places, min(len(found), len(expected)))
        if place == len(found) == len(expected):
            return RIGHT, ""
        ours, theirs = (quoted(decoded(b"".join(t[place : place + 1]))) for t in (found, expected))
        ends = f"ends after {plural(place, 'value')}"
        if place == len(found):
            return WRONG, f"the output {ends}; the reference goes on with {theirs}"
        if place == len(expected):
            return WRONG, f"the reference {ends}; the output goes on with {ours}"
        advice = self._advice(found[place], expected[place])
        if not advice and _has_shape_of(found, expected):
            self.hint = _SEVERAL_ANSWERS
        return WRONG, f"value {place + 1:,} is {ours}, but the reference has {theirs}{advice}"

    def _allows(self, ours: bytes, theirs: bytes) -> bool:
        if self._ignores_case and decoded(ours).casefold() == decoded(theirs).casefold():
            return True
        digits = ours.lstrip(b"+-"), theirs.lstrip(b"+-")
        is_exact = all(map(bytes.isdigit, digits)) and digits != (b"0", b"0")  # Two integers.
        return not is_exact and self._is_close(ours, theirs)

    def _is_close(self, ours: bytes, theirs: bytes) -> bool:
        if self._tolerance is None or not (_NUMBER.fullmatch(ours) and _NUMBER.fullmatch(theirs)):
            return False
        found, expected = float(ours), float(theirs)
        # The last term is what reading them as binary numbers can add to the difference.
        allowed = self._tolerance * max(1, abs(expected)) + 2 * math.ulp(expected)
        return math.isfinite(expected) and abs(found - expected) <= allowed

    def _advice(self, ours: bytes, theirs: bytes) -> str:
        if TokenChecker(b"", ignores_case=True)._allows(ours, theirs):
            return "; if the problem allows that, give --ignore-case"
        if self._tolerance is None and TokenChecker(b"", _ROUNDING)._allows(ours, theirs):
            return "; if the problem allows that, give --tolerance"
        if self._is_close(ours, theirs):
            return (
                "; --tolerance does not cover two integers, since a count or a sum must be "
                "exact. If they are real numbers, let the reference print a decimal point"
            )
        return ""


def _has_shape_of(found: list[bytes], expected: list[bytes]) -> bool:
    """Whether it has as many values, with its numbers where the answer has them."""
    pairs = ((a, b) for a, b in zip(found, expected, strict=False) if a != b)
    kinds = (bool(_NUMBER.fullmatch(a)) == bool(_NUMBER.fullmatch(b)) for a, b in pairs)
    return len(found) == len(expected) and all(itertools.islice(kinds, _MAX_CLASSIFIED))


class _ProgramChecker(Checker):
    def __init__(self, program: Helper, text: bytes, answer: bytes | None, scratch: str) -> None:
        self._program, self._text, self._answer, self._scratch = program, text, answer, scratch

    def check(self, output: BinaryIO) -> tuple[int, str]:
        printed = output.read()
        status, reason = self._ruling(printed, self._answer or b"")
        if status != RIGHT and self._answer is not None:
            own_status, why = self._ruling(self._answer, self._answer)
            if own_status != RIGHT:
                cause = f"it rejects the reference's own answer, so one of them is wrong: {why}"
                raise self._program.failure(cause, b"", input=self._text, answer=self._answer)
        elif status != RIGHT and self._accepts_as_answer(printed):
            cause = (
                "it compares the output with ANSWER, but no answer was supplied; "
                "give --reference PROGRAM"
            )
            raise self._program.failure(cause, reason.encode(), input=self._text, output=printed)
        return status, reason

    def _accepts_as_answer(self, output: bytes) -> bool:
        try:
            return self._ruling(output, output)[0] == RIGHT
        except NoVerdict:  # A checker that tests ANSWER as well fails on a wrong one.
            return False

    def _ruling(self, output: bytes, answer: bytes) -> tuple[int, str]:
        texts = {"input": self._text, "output": output, "answer": answer}
        paths = [os.path.join(self._scratch, f"{threading.get_ident()}.{name}") for name in texts]
        for path, text in zip(paths, texts.values(), strict=True):
            with open(path, "wb") as file:
                file.write(text)
        ending, said = self._program.run(*paths)
        for path in paths:  # Truncating a file makes some file systems write it out first.
            os.unlink(path)
        if fault := _fault(ending, said):
            if self._answer is None:
                fault += "; no answer was supplied, since there is no --reference"
            raise self._program.failure(fault, said, input=self._text, output=output)
        if not ending.status and _REJECTION.match(said):
            cause = "it calls the output wrong, but exits with 0, which means right; exit with 1"
            raise self._program.failure(cause, said, input=self._text, output=output)
        assert ending.status is not None
        reason = " ".join(decoded(said[:_MAX_REASON]).split())
        return _STATUSES[ending.status], reason or f"the checker exited with status {ending.status}"


def _fault(ending: Ending, said: bytes) -> str:
    """Say why a checker's status is no verdict, if it is none."""
    if ending.verdict not in (Verdict.PASSED, Verdict.CRASH) or ending.status not in _STATUSES:
        return ending.reason
    if report_start(said) is not None:
        return "a sanitizer found an error in it"
    has_died = _EXCEPTION.search(said) if ending.status else b"Exception in thread " in said
    return "it died of an exception" if has_died else ""
