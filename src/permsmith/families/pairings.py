"""Involutions with no fixed point."""

import numpy as np

from permsmith._core.flaws import Flaw, sentence
from permsmith._kernels.ranking import from_lehmer_code, smaller_later
from permsmith.engine.arrays import Array
from permsmith.engine.long_numbers import factorial, gmp, multiply, to_digits, to_integer
from permsmith.families.involutions import SelfInverseFamily, cycle_by_cycle, from_cycles


class Pairings(SelfInverseFamily):
    """The ways to split 0..n-1 into pairs, in lexicographic order.

    p[i] is the partner of i. The family is empty if n is odd. Ranks take nearly linear time, for n
    up to 10^7.

    >>> list(Pairings(4).tuples())
    [(1, 0, 3, 2), (2, 3, 0, 1), (3, 2, 1, 0)]
    """

    _may_fix = False
    _max_ranked = 10**7

    def _known_empty(self) -> Flaw | None:
        if self._n % 2:
            return sentence(f"{self} has no members: an odd number of positions cannot be paired")
        return None

    def _total(self, m: int) -> int:
        half = m // 2  # Choose one of each pair and then their partners, in 2^half ways a member.
        return 0 if m % 2 else int(multiply(gmp.comb(m, half), factorial(half)) >> half)

    def _rank(self, member: Array) -> int:
        return to_integer(smaller_later(cycle_by_cycle(member))[1::2], self._radices())

    def _unrank(self, rank: int) -> Array:
        code = np.zeros(self.n, np.int32)
        code[1::2] = to_digits(rank, self._radices())
        return from_cycles(from_lehmer_code(code), np.arange(1, self.n, 2))

    def _radices(self) -> Array:
        return np.arange(self.n - 1, 0, -2, dtype=np.int32)
