"""Reviews of teams and draws within pools, against brute force from their definitions."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

from permsmith import Infeasible, InvalidInput, roster
from permsmith.assignment import amending, balancing, counting, flows, mixing, search
from permsmith.assignment.edges import degrees
from permsmith.roster import Rules
from tests.roster.brute import (
    NAMES,
    all_draws,
    amended_by_fewest,
    assert_uniform,
    chunks,
    crowd,
    instance_for,
    random_rules,
)
from tests.sizes import slow

A, B, C, D, E, F, G = NAMES[:7]


def teams_of(sizes):
    people, ends = crowd(sum(sizes)), itertools.accumulate(sizes)
    return people, {f"T{i}": people[end - sizes[i] : end] for i, end in enumerate(ends)}


def may_review(person, team, rules):
    members = set(rules.teams[team])
    return (
        person not in members
        and not any(person in group and members & set(group) for group in rules.groups)
        and not any(a == person and (b == team or b in members) for a, b in rules.never)
    )


def all_reviews(people, rules):
    """Every review whose loads, largest first, are lexicographically least."""
    menus = [
        [
            [(person, team) for team in chosen]
            for chosen in itertools.combinations(rules.teams, rules.each)
            if all(may_review(person, team, rules) for team in chosen)
            and all(team in chosen for giver, team in rules.pins if giver == person)
        ]
        for person in people
    ]
    by_loads = {}
    for picks in itertools.product(*menus):
        pairs = frozenset(itertools.chain(*picks))
        loads = sorted(Counter(team for _, team in pairs).values(), reverse=True)
        by_loads.setdefault(tuple(loads), []).append(pairs)
    return by_loads[min(by_loads)] if by_loads else []


def all_valid(people, rules):
    """Every valid draw: any choice of one from each pool."""
    each_pool = []
    for pool in rules.pools or [people]:
        if not (pool := [name for name in pool if name in people]):
            continue
        teams = {t: kept for t, m in rules.teams.items() if (kept := set(m) & set(pool))}
        pins = [pin for pin in rules.pins if pin[0] in pool]
        inside = replace(rules, pools=[], teams=teams, pins=pins)
        each_pool.append((all_reviews if rules.teams else all_draws)(pool, inside))
    return [frozenset().union(*parts) for parts in itertools.product(*each_pool)]


def random_review(chance):
    people = NAMES[: chance.choice([2, 4, 4, 5, 5, 6])]
    pools = [people[:3], people[3:]] if len(people) > 5 and chance.random() < 0.6 else []
    teams = {}
    for pool in pools or [people]:
        labels = [f"T{len(teams) + i}" for i in range(chance.randint(3, 5))]
        for name in pool:
            for label in chance.sample(labels, chance.choice([1, 1, 1, 1, 1, 1, 0, 2])):
                teams[label] = [*teams.get(label, []), name]
        teams = dict(zip((f"T{i}" for i in itertools.count()), teams.values(), strict=False))
    teams = teams or {"T0": people[:1]}
    pairs = list(itertools.product(people, teams))
    return people, Rules(
        teams=teams,
        pools=pools,
        groups=[chance.sample(people, 2) for _ in range(chance.choice([0, 0, 1]))],
        never=chance.sample(pairs, len(pairs) // chance.choice([4, 8, 99]))
        + [chance.sample(people, 2) for _ in range(chance.choice([0, 0, 1]))],
        pins=chance.sample(pairs, min(len(pairs), chance.choice([0, 0, 0, 0, 0, 1, 2, 3]))),
        each=chance.choice([1, 1, 2]) if len(people) < 6 or pools else 1,
    )


def random_pools(chance):
    people = NAMES[: chance.randint(5, 8)]
    mixed, cut = chance.sample(people, len(people)), len(people) // 2
    rules = random_rules(people[:6], chance)
    return people, replace(rules, pools=[mixed[:cut], mixed[cut:]], never=rules.never[:4])


def cases(make, count):
    chance = random.Random(count)
    for _ in range(count):
        people, rules = make(chance)
        yield people, rules, all_valid(people, rules), chance


@pytest.fixture(params=["as shipped", "solvers only"])
def route(request, monkeypatch):
    if request.param == "solvers only":

        def only_if_empty(instance, rng, real=search.find_quickly):
            return None if instance.size else real(instance, rng)

        for module in (search, amending, balancing):
            monkeypatch.setattr(module, "find_quickly", only_if_empty)
        monkeypatch.setattr(amending, "FIRST_NEIGHBOURHOOD", 1)
        monkeypatch.setattr(flows, "ALL_CANDIDATES", 0)
        monkeypatch.setattr(flows, "SPARE_CANDIDATES", 0)


@pytest.mark.parametrize(
    ("sizes", "each", "loads", "count"),
    [
        ([2, 2, 2], 1, [2, 2, 2], 10),
        ([3, 2, 2], 1, [2, 2, 3], 44),
        *slow(([5, 1, 1], 1, [2, 2, 3], 20)),
        *slow(([2, 2, 2, 1], 2, [3, 3, 4, 4], 525)),
        ([2, 5], 1, [2, 5], 1),
    ],
)
def test_every_even_review_is_equally_likely(sizes, each, loads, count):
    people, teams = teams_of(sizes)
    rules, rng = Rules(teams=teams, each=each), np.random.default_rng(0)
    valid = all_reviews(people, rules)
    assert len(valid) == count
    assert sorted(Counter(team for _, team in valid[0]).values()) == loads
    draws = [roster.draw(people, rules, rng=rng) for _ in range(max(300, 5 * count))]
    assert {draw.fairness for draw in draws} == {"uniform"}
    assert_uniform((frozenset(draw.pairs) for draw in draws), valid)


@pytest.mark.parametrize("ring", [False, True])
def test_pools_are_drawn_uniformly_and_independently(ring):
    rules, rng = Rules(pools=[[A, C, E], [B, D, F, G]], ring=ring), np.random.default_rng(0)
    valid = all_valid(NAMES[:7], rules)
    assert len(valid) == (12 if ring else 18)
    draws = [roster.draw(NAMES[:7], rules, rng=rng) for _ in range(300)]
    assert [giver for giver, _ in draws[0].pairs] == NAMES[:7]
    assert_uniform((frozenset(draw.pairs) for draw in draws), valid)


@pytest.mark.parametrize("make", [random_review, random_pools])
def test_a_draw_is_found_exactly_when_one_exists(make, route, effort):
    outcomes = Counter()
    for people, rules, valid, _ in cases(make, 40 * effort):
        outcomes[bool(valid)] += 1
        if not valid:
            with pytest.raises(Infeasible) as caught:
                roster.draw(people, rules, rng=0)
            assert any(name in str(caught.value).splitlines()[0] for name in people)
            continue
        draw, certain = roster.draw(people, rules, rng=0), frozenset.intersection(*valid)
        assert frozenset(draw.pairs) in valid, rules
        assert draw.fairness == "uniform"
        assert draw.exposed() == [
            name
            for name in people
            if sum(giver == name for giver, _ in certain) == rules.each
            and sum(giver == name for giver, _ in rules.pins) < rules.each
        ], rules
    assert min(outcomes[True], outcomes[False]) > 8 * effort


def test_the_instance_has_every_even_review_and_no_other(effort):
    """Also where loads must differ by more than 1, and teams of one load compete with another."""
    levels = Counter()
    for people, rules, valid, _ in cases(random_review, 200 * effort):
        if valid and len(valid) <= 12 and not rules.pools:
            count = instance_for(people, rules).n - len(people) - len(rules.teams)
            levels[count] += 1
            if count > 1:
                rng = np.random.default_rng(0)
                draws = (roster.draw(people, rules, rng=rng) for _ in range(8 * len(valid)))
                assert_uniform((frozenset(draw.pairs) for draw in draws), valid)
    assert levels[2] > 2 * effort


@pytest.mark.parametrize("make", [random_review, random_pools])
def test_amend_changes_the_fewest(make, route, effort):
    seen = set()
    for people, rules, valid, chance in cases(make, 60 * effort):
        if not valid:
            continue
        first = roster.draw(people, rules, rng=1)
        leave = chance.sample(people, chance.choice([0, 1, 1, 2]))
        stayers = [name for name in people if name not in leave]
        teams = {t: kept for t, m in rules.teams.items() if (kept := set(m) - set(leave))}
        if not stayers or (rules.teams and not teams):
            continue
        join = ["Hal"] if not rules.pools and len(stayers) < 7 and chance.random() < 0.5 else []
        lock = chance.sample(stayers, chance.choice([0, 0, 1]))
        pins = [(a, b) for a, b in rules.pins if a in stayers and (b in stayers or b in teams)]
        after = all_valid(stayers + join, replace(rules, pins=pins, teams=teams))
        seen.add(amended_by_fewest(first, after, leave, join, lock))
    assert seen >= {0, 1, 2}


@pytest.mark.parametrize("seed", range(6))
def test_loads_have_the_least_sum_of_squares(seed, monkeypatch):
    """Against SciPy: a team's k-th review costs 2k - 1."""
    monkeypatch.setattr(counting, "COUNTING_STEPS", 0)
    chance = random.Random(seed)
    people, teams = teams_of([chance.choice([1, 2, 3, 12]) for _ in range(9)])
    shunned = {team: chance.choice([0, 0.5, 0.9]) for team in list(teams)[:6]}
    never = [(p, t) for p in people for t, share in shunned.items() if chance.random() < share]
    rules = Rules(teams=teams, never=never, each=2)
    pairs = [(p, t) for p in people for t in teams if may_review(p, t, rules)]
    units = [(t, k) for t in teams for k in range(1, len(people) + 1)]
    rows = [[a == p for a, _ in pairs] + [0] * len(units) for p in people]
    rows += [[b == t for _, b in pairs] + [-(u == t) for u, _ in units] for t in teams]
    costs = [0] * len(pairs) + [2 * k - 1 for _, k in units]
    best = linprog(costs, A_eq=rows, b_eq=[2] * len(people) + [0] * len(teams), bounds=(0, 1))
    loads = Counter(team for _, team in roster.draw(people, rules, rng=0).pairs)
    assert sum(load**2 for load in loads.values()) == round(best.fun)


@pytest.mark.parametrize(("small_chain", "loose"), [(1000, 1), *slow((0, 1), (0, 9), (1000, 9))])
def test_a_walk_gives_the_extra_review_to_any_team(small_chain, loose, monkeypatch):
    """Ten equal teams, and some people in none: by symmetry each team is as likely."""
    monkeypatch.setattr(mixing, "SMALL_CHAIN", small_chain)
    monkeypatch.setattr(mixing, "MIN_SMALL_SWEEPS", 60)
    people, teams = teams_of([3] * 10)
    people += NAMES[:loose]
    instance, rng = instance_for(people, Rules(teams=teams)), np.random.default_rng(0)
    start, odd_ones = search.find(instance, rng), []
    for _ in range(60):
        matching = start.copy()
        assert mixing.mix(instance, matching, rng)
        edges = instance.edges(matching)[: len(people)]
        loads = degrees(edges, instance.n)[1][len(people) : -1]
        odd_ones.append(loads.argmax() if loose == 1 else loads.argmin())
    assert_uniform(odd_ones, range(10))


@pytest.mark.parametrize(
    ("sizes", "each", "fairness"),
    [
        ([4] * 10 + [3], 1, "uniform"),
        ([4] * 10 + [3], 3, "near-uniform"),
        ([5] * 100 + [3], 3, "near-uniform"),
        ([5] * 100 + [1], 3, "near-uniform"),
        ([100] * 5 + [3], 2, "near-uniform"),
    ],
)
def test_a_class_gets_even_loads_and_a_fair_label(sizes, each, fairness):
    people, teams = teams_of(sizes)
    draw = roster.draw(people, Rules(teams=teams, each=each), rng=0)
    loads = Counter(team for _, team in draw.pairs)
    assert (draw.fairness, len(loads)) == (fairness, len(teams))
    assert max(loads.values()) - min(loads.values()) == 1


def test_a_large_class_is_amended_with_proof():
    people, teams = teams_of([5] * 200)
    first = roster.draw(people, Rules(teams=teams, each=3), rng=0)
    reviewers = [giver for giver, team in first.pairs if team == "T7"]
    later = first.amend(leave=reviewers[:3], rng=0)  # T7 falls from 15 to 12, and needs 14.
    assert (len(later.changed), later.fewest_proved) == (2, True)
    later = first.amend(leave=teams["T7"], rng=0)
    assert set(reviewers) <= set(later.changed)
    assert later.fewest_proved


TEAMS = {"Otters": [A, B], "Owls": [C, D], "Voles": [E, F]}


@pytest.mark.parametrize(
    ("rules", "parts"),
    [
        (
            Rules(teams=TEAMS, each=3),
            ["Ada and Ben can review only Owls and Voles, but must review three", "each to 2"],
        ),
        (
            Rules(teams=TEAMS, groups=[[A, C]], never=[(A, E)]),
            ["Ada can review no team", "the group of Ada and Cy", "A draw exists if you drop"],
        ),
        (
            Rules(teams=TEAMS, pins=[(A, "Otters")]),
            ["pin from Ada to Otters contradicts the rule that no member reviews Otters"],
        ),
        (Rules(teams=TEAMS, pins=[(A, "Owls"), (A, E)]), ["Ada would have to review two times"]),
        (
            Rules(teams={"Otters": [A], "Owls": [B]}, pools=[[A, B, C], [D, E, F]]),
            ["the pool of Di, Eli and Fay has no team to review", "drop all pools"],
        ),
        (
            Rules(pools=[[A, B, C], [D, E, F]], pins=[(A, D)]),
            ["pin from Ada to Di cannot hold: everybody draws inside", "drop the pin"],
        ),
        (
            Rules(pools=[NAMES[:5], [F]]),
            ["in the pool of Fay, Fay is the only person", "add one more person to that pool"],
        ),
        (
            Rules(pools=[[A, B, C], [D, E, F]], groups=[[A, E, F]]),
            ["Eli and Fay can give only to Di", "the group of Eli and Fay", "A draw exists"],
        ),
    ],
)
def test_impossible_is_explained(rules, parts):
    with pytest.raises(Infeasible) as caught:
        roster.draw(NAMES[:6], rules)
    assert [part for part in parts if part not in str(caught.value)] == []


def test_a_lock_is_no_excuse_for_uneven_loads():
    people, teams = teams_of([3, 3, 3])
    first = roster.draw(people, Rules(teams=teams), rng=0)
    locked = [giver for giver, team in first.pairs if team == "T0"]
    leave = [next(n for n in members if n not in locked) for members in teams.values()]
    with pytest.raises(Infeasible, match=r"(?s)locked, the teams' loads cannot.*drop the lock"):
        first.amend(leave=leave, lock=locked)


@pytest.mark.parametrize("more", [{"ring": True}, {"mutual": False}])
def test_rules_between_people_are_refused_in_a_review(more):
    with pytest.raises(InvalidInput, match="no meaning in a review"):
        roster.draw(NAMES[:6], Rules(teams=TEAMS, **more))


def test_the_weakest_pool_gives_the_label():
    people = crowd(124)
    rules = Rules(pools=[people[:10], people[10:]], groups=chunks(people[10:], 10), each=9)
    assert roster.draw(people, rules, rng=0).fairness == "near-uniform"
