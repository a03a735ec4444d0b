"""`permsmith judge check-input` and `check-answer`.

Judging systems read their exit statuses as verdicts, so every error is caught here: the general
status for bad usage, 2, would say "malformed output" and blame the contestant.
"""

import io
import os
import sys

from permsmith import problems
from permsmith._core.errors import Error, InvalidInput
from permsmith.cli.streams import open_input
from permsmith.problems.protocol import MALFORMED, RIGHT, WRONG, Problem

_OK, _FAILED = 0, 3  # testlib's; WRONG and MALFORMED are its 1 and 2.
_LABELS = {RIGHT: "ok", WRONG: "wrong answer: ", MALFORMED: "malformed output: "}
_KATTIS_YES, _KATTIS_NO = 42, 43


def main(words: list[str]) -> int:
    check = _check_input if words[0] == "check-input" else _check_answer
    try:
        name, paths, kattis = _arguments(words)
        status, message = check(problems.load(name), paths, kattis)
    except SystemExit as stop:  # argparse has printed its help or its complaint.
        return _FAILED if stop.code else _OK
    except Exception as error:
        status, message = _FAILED, f"cannot check: {_describe(error)}"
    try:
        print(message, file=sys.stderr, flush=True)
    except OSError:
        return status
    return status


def _arguments(words: list[str]) -> tuple[str, list[str], bool]:
    # Importing argparse takes longer than checking gifts, so the plain forms do without it.
    plain = [word for word in words if word != "--kattis"]
    has_flags = any(word.startswith("-") and word != "-" for word in plain)
    if plain[1:] and plain[1] in problems.NAMES and not has_flags:
        return plain[1], plain[2:], plain != words
    from permsmith.cli.judge.parser import build_parser

    arguments = build_parser().parse(words)
    return arguments.problem, arguments.files, arguments.kattis


def _check_input(problem: Problem, paths: list[str], kattis: bool) -> tuple[int, str]:
    _require_count(paths, 0, 1, "one FILE at most")
    try:
        with open_input(paths[0] if paths else "-") as stream:
            problem.validate(stream)
    except Error as error:
        return _KATTIS_NO if kattis else _FAILED, f"invalid input: {error}"
    return _KATTIS_YES if kattis else _OK, "ok"


def _check_answer(problem: Problem, paths: list[str], kattis: bool) -> tuple[int, str]:
    if not kattis:
        _require_count(paths, 2, 3, "INPUT OUTPUT [ANSWER]")
        return _judge_files(problem, *paths)
    paths = paths[:3]  # A package's validator_flags may follow.
    _require_count(paths, 3, 3, "INPUT ANSWER FEEDBACK_DIR, and the output on standard input")
    input_path, answer_path, feedback = paths
    if not os.path.isdir(feedback):
        raise InvalidInput(f"FEEDBACK_DIR is {feedback!r}, which is not a directory")
    # The package format allows an empty answer file.
    is_empty = os.path.getsize(answer_path) == 0
    status, message = _judge_files(problem, input_path, "-", None if is_empty else answer_path)
    if status == RIGHT:
        return _KATTIS_YES, message
    from permsmith._core.files import write_whole

    with write_whole(os.path.join(feedback, "judgemessage.txt"), force=True) as file:
        file.write(f"{message}\n".encode(errors="backslashreplace"))
    return _FAILED if status == _FAILED else _KATTIS_NO, message


def _judge_files(
    problem: Problem, input_path: str, output_path: str, answer_path: str | None = None
) -> tuple[int, str]:
    if [input_path, output_path, answer_path].count("-") > 1:
        raise InvalidInput("only one file can be read from standard input")
    try:
        with open_input(input_path) as stream:
            checker = problem.checker(stream)
        if answer_path is not None:
            with open_input(answer_path) as stream:
                status, reason = checker.check(stream)
            if status != RIGHT:
                return _FAILED, f"ANSWER is at fault: {reason}"
        if output_path != "-" and not os.path.exists(output_path):
            checker.check(io.BytesIO())  # Raises if the input is at fault.
            status, reason = MALFORMED, f"{output_path!r} does not exist"  # As in testlib.
        else:
            with open_input(output_path) as stream:
                status, reason = checker.check(stream)
    except Error as error:
        return _FAILED, f"INPUT is at fault: {error}"
    return status, _LABELS[status] + reason


def _require_count(paths: list[str], least: int, most: int, expected: str) -> None:
    if not least <= len(paths) <= most:
        raise InvalidInput(f"after PROBLEM, expected {expected}; found {len(paths)} in all")


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError):
        place = "standard input" if error.filename is None else repr(error.filename)
        return f"{place}: {error.strerror or error}"
    return str(error) if isinstance(error, Error) else repr(error)
