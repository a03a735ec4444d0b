"""What a command tells the user about their own file, and what it asks them."""

import argparse
import contextlib
import sys
from collections.abc import Iterator, Sequence

from permsmith._core import doubts
from permsmith._core.errors import Error
from permsmith._core.spelling import printable


def say(*lines: str) -> None:
    """Print lines of the summary. They may quote the file, so control characters are escaped."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def is_attended() -> bool:
    """Whether somebody sits at a terminal, and can answer a question."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> bool:
    """Ask at the terminal. The answer is no unless the user says yes."""
    print(printable(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def add_accept(parser: argparse.ArgumentParser) -> None:
    """Add --accept."""
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        choices=[*doubts.KINDS, "all"],
        metavar="KIND",
        help="go on as permsmith guessed in doubts of this kind, or of all kinds (repeatable)",
    )


@contextlib.contextmanager
def conversation() -> Iterator[None]:
    """Put doubts to the user at a terminal, and escape the control characters in errors."""
    token = doubts.ask.set(_ask)
    try:
        yield
    except Error as error:
        error.args = (printable(str(error)),)
        raise
    finally:
        doubts.ask.reset(token)


def _ask(unsettled: Sequence[doubts.Doubt]) -> bool:
    if not is_attended():
        return False
    for doubt in unsettled:
        say(doubt.describe())
        if not confirm("Go on as permsmith guessed?"):
            return False
    return True
