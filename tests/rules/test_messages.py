"""What users are told: broken rules, rules that cannot be met, and bad input."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from permsmith import (
    Derangements,
    Infeasible,
    InvalidInput,
    MultisetPermutations,
    Pairings,
    Permutations,
)
from permsmith.rules import (
    at,
    balanced,
    before,
    crossed,
    even_transitions,
    in_order,
    max_run,
    min_gap,
    not_next,
    satisfying,
    together,
    within,
)

P, L = Permutations(6), list("aaabbc")


@pytest.mark.parametrize(
    ("rule", "order", "positions", "words"),
    [
        (max_run(2, L), "501234", (1, 2, 3), "3 in a row have the label 'a'"),
        (max_run(2, L, cyclic=True), "035412", (4, 5, 0), "3 in a row have the label 'a'"),
        (min_gap(2, L, only="b"), "031425", (1, 3), "label 'b' have 1 place between them"),
        (min_gap(1, L, only="b", cyclic=True), "301254", (5, 0), "have 0 places between"),
        (not_next([("a", "b")], L), "012345", (2, 3), "'b' comes directly after 'a'"),
        (not_next([("c", "a")], L, cyclic=True), "012345", (5, 0), "'a' comes directly after 'c'"),
        (before([("b", "a")], L), "301245", (1, 4), "'a' comes before 'b'"),
        (together(L), "012354", (3, 4, 5), "another entry stands between two 'b'"),
        (balanced(2, list("xxxyyy")), "031245", (2, 3), "a block has 2 with the label 'x', not 1"),
        (balanced(4, L), "012534", (0, 1, 2), "a block has 3 with the label 'a', not 2"),
        (balanced(3, L), "345012", (0, 1), "a block has 2 with the label 'b', not 1"),
        (within(L), "013245", (2,), "the label 'b' stands in a place of the label 'a'"),
        (in_order(L), "012435", (3, 4), "with the label 'b', two are out of order"),
        (in_order(L, by=[1, 2, 2, 2, 1, 1]), "012345", (3, 4), "'b', 2 comes before 1"),
        (at([0, -1], L, only="b"), "301245", (4,), "the label 'b' may not stand there"),
        (even_transitions(list("xxxyyy")), "031425", (0, 2, 4), "by 'y' 3 times, not 1 or 2"),
        (Derangements(6), "102345", (2,), "it is a fixed point"),
        (max_run(1, list("aaaaab")), "012345", (0, 1), "2 in a row"),
    ],
)
def test_a_violation_names_its_places(rule, order, positions, words):
    violation = P.where(rule).violation(list(map(int, order)))
    assert violation.positions == positions
    assert words in str(violation)


@pytest.mark.parametrize(
    ("family", "message"),
    [
        (
            Permutations(120).where(max_run(1, ["go"] * 70 + ["stop"] * 50)),
            "max_run(1, ['go', 'go', 'go', ...]) cannot be met: "
            "70 of 120 are 'go', and with none adjacent at most 60 can be",
        ),
        (P.where(min_gap(2, L)), "3 of 6 are 'a'; with gaps of 2 they need 7 places"),
        (P.where(min_gap(10**30, L)), "3 of 6 are 'a'"),
        (P.where(not_next([("a", "a"), ("a", "b")], L)), "only 1 may come directly after one"),
        (P.where(before([("a", "b"), ("b", "a")], L)), "a circle: 'b' before 'a' before 'b'"),
        (P.where(at([0, -1], L, only="a")), "3 of 6 are 'a', but they have only 2 places"),
        (P.where(even_transitions([1] * 6, repeats=False)), "so that label follows itself"),
        (
            Permutations(120).where(
                within(["L3"] * 41 + ["L4"] * 79), max_run(1, [*range(72)] + ["c0"] * 48)
            ),
            "in the group 'L4', 48 of 79 are 'c0', and with none adjacent at most 40 can be",
        ),
        (P.where(together(L), max_run(2, L)), "in the group 'a', 3 of 3 are 'a', and with at most"),
        (P.where(max_run(1, L), before([("b", "a")], L)), "no order obeys max_run(1, ["),
        (Pairings(5).where(), "cannot be paired"),
        (P.where(MultisetPermutations([0, 0, 1, 2, 3, 4])), "other values"),
    ],
)
def test_rules_that_cannot_be_met(family, message):
    assert (family.count(), bool(family), list(family)) == (0, False, [])
    assert range(family.n) not in family
    assert family.violation(range(family.n))
    for operation in family.first, family.sample, lambda: family.sample(exact=False):
        with pytest.raises(Infeasible, match=re.escape(message)):
            operation()


def test_pins_that_break_a_rule_deep_inside_are_seen_at_once():
    family = Permutations(400).where(
        max_run(1, np.arange(400) % 7), min_gap(3, np.arange(400) % 50)
    )
    with pytest.raises(Infeasible, match="broken at positions 200, 201"):
        family.sample(given={200: 0, 201: 7})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: max_run(0), "k is 0"),
        (lambda: max_run(L), "k must be an integer"),
        (lambda: min_gap(-1), "k is -1"),
        (lambda: balanced(0), "size is 0"),
        (lambda: max_run(1, {"a", "b"}), "not set"),
        (lambda: max_run(1, dict.fromkeys(L)), "not dict"),
        (lambda: max_run(1, 2.5), "must be a list"),
        (lambda: max_run(1, np.zeros((6, 2))), "must be flat"),
        (lambda: max_run(1, pd.DataFrame({"a": L})), "must be flat"),
        (lambda: max_run(1, [[1], [2]]), r"holds \[1\], which cannot be a label"),
        (lambda: max_run(1, np.broadcast_to(0, 10**12)), "too long"),
        (lambda: max_run(1, cyclic="yes"), "cyclic must be True or False"),
        (lambda: not_next(("a", "b")), "pairs of labels.* holds 'a'"),
        (lambda: not_next(["ab"]), "pairs of labels"),
        (lambda: before([("a", "b", "c")]), "pairs of labels"),
        (lambda: before([{"a", "b"}]), "pairs of labels"),
        (lambda: satisfying(True), "must be a function"),
        (lambda: max_run(1, L[:5]), "has 5 labels, but needs 6"),
        (lambda: max_run(1, [*L, "c"]), "has 7 labels, but needs 6"),
        (lambda: max_run(1, "aaabbc"), "only shuffle can look up"),
        (lambda: together(["Stop"] * 6, only=["stop"]), "nothing has; did you mean 'Stop'"),
        (lambda: before([("a", "zz")], L), "'zz', which nothing has; the labels are 'a', 'b' and"),
        (lambda: not_next([("1", 2)]), "label '1', which nothing has; did you mean 1"),
        (lambda: max_run(1, [None] * 6, only=[None]), "missing label"),
        (lambda: at([6], L, only="a"), "is 6; it must be from -6 to 5"),
        (lambda: at(range(10**12), L, only="a"), "is 6; it must be from -6 to 5"),
        (lambda: at([0.5], L, only="a"), "a place must be an integer"),
        (lambda: at(3, L, only="a"), "places must be a list"),
        (lambda: at([0], L, only=None), "needs only"),
        (lambda: in_order(L, by=[1, "a", 1, 1, 1, 1]), "cannot be compared"),
        (lambda: in_order(L, by=[1, 2]), "has 2 labels, but needs 6"),
        (lambda: even_transitions([*L[:5], None]), "missing for 1 place"),
        (lambda: even_transitions(L, repeats=False), r"equally frequent.* a \(3\), b \(2\)"),
        (lambda: even_transitions(L, repeats="no"), "repeats must be True or False"),
        (lambda: max_run(1, crossed(L, L[:5])), "equally long, but have 5 and 6"),
        (lambda: max_run(1, crossed(L, "ink")), "'ink' names a column"),
        (lambda: max_run(1, crossed()), "crossed needs"),
        (lambda: max_run, "a rule must come from"),
        (lambda: Derangements(5), "has n = 5"),
        (lambda: len, "satisfying"),
        (lambda: [max_run(1)], "a rule must come from permsmith.rules"),
    ],
)
def test_bad_rules(make, message):
    with pytest.raises(InvalidInput, match=message):
        P.where(make())


@pytest.mark.parametrize("test", [lambda rows: True, lambda rows: rows > 0, lambda r: r[:, 0] + 2])
def test_a_test_must_answer_for_each_row(test):
    with pytest.raises(InvalidInput, match="must return True or False for each"):
        P.where(satisfying(test)).count()


def test_a_test_that_changes_its_rows_does_no_harm():
    def test(rows):
        rows.sort(axis=1)
        return np.ones(len(rows), bool)

    assert list(Permutations(3).where(satisfying(test)).tuples()) == list(Permutations(3).tuples())


@pytest.mark.parametrize(
    "labels",
    [
        [1, 1, None, None, float("nan"), float("nan")],
        np.array([1, 1, np.nan, np.nan, np.nan, np.nan]),
        pd.Series([1, 1, None, None, None, None], dtype="Int64"),
        pd.Series(["a", "a", None, None, None, None], dtype="category"),
        pd.Series(pd.to_datetime(["2020-01-01"] * 2 + [None] * 4)),
        np.ma.masked_equal([1, 1, 0, 0, 0, 0], 0),
        list(np.ma.masked_equal([1, 1, 0, 0, 0, 0], 0)),
        pa.chunked_array([["a", "a"], [None] * 4]),
        pa.array([1, 1, None, None, None, None]),
        pl.Series([1.0, 1.0, None, None, float("nan"), float("nan")]),
        crossed([1] * 6, [2, 2, None, None, None, None]),
        iter([1, 1, pd.NA, pd.NA, pd.NaT, pd.NaT]),
    ],
)
def test_missing_labels_are_free(labels):
    assert P.where(max_run(1, labels)).count() == 720 - 2 * 120


def test_a_rule_keeps_its_own_labels():
    labels = list(L)
    family = P.where(max_run(1, labels))
    labels[:] = "abcdef"
    assert family.count() == 120
    assert family == P.where(max_run(1, np.array(L))) != P.where(max_run(2, L))
    assert family.where(together(L)) == P.where(max_run(1, L), together(L))
    assert repr(family) == "Permutations(6).where(max_run(1, ['a', 'a', 'a', ...]))"
