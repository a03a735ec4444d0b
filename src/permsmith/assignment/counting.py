"""Exactly uniform draws for small or tightly ruled rosters, by counting every partial draw."""

import random
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from permsmith.assignment.bans import Ints, Rng
from permsmith.assignment.puzzle import Impossible, Puzzle

ALWAYS_COUNTED = 12  # Open slots.
_BUDGET = 600_000  # Steps from one partial draw to the next.
_MOST_SLOTS, _FEW_SLOTS, _FEW_OPTIONS = 400, 40, 8

_State = tuple[int, int]
_Move = tuple[int, ...]
# Given a stage and a state, yields each move with the state it leads to.
_Moves = Callable[[int, _State], Iterator[tuple[_Move, _State]]]


def by_counting(puzzle: Puzzle, rng: Rng) -> Ints | None:
    """Return a uniform choice, or None if there is too much to count. Raises Impossible."""
    if puzzle.size > _MOST_SLOTS:
        return None
    options = puzzle.options(
        _FEW_SLOTS**2 if puzzle.size <= _FEW_SLOTS else _FEW_OPTIONS * puzzle.size
    )
    if options is None:
        return None
    budget = None if puzzle.size <= ALWAYS_COUNTED else _BUDGET
    if puzzle.ring:
        return _ring(puzzle, rng, budget)
    return _giver_by_giver(puzzle, options, rng, budget)


def _ring(puzzle: Puzzle, rng: Rng, budget: int | None) -> Ints | None:
    """Follow the ring from chain 0. A state is the set of chains entered, and the latest."""
    table = puzzle.allows(puzzle.givers[:, None], puzzle.receivers)
    onward = [np.flatnonzero(row).tolist() for row in table]

    def moves(stage: int, state: _State) -> Iterator[tuple[_Move, _State]]:
        entered, latest = state
        for chain in onward[latest]:
            if not entered >> chain & 1 and (chain == 0) == (stage == puzzle.size - 1):
                yield (chain,), (entered | 1 << chain, chain)

    path = _uniform_path(moves, (0, 0), puzzle.size, rng, budget)
    if path is None:
        return None
    order = np.array(path).ravel()
    choice = np.empty_like(order)
    choice[np.roll(order, 1)] = order
    return choice


def _giver_by_giver(puzzle: Puzzle, options: Ints, rng: Rng, budget: int | None) -> Ints | None:
    """A state packs each receiver's room into one integer, and pairs now ruled out into another."""
    n, width = puzzle.n, puzzle.each.bit_length()
    room_of = {
        receiver: 1 << place * width
        for place, receiver in enumerate(np.flatnonzero(puzzle.to_receive).tolist())
    }
    bit_of = {code: 1 << place for place, code in enumerate(options.tolist())}
    choices: dict[int, list[int]] = {giver: [] for giver in puzzle.givers.tolist()}
    for code in bit_of:
        choices[code // n].append(code)
    givers = list(choices)
    field = (1 << width) - 1
    # A receiver must be full once the last giver who could serve them has chosen.
    last_chance = {code % n: code // n for code in bit_of}
    due = {
        giver: sum(room_of[code % n] * field for code in codes if last_chance[code % n] == giver)
        for giver, codes in choices.items()
    }
    own = {giver: sum(bit_of[code] for code in codes) for giver, codes in choices.items()}
    rules_out = {
        code: 0
        if puzzle.mutual or code % n < code // n
        else bit_of.get(code % n * n + code // n, 0)
        for code in bit_of
    }
    needs = {giver: int(puzzle.to_give[giver]) for giver in givers}

    def moves(stage: int, state: _State) -> Iterator[tuple[_Move, _State]]:
        giver = givers[stage]
        room, ruled_out = state
        free = [
            code
            for code in choices[giver]
            if room & room_of[code % n] * field and not ruled_out & bit_of[code]
        ]
        for move in combinations(free, needs[giver]):
            room_after, ruled_out_after = room, ruled_out & ~own[giver]
            for code in move:
                room_after -= room_of[code % n]
                ruled_out_after |= rules_out[code]
            yield move, _DEAD_END if room_after & due[giver] else (room_after, ruled_out_after)

    room = sum(unit * int(puzzle.to_receive[receiver]) for receiver, unit in room_of.items())
    path = _uniform_path(moves, (room, 0), len(givers), rng, budget)
    return None if path is None else puzzle.choice(np.concatenate(path))


_DEAD_END = (-1, -1)  # Yielded rather than skipped, so that it counts against the budget.


def _uniform_path(
    moves: _Moves, start: _State, stages: int, rng: Rng, budget: int | None
) -> list[_Move] | None:
    """Return a uniform sequence of moves through all stages, which must end in one state.

    Each state keeps one of the paths that reach it, replaced in proportion to their number, so the
    path it keeps is uniform among them.
    """
    below = random.Random(int(rng.integers(1 << 63))).randrange  # NumPy stops at 64 bits.
    layers: list[dict[_State, tuple[int, _State, _Move]]] = [{start: (1, start, ())}]
    steps = 0
    for stage in range(stages):
        layer: dict[_State, tuple[int, _State, _Move]] = {}
        for state, (ways, _, _) in layers[-1].items():
            for move, following in moves(stage, state):
                if budget is not None and (steps := steps + 1) > budget:
                    return None
                if (known := layer.get(following)) is None:
                    layer[following] = ways, state, move
                elif below(total := known[0] + ways) < ways:
                    layer[following] = total, state, move
                else:
                    layer[following] = total, known[1], known[2]
        layer.pop(_DEAD_END, None)
        if not layer:
            raise Impossible
        layers.append(layer)
    path = []
    (state,) = layers[-1]
    for layer in reversed(layers[1:]):
        _, state, move = layer[state]
        path.append(move)
    return path[::-1]
