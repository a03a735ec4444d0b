"""Problems whose input is n and then n integers, and whose answer is n integers.

This module is on the path of `solve`, so it imports neither NumPy nor `typing`.
"""

import codecs
import io

from permsmith._core.buffers import widened
from permsmith._core.errors import InvalidInput, plural
from permsmith._core.integer_text import read_counted, read_values, write_rows
from permsmith._kernels import integers
from permsmith.problems import protocol
from permsmith.problems.protocol import MALFORMED, RIGHT, WRONG, Checker, Inputs, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable  # noqa: F401
    from typing import BinaryIO, SupportsIndex, TypeAlias  # noqa: F401

Integers: "TypeAlias" = "Iterable[SupportsIndex]"

_MAX_MIB = 32  # Four times the longest valid input of any problem.
_BLANKS = b" \t\r\n"  # As testlib has them.
_NAMES = {
    b"": "the end of the file",
    b" ": "a space",
    b"\n": "a line feed",
    b"\r": "a carriage return",
    b"\t": "a tab",
}


class IntegerProblem(Problem):
    """A subclass works on int64 buffers, which it may overwrite, and never on text.

    Only `solve` hands `solution` int32 instead, when all the values fit.
    """

    min_n: int
    max_n: int
    max_value = 0  # In the contest's inputs, unless that is n.
    shift: int  # 1 if a solution is an int32 permutation from 0; 0 if it is like the input.
    has_one_answer = True  # Then that decides, and the rules only explain.

    def solution(self, values: memoryview) -> memoryview:
        """Return the answer before its `shift`, or raise `InvalidInput` or `Infeasible`."""
        raise NotImplementedError

    def fault(self, check: "IntegerChecker", answer: memoryview) -> str | None:
        """Say why n int64 values are a wrong answer, or return None if they are right.

        An input that `solve` refuses may raise here, and never gets None.
        """
        raise NotImplementedError

    def require_own_promises(self, values: memoryview) -> None:
        """Raise for what the contest rules out but `solution` accepts, apart from sizes."""

    def solve(self, source: "BinaryIO", output: "BinaryIO") -> None:
        answer = self.solution(read_counted(source, typed=True, narrow=True))
        write_rows(output, answer, len(answer), self.shift)

    def answer(self, text: bytes) -> bytes:
        self.solve(io.BytesIO(text), output := io.BytesIO())
        return output.getvalue()

    def solve_sequence(self, values: "Integers") -> list[int]:
        """Answer for any integer sequence, as printed."""
        from permsmith._core.iterables import to_int64  # Too slow to import for `solve`.

        buffer = to_int64(values, first_position=1)
        if not buffer:
            raise InvalidInput("there are no values; expected at least one")
        answer = self.solution(buffer)
        return (widened(answer, self.shift) if self.shift else answer).tolist()

    def validate(self, source: "BinaryIO", line_end: bytes = b"\n") -> None:
        """Raise `InvalidInput` or `Infeasible` unless the contest could have used these bytes."""
        text = source.read((_MAX_MIB << 20) + 1)
        if len(text) > _MAX_MIB << 20:
            raise InvalidInput(
                f"the file is over {_MAX_MIB} MiB, far longer than the largest n needs"
            )
        if text.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InvalidInput("the file begins with a byte-order mark; save it as plain ASCII")
        if (words := text[:64].split()) and words[0].isdigit() and len(words[0]) < 19:
            self._require_size(int(words[0]))  # Before `read_counted` can name its wider limits.
        values = read_counted(io.BytesIO(text))
        # The numbers have just one right spelling, so any departure from it is the fault.
        write_rows(row := io.BytesIO(), values, len(values))
        if text != (exact := (b"%d\n%b" % (len(values), row.getvalue())).replace(b"\n", line_end)):
            raise InvalidInput(_describe_departure(text, exact))
        self.require_promises(values)

    def checker(self, source: "BinaryIO") -> Checker:
        return IntegerChecker(self, read_counted(source))

    def inputs(self) -> Inputs:
        from permsmith.problems.contest_inputs import BY_PROBLEM  # Loads NumPy.

        sizes = range(self.min_n, self.max_n + 1)
        return BY_PROBLEM[self.name](sizes, self.max_value, self.require_promises)

    def max_output(self, n: int) -> int:
        return (1 << 20) + 32 * n  # Four times what any answer needs.

    def require_promises(self, values: memoryview) -> None:
        self._require_size(len(values))
        self.require_own_promises(values)
        self.solution(values)

    def require_range(self, values: memoryview, lowest: int, highest: int, expected: str) -> None:
        """Raise for the first int64 value outside lowest..highest."""
        if (position := integers.first_outside(values, lowest, highest)) >= 0:
            raise InvalidInput(f"value {position + 1:,} is {values[position]}; expected {expected}")

    def _require_size(self, n: int) -> None:
        if not self.min_n <= n <= self.max_n:
            raise InvalidInput(
                f"n is {n:,}; in {self.name} it must be from {self.min_n} to {self.max_n:,}"
            )


class IntegerChecker(Checker):
    """Judges answers to one input, which it solves only when it must.

    An answer is n whole numbers with any white space around them, and nothing else.
    """

    def __init__(self, problem: IntegerProblem, values: memoryview) -> None:
        self._problem, self._shift, self.input, self.n = problem, problem.shift, values, len(values)
        self._solved: memoryview | None = None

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
        if self._problem.has_one_answer and output.seekable():
            # Writing ours is quicker than parsing theirs.
            start, matcher = output.tell(), _Matcher(output)
            write_rows(matcher, self._solution(), self.n, self._shift)  # type: ignore[arg-type]
            if matcher.is_same and not output.read(16).strip(_BLANKS) and not output.read(1):
                return RIGHT, ""
            output.seek(start)
        try:
            answer = _read_answer(output, self.n)
        except InvalidInput as error:
            status, reason = MALFORMED, str(error)
        else:
            if not (fault := self._problem.fault(self, answer)):
                return RIGHT, ""
            status, reason = WRONG, fault
        self._solution()  # Blame no answer for a bad input.
        return status, reason

    def _solution(self) -> memoryview:
        if self._solved is None:
            self._solved = self._problem.solution(self.input)
        return self._solved


def _describe_departure(text: bytes, exact: bytes) -> str:
    at = protocol.first_difference(text, exact)
    line, column = text.count(b"\n", 0, at) + 1, at - text.rfind(b"\n", 0, at)
    found, expected = text[at : at + 1], exact[at : at + 1]
    if found == b"0":
        mistake = "a number has a leading zero; write it without"
    elif (found, expected) == (b"\n", b"\r"):
        mistake = "the line ends with LF; on Windows it must end with CRLF, as in testlib"
    else:
        wanted = "a digit" if expected.isdigit() else _NAMES[expected]
        mistake = f"found {_name(found)}; expected {wanted}"
    return f"line {line}, column {column:,}: {mistake}"


def _name(byte: bytes) -> str:
    if byte in _NAMES:
        return _NAMES[byte]
    return repr(byte.decode()) if b" " < byte <= b"~" else f"the byte 0x{byte.hex()}"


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
        stray = _name(plain.stray)
        raise InvalidInput(f"{stray} {place}; separate the values with spaces, tabs or line ends")
    if count < n:
        raise InvalidInput(f"expected {plural(n, 'value')}, but found {count:,}")
    return values


class _Matcher:
    """Compares what is written to it with what a stream has next."""

    def __init__(self, stream: "BinaryIO") -> None:
        self._stream, self.is_same = stream, True

    def write(self, text: memoryview) -> None:
        # Each piece ends with a space or a line feed, which any white space may stand for.
        theirs = self._stream.read(len(text)) if self.is_same else b""
        self.is_same &= theirs.startswith(text[:-1]) and theirs[len(text) - 1 :] in _BLANKS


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
        if (at := integers.first_stray(text)) < 0:
            return chunk
        stray = text[at : at + 1]
        if b" " < stray <= b"~" and stray not in b",;0123456789":
            return chunk  # The reader will refuse this word, and quote it.
        self.stray = stray
        return text[2:at]
