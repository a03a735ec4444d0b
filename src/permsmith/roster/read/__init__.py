"""Reading people and their rules from the files that organisers bring."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from permsmith._core.doubts import Accept, Doubt, settle
from permsmith._core.errors import InvalidInput, option
from permsmith._core.spelling import commonest, key, listing, shown
from permsmith.roster import headings
from permsmith.roster.headings import CHOICES, Role
from permsmith.roster.model import MAX_DRAW_BYTES, MAX_PEOPLE, Pair, Plan, sets_in_cells
from permsmith.roster.read import exports
from permsmith.roster.read.columns import (
    column_rules,
    of_first_list,
    of_new_export,
    with_plain_cells,
)
from permsmith.roster.read.doubts import Inspection
from permsmith.roster.read.layout import Layout, find_layout
from permsmith.roster.read.pairs import pairs_in_file, rules_in
from permsmith.roster.read.people import people_in, too_many
from permsmith.roster.read.shape import tables_in
from permsmith.roster.read.summary import Summary, understood
from permsmith.roster.revision import Revision
from permsmith.roster.rules import Rules, names_in, rules_of
from permsmith.tables import MAX_BYTES, File, read_file
from permsmith.tables.reading import chosen_sheet
from permsmith.tables.table import Table

_MOST_ROWS = 2 * MAX_PEOPLE  # Leaves room for rows that are skipped.


class People:
    """The people in a file, with their cells and the rules that came with them.

    `read_people` and `Draw.read_export` make one, and it never changes. Iterating gives the names
    of those who take part, and `len` their number.

    Examples:
        >>> import io
        >>> people = read_people(io.BytesIO(b"Name,Team\\nAda,red\\nBen,red\\nCy,blue\\n"))
        >>> list(people), people.rules.groups
        (['Ada', 'Ben', 'Cy'], (('Ada', 'Ben'),))
    """

    __module__ = "permsmith.roster"

    def __init__(
        self,
        plan: Plan,
        layout: Layout,
        summary: Summary,
        export: tuple[Plan, Revision] | None = None,
    ) -> None:
        self._plan, self._layout, self._summary, self._export = plan, layout, summary, export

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
        return list(self._summary.notes)

    @property
    def warnings(self) -> list[Doubt]:
        """The doubts that were accepted."""
        return list(self._summary.doubts)

    def find(self, text: str, place: str = "name") -> str:
        """Return the name of the person or team that a text means.

        Cost: constant time, after one pass over the people.

        Args:
            text: A name in any letter case, an address or an ID.
            place: The words with which an error message begins.

        Returns:
            The name as the list spells it.

        Raises:
            InvalidInput: The text means nobody, or several people.

        Examples:
            >>> import io
            >>> read_people(io.BytesIO(b"Ada <ada@example.org>\\nBen\\n")).find("ada@example.org")
            'Ada'
        """
        return self._plan.receiver_directory.find(text, place)

    def read_pairs(
        self, file: File, *, encoding: str | None = None, accept: Accept = ()
    ) -> tuple[list[Pair], list[str], list[Doubt]]:
        """Read a file of pairs among these people, to check them with `verify`.

        Cost: linear in the size of the file.

        Args:
            file: A path or a binary file, with a table, lines such as "Ada -> Ben" or a saved draw.
            encoding: The encoding of a text file that is not Unicode. By default it is guessed.

        Returns:
            The (giver, receiver) pairs, the notes on how they were read, and the accepted doubts.

        Raises:
            InvalidInput: The file holds no pairs, or names somebody who is not on the list.
            OSError: The file cannot be opened.

        Examples:
            >>> import io
            >>> read_people(io.BytesIO(b"Ada\\nBen\\n")).read_pairs(io.BytesIO(b"ada -> ben\\n"))
            ([('Ada', 'Ben')], [], [])
        """
        summary, find = Summary(), self._plan.directory.find
        content, source = read_file(file, MAX_DRAW_BYTES)
        pairs = []
        for giver, receiver, row in pairs_in_file(
            content, source, self._plan, "verify", encoding, summary
        ):
            place = f"{source}, row {row:,}" if row else source
            pairs.append((find(giver, place), self.find(receiver, place)))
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

    Nothing is printed, so look at the `notes` of the result. A column is given
    by its heading, in any letter case, or by its number from 1, as a string.

    Cost: linear in the size of the files.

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

    Returns:
        The people with their rules.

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
    summary = Summary()
    sets = [(text, Role.GROUP) for text in names_in(() if groups is None else groups, "groups")]
    sets += [(str(t), role) for t, role in ((review, Role.TEAM), (within, Role.POOL)) if t]
    chosen, table = _roles(columns), _table(file, sheet, encoding, summary)
    layout = find_layout(table, name, chosen, None, [text for text, _ in sets], summary)
    layout = people_in(layout, summary)
    read = of_first_list(layout, name, sets, default_groups=groups is None)
    layout = with_plain_cells(layout, read, summary)
    listed = tuple(person for _, person in layout.listed)
    plan = _without(Plan(listed, columns=read), sit_out, layout)
    plan = plan.with_rules(sets_in_cells(plan.everybody, read))
    plan = plan.with_rules(column_rules(plan, layout, summary))
    _conclude(plan, layout, summary)
    files = _files(avoid, "avoid"), _files(apart, "apart")
    plan = plan.with_rules(rules_in(plan, *files, encoding, summary))
    settle(summary.doubts, accept)
    return People(plan, layout, summary)


def _without(plan: Plan, sit_out: Iterable[str], layout: Layout) -> Plan:
    """Let the people sit out who are named, or who have a cell given as COLUMN=VALUE."""
    idle = set()
    for text in names_in(sit_out, place := option("sit_out")):
        if "=" not in text or plan.directory.matches(text):
            idle.add(plan.directory.find(text, place))
            continue
        title, _, value = text.partition("=")
        cells = {row.number: row.cell(layout.find(title.strip())) for row in layout.rows}
        found = {person.name for row, person in layout.listed if key(cells[row]) == key(value)}
        if not found:
            values = commonest(Counter(cells[row] for row, _ in layout.listed))
            raise InvalidInput(f"{place}: nobody has {shown(text)}; the column has {values}")
        idle |= found
    people = tuple(person for person in plan.people if person.name not in idle)
    resting = tuple(person for person in plan.people if person.name in idle)
    return replace(plan, people=people, sitting_out=plan.sitting_out + resting) if idle else plan


def read_export(
    plan: Plan,
    file: File,
    name: str | None,
    sheet: str | None,
    encoding: str | None,
    columns: Mapping[str, str] | None,
    accept: Accept = (),
    sit_out: Iterable[str] = (),
) -> People:
    """Read a new export of a plan's people."""
    summary = Summary()
    chosen, table = _roles(columns), _table(file, sheet, encoding, summary)
    layout = people_in(find_layout(table, name, chosen, plan.columns, [], summary), summary)
    read = of_new_export(layout, name, plan)
    layout = with_plain_cells(layout, read, summary, plan.everybody)
    revision = exports.applied(plan, layout, read, summary)
    revision = revision._replace(plan=_without(revision.plan, sit_out, layout))
    _conclude(revision.plan, layout, summary)
    settle(summary.doubts, accept)
    return People(revision.plan, layout, summary, (plan, revision))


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


def plan_of(people: People) -> Plan:
    """Return the plan that was read."""
    return people._plan


def revision_of(export: People, plan: Plan) -> Revision:
    """Return what a new export does to the plan that it was read for."""
    if export._export is None or export._export[0] != plan:
        raise InvalidInput("people must be a file, or the result of this draw's read_export")
    return export._export[1]


def _roles(columns: Mapping[str, str] | None) -> dict[str, Role]:
    if not isinstance(columns, Mapping | None):
        raise InvalidInput(
            f"columns must be a dict from heading to role, not {type(columns).__name__}"
        )
    chosen = {}
    for heading, role in (columns or {}).items():
        if key(str(role)) not in CHOICES:
            known = listing(list(CHOICES), len(CHOICES), last="or")
            place = option("columns", "--column")
            raise InvalidInput(f"{place}: {shown(str(role))} is not a role; give {known}")
        chosen[str(heading)] = CHOICES[key(role)]
    return chosen


def _table(file: File, sheet: str | None, encoding: str | None, summary: Summary) -> Table:
    content, source = read_file(file, MAX_BYTES)
    tables = tables_in(content, source, encoding, headings.role, _MOST_ROWS)
    table, notes = chosen_sheet(tables, sheet, headings.role)
    summary.note(*notes)
    if len(table.rows) > _MOST_ROWS:
        raise too_many(source)
    return table


def _conclude(plan: Plan, layout: Layout, summary: Summary) -> None:
    names = [person.name for _, person in layout.listed]
    who = "1 person" if len(names) == 1 else f"{len(names):,} people"
    summary.notes[:0] = [f"Read {who} from {layout.source}.", *layout.table.notes(names)]
    summary.note(*understood(plan, layout.unused(plan)))
    summary.doubts += [*layout.table.doubts(names), *Inspection(plan, layout).doubts()]


def _files(files: Iterable[File], place: str) -> list[File]:
    if isinstance(files, str | os.PathLike) or hasattr(files, "read"):
        raise InvalidInput(f"{place} is a single file; give a list")
    return list(files)
