import csv
import io
import shlex
import zipfile
from itertools import pairwise

import openpyxl
import pytest

from permsmith.rules import FLAGS

ROWS = [(f"w{i}", ["red", "blue", "green"][i % 3], ["easy", "hard"][i // 6]) for i in range(12)]
TABLE = ("word,ink,level\n" + "".join(",".join(row) + "\n" for row in ROWS)).encode()


def rows_in(content, **dialect):
    return [tuple(row) for row in csv.reader(io.StringIO(content.decode()), **dialect)][1:]


def run_command(user, cli, folder):
    """Run the command that the page offers, and return what it wrote."""
    words = shlex.split(user.text("#command"))
    (folder / words[2]).write_bytes(user.download(words[2]))
    done = cli(*words[1:], cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / words[-1]


def test_the_order_on_the_screen_is_the_download_and_obeys_the_rule(user, folder):
    user.shuffle(TABLE).add_rule("--max-run", Number="1", Column="ink").press("Shuffle")
    rows = rows_in(user.download("Download"))
    assert sorted(rows) == sorted(ROWS)
    assert all(a[1] != b[1] for a, b in pairwise(rows))
    assert [tuple(row[1:]) for row in user.rows()[1:]] == rows
    assert user.text(".badge") == "Uniform"
    colours = [mark["class"][0] for mark in user.page.select(".strip i")]
    assert len(set(zip(colours, (row[1] for row in rows), strict=True))) == len(set(colours)) == 3
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("kind", [*FLAGS, "keep-rows", "keep-label"])
def test_each_rule_has_a_form_whose_command_gives_the_same_file(user, cli, folder, kind):
    user.shuffle(TABLE).add_rule(kind)
    for label, value in {"Number": "1", "Rows": "1..8", "Ordered by": "ink"}.items():
        if label in [each.text for each in user.page.select(".rule label")]:
            user.fill(label, value)
    assert user.press("Shuffle").text("#problem, #questions") == ""
    assert f" {kind if kind in FLAGS else '--keep'} " in user.text("#command")
    assert run_command(user, cli, folder).read_bytes() == user.download("Download")


def test_a_rule_may_cross_columns_and_name_one_label(user):
    user.shuffle(TABLE).add_rule("--together", Column="ink", Combined_with="level", For="red+easy")
    words = [row[0] for row in rows_in(user.press("Shuffle").download("Download"))]
    assert abs(words.index("w0") - words.index("w3")) == 1
    assert "--together ink+level=red+easy" in user.text("#command")


def test_many_counterbalanced_lists_with_repeats(user, cli, folder):
    user.shuffle(TABLE).fill("Number of lists", "4").fill("Uses of each row", "2")
    user.fill("Counterbalance", "level").press("Shuffle")
    archive = zipfile.ZipFile(io.BytesIO(user.download("Download")))
    files = {name: archive.read(name) for name in archive.namelist()}
    assert sorted(rows_in(file)[0][2] for file in files.values()) == ["easy"] * 2 + ["hard"] * 2
    assert all(sorted(rows_in(file)) == sorted(ROWS * 2) for file in files.values())
    assert {p.name: p.read_bytes() for p in run_command(user, cli, folder).iterdir()} == files
    user.fill("Show list", "3").press("Update")
    assert [tuple(row[1:]) for row in user.rows()[1:]] == rows_in(files["3.csv"])


def test_a_file_comes_back_in_its_own_form(user):
    content = "\ufeffmot;n\r\nété;1\r\nthé;2\r\nblé;3\r\n".encode("utf-16-le")
    result = user.shuffle(content).press("Shuffle").download("Download").decode("utf-16-le")
    assert sorted(result.split("\r\n")) == sorted(content.decode("utf-16-le").split("\r\n"))

    book = openpyxl.Workbook()
    for row in [("word", "n"), ("=1+1", 1), ("b", 2), ("c", 3)]:
        book.active.append(row)
    book.active["A2"].data_type = "s"
    book.save(file := io.BytesIO())
    result = user.shuffle(file.getvalue(), "f.xlsx").press("Shuffle").download("Download")
    cells = openpyxl.load_workbook(io.BytesIO(result)).active["A"]
    assert {c.value: c.data_type for c in cells} == dict.fromkeys(["word", "=1+1", "b", "c"], "s")


def test_a_pasted_list_asks_about_its_first_line(user):
    user.fill("Or paste a list or a table", "pear\nfig\nplum").press("Continue to shuffle")
    assert user.rows("#questions") == [["Row 1", "pear"]]
    assert not user.press("Shuffle").page.select("#command")
    user.press("It is an item").press("Shuffle")
    assert sorted(user.download("Download").split()) == [b"fig", b"pear", b"plum"]


def test_to_accept_one_doubt_accepts_no_other_of_its_kind(user, cli, folder):
    content = TABLE + b"w12,Red,easy\nw13,blue,Hard\n"
    user.shuffle(content).add_rule("--max-run", Column="ink").add_rule("--max-run", Column="level")
    assert [row[0] for row in user.rows("#questions")] == ["Row 14", "Row 15"]
    user.press("They are different").press("Shuffle")
    assert user.rows("#questions") == [["Row 15", "w13", "blue", "Hard"]]
    assert not user.page.select("#command")
    user.press("They are different").press("Shuffle")
    assert run_command(user, cli, folder).read_bytes() == user.download("Download")


def test_an_impossible_design_gives_its_reason_beside_the_rule(user):
    user.shuffle(TABLE).add_rule("--max-run").add_rule("--min-gap", Number="5", Column="ink")
    user.fill("Seed", "mine").press("Shuffle")
    assert "rule 2" in user.text("[aria-labelledby=rules] #problem")
    assert "--" not in user.text("#problem")
    assert [rule["id"] for rule in user.page.select(".faulty")] == ["rule-1"]
    assert user.control("Number", "#rule-1")["value"] == "5"
    assert user.control("Seed")["value"] == "mine"
    assert user.press("Remove rule 2").press("Shuffle").text(".badge") == "Uniform"


@pytest.mark.parametrize("text", ["many", "0", "-1", "1.5", "²", "9" * 5000, "999999"])
def test_a_wrong_number_stays_in_its_field_with_the_error(user, text):
    control = (
        user.shuffle(TABLE).fill("Number of lists", text).press("Shuffle").page.find(id="lists")
    )
    assert control["value"] == text
    assert "Number of lists" in control.parent.find(id="problem").text
    assert len(user.rows()) == 13


@pytest.mark.parametrize("content", [b"", b"\0\1\2" * 99, b"PK\3\4 broken", b"%PDF-1.4\n\xe2\0"])
def test_a_file_that_is_no_table_can_be_replaced(user, content):
    assert user.shuffle(content).text("[aria-labelledby=source] #problem")
    assert len(user.press("Read again", file=("f.csv", TABLE)).rows()) == 13


def test_an_order_lasts_until_the_request_changes(user):
    form = user.press("Try sample trials").form("Shuffle")
    first = user.post(*form).download("Download")
    assert user.post(*form).download("Download") == first
    assert user.go(user.address).press("Update").download("Download") == first
    link = user.link("Download")
    assert user.press("Shuffle again").download("Download") != first
    user.fill("Number", "3").press("Update")
    assert user.request(link).status_code == 404


def test_a_large_table_is_shown_in_part(user):
    user.shuffle(b"n,ink\n" + b"".join(b"%d,c%d\n" % (i, i % 4) for i in range(20_000)))
    assert len(user.rows()) == 101
    assert len(user.response.data) < 100_000
    user.fill("Show 100 rows of 20,000, from row", "19951").press("Update")
    assert user.rows()[-1] == ["20000", "19999", "c3"]
    assert len(rows_in(user.press("Shuffle").download("Download"))) == 20_000
