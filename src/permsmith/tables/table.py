"""Numbered rows of cells, with what is needed to write them back as they were."""

import csv
import datetime
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from permsmith._core.doubts import Answer, Doubt
from permsmith._core.errors import listing, option, shown
from permsmith._core.spelling import key, tidy

BYTE_ORDER_MARK = "\ufeff"
HEADER_WITHIN = 30  # Rows that are not blank.
# What a spreadsheet shows in place of a value that it could not work out.
ERROR = re.compile(r"#[¡¿]?[A-ZÀ-ÞА-Я/0]{3,}[!?]|#N/A|#NV\b|Err:\d{3}")
# A number format that pads a whole number with zeros, such as 00000 or 000\-00\-0000.
_PADDING = re.compile(r"0[0 -]*0")


class Row(NamedTuple):
    """A row that is not blank, numbered as a spreadsheet shows it. Its last cell is not empty."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """Return a cell, which is empty past the end of the row."""
        return self.cells[column] if column < len(self.cells) else ""


class Text(NamedTuple):
    """A text file as it was saved."""

    records: list[str]  # Each row, blank ones too, with its quotation marks and its line ending.
    encoding: str
    preamble: str  # What stands before the first row, such as a byte-order mark or "sep=;".
    guesses: Sequence[str] = ()  # If the encoding is a guess: it, and those nearly as likely.
    separator: str = ""  # Empty in a plain list, whose rows are single cells.
    is_quoted: bool = False
    is_playlist: bool = False

    def content(self, numbers: ArrayLike) -> bytes:
        """Return a file of the rows with these numbers."""
        records = np.array(self.records, object)[np.asarray(numbers, np.intp) - 1]
        return (self.preamble + "".join(records.tolist())).encode(self.encoding)

    def cells(self, number: int) -> list[str]:
        """Return all the cells of a row, with the empty ones at its end."""
        return next(self.split([self.records[number - 1]]))

    def split(self, records: Iterable[str]) -> Iterator[list[str]]:
        """Yield the cells of each record."""
        if self.separator:
            return csv.reader(records, delimiter=self.separator, skipinitialspace=True)
        lines = (record.rstrip("\r\n") for record in records)
        return ([_unquoted(line) if self.is_quoted else line] for line in lines)


class Table(NamedTuple):
    """The rows of a text file or of one sheet. Rows count from 1, and columns from 0."""

    source: str
    rows: list[Row]
    text: Text | None = None
    sheet: str = ""  # Its name. Only a sheet has the rest.
    values: Sequence[list[Any]] = ()  # Each row, blank ones too: text, numbers, truth and times.
    formats: Mapping[tuple[int, int], str | int] = {}  # Number formats. Excel's own have a number.
    hidden: Set[int] = frozenset()
    hidden_columns: Set[int] = frozenset()
    struck: Set[tuple[int, int]] = frozenset()  # The cells whose text is struck through.
    is_searched: bool = True  # Whether more than the values could be read.

    def scan(self) -> Iterator[list[str]]:
        """Yield the trimmed cells of every row of the file, and an empty list for a blank one."""
        return map(trimmed, self.text.split(self.text.records) if self.text else self._as_shown())

    def as_text(self) -> Text:
        """Return a text file as it is, and a sheet as CSV in UTF-8."""
        if self.text:
            return self.text
        records, width = [], max(map(len, self.scan()))
        for cells in self._as_shown():
            csv.writer(line := io.StringIO()).writerow(cells[:width] + [""] * (width - len(cells)))
            records.append(line.getvalue().removesuffix("\r\n") + "\n")
        # Without the mark, Excel garbles accents. Some other programs trip over it.
        return Text(records, "utf-8", "" if all(map(str.isascii, records)) else BYTE_ORDER_MARK)

    def line(self, row: Row) -> str:
        """Return a row as it was typed, unless it has quotation marks or is from a workbook."""
        if self.text is None or self.text.is_quoted:
            return ", ".join(row.cells)
        return self.text.records[row.number - 1].rstrip()

    def is_split_only_at(self, separator: str) -> bool:
        """Say whether this is text without quoting, whose lines may be single cells after all."""
        return bool(self.text and self.text.separator == separator and not self.text.is_quoted)

    def doubts(self, names: Iterable[str] = ()) -> list[Doubt]:
        """Return what is unclear about the file itself.

        An encoding is in doubt if another is nearly as likely, and spells one of `names`
        differently. Without names, every cell counts.
        """
        if not self.is_searched:
            sentence = (
                f"Sheet {shown(self.sheet)} could not be searched for hidden rows, broken "
                "formulas and leading zeros. Saving it again as xlsx may help."
            )
            return [Doubt("rows", sentence)]
        if not (text := self.text) or len(text.guesses) < 2:
            return []
        for name in list(names) or (cell for cells in self.scan() for cell in cells):
            saved = name.encode(text.encoding, "replace")
            readings = dict[str, str]()
            for encoding in () if saved.isascii() else text.guesses:
                readings.setdefault(saved.decode(encoding, "replace"), encoding)
            if len(readings) > 1:
                ours, *others = (f"{shown(like)} ({code})" for like, code in readings.items())
                sentence = f"{self.source} is read with {ours}, but may mean {' or '.join(others)}."
                rows = [row.number for row in self.rows if name in " ".join(row.cells)]
                answers = [Answer(like, "encoding", code) for like, code in readings.items()]
                return [Doubt("encoding", sentence, option("encoding"), rows[:1], answers)]
        return []

    def notes(self, examples: Sequence[str] = ()) -> list[str]:
        """If the encoding is a guess, say so, and show `examples` or cells to check it by."""
        if self.text is None or not self.text.guesses:
            return []
        cells = (cell for row in self.rows for cell in row.cells)
        first_with = dict[str, str]()
        for text in filterfalse(str.isascii, cells if "".join(examples).isascii() else examples):
            for letter in filterfalse(str.isascii, text):
                first_with.setdefault(letter, text)
        accented = listing(list(map(shown, dict.fromkeys(first_with.values())))[:3])
        note = (
            f"{self.source} is not Unicode, so its encoding is a guess: {self.text.encoding}. It "
            f"gives {accented}. If that is wrong, name the right one with {option('encoding')}, "
            f"such as {'cp1250' if self.text.encoding == 'cp1252' else 'cp1252'}."
        )
        return [note] if accented else []

    def _as_shown(self) -> Iterator[list[str]]:
        """Yield a sheet's rows as text. A number keeps its digits, and its leading zeros."""
        for number, values in enumerate(self.values, 1):
            yield [_text(v, self.formats.get((number, left))) for left, v in enumerate(values)]


def columns_headed(name: str, headings: Sequence[str]) -> list[int]:
    """Return the columns, from 0, with exactly this heading, or else with it in another case."""
    alike = [c for c, heading in enumerate(headings) if name and key(heading) == key(name)]
    return [column for column in alike if headings[column] == name] or alike


def trimmed(cells: Sequence[str]) -> list[str]:
    """Drop the space around each cell, and the empty cells at the end."""
    kept = [cell.strip() if cell.isascii() or tidy(cell) else "" for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if re.fullmatch('"(?:[^"]|"")*+"', line) else line


def _text(value: object, number_format: str | int | None) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.timedelta):
        hours, rest = divmod(abs(value), datetime.timedelta(hours=1))
        return f"{'-' * (value.days < 0)}{hours}{str(rest).removeprefix('0')}"
    if isinstance(value, float):  # Past 2^53, the last digits were never typed.
        is_whole = value.is_integer() and abs(value) <= 2**53
        value = int(value) if is_whole else f"{value:.15G}"
    if (text := str(value)).isdigit() and isinstance(number_format, str):
        mask = re.sub(r'[\\"]|\[\$-\w+\]', "", number_format)
        if _PADDING.fullmatch(mask) and len(text) <= mask.count("0"):
            return mask.replace("0", "{}").format(*text.zfill(mask.count("0")))
    return text
