"""Each way to draw, by its frequencies."""

import contextlib
import itertools
import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from permsmith import (
    LabelDerangements,
    MultisetPermutations,
    Pairings,
    Permutations,
    SingleCycles,
    Undecided,
)
from permsmith.engine import automata, chain, graph, orders, runs
from permsmith.engine.arrays import generator_state
from permsmith.families.family import is_uniform
from permsmith.families.labels import read_labels
from permsmith.rules import (
    at,
    balanced,
    before,
    crossed,
    even_transitions,
    in_order,
    max_run,
    min_gap,
    not_next,
    satisfying,
    together,
    within,
)
from tests.families.frequencies import assert_mean, assert_uniform
from tests.rules import definitions
from tests.rules.definitions import mixture, some_pins
from tests.rules.means import chain_rows, equal_labels_apart, exact_mean
from tests.sizes import slow


def labels(kinds, each):
    return np.repeat(np.arange(kinds), each)


def small_cases(seeds, most):
    for seed in seeds:
        case = mixture(seed, 5)
        given, members = some_pins(case, random.Random(seed)) if seed % 3 == 0 else ({}, case[1])
        if 1 < len(members) <= most and case.family._constraints:
            yield case.family, given, members


def each_method(family, given, size):
    """Yield rows from each method that applies, and not only from the cheapest."""
    engine = family._orders(family._pins(given))
    for method in engine._methods:
        if (plan := method(10**7)) and plan.steps * size < 1e8:
            rows = np.empty((size, family.n), np.int32)
            family._of_values(plan.work)(rows, generator_state(size))
            yield rows


@pytest.mark.parametrize("seeds", [range(80), *slow(range(80, 500))])
def test_every_method_is_uniform(seeds):
    tried = 0
    for family, given, members in small_cases(seeds, 40):
        assert_uniform(family.sample(30 * len(members), given=given, rng=1), members, family)
        for rows in each_method(family, given, 25 * len(members)):
            assert_uniform(rows, members, family, given)
            tried += 1
    assert tried > 30


A, B = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 0, 0, 1, 1]
THREE = [0, 0, 0, 0, 1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("rules", "given"),
    [
        ([max_run(2, A), max_run(2, B)], {}),
        ([max_run(2, A, cyclic=True), not_next([(1, 1)], [0, 0, 0, 1, 0, 0, 1, 1])], {3: 0}),
        ([max_run(2, THREE), min_gap(2, THREE, only=[2])], {0: 8, 5: 1}),
        ([balanced(4, crossed(A, B)), max_run(2, A), max_run(1, B)], {}),
        ([balanced(4, [*THREE[:8], None]), max_run(2, THREE)], {}),
        ([balanced(4, [0, 0, 0, 1, 1, 1]), max_run(2, [0, 0, 0, 1, 1, 1])], {}),
        ([even_transitions(THREE)], {}),
        ([even_transitions([0, 0, 1, 1, 2, 2, 3, 3], repeats=False)], {0: 0}),
        ([together([0, 0, 0, 1, 1, 2, 2, None]), max_run(2, B)], {0: 3, 7: 2}),
        ([within(A), in_order(B), at([0, 1, 6, 7], THREE[:8], only=[2])], {}),
    ],
)
@pytest.mark.parametrize("strides", [60, *slow(8, 10_000)])
def test_every_method_gives_each_sequence_of_a_design_its_share(monkeypatch, rules, given, strides):
    monkeypatch.setattr(automata, "_MAX_STRIDES", strides)
    columns = [read_labels(rule.labels).codes for rule in rules]
    family, kinds = Permutations(len(columns[0])).where(*rules), np.transpose(columns)
    members = np.concatenate(list(family.batches()))
    members = members[(members[:, list(given)] == list(given.values())).all(axis=1)]
    expected = {tuple(row) for row in kinds[members].reshape(len(members), -1).tolist()}
    drawn = list(each_method(family, given, 15 * len(expected) + 100))
    assert drawn
    for rows in drawn:
        assert family.contains_rows(rows).all()
        assert_uniform(kinds[rows].reshape(len(rows), -1), expected)


def test_tours_weigh_rare_and_common_successors():
    """Label 1 is followed by two labels once more, among shares that are rounded down to 0 or 1."""
    seen = np.repeat([1, 2, 3, 4], [4, 1, 3, 1])
    rings = MultisetPermutations(seen - 1).where(even_transitions(range(4)))
    (constraint,) = Permutations(9).where(even_transitions(seen))._constraints
    rows = np.empty((40 * rings.count(), 9), np.int32)
    constraint.method()(10**7).work(rows, generator_state(0))
    assert_uniform(rows - 1, list(rings.tuples()))


def test_even_transitions_with_a_rare_label():
    family = Permutations(2004).where(even_transitions(labels(5, [500, 500, 4, 500, 500])))
    assert family.contains_rows(family.sample(5, rng=0)).all()


def test_walks_cancel_the_rounding_of_their_tables(monkeypatch):
    """With shares that are up to twice what they should be, the walks are far from uniform."""
    whole_shares, noise = automata._whole_shares, np.random.default_rng(0)
    monkeypatch.setattr(automata, "_MAX_STRIDES", 200)
    monkeypatch.setattr(automata, "_MARGIN", 2.5)
    monkeypatch.setattr(
        automata,
        "_whole_shares",
        lambda flows, whole: whole_shares(flows * noise.uniform(1, 2, flows.shape), whole),
    )
    family = Permutations(9).where(max_run(1, THREE))
    ((labels, method, _),) = automata.ways_to_walk(family._orders().constraints, family._no_pins())
    expected = {tuple(row) for rows in family.batches() for row in labels[rows].tolist()}
    method(10**8).work(rows := np.empty((200 * len(expected), 9), np.int32), generator_state(0))
    assert_uniform(rows, expected)


@pytest.mark.parametrize("sizes", [(20, 20, 20, 20), (30, 12, 14, 24)])
def test_a_factorial_design_has_the_means_of_the_graph(sizes):
    """The walks and the state graph share no code."""
    a, b = np.repeat([0, 0, 1, 1], sizes), np.repeat([0, 1, 0, 1], sizes)
    family = Permutations(80).where(max_run(3, a), max_run(2, b))
    states = family._orders()._graph
    assert states.grow(10**9)
    states.draw(exact := np.empty((4000, 80), np.int32), generator_state(0))
    for _, method, _ in automata.ways_to_walk(family._orders().constraints, family._no_pins())[:2]:
        method(10**9).work(cells := np.empty((1000, 80), np.int32), generator_state(0))
        for distance in 1, 2, 3:
            mean = equal_labels_apart((2 * a + b)[exact], distance).mean()
            same = equal_labels_apart(cells, distance)
            assert abs(same.mean() - mean) < 4.5 * same.std() * (1 / 1000 + 1 / 4000) ** 0.5


@pytest.mark.parametrize(
    ("pairs", "seen", "given"),
    [
        ([(0, 1), (0, 2), (4, 3)], range(5), {}),
        ([("a", "b"), ("d", "c")], ["a", "c", "a", "b", "d", None], {1: 2}),
    ],
)
def test_prerequisites_in_separate_parts(pairs, seen, given):
    members = [
        order
        for order in itertools.permutations(range(len(seen)))
        if definitions.before([seen[entry] for entry in order], pairs)
        and all(order[place] == entry for place, entry in given.items())
    ]
    family = Permutations(len(seen)).where(before(pairs, seen))
    assert family.count(given) == len(members)
    for rows in each_method(family, given, 100 * len(members)):
        assert_uniform(rows, members)


def test_prerequisites_in_many_rules():
    family = Permutations(100).where(*(before([(i, i + 1)]) for i in range(0, 80, 2)))
    assert family.count() == math.factorial(100) // 2**40
    rows = family.sample(300, rng=0)
    assert family.contains_rows(rows).all()
    assert_mean((rows == 78).argmax(axis=1), 101 / 3 - 1)


def test_many_chains_are_counted_and_drawn_exactly():
    family = Permutations(200).where(before([(i, i + 1) for i in range(80) if i % 4 < 3]))
    assert family.count() == math.factorial(200) // 24**20
    rows = family.sample(300, rng=0)
    assert family.contains_rows(rows).all()
    assert_mean((rows == 0).argmax(axis=1), 201 / 5 - 1)  # The first of four random places.


@pytest.mark.parametrize("bits", [1, 2, 3])
def test_the_graph_is_exact_however_coarse_its_bounds(monkeypatch, bits):
    monkeypatch.setattr(graph, "_BOUND_BITS", bits)
    family = Permutations(6).where(max_run(2, list("aaabbc")), before([(4, 1), (1, 5), (0, 3)]))
    states = family._orders()._graph
    assert states.grow(10**7)
    states.draw(rows := np.empty((20_000, 6), np.int32), generator_state(0))
    assert_uniform(rows, list(family.tuples()))


@pytest.mark.parametrize(
    ("seen", "k"),
    [
        ([1, 1, 1, 2, 2, 0], 1),
        ([1, 1, 1, 2, 2, 2], 2),
        *slow(([1, 1, 1, 2, 2, 3, 3, 0], 1), ([1] * 4 + [2] * 3 + [0], 2)),
    ],
)
def test_the_table_of_runs_cancels_its_rounding(monkeypatch, seen, k):
    """With a few units to share out, the proposals are far from uniform."""
    monkeypatch.setattr(runs, "_UNIT", 6)
    monkeypatch.setattr(runs, "_MARGIN", 1.5)
    seen = np.array(seen, np.int32)
    family = Permutations(len(seen)).where(max_run(k, seen, only=[1, 2, 3][: seen.max()]))
    expected = {tuple(row) for rows in family.batches() for row in seen[rows].tolist()}
    runs.RunTable(seen, k).draw(
        rows := np.empty((25 * len(expected), len(seen)), np.int32), generator_state(0)
    )
    assert_uniform(rows, expected)


def test_the_mean_of_the_well_known_trial_list():
    """120 trials in 4 conditions with runs of at most 2 have 20.36 equal neighbours."""
    seen = labels(4, 30)
    family = Permutations(120).where(max_run(2, seen))
    by_table = np.empty((300, 120), np.int32)
    runs.RunTable((seen + 1).astype(np.int32), 2).draw(by_table, generator_state(0))
    assert_mean(equal_labels_apart(by_table, 1), 20.36)
    for rows in family.sample(1000, rng=0), chain_rows(family, 150):
        assert family.contains_rows(rows).all()
        assert_mean(equal_labels_apart(seen[rows], 1), 20.36)


@pytest.mark.parametrize(
    ("seen", "rule", "k", "distance"),
    [
        (labels(3, 12), max_run, 1, 2),
        *slow((np.repeat([0, 1], [25, 14]), max_run, 2, 1)),
        (labels(5, 4), min_gap, 3, 4),
        (labels(6, 3), min_gap, 1, 2),
    ],
)
def test_the_chain_has_the_exact_mean_on_loose_and_tight_rules(seen, rule, k, distance):
    family = Permutations(len(seen)).where(rule(k, seen))
    rows = chain_rows(family, 200)
    assert family.contains_rows(rows).all()
    assert_mean(equal_labels_apart(seen[rows], distance), exact_mean(seen, rule, k, distance))


@pytest.mark.parametrize("seeds", [range(40), *slow(range(40, 300))])
def test_the_chain_obeys_every_rule(monkeypatch, seeds):
    monkeypatch.setattr(chain, "MAX_STEPS", 2e7)
    drawn = 0
    for family, given, members in small_cases(seeds, 120):
        with contextlib.suppress(Undecided):  # So few orders are often out of each other's reach.
            assert set(map(tuple, chain_rows(family, 2, given).tolist())) <= set(members), family
            drawn += 1
    assert drawn > len(seeds) / 5


@pytest.mark.parametrize(
    "family",
    [
        Permutations(5).where(not_next([(0, 1), (1, 2), (4, 0)], cyclic=True), before([(2, 3)])),
        Permutations(5).where(together(list("aabbc")), max_run(2, list("xxxyx"))),
        SingleCycles(5).where(min_gap(1, list("aabcd"))),
    ],
)
def test_the_chain_is_close_to_uniform(family):
    assert_uniform(chain_rows(family, 25 * family.count()), list(family.tuples()))


@pytest.mark.parametrize(
    "family",
    [
        Permutations(192).where(min_gap(20, labels(48, 4))),
        Permutations(200).where(min_gap(12, labels(20, 10), cyclic=True)),
        Pairings(120).where(LabelDerangements(labels(3, 40))),
    ],
)
def test_rules_too_tight_for_an_exact_draw(monkeypatch, family):
    monkeypatch.setattr(orders, "_CHEAP", 1e6)
    monkeypatch.setattr("permsmith.families.family.MAX_STEPS", 1e6)
    assert not is_uniform(family)
    one, other = family.sample(2, exact=False, rng=0)
    assert one in family
    assert other in family
    assert (one != other).mean() > 0.8


def test_an_exact_draw_says_what_still_works(monkeypatch):
    monkeypatch.setattr(orders, "MAX_STEPS", 1e6)
    with pytest.raises(Undecided, match=r"no exactly uniform method .* Try exact=False"):
        Permutations(192).where(min_gap(20, labels(48, 4))).sample()


def test_where_an_exact_draw_is_cheap_there_is_no_other():
    family = Permutations(108).where(max_run(1, labels(3, 36)))
    assert is_uniform(family)
    assert np.array_equal(family.sample(3, rng=5, exact=False), family.sample(3, rng=5))


def test_a_seed_depends_on_no_thread_and_no_earlier_call(monkeypatch):
    def make():
        return Permutations(80).where(max_run(2, labels(4, 20)))

    expected, used = make().sample(300, rng=7), make()
    used.unrank(5), used.sample(1), used.sample(5000), used.count({0: 1})
    assert np.array_equal(used.sample(300, rng=7), expected)
    shared = make()
    with ThreadPoolExecutor(3) as pool:
        for rows in pool.map(lambda _: shared.sample(300, rng=7), range(3)):
            assert np.array_equal(rows, expected)
    monkeypatch.setenv("PERMSMITH_THREADS", "1")
    assert np.array_equal(make().sample(300, rng=7), expected)


def test_an_interrupted_listing_loses_no_member():
    calls = itertools.count()

    def test(rows):
        if next(calls) == 1:
            raise KeyboardInterrupt
        return rows[:, 0] != 3

    family = Permutations(7).where(satisfying(test))
    with pytest.raises(KeyboardInterrupt):
        family.rank([6, 5, 4, 3, 2, 1, 0])
    assert family.rank([6, 5, 4, 3, 2, 1, 0]) == 6 * 720 - 1


def test_a_rough_draw_gets_past_a_test_that_the_chain_seldom_passes(monkeypatch):
    monkeypatch.setattr(chain, "MAX_STEPS", 1e5)
    monkeypatch.setattr(orders, "_CHEAP", 100)
    family = Permutations(30).where(satisfying(lambda rows: (rows[:, :2] == [1, 0]).all(axis=1)))
    assert family.sample(rng=1, exact=False) in family
