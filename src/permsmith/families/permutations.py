"""All permutations."""

import math

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.lexicographic import ANY
from permsmith._kernels import sampling
from permsmith.engine.arrays import Array, Completions, unused_values
from permsmith.families.cycles.lexicographic import (
    LexicographicFamily,
    from_lehmer_code,
    smaller_later,
)


class Permutations(LexicographicFamily):
    """All n! permutations of 0..n-1, in lexicographic order.

    Cost: ranks take nearly linear time, for n up to 10^7.

    Args:
        n: The length of each member, from 0 to 10^8.

    Raises:
        InvalidInput: n is not an integer in that range.

    Examples:
        >>> Permutations(6).unrank(100).tolist()
        [0, 5, 1, 4, 2, 3]
    """

    __slots__ = ()
    _rule = ANY
    _max_ranked = 10**7

    def _completions(self, given: Array | None) -> Completions:
        if given is None:
            return any_order(self.n)
        self._complete(given.copy())
        places = np.flatnonzero(given == OPEN)
        return any_order(len(places)).placed(given, places, unused_values(given))

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        return np.ones(len(rows), bool)

    def _members_left(self, m: int, k: int) -> int:
        return math.factorial(m)

    def _rank(self, member: Array) -> int:
        from permsmith.families.big_ranks import mixed_radix

        return mixed_radix.to_integer(smaller_later(member), self._radices())

    def _unrank(self, rank: int) -> Array:
        from permsmith.families.big_ranks import mixed_radix

        return from_lehmer_code(mixed_radix.to_digits(rank, self._radices()))

    def _radices(self) -> Array:
        return np.arange(self.n, 0, -1, dtype=np.int32)


def factorial(m: int) -> int:
    from permsmith.engine import long_numbers

    return int(long_numbers.factorial(m))


def any_order(m: int) -> Completions:
    """Return all the permutations of 0..m-1."""
    return Completions(
        lambda: factorial(m), lambda rows, state: sampling.shuffle_rows(rows, 0, state)
    )
