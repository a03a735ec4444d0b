"""`permsmith judge generate`, `tests` and `stress`."""

import argparse
import os
import sys

from permsmith import problems
from permsmith._core.errors import Error, InvalidInput
from permsmith._core.files import refuse_existing, write_all, write_whole
from permsmith.cli import DONE, NO
from permsmith.cli.judge.parser import build_parser
from permsmith.cli.progress import progress_bar
from permsmith.problems.protocol import Problem

_MOST_JOBS = 64  # Each holds three descriptors, and some systems allow only 256.


def main(words: list[str]) -> int:
    parser = build_parser()
    if words[:1] != ["stress"]:
        arguments = parser.parse(words)
        action = _generate if arguments.command == "generate" else _write_tests
        action(problems.load(arguments.problem), arguments)
        return DONE
    # The command is split off first, so that argparse never reads or drops a word of it.
    end = words.index("--") if "--" in words else len(words)
    command = words[end + 1 :]
    arguments = parser.parse(words[:end]) if command else parser.parse_known_args(words)[0]
    if not command or not command[0]:
        raise InvalidInput(
            "give the program to test after --, "
            f"as in: permsmith judge stress {arguments.problem} -- ./a.out"
        )
    return _stress(problems.load(arguments.problem), command, arguments)


def _generate(problem: Problem, arguments: argparse.Namespace) -> None:
    from permsmith.judge.suites import generate

    case = generate(problem, arguments.shape, arguments.n, arguments.seed)
    sys.stdout.buffer.write(case.text)


def _write_tests(problem: Problem, arguments: argparse.Namespace) -> None:
    from permsmith.judge.suites import suite

    with progress_bar("making tests", None, "tests") as advance:
        files = suite(problem, arguments.seed, advance)
    write_all(arguments.directory, files, force=arguments.force)
    print(f"Wrote {len(files) // 2} tests to {arguments.directory}", file=sys.stderr)


def _stress(problem: Problem, command: list[str], arguments: argparse.Namespace) -> int:
    if not hasattr(os, "posix_spawnp"):
        raise Error("judge stress needs Linux or another Unix; on Windows, run it under WSL")
    from permsmith.judge.run.messages import Limits
    from permsmith.judge.stress import report
    from permsmith.judge.stress.search import Settings, stress

    if arguments.jobs > _MOST_JOBS:
        raise InvalidInput(f"--jobs is {arguments.jobs:,}; it must be from 1 to {_MOST_JOBS}")
    if arguments.save is not None:
        _require_writable(arguments.save, arguments.force)
    limits = Limits(
        arguments.time_limit or problem.time_limit, arguments.memory_limit or problem.memory_limit
    )
    settings = Settings(limits, arguments.budget, arguments.seed, arguments.jobs)
    findings = stress(problem, command, settings, progress_bar)
    try:
        if findings.failure and arguments.save is not None:
            with write_whole(arguments.save, force=arguments.force) as file:
                file.write(findings.failure.case.text)
    finally:  # Neither a full disk nor a closed pipe may lose both the file and the report.
        text = (report.as_json if arguments.json else report.as_text)(problem, findings)
        sys.stdout.buffer.write(f"{text}\n".encode(sys.stdout.encoding, "backslashreplace"))
        sys.stdout.buffer.flush()
    return NO if findings.failure else DONE


def _require_writable(path: str, force: bool) -> None:
    """Fail now rather than after the search."""
    refuse_existing(path, force=force)
    folder, name = os.path.split(path)
    if not name or not os.path.isdir(folder or os.curdir):
        raise InvalidInput(f"cannot save to {path!r}; name a file in a directory that exists")
