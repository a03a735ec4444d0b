"""Finds a valid choice by swapping receivers. Fast when rules are loose, and proves nothing."""

import numpy as np

from permsmith.assignment.bans import Bools, Ints, Rng, among
from permsmith.assignment.puzzle import Puzzle

_PATIENCE = 25  # Rounds without progress.


def patched(puzzle: Puzzle, start: Ints, rng: Rng) -> Ints | None:
    """Return a valid choice reached from `start`, or None."""
    choice = start.copy()
    if _clear_faults(puzzle, choice, rng) and (
        not puzzle.ring or _join_cycles(puzzle, choice, rng)
    ):
        return choice
    return None


def _clear_faults(puzzle: Puzzle, choice: Ints, rng: Rng) -> bool:
    fewest, patience = puzzle.size + 1, _PATIENCE
    while len(faulty := np.flatnonzero(puzzle.faults(choice))):
        if len(faulty) < 0.97 * fewest:
            fewest, patience = len(faulty), _PATIENCE
        elif not (patience := patience - 1):
            return False
        first, second = _partners(puzzle, faulty, rng)
        helps = _could_take(puzzle, choice, first, second)
        cures = helps & _could_take(puzzle, choice, second, first)
        # Failing a cure, pass the fault on to somebody who may have more options.
        useful = cures if cures.any() else helps
        first, second = _disjoint(first[useful], second[useful], puzzle.size)
        choice[first], choice[second] = choice[second], choice[first]
    return True


def _join_cycles(puzzle: Puzzle, choice: Ints, rng: Rng) -> bool:
    """Two givers in different cycles who swap receivers join their cycles."""
    patience = _PATIENCE
    while (labels := _cycle_labels(choice)).any():
        first, second = _partners(
            puzzle, np.flatnonzero(labels != np.bincount(labels).argmax()), rng
        )
        useful = labels[first] != labels[second]
        useful &= _could_take(puzzle, choice, first, second)
        useful &= _could_take(puzzle, choice, second, first)
        if not useful.any() and not (patience := patience - 1):
            return False
        first, second = _disjoint(first[useful], second[useful], puzzle.size)
        # Each cycle joins one with a lower label, so no swap splits what another has joined.
        _, once = np.unique(np.maximum(labels[first], labels[second]), return_index=True)
        first, second = first[once], second[once]
        choice[first], choice[second] = choice[second], choice[first]
    return True


def _cycle_labels(choice: Ints) -> Ints:
    """Label each slot with the lowest slot in its cycle."""
    labels, jump = np.arange(len(choice)), choice
    for _ in range(len(choice).bit_length()):
        labels, jump = np.minimum(labels, labels[jump]), jump[jump]
    return labels


def _partners(puzzle: Puzzle, slots: Ints, rng: Rng) -> tuple[Ints, Ints]:
    count = max(puzzle.size, 500)
    return rng.choice(slots, count), rng.integers(puzzle.size, size=count)


def _could_take(puzzle: Puzzle, choice: Ints, takers: Ints, holders: Ints) -> Bools:
    givers, receivers = puzzle.givers[takers], puzzle.receivers[choice[holders]]
    allowed: Bools = puzzle.allows(givers, receivers) & (takers != holders)
    if puzzle.can_clash:
        present = np.sort(puzzle.keys(puzzle.givers, puzzle.receivers[choice]))
        allowed &= ~among(puzzle.keys(givers, receivers), present)
    return allowed


def _disjoint(first: Ints, second: Ints, size: int) -> tuple[Ints, Ints]:
    """Keep the swaps that are the earliest to touch both of their slots."""
    turns = np.arange(len(first))
    earliest = np.full(size, len(first))
    np.minimum.at(earliest, first, turns)
    np.minimum.at(earliest, second, turns)
    kept = (earliest[first] == turns) & (earliest[second] == turns)
    return first[kept], second[kept]
