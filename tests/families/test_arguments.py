"""Pins as a dict or a Series, and the type of results."""

import numpy as np
import pandas as pd
import pytest

from permsmith import Derangements, InvalidInput, MultisetPermutations, Permutations, stats
from permsmith.rules import max_run


def test_a_dict_pins_like_a_list():
    family = Derangements(6)
    assert family.count({0: 3, np.int64(1): 0, 5: None}) == 11
    assert family.complete({5: 0}).tolist() == [1, 2, 3, 4, 5, 0]
    assert set(family.sample(20, given={2: 4}, rng=0)[:, 2]) == {4}
    assert family.count({}) == 265
    assert MultisetPermutations([5, 5, 7]).complete({0: 7}).tolist() == [7, 5, 5]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({6: 0}, "a position in given is 6; it must be from 0 to 5"),
        ({-1: 0}, "a position in given is -1"),
        ({"a": 0}, "a position in given must be an integer, not str"),
        ({True: 0}, "not bool"),
        ({1: 6}, "position 1 holds 6"),
        ({1: "x"}, "position 1"),
    ],
)
def test_a_bad_dict(given, message):
    with pytest.raises(InvalidInput, match=message):
        Derangements(6).count(given)


def test_a_series_pins_by_its_index():
    family = Derangements(6)
    assert family.complete(pd.Series({5: 0, 1: 3})).tolist() == [1, 3, 4, 2, 5, 0]
    column = pd.Series([3, 0, None, None, None, None], dtype="Int64")
    for given in column, column.dropna(), column.dropna()[::-1]:
        assert family.count(given) == 11
    assert family.count(column[:0]) == 265


@pytest.mark.parametrize("index", [[1, 2, 3], [0, 0, 1], [-1, 0, 1], list("abc"), [0.0, 1.5, 2]])
def test_a_series_of_pins_needs_positions_as_its_index(index):
    with pytest.raises(InvalidInput, match="its index must name positions from 0 to 2"):
        Derangements(3).count(pd.Series([1, -1, -1], index))


def test_positions_in_another_order_are_refused():
    family, p = Derangements(3), pd.Series([1, 2, 0]).sort_values()
    names = ["__contains__", "violation", "count", "complete", "repair", "next", "rank"]
    for call in *(getattr(family, name) for name in names), stats.cycles, stats.inversions:
        with pytest.raises(InvalidInput, match=r"sort_index\(\).*to_numpy"):
            call(p)
    for call in family.contains_rows, family.rank_rows, stats.cycle_count:
        for rows in [p], pd.DataFrame([p]):
            with pytest.raises(InvalidInput, match="sort_index"):
                call(rows)
    assert (p.sort_index() in family, p.to_numpy() in family) == (True, False)
    assert pd.Series([1, 2, 0], list("cba")) in family


def test_a_product_of_results_does_not_overflow():
    p = Permutations(2000).sample(rng=1)
    assert p @ p == sum(i * i for i in range(2000))


@pytest.mark.parametrize(
    ("fits", "too_large"),
    [
        (Permutations(128), Permutations(129)),
        (MultisetPermutations([127] * 200), MultisetPermutations([0, 128])),
        (MultisetPermutations([1, 127]).where(max_run(1)), MultisetPermutations([1, 128]).where()),
    ],
)
def test_a_dtype_must_hold_the_entries(fits, too_large):
    assert fits.sample(dtype=np.int8).max() == next(fits.batches(dtype=np.int8)).max() == 127
    for call in too_large.sample, too_large.batches:
        with pytest.raises(InvalidInput, match="int8 holds values up to 127, but members hold 128"):
            call(dtype=np.int8)


@pytest.mark.parametrize("dtype", [float, bool, object, "m8[s]", "nonsense", None, 3])
def test_a_dtype_must_be_of_integers(dtype):
    for call in Permutations(2).sample, Permutations(2).batches:
        with pytest.raises(InvalidInput, match="dtype must be an integer type"):
            call(dtype=dtype)
