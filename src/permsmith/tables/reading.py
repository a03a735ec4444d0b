"""Reads a file of any kind into tables, and chooses among a workbook's sheets."""

from itertools import islice

from permsmith._core.errors import InvalidInput, listing, option, shown
from permsmith._core.spelling import key
from permsmith.tables.table import HEADER_WITHIN, Row, Table
from permsmith.tables.text import IsHeading, decode, read_text
from permsmith.tables.workbooks import is_workbook, read_sheets


def read_tables(
    content: bytes,
    source: str,
    encoding: str | None,
    is_heading: IsHeading,
    max_rows: int,
    *,
    may_be_list: bool = False,
    head: int | None = None,
) -> list[Table]:
    """Return a table for each sheet that has cells, or one for a text file. There is always one.

    Args:
        is_heading: Cells that pass it help to find the separator.
        max_rows: A file with more rows, besides a title and a header, is refused at once.
        may_be_list: Whether the lines of a text may be single cells, commas and all.
        head: How many rows to put in `rows`, if not all. `scan` gives all without holding them.
    """
    if is_workbook(content):
        tables = read_sheets(content, source, max_rows)
    else:
        decoded = decode(content, source, encoding)
        tables = [Table(source, [], read_text(decoded, source, is_heading, max_rows, may_be_list))]
    for table in tables:
        rows = (Row(number, cells) for number, cells in enumerate(table.scan(), 1) if cells)
        table.rows.extend(islice(rows, head))
    return [table for table in tables if table.rows or table.text] or [Table(source, [])]


def chosen_sheet(
    tables: list[Table], wanted: str | None, is_heading: IsHeading
) -> tuple[Table, list[str]]:
    """Return the sheet that is asked for, or else the first with known headings, and notes."""
    sheets = {table.sheet: table for table in tables if table.sheet}
    if wanted is not None:
        for name, table in sheets.items():
            if key(name) == key(wanted):
                return table, []
        known = f"it has {listing(list(map(shown, sheets)), 20)}"
        raise InvalidInput(
            f"{tables[0].source} has no sheet {shown(wanted)}; "
            f"{known if sheets else 'it is not a workbook, or is empty'}"
        )
    if len(sheets) < 2:
        return tables[0], []

    def has_headings(name: str) -> bool:
        return any(any(map(is_heading, r.cells[:50])) for r in sheets[name].rows[:HEADER_WITHIN])

    chosen = max(sheets, key=has_headings)
    others = listing([shown(name) for name in sheets if name != chosen])
    note = f"Read sheet {shown(chosen)}, not {others}; choose another with {option('sheet')}."
    return sheets[chosen], [note]
