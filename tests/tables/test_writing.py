"""A table that is written in another order has every cell as it was."""

import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permsmith import InvalidInput
from permsmith.tables.reading import read_tables
from permsmith.tables.workbooks import as_xlsx

CELLS = st.text('+-07=,;\t|"\n é_x', max_size=4)


def read(content, encoding=None):
    return read_tables(content, "f", encoding, {"word", "kind"}.__contains__, 1000)[0]


@settings(max_examples=200)
@given(
    st.lists(st.tuples(CELLS, CELLS.map("a{}".format)), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_text_comes_back_as_it_was(rows, separator, newline, encoding, quoting, is_ended):
    def saved(rows):
        file = io.StringIO()
        writer = csv.writer(file, delimiter=separator, lineterminator=newline, quoting=quoting)
        writer.writerows([("word", "kind"), *rows])
        return file.getvalue()

    table = read((saved(rows) if is_ended else saved(rows).removesuffix(newline)).encode(encoding))
    numbers = [1, *(row.number for row in table.rows[:0:-1])]
    assert table.as_text().content(numbers) == saved(rows[::-1]).encode(encoding)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"sep=;\r\na;1\r\nb;2", b"sep=;\r\nb;2\r\na;1\r\n"),
        (b"a\rb\r", b"b\ra\r"),
        (b"I\xf1aki Pe\xf1a\nRa\xfal\n", b"Ra\xfal\nI\xf1aki Pe\xf1a\n"),
        (b' a , "x"\n5" nail,\n', b'5" nail,\n a , "x"\n'),
    ],
)
def test_untidy_text(content, expected):
    assert read(content).as_text().content([2, 1]) == expected


def cells_of(content):
    rows = openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows()
    return [[(cell.value, cell.data_type, cell.number_format) for cell in row] for row in rows]


def test_a_workbook_keeps_numbers_and_text_apart():
    book = openpyxl.Workbook()
    book.active.append([2134, 0.25, True, datetime.datetime(2026, 3, 4, 5, 6), None, -1])
    book.active.append(["007", "+", "=1+1", " padded ", "#REF!", "-1"])
    book.active["A1"].number_format, book.active["B1"].number_format = "00000", "0%"
    book.active["C2"].data_type = book.active["E2"].data_type = "s"
    book.save(file := io.BytesIO())
    table = read(file.getvalue())
    assert cells_of(as_xlsx(table, [2, 1])) == cells_of(file.getvalue())[::-1]
    as_text = b"007,+,=1+1, padded ,#REF!,-1\n02134,0.25,TRUE,2026-03-04 05:06:00,,-1\n"
    assert table.as_text().content([2, 1]) == as_text


def test_text_stays_text_in_a_workbook():
    cells = ["007", "=1+1", "é\x01b", "_x0041_"]
    written = read(as_xlsx(read(",".join(cells).encode()), [1]))
    assert written.values == [cells]


def test_a_cell_that_a_workbook_would_cut_short_is_refused():
    with pytest.raises(InvalidInput, match="row 1: a workbook's cell holds at most 32,767"):
        as_xlsx(read(b"x" * 40_000), [1])
