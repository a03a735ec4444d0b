"""Reading people and their rules from the files that organisers bring."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from permsmith._core.doubts import Accept, Doubt, settle
from permsmith._core.errors import InvalidInput, option
from permsmith._core.spelling import key, listing, shown
from permsmith.roster import headings
from permsmith.roster.headings import CHOICES, Role
from permsmith.roster.limits import LARGEST_DRAW, MOST_PEOPLE
from permsmith.roster.model import Pair, Plan, directory, sets_in_cells
from permsmith.roster.read import exports, history, roles
from permsmith.roster.read.column_doubts import column_doubts
from permsmith.roster.read.doubts import doubts
from permsmith.roster.read.files import tables_in
from permsmith.roster.read.layout import Layout, find_layout
from permsmith.roster.read.mentions import Mentions
from permsmith.roster.read.pairs import pairs_in_file
from permsmith.roster.read.people import Listed, people_in, too_many
from permsmith.roster.read.rule_columns import column_rules
from permsmith.roster.read.summary import Summary
from permsmith.roster.read.understood import understood
from permsmith.roster.revision import Revision
from permsmith.roster.rules import Rules, names_in, rules_of
from permsmith.tables import MAX_BYTES, File, read_file
from permsmith.tables.reading import chosen_sheet
from permsmith.tables.table import Table

_MOST_ROWS = 2 * MOST_PEOPLE  # Leaves room for rows that are skipped.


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
        self, plan: Plan, summary: Summary, export: tuple[Plan, Revision] | None = None
    ) -> None:
        self._plan, self._summary, self._export = plan, summary, export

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
        return list(self._summary.warnings)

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
            The (giver, receiver) pairs, the notes on how they were read, and the warnings.

        Raises:
            InvalidInput: The file holds no pairs, or names somebody who is not on the list.
            OSError: The file cannot be opened.

        Examples:
            >>> import io
            >>> read_people(io.BytesIO(b"Ada\\nBen\\n")).read_pairs(io.BytesIO(b"ada -> ben\\n"))
            ([('Ada', 'Ben')], [], [])
        """
        summary, find = Summary(), self._plan.directory.find
        written = pairs_in_file(
            *read_file(file, LARGEST_DRAW), self._plan, "verify", encoding, summary
        )
        pairs = [(find(giver, at), self.find(receiver, at)) for giver, receiver, at in written]
        return pairs, summary.notes, list(settle(summary.warnings, accept))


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

    Nothing is printed, so look at the `notes` and the `warnings` of the result. A column is given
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
        sit_out: The people on the list who take no part.
        avoid: Files of pairs that must not be repeated, such as earlier draws, oldest first.
        apart: Files of pairs in which neither gives to the other.

    Returns:
        The people with their rules.

    Raises:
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
    layout, rows = people_in(layout, summary)
    read = roles.of_first_list(layout, rows, name, sets, default_groups=groups is None)
    rows = roles.with_plain_cells(rows, read, summary)
    listed = [person for _, person in rows]
    idle = _sitting_out(names_in(sit_out, "sit_out"), layout, rows)
    people = tuple(person for person in listed if person.name not in idle)
    sitting_out = tuple(person for person in listed if person.name in idle)
    rules = tuple(sets_in_cells(people + sitting_out, read))
    plan = Plan(people, rules, sitting_out=sitting_out, columns=read)
    plan = plan.with_rules(column_rules(plan, rows, layout.source, summary))
    _conclude(plan, layout, rows, summary)
    files = _files(avoid, "avoid"), _files(apart, "apart")
    plan = plan.with_rules(history.rules_in(plan, *files, encoding, summary))
    settle(summary.warnings, accept)
    return People(plan, summary)


def _sitting_out(texts: Iterable[str], layout: Layout, rows: Listed) -> set[str]:
    people, idle = directory([person for _, person in rows]), set()
    for text in texts:
        if "=" in text and not people.matches(text):
            column, _, value = text.partition("=")
            heading = layout.headings[layout.find(column)]
            idle |= {p.name for _, p in rows if key(p.columns.get(heading, "")) == key(value)}
        else:
            idle.add(people.find(text, option("sit_out")))
    return idle


def read_export(
    plan: Plan,
    file: File,
    name: str | None,
    sheet: str | None,
    encoding: str | None,
    columns: Mapping[str, str] | None,
    accept: Accept = (),
) -> People:
    """Read a new export of a plan's people."""
    summary = Summary()
    chosen, table = _roles(columns), _table(file, sheet, encoding, summary)
    layout, rows = people_in(find_layout(table, name, chosen, plan.columns, [], summary), summary)
    read = roles.of_new_export(layout, rows, name, plan)
    rows = roles.with_plain_cells(rows, read, summary, plan.everybody)
    revision = exports.applied(plan, rows, layout, read, summary)
    _conclude(revision.plan, layout, rows, summary)
    settle(summary.warnings, accept)
    return People(revision.plan, summary, (plan, revision))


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
    summary.warn(*table.doubts())
    if len(table.rows) > _MOST_ROWS:
        raise too_many(source)
    return table


def _conclude(plan: Plan, layout: Layout, rows: Listed, summary: Summary) -> None:
    who = "1 person" if len(rows) == 1 else f"{len(rows):,} people"
    names = (person.name for _, person in rows)
    summary.notes[:0] = [f"Read {who} from {layout.source}.", *layout.table.notes(names)]
    summary.note(*understood(plan, layout))
    mentions = Mentions(plan.everybody)
    summary.warn(*doubts(plan, layout, rows, mentions), *column_doubts(plan, layout, mentions))


def _files(files: Iterable[File], place: str) -> list[File]:
    if isinstance(files, str | os.PathLike) or hasattr(files, "read"):
        raise InvalidInput(f"{place} is a single file; give a list")
    return list(files)
