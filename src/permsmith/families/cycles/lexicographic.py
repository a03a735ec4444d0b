"""What permutations, derangements and single cycles share: one kernel, and one order."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from permsmith._core import lexicographic
from permsmith._core.buffers import OPEN
from permsmith._core.errors import InvalidInput
from permsmith._core.flaws import Flaw
from permsmith._core.lexicographic import Placement
from permsmith._kernels import lexicographic as kernel
from permsmith._kernels import ranking, small_ranks
from permsmith._kernels.listing import LexicographicLister
from permsmith.engine.arrays import Array
from permsmith.families.family import Family, Walker


class LexicographicFamily(Family):
    """A family whose rule bars at most one value from each position."""

    __slots__ = ()
    _knows_if_empty = True
    _rule: ClassVar[int]

    def _contains(self, values: Array) -> bool:
        return Placement(values.data, self._rule).is_legal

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

    def _make_small_ranker(self) -> small_ranks.Ranker:
        sizes = range(self.n + 2)
        weights = [[self._members_left(m, k - 1) for k in sizes] for m in range(self.n)]
        return small_ranks.LexicographicRanker(
            self._rule,
            np.array(weights, np.uint64),
            np.bitwise_count(np.arange(1 << self.n, dtype=np.int32)),
            list(np.empty((3, self.n), np.int32)),
        )

    @abstractmethod
    def _members_left(self, m: int, k: int) -> int:
        """The ways to fill m open positions, k of which are also free values."""

    def _walker(self, values: Array) -> Walker:
        placement = Placement(values.data, self._rule)
        if flaw := placement.flaw():
            raise InvalidInput(flaw)
        distinct = 0 if self._rule == lexicographic.ONE_CYCLE else self.n
        return walker(values, distinct, self._rule, (placement.head_of, placement.tail_of))


def walker(
    values: Array, distinct: int, rule: int, chains: tuple[memoryview, memoryview]
) -> Walker:
    """Start at a member. Under ANY its values may repeat. Only ONE_CYCLE reads the chains."""
    member = values.data
    lister = LexicographicLister(member, distinct, rule, chains)
    return Walker(values, lambda back: kernel.step(member, rule, back, *chains), lister.list_rows)


def all_free(n: int) -> Array:
    """Return the ranking kernel's tree with 0..n-1 free."""
    tree = np.empty(1 << n.bit_length(), np.int32)
    ranking.plant(tree)
    return tree


def smaller_later(member: Array) -> Array:
    """Return, for each position, how many later values are smaller (the Lehmer code)."""
    digits = np.empty_like(member)
    ranking.to_digits(member, all_free(len(member)), digits)
    return digits


def from_lehmer_code(digits: Array) -> Array:
    """The inverse of `smaller_later`."""
    member = np.empty_like(digits)
    ranking.from_digits(digits, all_free(len(digits)), member)
    return member
