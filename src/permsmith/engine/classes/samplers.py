"""Uniform draws for positions and values that have classes."""

import math
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._kernels import rejection, sampling
from permsmith.engine import methods
from permsmith.engine.arrays import Array, Draw, Reals, State, empty_rows, relabelled
from permsmith.engine.methods import Plan

_FEW_TO_SHUFFLE = 4.5  # Clashes.
_STEPS_A_SWAP = 4 / 3
_STEPS_A_GROUP = 4  # For each value, in a trial of Huber and Law's.
_GROUPS_A_VALUE = 2  # A value itself costs as much as so many groups.
_NO_MATRIX = np.empty((0, 0), np.uint8)
Counts: TypeAlias = NDArray[np.intp]

_MAX_CLASSES = 6
_FEW_CLASHES = 1.5  # Expected among the merged classes.
_TRIALS_AT_ONCE = 200, 50_000
_STEPS_A_CELL, _STEPS_AN_ENTRY = 32, 4
_LEAST_VARIANCE = 1 / math.tau  # At which a normal density peaks at 1, as a certainty does.
_MAX_NEWTON_STEPS = 100

_log_gamma = np.vectorize(math.lgamma, [float])


def by_class(labels: NDArray[np.integer]) -> Array:
    """Return the positions class by class, each class rising."""
    if len(labels) and labels.max() < 2**16:
        labels = labels.astype(np.uint16)  # Which NumPy sorts in linear time.
    return np.argsort(labels, kind="stable").astype(np.int32)


def within(sizes: Array) -> Draw:
    """Draw permutations that keep each of these consecutive blocks in its place."""
    return lambda rows, state: sampling.shuffle_blocks(rows, sizes, state)


def class_derangements(labels: Array, class_of: Array, size: int, budget: float) -> Plan[Draw]:
    """Choose how to draw permutations q with class_of[q[i]] != labels[i]. Some must exist.

    Raises Undecided if one row is expected to take more steps than the budget.
    """
    n = len(labels)
    positions, values = np.bincount(labels, minlength=size), np.bincount(class_of, minlength=size)
    fullest = int(np.argmax(positions + values))
    if positions[fullest] + values[fullest] == n:
        # The others take this class's values, and it takes theirs.
        sizes = np.array([values[fullest], positions[fullest]], np.int32)
        places, codes = by_class(labels == fullest), by_class(class_of != fullest)
        return Plan(n, relabelled(within(sizes), places, codes))
    if (expected := _clashes(positions, values).sum()) <= _FEW_TO_SHUFFLE:
        start = partial(rejection.Shuffles, _NO_MATRIX, labels, class_of)
        trial_steps = _STEPS_A_SWAP * n / max(1, expected)  # A shuffle ends at its first clash.
        return methods.as_method(start, n, trial_steps).plan(trial_steps * math.exp(expected))
    if (large := large_classes(positions, values)) is not None:
        return by_tables(labels, class_of, large)
    return _huber_law(labels, class_of, positions, values, budget)


def _huber_law(
    labels: Array, class_of: Array, positions: Counts, values: Counts, budget: float
) -> Plan[Draw]:
    n, weights = len(labels), _balanced_weights(positions, values)
    # Large classes go first, so that few groups are left for most steps. The heaviest goes last.
    order = np.lexsort((weights, -values, np.arange(len(values)) == np.argmax(weights)))
    positions, values, weights = positions[order], values[order], weights[order]
    masses, boost = weights * values, 1 / weights[:-1].max()
    starts_group = np.r_[True, (np.diff(values) != 0) | (np.diff(weights) != 0)]
    starts_group[-1] = True
    group_of, own_weight = np.cumsum(starts_group, dtype=np.int32), np.r_[0, masses[starts_group]]
    later = np.r_[np.cumsum(masses[-2:0:-1])[::-1], 0, 0]
    row_sums = np.r_[masses.sum() - masses[:-1], masses[:-1].sum() * boost]
    bound = methods.log_bound(row_sums, positions)
    classes = np.cumsum(np.r_[0, positions], dtype=np.int32), values.astype(np.int32), group_of
    groups = len(own_weight)
    start = partial(rejection.LabelHuberLaw, classes, (weights, later, own_weight), boost, bound)
    trial_steps = _STEPS_A_GROUP * float((values * (groups + _GROUPS_A_VALUE - group_of)).sum())
    # Van der Waerden's bound on the permanent is close. Trials are run only before a refusal.
    log_permanent = (positions * np.log(row_sums)).sum() + math.lgamma(n + 1) - n * math.log(n)
    steps = trial_steps * math.exp(min(bound - log_permanent, 100))
    if steps > budget and (steps := methods.expected_steps(start, trial_steps, budget)) > budget:
        raise methods.too_slow_to_draw(n)
    place = np.argsort(order)
    places, codes = by_class(place[labels]), by_class(place[class_of])
    draw = methods.as_method(start, n, trial_steps).plan(steps).work
    return Plan(steps, relabelled(draw, places, codes))


def _balanced_weights(positions: Counts, values: Counts) -> Reals:
    """Weigh each class's values so that the matrix is nearly doubly stochastic. The most is 1.

    Sinkhorn's scaling is slow to find the weight of a class that is nearly tight, so it starts
    from an estimate of that. Weights are rounded, so that like classes share a group.
    """
    n = positions.sum()
    weights = (n - values) / (n - positions - values)
    for _ in range(methods.MAX_SCALINGS):
        demand = positions / ((weights * values).sum() - weights * values)
        previous, weights = weights, 1 / (demand.sum() - demand)
        if (values * np.log(weights / previous) ** 2).sum() < methods.SETTLED:
            break
    logarithms = np.round(np.log(weights / weights[values > 0].max()) * math.sqrt(n))
    return np.where(values > 0, np.exp(np.minimum(logarithms, 0) / math.sqrt(n)), 0)


def _clashes(positions: Counts, values: Counts) -> Reals:
    """Return c for each class, where about one shuffle in e^c has no clash in it. None is tight.

    If there are few clashes, c is their mean. It is more if they leave each other little room.
    """
    fewer, more = np.minimum(positions, values), np.maximum(positions, values)
    return np.asarray(-fewer * np.log1p(-more / (positions.sum() - (fewer - 1) / 2)))


def large_classes(positions: Counts, values: Counts) -> Counts | None:
    """Return the classes that a table must tell apart, or None if they are too many to be quick."""
    n, each = int(positions.sum()), _clashes(positions, values)
    largest = np.argsort(-each, kind="stable")[:_MAX_CLASSES]
    left = each.sum() - np.cumsum(each[largest])
    large = largest[: 1 + np.count_nonzero(left > _FEW_CLASHES)]
    size = len(large) + int(positions[large].sum() + values[large].sum() < 2 * n)
    return large if left[len(large) - 1] <= _FEW_CLASHES and size**size <= 2 * n else None


def by_tables(labels: Array, class_of: Array, large: Counts) -> Plan[Draw]:
    """For a few large classes, none tight: draw how many values each gives to each, then which.

    A table m of those numbers belongs to a share of the members that goes as 1 / (product of m!).
    All its rows but one are drawn as multinomials, and the column sums fix the last. That one is
    kept in proportion to its Poisson probability, which is uniform up to the rounding of doubles.
    Small classes are merged into one that may take its own values, and their clashes are rejected.
    """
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

    return methods.Rejection(propose, row_steps).plan(row_steps)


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
