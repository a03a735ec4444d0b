"""People files in the shapes that people bring them."""

import contextlib
import importlib.util
import io
import json
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from odf import opendocument, table, text

from permsmith import InvalidInput, roster
from permsmith.roster.model import Person, Plan
from permsmith.roster.read.pairs import PairFile
from permsmith.roster.read.summary import Summary
from permsmith.tables.text import to_csv
from tests.roster.conftest import SAMPLES

EXPECTED = json.loads((SAMPLES / "expected.json").read_text("utf-8"))
THREE = ["Ada Okafor", "Zoë Marchetti", "Diego Núñez"]
A, Z, D = THREE


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return roster.read_people(io.BytesIO(content), accept="all", **options)


def names(content, **options):
    return list(read(content, **options))


def persons(content, **options):
    return read(content, **options)._plan.people


def pairs_in(content):
    plan = Plan((Person("Ada"), Person("Ben")))
    return PairFile(io.BytesIO(content), "verify", plan, None, Summary()).entries()


@pytest.mark.parametrize("file", EXPECTED)
def test_samples(file):
    content, case = (SAMPLES / file).read_bytes(), EXPECTED[file]
    assert names(content, encoding=case.get("encoding")) == case["people"]
    # Bytes that are not Unicode can mean other letters, and chardet's versions differ on them.
    guessed = read(content)
    for name, right in zip(guessed, case["people"], strict=True):
        assert name == right or any("is a guess" in n and repr(name) in n for n in guessed.notes)


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\r{Z}\r{D}",
        f"\n\n  {A} \n\n{Z}\n\u200b{D}\xa0\n \n",
        f"name\n{A}\n{Z}\n{D}\n",
        f"Participants:\n{A}\n{Z}\n{D}\n",
        f"Secret Santa 2026\n\n{A}\n{Z}\n{D}\n",
        f"# people\n{A}\n# more\n{Z}\n{D}\n",
        f"North:\n{A}\n{Z}\n\nSouth:\n{D}\n",
        f"people:\n  - {A}\n  - {Z}\n  - {D}\n",
        f"1. {A}\n2. {Z}\n3. {D}\n",
        f"- {A}\n- {Z}\n- {D}\n",
        f"{A}, {Z}, {D}\n",
        f"{A},\n{Z},\n{D}\n",
        f'{A} <a@x.org>; "{Z}" <z@x.org>; {D} <d@x.org>',
        f'{A} <a@x.org>, "{Z}" <z@x.org>,\n{D} <d@x.org>',
        f"{A} (a@x.org)\n{Z} - z@x.org\n{D}\n",
        f"{A},a@x.org\n{Z},z@x.org\n{D},\n",
        f"{A}, a@x.org\n{Z}, z@x.org\n{D}, d@x.org\n",
        f"a@x.org\t{A}\nz@x.org\t{Z}\nd@x.org\t{D}\n",
        f"{A},none\n{Z},z@x.org\n{D},d@x.org\n",
        f"Christmas 2026\n{A}\n{Z}\n{D}\n",
        f"1;{A}\n2;{Z}\n3;{D}\n",
        f"{A},a@x.org,North\n{Z},z@x.org,North\n{D},d@x.org,South\n",
        f"sep=;\nName;Notes\n{A};a, b, c\n{Z};d, e, f\n{D};g, h, i\n",
        f"Name;Notes, long, short\n{A};a, b, c\n{Z};d, e, f\n{D};g, h, i\n",
        f"Name|Team\n{A}|1\n{Z}|2\n{D}|3\n",
        f"| Name | Team |\n|---|---|\n| {A} | 1 |\n| {Z} | 2 |\n| {D} | 3 |\n",
        f"```csv\nName,Team\n{A},1\n{Z},2\n{D},3\n```\n",
        f'Our club, winter\nMade by Ada\n\n,FULL_NAME , "Team"\n,{A},1\n,{Z},2\n,{D},3\n',
        f"Participants\nName,Team\n{A},1\n{Z},2\nName,Team\n{D},3\nTotal,3\n\nExported: today\n",
        f"Kolega,Schránka\n{A},a@x.org\n{Z},z@x.org\n{D},d@x.org\n",
        f"Team name,Student name,Partner name\nx,{A},y\nx,{Z},y\nx,{D},y\n",
        f"Name,Role\n{A},Student\n{Z},Student\n{D},Guest\n",
        f"Timestamp,Your full name (as on your badge) *\n1,{A}\n2,{Z}\n3,{D}\n",
        f"ID,Start time,Email,Name,What's your name?\n1,,anonymous,,{A}\n"
        f"2,,anonymous,,{Z}\n3,,anonymous,,{D}\n",
        f"ID,Start time,Email,Name\n1,,a@x.org,{A}\n2,,z@x.org,{Z}\n"
        f"3,,d@x.org,{D}\n4,,A@x.org,{A}\n",
        f"First Name,Last Name,Full Name\nAda,Okafor,{A}\nZoë,Marchetti,{Z}\nDiego,Núñez,{D}\n",
        "Surname,Given name\nOkafor,Ada\nMarchetti,Zoë\nNúñez,Diego\n",
        "Name;Vorname\nOkafor;Ada\nMarchetti;Zoë\nNúñez;Diego\n",
        "Nom;Prénom\nOkafor;Ada\nMarchetti;Zoë\nNúñez;Diego\n",
        "Name,Family name\nAda,Okafor\nZoë,Marchetti\nDiego,Núñez\n",
        "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n"
        "#1,Okafor,Ada,#\n#2,Marchetti,Zoë,#\n#3,Núñez,Diego,#\n",
    ],
)
def test_shapes(content):
    assert names(content) == THREE


@pytest.mark.parametrize(
    "people",
    [
        ["Okafor, Ada", "Marchetti, Zoë", "Núñez, Diego"],
        ["Ada", "Ben Lindqvist, Jr.", "Cy"],
        ['Robert "Bob" Smith', "Ada", "Cy"],
        ["a@x.org", "b@x.org"],
        ["101", "007", "103"],
        ["Team 2025", "Team 2026", "Team 2027"],
        ["Person 1999", "Person 1998", "Person 2000"],
        ["2001", "1850", "1900", "2002"],
        ["Nimi", "Guest", "Sid", "Nev"],
        ["Ada", "Nan", "Null", "None", "NA", "Guest", "Mail"],
        ["=1+1", "<b>Ben</b>", "../x", "-Di", "@eli", "#1 Dad"],
        ["李雷", "韩梅梅", "محمد", "Ваня"],
    ],
)
@pytest.mark.parametrize("header", ["", "Name\n"])
def test_every_line_of_a_plain_list_is_a_name(people, header):
    assert names(header + "\n".join(people)) == people


@pytest.mark.parametrize(
    ("encoding", "people"),
    [
        *((name, THREE) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("cp1252", ["Eli O’Brien", "Søren Ærø", "François Noël", "Jürgen Weiß", "João", "Þóra"]),
        ("cp1252", ["Ada", "Zoë"]),
        ("mac_roman", ["Jürgen Müller", "José García", "Renée"]),
        ("cp1250", ["Łukasz Wałęsa", "Małgorzata Dąbrowska", "Paweł Żak"]),
        ("cp1250", ["Jiří Dvořák", "Zdeněk Čech", "Šárka Růžička"]),
        ("cp1251", ["Иван Петров", "Мария Сидорова", "Ольга Кузнецова", "Сергей Иванов"]),
        ("cp1253", ["Γιώργος Παπαδόπουλος", "Μαρία Νικολάου", "Ελένη Γεωργίου"]),
        ("cp932", ["山田太郎", "佐藤さくら", "鈴木一郎", "高橋ひろし"]),
        ("gb18030", ["王小明", "李华", "张伟", "刘芳", "陈静"]),
        ("cp1255", ["דוד כהן", "שרה לוי", "משה פרץ"]),
        ("cp1256", ["محمد علي", "فاطمة حسن", "أحمد سعيد"]),
        ("cp950", ["陳大文", "林志玲", "王小明", "張家豪"]),
        ("cp949", ["김민수", "이지은", "박서준", "최유나"]),
    ],
)
def test_encodings(encoding, people):
    listed = read("".join(f"{n}\t1\r\n" for n in ["Name", *people]).encode(encoding))
    assert list(listed) == people
    assert any("is a guess" in note for note in listed.notes) != encoding.startswith("utf")


@pytest.mark.parametrize(
    ("encoding", "people"),
    [
        *((name, THREE) for name in ("cp1252", "mac_roman", "cp850")),
        ("cp1254", ["Ayşe Yılmaz", "Çağla Öztürk", "İbrahim Doğan"]),
        ("koi8_r", ["Иван Петров", "Мария Сидорова"]),
    ],
)
def test_a_doubtful_guess_shows_the_names_as_they_were_read(encoding, people):
    content = "\n".join(["Name", *people]).encode(encoding)
    listed = read(content)
    assert repr(list(listed)[1]) in listed.notes[1] and "with encoding" in listed.notes[1]
    assert {doubt.kind for doubt in listed.warnings} <= {"encoding"}
    assert names(content, encoding=encoding) == people


@pytest.mark.parametrize("first", ["BMW Ada", "BM", "MZ Ada", "OTTO", "ID3", "dex"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_text_that_begins_like_another_kind_of_file(first, encoding):
    people = [first, "Jürgen", "Renée"]
    assert names("\n".join(people).encode(encoding)) == people


def test_a_named_encoding_overrules_the_guess():
    assert names("Name\nŐrs\nAda".encode("cp1250"), encoding="cp1250") == ["Őrs", "Ada"]


def test_namesakes():
    by_mail = "Name,Email\nSam Lee,a@x.org\nsam  lee,b@x.org\nAda,a@x.org\n"
    assert names(by_mail) == ["Sam Lee (a@x.org)", "sam lee (b@x.org)", "Ada"]
    by_id = "Name,Email,ID\nSam,a@x.org,1\nSam,a@x.org,2\n"
    assert names(by_id) == ["Sam (1)", "Sam (2)"]


def test_choosing_the_name_column():
    content = "Club list\nAlias,Town\nAda,Rome\nBen,Oslo\n"
    assert names(content, name=" alias") == ["Ada", "Ben"]
    assert names(content, name="Alias+Town") == ["Ada Rome", "Ben Oslo"]
    assert names("Ada,Okafor\nBen,Lind\n", name="1+2") == ["Ada Okafor", "Ben Lind"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "lists no people"),
        ("Name,Email\n", "lists no people"),
        ("Zoë\nAda\n\nZOE\u0308\n", "rows 1 and 4"),
        ("Name,Email\nSam,a@x.org\nSam,\n", "rows 2 and 3"),
        ("Name,Email\nSam,none\nSam,none\n", "rows 2 and 3"),
        (
            "Alias,Town,Email\nAda,Rome,a@x.org\nBen,Oslo,b@x.org\n",
            "with name.*'Alias', 'Town'",
        ),
        ("Alias,Town\nAda,Rome\nBen,Oslo\n", "with name.*'Alias'.*'Town'"),
        ("Ada,Family\nBen,Friend\nCy,Family\n", "unclear which column"),
        ("Name,Name\nAda,Cy\nBen,Di\n", "unclear which column"),
        ('Name,Team\nAda,1\nBen,"2\nCy,3\n', "row 3: a quotation mark"),
        ('Name,Team\n"Ada,1\nBen,2\n"Cy",3\n', "row 2: a quotation mark"),
        ('Name,Team\n"Ada,1\nBen",2\nCy,3\n', "row 2.*several lines"),
        ('Name,Team\nAda,"1\nBen,2\nCy,"3"\n', "row 2.*quotation mark"),
        ("Name,Team\nOkafor, Ada,1\nBen,2\n", "row 2: 3 cells under 2 headings"),
        ("Zoë\n\x1b[2JBen\n", r"row 2: '\\x1b"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0", "not text"),
        ("People:\n- Ada\n- Ben\nExclusions:\n- Ada, Ben\n", "is YAML"),
        ('names = ["Ada", "Ben"]\nseed = 1\n', "is TOML"),
        ("%PDF-1.7\n", "not text"),
        ("<html><table>", "not a table"),
        ('{"format": 1}', "is JSON"),
        (b"PK\x03\x04 and no more", "damaged or incomplete"),
        (b"\xd0\xcf\x11\xe0" + bytes(2000), "cannot be read as a workbook"),
        pytest.param("x" * 200_000, "row 1", id="long cell"),
        pytest.param(
            "".join(f"p{i}\n" for i in range(100_001)),
            "100,000 people",
            id="crowd",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_refusals(content, message):
    with pytest.raises(InvalidInput, match=message):
        read(content)


def test_every_skipped_row_is_reported():
    notes = "\n".join(read("Title\nName,Team\nAda,1\n,2\nBen,3\nTotal,3\n").notes)
    assert [row for row in range(1, 7) if f"Skipped row {row}:" in notes] == [1, 4, 6]


ROWS = [["Gift exchange"], [], [None, "Name", "ID", "Team"]]
ROWS += [[None, name, 100 + i, 1] for i, name in enumerate(THREE)]


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def xlsx(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def xls(rows):
    sheet = (book := xlwt.Workbook()).add_sheet("People")
    for r, row in enumerate(rows):
        for c, value in enumerate(row):
            sheet.write(r, c, value)
    return book


def ods(rows):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="People")
    for row in rows:
        sheet.addElement(line := table.TableRow())
        for value in row or [None]:
            line.addElement(cell := table.TableCell())
            if value is not None:
                cell.setAttribute("valuetype", "string")
                cell.addElement(text.P(text=str(value)))
    book.spreadsheet.addElement(sheet)
    return book


@pytest.mark.parametrize("kind", [xlsx, xls, ods])
def test_workbooks(kind):
    people = persons(saved(kind(ROWS)))
    assert [(p.name, p.id) for p in people] == [(A, "100"), (Z, "101"), (D, "102")]
    with pytest.raises(InvalidInput, match="rows 4 and 7"):
        read(saved(kind([*ROWS, [None, A]])))


def test_sheets():
    book = xlsx([["Read me first"]])
    for title, people in (("Old", ["Gus", "Hal"]), ("Now", THREE), ("More", ["Ida", "Jo"])):
        sheet = book.create_sheet(title)
        for name in ["Name", *people]:
            sheet.append([name])
    book["Old"].sheet_state = "hidden"
    assert names(saved(book)) == THREE
    assert "'More'" in read(saved(book)).notes[1]
    assert names(saved(book), sheet="more") == ["Ida", "Jo"]
    with pytest.raises(InvalidInput, match=r"no sheet 'x'.*'Now'"):
        read(saved(book), sheet="x")


def test_a_merged_cell_holds_for_each_of_its_rows():
    book = xlsx([["Family", "Name"], ["North", A], [None, Z], ["South", D]])
    book.active.merge_cells("A2:A3")
    assert [p.columns["Family"] for p in persons(saved(book))] == ["North", "North", "South"]


FLAWED = [["Name", "Team"], [A, "x"], [Z, None], [D, "#REF!"], ["Eli", "y"]]


def flawed_xlsx():
    book = xlsx(FLAWED)
    book.active.merge_cells("B2:B3")
    book.active.row_dimensions[5].hidden = True
    return book


def flawed_xls():
    sheet = (book := xlwt.Workbook()).add_sheet("People", cell_overwrite_ok=True)
    for r, row in enumerate(FLAWED):
        for c, value in enumerate(row):
            sheet.write(r, c, value)
    sheet.write_merge(1, 2, 1, 1, "x")
    sheet.row(3).set_cell_error(1, "#REF!")
    sheet.row(4).hidden = True
    return book


def flawed_ods():
    rows = (book := ods(FLAWED)).getElementsByType(table.TableRow)
    rows[1].lastChild.setAttribute("numberrowsspanned", 2)
    rows[2].removeChild(rows[2].lastChild)
    rows[2].addElement(table.CoveredTableCell())
    rows[3].lastChild.setAttribute("formula", "of:=[.#REF!]")
    rows[3].lastChild.setAttribute("stringvalue", "")
    rows[4].setAttribute("visibility", "collapse")
    return book


@pytest.mark.parametrize("kind", [flawed_xlsx, flawed_xls, flawed_ods])
def test_merged_cells_broken_formulas_and_hidden_rows(kind):
    people = read(saved(kind()))
    assert list(people) == [*THREE, "Eli"] and people.rules.groups == ((A, Z),)
    broken, hidden = people.warnings
    assert "row is hidden" in hidden and "Eli (row 5)" in hidden
    assert "'Team' has #REF! in row 4" in broken


def padded_xlsx():
    book = xlsx([["Name", "Zip"], [A, 2134]])
    book.active["B2"].number_format = "00000"
    return book


def padded_xls():
    book = xls([["Name", "Zip"], [A]])
    book.get_sheet(0).write(1, 1, 2134, xlwt.easyxf(num_format_str="00000"))
    return book


def padded_ods():
    cell = (book := ods([["Name", "Zip"], [A, "02134"]])).getElementsByType(table.TableCell)[-1]
    cell.setAttribute("valuetype", "float")
    cell.setAttribute("value", 2134)
    return book


@pytest.mark.parametrize("kind", [padded_xlsx, padded_xls, padded_ods])
def test_a_number_keeps_the_leading_zeros_that_it_is_shown_with(kind):
    assert persons(saved(kind()))[0].columns == {"Zip": "02134"}


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (21341234, "00000\\-0000", "02134-1234"),
        (123456, "000", "123456"),
        (-5, "000", "-5"),
        (0.125, "0.0", "0.125"),
        (7, "0.00", "7"),
    ],
)
def test_no_number_format_loses_a_digit(value, number_format, shown):
    book = xlsx([["Name", "Code"], [A, value]])
    book.active["B2"].number_format = number_format
    assert persons(saved(book))[0].columns == {"Code": shown}


def test_a_line_break_in_a_workbook_cell():
    book = xlsx([["Name", "Wishes"], [A, "tea_x000D_\nsocks"]])
    assert persons(saved(book))[0].columns["Wishes"].splitlines() == ["tea", "socks"]


def test_a_workbook_with_a_password():
    archive = zipfile.ZipFile(io.BytesIO(saved(ods(ROWS))))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as locked:
        for name in archive.namelist():
            end = b"</manifest:file-entry></manifest:manifest>"
            lock = b"<manifest:file-entry><manifest:encryption-data></manifest:encryption-data>"
            locked.writestr(name, archive.read(name).replace(b"</manifest:manifest>", lock + end))
    with pytest.raises(InvalidInput, match="locked with a password"):
        read(file.getvalue())


def test_a_workbook_needs_only_its_own_libraries(monkeypatch):
    missing = {"ortools", "xlrd"}
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name not in missing)
    assert names(saved(xlsx(ROWS))) == THREE
    with pytest.raises(ImportError, match="needs xlrd, from the roster extra"):
        read(saved(xls(ROWS)))


def test_a_formula_that_was_never_worked_out():
    book = xlsx([["Name", "Not to"], [A, "=A3"], [Z, None]])
    assert "'Not to' has #CALC! in row 2" in read(saved(book)).warnings[0]


def test_a_broken_name_in_the_last_row():
    people = read(saved(xlsx([["Name"], [A], [Z], ["#REF!"]])))
    assert list(people) == [A, Z] and people.warnings[0].rows == (4,)


def test_a_history_with_a_sheet_for_each_year():
    book = xlsx([["giver", "receiver"], [A, Z]])
    book.create_sheet("2025").append([Z, D])
    people = read("\n".join(THREE), avoid=[io.BytesIO(saved(book))])
    assert people.rules.never == ((A, Z), (Z, D))


@pytest.mark.parametrize("cell", ["XFD1048576", "Z500000"])
def test_a_stray_far_cell_is_refused_rather_than_exhausting_memory(cell):
    book = xlsx(ROWS)
    book.active[cell] = "x"
    with pytest.raises(InvalidInput, match="save the list as CSV"):
        read(saved(book))


def test_unpacked_size_is_limited():
    file = io.BytesIO(saved(xlsx(ROWS)))
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/padding.xml", "w") as padding,
    ):
        for _ in range(257):
            padding.write(bytes(1 << 20))
    with pytest.raises(InvalidInput, match="unpacks to 257 MiB"):
        read(file.getvalue())


@pytest.mark.parametrize(
    "content",
    [
        "giver,receiver\nAda,Ben\nBen,Ada\n",
        "Last year\nRecipient;Note;Santa\nBen;;Ada\nAda;x;Ben\n",
        "Name\tGives to\nAda\tBen\nBen\tAda\n",
        "Ada,Ben\n\nBen,Ada",
        "Ada -> Ben\nBen → Ada\n",
    ],
)
def test_pairs(content):
    assert [pair[:2] for pair in pairs_in(content.encode())] == [
        ("Ada", "Ben"),
        ("Ben", "Ada"),
    ]


@pytest.mark.parametrize("name", ["x;E-Mail;Family;y", "x|Name|Team|y"])
def test_no_name_changes_the_separator_of_our_own_csv(name):
    pairs = [(name, "Ada"), ("Ada", name)]
    content = to_csv([("giver", "receiver"), *pairs]).encode()
    assert [pair[:2] for pair in pairs_in(content)] == pairs


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("giver,receiver\nAda,\n", "row 2.*half a pair"),
        ("giver,receiver\nAda,Ben,Cy\n", "row 2: more cells"),
        ("Ada,Ben,Cy\n", "give two columns"),
        ("giver,receiver\n", "no pairs"),
    ],
)
def test_bad_pairs(content, message):
    with pytest.raises(InvalidInput, match=message):
        pairs_in(content.encode())


PIECES = [
    *',;\t|"\n\r <>#-:',
    "Name",
    "Email",
    "ID",
    "giver",
    "to",
    "Ada",
    "a@x.org",
    "1.",
    "é",
    "sep=",
]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25),
    st.sampled_from(["utf-8", "cp1252", "utf-16-le"]),
)
def test_any_text_is_read_or_refused_clearly(pieces, encoding):
    content = "".join(pieces).encode(encoding)
    with contextlib.suppress(InvalidInput):
        assert all(name.strip() for name in names(content))
    with contextlib.suppress(InvalidInput):
        assert all(giver and receiver for giver, receiver, _ in pairs_in(content))


@pytest.mark.parametrize("word", ["Participant", "Student", "Team"])
def test_a_known_word_beside_a_full_name_makes_no_header(word):
    content = f"{A},{word}\n{Z},Organiser\n{D},Helper\n"
    assert names(content, name="1") == THREE
    with pytest.raises(InvalidInput, match="unclear"):
        read(content)


def test_a_row_with_only_a_name_is_pointed_out():
    listed = read(f"Name,Team,Age\n{A},x,1\n{Z},x,2\nTeam B,\n{D},y,3\n")
    assert [doubt.rows for doubt in listed.warnings] == [(4,)]


def test_a_preview_user_is_no_person():
    assert names("Last Name,First Name\nLi,Ben\nLi_PreviewUser,Jo\n") == ["Ben Li"]
