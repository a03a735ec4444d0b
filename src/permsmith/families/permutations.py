"""All permutations, and what derangements and single cycles share with them."""

import math
from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from permsmith._core import lexicographic
from permsmith._core.buffers import OPEN
from permsmith._core.errors import InvalidInput
from permsmith._core.flaws import Flaw
from permsmith._core.lexicographic import ANY, Placement
from permsmith._kernels import ranking, sampling
from permsmith._kernels.listing import LexicographicLister
from permsmith._kernels.ranking import from_lehmer_code, smaller_later
from permsmith.engine.arrays import Array, Completions, unused_values
from permsmith.engine.long_numbers import factorial, to_digits, to_integer
from permsmith.families.family import Family


class LexicographicFamily(Family):
    """A family whose rule bars at most one value from each position."""

    _knows_if_empty = True
    _rule: ClassVar[int]

    def _contains(self, values: Array) -> bool:
        return Placement(values.data, self._rule).stop == self._n

    def _flaw(self, values: Array) -> Flaw | None:
        return Placement(values.data, self._rule).flaw()

    def _complete(self, given: Array) -> None:
        lexicographic.complete(given.data, self._rule)

    def _repair(self, values: Array) -> None:
        lexicographic.repair(values.data, self._rule)

    def _last(self) -> Array:
        values = np.full(self.n, OPEN, np.int32)
        lexicographic.complete(values.data, self._rule, largest=True)
        return values

    def _make_small_ranker(self) -> ranking.Ranker:
        sizes = range(self.n + 2)
        weights = [[self._members_left(m, k - 1) for k in sizes] for m in range(self.n)]
        return ranking.LexicographicRanker(self._rule, np.array(weights, np.uint64))

    @abstractmethod
    def _members_left(self, m: int, k: int) -> int:
        """The ways to fill m open positions, k of which are also free values."""

    def _walker(self, values: Array) -> LexicographicLister:
        placement = Placement(values.data, self._rule)
        if flaw := placement.flaw():
            raise InvalidInput(flaw)
        distinct = 0 if self._rule == lexicographic.ONE_CYCLE else self.n
        return LexicographicLister(values, placement, distinct)


class Permutations(LexicographicFamily):
    """All n! permutations of 0..n-1, in lexicographic order.

    Ranks take nearly linear time, for n up to 10^7.

    >>> Permutations(6).unrank(100).tolist()
    [0, 5, 1, 4, 2, 3]
    """

    _rule = ANY
    _allows_any_order = True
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
        return to_integer(smaller_later(member), self._radices())

    def _unrank(self, rank: int) -> Array:
        return from_lehmer_code(to_digits(rank, self._radices()))

    def _radices(self) -> Array:
        return np.arange(self.n, 0, -1, dtype=np.int32)


def any_order(m: int) -> Completions:
    """Return all the permutations of 0..m-1."""
    return Completions(
        lambda: int(factorial(m)),
        lambda rows, state: sampling.shuffle_rows(rows, 0, state),
    )
