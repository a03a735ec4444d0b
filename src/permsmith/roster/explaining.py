"""The message for impossible rules: the reason, the rules at fault, and a way out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from permsmith._core.errors import Infeasible, InvalidInput, option, plural
from permsmith._core.spelling import listing
from permsmith.assignment.edges import Rng
from permsmith.assignment.instance import Clock, Impossible, Stopped
from permsmith.roster.model import Kind, Person, Plan, Rule
from permsmith.roster.reasons import described, reason, unpoolable, without
from permsmith.roster.translation import Unpoolable, of_kind, pools_of

_SECONDS = 5.0  # For the reason, and again for the way out.
_MOST_SHOWN = 8
_FEWEST_TRIED, _MOST_TRIED, _PEOPLE_TRIED = 3, 200, 100_000  # Of single rules to drop.
_ALL: dict[Kind, str] = {
    "lock": "locks",
    "pin": "pins",
    "never": "never rules",
    "group": "groups",
    "pool": "pools",
}

_Changes = Iterator[tuple[str, Plan]]


def explained(
    plan: Plan, pool: Plan, rng: Rng, seconds: float, attempt: Callable[[Plan, Clock], object]
) -> Infeasible:
    """Explain a plan proved impossible in a pool. `attempt` finds and checks a draw for advice."""
    seconds = min(seconds, _SECONDS)
    try:
        # The rules as each pool has them, and the pool at fault first, where most advice fails.
        rules = tuple(rule for part in pools_of(plan) for rule in part.in_force)
        people = tuple(sorted(plan.people, key=lambda person: person.name not in pool.places))
        plan = replace(plan, people=people, rules=rules)
        text, blamed = reason(pool, rng, Clock(seconds))
        text = "".join(f"in {described(rule)}, " for rule in of_kind(pool, "pool")) + text
    except Unpoolable as error:
        text, blamed = unpoolable(error.rule)
    lines = [f"impossible: {text}."]
    if involved := _summary(blamed):
        lines += ["Rules involved:", *(f"  {line}" for line in involved)]
    clock = Clock(seconds)
    with suppress(Stopped):
        for advice, looser in _changes(plan, pool, blamed):
            allowed = Clock(clock.left() / 2)
            with suppress(Impossible, Stopped, ImportError):
                attempt(looser, allowed)
                lines.append(f"A draw exists if you {advice}.")
                break
    return Infeasible("\n".join(lines))


def _summary(rules: Sequence[Rule]) -> list[str]:
    avoided = Counter(rule.source for rule in rules if rule.kind == "avoid")
    lines = [f"{source} ({plural(count, 'pair')})" for source, count in avoided.items()]
    rest = sorted((r for r in rules if r.kind != "avoid"), key=lambda r: -len(r.people))
    lines += dict.fromkeys(map(described, rest[:_MOST_SHOWN]))
    if len(rest) > _MOST_SHOWN:
        lines.append(f"and {len(rest) - _MOST_SHOWN:,} more")
    return lines


def _changes(plan: Plan, pool: Plan, blamed: Sequence[Rule]) -> _Changes:
    """Yield changes to try, those that an organiser would miss least coming first."""
    yield from _less_history(plan)
    yield from _looser_settings(plan, pool, blamed)
    yield from _single_changes(plan, pool, blamed)
    yield from _sweeping_changes(plan)


def _less_history(plan: Plan) -> _Changes:
    avoided = of_kind(plan, "avoid")
    files = list(dict.fromkeys(rule.source for rule in avoided))
    for chosen in [[file] for file in files] + [files[:n] for n in range(2, len(files) + 1)]:
        yield f"drop {listing(chosen)}", without(plan, (r for r in avoided if r.source in chosen))


def _looser_settings(plan: Plan, pool: Plan, blamed: Sequence[Rule]) -> _Changes:
    for giver in dict.fromkeys(rule.people[0] for rule in blamed if rule.kind == "lock"):
        locks = (rule for rule in of_kind(plan, "lock") if rule.people[0] == giver)
        yield f"drop the lock on {giver}", without(plan, locks)
    if plan.ring:
        yield "drop the ring", replace(plan, ring=False)
    if not plan.mutual:
        yield "allow mutual pairs", replace(plan, mutual=True)
    if (fewer := min(plan.each, len(pool.receivers)) - 1) > 0:
        yield f"lower {option('each')} to {fewer:,}", replace(plan, each=fewer)


def _single_changes(plan: Plan, pool: Plan, blamed: Sequence[Rule]) -> _Changes:
    singles = [rule for rule in blamed if rule.kind in ("pin", "never", "group")]
    singles.sort(key=lambda rule: (rule.kind == "group", -len(rule.people)))
    singles = singles[: max(_FEWEST_TRIED, min(_MOST_TRIED, _PEOPLE_TRIED // len(plan.people)))]
    groups = [rule for rule in singles if rule.kind == "group"]
    for rule in singles[: len(singles) - len(groups)]:
        yield f"drop {described(rule)}", without(plan, [rule])
    if not plan.teams and len(pool.pools) < 2:
        yield from _more_people(plan, pool, groups)
    for rule in groups:
        yield f"drop {described(rule)}", without(plan, [rule])


def _more_people(plan: Plan, pool: Plan, groups: Sequence[Rule]) -> _Changes:
    """Try as many newcomers as it takes to match the largest group, or to make up the numbers."""
    n, spread = len(pool.people), plan.each * (1 if plan.mutual else 2)
    largest = max((len(group.people) for group in groups), default=1)
    if 0 < (count := max(2 * largest, largest + spread) - n) <= max(2, n // 4):
        stem = max((p.name for p in plan.everybody), key=len)  # Longer than any, so no clash.
        names = tuple(f"{stem}{i}" for i in range(count))
        home = of_kind(pool, "pool")
        rules = [r._replace(people=r.people + names) if r in home else r for r in plan.in_force]
        who = "one more person" if count == 1 else f"{count:,} more people"
        where = f"{' from outside the groups' if groups else ''}{' to that pool' if home else ''}"
        with suppress(InvalidInput):  # Past the limit on people.
            people = (*plan.people, *map(Person, names))
            yield f"add {who}{where}", replace(plan, people=people, rules=tuple(rules))


def _sweeping_changes(plan: Plan) -> _Changes:
    if plan.each > 2:
        yield f"lower {option('each')} to 1", replace(plan, each=1)
    rules = of_kind(plan, *_ALL)
    for source in dict.fromkeys(rule.source for rule in rules if rule.source):
        yield f"leave out {source}", without(plan, (r for r in rules if r.source == source))
    for kind, plural_name in _ALL.items():
        if rules := of_kind(plan, kind):
            yield f"drop all {plural_name}", without(plan, rules)
    if plan.ring and not plan.mutual:
        yield "drop the ring and allow mutual pairs", replace(plan, ring=False, mutual=True)
