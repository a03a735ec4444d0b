"""Counting by inclusion and exclusion, for boards with few banned entries."""

import math
from collections import defaultdict

import numpy as np

from permsmith._core.progress import tracked
from permsmith.engine import gmp
from permsmith.engine.arrays import Board
from permsmith.engine.boards.table import MAX_BYTES, Frontier
from permsmith.engine.classes.rook_counts import without_clashes

_STEPS_PER_SUM = 200  # The interpreter's share. Each word takes one more.


class RookCount:
    """Places rooks on the banned entries of n positions, row by row. `steps` is the work.

    For each set of frontier values that hold a rook it keeps a polynomial in the number of rooks,
    as a long integer with the coefficients side by side.
    """

    def __init__(self, banned: Board, n: int) -> None:
        """`banned` has no empty row or column."""
        self._banned, self._n, self._frontier = banned, n, Frontier(banned)
        options = banned.sum(axis=1) + 1
        self._width = math.prod(options.tolist()).bit_length()
        states = np.exp2(np.minimum(self._frontier.widths[1:], 100))
        words = np.arange(2, len(banned) + 2) * (self._width / 64)
        steps = (states * options * (words + _STEPS_PER_SUM)).sum()
        fits = 2 * (states * (8 * words + 200)).max() <= MAX_BYTES
        self.steps = float(steps) if fits else math.inf

    def count(self) -> int:
        layer = {0: gmp.mpz(1)}
        for position, row in enumerate(
            tracked(self._banned, "counting", len(self._banned), "rows")
        ):
            values = np.flatnonzero(row).tolist()
            staying = ~sum(1 << v for v in values if self._frontier.last[v] == position)
            following: dict[int, gmp.Big] = defaultdict(gmp.mpz)
            for taken, rooks in layer.items():
                following[taken & staying] += rooks
                one_more = rooks << self._width
                for value in values:
                    if not taken >> value & 1:
                        following[(taken | 1 << value) & staying] += one_more
            layer = following
        return int(without_clashes(gmp.unpack(layer[0], self._width), self._n))
