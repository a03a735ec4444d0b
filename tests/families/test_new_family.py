"""A family that supplies only one or two hooks gets every operation."""

import itertools
import math
import pickle
import random

import pytest

from permsmith import Derangements, Infeasible, Undecided
from permsmith._core.flaws import sentence
from permsmith.engine.constraints import Constraint
from permsmith.families.family import Family
from permsmith.rules import not_next
from tests.families.frequencies import assert_uniform


class Apart(Family):
    """Neighbours differ by at least 2, which is impossible for n = 2 and 3."""

    def _flaw(self, values):
        if len(set(values)) < self.n or (abs(values[1:] - values[:-1]) == 1).any():
            return sentence("an entry repeats, or two neighbours differ by 1")
        return None


class Pruned(Apart):
    def _machine(self, pins):
        close = [(a, a + 1) for a in range(self.n - 1)]
        bound = not_next(close + [pair[::-1] for pair in close])._bind(self._universe())
        return bound and Constraint(bound.labels, bound.build)


def members_of(n):
    orders = itertools.permutations(range(n))
    return [p for p in orders if all(abs(a - b) > 1 for a, b in itertools.pairwise(p))]


def plain(p):
    return None if p is None else tuple(p.tolist())


@pytest.mark.parametrize("n", range(6))
@pytest.mark.parametrize("make", [Apart, Pruned])
def test_order_and_ranks(make, n):
    family, members = make(n), members_of(n)
    orders = list(itertools.permutations(range(n)))
    assert family.contains_rows(orders).tolist() == [p in members for p in orders]
    assert (bool(family), family.count()) == (bool(members), len(members))
    assert (
        list(family.tuples()) == [plain(p) for rows in family.batches(3) for p in rows] == members
    )
    assert family.rank_rows(members).tolist() == list(range(len(members)))
    assert list(map(plain, family.unrank_rows(range(len(members))))) == members
    for rank, p in enumerate(members):
        assert (family.rank(p), plain(family.unrank(rank))) == (rank, p)
        around = [plain(family.previous(p)), p, plain(family.next(p))]
        assert around == [None, *members, None][rank : rank + 3]
    if members:
        assert (plain(family.first()), plain(family.last())) == (members[0], members[-1])
    else:
        with pytest.raises(Infeasible, match=r"no order|cannot be met"):
            family.first()
    assert pickle.loads(pickle.dumps(family)) == family


@pytest.mark.parametrize("make", [Apart, Pruned])
def test_pins_and_repair(make):
    family, members, rng = make(5), members_of(5), random.Random(0)
    for _ in range(60):
        given = [rng.choice([-1, -1, rng.randrange(5)]) for _ in range(5)]
        agreeing = [p for p in members if all(v in (-1, p[i]) for i, v in enumerate(given))]
        assert family.count(given) == len(agreeing)
        if agreeing:
            assert plain(family.complete(given)) == agreeing[0]
            assert plain(family.sample(given=given, rng=0)) in agreeing
        else:
            with pytest.raises(Infeasible):
                family.complete(given)
        values = tuple(rng.choices(range(5), k=5))
        best = next(p for kept in range(5, -1, -1) for p in members if p[:kept] == values[:kept])
        assert plain(family.repair(values)) == best


def test_samples_are_uniform():
    assert_uniform(Pruned(5).sample(3000, rng=0), members_of(5))
    assert sorted(map(plain, Pruned(5).sample(14, rng=0, replace=False))) == members_of(5)


def test_it_is_a_rule_and_takes_rules():
    expected = [p for p in members_of(5) if p in Derangements(5)]
    for family in Apart(5).where(Derangements(5)), Derangements(5).where(Apart(5)):
        assert list(family.tuples()) == expected


def test_long_work_is_undecided_without_a_machine(monkeypatch):
    monkeypatch.setattr("permsmith.engine.search.MAX_STEPS", 1e7)
    assert Apart(30).sample(rng=0) in Apart(30)
    with pytest.raises(Undecided, match="in the work allowed"):
        Apart(30).first()
    assert Pruned(30).first() in Apart(30)
    assert Pruned(12).count() == hertzsprung(12)


def hertzsprung(n):
    """Glue runs of consecutive values, by inclusion and exclusion."""
    total = math.factorial(n)
    for glued in range(1, n):
        ways = sum(
            math.comb(glued - 1, runs - 1) * math.comb(n - glued, runs) * 2**runs
            for runs in range(1, glued + 1)
        )
        total += (-1) ** glued * ways * math.factorial(n - glued)
    return total
