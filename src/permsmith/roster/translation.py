"""Between a plan's names and the solvers' integers.

Each pool is an instance of its own. Its nodes are its people in order and then, in a review, its
teams. A team is a group of nodes: the members, who only give, and the team, which only receives.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np

from permsmith.assignment.balancing import balanced
from permsmith.assignment.edges import Bans, Ints, Rng, from_pairs, to_pairs
from permsmith.assignment.instance import Clock, Impossible, Instance
from permsmith.roster.model import SET_KINDS, Kind, Pair, Person, Plan, Rule


class Unpoolable(Impossible):
    """A pin or lock leads out of its pool, or a review has a pool with no team."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule


def pools_of(plan: Plan) -> list[Plan]:
    """Return a plan for each pool, with the rules that matter there. Raises Unpoolable."""
    if not plan.pools:
        return [plan]
    pool_of = {name: number for number, pool in enumerate(plan.pools) for name in pool}
    receiver_pool = {team: pool_of[members[0]] for team, members in plan.teams.items()} or pool_of
    served, home = set(receiver_pool.values()), pool_of.__getitem__
    people: dict[int, list[Person]] = defaultdict(list)
    rules: dict[int, list[Rule]] = defaultdict(list)
    for person in plan.people:
        people[pool_of[person.name]].append(person)
    for rule in plan.in_force:
        number = pool_of[rule.people[0]]
        if rule.kind == "pool" and number not in served:
            raise Unpoolable(rule)
        if rule.kind in SET_KINDS:
            for number, names in groupby(sorted(rule.people, key=home), home):
                rules[number].append(rule._replace(people=tuple(names)))
        elif receiver_pool[plan.meant(rule.people[1])[0]] == number:
            rules[number].append(rule)
        elif rule.kind in ("pin", "lock"):
            raise Unpoolable(rule)
    return [
        replace(plan, people=tuple(members), rules=tuple(rules[number]), sitting_out=())
        for number, members in people.items()
    ]


class Translation:
    """The nodes and edges of a plan that has one pool at most."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.names = plan, [*plan.names, *plan.teams]
        teams = enumerate(plan.teams, len(plan.people))
        self.receivers = {team: node for node, team in teams} or plan.places

    @cached_property
    def bans(self) -> Bans:
        """What groups, teams and one-way rules forbid."""
        groups = map(self.nodes, self.plan.of_kind("group", "team"))
        return Bans(len(self.names), groups, self._edges_of_kind("never", "avoid"))

    def instance(self, rng: Rng, clock: Clock) -> Instance:
        """Return the plan for the solvers. May raise Impossible or Stopped."""
        plan, nodes = self.plan, np.arange(len(self.names))
        supply = np.where(nodes < len(plan.people), plan.each, 0)
        if not plan.teams:
            fixed = self._edges_of_kind("pin", "lock")
            return Instance(self.bans, supply, supply, clock, fixed, plan.ring, plan.mutual)
        # A lock lapses after its amendment, so it is no excuse for uneven loads.
        even = balanced(
            self.bans, supply, nodes[supply == 0], self._edges_of_kind("pin"), rng, clock
        )
        return even.fixing(self._edges_of_kind("lock"))

    def nodes(self, rule: Rule) -> list[int]:
        """Return the nodes that a group or team keeps apart."""
        nodes = [self.plan.places[name] for name in rule.people]
        if rule.kind == "team":
            nodes.append(self.receivers[rule.label])
        elif self.plan.teams:
            nodes += {self.receivers[t] for name in rule.people for t in self.plan.teams_of[name]}
        return nodes

    def pairs_meant(self, rule: Rule) -> list[tuple[int, int]]:
        """Return the giver's node with that of each receiver whom a one-way rule means."""
        giver = self.plan.places[rule.people[0]]
        return [(giver, self.receivers[name]) for name in self.plan.meant(rule.people[1])]

    def edges(self, drawn: Mapping[str, Iterable[str]]) -> Ints:
        """Return the set of edges for each giver's receivers, as far as both are in this pool."""
        nodes = self.receivers
        givers = enumerate(self.plan.names)
        return from_pairs([(a, nodes[b]) for a, name in givers for b in drawn[name] if b in nodes])

    def pairs(self, edges: Ints) -> list[Pair]:
        """Return the names at the ends of each edge that a person gives along."""
        names, people = self.names, len(self.plan.people)
        return [(names[a], names[b]) for a, b in to_pairs(edges) if a < people]

    def named(self, nodes: Ints) -> list[str]:
        """Return the name of each node."""
        return [self.names[node] for node in nodes.tolist()]

    def _edges_of_kind(self, *kinds: Kind) -> Ints:
        rules = self.plan.of_kind(*kinds)
        return from_pairs([pair for rule in rules for pair in self.pairs_meant(rule)])
