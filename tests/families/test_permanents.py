"""Ryser's sum against the table, and against boards whose counts have a formula."""

import contextlib
import contextvars
import math
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import sympy
from scipy.linalg import circulant

from permsmith import Restricted, Undecided
from permsmith._core.progress import display
from permsmith._kernels import permanents as kernel
from permsmith.engine.boards.table import FrontierTable, Permanent
from permsmith.engine.methods import MAX_SURE_STEPS
from permsmith.families.restricted import _MAX_SMALL


def random_board(n, density, seed=1):
    return (np.random.default_rng(seed).random((n, n)) < density) | np.eye(n, dtype=bool)


def staircase(n):
    """A Ferrers board in disguise, and its count."""
    rng = np.random.default_rng(n)
    lengths = np.sort(rng.integers(np.arange(n) + 1, n + 1))
    board = np.arange(n) < lengths[:, None]
    return rng.permutation(rng.permutation(board), axis=1), math.prod(
        (lengths - np.arange(n)).tolist()
    )


@pytest.mark.parametrize("density", [0.1, 0.3, 0.5, 0.8, 1])
@pytest.mark.parametrize("n", [10, 11, 14, 17])
def test_against_the_table(n, density):
    board = random_board(n, density)
    assert Permanent(board).count() == FrontierTable(board).count()


@pytest.mark.parametrize("n", range(_MAX_SMALL + 1))
def test_small_boards(n):
    assert Restricted(np.ones((n, n), bool)).count() == math.factorial(n)
    assert Restricted(~np.eye(n, dtype=bool)).count() == sympy.subfactorial(n)
    for density in (0.2, 0.5, 0.9) if n else ():
        board = random_board(n, density)
        assert Restricted(board).count() == FrontierTable(board).count()
        if n <= 7:
            board = np.random.default_rng(n).random((n, n)) < density
            assert Restricted(board).count() == sympy.Matrix(board.astype(int)).per()


@pytest.mark.parametrize("threads", ["1", "2"])
def test_counts_past_one_word_and_one_chunk(monkeypatch, threads):
    monkeypatch.setenv("PERMSMITH_THREADS", threads)
    assert Permanent(~np.eye(27, dtype=bool)).count() == sympy.subfactorial(27)
    board, count = staircase(26)
    assert Permanent(board).count() == count


def test_the_kernel_with_the_largest_factors():
    low_shares = np.random.default_rng(1).choice([-36, -35, 35, 36], (1024, 36)).astype(np.int16)
    expected = sum(
        (-1) ** low.bit_count() * math.prod(row) for low, row in enumerate(low_shares.tolist())
    )
    zeros, no_columns = np.zeros((36 * 36, 16), np.uint64), np.zeros((0, 36), np.int16)
    total = kernel.sum_terms(36, low_shares, zeros, no_columns, np.zeros(36, np.int16))
    assert total % 2**128 == expected % 2**128


@pytest.mark.slow
def test_the_largest_counts():
    assert Permanent(np.ones((34, 34), bool)).count() == math.factorial(34)
    board, count = staircase(33)
    assert Permanent(board).count() == count


def test_every_density_is_within_the_budget_at_34():
    for density in np.arange(0.1, 1, 0.05):
        board = random_board(34, density)
        assert Permanent(board).steps < MAX_SURE_STEPS
        assert Permanent(circulant(np.arange(34) < 34 * density)).steps < MAX_SURE_STEPS


def test_a_count_that_could_pass_128_bits_is_not_tried():
    assert Permanent(np.ones((35, 35), bool)).steps == math.inf
    with pytest.raises(Undecided):
        Restricted(random_board(37, 0.5)).count()


@pytest.mark.parametrize(
    "board", [random_board(26, 0.5), np.tri(60, k=2, dtype=bool) & ~np.tri(60, k=-3, dtype=bool)]
)
def test_a_count_reports_all_its_progress(board):
    totals, done = [], []

    def show(label, total, unit):
        totals.append(total)
        return contextlib.nullcontext(done.append)

    context = contextvars.Context()
    context.run(display.set, show)
    context.run(Restricted(board).count)
    assert sum(done) == sum(totals) > 1


@pytest.mark.posix("needs a terminal and signals")
def test_a_long_count_shows_a_bar_and_ends_on_ctrl_c(tmp_path):
    import pty
    import termios

    np.savetxt(tmp_path / "board.txt", random_board(34, 0.8), "%d")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    words = ["-m", "permsmith", "restricted", "count", "--allowed", tmp_path / "board.txt"]
    with subprocess.Popen([sys.executable, *words], stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"/1024" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT
    os.close(screen)
    assert b"counting" in shown
