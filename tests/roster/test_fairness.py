"""Frequencies of every sampler, against brute force or an exact formula."""

import math

import numpy as np
import pytest
from scipy.stats import chisquare

from permsmith import roster
from permsmith.assignment import mixing, sampling
from permsmith.assignment.counting import by_counting
from permsmith.assignment.edges import ends, from_pairs, to_pairs
from permsmith.assignment.sampling import by_labels, by_matrix, by_shuffling
from permsmith.assignment.search import find
from permsmith.roster import Rules
from tests.roster.brute import all_draws, assert_uniform, chunks, crowd, instance_for, only
from tests.sizes import slow

P = crowd(16)
CASES = {
    "groups": (P[:6], Rules(groups=[P[:3], P[3:5]])),
    "overlap": (P[:6], Rules(groups=[P[:2], P[1:3], P[3:5]], never=[(P[5], P[0])], pins=[P[2:4]])),
    "ring": (P[:6], Rules(groups=chunks(P[:6], 2), ring=True)),
    "pinned ring": (P[:7], Rules(groups=[P[:3], P[3:5]], pins=[P[2:4]], ring=True)),
    "no mutual": (P[:6], Rules(groups=[P[:2], P[2:4]], mutual=False)),
    "each 2": (P[:5], Rules(groups=[P[:2]], pins=[P[1:3]], each=2)),
    "each 2, no mutual": (P[:6], Rules(groups=[P[:2]], pins=[P[1:3]], each=2, mutual=False)),
}
TWO_EACH = ("each 2", "each 2, no mutual")


def named(people, edges):
    return frozenset((people[giver], people[receiver]) for giver, receiver in to_pairs(edges))


def assert_matchings_uniform(case, next_matching, times=20):
    people, rules = CASES[case]
    valid, instance = all_draws(people, rules), instance_for(people, rules)
    choose = next_matching(instance, np.random.default_rng(1))
    assert_uniform(
        (named(people, instance.edges(choose())) for _ in range(times * len(valid))), valid
    )


@pytest.mark.parametrize("case", CASES)
def test_rejection(case):
    assert_matchings_uniform(case, lambda instance, rng: lambda: by_shuffling(instance, rng, 10**8))


@pytest.mark.parametrize(
    "case", ["overlap", "pinned ring", "each 2", *slow("groups", "ring", "no mutual", TWO_EACH[1])]
)
@pytest.mark.parametrize("method", [by_counting, by_labels, by_matrix])
def test_exact_methods(method, case, monkeypatch):
    monkeypatch.setattr(sampling, "MATRIX_TRIES", 10**5)
    monkeypatch.setattr(sampling, "MATRIX_STEPS", 10**12)
    assert_matchings_uniform(case, lambda instance, rng: lambda: method(instance, rng), times=8)


WALKS = [
    (mixing.splices, "pinned ring"),
    (mixing.alternating_cycles, "overlap"),
    (mixing.rotations, "groups"),
    *slow((mixing.splices, "ring"), (mixing.rotations, "no mutual")),
    *slow(*((mixing.alternating_cycles, case) for case in ("groups", "no mutual", *TWO_EACH))),
]


@pytest.mark.parametrize(("walk", "case"), WALKS)
def test_walks_have_no_favourite(walk, case):
    """Start from exact samples: a walk with a favourite would drift towards it."""

    def walked(instance, rng):
        def choose():
            sweep = walk(instance, matching := by_shuffling(instance, rng, 10**8), rng)
            for _ in range(6):
                sweep()
            return matching

        return choose

    assert_matchings_uniform(case, walked)


@pytest.mark.parametrize(("walk", "case"), WALKS)
def test_walks_reach_every_draw_equally_often(walk, case):
    """One long walk, looked at now and then: one that stands still or is shut in would fail."""

    def walked(instance, rng):
        sweep = walk(instance, matching := find(instance, rng), rng)

        def choose():
            for _ in range(60):
                sweep()
            return matching

        return choose

    assert_matchings_uniform(case, walked, times=5)


def always_from_one_start(people, rules, count, start=None):
    instance, rng = instance_for(people, rules), np.random.default_rng(2)
    start = find(instance, rng) if start is None else instance.matching(from_pairs(start))
    for _ in range(count):
        matching = start.copy()
        assert mixing.mix(instance, matching, rng)
        assert instance.is_solved_by(matching)
        yield instance.edges(matching)


@pytest.mark.parametrize(
    ("people", "rules"),
    [
        (P[:5], Rules(groups=[P[:2], P[2:4]])),
        *slow((P[:5], Rules(groups=[P[:2]], ring=True))),
        *slow((P[:5], Rules(pins=[P[:2]], each=2, mutual=False))),
        (P[:4], only(P[:4], lambda i, j: (j - i) % 4 != 3)),
    ],
)
def test_whole_mixing_matches_brute_force(people, rules, monkeypatch):
    monkeypatch.setattr(mixing, "MIN_SMALL_SWEEPS", 30)
    valid = all_draws(people, rules)
    walked = always_from_one_start(people, rules, 12 * len(valid))
    assert_uniform((named(people, edges) for edges in walked), valid)


def first_to_second(edges, size):
    givers, receivers = ends(edges)
    return int(((givers < size) & (receivers // size == 1)).sum())


def assert_law(values, weights):
    """Chi-square, with the values put in up to four classes of about equal weight."""
    chances = np.array([weight / sum(weights) for weight in weights])
    classes = (4 * (chances.cumsum() - chances / 2)).astype(int).clip(0, 3)
    values = list(values)
    assert chances[values].min() > 1e-4 / len(values)
    seen, expected = np.bincount(classes[values], minlength=4), np.bincount(classes, chances, 4)
    assert chisquare(seen[expected > 0], len(values) * expected[expected > 0]).pvalue > 1e-4


@pytest.mark.parametrize(
    ("size", "ring", "small_chain", "count"),
    [(20, True, 0, 60), *slow((20, False, 1000, 150), (20, False, 0, 150), (500, True, 1000, 12))],
)
def test_mixing_matches_the_exact_law_for_three_groups(size, ring, small_chain, count, monkeypatch):
    """x gifts from the first group of s to the second happen in proportion to C(s, x)³.

    In a ring, by the BEST theorem, times s² - x(s - x). The walk starts from the extreme x = s.
    """
    monkeypatch.setattr(mixing, "SMALL_CHAIN", small_chain)
    monkeypatch.setattr(mixing, "MIN_SMALL_SWEEPS", 60)
    people, order = crowd(3 * size), np.arange(3 * size).reshape(3, -1).T.ravel().tolist()
    start = list(zip(order, order[1:] + order[:1], strict=True))
    rules = Rules(groups=chunks(people, size), ring=ring)
    walked = always_from_one_start(people, rules, count, start)
    trees = [size**2 - x * (size - x) if ring else 1 for x in range(size + 1)]
    weights = [math.comb(size, x) ** 3 * trees[x] for x in range(size + 1)]
    assert_law((first_to_second(edges, size) for edges in walked), weights)


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(ring=True), Rules(pins=[P[:2]]), Rules(groups=[P[:2]], each=2)]
)
def test_draw_as_a_user_calls_it(rules):
    valid, rng = all_draws(P[:5], rules), np.random.default_rng(3)
    draws = (roster.draw(P[:5], rules, rng=rng) for _ in range(15 * len(valid)))
    assert_uniform((frozenset(draw.pairs) for draw in draws), valid)


@pytest.mark.parametrize("more", [{}, {"ring": True}, {"mutual": False}])
@pytest.mark.parametrize("reach", [2, 3, 5])
def test_twelve_people_are_always_uniform(more, reach):
    rules = only(P[:12], lambda i, j: min((i - j) % 12, (j - i) % 12) <= reach, **more)
    assert roster.draw(P[:12], rules, rng=0).fairness == "uniform"


def test_draws_that_no_short_move_connects_are_equally_likely():
    people = crowd(30)
    rules = only(people, lambda i, j: (j - i) % 30 in (1, 29), mutual=False)
    draws = [roster.draw(people, rules, rng=seed) for seed in range(20)]
    assert {draw.fairness for draw in draws} == {"uniform"}
    assert {draw.pairs[0][1] for draw in draws} == {"P1", "P29"}


@pytest.mark.parametrize("ring", [False, *slow(True)])
def test_a_walk_that_cannot_reach_every_draw_claims_nothing(ring):
    """Forty teams give among themselves or along one link to the next: all links, or none."""
    people = crowd(200)
    rules = only(
        people,
        lambda i, j: i % 40 == j % 40 or (i < 40 <= j < 80 and j % 40 == (i + 1) % 40),
        ring=ring,
    )
    instance, rng = instance_for(people, rules), np.random.default_rng(0)
    assert not mixing.mix(instance, find(instance, rng), rng)


def tables(count, size, steps, **more):
    """People at tables in a circle, who give only so many tables further on."""
    people = crowd(count * size)
    return people, only(people, lambda i, j: (j // size - i // size) % count in steps, **more)


def test_tight_rules_match_the_exact_law():
    """Eight tables of 12 give to the next two; x gifts go to the nearer, as C(12, x)⁸ has it."""
    start = [(i, (i + 12) % 96) for i in range(96)]
    walked = always_from_one_start(*tables(8, 12, (1, 2)), 20, start)
    weights = [math.comb(12, x) ** 8 for x in range(13)]
    assert_law((first_to_second(edges, 12) for edges in walked), weights)


def bridged(size, hubs, **more):
    """Two halves, in which only the first few people may give to the other half."""
    people = crowd(2 * size)
    return people, only(people, lambda i, j: i // size == j // size or i % size < hubs, **more)


@pytest.mark.parametrize(
    "case",
    [
        lambda: tables(40, 6, (0, 1)),
        *slow(lambda: tables(40, 6, (0, 1), each=2)),
        lambda: tables(12, 6, (1, 2)),
        lambda: tables(4, 30, (0, 1), ring=True),  # Changing the flow round takes four givers.
        *slow(lambda: tables(4, 60, (0, 1), each=5)),
        lambda: bridged(60, 2, ring=True),
        *slow(lambda: bridged(120, 2, each=5)),
        lambda: (crowd(1100), Rules(groups=chunks(crowd(1098), 549))),  # All hinges on two people.
    ],
)
def test_a_walk_through_a_bottleneck_claims_nothing(case):
    instance, rng = instance_for(*case()), np.random.default_rng(0)
    assert not mixing.mix(instance, find(instance, rng), rng)


@pytest.mark.parametrize("count", [12, *slow(40)])
def test_tables_in_a_circle_pass_on_a_likely_number_of_gifts(count, effort):
    """Each table of six passes x gifts on to the next, in x! ways for each rook placement."""
    people, rules = tables(count, 6, (0, 1))
    rooks = [
        sum(
            (-1) ** j * math.comb(6, j) * math.comb(6 - j, k - j) ** 2 * math.factorial(k - j)
            for j in range(k + 1)
        )
        for k in range(7)
    ]
    weights = [(math.factorial(x) * rooks[6 - x]) ** count for x in range(7)]
    for seed in range(effort):
        draw = roster.draw(people, rules, rng=seed)
        passed_on = sum(receiver not in people[:6] for _, receiver in draw.pairs[:6])
        assert draw.fairness == "uniform"
        assert weights[passed_on] / sum(weights) > 1e-3


@pytest.mark.parametrize(
    ("n", "size", "years", "more"),
    [
        (20, 4, 4, {"each": 2}),
        (30, 15, 3, {"each": 2}),
        (60, 5, 8, {"each": 3, "mutual": False}),
        *slow((600, 200, 8, {"ring": True})),
        *slow((1500, 50, 3, {"each": 2})),
    ],
)
def test_years_of_history_leave_no_bottleneck(n, size, years, more):
    people, never, rng = crowd(n), [], np.random.default_rng(0)
    for _ in range(years + 1):
        instance = instance_for(people, Rules(groups=chunks(people, size), never=never, **more))
        never += named(people, instance.edges(matching := find(instance, rng)))
    assert mixing.mix(instance, matching, rng)


def test_a_walk_that_stands_still_claims_nothing(monkeypatch):
    monkeypatch.setattr(mixing, "alternating_cycles", lambda *_: lambda: np.zeros(6, bool))
    instance, rng = instance_for(*CASES["groups"]), np.random.default_rng(0)
    assert not mixing.mix(instance, find(instance, rng), rng)


@pytest.mark.parametrize(
    ("n", "size", "more", "fairness"),
    [
        (60, 20, {}, "uniform"),
        (60, 30, {"ring": True}, "uniform"),
        (300, 100, {"ring": True}, "uniform"),
        (2000, 4, {}, "uniform"),
        (200, 5, {"each": 4, "mutual": False}, "near-uniform"),
        *slow((1500, 5, {"each": 3, "mutual": False}, "near-uniform")),
        *slow((6000, 100, {"ring": True}, "near-uniform")),
        *slow((3000, 1500, {"ring": True}, "uniform")),
        (6000, 2000, {}, "uniform"),
        (11, 1, {"each": 5, "mutual": False}, "near-uniform"),
        (600, 300, {"each": 3}, "uniform"),
        *slow((600, 300, {"each": 6}, "near-uniform")),
        *slow((600, 280, {"each": 6}, "near-uniform")),
    ],
)
def test_labels(n, size, more, fairness):
    people = crowd(n)
    assert (
        roster.draw(people, Rules(groups=chunks(people, size), **more), rng=0).fairness == fairness
    )


@pytest.mark.parametrize("sizes", [(400, 350, 250), *slow(((300, 300, 200, 200),))])
def test_a_ring_over_a_few_large_groups_is_uniform(sizes):
    people = [f"P{i}" for i in range(sum(sizes))]
    ends = np.cumsum(sizes)
    groups = [people[end - size : end] for size, end in zip(sizes, ends, strict=True)]
    last_year = list(zip(people, people[500:] + people[:500], strict=True))
    rules = roster.Rules(groups=groups, never=last_year, ring=True)
    assert [roster.draw(people, rules, rng=seed).fairness for seed in range(3)] == ["uniform"] * 3
