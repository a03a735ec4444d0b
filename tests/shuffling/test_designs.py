"""The flags for designs, against their definitions."""

import random
from collections import Counter
from itertools import groupby, pairwise, permutations

import pytest

from permsmith import Infeasible, InvalidInput
from permsmith.shuffling.design import Request
from permsmith.shuffling.job import Job
from tests.families.frequencies import assert_uniform


def job(rows, *rules, header="x,y,k", **more):
    content = "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()
    return Job(content, "t.csv", Request([rule.split() for rule in rules], header=True, **more))


def tables(job):
    return [tuple(job.items.rows[item] for item in order) for order in job.draw().orders]


def of(order, column, label=None):
    return [row[column] for row in order if label in (None, row[0])]


def is_even(labels):
    steps, counts = Counter(pairwise([*labels, labels[0]])), Counter(labels)
    return all(abs(steps[a, b] - counts[a] * counts[b] / 6) < 1 for a in counts for b in counts)


def is_balanced(labels):
    blocks = labels[:4], labels[4:]
    return all(abs(b.count(x) - labels.count(x) * len(b) / 6) < 1 for b in blocks for x in labels)


def members(order, label):
    return [row for row in order if row[0] == label]


DEFINITIONS = {
    "--within x": lambda new, old: of(new, 0) == of(old, 0),
    "--in-order x": lambda new, old: all(members(new, x) == members(old, x) for x in "abc"),
    "--in-order x=a": lambda new, old: members(new, "a") == members(old, "a"),
    "--in-order-by x k": lambda new, _: all(
        of(new, 2, x) == sorted(of(new, 2, x), key=float) for x in "abc"
    ),
    "--at 2..-2 x=b": lambda new, _: "b" not in (new[0][0], new[-1][0]),
    "--even-transitions y": lambda new, _: is_even(of(new, 1)),
    "--balanced 4 x": lambda new, _: is_balanced(of(new, 0)),
    "--max-run 1 x+Y": lambda new, _: all(a[:2] != b[:2] for a, b in pairwise(new)),
    "--together x": lambda new, _: len(list(groupby(of(new, 0)))) == len(set(of(new, 0))),
}
KEPT = {
    "1..2": lambda new, old: new[:2] == old[:2],
    "-1": lambda new, old: new[-1] == old[-1],
    "x=b": lambda new, old: all(a == b for a, b in zip(new, old, strict=True) if b[0] == "b"),
}


@pytest.mark.parametrize("seed", range(60))
def test_counts_and_lists_agree_with_brute_force(seed):
    rng, repeat = random.Random(seed), 1 + (seed % 4 == 0)
    x = ["a", "b", *rng.choices("abc", k=6 // repeat - 2)]
    rows = [(label, rng.choice("pq"), rng.choice(["2", "10", "-0.5"])) for label in x]
    rules = rng.sample(list(DEFINITIONS), rng.randint(1, 2))
    keep = rng.sample(list(KEPT)[: 4 - repeat], rng.randint(0, 1))
    tests, old = [*map(DEFINITIONS.get, rules), *map(KEPT.get, keep)], tuple(rows * repeat)
    valid = {new for new in set(permutations(old)) if all(test(new, old) for test in tests)}
    more = {"keep": keep, "repeat": repeat, "seed": "1"}
    assert job(rows, *rules, **more).count() == len(valid)
    if valid:
        assert set(tables(job(rows, *rules, lists=len(valid), **more))) == valid
    with pytest.raises(Infeasible):
        tables(job(rows, *rules, lists=len(valid) + 1, **more))


@pytest.mark.parametrize("run", ["--max-run 1 x", "--max-run 1 1"])
def test_even_transitions_without_repeats(run):
    assert job(zip("aabbcc", range(6), strict=True), run, "--even-transitions x").count() == 144


def test_a_heading_may_hold_a_plus_or_an_equals_sign():
    rows = [("p", "p", "a"), ("p", "p", "b"), ("p", "q", "a")]
    assert tables(job(rows, "--max-run 1 y+x=p+p", header="x,y,x+y"))[0][1] == rows[2]
    order = tables(job(rows, "--max-run 1 x+y", header="x,y,x+y"))[0]
    assert order[1] == rows[1]
    assert tables(job(rows, "--max-run 1 a=b=a", header="x,y,a=b"))[0][1] == rows[1]


def test_a_combination_with_an_empty_part_is_free():
    assert job([("a", "", 1), ("a", "", 2), ("", "p", 3)], "--max-run 1 x+y").count() == 6


@pytest.mark.parametrize("keys", [["Q2", "Q10"], ["2", "10", "n/a"], ["31.01.2026", "01.02.2026"]])
def test_keys_that_text_would_misorder_are_a_doubt(keys):
    (doubt,) = job([("a", "p", k) for k in keys], "--in-order-by x k").doubts
    assert doubt.kind == "column" and "compared as text" in doubt


def test_repeats_of_rows_that_are_kept_by_label_stay_at_their_end():
    rows = [("in", 1), ("in", 2), ("a", 3), ("b", 4), ("out", 5)]
    (order,) = tables(job(rows, keep=["x=in", "x=out"], repeat=3))
    assert "".join(of(order, 1)[:6] + of(order, 1)[-3:]) == "121212555"
    assert sorted(of(order, 0)[6:-3]) == list("aaabbb")


@pytest.mark.parametrize(("blocks", "period"), [("a", 1), ("ab", 2), ("abc", 6), ("abcd", 4)])
def test_counterbalanced_lists(blocks, period):
    practice = [("a", "p", "practice"), ("intro", "q", "practice")]
    rows = [*practice, *((x, y, k) for x in blocks for y in "pq" for k in "123")]
    more = {"keep": ["k=practice"], "counterbalance": "x"}
    drawn = tables(found := job(rows, "--max-run 2 y", lists=2 * period, **more))
    orders = [[x for x, _ in groupby(of(order[2:], 0))] for order in drawn]
    assert all(list(order[:2]) == practice and sorted(order) == sorted(rows) for order in drawn)
    assert all(len(list(run)) <= 2 for order in drawn for _, run in groupby(of(order, 1)))
    times = 2 * period // len(blocks)
    assert all(Counter(at) == dict.fromkeys(blocks, times) for at in zip(*orders, strict=True))
    steps = Counter(step for order in orders for step in pairwise(order))
    assert steps == dict.fromkeys(permutations(blocks, 2), times)
    assert "The balance is complete" in found.draw().summary[0]
    if period > 1:
        summary = job(rows, lists=period + 1, **more).draw().summary[0]
        assert f"would be complete with --lists {2 * period}" in summary


def test_counterbalanced_lists_are_uniform():
    rows = [("a", "1"), ("a", "2"), ("b", "3"), ("b", "4")]
    valid = [order for order in permutations(rows) if order[0][0] == order[1][0]]
    assert_uniform(tables(job(rows, counterbalance="x", lists=400, seed="1")), valid)


@pytest.mark.parametrize(
    ("rules", "more", "message"),
    [
        (["--at 1..2 x"], {}, "give x=VALUE"),
        (["--at 1-2 x=a"], {}, "is not a row or FIRST..LAST"),
        (["--at 1..9 x=a"], {}, "only 2 rows"),
        (["--within x=a"], {}, "without a value"),
        (["--in-order-by x z"], {}, "no column 'z'"),
        (["--even-transitions k"], {}, "missing|empty|no label"),
        (["--max-run 1 x+z"], {}, "no column 'z'"),
        (["--max-run 1"], {}, "takes K COLUMN"),
        (["--maxrun 1 x"], {}, "did you mean '--max-run'"),
        ([], {"keep": ["2..1"]}, "swap them"),
        ([], {"keep": ["x=c"]}, "no label 'c'"),
        ([], {"repeat": 10**9}, "from 1 to 500,000"),
        ([], {"counterbalance": "x", "keep": ["1..2"]}, "rows that may move"),
    ],
)
def test_refusals(rules, more, message):
    with pytest.raises(InvalidInput, match=message):
        job([("a", "p", 1), ("b", "q", "")], *rules, **more).draw()
