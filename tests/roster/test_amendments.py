"""Correcting an address, and lists that would undo an amendment."""

import io
import json
from pathlib import Path

import pytest

from permsmith import Ambiguous, Infeasible, InvalidInput, roster

PEOPLE = "Name,Email\n" + "".join(
    f"{name} Berg,{name.lower()}@example.org\n" for name in ("Ada", "Ben", "Cy", "Di", "Eli", "Hal")
)
IN_PLACE = ["-o", "d.json", "--force"]
OLD_LIST = ["amend", "d.json", "--people", "p.csv", "-o", "e.json", "--force"]


@pytest.fixture
def run(run):
    Path("p.csv").write_text(PEOPLE)
    run("draw", "p.csv", *IN_PLACE)
    return run


@pytest.mark.parametrize("rules", [[], ["--sit-out", "Hal Berg"]])
@pytest.mark.parametrize("later", [0, 2])
def test_an_old_list_that_brings_a_leaver_back_is_a_doubt(run, rules, later):
    run("draw", "p.csv", *rules, *IN_PLACE)
    run("amend", "d.json", "--leave", "Hal Berg", *IN_PLACE)
    for _ in range(later):
        run("amend", "d.json", "--address", "Ada Berg=ada@example.org", *IN_PLACE)
    assert run(*OLD_LIST, status=2).err.count("[people] The list brings back Hal Berg") == 1
    assert not Path("e.json").exists()
    assert "Accepted [people] The list brings" in run(*OLD_LIST, "--accept", "people").err
    run(*OLD_LIST, "--leave", "Hal Berg")
    with pytest.raises(Ambiguous, match="brings back Hal Berg") as raised:
        roster.load("d.json").amend(people="p.csv")
    assert "--" not in str(raised.value)
    assert roster.load("d.json").amend(people="p.csv", accept="people").joined == ["Hal Berg"]
    run("amend", "d.json", "--join", "Hal Berg", *IN_PLACE)
    run(*OLD_LIST)


def test_an_earlier_joiner_of_1_2_is_remembered():
    document = json.loads((Path(__file__).parent / "released/1.2/amended.json").read_bytes())
    document["joined"], document["lineage"]["amendments"] = [], 2
    amended = roster.load(io.BytesIO(json.dumps(document).encode()))
    with pytest.raises(Ambiguous, match="lacks Fay Berg"):
        amended.amend(people=io.BytesIO("\n".join(amended.people[:-1]).encode()))


def test_a_leaver_of_1_1_is_remembered():
    amended = roster.load(Path(__file__).parent / "released" / "1.1" / "amended.json")
    names = "\n".join([*amended.people, "Di Rask"])
    with pytest.raises(Ambiguous, match="brings back Di Rask"):
        amended.amend(people=io.BytesIO(names.encode()))


@pytest.mark.parametrize("later", [0, 2])
@pytest.mark.parametrize(
    ("words", "doubt", "settling"),
    [
        (["--join", "Ivy Novak <ivy@example.org>"], "lacks Ivy Novak", "--leave=ivy novak"),
        (["--people", "longer.csv"], "lacks Ivy Novak", "--leave=Ivy Novak"),
        (
            ["--address", "Hal Berg=hal@example.com"],
            "corrected: Hal Berg (hal@example.org)",
            "--address=Hal Berg=hal@example.com",
        ),
    ],
)
def test_so_is_one_that_undoes_another_amendment(run, words, doubt, settling, later):
    Path("longer.csv").write_text(PEOPLE + "Ivy Novak,ivy@example.org\n")
    run("amend", "d.json", *words, *IN_PLACE)
    for _ in range(later):
        run("amend", "d.json", "--address", "Ada Berg=ada@example.org", *IN_PLACE)
    assert doubt in run(*OLD_LIST, status=2).err
    run(*OLD_LIST, settling)


@pytest.mark.parametrize(
    ("n", "missing", "is_doubt"),
    [
        (4, [3], False),
        (4, [2, 3], True),
        (8, [6, 7], False),
        (8, [0, 1, 2, 3], True),
        (40, [3, 9, 17, 30], False),
        (40, [37, 38, 39], True),
    ],
)
def test_a_list_that_may_be_cut_short_is_a_doubt(run, n, missing, is_doubt):
    names = [f"Guest {chr(65 + i % 26)}{'e' * (1 + i // 26)}" for i in range(n)]
    roster.draw(names).save("d.json", force=True)
    gone = [names[i] for i in missing]
    Path("p.csv").write_text("\n".join(["Name", *(name for name in names if name not in gone)]))
    assert ("cut short" in run(*OLD_LIST, status=2 * is_doubt).err) == is_doubt
    run(*OLD_LIST, *(f"--leave={name}" for name in gone))
    assert roster.load("e.json").people == [name for name in names if name not in gone]


def test_somebody_on_a_new_list_may_sit_out(run):
    Path("p.csv").write_text(PEOPLE + "Ivy Novak,ivy@example.org\n")
    run(*OLD_LIST, "--sit-out", "Hal Berg")
    assert roster.load("e.json").people[-2:] == ["Eli Berg", "Ivy Novak"]
    assert "Sitting out: Hal Berg" in run("status", "e.json").out


HOMES = "Name,Household,Town\nAda Li,Li,A\nBen Li,Li,A\nCy Wu,Wu,A\nDi Oz,Oz,A\nEli Ng,,A\nFay,,A\n"


@pytest.mark.parametrize(
    ("flags", "into", "group"),
    [
        ([], ["li"], {"Ada Li", "Ben Li"}),
        ([], ["Wu"], {"Cy Wu"}),
        ([], ["Cy Wu"], {"Cy Wu"}),
        ([], ["Eli Ng"], {"Eli Ng"}),
        ([], ["household=Oz"], {"Di Oz"}),
        ([], ["Household=New"], set()),
        (["--no-groups"], ["Ada Li"], {"Ada Li"}),
        (["--within", "Town"], ["Cy Wu", "Oz"], {"Di Oz"}),
    ],
)
def test_joiners_can_be_given_a_household(run, flags, into, group):
    Path("p.csv").write_text(HOMES)
    run("draw", "p.csv", *flags, *IN_PLACE)
    run("amend", "d.json", "--join=Ivy", "--join=Jo", *(f"--into={x}" for x in into), *IN_PLACE)
    after, group = roster.load("d.json"), {*group, "Ivy", "Jo"}
    assert [set(members) for members in after.rules.groups if "Ivy" in members] == [group]
    assert not any(group >= set(pair) for pair in after.pairs)


def test_a_joiner_with_the_name_of_a_household_is_a_doubt(run):
    Path("p.csv").write_text(HOMES)
    run("draw", "p.csv", *IN_PLACE)
    joining = ["amend", "d.json", "-o", "e.json", "--force", "--join"]
    assert "give --into 'Wu'" in run(*joining, "Ivy Wu", status=2).err
    assert "'Wo' is no group" in run(*joining, "Ivy Wu", "--into", "Wo", status=2).err
    run(*joining, "Ivy Wu", "--into", "Household=")
    assert "No Household is known for Ivy Berg" in run(*joining, "Ivy Berg").err


def test_a_list_that_is_really_new_gives_no_warning(run):
    run("amend", "d.json", "--leave", "Hal Berg", "--address", "Cy Berg=c@example.com", *IN_PLACE)
    for name in "Ivy", "Jo":
        new = PEOPLE.replace("Hal Berg,hal", f"{name} Vik,{name}")
        Path("p.csv").write_text(new.replace("cy@example.org", "c@example.com"))
        run("amend", "d.json", "--people", "p.csv", *IN_PLACE)


def test_a_corrected_address_changes_no_pair_and_stands_everywhere(run):
    Path("p.csv").write_text(PEOPLE.replace("Ben Berg", "Ada Berg"))
    run("draw", "p.csv", "--pin", "ada@example.org", "Cy Berg", *IN_PLACE)
    done = run("amend", "d.json", "--address", "ada@example.org = a=b@example.com", "-o", "e.json")
    assert done.rows == [] and "New address: " in done.err
    before, after = (run("show", name).out for name in ("d.json", "e.json"))
    assert after == before.replace("ada@example.org", "a=b@example.com") != before
    assert roster.load("e.json").rules.pins == (("Ada Berg (a=b@example.com)", "Cy Berg"),)
    run("slips", "e.json", "out", "--show", "Email")
    assert "ada@example.org" not in Path("out/mail-merge.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["Hal Berg"], "is not NAME=ADDRESS"),
        (["Hal Berg=hal"], "--address: 'hal' is not an e-mail address"),
        (["Hal Borg=h@example.org"], "did you mean 'Hal Berg'"),
        (["Hal Berg=h@example.org", "Hal Berg=i@example.org"], "two addresses"),
        (["Hal Berg=h@example.org", "hal berg=i@example.org"], "two addresses"),
    ],
)
def test_a_bad_correction_is_refused(run, texts, message):
    words = [f"--address={text}" for text in texts]
    assert message in run("amend", "d.json", *words, "-o", "e.json", status=2).err


def test_errors_name_flags_on_the_command_line_and_arguments_in_python(run):
    assert "--leave: 'Zed'" in run("amend", "d.json", "--leave", "Zed", *IN_PLACE, status=2).err
    said = run("draw", "p.csv", "-o", "d.json", status=2).err
    assert "--force" in said and "force=" not in said
    with pytest.raises(InvalidInput, match=r"^leave: 'Zed'"):
        roster.load("d.json").amend(leave=["Zed"])
    with pytest.raises(InvalidInput, match="give force=True to replace"):
        roster.load("d.json").save("d.json")


def test_show_lists_who_reviews_a_team(run):
    Path("t.csv").write_text("Name,Team\nAda,Team 1\nBen,Team 1\nCy,Team 2\nDi,Team 2\n")
    run("draw", "t.csv", "--review", "Team", *IN_PLACE)
    assert run("show", "d.json", "team 2").rows == [("Ada", "Team 2"), ("Ben", "Team 2")]
    assert run("show", "d.json", "Cy").rows == [("Cy", "Team 1")]
    assert "did you mean 'Team 2'" in run("show", "d.json", "Taem 2", status=2).err


@pytest.mark.parametrize(
    ("names", "rules"),
    [
        ("AB", {"each": 2}),
        ("AB", {"mutual": False}),
        ("ABCDE", {"each": 2, "groups": [["A", "B", "C"]]}),
        ("AB", {"teams": {"red": ["A"], "blue": ["B"]}, "never": [("A", "blue")]}),
    ],
)
def test_a_review_that_is_impossible_is_not_worded_as_a_gift(names, rules):
    with pytest.raises(Infeasible) as error:
        roster.draw(list(names), roster.Rules(**rules))
    assert "gift" not in str(error.value) and "gives to" not in str(error.value)
