"""Run as a script: reads a workbook from standard input and writes its sheets, pickled.

calamine reads the values of every kind of workbook, even an untidy one. It aborts the process when
a damaged or sparse sheet asks for more memory than there is, so it gets a process of its own.
This file imports nothing from permsmith, to start quickly.
"""

import contextlib
import io
import pickle
import posixpath
import re
import sys
import zipfile
from collections.abc import Iterator
from typing import IO, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

DAMAGED = "calamine refused the file"  # On standard error, above the cause.
_MEMORY = 2 << 30
_MARGIN = 100  # Rows or columns beyond the last value in which an error may stand.
_MAX_REPEATS = 200_000
_YES = ("1", "true")


class _Marks:
    """What calamine does not report. Rows count from 1, and columns from 0."""

    def __init__(self) -> None:
        self.hidden, self.hidden_columns, self.struck = set[int](), set[int](), set[Any]()
        self.errors: dict[tuple[int, int], str] = {}
        self.formats: dict[tuple[int, int], str | int] = {}
        self.merges: list[tuple[int, int, int]] = []  # First row, column and last row.


def _elements(file: IO[bytes], *tags: str) -> Iterator[tuple[str, Element]]:
    """Yield each element with one of these tags as it ends, and then free it."""
    endings = tuple(f"}}{tag}" for tag in tags)
    for _, element in ElementTree.iterparse(file):
        if element.tag.endswith(endings):
            yield element.tag.rpartition("}")[2], element
            element.clear()


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def _xlsx_marks(archive: zipfile.ZipFile) -> Iterator[tuple[str, _Marks]]:
    parts = dict[str | None, str]()  # By their ID, and by their kind.
    for _, link in _elements(archive.open("xl/_rels/workbook.xml.rels"), "Relationship"):
        path = posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))[1:]
        if path in archive.namelist():
            parts[link.get("Id")] = parts[posixpath.basename(link.get("Type", ""))] = path
    styles = _xlsx_styles(archive.read(parts["styles"])) if "styles" in parts else {}
    texts = archive.read(parts["sharedStrings"]) if "sharedStrings" in parts else b""
    shared = enumerate(_elements(io.BytesIO(texts), "si") if b"strike" in texts else ())
    struck_texts = {str(number) for number, (_, text) in shared if _is_struck_text(text)}
    for _, sheet in _elements(archive.open("xl/workbook.xml"), "sheet"):
        about, marks, number = _attributes(sheet), _Marks(), 0
        path = parts.get(about.get("id"), "")
        for tag, line in _elements(archive.open(path), "row", "col") if path else ():
            is_hidden = line.get("hidden") in _YES or "0" in (line.get("ht"), line.get("width"))
            if tag == "row":
                number = int(line.get("r", number + 1))
                marks.hidden.update([number] * is_hidden)
                _mark_xlsx_row(line, number, styles, struck_texts, marks)
            elif is_hidden:
                last = min(int(line.attrib["max"]), _MAX_REPEATS)
                marks.hidden_columns.update(range(int(line.attrib["min"]) - 1, last))
        yield about["name"], marks


def _xlsx_styles(content: bytes) -> dict[str, tuple[str | int, bool]]:
    """Return each style's number format, and whether it strikes through."""
    root, styles = ElementTree.fromstring(content), {}
    codes = {f.get("numFmtId"): f.get("formatCode") for f in root.iterfind("{*}numFmts/*")}
    struck = {str(i) for i, font in enumerate(root.iterfind("{*}fonts/*")) if _strikes(font)}
    for number, style in enumerate(root.iterfind("{*}cellXfs/*")):
        code = style.get("numFmtId", "0")
        styles[str(number)] = codes.get(code) or int(code), style.get("fontId") in struck
    return styles


def _strikes(font: Element) -> bool:
    return any(strike.get("val", "1") in _YES for strike in font.iterfind(".//{*}strike"))


def _is_struck_text(text: Element) -> bool:
    """A text may have several fonts. Go by the first, since a remark may follow a struck name."""
    runs = [run for run in text.iterfind("{*}r") if run.findtext("{*}t", "").strip()]
    return bool(runs) and _strikes(runs[0])


def _mark_xlsx_row(
    row: Element, number: int, styles: dict[str, Any], struck_texts: set[str], marks: _Marks
) -> None:
    space, column = row.tag.removesuffix("row"), -1
    for cell in row:
        letters = cell.get("r", "").rstrip("0123456789").upper()
        column = -1 if letters else column + 1
        for letter in letters:
            column = 26 * (column + 1) + ord(letter) - ord("A")
        kind, value = cell.get("t"), cell.findtext(space + "v")
        number_format, is_struck = styles.get(cell.get("s", "0"), (0, False))
        # A program that writes a formula may leave its value out.
        if kind == "e" or (not value and kind != "str" and cell.find(space + "f") is not None):
            marks.errors[number, column] = value or "#CALC!"
        if number_format and value:
            marks.formats[number, column] = number_format
        if kind == "inlineStr" and len(cell) and cell[-1].find(space + "r") is not None:
            is_struck = is_struck or _is_struck_text(cell[-1])
        if (is_struck and len(cell)) or (kind == "s" and value in struck_texts):
            marks.struck.add((number, column))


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
        marks = _Marks()
        marks.hidden = {top + 1 for top, about in sheet.rowinfo_map.items() if about.hidden}
        marks.hidden_columns = {left for left, about in sheet.colinfo_map.items() if about.hidden}
        for number, row in enumerate(sheet.get_rows(), 1):
            for column, cell in enumerate(row):
                style, place = book.xf_list[cell.xf_index], (number, column)
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    marks.errors[place] = xlrd.error_text_from_code.get(cell.value, "#ERROR!")
                elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    marks.formats[place] = book.format_map[style.format_key].format_str
                if cell.value != "" and book.font_list[style.font_index].struck_out:
                    marks.struck.add(place)
        yield sheet.name, marks


def _ods_marks(archive: zipfile.ZipFile) -> Iterator[tuple[str, _Marks]]:
    marks, struck, number, styles = _Marks(), set[str | None](), 1, list[str | None]()
    tags = "style", "table", "table-column", "table-row"
    for tag, element in _elements(archive.open("content.xml"), *tags):
        about = _attributes(element)
        repeats = int(about.get("number-rows-repeated", about.get("number-columns-repeated", 1)))
        span = range(min(repeats, _MAX_REPEATS))
        hidden = span if about.get("visibility", "visible") != "visible" else ()
        if tag == "style":
            lines = (_attributes(part).get("text-line-through-style", "none") for part in element)
            struck.update(about["name"] for line in lines if line != "none")
        elif tag == "table":
            yield about.get("name", ""), marks
            marks, number, styles = _Marks(), 1, []
        elif tag == "table-column":
            marks.hidden_columns.update(len(styles) + offset for offset in hidden)
            styles += [about.get("default-cell-style-name")] * len(span)
        else:
            marks.hidden.update(number + offset for offset in hidden)
            _mark_ods_row(element, number, styles, struck, marks)
            number += repeats


def _mark_ods_row(
    row: Element, number: int, styles: list[str | None], struck: set[str | None], marks: _Marks
) -> None:
    left = 0
    for cell in row:
        about, text = _attributes(cell), "".join(cell.itertext()).strip()
        width = int(about.get("number-columns-repeated", 1))
        for column in range(left, left + min(width, _MARGIN)):
            if (span := int(about.get("number-rows-spanned", 1))) > 1:
                marks.merges.append((number, column, number + span - 1))
            if "error" in cell.attrib.values() or ("formula" in about and text[:1] == "#"):
                marks.errors[number, column] = text or "#CALC!"
            if about.get("value-type") == "float" and re.fullmatch(r"0[\d -]+", text):
                marks.formats[number, column] = re.sub(r"\d", "0", text)
            if struck and text:
                own = [about["style-name"]] if "style-name" in about else styles[column:][:1]
                runs = (run for run in cell.iter() if run.text and text.startswith(run.text))
                if struck.intersection([*own, *(_attributes(r).get("style-name") for r in runs)]):
                    marks.struck.add((number, column))
        left += width


def _values(sheet: Any, marks: _Marks, is_ods: bool) -> list[list[Any]]:
    """Return the values with their errors. A merged cell holds for each of its rows."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    last_row, last_column = sheet.end or (0, 0)
    for (number, column), error in marks.errors.items():
        if number <= last_row + _MARGIN and column <= last_column + _MARGIN:
            rows += [[""] * (last_column + 1) for _ in range(number - len(rows))]
            rows[number - 1] += [""] * (column + 1 - len(rows[number - 1]))
            rows[number - 1][column] = error
    # For ods, old versions of calamine give None, and new ones raise an error.
    ranges = () if is_ods else sheet.merged_cell_ranges or ()
    merges = [(top + 1, left, end[0] + 1) for (top, left), end in ranges]
    for first, column, last in merges + marks.merges:
        for row in rows[first:last] if column <= last_column else ():
            if set(row) != {""}:
                row[column] = rows[first - 1][column]
    return rows


def _main(max_cells: int, max_text: int) -> None:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    content = sys.stdin.buffer.read()
    archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    is_ods = bool(archive and "content.xml" in archive.namelist())
    search = (_ods_marks if is_ods else _xlsx_marks)(archive) if archive else _xls_marks(content)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            workbook.get_sheet_by_name(about.name)
            for about in workbook.sheets_metadata
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
    except CalamineError:
        print(DAMAGED, file=sys.stderr)
        manifest = archive.read("META-INF/manifest.xml") if archive and is_ods else b""
        if b"encryption-data" in manifest or "EncryptedPackage".encode("utf-16-le") in content:
            sys.exit("Workbook is encrypted")
        if not archive:  # calamine gives no cause, but xlrd does.
            next(search)
        raise
    if sum((s.end[0] + 1) * (s.end[1] + 1) for s in sheets if s.end) > max_cells:
        raise MemoryError
    found, markings = [], dict[str, _Marks]()
    with contextlib.suppress(Exception):  # The values are still of use. The rest becomes a doubt.
        markings.update(search)
    for sheet in sheets:
        rows = _values(sheet, marks := markings.get(sheet.name, _Marks()), is_ods)
        if (max_text := max_text - sum(len(v) for r in rows for v in r if type(v) is str)) < 0:
            raise MemoryError
        about = marks.formats, marks.hidden, marks.hidden_columns, marks.struck
        found.append((sheet.name, rows, *about, sheet.name in markings))
    pickle.dump(found, sys.stdout.buffer)


if __name__ == "__main__":
    _main(*map(int, sys.argv[1:]))
