"""An ordinary list raises no doubt, and a tricky one always does. All lists are model-written."""

import io
import json
import re
import shlex
import shutil
from itertools import permutations
from pathlib import Path

import openpyxl
import pytest

from permsmith import InvalidInput, roster
from permsmith._core.doubts import Ambiguous
from permsmith.roster.read import preview_of

HERE = Path(__file__).parent


def lists(name):
    """Each list begins with "=== title | fact | fact", and may have a history after "--- avoid"."""
    parts = re.split(r"(?m)^=== (.*)\n", (HERE / "lists" / name).read_text("utf-8"))[1:]
    titles = [[fact.strip() for fact in title.split("|")] for title in parts[::2]]
    return [
        pytest.param(text, *t[1:], id=t[0]) for t, text in zip(titles, parts[1::2], strict=True)
    ]


def read(text, **options):
    people, *history = (io.BytesIO(part.encode()) for part in text.split("--- avoid\n"))
    return roster.read_people(people, avoid=history, **options)


def bans(people):
    inside = {pair for group in people.rules.groups for pair in permutations(group, 2)}
    return inside | set(people.rules.never)


@pytest.mark.parametrize(("text", "first", "counts"), lists("ordinary.txt"))
def test_an_ordinary_list_is_read_rightly_with_no_doubt(text, first, counts):
    if counts == "stops":  # It counts against the one in twenty.
        with pytest.raises(Ambiguous):
            read(text)
        return
    people = read(text)
    addresses = sum(bool(person.email) for person in people._plan.people)
    assert next(iter(people)) == first
    assert f"{len(people)} people, {addresses} addresses, {len(bans(people))} bans" == counts


@pytest.mark.parametrize(("text", "kind", "rows"), lists("tricky.txt"))
def test_a_tricky_list_stops_and_each_answer_settles_its_doubt(text, kind, rows):
    with pytest.raises(Ambiguous) as caught:
        read(text)
    doubts = caught.value.doubts
    assert (kind, tuple(map(int, rows.split()))) in [(doubt.kind, doubt.rows) for doubt in doubts]
    assert tuple(read(text, accept=[doubt.kind for doubt in doubts]).warnings) == doubts
    for doubt in doubts:
        *answers, guess = doubt.answers
        assert guess[1:] == ("accept", [doubt.kind])
        for _, argument, value in answers:
            assert doubt not in read(text, accept="all", **{argument: value}).warnings


@pytest.mark.parametrize(
    "case",
    json.loads((HERE / "cases" / "expected.json").read_text("utf-8")),
    ids=lambda case: case["arguments"],
)
def test_cases(run, case):
    shutil.copytree(HERE / "cases", ".", dirs_exist_ok=True)
    stops = "stops" in case or case["arguments"] in ("plays-no.csv", "family-rows.csv")
    done = run("draw", *shlex.split(case["arguments"]), "-o", "out.json", status=2 * stops)
    if stops:
        assert case.keys() & {"stops", "or_stops"} and not Path("out.json").exists()
        assert "--name" not in done.err
        return
    draw = roster.load("out.json")
    inside = {pair for group in case.get("groups", ()) for pair in permutations(group, 2)}
    assert draw.people == case["people"]
    assert bans(draw) == inside | set(map(tuple, case.get("never", ())))


@pytest.mark.parametrize("header", ["Name,Got a present from", "Qui,Tiré par", "Wer,Beschenkt von"])
def test_a_column_that_ends_in_from_holds_the_givers(header):
    people = read(f"Ada\nBen\nCy\n--- avoid\n{header}\nAda,Ben\nBen,Cy\n")
    assert [rule.people for rule in people._plan.rules] == [("Ben", "Ada"), ("Cy", "Ben")]


@pytest.mark.parametrize("singles", ["", "Kai,,22\nJan,,50\n"])
def test_couples_under_unknown_headings_are_not_halved(singles):
    with pytest.raises(Ambiguous, match="unclear which column"):
        read(f"Mies,Vaimo,Ikä\nEero,Aino,40\nOnni,Oona,31\n{singles}", accept="all")


def test_all_open_doubts_come_at_once():
    with pytest.raises(Ambiguous) as caught:
        roster.read_people(HERE / "cases" / "plays-no.csv")
    assert [(d.kind, d.rows) for d in caught.value.doubts] == [("people", (4,)), ("column", (2,))]
    with pytest.raises(Ambiguous) as caught:
        roster.read_people(HERE / "cases" / "plays-no.csv", accept="people")
    assert [doubt.kind for doubt in caught.value.doubts] == ["column"]


FLAGS = "Name,Plays,A=B\nAda,yes,\nBen,No,\nCy,,\nDi,yes,\nE=F,yes,\n"


@pytest.mark.parametrize(
    ("sit_out", "people"),
    [
        (["plays = NO", "Plays="], ["Ada", "Di", "E=F"]),
        (["2=no", "Cy", "E=F"], ["Ada", "Di"]),
    ],
)
def test_sitting_out_by_a_cell(sit_out, people):
    assert list(read(FLAGS, sit_out=sit_out, accept="people")) == people


@pytest.mark.parametrize(
    ("text", "message"), [("Plays=nope", r"nobody has.*yes \(3\)"), ("Play=no", "no column 'Play'")]
)
def test_a_mistyped_cell_lets_nobody_sit_out_in_silence(text, message):
    with pytest.raises(InvalidInput, match=message):
        read(FLAGS, sit_out=[text])


def test_only_a_struck_name_matters_and_sitting_out_settles_it():
    sheet = (book := openpyxl.Workbook()).active
    for row in [["Name", "Wishes"], ["Ada", "tea"], ["Ben", "socks"], ["Cy", "pens"]]:
        sheet.append(row)
    sheet["B2"].font = sheet["A3"].font = openpyxl.styles.Font(strike=True)
    book.save(file := io.BytesIO())
    (doubt,) = roster.read_people(io.BytesIO(file.getvalue()), accept="all").warnings
    assert doubt.rows == (3,) and doubt.answers[0][1:] == ("sit_out", ["Ben"])
    assert list(roster.read_people(io.BytesIO(file.getvalue()), sit_out=["Ben"])) == ["Ada", "Cy"]


def test_a_saved_draw_is_avoided_by_address_after_a_change_of_name(tmp_path):
    text = "Name,Email\n{},a@x.org\nBen,b@x.org\nCy,c@x.org\n"
    old = roster.draw(read(text.format("Ada Li")))
    old.save(tmp_path / "old.json")
    people = roster.read_people(
        io.BytesIO(text.format("Zed Wu").encode()), avoid=[tmp_path / "old.json"]
    )
    assert bans(people) == {tuple(n.replace("Ada Li", "Zed Wu") for n in p) for p in old.pairs}


def test_somebody_can_sit_out_of_a_new_export():
    first = read("Name\nAda\nBen\nCy\nDi\nEli\n")
    text = b"Name,Plays\nAda,yes\nBen,no\nCy,yes\nDi,yes\nEli,yes\nFay,no\n"
    draw = roster.draw(first)
    with pytest.raises(Ambiguous):
        draw.read_export(io.BytesIO(text))
    export = draw.read_export(io.BytesIO(text), sit_out=["Plays=no"])
    later = draw.amend(people=export)
    assert later.people == ["Ada", "Cy", "Di", "Eli"] and not roster.verify(export, later.pairs)


def test_partners_that_are_given_as_groups():
    with pytest.raises(Ambiguous, match="names Ben, who is not in that group"):
        read("Name,Spouse\nAda,Ben\nBen,Ada\nCy,\n", groups=["Spouse"])


def test_unclear_names_come_with_choices():
    with pytest.raises(Ambiguous) as caught:
        read(text := "Ada,Okafor\nBen,Lind\n", accept="all")
    choices = [list(read(text, name=a.value, accept="all")) for a in caught.value.doubts[0].answers]
    assert choices == [["Ada", "Ben"], ["Okafor", "Lind"], ["Ada Okafor", "Ben Lind"]]


def test_the_preview_is_plain_data():
    text = "Party\nName,Mail,Team,Size\nAda,a@x.org,1,S\nBen,,1,M\nCy,,2,L\n"
    preview = preview_of(read(text, sit_out=["Cy"]))
    assert preview["columns"] == {"Name": "name", "Mail": "email", "Team": "group", "Size": ""}
    assert preview["people"][::2] == [
        {"row": 3, "name": "Ada", "email": "a@x.org", "takes_part": True},
        {"row": 5, "name": "Cy", "email": "", "takes_part": False},
    ]
    assert preview["skipped"] == [{"row": 1, "text": "Party", "reason": "is above the list"}]
    assert json.loads(json.dumps(preview))["cells"]["4"] == ["Ben", "", "1", "M"]
