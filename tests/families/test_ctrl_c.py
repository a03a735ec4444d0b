"""Ctrl-C during a long call from Python."""

import _thread
import math
import threading

import numpy as np
import pytest

import permsmith
from permsmith import Derangements, LabelDerangements, Permutations, Restricted, stats
from permsmith._core import threads
from permsmith._core.threads import LONG, interruptibly
from permsmith._kernels import _signals
from permsmith.engine import long_numbers
from tests.definitions import DEFINITIONS, instances


def board(n, density):
    return (np.random.default_rng(1).random((n, n)) < density) | np.eye(n, dtype=bool)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Restricted(board(200, 0.5)).sample(1000),
        lambda: Restricted(board(22, 0.9)).unrank(1),
        lambda: Restricted(board(3000, 0.01)).last(),
        lambda: Permutations(20).unrank_rows(np.arange(50_000)),
        lambda: Permutations(20).rank_rows(Permutations(20).sample(50_000)),
        lambda: stats.cycles(np.arange(10**6)),
    ],
)
def test_a_long_kernel_lets_python_interrupt_it(call, monkeypatch):
    def press_ctrl_c(steps):
        raise KeyboardInterrupt

    monkeypatch.setattr(_signals, "heed_signals", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        call()


def test_the_caller_does_not_wait_for_a_call_that_hears_nothing():
    stuck, workers, reached = threading.Lock(), [], []

    def work():
        workers.append(threading.current_thread())
        _thread.interrupt_main()
        stuck.acquire(timeout=60)
        reached.append(Permutations(3).count())

    with stuck, pytest.raises(KeyboardInterrupt):
        interruptibly(LONG, work)
    workers[0].join(60)
    assert not workers[0].is_alive()
    assert not reached


def test_a_kernel_in_the_thread_is_stopped_too():
    workers, finished = [], []

    def work():
        workers.append(threading.current_thread())
        family = LabelDerangements(np.arange(4000) // 40)
        family.sample()
        _thread.interrupt_main()
        finished.append(family.sample(200_000))  # This would take minutes.

    with pytest.raises(KeyboardInterrupt):
        interruptibly(LONG, work)
    workers[0].join(30)
    assert not workers[0].is_alive()
    assert not finished


def test_errors_come_back_from_the_thread():
    with pytest.raises(permsmith.Infeasible):
        interruptibly(LONG, Derangements(1).first)


@pytest.mark.parametrize("name", DEFINITIONS)
def test_long_work_gives_the_same_results(name, monkeypatch):
    def results():
        family = getattr(permsmith, name)(*instances(name, 70, 1)[0])
        p = family.sample(rng=1)
        given = np.where(np.arange(70) < 20, p, -1)
        members = family.complete(given), family.repair(p), family.next(p), family.last()
        numbers = family.count(), family.count(given), family.rank(p), p in family
        return numbers, np.array([p, family.unrank(numbers[2]), *members]).tolist()

    expected = results()
    for module in threads, long_numbers:
        monkeypatch.setattr(module, "LONG", 4)
    monkeypatch.setattr(long_numbers, "_PIECES", 2)
    assert results() == expected


def test_long_numbers_are_exact(monkeypatch):
    monkeypatch.setattr(long_numbers, "LONG", 2)
    for n in range(60):
        assert long_numbers.factorial(n) == math.factorial(n)
        assert long_numbers.power(12345, n) == 12345**n
        assert long_numbers.product(list(range(1, n + 1))) == math.factorial(n)
