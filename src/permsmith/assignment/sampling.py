"""Samples a solution by the fairest method that is affordable."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from permsmith.assignment.counting import ALWAYS_COUNTED, by_counting
from permsmith.assignment.edges import Ints, Rng
from permsmith.assignment.instance import EXACT_SHARE, OPTIONAL_SHARE, Impossible, Instance
from permsmith.assignment.mixing import mix
from permsmith.assignment.rejection import by_labels, by_matrix, by_shuffling
from permsmith.assignment.search import find, propagated

BRIEF_REJECTION, PATIENT_REJECTION = 30_000, 60_000_000  # In stubs shuffled.
BRIEF_RING_TRIES = 300  # The other proposals are seldom rings, so shuffling gets longer.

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
