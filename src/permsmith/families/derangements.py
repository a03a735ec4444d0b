"""Permutations with no fixed point."""

import math

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.flaws import Flaw, sentence
from permsmith._core.lexicographic import NO_FIXED_POINT
from permsmith._kernels import sampling
from permsmith.engine.arrays import Array, Completions, State, unused_values
from permsmith.engine.constraints import Constraint, of_own_labels
from permsmith.families import derangement_ranks
from permsmith.families.permutations import LexicographicFamily


class Derangements(LexicographicFamily):
    """The permutations in which nothing stays in its place, in lexicographic order.

    That is, p[i] != i for every i. `Derangements(1)` is empty. Ranks take nearly linear time, for
    n up to 10^6.

    >>> Derangements(6).unrank(100).tolist()
    [2, 5, 3, 4, 0, 1]
    """

    __slots__ = ()
    _rule = NO_FIXED_POINT
    _max_ranked = 10**6

    def _known_empty(self) -> Flaw | None:
        if self._n == 1:
            return sentence(f"{self} has no members: a single entry has no other place to go")
        return None

    def _completions(self, given: Array | None) -> Completions:
        if given is None:
            return _avoiding(self._n, self._n)
        self._complete(given.copy())
        places, values = np.flatnonzero(given == OPEN), unused_values(given)
        # Those that could still be fixed points go first in both lists.
        at_risk = given[values] == OPEN
        is_safe = np.ones(self.n, bool)
        is_safe[values] = False
        return _avoiding(len(places), int(at_risk.sum())).placed(
            given,
            np.concatenate((values[at_risk], places[is_safe[places]])),
            np.concatenate((values[at_risk], values[~at_risk])),
        )

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        return np.asarray((rows != np.arange(self.n, dtype=np.int32)).all(axis=1))

    def _machine(self, pins: Array) -> Constraint:
        return of_own_labels(self._sorted_values(), self._sorted_values(), alike=False)

    def _members_left(self, m: int, k: int) -> int:
        fixed = range(min(k, m) + 1)
        return sum((-1) ** j * math.comb(min(k, m), j) * math.factorial(m - j) for j in fixed)

    def _rank(self, member: Array) -> int:
        return derangement_ranks.rank(member)

    def _unrank(self, rank: int) -> Array:
        return derangement_ranks.unrank(self.n, rank)


def _avoiding(m: int, guarded: int) -> Completions:
    """Return the permutations of 0..m-1 that fix none of the first `guarded` positions."""

    def fill(rows: Array, state: State) -> None:
        if guarded == m:
            sampling.derange_rows(rows, state)
        else:
            sampling.shuffle_rows(rows, guarded, state)

    return Completions(lambda: derangement_ranks.count(m, guarded), fill)
