"""What `shuffle` asks about, what it reads without asking, and what comes back."""

import codecs
import io
import shlex

import openpyxl
import pytest

from permsmith import Ambiguous, InvalidInput
from permsmith.cli import main
from permsmith.shuffling.design import Request
from permsmith.shuffling.job import Job

TRIALS = "word,colour\nsun,red\nsun,blue\nsea,red\nsea,blue\nsky,red\nsky,\n"
PLAYLIST = (
    "#EXTM3U\n#PLAYLIST:Mine\n#EXTINF:1,Ada, Dawn\na.mp3\n\n#EXTINF:2,Ben\n#EXTGRP:x\nb.mp3\n"
)


def job(content, *rules, name="t.csv", **more):
    content = content.encode() if isinstance(content, str) else content
    return Job(content, name, Request([rule.split() for rule in rules], **more))


def result(job):
    (content,) = job.files(job.draw().orders).values()
    return content


def column(*labels):
    return "n,kind\n" + "".join(f'{i},"{label}"\n' for i, label in enumerate(labels))


def workbook(*rows, hide=""):
    sheet = (book := openpyxl.Workbook()).active
    for row in rows:
        sheet.append(row)
        sheet.cell(sheet.max_row, 1).data_type = "s"
    for letter in hide:
        sheet.column_dimensions[letter].hidden = True
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "header"),
    [
        (TRIALS, 1),
        (f"My study\n\n{TRIALS}", 3),
        ("name,age\nAda,31\nBen,4\n", 1),
        ("ms\n250\n500\n", 1),
        ("who,face\nAda,a.png\nBen,b.png\nCy,c.png\nDi,d.png\n", 1),
        ("go\ngo\ngo\nstop\nstop\n", None),
        ("w1,red\nw2,blue\nw3,red\n", None),
        ("3\n1\n2\n", None),
        ("Ada;Dawn;187\nBen;Rain;240\nCy;Snow;199\n", None),
        ("1,Hund,dog\n2,Katze,cat\n3,Eule,owl\n", None),
        ("Prompt,Key\n" + "".join(f"Spell the letter {c},{c}\n" for c in "abcdefgh"), 1),
        ("face1.png\nface2.png\nhouse1.png\n", None),
        ("Why is the sky blue?\nWho wrote it?\nWhen?\n", None),
        ("Ada - Dawn\nBen - Rain\nCy - Snow\n", None),
    ],
)
def test_a_clear_first_row(content, header):
    found = job(content)
    assert not found.doubts and (found.items.header and found.items.header.number) == header


@pytest.mark.parametrize(
    "content",
    [
        "Ida Vik\nOlaf Ek\nPia Holm\nRolf Ek\nSven Li\n",
        "Name\nIda\nOlaf\n",
        "ready\n" + "go\nstop\n" * 10,
        "fixation\nface1.png\nface2.png\nface3.png\nface4.png\n",
        "town,2025\nOslo,2210\nBern,1870\n",
        "word,0\nsun,3\nsea,0\n",
        "drug,100,50\nabc,70,60\nxyz,120,40\n",
        "Help,Ada\nOut of Time,Ben\nAll the Way,Cy\nNot So Far,Di\nOne More Day,Ed\n",
        "name,2025,2026\nAda,1,2\nBen,2,2\n",
        "w0,practice\n" + "".join(f"w{i},{'ab'[i % 2]}\n" for i in range(1, 20)),
        "stimulus,target\ncat,target\ndog,other\nowl,other\n",
        "item\nitem1\nitem2\n",
        "0,1,2\n5,3,1\n2,2,7\n",
        "stim1,stim2\na1,b2\na3,b4\n",
        "Title,Artist\nDawn,Ada\nRain,Ben\n",
    ],
)
def test_an_unclear_first_row_is_a_doubt_that_each_answer_settles(content):
    (doubt,) = job(content).doubts
    assert (doubt.kind, doubt.rows) == ("header", (1,))
    for work in Job.draw, Job.count, Job.check:
        with pytest.raises(Ambiguous):
            work(job(content))
    settled = [job(content, **{answer.argument: answer.value}) for answer in doubt.answers]
    assert [len(each.items.rows) - content.count("\n") for each in settled] == [-1, 0]
    assert not any(each.doubts for each in settled)


def test_the_first_item_of_a_list_is_checked():
    assert "rows 1, 2 and 3" in job("go\ngo\ngo\nstop\nstop\n", "--max-run 2 1").check()[0]


@pytest.mark.parametrize(
    "labels",
    [
        ["Queen", "queen"],
        ["red", "red."],
        ["New York", "NewYork"],
        ["no-go", "no_go"],
        ["1", "1.0", "01"],
        ["0,5", "0.50"],
        ["1000", "1,000"],
        ["Sociability"] * 3 + ["Sociabiltiy"],
        ["Warmth"] * 2 + ["Warmht"],
        ["red"] * 5 + ["rd"],
        ["go"] * 9 + ["goo"],
        ["Beyoncé"] * 4 + ["Beyonce"],
        ["target"] * 30 + ["tarjet"] * 2,
        ["face11.png"] * 4 + ["fac11.png"],
    ],
)
def test_labels_that_may_be_one(labels):
    content = column(*labels, "other")
    (doubt,) = job(content, "--together kind").doubts
    assert doubt.kind == "spelling" and all(repr(label) in doubt for label in labels)
    assert 0 < len(doubt.rows) < len(labels)
    assert result(job(content, "--together kind", accept=["spelling"]))
    assert not job(content, "--together kind=other").doubts


@pytest.mark.parametrize(
    "labels",
    [
        ["face11.png"] * 9 + ["face12.png"],
        ["list_a"] * 9 + ["list_b"],
        ["typeA"] * 9 + ["typeB"],
        ["Part II"] * 9 + ["Part III"],
        ["go"] * 9 + ["no"],
        ["A"] * 9 + ["B", "AB"],
        ["1"] * 9 + ["-1", "11", "1.1", "1 1"],
        ["cat", "cap"] * 4,
        ["male"] * 9 + ["female"],
        ["star"] * 9 + ["tars"],
    ],
)
def test_labels_that_are_plainly_different(labels):
    assert not job(column(*labels), "--together kind").doubts


@pytest.mark.parametrize(
    ("content", "rule", "kind", "rows"),
    [
        (TRIALS, "--max-run 3 blue", "header", (1, 2)),
        (f"{TRIALS}word,colour\n", "--max-run 3 word", "rows", (8,)),
        ("a,b\n" + "x,2\n" * 9 + "The end\n", "--max-run 9 b", "rows", (11,)),
        ("a,b\n" + "x,2\n" * 9 + "Sum,18\n", "--max-run 9 b", "rows", (11,)),
        ("a,b\nname,(ms)\n" + "x,2\n" * 9, "--max-run 9 b", "rows", (2,)),
        ("q,a\n1,x\n,y\n,z\n2,x\n,y\n", "--together q", "column", (3, 4, 6)),
        ("a,b\n1,\n2,\n", "--together b", "column", ()),
        ("q\nWho?\nAda\n\nWhen?\nNow\n", "--together q", "rows", (3, 6)),
        (workbook(["a", "b"], ["x", "#REF!"]), "--together a", "formula", (2,)),
        (workbook(["a", "b"], ["x", 1], ["=1+1", 2]), "--together a", "formula", (3,)),
        (workbook(["a", "key"], ["x", 1], hide="B"), "--together a", "column", (1,)),
    ],
    ids=range(11),
)
def test_other_doubts(content, rule, kind, rows):
    (doubt,) = job(content, rule).doubts
    assert (doubt.kind, doubt.rows) == (kind, rows)
    for _, argument, value in doubt.answers:
        assert result(job(content, rule, **{argument: [value] if argument == "accept" else value}))


def test_a_missing_number_in_the_first_row_is_no_row_of_units():
    assert not job("a,b\nx,NA\n" + "x,2\n" * 9, header=True).doubts


def test_a_footer_that_is_kept_is_no_doubt():
    assert not job("a,b\n" + "x,2\n" * 9 + "Sum,18\n", keep=["-1"]).doubts


def test_csv_from_a_workbook_opens_in_excel():
    content = workbook(["word", "n"], ["Zoë", 6.022e23], ["+", -1])
    expected = codecs.BOM_UTF8 + "word,n\nZoë,6.022E+23\n+,-1\n".encode()
    assert result(job(content, keep=["1"])) == expected


def test_a_playlist_keeps_each_title_with_its_file():
    found = job(PLAYLIST, name="mine.m3u", lists=2)
    top, first, second = PLAYLIST[:23], PLAYLIST[23:49], PLAYLIST[49:]
    files = found.files(found.draw().orders)
    assert first.endswith("a.mp3\n") and list(files) == ["1.m3u", "2.m3u"]
    assert set(files.values()) == {PLAYLIST.encode(), (top + second + first).encode()}
    with pytest.raises(InvalidInput, match="belongs to no file"):
        job(f"{PLAYLIST}#EXTINF:3,Cy\n")


@pytest.mark.parametrize("name", ["list.txt", "standard input"])
@pytest.mark.parametrize(
    "first", ['"Run away', "[[Main Page]]", "<table>", "Earth, Wind & Fire", '"Hi," she said', "{}"]
)
def test_a_plain_list_is_lines(first, name):
    lines = [first, "plain one", "Crosby, Stills & Nash"]
    content = "\n".join(lines)
    assert sorted(result(job(content, name=name, header=False)).decode().splitlines()) == sorted(
        lines
    )
    book = result(job(content, name=name, header=False, xlsx=True))
    assert set(openpyxl.load_workbook(io.BytesIO(book)).active.values) == {(x,) for x in lines}


def test_csv_with_one_column_keeps_a_cell_of_two_lines_whole():
    assert job('text\n"a\nb"\n"c, d"\ne\n', header=True).items.rows == [
        ("a\nb",),
        ("c, d",),
        ("e",),
    ]


def test_the_command_gives_the_same_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my list.csv").write_bytes(TRIALS.encode())
    more = {"keep": ["-2..-1"], "repeat": 2, "seed": "-a b", "header": True, "accept": ["rows"]}
    found = job(TRIALS, "--max-run 2 word", cyclic=True, **more)
    assert main(shlex.split(found.request.command("my list.csv", "out.csv"))[1:]) == 0
    assert (tmp_path / "out.csv").read_bytes() == result(found)
