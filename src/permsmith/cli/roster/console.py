"""What the roster commands read and print."""

import contextlib
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator

from permsmith._core.errors import Error, InvalidInput
from permsmith.cli.streams import open_input
from permsmith.roster import storage
from permsmith.roster.limits import LARGEST_DRAW, read_limited
from permsmith.roster.names import printable
from permsmith.roster.rules import Pair
from permsmith.roster.safe_csv import to_csv


@contextlib.contextmanager
def running(options: Namespace) -> Iterator[None]:
    """Check the use of standard input, and make errors safe to show on a terminal."""
    files = [getattr(options, name, None) for name in ("people", "draw", "pairs")]
    if (files + getattr(options, "avoid", [])).count("-") > 1:
        raise InvalidInput("only one file can be standard input; name the others")
    try:
        yield
    except Error as error:
        error.args = (printable(str(error)),)
        raise


def load(path: str) -> storage.Record:
    return storage.decode(read(path, LARGEST_DRAW), source(path))


def source(path: str) -> str:
    return "standard input" if path == "-" else path


def read(path: str, largest: int) -> bytes:
    with open_input(path) as file:
        return read_limited(file, source(path), largest)


def print_pairs(pairs: Iterable[Pair]) -> None:
    print_data(to_csv([("giver", "receiver"), *pairs]))


def print_data(text: str) -> None:
    """Data is UTF-8 whatever the locale, so that no name is lost."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)
