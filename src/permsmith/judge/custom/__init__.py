"""A problem of the user's own: its inputs, and its answers from a reference or a checker."""

from typing import NamedTuple

from permsmith._core.errors import InvalidInput
from permsmith.judge.custom.generator import GeneratedInputs
from permsmith.judge.custom.helpers import Helper
from permsmith.judge.custom.problem import CustomProblem
from permsmith.judge.run.messages import Limits
from permsmith.judge.run.runner import Runner
from permsmith.problems.custom import DEFAULT_MAX_N, LARGEST_N, ValueRange
from permsmith.problems.custom.multitest import Multitest
from permsmith.problems.protocol import Inputs, Problem

_HELPER_LIMITS = Limits(10, 1024)  # Or the solution's, where those are larger.
_REFERENCE_SHARE, _LEAST_REFERENCE_SECONDS = 0.25, 2.0  # Of the budget, for one run.


class Description(NamedTuple):
    """The options of `judge stress custom`, by their names."""

    inputs: str | None
    values: ValueRange | None
    min_n: int | None
    max_n: int | None
    multitest: bool
    generator: str | None
    reference: str | None
    checker: str | None

    def require_sense(self) -> None:
        if (self.inputs is None) == (self.generator is None):
            raise InvalidInput("custom needs either --inputs KIND or --generator PROGRAM")
        if self.reference is None and self.checker is None:
            raise InvalidInput("custom needs --reference PROGRAM, --checker PROGRAM or both")
        if (self.inputs == "arrays") != (self.values is not None):
            raise InvalidInput("--inputs arrays and --values LOW HIGH need each other")
        if not self.sizes:
            raise InvalidInput(f"--min-n is {self.min_n:,}, above --max-n, {self.max_n:,}")
        if self.inputs and self.sizes[-1] > LARGEST_N:
            raise InvalidInput(
                f"n may be {self.sizes[-1]:,}; with --inputs the limit is {LARGEST_N:,}"
            )
        if self.values and self.values.high is not None and self.values.high < self.values.low:
            raise InvalidInput(f"--values has LOW {self.values.low} above HIGH {self.values.high}")

    @property
    def programs(self) -> list[str]:
        return [text for text in (self.generator, self.reference, self.checker) if text is not None]

    @property
    def sizes(self) -> range:
        smallest = self.min_n or 1
        return range(smallest, (self.max_n or max(smallest, DEFAULT_MAX_N)) + 1)


def build(runner: Runner, description: Description, limits: Limits, budget: float) -> Problem:
    """Return the problem, with its programs built, for a description that makes sense."""
    roomy = Limits(*map(max, limits, _HELPER_LIMITS))
    brief = roomy._replace(seconds=max(budget * _REFERENCE_SHARE, _LEAST_REFERENCE_SECONDS))
    inputs = _inputs(runner, description, roomy, budget)
    reference, checker = (
        None if text is None else Helper(runner, role, text, allowed)
        for role, text, allowed in [
            ("reference", description.reference, brief),
            ("checker", description.checker, roomy),
        ]
    )
    return CustomProblem(inputs, reference, checker, runner.scratch)


def _inputs(runner: Runner, description: Description, limits: Limits, budget: float) -> Inputs:
    inputs: Inputs
    if description.generator is not None:
        generator = Helper(runner, "generator", description.generator, limits)
        inputs = GeneratedInputs(generator, description.sizes, budget)
    elif description.values:
        from permsmith.problems.custom import arrays  # These two load NumPy.

        inputs = arrays.inputs(description.values, description.sizes)
    else:
        from permsmith.problems.custom import members

        inputs = members.inputs(str(description.inputs), description.sizes)
    if not inputs.sizes:
        sizes = description.sizes
        raise InvalidInput(f"there are no such inputs with n from {sizes[0]:,} to {sizes[-1]:,}")
    return Multitest(inputs) if description.multitest else inputs
