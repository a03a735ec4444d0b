"""The rules of a draw, as a program gives them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from permsmith._core.errors import InvalidInput, option, plural, shown
from permsmith._core.spelling import key
from permsmith.families.arguments import bounded, truth_value
from permsmith.roster.model import MAX_PEOPLE, SET_KINDS, Pair, Plan, Rule, team_names
from permsmith.roster.names import checked_name


class _Teams(Mapping[str, tuple[str, ...]]):
    """A mapping that cannot change, and so can be hashed."""

    def __init__(self, teams: dict[str, tuple[str, ...]]) -> None:
        self._teams = teams

    def __getitem__(self, team: str) -> tuple[str, ...]:
        return self._teams[team]

    def __iter__(self) -> Iterator[str]:
        return iter(self._teams)

    def __len__(self) -> int:
        return len(self._teams)

    def __hash__(self) -> int:
        return hash(frozenset(self._teams.items()))

    def __repr__(self) -> str:
        return repr(self._teams)


@dataclass(frozen=True, init=False)
class Rules:
    """What a draw must obey. It never changes, and has each argument as an attribute.

    Nobody ever gives to themself, or twice to the same person. Names match whatever their letter
    case, spacing and Unicode form.

    Args:
        groups: Lists of names. Nobody gives to a member of their own group. Groups may overlap.
        pins: The (giver, receiver) pairs that must occur.
        never: The (giver, receiver) pairs that must not occur. The reverse pair stays allowed.
        apart: The pairs in which neither gives to the other.
        ring: Whether the pairs must form one single circle. Then `each` must be 1.
        mutual: Whether two people may give to each other.
        each: How many times everybody gives, and receives.
        teams: The members of each team, by its name. This makes the draw a review: everybody
            gets `each` teams other than their own, and the teams get reviews as evenly as the
            rules allow. A rule's receiver is then a team, or a person who stands for their team.
        pools: Lists of names. Everybody is in one pool, and draws inside it. With `ring`, each
            pool is one circle.
    """

    __module__ = "permsmith.roster"

    groups: tuple[tuple[str, ...], ...]
    pins: tuple[Pair, ...]
    never: tuple[Pair, ...]
    ring: bool
    mutual: bool
    each: int
    teams: Mapping[str, tuple[str, ...]] = _Teams({})
    pools: tuple[tuple[str, ...], ...] = ()
    apart: tuple[Pair, ...] = ()

    def __init__(
        self,
        *,
        groups: Iterable[Iterable[str]] = (),
        pins: Iterable[Iterable[str]] = (),
        never: Iterable[Iterable[str]] = (),
        ring: bool = False,
        mutual: bool = True,
        each: int = 1,
        teams: Mapping[str, Iterable[str]] | None = None,
        pools: Iterable[Iterable[str]] = (),
        apart: Iterable[Iterable[str]] = (),
    ) -> None:
        checked = {
            "groups": _sets_in(groups, "groups"),
            "pins": pairs_in(pins, "pins"),
            "never": pairs_in(never, "never"),
            "ring": truth_value(ring, "ring"),
            "mutual": truth_value(mutual, "mutual"),
            "each": bounded(each, "each", 1, MAX_PEOPLE),
            "teams": _teams_in({} if teams is None else teams),
            "pools": _sets_in(pools, "pools"),
            "apart": pairs_in(apart, "apart"),
        }
        if ring and each != 1:
            raise InvalidInput(
                f"in a ring everybody gives once; drop {option('ring')} or {option('each')}"
            )
        vars(self).update(checked)


def planned(plan: Plan, given: Rules) -> Plan:
    """Add rules that may spell names in any way to a plan."""
    for kind, sets in (("team", given.teams), ("pool", given.pools)):
        if sets and any(rule.kind == kind for rule in plan.rules):
            raise InvalidInput(f"{kind}s are given both in the people file and in the rules")
    both_ways = [*given.apart, *((b, a) for a, b in given.apart)]
    by_place = {
        "teams": [Rule("team", members, label=team) for team, members in given.teams.items()],
        "pools": [Rule("pool", pool) for pool in given.pools],
        "groups": [Rule("group", group) for group in given.groups],
        option("pins", "--pin"): [Rule("pin", pair) for pair in given.pins],
        option("never"): [Rule("never", pair) for pair in given.never],
        option("apart"): [Rule("never", pair) for pair in both_ways],
    }
    rules = tuple(dict.fromkeys([*plan.rules, *spelled(plan, by_place)]))
    return replace(plan, rules=rules, each=given.each, ring=given.ring, mutual=given.mutual)


def spelled(plan: Plan, by_place: Mapping[str, list[Rule]]) -> Iterator[Rule]:
    """Yield new rules with names as the plan spells them. An error begins with the rule's place."""
    people = plan.directory
    receivers = people.behind(team_names(chain(plan.rules, *by_place.values())))
    for place, rules in by_place.items():
        for rule in rules:
            if rule.kind in SET_KINDS:
                names = tuple(dict.fromkeys(people.find(name, place) for name in rule.people))
            elif rule.source:
                names = people.spelled(rule.people[0]), receivers.spelled(rule.people[1])
            else:
                names = people.find(rule.people[0], place), receivers.find(rule.people[1], place)
            if len(names) > 1 or rule.kind != "group":
                yield rule if names == rule.people else rule._replace(people=names)


def rules_of(plan: Plan) -> Rules:
    """Return the rules in force, without their sources."""
    return Rules(
        groups=[rule.people for rule in plan.of_kind("group")],
        pins=[rule.people for rule in plan.of_kind("pin")],
        never=[rule.people for rule in plan.of_kind("never", "avoid")],
        ring=plan.ring,
        mutual=plan.mutual,
        each=plan.each,
        teams=plan.teams,
        pools=plan.pools,
    )


def names_in(value: object, place: str) -> tuple[str, ...]:
    """Check that `value` is a collection of names."""
    if getattr(value, "ndim", 1) > 1:  # A data frame would give its headings.
        raise InvalidInput(f"{place} is a table; give one column of names")
    items = tuple(islice(_items(value, place), MAX_PEOPLE + 1))
    if len(items) > MAX_PEOPLE:
        raise InvalidInput(f"{place}: more than {MAX_PEOPLE:,} people, which is the limit")
    if isinstance(value, set | frozenset):  # Their order varies between runs.
        items = tuple(sorted(items, key=str))
    return tuple(checked_name(name, place) for name in items)


def pairs_in(value: object, place: str) -> tuple[Pair, ...]:
    """Check that `value` holds (giver, receiver) pairs, or maps givers to receivers."""
    pairs = []
    items: Iterable[Any] = value.items() if isinstance(value, Mapping) else _items(value, place)
    for i, item in enumerate(items):
        if type(item) in (tuple, list) and len(item) == 2:  # The usual case, and much the quickest.
            at = f"{place}[{i}]"
            pairs.append((checked_name(item[0], at), checked_name(item[1], at)))
            continue
        names = names_in(item, f"{place}[{i}]")
        if len(names) != 2 or isinstance(item, set | frozenset):
            found = f"a {type(item).__name__} of {plural(len(names), 'name')}"
            raise InvalidInput(f"{place}[{i}] is {found}; give (giver, receiver)")
        pairs.append((names[0], names[1]))
    return tuple(sorted(pairs) if isinstance(value, set | frozenset) else pairs)


def _sets_in(value: object, place: str) -> tuple[tuple[str, ...], ...]:
    if isinstance(value, Mapping):
        raise InvalidInput(f"{place} is a mapping; give its values, a list of names for each")
    return tuple(names_in(item, f"{place}[{i}]") for i, item in enumerate(_items(value, place)))


def _teams_in(value: object) -> _Teams:
    if not isinstance(value, Mapping):
        raise InvalidInput(
            f"teams must be a dict from team name to members, not {type(value).__name__}"
        )
    teams, seen = {}, dict[str, str]()
    for name, members in value.items():
        team = checked_name(name, "teams")
        if (other := seen.setdefault(key(team), team)) != team:
            raise InvalidInput(f"teams: {shown(other)} and {shown(team)} count as the same name")
        teams[team] = names_in(members, f"teams[{shown(team)}]")
        if not teams[team]:
            raise InvalidInput(f"teams: {shown(team)} has no members; give it some, or drop it")
    return _Teams(teams)


def _items(value: object, place: str) -> Iterable[object]:
    if isinstance(value, str):
        raise InvalidInput(f"{place} is the single string {shown(value)}; give a list")
    if not isinstance(value, Iterable):
        raise InvalidInput(f"{place} must be a list, not {type(value).__name__}")
    return value
