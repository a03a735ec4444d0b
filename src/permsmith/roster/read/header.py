"""Finds a table's header among its titles and its people."""

import re
from itertools import filterfalse, product

from permsmith._core.spelling import key
from permsmith.roster.headings import Role, role
from permsmith.roster.names import PLACEHOLDERS, looks_like_a_name
from permsmith.roster.read.files import ENOUGH
from permsmith.roster.read.plain_lists import ADDRESS, is_remark, remarks
from permsmith.tables.table import HEADER_WITHIN, Row

MOST_COLUMNS = 2000
_PARTS_OF_NAMES = {Role.NAME, Role.FIRST, Role.LAST}
_NAMING = {*_PARTS_OF_NAMES, Role.PERSON}
_NUMBER = re.compile(r"^[\d\W]+$")


def header_place(rows: list[Row], named: set[str]) -> int | None:
    """A title may hold a known word too ("Participants"), so the row with the most wins."""
    merits = [_merit(rows, place, named) for place in range(min(len(rows), HEADER_WITHIN))]
    return merits.index(max(merits)) if any(merits) else _place_above_data(rows)


def _merit(rows: list[Row], place: int, named: set[str]) -> int:
    """Score how much a row looks like the header. Zero means that it cannot be."""
    cells = rows[place].cells[:MOST_COLUMNS]
    if any(map(ADDRESS.fullmatch, cells)):
        return 0
    wanted = sum(key(cell) in named and not cell.isdigit() for cell in cells)
    known = set(map(role, cells)) - {None, Role.WISHES}
    merit = 3 * wanted + 2 * (Role.NAME in known) + len(known) + bool(known & _NAMING)
    names_a_column = Role.NAME in known and sum(map(bool, cells)) > 1
    if not merit or wanted or names_a_column or (len(known) > 1 and known & _PARTS_OF_NAMES):
        return merit
    return merit if _is_borne_out(rows, place, known) else 0


def _is_borne_out(rows: list[Row], place: int, known: set[Role | None]) -> bool:
    """Weaker signs count only near the top, where what comes before can pass for titles."""
    cells, below = rows[place].cells[:MOST_COLUMNS], rows[place + 1 : place + ENOUGH]
    after_titles = all(len(r.cells) < len(cells) or is_remark(r.cells[0]) for r in rows[:place])
    if Role.NAME in known:
        return after_titles or place < 3 or (place == 3 and rows[3].number > rows[2].number + 1)
    after_notes = known & _NAMING and len(below) > 1 and not _alike(rows[:place], below)
    return bool(after_titles or after_notes or len(known) > 1) and not _is_data(cells, known, below)


def _is_data(cells: list[str], known: set[Role | None], below: list[Row]) -> bool:
    """Say whether a row with some known words is like the rows below it after all."""
    # A heading is not also a value, as "Ben" is in "Ada, Giver, Ben" above "Ben, Both, Cy".
    values = {cell for row in below if row.cells != cells for cell in row.cells}
    if values.intersection(filterfalse(role, filter(None, cells))):
        return True
    if sum(map(bool, cells)) == 1:
        is_a_title = 2 * sum(len(row.cells) > len(cells) for row in below) > len(below)
        return is_a_title or not known & {*_NAMING, Role.EMAIL}
    # In "Ada, Family" above "Ben, Friend", the known word is data.
    beneath = (row.cell(c) for c, cell in enumerate(cells) if role(cell) for row in below)
    return len(known) == 1 and (any(map(role, beneath)) or _begins_full_names(cells, below))


def _begins_full_names(cells: list[str], below: list[Row]) -> bool:
    """As in "Ada Okafor, Student" above "Ben Li, Teacher"."""
    above_names = [
        cell for c, cell in enumerate(cells) if all(_is_full_name(row.cell(c)) for row in below)
    ]
    return any(map(_is_full_name, above_names)) and not any(map(role, above_names))


def _is_full_name(cell: str) -> bool:
    return " " in cell and all(word[0].isupper() for word in cell.split())


def _place_above_data(rows: list[Row]) -> int | None:
    """Find a header in unknown words: text above a column of addresses or numbers."""
    place = count_titles(rows)
    below = rows[place + 1 : place + ENOUGH]
    if len(below) < 2 or len(cells := rows[place].cells) < 2 or _begins_full_names(cells, below):
        return None
    return place if _is_above_data(cells, below) else None


def _is_above_data(cells: list[str], below: list[Row]) -> bool:
    return any(
        key(cell) not in PLACEHOLDERS and not kind.search(cell)
        for (column, cell), kind in product(enumerate(cells), (ADDRESS, _NUMBER))
        if all(kind.search(row.cell(column)) for row in below)
    )


def count_titles(rows: list[Row]) -> int:
    """Return how many rows at the top are titles."""
    return [*remarks(rows[:ENOUGH]), False].index(False)


def misplaced_people(above: list[Row], header: Row, below: list[Row]) -> list[Row]:
    """Return the rows just above the header, if they are like those below, as after a sort."""
    alike = [row for row in _alike(above, below) if len(row.cells) > 1]
    return alike if len(alike) > 1 and alike[-1].number + 1 == header.number else []


def _alike(above: list[Row], below: list[Row]) -> list[Row]:
    def shape(row: Row) -> tuple[object, ...]:
        return tuple((c[:1].isupper(), c[:1].isdigit(), " " in c, "@" in c) for c in row.cells)

    shapes = set(map(shape, below[:ENOUGH]))
    return [row for row in above if shape(row) in shapes]


def may_be_a_person(header: Row, rows: list[Row], named: set[str]) -> bool:
    """One word such as "Team" or "Student" may be data. "Name" and "E-mail" never are."""
    roles = [role(cell) for cell in header.cells if cell]
    is_sure = {Role.NAME, Role.FIRST, Role.LAST, Role.EMAIL}.intersection(roles)
    is_named = any(key(cell) in named and not cell.isdigit() for cell in header.cells)
    signs = len(set(roles) - {None}) + _is_above_data(header.cells, rows[:ENOUGH])
    if is_sure or is_named or signs > 1:
        return False
    # It is a surname in "Guest, Ada" above "Li, Ben".
    beside = [row.cell(1) for row in (header, *rows[:ENOUGH])]
    are_names = all(map(looks_like_a_name, beside)) and 4 * len(set(beside)) > 3 * len(beside)
    return not roles[0] or (roles[:2] == [Role.PERSON, None] and are_names)
