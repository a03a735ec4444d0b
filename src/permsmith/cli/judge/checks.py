"""`permsmith judge check-input` and `check-answer`.

Judging systems read their exit statuses as verdicts, so every error is caught here: the general
status for bad usage, 2, would say "malformed output" and blame the contestant.
"""

import io
import os
import stat

from permsmith._core.errors import Error, InvalidInput
from permsmith.cli import complain, open_input
from permsmith.problems import NAMES, load
from permsmith.problems.integers import IntegerProblem
from permsmith.problems.protocol import MALFORMED, RIGHT, WRONG, testlib_line_end

_Ruling = tuple[int, str]  # An exit status, and what to say.

FAILED = 3  # Not the contestant's fault.
_LABELS = {RIGHT: "ok", WRONG: "wrong answer: ", MALFORMED: "malformed output: ", FAILED: ""}
_OUTCOMES = {RIGHT: "accepted", WRONG: "wrong-answer", MALFORMED: "presentation-error"}
_KATTIS_YES, _KATTIS_NO = 42, 43


def main(words: list[str]) -> int:
    try:
        status, message = _check(words)
    except SystemExit as stop:  # argparse has printed its help or its complaint.
        return FAILED if stop.code else RIGHT
    except Exception as error:
        status, message = FAILED, f"cannot check: {_describe(error)}"
    return complain(message, status, prefix="")


def _check(words: list[str]) -> _Ruling:
    command, *rest = (word for word in words if word != "--kattis")
    kattis, appes, log = "--kattis" in words, False, None
    # Importing argparse takes longer than checking gifts, so the plain forms do without it. So does
    # --kattis, where a package may add arguments of any form.
    flags = [word for word in rest if word.startswith("-") and word != "-"]
    if rest and rest[0] in NAMES and (not flags or (kattis and "--help" not in flags)):
        name, *paths = (word for word in rest if word != "--")
    else:
        from permsmith.cli.judge.parser import build_parser

        options = vars(build_parser().parse(words))
        name, paths = options["problem"], options["files"]
        appes, log = options.get("appes", False), options.get("testOverviewLogFileName")
    problem = load(name)
    if command == "check-input":
        end = testlib_line_end()
        return _kattis_input(problem, paths) if kattis else _input(problem, paths, log, end)
    return _kattis_answer(problem, paths) if kattis else _testlib_answer(problem, paths, appes)


def _input(problem: IntegerProblem, paths: list[str], log: str | None, line_end: bytes) -> _Ruling:
    _require_count(paths, 0, 1, "one FILE at most")
    with open_input(path := paths[0] if paths else "-") as stream:
        try:
            problem.validate(stream, line_end)
        except Error as fault:
            return FAILED, f"invalid input: {fault}"
    if log and log not in ("stdout", "stderr"):  # To testlib those are the streams.
        _write_report(log, "", [path])
    return RIGHT, "ok"


def _kattis_input(problem: IntegerProblem, words: list[str]) -> _Ruling:
    """A lone word may be FILE or one of the package's arguments, which mean nothing to us."""
    stdin = os.fstat(0)
    is_fed = stat.S_ISFIFO(stdin.st_mode) or stdin.st_size > 0
    is_file = words[:1] == ["-"] or (len(words) == 1 and (os.path.isfile(words[0]) or not is_fed))
    status, message = _input(problem, words[:is_file], None, b"\n")  # On any system.
    if ignored := words[is_file:]:
        message += f" (read standard input, and ignored the arguments {' '.join(ignored)!r})"
    return _KATTIS_YES if status == RIGHT else _KATTIS_NO, message


def _testlib_answer(problem: IntegerProblem, paths: list[str], appes: bool) -> _Ruling:
    _require_count(paths, 4 if appes else 2, 4, "INPUT OUTPUT [ANSWER [REPORT [-appes]]]")
    if paths[:3].count("-") > 1:
        raise InvalidInput("only one file can be read from standard input")
    try:
        status, reason = _judged(problem, *paths[:3])
    except Error as error:
        status, reason = FAILED, f"INPUT is at fault: {error}"
    except OSError as error:  # The report must tell of this too.
        status, reason = FAILED, f"cannot check: {_describe(error)}"
    if paths[3:]:
        report = _as_xml(status, reason or "ok") if appes else reason or "ok"
        _write_report(paths[3], report, paths[:3])
    return status, _LABELS[status] + reason


def _judged(problem: IntegerProblem, given: str, output: str, answer: str | None = None) -> _Ruling:
    """The jury's answer is checked first, and never trusted."""
    with open_input(given) as stream:
        checker = problem.checker(stream)
    if answer is not None:
        with open_input(answer) as stream:
            status, reason = checker.check(stream)
        if status != RIGHT:
            return FAILED, f"ANSWER is at fault: {reason}"
    if output != "-" and not os.path.exists(output):
        checker.check(io.BytesIO())  # Raises if the input is at fault.
        return MALFORMED, f"{output!r} does not exist"  # As in testlib.
    with open_input(output) as stream:
        return checker.check(stream)


def _kattis_answer(problem: IntegerProblem, words: list[str]) -> _Ruling:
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
    _write_report(os.path.join(feedback, "judgemessage.txt"), f"{message}\n", files)
    return FAILED if status == FAILED else _KATTIS_NO, message


def _as_xml(status: int, reason: str) -> str:
    """The report that testlib's -appes asks for. It is ASCII, whatever encoding is expected."""
    from xml.sax.saxutils import escape

    text = escape("".join(c if c.isprintable() else " " for c in reason))
    result = f'<result outcome = "{_OUTCOMES.get(status, "fail")}">{text}</result>\n'
    return f'<?xml version="1.0"?>{result}'.encode("ascii", "xmlcharrefreplace").decode()


def _write_report(path: str, text: str, inputs: list[str]) -> None:
    """Write where a judging system asks, which may be a device, but never over an input."""
    from permsmith._core.files import write_whole

    is_device = os.path.exists(path) and not os.path.isfile(path)
    with open(path, "ab") if is_device else write_whole(path, force=True, inputs=inputs) as file:
        file.write(text.encode(errors="backslashreplace"))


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
