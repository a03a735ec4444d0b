"""Permutations that avoid the pattern 231."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from permsmith._core import hossas, lexicographic
from permsmith._core.errors import Infeasible
from permsmith._core.flaws import SHUT_OUT, Flaw
from permsmith._kernels import machines, sampling, small_ranks
from permsmith._kernels.listing import HossaLister
from permsmith.engine.arrays import Array, Completions, State
from permsmith.engine.constraints import Constraint, of_slow_machine
from permsmith.families import catalan_ranks
from permsmith.families.family import Family, Walker
from permsmith.families.patterns import PATTERNS, known_length
from permsmith.families.pin_forest import PinForest

_PATTERN = PATTERNS["231"]


class Hossas(Family):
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

    __slots__ = ()
    _knows_if_empty = True
    _max_ranked = 200_000

    def _flaw(self, values: Array) -> Flaw | None:
        return hossas.flaw(values.data)

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        return _PATTERN.avoided_by(rows)

    def _complete(self, given: Array) -> None:
        known = known_length(given)
        if known is None:
            PinForest(given, _PATTERN).complete(given)
        else:
            _complete_prefix(given, known)

    def _repair(self, values: Array) -> None:
        kept = _PATTERN.holding(values).longest_beginning()
        lexicographic.repair(values.data, lexicographic.ANY, kept)

    def _last(self) -> Array:
        return np.arange(self.n - 1, -1, -1, dtype=np.int32)

    def _walker(self, values: Array) -> Walker:
        self._refuse_non_member(values)
        return Walker(values, partial(hossas.step, values.data), HossaLister(values.data).list_rows)

    def _completions(self, given: Array | None) -> Completions:
        if given is None:
            return _stacked(np.array([self.n], np.int32))
        known = known_length(given)
        if known is None:
            return PinForest(given, _PATTERN).completions()
        smallest = given.copy()
        _complete_prefix(smallest, known)
        # Each run of consecutive unused values is a hossa of its own, and the runs rise.
        unused = smallest[known:]
        return _stacked(run_lengths(unused)).placed(given, np.arange(known, self.n), unused)

    def _machine(self, pins: Array) -> Constraint | None:
        return of_slow_machine(self.n, lambda labels: machines.Avoids(labels, "231"))

    def _make_small_ranker(self) -> small_ranks.Ranker:
        return _PATTERN.ranker(self.n, mirrored=True)

    def _rank(self, member: Array) -> int:
        return catalan_ranks.rank_hossa(member)

    def _unrank(self, rank: int) -> Array:
        return catalan_ranks.unrank_hossa(self.n, rank)


def run_lengths(rising: Array) -> Array:
    """Return the lengths of the runs of consecutive values."""
    starts = np.flatnonzero(np.diff(rising, prepend=-2) > 1)
    return np.diff(starts, append=len(rising)).astype(np.int32)


def _complete_prefix(values: Array, known: int) -> None:
    """Follow the first `known` values with the unused ones, rising, or raise Infeasible.

    If any order of them makes a hossa, that one does.
    """
    lexicographic.complete(values.data, lexicographic.ANY)
    if flaw := hossas.flaw(values.data):
        is_foreseen = flaw.positions[2] >= known
        raise Infeasible(Flaw(SHUT_OUT, flaw.positions[:2], flaw.values) if is_foreseen else flaw)


def _stacked(runs: Array) -> Completions:
    """Return the rows that are a hossa of each of these lengths, each above the one before."""

    def draw(rows: Array, state: State) -> None:
        longest = int(runs.max())
        bits, stack = np.empty(longest // 32 + 1, np.uint64), np.empty(longest + 2, np.int32)
        sampling.hossa_rows(rows, runs, bits, stack, state)

    return Completions(lambda: catalan_ranks.count(runs), draw)
