"""Reading people and their rules from the files that organisers bring."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from permsmith._core.doubts import Accept, Doubt, settle
from permsmith._core.errors import InvalidInput, listing, option, shown
from permsmith._core.spelling import commonest, key
from permsmith.roster.headings import Role
from permsmith.roster.model import Pair, Plan, sets_in_cells
from permsmith.roster.read.columns import clean_cells, column_rules, first_roles, later_roles
from permsmith.roster.read.doubts import inspect
from permsmith.roster.read.exports import revised
from permsmith.roster.read.layout import Layout, find_layout
from permsmith.roster.read.pairs import PairFile, bans_in
from permsmith.roster.read.people import find_people
from permsmith.roster.read.summary import Summary
from permsmith.roster.revision import Revision
from permsmith.roster.rules import Rules, names_in, rules_of
from permsmith.tables import File

_Export = tuple[Plan, Revision]  # The plan that a new export was read for, and its effect.


class People:
    """The people in a file, with their cells and the rules that came with them.

    `read_people` and `Draw.read_export` make one, and it never changes. Iterating gives the names
    of those who take part, and `len` their number.
    """

    __module__ = "permsmith.roster"

    def __init__(self, plan: Plan, layout: Layout, export: _Export | None = None) -> None:
        self._plan, self._layout, self._export = plan, layout, export

    def __repr__(self) -> str:
        return f"<People: {listing(self._plan.names, 3)}>"

    def __iter__(self) -> Iterator[str]:
        return iter(self._plan.names)

    def __len__(self) -> int:
        return len(self._plan.people)

    @cached_property
    def rules(self) -> Rules:
        """The rules that the files gave."""
        return rules_of(self._plan)

    @property
    def notes(self) -> list[str]:
        """The lines of the summary: how the file was understood, and what was not used."""
        return list(self._layout.summary.notes)

    @property
    def warnings(self) -> list[Doubt]:
        """The doubts that were accepted."""
        return list(self._layout.summary.doubts)

    def find(self, text: str, place: str = "name") -> str:
        """Return the name of the person or team that `text` means, as the list spells it.

        `text` is a name in any letter case, an address or an ID. If it means nobody, or several
        people, the message of the InvalidInput begins with `place`.

        >>> import io
        >>> read_people(io.BytesIO(b"Ada <ada@example.org>\\nBen\\n")).find("ada@example.org")
        'Ada'
        """
        return self._plan.receiver_directory.find(text, place)

    def read_pairs(
        self, file: File, *, encoding: str | None = None, accept: Accept = ()
    ) -> tuple[list[Pair], list[str], list[Doubt]]:
        """Return a file's pairs among these people, the notes on it and the accepted doubts.

        The file holds a table, lines such as "Ada -> Ben" or a saved draw. A name that is not on
        the list is InvalidInput. `encoding` and `accept` are as for `read_people`.

        >>> import io
        >>> read_people(io.BytesIO(b"Ada\\nBen\\n")).read_pairs(io.BytesIO(b"ada -> ben\\n"))
        ([('Ada', 'Ben')], [], [])
        """
        pairs = PairFile(file, "verify", self._plan, encoding, summary := Summary()).exact_pairs()
        return pairs, summary.notes, list(settle(summary.doubts, accept))


def read_people(
    file: File,
    *,
    name: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    groups: Iterable[str] | None = None,
    review: str | None = None,
    within: str | None = None,
    sit_out: Iterable[str] = (),
    avoid: Iterable[File] = (),
    apart: Iterable[File] = (),
    accept: Accept = (),
) -> People:
    """Read the people in a CSV file, a workbook or a plain list, for `draw` or `verify`.

    Nothing is printed, so look at the `notes` of the result. A column is given by its heading, in
    any letter case, or by its number from 1, as a string.

    Args:
        file: A path or a binary file.
        name: The column of names. "First+Last" joins two. By default the headings decide.
        sheet: The sheet of a workbook. By default it is the first with known headings.
        encoding: The encoding of a text file, such as "cp1252". By default it is detected.
        columns: The role of each of some columns: "name", "email", "id", "group", "apart",
            "not-to", "gives-to", "wishes" or "ignore".
        groups: The columns in which people with the same value do not give to each other. By
            default they are those with a heading such as Household. An empty list means none.
        review: A column of teams. Everybody then gets teams to review, and never their own.
        within: A column of pools. Everybody draws among those with the same value.
        sit_out: The people on the list who take no part. "COLUMN=VALUE" is all with that cell.
        avoid: Files of pairs that must not be repeated, such as earlier draws, oldest first.
        apart: Files of pairs in which neither gives to the other.
        accept: The kinds of doubt in which to go on as guessed, or "all".

    Raises:
        Ambiguous: A wrong guess would do harm. Its `doubts` are all the open ones.
        InvalidInput: A file cannot be understood or is too large, or an argument names a column
            or a person that is not there.
        ImportError: The file is a workbook, and the `roster` extra is not installed.
        OSError: A file cannot be opened.

    Examples:
        >>> import io
        >>> people = read_people(io.BytesIO(b"Name,Spouse\\nAda,Ben\\nBen,\\nCy,\\nDi,\\n"))
        >>> list(people), people.rules.never, people.warnings
        (['Ada', 'Ben', 'Cy', 'Di'], (('Ada', 'Ben'), ('Ben', 'Ada')), [])
    """
    sets = [(text, Role.GROUP) for text in names_in(() if groups is None else groups, "groups")]
    sets += [(str(t), role) for t, role in ((review, Role.TEAM), (within, Role.POOL)) if t]
    layout = find_layout(file, sheet, encoding, name, columns, None, [text for text, _ in sets])
    find_people(layout)
    roles = first_roles(layout, name, sets, default_groups=groups is None)
    clean_cells(layout, roles)
    plan = _without(Plan(tuple(p for _, p in layout.listed), columns=roles), sit_out, layout)
    plan = plan.with_rules(sets_in_cells(plan.everybody, roles))
    plan = plan.with_rules(column_rules(plan, layout))
    inspect(plan, layout)
    plan = plan.with_rules(bans_in(avoid, "avoid", plan, encoding, layout.summary))
    plan = plan.with_rules(bans_in(apart, "apart", plan, encoding, layout.summary))
    settle(layout.summary.doubts, accept)
    return People(plan, layout)


def _without(plan: Plan, sit_out: Iterable[str], layout: Layout) -> Plan:
    """Let the people sit out who are named, or who have a cell given as COLUMN=VALUE."""
    idle = set()
    for text in names_in(sit_out, place := option("sit_out")):
        if "=" not in text or plan.directory.matches(text):
            idle.add(plan.directory.find(text, place))
            continue
        column, value = layout.find(text.partition("=")[0].strip()), text.partition("=")[2]
        cells = {row.number: row.cell(column) for row in layout.rows}
        found = {person.name for row, person in layout.listed if key(cells[row]) == key(value)}
        if not found:
            values = commonest(Counter(cells[row] for row, _ in layout.listed))
            raise InvalidInput(f"{place}: nobody has {shown(text)}; the column has {values}")
        idle |= found
    people = tuple(person for person in plan.people if person.name not in idle)
    resting = tuple(person for person in plan.people if person.name in idle)
    return replace(plan, people=people, sitting_out=plan.sitting_out + resting) if idle else plan


def read_export(
    plan: Plan, layout: Layout, name: str | None, sit_out: Iterable[str], accept: Accept
) -> People:
    """Read a new export of a plan's people."""
    find_people(layout)
    roles = later_roles(layout, name, plan)
    clean_cells(layout, roles, plan.everybody)
    revision = revised(plan, layout, roles)
    after = _without(revision.plan, sit_out, layout)
    inspect(after, layout)
    settle(layout.summary.doubts, accept)
    return People(after, layout, (plan, revision._replace(plan=after)))


def preview_of(people: People) -> dict[str, Any]:
    """Return what each column and each row was taken for, as plain data."""
    plan, layout = people._plan, people._layout
    roles = {**plan.columns.chosen, **plan.columns.roles}
    roles |= {layout.headings[column]: Role.EMAIL for column in layout.addresses}
    roles |= {layout.headings[column]: Role.NAME for column in layout.names}
    return {
        "columns": {h: roles[h].value if h in roles else "" for h in layout.headings},
        "people": [
            {"row": row, "name": p.name, "email": p.email, "takes_part": p.name in plan.places}
            for row, p in layout.listed
        ],
        "skipped": [skip._asdict() for skip in sorted(layout.skips)],
        "cells": {row.number: row.cells for row in layout.rows},
    }


def revision_of(export: People, plan: Plan) -> Revision:
    """Return what a new export does to the plan that it was read for."""
    if export._export is None or export._export[0] != plan:
        raise InvalidInput("people must be a file, or the result of this draw's read_export")
    return export._export[1]
