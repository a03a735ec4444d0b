"""Finds the pairs that are in every valid draw, and so are no secret."""

import contextlib
import copy

import numpy as np

from permsmith._core.errors import Undecided
from permsmith._core.extras import MissingExtra
from permsmith.assignment.bans import Ints, Rng, among
from permsmith.assignment.clock import Clock
from permsmith.assignment.deductions import simplified
from permsmith.assignment.flows import Shortage, any_filling
from permsmith.assignment.patching import patched
from permsmith.assignment.puzzle import Impossible, Puzzle
from permsmith.assignment.search import find

_ROUNDS = 60


def forced_pairs(puzzle: Puzzle, pairs: Ints, rng: Rng, clock: Clock) -> Ints:
    """Return the open pairs of a draw that are proved, in the time allowed, to be in every draw."""
    suspects = _likely_forced(puzzle, pairs, rng)
    if not len(suspects):
        return suspects
    puzzle = simplified(puzzle)
    obvious = among(suspects, puzzle.fixed)
    forced, suspects = suspects[obvious].tolist(), suspects[~obvious]
    batches = [suspects]
    with contextlib.suppress(Undecided, MissingExtra):
        while batches:
            if not len(batch := np.intersect1d(batches.pop(), suspects)):
                continue
            clock.left()
            try:
                other = puzzle.pairs(find(_banning(puzzle, batch), rng, clock))
            except Impossible:
                if len(batch) == 1:
                    forced.append(batch[0])
                else:
                    batches.extend(np.array_split(batch, 2))
            else:
                suspects = suspects[among(suspects, other)]
    return np.array(forced, np.int64)


def is_forced(puzzle: Puzzle, pair: int, rng: Rng) -> bool:
    """Say whether the slots cannot even be filled without this pair. Takes no hard search."""
    stricter = _banning(puzzle, np.array([pair]))
    if patched(stricter, rng.permutation(puzzle.size), rng) is not None:
        return False
    return isinstance(any_filling(stricter, rng), Shortage)


def _likely_forced(puzzle: Puzzle, pairs: Ints, rng: Rng) -> Ints:
    """Return the open pairs of a draw that survive many tries at two people trading places."""
    n = puzzle.n
    givers, receivers = np.divmod(pairs, n)
    suspect = ~among(pairs, puzzle.fixed)
    pinned = (puzzle.to_give < puzzle.each) | (puzzle.to_receive < puzzle.each)
    for _ in range(_ROUNDS):
        if not suspect.any():
            break
        couples = rng.permutation(n)[: n // 2 * 2].reshape(2, -1)
        other = np.arange(n)
        other[couples] = couples[::-1]
        # Each trade is judged as if it were the only one.
        together = other[givers] == receivers
        as_giver = other[givers], np.where(together, givers, receivers)
        as_receiver = np.where(together, receivers, givers), other[receivers]
        stuck = pinned.copy()
        stuck[givers[~puzzle.bans.allows(*as_giver)]] = True
        stuck[receivers[~puzzle.bans.allows(*as_receiver)]] = True
        trades = ~stuck & ~stuck[other]
        for mover, (giver, receiver) in ((givers, as_giver), (receivers, as_receiver)):
            # The pair is gone unless the trade turns another pair into it.
            suspect &= ~trades[mover] | among(giver * n + receiver, pairs)
    return pairs[suspect]


def _banning(puzzle: Puzzle, pairs: Ints) -> Puzzle:
    stricter = copy.copy(puzzle)
    stricter.bans = copy.copy(puzzle.bans)
    stricter.bans.codes = np.sort(np.concatenate([puzzle.bans.codes, pairs]))
    return stricter
