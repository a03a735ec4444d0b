"""Who takes part, and every rule with its source: all that a draw needs, and that is saved."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from permsmith._core.errors import InvalidInput
from permsmith.roster.limits import check_size
from permsmith.roster.names import Directory, key, shown, tidy
from permsmith.roster.rules import Pair, Rules, respelled, respelled_pairs
from permsmith.roster.translation import Clause, Kind, Question

# What people and course sites write for "none".
PLACEHOLDERS = frozenset(
    {
        "",
        "-",
        "--",
        "—",
        "?",
        "n/a",
        "#n/a",
        "none",
        "null",
        "no group",
        "no groups",
        "not in a group",
    }
)


class Person(NamedTuple):
    """A unique name, and the other cells of the person's row by heading."""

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

    def groups(self, column: str) -> list[str]:
        """Return the groups that a column puts the person in."""
        cell = self.columns.get(column, "")
        return [tidy(part) for part in re.split("[;\n]", cell) if key(part) not in PLACEHOLDERS]


class Avoided(NamedTuple):
    """The pairs of an earlier draw. They may name people who are not taking part."""

    source: str
    pairs: tuple[Pair, ...]


def directory(people: Sequence[Person]) -> Directory:
    """Return a directory that also knows addresses, IDs and the plain names of namesakes."""

    def aliases() -> Iterator[tuple[str, str]]:
        for person in people:
            plain = person.plain_name
            marks = [mark for mark in (person.email, person.id) if mark]
            spelled_out = [f"{plain} ({mark})" for mark in marks] + [f"{plain} <{person.email}>"]
            yield from ((alias, person.name) for alias in (plain, *marks, *spelled_out))

    return Directory([person.name for person in people], aliases())


@dataclass(frozen=True)
class Plan:
    """Rules are spelled as the people are. They may name those who sit out, and then lie idle."""

    people: tuple[Person, ...]
    rules: Rules
    sitting_out: tuple[Person, ...] = ()
    name_column: str | None = None
    group_columns: tuple[str, ...] = ()
    default_groups: bool = True  # Whether a column is a group by its heading alone.
    gives_to: tuple[Pair, ...] = ()
    not_to: tuple[Pair, ...] = ()
    avoid: tuple[Avoided, ...] = ()

    def __post_init__(self) -> None:
        check_size(len(self.people), self.rules.each)
        seen: dict[str, str] = {}
        for person in self.people + self.sitting_out:
            if (folded := key(person.name)) in seen:
                raise InvalidInput(
                    f"{shown(seen[folded])} and {shown(person.name)} are one name; "
                    "give each person a name of their own"
                )
            seen[folded] = person.name

    @cached_property
    def names(self) -> list[str]:
        """The names of those who take part."""
        return [person.name for person in self.people]

    @cached_property
    def places(self) -> dict[str, int]:
        """Each name's place in the list."""
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def question(self) -> Question:
        """The rules in force, for the solvers."""
        places = self.places
        clauses = []
        for kind, names, origin in self._sourced_rules():
            people = tuple(places[name] for name in names if name in places)
            if len(people) > 1:
                clauses.append(Clause(kind, people, origin))
        return Question(self.names, clauses, self.rules.each, self.rules.ring, self.rules.mutual)

    def _sourced_rules(self) -> Iterator[tuple[Kind, Iterable[str], str]]:
        yield from (("group", group, "") for group in self.rules.groups)
        for column in self.group_columns:
            members: dict[str, dict[str, None]] = {}
            for person in self.people:
                for group in person.groups(column):
                    members.setdefault(key(group), {})[person.name] = None
            yield from (("group", names, f"column {column}") for names in members.values())
        yield from (("pin", pair, "") for pair in self.rules.pins)
        yield from (("pin", pair, "column Gives to") for pair in self.gives_to)
        yield from (("never", pair, "") for pair in self.rules.never)
        yield from (("never", pair, "column Not to") for pair in self.not_to)
        by_key = {key(name): name for name in self.names} if self.avoid else {}
        for source, pairs in self.avoid:
            for pair in respelled_pairs(pairs, lambda name: by_key.get(key(name))):
                yield "avoid", pair, f"--avoid {source}"

    def with_people(
        self, people: Sequence[Person], sitting_out: Sequence[Person], names: Mapping[str, str]
    ) -> "Plan":
        """Return the plan for other people. `names` maps those who remain to their new names."""
        return replace(
            self,
            people=tuple(people),
            sitting_out=tuple(sitting_out),
            rules=respelled(self.rules, lambda name, _: names.get(name)),
            gives_to=respelled_pairs(self.gives_to, names.get),
            not_to=respelled_pairs(self.not_to, names.get),
            avoid=tuple(
                Avoided(source, respelled_pairs(pairs, lambda name: names.get(name, name)))
                for source, pairs in self.avoid
            ),
        )


def rules_of(question: Question) -> Rules:
    """Return a question's clauses as plain rules."""

    def named(*kinds: Kind) -> list[list[str]]:
        return [[question.names[i] for i in clause.people] for clause in question.of_kind(*kinds)]

    return Rules(
        groups=named("group"),
        pins=named("pin", "lock"),
        never=named("never", "avoid"),
        ring=question.ring,
        mutual=question.mutual,
        each=question.each,
    )
