"""`permsmith.shuffle` on the user's own items."""

from collections import Counter, namedtuple
from dataclasses import dataclass
from itertools import pairwise, permutations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from permsmith import Derangements, Infeasible, InvalidInput, latin_square, shuffle
from permsmith.rules import max_run, min_gap, satisfying
from tests.families.frequencies import assert_uniform
from tests.rules import definitions

Pair = namedtuple("Pair", "word colour")


@dataclass
class Trial:
    word: int
    colour: str


@dataclass(slots=True)
class SlimTrial:
    word: int
    colour: str


class Song:
    def __init__(self, word, colour):
        self._colour = colour

    @property
    def colour(self):
        return self._colour


COLOURS = list("rrrgg")


@pytest.mark.parametrize("kind", [list, tuple, "".join, np.array, pd.Series, pd.Index])
def test_the_same_kind_comes_back(kind):
    items = kind(COLOURS)
    shuffled = shuffle(items, max_run(1))
    assert (type(shuffled), list(shuffled), list(items)) == (type(items), list("rgrgr"), COLOURS)


@pytest.mark.parametrize("items", [[], "", np.empty((0, 2)), ["a"]])
def test_hardly_any_items(items):
    assert len(shuffle(items, max_run(1))) == len(items)


def test_a_data_frame_keeps_its_rows_whole():
    trials = pd.DataFrame(
        {"colour": list("rgb") * 20, "word": np.arange(60) % 10}, range(60, 0, -1)
    )
    shuffled = shuffle(trials, max_run(2, "colour"), min_gap(2, "word"), rng=17)
    pd.testing.assert_frame_equal(shuffled.sort_index(), trials.sort_index())
    assert definitions.max_run(list(shuffled.colour), 2)
    assert definitions.min_gap(list(shuffled.word), 2)
    assert shuffled.equals(shuffle(trials, max_run(2, "colour"), min_gap(2, "word"), rng=17))


@pytest.mark.parametrize(
    ("make", "column"),
    [
        (lambda word, colour: {"word": word, "colour": colour}, "colour"),
        (Pair, "colour"),
        (Trial, "colour"),
        (SlimTrial, "colour"),
        (Song, "colour"),
        (lambda word, colour: [word, colour], 1),
    ],
)
def test_labels_inside_the_items(make, column):
    items = [make(*pair) for pair in enumerate(COLOURS)]
    shuffled = shuffle(items, max_run(1, column))
    assert [COLOURS[items.index(item)] for item in shuffled] == list("rgrgr")


def test_columns_and_rows_of_arrays():
    table = np.array([[0, 7], [1, 7], [2, 8]])
    assert shuffle(table, max_run(1, 1))[1].tolist() == [2, 8]
    assert shuffle(table[:, 1:], max_run(1))[1].tolist() == [8]
    assert shuffle(np.rec.fromarrays(table.T, names="a,b"), max_run(1, "b")).a[1] == 2


def test_a_dict_without_the_key_is_free():
    assert len(shuffle([{"a": 1}, {}, {}, {}], max_run(1, "a"))) == 4


def test_frequencies():
    rng = np.random.default_rng(0)
    drawn = [tuple(shuffle("aabb", max_run(1, only="a"), rng=rng)) for _ in range(200)]
    assert_uniform(drawn, [tuple("abab"), tuple("abba"), tuple("baba")])


def test_families_and_tests_see_the_numbers_of_the_items():
    assert shuffle("abc", Derangements(3), satisfying(lambda rows: rows[:, 0] == 2)) == "cab"


@pytest.mark.parametrize(
    ("items", "rule", "message"),
    [
        ({1, 2}, max_run(1), "not set"),
        ({"a": 1}, max_run(1), "not dict"),
        (iter([1]), max_run(1), "not list_iterator"),
        (np.int64(3), max_run(1), "not int64"),
        (range(10**30), max_run(1), "at most 10,000,000"),
        (range(10**9), max_run(1), "at most 10,000,000"),
        ([{"a": 1}], max_run(1), "name of a column"),
        ([{"colour": 1}], max_run(1, "color"), "no column 'color'; did you mean 'colour'"),
        (pd.DataFrame({"Word": [1]}), max_run(1, "word"), "did you mean 'Word'"),
        (["go", "stop"], max_run(1, "go"), "no column 'go'; there are no columns"),
        (["go", "stop"], max_run(1, only=["stp"]), "did you mean 'stop'"),
        (pd.DataFrame({"a": [1]}), max_run(1), "needs the name of a column"),
        (pl.DataFrame({"a": [1]}), max_run(1), "needs the name of a column"),
        (pl.LazyFrame({"a": [1]}), max_run(1, "a"), "not LazyFrame"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), max_run(1, "a"), "the same name"),
        ([Song(1, 2)], max_run(1, "color"), "did you mean 'colour'"),
        ([1, 2], 17, "a rule must come from"),
    ],
)
def test_bad_input(items, rule, message):
    with pytest.raises(InvalidInput, match=message):
        shuffle(items, rule)


def test_the_rule_is_named_as_it_was_written():
    with pytest.raises(Infeasible, match=r"^max_run\(1, 'a'\) cannot be met: 2 of 2 are 1"):
        shuffle([{"a": 1}, {"a": 1}], max_run(1, "a"))


def test_rows_with_a_missing_cell_can_be_equal():
    rows = np.array([[1, float("nan")], [1, float("nan")], [2, float("nan")]])
    for seed in range(10):
        assert np.asarray(shuffle(rows, max_run(1), rng=seed))[:, 0].tolist() == [1, 2, 1]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_tables_of_three_libraries_with_missing_labels(kind):
    table = kind({"n": range(5), "colour": ["r", "r", "r", None, None]})
    shuffled = shuffle(table, max_run(1, "colour"))
    assert type(shuffled) is type(table) and set(np.array(shuffled["n"])[::2]) == {0, 1, 2}
    column = shuffle(table["colour"], max_run(1))
    assert type(column) is type(table["colour"]) and set(np.array(column)[::2]) == {"r"}


def test_a_series_of_labels_is_matched_by_its_index():
    frame = pd.DataFrame({"kind": list("ababa")})
    rule = max_run(1, frame.kind.sort_values())
    for seed in range(5):
        assert "".join(shuffle(frame, rule, rng=seed).kind) == "ababa"
        assert "".join(shuffle(frame.kind[::-1], rule, rng=seed)) == "ababa"
        assert "".join(shuffle(frame[2:], rule, rng=seed).kind) == "aba"
    for items in list("ababa"), pl.Series(list("ababa")), frame.set_axis(range(1, 6)):
        with pytest.raises(InvalidInput, match="to_numpy"):
            shuffle(items, rule)


@pytest.mark.parametrize("n", range(1, 10))
def test_a_latin_square_balances_places_and_neighbours(n):
    rows = latin_square(n, rng=n).tolist()
    times = 2 if n % 2 and n > 1 else 1
    assert all(sorted(row) == list(range(n)) for row in rows)
    assert all(sorted(place) == sorted(list(range(n)) * times) for place in zip(*rows, strict=True))
    steps = Counter(step for row in rows for step in pairwise(row))
    assert steps == dict.fromkeys(permutations(range(n), 2), times)


def test_any_row_of_a_latin_square_is_uniform():
    rng = np.random.default_rng(0)
    drawn = [tuple(latin_square(4, rng)[1].tolist()) for _ in range(1200)]
    assert_uniform(drawn, list(permutations(range(4))))


@pytest.mark.parametrize("n", [0, -1, 2.5, "3", 10**9])
def test_a_latin_square_of_no_size(n):
    with pytest.raises(InvalidInput, match=r"^n (is|must)"):
        latin_square(n)


def test_bytes_are_one_label():
    assert shuffle([b"go", b"go", b"no"], max_run(1, only=b"go")) == [b"go", b"no", b"go"]


@pytest.mark.parametrize(
    "answer", [[pd.NA], [None], [[True, False]], ["yes"], np.ma.array([True], mask=True)]
)
def test_a_test_must_answer_for_each_row(answer):
    with pytest.raises(InvalidInput, match="True or False"):
        Derangements(2).where(satisfying(lambda rows: answer)).count()
