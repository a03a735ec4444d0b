"""How much a roster may hold."""

import contextlib
import os
from typing import BinaryIO

from permsmith._core.errors import InvalidInput

File = str | os.PathLike[str] | BinaryIO

MIB = 1 << 20
MOST_PEOPLE = 100_000
MOST_PAIRS = 1_000_000
MOST_CELLS = 5_000_000
LARGEST_TABLE = 64 * MIB
LARGEST_UNPACKED = 256 * MIB
LARGEST_DRAW = 256 * MIB


def check_size(people: int, each: int) -> None:
    """Refuse a roster that is empty or past the limits."""
    if not people:
        raise InvalidInput("there are no people; a draw needs at least two")
    if people > MOST_PEOPLE:
        raise InvalidInput(f"there are more than {MOST_PEOPLE:,} people, which is the limit")
    if each < people and people * each > MOST_PAIRS:
        raise InvalidInput(
            f"{people:,} people who give {each:,} times each make {people * each:,} pairs; "
            f"the limit is {MOST_PAIRS:,}"
        )


def read_file(file: File, largest: int) -> tuple[bytes, str]:
    """Return a file's content and its name. Reads no further than shows that it is too large."""
    with contextlib.ExitStack() as stack:
        if isinstance(file, str | bytes | os.PathLike):
            file = stack.enter_context(open(file, "rb"))
        if not hasattr(file, "read") or not isinstance(file.read(0), bytes):
            raise InvalidInput(f"give a path or a binary file, not a {type(file).__name__}")
        name = getattr(file, "name", "the file")
        source = "standard input" if name in (0, "<stdin>") else str(name)
        chunks, size = [], 0
        while chunk := file.read(MIB):
            chunks.append(chunk)
            if (size := size + len(chunk)) > largest:
                raise InvalidInput(f"{source} is over {largest // MIB} MiB, which is the limit")
    return b"".join(chunks), source
