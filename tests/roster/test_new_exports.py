"""Who is who, and which rules hold, when a list is read against an earlier one."""

import io
from pathlib import Path

import pytest

from permsmith import roster

OTHERS = "Ben,b@x.org,2,\nCy,c@x.org,3,\nDi,d@x.org,4,\nEli,e@x.org,5,\n"


def export(first="Ada,a@x.org,,", others=OTHERS, last_heading="Not to"):
    Path("p.csv").write_text(f"Name,Email,ID,{last_heading}\n{first}\n{others}")
    return "p.csv"


def amend(run, people, *words, status=0):
    return run(
        "amend", "d.json", "--people", people, *words, "-o", "d.json", "--force", status=status
    )


def saved_rules():
    return roster.load("d.json").rules


@pytest.mark.parametrize(("flags", "groups"), [([], (("Ada", "Eli"),)), (["--no-groups"], ())])
def test_a_new_group_column_counts_unless_the_groups_were_chosen(run, flags, groups):
    run("draw", export(), *flags, "-o", "d.json")
    amend(run, export("Ada,a@x.org,,North", OTHERS.replace("5,", "5,North"), "Household"))
    assert saved_rules().groups == groups


@pytest.mark.parametrize("name", ["Ada Li", "Ada", "Dr Ada Okafor", "Okafor, Ada", "Adá Okafor"])
def test_a_corrected_name_keeps_its_place_and_rules(run, name):
    run("draw", export("Ada Okafor,a@x.org,,"), "--never", "Ada Okafor", "Ben", "-o", "d.json")
    done = amend(run, export(f'"{name}",a@x.org,,'))
    assert done.rows == [] and f"Ada Okafor is now {name}" in done.err
    assert saved_rules().never == ((name, "Ben"),)


def test_a_relative_at_the_same_address_is_a_newcomer(run):
    run("draw", export("Ada Okafor,a@x.org,,"), "-o", "d.json")
    done = amend(run, export("Ida Okafor,a@x.org,,"), "--accept", "people")
    assert ("Ida Okafor", "joined") in done.rows
    assert "Ida Okafor has the address of Ada Okafor" in done.err


def test_the_same_name_is_a_newcomer_only_with_another_address_and_id(run):
    run("draw", export("Ada,a@x.org,1,"), "--never", "Ada", "Ben", "-o", "d.json")
    done = amend(run, export("Ada,moved@x.org,1,"))
    assert done.rows == [] and "new address: Ada" in done.err
    assert ("Ada", "joined") in amend(run, export("Ada,other@x.org,99,")).rows
    assert saved_rules().never == ()


def test_an_unedited_cell_outlives_leavers_and_new_names(run):
    ada = "Ada,a@x.org,,Di; Ben"
    run("draw", export(ada), "-o", "d.json")
    others = OTHERS.replace("Di,d@x.org,4,\n", "").replace("Ben", "Ben Li")
    for _ in range(2):
        amend(run, export(ada, others))
        assert saved_rules().never == (("Ada", "Ben Li"),)
    assert "'Sy' is not on the list" in amend(run, export("Ada,a@x.org,,Sy", others), status=2).err


def test_the_name_column_of_the_latest_export_is_remembered(run):
    run("draw", export(), "-o", "d.json")
    Path("q.csv").write_text("Nick,Pet\nAda,Rex\nBen,Tom\nCy,Kit\nDi,Bo\nEli,Mo\n")
    amend(run, "q.csv", "--name", "Nick")
    assert amend(run, "q.csv").rows == []
    alone = run("amend", "d.json", "--leave", "Di", "--name", "Nick", "-o", "e.json", status=2)
    assert "give --people" in alone.err


def test_an_avoided_name_holds_for_each_of_its_namesakes(run):
    Path("old.csv").write_text("giver,receiver\nBen,Cy\n")
    done = run(
        "draw",
        export("Ben,b2@x.org,,"),
        "--avoid",
        "old.csv",
        "--accept",
        "spelling",
        "-o",
        "d.json",
    )
    assert "could be more than one person" in done.err
    assert set(saved_rules().never) == {("Ben (b@x.org)", "Cy"), ("Ben (b2@x.org)", "Cy")}


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8", "utf-16"])
def test_the_encoding_reaches_a_pairs_file_that_needs_it(run, encoding):
    Path("p.csv").write_text("Łukasz\nAda\nBen\n", "cp1250")
    Path("old.csv").write_text("giver,receiver\nŁukasz,Ada\n", encoding)
    run("draw", "p.csv", "--encoding", "cp1250", "--avoid", "old.csv", "-o", "d.json")
    assert saved_rules().never == (("Łukasz", "Ada"),)


def test_commas_in_groups_are_read_alike_in_every_export(run):
    rows = 'Ada,"Lab, Owls"\nBen,Owls\nCy,"Li, Cy and Di"\nDi,"Li, Cy and Di"\nEli,\nFay,\n'
    Path("p.csv").write_text(f"Name,Group\n{rows}")
    run("draw", "p.csv", "-o", "d.json")
    Path("p.csv").write_text(f"Name,Group\n{rows}Gus,Lab\n".replace("Ben,Owls", "Ben,"))
    amend(run, "p.csv")
    assert saved_rules().groups == (("Ada", "Gus"), ("Cy", "Di"))


def test_a_partner_column_is_replaced_and_a_missing_one_kept(run):
    Path("p.csv").write_text("Name,Spouse,Last year\nAda,Ben,Cy\nBen,,\nCy,Zed,\nDi,,\nEli,,\n")
    run("draw", "p.csv", "-o", "d.json")
    Path("p.csv").write_text("Name,SPOUSE\nAda,Di\nBen,\nCy,Zed\nDi,\nEli,\n")
    amend(run, "p.csv", "--join", "Zed")
    couples = {("Ada", "Di"), ("Di", "Ada"), ("Cy", "Zed"), ("Zed", "Cy")}
    assert set(saved_rules().never) == {*couples, ("Ada", "Cy")}


@pytest.mark.parametrize("nicknames", [("Ada", "", "", ""), ("Ada", "Ben", "Cy", "Di")])
def test_a_new_export_takes_its_names_from_the_same_column(run, nicknames):
    def export_with(names):
        rows = zip(["Ada Li", "Ben Wu", "Cy Oz", "Di Ng"], names, strict=True)
        Path("p.csv").write_text("identifier,name\n" + "\n".join(map(",".join, rows)))
        return "p.csv"

    run("draw", export_with(nicknames), "-o", "d.json")
    before = roster.load("d.json").people
    amend(run, export_with(["Ada", "Ben", "Cy", "Di" * (not nicknames[-1])]), "--accept", "people")
    assert roster.load("d.json").people == (before[:3] if nicknames[-1] else before)


@pytest.mark.parametrize(
    ("export", "is_kept"),
    [(b"Name,Email\nAda,a@x.org\nBen,\n", False), (b"Name\nAda\nBen\n", True)],
)
def test_an_address_goes_with_its_cell_but_not_with_its_column(export, is_kept):
    first = roster.draw(roster.read_people(io.BytesIO(b"Name,Email\nAda,a@x.org\nBen,b@x.org\n")))
    later = first.amend(people=io.BytesIO(export))
    if is_kept:
        assert "  Ben <b@x.org>" in later.mail("a@x.org", dry_run=True).notes
    else:
        assert "no usable e-mail address for Ben" in later.mail("a@x.org", dry_run=True).notes[0]
