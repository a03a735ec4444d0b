"""The options of `judge stress custom`, and which of them go together."""

from typing import NamedTuple

from permsmith._core.errors import InvalidInput, quoted

TIME_LIMIT, MEMORY_LIMIT = 2.0, 256  # Seconds and MiB, by default.
DEFAULT_MAX_N = 1000
MOST_CASES, SEVERAL_CASES = 10_000, 5  # With --multitest.
_LARGEST_N = 10**7  # With --inputs.
_LARGEST_VALUE = 10**18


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
        if max(self.min_n or 1, self.max_n or 1) > _LARGEST_VALUE:
            raise InvalidInput("--min-n and --max-n must be from 1 to 10^18")
        if not self.sizes:
            raise InvalidInput(f"--min-n is {self.min_n:,}, above --max-n, {self.max_n:,}")
        if self.inputs and self.sizes[-1] > _LARGEST_N:
            raise InvalidInput(
                f"n may be {self.sizes[-1]:,}; with --inputs the limit is {_LARGEST_N:,}"
            )
        if self.values:
            low, high = self.values
            if _value(low) > (_LARGEST_VALUE if high == "n" else _value(high)):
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
        return max(self.sizes[-1], min(SEVERAL_CASES * self.sizes[0], _LARGEST_N))

    @property
    def shorthand(self) -> str:
        """The format for which --inputs stands."""
        low, high, row = self.sizes[0], self.sizes[-1], f"{self.inputs}(n)"
        if self.values and self.values[1] == "n":
            low, row = max(low, int(self.values[0])), f"array(n, {int(self.values[0])}..n)"
        elif self.values:
            row = f"array(n, {int(self.values[0])}..{int(self.values[1])})"
        case = f"n={low}..{high}; {row}"
        return f"t=1..{MOST_CASES}; t * {{ {case} }}" if self.multitest else case


def _value(text: str) -> int:
    try:
        if abs(value := int(text)) <= _LARGEST_VALUE:
            return value
    except ValueError:
        pass
    raise InvalidInput(
        f"--values has {quoted(text)}; expected whole numbers from -10^18 to 10^18 in digits, "
        "or n for HIGH"
    )
