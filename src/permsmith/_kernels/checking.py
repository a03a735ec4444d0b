"""Comparisons for the answer checkers. Where there are two buffers, they have one length."""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Longs, Text


def first_difference(ours: Text, theirs: Text) -> int:
    """The first position where the bytes differ, or their length."""
    size: cython.Py_ssize_t = len(ours)
    at: cython.Py_ssize_t = 0
    offset: cython.Py_ssize_t
    while at + 256 <= size:  # With no branch inside a block, C compilers vectorize it.
        differing: cython.uchar = 0
        for offset in range(256):
            differing |= ours[at + offset] ^ theirs[at + offset]
        if differing:
            break
        at += 256
    while at < size and ours[at] == theirs[at]:
        at += 1
    return at


def first_overruled(given: Longs, answer: Longs) -> int:
    """The first position where `given` is not 0 and `answer` differs from it, or -1."""
    index: cython.Py_ssize_t
    for index in range(len(given)):
        if (given[index] != 0) & (given[index] != answer[index]):
            return index
    return -1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_stray(text: Text, at: cython.Py_ssize_t) -> cython.uchar:
    byte: cython.uchar = text[at]
    is_digit: cython.uchar = cython.cast(cython.uchar, byte - 48) < 10
    follows_zero: cython.uchar = text[at - 1] == 48
    zero_leads: cython.uchar = cython.cast(cython.uchar, text[at - 2] - 48) > 9
    is_blank: cython.uchar = (byte == 32) | (byte == 10) | (byte == 13) | (byte == 9)
    return ((is_digit | is_blank) ^ 1) | (is_digit & follows_zero & zero_leads)


def first_stray(text: Text) -> int:
    """From text[2] on, the first byte that is no digit or blank, or follows a leading 0; or -1."""
    found: cython.uchar = 0
    at: cython.Py_ssize_t
    for at in range(2, len(text)):
        found |= _is_stray(text, at)
    if not found:
        return -1
    at = 2
    while not _is_stray(text, at):
        at += 1
    return at


def sort_hossa(prices: Longs, rising: Longs) -> None:
    """Sort a hossa through one stack, which lives in the unfilled end of `rising`."""
    n: cython.Py_ssize_t = len(prices)
    filled: cython.Py_ssize_t = 0
    top: cython.Py_ssize_t = n
    index: cython.Py_ssize_t
    for index in range(n):
        while top < n and rising[top] < prices[index]:
            rising[filled] = rising[top]
            filled += 1
            top += 1
        top -= 1
        rising[top] = prices[index]


def hossa_precedes(first: Longs, second: Longs) -> bool:
    """Whether one hossa comes before another of the same prices.

    The highest price that moved decides: the further left it stands, the longer its P.
    """
    highest: cython.longlong = -1
    precedes: cython.bint = False
    index: cython.Py_ssize_t
    for index in range(len(first)):
        if first[index] != second[index] and max(first[index], second[index]) > highest:
            highest = max(first[index], second[index])
            precedes = second[index] == highest
    return precedes
