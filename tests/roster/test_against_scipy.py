"""Rosters too large for brute force, against SciPy's assignment and integer solvers."""

import itertools
import random

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, linear_sum_assignment, milp

from permsmith import Infeasible, roster
from permsmith.assignment import flows
from tests.roster.brute import crowd
from tests.sizes import slow


def allowed_pairs(people, rules):
    barred = {pair for group in rules.groups for pair in itertools.permutations(group, 2)}
    return sorted(set(itertools.permutations(people, 2)) - barred - set(rules.never))


def fewest_by_assignment(people, rules, old, stayers):
    place = {name: i for i, name in enumerate(people)}
    costs = np.full((len(people), len(people)), 10**6)
    for giver, receiver in allowed_pairs(people, rules):
        costs[place[giver], place[receiver]] = giver in stayers and (giver, receiver) not in old
    total = costs[linear_sum_assignment(costs)].sum()
    return total if total < 10**6 else None


def fewest_by_integer_programme(people, rules, old, stayers):
    """One variable for each pair and each stayer. A ring's short loops are cut as they occur."""
    pairs = allowed_pairs(people, rules)
    variables, constraints = [*pairs, *stayers], []

    def require(terms, lowest, highest):
        constraints.append(LinearConstraint([[v in terms for v in variables]], lowest, highest))

    for person, side in itertools.product(people, (0, 1)):
        require({pair for pair in pairs if pair[side] == person}, rules.each, rules.each)
    for a, b in [] if rules.mutual else pairs:
        require({(a, b), (b, a)}, 0, 1)
    for pair in old:
        if pair[0] in stayers:
            require({pair, pair[0]}, 1, 2)
    while True:
        costs = [variable in stayers for variable in variables]
        result = milp(costs, constraints=constraints, integrality=1, bounds=(0, 1))
        if not result.success:
            return None
        onward = dict(pair for pair, x in zip(pairs, result.x, strict=False) if x > 0.5)
        loop = [people[0]]
        while rules.ring and onward[loop[-1]] != loop[0]:
            loop.append(onward[loop[-1]])
        if not rules.ring or len(loop) == len(people):
            return round(result.fun)
        for part in (loop, set(people) - set(loop)):
            require(set(itertools.permutations(part, 2)), 0, len(part) - 1)


@pytest.mark.parametrize(
    ("oracle", "n", "more", "share", "cases"),
    [
        (fewest_by_assignment, 70, {}, 0, 4),
        (fewest_by_integer_programme, 16, {"each": 2}, 0.4, 6),
        *slow(
            (fewest_by_assignment, 42, {}, 0.78, 10),
            (fewest_by_assignment, 70, {}, 0, 12),
            (fewest_by_integer_programme, 14, {"ring": True}, 0.45, 20),
            (fewest_by_integer_programme, 20, {"mutual": False}, 0.65, 12),
            (fewest_by_integer_programme, 16, {"each": 2}, 0.4, 12),
            (fewest_by_integer_programme, 18, {"each": 3, "mutual": False}, 0.1, 12),
        ),
    ],
)
def test_amend_changes_the_fewest(oracle, n, more, share, cases, monkeypatch):
    monkeypatch.setattr(flows, "ALL_CANDIDATES", 0)  # As on a long list: begin with few.
    monkeypatch.setattr(flows, "SPARE_CANDIDATES", 0)
    monkeypatch.setattr("permsmith.assignment.sampling._exactly_uniform", lambda *_: None)
    monkeypatch.setattr("permsmith.assignment.sampling.mix", lambda *_: False)
    chance, people, compared = random.Random(n), crowd(n), 0
    for _ in range(cases):
        rules = roster.Rules(
            groups=[people[i::3] for i in range(3)],
            never=[pair for pair in itertools.permutations(people, 2) if chance.random() < share],
            **more,
        )
        if oracle(people, rules, (), ()) is None:
            with pytest.raises(Infeasible):
                roster.draw(people, rules)
            continue
        first = roster.draw(people, rules, rng=0)
        leave = chance.sample(people[::3], chance.randint(1, n // 7))
        join = ["Ada", "Ben"][: chance.choice([0, 0, 1, 2])]
        stayers = [name for name in people if name not in leave]
        fewest = oracle(stayers + join, rules, set(first.pairs), stayers)
        if fewest is None:
            with pytest.raises(Infeasible):
                first.amend(leave=leave, join=join)
            continue
        later = first.amend(leave=leave, join=join, rng=0)
        assert (len(later.changed), later.fewest_proved) == (fewest, True)
        compared += 1
    assert compared >= 3
