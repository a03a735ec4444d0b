"""Finds what the cells say that no rule has taken up."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from permsmith.roster.headings import Role, is_about_taking_part, lists_people, suggests_a_rule
from permsmith.roster.model import Person, Plan
from permsmith.roster.names import key, listing, shown, words_in
from permsmith.roster.read.layout import Layout, looks_like_a_name
from permsmith.roster.read.mentions import NOBODY, Mentions
from permsmith.roster.read.roles import unused
from permsmith.roster.read.summary import flag

_NO = re.compile(r"(no|n|nope|false|0|nein|non|nee|nej|nie|nao|not|maybe|out|✗|❌)\b.*|[✗❌]")
_GONE = re.compile(
    r"\b(withdr[ae]wn?|dropped|declined|cancell?ed|inactive|terminated|left the|opt(ed|s)? out"
    r"|not (taking part|participating|playing|coming|attending|this year)|sit(s|ting) out)\b"
)
_TWO_PEOPLE = re.compile(r"\w\s+(and|und|et|och|\+)\s+\w|\w\s*&\s*\w|\w{2}\s*[/;|\t]\s*\w{2}")
_SUFFIX = re.compile(r",\s*(jr|sr|i{2,3}|iv|ph\.?d|m\.?d|esq)\.?$", re.IGNORECASE)
_TYPED_RULE = re.compile(
    r"\s[!=~]\s?\w|->|→|\w.*\b(not|never|except|can'?t|cannot|married|spouse|partner)\b"
)


def doubts(plan: Plan, layout: Layout) -> Iterator[str]:
    """Yield a warning for each name and column that may mean more than was made of it."""
    judge = _Judge(plan, layout)
    yield from judge.of_names()
    for heading in plan.columns.having(Role.GROUP):
        yield from judge.of_groups(heading)
    for heading in unused(plan, layout):
        column = layout.headings.index(heading)
        if column not in layout.chosen:
            yield from judge.of_unused(heading, layout.role(column))


class _Judge:
    def __init__(self, plan: Plan, layout: Layout) -> None:
        self.plan, self.layout = plan, layout

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.plan.everybody)

    def cells(self, heading: str) -> list[tuple[Person, str]]:
        return [(p, cell) for p in self.plan.people if (cell := p.columns.get(heading))]

    def of_names(self) -> Iterator[str]:
        # Letters, digits and single spaces alone raise no doubt, short of a word like "and".
        odd = [p for p in self.plan.people if p.name.count(" ") > 1 or not _is_plain(p.name)]
        typed = [shown(p.name) for p in odd if self._has_a_rule(p)]
        if typed:
            yield (
                f"rules seem to be typed after the names, and are read as part of them: "
                f"{listing(typed, 3)}. Put them in a column headed 'Not to' or 'Gives to'."
            )
        commas = [p for p in odd if "," in _SUFFIX.sub("", p.plain_name)]
        header = self.layout.header
        is_one_each = header and not lists_people(header.cell(self.layout.names[0]))
        # Under a heading such as "Name", a list may well write everybody as "Okafor, Ada".
        if is_one_each and 2 * len(commas) > len(self.plan.people):
            commas = [p for p in commas if p.plain_name.count(",") > 1]
        several = [p for p in commas if not p.email] + [
            p for p in odd if _TWO_PEOPLE.search(p.plain_name) or "@" in p.plain_name != p.email
        ]
        if several := [p for p in several if shown(p.name) not in typed[:100]]:
            names = list(dict.fromkeys(shown(person.name) for person in several))
            yield (
                f"a line may hold two people or more, but is read as one: {listing(names, 3)}. "
                "Give each person a row under the heading 'Name', and a 'Household' beside it."
            )

    def _has_a_rule(self, person: Person) -> bool:
        remark = re.search(r"[(\[:]|\s[-–—]\s", person.plain_name)
        if remark and remark.start():
            head, tail = person.name[: remark.start()], person.plain_name[remark.end() :]
            if self.mentions.other_than(person._replace(name=head), tail):
                return True
        return bool(_TYPED_RULE.search(person.plain_name))

    def of_groups(self, heading: str) -> Iterator[str]:
        members = defaultdict(set)
        for person in self.plan.everybody:
            for group in person.groups(heading):
                members[key(group)].add(person.name)
        # A household may be called after one of its members, but not after an outsider.
        matches = self.plan.directory.spelled
        for group, names in members.items():
            for part in filter(str.strip, re.split(",|&| and ", group)):
                other = matches(part)
                is_a_name = other in self.plan.places and len(other) > 1 and not other.isdigit()
                if is_a_name and other not in names:
                    yield (
                        f"column {shown(heading)} is read as groups, but names {other}, who "
                        f"is not in that group; if it names people to keep apart, give "
                        f"{flag(heading, Role.APART)}."
                    )
                    return
        if max(map(len, members.values()), default=0) < 2:
            yield (
                f"no two people share a value in {shown(heading)}, so it rules nothing out. If it "
                f"names partners, give {flag(heading, Role.APART)}."
            )

    def of_unused(self, heading: str, role: Role | None) -> Iterator[str]:
        cells, column = self.cells(heading), f"column {shown(heading)}"
        is_asked = is_about_taking_part(heading)
        values = {cell: key(cell) for cell in {cell for _, cell in cells}}
        refusals = {
            c for c, v in values.items() if _GONE.search(v) or (is_asked and _NO.fullmatch(v))
        }
        if out := [f"{p.name} ({shown(cell)})" for p, cell in cells if cell in refusals]:
            yield (
                f"{column} may say that somebody takes no part, but all are in the draw: "
                f"{listing(out, 5)}. Give --sit-out NAME, or {flag(heading, Role.IGNORE)}."
            )
        if role in (Role.ID, Role.SUBMITTED, Role.FIRST, Role.LAST):
            return
        wordy = {cell for cell, value in values.items() if value not in NOBODY}
        for person, cell in cells:
            if cell in wordy and (other := self.mentions.other_than(person, cell)):
                yield (
                    f"{column} names other people ({person.name}: {other}), but no rule was made "
                    f"of it. Give {flag(heading, Role.APART)} to keep them apart both ways, or "
                    "the role not-to, gives-to or ignore."
                )
                return
        filled = [cell for _, cell in cells if cell in wordy]
        is_unheaded = self.layout.header is not None and heading.startswith("Column ")
        if not filled:
            return
        if role in (Role.APART, Role.NOT_TO):
            yield (
                f"no rule was made of {column}, as no cell names anybody on the list. If people "
                f"with one value belong together, give {flag(heading, Role.GROUP)}."
            )
        elif (is_unheaded or lists_people(heading)) and self._are_newcomers(cells):
            yield (
                f"{column} may list more people, such as {shown(filled[0])}, who are not in the "
                f"draw. Give each a row of their own, or {flag(heading, Role.IGNORE)}."
            )
        elif self._may_be_groups(heading, role) and len(set(filled)) < len(filled):
            yield (
                f"no rule was made of {column}. If people with one value there must not draw each "
                f"other, give {flag(heading, Role.GROUP)}; else the role ignore."
            )

    def _are_newcomers(self, cells: list[tuple[Person, str]]) -> bool:
        fresh = [
            c for p, c in cells if looks_like_a_name(c) and words_in(c)[0] not in words_in(p.name)
        ]
        return 2 * len(set(fresh)) > len(cells)

    def _may_be_groups(self, heading: str, role: Role | None) -> bool:
        columns = self.plan.columns
        is_hinted = role is Role.GROUP or suggests_a_rule(heading)
        return is_hinted and columns.default_groups and not columns.having(Role.GROUP, Role.TEAM)


def _is_plain(name: str) -> bool:
    return name.replace(" ", "").isalnum()
