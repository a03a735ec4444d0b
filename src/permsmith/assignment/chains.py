"""Random walks over valid choices.

Every move is exactly as likely as its reverse, so each walk keeps the uniform distribution. A
sweep changes the choice in place and returns the slots whose receiver changed.
"""

from collections.abc import Callable

import numpy as np

from permsmith.assignment.bans import Bools, Ints, Rng, among
from permsmith.assignment.puzzle import Puzzle

Sweep = Callable[[], Bools]


def rotations(puzzle: Puzzle, choice: Ints, rng: Rng) -> Sweep:
    """Deal the slots into teams of two to four, and let each team pass its receivers along."""
    # Teams that propose the same pair all stand still, which must stay rare.
    active = min(puzzle.size, max(4, puzzle.n**2 // 16))

    def sweep() -> Bools:
        width = int(rng.choice([2, 2, 3, 3, 4]))
        teams = rng.permutation(puzzle.size)[: active - active % width].reshape(width, -1)
        before = puzzle.receivers[choice]
        givers, offered = puzzle.givers[teams], np.roll(before[teams], 1, axis=0)
        agreed = puzzle.allows(givers, offered).all(axis=0)
        teams, givers, offered = teams[:, agreed], givers[:, agreed], offered[:, agreed]
        if puzzle.can_clash:
            # The keys, old and new together, are the same after the move: so is this test.
            old, new = puzzle.keys(puzzle.givers, before), puzzle.keys(givers, offered)
            keys = np.sort(np.concatenate([old, new.ravel()]))
            repeated = keys[1:][keys[1:] == keys[:-1]]
            teams = teams[:, ~(among(old[teams], repeated) | among(new, repeated)).any(axis=0)]
        choice[teams] = np.roll(choice[teams], 1, axis=0)
        moved: Bools = puzzle.receivers[choice] != before
        return moved

    return sweep


def loops(puzzle: Puzzle, choice: Ints, rng: Rng) -> Sweep:
    """Let a giver claim another's receiver, who claims another's, until the claims form a loop.

    Slower than `rotations` and takes size² memory, but makes changes of any length, which tight
    rules need.
    """
    table = puzzle.allows(puzzle.givers[:, None], puzzle.receivers)
    options = [np.flatnonzero(row).tolist() for row in table]
    key_of = puzzle.keys(puzzle.givers[:, None], puzzle.receivers).item
    held = choice.tolist()
    holder = choice.argsort().tolist()
    present = {key_of(slot, place) for slot, place in enumerate(held)}

    def rotate(claims: list[tuple[int, int]]) -> None:
        if puzzle.can_clash:
            old = {key_of(slot, held[slot]) for slot, _ in claims}
            new = {key_of(slot, place) for slot, place in claims}
            if len(new) < len(claims) or not present.isdisjoint(new - old):
                return
            present.difference_update(old)
            present.update(new)
        for slot, place in claims:
            held[slot], holder[place] = place, slot

    def sweep() -> Bools:
        before = puzzle.receivers[choice]
        # A fixed number of whole walks: stopping after a number of claims would favour some draws.
        for slot in rng.integers(puzzle.size, size=1 + int(puzzle.size**0.5)).tolist():
            claims: dict[int, int] = {}
            while slot not in claims:
                if not dice:
                    dice.extend(rng.integers(1 << 62, size=1024).tolist())
                claims[slot] = options[slot][dice.pop() % len(options[slot])]
                slot = holder[claims[slot]]
            rotate(list(claims.items())[list(claims).index(slot) :])
        choice[:] = held
        moved: Bools = puzzle.receivers[choice] != before
        return moved

    dice: list[int] = []
    return sweep


def splices(puzzle: Puzzle, choice: Ints, rng: Rng) -> Sweep:
    """For a ring: pick anchors, pair them off, and swap the stretches that follow the two."""
    size = puzzle.size
    successors, visited = choice.tolist(), [0]
    for _ in range(size - 1):
        visited.append(successors[visited[-1]])
    order = np.array(visited)

    def fits(sources: Ints, targets: Ints) -> Bools:
        return puzzle.allows(puzzle.givers[order[sources]], puzzle.receivers[order[targets % size]])

    def sweep() -> Bools:
        nonlocal order
        anchors = np.flatnonzero(rng.random(size) < rng.choice([0.6, 0.4, 0.2]))
        if len(anchors) < 2:
            return np.zeros(size, bool)
        order, anchors = np.roll(order, -anchors[0]), anchors - anchors[0]
        ends = np.append(anchors[1:], size)
        hosts = rng.permutation(len(anchors))[: len(anchors) // 2 * 2].reshape(2, -1)
        guests = hosts[::-1]
        agreed = np.where(
            ends[guests] - anchors[guests] == 1,
            fits(anchors[hosts], ends[hosts]),
            fits(anchors[hosts], anchors[guests] + 1) & fits(ends[guests] - 1, ends[hosts]),
        ).all(axis=0)
        stretch = np.arange(len(anchors))
        stretch[hosts[:, agreed]] = guests[:, agreed]
        lengths = (ends - anchors)[stretch]
        starts = lengths.cumsum() - lengths
        places = np.arange(size) + np.repeat(anchors[stretch] - starts, lengths)
        places[starts] = anchors
        order = order[places]
        before = choice.copy()
        choice[order] = np.roll(order, -1)
        moved: Bools = choice != before
        return moved

    return sweep
