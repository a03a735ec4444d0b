"""Draws for a few large classes: first how many values each gives to each other, then which.

A table m of those numbers belongs to a share of the members that goes as 1 / (product of m!).
All its rows but one are drawn as multinomials, and the column sums fix the last. That one is kept
in proportion to its Poisson probability, which is uniform up to the rounding of doubles. Small
classes are merged into one that may take its own values, and their clashes are rejected.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._kernels import rejection, sampling
from permsmith.engine.arrays import Array, Draw, Reals, State, empty_rows
from permsmith.engine.methods import Plan, Rejection

Counts: TypeAlias = NDArray[np.intp]

_MAX_CLASSES = 6
_FEW_CLASHES = 1.5  # Expected among the merged classes.
_TRIALS_AT_ONCE = 200, 50_000
_STEPS_A_CELL, _STEPS_AN_ENTRY = 32, 4
_LEAST_VARIANCE = 1 / math.tau  # At which a normal density peaks at 1, as a certainty does.
_MAX_NEWTON_STEPS = 100

_log_gamma = np.vectorize(math.lgamma, [float])


def clashes(positions: Counts, values: Counts) -> Reals:
    """Return c for each class, where about one shuffle in e^c has no clash in it. None is tight.

    If there are few clashes, c is their mean. It is more if they leave each other little room.
    """
    fewer, more = np.minimum(positions, values), np.maximum(positions, values)
    return np.asarray(-fewer * np.log1p(-more / (positions.sum() - (fewer - 1) / 2)))


def large_classes(positions: Counts, values: Counts) -> Counts | None:
    """Return the classes that a table must tell apart, or None if they are too many to be quick."""
    n, each = int(positions.sum()), clashes(positions, values)
    largest = np.argsort(-each, kind="stable")[:_MAX_CLASSES]
    left = each.sum() - np.cumsum(each[largest])
    large = largest[: 1 + np.count_nonzero(left > _FEW_CLASHES)]
    size = len(large) + int(positions[large].sum() + values[large].sum() < 2 * n)
    return large if left[len(large) - 1] <= _FEW_CLASHES and size**size <= 2 * n else None


def by_tables(labels: Array, class_of: Array, large: Counts) -> Plan[Draw]:
    """Draw permutations q with class_of[q[i]] != labels[i], where no class is tight."""
    n = len(labels)
    merged = np.full(max(labels.max(), class_of.max()) + 1, len(large), np.uint8)
    merged[large] = np.arange(len(large))
    sides = merged[labels], merged[class_of]
    positions, values = (np.bincount(side, minlength=len(large) + 1) for side in sides)
    allowed = ~np.diag(np.arange(len(positions)) < len(large))[positions > 0][:, values > 0]
    positions, values = positions[positions > 0], values[values > 0]
    tables = _ContingencyTables(allowed, positions, values)
    places, codes = (np.argsort(side, kind="stable").astype(np.int32) for side in sides)
    starts = (values.cumsum() - values).astype(np.int32)
    row_steps = _STEPS_AN_ENTRY * n + tables.expected_trials * tables.trial_steps

    def propose(most: int, effort: float, state: State) -> tuple[Array, float]:
        drawn, steps = tables.draw(min(most, int(effort // row_steps) + 1), state)
        rows, cells = empty_rows(len(drawn), n), drawn.reshape(-1, allowed.size).astype(np.int32)
        shuffled = empty_rows(len(rows), n), empty_rows(len(rows), n)
        for side, sizes in zip(shuffled, (positions, values), strict=True):
            sampling.shuffle_blocks(side, sizes.astype(np.int32), state)
        rejection.deal_rows(rows, cells, places.take(shuffled[0]), codes.take(shuffled[1]), starts)
        is_kept = (class_of.take(rows) != labels).all(axis=1)
        return rows[is_kept], steps + _STEPS_AN_ENTRY * rows.size

    return Rejection(propose, row_steps).plan(row_steps)


class _ContingencyTables:
    """Tables with these row and column sums, that are 0 outside `allowed`."""

    def __init__(self, allowed: NDArray[np.bool], positions: Counts, values: Counts) -> None:
        self._positions, self._values = positions, values
        self._shares = _balanced_shares(allowed, positions, values)
        self._last = int(np.argmax(positions))  # The row that can make up for the most.
        self._takes = allowed[self._last]
        self._means = positions[self._last] * self._shares[self._last, self._takes]
        self._peak = self._log_weight(np.floor(self._means))
        self.trial_steps = _STEPS_A_CELL * allowed.size
        self.expected_trials = self._estimate_trials()

    def _estimate_trials(self) -> float:
        """How much wider the column sums spread than the last row can make up for."""
        shares, weighted = self._shares, self._shares.T * self._positions
        covariance = np.diag(weighted.sum(axis=1) + _LEAST_VARIANCE) - weighted @ shares
        of_last_row = np.prod(self._means + _LEAST_VARIANCE) / self._means.sum()
        return math.sqrt(np.linalg.det(covariance[1:, 1:]) / of_last_row)

    def _log_weight(self, rows: NDArray[np.number]) -> Reals:
        return np.asarray((rows * np.log(self._means) - _log_gamma(rows + 1)).sum(axis=-1))

    def draw(self, count: int, state: State) -> tuple[Counts, int]:
        """Try for about `count` tables. Return at most so many, and the steps that were taken."""
        rng = np.random.Generator(np.random.SFC64([sampling.below(state, 2**31) for _ in range(6)]))
        others = np.where(np.arange(len(self._positions)) == self._last, 0, self._positions)
        trials = int(np.clip(count * self.expected_trials, *_TRIALS_AT_ONCE))
        tables = rng.multinomial(others, self._shares, (trials, len(others)))
        tables[:, self._last] = rest = self._values - tables.sum(axis=1)
        # NumPy gives the last column what rounding leaves over, even if its share is 0.
        is_legal = (rest >= 0).all(axis=1) & ~tables[:, self._shares == 0].any(axis=1)
        log_chances = self._log_weight(rest[is_legal][:, self._takes]) - self._peak
        kept = tables[is_legal][rng.random(len(log_chances)) < np.exp(log_chances)]
        return kept[:count], trials * self.trial_steps


def _balanced_shares(allowed: NDArray[np.bool], positions: Counts, values: Counts) -> Reals:
    """Weigh the columns, by Newton's method, so that each expects its sum. This sets only speed."""
    log_weights = np.log(values)
    for _ in range(_MAX_NEWTON_STEPS):
        shares = np.where(allowed, np.exp(log_weights), 0.0)
        shares /= shares.sum(axis=1, keepdims=True)
        expected = positions @ shares
        if abs(expected - values).max() < 0.01:
            break
        slopes = np.diag(expected) - (shares.T * positions) @ shares
        step = np.r_[0, np.linalg.solve(slopes[1:, 1:], (values - expected)[1:])]
        log_weights += step / max(1, np.ptp(step))
    return np.asarray(shares)
