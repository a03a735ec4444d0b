"""A problem of the user's own: the options that describe it, and how it is put together."""

from typing import NamedTuple

from permsmith._core.errors import InvalidInput, quoted
from permsmith.judge.custom.answers import CustomProblem, Helper
from permsmith.judge.custom.inputs import MAX_CASES, SEVERAL_CASES, GeneratedInputs, Sources
from permsmith.judge.run.messages import Limits
from permsmith.judge.run.runner import Runner
from permsmith.judge.tokens import Leniency
from permsmith.problems.protocol import Inputs, Problem

TIME_LIMIT, MEMORY_LIMIT = 2.0, 256  # Seconds and MiB, by default.
DEFAULT_MAX_N = 1000
_MAX_N = 10**7  # With --inputs.
_MAX_VALUE = 10**18
_HELPER_LIMITS = Limits(10, 1024)  # Or the solution's, where those are larger.
_REFERENCE_SHARE, _MIN_REFERENCE_SECONDS = 0.25, 2.0  # Of the budget, for one run.


class Description(NamedTuple):
    """Each field is named as its flag."""

    format: str | None
    sum: list[str]
    inputs: str | None
    values: list[str] | None
    min_n: int | None
    max_n: int | None
    multitest: bool
    generator: list[str] | None
    validator: str | None
    reference: str | None
    checker: str | None
    tolerance: float | None
    ignore_case: bool

    def require_sense(self, has_files: bool, are_answered: bool) -> None:
        is_endless = self.format is not None or self.inputs or self.generator
        if not is_endless and not has_files:
            raise InvalidInput(
                "custom needs inputs: give --format TEXT, --inputs KIND, --generator PROGRAM "
                "or --try FILE"
            )
        if self.reference is None and self.checker is None and (is_endless or not are_answered):
            raise InvalidInput("custom needs --reference PROGRAM, --checker PROGRAM or both")
        if self.checker is not None and (self.tolerance is not None or self.ignore_case):
            raise InvalidInput(
                "the checker alone decides what is right, so leave out --tolerance and "
                "--ignore-case"
            )
        if self.format is not None and (self.inputs or self.multitest):
            raise InvalidInput(
                "--format describes the whole input, so leave out --inputs and --multitest. "
                "Write several cases as in: t=1..100; t * { n=1..1000; permutations(n) }"
            )
        if self.sum and self.format is None:
            raise InvalidInput("--sum bounds a name of a format, so it needs --format")
        if (self.inputs == "arrays") != (self.values is not None):
            raise InvalidInput("give --inputs arrays and --values LOW HIGH together")
        if max(self.min_n or 1, self.max_n or 1) > _MAX_VALUE:
            raise InvalidInput("--min-n and --max-n must be from 1 to 10^18")
        if not self.sizes:
            raise InvalidInput(f"--min-n is {self.min_n:,}, above --max-n, {self.max_n:,}")
        if self.inputs and self.sizes[-1] > _MAX_N:
            raise InvalidInput(
                f"n may be {self.sizes[-1]:,}; with --inputs the limit is {_MAX_N:,}"
            )
        if self.values:
            low, high = self.values
            if _value(low) > (_MAX_VALUE if high == "n" else _value(high)):
                raise InvalidInput(f"--values has LOW {low} above HIGH {high}")

    @property
    def programs(self) -> list[str]:
        others = (self.validator, self.reference, self.checker)
        return [*(self.generator or ()), *(text for text in others if text is not None)]

    @property
    def sizes(self) -> range:
        """Where no format gives them."""
        smallest = self.min_n or 1
        return range(smallest, (self.max_n or max(smallest, DEFAULT_MAX_N)) + 1)

    @property
    def sums(self) -> list[tuple[str, str]]:
        """Each name, with the text of its bound."""
        if wrong := [text for text in self.sum if "=" not in text]:
            raise InvalidInput(
                f"--sum has {quoted(wrong[0])}; expected NAME=MOST, as in n=2e5 or n*m=2e5"
            )
        return [(text.partition("=")[0].strip(), text.partition("=")[2]) for text in self.sum]

    @property
    def assumed_sum(self) -> int:
        """With --multitest, there is room for several of the smallest cases."""
        return max(self.sizes[-1], min(SEVERAL_CASES * self.sizes[0], _MAX_N))

    @property
    def shorthand(self) -> str:
        """The format for which --inputs stands."""
        low, high, row = self.sizes[0], self.sizes[-1], f"{self.inputs}(n)"
        if self.values and self.values[1] == "n":
            low, row = max(low, int(self.values[0])), f"array(n, {int(self.values[0])}..n)"
        elif self.values:
            row = f"array(n, {int(self.values[0])}..{int(self.values[1])})"
        case = f"n={low}..{high}; {row}"
        return f"t=1..{MAX_CASES}; t * {{ {case} }}" if self.multitest else case


def _value(text: str) -> int:
    try:
        if abs(value := int(text)) <= _MAX_VALUE:
            return value
    except ValueError:
        pass
    raise InvalidInput(
        f"--values has {quoted(text)}; expected whole numbers from -10^18 to 10^18 in digits, "
        "or n for HIGH"
    )


def formatted_inputs(description: Description) -> Inputs | None:
    """Return the inputs of --format, or of the format for which --inputs stands."""
    if description.format is None and description.inputs is None:
        return None
    from permsmith.problems.formats import inputs, parser  # These load NumPy.

    if description.format is not None:
        sums = {name: parser.parse_number(most, f"--sum {name}") for name, most in description.sums}
        return inputs.FormatInputs(description.format, sums, description.min_n, description.max_n)
    sums = {"n": description.assumed_sum} if description.multitest else {}
    try:
        return inputs.FormatInputs(description.shorthand, sums)
    except InvalidInput:
        low, high = description.sizes[0], description.sizes[-1]
        raise InvalidInput(f"there are no such inputs with n from {low:,} to {high:,}") from None


def build(
    runner: Runner,
    description: Description,
    formatted: Inputs | None,
    limits: Limits,
    budget: float,
    answers: dict[bytes, bytes],
) -> Problem:
    """Return the problem, with its programs built, for a description that makes sense."""
    roomy = Limits(*map(max, limits, _HELPER_LIMITS))
    brief = roomy._replace(seconds=max(budget * _REFERENCE_SHARE, _MIN_REFERENCE_SECONDS))
    sizes = formatted.sizes if formatted else description.sizes
    max_sum = description.assumed_sum if description.multitest else None
    generators = [
        GeneratedInputs(Helper(runner, "generator", text, roomy), sizes, max_sum, budget)
        for text in description.generator or ()
    ]
    inputs = Sources(formatted, generators, sizes)
    if description.multitest:
        inputs.assumption = (
            f"--multitest assumed that an input has at most {MAX_CASES:,} cases, and that the "
            f"sum of their {inputs.size_name} is at most {max_sum:,}. If the statement has other "
            "limits, give them with --format and --sum"
        )
    reference, checker, validator = (
        None if text is None else Helper(runner, role, text, allowed)
        for role, text, allowed in [
            ("reference", description.reference, brief),
            ("checker", description.checker, roomy),
            ("validator", description.validator, roomy),
        ]
    )
    leniency = Leniency(description.tolerance, description.ignore_case)
    return CustomProblem(inputs, reference, checker, validator, leniency, runner.scratch, answers)
