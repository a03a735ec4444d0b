"""Frequencies of every sampler, against brute force or an exact formula."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from permsmith import roster
from permsmith.assignment import blocks, chains, mixing
from permsmith.assignment.clock import Clock
from permsmith.assignment.counting import by_counting
from permsmith.assignment.rejection import by_shuffling
from permsmith.assignment.search import find
from permsmith.roster import Rules
from tests.roster.brute import all_draws, assert_uniform, chunks, crowd, only, puzzle_of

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


def assert_choices_uniform(case, next_choice):
    people, rules = CASES[case]
    valid, puzzle, n = all_draws(people, rules), puzzle_of(people, rules), len(people)
    choose = next_choice(puzzle, np.random.default_rng(1))
    samples = (puzzle.pairs(choose()).tolist() for _ in range(20 * len(valid)))
    named = (frozenset((people[c // n], people[c % n]) for c in codes) for codes in samples)
    assert_uniform(named, valid)


@pytest.mark.parametrize("case", CASES)
def test_rejection(case):
    assert_choices_uniform(case, lambda puzzle, rng: lambda: by_shuffling(puzzle, rng, 10**8))


@pytest.mark.parametrize("case", CASES)
def test_counting(case):
    assert_choices_uniform(case, lambda puzzle, rng: lambda: by_counting(puzzle, rng))


@pytest.mark.parametrize("case", [case for case in CASES if case != "each 2, no mutual"])
def test_blocks(case):
    def valid_ones(puzzle, rng):
        sampler = blocks.BlockSampler(blocks._largest_groups(puzzle, 9), puzzle.size, rng)
        while True:
            yield from filter(puzzle.is_solved_by, sampler.sample(1))

    assert_choices_uniform(case, lambda puzzle, rng: valid_ones(puzzle, rng).__next__)


@pytest.mark.parametrize(("sizes", "count"), [([2, 2, 2], 80), ([3, 2, 1], 36), ([4] * 13, None)])
def test_blocks_count_exactly(sizes, count):
    people = crowd(sum(sizes))
    groups = [people[end - size : end] for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
    puzzle = puzzle_of(people, Rules(groups=groups))
    sampler = blocks.BlockSampler(
        blocks._largest_groups(puzzle, 99), puzzle.size, np.random.default_rng()
    )
    if count is None:  # By inclusion and exclusion over the pairs inside groups.
        rooks = np.array([1], object)
        for size in sizes:
            board = [math.comb(size, k) ** 2 * math.factorial(k) for k in range(size + 1)]
            rooks = np.convolve(rooks, np.array(board, object))
        count = sum((-1) ** k * r * math.factorial(len(people) - k) for k, r in enumerate(rooks))
    assert sampler.total == count


WALKS = [(chains.splices, "ring"), (chains.splices, "pinned ring")]
WALKS += [(chains.loops, case) for case in CASES if "ring" not in case]
WALKS += [(chains.rotations, case) for case in ("groups", "no mutual")]


@pytest.mark.parametrize(("walk", "case"), WALKS)
def test_walks_have_no_favourite(walk, case):
    """Start from exact samples: a walk with a favourite would drift towards it."""

    def walked(puzzle, rng):
        def choose():
            sweep = walk(puzzle, choice := by_shuffling(puzzle, rng, 10**8), rng)
            for _ in range(6):
                sweep()
            return choice

        return choose

    assert_choices_uniform(case, walked)


def always_from_one_start(people, rules, count, statistic):
    puzzle, rng = puzzle_of(people, rules), np.random.default_rng(2)
    start = find(puzzle, rng, Clock(60))
    for _ in range(count):
        choice = start.copy()
        assert mixing.mix(puzzle, choice, rng)
        assert puzzle.is_solved_by(choice)
        yield statistic(puzzle.pairs(choice))


@pytest.mark.parametrize(
    ("people", "rules"),
    [
        (P[:5], Rules(groups=[P[:2], P[2:4]])),
        (P[:5], Rules(groups=[P[:2]], ring=True)),
        (P[:5], Rules(pins=[P[:2]], each=2, mutual=False)),
        (P[:4], only(P[:4], lambda i, j: (j - i) % 4 != 3)),
    ],
)
def test_whole_mixing_matches_brute_force(people, rules, monkeypatch):
    monkeypatch.setattr(mixing, "_SMALL_SWEEPS", 30)
    valid, n = all_draws(people, rules), len(people)

    def named(codes):
        return frozenset((people[code // n], people[code % n]) for code in codes.tolist())

    assert_uniform(always_from_one_start(people, rules, 12 * len(valid), named), valid)


@pytest.mark.parametrize("most_for_loops", [0, 1000])
def test_mixing_matches_the_exact_law_for_three_groups(most_for_loops, monkeypatch):
    """x gifts from the first group of s to the second happen in proportion to C(s, x)³."""
    monkeypatch.setattr(mixing, "_MOST_FOR_LOOPS", most_for_loops)
    monkeypatch.setattr(mixing, "_SMALL_SWEEPS", 60)
    people = crowd(60)

    def first_to_second(codes):
        return min(max(int(((codes // 60 < 20) & (codes % 60 // 20 == 1)).sum()), 8), 12)

    rules = Rules(groups=chunks(people, 20))
    seen = Counter(always_from_one_start(people, rules, 150, first_to_second))
    weights = Counter()
    for x in range(21):
        weights[min(max(x, 8), 12)] += math.comb(20, x) ** 3
    expected = [150 * weights[x] / weights.total() for x in weights]
    assert chisquare([seen[x] for x in weights], expected).pvalue > 1e-4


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


@pytest.mark.parametrize("ring", [False, True])
def test_a_walk_that_cannot_reach_every_draw_claims_nothing(ring):
    """Forty teams give among themselves or along one link to the next: all links, or none."""
    people = crowd(200)
    rules = only(
        people,
        lambda i, j: i % 40 == j % 40 or (i < 40 <= j < 80 and j % 40 == (i + 1) % 40),
        ring=ring,
    )
    puzzle, rng = puzzle_of(people, rules), np.random.default_rng(0)
    assert not mixing.mix(puzzle, find(puzzle, rng, Clock(60)), rng)


def test_tight_rules_match_the_exact_law():
    """Twelve teams of six give to the next two; x gifts go to the nearer, as C(6, x)¹² has it."""
    people = crowd(72)
    rules = only(people, lambda i, j: (j // 6 - i // 6) % 12 in (1, 2))

    def to_nearer(codes):
        return int((codes[:6] % 72 < 12).sum())

    seen = Counter(always_from_one_start(people, rules, 30, to_nearer))
    assert set(seen) <= {2, 3, 4}
    assert seen[3] >= 24  # Its share is 94%.


@pytest.mark.parametrize(
    ("n", "size", "more", "fairness"),
    [
        (60, 20, {}, "uniform"),
        (60, 30, {"ring": True}, "uniform"),
        (300, 100, {"ring": True}, "uniform"),
        (2000, 4, {}, "uniform"),
        (200, 5, {"each": 3, "mutual": False}, "near-uniform"),
        (1500, 5, {"each": 3, "mutual": False}, "near-uniform"),
        (3000, 100, {"ring": True}, "near-uniform"),
    ],
)
def test_labels(n, size, more, fairness):
    people = crowd(n)
    assert (
        roster.draw(people, Rules(groups=chunks(people, size), **more), rng=0).fairness == fairness
    )
