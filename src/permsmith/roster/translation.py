"""Between a plan's names and the solvers' integers. Node i is the i-th person."""

from collections.abc import Iterable

import numpy as np

from permsmith.assignment.bans import Bans
from permsmith.assignment.clock import Clock
from permsmith.assignment.edges import Ints, from_pairs, to_pairs
from permsmith.assignment.instance import Instance
from permsmith.roster.model import Kind, Pair, Plan, Rule


def of_kind(plan: Plan, *kinds: Kind) -> list[Rule]:
    """Return the rules in force of these kinds."""
    return [rule for rule in plan.in_force if rule.kind in kinds]


def instance_of(plan: Plan, clock: Clock) -> Instance:
    """Return the plan for the solvers. Raises Impossible if the pins already break a rule."""
    groups = [[plan.places[name] for name in rule.people] for rule in of_kind(plan, "group")]
    bans = Bans(len(plan.people), groups, _edges_of_rules(plan, "never", "avoid"))
    each, fixed = np.full(bans.n, plan.each), _edges_of_rules(plan, "pin", "lock")
    return Instance(bans, each, each, clock, fixed, plan.ring, plan.mutual)


def edges_of(plan: Plan, pairs: Iterable[Pair]) -> Ints:
    """Return the set of edges for pairs of names."""
    return from_pairs([(plan.places[giver], plan.places[receiver]) for giver, receiver in pairs])


def pairs_of(plan: Plan, edges: Ints) -> list[Pair]:
    """Return the names at the ends of each edge."""
    return [(plan.names[giver], plan.names[receiver]) for giver, receiver in to_pairs(edges)]


def names_of(plan: Plan, nodes: Ints) -> list[str]:
    """Return the name of each node."""
    return [plan.names[node] for node in nodes.tolist()]


def _edges_of_rules(plan: Plan, *kinds: Kind) -> Ints:
    return edges_of(plan, ((rule.people[0], rule.people[1]) for rule in of_kind(plan, *kinds)))
