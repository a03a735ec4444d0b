"""`permsmith judge stress`."""

import argparse
import os
import sys
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from permsmith import problems
from permsmith._core.errors import Error, InvalidInput
from permsmith._core.files import refuse_existing, write_whole
from permsmith.cli import DONE, NO, UNDECIDED
from permsmith.cli.judge.parser import build_parser
from permsmith.judge.custom import Description
from permsmith.judge.custom.answers import CustomProblem
from permsmith.judge.run.build import prepare, split
from permsmith.judge.run.messages import MIB, Limits
from permsmith.judge.run.runner import NoVerdict, Runner
from permsmith.judge.stress import report
from permsmith.judge.stress.search import Findings, Settings, stress
from permsmith.problems.protocol import Inputs
from permsmith.tables import read_file

_MAX_JOBS = 64  # Each holds three descriptors, and some systems allow only 256.
_MAX_BYTES = 256 * MIB  # Of a file that is read.


def main(words: list[str]) -> int:
    arguments, command = _arguments(words)
    try:
        inputs, findings = _stress(arguments, command)
    except Error as error:
        if arguments.json:
            _print(report.error_as_json(error))
        raise
    try:
        _save(arguments, findings.failure.case.text if findings.failure else None)
    finally:  # Neither a full disk nor a closed pipe may lose both the file and the report.
        _print((report.as_json if arguments.json else report.as_text)(inputs, findings))
    return NO if findings.failure else UNDECIDED if findings.undecided else DONE


def _stress(arguments: argparse.Namespace, command: list[str]) -> tuple[Inputs, Findings]:
    files = _files(arguments)
    beside = {path: found for path in files if (found := _answer_beside(path))}
    description = _description(arguments, are_answered=len(beside) == len(files))
    if arguments.save is not None:
        _require_writable(arguments, command, description, [*files, *beside.values()])
    built_in = None if arguments.problem == "custom" else problems.load(arguments.problem)
    inputs = built_in.inputs() if built_in else description.described_inputs
    _require_valid(inputs, files if built_in else {})
    limits = Limits(
        arguments.time_limit or (built_in or CustomProblem).time_limit,
        arguments.memory_limit or (built_in or CustomProblem).memory_limit,
    )
    known = {} if built_in else beside  # A built-in problem computes its answers.
    answers = {files[path]: _content(other, may_be_empty=True) for path, other in known.items()}
    settings = Settings(limits, arguments.budget, arguments.seed, arguments.jobs, files)
    with Runner() as runner:
        solution = prepare(runner, command, limits.memory, sanitize=arguments.sanitize, fill=True)
        problem = built_in or CustomProblem(runner, description, limits, arguments.budget, answers)
        try:
            return inputs, stress(runner, problem, solution, settings)
        except NoVerdict as error:
            try:
                _save(arguments, error.text)
            except (Error, OSError) as unsaved:
                raise Error(f"{error}\nThe input was not saved: {unsaved}") from None
            raise


def _print(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode(sys.stdout.encoding, "backslashreplace"))
    sys.stdout.buffer.flush()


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
    if arguments.jobs > _MAX_JOBS:
        raise InvalidInput(f"--jobs is {arguments.jobs:,}; it must be from 1 to {_MAX_JOBS}")
    return arguments, command


def _description(arguments: argparse.Namespace, *, are_answered: bool) -> Description:
    options = {name: getattr(arguments, name) for name in Description.__annotations__}
    options["generator"] = arguments.generator or []
    if arguments.problem != "custom":
        if given := [name for name, value in options.items() if value not in (None, False, [])]:
            flag = f"--{given[0].replace('_', '-')}"
            raise InvalidInput(f"{flag} is for the problem custom, not for {arguments.problem}")
        return Description(**options)
    if (arguments.format or "").startswith("@"):
        options["format"] = _content(arguments.format[1:]).decode(errors="replace")
    description = Description(**options)
    description.require_sense(bool(vars(arguments)["try"]), are_answered)
    return description


def _files(arguments: argparse.Namespace) -> dict[str, bytes]:
    """The inputs of --try, the shortest first."""
    paths = []
    for path in vars(arguments)["try"]:
        found = sorted(map(str, Path(path).rglob("*.in"))) if os.path.isdir(path) else [path]
        if not found:
            raise InvalidInput(f"--try {path}: the directory has no file whose name ends in .in")
        paths += found
    return dict(sorted(((path, _content(path)) for path in paths), key=lambda file: len(file[1])))


def _answer_beside(path: str) -> str | None:
    """A file .ans is the jury's, whereas a file .out might be a solution's own."""
    names = (os.path.splitext(path)[0] + suffix for suffix in (".ans", ".out"))
    return next((name for name in names if name != path and os.path.isfile(name)), None)


def _require_valid(inputs: Inputs, files: dict[str, bytes]) -> None:
    for path, text in files.items():
        try:
            inputs.read(text)
        except Error as error:
            raise InvalidInput(f"--try {path}: {error}") from None


def _content(path: str, *, may_be_empty: bool = False) -> bytes:
    """An editor's byte-order mark is dropped, and every line ends with a line feed."""
    try:
        content, _ = read_file(sys.stdin.buffer if path == "-" else path, _MAX_BYTES)
    except OSError as error:
        raise InvalidInput(f"cannot read {path!r}: {error.strerror}") from None
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise InvalidInput(f"{path!r} is in UTF-16; save it as UTF-8")
    content = content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content.strip() and not may_be_empty:
        raise InvalidInput(f"{path!r} is empty")
    return content if content.endswith(b"\n") else content + b"\n"


def _require_writable(
    arguments: argparse.Namespace, command: list[str], description: Description, files: list[str]
) -> None:
    """Fail now rather than after the search."""
    path, programs = arguments.save, [command, *([text] for text in description.programs)]
    inputs = [word for words in programs for word in split(words)]
    inputs += [*files, (arguments.format or "").removeprefix("@")]
    refuse_existing(path, force=arguments.force, inputs=inputs)
    folder, name = os.path.split(path)
    if not name or not os.path.isdir(folder or os.curdir):
        raise InvalidInput(f"cannot save to {path!r}; name a file in a directory that exists")
