"""Gives a table's columns their headings, and works out which hold the names."""

import contextlib
import re
from collections.abc import Container, Mapping, Sequence
from itertools import islice, pairwise, permutations
from typing import NamedTuple

from permsmith._core.doubts import Ambiguous, Answer, Doubt
from permsmith._core.errors import InvalidInput, option
from permsmith._core.spelling import key, listing, shown, tidy, words_in
from permsmith.roster import vocabulary
from permsmith.roster.headings import Role, is_somebody_elses, role
from permsmith.roster.model import Columns, Person, Plan
from permsmith.roster.names import looks_like_a_name
from permsmith.roster.read.shape import (
    ADDRESS,
    ENOUGH,
    MOST_COLUMNS,
    as_list,
    count_titles,
    header_place,
    is_remark,
    may_be_a_person,
    outdented,
    without_bullets,
)
from permsmith.roster.read.summary import Skip, Summary
from permsmith.tables.table import Row, Table

Listed = list[tuple[int, Person]]  # Each with the number of their row.

_STAMP = re.compile(r"\d{1,4}[-./] ?\d\d?[-./] ?\d{1,4}\b.* \d\d?[:.]\d\d")


class Layout(NamedTuple):
    """The rows below the header, and a unique heading for every column."""

    table: Table
    rows: list[Row]
    headings: list[str]
    names: list[int]  # The columns that are joined to make a name.
    header: Row | None
    above: list[Row]
    chosen: dict[int, Role]
    outdented: Container[int]  # Rows that may be subheadings.
    addresses: Sequence[int] = ()  # The columns of the people's own.
    listed: Listed = []  # noqa: RUF012
    skips: Sequence[Skip] = ()

    @property
    def source(self) -> str:
        """The name of the file."""
        return self.table.source

    def name(self, row: Row) -> str:
        """Return what the name columns hold."""
        return tidy(" ".join(map(row.cell, self.names)))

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
        for column, heading in enumerate(self.headings):
            if key(heading) == key(text):
                return column
        if re.fullmatch("[0-9]{1,4}", text) and 1 <= int(text) <= len(self.headings):
            return int(text) - 1
        raise InvalidInput(f"{self.source} has no column {shown(text)}; it has {_overview(self)}")

    def filled(self, column: int) -> list[str]:
        """Return enough of a column's cells to judge it by."""
        return list(islice(filter(None, (row.cell(column) for row in self.rows)), ENOUGH))


def find_layout(
    table: Table,
    name: str | None,
    chosen: Mapping[str, Role],
    earlier: Columns | None,
    others: Sequence[str],
    summary: Summary,
) -> Layout:
    """Find the header and the names.

    The user chose the `name` column and the roles of some, and named `others` too. The headings
    and choices of an `earlier` list hold as far as this one has their columns.
    """
    known = earlier or Columns()
    spelled = {key(heading): heading for heading in (*known.chosen, *known.roles)}
    naming = "+".join(filter(None, (name, known.name))).split("+")
    named = {*map(key, (name or "", known.name or "", *naming, *chosen, *others)), *spelled} - {""}
    subheadings = outdented(table._replace(rows=table.rows[:ENOUGH]))
    above, header, rows = _parts(table, named, bool(name or chosen))
    headings = [spelled.get(key(heading), heading) for heading in _headings(table, header, rows)]
    layout = Layout(table, rows, headings, [], header, above, {}, () if header else subheadings)
    given = {layout.find(text): kind for text, kind in chosen.items()}
    single = {Role.NAME, Role.EMAIL, Role.ID}.intersection(given.values())
    kept = {headings.index(h): r for h, r in known.chosen.items() if h in headings}
    layout = layout._replace(chosen={c: r for c, r in kept.items() if r not in single} | given)
    names = _names(layout, name, known.name, earlier is None)
    if header and may_be_a_person(header, rows, named):
        sentence = (
            f"Row {header.number:,} ({shown(', '.join(header.cells))}) is read as a header. If it "
            "is a person, put a header with 'Name' above it."
        )
        answer = Answer("It is a header", "name", "+".join(headings[column] for column in names))
        summary.doubt("header", sentence, [header.number], answer)
    return layout._replace(names=names)


def _parts(
    table: Table, named: set[str], has_columns: bool
) -> tuple[list[Row], Row | None, list[Row]]:
    """Return the titles, the header and the rows below."""
    if (place := header_place(table.rows, named)) is None:
        rows = table.rows if has_columns else as_list(table)
        return rows[: (titles := count_titles(rows))], None, rows[titles:]
    header = table.rows[place]
    rows = _fitted(table, header, table.rows[place + 1 :])
    return table.rows[:place], header, rows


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
    named = [row for row in layout.rows if any(map(row.cell, names))]
    if len(named) in (0, len(layout.rows)):
        return names

    joined = layout.columns(Role.FIRST)[:1] + layout.columns(Role.LAST)[:1]
    for other in (joined, *([column] for column in layout.columns(None, Role.PERSON, Role.ID))):
        old, new = layout._replace(names=names).name, layout._replace(names=other).name
        same = [{*words_in(old(row))} <= {*words_in(new(row))} for row in named[:ENOUGH]]
        if 2 * sum(same) >= len(same) and all(looks_like_a_name(new(row)) for row in layout.rows):
            return other
    return names


def _refuse_families(layout: Layout, names: list[int]) -> None:
    """Several columns of names with no heading are a family on each row."""
    header, lengths = layout.header, {len(row.cells) for row in layout.rows}
    columns = [
        c for c in layout.columns(None) if c not in names and not (header and header.cell(c))
    ]
    cells = [cell for column in columns for cell in layout.filled(column)]
    is_ragged = len(columns) > 1 if header else len(lengths) > 1 and len(columns) > 2
    if is_ragged and len(set(cells)) == len(cells) > 1 and all(map(looks_like_a_name, cells)):
        raise InvalidInput(
            f"{layout.source}: names stand in columns with no heading, such as {shown(cells[0])} "
            f"and {shown(cells[-1])}, so there may be a family on each row; give each person a "
            "row under the heading Name, with their family in a column headed Household"
        )


def _fitted(table: Table, header: Row, rows: list[Row]) -> list[Row]:
    """Refuse rows of text that outrun the header, since their cells have slipped sideways."""
    if table.text is None:
        return rows
    if (width := len(table.text.cells(header.number))) == 1:
        rows = without_bullets(rows)
    for row in rows:
        if len(row.cells) <= width or is_remark(row.cells[0]):
            continue
        if width == 1 and not table.text.is_quoted:
            return as_list(table._replace(rows=rows), headed=True)
        raise InvalidInput(
            f"{table.source}, row {row.number:,}: {len(row.cells):,} cells under {width:,} "
            f"headings, up to {shown(row.cells[-1])}; put quotation marks around a cell "
            f"that holds {table.text.separator!r}"
        )
    return rows


def _headings(table: Table, header: Row | None, rows: list[Row]) -> list[str]:
    if not rows:
        raise InvalidInput(f"{table.source} lists no people; give one name on each row")
    if (width := max(len(row.cells) for row in [*rows, header or rows[0]])) > MOST_COLUMNS:
        raise InvalidInput(f"{table.source} has {width:,} columns; the limit is {MOST_COLUMNS:,}")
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
    if len(whole) == len(first + last) == 1 and not _includes(layout, *whole, *first, *last):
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


def _includes(layout: Layout, *whole_and_part: int) -> bool:
    cells = [[key(row.cell(column)) for column in whole_and_part] for row in layout.rows[:ENOUGH]]
    return 2 * sum(part in whole for whole, part in cells) > len(cells)


def _evident_names(layout: Layout) -> list[int]:
    """With no heading to go by, accept a column only if no other could hold the names."""
    filled, wordy = list(filter(layout.filled, layout.columns())), _wordy_columns(layout)
    addresses = [c for c in filled if all(map(ADDRESS.search, layout.filled(c)))]
    if addresses and (spelled := _spelled_in_addresses(layout, wordy, addresses[0])):
        return spelled
    if addresses or layout.header:  # A few values that repeat are no names.
        wordy = [c for c in wordy if 2 * len(set(cells := layout.filled(c))) > len(cells)]
    if len(candidates := wordy or addresses or filled) != 1:
        raise _unclear(layout)
    return candidates


def _spelled_in_addresses(layout: Layout, wordy: list[int], addresses: int) -> list[int]:
    """Return the column with which most addresses begin, and one more that they go on with."""
    rows = [row for row in layout.rows[:ENOUGH] if row.cell(addresses)]
    for columns in (*permutations(wordy[:4], 2), *permutations(wordy[:4], 1)):
        starts = ("".join(w for c in columns for w in words_in(r.cell(c))[:1]) for r in rows)
        mailboxes = ("".join(words_in(row.cell(addresses))) for row in rows)
        is_filled = all(row.cell(column) for row in rows for column in columns)
        if is_filled and 2 * sum(map(str.startswith, mailboxes, starts)) > len(rows):
            return list(columns)
    return []


def _wordy_columns(layout: Layout) -> list[int]:
    cells = {column: layout.filled(column) for column in layout.columns(None, Role.EMAIL)}
    wordy = [c for c, filled in cells.items() if 2 * sum(map(_is_wordy, filled)) > len(filled)]
    wordy = [c for c in wordy if len(set(cells[c])) > 1 or len(cells[c]) < len(layout.rows)]
    if any(all(map(looks_like_a_name, cells[c])) and " " in cells[c][0] for c in wordy):
        wordy = [c for c in wordy if not all(map(str.islower, cells[c]))]  # As logins are.
    # With no header, full names stand out from the likes of households, which repeat.
    are_full = wordy and not layout.header and all(" " in cell for cell in cells[wordy[0]])
    repeat = all(len(set(cells[column])) < len(cells[column]) for column in wordy[1:])
    return wordy[:1] if are_full and repeat else wordy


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
    answers = [
        Answer(
            " + ".join(shown(top.cell(c)) for c in some), "name", "+".join(str(c + 1) for c in some)
        )
        for some in (*zip(columns), *pairwise(columns))
    ]
    return Ambiguous(sentence, (Doubt("column", f"{sentence}.", "", [top.number], answers),))


def _overview(layout: Layout) -> str:
    if layout.header:
        return layout.titles(layout.columns())
    return listing([f"{c + 1} ({shown(layout.rows[0].cell(c))})" for c in layout.columns()], 40)
