"""Samples a solution by the fairest method that is affordable."""

from enum import IntEnum

from permsmith.assignment import tuning
from permsmith.assignment.counting import by_counting
from permsmith.assignment.edges import Ints, Rng
from permsmith.assignment.forced import propagated
from permsmith.assignment.instance import Impossible, Instance
from permsmith.assignment.mixing import mix
from permsmith.assignment.rejection import by_shuffling
from permsmith.assignment.search import find


class Guarantee(IntEnum):
    """What is known of a sample's distribution, strongest first."""

    UNIFORM = 0
    MIXED = 1
    NONE = 2


def sample(instance: Instance, rng: Rng) -> tuple[Ints, Guarantee]:
    """Return the edges of a solution. Raises Impossible or Stopped."""
    if not instance.size:
        return instance.fixed, Guarantee.UNIFORM
    if instance.largest_group[1] < 0:
        raise Impossible
    with instance.clock.until(tuning.EXACT_SHARE):
        if (matching := _exactly_uniform(instance, rng)) is not None:
            return instance.edges(matching), Guarantee.UNIFORM
        if (smaller := propagated(instance)) is not instance:
            instance = smaller
            if not instance.size:
                return instance.fixed, Guarantee.UNIFORM
            if (matching := _exactly_uniform(instance, rng)) is not None:
                return instance.edges(matching), Guarantee.UNIFORM
    matching, mixed = find(instance, rng), False
    with instance.clock.until(tuning.OPTIONAL_SHARE):
        mixed = mix(instance, matching, rng)
    return instance.edges(matching), Guarantee.MIXED if mixed else Guarantee.NONE


def _exactly_uniform(instance: Instance, rng: Rng) -> Ints | None:
    """Each method is uniform whenever it answers, so the first answer is uniform too."""
    if (matching := by_shuffling(instance, rng, tuning.BRIEF_REJECTION)) is not None:
        return matching
    if instance.size <= tuning.ALWAYS_COUNTED:
        return by_counting(instance, rng)
    from permsmith.assignment.blocks import by_blocks  # Imports gmpy2.

    # Shuffling is quick to give up when groups are large, and quick to succeed when they are small.
    if (matching := by_shuffling(instance, rng, tuning.BRIEF_TRIES * instance.size)) is not None:
        return matching
    if (matching := by_blocks(instance, rng)) is not None:
        return matching
    if (matching := by_counting(instance, rng)) is not None:
        return matching
    return by_shuffling(instance, rng, tuning.PATIENT_REJECTION)
