"""Finds a valid choice or proves that there is none, by the cheapest method that works."""

import numpy as np

from permsmith._core.errors import Undecided
from permsmith.assignment import cpsat
from permsmith.assignment.bans import Ints, Rng, distinct
from permsmith.assignment.clock import Clock
from permsmith.assignment.counting import ALWAYS_COUNTED, by_counting
from permsmith.assignment.deductions import closed_circle, lonely_person
from permsmith.assignment.flows import Shortage, any_filling
from permsmith.assignment.offers import offers
from permsmith.assignment.patching import patched
from permsmith.assignment.puzzle import Impossible, Puzzle

_TINY = 6
_FRESH_STARTS = 3
_MOST_SEARCHED = 4 * cpsat.MOST_OPTIONS


def find_quickly(puzzle: Puzzle, rng: Rng) -> Ints | None:
    """Search without OR-Tools. Returns None if that settles nothing; raises Impossible."""
    if not puzzle.size:
        return np.empty(0, np.int64)
    if puzzle.size <= _TINY:
        return by_counting(puzzle, rng)
    if puzzle.crowded_group() is not None:
        raise Impossible
    choice = patched(puzzle, rng.permutation(puzzle.size), rng)
    if choice is None and puzzle.size <= ALWAYS_COUNTED:
        return by_counting(puzzle, rng)
    return choice


def find(puzzle: Puzzle, rng: Rng, clock: Clock) -> Ints:
    """Return a valid choice. Raises Impossible, or Undecided when the clock runs out."""
    if (choice := find_quickly(puzzle, rng)) is not None:
        return choice
    for _ in range(_FRESH_STARTS):
        filling = any_filling(puzzle, rng)
        if isinstance(filling, Shortage):
            raise Impossible
        if (choice := patched(puzzle, puzzle.choice(filling), rng)) is not None:
            return choice
    if lonely_person(puzzle) or closed_circle(puzzle, rng) is not None:
        raise Impossible
    assert not isinstance(filling, Shortage)
    return puzzle.choice(_search_widening(puzzle, np.sort(filling), rng, clock))


def _search_widening(puzzle: Puzzle, known: Ints, rng: Rng, clock: Clock) -> Ints:
    """Search a growing sample of the pairs. Only a search of them all can prove anything."""
    givers, receivers = np.flatnonzero(puzzle.to_give), np.flatnonzero(puzzle.to_receive)
    everything = puzzle.options(cpsat.MOST_OPTIONS)
    effort = 2.0
    while True:
        more = offers(puzzle, givers, receivers, known, rng)
        known = distinct(np.concatenate([known, more]))
        if everything is not None and (effort > 2 or 3 * len(known) > len(everything)):
            known, more = everything, more[:0]
        if len(known) > _MOST_SEARCHED:
            raise Undecided(
                "undecided: no draw was found, and a full search of so many people would take too "
                "much memory; relax a rule or split the list"
            )
        complete = not len(more)
        model = cpsat.Model(puzzle, known, rng).fill_every_slot()
        pairs, proved = model.solve(clock, None if complete else effort)
        if pairs is not None:
            return pairs
        if complete:
            raise Impossible if proved else clock.ran_out()
        effort *= 2
