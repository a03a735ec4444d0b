"""Families with parameters, on the command line."""

import re
import shlex

import numpy as np
import pytest

from permsmith import InvalidInput, Restricted
from permsmith.cli import main
from permsmith.cli.families.parameters import PARAMETERS
from permsmith.cli.families.parser import _examples
from permsmith.families.registry import FAMILIES

BOARD = [[1, 1, 0], [0, 1, 1], [1, 0, 1]]


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "matrix.txt").write_text("1 1 1 0\n1 1 1 1\n1 1 1 1\n0 1 1 1\n")
    return lambda command: (main(shlex.split(command)), *capfd.readouterr())


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("label-derangements count --labels a,a,b,b,c,c", "80"),
        ("label-derangements --labels a,a,b,b,c,c unrank 9 --zero-based", "2 4 5 0 3 1"),
        ("block-permutations complete _ _ 1 _ _ _ --labels 'a a a b b b'", "2 3 1 4 5 6"),
        ("multiset-permutations list --values 1,1,2", "1 1 2\n1 2 1\n2 1 1"),
        ("multiset-permutations count --values 0,0,1,1,2,2 --given _ _ 0 _ _ _", "30"),
        ("multiset-derangements first --values 0,2147483647", "2147483647 0"),
        ("multiset-derangements rank --values [9,9,70,500] 500 70 9 9", "1"),
        ("restricted last --allowed matrix.txt", "3 4 1 2"),
        ("avoiders unrank 6 9 --pattern 132 --zero-based", "2 1 3 4 0 5"),
        ("pairings list 4", "2 1 4 3\n3 4 1 2\n4 3 2 1"),
    ],
)
def test_operations(run, command, expected):
    assert run(command) == (0, expected + "\n", "")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("label-derangements count", 2, "--labels is required"),
        ("label-derangements sample --labels a,b,a", 1, r"'a' must leave 2 open .* \(1, 3\)"),
        ("label-derangements check --labels a,b 2 3 1", 1, "expected 2 values but got 3"),
        ("label-derangements count --labels a,,b", 2, "label 2 is empty"),
        ("label-derangements count --labels \xa0", 2, "there are no labels"),
        ("label-derangements count --labels matrix.txt", 2, "write @matrix.txt"),
        ("label-derangements count --labels @missing", 2, "missing: No such file"),
        ("multiset-derangements check --values 5,7 5 7", 1, "position 1 holds 5, as it did"),
        ("multiset-permutations count --values 1,2147483648", 2, "position 2 holds 2147483648"),
        ("multiset-permutations count --values a,b", 2, "not a whole number"),
        ("restricted complete --allowed matrix.txt 4 _ _ _", 1, "position 1 holds 4"),
        ("restricted list --allowed matrix.txt -o matrix.txt --force", 2, "matrix.txt"),
        ("pairings first 5", 1, "odd number"),
        ("derangements sample 3 --size 3 --no-replace", 1, "3 different rows from 2 members"),
        ("avoiders count 5 --pattern 1342", 2, "1342"),
    ],
)
def test_messages(run, command, status, message):
    found, output, error = run(command)
    assert (found, output) == (status, "")
    assert re.search(message, error), error


@pytest.mark.parametrize("entry", FAMILIES, ids=lambda entry: entry.command)
def test_the_examples_in_help_run(run, entry):
    for example in _examples(entry).values():
        status, _, error = run(example.removeprefix("permsmith "))
        assert status == 0 or "this is the" in error, (example, error)


def test_rows_of_a_multiset_on_standard_input(cli):
    done = cli("multiset-permutations", "rank", "--values", "7,7,9", stdin="9 7 7\n7 9 7\n")
    assert done.stdout == "2\n1\n"


@pytest.mark.parametrize(
    "data",
    [
        b"New York\nOslo\nNew York\nOslo\n\n",
        b'\xef\xbb\xbfNew York\r\n"Oslo"\r\nNew York,\r\n Oslo',
        b"New York; Oslo; New York; Oslo\n",
        "New York\tOslo\tNew York\tOslo".encode("utf-16"),
    ],
)
def test_label_files(tmp_path, data):
    (tmp_path / "labels").write_bytes(data)
    assert PARAMETERS["labels"].read(f"@{tmp_path / 'labels'}") == ["New York", "Oslo"] * 2


def test_a_table_or_a_heading_in_a_label_file_is_pointed_out(run, tmp_path):
    (tmp_path / "table").write_text("1,a\n2,b\n")
    assert "line 1 has several cells" in run("block-permutations count --labels @table")[2]
    (tmp_path / "column").write_text("label\na\na\nb\nb\n")
    status, output, error = run("block-permutations count --labels @column")
    assert (status, output) == (2, "")
    assert "[header] Line 1, 'label', may be a header" in error
    assert run("block-permutations count --labels @column --accept header")[:2] == (0, "4\n")


def test_matrix_files(tmp_path):
    np.save(tmp_path / "a.npy", BOARD)
    np.savetxt(tmp_path / "b", BOARD, header="a comment")
    (tmp_path / "c").write_text("110\r\n011\r\n101\r\n\r\n", "utf-16")
    (tmp_path / "d").write_text("TRUE;TRUE;FALSE\nFALSE;TRUE;TRUE\nTRUE;FALSE;TRUE\n")
    (tmp_path / "e").write_text(str(np.array(BOARD)))
    for path in tmp_path.iterdir():
        assert Restricted(PARAMETERS["allowed"].read(str(path))) == Restricted(BOARD), path


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("m", b"1 1\n1\n", "line 2 has 1 value"),
        ("m", b"1 10\n1 1 1\n", "line 1 holds '10'"),
        ("m", b"a,b\n1,1\n1,1\n", "no headings"),
        ("m", b"1,,1\n1,1,\n", "line 1 has an empty cell"),
        ("m", b"1,1,#REF!\n1,1,#REF!\n", "line 1 holds '#REF!'"),
        ("m", b"\n", "is empty"),
        ("m", b"1" * 10_001, "limit is 10,000"),
        ("m", b"\x00\x01", "not text"),
        ("m.npy", b"1 1\n1 1\n", "not a .npy file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_matrix_files(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InvalidInput, match=message):
        PARAMETERS["allowed"].read(str(tmp_path / name))


@pytest.mark.parametrize(
    "word",
    ["[a],[a],[b]", "(a), (a), (b)", '"N Y" "N Y" "L A"', "['a', 'a', 'b']", '"(0, 1)" "(0, 1)" x'],
)
def test_labels_that_hold_brackets_or_spaces(word):
    first, second, third = PARAMETERS["labels"].read(word)
    assert first == second != third


def test_labels_cut_in_half_or_missing_are_pointed_out(run):
    for word in "[(0, 1), (0, 1)]", "['a' 'a'\n 'b' 'b']":
        with pytest.raises(InvalidInput, match="half a pair of brackets"):
            PARAMETERS["labels"].read(word)
    assert run("block-permutations count --labels a,a,NA,NA")[:2] == (2, "")
    assert run("block-permutations count --labels a,a,NA,NA --accept spelling")[:2] == (0, "4\n")
