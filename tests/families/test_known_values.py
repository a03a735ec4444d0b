"""Published values, outside libraries, and statistics at sizes that brute force cannot reach."""

import math
import random
import sys
from fractions import Fraction

import more_itertools
import numpy as np
import pandas as pd
import pytest
import sympy
from permuta import Av, Basis, Perm

import permsmith
from permsmith import (
    Derangements,
    Hossas,
    Infeasible,
    Involutions,
    Pairings,
    Permutations,
    SingleCycles,
)
from permsmith._kernels import sampling
from tests.families.frequencies import assert_mean
from tests.sizes import slow


def digits(array):
    return "".join(map(str, array))


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (Permutations, (720, "051423", 24, "301245", "102453")),
        (Derangements, (265, "253401", 11, "301254", "103254")),
        (SingleCycles, (120, "504132", 6, "301452", "123450")),
        (Hossas, (132, "531024", 4, "301245", "102435")),
    ],
)
def test_the_table_at_six(make, expected):
    family, given = make(6), [3, 0, -1, -1, -1, -1]
    assert expected == (
        family.count(),
        digits(family.unrank(100)),
        family.count(given),
        digits(family.complete(given)),
        digits(family.repair([1, 0, 2, 4, 5, 3])),
    )


def test_hossas_of_four():
    expected = "1234 2134 1324 3124 3214 1243 2143 1423 1432 4123 4213 4132 4312 4321"
    assert " ".join(digits(p + 1) for p in Hossas(4)) == expected


@pytest.mark.parametrize("family", [Derangements(1), SingleCycles(0)])
def test_empty_families(family):
    for operation in family.first, family.last, family.sample:
        with pytest.raises(Infeasible, match="no members"):
            operation()


def test_derangements_match_more_itertools():
    listed = np.concatenate(list(Derangements(9).batches()))
    assert np.array_equal(listed, list(more_itertools.derangements(range(9))))


def test_permutation_ranks_match_more_itertools():
    p = Permutations(700).sample(rng=1)
    assert Permutations(700).rank(p) == more_itertools.permutation_index(p.tolist(), range(700))


def test_hossas_match_permuta():
    avoiders = Av(Basis(Perm((1, 2, 0)))).of_length(9)
    assert sorted(tuple(p.tolist()) for p in Hossas(9)) == sorted(map(tuple, avoiders))


@pytest.mark.parametrize("n", [*range(8, 40), 171, 900])
def test_counts_match_sympy(n):
    assert Derangements(n).count() == sympy.subfactorial(n)
    assert Hossas(n).count() == sympy.catalan(n)


@pytest.mark.parametrize("pins", [1, 2, 50, 149, 150])
def test_pinned_derangements_match_inclusion_and_exclusion(pins):
    n = 300
    given = [n - 1 - i if i < pins else -1 for i in range(n)]
    m, k = n - pins, n - 2 * pins
    expected = sum((-1) ** j * math.comb(k, j) * math.factorial(m - j) for j in range(k + 1))
    assert Derangements(n).count(given) == expected


def test_derangements_of_a_million_match_the_recurrence_modulo_a_prime():
    prime, expected = 2**61 - 1, 1
    for n in range(1, 10**6 + 1):
        expected = (n * expected + (-1) ** n) % prime
    assert Derangements(10**6).count() % prime == expected


@pytest.mark.parametrize(
    "family",
    [
        *(make(20_000) for make in (Permutations, SingleCycles, Derangements, Hossas)),
        *slow(Permutations(10**6), SingleCycles(10**6), Hossas(10**5)),
    ],
)
def test_large_round_trips(family):
    limit = sys.get_int_max_str_digits()
    p = family.sample(rng=3)
    assert np.array_equal(family.unrank(family.rank(p) + 1), family.next(p))
    assert sys.get_int_max_str_digits() == limit


def test_the_generator_is_sfc64():
    oracle = np.random.SFC64(random.Random(1).getrandbits(64))
    state = oracle.state["state"]["state"].copy()
    drawn = [sampling.below(state, 2**31) for _ in range(100)]
    assert drawn == (oracle.random_raw(100) >> 33).tolist()


def test_bounded_draws_reject_the_biased_products():
    # Without rejection, multiples of 3 would come half the time.
    state = np.random.SFC64(1).state["state"]["state"].copy()
    share = np.mean([sampling.below(state, 3 * 2**30) % 3 == 0 for _ in range(20_000)])
    assert share == pytest.approx(1 / 3, abs=0.015)


def test_a_seed_gives_the_same_sample_everywhere():
    drawn = [digits(make(9).sample(rng=7)) for make in (Permutations, Derangements, SingleCycles)]
    assert [*drawn, digits(Hossas(9).sample(rng=7))] == [
        "584607123",
        "468271053",
        "854162703",
        "061542387",
    ]


def cycle_counts(rows):
    """Count each row's cycles, by the positions that are the lowest on theirs."""
    lowest = np.broadcast_to(np.arange(rows.shape[1]), rows.shape)
    for _ in range(rows.shape[1].bit_length()):
        lowest = np.minimum(lowest, np.take_along_axis(lowest, rows, 1))
        rows = np.take_along_axis(rows, rows, 1)
    return (lowest == np.arange(rows.shape[1])).sum(1)


def test_mean_number_of_cycles():
    n, size = 400, 10_000
    assert_mean(cycle_counts(Permutations(n).sample(size, rng=1)), sympy.harmonic(n))
    # Each possible cycle of length k lies in as many derangements as the rest has.
    containing = (math.perm(n, k) // k * int(sympy.subfactorial(n - k)) for k in range(2, n + 1))
    expected = Fraction(sum(containing), int(sympy.subfactorial(n)))
    assert_mean(cycle_counts(Derangements(n).sample(size, rng=1)), expected)


def test_mean_excedances_of_a_single_cycle():
    rows = SingleCycles(400).sample(10_000, rng=1)
    assert (cycle_counts(rows) == 1).all()
    assert_mean((rows > np.arange(400)).sum(1), 200)


@pytest.mark.parametrize("n", [31, 32, 300])
def test_rises_and_peak_of_a_hossa(n):
    rows = Hossas(n).sample(20_000, rng=1)
    rises = (np.diff(rows) > 0).sum(1)
    assert_mean(rises, (n - 1) / 2)  # The Narayana distribution.
    assert_mean((rises - (n - 1) / 2) ** 2, (n * n - 1) / (8 * n - 4))
    for position in 0, -1:
        assert_mean(rows[:, position] == n - 1, (n + 1) / (4 * n - 2))


MOVES = np.arange(6) - np.arange(6)[:, None]


@pytest.mark.parametrize(
    ("name", "parameter", "expected"),
    [
        ("LabelDerangements", list("aabbcc"), (80, "245031", 20, "240513")),
        ("BlockPermutations", list("aaabbb"), (36, "021453", 12, "120345")),
        ("MultisetPermutations", [0, 0, 1, 1, 2, 2], (90, "011022", 30, "010122")),
        ("MultisetDerangements", [0, 0, 1, 1, 2, 2], (10, "220011", 5, "120201")),
        ("Restricted", abs(MOVES) <= 2, (73, "013524", 18, "120345")),
        ("Restricted", MOVES % 6 > 1, (80, "240513", 20, "230514")),
        ("Involutions", 6, (76, "015432", 10, "210345")),
        ("Pairings", 6, (15, "421503", 3, "230154")),
    ],
)
def test_the_table_with_one_pin(name, parameter, expected):
    family, given = getattr(permsmith, name)(parameter), [-1, -1, 0, -1, -1, -1]
    found = family.count(), digits(family.unrank(9)), family.count(given)
    assert (*found, digits(family.complete(given))) == expected


def test_involutions_match_sympy():
    from sympy.utilities.iterables import generate_involutions

    assert list(Involutions(8).tuples()) == list(generate_involutions(8))
    assert Pairings(500).count() == sympy.factorial2(499)
    by_swaps = (math.comb(500, 2 * k) * sympy.factorial2(2 * k - 1) for k in range(251))
    assert Involutions(500).count() == sum(by_swaps)


def test_fixed_points_of_an_involution_and_spans_of_a_pairing():
    n = 400
    counts = [Involutions(n - k).count() for k in range(3)]
    fixed = (Involutions(n).sample(20_000, rng=1) == np.arange(n)).sum(1)
    assert_mean(fixed, Fraction(n * counts[1], counts[0]))
    assert_mean(fixed * (fixed - 1), Fraction(n * (n - 1) * counts[2], counts[0]))
    assert_mean(abs(Pairings(n).sample(5000, rng=1) - np.arange(n)).mean(1), Fraction(n + 1, 3))


def test_many_rows_without_replacement():
    family = Derangements(8)
    for size in 2000, 10_000:
        ranks = family.rank_rows(family.sample(size, rng=1, replace=False))
        assert len(set(ranks.tolist())) == size
        assert_mean(ranks[:1000], Fraction(family.count() - 1, 2))
    with pytest.raises(Infeasible, match="from 39,916,800 members"):
        Permutations(11).sample(4 * 10**7, replace=False)


def test_rows_from_an_iterator_or_from_pandas():
    family = Derangements(4)
    assert family.rank_rows(family.tuples()).tolist() == list(range(9))
    assert family.contains_rows(pd.DataFrame(list(family.tuples())).convert_dtypes()).all()
