"""The distinct rearrangements of a multiset."""

import numpy as np

from permsmith._core.lexicographic import ANY, Placement
from permsmith._kernels.listing import LexicographicLister
from permsmith._kernels.ranking import all_free, free_below, smaller_later, take_nth
from permsmith.engine.arrays import Array
from permsmith.engine.long_numbers import gmp, matrix_product
from permsmith.families.classes import MultisetFamily


class MultisetPermutations(MultisetFamily):
    """The different orders of values that may repeat, in lexicographic order.

    `values` are integers from 0 to 2^31 - 1, which may repeat. Members and pins hold the values
    themselves, not positions. To shuffle other things, use `permsmith.shuffle`.

    Checking, completing and stepping take O(n log n). Ranks work for n up to 100,000. `rank` takes
    nearly linear time, and `unrank` takes O(n^2 log n) bit operations.

    >>> list(MultisetPermutations([5, 5, 7]).tuples())
    [(5, 5, 7), (5, 7, 5), (7, 5, 5)]
    """

    _must_differ = False
    _allows_any_order = True
    _max_ranked = 100_000

    def _parameters(self) -> tuple[object, ...]:
        return (np.sort(self._values),)

    def _walker(self, values: Array) -> LexicographicLister:
        self._refuse_non_member(values)
        return LexicographicLister(values, Placement(values.data, ANY, 0), len(self._alphabet) - 1)

    # Of the members with m entries to go, each of the m begins an equal share.

    def _rank(self, member: Array) -> int:
        """The count times the sum of smaller[i] / left[i] times each earlier equal[j] / left[j].

        The count is the product of all left[j] / equal[j], so only one division remains.
        """
        standardized = np.empty_like(member)  # Equal values rise, so none counts as smaller.
        standardized[np.argsort(member, kind="stable")] = np.arange(self.n)
        equal = self._classes.supply.cumsum()[self._encoded(member)] - standardized
        steps = np.zeros((self.n, 2, 2), np.int64)  # On the product of `equal`, and the sum.
        steps[:, 0, 0], steps[:, 1, 0] = equal, smaller_later(standardized)
        steps[:, 1, 1] = np.arange(self.n, 0, -1)
        whole = matrix_product(steps)
        return int(whole[1, 0] // whole[0, 0])

    def _unrank(self, rank: int) -> Array:
        free = self._classes.supply.tolist()
        members, rest = gmp.mpz(self._member_count()), gmp.mpz(rank)
        rising, tree, codes = self._encoded(self._first()).tolist(), all_free(self.n), []
        starts = np.cumsum([0, *free]).tolist()
        for left in range(self.n, 0, -1):
            code = rising[take_nth(tree, int(rest * left // members))]
            rest -= gmp.divexact(members * free_below(tree, starts[code]), left)
            members = gmp.divexact(members * free[code], left)
            free[code] -= 1
            codes.append(code)
        return self._decoded(np.array(codes, np.int32))
