"""Cases that other tools get wrong, and the Python interface."""

import json
import os
import pickle
import subprocess
import sys
import unicodedata

import numpy as np
import pytest

from permsmith import Infeasible, InvalidInput, Undecided, roster
from permsmith.assignment import cpsat, search
from permsmith.assignment.edges import Bans, encode, from_pairs, to_pairs
from permsmith.assignment.instance import OutOfTime
from permsmith.roster import Rules, store
from tests.roster.brute import NAMES, all_draws, chunks, crowd, is_ring, only

A, B, C, D, E, F = NAMES[:6]
COUPLES = chunks(NAMES[:6], 2)
TWO_COUPLES = {
    "never": [(a, b) for a in (A, B) for b in (C, D)] + [(b, a) for a in (A, B) for b in (C, D)]
}


@pytest.mark.parametrize(
    ("n", "rules", "count"),
    [
        (6, Rules(groups=[[A, B, C], [D, E]]), 36),
        (6, Rules(groups=COUPLES), 80),
        (6, Rules(groups=COUPLES, ring=True), 32),
        (6, Rules(), 265),
        (6, Rules(mutual=False), 160),
        (6, Rules(ring=True), 120),
        (4, Rules(never=[(A, B), (B, A)]), 4),
        (4, Rules(never=[(A, B)]), 6),
        (3, Rules(never=[(A, B), (B, C), (C, A)]), 1),
        (4, Rules(groups=[[A, B]], pins=[(B, C)]), 2),
        (4, Rules(**TWO_COUPLES), 1),
        (5, Rules(each=2), 216),
        (5, Rules(each=2, mutual=False), 24),
    ],
)
def test_every_valid_draw_occurs_and_no_other(n, rules, count):
    valid, seen, rng = set(all_draws(NAMES[:n], rules)), set(), np.random.default_rng(0)
    assert len(valid) == count
    for _ in range(20 * count):
        draw = roster.draw(NAMES[:n], rules, rng=rng)
        seen.add(frozenset(draw.pairs))
        assert draw.fairness == "uniform"
        if len(seen) == count > 10:
            break
    assert seen == valid


def test_three_groups_of_twenty_always_work():
    people = crowd(60)
    for seed in range(20):
        draw = roster.draw(people, Rules(groups=chunks(people, 20)), rng=seed)
        assert all(people.index(a) // 20 != people.index(b) // 20 for a, b in draw.pairs)


def test_a_leaver_from_a_couple_changes_two_people_in_three_ways():
    wanted = [(A, B), (B, A), (C, D), (D, E), (E, C)]
    first = next(d for s in range(999) if (d := roster.draw(NAMES[:5], rng=s)).pairs == wanted)
    ways = {tuple(first.amend(leave=[B], rng=seed).changed) for seed in range(40)}
    assert ways == {(A, C), (A, D), (A, E)}
    assert first.amend(leave=[B], lock=[C, D]).changed == [A, E]
    with pytest.raises(Infeasible, match="A draw exists if you drop the lock on") as caught:
        first.amend(leave=[B], lock=[C, D, E])
    assert "Cy to Di" not in str(caught.value)
    with pytest.raises(Infeasible, match="Ada is locked, but gives to somebody who leaves"):
        first.amend(leave=[B], lock=[A])


def petersen(n, **more):
    """For n = 5, 11, 17, ... these people can pair off in many ways, but form no ring."""
    links = {(i, (i + 1) % n) for i in range(n)} | {(i, n + i) for i in range(n)}
    links |= {(n + i, n + (i + 2) % n) for i in range(n)}
    return crowd(2 * n), only(crowd(2 * n), lambda i, j: (i, j) in links or (j, i) in links, **more)


@pytest.mark.parametrize(
    ("people", "rules", "parts"),
    [
        (
            NAMES[:5],
            Rules(groups=[[A, B, C], [D, E]]),
            [
                "Ada, Ben and Cy can give only to Di and Eli: three givers, two receivers",
                "the group of Ada, Ben and Cy",
                "if you add one more person",
            ],
        ),
        (
            NAMES[:4],
            Rules(**TWO_COUPLES, ring=True),
            ["Ada and Ben can give only to each other", "drop the ring"],
        ),
        (
            NAMES[:4],
            Rules(**TWO_COUPLES, mutual=False),
            [
                "Ada can give to or receive from only Ben",
                "Ada never draws Cy",
                "allow mutual pairs",
            ],
        ),
        (
            NAMES[:4],
            Rules(never=[(A, D), (B, D), (C, D)]),
            ["Di can receive from nobody", "drop the rule"],
        ),
        (
            NAMES[:4],
            Rules(groups=[[A, B]], pins=[(A, B)]),
            ["pin from Ada to Ben contradicts the group"],
        ),
        (NAMES[:4], Rules(never=[(A, B)], pins=[(A, B)]), ["contradicts the rule that Ada never"]),
        (NAMES[:4], Rules(pins=[(A, A)]), ["nobody gives to themself", "drop the pin"]),
        (NAMES[:4], Rules(pins=[(A, C), (B, C)]), ["Cy would have to receive two times"]),
        (NAMES[:4], Rules(pins=[(A, B), (B, A)], mutual=False), ["against mutual pairs"]),
        (NAMES[:4], Rules(pins=[(A, B), (B, A)], ring=True), ["Ada and Ben must form a circle"]),
        (NAMES[:3], Rules(pins=[(A, B), (B, A)]), ["Cy can give to nobody", "pin from Ada to Ben"]),
        (NAMES[:4], Rules(each=2, mutual=False), ["at least 5 people"]),
        (NAMES[:3], Rules(each=9), ["at least 10 people", "lower each to 2"]),
        (NAMES[:5], Rules(groups=[[A, B, C]], each=2), ["six pairs needed, at most 4 possible"]),
        ([A], Rules(), ["Ada is the only person", "add one more person"]),
        (*petersen(5, ring=True), ["cannot form one ring", "drop the ring"]),
    ],
)
def test_impossible_is_explained(people, rules, parts):
    pytest.importorskip("ortools")  # Without it some reasons are less exact.
    with pytest.raises(Infeasible) as caught:
        roster.draw(people, rules)
    assert [part for part in parts if part not in str(caught.value)] == []


def test_a_shortage_is_found_among_thousands():
    people = crowd(5000)
    rules = Rules(
        groups=[people[:2500], [*people[:3], *people[2500:4997]], [*people[:3], people[4997]]]
    )
    with pytest.raises(Infeasible, match=r"P0, P1 and P2 can .* P4998 and P4999: three"):
        roster.draw(people, rules)


def test_a_needle_is_found_among_thousands():
    people = crowd(3000)
    rules = Rules(groups=[people[:1500], [*people[:3], *people[1500:2997]]])
    draw = roster.draw(people, rules, rng=0)
    assert {receiver for _, receiver in draw.pairs[:3]} == set(people[2997:])


@pytest.mark.parametrize(
    ("groups", "more", "message"),
    [
        (
            [range(600), [0, *range(600, 1199)]],
            {"mutual": False},
            "P0 can give to or .* only P1199",
        ),
        ([range(600), [0, *range(600, 1199)]], {"ring": True}, "P0 can give to or .* only P1199"),
        (
            [[*range(a, a + 300), *range(b, b + 300)] for a in (0, 300) for b in (600, 900)],
            {"ring": True},
            "can give only to each other",
        ),
    ],
)
def test_plain_reasons_need_no_time(groups, more, message):
    people = crowd(1200)
    rules = Rules(groups=[[people[i] for i in group] for group in groups], **more)
    with pytest.raises(Infeasible, match=message):
        roster.draw(people, rules, time_limit=1e-6)


def test_one_possible_draw_among_many_people_exposes_them_all():
    people = crowd(80)
    draw = roster.draw(people, only(people, lambda i, j: (j - 1) % 80 >= i))
    assert (draw.fairness, draw.exposed()) == ("uniform", people)


def test_running_out_of_time_is_undecided():
    with pytest.raises(Undecided, match="time limit"):
        roster.draw(*petersen(53, ring=True), time_limit=1e-6)


@pytest.mark.parametrize(
    ("n", "size", "more", "join", "changed"),
    [
        (3000, 1000, {}, 7, 0),
        (3000, 1000, {"ring": True}, 1, 1),
        (600, 5, {"each": 3, "mutual": False}, 1, 3),
        (600, 5, {"each": 3}, 2, 2),
        (600, 5, {"each": 3}, 4, 0),
    ],
)
def test_joiners_in_a_large_draw(n, size, more, join, changed):
    people = crowd(n)
    first = roster.draw(people, Rules(groups=chunks(people, size), **more), rng=0)
    later = first.amend(join=NAMES[:join], rng=0)
    assert (len(later.changed), later.fewest_proved) == (changed, True)


def test_a_ring_whose_gap_cannot_be_closed_changes_three():
    people = crowd(900)
    first = roster.draw(people, Rules(groups=chunks(people, 300), ring=True), rng=0)
    onward = dict(first.pairs)
    giver = next(p for p in people if int(p[1:]) // 300 == int(onward[onward[p]][1:]) // 300)
    later = first.amend(leave=[onward[giver]], rng=0)
    assert (len(later.changed), later.fewest_proved) == (3, True)
    assert is_ring(later.people, later.pairs)


def test_an_amendment_says_when_it_is_not_proved(monkeypatch):
    def out_of_time(_model, effort):
        raise OutOfTime

    monkeypatch.setattr(cpsat.Model, "_run", out_of_time)
    later = roster.draw(crowd(20), Rules(each=3), rng=0).amend(join=[A], rng=0)
    assert not later.fewest_proved
    assert roster.verify(later.people, later.pairs, later.rules) == []


def test_whoever_loses_one_receiver_keeps_the_others():
    first = roster.draw(crowd(40), Rules(each=3), rng=0)
    later = first.amend(leave=["P0"], rng=0)
    assert {pair for pair in first.pairs if "P0" not in pair} <= set(later.pairs)


def test_rules_that_name_a_leaver_lapse():
    first = roster.draw(NAMES[:6], Rules(groups=[[A, B, C]], pins=[(D, A)], never=[(A, E), (E, B)]))
    assert first.amend(leave=[A], join=["Gus"]).rules == Rules(groups=[[B, C]], never=[(E, B)])


def test_names_match_across_case_spacing_and_unicode_form():
    people = ["Zoë O'Brien", B, C]
    pin = (unicodedata.normalize("NFD", " ZOË  o’brien"), "cy")
    assert roster.draw(people, Rules(pins=[pin])).pairs[0] == (people[0], C)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: roster.draw([]), "no people"),
        (lambda: roster.draw("Ada"), "single string"),
        (lambda: roster.draw([A, 7]), "must be a string"),
        (lambda: roster.draw([A, " "]), "blank"),
        (lambda: roster.draw([A, "ADA "]), "the same name"),
        (lambda: roster.draw(map(str, range(10**9))), "100,000"),
        (lambda: roster.draw(crowd(2000), Rules(each=501)), "1,000,000"),
        (lambda: roster.draw([A, B], {"ring": True}), "roster.Rules"),
        (lambda: roster.draw([A, B], Rules(pins=[("Benn", A)])), "did you mean 'Ben'"),
        (lambda: roster.draw([A, B], rng=-1), "rng"),
        (lambda: roster.draw([A, B], time_limit=float("nan")), "time_limit"),
        (lambda: Rules(groups=[A, B]), "single string"),
        (lambda: Rules(pins=[(A, B, C)]), "giver, receiver"),
        (lambda: Rules(each=0), "each"),
        (lambda: Rules(each=1.5), "each"),
        (lambda: Rules(ring="yes"), "True or False"),
        (lambda: Rules(ring=True, each=2), "ring"),
        (lambda: roster.draw([A, B, C]).amend(leave=A), "single string"),
        (lambda: roster.draw([A, B, C]).amend(leave=[D]), "not on the list"),
        (lambda: roster.draw([A, B, C]).amend(join=["ada"]), "already on the list"),
        (lambda: roster.draw([A, B, C]).amend(join=[D], lock=[D]), "is joining"),
        (lambda: roster.draw([A, B, C]).amend(leave=[A], lock=[A]), "is leaving"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InvalidInput, match=message):
        call()


def test_a_draw_is_a_value_that_keeps_its_secret():
    draw = roster.draw(NAMES, Rules(groups=COUPLES), rng=1)
    draw.pairs.clear()
    assert pickle.loads(pickle.dumps(draw)) == draw == roster.draw(NAMES, draw.rules, rng=1)
    assert [giver for giver, _ in draw.pairs] == NAMES
    assert A not in repr(draw)
    assert roster.draw(crowd(30)).pairs != roster.draw(crowd(30)).pairs


def test_an_edge_has_64_bits_even_if_its_ends_have_32():
    givers, receivers = np.array([[3, 70_000], [5, 1]], np.int32)
    assert to_pairs(encode(givers, receivers)) == [(3, 5), (70_000, 1)]


def test_the_checker_stops_a_wrong_result(monkeypatch):
    wrong = from_pairs([(0, 0), (1, 1)]), "uniform"
    monkeypatch.setattr("permsmith.roster.draws.sample", lambda *_: wrong)
    with pytest.raises(RuntimeError, match="Ada gives to themself"):
        roster.draw([A, B])


def test_a_seed_gives_one_draw_in_every_process_and_easy_draws_load_no_solver():
    script = """if True:
        import sys
        from permsmith import roster
        people = {f"P{i}" for i in range(60)}
        rules = roster.Rules(groups=[{f"P{i}" for i in range(k, 60, 3)} for k in range(3)], each=2)
        first = roster.draw(people, rules, rng=5)
        print(first.pairs, first.amend(leave={"P1", "P2"}, join=set("ABCDEF"), rng=5).pairs)
        assert "ortools" not in sys.modules
    """
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_helper_who_turns_a_pair_around_counts_towards_the_proof(seed):
    # Four givers lose a receiver. Only if 10 gives up 11 and 12 can those two give to 10.
    pairs = {(i, (i + step) % 100) for i in range(100) for step in (1, 2)}
    pairs -= {(8, 10), (9, 10), (11, 13), (12, 14)}
    pairs |= {(11, 100), (12, 100), (100, 10), (100, 13), (8, 101), (9, 101), (101, 10), (101, 14)}
    document = {
        "format": "permsmith-draw",
        "version": 1,
        "fairness": "valid",
        "people": [{"name": str(i)} for i in range(102)],
        "rules": {"each": 2, "mutual": False, "never": [["8", "10"], ["9", "10"]]},
        "pairs": [[str(a), str(b)] for a, b in pairs],
    }
    before = roster.Draw(store.decode(json.dumps(document).encode(), "f"))
    later = before.amend(leave=["100", "101"], rng=seed)
    assert (later.changed, later.fewest_proved) == (["8", "9", "10", "11", "12"], True)


def test_one_person_in_very_many_groups():
    people = [str(i) for i in range(2000)]
    groups = [["0", *people[start : start + 20]] for start in range(1, 1900, 20)]
    bans = Bans(2000, [list(map(int, group)) for group in groups])
    assert len(bans.layers) <= 32
    assert int(dict(roster.draw(people, roster.Rules(groups=groups)).pairs)["0"]) > 1900


def test_a_table_is_not_a_list_of_people():
    with pytest.raises(InvalidInput, match="give one column"):
        roster.draw(np.array([["Ada", "a@x.org"], ["Ben", "b@x.org"]]))


def test_a_search_too_large_to_hold_is_undecided(monkeypatch):
    monkeypatch.setattr(search, "MAX_SEARCHED", 10)
    with pytest.raises(Undecided, match="too much memory"):
        roster.draw(*petersen(53, ring=True))
