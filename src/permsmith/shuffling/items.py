"""Divides a table into the rows that stay on top and the items, which are shuffled."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, islice, pairwise
from typing import Any

import numpy as np

from permsmith._core.doubts import Answer, Doubt
from permsmith._core.errors import InvalidInput, listing, plural, shown
from permsmith._core.spelling import key, tidy
from permsmith.families.labels import Labels, suggestion
from permsmith.tables import too_many_rows
from permsmith.tables.reading import chosen_sheet, read_tables
from permsmith.tables.table import ERROR, HEADER_WITHIN, Row, columns_headed

MAX_ROWS = 1_000_000
_ENOUGH, _ENOUGH_COLUMNS = 500, 100  # To judge a table's shape by.
_COLUMN_NUMBER = re.compile("[0-9]{1,5}")
_NUMBER = re.compile(r"[-+]?(\d{1,99}[.,]?\d{0,99}|[.,]\d{1,99})([eE][-+]?\d{1,2})?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class Items:
    """The rows below a table's header. Blank rows among them are left out.

    Attributes:
        rows: The cells of each item, without the empty ones at the end.
        numbers: Each item's row, as a spreadsheet numbers it.
        headings: One for each column. It is empty where there is none.
        top: The numbers of the rows that stay on top.
    """

    def __init__(
        self,
        content: bytes,
        source: str,
        columns: Sequence[str],
        header: bool | None,
        sheet: str | None,
        encoding: str | None,
    ) -> None:
        """`columns` are the words that name a column in the rules. They show the header."""
        readings = [[names for names, _ in _readings(word)] for word in columns]
        by_number = [r for ways in readings for r in ways if all(map(_COLUMN_NUMBER.fullmatch, r))]
        named = [
            ways for ways in readings if header is not False and not any(map(by_number.count, ways))
        ]
        headings = {key(name) for ways in named for names in ways for name in names}

        def is_heading(cell: str) -> bool:
            return key(cell) in headings

        may_be_list = all(int(number) == 1 for numbers in by_number for number in numbers)
        tables = read_tables(
            content, source, encoding, is_heading, MAX_ROWS, may_be_list=may_be_list, head=_ENOUGH
        )
        self.table, notes = chosen_sheet(tables, sheet, is_heading)
        self.is_playlist = bool(self.table.text and self.table.text.is_playlist)
        self.header: Row | None = None
        self._doubts: list[Doubt] = []
        if self.table.rows and header is not False and not self.is_playlist:
            self.header = (
                self._named_header(named, header) if named else self._likely_header(header)
            )
        self._read_rows(bool(named))
        self.notes = [f"Read {plural(len(self.rows), 'row')} from {source}.", *notes]
        self.notes += self.table.notes()
        if self.header:
            line = shown(self.table.line(self.header).strip())
            self.notes.append(
                f"The header is row {self.header.number:,}, {line}, and stays on top."
            )

    def cells(self, column: int) -> list[str]:
        """Return each item's cell in a column."""
        return [row[column] if column < len(row) else "" for row in self.rows]

    def labels(self, column: int) -> Labels:
        """Return a column's labels. Letter case counts, since "a" and "A" may be two stimuli."""
        cells, names = self.cells(column), {"": 0}
        code_of = {c: names.setdefault(label_in(c), len(names)) for c in dict.fromkeys(cells)}
        codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
        title = self.headings[column] or f"column {column + 1}"
        return Labels(codes, np.array([None, *islice(names, 1, None)], object), title)

    def title(self, column: int) -> str:
        """Name a column, for a message."""
        return f"column {shown(self.headings[column]) if self.headings[column] else column + 1}"

    def find(
        self, word: str, flag: str, takes_value: bool = False
    ) -> tuple[tuple[int, ...], str | None]:
        """Return the columns that COLUMN or A+B names, and the VALUE after an equals sign."""
        for names, value in _readings(word):
            found = [self._column(name, flag) for name in names]
            if None not in found:
                if value is not None and not takes_value:
                    raise InvalidInput(f"{flag} takes a column without a value, not {shown(word)}")
                return tuple(column for column in found if column is not None), value
        name, width = names[found.index(None)].partition("=")[0], len(self.headings)
        if self.header and not _COLUMN_NUMBER.fullmatch(name):
            advice = suggestion(name, list(filter(None, self.headings)), "headings")
        else:
            advice = f"give a number from 1 to {width:,}" if width > 1 else "it has only column 1"
        raise InvalidInput(f"{flag}: {self.table.source} has no column {shown(name)}; {advice}")

    def doubt(self, kind: str, sentence: str, answer: str, items: Any) -> Doubt:
        """Return a doubt about items that only a change to the file settles, or else `answer`."""
        rows = self.numbers[items].tolist()
        return Doubt(kind, sentence, "", rows, [Answer(answer, "accept", kind)])

    def doubts(self, kept: Sequence[int] = ()) -> Iterator[Doubt]:
        """Yield what is unclear about the header, and about items other than those `kept`."""
        table, numbers = self.table, self.numbers
        yield from self._doubts
        yield from () if table.text else table.doubts()
        suspects = {
            "unlike the others": np.setdiff1d(self._odd_items(), kept).astype(int),
            "hidden": np.flatnonzero(np.isin(numbers, list(table.hidden))),
            "struck through": np.flatnonzero(np.isin(numbers, [row for row, _ in table.struck])),
        }
        for what, found in suspects.items():
            if len(found):
                sentence = f"{self._quoted(found)} {what}, but would be shuffled with the rest."
                yield self.doubt("rows", sentence, "Shuffle all rows", found)
        rows = enumerate(() if table.text else self.rows)
        if broken := [i for i, row in rows if any(map(ERROR.fullmatch, row))]:
            sentence = f"{self._quoted(broken)} missing the value of a formula. Mend the workbook."
            yield self.doubt("formula", sentence, "Keep the error", broken)
        if table.text and not table.text.separator and not self.is_playlist:
            ends = np.flatnonzero(np.diff(numbers, append=-1) != 1)
            if len(ends) > 1 and np.diff(ends, prepend=-1).min() > 1:
                sentence = (
                    f"Blank lines divide the list into {len(ends):,} groups. Each line would be "
                    "shuffled by itself. To keep groups together, name them in a second column."
                )
                yield self.doubt("rows", sentence, "Shuffle each line", ends[:8])

    def _column(self, name: str, flag: str) -> int | None:
        if len(found := columns_headed(name, self.headings)) > 1:
            numbers = listing([str(column + 1) for column in found], last="or")
            raise InvalidInput(
                f"{flag}: several columns are headed {shown(name)}; give {numbers} instead"
            )
        if not found and _COLUMN_NUMBER.fullmatch(name) and 1 <= int(name) <= len(self.headings):
            return int(name) - 1
        return found[0] if found else None

    def _named_header(self, named: list[list[list[str]]], is_declared: bool | None) -> Row:
        """Return the first row with the most of the headings. `find` names those it lacks."""

        def matches(row: Row) -> int:
            cells = set(map(key, row.cells))
            return sum(any(cells.issuperset(map(key, names)) for names in ways) for ways in named)

        rows = self.table.rows
        header = max(rows, key=lambda row: (matches(row), min(2, _filled(row.cells))))
        above = rows[: rows.index(header)]
        like = [row.number for row in above if _filled(row.cells) >= _filled(header.cells)]
        if like and not is_declared:
            sentence = (
                f"The rules name a heading in row {header.number:,}, so all above it stays on "
                f"top. But row {listing(list(map(str, like)))} may be data."
            )
            answer = Answer(f"Row {header.number:,} is the header", "header", True)
            self._doubts.append(Doubt("header", sentence, "--header", like, [answer]))
        return header

    def _likely_header(self, is_declared: bool | None) -> Row | None:
        """Return the first row below any title, if it is a header. If in doubt, guess."""
        rows = self.table.rows
        start = next((i for i, row in enumerate(rows[:HEADER_WITHIN]) if _filled(row.cells) > 1), 0)
        is_title = all(_filled(row.cells) > 1 for row in rows[start : start + 3])
        if not is_title or (start and _is_header(rows[start:]) is False):
            start = 0
        row, verdict = rows[start], is_declared or _is_header(rows[start:])
        if verdict is None:
            below = {cell for other in rows[start + 1 :] for cell in other.cells if cell}
            is_like_data = any(cell in below or _NUMBER.fullmatch(cell) for cell in row.cells)
            verdict = _filled(row.cells) > 1 and not is_like_data
            sentence = (
                f"Row {row.number:,}, {shown(self.table.line(row))}, may be a header or an item. "
                f"The guess is {'a header, which stays on top' if verdict else 'an item'}."
            )
            answers = (
                Answer("It is a header", "header", True),
                Answer("It is an item", "header", False),
            )
            flags = "--header or --no-header"
            self._doubts.append(Doubt("header", sentence, flags, [row.number], answers))
        return row if verdict else None

    def _read_rows(self, is_named: bool) -> None:
        self.top = range(1, self.header.number + 1 if self.header else 1)
        source, text, start = self.table.source, self.table.text, len(self.top)
        below = list(map(tuple, islice(self.table.scan(), start, None)))
        widths = np.fromiter(map(len, below), np.int32, len(below))
        self.rows = list(compress(below, below))
        self.numbers = np.flatnonzero(widths) + start + 1
        if not self.rows:
            advice = "; if its one row is an item, give --no-header" if self.header else ""
            raise InvalidInput(f"{source} has no rows to shuffle{advice}")
        if len(self.rows) > MAX_ROWS:
            raise too_many_rows(source, MAX_ROWS)
        headings = self.header.cells if self.header else []
        self.headings = headings + [""] * (widths.max() - len(headings))
        if text and is_named and (width := len(text.cells(start))) < widths.max():
            wide = int(np.argmax(widths > width))
            raise InvalidInput(
                f"{source}, row {start + wide + 1:,}: {widths[wide]:,} cells under {width:,} "
                f"headings; put quotation marks around a cell that holds {text.separator!r}"
            )

    def _odd_items(self) -> list[int]:
        """Find what may be a second header, a row of units, a remark or a total."""
        rows, last, width = self.rows, len(self.rows) - 1, len(self.headings)
        header = self.header and tuple(self.header.cells)
        odd = [i for i, row in enumerate(rows) if row == header] if header in rows else []
        if width == 1:
            return odd
        # Beside only one other column, a lone cell is more often a row with no label.
        lone = [i for i, row in enumerate(rows) if len(row) == 1 or "" in row]
        lone = [i for i in lone if _filled(rows[i]) == 1]
        if (4 if width > 2 else 8) * len(lone) <= len(rows):
            odd += lone if width > 2 else [i for i in lone if i == last]
        is_text = set()  # Whether the first item has text above numbers, or a cell like others.
        for column in range(min(width, _ENOUGH_COLUMNS) if 4 < last < 20 * _ENOUGH else 0):
            first, *cells = self.cells(column)
            numbers = [n for cell in cells if cell and (n := number_in(cell)) is not None]
            if len(numbers) == _filled(cells) > 3:
                is_text |= {number_in(first) is None} if first else set()
                total, parts = numbers[-1], [number_in(first) or 0, *numbers[:-1]]
                is_sum = cells[-1] and total not in parts and math.isclose(sum(parts), total)
                odd += [last] if is_sum else []
            elif first and first in cells:
                is_text.add(False)
        return [*odd, 0] if is_text == {True} else odd

    def _quoted(self, found: Sequence[int] | np.ndarray) -> str:
        rows = [f"{self.numbers[i]:,} ({shown(', '.join(self.rows[i]))})" for i in found[:3]]
        more = [f"{len(found) - 3:,} more"] * (len(found) > 3)
        return f"Row {rows[0]} is" if len(found) == 1 else f"Rows {listing(rows + more)} are"


def label_in(cell: str) -> str:
    """Drop the differences that nobody can see."""
    return unicodedata.normalize("NFC", tidy(cell))


def number_in(cell: str) -> int | float | None:
    """Return the number that a cell spells, with a decimal point or comma."""
    if _THOUSANDS.fullmatch(cell := cell.replace("\u2212", "-")):
        cell = cell.replace(",", "")
    if not _NUMBER.fullmatch(cell):
        return None
    return int(cell) if cell.lstrip("+-").isdecimal() else float(cell.replace(",", "."))


def _readings(word: str) -> Iterator[tuple[list[str], str | None]]:
    """Yield each way to read A+B=VALUE, since a heading too may hold "+" or "="."""
    splits = [(word[: sign.start()], word[sign.end() :]) for sign in re.finditer("=", word)]
    for name, value in [(word, None), *splits]:
        yield [name.strip()], value
        if "+" in name:
            yield [part.strip() for part in name.split("+")], value


def _filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def _is_header(rows: list[Row]) -> bool | None:
    """Say whether the first row is clearly a header, or clearly an item. Else return None."""
    first, *others = rows
    is_list = len(first.cells) == 1
    below = [row for row in others if is_list or row.cells != first.cells]
    verdicts = {
        _is_heading(cell, Counter(filter(None, (row.cell(column) for row in below))), is_list)
        for column, cell in enumerate(first.cells[:_ENOUGH_COLUMNS])
        if cell
    }
    numbers = list(map(number_in, first.cells))
    if True in verdicts:
        return None if False in verdicts else True
    if verdicts == {False}:  # Columns may be headed 0, 1, 2.
        return None if {(b or 0) - (a or 0) for a, b in pairwise(numbers)} == {1} else False
    # A heading that is a number is one of a series, a year, or the 0 that pandas writes.
    found = [number for number in numbers if number is not None]
    is_value = len(found) == 1 and found[0] and not 1900 < found[0] < 2100
    return False if is_value and False in verdicts else None


def _is_heading(cell: str, below: Counter[str], is_list: bool) -> bool | None:
    """Say whether a cell is unlike those below it, or like them. Else return None."""
    own, marks = _marks(cell), Counter(mark for other in below.elements() for mark in _marks(other))
    usual = {mark for mark, times in marks.items() if times >= max(2, 0.9 * below.total())}
    is_word = any(map(str.isalpha, cell)) and "number" not in own
    if is_word and re.sub(r"\d+", "0", cell) in {re.sub(r"\d+", "0", other) for other in below}:
        return False
    if usual <= own and usual - {"digit", "_"}:  # Those two are common in headings.
        return False
    # A word above file names, or above a few labels that all repeat. In a list it may be an item.
    is_new = below.total() > 5 and min(below.values()) > 1
    stands_out = is_new or (usual and not usual & own and below.total() > 3)
    if len(cell.split()) == 1 and below.total() > 7:  # One word above sentences.
        stands_out = stands_out or all(len(other.split()) > 2 for other in below)
    return True if is_word and ("number" in usual or (stands_out and not is_list)) else None


def _marks(cell: str) -> set[str]:
    """What a cell holds beside letters and spaces."""
    if number_in(cell) is not None:
        return {"number"}
    return {"digit" if c.isdigit() else c for c in cell[:200] if not c.isalpha() and c != " "}
