"""Ranks by matrices and estimates, forced onto sizes that a table of counts can check."""

import functools
import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from permsmith import Derangements
from permsmith.families import derangements
from permsmith.families.derangements import Estimate


@pytest.fixture(params=[16, 200])
def shortcuts_everywhere(request, monkeypatch):
    monkeypatch.setattr(derangements, "_FEW_STEPS", 2)
    monkeypatch.setattr(derangements, "_MANY_STEPS", 3)
    monkeypatch.setattr(derangements, "_FEW_BITS", request.param)
    monkeypatch.setattr(derangements, "_MANY_BITS", 4)


@functools.cache
def fixing_none(m, k):
    return fixing_none(m, k - 1) - fixing_none(m - 1, k - 1) if k else math.factorial(m)


def rank_by_counting(member):
    n, total, free = len(member), 0, set(range(len(member)))
    for position, value in enumerate(member):
        at_risk = sum(other > position for other in free)
        for smaller in free:
            if smaller < value and smaller != position:
                total += fixing_none(n - 1 - position, at_risk - (smaller > position))
        free.remove(value)
    return total


def awkward_members(n, seed):
    """Members with long runs of first or last choices, whose ranks are near ties."""
    rng = random.Random(seed)
    choosers = [lambda values: values[0], lambda values: values[-1], rng.choice]
    while True:
        free, member, choose = list(range(n)), [], rng.choice(choosers)
        for position in range(n - 1):
            if rng.random() < 4 / n:
                choose = rng.choice(choosers)
            allowed = [value for value in free if value != position]
            member.append(rng.choice(allowed) if rng.random() < 2 / n else choose(allowed))
            free.remove(member[-1])
        if free != [n - 1]:
            yield np.array(member + free, np.int32)


@pytest.mark.parametrize("n", range(2, 8))
def test_every_small_derangement(shortcuts_everywhere, n):
    members = (p for p in itertools.permutations(range(n)) if all(map(int.__ne__, p, range(n))))
    for rank, member in enumerate(members):
        assert Derangements(n)._rank(np.array(member, np.int32)) == rank
        assert tuple(Derangements(n)._unrank(rank)) == member


@pytest.mark.parametrize("n", [40, 201])
def test_near_ties_and_both_ends(shortcuts_everywhere, n):
    family = Derangements(n)
    for member in family.first(), family.last(), *itertools.islice(awkward_members(n, 1), 40):
        rank = rank_by_counting(member.tolist())
        assert family._rank(member.astype(np.int32)) == rank
        for step, expected in (-1, family.previous(member)), (0, member), (1, family.next(member)):
            if expected is not None:
                assert np.array_equal(family._unrank(rank + step), expected)


def test_both_ends_at_a_size_that_needs_estimates():
    family = Derangements(9001)
    for rank, member in (0, family.first()), (family.count() - 1, family.last()):
        assert family._rank(member.astype(np.int32)) == rank
        assert np.array_equal(family._unrank(rank), member)


def test_an_estimate_bounds_its_errors():
    rng = random.Random(1)
    for _ in range(300):
        exact = [rng.getrandbits(90) | 1 << 90 for _ in range(3)]
        estimate = Estimate(*exact).cut(31)
        u, v, rest = (Fraction(number, 1 << 60) for number in exact)
        for _ in range(4):
            a, b, c, d, x, y, q = steps = (*rng.choices(range(-50, 50), k=6), rng.randint(1, 9))
            u, v, rest = (a * u + b * v) / q, (c * u + d * v) / q, rest - (x * u + y * v) / q
            estimate = estimate.after(steps)
            assert max(abs(estimate.u - u), abs(estimate.v - v)) <= estimate.weight_error
            assert abs(estimate.rest - rest) <= estimate.rest_error
