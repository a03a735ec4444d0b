"""Permutations that are their own inverse, and what pairings share with them."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible
from permsmith._core.flaws import Flaw, Kind
from permsmith._core.lexicographic import ANY, NO_FIXED_POINT, Placement
from permsmith._kernels import involutions as kernel
from permsmith._kernels import machines
from permsmith._kernels.ranking import from_lehmer_code, smaller_later
from permsmith.engine.arrays import Array, Completions
from permsmith.engine.constraints import Constraint
from permsmith.engine.long_numbers import last_terms, matrix_product
from permsmith.families.family import Family

_ONE_WAY = Kind("position {p[0]} holds {v[0]}, but position {p[1]} holds {v[1]}")


class SelfInverseFamily(Family):
    """Pins are mirrored, and what then stays open is a smaller member."""

    _knows_if_empty = True
    _may_fix: ClassVar[bool]

    @abstractmethod
    def _total(self, m: int) -> int:
        """The number of members of length m."""

    def _flaw(self, values: Array) -> Flaw | None:
        """This also takes open positions."""
        if flaw := Placement(values.data, ANY if self._may_fix else NO_FIXED_POINT).flaw():
            return flaw
        returned = values[values]
        one_way = (values != OPEN) & (returned != OPEN) & (returned != np.arange(self.n))
        if not one_way.any():
            return None
        position = int(np.argmax(one_way))
        partner = int(values[position])
        return Flaw(_ONE_WAY, (position, partner), (partner, int(values[partner])))

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        positions = np.arange(self.n, dtype=np.int32)
        obeys = np.take_along_axis(rows, rows, 1) == positions
        return np.asarray((obeys if self._may_fix else obeys & (rows != positions)).all(axis=1))

    def _mirror(self, given: Array) -> None:
        if flaw := self._flaw(given):
            raise Infeasible(flaw)
        pinned = np.flatnonzero(given != OPEN)
        given[given[pinned]] = pinned

    def _complete(self, given: Array) -> None:
        self._mirror(given)
        kernel.Involution(given, self._may_fix).fill()

    def _repair(self, values: Array) -> None:
        wanted, member = values.copy(), kernel.Involution(values, self._may_fix)
        values[:] = OPEN
        member.keep_beginning(wanted)
        member.fill()

    def _last(self) -> Array:
        return np.arange(self.n - 1, -1, -1, dtype=np.int32)

    def _walker(self, values: Array) -> kernel.Involution:
        self._refuse_non_member(values)
        return kernel.Involution(values, self._may_fix)

    def _completions(self, given: Array | None) -> Completions:
        draw = partial(kernel.draw_rows, self._may_fix)
        if given is None:
            return Completions(lambda: self._total(self.n), draw)
        self._mirror(given := given.copy())
        places = np.flatnonzero(given == OPEN)
        return Completions(lambda: self._total(len(places)), draw).placed(given, places, places)

    def _machine(self, pins: Array) -> Constraint:
        self._mirror(partners := pins.copy())
        build = partial(machines.SelfInverse, partners=partners, may_fix=self._may_fix)
        return Constraint(self._sorted_values(), build)

    def _make_small_ranker(self) -> kernel.InvolutionRanker:
        counts = np.array([self._total(m) for m in range(self.n)], np.int64)
        return kernel.InvolutionRanker(self._may_fix, counts)


def cycle_by_cycle(member: Array) -> Array:
    """Return the positions, each followed by its partner if that is later.

    In this order, the Lehmer code says how many open positions each partner passed over.
    """
    positions = np.arange(len(member), dtype=np.int32)
    listed = np.stack((member >= positions, member > positions), axis=1)
    return np.stack((positions, member), axis=1)[listed]


def from_cycles(order: Array, partners: NDArray[np.integer]) -> Array:
    """The inverse of `cycle_by_cycle`, given where in the order the partners stand."""
    member = np.arange(len(order), dtype=np.int32)
    member[order[partners]], member[order[partners - 1]] = order[partners - 1], order[partners]
    return member


class Involutions(SelfInverseFamily):
    """The permutations that are their own inverse, in lexicographic order.

    That is, p[p[i]] == i for every i: each position stays in its place or swaps with one other.

    Ranks work for n up to 200,000. `rank` takes nearly linear time, and `unrank` takes O(n^2
    log n) bit operations.

    >>> list(Involutions(3).tuples())
    [(0, 1, 2), (0, 2, 1), (1, 0, 2), (2, 1, 0)]
    """

    _may_fix = True
    _max_ranked = 200_000

    def _total(self, m: int) -> int:
        return int(last_terms(m, constant=1, slope=0)[0]) if m else 1

    def _rank(self, member: Array) -> int:
        """A partner with m positions left adds I(m), and I(m - 1) for each that it passed over."""
        order = cycle_by_cycle(member)
        is_partner = (member[order] < order)[::-1]
        steps = np.zeros((self.n + 1, 3, 3), np.int64)  # Step m is on I(m), I(m - 1) and the sum.
        steps[:, 0, 0] = steps[:, 1, 0] = steps[:, 2, 2] = 1
        steps[:, 0, 1] = np.arange(self.n + 1)
        steps[1:, 2, 0], steps[1:, 2, 1] = is_partner, is_partner * smaller_later(order)[::-1]
        return int(matrix_product(steps)[2, 0])

    def _unrank(self, rank: int) -> Array:
        counts, code, partners = _counts(self.n), np.zeros(self.n, np.int32), []
        while rank:
            later, fixing, each = next(counts)
            if rank >= fixing:
                partners.append(self.n - later)
                code[partners[-1]], rank = divmod(rank - fixing, each)
                next(counts)
        return from_cycles(from_lehmer_code(code), np.array(partners))


def _counts(length: int) -> Iterator[tuple[int, int, int]]:
    """Yield m, I(m) and I(m - 1) as m falls, by I(m) = I(m - 1) + (m - 1) I(m - 2).

    The first I(m - 1) members fix the first position, and each partner for it has I(m - 2).
    """
    total, shorter = last_terms(length, constant=1, slope=0)
    for m in reversed(range(length)):
        total, shorter = shorter, (total - shorter) // (m or 1)
        yield m, total, shorter
