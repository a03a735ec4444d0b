"""Reads xlsx, xls and ods workbooks, and writes xlsx."""

import io
import pickle
import re
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from typing import Any

from permsmith._core.errors import InvalidInput, require_extra
from permsmith._core.progress import tracked
from permsmith.tables import MAX_CELLS, MAX_UNPACKED, MIB, too_many_rows, workbook_process
from permsmith.tables.table import HEADER_WITHIN, Table

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SECONDS = 120
_WORKSHEET = re.compile(r"xl/worksheets/[^/]*\.xml")
_MAX_CELL_LENGTH, _MAX_COLUMNS, _MAX_ROWS = 32_767, 16_384, 1_048_576  # In an xlsx file.
# XML cannot hold these characters, so xlsx spells them as _x000D_, and must guard such a spelling.
_SPELLED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# What the process may say as it fails, and what that means. The first that fits counts.
_CAUSES = {
    "is encrypted": "it is locked with a password; save a copy without one",
    "memory allocation|MemoryError|Cell limit": (
        f"it has over {MAX_CELLS:,} cells or {MAX_UNPACKED // MIB} MiB of text, which is the "
        "limit. Empty cells count too, so delete any far from the table, or save the list as CSV"
    ),
    "ImportError|ModuleNotFound": "a library did not load ({}); install permsmith[roster] again",
    workbook_process.DAMAGED: "it is damaged or another kind of file ({}); save it as CSV",
    "": "permsmith or one of its libraries failed ({}). The file may be fine; save it as CSV, and "
    "please report this",
}


def is_workbook(content: bytes) -> bool:
    """Go by content: some sites export text under the name .xls."""
    return content.startswith((_ZIP, _COMPOUND_FILE))


def read_sheets(content: bytes, source: str, max_rows: int) -> list[Table]:
    """Have another process read the visible sheets. Their `rows` are still to be filled."""
    libraries = ["python_calamine"] + ["xlrd"] * content.startswith(_COMPOUND_FILE)
    require_extra("roster", f"reading the workbook {source}", *libraries)
    command = [sys.executable, "-P", workbook_process.__file__, str(MAX_CELLS), str(MAX_UNPACKED)]
    try:
        if content.startswith(_ZIP):
            _refuse_large(content, max_rows)
        done = subprocess.run(command, input=content, capture_output=True, timeout=_SECONDS)
    except InvalidInput as error:
        cause = str(error)
    except subprocess.TimeoutExpired:
        cause = f"it took over {_SECONDS} seconds; save the list as CSV"
    else:
        if done.returncode == 0:
            return [Table(source, [], None, *sheet) for sheet in pickle.loads(done.stdout)]
        said = done.stderr.decode(errors="replace").strip()
        cause = next(words for sign, words in _CAUSES.items() if re.search(sign, said))
        cause = cause.format(said.rpartition("\n")[2][:200])
    raise InvalidInput(f"{source} cannot be read as a workbook: {cause}")


def _refuse_large(content: bytes, max_rows: int) -> None:
    """Count the ends of values in the XML, unparsed. The size that a sheet states may be untrue."""
    cells, rows = 0, []
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        size = sum(entry.file_size for entry in archive.infolist())
        for name in filter(_WORKSHEET.match, archive.namelist() if size <= MAX_UNPACKED else ()):
            xml = archive.read(name)
            if values := xml.count(b"</v>") + xml.count(b"</is>"):
                cells += values
                rows.append(xml.count(b"</v></c></row>") + xml.count(b"</is></c></row>"))
    except Exception:  # Each layer of a zip file has errors of its own.
        raise InvalidInput("it is damaged or incomplete; save or download it again") from None
    if size > MAX_UNPACKED:
        raise InvalidInput(
            f"it unpacks to {size // MIB:,} MiB, and the limit is {MAX_UNPACKED // MIB} MiB"
        )
    if cells > MAX_CELLS:
        raise InvalidInput(f"it has over {MAX_CELLS:,} cells, which is the limit")
    if min(rows, default=0) > max_rows + HEADER_WITHIN:  # Whichever sheet is wanted.
        raise too_many_rows("it", max_rows)


def as_xlsx(table: Table, numbers: Sequence[int]) -> bytes:
    """Return a workbook of the rows with these numbers.

    Text stays text, even "007" and "=1". What was hidden or struck through stays so.
    """
    require_extra("roster", "writing a workbook", "openpyxl")
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.styles.numbers import BUILTIN_FORMATS
    from openpyxl.utils import get_column_letter

    saved = [table.text.cells(n) if table.text else table.values[n - 1] for n in numbers]
    rows = [[_storable(v, table, n) for v in row] for n, row in zip(numbers, saved, strict=True)]
    if len(rows) > _MAX_ROWS or (width := max(map(len, rows))) > _MAX_COLUMNS:
        raise InvalidInput(f"{table.source} is too large for a workbook; write it as CSV")
    book = Workbook(write_only=True)
    sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]]", " ", table.sheet)[:31] or None)
    for column in filter(table.hidden_columns.__contains__, range(width)):
        sheet.column_dimensions[get_column_letter(column + 1)].hidden = True
    for place, number in tracked(enumerate(numbers), "writing", len(rows), "rows"):
        cells = [WriteOnlyCell(sheet, value) for value in rows[place]]
        for column, cell in enumerate(cells):
            code = table.formats.get((number, column))
            if code := BUILTIN_FORMATS.get(code) if isinstance(code, int) else code:
                cell.number_format = code
            if isinstance(cell.value, str):
                cell.data_type = "s"
            if (number, column) in table.struck:
                cell.font = Font(strike=True)
        if number in table.hidden:
            sheet.row_dimensions[place + 1].hidden = True
        sheet.append(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _storable(value: Any, table: Table, number: int) -> Any:
    if not isinstance(value, str):
        return value
    if len(value := _SPELLED.sub(lambda c: f"_x{ord(c[0]):04X}_", value)) > _MAX_CELL_LENGTH:
        raise InvalidInput(
            f"{table.source}, row {number:,}: a workbook's cell holds at most {_MAX_CELL_LENGTH:,} "
            "characters; write the table as CSV"
        )
    return value or None
