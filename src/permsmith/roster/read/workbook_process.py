"""Run as a script: reads a workbook from standard input and prints its sheets as JSON.

calamine aborts the process when a damaged or sparse sheet asks for more memory than there is, so
it gets a process of its own. This file imports nothing from permsmith, to start quickly.
"""

import contextlib
import datetime
import io
import json
import posixpath
import re
import sys
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.etree import ElementTree

TOO_LARGE = 3
_MEMORY = 2 << 30
_MARGIN = 100  # Rows or columns beyond the last value in which an error may stand.
_MOST_REPEATS = 200_000


class _Marks(NamedTuple):
    """What calamine does not report. Rows and columns count from 0."""

    hidden: list[int]
    errors: dict[tuple[int, int], str]
    merges: list[tuple[int, int, int]]  # Top, left and bottom.


def _markings(content: bytes) -> dict[str, _Marks]:
    if not content.startswith(b"PK"):
        return dict(_xls_marks(content))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            return dict(_ods_marks(archive.open("content.xml")))
        return dict(_xlsx_marks(archive)) if "xl/workbook.xml" in archive.namelist() else {}


def _elements(file: IO[bytes], *tags: str) -> Iterator[tuple[str, ElementTree.Element]]:
    """Yield each element with one of these tags as it ends, and then free it."""
    for _, element in ElementTree.iterparse(file):
        if (tag := element.tag.rpartition("}")[2]) in tags:
            yield tag, element
            element.clear()


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def _xlsx_marks(archive: zipfile.ZipFile) -> Iterator[tuple[str, _Marks]]:
    links = _elements(archive.open("xl/_rels/workbook.xml.rels"), "Relationship")
    paths = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for _, link in links}
    for _, sheet in _elements(archive.open("xl/workbook.xml"), "sheet"):
        about, marks, top = _attributes(sheet), _Marks([], {}, []), -1
        path = posixpath.normpath(paths.get(about.get("id"), "/"))[1:]
        for _, row in _elements(archive.open(path), "row") if path in archive.namelist() else ():
            top, left = int(row.get("r", top + 2)) - 1, -1
            if row.get("hidden") in ("1", "true"):
                marks.hidden.append(top)
            for cell in row:
                left = _column(cell.get("r", "")) if cell.get("r") else left + 1
                value = cell.findtext("{*}v")
                # A program that writes a formula may leave its value out.
                is_unworked = not value and cell.get("t") != "str" and cell.find("{*}f") is not None
                if cell.get("t") == "e" or is_unworked:
                    marks.errors[top, left] = value or "#CALC!"
        yield about["name"], marks


def _column(reference: str) -> int:
    letters = re.sub("[^A-Z]", "", reference.upper())
    return sum((ord(letter) - 64) * 26**i for i, letter in enumerate(reversed(letters))) - 1


def _ods_marks(file: IO[bytes]) -> Iterator[tuple[str, _Marks]]:
    marks, top = _Marks([], {}, []), 0
    for tag, element in _elements(file, "table", "table-row"):
        about, left = _attributes(element), 0
        if tag == "table":
            yield about.get("name", ""), marks
            marks, top = _Marks([], {}, []), 0
            continue
        height = int(about.get("number-rows-repeated", 1))
        if about.get("visibility", "visible") != "visible":
            marks.hidden.extend(range(top, min(top + height, _MOST_REPEATS)))
        for cell in element:
            facts, text = _attributes(cell), "".join(cell.itertext()).strip()
            width = int(facts.get("number-columns-repeated", 1))
            for column in range(left, left + min(width, _MARGIN)):
                if (span := int(facts.get("number-rows-spanned", 1))) > 1:
                    marks.merges.append((top, column, top + span - 1))
                if "error" in cell.attrib.values() or ("formula" in facts and text[:1] == "#"):
                    marks.errors[top, column] = text or "#CALC!"
            left += width
        top += height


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
        errors = {
            (top, left): xlrd.error_text_from_code.get(cell.value, "#ERROR!")
            for top, row in enumerate(sheet.get_rows())
            for left, cell in enumerate(row)
            if cell.ctype == xlrd.XL_CELL_ERROR
        }
        hidden = [top for top, about in sheet.rowinfo_map.items() if about.hidden]
        yield sheet.name, _Marks(hidden, errors, [])


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    return str(value)


def _main(most_cells: int, most_text: int) -> int:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    content = sys.stdin.buffer.read()
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets, markings = {}, {}
    with contextlib.suppress(Exception):  # The cells are still of use, and the user is warned.
        markings = _markings(content)
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        last_row, last_column = sheet.end or (0, 0)
        if (most_cells := most_cells - (last_row + 1) * (last_column + 1)) < 0:
            return TOO_LARGE
        rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        marks = markings.get(about.name) or _Marks([], {}, [])
        for (top, left), error in marks.errors.items():
            if top <= last_row + _MARGIN and left <= last_column + _MARGIN:
                rows += [[""] * (last_column + 1) for _ in range(top + 1 - len(rows))]
                rows[top] += [""] * (left + 1 - len(rows[top]))
                rows[top][left] = error
        # A household is often one cell merged down its members' rows.
        merges = [(top, left, end[0]) for (top, left), end in sheet.merged_cell_ranges or ()]
        for top, left, bottom in merges + marks.merges:
            for row in rows[top + 1 : bottom + 1] if left <= last_column else ():
                if any(row):
                    row[left] = rows[top][left]
        if (most_text := most_text - sum(len(cell) for row in rows for cell in row)) < 0:
            return TOO_LARGE
        hidden = [row + 1 for row in marks.hidden if row <= last_row]
        sheets[about.name] = rows, hidden if about.name in markings else None
    print(json.dumps(sheets))
    return 0


if __name__ == "__main__":
    sys.exit(_main(*map(int, sys.argv[1:])))
