"""Avoiders, and pins anywhere for hossas, beyond what the conformance suite reaches."""

import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
import sympy
from permuta import Av, Basis, Perm
from scipy.stats import chisquare

from permsmith import Avoiders, Hossas, Infeasible, InvalidInput, Undecided
from permsmith.families.patterns import _FORESEEN, OCCURRENCE
from permsmith.families.pin_forest import _CROWDED
from tests import definitions
from tests.definitions import PATTERNS

STACKED = "132", "213", "231", "312"


def pinned(n, pins):
    given = np.full(n, -1)
    given[list(pins)] = list(pins.values())
    return given


def thinned(p, share, seed=1):
    return np.where(np.random.default_rng(seed).random(len(p)) < share, p, -1)


def agrees(rows, given):
    return ((rows == given) | (given < 0)).all(axis=-1)


def assert_fits(seen, weights):
    """Chi-square against exact weights, with neighbouring outcomes pooled until they are common."""
    total, size = sum(weights), len(seen)
    counts = np.bincount(seen, minlength=len(weights))
    assert not any(count for count, weight in zip(counts, weights, strict=True) if not weight)
    pools = [10 * before // total for before in itertools.accumulate(weights, initial=0)][:-1]
    pools = np.minimum(pools, max(p for p, w in zip(pools, weights, strict=True) if w))
    expected = np.bincount(pools, [size * weight / total for weight in weights])
    used = expected > 0
    assert used.sum() > 1
    assert chisquare(np.bincount(pools, counts)[used], expected[used]).pvalue > 1e-5


@pytest.mark.parametrize(
    ("family", "ninth", "count", "completed"),
    [
        (Avoiders(6, "132"), [2, 1, 3, 4, 0, 5], 14, [1, 2, 0, 3, 4, 5]),
        (Avoiders(6, "231"), [0, 1, 5, 2, 3, 4], 28, [2, 1, 0, 3, 4, 5]),
        (Hossas(6), [3, 0, 1, 2, 4, 5], 28, [2, 1, 0, 3, 4, 5]),
    ],
    ids=str,
)
def test_known_values(family, ninth, count, completed):
    given = pinned(6, {2: 0})
    assert (family.count(), family.unrank(9).tolist()) == (132, ninth)
    assert (family.count(given), family.complete(given).tolist()) == (count, completed)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_against_permuta_and_sympy(pattern):
    theirs = sorted(map(tuple, Av(Basis(Perm.to_standard(pattern))).of_length(9)))
    family = Avoiders(9, pattern)
    assert list(family.tuples()) == theirs
    assert family.rank_rows(theirs).tolist() == list(range(len(theirs)))
    assert list(map(tuple, family.unrank_rows(range(len(theirs))).tolist())) == theirs
    assert Perm(Avoiders(60, pattern).sample(rng=1).tolist()).avoids(Perm.to_standard(pattern))
    assert Avoiders(500, pattern).count() == sympy.catalan(500)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_long_members(pattern):
    for n in 35, 36, 700:
        family = Avoiders(n, pattern)
        rank = random.Random(n).randrange(1, family.count() - 1)
        before, p, after = (family.unrank(r).tolist() for r in (rank - 1, rank, rank + 1))
        assert before < p < after
        assert (family.previous(p).tolist(), family.next(p).tolist()) == (before, after)
        assert family.rank(p) == family._rank(np.array(p, np.int32)) == rank
        # The members that begin alike are neighbours, and the smallest comes first.
        beginning = np.where(np.arange(n) < n // 3, p, -1)
        start = family.rank(family.complete(beginning))
        ranks = start - 1, start, *(start + family.count(beginning) - i for i in (1, 0))
        edges = np.array([family.unrank(r) for r in ranks])
        assert agrees(edges, beginning).tolist() == [False, True, True, False]


@pytest.mark.parametrize("pattern", STACKED)
def test_pins_against_the_whole_list(pattern):
    n, rng = 11, random.Random(1)
    family = Avoiders(n, pattern)
    everything = next(family.batches(family.count()))
    for _ in range(150):
        places = rng.sample(range(n), rng.randint(1, 5))
        source = rng.choice(everything) if rng.random() < 0.6 else rng.sample(range(n), n)
        given = pinned(n, {place: source[place] for place in places})
        expected = everything[agrees(everything, given)]
        assert family.count(given) == len(expected), given
        if len(expected):
            assert np.array_equal(family.complete(given), expected[0]), given


@pytest.mark.parametrize("pattern", STACKED)
def test_the_pins_that_are_blamed_clash_by_themselves(pattern):
    family, possible = Avoiders(6, pattern), definitions.completions("Avoiders", 6, pattern)
    rng, sizes = random.Random(1), Counter()
    for _ in range(1500):
        given = tuple(v if rng.random() < 0.5 else -1 for v in rng.sample(range(6), 6))
        if given not in possible:
            with pytest.raises(Infeasible, match=pattern) as caught:
                family.complete(given)
            flaw = caught.value.args[0]
            blamed = {place: given[place] for place in flaw.positions}
            assert tuple(blamed.values()) == flaw.values[: len(blamed)]
            if flaw.kind is _FORESEEN:  # In a beginning, with an unused value.
                assert flaw.values[2] not in given
                assert definitions.contains(flaw.values, pattern)
            else:
                assert tuple(pinned(6, blamed)) not in possible, (given, flaw)
            sizes[flaw.kind, len(blamed)] += 1
    assert {(_CROWDED, 2), (_CROWDED, 3), (OCCURRENCE, 3)} <= set(sizes)


@pytest.mark.parametrize(
    ("family", "given", "message"),
    [
        (
            Hossas(4),
            [1, -1, 2, 0],
            "positions 1, 3 and 4 hold 2, 3 and 1, which is the pattern 231",
        ),
        (Hossas(4), [1, -1, 1, -1], "positions 1 and 3 both hold 2"),
        (
            Hossas(5),
            [-1, 3, 4, -1, -1],
            "positions 2 and 3 hold 4 and 5, so to avoid 231 no entry after them may be below "
            "both; then the entries given at positions 2, 3 leave too little room for the other "
            "values",
        ),
        (
            Avoiders(4, "123"),
            [0, 1, -1, -1],
            "positions 1 and 2 hold 1 and 2, so the unused 4 would follow them in the pattern 123",
        ),
    ],
)
def test_reasons_can_count_from_one(family, given, message):
    with pytest.raises(Infeasible) as caught:
        family.complete(given)
    assert caught.value.args[0].describe(1) == message


@pytest.mark.parametrize("pattern", STACKED)
def test_draws_with_pins_are_uniform_where_gaps_float(pattern):
    """At this size a gap can begin and end above its floor."""
    family = Avoiders(12, pattern)
    given = pinned(12, {3: 3, 8: 8} if pattern in ("231", "312") else {3: 8, 8: 3})
    ranks = family.rank_rows(rows := family.sample(20 * family.count(given), given=given, rng=1))
    assert agrees(rows, given).all()
    seen = Counter(ranks.tolist())
    assert len(seen) == family.count(given) > 1000
    assert chisquare(list(seen.values())).pvalue > 1e-5


@pytest.mark.parametrize("pattern", STACKED)
def test_one_more_pin_splits_the_count_and_the_draws(pattern):
    n = 200
    family = Avoiders(n, pattern)
    p = family.sample(rng=2)
    given = pinned(n, {place: p[place] for place in (20, 60, 75, 130, 131, 190)})
    rows = family.sample(3000, given=given, rng=3)
    assert agrees(rows, given).all()
    assert family.contains_rows(rows).all()
    for place in 40, 100:
        weights = [family.count(np.where(np.arange(n) == place, v, given)) for v in range(n)]
        assert sum(weights) == family.count(given)
        assert_fits(rows[:, place], weights)


def test_a_pinned_maximum_splits_a_hossa_in_two():
    n, peak = 400, 150
    given = pinned(n, {peak: n - 1})
    catalan = [math.comb(2 * k, k) // (k + 1) for k in range(n)]
    assert Hossas(n).count(given) == catalan[peak] * catalan[n - 1 - peak]
    firsts = Hossas(n).sample(4000, given=given, rng=1)[:, 0]
    assert_fits(firsts, [catalan[v] * catalan[peak - 1 - v] for v in range(peak)])


@pytest.mark.parametrize("pattern", ["123", "321", "312"])
def test_the_next_entry_after_a_long_beginning(pattern):
    n, known = 300, 100
    family = Avoiders(n, pattern)
    given = np.where(np.arange(n) < known, family.sample(rng=1), -1)
    weights = [family.count(np.where(np.arange(n) == known, v, given)) for v in range(n)]
    assert sum(weights) == family.count(given)
    assert_fits(family.sample(3000, given=given, rng=2)[:, known], weights)


@pytest.mark.parametrize("pattern", STACKED)
def test_many_pins_on_a_long_member(pattern):
    family = Avoiders(20_000, pattern)
    p = family.sample(rng=1)
    given = thinned(p, 0.3)
    members = np.array([family.complete(given), family.sample(given=given, rng=1)])
    assert family.contains_rows(members).all()
    assert agrees(members, given).all()
    assert members[0].tolist() < min(members[1].tolist(), p.tolist())


def test_work_past_the_budget_is_refused_and_the_rest_goes_on():
    n = 10**6
    family, given = Hossas(n), pinned(n, {n // 2: n // 2})
    for operation in family.count, lambda pins: family.sample(given=pins):
        with pytest.raises(Undecided, match=r"too long\. You can still complete"):
            operation(given)
    assert np.array_equal(family.complete(given), np.arange(n))
    assert family.count(pinned(n, {1: n - 2, 2: n - 1})) == 0
    # Where the pins leave no depth in doubt, a draw needs no count.
    p = family.sample(rng=1)
    ending = np.where(np.arange(n) < n // 2, -1, p)
    drawn = family.sample(given=ending, rng=1)
    assert drawn in family
    assert agrees(drawn, ending)


@pytest.mark.parametrize("pattern", ["1234", "12", "122", "012", "", 231, (1, 2, 0), None, ["231"]])
def test_an_unknown_pattern(pattern):
    with pytest.raises(InvalidInput, match=r"the pattern is .* one of '123', '132'"):
        Avoiders(5, pattern)
