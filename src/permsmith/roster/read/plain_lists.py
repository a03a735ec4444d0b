"""Lists with no header, as people type and paste them."""

import re

from permsmith.roster.read.tables import Row, Table

ADDRESS = re.compile(
    r"(?<![^\s<>(),;:\"])[^\s<>(),;:\"@]+@[^\s<>(),;:\"@.]+(?:\.[^\s<>(),;:\"@.]+)+"
)
_BULLET = re.compile(r"([-*•–]|\d{1,6}[.)]|- \[[ xX]\])\s+")
_REMARK = re.compile(
    r"^(#(\s|$|#)|//|```|[-=_*]{3,}$)|:$|: "
    r"|\b(secret santa|gift exchange|peer review|(class|name|guest) list|list of"
    r"|roster|participants)\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\b20\d\d\b")


def is_remark(text: str, *, years: bool = True) -> bool:
    """Say whether a lone cell reads as a title, a comment or a footer."""
    text = text[:300]
    return bool(_REMARK.search(text) or (years and _YEAR.search(text))) and not ADDRESS.search(text)


def remarks(rows: list[Row]) -> list[bool]:
    """Mark the rows of one cell that read as a remark, unlike the rows around them."""
    filled = [[cell for cell in row.cells if cell] for row in rows]
    # Among "Student 1999" and "Student 2001", a number is no year.
    years = 3 * sum(bool(re.search(r"\d", cells[0])) for cells in filled) <= len(rows)
    marks = [len(cells) == 1 and is_remark(cells[0], years=years) for cells in filled]
    return marks if 2 * sum(marks) <= len(marks) else [False] * len(marks)


def name_and_address(text: str) -> tuple[str, str]:
    """Split "Ada <ada@example.org>" and its like. The address is empty if there is none."""
    found = ADDRESS.search(text) if "@" in text else None
    if not found or text[found.end() :] not in ("", ">", ")"):
        return text, ""
    name = text[: found.start()].removesuffix("mailto:").rstrip("<( \t-–:,")
    if len(name) > 2 and name[0] == name[-1] and name[0] in "\"'":
        name = name[1:-1]
    return name or found[0], found[0]


def as_list(table: Table, *, headed: bool = False) -> list[Row]:
    """Return one row for each person, where the separator does not mark columns after all."""
    rows = table.rows
    if not headed and len(rows) == 1:
        return [Row(rows[0].number, [cell]) for cell in _one_line(table)]
    filled = [[cell for cell in row.cells if cell] for row in rows]
    if all(name_and_address(cell)[1] and "<" in cell for cells in filled for cell in cells):
        return [
            Row(row.number, [c]) for row, cells in zip(rows, filled, strict=True) for c in cells
        ]
    if table.lines and table.separator == "," and (headed or _commas_are_in_names(table)):
        rows = [Row(row.number, [table.lines[row.number - 1].strip().rstrip(",")]) for row in rows]
    bulleted = [_BULLET.match(row.cells[0]) for row in rows]
    if 2 * sum(map(bool, bulleted)) > len(rows):
        for row, bullet in zip(rows, bulleted, strict=True):
            row.cells[0] = row.cells[0][bullet.end() if bullet else 0 :]
    return rows


def _one_line(table: Table) -> list[str]:
    """Split a pasted "To:" line, or names typed side by side."""
    cells = [cell for cell in table.rows[0].cells if cell]
    if table.separator == "," and any("<" in cell for cell in cells) and table.lines:
        return [
            part.strip(" ,")
            for part in re.split("(?<=>) *,", "".join(table.lines))
            if part.strip(" ,")
        ]
    return cells


def _commas_are_in_names(table: Table) -> bool:
    """As in "Okafor, Ada" and "Ben Lindqvist, Jr."."""
    assert table.lines is not None
    split = [row for row in table.rows if len(row.cells) > 1 and not is_remark(row.cells[0])]
    if any(re.search(r",\S", table.lines[row.number - 1]) for row in split):
        return False
    if any(ADDRESS.fullmatch(cell) or cell.isdigit() for row in split for cell in row.cells):
        return False
    # Full names before the commas, and words that repeat after them, make columns instead.
    after = [row.cells[-1] for row in split]
    return not (all(" " in row.cells[0] for row in split) and len(set(after)) < len(after))
