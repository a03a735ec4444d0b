"""Permutations that are one cycle."""

import math

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible
from permsmith._core.flaws import Flaw, sentence
from permsmith._core.lexicographic import ONE_CYCLE, Placement
from permsmith._kernels import machines, sampling
from permsmith._kernels.ranking import are_single_cycles, from_lehmer_code, smaller_later
from permsmith.engine.arrays import Array, Completions
from permsmith.engine.constraints import Constraint, of_slow_machine
from permsmith.engine.long_numbers import factorial, to_digits, to_integer
from permsmith.families.permutations import LexicographicFamily


class SingleCycles(LexicographicFamily):
    """The permutations that are one cycle, in lexicographic order.

    If you go from i to p[i] again and again, you visit every position before you return. There are
    (n-1)! members, and `SingleCycles(0)` is empty. Ranks take nearly linear time, for n up to 10^7.

    >>> [p.tolist() for p in SingleCycles(3)]
    [[1, 2, 0], [2, 0, 1]]
    """

    _rule = ONE_CYCLE
    _max_ranked = 10**7

    def _known_empty(self) -> Flaw | None:
        return None if self._n else sentence(f"{self} has no members: a cycle needs a position")

    def _completions(self, given: Array | None) -> Completions:
        if given is None:
            return rings(self._n)
        # The pins form chains, each ending at an open position. What is left is a ring of them.
        placement = Placement(given.data, ONE_CYCLE)
        if flaw := placement.flaw():
            raise Infeasible(flaw)
        tails = np.flatnonzero(given == OPEN)
        return rings(len(tails)).placed(given, tails, np.asarray(placement.heads)[tails])

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        return are_single_cycles(rows)

    def _machine(self, pins: Array) -> Constraint | None:
        return of_slow_machine(self.n, lambda labels: machines.OneCycle(labels, pins))

    def _members_left(self, m: int, k: int) -> int:
        return math.factorial(max(m - 1, 0))

    def _rank(self, member: Array) -> int:
        barred = np.asarray(Placement(member.data, ONE_CYCLE).heads)
        return to_integer(smaller_later(member) - (barred < member), self._radices())

    def _unrank(self, rank: int) -> Array:
        ring = Placement(self._no_pins().data, ONE_CYCLE, 0, to_fill=True)
        return from_lehmer_code(to_digits(rank, self._radices()), ring)

    def _radices(self) -> Array:
        """Each position may take any free value but one; the last takes the one left."""
        return np.maximum(np.arange(self.n - 1, -1, -1, dtype=np.int32), 1)


def rings(m: int) -> Completions:
    """Return the single cycles on 0..m-1."""
    return Completions(lambda: int(factorial(max(m - 1, 0))), sampling.cycle_rows)
