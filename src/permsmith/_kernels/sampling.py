"""Exactly uniform samplers. `state` is the four words of an SFC64 generator."""

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Ints, Rows, Words, count_ones, prefetch

_CACHED_ENTRIES = cython.declare(cython.int, 1 << 16)


def next_word(state: Words) -> cython.ulonglong:
    a: cython.ulonglong = state[0]
    b: cython.ulonglong = state[1]
    c: cython.ulonglong = state[2]
    word: cython.ulonglong = a + b + state[3]
    state[0] = b ^ b >> 11
    state[1] = c + (c << 3)
    state[2] = (c << 24 | c >> 40) + word
    state[3] += 1
    return word


def below(state: Words, bound: cython.uint) -> cython.uint:
    """Uniform on 0..bound-1: multiply, and reject the few products that would bias it."""
    while True:
        product: cython.ulonglong = (next_word(state) >> 32) * bound
        low: cython.uint = cython.cast(cython.uint, product)
        if low >= bound or low >= cython.cast(cython.uint, 0 - bound) % bound:
            return product >> 32


def below_wide(state: Words, bound: cython.ulonglong) -> cython.ulonglong:
    """The same for a bound of 64 bits."""
    while True:
        word: cython.ulonglong = next_word(state)
        if word >= bound or word >= (0 - bound) % bound:
            return word % bound


def seed(state: Words) -> None:
    """Turn six raw words into a state. Some bit generators fill only 32 bits of each."""
    for index in range(3):
        state[index] = state[index] << 32 | cython.cast(cython.uint, state[index + 3])
    state[3] = 1


def _shuffle(
    rows: Rows,
    row: cython.Py_ssize_t,
    start: cython.int,
    stop: cython.int,
    may_stay: cython.bint,
    state: Words,
) -> None:
    """Put start..stop-1 at those positions: each trades with an earlier one, or itself if it may.

    That gives any order, or else any single cycle. Past the cache a shuffle mostly waits for
    memory, so there the partners are drawn and fetched 64 turns ahead.
    """
    ahead = cython.declare(cython.int[64])
    near: cython.int = min(stop, start + _CACHED_ENTRIES)
    if not may_stay:
        rows[row, start] = start
    for position in range(start + 1 - may_stay, near):
        partner: cython.int = start + below(state, position - start + may_stay)
        rows[row, position], rows[row, partner] = rows[row, partner], position
    for position in range(near, stop + 64 if near < stop else stop):
        if position >= near + 64:
            partner = ahead[position & 63]
            rows[row, position - 64], rows[row, partner] = rows[row, partner], position - 64
        if position < stop:
            ahead[position & 63] = start + below(state, position - start + may_stay)
            prefetch(cython.address(rows[row, ahead[position & 63]]))


def shuffle_blocks(rows: Rows, sizes: Ints, state: Words) -> None:
    """Fill rows with permutations that keep each of these consecutive blocks in its place."""
    with cython.nogil:
        for row in range(rows.shape[0]):
            start: cython.int = 0
            for block in range(len(sizes)):
                _shuffle(rows, row, start, start + sizes[block], True, state)
                start += sizes[block]


def relabel(drawn: Rows, places: Ints, values: Ints, rows: Rows) -> None:
    """For each row q that was drawn, put values[q[j]] at places[j]."""
    with cython.nogil:
        for row in range(rows.shape[0]):
            for index in range(len(places)):
                rows[row, places[index]] = values[drawn[row, index]]


def shuffle_rows(rows: Rows, guarded: cython.int, state: Words) -> None:
    """Fill rows with permutations that fix none of the first `guarded` positions. Some must exist.

    A shuffle that fixes one starts again, from whatever order it has reached.
    """
    n: cython.int = rows.shape[1]
    with cython.nogil:
        for row in range(rows.shape[0]):
            if n > _CACHED_ENTRIES and not guarded:
                _shuffle(rows, row, 0, n, True, state)
                continue
            for position in range(n):
                rows[row, position] = position
            position = 0
            while position < n:
                other: cython.int = position + below(state, n - position)
                value: cython.int = rows[row, other]
                if value == position and position < guarded:
                    position = 0
                    continue
                rows[row, other] = rows[row, position]
                rows[row, position] = value
                position += 1


def derange_rows(rows: Rows, state: Words) -> None:
    """Fill rows of n entries, n not 1, with derangements.

    A shuffle cut into cycles, each of a uniform length among those left, is a uniform permutation.
    So only the few lengths need be drawn again if one of them is 1. The shuffle is in the first row
    of `scratch`, and the cycles' ends are in the second.
    """
    n: cython.int = rows.shape[1]
    scratch: Rows = np.empty((2, n), np.int32)
    with cython.nogil:
        for row in range(rows.shape[0]):
            cycles: cython.int = 0
            start: cython.int = 0
            while start < n:
                length: cython.int = 1 + below(state, n - start)
                if length == 1:
                    cycles = start = 0
                    continue
                start += length
                scratch[1, cycles] = start
                cycles += 1
            _shuffle(scratch, 0, 0, n, True, state)
            start = 0
            for cycle in range(cycles):
                last: cython.int = scratch[1, cycle] - 1
                for position in range(start, last):
                    if position + 64 < last:
                        prefetch(cython.address(rows[row, scratch[0, position + 64]]))
                    rows[row, scratch[0, position]] = scratch[0, position + 1]
                rows[row, scratch[0, last]] = scratch[0, start]
                start = last + 1


def cycle_rows(rows: Rows, state: Words) -> None:
    """Fill rows with single cycles: each position joins the ring after a random earlier one."""
    with cython.nogil:
        for row in range(rows.shape[0]):
            _shuffle(rows, row, 0, rows.shape[1], False, state)


def _bit(bits: Words, index: cython.int) -> cython.int:
    return bits[index >> 6] >> (index & 63) & 1


def _draw_walk(bits: Words, n: cython.int, state: Words) -> cython.int:
    """Set a uniform n of the first 2n + 1 bits, and return the step of their first lowest point.

    Toss them all, then flip random ones of the kind in surplus. No position is favoured.
    The walk goes up for 1 and down for 0.
    """
    length: cython.int = 2 * n + 1
    surplus: cython.int = -n
    for index in range((length >> 6) + 1):
        bits[index] = next_word(state)
        if index == length >> 6:
            bits[index] >>= 64 - (length & 63)  # An odd length is no multiple of 64.
        surplus += count_ones(bits[index])
    while surplus:
        index = below(state, length)
        if _bit(bits, index) == (surplus > 0):
            bits[index >> 6] ^= cython.cast(cython.ulonglong, 1) << (index & 63)
            surplus += -1 if surplus > 0 else 1
    height: cython.int = 0
    lowest: cython.int = 0
    found: cython.int = 0
    index = 0
    while index < length:
        if height - 64 >= lowest and not index & 63:  # This word cannot reach a new low.
            height += 2 * count_ones(bits[index >> 6]) - 64
            index += 64
            continue
        height += 2 * _bit(bits, index) - 1
        if height < lowest:
            lowest = height
            found = index
        index += 1
    return found


def hossa_rows(runs: Ints, rows: Rows, state: Words) -> None:
    """Fill rows with independent hossas of the lengths in `runs`, each above the one before.

    Started just after its first lowest point, a walk of n ups and n + 1 downs is a uniform way to
    push and pop n items. Each position's value is the turn at which it is popped.
    """
    bits: Words = np.empty(rows.shape[1] // 32 + 1, np.uint64)
    stack: Ints = np.empty(rows.shape[1] + 2, np.int32)
    with cython.nogil:
        for row in range(rows.shape[0]):
            pushed: cython.int = 0
            for run in range(len(runs)):
                n: cython.int = runs[run]
                index: cython.int = _draw_walk(bits, n, state)
                depth: cython.Py_ssize_t = 0
                stack[0] = pushed + n - 1
                # Each turn makes the stores of both a push and a pop, so that there is no branch
                # to mispredict. The needless one is overwritten later.
                for _turn in range(2 * n):
                    index = index + 1 if index < 2 * n else 0
                    push: cython.int = _bit(bits, index)
                    rows[row, stack[depth]] = pushed - depth
                    stack[depth + 1] = pushed
                    pushed += push
                    depth += 2 * push - 1
