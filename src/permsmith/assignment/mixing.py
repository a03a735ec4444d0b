"""Markov chain Monte Carlo: runs a chain, and says whether there is reason to think that it mixed.

Every move is exactly as likely as its reverse, so by detailed balance each chain keeps the uniform
distribution. A sweep changes the matching in place.

A chain can move briskly and yet be shut into a part of the solutions, so there are two conditions.

No bottleneck. A random walk on the allowed edges, from giver to receiver to giver, must forget its
start within the few steps that one move of the chain can span (Doeblin's condition). For one step,
that says that any two givers have many receivers in common. Then every alternating cycle is a sum
of cycles through at most three givers, in many ways, so short moves can make any change. The less
the overlap, the longer the chain is run.

Turnover. That argument ignores clashes and the ring, so the chain must also be seen to replace
every edge, several times over.
"""

from collections.abc import Callable

import numpy as np

from permsmith.assignment.edges import Bools, Ints, Rng, among, distinct, encode, ends
from permsmith.assignment.instance import Instance

# Which chain runs, and for how long.
SMALL_CHAIN = 1000  # Stubs, up to which cycles of any length are affordable.
TINY_CHAIN, WIDE_OVERLAP = 200, 0.5  # Past both, short rotations serve as well, and faster.
MIN_SWEEPS, MIN_SMALL_SWEEPS = 60, 300
CYCLE_BUDGET, CYCLE_OVERHEAD = 1_500_000, 40  # In stubs swept, and what a sweep costs besides.
SWEEP_BUDGET, SWEEP_OVERHEAD = 60_000_000, 5000
RELAXATIONS = 20  # Sweeps, times the overlap.

# The two conditions.
SAMPLED_STUBS, SLOWEST_STUBS = 300, 100  # On which the overlap is measured.
SHORT_PATH, LONG_PATH = 1, 4  # Steps from giver to giver that a move can span: powers of 2.
NEARLY_TIGHT = 0.1  # A group that leaves a smaller share of the edges to others splits the graph.
MIN_OVERLAP = 0.02
TURNOVERS = 3
STALLED_SHARE = 0.25  # Of the budget. A chain that replaces no more edges for so long is stuck.

# The moves.
ROTATION_LENGTHS = (2, 2, 3, 3, 4)
CELLS_PER_ROTATED = 16  # Keeps it rare that two rotations propose one edge.
ANCHOR_SHARES = (0.6, 0.4, 0.2)
DICE_AT_ONCE = 1024

Sweep = Callable[[], None]


def mix(instance: Instance, matching: Ints, rng: Rng) -> bool:
    """Walk from a valid matching, in place. Return whether the result is near-uniform."""
    small = instance.size <= SMALL_CHAIN
    moves, sweeps = np.zeros(instance.size, np.int64), 0
    # Long cycles mostly clash, so they are kept for rules that may need them.
    is_loose = (
        instance.mutual
        and TINY_CHAIN < instance.size <= SMALL_CHAIN
        and overlap(instance, matching, moves, SHORT_PATH, rng) > WIDE_OVERLAP
    )
    if small and not is_loose and not instance.ring:
        chain, steps = alternating_cycles, LONG_PATH
        most = CYCLE_BUDGET // (instance.size + CYCLE_OVERHEAD)
    else:
        chain, steps = splices if instance.ring else rotations, SHORT_PATH
        most = SWEEP_BUDGET // (instance.size + SWEEP_OVERHEAD)
    fewest = MIN_SMALL_SWEEPS if small else MIN_SWEEPS
    most = max(most, TURNOVERS * fewest)
    sweep, turnover = chain(instance, matching, rng), _Turnover(instance, matching)
    while sweeps < fewest or turnover.count < TURNOVERS:
        if sweeps >= most or turnover.idle >= max(fewest, STALLED_SHARE * most):
            return False
        before = instance.receivers[matching]
        sweep()
        moves += instance.receivers[matching] != before
        sweeps += 1
        if turnover.count < TURNOVERS:
            turnover.observe()
    if (share := overlap(instance, matching, moves, steps, rng)) < MIN_OVERLAP:
        return False
    # A run of fixed length follows, since stopping at the moment of a change would bias it.
    for _ in range(max(sweeps, round(RELAXATIONS / share))):
        sweep()
    return True


def overlap(instance: Instance, matching: Ints, moves: Ints, steps: int, rng: Rng) -> float:
    """Return Doeblin's constant for the allowed edges, from a sample with the slowest stubs.

    It is the least chance of reaching one giver from another in `steps` steps, as a share of the
    mean chance of reaching that giver.
    """
    order = rng.permutation(instance.size)
    slowest = order[moves[order].argsort(kind="stable")[:SLOWEST_STUBS]]
    stubs = distinct(slowest, rng.permutation(instance.size)[:SAMPLED_STUBS])
    givers, receivers = instance.givers[stubs], instance.receivers[matching[stubs]]
    graph = instance.allows(givers[:, None], receivers)
    group, spare = instance.largest_group
    if spare >= NEARLY_TIGHT * instance.size:
        return _doeblin(graph, steps)
    # The numbers of edges out of and into a group are the same in every solution, so the neck
    # between them hides nothing. The few other edges move as fast as they find allowed places.
    out_of, into = group[givers], group[receivers]
    shares = [_doeblin(graph[np.ix_(side, side)], steps) for side in (out_of, into) if side.any()]
    others = graph[np.ix_(~out_of, ~into)]
    return min([*shares, float(others.sum() / max(others.size, 1)) if spare else 1])


def _doeblin(graph: Bools, steps: int) -> float:
    there, back = (side / side.sum(axis=1, keepdims=True) for side in (graph, graph.T.copy()))
    # Not `@`, whose threads spin for longer than the product takes.
    chances = np.einsum("ij,jk", there, back, dtype=np.float32, casting="same_kind")
    for _ in range(steps.bit_length() - 1):
        chances = np.einsum("ij,jk", chances, chances)
    return float((chances.min(axis=0) / chances.mean(axis=0)).min())


class _Turnover:
    """Counts the times that every edge has been seen to go."""

    def __init__(self, instance: Instance, matching: Ints) -> None:
        self._instance, self._matching = instance, matching
        self.count = self.idle = 0
        # A giver with most of the receivers keeps most edges by necessity: watch its gaps instead.
        receivers = np.flatnonzero(instance.to_receive)
        self._is_full = 2 * instance.to_give > len(receivers)
        full = np.flatnonzero(self._is_full)[:, None]
        self._of_full = encode(full, receivers)[instance.allows(full, receivers)]
        self._waiting = self._watched()

    def observe(self) -> None:
        watched = self._watched()
        still = self._waiting[among(self._waiting, watched)]
        self.idle = self.idle + 1 if len(still) == len(self._waiting) else 0
        self.count += not len(still)
        self._waiting = still if len(still) else watched

    def _watched(self) -> Ints:
        instance = self._instance
        edges = np.sort(encode(instance.givers, instance.receivers[self._matching]))
        if not len(self._of_full):
            return edges
        gaps = self._of_full[~among(self._of_full, edges)]
        return distinct(edges[~self._is_full[ends(edges)[0]]], gaps)


def rotations(instance: Instance, matching: Ints, rng: Rng) -> Sweep:
    """The switch chain: deal the stubs into hands of two to four, and rotate their receivers."""
    # Hands that propose the same edge all stand still.
    cells = int(np.count_nonzero(instance.to_give) * np.count_nonzero(instance.to_receive))
    active = min(instance.size, max(*ROTATION_LENGTHS, cells // CELLS_PER_ROTATED))

    def sweep() -> None:
        width = int(rng.choice(ROTATION_LENGTHS))
        hands = rng.permutation(instance.size)[: active - active % width].reshape(width, -1)
        before = instance.receivers[matching]
        givers, offered = instance.givers[hands], np.roll(before[hands], 1, axis=0)
        agreed = instance.allows(givers, offered).all(axis=0)
        hands, givers, offered = hands[:, agreed], givers[:, agreed], offered[:, agreed]
        if instance.can_clash:
            # The keys, old and new together, are the same after the move: so is this test.
            old, new = instance.keys(instance.givers, before), instance.keys(givers, offered)
            keys = np.sort(np.concatenate([old, new.ravel()]))
            repeated = keys[1:][keys[1:] == keys[:-1]]
            hands = hands[:, ~(among(old[hands], repeated) | among(new, repeated)).any(axis=0)]
        matching[hands] = np.roll(matching[hands], 1, axis=0)

    return sweep


def alternating_cycles(instance: Instance, matching: Ints, rng: Rng) -> Sweep:
    """Let a giver claim another's receiver, who claims another's, until the claims form a cycle.

    Slower than `rotations` and takes size² memory, but makes changes of any length, which tight
    rules need.
    """
    table = instance.allows(instance.givers[:, None], instance.receivers)
    options = [np.flatnonzero(row).tolist() for row in table]
    key_of = instance.keys(instance.givers[:, None], instance.receivers).item
    held = matching.tolist()
    holder, receivers = matching.argsort().tolist(), instance.receivers.tolist()
    stubs_of = [
        part.tolist() for part in np.split(np.arange(instance.size), instance.to_give.cumsum())
    ]
    dice: list[int] = []
    present = {key_of(stub, place) for stub, place in enumerate(held)}

    def rotate(claims: list[tuple[int, int]]) -> None:
        if instance.can_clash:
            old = {key_of(stub, held[stub]) for stub, _ in claims}
            new = {key_of(stub, place) for stub, place in claims}
            if len(new) < len(claims) or not present.isdisjoint(new - old):
                return
            present.difference_update(old)
            present.update(new)
        for stub, place in claims:
            held[stub], holder[place] = place, stub

    def pick(items: list[int]) -> int:
        if not dice:
            dice.extend(rng.integers(1 << 62, size=DICE_AT_ONCE).tolist())
        return items[dice.pop() % len(items)]

    def claim_round(stub: int) -> None:
        claims: dict[int, int] = {}
        while stub not in claims:
            claims[stub] = pick(options[stub])
            stub = holder[claims[stub]]
        rotate(list(claims.items())[list(claims).index(stub) :])

    def turn_round(node: int) -> None:
        """Follow edges until they form a cycle, and reverse it: a tournament has no other move."""
        path: dict[int, int] = {}
        while node not in path:
            if not stubs_of[node]:
                return
            path[node] = pick(stubs_of[node])
            node = receivers[held[path[node]]]
        cycle = list(path.values())[list(path).index(node) :]
        claims = [(stub, held[cycle[i - 2]]) for i, stub in enumerate(cycle)]
        if all(table[claim] for claim in claims):
            rotate(claims)

    def sweep() -> None:
        instance.clock.check()
        # A fixed number of whole walks: stopping after a number of claims would be biased.
        for stub in rng.integers(instance.size, size=1 + int(instance.size**0.5)).tolist():
            claim_round(stub)
            if not instance.mutual:
                turn_round(int(instance.givers[stub]))
        matching[:] = held

    return sweep


def splices(instance: Instance, matching: Ints, rng: Rng) -> Sweep:
    """For a ring, 3-opt and 4-opt: pair off anchors, and swap the stretches that follow the two."""
    size = instance.size
    successors, visited = matching.tolist(), [0]
    for _ in range(size - 1):
        visited.append(successors[visited[-1]])
    order = np.array(visited)

    def fits(sources: Ints, targets: Ints) -> Bools:
        return instance.allows(
            instance.givers[order[sources]], instance.receivers[order[targets % size]]
        )

    def sweep() -> None:
        nonlocal order
        anchors = np.flatnonzero(rng.random(size) < rng.choice(ANCHOR_SHARES))
        if len(anchors) < 2:
            return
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
        matching[order] = np.roll(order, -1)

    return sweep
