"""Finds any solution, or proves that there is none, or that an edge is in all of them.

Local search comes first, then flows, then CP-SAT. Two certificates come before CP-SAT, which is
slow to prove that no ring or no orientation exists.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from permsmith.assignment import cpsat
from permsmith.assignment.counting import ALWAYS_COUNTED, by_counting
from permsmith.assignment.edges import NO_EDGES, Bools, Ints, Rng, among, degrees, distinct, ends
from permsmith.assignment.flows import b_matching, new_edges, oriented_b_matching
from permsmith.assignment.instance import Impossible, Instance, OutOfTime, Stopped, TooLarge

COUNTED_AT_ONCE = 6  # Stubs, below which counting beats local search.
FRESH_STARTS = 3
# With no mutual pairs, local search fails if the stubs are this share of all pairs of nodes.
SATURATED_SHARE, SATURATED_STUBS = 0.25, 1000
MAX_SEARCHED = 1_000_000  # Edges. A model past MAX_MODELLED is tried if no solution is known.
WORTH_SAMPLING = 1 / 3  # A larger sample of the edges saves too little.
SEARCH_EFFORT = 2.0  # In CP-SAT's deterministic seconds.
PATIENCE = 25  # Rounds without progress.
PROGRESS = 0.97  # The share of the faults that may be left for a round to count as progress.
MIN_SWAPS = 500  # Proposed in a round.
MAX_SCANNED = 50_000_000  # Pairs of nodes.
MAX_PROPAGATED = 200_000  # Edges.


def find_quickly(instance: Instance, rng: Rng) -> Ints | None:
    """Search without OR-Tools. Returns None if that settles nothing; raises Impossible."""
    if not instance.size:
        return np.arange(0)
    if instance.size <= COUNTED_AT_ONCE:
        return by_counting(instance, rng)
    if instance.largest_group[1] < 0:
        raise Impossible
    matching = repaired(instance, rng.permutation(instance.size), rng)
    if matching is None and instance.size <= ALWAYS_COUNTED:
        return by_counting(instance, rng)
    return matching


def find(instance: Instance, rng: Rng) -> Ints:
    """Return a valid matching. Raises Impossible or Stopped."""
    # Local search is slow to give up on a large instance that is close to a tournament.
    saturated = not instance.mutual and instance.size > max(
        SATURATED_STUBS, SATURATED_SHARE * instance.n**2
    )
    if not saturated and (matching := find_quickly(instance, rng)) is not None:
        return matching
    if low_degree_node(instance):
        raise Impossible
    for _ in range(FRESH_STARTS):
        if not instance.mutual and (edges := oriented_b_matching(instance, rng)) is not None:
            return instance.matching(edges)
        start = b_matching(instance, rng)
        if (matching := repaired(instance, instance.matching(start), rng)) is not None:
            return matching
    if closed_set(instance, rng) is not None:
        raise Impossible
    return instance.matching(_search_widening(instance, np.sort(start), rng))


def _search_widening(instance: Instance, known: Ints, rng: Rng) -> Ints:
    """Search a growing sample of the edges. Only a search of them all can prove anything."""
    givers, receivers = np.flatnonzero(instance.to_give), np.flatnonzero(instance.to_receive)
    everything = instance.candidates(cpsat.MAX_MODELLED)
    effort = SEARCH_EFFORT
    while True:
        more = new_edges(instance, givers, receivers, known, rng)
        known = distinct(known, more)
        if everything is not None and (
            effort > SEARCH_EFFORT or len(known) > WORTH_SAMPLING * len(everything)
        ):
            known, more = everything, NO_EDGES
        if len(known) > MAX_SEARCHED:
            raise TooLarge
        complete = not len(more)
        model = cpsat.Model(instance, known, rng).use_every_stub()
        edges, proved = model.solve(None if complete else effort)
        if edges is not None:
            return edges
        if complete:
            raise Impossible if proved else OutOfTime
        effort *= 2


def repaired(instance: Instance, start: Ints, rng: Rng) -> Ints | None:
    """Return a valid matching reached from `start`, or None, which proves nothing.

    Min-conflicts local search by swaps, then Karp's patching of cycles into a ring.
    """
    matching = start.copy()
    stages = (_clear_faults, _join_cycles) if instance.ring else (_clear_faults,)
    return matching if all(stage(instance, matching, rng) for stage in stages) else None


def _clear_faults(instance: Instance, matching: Ints, rng: Rng) -> bool:
    fewest, patience = instance.size + 1, PATIENCE
    while len(faulty := np.flatnonzero(instance.faults(matching))):
        if len(faulty) < PROGRESS * fewest:
            fewest, patience = len(faulty), PATIENCE
        elif not (patience := patience - 1):
            return False
        first, second, helps, cures = _swaps(instance, matching, faulty, rng)
        # Failing a cure, pass the fault on to somebody who may have more options.
        useful = cures if cures.any() else helps
        first, second = _disjoint(first[useful], second[useful], instance.size)
        matching[first], matching[second] = matching[second], matching[first]
    return True


def _join_cycles(instance: Instance, matching: Ints, rng: Rng) -> bool:
    """Two givers in different cycles who swap receivers join their cycles."""
    patience = PATIENCE
    while (labels := _cycle_labels(matching)).any():
        outside = np.flatnonzero(labels != np.bincount(labels).argmax())
        first, second, _, useful = _swaps(instance, matching, outside, rng)
        useful &= labels[first] != labels[second]
        if not useful.any() and not (patience := patience - 1):
            return False
        first, second = _disjoint(first[useful], second[useful], instance.size)
        # Each cycle joins one with a lower label, so no swap splits what another has joined.
        _, once = np.unique(np.maximum(labels[first], labels[second]), return_index=True)
        first, second = first[once], second[once]
        matching[first], matching[second] = matching[second], matching[first]
    return True


def _cycle_labels(matching: Ints) -> Ints:
    """Label each stub with the lowest stub in its cycle."""
    labels, jump = np.arange(len(matching)), matching
    for _ in range(len(matching).bit_length()):
        labels, jump = np.minimum(labels, labels[jump]), jump[jump]
    return labels


def _swaps(
    instance: Instance, matching: Ints, stubs: Ints, rng: Rng
) -> tuple[Ints, Ints, Bools, Bools]:
    """Give stubs random partners. Say if a stub may take its partner's receiver, and both may."""
    count = max(instance.size, MIN_SWAPS)
    couples = np.array([rng.choice(stubs, count), rng.integers(instance.size, size=count)])
    givers, receivers = instance.givers[couples], instance.receivers[matching[couples[::-1]]]
    allowed = instance.allows(givers, receivers) & (couples[0] != couples[1])
    if instance.can_clash:
        present = np.sort(instance.keys(instance.givers, instance.receivers[matching]))
        allowed &= ~among(instance.keys(givers, receivers), present)
    return couples[0], couples[1], allowed[0], allowed[0] & allowed[1]


def _disjoint(first: Ints, second: Ints, size: int) -> tuple[Ints, Ints]:
    """Keep the swaps that are the earliest to touch both of their stubs."""
    turns = np.arange(len(first))
    earliest = np.full(size, len(first))
    np.minimum.at(earliest, first, turns)
    np.minimum.at(earliest, second, turns)
    kept = (earliest[first] == turns) & (earliest[second] == turns)
    return first[kept], second[kept]


def closed_set(instance: Instance, rng: Rng) -> Ints | None:
    """Return some of a ring's paths that no edge leaves, if it is not strongly connected."""
    if not instance.ring or instance.size < 2:
        return None
    tails, heads = instance.givers, instance.receivers
    for forward in (True, False):
        reached = frontier = np.arange(instance.size) == 0
        while not reached.all():
            sources, targets = (frontier, ~reached) if forward else (~reached, frontier)
            edges = new_edges(instance, tails[sources], heads[targets], NO_EDGES, rng)
            fresh = np.isin(heads if forward else tails, ends(edges)[forward])
            if not fresh.any() and frontier is reached:
                return np.flatnonzero(reached == forward)
            # The edges are only a sample, so a dead end is confirmed from all that was reached.
            reached = reached | fresh
            frontier = fresh if fresh.any() else reached
    return None


def low_degree_node(instance: Instance) -> tuple[int, Ints] | None:
    """With no mutual pairs, return a node that has too few neighbours, and those."""
    n, bans, needs = instance.n, instance.bans, instance.supply + instance.demand
    if n < 3 or (instance.mutual and not instance.ring):
        return None
    barred = degrees(bans.edges, n)[0]
    for layer in bans.layers:
        barred += np.bincount(layer + n)[layer + n]
    suspects, nodes = np.flatnonzero(n - barred < needs), np.arange(n)
    for batch in instance.clock.batches(suspects[: MAX_SCANNED // n], n):
        linked = bans.allows(batch[:, None], nodes) | bans.allows(nodes, batch[:, None])
        for row in np.flatnonzero(linked.sum(axis=1) < needs[batch]):
            return int(batch[row]), np.flatnonzero(linked[row])
    return None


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
    forced, suspects = [NO_EDGES], solution[~among(solution, instance.fixed)]
    with suppress(Stopped, ImportError):
        # A few other solutions clear most edges. The rest are banned, to see what still works.
        while (other := find_quickly(instance, rng)) is not None:
            if (is_shared := among(suspects, instance.edges(other))).all():
                break
            if not len(suspects := suspects[is_shared]):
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
