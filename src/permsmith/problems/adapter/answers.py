"""Judging an answer file: n whole numbers with any white space around them, and nothing else."""

import codecs

from permsmith._core.buffers import widened
from permsmith._core.errors import InvalidInput, plural
from permsmith._core.integer_text import read_values, write_rows
from permsmith._kernels import checking, integers
from permsmith.problems.protocol import MALFORMED, RIGHT, WRONG, Checker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO

_BLANKS = b" \t\r\n"  # As testlib has them.


class IntegerChecker(Checker):
    """Judges answers to one input, which it solves only when it must."""

    has_one_answer = True

    def __init__(
        self, values: memoryview, solve: "Callable[[memoryview], memoryview]", shift: int
    ) -> None:
        self.n = len(values)
        self._input, self._solve, self._shift = values, solve, shift
        self._solved: memoryview | None = None

    def fault(self, answer: memoryview) -> str | None:
        """Say why n int64 values are a wrong answer, or return None if they are right.

        An input that `solve` refuses may raise here, and never gets None.
        """
        raise NotImplementedError

    def right_answer(self) -> memoryview:
        """Return what `solve` prints, as int64."""
        return widened(self._solution(), self._shift) if self._shift else self._solution()

    def stranger(self, answer: memoryview, wording: str) -> str | None:
        """Describe the first value outside 1..n, if there is one."""
        if (position := integers.first_outside(answer, 1, self.n)) < 0:
            return None
        self.blamed = position
        return wording.format(place=position + 1, value=answer[position], n=self.n)

    def check(self, output: "BinaryIO") -> tuple[int, str]:
        if self.has_one_answer and output.seekable():
            start = output.tell()
            if self._is_spelled_by(output):
                return RIGHT, ""
            output.seek(start)
        try:
            answer = _read_answer(output, self.n)
        except InvalidInput as error:
            status, reason = MALFORMED, str(error)
        else:
            if not (fault := self.fault(answer)):
                return RIGHT, ""
            status, reason = WRONG, fault
        self._solution()  # Blame no answer for a bad input.
        return status, reason

    def _solution(self) -> memoryview:
        if self._solved is None:
            self._solved = self._solve(self._input)
        return self._solved

    def _is_spelled_by(self, output: "BinaryIO") -> bool:
        """Whether the text is ours, but for white space at its end. Writing beats parsing."""
        try:
            write_rows(_Matcher(output), self._solution(), self.n, self._shift)  # type: ignore[arg-type]
        except _Mismatch:
            return False
        return not output.read(16).strip(_BLANKS) and not output.read(1)


def first_difference(ours: memoryview, theirs: memoryview) -> int:
    """The first position where two buffers of one type differ, or the shorter one's length."""
    n = min(len(ours), len(theirs))
    if not n:
        return 0
    return checking.first_difference(ours[:n].cast("B"), theirs[:n].cast("B")) // ours.itemsize


class _Mismatch(Exception):
    pass


class _Matcher:
    """Takes what is written to it only if a stream has the same next."""

    def __init__(self, stream: "BinaryIO") -> None:
        self._stream = stream

    def write(self, text: memoryview) -> int:
        # Each piece ends with a space or a line feed, which any white space may stand for.
        theirs = self._stream.read(len(text))
        if not theirs.startswith(text[:-1]) or theirs[len(text) - 1 :].strip(_BLANKS):
            raise _Mismatch
        return len(text)


def _read_answer(stream: "BinaryIO", n: int) -> memoryview:
    plain = _PlainPart(stream)
    values = read_values(plain, n)  # type: ignore[arg-type]
    count = len(values)
    if count > n:
        raise InvalidInput(f"expected only {plural(n, 'value')}, but {values[n]} follows")
    if plain.stray.isdigit():
        raise InvalidInput(f"value {count:,} has a leading zero; write it without")
    if plain.stray:
        place = f"follows value {count:,}" if count else "comes first"
        stray = (
            repr(plain.stray.decode())
            if plain.stray in b",;"
            else f"the byte 0x{plain.stray.hex()}"
        )
        raise InvalidInput(f"{stray} {place}; separate the values with spaces, tabs or line ends")
    if count < n:
        raise InvalidInput(f"expected {plural(n, 'value')}, but found {count:,}")
    return values


class _PlainPart:
    """A stream up to the first thing that our reader would forgive, but testlib does not.

    That is a leading zero, or a separator other than testlib's blanks.
    """

    def __init__(self, stream: "BinaryIO") -> None:
        self.stray = b""
        self._stream = stream
        self._recent = b""

    def read(self, size: int) -> bytes:
        chunk = b"" if self.stray else self._stream.read(size)
        if not self._recent and chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InvalidInput("the text is UTF-16; write it as ASCII")
        if not self._recent and chunk.startswith(codecs.BOM_UTF8):  # testlib skips this one.
            chunk = b"   " + chunk[3:]
        text = (self._recent or b"  ") + chunk
        self._recent = text[-2:]
        if (at := checking.first_stray(text)) < 0:
            return chunk
        stray = text[at : at + 1]
        if b" " < stray <= b"~" and stray not in b",;0123456789":
            return chunk  # The reader will refuse this word, and quote it.
        self.stray = stray
        return text[2:at]
