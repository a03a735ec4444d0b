"""Checks pairs against the rules as they were given. Shares no code with the solvers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from permsmith._core.errors import listing, plural
from permsmith.roster.model import SET_KINDS, Pair, Plan, Rule


def faults(plan: Plan, pairs: Sequence[Pair]) -> list[str]:
    """Return a sentence for each broken rule. Every name must be spelled as in the plan.

    Takes about linear time.
    """
    checker = _Checker(plan, pairs)
    return list(checker.strangers()) or list(checker.faults()) or list(checker.uneven_loads())


def checked(plan: Plan, pairs: Sequence[Pair]) -> tuple[Pair, ...]:
    """Return the pairs that a solver made, unless they are wrong."""
    if found := faults(plan, pairs):
        raise RuntimeError(f"a bug in permsmith made an invalid draw: {found[0]}")
    return tuple(pairs)


class _Checker:
    def __init__(self, plan: Plan, pairs: Sequence[Pair]) -> None:
        self.plan, self.made, self.present = plan, Counter(pairs), set(plan.names)
        self.teams: dict[str, list[str]] = {}
        self.pools: dict[int, list[str]] = {}
        self.pool_of: dict[str, int] = {}
        self.teams_of: dict[str, list[str]] = defaultdict(list)
        self.groups_of: dict[str, set[int]] = defaultdict(set)
        self.pinned: dict[Pair, Rule] = {}
        self.banned: dict[Pair, Rule] = {}
        self._read_sets()
        self._read_pairs()
        self.groups_in = {
            team: set[int]().union(*(self.groups_of[name] for name in members))
            for team, members in self.teams.items()
        }
        self.verb = "reviews" if self.teams else "gives to"

    def _read_sets(self) -> None:
        sets = (rule for rule in self.plan.rules if rule.kind in SET_KINDS)
        for number, rule in enumerate(sets):
            for name in filter(self.present.__contains__, rule.people):
                if rule.kind == "group":
                    self.groups_of[name].add(number)
                elif rule.kind == "team":
                    self.teams.setdefault(rule.label, []).append(name)
                    self.teams_of[name].append(rule.label)
                elif rule.kind == "pool":
                    self.pools.setdefault(number, []).append(name)
                    self.pool_of[name] = number

    def _read_pairs(self) -> None:
        for rule in self.plan.rules:
            if rule.kind not in SET_KINDS and (giver := rule.people[0]) in self.present:
                pairs_of_kind = self.pinned if rule.kind in ("pin", "lock") else self.banned
                is_receiver = (name := rule.people[1]) in (self.teams or self.present)
                for receiver in [name] if is_receiver else self.teams_of.get(name, []):
                    pairs_of_kind[giver, receiver] = rule

    def faults(self) -> Iterator[str]:
        yield from self._wrong_pairs()
        for giver, receiver in self.pinned:
            if (giver, receiver) not in self.made:
                verb = "review" if self.teams else "give to"
                yield f"{giver} is pinned to {receiver} but does not {verb} them"
        miscounts = list(self._miscounts())
        yield from miscounts
        if self.plan.ring and not miscounts:
            yield from self._short_rings()

    def strangers(self) -> Iterator[str]:
        receivers = self.teams or self.present
        absent = [giver for giver, _ in self.made if giver not in self.present]
        absent += [receiver for _, receiver in self.made if receiver not in receivers]
        for name in dict.fromkeys(absent):
            is_person = name in self.present
            yield f"{name} {'is not a team' if is_person else 'sits out'}, but is in a pair"

    def _wrong_pairs(self) -> Iterator[str]:
        for (giver, receiver), times in self.made.items():
            if giver == receiver and not self.teams:
                yield f"{giver} gives to themself"
                continue
            if times > 1:
                yield f"{giver} {self.verb} {receiver} {times} times"
            for objection in self._objections(giver, receiver):
                yield f"{giver} {self.verb} {receiver}, {objection}"
            if not self.plan.mutual and giver < receiver and (receiver, giver) in self.made:
                yield f"{giver} and {receiver} give to each other"

    def _objections(self, giver: str, receiver: str) -> Iterator[str]:
        groups = self.groups_of[giver]
        if not self.teams:
            if not groups.isdisjoint(self.groups_of[receiver]):
                yield "who is in the same group"
        elif receiver in self.teams_of[giver]:
            yield "their own team"
        elif not groups.isdisjoint(self.groups_in[receiver]):
            yield "which has a member of their group"
        if self.pools and self.pool_of[giver] != self._pool(receiver):
            yield "outside their pool"
        if (giver, receiver) in self.banned:
            yield "which a rule forbids"

    def _pool(self, receiver: str) -> int | None:
        return self.pool_of.get(self.teams[receiver][0] if self.teams else receiver)

    def _miscounts(self) -> Iterator[str]:
        each = self.plan.each
        for side, verb in enumerate(("reviews",) if self.teams else ("gives", "receives")):
            times = Counter(pair[side] for pair in self.made.elements())
            for person in self.plan.names:
                if times[person] != each:
                    count = plural(times[person], "team" if self.teams else "time")
                    yield f"{person} {verb} {count}, not {each}"

    def _short_rings(self) -> Iterator[str]:
        receiver_of = dict(self.made.keys())
        for people in self.pools.values() or [self.plan.names]:
            ring = [people[0]]
            while (following := receiver_of[ring[-1]]) != ring[0]:
                ring.append(following)
            if len(ring) < len(people):
                share = f"{len(ring):,} of {len(people):,} people"
                yield f"the ring through {listing(ring)} has only {share}"

    def uneven_loads(self) -> Iterator[str]:
        """Loads are as even as can be unless reviewers can pass a review on to a team two short.

        That is the optimality condition of a flow with convex costs. A team that a fuller one
        reaches need not be searched again, so each reviewer is looked at once.
        """
        if not self.teams:
            return
        load = Counter(team for _, team in self.made)
        free_to_move = defaultdict(list)
        # A lock lapses after its amendment, so it is no excuse.
        pins = {pair for pair, rule in self.pinned.items() if rule.kind == "pin"}
        for giver, team in self.made.keys() - pins:
            free_to_move[team].append(giver)
        unreached: dict[int | None, set[str]] = defaultdict(set)
        for team in self.teams:
            unreached[self._pool(team)].add(team)
        seen = set()
        for fullest in sorted(self.teams, key=lambda team: -load[team]):
            if fullest not in (others := unreached[self._pool(fullest)]):
                continue
            others.remove(fullest)
            reached = [fullest]
            for team in reached:
                for giver in (name for name in free_to_move[team] if name not in seen):
                    seen.add(giver)
                    onward = [other for other in others if self._may_take(giver, other)]
                    others.difference_update(onward)
                    reached += onward
            if load[emptiest := min(reached, key=lambda t: (load[t], t))] + 2 <= load[fullest]:
                yield (
                    f"{fullest} has {plural(load[fullest], 'review')} and {emptiest} has "
                    f"{load[emptiest]:,}, though the rules allow more even loads"
                )

    def _may_take(self, giver: str, team: str) -> bool:
        return (giver, team) not in self.made and not any(self._objections(giver, team))
