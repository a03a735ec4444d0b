"""The edges that are in every solution: by propagation, and by search for the rest."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from permsmith.assignment.edges import NO_EDGES, Ints, Rng, among, degrees, distinct, encode, ends
from permsmith.assignment.instance import Impossible, Instance, Stopped
from permsmith.assignment.search import find

MAX_PROPAGATED = 200_000  # Edges.
SYMMETRY_ROUNDS = 60


def propagated(instance: Instance) -> Instance:
    """Fix the edges of every node that has no choice, again and again. Raises Impossible."""
    edges = instance.candidates(MAX_PROPAGATED)
    while edges is not None and instance.size:
        (givers, receivers), (leaving, entering) = ends(edges), degrees(edges, instance.n)
        forced = (leaving <= instance.to_give)[givers]
        forced |= (entering <= instance.to_receive)[receivers]
        if not forced.any():
            break
        instance = instance.fixing(edges[forced])
        edges = instance.still_possible(edges[~forced])
    return instance


def forced_edges(instance: Instance, solution: Ints, rng: Rng) -> Ints:
    """Return the open edges of a solution that are proved, in the time allowed, to be in all."""
    forced = [NO_EDGES]
    with suppress(Stopped, ImportError):
        if not len(suspects := _unmoved_by_symmetry(instance, solution, rng)):
            return suspects
        instance = propagated(instance)
        obvious = among(suspects, instance.fixed)
        forced, suspects = [suspects[obvious]], suspects[~obvious]
        batches = [suspects]
        while batches:
            if not len(batch := np.intersect1d(batches.pop(), suspects)):
                continue
            try:
                stricter = replace(instance, bans=instance.bans.adding(batch))
                suspects = suspects[among(suspects, instance.edges(find(stricter, rng)))]
            except Impossible:
                if len(batch) == 1:
                    forced.append(batch)
                else:
                    batches.extend(np.array_split(batch, 2))
    return distinct(*forced)


def _unmoved_by_symmetry(instance: Instance, solution: Ints, rng: Rng) -> Ints:
    """Return the open edges that survive many tries at two like nodes trading places."""
    n, supply, demand = instance.n, instance.supply, instance.demand
    givers, receivers = ends(solution)
    suspect = ~among(solution, instance.fixed)
    pinned = (instance.to_give < supply) | (instance.to_receive < demand)
    pinned |= degrees(solution, n)[0] < supply  # The solution may leave out a slack giver.
    for _ in range(SYMMETRY_ROUNDS):
        if not suspect.any():
            break
        instance.clock.check()
        couples = rng.permutation(n)[: n // 2 * 2].reshape(2, -1)
        other = np.arange(n)
        other[couples] = couples[::-1]
        # Each trade is judged as if it were the only one.
        together = other[givers] == receivers
        as_giver = other[givers], np.where(together, givers, receivers)
        as_receiver = np.where(together, receivers, givers), other[receivers]
        stuck = pinned | (supply != supply[other]) | (demand != demand[other])
        stuck[givers[~instance.bans.allows(*as_giver)]] = True
        stuck[receivers[~instance.bans.allows(*as_receiver)]] = True
        trades = ~stuck & ~stuck[other]
        for mover, traded in ((givers, as_giver), (receivers, as_receiver)):
            # The edge is gone unless the trade turns another edge into it.
            moved = np.flatnonzero(suspect & trades[mover])
            suspect[moved] = among(encode(*traded)[moved], solution)
    return solution[suspect]
