"""Uniform draws for positions and values that have classes."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from permsmith._kernels import rejection, sampling
from permsmith.engine.arrays import Array, Draw, Reals, relabelled
from permsmith.engine.classes import contingency
from permsmith.engine.classes.contingency import Counts
from permsmith.engine.compiled_samplers import (
    MAX_SCALINGS,
    SETTLED,
    as_method,
    expected_steps,
    log_bound,
)
from permsmith.engine.methods import Plan, too_slow_to_draw

_FEW_CLASHES = 4.5
_STEPS_A_SWAP = 4 / 3
_STEPS_A_GROUP = 4  # For each value, in a trial of Huber and Law's.
_GROUPS_A_VALUE = 2  # A value itself costs as much as so many groups.
_NO_MATRIX = np.empty((0, 0), np.uint8)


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
    if (clashes := contingency.clashes(positions, values).sum()) <= _FEW_CLASHES:
        start = partial(rejection.Shuffles, _NO_MATRIX, labels, class_of)
        trial_steps = _STEPS_A_SWAP * n / max(1, clashes)  # A shuffle ends at its first clash.
        return as_method(start, n, trial_steps).plan(trial_steps * math.exp(clashes))
    if (large := contingency.large_classes(positions, values)) is not None:
        return contingency.by_tables(labels, class_of, large)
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
    bound = log_bound(row_sums, positions)
    classes = np.cumsum(np.r_[0, positions], dtype=np.int32), values.astype(np.int32), group_of
    groups = len(own_weight)
    start = partial(rejection.LabelHuberLaw, classes, (weights, later, own_weight), boost, bound)
    trial_steps = _STEPS_A_GROUP * float((values * (groups + _GROUPS_A_VALUE - group_of)).sum())
    # Van der Waerden's bound on the permanent is close. Trials are run only before a refusal.
    log_permanent = (positions * np.log(row_sums)).sum() + math.lgamma(n + 1) - n * math.log(n)
    steps = trial_steps * math.exp(min(bound - log_permanent, 100))
    if steps > budget and (steps := expected_steps(start, trial_steps, budget)) > budget:
        raise too_slow_to_draw(n)
    place = np.argsort(order)
    places, codes = by_class(place[labels]), by_class(place[class_of])
    draw = as_method(start, n, trial_steps).plan(steps).work
    return Plan(steps, relabelled(draw, places, codes))


def _balanced_weights(positions: Counts, values: Counts) -> Reals:
    """Weigh each class's values so that the matrix is nearly doubly stochastic. The most is 1.

    Sinkhorn's scaling is slow to find the weight of a class that is nearly tight, so it starts
    from an estimate of that. Weights are rounded, so that like classes share a group.
    """
    n = positions.sum()
    weights = (n - values) / (n - positions - values)
    for _ in range(MAX_SCALINGS):
        demand = positions / ((weights * values).sum() - weights * values)
        previous, weights = weights, 1 / (demand.sum() - demand)
        if (values * np.log(weights / previous) ** 2).sum() < SETTLED:
            break
    logarithms = np.round(np.log(weights / weights[values > 0].max()) * math.sqrt(n))
    return np.where(values > 0, np.exp(np.minimum(logarithms, 0) / math.sqrt(n)), 0)
