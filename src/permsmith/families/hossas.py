"""Permutations that avoid the pattern 231."""

from permsmith._core import hossas
from permsmith._core.flaws import Flaw
from permsmith._kernels import ranking
from permsmith._kernels.avoiders import CatalanRanker
from permsmith._kernels.listing import HossaLister
from permsmith.engine.arrays import Array
from permsmith.families import catalan_ranks
from permsmith.families.avoiders import PatternFamily
from permsmith.families.patterns import PATTERNS


class Hossas(PatternFamily):
    """The permutations that never drop below a level from which they have risen.

    That is, there are no i < j < k with p[k] < p[i] < p[j]: they avoid the pattern 231. Their order
    is not lexicographic. A hossa splits at its largest entry into a left part and a right part. A
    shorter right part comes first. Then the right parts are compared in this same order, and then
    the left parts.

    Ranks take O(n^2 log n) bit operations at worst, for n up to 200,000. If the pins are not
    a prefix, `count` and `sample` take up to O(n^3) operations on large integers. They raise
    Undecided at once if that would take more than some seconds. The hardest pins that we found work
    up to n = 600.

    >>> [p.tolist() for p in Hossas(3)]
    [[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 0, 1], [2, 1, 0]]
    >>> Hossas(6).count([None, None, 0, None, None, None])
    28
    """

    _pattern = PATTERNS["231"]

    def _flaw(self, values: Array) -> Flaw | None:
        return hossas.flaw(values.data)

    def _walker(self, values: Array) -> HossaLister:
        self._refuse_non_member(values)
        return HossaLister(values.data)

    def _make_small_ranker(self) -> ranking.Ranker:
        return CatalanRanker(231, False, self.n, mirrored=True)

    def _rank(self, member: Array) -> int:
        return catalan_ranks.rank_hossa(member)

    def _unrank(self, rank: int) -> Array:
        return catalan_ranks.unrank_hossa(self.n, rank)
