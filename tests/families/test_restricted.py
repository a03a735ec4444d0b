"""`Restricted`: each of its methods on its own, published counts, and its budget."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import sparse
from scipy.sparse import csgraph

from permsmith import Derangements, Infeasible, InvalidInput, Restricted, Undecided
from permsmith.engine.arrays import generator_state
from permsmith.engine.boards import methods, table
from permsmith.engine.boards.methods import BipartiteGraph, block_numbers
from permsmith.engine.methods import MAX_STEPS
from tests.definitions import instances, members
from tests.families.frequencies import assert_mean, assert_uniform


def moves(n):
    return np.arange(n) - np.arange(n)[:, None]


def menage(n):
    return moves(n) % n > 1


def menage_number(n):
    """Touchard's formula."""
    terms = (
        (-1) ** k * 2 * n * math.comb(2 * n - k, k) // (2 * n - k) * math.factorial(n - k)
        for k in range(n + 1)
    )
    return sum(terms)


def one_block_boards():
    for n in 4, 5, 6:
        for (allowed,) in instances("Restricted", n):
            board, expected = np.array(allowed), members("Restricted", allowed)
            if expected and len(set(block_numbers(board, np.int32(expected[0]))[0])) == 1:
                yield board, expected


def test_every_method_agrees_with_brute_force():
    boards = list(one_block_boards())
    assert len(boards) > 15
    for board, expected in boards:
        if not board.all():
            usable = filter(None, (method(MAX_STEPS) for method in methods._counts(board)))
            assert [plan.work() for plan in usable] == [len(expected)] * 6
        for method in methods._draws(board, MAX_STEPS):
            rows = np.empty((60 * len(expected), len(board)), np.int32)
            method(MAX_STEPS).work(rows, generator_state(1))
            assert_uniform(rows, expected, board)


def test_no_proposal_is_kept_with_more_than_certainty(monkeypatch):
    chances = []

    def record(start, *_):
        sampler = start(generator_state(1))
        chances.append(max(sampler.propose() for _ in range(200)))
        return 1

    monkeypatch.setattr("permsmith.engine.methods.expected_steps", record)
    rng = np.random.default_rng(1)
    for board, _ in one_block_boards():
        methods._huber_law(board, MAX_STEPS)
    for density in 0.2, 0.5, 0.9:
        methods._huber_law((rng.random((40, 40)) < density) | (abs(moves(40)) <= 1), MAX_STEPS)
    assert 0 < min(chances) <= max(chances) <= 1


@pytest.mark.parametrize("n", [3, 4, 5, 12, 22, 60, 300])
def test_menage_numbers(n):
    assert Restricted(menage(n)).count() == menage_number(n)


def test_counts_of_known_shapes():
    rng = np.random.default_rng(1)
    for board, expected in [
        (abs(moves(400)) <= 1, sympy.fibonacci(401)),
        (moves(200) >= -1, 2**199),
        (moves(300) >= 0, 1),
        (moves(150) != 0, sympy.subfactorial(150)),
        (np.kron(np.eye(3), np.ones((40, 40))), math.factorial(40) ** 3),
        (abs((moves(90) + 45) % 90 - 45) <= 1, sympy.lucas(90) + 2),
    ]:
        assert Restricted(board).count() == expected
        shuffled = board[rng.permutation(len(board))][:, rng.permutation(len(board))]
        assert Restricted(shuffled).count() == expected
        assert Restricted(shuffled).sample(rng=1) in Restricted(shuffled)


def test_permanents_match_sympy():
    rng = np.random.default_rng(1)
    for density in 0.3, 0.6, 0.9:
        board = rng.random((10, 10)) < density
        assert Restricted(board).count() == sympy.Matrix(board.astype(int)).per()


def test_ranks_past_one_word_match_the_derangements():
    family, plain = Restricted(moves(22) != 0), Derangements(22)
    p = plain.unrank(plain.count() - 12345)
    assert family.rank(p) == plain.rank(p) > 2**64
    assert np.array_equal(family.unrank(plain.rank(p)), p)


def test_a_table_that_keeps_only_some_layers(monkeypatch):
    board = abs(moves(300)) <= 3
    whole = Restricted(board)
    p = whole.sample(rng=1)
    rank = whole.rank(p)
    monkeypatch.setattr(table, "MAX_BYTES", 100_000)
    sparing = Restricted(board)
    assert sparing.rank(p) == rank
    assert np.array_equal(sparing.unrank(rank), p)
    assert len(sparing._table()._layers) < 30


def test_exact_chances_where_rejection_is_hopeless():
    n = 200
    fixed = (Restricted(abs(moves(n)) <= 1).sample(3000, rng=1) == np.arange(n)).sum(1)
    ways = sum(sympy.fibonacci(i + 1) * sympy.fibonacci(n - i) for i in range(n))
    assert_mean(fixed, ways / sympy.fibonacci(n + 1))
    # The first 100 take any value and the rest only the first 150: too dense for a table.
    board = (np.arange(n) < 100)[:, None] | (np.arange(n) < 150)
    rows = Restricted(board).sample(500, rng=1)
    assert_mean((rows[:, :100] < 75).sum(1), Fraction(50 * 75, 150))
    assert_mean((rows[:, :30] >= 150).sum(1), Fraction(30 * 50, 100))


@pytest.mark.parametrize("seed", range(30))
def test_matchings_blocks_and_reasons_against_scipy(seed):
    board = np.random.default_rng(seed).random((150, 150)) < 0.036
    member = BipartiteGraph(board).match()[0]
    assert (member >= 0).all() == (csgraph.structural_rank(sparse.csr_array(board)) == 150)
    if (member >= 0).all():
        theirs = csgraph.connected_components(board[:, member], connection="strong")[1]
        ours = block_numbers(board, member)[0]
        assert np.array_equal(ours == ours[:, None], theirs == theirs[:, None])
        return
    with pytest.raises(Infeasible) as caught:
        Restricted(board).first()
    flaw = caught.value.args[0]
    assert np.flatnonzero(board[list(flaw.positions)].any(0)).tolist() == list(flaw.values)
    assert len(flaw.values) < len(flaw.positions)


def test_impossible_pins_say_who_competes():
    with pytest.raises(Infeasible, match=r"2 positions \(1, 2\) compete for only 1 value \(1\)"):
        Restricted([[1, 1, 1], [1, 1, 0], [1, 1, 0]]).complete([0, None, None])


def test_work_past_the_budget_is_refused():
    rng = np.random.default_rng(1)
    dense, thin = Restricted(rng.random((60, 60)) < 0.6), Restricted(rng.random((400, 400)) < 0.03)
    for operation in dense.count, lambda: dense.rank(dense.first()), thin.sample:
        with pytest.raises(Undecided, match="You can still check"):
            operation()
    assert dense.contains_rows(dense.sample(3, rng=1, replace=False)).all()
    assert thin.contains_rows(next(thin.batches(5))).all()
    assert dense.count(np.r_[dense.first()[:45], [-1] * 15]) > 0


def test_matrices_in_any_container():
    board = menage(5)
    forms = [board.tolist(), board * 1.0, np.asfortranarray(board), pd.DataFrame(board * 1)]
    for form in [*forms, sparse.csr_array(board), list(board)]:
        assert Restricted(form) == Restricted(board)
    family = Restricted(board)
    board[:] = False
    assert family.count() == 13


@pytest.mark.parametrize(
    ("allowed", "message"),
    [
        ([[1, 1], [1]], "row 1 has 1 value"),
        ([[1, 1, 1], [1, 1, 1]], "2 rows, but row 0 has 3"),
        (np.ones((2, 3)), r"square matrix, not of shape \(2, 3\)"),
        (np.ones((2, 2, 2)), "square matrix"),
        ([1, 0], "row 0 of allowed"),
        (["10", "01"], "row 0 of allowed"),
        ([[1, 2], [1, 1]], r"allowed\[0\]\[1\] is 2"),
        ([[1, 1], [np.nan, 1]], r"allowed\[1\]\[0\] is nan"),
        ([[1, None], [1, 1]], "is None"),
        ([["1", "0"], ["0", "1"]], "truth value"),
        ([[[1], [1]], [[1], [1, 1]]], "truth values"),
        ([[pd.NA]], "truth values"),
        (np.ma.masked_all((2, 2)), "masked"),
        (5, "not int"),
        (np.broadcast_to(True, (10**6, 10**6)), "limit is 10,000"),
        ([[1] * 10_001] * 10_001, "limit is 10,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_matrices(allowed, message):
    with pytest.raises(InvalidInput, match=message):
        Restricted(allowed)


def test_any_byte_may_stand_for_true():
    assert Restricted(np.array([[2, 1], [1, 255]], np.uint8).view(bool)).count() == 2
