"""`permsmith shuffle`, against brute force written from the rules' definitions."""

import io
import math
import random
from collections import Counter
from itertools import groupby, pairwise, permutations
from pathlib import Path

import openpyxl
import pytest
from scipy.stats import chisquare

from permsmith.cli import main

TRIALS = "word,colour\nsun,red\nsun,blue\nsea,red\nsea,blue\nsky,red\nsky,\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsysbinary):
    """Run the command in this process, on a file t.csv. Return its output and its messages."""
    monkeypatch.chdir(tmp_path)

    def run(content, *words, status=0):
        Path("t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        ended = main(["shuffle", "t.csv", *map(str, words)])
        out, err = capsysbinary.readouterr()
        assert ended == status, err.decode()
        return out.decode(errors="surrogateescape"), err.decode()

    return run


def runs(labels, only=None):
    return [len(list(run)) for label, run in groupby(labels) if label and only in (None, label)]


def gaps(labels):
    return [
        j - i - 1 for j, b in enumerate(labels) for i, a in enumerate(labels[:j]) if a == b != ""
    ]


def blocks(labels):
    return {tuple(sorted(labels[start : start + 3])) for start in (0, 3)}


DEFINITIONS = {
    "--max-run 1 x": lambda x, y: max(runs(x)) <= 1,
    "--max-run 2 Y": lambda x, y: max(runs(y)) <= 2,
    "--max-run 1 x=a": lambda x, y: max(runs(x, "a")) <= 1,
    "--min-gap 2 1": lambda x, y: min(gaps(x), default=2) >= 2,
    "--together y": lambda x, y: len(runs(y)) == len(set(y)),
    "--together 1=A": lambda x, y: len(runs(x, "a")) == 1,
    "--not-next x a b": lambda x, y: ("a", "b") not in pairwise(x),
    "--not-next x a b --not-next 1 b a": lambda x, y: {"a", "b"} not in map(set, pairwise(x)),
    "--before x b a": lambda x, y: "b" not in x[x.index("a") :],
    "--balanced 3 y": lambda x, y: len(blocks(y)) == 1,
}


@pytest.mark.parametrize("seed", range(40))
def test_counts_lists_and_checks_agree_with_brute_force(run, seed):
    rng = random.Random(seed)
    x = ["a", "b", *rng.choices(["a", "b", "c", ""], k=4)]
    rows = list(zip(x, rng.sample("ppppqq", 6), strict=True))
    chosen = rng.sample(list(DEFINITIONS), rng.randint(1, 2))
    kept = rng.sample([1, 2, -1], rng.randint(0, 1))

    def obeys(order):
        stays = all(order[row - (row > 0)] == rows[row - (row > 0)] for row in kept)
        return stays and all(DEFINITIONS[rule](*zip(*order, strict=True)) for rule in chosen)

    def saved(order):
        return "x,y\n" + "".join(f"{a},{b}\n" for a, b in order)

    valid = {saved(order) for order in filter(obeys, permutations(rows))}
    words = ["--header", *" ".join(chosen).split(), *(f"--keep={row}" for row in kept)]
    assert run(saved(rows), *words, "--count")[0] == f"{len(valid)}\n"
    run(saved(rows), *words, "--check", status=0 if obeys(rows) else 1)
    run(saved(rows), *words, "--lists", len(valid) + 1, "-o", "lists", "--seed", 1, status=1)
    assert not Path("lists").exists()
    if valid:
        run(saved(rows), *words, "--lists", len(valid), "-o", "lists", "--seed", 1)
        assert sorted(path.read_text() for path in Path("lists").iterdir()) == sorted(valid)


def test_mississippi(run):
    assert run("\n".join("MISSISSIPPI"), "--no-header", "--max-run", 1, 1, "--count")[0] == "2016\n"


def test_cyclic(run):
    rows = "".join(f"{label},{i}\n" for i, label in enumerate("aaabbc"))
    assert run(rows, "--no-header", "--max-run", 1, 1, "--cyclic", "--count")[0] == "72\n"


def test_a_count_of_many_digits(run):
    out = run("\n".join(map(str, range(2000))), "--no-header", "--count")[0]
    assert len(out) == 5737 and out.startswith("331627")


def test_tables_with_equal_rows_are_equally_likely(run):
    words = "--no-header", "--max-run", 2, 1, "--keep", 1
    counts = Counter(run("a\na\na\nb\nb\n", *words, "--seed", f"P{i}")[0] for i in range(200))
    assert len(counts) == 5 and chisquare(list(counts.values())).pvalue > 1e-3


def test_a_seed_is_any_text(run):
    rows = "\n".join(map(str, range(30)))
    first, again, other = (
        run(rows, "--seed", seed)[0] for seed in ("Zoë 1", "Zoe\u0308 1", "Zoë 2")
    )
    assert first == again != other


def test_the_summary(run):
    assert run(TRIALS, "--max-run", 1, "COLOUR")[1].splitlines() == [
        "Read 6 rows from t.csv.",
        "The header is row 1, 'word,colour', and stays on top.",
        "Labels in column 'colour': red (3), blue (2), blank (1).",
        "The order is uniform: every valid order was equally likely.",
    ]


def test_chains_of_prerequisites_are_drawn_uniformly(run):
    pairs = [(f"q{q}", f"q{q + 1}") for q in range(20) if q % 4 < 3]
    words = [word for pair in pairs for word in ("--before", 1, *pair)]
    rows = "".join(f"q{q}\n" for q in range(35))
    out, err = run(rows, "--no-header", *words)
    assert "is uniform" in err
    assert all(out.split().index(a) < out.split().index(b) for a, b in pairs)
    assert run(rows, "--no-header", *words, "--count")[0] == f"{math.factorial(35) // 24**5}\n"


def test_the_chain_is_named(run):
    rows = "".join(f"w{i % 48},{i}\n" for i in range(192))
    words = "--no-header", "--min-gap", 20, 1
    out, err = run(rows, *words, "--seed", 1)
    assert "not proved uniform" in err and min(gaps([r.split(",")[0] for r in out.split()])) >= 20


@pytest.mark.slow
def test_exact_refuses_the_chain(run):
    rows = "".join(f"w{i % 48},{i}\n" for i in range(192))
    out, err = run(rows, "--no-header", "--min-gap", 20, 1, "--exact", status=3)
    assert not out and "--exact" in err and "192 rows" in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_titles_cells_separator_and_encoding_stay(run, encoding):
    top = ["Étude 1;", ";", "Wort;Art"]
    rows = ["+;fix", "-1;Zahl", "007;Zahl", '"a;\nb";Wort', "=1+1;Wort", "Grüße ;fix"]
    content = "\r\n".join([*top, *rows[:3], ";", *rows[3:]]).encode(encoding)
    run(content, "--max-run", 1, "art", "-o", "out.csv")
    lines = Path("out.csv").read_bytes().decode(encoding).split("\r\n")
    assert lines[:3] == top and sorted(lines[3:]) == sorted([*rows, ""])


def test_a_comma_in_a_plain_list_is_part_of_the_item(run):
    bands = "Earth, Wind & Fire\nEarth, Sea & Sky\nQueen\nQueen\n,\nMuse\n"
    # Of the 360 different orders, 120 have the two equal rows together.
    assert run(bands, "--no-header", "--max-run", 1, 1, "--count")[0] == "240\n"
    assert run(f"band\n{bands}", "--max-run", 1, "band", "--count")[0] == "240\n"


def test_a_check_names_the_rows_as_the_file_numbers_them(run):
    table = "Title\nword,colour\nsun,red\n\nsea,blue\nsky,blue\n"
    out, err = run(table, "--max-run", 1, "colour", "--max-run", 1, "word", "--check", status=1)
    assert not out and "--max-run 1 colour is broken in rows 5 and 6 of the file" in err


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("--max-run 1 x", "rows 2 and 3 of the file"),
        ("--min-gap 1000000000000 x", "rows 2 and 3 of the file"),
        ("--not-next x a a", "rows 2 and 3 of the file"),
    ],
)
def test_a_check_of_a_rule_that_no_order_obeys(run, rule, message):
    assert message in run("x\na\na\na\nb\n", *rule.split(), "--check", status=1)[1]


def test_lists_are_padded_and_written_whole_or_not_at_all(run):
    Path("out").mkdir()
    Path("out/07.csv").write_text("mine")
    assert "07.csv already exists" in run(TRIALS, "--lists", 12, "-o", "out", status=2)[1]
    assert [path.name for path in Path("out").iterdir()] == ["07.csv"]
    run(TRIALS, "--lists", 12, "-o", "out", "--force")
    assert sorted(p.name for p in Path("out").iterdir()) == [f"{k:02}.csv" for k in range(1, 13)]
    assert "11.csv and 12.csv" in run(TRIALS, "--lists", 10, "-o", "out", "--force", status=2)[1]


def test_workbooks(run):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Trials")
    for row in [["Title"], [], ["code", "kind"], ["007", 1], [7, 1], [0.5, 2], ["-Inf", 2]]:
        sheet.append(row)
    sheet.row_dimensions[4].hidden = True
    book.save(file := io.BytesIO())
    words = "--max-run", 1, "kind=1", "--keep", -1, "-o", "out.xlsx"
    assert "Row 4 ('007, 1') is hidden" in run(file.getvalue(), *words, status=2)[1]
    run(file.getvalue(), *words, "--accept", "rows")
    rows = list(openpyxl.load_workbook("out.xlsx")["Trials"].values)
    assert rows[:3] == [("Title", None), (None, None), ("code", "kind")]
    assert rows[4::2] == [(0.5, 2), ("-Inf", 2)] and set(rows[3::2]) == {("007", 1), (7, 1)}
    assert (
        "also an input"
        in run(file.getvalue(), "-o", "t.csv", "--sheet=trials", "--force", status=2)[1]
    )


def test_a_text_file_is_replaced_by_its_shuffle_only_with_force(run):
    run(TRIALS, "-o", "t.csv", status=2)
    run(TRIALS, "-o", "t.csv", "--force", "--together", "colour")
    run(Path("t.csv").read_bytes(), "--together", "colour", "--check")


def test_standard_input(cli):
    assert cli("shuffle", "--no-header", "--before", 1, "b", "a", stdin="a\nb").stdout == "b\na\n"


@pytest.mark.parametrize(
    ("content", "words", "status", "message"),
    [
        (TRIALS, "--max-run 2 color", 2, "no column 'color'; did you mean 'colour'?"),
        (f"Title\n{TRIALS}", "--max-run 2 color=red", 2, "did you mean 'colour'?"),
        (TRIALS, "--max-run 2 colour=rde", 2, "no label 'rde'; did you mean 'red'?"),
        (TRIALS, "--not-next word sun ski", 2, "no label 'ski'; did you mean 'sky'?"),
        (TRIALS, "--balanced 2 colour=red", 2, "without a value"),
        (TRIALS, "--max-run 2 3", 2, "a number from 1 to 2"),
        (TRIALS, "--max-run 2 word --no-header", 2, "a number from 1 to 2"),
        (TRIALS, "--max-run colour 2", 2, "the number comes first"),
        (TRIALS, "--max-run 0 colour", 2, "from 1 up"),
        (TRIALS, "--keep 0", 2, "is not a row"),
        (TRIALS, "--keep -7", 2, "only 6 rows below the header"),
        (TRIALS, "--lists 2", 2, "give a directory with -o"),
        (TRIALS, "--lists 1000000 -o out", 2, "the limit for this table is 100,000"),
        (TRIALS, "--count -o out", 2, "leave out -o"),
        (TRIALS, "--count --check", 2, "not allowed with"),
        (TRIALS, "-o out.xls", 2, "only as .xlsx"),
        (TRIALS, "--seed=", 2, "--seed is empty"),
        (TRIALS, "--max-run 1 word --keep 1 --keep 2", 1, "rows 2 and 3 of the file"),
        (TRIALS, "--before word sea sun --keep 1", 1, "with the rows of --keep"),
        ("x\na\na\na\nb\n", "--max-run 1 x", 1, "--max-run 1 x"),
        ("a,a\n1,2\n", "--together a", 2, "give 1 or 2 instead"),
        ("a,b\n1,2,3\n", "--together b", 2, "row 2: 3 cells under 2 headings"),
        ("", "", 2, "no rows to shuffle"),
        ("word\n", "--header", 2, "give --no-header"),
        ('[{"a": 1},\n{"a": 2}]', "", 2, "is JSON"),
    ],
)
def test_refusals(run, content, words, status, message):
    out, err = run(content, *words.split(), status=status)
    assert message in err and not out and not Path("out").exists()
