"""The families of labels and multisets, beyond what the conformance suite reaches."""

import math
import pickle
import random
from fractions import Fraction

import more_itertools
import numpy as np
import pandas as pd
import pytest
from sympy.functions.combinatorial.numbers import nD, nP
from sympy.utilities.iterables import multiset_derangements, multiset_permutations

from permsmith import (
    BlockPermutations,
    Derangements,
    Infeasible,
    InvalidInput,
    LabelDerangements,
    MultisetDerangements,
    MultisetPermutations,
    Undecided,
)
from permsmith.engine import methods
from permsmith.engine.arrays import generator_state
from permsmith.engine.classes import rook_counts, samplers
from permsmith.families import classes
from permsmith.rules import crossed
from tests.definitions import completions
from tests.families.frequencies import assert_mean, assert_uniform


def of_sizes(*sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


@pytest.mark.parametrize("sizes", [(3, 3, 2, 1), (2, 2, 2, 2, 1), (4, 4, 1), (4, 2, 2, 1), (5, 1)])
def test_multisets_match_sympy_and_more_itertools(sizes):
    values = (of_sizes(*sizes) * 700_000_000 % 2**31).tolist()
    rearranged = list(MultisetPermutations(values).tuples())
    assert rearranged == list(map(tuple, multiset_permutations(values)))
    assert rearranged == list(more_itertools.distinct_permutations(values))
    deranged = sorted(map(tuple, multiset_derangements(values)))
    assert list(MultisetDerangements(values).tuples()) == deranged


@pytest.mark.parametrize("sizes", [(13,) * 4, (4,) * 13, (20, 19, 2), (9, 8, 7, 1, 1, 1), (30, 30)])
def test_counts_match_sympy(sizes):
    values = of_sizes(*sizes)
    assert MultisetPermutations(values).count() == nP(values.tolist(), len(values))
    assert MultisetDerangements(values).count() == nD(m=list(sizes))
    orders = math.prod(map(math.factorial, sizes))
    assert LabelDerangements(values).count() == nD(m=list(sizes)) * orders
    assert BlockPermutations(values).count() == orders


def test_labels_that_all_differ_give_the_derangements():
    labelled, plain = LabelDerangements(range(120)), Derangements(120)
    p = plain.sample(rng=1)
    assert (labelled.count(), labelled.rank(p)) == (plain.count(), plain.rank(p))
    assert np.array_equal(labelled.next(p), plain.next(p))


@pytest.mark.parametrize("labels", ["aabbc", "aabbcc", "aaabbcd", "abcabca", "aabcdef", "aaabbbc"])
@pytest.mark.parametrize(
    "in_table", [0, 1, 2, 3], ids=lambda k: f"table-of-{k}" if k else "Huber-Law"
)
def test_each_method_of_drawing_is_uniform(monkeypatch, labels, in_table):
    def large_classes(positions, values):
        largest = np.argsort(-positions * values)[:in_table]
        return largest[(positions + values)[largest] > 0] if in_table else None

    monkeypatch.setattr(samplers, "_FEW_TO_SHUFFLE", -1)
    monkeypatch.setattr(samplers, "large_classes", large_classes)
    agreeing = completions("LabelDerangements", tuple(labels))
    roomy = [given for given, members in agreeing.items() if len(members) > 3]
    for given in [(-1,) * len(labels), *random.Random(1).sample(roomy, 12)]:
        rows = LabelDerangements(list(labels)).sample(60 * len(agreeing[given]), given=given, rng=1)
        assert_uniform(rows, agreeing[given], given)


@pytest.mark.parametrize("m", [1000, 100_000])
def test_pins_that_leave_a_few_values_little_room(m):
    """Four free b's must all go to the six c's, which a plain shuffle hardly ever does."""
    labels = of_sizes(m, m, 6)
    family, given = LabelDerangements(labels), [*range(m + 4, 2 * m + 4), *[None] * (m + 6)]
    rows = family.sample(3, given=given, rng=1)
    assert family.contains_rows(rows).all()
    assert (rows[:, :m] == given[:m]).all()


@pytest.mark.parametrize("seed", range(30))
def test_clashes_foretell_the_share_of_shuffles_that_are_members(seed):
    rng = np.random.default_rng(seed)
    positions, values = rng.multinomial(300, rng.dirichlet([0.3] * 6, 2))
    if (positions + values).max() < 300:
        count = rook_counts.count(positions, values, np.ones(1, int))
        foretold = samplers._clashes(positions, values).sum()
        assert math.lgamma(301) - math.log(count) <= 1.2 * foretold


@pytest.mark.parametrize("few_clashes", [-1, math.inf])
@pytest.mark.parametrize("sizes", [(40, 40, 40), (10,) * 12])
def test_every_rejection_loop_gives_up(monkeypatch, few_clashes, sizes):
    monkeypatch.setattr(samplers, "_FEW_TO_SHUFFLE", few_clashes)
    monkeypatch.setattr(methods, "_OVERRUN", 0)
    monkeypatch.setattr(methods, "MAX_STEPS", 0)
    monkeypatch.setattr(methods, "_CHUNK", 1)
    # No table is ever kept.
    monkeypatch.setattr(
        samplers._ContingencyTables,
        "_log_weight",
        lambda _, rows: -999.0 * (rows.sum(-1) >= 0) * (rows.ndim > 1),
    )
    # A loop gives up at its first empty batch, and so many rows are sure to meet one.
    with pytest.raises(Undecided, match="would take too long"):
        LabelDerangements(of_sizes(*sizes)).sample(5000, rng=1)


@pytest.mark.parametrize("seed", range(20))
def test_no_proposal_is_kept_with_more_than_certainty(monkeypatch, seed):
    """A probability over 1 would be a bias too small for a test of frequencies."""
    chances = []

    def record(start, *_):
        sampler = start(generator_state(seed))
        chances.extend(sampler.propose() for _ in range(300))
        return 0

    for module, name, value in [
        (methods, "expected_steps", record),
        (classes, "MAX_SURE_STEPS", 1),
        (samplers, "_FEW_TO_SHUFFLE", -1),
        (samplers, "large_classes", lambda *_: None),
    ]:
        monkeypatch.setattr(module, name, value)
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 30, rng.integers(3, 12))
    labels = of_sizes(rng.integers(sizes.max(), sizes.sum() - 1), *sizes)
    family = LabelDerangements(labels)
    family.sample(given=np.where(np.arange(len(labels)) % 97 < seed % 2, family.last(), -1))
    assert 0 < max(chances) <= 1


@pytest.mark.parametrize(
    ("sizes", "pinned"),
    [
        ((100, 80, 60), 0),
        ((119, 70, 30, 20, 1), 0),
        ((90, 40, 40, 40, *[2] * 20), 0.3),
        ((4,) * 60, 0),
        ((130, 100, 15, *[1] * 55), 0.2),
        ((70, 70, 70, 70), 0),
    ],
)
def test_exact_chances_where_rejection_is_hopeless(sizes, pinned):
    """Counts give the chance that a position of one class takes a value of another."""
    labels, rng = of_sizes(*sizes), np.random.default_rng(1)
    family = LabelDerangements(labels)
    given = np.where(rng.random(family.n) < pinned, family.sample(rng=rng), -1)
    rows, total = family.sample(1500, given=given, rng=rng), family.count(given)
    for giver, taker in (1, 2), (2, 0), (0, 1):
        places = np.flatnonzero((labels == giver) & (given < 0))
        values = np.setdiff1d(np.flatnonzero(labels == taker), given)
        one_more = given.copy()
        one_more[places[0]] = values[0]
        chance = Fraction(family.count(one_more), total)
        assert_mean((labels[rows[:, places]] == taker).sum(1), len(places) * len(values) * chance)
        assert_mean(
            np.isin(rows[:, places], values[::2]).sum(1), len(places) * len(values[::2]) * chance
        )


def test_exact_means_of_blocks_and_multisets():
    labels = np.arange(300) % 7
    assert_mean((BlockPermutations(labels).sample(4000, rng=1) == np.arange(300)).sum(1), 7)
    kept = (MultisetPermutations(labels).sample(4000, rng=1) == labels).sum(1)
    assert_mean(kept, Fraction(int((np.bincount(labels) ** 2).sum()), 300))


def test_labels_in_any_container():
    words = ["x", "x", "y", "z", "y"]
    forms = [
        tuple(words),
        np.array(words),
        pd.Series(words, range(9, 4, -1)),
        pd.Categorical(words),
    ]
    for form in forms:
        assert LabelDerangements(form) == LabelDerangements(words)
    others = [[7, 7, 1, 3, 1], [-1.5, -1.5, 0, 2**70, 0.0], [(1, 2), (1, 2), None, b"", None]]
    others += [np.array([7, 7, 1, 3, 1], kind) for kind in ("u1", ">i8", "f4", "M8[ns]")]
    expected = LabelDerangements(words).sample(5, rng=1)
    for form in others:
        family = pickle.loads(pickle.dumps(LabelDerangements(form)))
        assert family == LabelDerangements(form)
        assert np.array_equal(family.sample(5, rng=1), expected)


def test_parameters_are_copied():
    values = np.array([1, 1, 2, 2], np.int32)
    families = [make(values) for make in (LabelDerangements, MultisetDerangements)]
    values[:] = 0
    assert [family.count() for family in families] == [4, 1]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, 2, float("nan")], "label 2 is missing"),
        (np.array([1, np.nan]), "label 1 is missing"),
        (np.ma.array([1, 2], mask=[0, 1]), "label 1 is missing"),
        (np.array([0, "NaT"], "M8[s]"), "label 1 is missing"),
        (pd.Series(["a", None], dtype="string"), "label 1 is missing"),
        (pd.Series([1, None]), "label 1 is missing"),
        ([("a", float("nan"))], "label 0 is missing"),
        (["a", ["b"]], r"holds \['b'\], which cannot be a label"),
        (np.zeros((2, 2)), "flat"),
        (pd.DataFrame({"a": [1]}), "flat"),
        ("aabb", "not str"),
        ({1, 2}, "not set"),
        (4, "not int"),
        (range(10**30), "too long"),
        (np.broadcast_to(0, 10**12), "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("make", [LabelDerangements, BlockPermutations])
def test_bad_labels(make, labels, message):
    with pytest.raises(InvalidInput, match=message):
        make(labels)


@pytest.mark.parametrize("values", [[1, -1], [2**31], [1.5], ["a"], [[1]], range(10**12), 3])
@pytest.mark.parametrize("make", [MultisetPermutations, MultisetDerangements])
def test_bad_multisets(make, values):
    with pytest.raises(InvalidInput):
        make(values)


def test_reasons():
    with pytest.raises(Infeasible, match=r"'a' must leave 3 open .* \(0, 2, 3\).* only 2 values"):
        LabelDerangements(list("abaac")).sample()
    with pytest.raises(
        Infeasible, match=r"'a' must leave 2 open positions \(0, 1\).* only 1 value "
    ):
        LabelDerangements(list("aabc")).complete([None, None, 3, None])
    with pytest.raises(Infeasible, match=r"7 must leave 2 open positions \(0, 1\)"):
        MultisetDerangements([7, 7, 9]).first()
    assert "whose label is 'b'" in str(BlockPermutations(["a", "b"]).violation([1, 0]))
    assert "8, which is not in the multiset" in str(MultisetPermutations([7, 9]).violation([8, 9]))
    assert MultisetPermutations([7, 7, 9]).violation([7, 7, 7]).positions == (0, 1, 2)


def test_work_past_the_budget_is_refused():
    family = LabelDerangements(np.arange(10**5) % 10)
    with pytest.raises(Undecided, match=r"You can still .* draw samples"):
        family.count()
    with pytest.raises(InvalidInput, match="up to n = 300"):
        family.rank(family.first())
    assert len(np.unique(family.sample(3, rng=1, replace=False), axis=0)) == 3
    assert MultisetDerangements(np.arange(10**5) % 2).count() == 1


def test_ranks_on_words_for_long_multisets():
    family = MultisetPermutations([0] * 2000 + [1, 1, 2])
    ranks = [0, 12345678, family.count() - 1]
    rows = family.unrank_rows(ranks)
    assert family.rank_rows(rows).tolist() == ranks
    assert [family._rank(row) for row in rows.astype(np.int32)] == ranks


def test_a_family_takes_crossed_labels():
    labels = crossed(list("aaaabb"), list("xxyyxx"))
    assert LabelDerangements(labels) == LabelDerangements(
        list(zip("aaaabb", "xxyyxx", strict=True))
    )
    with pytest.raises(InvalidInput, match="label 1 is missing"):
        LabelDerangements(crossed(["a", None], ["x", "y"]))
