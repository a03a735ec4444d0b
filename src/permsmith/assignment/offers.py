"""Finds allowed pairs between two sets of people without listing all n² of them."""

from collections.abc import Callable

import numpy as np

from permsmith.assignment.bans import Bools, Ints, Rng, among, distinct
from permsmith.assignment.puzzle import Puzzle, in_batches

_LIST_ALL = 20_000
_SPARE = 4  # Pairs offered to each person beyond those they need.


def offers(puzzle: Puzzle, givers: Ints, receivers: Ints, known: Ints, rng: Rng) -> Ints:
    """Return the codes of some allowed pairs not in `known`: none only if there are none."""
    n = puzzle.n

    def is_new(giver: Ints, receiver: Ints) -> Bools:
        return puzzle.allows(giver, receiver) & ~among(giver * n + receiver, known)

    if len(givers) * len(receivers) <= _LIST_ALL:
        rows, columns = is_new(givers[:, None], receivers).nonzero()
        return distinct(givers[rows] * n + receivers[columns])
    forward = _for_each(puzzle, givers, receivers, is_new, rng)
    backward = _for_each(puzzle, receivers, givers, lambda r, g: is_new(g, r), rng)
    return distinct(np.concatenate([forward, backward % n * n + backward // n]))


def _for_each(
    puzzle: Puzzle, people: Ints, others: Ints, is_new: Callable[[Ints, Ints], Bools], rng: Rng
) -> Ints:
    """Give each person who has new partners a few of them, as person * n + partner."""
    wanted = puzzle.each + _SPARE
    found = [np.empty(0, np.int64)]

    def guess(seekers: Ints, pool: Ints) -> Ints:
        guesses = rng.choice(pool, (len(seekers), wanted))
        hits = is_new(seekers[:, None], guesses)
        found.append((seekers[:, None] * puzzle.n + guesses)[hits])
        return seekers[~hits.any(axis=1)]

    unlucky = guess(guess(people, others), others)
    for seekers, pool in _outside_large_groups(puzzle, unlucky, others):
        for batch in in_batches(guess(seekers, pool), len(pool)):
            pool = rng.permutation(pool)
            hits = is_new(batch[:, None], pool)
            rows, columns = (hits & (hits.cumsum(axis=1) <= wanted)).nonzero()
            found.append(batch[rows] * puzzle.n + pool[columns])
    return np.concatenate(found)


def _outside_large_groups(puzzle: Puzzle, people: Ints, others: Ints) -> list[tuple[Ints, Ints]]:
    """Split people by the groups that hold much of `others`, each part with who is left for it."""
    parts = [(people, others)] if len(people) else []
    for layer in puzzle.bans.layers:
        split = []
        for seekers, pool in parts:
            labels, sizes = np.unique(layer[pool], return_counts=True)
            for label in labels[(sizes * 4 > len(pool)) & (labels >= 0)]:
                inside = layer[seekers] == label
                split.append((seekers[inside], pool[layer[pool] != label]))
                seekers = seekers[~inside]
            split.append((seekers, pool))
        parts = [(seekers, pool) for seekers, pool in split if len(seekers) and len(pool)]
    return parts
