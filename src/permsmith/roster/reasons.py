"""The message for rules that are proved impossible: the reason, the rules at fault, a way out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from permsmith._core.errors import Infeasible, InvalidInput, listing, option, plural, shown
from permsmith.assignment.edges import Rng
from permsmith.assignment.flows import Shortage, b_matching
from permsmith.assignment.instance import Clock, Impossible, Instance, Stopped
from permsmith.assignment.search import closed_set, find, low_degree_node
from permsmith.roster.checker import checked
from permsmith.roster.model import SET_KINDS, Kind, Person, Plan, Rule
from permsmith.roster.translation import Translation, Unpoolable, pools_of

_SECONDS = 5.0  # For the reason, and again for the way out.
_MAX_SHOWN = 8
_MIN_TRIED, _MAX_TRIED, _PEOPLE_TRIED = 3, 200, 100_000  # Of single rules to drop.
_ALL: dict[Kind, str] = {
    "lock": "locks",
    "pin": "pins",
    "never": "never rules",
    "group": "groups",
    "pool": "pools",
}

_Changes = Iterator[tuple[str, Plan]]
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_MAX_CELLS = 30_000_000


def explained(plan: Plan, pool: Plan, rng: Rng, seconds: float) -> Infeasible:
    """Explain a plan that is proved impossible in a pool."""
    seconds = min(seconds, _SECONDS)
    try:
        # The rules as each pool has them, and the pool at fault first, where most advice fails.
        rules = tuple(rule for part in pools_of(plan) for rule in part.in_force)
        people = tuple(sorted(plan.people, key=lambda person: person.name not in pool.places))
        plan = replace(plan, people=people, rules=rules)
        text, blamed = _reason(pool, rng, Clock(seconds))
        text = "".join(f"in {_described(rule)}, " for rule in pool.of_kind("pool")) + text
    except Unpoolable as error:
        why = "cannot hold: everybody draws inside their own pool"
        why = "has no team to review" if error.rule.kind == "pool" else why
        text, blamed = f"{_described(error.rule)} {why}", [error.rule]
    lines = [f"impossible: {text}."]
    if involved := _summary(blamed):
        lines += ["Rules involved:", *(f"  {line}" for line in involved)]
    clock = Clock(seconds)
    with suppress(Stopped):
        for advice, looser in _changes(plan, pool, blamed):
            allowed = Clock(clock.left() / 2)
            with suppress(Stopped, ImportError):
                if _is_possible(looser, rng, allowed):
                    lines.append(f"A draw exists if you {advice}.")
                    break
    return Infeasible("\n".join(lines))


def _is_possible(plan: Plan, rng: Rng, clock: Clock) -> bool:
    """Say whether a draw exists. One that is found must pass the checker."""
    with suppress(Impossible):
        pairs = []
        for pool in map(Translation, pools_of(plan)):
            instance = pool.instance(rng, clock)
            pairs += pool.pairs(instance.edges(find(instance, rng)))
        return bool(checked(plan, pairs))
    return False


def _summary(rules: Sequence[Rule]) -> list[str]:
    avoided = Counter(rule.source for rule in rules if rule.kind == "avoid")
    lines = [f"{source} ({plural(count, 'pair')})" for source, count in avoided.items()]
    rest = sorted((r for r in rules if r.kind != "avoid"), key=lambda r: -len(r.people))
    lines += dict.fromkeys(map(_described, rest[:_MAX_SHOWN]))
    if len(rest) > _MAX_SHOWN:
        lines.append(f"and {len(rest) - _MAX_SHOWN:,} more")
    return lines


def _changes(plan: Plan, pool: Plan, blamed: Sequence[Rule]) -> _Changes:
    """Yield changes to try, those that an organiser would miss least coming first."""
    avoided = plan.of_kind("avoid")
    files = list(dict.fromkeys(rule.source for rule in avoided))
    for chosen in [[file] for file in files] + [files[:n] for n in range(2, len(files) + 1)]:
        yield f"drop {listing(chosen)}", _without(plan, (r for r in avoided if r.source in chosen))
    for giver in dict.fromkeys(rule.people[0] for rule in blamed if rule.kind == "lock"):
        locks = (rule for rule in plan.of_kind("lock") if rule.people[0] == giver)
        yield f"drop the lock on {giver}", _without(plan, locks)
    if plan.ring:
        yield "drop the ring", replace(plan, ring=False)
    if not plan.mutual:
        yield "allow mutual pairs", replace(plan, mutual=True)
    if (fewer := min(plan.each, len(pool.receivers)) - 1) > 0:
        yield f"lower {option('each')} to {fewer:,}", replace(plan, each=fewer)
    singles = [rule for rule in blamed if rule.kind in ("pin", "never", "group")]
    singles.sort(key=lambda rule: (rule.kind == "group", -len(rule.people)))
    singles = singles[: max(_MIN_TRIED, min(_MAX_TRIED, _PEOPLE_TRIED // len(plan.people)))]
    groups = [rule for rule in singles if rule.kind == "group"]
    for rule in singles[: len(singles) - len(groups)]:
        yield f"drop {_described(rule)}", _without(plan, [rule])
    if not plan.teams and len(pool.pools) < 2:
        yield from _more_people(plan, pool, groups)
    for rule in groups:
        yield f"drop {_described(rule)}", _without(plan, [rule])
    if plan.each > 2:
        yield f"lower {option('each')} to 1", replace(plan, each=1)
    rules = plan.of_kind(*_ALL)
    for source in dict.fromkeys(rule.source for rule in rules if rule.source):
        yield f"leave out {source}", _without(plan, (r for r in rules if r.source == source))
    for kind, plural_name in _ALL.items():
        if rules := plan.of_kind(kind):
            yield f"drop all {plural_name}", _without(plan, rules)
    if plan.ring and not plan.mutual:
        yield "drop the ring and allow mutual pairs", replace(plan, ring=False, mutual=True)


def _more_people(plan: Plan, pool: Plan, groups: Sequence[Rule]) -> _Changes:
    """Try as many newcomers as it takes to match the largest group, or to make up the numbers."""
    n, spread = len(pool.people), plan.each * (1 if plan.mutual else 2)
    largest = max((len(group.people) for group in groups), default=1)
    if 0 < (count := max(2 * largest, largest + spread) - n) <= max(2, n // 4):
        stem = max((p.name for p in plan.everybody), key=len)  # Longer than any, so no clash.
        names = tuple(f"{stem}{i}" for i in range(count))
        home = pool.of_kind("pool")
        rules = [r._replace(people=r.people + names) if r in home else r for r in plan.in_force]
        who = "one more person" if count == 1 else f"{count:,} more people"
        where = f"{' from outside the groups' if groups else ''}{' to that pool' if home else ''}"
        with suppress(InvalidInput):  # Past the limit on people.
            people = (*plan.people, *map(Person, names))
            yield f"add {who}{where}", replace(plan, people=people, rules=tuple(rules))


class Reason(NamedTuple):
    """A sentence, and the rules that play a part in it."""

    text: str
    rules: Sequence[Rule] = ()


def _reason(plan: Plan, rng: Rng, clock: Clock) -> Reason:
    """Return the plainest reason that holds."""
    pool = Translation(plan)
    if plan.teams:
        with suppress(Stopped):
            return _clashing_pins(pool) or _few_teams(pool, clock) or _uneven(plan, rng, clock)
        return Reason(f"{listing(plan.names)} cannot all review {_counted(plan.each, 'team')}")
    if found := _too_few(plan) or _clashing_pins(pool) or _short_loop(plan):
        return found
    instance = pool.instance(rng, clock)
    for certificate in (_shortage, _closed_circle, _lonely):
        with suppress(Stopped, ImportError):
            if found := certificate(pool, instance, rng):
                return found
    return _conflict(plan, rng, clock)


def _described(rule: Rule) -> str:
    """Return a rule as a noun phrase. A lock does not give away its receiver."""
    source = rule.source and f" ({rule.source})"
    if rule.kind == "team":
        return f"the rule that no member reviews {rule.label}{source}"
    if rule.kind == "pool" and rule.label:
        return f"the pool {shown(rule.label)}{source}"
    if rule.kind in SET_KINDS:
        return f"the {rule.kind} of {listing(rule.people)}{source}"
    giver, receiver = rule.people
    if rule.kind == "lock":
        return f"the lock on {giver}"
    if rule.kind == "pin":
        return f"the pin from {giver} to {receiver}{source}"
    return f"the rule that {giver} never draws {receiver}{source}"


def _without(plan: Plan, rules: Iterable[Rule]) -> Plan:
    """Return the plan with some of the rules in force dropped."""
    dropped = set(rules)
    return replace(plan, rules=tuple(rule for rule in plan.in_force if rule not in dropped))


def _counted(number: int, noun: str) -> str:
    text = plural(number, noun)
    return text.replace(str(number), _NUMBERS[number]) if number < len(_NUMBERS) else text


def _too_few(plan: Plan) -> Reason | None:
    if len(plan.people) == 1:
        return Reason(f"{plan.names[0]} is the only person, and nobody draws themself")
    needed = plan.each + 1 if plan.mutual else 2 * plan.each + 1
    if len(plan.people) >= needed:
        return None
    rule = f"{_counted(plan.each, 'receiver')} each{'' if plan.mutual else ' with no mutual pair'}"
    return Reason(
        f"drawing {rule} takes at least {needed:,} people, and there are only {listing(plan.names)}"
    )


def _clashing_pins(pool: Translation) -> Reason | None:
    plan = pool.plan
    pins = {pool.pairs_meant(rule)[0]: rule for rule in plan.of_kind("pin", "lock")}
    allowed = pool.bans.allows(*np.array(list(pins), int).reshape(-1, 2).T)
    by_node: dict[tuple[str, int], list[Rule]] = defaultdict(list)
    verbs = ["review"] if plan.teams else ["give", "receive"]
    for ((giver, receiver), pin), is_allowed in zip(pins.items(), allowed, strict=True):
        this = _described(pin)
        if giver == receiver:
            return Reason(f"{this} cannot hold: nobody gives to themself", [pin])
        if not is_allowed:
            bans, sets = plan.of_kind("never", "avoid"), plan.of_kind("team", "group")
            against = [ban for ban in bans if (giver, receiver) in pool.pairs_meant(ban)]
            against += [group for group in sets if {giver, receiver} <= {*pool.nodes(group)}]
            return Reason(f"{this} contradicts {_described(against[0])}", [pin, *against])
        if not plan.mutual and (back := pins.get((receiver, giver))):
            both = f"{this} and {_described(back)}"
            return Reason(f"{both} contradict the rule against mutual pairs", [pin, back])
        for verb, node in zip(verbs, (giver, receiver), strict=False):
            (same := by_node[verb, node]).append(pin)
            if len(same) > plan.each:
                times = f"{_counted(len(same), 'time')}, not {_counted(plan.each, 'time')}"
                return Reason(f"{pool.names[node]} would have to {verb} {times}", same)
    return None


def _few_teams(pool: Translation, clock: Clock) -> Reason | None:
    """Teams take any load, so a review can fail only for somebody with too few to choose from."""
    plan = pool.plan
    people, teams = np.split(np.arange(len(pool.names)), [len(plan.people)])
    for batch in clock.batches(people, len(teams)):
        table = pool.bans.allows(batch[:, None], teams)
        for row in table[table.sum(axis=1) < plan.each]:
            alike, left = pool.named(batch[(table == row).all(axis=1)]), pool.named(teams[row])
            whom = f"only {listing(left)}" if left else "no team"
            duty = f"but must review {_counted(plan.each, 'team')}"
            blamed = [r for r in _blame(plan, alike, left) if r.kind not in ("pin", "lock")]
            return Reason(f"{listing(alike)} can review {whom}, {duty}", blamed)
    return None


def _uneven(plan: Plan, rng: Rng, clock: Clock) -> Reason:
    locks = _irreducible(plan, plan.of_kind("lock"), rng, clock)
    givers = listing(list(dict.fromkeys(lock.people[0] for lock in locks)))
    return Reason(
        f"with {givers} locked, the teams' loads cannot be as even as the rules allow", locks
    )


def _short_loop(plan: Plan) -> Reason | None:
    onward = {pin.people[0]: pin for pin in plan.of_kind("lock", "pin") if plan.ring}
    while onward:
        start, pin = onward.popitem()
        path = [pin]
        while path[-1].people[1] in onward:
            path.append(onward.pop(path[-1].people[1]))
        if path[-1].people[1] == start and len(path) < len(plan.people):
            people = listing(sorted((pin.people[0] for pin in path), key=plan.places.__getitem__))
            return Reason(
                f"{people} must form a circle of their own, so a single ring is impossible", path
            )
    return None


def _shortage(pool: Translation, instance: Instance, rng: Rng) -> Reason | None:
    """Hall's condition fails."""
    plan, (group, spare) = pool.plan, instance.largest_group
    needy, giving = np.flatnonzero(group & (instance.to_give > 0)), True
    if spare >= 0:
        try:
            b_matching(instance, rng)
            return None
        except Shortage as stuck:
            giving = len(stuck.givers) <= len(stuck.receivers)
            needy = stuck.givers if giving else stuck.receivers
    way = 1 if giving else -1
    needs, room = (instance.to_give, instance.to_receive)[::way]
    others = np.flatnonzero((room > 0) & ~(group & (spare < 0)))
    links = np.full(len(others), len(needy))
    # Past this size the sentence stays true, but may name partners whom other rules bar too.
    if spare >= 0 or len(needy) * len(others) <= _MAX_CELLS:
        links[:] = 0
        for batch in instance.clock.batches(needy, len(others)):
            links += instance.allows(*(batch[:, None], others)[::way]).sum(axis=0)
    people, partners = pool.named(needy), pool.named(others[links > 0])
    if plan.each == 1:
        own, other = ("giver", "receiver")[::way]
        sizes = f"{_counted(len(people), own)}, {_counted(len(partners), other)}"
    else:
        most = int(np.minimum(links, room[others]).sum())
        sizes = f"{_counted(int(needs[needy].sum()), 'pair')} needed, at most {most:,} possible"
    verb, preposition = ("give", "to") if giving else ("receive", "from")
    whom = (
        f"only {preposition} {listing(partners)}: {sizes}" if partners else f"{preposition} nobody"
    )
    blamed = _blame(plan, people, partners if plan.each == 1 else [], way)
    is_pinned = any(rule.kind in ("pin", "lock") for rule in blamed)
    proviso = "apart from the fixed pairs, " if is_pinned else ""
    return Reason(f"{proviso}{listing(people)} can {verb} {whom}", blamed)


def _blame(plan: Plan, people: Iterable[str], partners: Iterable[str], way: int = 1) -> list[Rule]:
    """Return the rules that keep `people` from giving, or receiving, beyond `partners`."""
    inside, reachable = set(people), set(partners)

    def is_guilty(rule: Rule) -> bool:
        if rule.kind in SET_KINDS:
            return not inside.isdisjoint(rule.people) and not reachable.issuperset(rule.people)
        own, other = rule.people[::way]
        return other not in reachable and (own in inside or rule.kind in ("pin", "lock"))

    return [rule for rule in plan.in_force if rule.kind != "pool" and is_guilty(rule)]


def _closed_circle(pool: Translation, instance: Instance, rng: Rng) -> Reason | None:
    if (paths := closed_set(instance, rng)) is None:
        return None
    plan = pool.plan
    pinned_to = {pin.people[0]: pin.people[1] for pin in plan.of_kind("pin", "lock")}
    circle = pool.named(instance.receivers[paths])
    for person in circle:
        if person in pinned_to:
            circle.append(pinned_to[person])
    circle.sort(key=plan.places.__getitem__)
    text = f"{listing(circle)} can give only to each other, so a single ring is impossible"
    return Reason(text, _blame(plan, circle, circle))


def _lonely(pool: Translation, instance: Instance, _: Rng) -> Reason | None:
    if (found := low_degree_node(instance)) is None or not len(found[1]):
        return None
    plan, person, partners = pool.plan, pool.names[found[0]], pool.named(found[1])
    rule = "in a ring" if plan.ring else "with no mutual pairs"
    text = (
        f"{person} can give to or receive from only {listing(partners)}, "
        f"and {rule} that takes {2 * plan.each:,} different people"
    )
    blamed = _blame(plan, [person], partners)
    return Reason(text, [rule for rule in blamed if rule.kind not in ("pin", "lock")])


def _conflict(plan: Plan, rng: Rng, clock: Clock) -> Reason:
    blamed = _irreducible(plan, [r for r in plan.in_force if r.kind != "pool"], rng, clock)
    goal = "form one ring" if plan.ring else f"draw {_counted(plan.each, 'receiver')} each"
    if not plan.ring and not plan.mutual:
        goal += " without two of them drawing each other"
    return Reason(f"a full search shows that {listing(plan.names)} cannot {goal}", blamed)


def _irreducible(plan: Plan, rules: list[Rule], rng: Rng, clock: Clock) -> list[Rule]:
    """Return these rules less each that the proof can do without, as far as time allows."""
    batches = [rules]
    with suppress(Stopped, ImportError):
        while batches:
            clock.left()
            looser = _without(plan, batch := batches.pop())
            if not _is_possible(looser, rng, clock):
                plan = looser
            elif len(batch) > 1:
                batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
    needed = set(plan.in_force)
    return [rule for rule in rules if rule in needed]
