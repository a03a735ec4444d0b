"""Exactly uniform draws: propose from a larger set, and keep the first proposal that is valid.

Each draw corresponds to the same number of choices, so a uniform choice gives a uniform draw.
"""

import math
from collections.abc import Callable

import numpy as np

from permsmith.assignment.bans import Ints, Rng
from permsmith.assignment.puzzle import Puzzle, is_single_cycle

_SLOTS_AT_ONCE = 1 << 18
_TRIAL = 8


def by_shuffling(puzzle: Puzzle, rng: Rng, budget: int) -> Ints | None:
    """Propose plain shuffles, or single cycles for a ring, filling about `budget` slots in all."""

    def propose(count: int) -> Ints:
        orders = rng.permuted(np.broadcast_to(np.arange(puzzle.size), (count, puzzle.size)), axis=1)
        if not puzzle.ring:
            return orders
        cycles = np.empty_like(orders)
        np.put_along_axis(cycles, orders, np.roll(orders, -1, axis=1), axis=1)
        return cycles

    cost = puzzle.size * (4 if puzzle.can_clash else 1)
    return first_valid(puzzle, propose, budget // cost)


def first_valid(
    puzzle: Puzzle, propose: Callable[[int], Ints], tries: int, *, luck: float = 1
) -> Ints | None:
    """Return the first valid proposal, or None once the tries are spent or look hopeless.

    `luck` is about how many proposals free of faults it takes to get a ring. Estimates decide only
    when to give up, and never on the strength of a valid proposal, so they bias nothing.
    """
    tried = faults = 0
    while tried < tries:
        count = min(tries - tried, max(_TRIAL, 3 * tried), max(1, _SLOTS_AT_ONCE // puzzle.size))
        choices = propose(count)
        counts = puzzle.faults(choices).sum(axis=1)
        for row in np.flatnonzero(counts == 0):
            if not puzzle.ring or is_single_cycle(choices[row]):
                return np.array(choices[row])
        tried += count
        faults += int(counts.sum())
        # Faults are nearly Poisson: with a mean of m, one proposal in e^m has none.
        mean = faults / tried
        if mean - 3 * math.sqrt(mean / tried) > math.log(tries / luck) + 1:
            break
    return None
