"""Single inputs, and whole test suites: as plain files, or as a problem package of the ICPC."""

import itertools
import os
import shlex
import stat
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from permsmith._core.errors import InvalidInput, quoted
from permsmith._core.files import refuse_existing, write_all
from permsmith.judge.checks import testlib_line_end
from permsmith.problems.protocol import Case, Problem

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


class Test(NamedTuple):
    number: int
    label: str
    case: Case
    answer: bytes

    @property
    def name(self) -> str:
        return f"{self.number:02}-{self.label}-{self.case.n}"


def suite(problem: Problem, seed: int, advance: Callable[[int], object]) -> list[Test]:
    """Return tests with distinct inputs. Their names sort from small to large."""
    tests: dict[bytes, Test] = {}
    for label, case in _suite_inputs(problem, seed):
        if case.text not in tests:
            tests[case.text] = Test(len(tests) + 1, label, case, problem.answer(case.text))
            advance(1)
    return list(tests.values())


def write_suite(tests: list[Test], directory: str, *, force: bool) -> None:
    """Write NAME.in and NAME.out for each, all or none."""
    files = {}
    for test in tests:
        for suffix, text in ((".in", test.case.text), (".out", test.answer)):
            files[test.name + suffix] = text.replace(b"\n", testlib_line_end())
    write_all(directory, files, force=force)


def _suite_inputs(problem: Problem, seed: int) -> Iterator[tuple[str, Case]]:
    inputs = problem.inputs()
    for n in inputs.sizes[:2]:
        yield from zip(itertools.repeat("tiny"), inputs.every(n))
    largest = inputs.sizes[-1]
    for n in sorted(n for n in {10, 1000, largest // 10, largest} if n in inputs.sizes):
        for shape in inputs.shapes:
            yield shape, inputs.generate(shape, n, seed)


def write_package(problem: Problem, tests: list[Test], directory: str, *, force: bool) -> None:
    """Write the data, validators and problem.yaml of Kattis's `legacy` format, all or none."""
    largest = max(test.case.n for test in tests)
    settings = _SETTINGS.format(problem=problem, output=(problem.max_output(largest) >> 20) + 1)
    scripts = _validator("input", f'check-input {problem.name} --kattis - "$@"')
    scripts |= _validator("output", f'check-answer {problem.name} --kattis "$@"')
    files = {"problem.yaml": settings.encode(), **scripts}
    samples = [next(test for test in tests if test.label == label) for label in _SAMPLES]
    for test in tests:
        stem = f"data/{'sample' if test in samples else 'secret'}/{test.name}"
        files[f"{stem}.in"], files[f"{stem}.ans"] = test.case.text, test.answer
    if os.path.isfile(directory):
        raise InvalidInput(f"{directory} is a file; give the name of a directory")
    paths = {name: os.path.join(directory, name) for name in files}
    for path in paths.values():  # Before any folder is made.
        refuse_existing(path, force=force)
    for path in paths.values():
        os.makedirs(os.path.dirname(path), exist_ok=True)
    write_all(directory, files, force=force)
    for name in scripts:
        mode = stat.S_IMODE(os.stat(paths[name]).st_mode)
        os.chmod(paths[name], mode | (mode & 0o444) >> 2)  # Whoever may read it may run it.


def _validator(kind: str, check: str) -> dict[str, bytes]:
    """A program with no source file is a folder with `build` and `run`."""
    return {
        f"{kind}_validators/permsmith/{name}": os.fsencode(
            _SCRIPT.format(python=shlex.quote(sys.executable), words=words)
        )
        for name, words in (("build", "--version"), ("run", f"judge {check}"))
    }
