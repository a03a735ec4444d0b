"""The two checks on files, with testlib's statuses and its report file."""

import io
import os
import sys

from permsmith._core.errors import Error, InvalidInput
from permsmith.problems.protocol import MALFORMED, RIGHT, WRONG, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO

FAILED = 3  # Not the contestant's fault.

_OUTCOMES = {
    RIGHT: "accepted",
    WRONG: "wrong-answer",
    MALFORMED: "presentation-error",
    FAILED: "fail",
}


def testlib_line_end() -> bytes:
    """What testlib's validators demand here, and so what we must write for them."""
    return b"\r\n" if sys.platform == "win32" else b"\n"


def check_answer(
    problem: Problem,
    open_file: "Callable[[str], BinaryIO]",
    input_path: str,
    output_path: str,
    answer_path: str | None = None,
) -> tuple[int, str]:
    """Return a status and its reason. The jury's answer is checked first, and never trusted."""
    if [input_path, output_path, answer_path].count("-") > 1:
        raise InvalidInput("only one file can be read from standard input")
    try:
        with open_file(input_path) as stream:
            checker = problem.checker(stream)
        if answer_path is not None:
            with open_file(answer_path) as stream:
                status, reason = checker.check(stream)
            if status != RIGHT:
                return FAILED, f"ANSWER is at fault: {reason}"
        if output_path != "-" and not os.path.exists(output_path):
            checker.check(io.BytesIO())  # Raises if the input is at fault.
            return MALFORMED, f"{output_path!r} does not exist"  # As in testlib.
        with open_file(output_path) as stream:
            return checker.check(stream)
    except Error as error:
        return FAILED, f"INPUT is at fault: {error}"


def as_xml(status: int, reason: str) -> str:
    """The report that testlib's -appes asks for. It is ASCII, whatever encoding is expected."""
    from xml.sax.saxutils import escape

    text = escape("".join(c if c.isprintable() else " " for c in reason))
    result = f'<result outcome = "{_OUTCOMES[status]}">{text}</result>\n'
    return f'<?xml version="1.0"?>{result}'.encode("ascii", "xmlcharrefreplace").decode()


def write_report(path: str, text: str, inputs: list[str]) -> None:
    """Write where a judging system asks, which may be a device, but never over an input."""
    from permsmith._core.files import write_whole

    is_device = os.path.exists(path) and not os.path.isfile(path)
    with open(path, "ab") if is_device else write_whole(path, force=True, inputs=inputs) as file:
        file.write(text.encode(errors="backslashreplace"))
