import itertools
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from permuta import Perm
from scipy.stats import kendalltau
from sympy.combinatorics import Permutation

from permsmith import Avoiders, InvalidInput, Undecided, stats
from tests import definitions

ON_ROWS = stats.cycle_count, stats.inversions, lambda p: stats.contains_pattern(p, "21")


def patterns(k):
    return ["".join(digits) for digits in itertools.permutations("123456789"[:k])]


def test_it_is_an_attribute_that_loads_on_first_use():
    code = "import sys, permsmith; assert 'numpy' not in sys.modules; permsmith.stats.cycles([0])"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("n", [0, 1, 2, 5, 8, 64, 257])
def test_against_sympy(n):
    rng = random.Random(n)
    rows = [rng.sample(range(n), n) for _ in range(30)]
    theirs = list(map(Permutation, rows))
    for p, their in zip(rows, theirs, strict=True):
        assert stats.cycles(p) == list(map(tuple, their.full_cyclic_form))
        assert (stats.cycle_count(p), stats.inversions(p)) == (their.cycles, their.inversions())
    assert stats.cycle_count(rows).tolist() == [their.cycles for their in theirs]
    assert stats.inversions(rows).tolist() == [their.inversions() for their in theirs]


@pytest.mark.parametrize("n", [63, 65, 1023, 1024, 16383, 16384, 16385, 270_000])
def test_inversions_at_each_height_of_the_tree(n):
    rows = np.random.default_rng(n).permuted(np.tile(np.arange(n), (2, 1)), axis=1)
    expected = [round((1 - kendalltau(range(n), p).statistic) * n * (n - 1) / 4) for p in rows]
    assert stats.inversions(rows).tolist() == expected


def test_inversions_past_32_bits():
    assert stats.inversions(np.arange(10**5)[::-1]) == 10**5 * (10**5 - 1) // 2


@pytest.mark.parametrize("n", [0, 1, 3, 6])
def test_short_patterns_by_brute_force(n):
    rows = list(itertools.permutations(range(n)))
    for pattern in itertools.chain.from_iterable(map(patterns, range(1, 5))):
        expected = [definitions.contains(p, pattern) for p in rows]
        assert stats.contains_pattern(rows, pattern).tolist() == expected, pattern
        assert [stats.contains_pattern(p, pattern) for p in rows[::7]] == expected[::7], pattern


@pytest.mark.parametrize(("k", "n"), [(5, 10), (6, 14), (7, 18), (8, 22), (9, 27)])
def test_long_patterns_against_permuta(k, n):
    rng, answers = random.Random(k), set()
    rows = [rng.sample(range(n), n) for _ in range(12)]
    for pattern in ("".join(rng.sample("123456789"[:k], k)) for _ in range(15)):
        expected = [Perm(p).contains(Perm.to_standard(pattern)) for p in rows]
        assert stats.contains_pattern(rows, pattern).tolist() == expected, pattern
        assert [stats.contains_pattern(p, pattern) for p in rows] == expected, pattern
        answers.update(expected)
    assert answers == {False, True}


@pytest.mark.parametrize("n", [33, 49, 300, 700])
def test_a_lone_occurrence_is_found_however_it_is_spread(n):
    rng = random.Random(n)
    spreads = [range(n - 4, n), (0, 1, 2, n - 1), *(rng.sample(range(n), 4) for _ in range(9))]
    for places in map(sorted, spreads):
        p = np.arange(n)
        p[places] = np.array(places)[[1, 3, 0, 2]]
        assert stats.contains_pattern(p, "2413")


def test_long_permutations():
    n, rng = 10**5, random.Random(1)
    p = np.random.default_rng(1).permutation(n)
    for k in range(1, 10):
        assert stats.contains_pattern(p, "".join(rng.sample("123456789"[:k], k))) is True
    for pattern in definitions.PATTERNS:
        avoider = Avoiders(n, pattern).sample(rng=1)
        assert stats.contains_pattern(avoider, pattern) is False
        assert stats.contains_pattern(avoider, f"4{pattern}5") is False
    three_falls = np.argsort(np.arange(n) % 3, kind="stable").argsort()[::-1]
    assert stats.contains_pattern(three_falls, "1234") is False
    assert stats.contains_pattern(three_falls, "21345") is False


def test_a_search_past_its_budget_is_undecided(monkeypatch):
    # Sums and skew sums hold every short pattern, but never 2413.
    separable = np.arange(1024) ^ 0b0101010101
    assert not stats.contains_pattern(separable[:256] - 256, "2413")
    monkeypatch.setattr(stats, "MAX_STEPS", 10**5)
    with pytest.raises(Undecided, match="the permutation passed its budget"):
        stats.contains_pattern(separable, "2413")
    shuffled = np.random.default_rng(1).permuted(np.tile(separable, (300, 1)), axis=1)
    assert stats.contains_pattern(shuffled, "2413").all()
    with pytest.raises(Undecided, match="row 300 "):
        stats.contains_pattern([*shuffled, separable], "2413")


def test_forms_of_input_and_result():
    p = np.array([2, 0, 1], np.int32)
    for form in p, p.tolist(), bytes([2, 0, 1]), p.astype(">u8"), pd.Series(p, index=[7, 8, 9]):
        assert stats.cycles(form) == [(0, 2, 1)]
        assert [(type(f(form)), f(form)) for f in ON_ROWS] == [(int, 1), (int, 2), (bool, True)]
    assert stats.inversions(iter([1, 0])) == 1
    for rows in p[None], [p], (range(2, -1, -1),), pd.DataFrame([p]), np.empty((0, 3), int):
        assert [f(rows).dtype for f in ON_ROWS] == [np.int64, np.int64, bool]
        assert {f(rows).shape for f in ON_ROWS} == {(len(rows),)}
    assert p.tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("p", "message"),
    [
        ([1, 2, 3], "look 1-based"),
        ([0, 0], "both hold 0"),
        ([-1, 0], "outside"),
        ([0.0, 1.0], "not an integer"),
        ("01", "not str"),
        ([[0, 1], [1, 1]], "row 1 is not a permutation: positions 0 and 1 both hold 1"),
        ([[0, 1], [2**32, 1]], "row 1 is not a permutation"),
        ([[0, 1], [0]], "equally long"),
        (np.zeros((2, 2, 2), int), "2-D"),
    ],
)
def test_what_is_no_permutation(p, message):
    for statistic in ON_ROWS:
        with pytest.raises(InvalidInput, match=message):
            statistic(p)
    with pytest.raises(InvalidInput):
        stats.cycles(p)


@pytest.mark.parametrize("pattern", ["", "0231", "13", "11", "1 2", "1234567891", 132, [0, 1], "١"])
def test_what_is_no_pattern(pattern):
    with pytest.raises(InvalidInput, match="such as '1342'"):
        stats.contains_pattern([0, 1], pattern)
