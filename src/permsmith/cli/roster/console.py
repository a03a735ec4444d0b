"""What the roster commands read and print."""

import contextlib
import gc
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence

from permsmith._core.errors import InvalidInput, plural
from permsmith.cli.summary import conversation, say
from permsmith.roster.safe_csv import to_csv
from permsmith.tables import File

_OBJECTS_PER_COLLECTION = 1_000_000


@contextlib.contextmanager
def running(options: Namespace) -> Iterator[None]:
    """Check the use of standard input, and make errors safe to show on a terminal."""
    files = [getattr(options, name, None) for name in ("people", "draw", "pairs", "message")]
    if (files + getattr(options, "avoid", []) + getattr(options, "apart_file", [])).count("-") > 1:
        raise InvalidInput("only one file can be standard input; name the others")
    # A long list is many small objects in no cycle, and searching them takes a sixth of a run.
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        with conversation():
            yield
    finally:
        gc.set_threshold(*thresholds)


class Warnings:
    """Holds warnings back for the last lines of the summary, even if an error ends it."""

    def __init__(self, *, strict: bool) -> None:
        self._strict, self._held = strict, list[str]()

    def __enter__(self) -> "Warnings":
        return self

    def __exit__(self, *_: object) -> None:
        say(*(f"Warning: {warning}" for warning in self._held))

    def add(self, warnings: Iterable[str]) -> None:
        """Add warnings, which under --strict are an error."""
        self._held += warnings
        if self._strict and self._held:
            count = plural(len(self._held), "warning")
            raise InvalidInput(f"--strict: stopped at {count}, and wrote nothing")


def file(path: str) -> File:
    """Return the file that an argument names."""
    return sys.stdin.buffer if path == "-" else path


def print_rows(rows: Iterable[Sequence[str]]) -> None:
    """Print CSV. It is UTF-8 whatever the locale, so that no name is lost."""
    sys.stdout.flush()
    sys.stdout.buffer.write(to_csv(rows).encode())
    sys.stdout.flush()
