"""Converts and checks integers as decimal text, 64 bits and 32 bits. Text moves in eights."""

import cython

if not cython.compiled:
    from permsmith._kernels._views import (
        Buffer,
        Bytes,
        Integers,
        Ints,
        Longs,
        Text,
        as_bytes,
        as_ints,
        as_longs,
        as_text,
        trailing_zeros,
    )

# What `parse` finds in its table of byte classes. Any other byte is 0.
SEPARATOR = cython.declare(cython.int, 1)
OPEN_MARK = cython.declare(cython.int, 2)
LINE_END = cython.declare(cython.int, 3)
BRACKET = cython.declare(cython.int, 4)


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


def _join_digits(digits: cython.ulonglong) -> cython.ulonglong:
    """The number whose eight digits are these bytes: merge pairs, then fours, then all."""
    pairs: cython.ulonglong = 0x00FF00FF00FF00FF
    fours: cython.ulonglong = 0x0000FFFF0000FFFF
    digits = (digits * 10 + (digits >> 8)) & pairs
    digits = (digits * 100 + (digits >> 16)) & fours
    return cython.cast(cython.uint, digits * 10000 + (digits >> 32))


def _flag_non_digits(digits: cython.ulonglong) -> cython.ulonglong:
    """Set the top bit of each byte over 9. One over 137 may also set that of the next."""
    ones: cython.ulonglong = 0x0101010101010101
    return ((digits + ones * 0x76) | digits) & ones * 0x80


def _read_alike(
    text: Text, at: cython.Py_ssize_t, length: cython.int, values: Longs, start: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Read on while numbers have this length, below 8, and the separator before `at`. Count them.

    Rising or sorted values mostly do, and then their ends need no finding.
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


def _read_plain(
    text: Text,
    at: cython.Py_ssize_t,
    size: cython.Py_ssize_t,
    classes: Text,
    values: Longs,
    count: cython.Py_ssize_t,
) -> tuple[cython.Py_ssize_t, cython.Py_ssize_t]:
    """Read on through separators and numbers of up to eight digits. Return `at` and `count`.

    A block's ends of numbers are found first, so that the processor can read several at once.
    """
    ones: cython.ulonglong = 0x0101010101010101
    gather: cython.ulonglong = 0x0002040810204081  # Times this, eight flags meet in the top byte.
    sixteen: cython.ulonglong = 0x1111111111111111
    recent: cython.ulonglong = 0  # The lengths of the latest sixteen numbers, four bits each.
    length: cython.Py_ssize_t = 0
    block: cython.Py_ssize_t = at
    while block + 64 <= size:
        # A bit for each byte that is no digit. Past a byte beyond ASCII it may err.
        ends: cython.ulonglong = 0
        for word in range(8):
            flags: cython.ulonglong = _flag_non_digits(_load(text, block + 8 * word) ^ ones * 0x30)
            ends |= (flags * gather >> 56) << 8 * word
        while ends:
            end: cython.Py_ssize_t = block + trailing_zeros(ends)
            ends &= ends - 1
            length = end - at
            if length > 8 or classes[text[end]] != SEPARATOR:
                return at, count
            if length:
                values[count] = _join_digits((_load(text, at) ^ ones * 0x30) << (64 - 8 * length))
                count += 1
            recent = recent << 4 | length
            at = end + 1
        block += 64
        if recent == sixteen * length and 0 < length < 8:
            alike: cython.Py_ssize_t = _read_alike(text, at, length, values, count)
            count += alike
            block = at = at + alike * (length + 1)
            recent = 0
    return at, count


def parse(
    source: Buffer, size: cython.Py_ssize_t, table: Buffer, longest: cython.int, result: Buffer
) -> tuple[int, int]:
    """Read source[:size], which eight zero bytes follow. Return (values read, where it stopped).

    It stops at a bracket, and at a token that is unfinished, no number, 2^63 or more, or over
    `longest` digits. An open mark is read as -1, and a line end as -2.
    """
    text: Text = as_text(source)
    classes: Text = as_text(table)
    values: Longs = as_longs(result)
    ones: cython.ulonglong = 0x0101010101010101
    largest: cython.ulonglong = 0x7FFFFFFFFFFFFFFF
    count: cython.Py_ssize_t = 0
    at: cython.Py_ssize_t = 0
    while at < size:
        digits: cython.ulonglong = _load(text, at) ^ ones * 0x30
        flags: cython.ulonglong = _flag_non_digits(digits)
        length: cython.int = trailing_zeros(flags) >> 3 if flags else 8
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
        if follower == SEPARATOR and 0 < length < 8:
            at, count = _read_plain(text, at, size, classes, values, count)
    return count, at


def list_quads(table: Buffer) -> None:
    """Fill a table with the four digits of 0..9999, one to a byte, the first lowest."""
    quads: Ints = as_ints(table)
    for q in range(10_000):
        quads[q] = q // 1000 | q // 100 % 10 << 8 | q // 10 % 10 << 16 | q % 10 << 24


def _spell(quads: Ints, group: cython.uint) -> cython.ulonglong:
    """The eight digits of a number below 10^8, one to a byte, the first lowest."""
    high: cython.uint = group // cython.cast(cython.uint, 10000)
    digits: cython.ulonglong = quads[group - high * 10000]
    return digits << 32 | cython.cast(cython.uint, quads[high])


def _put(
    text: Bytes, at: cython.Py_ssize_t, digits: cython.ulonglong, leading: cython.bint
) -> cython.Py_ssize_t:
    """Write eight digits, less the zeros in front if they are `leading`. Return their end."""
    ones: cython.ulonglong = 0x0101010101010101
    zeros: cython.uint = trailing_zeros(digits | ones << 56) >> 3 if leading else 0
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


def _put_small(text: Bytes, at: cython.Py_ssize_t, digits: cython.ulonglong) -> cython.Py_ssize_t:
    """Write a whole number and a space. Return their end."""
    at = _put(text, at, digits, True)
    text[at] = 32
    return at + 1


def _format(
    values: Integers,
    count: cython.Py_ssize_t,
    shift: cython.int,
    width: cython.Py_ssize_t,
    column: cython.Py_ssize_t,
    quads: Ints,
    text: Bytes,
) -> cython.Py_ssize_t:
    group: cython.ulonglong = 100_000_000
    at: cython.Py_ssize_t = 0
    line: cython.Py_ssize_t = -column  # Where this line's values begin.
    while line < count:
        start: cython.Py_ssize_t = max(line, 0)
        stop: cython.Py_ssize_t = min(line + width, count)
        # Some processors let no load pass a store to an unknown place, so four are loaded at once.
        while start + 4 <= stop:
            if (values[start] | values[start + 1] | values[start + 2] | values[start + 3]) >> 26:
                break  # One may have more than eight digits.
            first: cython.ulonglong = _spell(quads, values[start] + shift)
            second: cython.ulonglong = _spell(quads, values[start + 1] + shift)
            third: cython.ulonglong = _spell(quads, values[start + 2] + shift)
            fourth: cython.ulonglong = _spell(quads, values[start + 3] + shift)
            at = _put_small(text, _put_small(text, at, first), second)
            at = _put_small(text, _put_small(text, at, third), fourth)
            start += 4
        for index in range(start, stop):
            value: cython.ulonglong = values[index] + shift
            if value < group:
                at = _put_small(text, at, _spell(quads, value))
                continue
            high: cython.ulonglong = value // group
            if high >= group:
                at = _put(text, at, _spell(quads, high // group), True)
            at = _put(text, at, _spell(quads, high % group), high < group)
            at = _put(text, at, _spell(quads, value % group), False)
            text[at] = 32
            at += 1
        line += width
        if line <= count:
            text[at - 1] = 10
    return at


def format_rows(
    values: Buffer,
    shift: cython.int,
    width: cython.Py_ssize_t,
    column: cython.Py_ssize_t,
    table: Buffer,
    result: Buffer,
) -> int:
    """Write values plus `shift` as lines of `width`, starting in `column`. Return the bytes used.

    `result` has room for 20 bytes a value.
    """
    quads: Ints = as_ints(table)
    text: Bytes = as_bytes(result)
    if values.itemsize == 4:
        return _format(as_ints(values), len(values), shift, width, column, quads, text)
    return _format(as_longs(values), len(values), shift, width, column, quads, text)


def _first_outside(
    values: Integers, n: cython.Py_ssize_t, lowest: cython.ulonglong, highest: cython.ulonglong
) -> cython.Py_ssize_t:
    signs: cython.ulonglong = 0
    for index in range(n):  # With no early exit, this runs on vector registers.
        value: cython.ulonglong = values[index]
        signs |= value - lowest | highest - value
    for index in range(n if signs >> 63 else 0):
        if not lowest <= cython.cast(cython.ulonglong, values[index]) <= highest:
            return index
    return -1


def first_outside(values: Buffer, lowest: cython.longlong, highest: cython.longlong) -> int:
    """The first position whose value is not in lowest..highest, both from 0 up, or -1."""
    if values.itemsize == 4:
        return _first_outside(as_ints(values), len(values), lowest, highest)
    return _first_outside(as_longs(values), len(values), lowest, highest)


def _narrow(
    values: Integers, n: cython.Py_ssize_t, shift: cython.int, narrowed: Ints
) -> cython.bint:
    bits: cython.longlong = 0
    for index in range(n):
        bits |= values[index]
        narrowed[index] = values[index] + shift
    return bits >> 31 == 0


def narrow(values: Buffer, shift: cython.int, result: Buffer) -> bool:
    """Copy values to int32, adding `shift`. Return whether all were from 0 to 2^31 - 1."""
    if values.itemsize == 4:
        return _narrow(as_ints(values), len(values), shift, as_ints(result))
    return _narrow(as_longs(values), len(values), shift, as_ints(result))


def widen(buffer: Buffer, shift: cython.int, result: Buffer) -> None:
    """Copy int32 values to int64, adding `shift`."""
    values: Ints = as_ints(buffer)
    widened: Longs = as_longs(result)
    for index in range(len(buffer)):
        widened[index] = values[index] + shift


def first_overruled(wishes: Buffer, choices: Buffer) -> int:
    """The first position where the wish is not 0 and the choice differs, or -1. Both have n."""
    given: Longs = as_longs(wishes)
    answer: Longs = as_longs(choices)
    for index in range(len(wishes)):
        if (given[index] != 0) & (given[index] != answer[index]):
            return index
    return -1


def _is_stray(text: Text, at: cython.Py_ssize_t) -> cython.uchar:
    byte: cython.uchar = text[at]
    is_digit: cython.uchar = cython.cast(cython.uchar, byte - 48) < 10
    follows_zero: cython.uchar = text[at - 1] == 48
    zero_leads: cython.uchar = cython.cast(cython.uchar, text[at - 2] - 48) > 9
    # A sum, since C compilers turn a chain of ors into a bit test, which they cannot vectorize.
    is_blank: cython.uchar = (byte == 32) + (byte == 10) + (byte == 13) + (byte == 9)
    return ((is_digit | is_blank) ^ 1) | (is_digit & follows_zero & zero_leads)


def first_stray(source: Buffer) -> int:
    """The first byte from 2 on that is no digit or blank, or follows a leading 0; or -1."""
    text: Text = as_text(source)
    found: cython.uchar = 0
    for at in range(2, len(source)):
        found |= _is_stray(text, at)
    if not found:
        return -1
    at = 2
    while not _is_stray(text, at):
        at += 1
    return at
