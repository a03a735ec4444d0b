"""Who takes part, and one list of rules with their sources: all that a draw needs and saves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Literal, NamedTuple, get_args

from permsmith._core.errors import InvalidInput, listing, option, shown
from permsmith._core.spelling import key, tidy
from permsmith.assignment.sampling import Fairness
from permsmith.roster.headings import Role
from permsmith.roster.names import PLACEHOLDERS, Directory
from permsmith.tables import MIB

Pair = tuple[str, str]
Kind = Literal["team", "pool", "group", "pin", "never", "avoid", "lock"]
# The rules that hold for a set of members, by the role of the column that makes them.
SETS: dict[Role, Kind] = {Role.TEAM: "team", Role.POOL: "pool", Role.GROUP: "group"}
SET_KINDS = frozenset(SETS.values())
_ORDER = {kind: place for place, kind in enumerate(get_args(Kind))}
MAX_PEOPLE = 100_000
MAX_PAIRS = 1_000_000
MAX_DRAW_BYTES = 256 * MIB


class Person(NamedTuple):
    """A unique name, the person's own address, and the other cells of their row by heading."""

    name: str
    email: str = ""
    id: str = ""
    columns: Mapping[str, str] = {}

    @property
    def plain_name(self) -> str:
        """The name without the address or ID that tells it from a namesake's."""
        for mark in (self.email, self.id):
            if mark and self.name.endswith(f" ({mark})"):
                return self.name.removesuffix(f" ({mark})")
        return self.name

    def groups(self, column: str) -> tuple[str, ...]:
        """Return the groups, teams or pools that a column puts the person in."""
        return _labels(self.columns.get(column, ""))


@lru_cache(maxsize=1 << 14)
def _labels(cell: str) -> tuple[str, ...]:
    parts = cell.replace("\n", ";").split(";")
    return tuple(tidy(part) for part in parts if key(part) not in PLACEHOLDERS)


class Rule(NamedTuple):
    """A set of members, or one (giver, receiver) pair, and the column or file that it is from.

    A rule lies idle for those who sit out. A pair with a source may also name somebody who is
    not on the list, and holds if they join.
    """

    kind: Kind
    people: tuple[str, ...]
    column: str = ""
    file: str = ""
    label: str = ""  # The name of a set.

    @property
    def source(self) -> str:
        """Where the rule is from, for a message. Empty for a flag or a rule given in Python."""
        if self.file:
            given = option("avoid") if self.kind == "avoid" else option("apart", "--apart-file")
            return f"{given} {self.file}"
        return self.column and f"column {self.column}"


class Columns(NamedTuple):
    """How the people file was read, so that a new export is read alike."""

    roles: Mapping[str, Role] = {}  # The columns that gave rules or wish lists.
    chosen: Mapping[str, Role] = {}  # By --column.
    name: str | None = None  # By --name.
    default_groups: bool = True  # Whether a column is a group by its heading alone.

    def having(self, *roles: Role) -> list[str]:
        """Return the headings with these roles."""
        return [heading for heading, role in self.roles.items() if role in roles]


def directory(people: Sequence[Person]) -> Directory:
    """Return a directory that also knows addresses, IDs and the plain names of namesakes."""
    return Directory([person.name for person in people], partial(_aliases, people))


def _aliases(people: Sequence[Person]) -> Iterator[tuple[str, str]]:
    for person in people:
        plain = person.plain_name
        marks = [mark for mark in (person.email, person.id) if mark]
        spelled_out = [f"{plain} ({mark})" for mark in marks] + [f"{plain} <{person.email}>"]
        yield from ((alias, person.name) for alias in (plain, *marks, *spelled_out))


def distinct(people: Sequence[Person]) -> tuple[Person, ...]:
    """Check that no two people have one name."""
    seen: dict[str, str] = {}
    for person in people:
        if (folded := key(person.name)) in seen:
            raise InvalidInput(
                f"{shown(seen[folded])} and {shown(person.name)} count as the same name; "
                "give each person a different name"
            )
        seen[folded] = person.name
    return tuple(people)


def sets_in_cells(people: Sequence[Person], columns: Columns) -> Iterator[Rule]:
    """Yield the groups, teams and pools that the people's cells make."""
    for column in columns.having(*SETS):
        kind = SETS[columns.roles[column]]
        labels: dict[str, str] = {}
        spelled: dict[str, str] = {}
        members: dict[str, dict[str, None]] = defaultdict(dict)
        for person in people:
            for label in person.groups(column):
                if label not in spelled:
                    spelled[label] = labels.setdefault(key(label), label)
                members[spelled[label]][person.name] = None
        for label, names in members.items():
            if len(names) > 1 or kind != "group":
                yield Rule(kind, tuple(names), column, label=label)


def by_giver(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    """Return each giver's receivers, which are none for a stranger."""
    drawn = defaultdict(list)
    for giver, receiver in pairs:
        drawn[giver].append(receiver)
    return drawn


def team_names(rules: Iterable[Rule]) -> list[str]:
    """Return the names of the teams that these rules make."""
    return [rule.label for rule in rules if rule.kind == "team"]


@dataclass(frozen=True)
class Plan:
    """People and rules. Names are `distinct`, and the rules spell them as people and teams do."""

    people: tuple[Person, ...]
    rules: tuple[Rule, ...] = ()
    each: int = 1
    ring: bool = False
    mutual: bool = True
    sitting_out: tuple[Person, ...] = ()
    columns: Columns = field(default_factory=Columns)

    def __post_init__(self) -> None:
        # One order, however they were gathered: by kind, and "avoid" stays oldest first.
        rules = sorted(self.rules, key=lambda rule: 2 * _ORDER[rule.kind] + bool(rule.column))
        object.__setattr__(self, "rules", tuple(rules))
        self._check_size()
        kinds = {rule.kind for rule in rules}
        if "pool" in kinds:
            self._check_pools()
        if "team" in kinds:
            self._check_review()

    @property
    def everybody(self) -> tuple[Person, ...]:
        """Those who take part, then those who sit out."""
        return self.people + self.sitting_out

    @cached_property
    def names(self) -> list[str]:
        """The names of those who take part."""
        return [person.name for person in self.people]

    @cached_property
    def places(self) -> dict[str, int]:
        """Each name's place among those who take part."""
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def teams(self) -> dict[str, tuple[str, ...]]:
        """The members who take part, by team. Empty unless the draw is a review."""
        return {rule.label: rule.people for rule in self._sets("team")}

    @cached_property
    def pools(self) -> list[tuple[str, ...]]:
        """The members who take part, by pool. If there is any pool, everybody is in just one."""
        return [rule.people for rule in self._sets("pool")]

    @property
    def receivers(self) -> list[str]:
        """The teams of a review, or else the people."""
        return list(self.teams) or self.names

    def meant(self, name: str) -> Sequence[str]:
        """Return the receivers that a rule means by `name`: in a review, a person's teams."""
        if not self.teams:
            return [name] if name in self.places else []
        return [name] if name in self.teams else self.teams_of.get(name, [])

    @cached_property
    def in_force(self) -> list[Rule]:
        """The rules, cut down to those who take part."""
        sets = [rule for kind in SETS.values() for rule in self._sets(kind)]
        pairs = (rule for rule in self.rules if rule.kind not in SET_KINDS)
        return [
            *(rule for rule in sets if len(rule.people) > 1 or rule.kind != "group"),
            *(r for r in pairs if r.people[0] in self.places and self.meant(r.people[1])),
        ]

    def of_kind(self, *kinds: Kind) -> list[Rule]:
        """Return the rules in force of these kinds."""
        return [rule for rule in self.in_force if rule.kind in kinds]

    @cached_property
    def directory(self) -> Directory:
        """Finds everybody on the list."""
        return directory(self.everybody)

    @cached_property
    def receiver_directory(self) -> Directory:
        """Finds what a rule may name as a receiver: a team first, else a person."""
        return self.directory.behind(team_names(self.rules))

    @cached_property
    def headings(self) -> list[str]:
        """The headings under which somebody has a cell."""
        return list(dict.fromkeys(h for person in self.everybody for h in person.columns))

    def giver(self, text: str, place: str) -> str:
        """Return the name that a user means by `text`, of somebody who takes part."""
        if (name := self.directory.find(text, place)) not in self.places:
            raise InvalidInput(
                f"{place}: {name} takes no part in this draw; name somebody who does"
            )
        return name

    def heading(self, text: str) -> str:
        """Return the heading that a user means by `text`."""
        for heading in self.headings:
            if key(heading) == key(text):
                return heading
        known = listing([shown(heading) for heading in self.headings], 40) or "only names"
        raise InvalidInput(f"the draw has no column {shown(text)} with a value; it has {known}")

    def cell(self, receiver: str, heading: str) -> str:
        """Return a receiver's cell. A team's holds its members' different cells, a line each."""
        members = self.teams[receiver] if self.teams else [receiver]
        cells = (self.people[self.places[name]].columns.get(heading) for name in members)
        return "\n".join(dict.fromkeys(filter(None, cells)))

    def with_rules(self, rules: Iterable[Rule]) -> "Plan":
        """Return the plan with more rules."""
        more = tuple(rules)
        return replace(self, rules=tuple(dict.fromkeys(self.rules + more))) if more else self

    def _sets(self, kind: Kind) -> Iterator[Rule]:
        for rule in self.rules:
            if rule.kind == kind and (kept := tuple(n for n in rule.people if n in self.places)):
                yield rule if len(kept) == len(rule.people) else rule._replace(people=kept)

    @cached_property
    def teams_of(self) -> dict[str, list[str]]:
        """The teams of each person."""
        teams_of = defaultdict(list)
        for team, members in self.teams.items():
            for member in members:
                teams_of[member].append(team)
        return teams_of

    def _check_size(self) -> None:
        people, each = len(self.people), self.each
        if not people:
            raise InvalidInput("there are no people; a draw needs at least two")
        if people > MAX_PEOPLE:
            raise InvalidInput(f"there are more than {MAX_PEOPLE:,} people, which is the limit")
        if each < people and people * each > MAX_PAIRS:
            raise InvalidInput(
                f"{people:,} people who give {each:,} times each make {people * each:,} pairs; "
                f"the limit is {MAX_PAIRS:,}"
            )

    def _check_pools(self) -> None:
        pools_of = defaultdict(list)
        for number, pool in enumerate(self.pools):
            for member in pool:
                pools_of[member].append(number)
        for problem, names in (
            ("no pool", [name for name in self.names if not pools_of[name]]),
            ("more than one pool", [name for name in self.names if len(pools_of[name]) > 1]),
        ):
            if names:
                raise InvalidInput(
                    f"everybody draws inside their own pool, but there is {problem} for "
                    f"{listing(names)}; give each of them one pool, or let them sit out"
                )
        for team, members in self.teams.items():
            if apart := [name for name in members if pools_of[name] != pools_of[members[0]]]:
                raise InvalidInput(
                    f"team {shown(team)} is in more than one pool, since {members[0]} and "
                    f"{apart[0]} are in different ones; keep each team in one pool"
                )

    def _check_review(self) -> None:
        if not self.teams:
            raise InvalidInput("nobody who takes part is in a team, so there is nothing to review")
        if self.ring or not self.mutual:
            what = "a ring" if self.ring else "a rule against mutual pairs"
            raise InvalidInput(
                f"{what} has no meaning in a review of teams, because teams do not review; remove "
                "that rule"
            )
        for rule in self.rules:
            if rule.kind == "pin" and self.places.keys() >= set(rule.people):
                giver, receiver = rule.people
                if len(teams := self.meant(receiver)) != 1:
                    raise InvalidInput(
                        f"{giver} is pinned to {receiver}, who is in "
                        f"{listing(teams) or 'no team'}; in a review, pin {giver} to a team"
                    )


class Lineage(NamedTuple):
    """What a draw shares with its amendments. See lineage.py."""

    origin: str = ""  # Random. Before release 1.2, empty or a digest of the first pairs.
    amendments: int = 0
    stems: Mapping[str, str] = {}  # Who has a contested file name; "" if its holder has left.
    marks: tuple[str, ...] = ()  # Random, one for each amendment since release 1.3.
    joiners: tuple[str, ...] = ()  # Who joined in any amendment.
    folders: tuple[str, ...] = ()  # Where a record of its mail may be; "" for an unknown place.


class Record(NamedTuple):
    """A plan, the pairs drawn for it, and what the latest amendment did."""

    plan: Plan
    pairs: tuple[Pair, ...]
    fairness: Fairness
    changed: tuple[str, ...] = ()
    fewest_proved: bool = True
    joined: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    edited: tuple[tuple[str, str], ...] = ()  # Receiver and heading, which is "" for a new name.
    lineage: Lineage = Lineage()
