"""Gives a table's columns their headings, and works out which hold the names."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, permutations

from permsmith._core.doubts import Ambiguous, Answer, Doubt
from permsmith._core.errors import InvalidInput, listing, option, shown
from permsmith._core.spelling import key, tidy, unaccented, words_in
from permsmith.roster import vocabulary
from permsmith.roster.headings import CHOICES, Role, is_somebody_elses, role
from permsmith.roster.model import MAX_PEOPLE, Columns, Person, Plan
from permsmith.roster.names import looks_like_a_name
from permsmith.roster.read import shape
from permsmith.roster.read.shape import ADDRESS, CODE, ENOUGH, MAX_COLUMNS
from permsmith.roster.read.summary import Skip, Summary
from permsmith.tables import MAX_BYTES, File, read_file
from permsmith.tables.reading import chosen_sheet
from permsmith.tables.table import Row, Table, columns_headed

_MAX_ROWS = 2 * MAX_PEOPLE  # Leaves room for rows that are skipped.
_LOGIN = re.compile(r"[a-z][a-z\d._-]+")
_STAMP = re.compile(r"\d{1,4}[-./] ?\d\d?[-./] ?\d{1,4}\b.* \d\d?[:.]\d\d")


@dataclass
class Layout:
    """What has been made of a people file: its parts, its columns and then its people."""

    source: str  # The name of the file.
    table: Table
    summary: Summary
    above: list[Row]
    header: Row | None
    rows: list[Row]
    headings: list[str]  # A different one for each column.
    chosen: dict[int, Role] = field(default_factory=dict)  # By the user.
    names: list[int] = field(default_factory=list)  # The columns that are joined to make a name.
    addresses: list[int] = field(default_factory=list)  # The columns of the people's own.
    listed: list[tuple[int, Person]] = field(default_factory=list)  # Each with their row.
    skips: list[Skip] = field(default_factory=list)

    def name(self, row: Row, columns: Sequence[int] = ()) -> str:
        """Return what the name columns hold, or other columns."""
        return tidy(" ".join(map(row.cell, columns or self.names)))

    def role(self, column: int) -> Role | None:
        """Return the role chosen for a column, or else the one that its heading suggests."""
        return self.chosen.get(column) or (role(self.header.cell(column)) if self.header else None)

    def columns(self, *roles: Role | None) -> list[int]:
        """Return the columns with these roles, or all."""
        return [c for c in range(len(self.headings)) if not roles or self.role(c) in roles]

    def is_a_form(self) -> bool:
        """Say whether the rows are the answers to a form, each with its time."""
        is_stamped = all(_STAMP.match(row.cells[0]) for row in self.rows[:ENOUGH])
        return is_stamped or bool(self.columns(Role.SUBMITTED))

    def unused(self, plan: Plan) -> list[str]:
        """Return the headings of the columns that gave no name, address, rule or wish list."""
        free = (h for c, h in enumerate(self.headings) if c not in [*self.names, *self.addresses])
        return [heading for heading in free if heading not in plan.columns.roles]

    def titles(self, columns: Sequence[int]) -> str:
        """List the headings of these columns, for a message."""
        return listing([shown(self.headings[column]) for column in columns], 40)

    def find(self, text: str) -> int:
        """Return the column with this heading, or this number from 1."""
        if found := columns_headed(text, self.headings):
            return found[0]
        if re.fullmatch("[0-9]{1,4}", text) and 1 <= int(text) <= len(self.headings):
            return int(text) - 1
        raise InvalidInput(f"{self.source} has no column {shown(text)}; it has {_overview(self)}")

    def filled(self, column: int) -> list[str]:
        """Return enough of a column's cells to judge it by."""
        return list(islice(filter(None, (row.cell(column) for row in self.rows)), ENOUGH))


def find_layout(
    file: File,
    sheet: str | None,
    encoding: str | None,
    name: str | None,
    columns: Mapping[str, str] | None,
    earlier: Columns | None,
    others: Sequence[str] = (),
) -> Layout:
    """Open a people file, and find its header and its names.

    The user chose the `name` column and the roles of some `columns`, and named `others` too. The
    headings and choices of an `earlier` list hold as far as this one has their columns.
    """
    chosen = _chosen_roles(columns)
    tables = shape.tables_in(*read_file(file, MAX_BYTES), encoding, role, _MAX_ROWS)
    table, notes = chosen_sheet(tables, sheet, role)
    if len(table.rows) > _MAX_ROWS:
        raise too_many(table.source)
    known = earlier or Columns()
    spelled = {key(heading): heading for heading in (*known.chosen, *known.roles)}
    naming = "+".join(filter(None, (name, known.name))).split("+")
    named = {*map(key, (name or "", known.name or "", *naming, *chosen, *others)), *spelled} - {""}
    above, header, rows = shape.parts(table, named, has_columns=bool(name or chosen))
    headings = [spelled.get(key(heading), heading) for heading in _headings(table, header, rows)]
    layout = Layout(table.source, table, Summary(notes), above, header, rows, headings)
    given = {layout.find(text): kind for text, kind in chosen.items()}
    single = {Role.NAME, Role.EMAIL, Role.ID}.intersection(given.values())
    kept = {headings.index(h): r for h, r in known.chosen.items() if h in headings}
    layout.chosen = {column: kind for column, kind in kept.items() if kind not in single} | given
    layout.names = _names(layout, name, known.name, earlier is None)
    if header and shape.may_be_a_person(header, rows, named):
        sentence = (
            f"Row {header.number:,} ({shown(', '.join(header.cells))}) is read as a header. If it "
            "is a person, put a header with 'Name' above it."
        )
        answer = Answer("It is a header", "name", "+".join(headings[c] for c in layout.names))
        layout.summary.doubt("header", sentence, [header.number], answer)
    return layout


def too_many(source: str) -> InvalidInput:
    """Return the error for a list past the limit."""
    return InvalidInput(f"{source} lists more than {MAX_PEOPLE:,} people, which is the limit")


def _chosen_roles(columns: Mapping[str, str] | None) -> dict[str, Role]:
    place, known = option("columns", "--column"), listing(list(CHOICES), len(CHOICES), last="or")
    if not isinstance(columns, Mapping | None):
        raise InvalidInput(f"{place} must be a dict of roles, not {type(columns).__name__}")
    if wrong := [str(kind) for kind in (columns or {}).values() if key(str(kind)) not in CHOICES]:
        raise InvalidInput(f"{place}: {shown(wrong[0])} is not a role; give {known}")
    return {str(heading): CHOICES[key(kind)] for heading, kind in (columns or {}).items()}


def _names(layout: Layout, name: str | None, earlier: str | None, is_first: bool) -> list[int]:
    if name is not None:
        return _chosen_names(layout, name)
    if chosen := [column for column, kind in layout.chosen.items() if kind is Role.NAME]:
        return chosen
    if earlier is not None:
        with contextlib.suppress(InvalidInput):
            return _chosen_names(layout, earlier)
    names = _headed_names(layout)
    # Another column would rename the people of a saved draw.
    names = _fuller_names(layout, names) if is_first else names
    _refuse_families(layout, names)
    return names or _evident_names(layout)


def _fuller_names(layout: Layout, names: list[int]) -> list[int]:
    """Where the name column has gaps, prefer one with none that mostly holds the same names."""
    if len({any(map(row.cell, names)) for row in layout.rows}) == 1:
        return names
    joined = layout.columns(Role.FIRST)[:1] + layout.columns(Role.LAST)[:1]
    for other in filter(None, (joined, *zip(layout.columns(None, Role.PERSON, Role.ID)))):
        are_names = (looks_like_a_name(layout.name(row, other)) for row in layout.rows)
        if all(are_names) and _includes(layout, other, names):
            return list(other)
    return names


def _refuse_families(layout: Layout, names: list[int]) -> None:
    """Several columns of names with no heading are a family on each row."""
    header, lengths = layout.header, {len(row.cells) for row in layout.rows}
    columns = [c for c in layout.columns(None) if not (c in names or (header and header.cell(c)))]
    cells = [cell for column in columns for cell in layout.filled(column)]
    is_ragged = len(columns) > 1 if header else len(lengths) > 1 and len(columns) > 2
    if is_ragged and len(set(cells)) == len(cells) > 1 and all(map(looks_like_a_name, cells)):
        raise InvalidInput(
            f"{layout.source}: names stand in columns with no heading, such as {shown(cells[0])} "
            f"and {shown(cells[-1])}, so there may be a family on each row; give each person a "
            "row under the heading Name, with their family in a column headed Household"
        )


def _headings(table: Table, header: Row | None, rows: list[Row]) -> list[str]:
    if not rows:
        raise InvalidInput(f"{table.source} lists no people; give one name on each row")
    if (width := max(len(row.cells) for row in [*rows, header or rows[0]])) > MAX_COLUMNS:
        raise InvalidInput(f"{table.source} has {width:,} columns; the limit is {MAX_COLUMNS:,}")
    headings, seen = [], set()
    for column in range(width):
        heading = tidy(header.cell(column) if header else "") or f"Column {column + 1}"
        while key(heading) in seen:
            heading += f" ({column + 1})"
        seen.add(key(heading))
        headings.append(heading)
    return headings


def _chosen_names(layout: Layout, name: str) -> list[int]:
    whole = any(key(heading) == key(name) for heading in layout.headings)
    return [layout.find(part) for part in ([name] if whole else name.split("+"))]


def _headed_names(layout: Layout) -> list[int]:
    def having(kind: Role | None) -> list[int]:
        return list(filter(layout.filled, layout.columns(kind)))

    def part(kind: Role, words: vocabulary.Words) -> list[int]:  # Also as in "Legal first name".
        own = (c for c in having(None) if not is_somebody_elses(layout.headings[c]))
        return having(kind) or [c for c in own if not whole and words.occur_in(layout.headings[c])]

    whole = having(Role.NAME)
    first, last = part(Role.FIRST, vocabulary.FIRST_PART), part(Role.LAST, vocabulary.LAST_PART)
    if len(whole) == len(first + last) == 1 and not _includes(layout, whole, first + last):
        return first + whole + last  # As in "Name, Surname" and "Nom, Prénom".
    if not whole and len(first) == len(last) == 1:
        return first + last
    whole = [c for c in whole if all(row.cell(c) for row in layout.rows)] or whole
    if len(set(map(tuple, map(layout.filled, whole)))) == 1:
        return whole[:1]
    persons = [c for c in having(Role.PERSON) if any(map(_is_wordy, layout.filled(c)))]
    candidates = whole or persons or first + last
    lacks_given_names = candidates == last != [] and _wordy_columns(layout)
    if len(candidates) > 1 or lacks_given_names:
        raise _unclear(layout)
    return candidates


def _includes(layout: Layout, whole: Sequence[int], part: Sequence[int]) -> bool:
    """Say whether some columns mostly repeat the words of others."""
    rows = [row for row in layout.rows[:ENOUGH] if any(map(row.cell, part))]
    both = ((words_in(layout.name(row, part)), unaccented(layout.name(row, whole))) for row in rows)
    return 2 * sum(all(word in text for word in words) for words, text in both) >= len(rows)


def _evident_names(layout: Layout) -> list[int]:
    """With no heading to go by, accept a column only if no other could hold the names."""
    filled, wordy = list(filter(layout.filled, layout.columns())), _wordy_columns(layout)
    addresses = [c for c in filled if all(map(ADDRESS.search, layout.filled(c)))]
    logins = [c for c in filled if all(map(_LOGIN.fullmatch, layout.filled(c)))]
    for column in addresses[:1] or logins[:3]:
        if spelled := _spelled_in(layout, column, [c for c in wordy if c != column]):
            return spelled
    if addresses or layout.header:  # A few values that repeat are no names.
        wordy = [c for c in wordy if 2 * len(set(cells := layout.filled(c))) > len(cells)]
    wordy = [c for c in wordy if not all(map(CODE.match, layout.filled(c)))] or wordy
    # With no header, only full names stand out from the likes of households.
    are_full = wordy and all(" " in cell for cell in layout.filled(wordy[0]))
    if (are_full or (wordy and layout.header)) and _has_no_rival(layout, *wordy):
        return wordy[:1]
    if len(candidates := wordy or addresses or layout.columns(Role.ID)[:1] or filled) != 1:
        raise _unclear(layout)
    return candidates


def _has_no_rival(layout: Layout, first: int, *others: int) -> bool:
    """The first column differs on every row, and no other may hold names, or is headed "name"."""
    rows, cells = len(layout.rows[:ENOUGH]), {c: layout.filled(c) for c in (first, *others)}
    gappy = [c for c, v in cells.items() if len(set(filter(looks_like_a_name, v))) == len(v) > 1]
    rivals = [c for c in cells if c in gappy or 4 * len(set(cells[c])) > 3 * rows]
    named = [c for c in rivals if vocabulary.ANY_NAME.occur_in(layout.headings[c])]
    return len(set(layout.filled(first))) == rows and [first] in (rivals, named)


def _spelled_in(layout: Layout, logins: int, wordy: list[int]) -> list[int]:
    """Return the one or two columns from which most addresses or logins are made."""
    rows = [row for row in layout.rows[:ENOUGH] if row.cell(logins)]
    for columns in (*permutations(wordy[:4], 2), *permutations(wordy[:4], 1)):
        names = ([(words_in(row.cell(c)) or ["@"])[0] for c in columns] for row in rows)
        starts = (("".join(name), name[0][0] + name[-1]) for name in names)
        mailboxes = ("".join(words_in(row.cell(logins))) for row in rows)
        is_filled = all(row.cell(column) for row in rows for column in columns)
        if is_filled and 2 * sum(map(str.startswith, mailboxes, starts)) > len(rows):
            return list(columns)
    return []


def _wordy_columns(layout: Layout) -> list[int]:
    cells = {column: layout.filled(column) for column in layout.columns(None, Role.EMAIL)}
    wordy = [c for c, filled in cells.items() if 2 * sum(map(_is_wordy, filled)) > len(filled)]
    wordy = [c for c in wordy if len(set(cells[c])) > 1 or len(cells[c]) < len(layout.rows)]
    named = (c for c in wordy if all(map(looks_like_a_name, cells[c])))
    if any(c == wordy[0] or " " in cells[c][0] for c in named):  # Logins and wishes give way.
        return [c for c in wordy if not all(map(str.islower, cells[c]))]
    return wordy


def _is_wordy(cell: str) -> bool:
    return any(letter.isalpha() for letter in ADDRESS.sub("", cell))


def _unclear(layout: Layout) -> Ambiguous:
    """There is no guess to accept, but there are answers to choose from."""
    sentence = (
        f"{layout.source}: it is unclear which column holds the names. Choose one with "
        f"{option('name', '--name COLUMN')}, or two as FIRST+LAST, from {_overview(layout)}"
    )
    if not layout.header:
        sentence += ". If the first row is a header, give the heading. If not, give the number"
    top = layout.header or layout.rows[0]
    columns = [column for column in layout.columns() if any(map(_is_wordy, layout.filled(column)))]
    answers = []
    for some in (*zip(columns), *pairwise(columns)):
        words = " + ".join(shown(top.cell(column)) for column in some)
        answers.append(Answer(words, "name", "+".join(str(column + 1) for column in some)))
    return Ambiguous(sentence, (Doubt("column", f"{sentence}.", "", [top.number], answers),))


def _overview(layout: Layout) -> str:
    if layout.header:
        return layout.titles(layout.columns())
    return listing([f"{c + 1} ({shown(layout.rows[0].cell(c))})" for c in layout.columns()], 40)
