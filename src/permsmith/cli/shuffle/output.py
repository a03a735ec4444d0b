"""Where the shuffled tables go."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence

from permsmith._core.errors import InvalidInput
from permsmith._core.extras import require_extra
from permsmith._core.files import refuse_existing, write_all, write_whole
from permsmith._core.progress import progress
from permsmith._core.spelling import listing, shown
from permsmith.cli.shuffle.items import Items
from permsmith.tables import MIB
from permsmith.tables.text import TextWriter
from permsmith.tables.workbooks import as_xlsx

_MOST_LISTS, _LARGEST_LISTS = 100_000, 256 * MIB


class Output:
    """Making one refuses, before any slow work, what could not be written afterwards."""

    def __init__(self, items: Items, options: Namespace) -> None:
        self._items, self._force, self._lists = items, options.force, options.lists
        self._path = None if options.output == "-" else options.output
        self._is_workbook = not self._lists and (self._path or "").lower().endswith(".xlsx")
        # A text file comes back whole, so its own shuffle may replace it. A workbook does not.
        is_whole = items.table.text and not (
            self._is_workbook or self._lists or options.file == "-"
        )
        self._inputs = [] if is_whole else [options.file]
        self._writer = None if self._is_workbook else TextWriter(items.table)
        if self._is_workbook:
            require_extra("roster", f"writing the workbook {self._path}", "openpyxl")
        if self._lists:
            self._refuse_lists()
        elif self._path is not None:
            if self._path.lower().endswith((".xls", ".ods", ".xlsm", ".xlsb")):
                raise InvalidInput(f"-o {self._path}: a workbook can be written only as .xlsx")
            refuse_existing(self._path, force=self._force, inputs=self._inputs)

    def write(self, orders: Sequence[Iterable[int]]) -> list[str]:
        """Write a table for each order, and return the notes that say where."""
        if self._path is None:
            sys.stdout.buffer.write(self._content(orders[0]))
            sys.stdout.flush()
            return []
        if not self._lists:
            with write_whole(self._path, force=self._force, inputs=self._inputs) as file:
                file.write(self._content(orders[0]))
            return [f"Saved in {self._path}."]
        contents, names = {}, self._names()
        with progress("writing", len(names), "lists") as advance:
            for name, order in zip(names, orders, strict=True):
                contents[name] = self._content(order)
                advance(1)
            write_all(self._path, contents, force=self._force, inputs=self._inputs)
        return [f"Saved in {self._path}, as {' to '.join(dict.fromkeys((names[0], names[-1])))}."]

    def warnings(self) -> Iterator[str]:
        """Yield what may surprise somebody who opens the result."""
        table = self._items.table
        cells = (
            cell for row in table.rows for cell in row.cells if re.match(r"=|[-+@].*[A-Z]", cell)
        )
        if table.sheet and not self._is_workbook and (formula := next(cells, None)):
            yield (
                f"in CSV, a spreadsheet may take the text {shown(formula)} for a formula. "
                "With -o FILE.xlsx it stays text."
            )
        if self._lists and self._path and os.path.isdir(self._path):
            found = (name for name in os.listdir(self._path) if re.fullmatch(r"\d+\.csv", name))
            if older := sorted(set(found).difference(self._names())):
                yield f"{self._path} also holds older lists, which stay: {listing(older, 3)}."

    def _content(self, order: Iterable[int]) -> bytes:
        numbers = [*self._items.top, *(self._items.rows[entry].number for entry in order)]
        return (
            self._writer.content(numbers) if self._writer else as_xlsx(self._items.table, numbers)
        )

    def _names(self) -> list[str]:
        return [f"{k:0{len(str(self._lists))}}.csv" for k in range(1, self._lists + 1)]

    def _refuse_lists(self) -> None:
        if self._path is None or self._path.lower().endswith((".csv", ".xlsx")):
            raise InvalidInput("--lists writes a CSV file for each list; give a directory with -o")
        size = len(self._content(range(len(self._items.rows))))
        if self._lists > (most := min(_MOST_LISTS, _LARGEST_LISTS // size)):
            raise InvalidInput(
                f"--lists {self._lists}: the limit for this table is {most:,}, since there may be "
                f"{_MOST_LISTS:,} lists and {_LARGEST_LISTS // MIB} MiB in all"
            )
        for name in self._names():
            refuse_existing(os.path.join(self._path, name), force=self._force, inputs=self._inputs)
