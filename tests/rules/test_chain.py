"""The Markov chain, for bias under every pair of rules."""

import itertools

import numpy as np
import pytest

from permsmith import Permutations, Undecided, rules
from permsmith.engine import chain
from permsmith.engine.arrays import generator_state
from tests.families.frequencies import assert_mean
from tests.rules.means import chain_rows


def rules_for(albums):
    """Rules for albums of 10 tracks. None of them changes if the albums are renumbered."""
    album, track = np.divmod(np.arange(10 * albums), 10)
    return {
        "max_run": rules.max_run(1, track % 7),
        "min_gap": rules.min_gap(3, track),
        "not_next": rules.not_next([(0, 1), (1, 0), (2, 3), (4, 4), (9, 0), (9, 1)], track),
        "before": rules.before([(e, e + d) for e in np.flatnonzero(track == 0) for d in (1, 4, 7)]),
        "together": rules.together(album),
        "in_order": rules.in_order(album * 4 + track % 4),
        "within": rules.within(track // 5),
        "at": rules.at(np.flatnonzero(track < 3), track, only=[0, 1]),
        "balanced": rules.balanced(20 if albums > 2 else 10, track % 3),
        "even_transitions": rules.even_transitions(track % 2),
    }


def family_of(albums, pair):
    return Permutations(10 * albums).where(*map(rules_for(albums).get, pair))


QUICK = [("not_next", "together"), ("max_run", "at")]
every_pair = pytest.mark.parametrize(
    "pair",
    [
        pytest.param(pair, marks=() if pair in QUICK else pytest.mark.slow, id="-".join(pair))
        for pair in itertools.combinations(rules_for(1), 2)
    ],
)


def statistics(rows):
    """What the rules disturb: how near equal labels are, where they stand, and how evenly."""
    places, (album, track) = rows.argsort(axis=1), np.divmod(rows, 10)
    for seen in album, track, track % 2, track % 3, track % 7:
        yield from ((seen[:, d:] == seen[:, :-d]).sum(axis=1) for d in (1, 2, 4))
        yield (seen[:, : rows.shape[1] // 3] == 0).sum(axis=1) ** 2
    yield from (places[:, track::10].mean(axis=1) for track in (0, 1, 4, 8, 9))
    yield abs(np.diff(places, axis=1)).mean(axis=1)


@every_pair
def test_the_chain_forgets_its_start(pair):
    """All rows come from one start. By symmetry, it must not show in where an album stands."""
    family, row = family_of(20, pair), np.empty(200, np.int32)
    sampler = family._orders()._chain
    walk = sampler._valid_start(row, generator_state(1), 10**9)
    start, places = row.copy(), row.argsort().reshape(20, 10)
    lateness, found = (places - places.mean(axis=0)).ravel(), []
    for _ in range(30):
        row[:] = start
        chain._mix(walk, sampler._moves)
        assert row in family
        found.append(lateness @ row.argsort())
    assert_mean(np.array(found), 0)


@every_pair
def test_the_chain_agrees_with_an_exact_method(pair):
    """This takes the largest size at which an exact method is quick."""
    for albums in 12, 6, 4, 3, 2:
        family = family_of(albums, pair)
        if (plan := family._orders().plan(1e7, 200)) and plan.steps < 3e5:
            break
    exact, rough = np.empty((200, family.n), np.int32), chain_rows(family, 100)
    (plan or family._orders().plan(1e9, 200)).work(exact, generator_state(0))
    for a, b in zip(statistics(exact), statistics(rough), strict=True):
        assert abs(a.mean() - b.mean()) <= 4.5 * (a.var() / len(a) + b.var() / len(b)) ** 0.5 + 1e-9


def test_with_no_start_nothing_is_drawn(monkeypatch):
    monkeypatch.setattr(chain, "MAX_STEPS", 1e7)
    album, track = np.divmod(np.arange(240), 10)
    family = Permutations(240).where(
        rules.in_order(album * 2 + track % 2), rules.within(track // 5)
    )
    with pytest.raises(Undecided, match="no valid order was found"):
        family.sample(exact=False)


def test_a_chain_that_cannot_leave_its_start_draws_nothing(monkeypatch):
    """The labels must take turns, and no small change leads to another sequence of turns."""
    monkeypatch.setattr(chain, "MAX_STEPS", 1e7)
    family = Permutations(120).where(rules.min_gap(5, np.arange(120) % 6))
    with pytest.raises(Undecided, match="no way was found to mix"):
        chain_rows(family, 1)


@pytest.mark.parametrize("forced", [False, True])
def test_an_album_that_comes_before_another_has_its_mean_place(forced):
    album, first_tracks = np.arange(400) // 10, [(i, i + 1) for i in range(0, 400, 10)]
    family = Permutations(400).where(
        rules.together(album), rules.before([(0, 1)], album), rules.before(first_tracks)
    )
    rows = chain_rows(family, 300) if forced else family.sample(2000, exact=False, rng=0)
    assert_mean((rows == 0).argmax(axis=1) // 10 + 1, 41 / 3)
