"""Permutations that are their own inverse."""

import numpy as np

from permsmith.engine.arrays import Array
from permsmith.families.cycles.lexicographic import from_lehmer_code, smaller_later
from permsmith.families.cycles.self_inverse import SelfInverseFamily, cycle_by_cycle, from_cycles


class Involutions(SelfInverseFamily):
    """The permutations that are their own inverse, in lexicographic order.

    That is, p[p[i]] == i for every i: each position stays in its place or swaps with one other.

    Cost: ranks work for n up to 200,000. `rank` takes nearly linear time, and `unrank` takes O(n^2
    log n) bit operations.

    Args:
        n: The length of each member, from 0 to 10^8.

    Raises:
        InvalidInput: n is not an integer in that range.

    Examples:
        >>> list(Involutions(3).tuples())
        [(0, 1, 2), (0, 2, 1), (1, 0, 2), (2, 1, 0)]
    """

    __slots__ = ()
    _may_fix = True
    _max_ranked = 200_000

    def _total(self, m: int) -> int:
        return int(_Counts(m).total) if m else 1

    def _rank(self, member: Array) -> int:
        """A partner with m positions left adds I(m), and I(m - 1) for each that it passed over."""
        from permsmith.families.big_ranks.recurrences import matrix_product

        order = cycle_by_cycle(member)
        is_partner = (member[order] < order)[::-1]
        steps = np.zeros((self.n + 1, 3, 3), np.int64)  # Step m is on I(m), I(m - 1) and the sum.
        steps[:, 0, 0] = steps[:, 1, 0] = steps[:, 2, 2] = 1
        steps[:, 0, 1] = np.arange(self.n + 1)
        steps[1:, 2, 0], steps[1:, 2, 1] = is_partner, is_partner * smaller_later(order)[::-1]
        return int(matrix_product(steps)[2, 0])

    def _unrank(self, rank: int) -> Array:
        counts, code, partners = _Counts(self.n), np.zeros(self.n, np.int32), []
        while rank:
            counts.shorten()
            if rank >= counts.total:
                partners.append(self.n - counts.length)
                code[partners[-1]], rank = divmod(rank - counts.total, counts.shorter)
                counts.shorten()
        return from_cycles(from_lehmer_code(code), np.array(partners))


class _Counts:
    """I(m) and I(m - 1) as m falls, by I(m) = I(m - 1) + (m - 1) I(m - 2).

    The first I(m - 1) members fix the first position, and each partner for it has I(m - 2).
    """

    def __init__(self, length: int) -> None:
        from permsmith.families.big_ranks.recurrences import last_terms

        self.length = length
        self.total, self.shorter = last_terms(length, constant=1, slope=0)

    def shorten(self) -> None:
        self.length -= 1
        self.total, self.shorter = self.shorter, (self.total - self.shorter) // (self.length or 1)
