"""Rejection sampling: propose matchings uniformly, and keep the first that is valid.

Every solution is made by the same number of matchings, so the result is exactly uniform.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permsmith.assignment import tuning
from permsmith.assignment.edges import Ints, Rng
from permsmith.assignment.instance import Instance, is_single_cycle
from permsmith.families.permutations import Permutations
from permsmith.families.single_cycles import SingleCycles


def by_shuffling(instance: Instance, rng: Rng, budget: int) -> Ints | None:
    """Propose plain shuffles, or single cycles for a ring, filling about `budget` stubs in all."""
    family = (SingleCycles if instance.ring else Permutations)(instance.size)
    cost = instance.size * (tuning.CLASH_COST if instance.can_clash else 1)
    return first_valid(instance, lambda count: family.sample(count, rng=rng), budget // cost)


def first_valid(
    instance: Instance, propose: Callable[[int], NDArray[Any]], tries: int, *, luck: float = 1
) -> Ints | None:
    """Return the first valid proposal, or None once the tries are spent or look hopeless.

    `luck` is about how many proposals free of faults it takes to get a ring. Estimates decide only
    when to give up, and never on the strength of a valid proposal, so they bias nothing.
    """
    tried = faults = 0
    while tried < tries:
        count = max(tuning.FIRST_TRIES, tuning.TRIES_GROWTH * tried)
        count = min(count, tries - tried, max(1, tuning.STUBS_AT_ONCE // instance.size))
        matchings = propose(count)
        counts = instance.faults(matchings).sum(axis=1)
        for row in np.flatnonzero(counts == 0):
            if not instance.ring or is_single_cycle(matchings[row]):
                return np.array(matchings[row], np.int64)
        tried += count
        faults += int(counts.sum())
        # Faults are nearly Poisson: with a mean of m, one proposal in e^m has none.
        mean = faults / tried
        if mean - tuning.HOPELESS_SIGMAS * math.sqrt(mean / tried) > math.log(tries / luck) + 1:
            break
    return None
