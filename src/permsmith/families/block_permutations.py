"""Permutations within blocks."""

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._kernels.labels import BlockRanker
from permsmith._kernels.ranking import from_lehmer_code, smaller_later
from permsmith.engine.arrays import Array, Completions
from permsmith.engine.classes import samplers
from permsmith.engine.long_numbers import factorials, to_digits, to_integer
from permsmith.families.classes import LabelledFamily


class BlockPermutations(LabelledFamily):
    """The permutations that shuffle only among equal labels, in lexicographic order.

    That is, labels[p[i]] == labels[i] for every i. Statisticians call this shuffling within strata.
    `labels` is a list, array or Series of any hashable values, of which none is missing. Ranks take
    nearly linear time, for n up to 10^7.

    >>> list(BlockPermutations(["a", "b", "a"]).tuples())
    [(0, 1, 2), (2, 1, 0)]
    """

    _alike = True
    _max_ranked = 10**7

    def _completions(self, given: Array | None) -> Completions:
        open_part, labels = self._open_part(given), self._classes.labels
        places, values = np.flatnonzero(open_part.codes == OPEN), np.flatnonzero(open_part.free)
        sizes = open_part.positions
        blocks = Completions(lambda: int(factorials(sizes)), samplers.within(sizes))
        return blocks.placed(
            open_part.codes,
            places[samplers.by_class(labels[places])],
            values[samplers.by_class(labels[values])],
        )

    def _grouping(self) -> tuple[Array, Array, Array, Array]:
        """The positions class by class. For each one: its place there, and its class's ends."""
        labels = self._classes.labels
        order, place = samplers.by_class(labels), np.empty_like(labels)
        place[order] = np.arange(self.n)
        bounds = np.cumsum(np.r_[0, np.bincount(labels)], dtype=np.int32)
        return order, place, bounds[labels], bounds[labels + 1]

    # Class by class, a member's Lehmer code counts only within each class.

    def _rank(self, member: Array) -> int:
        order, place, _, stop = self._grouping()
        return to_integer(smaller_later(place[member[order]])[place], stop - place)

    def _unrank(self, rank: int) -> Array:
        order, place, _, stop = self._grouping()
        return order[from_lehmer_code(to_digits(rank, stop - place)[order])[place]]

    def _make_small_ranker(self) -> BlockRanker:
        return BlockRanker(*self._grouping())
