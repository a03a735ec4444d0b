"""The options that describe a problem of the user's own."""

import dataclasses
import functools

from permsmith._core.errors import InvalidInput, quoted
from permsmith.problems.protocol import Inputs

MAX_CASES, FEW_CASES = 10_000, 5  # With --multitest.
DEFAULT_MAX_N = 1000
_MAX_N = 10**7  # With --inputs.
_MAX_VALUE = 10**18


@dataclasses.dataclass
class Description:
    """Each field is named as its flag."""

    format: str | None
    sum: list[str]
    inputs: str | None
    values: list[str] | None
    min_n: int | None
    max_n: int | None
    multitest: bool
    generator: list[str]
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
        return [*self.generator, *(text for text in others if text is not None)]

    @property
    def sizes(self) -> range:
        """Where no format gives them."""
        smallest = self.min_n or 1
        return range(smallest, (self.max_n or max(smallest, DEFAULT_MAX_N)) + 1)

    @property
    def assumed_sum(self) -> int:
        """With --multitest, there is room for several of the smallest cases. Else it is 0."""
        return max(self.sizes[-1], min(FEW_CASES * self.sizes[0], _MAX_N)) * self.multitest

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

    @functools.cached_property
    def described_inputs(self) -> Inputs:
        """Those of --format, or of the format for which --inputs stands. Generators add to them."""
        if self.format is None and self.inputs is None:
            inputs = Inputs(self.sizes)
            inputs.size_name = "SIZE" if self.generator else ""
            return inputs
        from permsmith.problems.formats.inputs import FormatInputs  # These load NumPy.
        from permsmith.problems.formats.parser import parse_sum

        if self.format is not None:
            return FormatInputs(self.format, dict(map(parse_sum, self.sum)), self.min_n, self.max_n)
        try:
            return FormatInputs(self.shorthand, {"n": self.assumed_sum} if self.multitest else {})
        except InvalidInput:
            sizes = f"from {self.sizes[0]:,} to {self.sizes[-1]:,}"
            raise InvalidInput(f"there are no such inputs with n {sizes}") from None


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
