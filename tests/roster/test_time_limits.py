"""Every method gives way to the clock and to Ctrl-C, and dense rosters need no long search."""

import itertools
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from permsmith import Undecided, roster
from permsmith.assignment import cpsat, flows, mixing
from permsmith.assignment.counting import by_counting
from permsmith.assignment.edges import NO_EDGES
from permsmith.assignment.instance import Clock, OutOfTime
from permsmith.assignment.sampling import by_shuffling
from permsmith.assignment.search import closed_set, find, propagated, repaired
from permsmith.roster import Rules
from tests.roster.brute import chunks, crowd, instance_for

P = crowd(12)


def tick(monkeypatch, seconds):
    """Let time pass only when the clock is read."""
    now = itertools.count(0, seconds)
    fake = SimpleNamespace(monotonic=now.__next__, thread_time=now.__next__)
    monkeypatch.setattr("permsmith.assignment.instance.time", fake)


@pytest.mark.parametrize(
    "work",
    [
        lambda i, m, rng: by_shuffling(i, rng, 10**6),
        lambda i, m, rng: by_counting(i, rng),
        lambda i, m, rng: repaired(i, m, rng),
        lambda i, m, rng: propagated(i),
        lambda i, m, rng: closed_set(i, rng),
        lambda i, m, rng: flows.b_matching(i, rng),
        lambda i, m, rng: flows.oriented_b_matching(i, rng),
        lambda i, m, rng: flows.closest_b_matching(i, i.edges(m), NO_EDGES, i.supply > 0, rng),
        lambda i, m, rng: cpsat.Model(i, i.edges(m), rng),
        lambda i, m, rng: mixing.rotations(i, m, rng)(),
        lambda i, m, rng: mixing.alternating_cycles(i, m, rng)(),
        lambda i, m, rng: mixing.splices(i, m, rng)(),
    ],
)
def test_every_method_sees_the_clock(work, monkeypatch):
    instance, rng = instance_for(P, Rules(ring=True)), np.random.default_rng(0)
    matching = find(instance, rng)
    tick(monkeypatch, 10)
    instance.clock = Clock(1)
    with pytest.raises(OutOfTime):
        work(instance, matching, rng)


def test_less_time_gives_a_weaker_label_and_then_no_draw(monkeypatch):
    tick(monkeypatch, 1)
    people, outcomes = crowd(200), []
    for limit in (10**6, 140, 1):
        try:
            rules = Rules(groups=chunks(people, 10), each=8)
            outcomes.append(roster.draw(people, rules, rng=0, time_limit=limit).fairness)
        except Undecided:
            outcomes.append("undecided")
    assert outcomes == ["near-uniform", "valid", "undecided"]


def test_an_easy_draw_needs_no_time(monkeypatch):
    monkeypatch.setattr("permsmith.assignment.instance.GRACE_SECONDS", 60)
    assert roster.draw(P, Rules(groups=chunks(P, 3)), time_limit=1e-9).fairness == "uniform"


@pytest.mark.parametrize(
    ("n", "size", "more"),
    [
        (101, 1, {}),
        (101, 1, {"pins": [("P0", "P1")], "never": [("P2", "P3"), ("P3", "P4")]}),
        (103, 2, {}),
        (105, 5, {}),
    ],
)
def test_fifty_each_with_no_mutual_pair_needs_no_search(n, size, more, monkeypatch):
    monkeypatch.setattr(cpsat, "Model", None)
    monkeypatch.setattr(mixing, "SWEEP_BUDGET", 0)
    rules = Rules(groups=chunks(crowd(n), size), each=50, mutual=False, **more)
    assert len(roster.draw(crowd(n), rules, rng=0).pairs) == 50 * n


@pytest.mark.posix("it sends signals")
def test_ctrl_c_reaches_python_during_a_hard_search():
    pytest.importorskip("ortools")
    script = """if True:
        import signal, threading
        from permsmith import roster
        from ortools.sat.python.cp_model import CpSolver
        from tests.roster.test_right_answers import petersen

        def solve(solver, model, real=CpSolver.solve):
            threading.Timer(0.2, signal.pthread_kill, [main, signal.SIGINT]).start()
            return real(solver, model)

        main, CpSolver.solve = threading.get_ident(), solve
        signal.signal(signal.SIGINT, signal.default_int_handler)
        roster.draw(*petersen(71, ring=True), time_limit=600)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=100)
    assert done.returncode == -signal.SIGINT


def test_pins_that_leave_a_few_people_little_room():
    """Four of the second group can be given to only by the six of the third."""
    people = crowd(2006)
    pins = list(zip(people[:1000], people[1004:2004], strict=True))
    rules = Rules(groups=chunks(people, 1000), pins=pins)
    assert roster.draw(people, rules, rng=0, time_limit=3).fairness == "uniform"


def test_a_limit_too_large_for_a_float_is_no_limit():
    assert roster.draw(P, time_limit=10**400).fairness == "uniform"
