"""`permsmith judge stress`."""

import argparse
import os
import sys

from permsmith import problems
from permsmith._core.errors import Error, InvalidInput, quoted
from permsmith._core.files import refuse_existing, write_whole
from permsmith.cli import DONE, NO
from permsmith.cli.judge.parser import build_parser
from permsmith.cli.progress import progress_bar
from permsmith.judge import custom
from permsmith.judge.run.build import prepare, split
from permsmith.judge.run.messages import Limits
from permsmith.judge.run.runner import NoVerdict, Runner
from permsmith.judge.stress import report
from permsmith.judge.stress.search import Settings, stress
from permsmith.problems.custom import LARGEST_VALUE, MEMORY_LIMIT, TIME_LIMIT, ValueRange

_MOST_JOBS = 64  # Each holds three descriptors, and some systems allow only 256.


def main(words: list[str]) -> int:
    arguments, command = _arguments(words)
    description = _description(arguments)
    if arguments.save is not None:
        _require_writable(arguments.save, arguments.force, command, description)
    problem = None if arguments.problem == "custom" else problems.load(arguments.problem)
    limits = Limits(
        arguments.time_limit or (problem.time_limit if problem else TIME_LIMIT),
        arguments.memory_limit or (problem.memory_limit if problem else MEMORY_LIMIT),
    )
    settings = Settings(limits, arguments.budget, arguments.seed, arguments.jobs)
    with Runner() as runner:
        solution = prepare(runner, command, limits.memory, sanitize=arguments.sanitize)
        problem = problem or custom.build(runner, description, limits, arguments.budget)
        try:
            findings = stress(runner, problem, solution, settings, progress_bar)
        except NoVerdict as error:
            try:
                _save(arguments, error.text)
            except (Error, OSError) as unsaved:
                raise Error(f"{error}\nThe input was not saved: {unsaved}") from None
            raise
    try:
        _save(arguments, findings.failure.case.text if findings.failure else None)
    finally:  # Neither a full disk nor a closed pipe may lose both the file and the report.
        text = (report.as_json if arguments.json else report.as_text)(problem.inputs(), findings)
        sys.stdout.buffer.write(f"{text}\n".encode(sys.stdout.encoding, "backslashreplace"))
        sys.stdout.buffer.flush()
    return NO if findings.failure else DONE


def _save(arguments: argparse.Namespace, text: bytes | None) -> None:
    if arguments.save is not None and text is not None:
        with write_whole(arguments.save, force=arguments.force) as file:
            file.write(text)


def _arguments(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    # The command is split off first, so that argparse never reads or drops a word of it.
    end = words.index("--") if "--" in words else len(words)
    parser, command = build_parser(), words[end + 1 :]
    arguments = parser.parse(words[:end]) if command else parser.parse_known_args(words)[0]
    if not command or not command[0]:
        raise InvalidInput(
            "give the program to test after --, "
            f"as in: permsmith judge stress {arguments.problem} -- solution.cpp"
        )
    if arguments.jobs > _MOST_JOBS:
        raise InvalidInput(f"--jobs is {arguments.jobs:,}; it must be from 1 to {_MOST_JOBS}")
    return arguments, command


def _description(arguments: argparse.Namespace) -> custom.Description:
    options = {name: getattr(arguments, name) for name in custom.Description._fields}
    if arguments.values:
        low, high = arguments.values
        options["values"] = ValueRange(_value(low), None if high == "n" else _value(high))
    description = custom.Description(**options)
    if arguments.problem == "custom":
        description.require_sense()
    elif given := [name for name, value in options.items() if value not in (None, False)]:
        flag = f"--{given[0].replace('_', '-')}"
        raise InvalidInput(f"{flag} is for the problem custom, not for {arguments.problem}")
    return description


def _value(text: str) -> int:
    try:
        if abs(value := int(text)) <= LARGEST_VALUE:
            return value
    except ValueError:
        pass
    raise InvalidInput(
        f"--values has {quoted(text)}; expected whole numbers from -10^18 to 10^18 in digits, "
        "or n for HIGH"
    )


def _require_writable(
    path: str, force: bool, command: list[str], description: custom.Description
) -> None:
    """Fail now rather than after the search."""
    programs = [command, *([text] for text in description.programs)]
    refuse_existing(path, force=force, inputs=[word for words in programs for word in split(words)])
    folder, name = os.path.split(path)
    if not name or not os.path.isdir(folder or os.curdir):
        raise InvalidInput(f"cannot save to {path!r}; name a file in a directory that exists")
