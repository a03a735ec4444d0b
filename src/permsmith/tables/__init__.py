"""Text files and workbooks as rows of cells, and back. Nothing here knows what the cells mean.

This file holds the limits, and a way to read a file that stops at one.
"""

import contextlib
import os
from typing import BinaryIO

from permsmith._core.errors import InvalidInput

File = str | os.PathLike[str] | BinaryIO

MIB = 1 << 20
MAX_CELLS = 5_000_000
MAX_BYTES = 64 * MIB
MAX_UNPACKED = 256 * MIB


def read_file(file: File, max_bytes: int) -> tuple[bytes, str]:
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
            if (size := size + len(chunk)) > max_bytes:
                raise InvalidInput(f"{source} is over {max_bytes // MIB} MiB, which is the limit")
    return b"".join(chunks), source


def too_many_rows(source: str, max_rows: int) -> InvalidInput:
    """Return the error for a table that is too long."""
    return InvalidInput(f"{source} has over {max_rows:,} rows, which is the limit")
