"""The command line, saved draws and slips."""

import csv
import importlib.util
import os
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

import pytest

from permsmith import InvalidInput, roster
from permsmith.roster import store
from tests.roster.conftest import SAMPLES
from tests.roster.test_right_answers import petersen

ADA, BEN, ZOE, DIEGO, ELI, FAY = (SAMPLES / "names.txt").read_text("utf-8").splitlines()
ACCEPT = "--accept=all"
AWKWARD = [
    "=1+1",
    "'=2",
    "-Di",
    "@eli",
    "<b>Ben</b>",
    "../x",
    "x",
    'A "B", C',
    "a;=b",
    "CON",
    "print all",
    "🎁",
]


def write(path, text):
    Path(path).write_text(text, "utf-8")


def write_rows(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def test_rules_come_from_the_columns(run):
    for seed in range(15):
        done = run("draw", "family.csv", "--seed", seed)
        onward = dict(done.rows)
        assert done.out.startswith("giver,receiver\n")
        assert onward[ADA] == FAY
        assert onward[ELI] not in (ADA, BEN)
        assert onward[BEN] != ADA and onward[ZOE] != DIEGO and onward[DIEGO] != ZOE
    assert all(part in done.err for part in ("'Household'", "'Gives to'", "'Not to'", "uniform"))


def test_group_flags(run):
    write("p.csv", "Name,Team,Desk\nAda,red,1\nBen,RED ,2\nCy,red,2\nDi,n/a,1\n")
    assert "three givers, one receiver" in run("draw", "p.csv", status=1).err
    assert "Groups" not in run("draw", "p.csv", "--no-groups").err
    assert dict(run("draw", "p.csv", "--group", "desk").rows)["Ada"] in ("Ben", "Cy")
    assert "'Name', 'Team' and 'Desk'" in run("draw", "p.csv", "--group", "x", status=2).err


def test_rule_flags(run):
    flags = ["--pin", "ada okafor", BEN, "--apart", ZOE, ADA, "--never", BEN, ZOE, "--ring"]
    done = run("draw", "names.txt", *flags, "--sit-out", FAY)
    assert len(done.rows) == 5
    assert (ADA, BEN) in done.rows and not {(ZOE, ADA), (BEN, ZOE)} & set(done.rows)
    assert f"Sitting out: {FAY}" in done.err
    assert len(set(map(frozenset, run("draw", "names.txt", "--each", 2, "--no-mutual").rows))) == 12


def test_names_with_commas_in_rule_cells(run):
    write_rows("p.csv", [["Name", "Not to"], ["Lee, Al", "Wu, Bo, Cy"], ["Wu, Bo"], ["Cy"], ["Di"]])
    done = run("draw", "p.csv", ACCEPT)
    assert ("Lee, Al", "Di") in done.rows
    assert "leave Lee, Al only one possible receiver" in done.err


def test_namesakes_are_named_by_address(run):
    write("p.csv", "Name,Email\nSam,a@x.org\nSam,b@x.org\nAda,\n")
    assert ("Ada", "Sam (b@x.org)") in run("draw", "p.csv", "--pin", "Ada", "B@x.org").rows
    assert "could be" in run("draw", "p.csv", "--pin", "Ada", "Sam", status=2).err


def test_avoid_is_one_way_and_the_oldest_is_dropped_first(run):
    write("p.txt", "Ada\nBen\nCy\n")
    write("2024.csv", "giver,receiver\nAda,Ben\nBen,Cy\nCy,Ada\nGus,Hal\n")
    run("draw", "p.txt", "--avoid", "2024.csv", "-o", "2025.json", ACCEPT)
    assert run("show", "2025.json").rows == [("Ada", "Cy"), ("Ben", "Ada"), ("Cy", "Ben")]
    done = run("draw", "p.txt", "--avoid", "2025.json", "--avoid", "2024.csv", ACCEPT, status=1)
    assert "A draw exists if you drop --avoid 2024.csv." in done.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ["draw", "names.txt", "--pin", "Zoe", ADA],
            f"--pin: 'Zoe' is not on the list; did you mean '{ZOE}'",
        ),
        (["draw", "names.txt", "--ring", "--each", 2], "drop --ring or --each"),
        (["draw", "names.txt", "-o", "draw-v1.json"], "--force"),
        (["draw", "names.txt", "-o", "names.txt", "--force"], "also an input"),
        (["draw", "names.txt", "-o", "pairs.csv"], "saved as JSON"),
        (["draw", "names.txt", "--encoding", "rot13"], "not an encoding"),
        (["draw", "missing.csv"], "missing.csv"),
        (["verify", "-", "-"], "only one file"),
        (["show", "names.txt"], "not a draw"),
        (["amend", "draw-v1.json", "-o", "new.json"], "nothing to amend"),
        (["show", "draw-v1.json", "Gus Adler"], "takes no part in this draw"),
    ],
)
def test_mistakes(run, words, message):
    assert message in run(*words, status=2).err


def test_a_huge_file_is_refused(run):
    with open("huge.csv", "wb") as file:
        file.truncate(1 << 30)
    assert "over 64 MiB" in run("draw", "huge.csv", status=2).err


def test_undecided_is_exit_3(run):
    people, rules = petersen(53)
    write("p.txt", "\n".join(people))
    write_rows("never.csv", rules.never)
    done = run("draw", "p.txt", "--avoid", "never.csv", "--ring", "--time-limit", 1e-6, status=3)
    assert "undecided" in done.err and not done.out


def test_without_the_extra(run, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _name: None)
    assert len(run("draw", "family.csv").rows) == 6
    Path("p.xlsx").write_bytes(b"PK\x03\x04")
    (line,) = run("draw", "p.xlsx", status=2).err.splitlines()
    assert "pip install 'permsmith[roster]'" in line


def test_standard_input_and_an_ascii_locale(cli):
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = cli("roster", "draw", stdin="Zoë\nAda\n", env=environment)
    assert (done.returncode, done.stdout) == (0, "giver,receiver\nZoë,Ada\nAda,Zoë\n")


def test_saving_shows_no_pair(run):
    other = run("draw", "names.txt", "--seed", 4, "-o", "d.json")
    done = run("draw", "names.txt", "--seed", 3, "-o", "d.json", "--force")
    assert not done.out and done.err == other.err
    pairs = run("draw", "names.txt", "--seed", 3).rows
    assert run("show", "d.json").rows == pairs == roster.load("d.json").pairs
    assert run("show", "d.json", "ben lindqvist").rows == [pairs[1]]


def test_an_interrupted_save_loses_nothing(run, monkeypatch):
    def interrupt(_descriptor):
        raise KeyboardInterrupt

    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        roster.draw([ADA, BEN]).save("draw-v1.json", force=True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_amend_lists_whom_to_tell(run):
    run("draw", "names.txt", "--ring", "-o", "d.json")
    before = dict(run("show", "d.json").rows)
    done = run("amend", "d.json", "--leave", before[ADA], "--join", "Gus <g@x.org>", "-o", "e.json")
    assert done.rows == [(ADA, "changed"), ("Gus", "joined")]
    assert run("show", "e.json", "g@x.org").rows == [("Gus", before[before[ADA]])]


def test_amend_from_a_new_export(run):
    run("draw", "family.csv", "--never", BEN, ELI, "-o", "d.json")
    export = Path("family.csv").read_text("utf-8").replace("Household", "HOUSEHOLD")
    write("new.csv", export.replace(BEN, BEN.upper()))
    assert run("amend", "d.json", "--people", "new.csv", "-o", "e.json").rows == []
    assert (BEN.upper(), ELI) in roster.load("e.json").rules.never
    write("new.csv", export.replace(f"{FAY},fay@example.org,West", "Gus,g@x.org,North"))
    done = run("amend", "d.json", "--people", "new.csv", "-o", "f.json")
    assert f"Left: {FAY}." in done.err and ("Gus", "joined") in done.rows
    rules = roster.load("f.json").rules
    assert (ADA, BEN, "Gus") in rules.groups and not rules.pins


def test_a_new_export_without_the_group_column_keeps_the_groups(run):
    run("draw", "family.csv", "-o", "d.json")
    assert (
        "no column 'Household'"
        in run("amend", "d.json", "--people", "names.txt", "-o", "e.json", ACCEPT).err
    )
    assert roster.load("e.json").rules == roster.load("d.json").rules


def test_a_namesake_who_joins_is_not_taken_for_the_first(run):
    write("p.csv", "Name,Email\nSam,a@x.org\nAda,c@x.org\nBen,d@x.org\n")
    run("draw", "p.csv", "-o", "d.json")
    write("p.csv", "Name,Email\nSam,b@x.org\nSam,a@x.org\nAda,c@x.org\nBen,d@x.org\n")
    done = run("amend", "d.json", "--people", "p.csv", "-o", "e.json")
    assert done.rows[1:] == [("Sam (b@x.org)", "joined")]


def test_whoever_sits_out_stays_out_until_they_join(run):
    run("draw", "excel-european.csv", "--sit-out", BEN, "--never", BEN, FAY, "-o", "d.json")
    assert run("amend", "d.json", "--people", "excel-european.csv", "-o", "e.json").rows == []
    run("amend", "e.json", "--join", BEN, "-o", "f.json")
    rules = roster.load("f.json").rules
    assert (ADA, BEN) in rules.groups and (BEN, FAY) in rules.never


def test_verify(run):
    write("pairs.csv", run("draw", "family.csv").out)
    assert "Valid: 6 pairs" in run("verify", "family.csv", "pairs.csv").err
    assert "sits out" in run("verify", "family.csv", "pairs.csv", "--sit-out", BEN, status=1).err
    write_rows("pairs.csv", [(ADA, BEN), (ELI, ELI)])
    found = run("verify", "family.csv", "pairs.csv", status=1).err
    assert all(
        part in found for part in ("same group", "themself", "is pinned", f"{FAY} gives 0 times")
    )
    write_rows("pairs.csv", [(ADA, BEN), (ELI, "Fey Tanaka")])
    assert (
        f"row 2: 'Fey Tanaka' is not on the list; did you mean '{FAY}'"
        in run("verify", "family.csv", "pairs.csv", status=2).err
    )


def test_no_cell_is_a_formula_and_names_come_back_the_same(run):
    roster.draw(AWKWARD).save("d.json")
    done = run("show", "d.json")
    assert not any(cell.startswith(tuple("=+-@")) for row in done.rows for cell in row)
    write("pairs.csv", done.out)
    assert "Valid" in run("verify", "pairs.csv", "pairs.csv", ACCEPT).err
    run("draw", "pairs.csv", "-o", "e.json", ACCEPT)
    assert roster.load("e.json").people == AWKWARD


def test_no_escape_reaches_the_terminal(run):
    write("p.csv", "Name,\x1b[2J,Team\nZoë,,x\nBen,,x\n,\x1b[2J\n")
    assert "\x1b" not in run("draw", "p.csv", "--group", 2, "--group", "Team", ACCEPT, status=1).err


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *dict(attributes)}

    def handle_data(self, data):
        self.texts.append(data)


def test_slips(run):
    rows = [(name, f"<script>wish {i}</script>") for i, name in enumerate(AWKWARD[2:])]
    write_rows("p.csv", [("Name", "Your wish list"), *rows])
    run("draw", "p.csv", "-o", "d.json", ACCEPT)
    run("slips", "d.json", "out")
    wishes, onward = dict(rows), dict(roster.load("d.json").pairs)
    with open("out/mail-merge.csv", encoding="utf-8-sig", newline="") as file:
        pages = [row["page"] for row in csv.DictReader(file)]
    assert sorted(os.listdir("out")) == sorted([*pages, "mail-merge.csv", "print-all.html"])
    assert "con.html" not in pages
    for (giver, receiver), name in zip(onward.items(), pages, strict=True):
        page = Page(f"out/{name}")
        assert {text for text in page.texts if text in wishes} == {giver, receiver}
        assert [text for text in page.texts if text in wishes.values()] == [wishes[receiver]]
        assert not page.tags & {"b", "script", "link", "src", "href"}
    assert [t for t in Page("out/print-all.html").texts if t in wishes] == [
        n for p in onward.items() for n in p
    ]


def test_version_1_stays_readable(run):
    draw = roster.load("draw-v1.json")
    assert draw.people == [ADA, BEN, ZOE, DIEGO, ELI, FAY]
    assert draw.pairs[0] == (ADA, FAY)
    assert draw.rules.groups == ((ADA, BEN), (ZOE, DIEGO))
    assert set(draw.rules.never) == {(ELI, ADA), (ELI, BEN), (BEN, ZOE), (FAY, ELI)}
    assert not draw.rules.mutual
    draw.save("again.json")
    assert roster.load("again.json") == draw


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text[: len(text) // 2], "damaged: .* line"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "version 3.*upgrade"),
        (lambda text: text.replace('"ring": false', '"ring": 0'), "Expected `bool`.*rules.ring"),
        (lambda text: text.replace('"never"', '"nevre"'), "unknown field `nevre`"),
        (lambda text: text.replace('"pins"', '"never"'), "'never' occurs twice"),
        (lambda text: text.replace('"South"', '"North"'), "its pairs break its rules"),
        (lambda text: text.replace("North", "\\ud800"), "not text"),
        (lambda text: '{"a":' * 100_000, "damaged"),
    ],
)
def test_damaged_draws(damage, message):
    with pytest.raises(InvalidInput, match=message):
        store.decode(damage((SAMPLES / "draw-v1.json").read_text("utf-8")).encode(), "f")


def test_numbered_rule_columns(run):
    write("p.csv", "Name,Not to 1,Not to 2\nAda,Ben,Cy\nBen,,\nCy,,\nDi,,\n")
    run("draw", "p.csv", "-o", "d.json")
    assert roster.load("d.json").rules.never == (("Ada", "Ben"), ("Ada", "Cy"))


def test_an_unknown_flag_points_to_the_help_of_its_command(run):
    assert "'permsmith roster show --help'" in run("show", "d.json", "--ring", status=2).err


def test_flags_may_stand_between_the_files(run):
    write("pairs.csv", run("draw", "names.txt", "--no-mutual").out)
    assert "Valid" in run("verify", "names.txt", "--no-mutual", "pairs.csv").err


def test_whoever_sits_out_may_leave(run):
    done = run("amend", "draw-v1.json", "--leave", "gus adler", "-o", "e.json")
    assert done.rows == [] and "Gus" not in Path("e.json").read_text("utf-8")


@pytest.mark.parametrize(
    "words",
    [
        ["draw", "p.txt"],
        ["draw", "names.txt", "--avoid", "p.txt"],
        ["draw", "names.txt", "--apart-file", "p.txt"],
        ["amend", "draw-v1.json", "--people", "p.txt"],
    ],
)
def test_no_list_is_replaced_by_a_draw(run, words):
    write("p.txt", "Ada,Ben")
    os.link("p.txt", "alias.json")
    assert "also an input" in run(*words, "-o", "alias.json", "--force", status=2).err
    assert Path("alias.json").read_text() == "Ada,Ben"


def test_a_draw_may_replace_the_one_that_it_avoids(run):
    before = roster.load("draw-v1.json").pairs
    run("draw", "names.txt", "--avoid", "draw-v1.json", "-o", "draw-v1.json", "--force")
    assert set(before).isdisjoint(roster.load("draw-v1.json").pairs)


def test_amendments_in_place_at_once_all_count(run, cli):
    run("draw", "names.txt", "-o", "d.json")

    def join(name):
        return cli("roster", "amend", "d.json", "--join", name, "-o", "d.json", "--force")

    with ThreadPoolExecutor(3) as pool:
        assert [done.returncode for done in pool.map(join, "XYZ")] == [0, 0, 0]
    assert sorted(roster.load("d.json").people[6:]) == ["X", "Y", "Z"]


@pytest.mark.parametrize(
    ("choice", "message"),
    [("Email", "not HEADING=ROLE"), ("Email=mail", "'mail' is not a role"), ("9=id", "no column")],
)
def test_a_bad_choice_of_role(run, choice, message):
    assert message in run("draw", "family.csv", "--column", choice, status=2).err


def test_python_reads_and_amends_as_the_commands_do(run):
    run("draw", "family.csv", "--sit-out", BEN, "--ring", "--seed", 4, "-o", "d.json")
    people = roster.read_people(Path("family.csv"), sit_out=[BEN])
    draw = roster.draw(people, roster.Rules(ring=True), rng=4)
    assert draw == roster.load("d.json") and len(people) == 5
    changes = ["--people", "signup-form.csv", "--join", "Gus <g@x.org>", ACCEPT]
    run("amend", "d.json", *changes, "--seed", 4, "-o", "e.json")
    later = draw.amend(
        people="signup-form.csv", join=["Gus"], addresses={"Gus": "g@x.org"}, rng=4, accept="all"
    )
    assert later == roster.load("e.json") and later.joined == ["Gus"]
    assert draw.amend(join=["Gus <g@x.org>"]).joined == ["Gus <g@x.org>"]
    with pytest.raises(InvalidInput, match="read_export"):
        draw.amend(people=people)
