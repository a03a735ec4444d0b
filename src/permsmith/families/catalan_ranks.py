"""The arithmetic of hossas and Dyck words: counts and ranks.

With C the Catalan numbers, C(l) C(p) hossas have an L of l and a P of p prices. These blocks lie
in order of p, and are symmetric, so a rank is summed from the nearer end. In a Dyck word, 0 is a
pop and 1 a push. For both, each count follows from the last by a small ratio, so no table is kept.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith.engine.arrays import Array
from permsmith.engine.long_numbers import Big, gmp, power, product


def count(runs: Array) -> int:
    """Return the product of the Catalan numbers of the runs."""
    lengths, repeats = np.unique(runs, return_counts=True)
    return int(product(list(map(power, map(_catalan, lengths.tolist()), repeats.tolist()))))


def _catalan(n: int) -> Big:
    return gmp.divexact(gmp.comb(2 * n, n), n + 1)


class _Ranked(NamedTuple):
    size: int
    rank: Big
    total: Big  # The number of hossas of this size.


def rank_hossa(member: Array) -> int:
    """Return the rank of a hossa. A stack sorts it, which meets each peak after its L and P."""
    empty = _Ranked(0, gmp.mpz(0), gmp.mpz(1))
    waiting: list[tuple[int, _Ranked]] = []
    for price in (*member.tolist(), len(member)):
        finished = empty
        while waiting and waiting[-1][0] < price:
            finished = _join(waiting.pop()[1], finished)
        waiting.append((price, finished))
    return int(waiting[0][1].rank)


def _join(left: _Ranked, right: _Ranked) -> _Ranked:
    n = left.size + right.size + 1
    own_block = block = left.total * right.total
    outer = gmp.mpz(0)  # The blocks between this one and the nearer end.
    for short in range(min(left.size, right.size), 0, -1):
        long = n - 1 - short
        block = gmp.divexact(block * ((short + 1) * (2 * long + 1)), (2 * short - 1) * (long + 2))
        outer += block
    total = gmp.divexact(block * (4 * n - 2), n + 1)
    before = outer if right.size <= left.size else total - outer - own_block
    return _Ranked(n, before + right.rank * left.total + left.rank, total)


def unrank_hossa(n: int, rank: int) -> Array:
    """Return the hossa of a rank that is in range."""
    member = np.empty(n, np.int32)
    pending = [(0, 0, _Ranked(n, gmp.mpz(rank), _catalan(n)))]
    while pending:
        start, lowest, part = pending.pop()
        if not part.rank:
            member[start : start + part.size] = range(lowest, lowest + part.size)
            continue
        left, right = _split(part)
        member[start + left.size] = lowest + part.size - 1
        if left.size:
            pending.append((start, lowest, left))
        if right.size:
            pending.append((start + left.size + 1, lowest + left.size, right))
    return member


def _split(whole: _Ranked) -> tuple[_Ranked, _Ranked]:
    from_end = whole.total - 1 - whole.rank
    is_late = from_end < whole.rank
    rest = from_end if is_late else whole.rank
    block = gmp.divexact(whole.total * (whole.size + 1), 4 * whole.size - 2)
    short, long = 0, whole.size - 1
    while rest >= block:
        rest -= block
        block = gmp.divexact(block * ((2 * short + 1) * (long + 1)), (short + 2) * (2 * long - 1))
        short, long = short + 1, long - 1
    short_total = _catalan(short)
    long_total = gmp.divexact(block, short_total)
    if is_late:
        right_rank, left_rank = divmod(block - 1 - rest, short_total)
        return _Ranked(short, left_rank, short_total), _Ranked(long, right_rank, long_total)
    right_rank, left_rank = divmod(rest, long_total)
    return _Ranked(long, left_rank, long_total), _Ranked(short, right_rank, short_total)


def endings(pushes: int, depth: int) -> Big:
    """Return the number of ways to end a word with so many pushes left and items waiting."""
    return gmp.divexact(gmp.comb(2 * pushes + depth, pushes) * (depth + 1), pushes + depth + 1)


def _pops(word: memoryview) -> Iterator[tuple[int, Big]]:
    """Yield each step, and the words that agree so far but pop there. Only then is it read."""
    pushes, depth = len(word) // 2, 0
    count = endings(pushes, 0)
    for at in range(len(word)):
        share = depth * (pushes + depth + 1), (depth + 1) * (2 * pushes + depth)
        yield at, (popping := gmp.divexact(count * share[0], share[1]))
        if word[at]:
            count, pushes, depth = count - popping, pushes - 1, depth + 1
        else:
            count, depth = popping, depth - 1


def rank_word(word: NDArray[np.uint8]) -> int:
    return int(sum(popping for at, popping in _pops(word.data) if word[at]))


def unrank_word(n: int, rank: int) -> NDArray[np.uint8]:
    word, rest = np.zeros(2 * n, np.uint8), gmp.mpz(rank)
    for at, popping in _pops(word.data):
        if rest >= popping:
            word[at], rest = 1, rest - popping
    return word
