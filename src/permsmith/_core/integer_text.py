"""Reading and writing integers as decimal text, a chunk at a time."""

import codecs

from permsmith._core.buffers import MAX_N, int32s, int64s, zeroed
from permsmith._core.errors import InvalidInput, plural, quoted
from permsmith._kernels import integers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

LINE_END = -2  # What a marked read gives for one; an open position is buffers.OPEN.
ONE_PAIR = "put one pair round all the values (cycle notation is not read)"

_CHUNK = 1 << 16  # Text and its values stay in the second-level cache.
_MAX_TOKEN = 64
_SEPARATORS = b" \t\n\r\v\f\x1c\x1d\x1e\x1f,;"
_BRACKETS = b"([{)]}"
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_PADDING = bytes(8)
# Unicode's other white space, a byte-order mark, and the no-break space of 8-bit encodings.
_WIDE_SPACES = (
    "\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff\udca0"
)
_QUADS = int32s(10_000)
integers.list_quads(_QUADS)


class BadToken(InvalidInput):
    """A token is no number. `count` values came before it."""

    def __init__(self, count: int, problem: str) -> None:
        super().__init__(count, problem)
        self.count = count
        self.problem = problem

    def __str__(self) -> str:
        return f"value {self.count + 1:,} is {self.problem}"


class Brackets:
    """Follows the brackets round typed values, as in [1, 4, 2, 3], and notes where they stand."""

    def __init__(self) -> None:
        self.starts: list[int] = []  # How many values come before each opening bracket,
        self.ends: list[int] = []  # and before each closing one.
        self.opener = ""  # The one that is not closed yet.
        self._may_be_cycle = False

    def pass_over(self, text: bytes | bytearray, start: int, stop: int) -> None:
        """Take text[start:stop], which has no brackets."""
        if self._may_be_cycle:
            self._may_be_cycle = all(text.find(comma, start, stop) < 0 for comma in b",;")

    def meet(self, bracket: str, count: int) -> None:
        """Take a bracket that comes after `count` values."""
        if bracket in _CLOSER:
            if self.opener:
                raise InvalidInput(
                    f"{bracket!r} is inside {self.opener!r}; put one pair round the values"
                )
            self.opener, self._may_be_cycle = bracket, bracket == "("
            self.starts.append(count)
            return
        if not self.opener:
            raise InvalidInput(f"{bracket!r} has no opening bracket; {ONE_PAIR}")
        if bracket != _CLOSER[self.opener]:
            raise InvalidInput(
                f"{self.opener!r} is closed by {bracket!r}; expected {_CLOSER[self.opener]!r}"
            )
        if count == self.starts[-1]:
            raise InvalidInput("there are no values between the brackets")
        if self._may_be_cycle:
            raise InvalidInput(
                "round brackets without commas may be cycle notation, which is not read; "
                "give the value at each position, as in 2 3 1 or (2,3,1)"
            )
        self.opener = ""
        self.ends.append(count)

    def finish(self) -> None:
        """Take the end of the text."""
        if self.opener:
            raise InvalidInput(
                f"{self.opener!r} is never closed; expected {_CLOSER[self.opener]!r} at the end"
            )


def run_together(number: int) -> str:
    """Return a hint if a lone number may be several values, as 231 may, and otherwise ""."""
    digits = str(number)
    if 1 < len(digits) <= 10 and int(max(digits)) <= len(digits):
        return f"{digits} is read as one number; put spaces or commas between values, as in 2 3 1"
    return ""


def encoding_of(start: bytes) -> tuple[str, str]:
    """Return the codec and the error handler for a text of numbers or labels that begins so.

    It is UTF-16 if its byte-order mark says so. Bytes that are no UTF-8 stay distinct.
    """
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return ("utf-16", "replace") if is_utf16 else ("utf-8", "surrogateescape")


def read_chunks(
    stream: "BinaryIO", *, marked: bool = False, brackets: Brackets | None = None
) -> "Iterator[memoryview]":
    """Yield a stream's numbers as int64 buffers, each valid until the next.

    A `marked` read also gives OPEN for `_` and `?`, and LINE_END for each line's end that is not
    inside brackets. A bracket is a bad token unless there are `brackets` to follow it.
    """
    outside = _byte_classes(marked, b"\n\r" if marked else b"", _BRACKETS if brackets else b"")
    inside = _byte_classes(marked, b"", _BRACKETS)
    ends = _SEPARATORS + (_BRACKETS if brackets else b"")
    to_spaces = bytes.maketrans(ends, b" " * len(ends))
    most = 3 * _CHUNK + _MAX_TOKEN + 8  # Decoding can triple a chunk.
    values = zeroed(8 * most, sparse=True).cast("q")
    total = 0
    unfinished = b""
    for chunk in _utf8_chunks(stream):
        text = b"".join((unfinished, chunk, _PADDING))
        size = len(text) - len(_PADDING)
        start = 0
        while True:
            classes = inside if brackets and brackets.opener else outside
            rest = memoryview(text)[start:]
            count, used = integers.parse(rest, size - start, classes, _MAX_TOKEN, values)
            stop = start + used
            yield values[:count]
            total += count - (values[:count].tolist().count(LINE_END) if marked else 0)
            if brackets:
                brackets.pass_over(text, start, stop)
            if not brackets or text[stop] not in _BRACKETS:
                break
            brackets.meet(chr(text[stop]), total)
            start = stop + 1
        unfinished = text[stop : min(size, stop + _MAX_TOKEN + 1)]
        token, separator, _ = unfinished.translate(to_spaces).partition(b" ")
        if separator or len(token) > _MAX_TOKEN:
            raise BadToken(total, _diagnose(token))
    if brackets:
        brackets.finish()


def read_values(
    stream: "BinaryIO", most: int, *, marked: bool = False, brackets: Brackets | None = None
) -> memoryview:
    """Return a stream's numbers as int64. Reading stops early once there are over `most`."""
    # Only a marked read has no idea how many values will come.
    values = _Collector(most, growth=2 if marked else 8)
    for chunk in read_chunks(stream, marked=marked, brackets=brackets):
        if not values.add(chunk):
            break
    return values.view()


def read_counted(stream: "BinaryIO", *, typed: bool = False, narrow: bool = False) -> memoryview:
    """Read n and then exactly n numbers. Return those as int64, or if `narrow` and they fit, int32.

    What a person `typed` may have brackets round the values, and then needs no n.
    """
    brackets = Brackets() if typed else None
    starts = brackets.starts if brackets else []
    values = None
    try:
        for chunk in read_chunks(stream, brackets=brackets):
            if values is None and starts:
                values = _Collector(MAX_N, growth=2, narrow=narrow)
            elif values is None and chunk:
                values, chunk = _Collector(_checked_size(chunk[0], typed), narrow=narrow), chunk[1:]
            if values is not None and not values.add(chunk):
                if starts[:1] == [0]:
                    raise InvalidInput(f"too many values: the limit is {MAX_N:,}")
                raise InvalidInput(
                    f"n is {values.most:,} but more values follow: "
                    f"value {values.most + 1:,} is {values.view()[values.most]}"
                )
    except BadToken as error:
        if starts[:1] == [0]:
            raise
        place = f"value {error.count:,}" if error.count else "n, the first number,"
        raise InvalidInput(f"{place} is {error.problem}") from None
    if values is None:
        raise InvalidInput("the input is empty; expected n and then n values")
    if brackets and starts and (starts[0] > 1 or brackets.ends != [starts[0] + values.count]):
        raise InvalidInput(f"the brackets hold only some of the values; {ONE_PAIR}")
    if starts == [0]:
        if 0 < values.view()[0] == values.count - 1:
            raise InvalidInput(
                f"the first number, {values.count - 1:,}, may be n or a value; "
                "put n before the opening bracket"
            )
    elif values.count < values.most:
        message = f"n is {values.most:,} but the input ends after {plural(values.count, 'value')}"
        last = values.view()[0] if values.count else values.most
        raise InvalidInput(_hinted(message, last) if typed and values.count < 2 else message)
    return values.view()


def write_rows(stream: "BinaryIO", values: memoryview, width: int, shift: int = 0) -> None:
    """Write int32 or int64 values from 0 up, with `shift` added, as lines of `width`."""
    # Files take long writes faster, but the text for them must first be given memory.
    per_write = min(max(len(values) // 16, 1 << 13), 1 << 15)
    text = zeroed(20 * min(len(values), per_write), sparse=True)
    for start in range(0, len(values), per_write):
        chunk = values[start : start + per_write]
        stream.write(text[: integers.format_rows(chunk, shift, width, start % width, _QUADS, text)])


class _Collector:
    """A buffer that grows with the values that arrive, not with the number promised.

    It is int64, or if it starts `narrow`, int32 for as long as the values fit.
    """

    def __init__(self, most: int, growth: int = 8, *, narrow: bool = False) -> None:
        self.most = most
        self._growth = growth
        self.count = 0
        self._values = int32s(0) if narrow else int64s(0)

    def add(self, chunk: memoryview) -> bool:
        """Append int64 values, and return whether there are still at most `most`."""
        end = min(self.count + len(chunk), self.most + 1)
        chunk = chunk[: end - self.count]
        is_narrow = self._values.itemsize == 4
        if end > len(self._values):
            capacity = self.most + 1
            while capacity // self._growth >= max(end, 1 << 18):  # The last copy is small.
                capacity //= self._growth
            grown = int32s(capacity) if is_narrow else int64s(capacity)
            grown[: self.count] = self.view()
            self._values = grown
        if is_narrow and not integers.narrow(chunk, 0, self._values[self.count : end]):
            wide = int64s(len(self._values))
            integers.widen(self.view(), 0, wide)
            self._values = wide
        if self._values.itemsize == 8:
            self._values[self.count : end] = chunk
        self.count = end
        return end <= self.most

    def view(self) -> memoryview:
        return self._values[: self.count]


def _checked_size(n: int, typed: bool) -> int:
    if not 1 <= n <= MAX_N:
        message = f"n, the first number, is {n:,}; it must be from 1 to {MAX_N:,}"
        raise InvalidInput(_hinted(message, n) if typed else message)
    return n


def _hinted(message: str, number: int) -> str:
    return f"{message}: {hint}" if (hint := run_together(number)) else message


def _byte_classes(open_marks: bool, line_ends: bytes, brackets: bytes) -> bytearray:
    """The table that the kernel's `parse` reads."""
    classes = bytearray(256)
    for kind, members in enumerate((_SEPARATORS, b"_?" * open_marks, line_ends, brackets), 1):
        for byte in members:
            classes[byte] = kind
    return classes


def _utf8_chunks(stream: "BinaryIO") -> "Iterator[bytes]":
    """Yield the text as UTF-8 whose white space is all ASCII, and then a final space."""
    chunk = stream.read(_CHUNK)
    encoding, errors = encoding_of(chunk)
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    while chunk:
        is_plain = encoding == "utf-8" and chunk.isascii() and not decoder.getstate()[0]
        yield chunk if is_plain else _with_ascii_spaces(decoder.decode(chunk))
        # A short read is the end; asking again would make a terminal wait for a second Ctrl-D.
        chunk = stream.read(_CHUNK) if len(chunk) == _CHUNK else b""
    yield _with_ascii_spaces(decoder.decode(b"", final=True)) + b" "


def _with_ascii_spaces(text: str) -> bytes:
    if not text.isascii():
        for space in _WIDE_SPACES:
            text = text.replace(space, " ")
    return text.encode("utf-8", "surrogateescape")


def _diagnose(token: bytes) -> str:
    text = token.decode("utf-8", "replace")
    if "\ufffd" in text[:-1] or text == "\ufffd" or not text.isprintable():
        return f"binary data ({token[:8].hex(' ')}); expected whole numbers as UTF-8 or UTF-16 text"
    if token.isdigit():
        if len(token) > _MAX_TOKEN:
            return f"{quoted(text)}, which is too long; numbers must be below 2^63"
        return f"{quoted(text)}, which is too large; numbers must be below 2^63"
    if token[:1] == b"-" and token[1:].isdigit():
        return f"{quoted(text)}, which is negative; expected a whole number from 0 up"
    return f"{quoted(text)}, which is not a whole number written in digits"
