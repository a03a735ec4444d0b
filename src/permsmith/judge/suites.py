"""Single inputs, and whole test suites."""

import itertools
from collections.abc import Callable, Iterator

from permsmith._core.errors import InvalidInput, quoted
from permsmith.problems.protocol import Case, Problem


def generate(problem: Problem, shape: str, n: int, seed: int) -> Case:
    """Return one valid input."""
    inputs = problem.inputs()
    if shape not in inputs.shapes:
        raise InvalidInput(
            f"{problem.name} has no shape {quoted(shape)}; choose from {', '.join(inputs.shapes)}"
        )
    if n not in (sizes := inputs.sizes):
        raise InvalidInput(
            f"n is {n:,}; in {problem.name} it must be from {sizes[0]} to {sizes[-1]:,}"
        )
    return inputs.generate(shape, n, seed)


def suite(problem: Problem, seed: int, advance: Callable[[int], object]) -> dict[str, bytes]:
    """Return the files of a test suite by name. The names sort from small to large."""
    files = {}
    for number, (label, case) in enumerate(_suite_inputs(problem, seed), 1):
        name = f"{number:02}-{label}-{case.n}"
        files[f"{name}.in"], files[f"{name}.out"] = case.text, problem.answer(case)
        advance(1)
    return files


def _suite_inputs(problem: Problem, seed: int) -> Iterator[tuple[str, Case]]:
    inputs = problem.inputs()
    for n in inputs.sizes[:2]:
        yield from zip(itertools.repeat("tiny"), inputs.every(n))
    for n in (10, 1000, inputs.sizes[-1] // 10, inputs.sizes[-1]):
        for shape in inputs.shapes:
            yield shape, inputs.generate(shape, n, seed)
