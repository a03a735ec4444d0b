"""Comparisons for the answer checkers. Where there are two buffers, they have one length."""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Buffer, Longs, Text, as_longs, as_text


def first_overruled(wishes: Buffer, choices: Buffer) -> int:
    """The first position where the wish is not 0 and the choice differs from it, or -1."""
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
