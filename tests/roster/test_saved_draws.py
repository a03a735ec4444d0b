"""Both versions of the saved draw. Releases 1.0, 1.1 and 1.2 wrote the files in released/."""

import contextlib
import copy
import json
import pickle
import shutil
from pathlib import Path

import pytest

from permsmith import InvalidInput, roster
from permsmith.roster import store

RELEASED = Path(__file__).parent / "released"
TEAMS = "Name,Team,Spouse\nAda,red,Cy\nBen,red,\nCy,blue,\nDi,blue,\nEli,green,\nFay,pink,\n"


@pytest.fixture
def run(run):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    Path("teams.csv").write_text(TEAMS)
    Path("couples.csv").write_text("Ada,Di\n")
    return run


def document(path):
    return json.loads(Path(path).read_bytes())


@pytest.mark.parametrize("name", ["plain.json", "grouped.json", "amended.json"])
def test_a_released_draw_is_saved_again_as_it_was_but_for_the_managers_address(run, name):
    roster.load(name).save("again.json")
    expected = document(name)
    for person in expected["people"] + expected["sitting_out"]:
        if person["email"] == person.get("columns", {}).get("Manager"):
            del person["email"]
    again = document("again.json")
    del expected["version"], expected["rules"]
    assert {field: again[field] for field in expected} == expected
    assert again["version"] == 2 and roster.load("again.json") == roster.load(name)


@pytest.mark.parametrize(
    ("name", "groups", "never"),
    [
        ("plain.json", (), {("Greta", "Lars"), ("Kira", "Hugo")}),
        ("grouped.json", (("Greta", "Hugo"), ("Kira", "Lars")), {("Greta", "Lars")}),
    ],
)
def test_new_headings_do_not_reinterpret_a_released_draw(run, name, groups, never):
    before = roster.load(name)
    assert (before.rules.groups, set(before.rules.never)) == (groups, never)
    done = run("amend", name, "--people", "office.csv", "-o", "e.json", "--accept=all")
    assert roster.load("e.json").rules == before.rules and done.rows == []
    assert "--column 'Spouse=apart'" in done.err


def test_a_flag_gives_an_old_column_its_new_meaning(run):
    words = ["--people", "office.csv", "--column", "spouse=apart", "-o", "e.json", "--accept=all"]
    run("amend", "grouped.json", *words)
    assert {("Greta", "Hugo"), ("Hugo", "Greta")} < set(roster.load("e.json").rules.never)
    run(
        "amend",
        "e.json",
        "--people",
        "office.csv",
        "--column",
        "Spouse=ignore",
        "-of.json",
        "--accept=all",
    )
    assert roster.load("f.json").rules.never == (("Greta", "Lars"),)


@pytest.mark.parametrize("name", ["plain", "amended"])
def test_a_draw_that_the_release_pickled_opens_as_its_saved_file_does(name):
    draw = pickle.loads((RELEASED / f"{name}.pickle").read_bytes())
    saved = roster.load(RELEASED / f"{name}.json")
    assert draw == saved and draw.rules == saved.rules and draw.notes == []
    assert draw.amend(join=["Zed"], rng=1) == saved.amend(join=["Zed"], rng=1)


def test_a_released_draw_avoids_a_stranger_who_joins(run):
    assert ("NORA", "Iris") in roster.load("plain.json").amend(join=["NORA"]).rules.never


@pytest.mark.parametrize(
    "words",
    [
        ["family.csv", "--avoid", "draw-v1.json", "--sit-out", "Ada Okafor"],
        ["signup-form.csv", "--each", 2],
        ["teams.csv"],
        ["family.csv", "--column", "Household=ignore"],
        ["names.txt", "--apart-file", "couples.csv"],
        ["teams.csv", "--review", "Team", "--pin", "Eli", "RED"],
        ["teams.csv", "--within", "Team", "--sit-out", "Eli", "--sit-out", "Fay"],
    ],
)
def test_a_draw_opens_as_it_was_saved(run, monkeypatch, words):
    saved, encode = [], store.encode
    monkeypatch.setattr(store, "encode", lambda record: saved.append(record) or encode(record))
    run("draw", *words, "-o", "d.json", "--accept=all")
    run("amend", "d.json", "--people", words[0], "-o", "e.json")
    for path, record in zip(["d.json", "e.json"], saved, strict=True):
        assert document(path)["version"] == 2
        assert store.decode(Path(path).read_bytes(), path) == record


def test_a_chosen_role_holds_for_every_new_export(run):
    Path("p.csv").write_text("Who,Nick,Desk,Team\nA,Ada,Ben,x\nB,Ben,,x\nC,Cy,,x\nD,Di,,x\n")
    roles = ["--column=Nick=name", "--column=3=not-to", "--column=team=ignore"]
    run("draw", "p.csv", *roles, "-o", "d.json")
    Path("p.csv").write_text("TEAM,desk,Nick\nx,,Ada\nx,Cy,Ben\nx,,Cy\nx,,Di\nx,Ada,Eli\n")
    run("amend", "d.json", "--people", "p.csv", "-o", "e.json")
    assert roster.load("e.json").rules == roster.Rules(never=[("Ben", "Cy"), ("Eli", "Ada")])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"kind": "never"', '"kind": "nevre"', "'nevre'.*kind"),
        ('"label"', '"lable"', "unknown field `lable`"),
        ('"label": "blue"', '"label": "RED"', "two teams have one name"),
        ('"Spouse": "apart"', '"Spouse": "other"', "'other' in 'roles' is not a role"),
        ('"ring": false', '"ring": true', "no meaning in a review"),
        ('"rules"', '"rulez"', "missing required field `rules`"),
        ('["Ada", "Ben"], "column"', '["Ada", "Bem"], "column"', "'Bem' is not on the list"),
        ('"each": 1', '"each": 2', "its pairs break its rules"),
    ],
)
def test_damage_to_version_2(run, old, new, message):
    run("draw", "teams.csv", "--review", "Team", "-o", "d.json")
    with pytest.raises(InvalidInput, match=message):
        store.decode(json.dumps(document("d.json")).replace(old, new).encode(), "f")


@pytest.mark.parametrize("name", ["draw-v1.json", "e.json"])
def test_any_wrong_value_is_refused_clearly_or_harmless(run, name):
    run("draw", "teams.csv", "--review", "Team", "--apart-file", "couples.csv", "-o", "d.json")
    run("amend", "d.json", "--join", "Gus", "--into", "pink", "--leave", "Ben", "-o", "e.json")
    whole, paths = document(name), [[0]]
    for path in paths:
        for wrong in (None, True, -1, 1.5, "x", "", [], [[]], {}, [{}], [["x", 1]]):
            holder = node = [copy.deepcopy(whole)]
            for step in path[:-1]:
                node = node[step]
            value, node[path[-1]] = node[path[-1]], wrong
            with contextlib.suppress(InvalidInput):
                record = store.decode(json.dumps(holder[0]).encode(), "f")
                assert set(record.pairs) == set(map(tuple, whole["pairs"]))
        if isinstance(value, dict | list):
            steps = value if isinstance(value, dict) else range(len(value))
            paths += [[*path, step] for step in steps]
    assert len(paths) > 100


def test_version_2_stays_readable(run):
    draw = roster.load("draw-v2.json")
    assert draw.rules.teams["red"] == ("Ada", "Ben") and len(draw.rules.teams) == 4
    assert set(draw.rules.never) == {("Ada", "Cy"), ("Cy", "Ada"), ("Ada", "Di"), ("Di", "Ada")}
    assert draw.pairs_of("Eli") == [("Eli", "red")]


@pytest.mark.parametrize("release", ["1.1", "1.2"])
@pytest.mark.parametrize("name", ["mailed", "amended", "review"])
def test_what_a_later_release_saved_and_pickled_opens_whole(run, release, name):
    draw = pickle.loads((RELEASED / release / f"{name}.pickle").read_bytes())
    saved, written = roster.load(f"{release}/{name}.json"), document(f"{release}/{name}.json")
    assert draw.pairs == list(map(tuple, written["pairs"])) and draw.changed == written["changed"]
    assert draw.people == [person["name"] for person in written["people"]]
    assert draw == saved and draw.rules == saved.rules
    assert draw.pairs_of(draw.people[0].upper()) == saved.pairs[:1]
    joining = {"join": ["Zed"], "into": draw.people[0], "rng": 1}
    assert draw.amend(**joining) == saved.amend(**joining)
    draw.save("again.json")
    assert roster.load("again.json") == saved
    assert document("again.json")["people"] == written["people"]
