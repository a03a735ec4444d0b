"""`permsmith judge check-input` and `check-answer`.

Judging systems read their exit statuses as verdicts, so every error is caught here: the general
status for bad usage, 2, would say "malformed output" and blame the contestant.
"""

import os
import stat
import sys

from permsmith import problems
from permsmith._core.errors import Error, InvalidInput
from permsmith.cli import open_input
from permsmith.judge import checks
from permsmith.judge.checks import FAILED
from permsmith.problems.integers import IntegerProblem
from permsmith.problems.protocol import MALFORMED, RIGHT, WRONG

_LABELS = {RIGHT: "ok", WRONG: "wrong answer: ", MALFORMED: "malformed output: ", FAILED: ""}
_KATTIS_YES, _KATTIS_NO = 42, 43


def main(words: list[str]) -> int:
    try:
        status, message = _check(words)
    except SystemExit as stop:  # argparse has printed its help or its complaint.
        return FAILED if stop.code else RIGHT
    except Exception as error:
        status, message = FAILED, f"cannot check: {_describe(error)}"
    try:
        print(message, file=sys.stderr, flush=True)
    except OSError:
        return status
    return status


def _check(words: list[str]) -> tuple[int, str]:
    command, *rest = (word for word in words if word != "--kattis")
    kattis, appes, log = "--kattis" in words, False, None
    # Importing argparse takes longer than checking gifts, so the plain forms do without it. So does
    # --kattis, where a package may add arguments of any form.
    flags = [word for word in rest if word.startswith("-") and word != "-"]
    if rest and rest[0] in problems.NAMES and (not flags or (kattis and "--help" not in flags)):
        name, *paths = (word for word in rest if word != "--")
    else:
        from permsmith.cli.judge.parser import build_parser

        options = vars(build_parser().parse(words))
        name, paths = options["problem"], options["files"]
        appes, log = options.get("appes", False), options.get("testOverviewLogFileName")
    problem = problems.load(name)
    if command == "check-input":
        return _kattis_input(problem, paths) if kattis else _testlib_input(problem, paths, log)
    return _kattis_answer(problem, paths) if kattis else _testlib_answer(problem, paths, appes)


def _testlib_input(
    problem: IntegerProblem, paths: list[str], log: str | None, line_end: bytes | None = None
) -> tuple[int, str]:
    _require_count(paths, 0, 1, "one FILE at most")
    with open_input(path := paths[0] if paths else "-") as stream:
        try:
            problem.validate(stream, line_end or checks.testlib_line_end())
        except Error as fault:
            return FAILED, f"invalid input: {fault}"
    if log and log not in ("stdout", "stderr"):  # To testlib those are the streams.
        checks.write_report(log, "", [path])
    return RIGHT, "ok"


def _kattis_input(problem: IntegerProblem, words: list[str]) -> tuple[int, str]:
    """A lone word may be FILE or one of the package's arguments, which mean nothing to us."""
    stdin = os.fstat(0)
    is_fed = stat.S_ISFIFO(stdin.st_mode) or stdin.st_size > 0
    is_file = words[:1] == ["-"] or (len(words) == 1 and (os.path.isfile(words[0]) or not is_fed))
    status, message = _testlib_input(problem, words[:is_file], None, b"\n")  # On any system.
    if ignored := words[is_file:]:
        message += f" (read standard input, and ignored the arguments {' '.join(ignored)!r})"
    return _KATTIS_YES if status == RIGHT else _KATTIS_NO, message


def _testlib_answer(problem: IntegerProblem, paths: list[str], appes: bool) -> tuple[int, str]:
    _require_count(paths, 4 if appes else 2, 4, "INPUT OUTPUT [ANSWER [REPORT [-appes]]]")
    try:
        status, reason = checks.check_answer(problem, open_input, *paths[:3])
    except OSError as error:  # The report must tell of this too.
        status, reason = FAILED, f"cannot check: {_describe(error)}"
    if paths[3:]:
        report = checks.as_xml(status, reason or "ok") if appes else reason or "ok"
        checks.write_report(paths[3], report, paths[:3])
    return status, _LABELS[status] + reason


def _kattis_answer(problem: IntegerProblem, words: list[str]) -> tuple[int, str]:
    paths = words[:3]  # The package's arguments may follow.
    _require_count(paths, 3, 3, "INPUT ANSWER FEEDBACK_DIR, and the output on standard input")
    input_path, answer_path, feedback = paths
    if not os.path.isdir(feedback):
        raise InvalidInput(f"FEEDBACK_DIR is {feedback!r}, which is not a directory")
    # The package format allows an empty answer file.
    files = [input_path, "-", answer_path][: 3 if os.path.getsize(answer_path) else 2]
    status, message = _testlib_answer(problem, files, appes=False)
    if status == RIGHT:
        return _KATTIS_YES, message
    checks.write_report(os.path.join(feedback, "judgemessage.txt"), f"{message}\n", files)
    return FAILED if status == FAILED else _KATTIS_NO, message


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
