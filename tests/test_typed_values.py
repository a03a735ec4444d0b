"""Values as people type them, and as other libraries hold them."""

import ctypes
import io
import itertools
from collections import deque
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from sympy.combinatorics import Permutation

from permsmith import Derangements, InvalidInput, Permutations, solve_gifts
from permsmith._core import integer_text, iterables
from permsmith.cli.families.text import Numbering


@pytest.fixture(params=[2, 3, 1 << 16])
def any_chunks(request):
    with mock.patch.object(integer_text, "_CHUNK", request.param):
        yield


def counted(text, typed=True):
    return integer_text.read_counted(io.BytesIO(text.encode()), typed=typed).tolist()


def rows(text, several=True):
    return (Numbering(1).read([text], allow_open=True, several=several).rows + 1).tolist()


@pytest.mark.parametrize(
    "text",
    ["(1,4,2,3)", "[1, 4, 2, 3]\r\n", "[1 4\n 2 3]", " {1,4,2,3};", "( 1; 4; 2; 3 )", "(1,4,2,3,)"],
)
def test_one_pair_of_brackets(any_chunks, text):
    assert counted(text) == counted(f"4\n{text}") == counted(f"4{text}") == [1, 4, 2, 3]
    assert rows(text) == rows(text, several=False) == [[1, 4, 2, 3]]
    with pytest.raises(InvalidInput, match="not a whole number"):
        counted(f"4\n{text}", typed=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(1 4 2 3)", "may be cycle notation"),
        ("(1423)", "may be cycle notation"),
        ("(1 4)(2 3)", "may be cycle notation"),
        ("(1,4)(2,3)", "only some .*cycle notation"),
        ("1 4 [2, 3]", "only some"),
        ("[1, 4, 2] 3", "only some"),
        ("[[1, 4, 2, 3]]", "'\\[' is inside '\\['"),
        ("[1, 4, 2, 3", "never closed"),
        ("1, 4, 2, 3]", "no opening bracket"),
        ("[1, 4, 2, 3)", "closed by '\\)'; expected '\\]'"),
        ("[]", "no values between"),
        ("[1, 4, 2, x]", "value 4 is 'x',"),
        ("1423", "1423 is read as one number"),
        ("[1423]", "1423 is read as one number"),
    ],
)
def test_other_notations_get_a_hint(any_chunks, text, message):
    for read in rows, lambda text: counted(f"4\n{text}"):
        with pytest.raises(InvalidInput, match=message):
            read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[3, 1, 2, 4]", "3, may be n or a value"),
        ("[1, x]", "value 2 is 'x'"),
        ("[1, 2] [3]", "only some"),
        ("5 [1, 4, 2, 3]", "n is 5 but the input ends after 4 values$"),
        ("231", "231 is read as one number"),
        ("123456789", "123456789 is read as one number"),
        ("99", "ends after 0 values$"),
    ],
)
def test_n_is_never_guessed(any_chunks, text, message):
    with pytest.raises(InvalidInput, match=message):
        counted(text)


def test_brackets_say_where_rows_end(any_chunks):
    assert rows("(2,1)\r\n[1, _]\n\n2 1\n") == [[2, 1], [1, 0], [2, 1]]
    assert rows("[1, 2]\n[3, 4]") == [[1, 2], [3, 4]]
    assert rows("[2 1\n 2 1]") == [[2, 1, 2, 1]]
    assert rows("\n".join(map(str, range(12, 0, -1)))) == [list(range(12, 0, -1))]
    with pytest.raises(InvalidInput, match="row 2 has 1 value but row 1 has 2"):
        rows("[1, 2]\n[3]")
    with pytest.raises(InvalidInput, match="2 rows but only one"):
        rows("[1, 2]\n[3, 4]", several=False)
    with pytest.raises(InvalidInput, match="231 is read as one number"):
        rows("231\n312\n")


def test_commands(cli, tmp_path):
    assert cli("solve", "hossa", stdin="4\n(1,4,2,3)\n").stdout == "1 4 3 2\n"
    assert cli("hossas", "next", "[1,", "4,", "2,", "3]").stdout == "1 4 3 2\n"
    for words in ["1", "4", "2", "3"], ["(1,4,2,3)"], ["231"]:
        done = cli("solve", "hossa", *words, cwd=tmp_path)
        assert done.returncode == 2
        assert "| permsmith solve hossa" in done.stderr
    (tmp_path / "231").write_text("2 1 2")
    assert cli("solve", "hossa", "231", cwd=tmp_path).stdout == "2 1\n"
    (tmp_path / "in").write_text("2\n[1, 2]\n")
    assert cli("judge", "check-input", "hossa", tmp_path / "in").returncode != 0
    assert cli("judge", "check-answer", "hossa", tmp_path / "in", "-", stdin="2 1").returncode == 3
    assert (
        cli("judge", "check-answer", "hossa", tmp_path / "231", "-", stdin="[2 1]").returncode == 2
    )


@pytest.mark.parametrize(
    "hold",
    [
        iter,
        deque,
        lambda values: map(int, map(str, values)),
        lambda values: dict(enumerate(values)).values(),
        lambda values: memoryview(np.array(values, ">i4")),
        lambda values: memoryview(np.array(values, ">u8").repeat(2))[::2],
        lambda values: (ctypes.c_int16 * 3)(*values),
        lambda values: memoryview((ctypes.c_int16 * 3)(*values)),
        lambda values: pd.Series(values, index=[7, 5, 6], dtype="Int64"),
        Permutation,
    ],
)
def test_any_ordered_iterable(hold):
    assert hold([1, 2, 0]) in Derangements(3)
    assert hold([2, 1, 0]) not in Derangements(3)
    assert Permutations(3).rank(hold([1, 2, 0])) == 3
    assert solve_gifts(hold([2, 0, 1])) == [2, 3, 1]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({1, 0}, "no positions"),
        ({1: 0, 0: 1}, "no positions"),
        ({1: 0, 0: 1}.keys(), "no positions"),
        (memoryview(np.array([1, 0], ">f8")), "holds 1.0, which is not an integer"),
        (memoryview(np.array([1, 0], object)), "format 'O'"),
        ([1, pd.NA], "position 1 holds <NA>, a missing value"),
        (pd.Series([1, None], dtype="Int64"), "position 1 holds <NA>, a missing value"),
        (pd.Series([1, None]), "position 1 holds nan, a missing value"),
    ],
)
def test_what_is_no_row_of_integers(values, message):
    assert values not in Derangements(2)
    with pytest.raises(InvalidInput, match=message):
        Derangements(2).rank(values)


def test_a_missing_value_is_an_open_position():
    for given in [2, pd.NA, None], pd.Series([2, None, None], dtype="Int8"):
        assert Derangements(3).complete(given).tolist() == [2, 0, 1]


def test_a_long_iterator_is_read_whole_and_its_faults_are_placed():
    assert Permutations(50_000).violation(iter(range(50_000))) is None
    with pytest.raises(InvalidInput, match=r"position 40000 holds 0\.5"):
        Permutations(50_000).rank(itertools.chain(range(40_000), [0.5]))
    assert "expected 2 values but got 3" in str(Permutations(2).violation(iter(range(3))))


def test_an_endless_iterator_is_refused():
    assert itertools.count() not in Permutations(3)
    with pytest.raises(InvalidInput, match="expected 3 values but got over"):
        Permutations(3).violation(itertools.count())
    with (
        mock.patch.object(iterables, "MAX_UNSIZED", 10**5),
        pytest.raises(InvalidInput, match="over 100,000 values"),
    ):
        solve_gifts(itertools.repeat(0))
