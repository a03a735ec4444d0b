"""Permutations that avoid the pattern 231."""

import numpy as np

from permsmith._core import flaws, hossas
from permsmith._core.buffers import OPEN
from permsmith._core.errors import InvalidInput
from permsmith._core.flaws import Flaw
from permsmith._kernels import sampling
from permsmith.families.arguments import Array, State
from permsmith.families.choices import Choices
from permsmith.families.family import Family, Walker


class Hossas(Family):
    """The permutations of 0..n-1 with no i < j < k such that p[k] < p[i] < p[j].

    A hossa splits at its maximum into L, max, P. They are ordered by the length of P, then by
    P, then by L. `given` must be a known beginning with all later positions open. Ranks take
    O(n^2 log n) bit operations at worst, for n up to 200,000.

    >>> [p.tolist() for p in Hossas(3)]
    [[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 0, 1], [2, 1, 0]]
    """

    __slots__ = ()
    _max_ranked = 200_000

    def _flaw(self, values: Array) -> Flaw | None:
        return hossas.flaw(values.data)

    def _complete(self, given: Array) -> None:
        hossas.complete(given.data, _known_length(given))

    def _repair(self, values: Array) -> None:
        hossas.repair(values.data)

    def _last(self) -> Array:
        return np.arange(self.n - 1, -1, -1, dtype=np.int32)

    def _walker(self, values: Array) -> Walker:
        prices = values.data
        if flaw := hossas.flaw(prices):
            raise InvalidInput(flaw)
        return hossas.Walker(prices)

    def _choices(self, given: Array | None) -> Choices:
        if given is None:
            return _stacked(np.array([self.n], np.int32))
        known, smallest = _known_length(given), given.copy()
        hossas.complete(smallest.data, known)
        # Each run of consecutive unused values is a hossa of its own, and the runs rise.
        unused = smallest[known:]
        run_starts = np.flatnonzero(np.diff(unused, prepend=-2) > 1)
        runs = np.diff(run_starts, append=len(unused)).astype(np.int32)
        return _stacked(runs).placed(given, np.arange(known, self.n), unused)

    def _rank(self, member: Array) -> int:
        from permsmith.families import hossa_ranks

        return hossa_ranks.rank(member)

    def _unrank(self, rank: int) -> Array:
        from permsmith.families import hossa_ranks

        return hossa_ranks.unrank(self.n, rank)


def _known_length(given: Array) -> int:
    is_known = given != OPEN
    known = int(np.count_nonzero(is_known))
    if not is_known[:known].all():
        gap = int(np.argmin(is_known))
        raise InvalidInput(Flaw(flaws.NOT_A_BEGINNING, (gap, gap + int(np.argmax(is_known[gap:])))))
    return known


def _stacked(runs: Array) -> Choices:
    def total() -> int:
        from permsmith.families import hossa_ranks

        return hossa_ranks.count(runs)

    def draw(rows: Array, state: State) -> None:
        longest = int(runs.max())
        bits, stack = np.empty(longest // 32 + 1, np.uint64), np.empty(longest + 2, np.int32)
        sampling.hossa_rows(rows, runs, bits, stack, state)

    return Choices(total, draw)
