"""Single inputs, and whole test suites: as plain files, or as a problem package of the ICPC."""

import itertools
import os
import shlex
import stat
import sys
from collections.abc import Callable

from permsmith._core.errors import InvalidInput, quoted
from permsmith._core.files import write_all
from permsmith.problems.protocol import Case, Problem, testlib_line_end

_SETTINGS = """\
validation: custom
limits:
  memory: {problem.memory_limit}
  output: {output}
"""
_SCRIPT = """\
#!/bin/sh
# Needs permsmith, in the Python that wrote this package or else in python3.
python={python}
[ -x "$python" ] || python=python3
exec "$python" -P -m permsmith {words}
"""
_SAMPLES = ("tiny", "random")  # The first test with each of these labels.

Suite = dict[str, tuple[bytes, bytes]]  # Each input and its answer, by NUMBER-LABEL-SIZE.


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


def suite(problem: Problem, seed: int, advance: Callable[[int], object]) -> Suite:
    """Return tests with distinct inputs. Their names sort from small to large."""
    inputs = problem.inputs()
    largest = inputs.sizes[-1]
    tiny = (("tiny", case) for n in inputs.sizes[:2] for case in inputs.every(n))
    sizes = sorted(n for n in {10, 1000, largest // 10, largest} if n in inputs.sizes)
    shaped = ((shape, inputs.generate(shape, n, seed)) for n in sizes for shape in inputs.shapes)
    tests: Suite = {}
    for label, case in itertools.chain(tiny, shaped):
        if all(case.text != text for text, _ in tests.values()):
            tests[f"{len(tests) + 1:02}-{label}-{case.n}"] = case.text, problem.answer(case.text)
            advance(1)
    return tests


def write_suite(tests: Suite, directory: str, *, force: bool) -> None:
    """Write NAME.in and NAME.out for each, all or none."""
    files = {}
    for name, texts in tests.items():
        for suffix, text in zip((".in", ".out"), texts, strict=True):
            files[name + suffix] = text.replace(b"\n", testlib_line_end())
    write_all(directory, files, force=force)


def write_package(problem: Problem, tests: Suite, directory: str, *, force: bool) -> None:
    """Write the data, validators and problem.yaml of Kattis's `legacy` format, all or none."""
    most = problem.max_output(problem.inputs().sizes[-1])
    settings = _SETTINGS.format(problem=problem, output=(most >> 20) + 1)
    scripts = _validator("input", f'check-input {problem.name} --kattis - "$@"')
    scripts |= _validator("output", f'check-answer {problem.name} --kattis "$@"')
    files = {"problem.yaml": settings.encode(), **scripts}
    samples = [next(name for name in tests if f"-{label}-" in name) for label in _SAMPLES]
    for name, texts in tests.items():
        stem = f"data/{'sample' if name in samples else 'secret'}/{name}"
        files[f"{stem}.in"], files[f"{stem}.ans"] = texts
    write_all(directory, files, force=force)
    for name in scripts:
        mode = stat.S_IMODE(os.stat(path := os.path.join(directory, name)).st_mode)
        os.chmod(path, mode | (mode & 0o444) >> 2)  # Whoever may read it may run it.


def _validator(kind: str, check: str) -> dict[str, bytes]:
    """A program with no source file is a folder with `build` and `run`."""
    return {
        f"{kind}_validators/permsmith/{name}": os.fsencode(
            _SCRIPT.format(python=shlex.quote(sys.executable), words=words)
        )
        for name, words in (("build", "--version"), ("run", f"judge {check}"))
    }
