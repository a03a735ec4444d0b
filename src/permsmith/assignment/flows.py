"""Exact answers for all rules but the ring and no mutual pairs, from OR-Tools' maximum flow.

By column generation: the network starts with a few edges for each node, and gains others only
where they could improve the answer. When none is left to add, the answer holds for all edges.
Node v gives as vertex v of the network, and receives as vertex n + v.
"""

from collections.abc import Callable

import numpy as np

from permsmith.assignment.edges import (
    NO_EDGES,
    Bools,
    Ints,
    Rng,
    among,
    degrees,
    distinct,
    encode,
    ends,
    reverse,
)
from permsmith.assignment.instance import Clock, Impossible, Instance

ALL_CANDIDATES = 20_000  # A table this small is listed, not sampled.
SPARE_CANDIDATES = 4  # For each node, beyond its demand.
LARGE_GROUP_SHARE = 0.25  # Guessing skips a node's own group if it has this share of the others.
MAX_ORIENTED = 4_000_000  # Edges.


def new_edges(instance: Instance, givers: Ints, receivers: Ints, known: Ints, rng: Rng) -> Ints:
    """Return a set of allowed edges that are not `known`: empty only if there are none.

    This is the pricing step, which finds edges between two sets without listing them all.
    """

    def is_new(giver: Ints, receiver: Ints) -> Bools:
        return instance.allows(giver, receiver) & ~among(encode(giver, receiver), known)

    if len(givers) * len(receivers) <= ALL_CANDIDATES:
        return distinct(encode(givers[:, None], receivers)[is_new(givers[:, None], receivers)])
    forward = _for_each(instance, givers, instance.to_give, receivers, is_new, rng)
    backward = _for_each(
        instance, receivers, instance.to_receive, givers, lambda r, g: is_new(g, r), rng
    )
    return distinct(forward, reverse(backward))


def _for_each(
    instance: Instance,
    nodes: Ints,
    needs: Ints,
    others: Ints,
    is_new: Callable[[Ints, Ints], Bools],
    rng: Rng,
) -> Ints:
    """Return a few edges from each of the nodes that has new neighbours among the others."""
    wanted = needs + SPARE_CANDIDATES
    found = [NO_EDGES]

    def guess(seekers: Ints, pool: Ints) -> Ints:
        stubs = np.repeat(seekers, wanted[seekers])
        guesses = rng.choice(pool, len(stubs))
        hits = is_new(stubs, guesses)
        found.append(encode(stubs, guesses)[hits])
        return seekers[~np.isin(seekers, stubs[hits])]

    unlucky = guess(guess(nodes, others), others)
    for seekers, pool in _outside_large_groups(instance, unlucky, others):
        for batch in instance.clock.batches(guess(seekers, pool), len(pool)):
            pool = rng.permutation(pool)
            hits = is_new(batch[:, None], pool)
            rows, columns = (hits & (hits.cumsum(axis=1) <= wanted[batch, None])).nonzero()
            found.append(encode(batch[rows], pool[columns]))
    return np.concatenate(found)


def _outside_large_groups(instance: Instance, nodes: Ints, others: Ints) -> list[tuple[Ints, Ints]]:
    """Split nodes by the groups that hold much of `others`, each part with what is left for it."""
    parts = [(nodes, others)] if len(nodes) else []
    for layer in instance.bans.layers:
        split = []
        for seekers, pool in parts:
            labels, sizes = np.unique(layer[pool], return_counts=True)
            for label in labels[(sizes > LARGE_GROUP_SHARE * len(pool)) & (labels >= 0)]:
                inside = layer[seekers] == label
                split.append((seekers[inside], pool[layer[pool] != label]))
                seekers = seekers[~inside]
            split.append((seekers, pool))
        parts = [(seekers, pool) for seekers, pool in split if len(seekers) and len(pool)]
    return parts


class Shortage(Impossible):
    """The givers with too few neighbours, and the receivers with too few: both minimum cuts."""

    def __init__(self, givers: Ints, receivers: Ints) -> None:
        self.givers, self.receivers = givers, receivers


def b_matching(instance: Instance, rng: Rng) -> Ints:
    """Return edges that use every stub. Raises Shortage, the proof that none do (Hall)."""
    n, excess = instance.n, np.concatenate([instance.to_give, -instance.to_receive])
    givers, receivers = np.flatnonzero(instance.to_give), np.flatnonzero(instance.to_receive)
    known = new_edges(instance, givers, receivers, NO_EDGES, rng)
    while True:
        edges = rng.permutation(known)
        used, near, far = _max_flow(*_arcs(edges, n), excess)
        if not near.any() and not far.any():
            return np.array(edges[used])
        stuck = Shortage(givers[near[givers]], receivers[far[n + receivers]])
        more = distinct(
            new_edges(instance, stuck.givers, receivers[~near[n + receivers]], known, rng),
            new_edges(instance, givers[~far[givers]], stuck.receivers, known, rng),
        )
        if not len(more):
            raise stuck
        known = distinct(known, more)


def oriented_b_matching(instance: Instance, rng: Rng) -> Ints | None:
    """Return edges that use every stub with no mutual pair, or None, which proves nothing.

    As in Petersen's 2-factor theorem: give each two-way edge one direction, so that every node is
    about as well supplied in both, and then match.
    """
    if (edges := instance.candidates(MAX_ORIENTED)) is None:
        return None
    n, two_way = instance.n, among(reverse(edges), edges)
    arcs = edges[two_way & (edges < reverse(edges))]
    place, (tails, heads) = rng.permutation(n), ends(arcs)
    arcs = np.where((place[heads] - place[tails]) % n <= n // 2, arcs, reverse(arcs))
    leaving, entering = degrees(np.concatenate([edges[~two_way], arcs]), n)
    surplus = (leaving - instance.to_give) - (entering - instance.to_receive)
    surplus[rng.permutation(np.flatnonzero(surplus % 2))[::2]] += 1  # Half round up, half down.
    turned, _, _ = _max_flow(*ends(arcs), surplus // 2)
    edges = rng.permutation(np.append(edges[~two_way], np.where(turned, reverse(arcs), arcs)))
    instance.clock.check()
    used, stuck, _ = _max_flow(*_arcs(edges, n), np.append(instance.to_give, -instance.to_receive))
    return None if stuck.any() else np.array(edges[used])


def closest_b_matching(
    instance: Instance, start: Ints, old: Ints, settled: Bools, rng: Rng
) -> Ints:
    """Return edges that use every stub, and drop the fewest `old` edges of `settled` givers.

    `start` is any such edges, and `old` a set of allowed ones.
    """
    n = instance.n
    givers, receivers = np.flatnonzero(instance.to_give), np.flatnonzero(instance.to_receive)
    known = distinct(start, old, new_edges(instance, givers, receivers, NO_EDGES, rng))
    while True:
        edges = rng.permutation(known)
        is_old = among(edges, old)
        costs = (settled[ends(edges)[0]] & ~is_old).astype(np.int64)
        used, prices = _min_cost_flow(instance, edges, costs, is_old)
        # An edge helps only if it reaches its receiver for less than the receiver's price.
        bids, asks = prices[givers] + settled[givers], prices[n + receivers]
        more = [
            new_edges(instance, givers[bids == bid], receivers[asks > bid], known, rng)
            for bid in np.unique(bids)
        ]
        if not any(map(len, more)):
            return np.array(edges[used])
        known = distinct(known, *more)


def _min_cost_flow(instance: Instance, edges: Ints, costs: Ints, used: Bools) -> tuple[Bools, Ints]:
    """Complete `used` edges of cost 0, by the primal-dual method. Return them with the duals.

    OR-Tools' own minimum-cost flow starts from nothing, and can be neither timed nor interrupted.
    """
    n, (givers, receivers) = instance.n, _arcs(edges, instance.n)
    while True:
        given, received = degrees(edges[used], n)
        excess = np.concatenate([instance.to_give - given, received - instance.to_receive])
        tails, heads = np.where(used, receivers, givers), np.where(used, givers, receivers)
        lengths = np.where(used, -costs, costs)
        # Paths start where there is excess. No path is as long as 4n, nor as short as -2n.
        prices = _distances(tails, heads, lengths, np.where(excess > 0, 0, 4 * n), instance.clock)
        if not excess.any():
            return used, prices
        shortest = np.flatnonzero(prices[tails] + lengths == prices[heads])
        used[shortest] ^= _max_flow(tails[shortest], heads[shortest], excess)[0]


def _distances(tails: Ints, heads: Ints, lengths: Ints, start: Ints, clock: Clock) -> Ints:
    """Lower `start`, in place, along every path (Bellman and Ford)."""
    while (better := start[tails] + lengths < start[heads]).any():
        clock.check()
        np.minimum.at(start, heads[better], start[tails[better]] + lengths[better])
    return start


def _arcs(edges: Ints, n: int) -> tuple[Ints, Ints]:
    givers, receivers = ends(edges)
    return givers, n + receivers


def _max_flow(tails: Ints, heads: Ints, excess: Ints) -> tuple[Bools, Bools, Bools]:
    """Send all the excess that can go along unit arcs to where it is negative.

    Return the arcs used, the vertices that leftover excess reaches, and those that reach a lack.
    """
    from ortools.graph.python import max_flow

    source, sink = len(excess), len(excess) + 1
    network, vertices = max_flow.SimpleMaxFlow(), np.arange(len(excess))
    arcs = network.add_arcs_with_capacity(tails, heads, np.ones_like(tails))
    network.add_arcs_with_capacity(
        np.where(excess > 0, source, vertices), np.where(excess > 0, vertices, sink), abs(excess)
    )
    network.add_arc_with_capacity(source, sink, 0)
    status = network.solve(source, sink)
    assert status == network.OPTIMAL, status
    near, far = np.zeros((2, len(excess) + 2), bool)
    near[network.get_source_side_min_cut()] = True
    far[network.get_sink_side_min_cut()] = True
    return network.flows(arcs) > 0, near[:source], far[:source]
