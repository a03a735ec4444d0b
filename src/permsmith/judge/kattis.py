"""A test suite as a problem package of Kattis and the ICPC, in the `legacy` format."""

import os
import shlex
import stat
import sys

from permsmith._core.errors import InvalidInput
from permsmith._core.files import refuse_existing, write_all
from permsmith.judge.suites import Test
from permsmith.problems.protocol import Problem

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


def write_package(problem: Problem, tests: list[Test], directory: str, *, force: bool) -> None:
    """Write the data, the validators and problem.yaml, all or none."""
    largest = max(test.case.n for test in tests)
    settings = _SETTINGS.format(problem=problem, output=(problem.most_output(largest) >> 20) + 1)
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
