"""Draws by the fairest method that is affordable."""

from typing import Literal

import numpy as np

from permsmith.assignment.bans import Ints, Rng
from permsmith.assignment.clock import Clock
from permsmith.assignment.counting import ALWAYS_COUNTED, by_counting
from permsmith.assignment.deductions import simplified
from permsmith.assignment.mixing import mix
from permsmith.assignment.puzzle import Impossible, Puzzle
from permsmith.assignment.rejection import by_shuffling
from permsmith.assignment.search import find
from permsmith.families.derangements import Derangements
from permsmith.families.single_cycles import SingleCycles

Fairness = Literal["uniform", "near-uniform", "valid"]

_BRIEF, _PATIENT = 30_000, 60_000_000  # Slots that rejection may fill.


def sample(puzzle: Puzzle, rng: Rng, clock: Clock) -> tuple[Ints, Fairness]:
    """Return the codes of a draw and how fair it is. Raises Impossible or Undecided."""
    if not puzzle.size:
        return puzzle.fixed, "uniform"
    if puzzle.crowded_group() is not None:
        raise Impossible
    if not puzzle.can_clash and not len(puzzle.bans.codes) and puzzle.bans.layers.max() < 0:
        return _from_family(puzzle, rng), "uniform"
    if (choice := _exactly_uniform(puzzle, rng)) is not None:
        return puzzle.pairs(choice), "uniform"
    if (smaller := simplified(puzzle)) is not puzzle:
        return sample(smaller, rng, clock)  # Once only: it cannot be simplified further.
    choice = find(puzzle, rng, clock)
    mixed = mix(puzzle, choice, rng)
    return puzzle.pairs(choice), "near-uniform" if mixed else "valid"


def _from_family(puzzle: Puzzle, rng: Rng) -> Ints:
    n = puzzle.n
    if puzzle.size == 1 and puzzle.givers[0] == puzzle.receivers[0]:
        raise Impossible
    given = np.full(n, -1)
    given[puzzle.fixed // n] = puzzle.fixed % n
    family = SingleCycles(n) if puzzle.ring else Derangements(n)
    return np.arange(n) * n + family.sample(given=given, rng=rng)


def _exactly_uniform(puzzle: Puzzle, rng: Rng) -> Ints | None:
    """Each method is uniform whenever it answers, so the first answer is uniform too."""
    if (choice := by_shuffling(puzzle, rng, _BRIEF)) is not None:
        return choice
    if puzzle.size <= ALWAYS_COUNTED:
        return by_counting(puzzle, rng)
    from permsmith.assignment.blocks import by_blocks  # Imports gmpy2.

    # Shuffling is quick to give up when groups are large, and quick to succeed when they are small.
    if (choice := by_shuffling(puzzle, rng, max(_BRIEF, 300 * puzzle.size))) is not None:
        return choice
    if (choice := by_blocks(puzzle, rng)) is not None:
        return choice
    if (choice := by_counting(puzzle, rng)) is not None:
        return choice
    return by_shuffling(puzzle, rng, _PATIENT)
