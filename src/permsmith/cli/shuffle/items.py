"""Divides a table into the rows that stay on top and the items, which are shuffled."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from permsmith._core.errors import InvalidInput, plural
from permsmith._core.spelling import key, listing, shown
from permsmith.cli.shuffle.rule_flags import RuleFlag
from permsmith.rules.labels import suggestion
from permsmith.tables import MAX_BYTES, read_file
from permsmith.tables.reading import chosen_sheet, read_tables
from permsmith.tables.table import ERROR, HEADER_WITHIN, Row, Table, Text, trimmed

_MOST_ROWS = 1_000_000
_ENOUGH = 500  # Rows to judge a table's shape by.
_NUMBER = re.compile("[0-9]{1,5}")


class Items(NamedTuple):
    """The rows below the header. Blank rows among them are left out."""

    table: Table
    header: Row | None
    rows: list[Row]

    @property
    def top(self) -> range:
        """The numbers of the rows that stay on top."""
        return range(1, self.header.number + 1 if self.header else 1)

    def column(self, rule: RuleFlag) -> tuple[int, str | None]:
        """Return the column that a rule names, and the VALUE of COLUMN=VALUE."""
        headings = self.header.cells if self.header else []
        width = max(len(headings), *(len(row.cells) for row in self.rows))
        for name, value in _readings(rule):
            if len(found := _headed(name, headings)) > 1:
                numbers = listing([str(column + 1) for column in found], last="or")
                raise InvalidInput(
                    f"{rule.flag}: several columns are headed {shown(name)}; give {numbers} instead"
                )
            if found or (_NUMBER.fullmatch(name) and 1 <= int(name) <= width):
                return found[0] if found else int(name) - 1, value
        raise _no_column(rule, self.table, headings, width)

    def title(self, column: int) -> str:
        """Name a column, for a message."""
        heading = self.header and self.header.cell(column)
        return f"column {shown(heading) if heading else column + 1}"


def read_items(options: Namespace) -> tuple[Items, list[str], list[str]]:
    """Return the items, the notes on how they were read, and the warnings."""
    named = [] if options.no_header else list(filter(_names_a_heading, options.rules))
    headings = {key(name) for rule in named for name, _ in _readings(rule)}

    def is_heading(cell: str) -> bool:
        return key(cell) in headings

    file = sys.stdin.buffer if options.file == "-" else options.file
    tables = read_tables(*read_file(file, MAX_BYTES), options.encoding, is_heading, _MOST_ROWS)
    table, notes = chosen_sheet(tables, options.sheet, is_heading)
    if len(table.rows) > _MOST_ROWS:
        raise InvalidInput(f"{table.source} has over {_MOST_ROWS:,} rows, which is the limit")
    header = None if options.no_header or not table.rows else _header(table, named)
    items = Items(table, header, _rows_below(table, header, options.rules))
    if not items.rows:
        advice = "; if its one row is an item, give --no-header" if header else ""
        raise InvalidInput(f"{table.source} has no rows to shuffle{advice}")
    notes = [f"Read {plural(len(items.rows), 'row')} from {table.source}.", *notes, *table.notes()]
    if header:
        advice = "" if named else " If it is an item, give --no-header."
        line = shown(table.line(header).strip())
        notes.append(f"The header is row {header.number:,}, {line}, and stays on top.{advice}")
    doubts = *_header_doubts(items, bool(named)), *_odd_rows(items), *_sheet_doubts(items)
    return items, notes, [*table.doubts(), *doubts]


def _readings(rule: RuleFlag) -> Iterator[tuple[str, str | None]]:
    """Yield each way to read COLUMN or COLUMN=VALUE, since a heading too may hold "="."""
    yield rule.column, None
    for sign in re.finditer("=", rule.column) if rule.takes_only else ():
        yield rule.column[: sign.start()].strip(), rule.column[sign.end() :]


def _headed(name: str, headings: list[str]) -> list[int]:
    alike = [c for c, heading in enumerate(headings) if name and key(heading) == key(name)]
    return [column for column in alike if headings[column] == name] or alike


def _names_a_heading(rule: RuleFlag) -> bool:
    return not any(_NUMBER.fullmatch(name) for name, _ in _readings(rule))


def _header(table: Table, named: Sequence[RuleFlag]) -> Row:
    """Return the first row with all the headings. Else the likeliest, whose lack is then named."""
    wanted = [{key(name) for name, _ in _readings(rule)} for rule in named]

    def matches(row: Row) -> int:
        cells = set(map(key, row.cells))
        return sum(not cells.isdisjoint(names) for names in wanted)

    complete = (row for row in table.rows if matches(row) == len(wanted))
    return next(complete, None) or max(
        table.rows[:HEADER_WITHIN], key=lambda row: (matches(row), min(2, _filled(row)))
    )


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _rows_below(table: Table, header: Row | None, rules: Sequence[RuleFlag]) -> list[Row]:
    start, text = header.number if header else 0, table.text
    rows = [row for row in table.rows if row.number > start]
    if text is None:
        return rows
    if _is_a_plain_list(text, header, rules):
        lines = enumerate(text.records[start:], start + 1)
        whole = ((n, c if len(c := text.cells(n)) == 1 else [line]) for n, line in lines)
        return [Row(number, cell) for number, line in whole if (cell := trimmed(line))]
    width = len(text.cells(start))
    for row in rows if any(map(_names_a_heading, rules)) and header else ():
        if len(row.cells) > width:
            raise InvalidInput(
                f"{table.source}, row {row.number:,}: {len(row.cells):,} cells under {width:,} "
                f"headings; put quotation marks around a cell that holds {text.separator!r}"
            )
    return rows


def _is_a_plain_list(text: Text, header: Row | None, rules: Sequence[RuleFlag]) -> bool:
    """In a list of single cells, a comma is part of an item, as in "Earth, Wind & Fire"."""
    if header and (len(text.cells(header.number)) > 1 or any(map(_names_a_heading, rules))):
        return len(text.cells(header.number)) == 1
    numbers = [n for n, record in enumerate(text.records[:_ENOUGH], 1) if record.strip()]
    single = sum(len(text.cells(number)) == 1 for number in numbers)
    return 2 * single >= len(numbers) and all(re.match(r"0*1\s*(=|$)", r.column) for r in rules)


def _header_doubts(items: Items, is_named: bool) -> Iterator[str]:
    table, header, rows = items
    if header and is_named:
        above = [row for row in table.rows if row.number < header.number]
        if like := [str(row.number) for row in above if _filled(row) >= _filled(header)]:
            yield f"row {listing(like)} may be data, but is above the header, and stays on top."
    elif header and _filled(header) == 1 < min(map(_filled, rows[:2])):
        yield (
            f"row {header.number:,} may be a title. Then the real header is shuffled like the "
            "other rows; delete the title, or name a column by its heading in a rule."
        )


def _odd_rows(items: Items) -> Iterator[str]:
    """A footer or a second header would end up among the items."""
    headings = items.header and items.header.cells
    lone = [row for row in items.rows if _filled(row) == 1]
    odd = [row for row in items.rows if row.cells == headings and len(row.cells) > 1]
    if odd := sorted(odd + (lone if 8 * len(lone) < len(items.rows) else [])):
        rows = listing([f"{row.number:,} ({shown(', '.join(row.cells))})" for row in odd], 3)
        yield f"row {rows} is unlike the other rows, but is shuffled with them."


def _sheet_doubts(items: Items) -> Iterator[str]:
    table, rows = items.table, items.rows
    if hidden := [str(row.number) for row in rows if row.number in table.hidden]:
        yield f"hidden rows are shuffled like the others: {listing(hidden)}."
    errors = (row for row in rows if table.sheet and any(map(ERROR.fullmatch, row.cells)))
    if broken := [str(row.number) for row in errors]:
        yield f"a formula is broken or has no value in row {listing(broken)}; mend the workbook."


def _no_column(rule: RuleFlag, table: Table, headings: list[str], width: int) -> InvalidInput:
    name = rule.column.partition("=")[0] if rule.takes_only else rule.column
    if headings and not _NUMBER.fullmatch(name):
        advice = suggestion(name, list(filter(None, headings)), "headings")
    else:
        advice = f"give a number from 1 to {width:,}" if width > 1 else "it has only column 1"
    if "=" in name:
        advice = f"{rule.flag} applies to every label, so give the column without a value"
    return InvalidInput(f"{rule.flag}: {table.source} has no column {shown(name)}; {advice}")
