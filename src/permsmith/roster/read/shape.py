"""Finds the shape of a file: its titles, its header and its rows, or a list as people type it."""

import re
from collections.abc import Iterator
from itertools import filterfalse, pairwise, product

from permsmith._core.errors import InvalidInput, shown
from permsmith._core.spelling import key
from permsmith.roster.headings import Role, role
from permsmith.roster.names import PLACEHOLDERS, looks_like_a_name
from permsmith.roster.vocabulary import MAIL_FIELD, REMARK, RULES_SECTION
from permsmith.tables.reading import read_tables
from permsmith.tables.table import HEADER_WITHIN, Row, Table
from permsmith.tables.text import IsHeading, unguarded

ENOUGH = 500  # Rows to judge a column by.
YEAR = re.compile(r"\b(19|20)\d\d\b")
MAX_COLUMNS = 2000
_PARTS_OF_NAMES = {Role.NAME, Role.FIRST, Role.LAST}
_NAMING = {*_PARTS_OF_NAMES, Role.PERSON}
CODE = re.compile(r"^[^@]*\d[^@]*$")  # A number, a date or the like of "B7".
ADDRESS = re.compile(
    r"(?<![^\s<>(),;:\"])[^\s<>(),;:\"@]+@[^\s<>(),;:\"@.]+(?:\.[^\s<>(),;:\"@.]+)+"
)
_BULLET = re.compile(r"(- \[[ xX]\]|[-*•–]|\d{1,6}[.)])(\s+|$)")
_FIELD = re.compile(rf"^\s*{MAIL_FIELD}\s?:\s*", re.IGNORECASE)
_BESIDE = " \t-–:,="  # What may stand between a name and an address.
_PIECE = re.compile(r'((?:"[^"]*+"|[^,;\t])*+)([,;\t])')
_RECENT_YEAR = re.compile(r"\b20\d\d\b")


def tables_in(
    content: bytes, source: str, encoding: str | None, is_heading: IsHeading, max_rows: int
) -> list[Table]:
    """Read the tables, and undo the guard against formulas in permsmith's own CSV."""
    tables = read_tables(content, source, encoding, is_heading, max_rows)
    lines = tables[0].text.records[:5000] if tables[0].text else []
    if kind := _settings_format(re.sub("\r+\n?", "\n", "".join(lines)[:100_000]), source):
        raise InvalidInput(f"{source} is {kind}, not a table; save the list as CSV, a row for each")
    for table in tables:
        for row in (row for row in table.rows if "'" in "".join(row.cells)):
            row.cells[:] = map(unguarded, row.cells)
    return tables


def _settings_format(text: str, source: str) -> str | None:
    """Recognise another program's settings. "North:" above "- Ada" is only a list."""
    if len(re.findall(r"(?m)^[\w.-]+ = [\"'\[{\d]", text)) > 1:
        return "TOML"
    if re.search(r"(?m)^\s*- [a-z_]+:( |$)|^[\w-]+: [\[{].*[\]}]$", text):
        return "YAML"
    keys = re.findall(r"(?m)^\s*(?:[a-z][\w-]*|[A-Z][A-Z_-]+):(?: |$)", text)
    keys += re.findall(f"(?mi)^{RULES_SECTION}:$", text) * 2
    is_nested = re.search(r"(?m):\n+( +\S|- )", text)
    is_named = source.lower().endswith((".yml", ".yaml")) and len(re.findall(r":\s", text)) > 1
    return "YAML" if is_named or (len(keys) > 1 and is_nested and '"' not in text[:1]) else None


def parts(
    table: Table, named: set[str], *, has_columns: bool
) -> tuple[list[Row], Row | None, list[Row]]:
    """Return the titles, the header and the rows below. The user has `named` some headings."""
    rows = table.rows
    # A title may hold a known word too ("Participants"), so the row with the most wins.
    merits = [_merit(rows, place, named) for place in range(min(len(rows), HEADER_WITHIN))]
    if (place := merits.index(max(merits)) if any(merits) else _place_above_data(rows)) is None:
        rows = rows if has_columns else _as_list(table)
        return rows[: (titles := _count_titles(rows))], None, rows[titles:]
    return rows[:place], rows[place], _fitted(table, rows[place], rows[place + 1 :])


def _fitted(table: Table, header: Row, rows: list[Row]) -> list[Row]:
    """Refuse rows of text that outrun the header, since their cells have slipped sideways."""
    if table.text is None:
        return rows
    if (width := len(table.text.cells(header.number))) == 1:
        rows = _without_bullets(rows)
    for row in rows:
        if len(row.cells) <= width or is_remark(row.cells[0]):
            continue
        if width == 1 and not table.text.is_quoted:
            return _as_list(table._replace(rows=rows), headed=True)
        raise InvalidInput(
            f"{table.source}, row {row.number:,}: {len(row.cells):,} cells under {width:,} "
            f"headings, up to {shown(row.cells[-1])}; put quotation marks around a cell "
            f"that holds {table.text.separator!r}"
        )
    return rows


def _merit(rows: list[Row], place: int, named: set[str]) -> int:
    """Score how much a row looks like the header. Zero means that it cannot be."""
    cells = rows[place].cells[:MAX_COLUMNS]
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
    cells, below = rows[place].cells[:MAX_COLUMNS], rows[place + 1 : place + ENOUGH]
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
    above = [cell for c, cell in enumerate(cells) if all(_is_full_name(r.cell(c)) for r in below)]
    return any(map(_is_full_name, above)) and not any(map(role, above))


def _is_full_name(cell: str) -> bool:
    return " " in cell and all(word[0].isupper() for word in cell.split())


def _place_above_data(rows: list[Row]) -> int | None:
    """Find a header in unknown words: text above a column of addresses or numbers."""
    place = _count_titles(rows)
    below = rows[place + 1 : place + ENOUGH]
    if len(below) < 2 or len(cells := rows[place].cells) < 2 or _begins_full_names(cells, below):
        return None
    return place if _words_above_data(cells, below) else None


def _words_above_data(cells: list[str], below: list[Row]) -> int:
    """Count the cells that have no address or code, where all below them have one."""
    return sum(
        key(cell) not in PLACEHOLDERS and not kind.search(cell)
        for (column, cell), kind in product(enumerate(cells), (ADDRESS, CODE))
        if all(kind.search(row.cell(column)) for row in below)
    )


def _count_titles(rows: list[Row]) -> int:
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
    unlike = min(_words_above_data(header.cells, rows[:ENOUGH]), 1 + (len(rows) > 3))
    is_numbered = [row.cells[0] for row in rows[:2]] == ["1", "2"]
    signs = len(set(roles) - {None}) + unlike + is_numbered
    if is_sure or is_named or signs > 1:
        return False
    # It is a surname in "Guest, Ada" above "Li, Ben".
    beside = [row.cell(1) for row in (header, *rows[:ENOUGH])]
    are_names = all(map(looks_like_a_name, beside)) and 4 * len(set(beside)) > 3 * len(beside)
    return not roles[0] or (roles[:2] == [Role.PERSON, None] and are_names)


def is_remark(text: str, *, years: bool = True) -> bool:
    """Say whether a lone cell reads as a title, a comment or a footer."""
    text = text[:300]
    is_worded = REMARK.occur_in(text) or (years and _RECENT_YEAR.search(text))
    return bool(is_worded) and not ADDRESS.search(text)


def remarks(rows: list[Row]) -> list[bool]:
    """Mark the rows of one cell that read as a remark, unlike the rows around them."""
    filled = [row.cells if row.cells[0] else list(filter(None, row.cells)) for row in rows]
    # Among "Student 1999" and "Student 2001", a number is no year.
    years = 3 * sum(bool(re.search(r"\d", c[0])) for c in filled[:ENOUGH]) <= len(rows[:ENOUGH])
    marks = [len(cells) == 1 and is_remark(cells[0], years=years) for cells in filled]
    return marks if 2 * sum(marks) <= len(marks) else [False] * len(marks)


def name_and_address(text: str) -> tuple[str, str]:
    """Split a name from an address before or after it. The address is empty if there is none."""
    if not (found := ADDRESS.search(text) if "@" in text else None):
        return text, ""
    before, after = text[: found.start()].removesuffix("mailto:"), text[found.end() :]
    before, after = before.rstrip(f"<({_BESIDE}"), after.lstrip(f">){_BESIDE}")
    if (before and after) or "@" in after:
        return text, ""
    name = before or re.sub(r"^\((.*)\)$", r"\1", after)
    if len(name) > 2 and name[0] == name[-1] and name[0] in "\"'":
        name = name[1:-1].strip("'")
    return name or found[0], found[0]


def _as_list(table: Table, *, headed: bool = False) -> list[Row]:
    """Return one row for each person, where the separator does not mark columns after all."""
    rows = table.rows
    if not headed and _is_an_address_list(table):
        return list(_recipients(table))
    if not headed and len(rows) == 1:
        return [Row(rows[0].number, [cell]) for cell in rows[0].cells if cell]
    if table.is_split_only_at(",") and (headed or _commas_are_in_names(table)):
        rows = [Row(row.number, [table.line(row).lstrip().rstrip(",")]) for row in rows]
    return _without_bullets(rows)


def _without_bullets(rows: list[Row]) -> list[Row]:
    """Drop the dashes or numbers that begin most rows, and rows that hold no more."""
    bulleted = [_BULLET.match(row.cells[0]) for row in rows]
    if 2 * sum(map(bool, bulleted)) > len(rows):
        for row, bullet in zip(rows, bulleted, strict=True):
            row.cells[0] = row.cells[0][bullet.end() if bullet else 0 :]
    return [row for row in rows if any(row.cells)]


def outdented(table: Table) -> set[int]:
    """Return the rows that stand above an indented or bulleted one, as a subheading does."""

    def depth(row: Row) -> int:
        line = table.line(row).expandtabs()
        return len(line) - len(line.lstrip()) + 2 * bool(_BULLET.match(line.lstrip()))

    steps = pairwise((row, depth(row)) for row in table.rows[:ENOUGH])
    heads = (row for (row, here), (_, below) in steps if below > here + 1)
    return {row.number for row in heads if "@" not in table.line(row)}


def _is_an_address_list(table: Table) -> bool:
    """As pasted from a "To:" line. In a table, each row has one person's address, or as many."""
    counts = [sum(cell.count("@") for cell in row.cells) for row in table.rows]
    cells = [cell for row in table.rows for cell in row.cells if cell]
    if any(_FIELD.match(row.cells[0]) and "@" in "".join(row.cells) for row in table.rows):
        return True
    is_bracketed = any(re.search("<[^<>]*@[^<>]*>", cell) for cell in cells)
    is_ragged = len(set(counts)) > 1 and all(map(ADDRESS.fullmatch, cells))
    return max(counts, default=0) > 1 and (is_bracketed or is_ragged)


def _recipients(table: Table) -> Iterator[Row]:
    lines = table.text.records if table.text else ["; ".join(row.cells) for row in table.rows]
    text = "\n".join(line.rstrip() for line in lines)
    # A mail program folds a long line anywhere, and indents what follows.
    for number, line in enumerate(re.sub(r"\n[ \t]+", " ", text).split("\n"), 1):
        held = ""
        for piece, end in _PIECE.findall(_FIELD.sub("", line) + ";"):
            # A single word before a comma is a surname, as in: Prado, Ines <ines@example.org>
            if end == "," and not held and piece.strip().isalpha():
                held = f"{piece},"
            elif entry := (held + piece).strip(" ,"):
                held = ""
                yield Row(number, [entry])


def _commas_are_in_names(table: Table) -> bool:
    """As in "Okafor, Ada" and "Ben Lindqvist, Jr."."""
    split = [row for row in table.rows if len(row.cells) > 1 and not is_remark(row.cells[0])]
    if any(re.search(r",\S", table.line(row)) for row in split):
        return False
    if any(ADDRESS.fullmatch(cell) or cell.isdigit() for row in split for cell in row.cells):
        return False
    # Full names before the commas, and words that repeat after them, make columns instead.
    after = [row.cells[-1] for row in split]
    is_constant = len(after) == len(table.rows) and len(set(after)) == 1
    are_full = all(" " in row.cells[0] for row in split)
    return not (is_constant or (are_full and len(set(after)) < len(after)))
