"""What a command tells the user about their own file, and what it asks them."""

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
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    for doubt in unsettled:
        say(doubt.describe())
        print("Go on as permsmith guessed? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            return False
    return True
