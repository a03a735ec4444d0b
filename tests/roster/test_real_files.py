"""Files in the shapes that people keep them, each with all that must be made of it."""

import io
import json
import re
import shlex
import shutil
from itertools import permutations
from pathlib import Path

import pytest

from permsmith import roster
from permsmith.roster import store

HERE = Path(__file__).parent
CASES = [
    pytest.param(HERE / folder, case, id=case["arguments"])
    for folder in ("kept", "shapes")
    for case in json.loads((HERE / folder / "expected.json").read_text("utf-8"))
]


@pytest.mark.parametrize(("folder", "case"), CASES)
def test_files(run, folder, case):
    """Nobody gives inside `groups` or along `never`, and nothing else is banned."""
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    words = ["draw", *shlex.split(case["arguments"]), "--seed", 1, "-o", "out.json"]
    if "refused" not in case and "ambiguous" not in case:
        run(*words[:-1], "first.json", status=2 * ("doubt" in case))
        assert Path("first.json").exists() != ("doubt" in case)
    said = run(*words, "--accept", "all", status=2 if "refused" in case else 0).err
    assert all(text in said for text in case.get("says", ())), said
    if "refused" in case:
        return
    plan = store.decode(Path("out.json").read_bytes(), "out.json").plan

    def known(names):  # Where the encoding is ambiguous, only the ASCII letters are certain.
        return [re.sub("[^ -~]", "", name) if "ambiguous" in case else name for name in names]

    assert sorted(known(plan.names)) == sorted(known(case["people"]))
    banned = {rule.people for rule in plan.in_force if rule.kind in ("never", "avoid")}
    groups = [rule.people for rule in plan.in_force if rule.kind == "group"]
    expected = set(map(tuple, case.get("never", ()))) | inside(case.get("groups", ()))
    assert banned | inside(groups) == expected
    addresses = {(*known([p.name]), p.email) for p in plan.people if p.email}
    assert addresses == {(*known([name]), email) for name, email in case["addresses"].items()}
    assert ("\nAddresses: none" in said) == (not addresses)


def inside(groups):
    return {pair for group in groups for pair in permutations(group, 2)}


def read(text, **options):
    return roster.read_people(io.BytesIO(text.encode()), accept="all", **options)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ID,Name,Buddy ID\n1,Ada,2\n2,Ben,\n", "names other people (Ada: Ben)"),
        ("Name,Email,Buddy\nAda,a@x.org,b@x.org\nBen,b@x.org,\n", "names other people (Ada: Ben)"),
        ("Name,Family\nAda,Ben\nBen,Ada\nCy,Ben\n", "columns={'Family': 'apart'}"),
        ("Name,Partner\nAda,A\nBen,A\nCy,B\n", "columns={'Partner': 'group'}"),
        ("Ada Li,North\nBen Li,North\nCy Wu,South\n", "columns={'Column 2': 'group'}"),
        (
            "Family,Name\nLi,Ada\n,Ben\nWu,Cy\n,Di\nOz,Eli\nOz,Fay\n",
            "'as above': Ben (blank) and Di",
        ),
        ("Name,Team\nAda,#BEZUG!\nBen,#¡REF!\nCy,x\nDi,x\n", "in row 2 and 3"),
        ("Name,Playing\nAda,x\nBen,\n", "Ben (blank)"),
        ("Name,Sitting out\nAda,Yes\nBen,No\n", "no part: Ada ('Yes')."),
        ("Ada,Student\nBen,Teacher\nCy,Helper\n", "read as a header"),
        ("Ada\nBen\nCy\nKids: Di, Eli\n", "row 4 ('Kids: Di, Eli')"),
        ("Name,\nAda,Cy\nBen,Di\n", "may list more people"),
        ("Guest,Ada\nLi,Ben\nWu,Cy\n", "read as a header"),
        ("Cousins\nAda Li\nBen Wu\nCy Oz\n", "may be a header: Cousins"),
        ("Kuka   Osoite\nAda   a@x.org\nBen   b@x.org\nCy   c@x.org\n", "may be a header: Kuka"),
        ("Smiths\n  Ada\n  Ben\nWus\n  Cy\n", "subheading: Smiths (row 1) and Wus"),
        ("Add your name!\n1. Ada\n2. Ben\n", "subheading: Add your name!"),
        ("Ada\nBen\n\nCy\nDi\n", "in 2 blocks"),
        ("Name,Age\nAda,1\nBen,2\n,\nCy,3\n,\nDi,4\n", "in 3 blocks"),
        ("Ada\nBen\n---\nCy\nDi\n# Wus\nEli\n", "in 3 blocks"),
        ("Adults:\nAda\nBen\nCy\nKids:\nDi\n", "in 2 blocks"),
        ("Name,Email\nAda Li,ben.li@x.org\nBen Li,ada.li@x.org\n", "looks like Ben Li's"),
        ("Name,Email\nAda Li,bwu@x.org\nBen Wu,\n", "looks like Ben Wu's"),
        ("Name,Gives to 2025\nAda,Ben\nBen,\n", "columns={'Gives to 2025': 'not-to'}"),
        ("Name,Family\nAda,Li\nBen,ditto\nCy,Wu\nDi,ditto\n", "'as above': Ben ('ditto')"),
        ("Name,Family\nAda,Jones\nBen,The Joneses\nCy,Wu\nDi,Wu\n", "spelled differently"),
        ("Name,Ada,Ben,Cy\nAda,,x,\nBen,,,x\nCy,,,\n", "headed by a person"),
        ("ID,Name,Email\n1,Ada,a@x.org\n2,Ben,b@x.org\n3,Ada,a@x.org\n", "in the draw twice"),
        ("Aika,Name,Email\n2.11.2026 10.00,Ada,a@x.fi\n3.11.2026 9.15,Ada,a@y.fi\n", "twice"),
        ("Name,Email\nBen Wu,b@x.org\nBen W.,b@x.org\n", "in the draw twice"),
        ("Ada\nBen (maybe)\nCy - dropped out\n~Di~\n", "out (row 3) and ~Di~"),
        ("Name,Team\nAda,a\nBen,a\nNot playing this year\nCy,b\n", "takes no part"),
        ("Ada,1\nBen,2\nCy,3\nDi,4\nName,Score\nOlaf,5\nPia,6\n", "row 1 ('Ada, 1'); row 2"),
        ("Name,Party\nName,Job\nIda,cook\nOlaf,clerk\n", "may be a header: Name"),
        ("Ida ida@x.org Vik\nOlaf olaf@x.org Ek\n", "may hold more: Ida ida@x.org Vik"),
        ("Name,Likes,Fears\nAda,Ben,Cy\nBen,,\nCy,,\n", "Column 'Fears' names other"),
        ("Name;Macht mit\nAda;ja\nBen;nein\n", "Ben ('nein')"),
    ],
)
def test_doubts(text, words):
    assert words in " ".join(doubt.describe() for doubt in read(text).warnings)


@pytest.mark.parametrize(
    "text",
    [
        "Name,Paid,Notes\nWill,No,\nMark,Yes,says he will be late\n",
        "ID,Name,Score\n1,Ada,2\n2,Ben,1\n",
        'Name,Group\nAda,"Li, Ada and Ben"\nBen,"Li, Ada and Ben"\nCy,Li\n',
        "Name\nLi, Ada\nWu, Ben\nCher\n",
        "Mary-Jane O'Neil\nJosé de la Cruz\nKim Li, Jr.\nAl (vegan)\n",
        "Guest,Diet\nAda,Fish\nBen,Fish\nCy,Vegan\n",
        "Ada\n\nBen\n\nCy\n",
        "Ada\nBen\n Cy\n\nDi\n",
        "Name,Family\nAda,Li\nBen,Li\n\nCy,Wu\nDi,Wu\n",
        "Name,Email\nAda Li,ada@x.org\nTim Li,ada@x.org\nRobert,bob@x.org\nBob,bob2@x.org\n",
        "Name,City,Birthday\nJune Li,Austin,3 May\nAustin Wu,Rome,1 June\n",
        "Name,Partner\nAda,Ben\nBen,Ada\nCy,keiner\n",
    ],
)
def test_no_needless_doubt(text):
    assert read(text).warnings == []


@pytest.mark.parametrize(
    "history",
    [
        "Ada -> Ben -> Cy",
        "Li, Ada -> Ben (a book)\nCy <- Ben",
        "Who, One, Two\nAda Li, -, Ben\nBen, Cy, -",
        "Who\tOne\tTwo\nAda Li\t-\tBen\nBen\tCy\t-",
        "Ada\xa0bought\xa0for Ben\nBen bought for Cy",
        "Author,Reviewer 1,Reviewer 2\nBen,Ada,\nCy,,Ben",
        "An;Von\nBen;Ada\nCy;Ben",
        "Name,Received from\nBen,Ada\nCy,Ben",
        "Year,Ada,Ben,Cy\n2024,Ben,,\n2025,,Cy,",
        ",Ada,Ben,Cy\nAda,,x,\nBen,0,,1",
    ],
)
def test_histories(history):
    people = read("Ada Li\nBen\nCy\n", avoid=[io.BytesIO(history.encode())])
    assert set(people.rules.never) == {("Ada Li", "Ben"), ("Ben", "Cy")} and not people.warnings


@pytest.mark.parametrize("text", ["1. Ada\n2. Ben\n3.\n4.\n", "Name,€\nAda,1\nBen,2\nSumme,3\n"])
def test_an_empty_place_and_a_sum_are_not_people(text):
    assert list(read(text)) == ["Ada", "Ben"]


@pytest.mark.parametrize("heading", ["Name", "Employee", "First name", "Nombre"])
@pytest.mark.parametrize("separator", ",;\t")
def test_notes_above_the_header(heading, separator):
    notes = "Party,,\nBudget,15,EUR\nDate,18 Dec,canteen\nTheme,books,any\nBring,food,drink\n"
    table = f"{heading},Job,Floor\nIda,cook,1\nOlaf,clerk,1\nPia,nurse,2\n"
    people = read((notes + table).replace(",", separator))
    assert list(people) == ["Ida", "Olaf", "Pia"] and not people.warnings
    assert sum(note.startswith("Skipped rows 1, 2, 3, 4 and 5") for note in people.notes) == 1


@pytest.mark.parametrize("header", ["", "E-Mail Name\n", "correo nombre\n", "Name <Email>\n"])
@pytest.mark.parametrize("line", ["{1} {0}", "<{1}> {0}", "{1} ({0})", "{1}: {0}", "{1} - {0}"])
def test_an_address_before_the_name(header, line):
    expected = [("Ida Vik", "i@x.org"), ("Olaf", "o@x.org"), ("Pia", "p@x.org")]
    people = read(header + "\n".join(line.format(*person) for person in expected))
    assert [person[:2] for person in people._plan.people] == expected and not people.warnings


@pytest.mark.parametrize("text", ["ida;olaf\nrolf\ntove;ulla\n", "Ida Vik,Bo Vik\nRolf Ek,Al Ek\n"])
def test_families_on_a_row_with_no_header(text):
    assert "may list more people" in read(text, name="1").warnings[0]


def test_the_summary_shows_what_was_understood_and_what_was_not():
    people = read(
        "Name,Email,Household,Spouse,State\nIda,i@x.org,A,Olaf,OK\nOlaf,,A,,OK\n"
        "Pia,p@x.org,,,Pending\nRolf,r@x.org,B,,OK\nSam,s@x.org,B,,OK\n"
    )
    assert people.notes[-6:] == [
        "Understood as (the first 3):",
        "  Ida <i@x.org> | group 'A' | never draws Olaf",
        "  Olaf | group 'A' | never draws Ida",
        "  Pia <p@x.org>",
        "Not used as rules:",
        "  State: OK (4), Pending (1)",
    ]


def test_the_summary_of_a_wide_and_untidy_file_fits_a_screen():
    header = ",".join(["Name", *(f"Quiz {c}" for c in range(60)), "State"])
    names = ["" if r % 5 == 0 else f"P{r}" for r in range(400)]
    rows = [f"{n},{f'{r},' * 60}{'Held' if r == 7 else 'OK'}" for r, n in enumerate(names)]
    notes = read("\n".join([header, *rows])).notes
    assert len(notes) <= 20 and "  State: OK (319), Held (1)" in notes


@pytest.mark.parametrize("heading", ["Email (Godmother)", "Reviewer"])
def test_addresses_that_may_be_anybodys_are_not_used(heading):
    people = read(f"Name,{heading}\nAda,q@x.org\nBen,r@x.org\n")
    assert "Addresses: none." in people.notes and "unclear whose" in " ".join(people.notes)


def test_addresses_are_claimed_only_where_one_was_saved():
    assert "Addresses: none." in read("Ida i@x.org Vik\nOlaf o@x.org Ek\n").notes
    assert "Addresses: none." in read("Name,Note\nIda,x\nOlaf,y\n", columns={"2": "email"}).notes


def test_a_column_of_a_few_repeated_values_is_not_the_names():
    addresses = [f"{name}@x.org" for name in "abcde"]
    assert list(read("Email,Status\n" + "".join(f"{a},Enrolled\n" for a in addresses))) == addresses


def test_a_form_in_another_language_counts_responses_not_people():
    form = "ID;Startzeit;E-Mail;Name\n1;9:00;a@x.de;Ada\n2;9:05;b@x.de;Ben\n3;9:30;a@x.de;Ada\n"
    assert list(read(form)) == ["Ada", "Ben"]


def test_those_who_live_alone_are_no_household():
    people = read("Name,Household\nAda,single\nBen,single\nCy,Wu\nDi,Wu\n")
    assert people.rules.groups == (("Cy", "Di"),)


def test_people_whose_names_are_headings_keep_their_pair():
    people = read("Van Le\nAn Vo\nCy Wu\n", avoid=[io.BytesIO(b"Van,An\nAn,Cy\n")])
    assert people.rules.never == (("Van Le", "An Vo"), ("An Vo", "Cy Wu"))


def test_no_groups_settles_what_blank_lines_mean():
    assert read("Ada\nBen\n\nCy\nDi\n", groups=[]).warnings == []


def test_a_full_column_of_relatives_does_not_replace_the_names():
    people = read("Name,Emergency\nAda Li,Jo Li\n,Al Wu\nCy Oz,Bo Oz\n")
    assert list(people) == ["Ada Li", "Cy Oz"] and people.warnings[0].rows == (3,)
