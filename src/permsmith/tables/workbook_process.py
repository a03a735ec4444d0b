"""Run as a script: reads a workbook from standard input and writes its sheets, pickled.

calamine reads the values of every kind of workbook, even an untidy one. It aborts the process when
a damaged or sparse sheet asks for more memory than there is, so it gets a process of its own.
This file imports nothing from permsmith, to start quickly.
"""

import contextlib
import io
import pickle
import re
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any
from xml.etree import ElementTree

TOO_LARGE, DAMAGED = 3, 4
_MEMORY = 2 << 30
_MARGIN = 100  # Rows or columns beyond the last value in which an error may stand.
_MOST_REPEATS = 200_000


@dataclass
class _Marks:
    """What calamine does not report. Rows and columns count from 0."""

    hidden: list[int] = field(default_factory=list)
    errors: dict[tuple[int, int], str] = field(default_factory=dict)
    formats: dict[tuple[int, int], str] = field(default_factory=dict)
    merges: list[tuple[int, int, int]] = field(default_factory=list)  # Top, left and bottom.


def _markings(content: bytes) -> Iterator[tuple[str, _Marks]]:
    if not content.startswith(b"PK"):
        return _xls_marks(content)
    archive = zipfile.ZipFile(io.BytesIO(content))
    manifest = zipfile.Path(archive, "META-INF/manifest.xml")
    if manifest.exists() and b"encryption-data" in manifest.read_bytes():
        raise ValueError("Workbook is encrypted")  # In xlrd's words.
    return _ods_marks(archive.open("content.xml")) if _is_ods(content) else _xlsx_marks(content)


def _is_ods(content: bytes) -> bool:
    return content[:2] == b"PK" and "content.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()


def _xlsx_marks(content: bytes) -> Iterator[tuple[str, _Marks]]:
    from openpyxl import load_workbook

    formulas: Any = load_workbook(io.BytesIO(content), read_only=True)
    sheet: Any
    for sheet in load_workbook(io.BytesIO(content), data_only=True).worksheets:
        marks = _Marks([row - 1 for row, about in sheet.row_dimensions.items() if about.hidden])
        blank = set()
        for (row, column), cell in sheet._cells.items():  # `iter_rows` would fill every gap.
            if cell.data_type == "e":
                marks.errors[row - 1, column - 1] = cell.value
            elif cell.value is None and cell.data_type == "n":
                blank.add((row, column))
            elif cell.number_format != "General":
                marks.formats[row - 1, column - 1] = cell.number_format
        # A program that writes a formula may leave its value out.
        for cells in formulas[sheet.title].iter_rows() if blank else ():
            for cell in cells:
                if cell.data_type == "f" and (cell.row, cell.column) in blank:
                    marks.errors[cell.row - 1, cell.column - 1] = "#CALC!"
        yield sheet.title, marks


def _xls_marks(content: bytes) -> Iterator[tuple[str, _Marks]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content,
        formatting_info=True,
        logfile=io.StringIO(),
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    for sheet in book.sheets():
        marks = _Marks([top for top, about in sheet.rowinfo_map.items() if about.hidden])
        for top, row in enumerate(sheet.get_rows()):
            for left, cell in enumerate(row):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    marks.errors[top, left] = xlrd.error_text_from_code.get(cell.value, "#ERROR!")
                elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    style = book.xf_list[cell.xf_index]
                    marks.formats[top, left] = book.format_map[style.format_key].format_str
        yield sheet.name, marks


def _ods_marks(file: IO[bytes]) -> Iterator[tuple[str, _Marks]]:
    marks, top = _Marks(), 0
    for _, element in ElementTree.iterparse(file):
        if element.tag.endswith("}table"):
            yield _attributes(element).get("name", ""), marks
            marks, top = _Marks(), 0
        elif element.tag.endswith("}table-row"):
            about = _attributes(element)
            height = int(about.get("number-rows-repeated", 1))
            if about.get("visibility", "visible") != "visible":
                marks.hidden.extend(range(top, min(top + height, _MOST_REPEATS)))
            _mark_ods_row(element, top, marks)
            top += height
            element.clear()


def _mark_ods_row(row: ElementTree.Element, top: int, marks: _Marks) -> None:
    left = 0
    for cell in row:
        about, text = _attributes(cell), "".join(cell.itertext()).strip()
        width = int(about.get("number-columns-repeated", 1))
        for column in range(left, left + min(width, _MARGIN)):
            if (span := int(about.get("number-rows-spanned", 1))) > 1:
                marks.merges.append((top, column, top + span - 1))
            if "error" in cell.attrib.values() or ("formula" in about and text[:1] == "#"):
                marks.errors[top, column] = text or "#CALC!"
            if about.get("value-type") == "float" and re.fullmatch(r"0[\d -]+", text):
                marks.formats[top, column] = re.sub(r"\d", "0", text)
        left += width


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def _values(sheet: Any, marks: _Marks, is_ods: bool) -> list[list[Any]]:
    """Return the values with their errors. A merged cell holds for each of its rows."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    last_row, last_column = sheet.end or (0, 0)
    for (top, left), error in marks.errors.items():
        if top <= last_row + _MARGIN and left <= last_column + _MARGIN:
            rows += [[""] * (last_column + 1) for _ in range(top + 1 - len(rows))]
            rows[top] += [""] * (left + 1 - len(rows[top]))
            rows[top][left] = error
    # For ods, old versions of calamine give None, and new ones raise an error.
    ranges = () if is_ods else sheet.merged_cell_ranges or ()
    merges = [(top, left, end[0]) for (top, left), end in ranges]
    for top, left, bottom in merges + marks.merges:
        for row in rows[top + 1 : bottom + 1] if left <= last_column else ():
            if set(row) != {""}:
                row[left] = rows[top][left]
    return rows


def _main(most_cells: int, most_text: int) -> int:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    content = sys.stdin.buffer.read()
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            workbook.get_sheet_by_name(about.name)
            for about in workbook.sheets_metadata
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
    except CalamineError as error:
        try:
            next(_markings(content))  # calamine gives no cause, and the other libraries may.
        except Exception as cause:
            print(cause, file=sys.stderr)
        else:
            print(error, file=sys.stderr)
        return DAMAGED
    if sum((s.end[0] + 1) * (s.end[1] + 1) for s in sheets if s.end) > most_cells:
        return TOO_LARGE
    found, markings = [], {}
    with contextlib.suppress(Exception):  # The values are still of use, and the user is warned.
        markings = dict(_markings(content))
    for sheet in sheets:
        rows = _values(sheet, marks := markings.get(sheet.name, _Marks()), _is_ods(content))
        if (most_text := most_text - sum(len(str(value)) for row in rows for value in row)) < 0:
            return TOO_LARGE
        hidden = frozenset(top + 1 for top in marks.hidden) if sheet.name in markings else None
        found.append((sheet.name, rows, marks.formats, hidden))
    pickle.dump(found, sys.stdout.buffer)
    return 0


if __name__ == "__main__":
    sys.exit(_main(*map(int, sys.argv[1:])))
