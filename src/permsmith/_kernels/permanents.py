"""Permanents: Glynn's sum for small matrices, and Ryser's as `boards/table.py` explains it."""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Flags, Wide, WordRows, count_ones, trailing_zeros
    from permsmith._kernels._views import Ints as Shorts
    from permsmith._kernels._views import Rows as ShortRows


def glynn(matrix: Flags) -> int:
    """The permanent of up to 16 rows. The sum is 2^(n - 1) times as much, which fits in 63 bits.

    Every row but the last is added or subtracted, and a term is the product of the columns' sums.
    """
    n: cython.int = matrix.shape[0]
    sums = cython.declare(cython.short[16], [1] * 16)
    changes = cython.declare(cython.short[16][16])  # To the sums, when a row's sign turns.
    total: cython.ulonglong = 0  # It may wrap on the way.
    for column in range(16):
        if column < n:
            sums[column] = 0
        for row in range(n):
            entry: cython.short = column < n and matrix[row, column]
            sums[column] += entry
            changes[row][column] = -2 * entry
    for turn in range(1, (1 << n >> 1) + 1):
        halves = cython.declare(cython.longlong[2], [1, 1])
        for column in range(8):
            halves[column & 1] *= sums[column] * sums[column + 8]
        term: cython.ulonglong = cython.cast(cython.ulonglong, halves[0]) * halves[1]
        total += term if turn & 1 else 0 - term
        turned = trailing_zeros(turn)  # In Gray's order.
        for column in range(16):
            sums[column] += changes[turned][column]
            changes[turned][column] *= -1
    return total >> n - 1 if n else 1


def sum_terms(
    n: cython.int, low_shares: ShortRows, zeros: WordRows, columns: ShortRows, high_shares: Shorts
) -> int:
    """Add the terms of every subset of the high `columns`, each with all 1,024 low parts.

    The low part is in the first ten columns, and a row's factor is the sum of a share from each
    part. The matrix is padded to 36 rows with factors of 1, and the sum is modulo 2^128.
    `high_shares` begins with the shares of other columns, which do not count for a term's sign.
    `zeros[n * row + high share]` has a bit for each low part that makes the row's factor 0.
    """
    sums = cython.declare(Wide[2], [Wide(0, 0), Wide(0, 0)])  # To add, and to subtract.
    is_zero = cython.declare(cython.ulonglong[16])
    with cython.nogil:
        for turn in range(1 << columns.shape[0]):
            if turn:  # In Gray's order, one column joins or leaves.
                column: cython.int = trailing_zeros(turn)
                change: cython.short = -1 if turn >> column & 2 else 1
                for row in range(36):
                    high_shares[row] += change * columns[column, row]
            for word in range(16):
                is_zero[word] = 0
            for row in range(n):
                for word in range(16):
                    is_zero[word] |= zeros[n * row + high_shares[row], word]
            for word in range(16):
                left: cython.ulonglong = ~is_zero[word]
                while left:
                    low: cython.int = 64 * word + trailing_zeros(left)
                    left &= left - 1
                    term: Wide = _product(low_shares, low, high_shares)
                    side: cython.int = (turn + count_ones(low)) & 1
                    sums[side].low += term.low
                    sums[side].high += term.high + (sums[side].low < term.low)
    words: list[int] = [sums[0].high, sums[1].high, sums[0].low, sums[1].low]
    return (words[0] - words[1] << 64) + words[2] - words[3]


def _product(low_shares: ShortRows, low: cython.int, high_shares: Shorts) -> Wide:
    """No factor exceeds 36 in size, so two fit in 16 bits and twelve in 64."""
    pairs = cython.declare(cython.short[18])
    for row in range(18):  # The compiler makes vector instructions of this.
        factor: cython.short = low_shares[low, row] + high_shares[row]
        pairs[row] = factor * (low_shares[low, row + 18] + high_shares[row + 18])
    a: cython.longlong = 1
    b: cython.longlong = 1
    c: cython.longlong = 1
    for row in range(6):
        a, b, c = a * pairs[row], b * pairs[row + 6], c * pairs[row + 12]
    signed: cython.longlong = -a if (b ^ c) < 0 else a
    return _times(_times(Wide(signed, -(signed < 0)), abs(b)), abs(c))


def _times(number: Wide, factor: cython.ulonglong) -> Wide:
    """Multiply in halves of 32 bits, since not every compiler has wider integers."""
    a: cython.ulonglong = number.low >> 32
    b: cython.ulonglong = cython.cast(cython.uint, number.low)
    c: cython.ulonglong = factor >> 32
    d: cython.ulonglong = cython.cast(cython.uint, factor)
    middle: cython.ulonglong = a * d + (b * d >> 32)
    carry: cython.ulonglong = (middle >> 32) + ((cython.cast(cython.uint, middle) + b * c) >> 32)
    return Wide(number.low * factor, number.high * factor + a * c + carry)
