"""Samples a solution by the fairest method that is affordable.

In rejection sampling, a family proposes matchings uniformly, and the first valid one is kept.
Every solution is made by the same number of matchings, so the result is exactly uniform.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Undecided
from permsmith.assignment import EXACT_SHARE, OPTIONAL_SHARE
from permsmith.assignment.counting import ALWAYS_COUNTED, by_counting
from permsmith.assignment.edges import Ints, Rng
from permsmith.assignment.instance import Impossible, Instance, is_single_cycle
from permsmith.assignment.mixing import NEARLY_TIGHT, mix
from permsmith.assignment.search import find, propagated
from permsmith.engine.arrays import Draw, empty_rows, generator_state
from permsmith.engine.boards import methods
from permsmith.engine.boards.methods import BipartiteGraph
from permsmith.engine.classes import samplers
from permsmith.families.permutations import any_order
from permsmith.families.single_cycles import rings

BRIEF_REJECTION, PATIENT_REJECTION = 30_000, 60_000_000  # In stubs shuffled.
BRIEF_RING_TRIES = 300  # The other proposals are seldom rings, so shuffling gets longer.
STUBS_AT_ONCE = 1 << 18
FIRST_STUBS = 400  # In the first batch.
TRIES_GROWTH = 0.5  # Each later batch, as a share of all before.
CLASH_COST = 4  # How much slower a proposal is to check if its edges can clash.
HOPELESS_SIGMAS = 3
LABEL_STEPS = 1.6e8  # Of the engine's budget, in all tries together.
TIGHT_PATIENCE, LONG_LIST = 10, 500  # A factor on those steps, and a number of stubs.
CHECK_STEPS, TRY_STEPS = 2, 6000  # Of checking a proposal: for each stub, and besides.
MATRIX_STUBS, MATRIX_TRIES = 400, 1000
MATRIX_STEPS = 4e8  # In all tries together.

Fairness = Literal["uniform", "near-uniform", "valid"]  # The strongest promise comes first.


def sample(instance: Instance, rng: Rng) -> tuple[Ints, Fairness]:
    """Return the edges of a solution. Raises Impossible or Stopped."""
    with instance.clock.until(EXACT_SHARE):
        matching = _exactly_uniform(instance, rng)
        if matching is None and (smaller := propagated(instance)) is not instance:
            matching = _exactly_uniform(instance := smaller, rng)
        if matching is not None:
            return instance.edges(matching), "uniform"
    matching, mixed = find(instance, rng), False
    with instance.clock.until(OPTIONAL_SHARE):
        mixed = mix(instance, matching, rng)
    return instance.edges(matching), "near-uniform" if mixed else "valid"


def _exactly_uniform(instance: Instance, rng: Rng) -> Ints | None:
    """Each method is uniform whenever it answers, so the first answer is uniform too."""
    if not instance.size:
        return np.arange(0)
    if instance.largest_group[1] < 0:
        raise Impossible
    ring_budget = BRIEF_RING_TRIES * instance.size if instance.ring else 0
    methods: list[Callable[[Instance, Rng], Ints | None]] = [
        partial(by_shuffling, budget=max(BRIEF_REJECTION, ring_budget)),
        by_labels,
        by_matrix,
        by_counting,
        partial(by_shuffling, budget=PATIENT_REJECTION),
    ]
    if instance.size <= ALWAYS_COUNTED:
        methods[1:-1] = [by_counting if instance.ring or instance.can_clash else by_matrix]
    return next((m for method in methods if (m := method(instance, rng)) is not None), None)


def by_shuffling(instance: Instance, rng: Rng, budget: int) -> Ints | None:
    """Propose plain shuffles, or single cycles for a ring, filling about `budget` stubs in all."""
    draw = (rings if instance.ring else any_order)(instance.size).draw
    return _first_valid(instance, draw, rng, budget // _check_cost(instance), 1)


def by_labels(instance: Instance, rng: Rng) -> Ints | None:
    """Propose matchings that obey the first layer of groups, which holds the largest."""
    layer = np.unique(instance.bans.layers[0], return_inverse=True)[1].astype(np.int32)
    giving, receiving, luck = layer[instance.givers], layer[instance.receivers], _luck(instance)
    if (np.bincount(np.concatenate([giving, receiving])) > instance.size).any():
        raise Impossible
    budget = LABEL_STEPS * _patience(instance)
    try:
        steps, draw = samplers.class_derangements(giving, receiving, instance.n, budget / luck)
    except Undecided:
        return None
    steps += TRY_STEPS + CHECK_STEPS * _check_cost(instance)
    return _first_valid(instance, draw, rng, int(budget / steps), luck)


def _patience(instance: Instance) -> float:
    """Rejection is worth more where a Markov chain does badly, and less where it does well."""
    if instance.largest_group[1] < NEARLY_TIGHT * instance.size:
        return TIGHT_PATIENCE
    return min(1, LONG_LIST / instance.size) if instance.can_clash else 1


def by_matrix(instance: Instance, rng: Rng) -> Ints | None:
    """Propose matchings that obey every ban."""
    if instance.size > MATRIX_STUBS:
        return None
    tries = MATRIX_TRIES if instance.ring or instance.can_clash else 1
    allowed = instance.allows(instance.givers[:, None], instance.receivers)
    if OPEN in (member := BipartiteGraph(allowed).match()[0]):
        raise Impossible
    draw = methods.matchings(allowed, member, MATRIX_STEPS / tries).draw
    return _first_valid(instance, draw, rng, tries, _luck(instance))


def _check_cost(instance: Instance) -> int:
    return instance.size * (CLASH_COST if instance.can_clash else 1)


def _luck(instance: Instance) -> float:
    """About how many permutations free of faults it takes to get a ring."""
    return instance.size / math.e if instance.ring else 1


def _first_valid(instance: Instance, draw: Draw, rng: Rng, tries: int, luck: float) -> Ints | None:
    """Return the first valid proposal, or None once the tries are spent or look hopeless.

    Estimates decide only when to give up, and never on the strength of a valid proposal, so they
    bias nothing.
    """
    tried, faults, fewest_expected = 0, 0, 0.0
    # Faults are nearly Poisson: with a mean of m, one proposal in e^m has none.
    while tried < tries and fewest_expected <= math.log(tries / luck) + 1:
        count = max(FIRST_STUBS // instance.size, int(TRIES_GROWTH * tried))
        count = max(1, min(count, tries - tried, STUBS_AT_ONCE // instance.size))
        try:
            draw(rows := empty_rows(count, instance.size), generator_state(rng))
        except Undecided:
            return None
        matchings = rows.astype(np.int64)
        counts = instance.faults(matchings).sum(axis=1)
        for row in np.flatnonzero(counts == 0):
            if not instance.ring or is_single_cycle(matchings[row]):
                return np.array(matchings[row])
        tried, faults = tried + count, faults + int(counts.sum())
        fewest_expected = (faults - HOPELESS_SIGMAS * math.sqrt(faults)) / tried
    return None
