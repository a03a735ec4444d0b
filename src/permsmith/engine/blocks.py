"""Sequences in which each block of places holds its share of each label, rounded down or up.

Every block first gets each label's share rounded down. A label's *extras* that are then left go
to different blocks. Full blocks with equally many extras are alike, so a state says only how many
blocks have 0, 1, 2, ... extras (Miller and Harrison's method for tables of zeros and ones).
Entries with no label fill the places that stay empty.
"""

import bisect
import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._kernels import sampling
from permsmith.engine.arrays import Array, Draw, State, python_generator
from permsmith.engine.constraints import FREE
from permsmith.engine.long_numbers import factorial, factorials, gmp
from permsmith.engine.methods import Plan

_EDGE_STEPS, _LABEL_STEPS = 1000, 5000  # The interpreter's, for the table and for a draw.
_MAX_EDGES = 400_000
_EDGE_BITS = 10_000  # An edge counts once more for each so many bits that its weight may have.

_Levels: TypeAlias = tuple[tuple[int, int], ...]  # Numbers of extras, and the blocks with so many.
_State: TypeAlias = tuple[_Levels, int]  # Of the full blocks, and the extras of the short last one.


class Shares:
    """Row 0 of `lows` and `highs` bounds each label in a full block, and row 1 in the short one."""

    def __init__(self, sizes: NDArray[np.integer], size: int) -> None:
        n = int(sizes.sum())
        self.sizes, self.size, self.blocks = sizes, size, n // size
        lengths = np.array([size, n % size], np.int64)
        exact = np.outer(lengths, sizes)
        self.lows, self.highs = (exact // n).astype(np.int32), (-(-exact // n)).astype(np.int32)
        self.lows[:, FREE], self.highs[:, FREE] = 0, np.minimum(lengths, sizes[FREE])
        self.room = (lengths - self.lows.sum(axis=1)).astype(np.int32)  # For extras.


class _Ways(NamedTuple):
    """The edges into one state, with the running sum of their weights."""

    totals: list[int]
    edges: list[tuple[_State, tuple[int, ...], int]]  # From where, and the blocks that get extras.


class BlockTable:
    """Counts and draws exactly. `plan` is a method."""

    def __init__(self, shares: Shares) -> None:
        self._shares = shares
        self._extras = shares.sizes - shares.blocks * shares.lows[0] - shares.lows[1]
        self._extras[FREE] = 0
        self._labels: list[int] = np.flatnonzero(self._extras).tolist()
        self._layers: list[dict[_State, _Ways]] = [{(((0, shares.blocks),), 0): _Ways([1], [])}]
        self._edges_so_far = [0]

    def plan(self, allowance: float) -> Plan[Draw] | None:
        bits = self._shares.blocks * len(self._labels)
        most = min(allowance / _EDGE_STEPS, _MAX_EDGES) / (1 + bits // _EDGE_BITS)
        while len(self._layers) <= len(self._labels) and self._edges_so_far[-1] <= most:
            if not self._add_label(most):
                return None
        row_steps = 2 * self._shares.sizes.sum() + _LABEL_STEPS * len(self._labels)
        return Plan(row_steps, self._draw) if self._edges_so_far[-1] <= most else None

    def count(self) -> int | None:
        """Return the number of orders of different entries, or None if the table is too large."""
        if not self.plan(math.inf):
            return None
        shares, lows = self._shares, self._shares.lows.astype(np.int64)
        lows[:, FREE] = shares.room
        orders = factorials(shares.sizes) * factorial(shares.size) ** shares.blocks
        orders *= factorial(int(lows[1].sum())) * self._ends()[1][-1]
        scale = factorials(lows[0]) ** shares.blocks * factorials(lows[1])
        for label in self._labels:
            scale *= int(lows[0, label] + 1) ** int(self._extras[label]) * int(lows[1, label] + 1)
        return int(orders // scale)

    def _add_label(self, most: float) -> bool:
        shares, turn = self._shares, len(self._layers) - 1
        label, (room, last_room) = self._labels[turn], shares.room.tolist()
        (low, last_low), (high, last_high) = shares.lows[:, label], shares.highs[:, label]
        to_come = len(self._labels) - turn - 1 + int(shares.sizes[FREE])
        layer: dict[_State, _Ways] = {}
        edges = self._edges_so_far[-1]
        for state, ways in self._layers[-1].items():
            levels, last = state
            counts = tuple(count for level, count in levels if level < room)
            needed = sum(level < room - to_come for level, _ in levels)
            for in_last in range(1 + (last_low < last_high and last < last_room)):
                extras = int(self._extras[label]) - in_last
                if extras and low == high:
                    continue
                # One more of a label in a block divides the block's orders by its new count.
                weight = ways.totals[-1] * int((low if in_last else last_low) + 1)
                for taken in _choices(counts, extras, needed):
                    if (edges := edges + 1) > most:
                        return False
                    into = layer.setdefault((_after(levels, taken), last + in_last), _Ways([0], []))
                    ways_to_take = int(math.prod(map(gmp.comb, counts, taken)))
                    into.totals.append(into.totals[-1] + weight * ways_to_take)
                    into.edges.append((state, taken, in_last))
        self._layers.append(layer)
        self._edges_so_far.append(edges)
        return True

    def _ends(self) -> tuple[list[_State], list[int]]:
        """The last states, and the running sum of their weights with the unlabelled entries."""
        (room, last_room), totals = self._shares.room.tolist(), [0]
        for (levels, last), ways in self._layers[-1].items():
            filling = math.prod(math.perm(room, used) ** each for used, each in levels)
            totals.append(totals[-1] + ways.totals[-1] * filling * math.perm(last_room, last))
        return list(self._layers[-1]), totals

    def _draw(self, rows: Array, state: State) -> None:
        shares, rng, (ends, totals) = self._shares, python_generator(state), self._ends()
        full, short = (
            np.r_[np.full(room, FREE), np.repeat(np.arange(len(lows)), lows)]
            for lows, room in zip(shares.lows, shares.room, strict=True)
        )
        sorted_rows = np.tile(np.r_[np.tile(full, shares.blocks), short], (len(rows), 1))
        for row in sorted_rows if self._labels else ():
            at, path = ends[bisect.bisect(totals, rng.randrange(totals[-1])) - 1], []
            for layer in self._layers[:0:-1]:
                sums, edges = layer[at]
                path.append(edges[bisect.bisect(sums, rng.randrange(sums[-1])) - 1])
                at = path[-1][0]
            used = np.zeros(shares.blocks + 1, np.int64)
            for label, (source, taken, in_last) in zip(self._labels, path[::-1], strict=True):
                blocks = [shares.blocks] * in_last
                for (level, _), count in zip(source[0], taken, strict=False):
                    blocks += rng.sample(np.flatnonzero(used[:-1] == level).tolist(), count)
                row[np.multiply(blocks, shares.size) + used[blocks]] = label
                used[blocks] += 1
        lengths = np.r_[np.full(shares.blocks, shares.size), len(short)].astype(np.int32)
        sampling.shuffle_blocks(rows, lengths, state)
        rows[:] = np.take_along_axis(sorted_rows, rows, 1)


def _choices(counts: tuple[int, ...], total: int, needed: int) -> Iterator[tuple[int, ...]]:
    """Yield the ways to take `total` from the counts, and all of the first `needed` counts."""
    if not counts:
        yield from [()] * (not total)
        return
    fewest = max(total - sum(counts[1:]), counts[0] * (needed > 0))
    for first in range(fewest, min(counts[0], total) + 1):
        for rest in _choices(counts[1:], total - first, needed - 1):
            yield first, *rest


def _after(levels: _Levels, taken: tuple[int, ...]) -> _Levels:
    after: dict[int, int] = {}
    for (level, count), rising in zip(levels, (*taken, 0), strict=False):
        after[level], after[level + 1] = after.get(level, 0) + count - rising, rising
    return tuple([pair for pair in after.items() if pair[1]])
