"""One `max_run` on any number of labels, by adding the labels to the order one at a time.

A label's entries are cut into runs of at most k. The runs are glued into groups, and each group
goes into a gap between the earlier runs. A gap is bad if it lies between two runs of one label.
Gluing makes bad gaps, and a group mends the one that it goes into. In the end none may be left.
"""

import functools
import itertools
import math
import random
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core.progress import tracked
from permsmith._kernels.runs import Insertion
from permsmith.engine.arrays import Array, State, python_generator
from permsmith.engine.constraints import FREE
from permsmith.engine.long_numbers import gmp

_MAX_COUNTED = 3000  # Entries. The work grows with their fourth power.
_MAX_CUT = 1000  # Entries of one label, if k > 1.
_TERMS_AT_ONCE = 64  # Of a product, between two chances for Ctrl-C.
_MAX_BYTES = 128 * 2**20
_LABEL_STEPS = 20_000  # The interpreter's share of a draw.
_UNIT = 2**60  # Proposals have probabilities in multiples of about one over this.
_MARGIN = 1e-4  # Rounding changes the logarithm of a path's probability by far less.
# How a label goes in: its runs, its groups, and the gaps that it mends.
_Way = tuple[int, int, int]


def count(sizes: NDArray[np.integer], k: int) -> int | None:
    """Count by inclusion and exclusion over the bad gaps, or return None if that is too slow.

    Each label gives a polynomial in the number of its groups, and j groups have j! orders.
    """
    if sizes.sum() > _MAX_COUNTED or (k > 1 and sizes[1:].max() > _MAX_CUT):
        return None
    cuts, product = _Cuts(int(sizes[1:].max()), k), np.array([gmp.mpz(1)], object)

    @functools.cache
    def polynomial(size: int) -> NDArray[np.object_]:
        by_groups = np.zeros(size + 1, object)  # Of the sum of cuts(r) t (t - 1)^(r - 1).
        for runs in range(size, 0, -1):
            by_groups = np.roll(by_groups, 1) - by_groups
            by_groups[1] += cuts.ways(size, runs)
        by_groups *= [gmp.mpz(math.perm(size, size - groups)) for groups in range(size + 1)]
        return by_groups

    for size in sizes[1:].tolist():
        before, product = product, np.zeros(len(product) + size, object)
        for start in range(0, len(before), _TERMS_AT_ONCE):
            part = np.convolve(before[start : start + _TERMS_AT_ONCE], polynomial(size))
            product[start : start + len(part)] += part
    free = int(sizes[FREE])
    return int(sum(term * math.factorial(free + groups) for groups, term in enumerate(product)))


class _Cuts:
    """The ways to cut up to `most` places into runs of 1 to k."""

    def __init__(self, most: int, k: int) -> None:
        self._k, self._by_spare = k, [[1]]  # For each number of runs, by places beyond one a run.
        for runs in range(1, most + 1):
            sums = [0, *itertools.accumulate(self._by_spare[-1])]
            spares = range(min((k - 1) * runs, most - runs) + 1)
            top = len(sums) - 1
            self._by_spare.append([sums[min(s + 1, top)] - sums[max(s + 1 - k, 0)] for s in spares])

    def ways(self, size: int, runs: int) -> int:
        row = self._by_spare[runs]
        return row[size - runs] if 0 <= size - runs < len(row) else 0

    def draw(self, size: int, runs: int, rng: random.Random) -> list[int]:
        """Return the lengths of a uniform way."""
        lengths = []
        while size > runs:
            rest, length = rng.randrange(self.ways(size, runs)), 1
            while (rest := rest - self.ways(size - length, runs - 1)) >= 0:
                length += 1
            lengths.append(length)
            size, runs = size - length, runs - 1
        return lengths + [1] * runs


class _Stage(NamedTuple):
    """A label, and the states after it: `lowest` to `highest` runs, and under `width` bad gaps."""

    label: int
    size: int
    lowest: int
    highest: int
    width: int


class RunTable:
    """Draws uniform sequences. A table of doubles proposes a path, and whole numbers judge it.

    The path is kept with a probability that cancels the table's rounding, which is almost 1.
    `steps` is the work of making the table, and is known before any is done.
    """

    def __init__(self, labels: Array, k: int) -> None:
        self._labels, self._k, sizes = labels, k, np.bincount(labels)
        # The first and the last label cost least, so the two largest go there.
        order = (1 + np.argsort(sizes[1:], kind="stable")).tolist()
        order = order[-2:-1] + order[:-2] + order[-1:]
        free, left = int(sizes[FREE]), len(labels) - int(sizes[FREE])
        self._stages = [_Stage(FREE, free, free, free, 1)]
        self.steps, self.row_steps, self._most_ways, cells = 0.0, 20.0 * len(labels), 1, 0
        for label in order:
            before, size = self._stages[-1], int(sizes[label])
            left, fewest_runs = left - size, -(-size // k)
            width = min(before.width + size - 1, left + 1)
            stage = _Stage(label, size, before.lowest + fewest_runs, before.highest + size, width)
            self._stages.append(stage)
            heights = before.highest - before.lowest + 1
            ways = min(heights, size) * min(before.width, 2 * size) * (size // 2 + 1)
            states = (stage.highest - stage.lowest + 1) * width
            is_sparse = len(self._stages) <= 3 and not free  # One label has b = m - 1.
            self.steps += states * ways / (size if is_sparse else 4) + 500 * size
            self.row_steps += _LABEL_STEPS + ways / 2
            self._most_ways, cells = max(self._most_ways, ways), cells + states
        too_long = k > 1 and sizes[1:].max() > _MAX_CUT
        if too_long or 8 * cells + 20 * self._most_ways > _MAX_BYTES:
            self.steps = math.inf

    def draw(self, rows: Array, state: State) -> None:
        rng = python_generator(state)
        for row in rows:
            while (path := self._propose(rng)) is None:  # About once in 10,000 times.
                pass
            row[:] = self._labels_along(path, rng)

    @functools.cached_property
    def _cuts(self) -> _Cuts:
        return _Cuts(max(stage.size for stage in self._stages[1:]), self._k)

    def _room(self) -> tuple[NDArray[np.float64], Array]:
        return np.empty(self._most_ways), np.empty((self._most_ways, 3), np.int32)

    @functools.cached_property
    def _tables(self) -> tuple[list[Insertion], NDArray[np.float64]]:
        """Each label's step, and the logarithms of the valid orders by their number of runs."""
        log_factorials = np.array([math.lgamma(m + 1) for m in range(len(self._labels) + 2)])
        steps, table, room = [], np.zeros((1, 1)), self._room()
        stages = itertools.pairwise(self._stages)
        for before, stage in tracked(stages, "preparing", len(self._stages) - 1, "labels"):
            cuts = (self._cuts.ways(stage.size, runs) for runs in range(stage.size + 1))
            log_cuts = np.array([math.log(ways) if ways else -math.inf for ways in cuts])
            step = Insertion(table.ravel(), before.lowest, before.width, log_cuts, log_factorials)
            table = np.full((stage.highest - stage.lowest + 1, stage.width), -math.inf)
            for m, row in enumerate(table, stage.lowest):
                step.tabulate(m, row, *room)
            steps.append(step)
        return steps, table[:, 0]

    def _propose(self, rng: random.Random) -> list[_Way] | None:
        """Walk back from the end. Return the path, or None if it is not kept."""
        (steps, ends), (weights, ways), path = self._tables, self._room(), []
        end, chance = _choose(ends, rng)
        m, bad, orders = self._stages[-1].lowest + end, 0, 1
        for stage, step in zip(self._stages[:0:-1], steps[::-1], strict=True):
            index, share = _choose(weights[: step.list_ways(m, bad, weights, ways)], rng)
            runs, groups, old = ways[index].tolist()
            mended, m, bad = old + runs - groups - bad, m - runs, old
            orders *= self._cuts.ways(stage.size, runs) * math.comb(runs - 1, groups - 1)
            orders *= math.comb(bad, mended) * math.comb(m + 1 - bad, groups - mended)
            chance = chance[0] * share[0], chance[1] * share[1]
            path.append((runs, groups, mended))
        bits, part = divmod((np.logaddexp.reduce(ends) + _MARGIN) / math.log(2), 1)
        bound = Fraction(2**part) * 2 ** int(bits)
        kept, whole = orders * chance[1] * bound.denominator, chance[0] * bound.numerator
        assert kept <= whole, "the table's rounding is past its margin"
        return path[::-1] if rng.randrange(whole) < kept else None

    def _labels_along(self, path: list[_Way], rng: random.Random) -> Array:
        """Return the labels of a uniform order among those with this path."""
        runs = np.full(self._stages[0].size, FREE, np.int32)
        for stage, (count, groups, mended) in zip(self._stages[1:], path, strict=True):
            is_bad = np.zeros(len(runs) + 1, bool)
            is_bad[1:-1] = (runs[1:] == runs[:-1]) & (runs[1:] != FREE)
            gaps = _some(np.flatnonzero(is_bad), mended, rng)
            gaps += _some(np.flatnonzero(~is_bad), groups - mended, rng)
            ends = sorted(rng.sample(range(1, count), groups - 1))
            runs = np.insert(runs, np.repeat(sorted(gaps), np.diff([0, *ends, count])), stage.label)
        lengths = np.ones(len(runs), int)
        for stage, (count, _, _) in zip(self._stages[1:], path, strict=True):
            lengths[runs == stage.label] = self._cuts.draw(stage.size, count, rng)
        return np.repeat(runs, lengths)


def _some(gaps: NDArray[np.intp], count: int, rng: random.Random) -> list[int]:
    return [gaps.item(index) for index in rng.sample(range(len(gaps)), count)]


def _choose(logarithms: NDArray[np.float64], rng: random.Random) -> tuple[int, tuple[int, int]]:
    """Return an index, and its exact probability as a numerator and a denominator."""
    weights = np.exp(logarithms - logarithms.max())
    shares = (weights * (_UNIT / weights.sum())).astype(np.int64) + (logarithms > -math.inf)
    totals = shares.cumsum()
    index = int(totals.searchsorted(rng.randrange(int(totals[-1])), "right"))
    return index, (int(shares[index]), int(totals[-1]))
