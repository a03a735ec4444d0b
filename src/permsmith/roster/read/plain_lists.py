"""Lists with no header, as people type and paste them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from permsmith.roster.vocabulary import MAIL_FIELD, REMARK
from permsmith.tables.table import Row, Table

ADDRESS = re.compile(
    r"(?<![^\s<>(),;:\"])[^\s<>(),;:\"@]+@[^\s<>(),;:\"@.]+(?:\.[^\s<>(),;:\"@.]+)+"
)
_BULLET = re.compile(r"(- \[[ xX]\]|[-*•–]|\d{1,6}[.)])(\s+|$)")
_FIELD = re.compile(rf"^\s*{MAIL_FIELD}\s?:\s*", re.IGNORECASE)
_BESIDE = " \t-–:,="  # What may stand between a name and an address.
_PIECE = re.compile(r'((?:"[^"]*+"|[^,;\t])*+)([,;\t])')
_YEAR = re.compile(r"\b20\d\d\b")


def is_remark(text: str, *, years: bool = True) -> bool:
    """Say whether a lone cell reads as a title, a comment or a footer."""
    text = text[:300]
    is_worded = REMARK.occur_in(text) or (years and _YEAR.search(text))
    return bool(is_worded) and not ADDRESS.search(text)


def remarks(rows: list[Row]) -> list[bool]:
    """Mark the rows of one cell that read as a remark, unlike the rows around them."""
    filled = [[cell for cell in row.cells if cell] for row in rows]
    # Among "Student 1999" and "Student 2001", a number is no year.
    years = 3 * sum(bool(re.search(r"\d", cells[0])) for cells in filled) <= len(rows)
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


def as_list(table: Table, *, headed: bool = False) -> list[Row]:
    """Return one row for each person, where the separator does not mark columns after all."""
    rows = table.rows
    if not headed and _is_an_address_list(table):
        return list(_recipients(table))
    if not headed and len(rows) == 1:
        return [Row(rows[0].number, [cell]) for cell in rows[0].cells if cell]
    if table.is_split_only_at(",") and (headed or _commas_are_in_names(table)):
        rows = [Row(row.number, [table.line(row).lstrip().rstrip(",")]) for row in rows]
    return without_bullets(rows)


def without_bullets(rows: list[Row]) -> list[Row]:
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
        return len(line) - len(line.lstrip()) + 2 * bool(_BULLET.match(row.cells[0]))

    steps = pairwise((row, depth(row)) for row in table.rows)
    heads = (row for (row, here), (_, below) in steps if below > here + 1)
    return {row.number for row in heads if "@" not in table.line(row)}


def _is_an_address_list(table: Table) -> bool:
    """As pasted from a "To:" line. In a table, each row has one person's address, or as many."""
    counts = [sum(cell.count("@") for cell in row.cells) for row in table.rows]
    cells = [cell for row in table.rows for cell in row.cells if cell]
    if any(
        _FIELD.match(row.cells[0]) and count for row, count in zip(table.rows, counts, strict=True)
    ):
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
