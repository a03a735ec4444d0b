"""Conclusions that take no search, and that a solver would be slow to reach on a long list."""

import numpy as np

from permsmith.assignment.bans import Ints, Rng
from permsmith.assignment.offers import offers
from permsmith.assignment.puzzle import Puzzle, in_batches

_MOST_OPTIONS = 200_000
_MOST_CELLS = 50_000_000


def simplified(puzzle: Puzzle) -> Puzzle:
    """Fix the pairs of everybody who has no choice, again and again. Raises Impossible."""
    options = puzzle.options(_MOST_OPTIONS)
    while options is not None and puzzle.size:
        givers, receivers = np.divmod(options, puzzle.n)
        no_choice = np.zeros(len(options), bool)
        for people, needs in ((givers, puzzle.to_give), (receivers, puzzle.to_receive)):
            no_choice |= (np.bincount(people, minlength=puzzle.n) <= needs)[people]
        if not no_choice.any():
            break
        puzzle = puzzle.fixing(options[no_choice])
        options = puzzle.still_possible(options[~no_choice])
    return puzzle


def closed_circle(puzzle: Puzzle, rng: Rng) -> Ints | None:
    """Return some of a ring's chains that can give to none of the others, if there are any."""
    if not puzzle.ring or puzzle.size < 2:
        return None
    ends, starts, none = puzzle.givers, puzzle.receivers, np.empty(0, np.int64)
    for forward in (True, False):
        reached = frontier = np.arange(puzzle.size) == 0
        while not reached.all():
            if forward:
                pairs = offers(puzzle, ends[frontier], starts[~reached], none, rng)
                fresh = np.isin(starts, pairs % puzzle.n)
            else:
                pairs = offers(puzzle, ends[~reached], starts[frontier], none, rng)
                fresh = np.isin(ends, pairs // puzzle.n)
            if not fresh.any() and frontier is reached:
                return np.flatnonzero(reached == forward)
            # Offers are only a sample, so a dead end must be confirmed from all that was reached.
            reached = reached | fresh
            frontier = fresh if fresh.any() else reached
    return None


def lonely_person(puzzle: Puzzle) -> tuple[int, Ints] | None:
    """With no mutual pairs, find somebody with too few partners to both give and receive."""
    n, bans = puzzle.n, puzzle.bans
    if n < 3 or (puzzle.mutual and not puzzle.ring):
        return None
    barred = np.bincount(bans.codes // n, minlength=n)
    for layer in bans.layers:
        barred += np.bincount(layer + n)[layer + n]
    suspects = np.flatnonzero(n - barred < 2 * puzzle.each)
    everybody = np.arange(n)
    for batch in in_batches(suspects[: _MOST_CELLS // n], n):
        linked = bans.allows(batch[:, None], everybody) | bans.allows(everybody, batch[:, None])
        for row in np.flatnonzero(linked.sum(axis=1) < 2 * puzzle.each):
            return int(batch[row]), np.flatnonzero(linked[row])
    return None
