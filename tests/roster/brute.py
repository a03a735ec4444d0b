"""Slow, obvious versions of the roster operations, written from their definitions."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from permsmith import Infeasible, roster
from permsmith.assignment.instance import Clock
from permsmith.roster.model import Person, Plan
from permsmith.roster.rules import planned
from permsmith.roster.translation import Translation

NAMES = ["Ada", "Ben", "Cy", "Di", "Eli", "Fay", "Gus", "Hal", "Ida", "Jo", "Kai", "Lev"]


def crowd(n):
    return [f"P{i}" for i in range(n)]


def chunks(people, size):
    return [people[i : i + size] for i in range(0, len(people), size)]


def only(people, allowed, **more):
    """Rules that rule out every pair for which `allowed(i, j)` is false."""
    numbered = itertools.permutations(enumerate(people), 2)
    return roster.Rules(never=[(a, b) for (i, a), (j, b) in numbered if not allowed(i, j)], **more)


def instance_for(people, rules):
    plan = planned(Plan(tuple(map(Person, people))), rules)
    return Translation(plan).instance(np.random.default_rng(0), Clock(math.inf))


def is_ring(people, pairs):
    onward, person, seen = dict(pairs), people[0], set()
    while person not in seen:
        seen.add(person)
        person = onward[person]
    return len(seen) == len(people)


def all_draws(people, rules):
    """Every valid draw, as a frozenset of pairs."""
    never, partial = set(rules.never), [()]
    for giver in people:
        options = [
            (giver, other)
            for other in people
            if other != giver
            and (giver, other) not in never
            and not any(giver in group and other in group for group in rules.groups)
        ]
        partial = [
            pairs + more
            for pairs in partial
            for taken in [Counter(receiver for _, receiver in pairs)]
            for more in itertools.combinations(
                [pair for pair in options if taken[pair[1]] < rules.each], rules.each
            )
            if rules.mutual or not any((b, a) in pairs for a, b in more)
        ]
    return [
        frozenset(pairs)
        for pairs in partial
        if set(rules.pins) <= set(pairs) and (not rules.ring or is_ring(people, pairs))
    ]


def changed_between(old, new, stayers):
    return {giver for giver, _ in set(old) ^ set(new) if giver in stayers}


def amended_by_fewest(first, valid_after, leave, join, lock):
    """Check an amendment against every draw for the new people. Return how many changed."""
    stayers = set(first.people) - set(leave)
    changes = {draw: changed_between(first.pairs, draw, stayers) for draw in valid_after}
    changes = {draw: who for draw, who in changes.items() if who.isdisjoint(lock)}
    if not changes:
        with pytest.raises(Infeasible):
            first.amend(leave=leave, join=join, lock=lock, rng=2)
        return None
    later = first.amend(leave=leave, join=join, lock=lock, rng=2)
    assert set(later.changed) == changes[frozenset(later.pairs)]
    assert len(later.changed) == min(map(len, changes.values())), (first.rules, leave, join, lock)
    assert later.fewest_proved
    return len(later.changed)


def random_rules(people, random):
    pairs = list(itertools.permutations(people, 2))
    each = random.choice([1, 1, 1, 2]) if len(people) < 7 else 1
    return roster.Rules(
        groups=[
            random.sample(people, random.randint(2, min(3, len(people))))
            for _ in range(random.choice([0, 0, 1, 1, 2, 3]))
        ],
        pins=random.sample(pairs, random.choice([0, 0, 0, 1, 2])),
        never=random.sample(pairs, int(len(pairs) * random.choice([0, 0.1, 0.2, 0.45]) / each)),
        ring=each == 1 and random.random() < 0.35,
        mutual=random.random() < 0.65,
        each=each,
    )


def assert_uniform(samples, outcomes):
    counts = Counter(samples)
    assert set(counts) <= set(outcomes)
    assert counts.total() >= 5 * len(outcomes), "too few samples to tell"
    if len(outcomes) > 1:
        assert chisquare([counts[outcome] for outcome in outcomes]).pvalue > 1e-4
