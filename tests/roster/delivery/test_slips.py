"""`roster slips`, and the choices that it shares with `roster mail`."""

import csv
import json
import os
import random
import re
import shutil
from html import unescape
from pathlib import Path

import pytest

from permsmith import InvalidInput, roster
from permsmith.roster.delivery.pages import _linked
from tests.roster.delivery.conftest import NAMES, PEOPLE, body, parsed

CLASS = "Name,Email,Team,Project\n" + "".join(
    f"Student {letter},{letter}@example.edu,{team},{link}\n"
    for letter, team, link in [
        ("a", "Otters", "https://example.edu/otters?a=1&b=2"),
        ("b", "Otters", ""),
        ("c", "Herons", "https://example.edu/herons"),
        ("d", "Herons", "https://example.edu/herons"),
        ("e", "Voles", "https://example.edu/voles"),
        ("f", "Voles", "https://example.edu/voles/demo"),
    ]
)


def merge_rows(folder="out"):
    with open(f"{folder}/mail-merge.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def source(name, folder="out"):
    return Path(folder, name).read_text(encoding="utf-8")


def visible(page):
    return unescape(re.sub("<[^>]*>", "", page.partition("<body>")[2])).strip()


def pages(folder="out"):
    return sorted(set(os.listdir(folder)) - {"mail-merge.csv", "print-all.html"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_own_text_replaces_every_english_word(run, draw, encoding):
    draw(PEOPLE.replace("Wish list", "Ideen"), "--pin", *NAMES[:2], "--column", "Ideen=wishes")
    text = "Grüß dich, {giver}!\r\nDu beschenkst { Receiver } für <20 €> :-{ {0}\r\n"
    Path("text").write_bytes(text.encode(encoding))
    words = ["--message", "text", "--show", "ADDRESS", "--accept", "all"]
    said = run("slips", "draw.json", "out", *words).err
    assert ("not UTF-8" not in said or encoding == "cp1252") and "'{0}' would stay" in said
    filled = "Grüß dich, Ada Okafor!\nDu beschenkst Ben Okafor für <20 €> :-{ {0}"
    rest = "Ben Okafor\nAddress\n2 Mill Road\nIdeen\nSocks"
    assert visible(source("ada-okafor.html")) == f"Ada Okafor\n{filled}\n{rest}"
    assert f"{filled}\n{rest}" in visible(source("print-all.html"))
    assert 'lang="en"' not in source("ada-okafor.html")
    row = merge_rows()[0]
    assert (row["message"], row["receiver_Address"]) == (filled, "2 Mill Road")


def test_a_name_is_not_filled_in_again(tmp_path):
    drawn = roster.draw(["{receiver}", "<b>{giver}"])
    drawn.write_slips(tmp_path, message="{giver} -> {receiver}")
    assert visible(source("receiver.html", tmp_path)).endswith("\n{receiver} -> <b>{giver}")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"Hello {giver}", "has no {receiver}"),
        (b"", "has no {receiver}"),
        (b"Hello {giver}: {reciever}", "did you mean {receiver}?"),
        (b"{\\rtf1 \\{receiver\\}}", "not plain text"),
        (b"{receiver}\x1b[2J", "text"),
        (b"{receiver}" + b" ." * 60_000, "limit"),
    ],
    ids=range(6),
)
def test_a_bad_message_writes_nothing(run, draw, content, complaint):
    draw()
    Path("text").write_bytes(content)
    assert complaint in run("slips", "draw.json", "out", "--message", "text", status=2).err
    assert not os.path.exists("out")


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("See https://a.example/x?y=1&z=2.", ["https://a.example/x?y=1&z=2"]),
        (
            "(HTTP://a.example), https://a.example/A_(b)",
            ["HTTP://a.example", "https://a.example/A_(b)"],
        ),
        ('https://a.example/"onclick="x', ["https://a.example/"]),
        ("https://a.example/<script>", ["https://a.example/"]),
        ("见https://a.example。好", ["https://a.example"]),
        ("javascript:alert(1) data:text/html,x ftp://a.example file:///x www.a.example", []),
        ("javascript:https://a.example <a href=//a.example>x</a> https:// ", []),
    ],
)
def test_only_http_addresses_are_links(text, links):
    html = _linked(text)
    assert list(map(unescape, re.findall('<a href="([^"]*)" rel="noreferrer">', html))) == links
    assert html.count("<") == 2 * len(links) and visible(f"<body>{html}") == text.strip()


def test_show_names_the_columns_and_warns_without_giving_a_pair_away(run, draw):
    draw()
    assert "'Address'" in run("slips", "draw.json", "out", "--show", "Adress", status=2).err
    for number, name in enumerate(NAMES):
        said = run("slips", "draw.json", number, "--show", "Wish list", "--only", name).err
        assert said.startswith("Column 'Wish list' is empty for Cy Novak.\nWrote 1 page,")
        assert [row["giver"] for row in merge_rows(number)] == [name]
        assert source("print-all.html", str(number)).count("<section>") == 1


def test_only_refuses_strangers_and_those_who_sit_out(run, draw):
    draw(PEOPLE, "--sit-out", "Eli Vik")
    assert "Cy Novak" in run("slips", "draw.json", "out", "--only", "Cy Novac", status=2).err
    assert "takes no part" in run("slips", "draw.json", "out", "--only", "Eli Vik", status=2).err


@pytest.mark.parametrize("show", [[], ["--show", "Address"]])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Socks", "Gloves"),
        ("Elm", "Oak"),
        ("Di Rask", "Di Rask-Berg"),
        ("Jam\n", "Jam\nFay Berg,fay@example.org,6 Fen Way,Ink\n"),
        ("Di Rask,di@example.org,4 High Street,Chess\n", ""),
    ],
)
def test_changed_writes_just_the_pages_that_differ(run, draw, old, new, show):
    draw()
    Path("new.csv").write_text(PEOPLE.replace(old, new))
    run("amend", "draw.json", "--people", "new.csv", "-o", "new.json")
    run("slips", "draw.json", "before", *show)
    run("slips", "new.json", "after", *show)
    run("slips", "new.json", "out", "--changed", *show)
    before = {source(name, "before") for name in pages("before")}
    assert pages() == [name for name in pages("after") if source(name, "after") not in before]
    run("slips", "new.json", "before", "--changed", "--force", *show)
    assert {n: source(n, "before") for n in pages("before")} == {
        n: source(n, "after") for n in pages("after")
    }


def test_changed_says_what_it_cannot_know(run, draw):
    draw()
    assert "no amendment" in run("slips", "draw.json", "out", "--changed").err
    run("amend", "draw.json", "--join", "Fay", "-o", "new.json")
    document = json.loads(Path("new.json").read_text())
    for newer in "lineage", "joined":
        del document[newer]
    Path("new.json").write_text(json.dumps(document))
    assert "--only" in run("slips", "new.json", "out", "--changed", status=2).err


def test_a_directory_never_holds_two_draws_and_loses_nothing_else(run, draw):
    draw(PEOPLE, "--pin", *NAMES[:2], "--pin", *NAMES[2:4])
    run("slips", "draw.json", "out")
    Path("out/notes.html").write_text("<h1>For <bdi>me</bdi></h1>")
    getattr(os, "mkfifo", os.mkdir)("out/pipe.html")  # Windows has no such pipes.
    draw(PEOPLE, "--pin", *NAMES[:2], "--never", *NAMES[2:4], "--sit-out", "Eli Vik")
    said = run("slips", "draw.json", "out", "--only", "Di Rask", "--force").err
    assert "Also there, and not from this draw: notes.html and pipe.html" in said
    assert {"ada-okafor.html", "di-rask.html", "notes.html"} <= set(pages())
    assert not {"cy-novak.html", "eli-vik.html"} & set(pages())


def test_slips_replace_no_input(run, draw):
    draw()
    os.mkdir("out")
    shutil.copy("draw.json", "out/print-all.html")
    Path("out/mail-merge.csv").write_text("{receiver}")
    for words in (
        ["out/print-all.html", "out"],
        ["draw.json", "out", "--message=out/mail-merge.csv"],
    ):
        assert "also an input" in run("slips", *words, "--force", status=2).err


@pytest.mark.parametrize("seed", range(6))
def test_a_file_name_never_passes_to_another_person(tmp_path, seed):
    rng = random.Random(seed)
    alike = [
        "Ana Li",
        "Aná Li",
        "Ana-Li",
        "Ana Li 2",
        "Anà Li",
        "Con",
        "Con 2",
        "Print All",
        "?",
        "!",
    ]
    drawn = roster.draw(["Ben", "Cy", *rng.sample(alike, 4)], rng=seed)
    owners, before = {}, {}
    for step in range(12):
        drawn.save(tmp_path / "draw.json", force=True)
        drawn = roster.load(tmp_path / "draw.json")
        drawn.write_slips(tmp_path / str(step))
        files = {row["giver"]: row["page"] for row in merge_rows(tmp_path / str(step))}
        assert sorted(files.values()) == pages(tmp_path / str(step))
        assert all(owners.setdefault(file, name) == name for name, file in files.items())
        assert all(before.get(name, file) == file for name, file in files.items())
        before, moving = files, rng.sample(alike, 3)
        leave, join = [n for n in moving if n in files], [n for n in moving if n not in files]
        drawn = drawn.amend(leave=leave, join=join, rng=seed)


def test_a_saved_file_name_is_never_a_path(run, draw):
    draw()
    run("amend", "draw.json", "--leave", "Eli Vik", "-o", "new.json")
    document = json.loads(Path("new.json").read_text())
    document["lineage"]["stems"] = {"../escaped-2": "Ada Okafor"}
    Path("new.json").write_text(json.dumps(document))
    run("slips", "new.json", "out")
    assert "ada-okafor.html" in pages()


def test_reviewers_get_teams_and_their_links(run, draw):
    draw(CLASS, "--review", "Team", "--each", 2)
    run("slips", "draw.json", "out", "--show", "Project")
    run("mail", "draw.json", "--from", "t@example.edu", "--eml", "mail", "--show", "Project")
    rest = "Voles\nProject\nhttps://example.edu/voles\nhttps://example.edu/voles/demo"
    expected = (
        f"For Student c\nYou review\nOtters\nProject\nhttps://example.edu/otters?a=1&b=2\n{rest}"
    )
    message = parsed(Path("mail/student-c.eml").read_bytes())
    for page in source("student-c.html"), body(message, "html"):
        assert visible(page).startswith(expected) and page.count("<a href") == 3
    assert body(message).replace(":\n", "\n").replace("\n\n", "\n") == expected + "\n"
    assert source("student-a.html").count(">https://example.edu/herons<") == 1
    assert len(os.listdir("mail")) == 6


def test_python_writes_what_the_command_writes(run, draw):
    draw()
    Path("text").write_text("{receiver}!")
    said = run("slips", "draw.json", "out", "--message", "text", "--show", "Address").err
    os.rename("out", "command")
    drawn = roster.load("draw.json")
    delivery = drawn.write_slips("out", message="{receiver}!", show=["Address"])
    assert (delivery.done, list(delivery.notes)) == (5, said.splitlines())
    assert {n: source(n) for n in os.listdir("out")} == {
        n: source(n, "command") for n in os.listdir("command")
    }
    with pytest.raises(InvalidInput, match="force"):
        drawn.write_slips("out")
    with pytest.raises(InvalidInput, match="only"):
        drawn.write_slips("other", only="Ada Okafor")
