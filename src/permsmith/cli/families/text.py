"""Reading and writing permutations and ranks on the command line."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from permsmith._core import flaws, integer_text
from permsmith._core.buffers import MAX_N, OPEN
from permsmith._core.errors import Error, Infeasible, InvalidInput, plural, quoted
from permsmith._core.files import write_whole
from permsmith._core.flaws import Flaw
from permsmith._core.integer_text import LINE_END, ONE_PAIR, Brackets
from permsmith._core.progress import progress
from permsmith.cli import open_input
from permsmith.engine.long_numbers import gmp

_MAX_LINE = 1 << 28
_MAX_RANK_DIGITS = 70_000_000  # The largest rank, (10^7)! - 1, has 65,657,060.


class Typed(NamedTuple):
    """Permutations as rows, and how many lines of text they came from."""

    rows: NDArray[np.int64]
    lines: int

    def place(self, row: int) -> str:
        """Begin a message about a row, counted from 1."""
        if len(self.rows) > 1:
            return f"row {row:,}: "
        return f"with all {self.lines:,} lines as one permutation: " if self.lines > 1 else ""


class Numbering(NamedTuple):
    """Translates between the user's positions, from `base`, and the families', from 0.

    A multiset's members hold values, which are never renumbered. `n` is their length, if fixed.
    """

    base: int
    holds_positions: bool = True
    n: int | None = None

    @property
    def shift(self) -> int:
        """What is added to an entry to print it."""
        return self.base if self.holds_positions else 0

    def read(self, words: list[str], *, allow_open: bool, several: bool) -> Typed:
        """Return rows of entries from the words, or from the file that they stand for."""
        text = os.fsencode(" ".join(words))
        brackets = Brackets()
        with open_input(path) if (path := source(words)) else io.BytesIO(text) as stream:
            most = 3 * MAX_N  # A value and a CR LF.
            tokens = np.asarray(
                integer_text.read_values(stream, most, marked=True, brackets=brackets)
            )
        line_ends = np.flatnonzero(tokens == LINE_END)
        values: NDArray[np.int64] = tokens[tokens != LINE_END]
        if not len(values):
            raise InvalidInput("there are no values; give them as arguments or on standard input")
        if len(values) > MAX_N or len(tokens) > most:
            raise InvalidInput(f"too many values: the limit is {MAX_N:,}")
        is_open = values == OPEN
        if not allow_open and is_open.any():
            raise InvalidInput(
                f"value {np.argmax(is_open) + 1:,} is open; expected a number. Only complete and "
                "--given take open positions"
            )
        widths = np.diff(line_ends, prepend=-1, append=len(tokens)) - 1
        widths = widths[widths > 0]
        width = int(widths.max())
        is_odd = values.max() > len(values) if self.holds_positions else len(values) < (self.n or 0)
        if width == 1 and is_odd and (hint := integer_text.run_together(int(values[0]))):
            raise InvalidInput(hint)
        values -= self.shift
        values[is_open] = OPEN
        if brackets.starts:
            _require_bracketed_rows(brackets, widths, several)
            are_rows = True
        else:
            # One permutation that was wrapped has values too large for a line.
            fits = 1 < width > values.max() if self.n is None else width == self.n
            are_rows = several and fits and bool((widths == width).all())
        rows = values.reshape(-1, width if are_rows else len(values))
        return Typed(rows, len(widths))

    def reworded(self, error: InvalidInput | Infeasible, place: str = "") -> Error:
        """Return a family's error in the user's numbers."""
        message = error.args[0] if isinstance(error.args[0], Flaw) else str(error)
        kind = Infeasible if isinstance(error, Infeasible) else InvalidInput
        return kind(place + self.reword(message))

    def reword(self, message: str) -> str:
        """Return a family's message in the user's numbers."""
        if not isinstance(message, Flaw):
            return message
        hint = "" if self.base else "; the values look 1-based, so leave out --zero-based"
        wording = {flaws.LOOKS_ONE_BASED: flaws.OUTSIDE.wording + hint}
        if message.kind == flaws.OUTSIDE and message.values[0] == -self.base:
            wording[flaws.OUTSIDE] = flaws.OUTSIDE.wording + "; for values from 0, add --zero-based"
        return message.describe(self.base, wording)


def named_file(word: str) -> str | None:
    """Return the file that a list stands for if it is `@FILE`, or `-` for standard input."""
    return word.removeprefix("@") if word == "-" or (word[:1] == "@" and word[1:]) else None


def source(words: list[str]) -> str | None:
    """The same for entries, where none at all also mean standard input."""
    return None if words[1:] else named_file(words[0] if words else "-")


def _require_bracketed_rows(brackets: Brackets, widths: NDArray[np.intp], several: bool) -> None:
    """Brackets end a permutation, so lines that have them are never joined."""
    if not np.isin(brackets.starts + brackets.ends, np.r_[0, np.cumsum(widths)]).all():
        raise InvalidInput(f"the brackets hold only some of a line's values; {ONE_PAIR}")
    if len(widths) > 1 and not several:
        raise InvalidInput(f"there are {len(widths):,} rows but only one is taken; {ONE_PAIR}")
    if row := int(np.argmax(widths != widths[0])):
        raise InvalidInput(
            f"row {row + 1:,} has {plural(widths[row], 'value')} but row 1 has {widths[0]:,}; "
            "rows must be equally long"
        )


def read_lines(path: str) -> Iterator[str]:
    """Yield a file's lines. Bytes that are no UTF-8 stay distinct, as labels must."""
    with open_input(path) as stream:
        start = cast(io.BufferedReader, stream).peek(2)
        text = io.TextIOWrapper(stream, *integer_text.encoding_of(start))
        while line := text.readline(1 if start[:1] == b"\0" else _MAX_LINE):
            if len(line) == _MAX_LINE or "\0" in line:
                raise InvalidInput(f"{path} is not text; expected UTF-8, UTF-16 or a .npy file")
            yield line.rstrip("\n").removeprefix("\ufeff")


def read_rank(word: str) -> int:
    """Return a rank of any length; `-` reads it from standard input."""
    # A second line is enough to show that there is more than one rank.
    lines = islice(filter(str.strip, read_lines("-")), 2) if word == "-" else [word]
    digits = "\n".join(lines).strip()
    if len(digits) > _MAX_RANK_DIGITS:
        raise InvalidInput(f"the rank has over {_MAX_RANK_DIGITS:,} digits; none is so large")
    if not (digits.isascii() and digits.isdigit()):
        raise InvalidInput(f"the rank is {quoted(digits)}; expected one whole number from 0 up")
    return int(gmp.mpz(digits, 10))


class Output(NamedTuple):
    """Where permutations go: standard output, a text file or a .npy file."""

    path: str | None
    force: bool
    base: int

    @property
    def is_file(self) -> bool:
        return self.path not in (None, "-")

    def write_array(self, array: NDArray[np.integer]) -> None:
        self.write_batches([np.atleast_2d(array)], array.shape)

    def write_batches(self, batches: Iterable[NDArray[np.integer]], shape: tuple[int, ...]) -> None:
        """Write rows as they come. `shape` is that of the whole, and matters only for a file."""
        if not self.is_file:
            for rows in batches:
                self._write_text(sys.stdout.buffer, rows)
            return
        path = str(self.path)
        is_array = path.lower().endswith(".npy")
        with (
            write_whole(path, force=self.force) as file,
            progress("writing", shape[0] if len(shape) == 2 else 1, "rows") as advance,
        ):
            if is_array:
                header = {"descr": np.dtype(np.int64).str, "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(file, header)
            for rows in batches:
                if is_array:
                    file.write(np.add(rows, self.base, dtype=np.int64).reshape(-1).data)
                else:
                    self._write_text(file, rows)
                advance(len(rows))

    def _write_text(self, stream: BinaryIO, rows: NDArray[np.integer]) -> None:
        if rows.shape[1]:
            values = np.asarray(rows, np.int32).reshape(-1)
            integer_text.write_rows(stream, values.data, rows.shape[1], self.base)
        else:
            stream.write(b"\n" * len(rows))
