"""Families with parameters, on the command line."""

import numpy as np
import pytest

from permsmith import InvalidInput, Restricted
from permsmith.cli.families.parameters import PARAMETERS, _examples
from permsmith.families.registry import FAMILIES

BOARD = [[1, 1, 0], [0, 1, 1], [1, 0, 1]]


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
