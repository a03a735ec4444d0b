"""A problem of the user's own: its inputs, and its answers from a reference or a checker."""

from permsmith._core.errors import InvalidInput
from permsmith.judge.custom.description import MOST_CASES, Description
from permsmith.judge.custom.generator import GeneratedInputs
from permsmith.judge.custom.helpers import Helper
from permsmith.judge.custom.problem import CustomProblem
from permsmith.judge.custom.sources import Sources
from permsmith.judge.run.messages import Limits
from permsmith.judge.run.runner import Runner
from permsmith.judge.tokens import Leniency
from permsmith.problems.protocol import Inputs, Problem

_HELPER_LIMITS = Limits(10, 1024)  # Or the solution's, where those are larger.
_REFERENCE_SHARE, _LEAST_REFERENCE_SECONDS = 0.25, 2.0  # Of the budget, for one run.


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
    brief = roomy._replace(seconds=max(budget * _REFERENCE_SHARE, _LEAST_REFERENCE_SECONDS))
    sizes = formatted.sizes if formatted else description.sizes
    most_sum = description.assumed_sum if description.multitest else None
    generators = [
        GeneratedInputs(Helper(runner, "generator", text, roomy), sizes, most_sum, budget)
        for text in description.generator or ()
    ]
    inputs = Sources(formatted, generators, sizes)
    if description.multitest:
        inputs.assumption = (
            f"--multitest assumed that an input has at most {MOST_CASES:,} cases, and that the "
            f"sum of their {inputs.size_name} is at most {most_sum:,}. If the statement has other "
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
