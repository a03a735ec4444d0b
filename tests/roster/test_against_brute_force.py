"""Random small rule sets: feasibility, validity, fewest changes and secrecy."""

import itertools
import random
import re
from dataclasses import replace

import pytest

from permsmith import Infeasible, roster
from permsmith.assignment import amending, flows, sampling, search
from tests.roster.brute import NAMES, all_draws, amended_by_fewest, random_rules


@pytest.fixture(params=["as shipped", "solvers only"])
def route(request, monkeypatch):
    """Small cases never reach the solvers unless the quicker methods are taken away."""
    if request.param == "solvers only":

        def only_if_empty(instance, rng, real=search.find_quickly):
            return None if instance.size else real(instance, rng)

        def unrepaired(instance, start, rng):
            return start if instance.is_solved_by(start) else None

        monkeypatch.setattr(sampling, "_exactly_uniform", lambda *_: None)
        monkeypatch.setattr(sampling, "mix", lambda *_: False)
        monkeypatch.setattr(search, "find_quickly", only_if_empty)
        monkeypatch.setattr(amending, "find_quickly", only_if_empty)
        monkeypatch.setattr(search, "repaired", unrepaired)
        monkeypatch.setattr(amending, "FIRST_NEIGHBOURHOOD", 1)
        monkeypatch.setattr(flows, "ALL_CANDIDATES", 0)
        monkeypatch.setattr(flows, "SPARE_CANDIDATES", 0)
    return request.param


def cases(count, seed, largest=7):
    chance = random.Random(seed)
    for _ in range(count):
        people = NAMES[: chance.randint(2, largest)]
        rules = random_rules(people, chance)
        yield people, rules, all_draws(people, rules), chance


def test_a_draw_is_found_exactly_when_one_exists(route, effort):
    outcomes = set()
    for people, rules, valid, chance in cases(60 * effort, route):
        outcomes.add(bool(valid))
        if valid:
            draw = roster.draw(people, rules, rng=chance.randrange(1000))
            assert frozenset(draw.pairs) in valid, rules
            assert route == "solvers only" or draw.fairness == "uniform"
        else:
            with pytest.raises(Infeasible) as caught:
                roster.draw(people, rules, rng=0)
            assert any(name in str(caught.value) for name in people)
    assert outcomes == {True, False}


def test_amend_changes_the_fewest(route, effort):
    seen = set()
    for people, rules, valid, chance in cases(240 * effort, route, largest=6):
        if not valid:
            continue
        first = roster.draw(people, rules, rng=1)
        leave = chance.sample(people, chance.choice([0, 1, 1, 1, 2]))
        stayers = [name for name in people if name not in leave]
        join = NAMES[7 : 7 + min(chance.choice([0, 0, 1, 2]), 7 - rules.each - len(stayers) + 1)]
        lock = chance.sample(stayers, min(len(stayers), chance.choice([0, 0, 1, 2])))
        if not stayers + join:
            continue
        lapsed = replace(rules, pins=[pin for pin in rules.pins if not set(pin) & set(leave)])
        seen.add(amended_by_fewest(first, all_draws(stayers + join, lapsed), leave, join, lock))
    assert seen >= ({0, 1, 2, 3} if effort > 1 else {0, 1, 2})  # Three changes are rare.


def test_exposed_lists_exactly_those_with_one_possible_receiver(route, effort):
    warned = 0
    for people, rules, valid, _ in cases(50 * effort, route):
        if valid:
            certain = frozenset.intersection(*valid)
            expected = [
                name
                for name in people
                if sum(giver == name for giver, _ in certain) == rules.each
                and sum(giver == name for giver, _ in rules.pins) < rules.each
            ]
            assert roster.draw(people, rules, rng=3).exposed() == expected, rules
            warned += bool(expected)
    assert warned > 2 * effort


def test_verify_accepts_exactly_the_valid_draws():
    for people, rules, valid, chance in cases(150, 4, largest=5):
        unruled = all_draws(people, roster.Rules(each=rules.each))
        anything = list(itertools.product(people, repeat=2))
        scrambled = [chance.choices(anything, k=len(people) * rules.each) for _ in range(10)]
        for pairs in unruled + scrambled:
            right = frozenset(pairs) in valid and len(set(pairs)) == len(pairs)
            assert (roster.verify(people, pairs, rules) == []) == right


def test_stated_shortages_are_true(effort):
    checked = 0
    for people, rules, valid, _ in cases(100 * effort, 5):
        if valid or rules.pins or rules.each > 1:
            continue
        with pytest.raises(Infeasible) as caught:
            roster.draw(people, rules, rng=0)
        claim = re.match(
            r"impossible: (.*) can (give|receive) (?:only )?(?:to|from) ([^:.]*)", str(caught.value)
        )
        if not claim or re.match("each other|or receive", claim[3]):
            continue
        needy, partners = (set(re.findall(r"[A-Z]\w+", claim[part])) for part in (1, 3))
        reachable = {
            other
            for one in needy
            for other in set(people) - {one}
            if (one, other)[:: 1 if claim[2] == "give" else -1] not in rules.never
            and not any({one, other} <= set(group) for group in rules.groups)
        }
        assert reachable == partners
        assert len(partners) < len(needy)
        checked += 1
    assert checked > 6 * effort
