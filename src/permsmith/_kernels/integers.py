"""Integers between decimal text, 64 bits and 32 bits. Text moves eight digits at a time."""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Bytes, Ints, Longs, Text

# What `parse` finds in its table of byte classes. Any other byte is 0.
SEPARATOR = cython.declare(cython.int, 1)
OPEN_MARK = cython.declare(cython.int, 2)
LINE_END = cython.declare(cython.int, 3)
BRACKET = cython.declare(cython.int, 4)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _load(text: Text, at: cython.Py_ssize_t) -> cython.ulonglong:
    """Eight bytes, the first lowest. Through a pointer, C compilers make this one load."""
    cython.address(text[at + 7])  # Lets a checked build cover all eight.
    byte = cython.address(text[at])
    return (
        cython.cast(cython.ulonglong, byte[0])
        | cython.cast(cython.ulonglong, byte[1]) << 8
        | cython.cast(cython.ulonglong, byte[2]) << 16
        | cython.cast(cython.ulonglong, byte[3]) << 24
        | cython.cast(cython.ulonglong, byte[4]) << 32
        | cython.cast(cython.ulonglong, byte[5]) << 40
        | cython.cast(cython.ulonglong, byte[6]) << 48
        | cython.cast(cython.ulonglong, byte[7]) << 56
    )


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _bytes_before_flag(flags: cython.ulonglong) -> cython.int:
    """How many low bytes come before the first whose top bit is set; 8 if none is."""
    ones: cython.ulonglong = 0x0101010101010101
    below: cython.ulonglong = (flags - 1) & ~flags
    return ((below >> 7) & ones) * ones >> 56


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _join_digits(digits: cython.ulonglong) -> cython.ulonglong:
    """The number whose eight digits are these bytes: merge pairs, then fours, then all."""
    pairs: cython.ulonglong = 0x00FF00FF00FF00FF
    fours: cython.ulonglong = 0x0000FFFF0000FFFF
    digits = (digits * 10 + (digits >> 8)) & pairs
    digits = (digits * 100 + (digits >> 16)) & fours
    return cython.cast(cython.uint, digits * 10000 + (digits >> 32))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _flag_non_digits(digits: cython.ulonglong) -> cython.ulonglong:
    """Set the top bit of the first byte over 9, and of none before it."""
    ones: cython.ulonglong = 0x0101010101010101
    return ((digits + ones * 0x76) | digits) & ones * 0x80


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _read_alike(
    text: Text, at: cython.Py_ssize_t, length: cython.int, values: Longs, start: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Read on while numbers have this length, below 8, and the separator before `at`. Count them.

    Where each starts is then known early, so the processor works on several at once.
    """
    ones: cython.ulonglong = 0x0101010101010101
    separator: cython.uchar = text[at - 1]
    count: cython.Py_ssize_t = start
    while text[at + length] == separator:
        digits: cython.ulonglong = (_load(text, at) ^ ones * 0x30) << (64 - 8 * length)
        if _flag_non_digits(digits):
            break
        values[count] = _join_digits(digits)
        count += 1
        at += length + 1
    return count - start


def parse(
    text: Text, size: cython.Py_ssize_t, classes: Text, longest: cython.int, values: Longs
) -> tuple[int, int]:
    """Read text[:size], which eight zero bytes follow. Return (values read, where it stopped).

    It stops at a bracket, and at a token that is unfinished, no number, 2^63 or more, or over
    `longest` digits. An open mark is read as -1, and a line end as -2.
    """
    ones: cython.ulonglong = 0x0101010101010101
    largest: cython.ulonglong = 0x7FFFFFFFFFFFFFFF
    count: cython.Py_ssize_t = 0
    at: cython.Py_ssize_t = 0
    recent: cython.ulonglong = 0  # The lengths of the latest sixteen values, four bits each.
    sixteen: cython.ulonglong = 0x1111111111111111
    while at < size:
        digits: cython.ulonglong = _load(text, at) ^ ones * 0x30
        length: cython.int = _bytes_before_flag(_flag_non_digits(digits))
        end: cython.Py_ssize_t = at + length
        value: cython.longlong
        if length:
            number: cython.ulonglong = _join_digits(digits << (64 - 8 * length))
            if length == 8:
                while 48 <= text[end] <= 57 and number <= largest // 10:
                    number = number * 10 + (text[end] - 48)
                    end += 1
                if number > largest or end - at > longest:
                    break
            value = number
        elif classes[text[at]] == SEPARATOR:
            at += 1
            continue
        elif classes[text[at]] == OPEN_MARK:
            value = -1
            end += 1
        elif classes[text[at]] == LINE_END:
            value = -2
        else:
            break
        follower: cython.int = classes[text[end]]
        if follower == SEPARATOR or end == at:
            at = end + 1
        elif follower in (LINE_END, BRACKET):
            at = end
        else:
            break
        values[count] = value
        count += 1
        recent = recent << 4 | length
        if recent == sixteen * length and 0 < length < 8 and follower == SEPARATOR:
            alike: cython.Py_ssize_t = _read_alike(text, at, length, values, count)
            count += alike
            at += alike * (length + 1)
    return count, at


def list_quads(quads: Ints) -> None:
    """Fill a table with the four digits of 0..9999, one to a byte, the first lowest."""
    q: cython.int
    for q in range(len(quads)):
        quads[q] = q // 1000 | q // 100 % 10 << 8 | q // 10 % 10 << 16 | q % 10 << 24


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _put_group(
    quads: Ints, text: Bytes, at: cython.Py_ssize_t, group: cython.uint, leading: cython.bint
) -> cython.Py_ssize_t:
    """Write a number below 10^8, zero-padded unless it is `leading`. Return its end."""
    ones: cython.ulonglong = 0x0101010101010101
    high: cython.uint = group // cython.cast(cython.uint, 10000)
    digits: cython.ulonglong = quads[group - high * 10000]
    digits = digits << 32 | quads[high]
    zeros: cython.int = 0
    if leading:
        zeros = _bytes_before_flag((digits + ones * 0x7F | ones << 63) & ones * 0x80)
    digits = (digits | ones * 0x30) >> 8 * zeros
    cython.address(text[at + 7])  # As in `_load`, checked as eight bytes and stored as one.
    byte = cython.address(text[at])
    byte[0] = digits & 255
    byte[1] = digits >> 8 & 255
    byte[2] = digits >> 16 & 255
    byte[3] = digits >> 24 & 255
    byte[4] = digits >> 32 & 255
    byte[5] = digits >> 40 & 255
    byte[6] = digits >> 48 & 255
    byte[7] = digits >> 56
    return at + 8 - zeros


def format_rows(
    values: Longs, width: cython.Py_ssize_t, column: cython.Py_ssize_t, quads: Ints, text: Bytes
) -> int:
    """Write values as lines of `width`, starting in `column`. Return the bytes used.

    `text` has room for 20 bytes a value.
    """
    group: cython.ulonglong = 100_000_000
    at: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(len(values)):
        value: cython.ulonglong = values[index]
        if value < group:
            at = _put_group(quads, text, at, value, True)
        else:
            high: cython.ulonglong = value // group
            if high >= group:
                at = _put_group(quads, text, at, high // group, True)
            at = _put_group(quads, text, at, high % group, high < group)
            at = _put_group(quads, text, at, value % group, False)
        column += 1
        if column == width:
            text[at] = 10
            column = 0
        else:
            text[at] = 32
        at += 1
    return at


def first_outside(values: Longs, lowest: cython.longlong, highest: cython.longlong) -> int:
    """The first position whose value is not in lowest..highest, both from 0 up, or -1."""
    index: cython.Py_ssize_t
    signs: cython.ulonglong = 0
    for index in range(len(values)):  # With no early exit, this runs on vector registers.
        value: cython.ulonglong = values[index]
        signs |= value - lowest | highest - value
    for index in range(len(values) if signs >> 63 else 0):
        if not lowest <= values[index] <= highest:
            return index
    return -1


def narrow(values: Longs, shift: cython.int, narrowed: Ints) -> None:
    """Copy values, adding `shift`."""
    index: cython.Py_ssize_t
    for index in range(len(values)):
        narrowed[index] = values[index] + shift


def widen(values: Ints, shift: cython.int, widened: Longs) -> None:
    """Copy values, adding `shift`."""
    index: cython.Py_ssize_t
    for index in range(len(values)):
        widened[index] = values[index] + shift
