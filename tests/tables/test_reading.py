"""Encodings, limits, and what a workbook holds beside its values."""

import datetime
import io
import zipfile

import pytest
import xlwt
from odf import opendocument, style, table, text
from openpyxl import Workbook, load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from permsmith import InvalidInput
from permsmith.tables import workbook_process, workbooks
from permsmith.tables.reading import read_tables
from permsmith.tables.text import decode
from permsmith.tables.workbooks import as_xlsx

ROWS = [["name", "key", "team"], ["Ida", "a", "x"], ["Olaf", "b", "x"], ["Pia", "c", "y"]]


def read(content, encoding=None, max_rows=1000):
    return read_tables(content, "f", encoding, {"name"}.__contains__, max_rows)[0]


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "names",
    ["Ana Núñez\nBen Lee\nCy Holm", "Iñaki Peña\nRaúl Gil", "Søren Ek\nAda", "Zoë\nRenée\nAda"],
)
def test_western_european_names_are_read_without_a_doubt(names):
    found = read(names.encode("cp1252"))
    assert [row.cells[0] for row in found.rows] == names.split("\n") and not found.doubts()


def test_the_weights_do_not_silence_a_first_choice_of_mac_roman(monkeypatch):
    results = [{"encoding": name, "confidence": 0.29} for name in ("mac-roman", "cp1252")]
    monkeypatch.setattr("chardet.detect_all", lambda *_, **__: results)
    (doubt,) = read("Clara Saldaña".encode("mac-roman")).doubts()
    assert ("Clara Saldaña", "encoding", "mac-roman") in doubt.answers


def test_a_close_guess_is_a_doubt_only_for_a_name_that_it_changes():
    found = read("name,town\nAda,Cádiz\nAna Núñez,Lugo\n".encode("cp1252"))
    found = found._replace(text=found.text._replace(guesses=["cp1252", "cp1254", "cp1250"]))
    assert not found.doubts(["Ada", "Cádiz"])
    (doubt,) = found.doubts()
    assert (doubt.kind, doubt.rows) == ("encoding", (3,))
    assert [(a.words, a.value) for a in doubt.answers] == [
        ("Ana Núñez", "cp1252"),
        ("Ana Núńez", "cp1250"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("is_named", [False, True])
def test_a_byte_order_mark_is_no_part_of_the_text(encoding, is_named):
    found = decode("\ufeffZoë".encode(encoding), "f", encoding if is_named else None)
    assert found.records == ["Zoë"]


def test_only_filled_rows_count_towards_the_limit():
    assert len(read(b'a,"b\n\nc\nd"\n,\n\n' * 100, max_rows=100).rows) == 100
    with pytest.raises(InvalidInput, match="over 100 rows"):
        read(b"a,b\n" * 200 + b'"never reached', max_rows=100)
    with pytest.raises(InvalidInput, match="over 5,000,000 cells"):
        read((b"," * 60_000 + b"x\n") * 100)


def test_a_workbook_past_a_limit_is_refused_unparsed(monkeypatch):
    sheet = (book := Workbook()).active
    for number in range(200):
        sheet.append([number, "a"])
    sheet["Z9000"].font = Font(bold=True)  # The sheet now states a size that it does not fill.
    alone = saved(book)
    book.create_sheet().append(["short"])
    assert len(read(alone, max_rows=200).rows) == len(read(saved(book), max_rows=100).rows) == 200
    monkeypatch.setattr(workbook_process, "__file__", "never run")
    with pytest.raises(InvalidInput, match="over 100 rows"):
        read(alone, max_rows=100)
    monkeypatch.setattr(workbooks, "MAX_CELLS", 399)
    with pytest.raises(InvalidInput, match="over 399 cells"):
        read(alone)


def marked_xlsx(is_rich=False):
    sheet = (book := Workbook()).active
    for row in ROWS:
        sheet.append(row)
    if is_rich:
        sheet["A3"] = CellRichText(TextBlock(InlineFont(strike=True), "Olaf"))
    else:
        sheet["A3"].font, sheet["A2"].font = Font(strike=True), Font(strike=False)
    sheet["D2"].font = Font(strike=True)  # An empty cell.
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["B"].hidden = True
    return book


def marked_xls():
    sheet = (book := xlwt.Workbook()).add_sheet("People")
    for r, row in enumerate(ROWS):
        for c, value in enumerate(row):
            sheet.write(r, c, value, xlwt.easyxf("font: struck_out on" * (value == "Olaf")))
    sheet.row(3).hidden = sheet.col(1).hidden = True
    return book


def marked_ods(is_rich=False):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="People")
    struck = style.Style(name="s1", family="text" if is_rich else "table-cell")
    struck.addElement(style.TextProperties(textlinethroughstyle="solid"))
    book.automaticstyles.addElement(struck)
    for visibility in "visible", "collapse", "visible":
        sheet.addElement(table.TableColumn(visibility=visibility))
    for row in ROWS:
        sheet.addElement(line := table.TableRow())
        for value in row:
            line.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(paragraph := text.P())
            if value == "Olaf" and is_rich:
                paragraph.addElement(paragraph := text.Span(stylename="s1"))
            elif value == "Olaf":
                cell.setAttribute("stylename", "s1")
            paragraph.addText(value)
    line.setAttribute("visibility", "filter")
    book.spreadsheet.addElement(sheet)
    return book


@pytest.mark.parametrize(
    "book", [marked_xlsx(), marked_xlsx(True), marked_xls(), marked_ods(), marked_ods(True)]
)
def test_hidden_and_struck_cells(book):
    found = read(saved(book))
    assert [row.cells for row in found.rows] == ROWS and not found.doubts()
    assert (found.hidden, found.hidden_columns, found.struck) == ({4}, {1}, {(3, 0)})
    sheet = load_workbook(io.BytesIO(as_xlsx(found, [1, 3, 4, 2]))).active
    assert [cell.value for cell in sheet["A"] if cell.font.strike] == ["Olaf"]
    assert [number for number, row in sheet.row_dimensions.items() if row.hidden] == [3]
    assert sheet.column_dimensions["B"].hidden and not sheet.column_dimensions["C"].hidden


def test_cells_read_as_a_spreadsheet_shows_them():
    shown = {
        6.022e23: "6.022E+23",
        1e-7: "1E-07",
        123456789012345.0: "123456789012345",
        0.1 + 0.2: "0.3",
        datetime.timedelta(hours=30): "30:00:00",
        datetime.timedelta(minutes=-90): "-1:30:00",
        datetime.time(9, 5): "09:05:00",
        datetime.date(2026, 3, 4): "2026-03-04",
    }
    (book := Workbook()).active.append(list(shown))
    assert read(saved(book)).rows[0].cells == list(shown.values())


def test_a_sheet_that_cannot_be_searched_is_a_doubt():
    source, file = zipfile.ZipFile(io.BytesIO(saved(marked_xlsx()))), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(b'min="2"', b'min="B"'))
    assert [doubt.kind for doubt in read(file.getvalue()).doubts()] == ["rows"]


def test_our_own_failure_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    (script := tmp_path / "failing.py").write_text("{}['key']")
    monkeypatch.setattr(workbook_process, "__file__", str(script))
    with pytest.raises(InvalidInput, match=r"permsmith or one of its libraries failed \(KeyError"):
        read(saved(marked_xlsx()))
