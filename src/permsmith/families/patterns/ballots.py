"""Counts and lexicographic ranks of Dyck words, where 0 is a pop and 1 a push.

The share of endings that go on with a pop is a small ratio, so no table is kept.
"""

import numpy as np
from gmpy2 import comb, divexact, mpz
from numpy.typing import NDArray


def endings(pushes: int, depth: int) -> mpz:
    """Return the number of ways to end a word with so many pushes left and items waiting."""
    return divexact(comb(2 * pushes + depth, pushes) * (depth + 1), pushes + depth + 1)


def _popping(count: mpz, pushes: int, depth: int) -> mpz:
    return divexact(count * (depth * (pushes + depth + 1)), (depth + 1) * (2 * pushes + depth))


def rank(word: NDArray[np.uint8]) -> int:
    pushes, depth = len(word) // 2, 0
    count, before = endings(pushes, 0), mpz(0)
    for push in word.tobytes():
        popping = _popping(count, pushes, depth)
        if push:
            before += popping
            count, pushes, depth = count - popping, pushes - 1, depth + 1
        else:
            count, depth = popping, depth - 1
    return int(before)


def unrank(n: int, rank: int) -> NDArray[np.uint8]:
    word = np.zeros(2 * n, np.uint8)
    pushes, depth = n, 0
    count, rest = endings(n, 0), mpz(rank)
    for at in range(2 * n):
        popping = _popping(count, pushes, depth)
        if rest >= popping:
            word[at] = 1
            rest -= popping
            count, pushes, depth = count - popping, pushes - 1, depth + 1
        else:
            count, depth = popping, depth - 1
    return word
