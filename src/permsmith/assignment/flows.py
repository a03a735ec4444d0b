"""Exact answers for all rules but the ring and no mutual pairs, from OR-Tools' network flows.

The network starts with a few pairs for each person. Pairs are added only where they could improve
the answer, and when there are none left to add, the answer holds for all pairs.
"""

from typing import NamedTuple

import numpy as np

from permsmith._core.extras import require_extra
from permsmith.assignment.bans import Bools, Ints, Rng, among, distinct
from permsmith.assignment.offers import offers
from permsmith.assignment.puzzle import Puzzle


class Shortage(NamedTuple):
    """People who need more partners than the rules leave them."""

    people: Ints
    giving: bool  # Whether they are short of receivers, rather than of givers.


def any_filling(puzzle: Puzzle, rng: Rng) -> Ints | Shortage:
    """Return the codes of pairs that fill every open slot, or the reason why none do."""
    require_extra("roster", "solving these rules")
    from ortools.graph.python import max_flow

    n = puzzle.n
    givers, receivers = np.flatnonzero(puzzle.to_give), np.flatnonzero(puzzle.to_receive)
    source, sink = 2 * n, 2 * n + 1
    known = offers(puzzle, givers, receivers, np.empty(0, np.int64), rng)
    while True:
        pairs = rng.permutation(known)
        network = max_flow.SimpleMaxFlow()
        arcs = network.add_arcs_with_capacity(pairs // n, n + pairs % n, np.ones_like(pairs))
        network.add_arcs_with_capacity(np.full_like(givers, source), givers, puzzle.to_give[givers])
        network.add_arcs_with_capacity(
            n + receivers, np.full_like(receivers, sink), puzzle.to_receive[receivers]
        )
        if network.solve(source, sink) != network.OPTIMAL:
            raise RuntimeError("OR-Tools could not solve a maximum flow")
        if network.optimal_flow() == puzzle.size:
            return np.array(pairs[network.flows(arcs) > 0])
        near, far = np.zeros((2, 2 * n + 2), bool)
        near[network.get_source_side_min_cut()] = True
        far[network.get_sink_side_min_cut()] = True
        stuck_givers, stuck_receivers = givers[near[givers]], receivers[far[n + receivers]]
        more = [
            offers(puzzle, stuck_givers, receivers[~near[n + receivers]], known, rng),
            offers(puzzle, givers[~far[givers]], stuck_receivers, known, rng),
        ]
        if not any(map(len, more)):
            if len(stuck_givers) <= len(stuck_receivers):
                return Shortage(stuck_givers, giving=True)
            return Shortage(stuck_receivers, giving=False)
        known = distinct(np.concatenate([known, *more]))


def closest_filling(puzzle: Puzzle, start: Ints, old: Ints, settled: Bools, rng: Rng) -> Ints:
    """Return a filling in which the fewest `settled` givers leave their pair in `old`.

    For one gift each. `start` is any filling; `old` is sorted, and holds allowed pairs only.
    """
    require_extra("roster", "amending under these rules")
    from ortools.graph.python import min_cost_flow

    n = puzzle.n
    givers, receivers = np.flatnonzero(puzzle.to_give), np.flatnonzero(puzzle.to_receive)
    known = distinct(np.concatenate([start, old]))
    while True:
        pairs = rng.permutation(known)
        tails, heads = pairs // n, n + pairs % n
        costs = (settled[tails] & ~among(pairs, old)).astype(np.int64)
        network = min_cost_flow.SimpleMinCostFlow()
        arcs = network.add_arcs_with_capacity_and_unit_cost(
            tails, heads, np.ones_like(pairs), costs
        )
        supplies = np.concatenate([puzzle.to_give, -puzzle.to_receive])
        network.set_nodes_supplies(np.arange(2 * n), supplies)
        if network.solve() != network.OPTIMAL:
            raise RuntimeError("OR-Tools could not solve a minimum-cost flow")
        used = network.flows(arcs) > 0
        prices = _prices(tails, heads, costs, used, 2 * n)
        # A pair helps only if it reaches its receiver for less than the receiver's price.
        bids = prices[givers] + settled[givers]
        more = [
            offers(puzzle, givers[bids == bid], receivers[prices[n + receivers] > bid], known, rng)
            for bid in np.unique(bids)
        ]
        if not any(map(len, more)):
            return np.array(pairs[used])
        known = distinct(np.concatenate([known, *more]))


def _prices(tails: Ints, heads: Ints, costs: Ints, used: Bools, nodes: int) -> Ints:
    """Return shortest distances in the residual network: duals, which OR-Tools keeps to itself."""
    tails, heads = np.where(used, heads, tails), np.where(used, tails, heads)
    costs = np.where(used, -costs, costs)
    prices = np.zeros(nodes, np.int64)
    while (better := prices[tails] + costs < prices[heads]).any():
        np.minimum.at(prices, heads[better], prices[tails[better]] + costs[better])
    return prices
