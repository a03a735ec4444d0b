"""Runs a random walk for long enough, and says when it cannot vouch for the result."""

import numpy as np

from permsmith.assignment import chains
from permsmith.assignment.bans import Bools, Ints, Rng, among, distinct
from permsmith.assignment.puzzle import Puzzle
from permsmith.assignment.secrecy import is_forced

_MOST_FOR_LOOPS = 1000
_LOOSE = 0.45  # With a smaller share of pairs allowed, a walk may be shut into part of the draws.
_MOVES = 8
_MOST_FORCED = 20
_FEWEST_SWEEPS, _SMALL_SWEEPS = 60, 300


def mix(puzzle: Puzzle, choice: Ints, rng: Rng) -> bool:
    """Walk from a valid choice, in place. Return whether the result is near-uniform.

    A trial run lasts until every slot that can change has done so several times and, under tight
    rules, until every usable pair has occurred. A second run as long follows, since stopping at
    the moment of a change would bias the slot that changed.
    """
    small, trusted = puzzle.size <= _MOST_FOR_LOOPS, puzzle.density(rng) >= _LOOSE
    unseen = np.empty(0, np.int64)
    if small and not puzzle.ring:
        sweep, most = chains.loops(puzzle, choice, rng), 1_500_000 // (puzzle.size + 40)
        if not trusted:
            unseen, trusted = _usable_pairs(puzzle, choice), True
    else:
        sweep = (chains.splices if puzzle.ring else chains.rotations)(puzzle, choice, rng)
        most = 60_000_000 // (puzzle.size + 5000)
    fewest = _SMALL_SWEEPS if small else _FEWEST_SWEEPS
    most = max(most, 3 * fewest) if trusted else fewest
    moves = np.zeros(puzzle.size, np.int64)
    sweeps = 0
    while sweeps < fewest or moves.min() < _MOVES or len(unseen):
        if sweeps == most:
            return False
        moves += sweep()
        sweeps += 1
        if len(unseen):
            unseen = unseen[~among(unseen, puzzle.pairs(choice))]
        if sweeps == fewest and trusted:
            moves[_forced_slots(puzzle, choice, moves == 0, rng)] = _MOVES
    for _ in range(sweeps):
        sweep()
    return trusted


def _forced_slots(puzzle: Puzzle, choice: Ints, still: Bools, rng: Rng) -> list[int]:
    slots = np.flatnonzero(still).tolist()
    codes = puzzle.givers * puzzle.n + puzzle.receivers[choice]
    return [s for s in slots if len(slots) <= _MOST_FORCED and is_forced(puzzle, codes[s], rng)]


def _usable_pairs(puzzle: Puzzle, choice: Ints) -> Ints:
    """A giver can take another's receiver only if a chain of such claims leads back to them."""
    receivers = puzzle.receivers[choice]
    claims = reaches = puzzle.allows(puzzle.givers[:, None], receivers)
    for _ in range(puzzle.size.bit_length()):
        steps = reaches.astype(np.float32)  # Only floats have a fast product; signs stay exact.
        reaches = steps @ steps > 0
    takers, holders = (claims & reaches.T).nonzero()
    return distinct(puzzle.givers[takers] * puzzle.n + receivers[holders])
