"""Values from the specification and from the literature, and sizes beyond brute force."""

import math

import numpy as np
import pytest
from sympy import Matrix

from permsmith import (
    Avoiders,
    Derangements,
    MultisetPermutations,
    Permutations,
    Restricted,
    Undecided,
)
from permsmith.engine.arrays import generator_state
from permsmith.engine.blocks import BlockTable, Shares
from permsmith.engine.boards import methods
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
from permsmith.stats import contains_pattern
from tests.families.frequencies import assert_uniform

L, M, P = list("aaabbc"), list("xyxyxy"), Permutations(6)


@pytest.mark.parametrize(
    ("family", "count", "tenth", "pinned", "completed"),
    [
        (P.where(max_run(1, L)), 120, "035241", 20, "130425"),
        (P.where(max_run(1, L, cyclic=True)), 72, "051423", 12, "130425"),
        (P.where(min_gap(2, L, only=["b"])), 288, "031254", 60, "130245"),
        (P.where(not_next([("a", "b")], L)), 144, "053421", 24, "120534"),
        (P.where(before([("b", "c")], L)), 240, "021435", 40, "120345"),
        (P.where(together(L)), 72, "102435", 16, "120345"),
        (P.where(balanced(2, M)), 288, "014352", 48, "120345"),
        (P.where(max_run(1, L), max_run(2, M)), 76, "045231", 14, "130452"),
        (Derangements(6).where(max_run(1, L)), 39, "230451", 10, "130452"),
        (Derangements(6).where(Avoiders(6, "231")), 31, "501423", 7, "320154"),
    ],
)
def test_small_families(family, count, tenth, pinned, completed):
    assert (family.count(), family.count({2: 0})) == (count, pinned)
    assert family.unrank(9).tolist() == list(map(int, tenth))
    assert family.complete({2: 0}).tolist() == list(map(int, completed))


@pytest.mark.parametrize(
    ("rules", "count", "sixth", "pinned"),
    [
        ([within(L)], 12, "102435", 4),
        ([in_order(L)], 60, "013425", 9),
        ([in_order(L, by=[1, 2, 2, 2, 1, 1])], 120, "014325", 18),
        ([together(L), in_order(L)], 6, "534012", 1),
        ([at([0, 1, -1], L, only=["b"])], 144, "035214", 36),
        ([balanced(4, L)], 432, "014352", 72),
        ([even_transitions(M)], 648, "013254", 108),
        ([even_transitions(L)], 216, "014532", 36),
        ([even_transitions(list("aabbcc"), repeats=False)], 144, "025314", 24),
        ([max_run(1, crossed(L, M))], 480, "012543", 72),
    ],
)
def test_small_designs(rules, count, sixth, pinned):
    family = P.where(*rules)
    assert (family.count(), family.count({2: 0})) == (count, pinned)
    assert family.unrank(5).tolist() == list(map(int, sixth))


def test_even_transitions_are_counted_as_the_best_theorem_says():
    """Each of 3 labels is followed by each 3 times. There are 3 * 9 spanning trees to a root."""
    tours = 27 * math.factorial(8) ** 3 * 27 // math.factorial(3) ** 9
    family = Permutations(27).where(even_transitions(np.arange(27) % 3))
    assert family.count() == tours * math.factorial(9) ** 3


@pytest.mark.parametrize("n", [256, 250])
def test_long_orders_are_found_by_the_search(n):
    labels = np.arange(n) * 4 // n
    for rule in (
        even_transitions(labels),
        balanced(93, np.arange(n) ** 2 % 31),
        balanced(7, labels),
        at(range(70), labels, only=[3]),
    ):
        family = Permutations(n).where(rule)
        assert family.contains_rows([family.first(), family.last()]).all()


def test_mississippi():
    assert MultisetPermutations(list(b"MISSISSIPPI")).where(max_run(1)).count() == 2016


def test_decks_with_no_equal_ranks_adjacent():
    decks = Permutations(52).where(max_run(1, np.arange(52) % 13)).count()
    assert round(decks / math.factorial(52), 6) == 0.045476


def test_blocks_in_which_no_label_moves_far_forward():
    # From one block to the next, a label moves at most 4 places forward: 5^20 * 4! ways.
    labels = np.arange(96) % 24
    family = Permutations(96).where(balanced(24, labels), min_gap(19, labels))
    assert family.count() == math.factorial(24) * (5**20 * 24) ** 3 * 24**24


@pytest.mark.parametrize(("n", "count"), [(8, 5242), (10, 479_306)])
def test_hertzsprung(n, count):
    pairs = [(i + d, i + 1 - d) for i in range(n - 1) for d in (0, 1)]
    assert Permutations(n).where(not_next(pairs)).count() == count


@pytest.mark.slow
def test_hertzsprung_for_18():
    test_hertzsprung(18, 860_568_917_787_402)


def test_a_longer_pattern():
    avoiders = Permutations(7).where(satisfying(lambda rows: ~contains_pattern(rows, "1342")))
    assert avoiders.count() == 2740


SEEN = [None, None, *np.repeat(np.arange(4), [4, 8, 8, 12]).tolist(), None, None]


@pytest.mark.parametrize(
    "rule",
    [
        max_run(1, SEEN),
        max_run(3, SEEN, only=[1, 3]),
        together(SEEN),
        balanced(9, SEEN),
        balanced(7, SEEN),
        in_order(SEEN, by=np.arange(36) % 2),
        at(range(3, 20), SEEN, only=[0, 1]),
    ],
)
def test_a_formula_agrees_with_the_graph(rule):
    family = Permutations(36).where(rule)
    assert family.count() == family._orders()._graph.count(10**9) > 2**63


def test_a_block_with_an_extra_of_very_many_labels():
    """Whichever entry stands alone in the last block, both blocks have their share."""
    family = Permutations(2600).where(balanced(2599, np.arange(2600) // 2))
    assert family.count() == math.factorial(2600)


def test_the_table_of_blocks_counts_long_weights_as_more_work():
    def is_ready(each):
        return BlockTable(Shares(np.array([0, each, each, 4 * each]), 2)).plan(50_000)

    assert is_ready(10)
    assert not is_ready(10**6)


def test_long_ranks():
    family = Permutations(120).where(min_gap(3, ["t"] * 20 + [None] * 100))
    assert family.count() == math.comb(120 - 19 * 3, 20) * math.factorial(20) * math.factorial(100)
    member = family.sample(rng=0)
    rank = family.rank(member)
    assert np.array_equal(family.unrank(rank), member)
    assert np.array_equal(family.unrank(rank + 1), family.next(member))
    assert family.rank(family.last()) == family.count() - 1


def test_chains_of_prerequisites():
    chains = before([(i, i + 1) for i in range(20) if i % 4 < 3])
    assert Permutations(35).where(chains).count() == math.factorial(35) // 24**5


def test_a_hard_count_is_refused_but_checking_works():
    family = Permutations(120).where(
        max_run(2, np.arange(120) // 30), max_run(2, np.arange(120) % 6)
    )
    with pytest.raises(Undecided, match="Checking an order still works"):
        family.count()
    assert family.first() in family


def test_a_long_order_is_checked():
    n = 200_000
    family = Permutations(n).where(min_gap(999, np.arange(n) % 1000), before([(0, n - 1)]))
    assert np.arange(n) in family
    assert family.violation(np.r_[1, 0, 2:n]).positions == (1, 1000)


@pytest.mark.parametrize("transposed", [False, True])
def test_at_most_15_places_late(transposed):
    late = np.arange(120)[:, None] - np.arange(120) <= 15
    family = Restricted(late.T if transposed else late)
    assert family.count() == 16**105 * math.factorial(15)
    assert family.contains_rows(family.sample(5, rng=0)).all()


def test_two_kinds_of_row():
    """Each kind of row takes its 13 or 14 own values, and they share the other 13."""
    family = Restricted(np.arange(40)[:, None] % 2 != np.arange(40) % 3)
    assert family.count() == math.comb(13, 7) * math.factorial(20) ** 2


@pytest.mark.parametrize("seed", range(6))
def test_boards_with_few_kinds(seed):
    rng = np.random.default_rng(seed)
    board = (rng.random((3, 5)) < 0.75)[rng.integers(3, size=5)] | np.eye(5, dtype=bool) * (
        seed < 3
    )
    members = list(Restricted(board).tuples())
    assert Matrix(board.astype(int)).per() == len(members)
    for by_graph in methods._counts(board)[-2:]:
        assert by_graph(10**9).work() == len(members)
    for by_graph in methods._draws(board, 10**9)[-2:] if members else ():
        by_graph(10**9).work(rows := np.empty((30 * len(members), 5), np.int32), generator_state(0))
        assert_uniform(rows, members)


def test_few_kinds_of_column():
    rng = np.random.default_rng(0)
    board = (rng.random((8, 60)) < 0.6)[np.arange(60) % 8][:, np.arange(60) % 4 * 3]
    board |= np.arange(60)[:, None] % 4 == np.arange(60) % 4
    family = Restricted(board)
    assert family.count() == Restricted(board.T).count() > 0
    assert family.contains_rows(family.sample(3, rng=0)).all()


def test_a_search_without_dead_ends_stays_within_its_budget_for_many_kinds():
    n = 60_000
    family = Derangements(n).where(not_next([(0, 1)], np.arange(n) % 3))
    assert family.first() in family
    family = Permutations(n).where(max_run(1, np.arange(n) % (n // 2)))
    assert family.repair(np.arange(n)).tolist() == list(range(n))


def test_a_count_of_runs_with_long_polynomials():
    """Two labels of one size can only take turns."""
    assert Permutations(300).where(max_run(1, [0, 1] * 150)).count() == 2 * math.factorial(150) ** 2
