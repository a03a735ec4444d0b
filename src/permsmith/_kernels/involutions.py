"""Involutions, with or without fixed points.

A position that holds itself or a later one is an opener. Only openers choose, so they alone
decide the order. An open position holds -1.
"""

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Ints, Longs, Rows, Words
    from permsmith._kernels.listing import Lister
    from permsmith._kernels.ranking import Ranker
    from permsmith._kernels.sampling import below, below_wide


class Involution(Lister):
    """`values`, in which each given entry is mirrored. It is changed in place."""

    def __init__(self, values: Ints, may_fix: bool) -> None:
        Lister.__init__(self, values)
        self.may_fix = may_fix

    def fill(self) -> None:
        """Give the open positions their smallest partners."""
        with cython.nogil:
            self._fill(0, False)

    def _fill(self, start: cython.int, largest: cython.bint) -> None:
        """Give the open positions, none before `start`, their smallest or largest partners."""
        end: cython.int = len(self.values) - 1
        for position in range(start, len(self.values)):
            if self.values[position] >= 0:
                continue
            partner: cython.int = position
            if largest:
                while self.values[end] >= 0:
                    end -= 1
                partner = end
            elif not self.may_fix:
                partner += 1
                while self.values[partner] >= 0:
                    partner += 1
            self.values[position], self.values[partner] = partner, position

    def keep_beginning(self, wanted: Ints) -> None:
        """With all open, take the longest prefix of `wanted` that a member has, and mirror it."""
        with cython.nogil:
            for position in range(len(self.values)):
                partner: cython.int = wanted[position]
                are_open: cython.bint = self.values[position] < 0 and self.values[partner] < 0
                if are_open and (self.may_fix or partner != position):
                    self.values[position], self.values[partner] = partner, position
                elif self.values[position] != partner:
                    break

    def _step(self, back: cython.bint) -> cython.int:
        """Give the last opener that has one its next partner. At an end, spoil the member."""
        lowest: cython.int = len(self.values)  # Of the positions opened so far.
        highest: cython.int = -1
        for position in range(len(self.values) - 1, -1, -1):
            partner: cython.int = self.values[position]
            if partner < position:
                continue
            self.values[position] = self.values[partner] = -1
            if (position if self.may_fix else lowest) < partner if back else highest > partner:
                stride: cython.int = -1 if back else 1
                partner += stride
                while self.values[partner] >= 0:
                    partner += stride
                self.values[position], self.values[partner] = partner, position
                self._fill(position, back)
                return True
            lowest, highest = position, max(highest, partner)
        return False


def _draw_swaps(n: cython.longlong, state: Words) -> cython.int:
    """How many 2-cycles a uniform involution has.

    Those with k + 1 are to those with k as (n - 2k)(n - 2k - 1) is to 2k + 2, which falls with k.
    A uniform k is kept with the product of these ratios from the commonest k, by a toss for each.
    """
    mode: cython.longlong = n // 2
    while mode and (n - 2 * mode + 2) * (n - 2 * mode + 1) < 2 * mode:
        mode -= 1
    while True:
        swaps: cython.longlong = below(state, n // 2 + 1)
        k: cython.longlong = swaps
        while k > mode and below_wide(state, 2 * k) < (n - 2 * k + 2) * (n - 2 * k + 1):
            k -= 1
        while k < mode and below_wide(state, (n - 2 * k) * (n - 2 * k - 1)) < 2 * k + 2:
            k += 1
        if k == mode:
            return swaps


def draw_rows(may_fix: cython.bint, rows: Rows, state: Words) -> None:
    """Pair off the start of a shuffle, and fix the rest."""
    n: cython.int = rows.shape[1]
    order: Ints = np.arange(n, dtype=np.int32)
    with cython.nogil:
        for row in range(rows.shape[0]):
            paired: cython.int = 2 * _draw_swaps(n, state) if may_fix else n
            for index in range(paired):
                other: cython.int = index + below(state, n - index)
                order[index], order[other] = order[other], order[index]
            for index in range(n):
                rows[row, order[index]] = order[index ^ (index < paired)]


class InvolutionRanker(Ranker):
    """`counts[m]` is the number of members of length m."""

    def __init__(self, may_fix: bool, counts: Longs) -> None:
        Ranker.__init__(self, len(counts), len(counts) - 1)
        self.may_fix, self.counts = may_fix, counts

    def _rank(self) -> cython.longlong:
        left: cython.int = len(self.row)
        rank: cython.longlong = 0
        for position in range(len(self.row)):
            partner: cython.int = self.row[position]
            if self.row[partner] != position or (partner == position and not self.may_fix):
                return -1
        for position in range(len(self.row)):
            partner = self.row[position]
            if partner > position:
                rank += self.may_fix * self.counts[left - 1]
                for passed in range(position + 1, partner):
                    rank += (self.row[passed] > position) * self.counts[left - 2]
            left -= (partner >= position) + (partner > position)
        return rank

    def _unrank(self, rank: cython.longlong) -> None:
        left: cython.int = len(self.row)
        for position in range(len(self.row)):
            self.row[position] = -1
        for position in range(len(self.row)):
            if self.row[position] >= 0:
                continue
            partner: cython.int = position
            if rank >= self.may_fix * self.counts[left - 1]:
                rank -= self.may_fix * self.counts[left - 1]
                partner += 1
                while self.row[partner] >= 0 or rank >= self.counts[left - 2]:
                    rank -= (self.row[partner] < 0) * self.counts[left - 2]
                    partner += 1
            self.row[position], self.row[partner] = partner, position
            left -= 1 + (partner > position)
