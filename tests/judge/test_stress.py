"""`judge stress` on right, wrong and unruly programs.

No verdict here depends on the machine's speed: limits are either far away or sure to be broken.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from permsmith import problems
from permsmith.cli import main
from permsmith.judge.run.messages import Limits, Program
from permsmith.judge.run.runner import Runner
from permsmith.judge.stress.shrink import Shrinker
from permsmith.judge.stress.trials import Trials
from permsmith.judge.suites import generate
from tests.judge.definitions import parse_input
from tests.sizes import slow

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits are tested on Linux")

ROOT = Path(__file__).parents[2]
SOLUTIONS = [sys.executable, "-S", str(Path(__file__).with_name("solutions.py"))]
PATIENT = "--budget 600 --time-limit 60"  # For failures that are found among the small inputs.
HASTY = "--budget 0.001 --time-limit 60"  # One input a size.


@pytest.fixture
def compiled(tmp_path):
    if not (compiler := shutil.which(os.environ.get("CXX", "c++"))):
        pytest.skip("needs a C++ compiler")

    def build(source):
        subprocess.run([compiler, "-o", tmp_path / "a.out", ROOT / source], check=True)
        return str(tmp_path / "a.out")

    return build


def shrunk(name, solution, shape, n):
    """Shrink one failure to the end, however long that takes."""
    problem, program = problems.load(name), Program((*SOLUTIONS, solution))
    with Runner() as runner:
        trials = Trials(runner, problem, program, Limits(60, 1024), 2)
        failure = trials.one(generate(problem, shape, n, 0))
        assert failure.verdict != "passed"
        smallest = Shrinker(trials, failure, lambda _: None).shrink(600)
    return parse_input(smallest.case.text)


def survivors(notes):
    """The noted processes that still exist and still are the noted program."""
    pids = set(map(int, notes.read_text().split()))
    assert len(pids) >= 3
    processes = psutil.process_iter(["cmdline"])
    return [p for p in processes if p.pid in pids and str(notes) in (p.info["cmdline"] or [])]


def test_the_greedy_in_python(stress):
    found = stress("gifts", PATIENT, sys.executable, str(ROOT / "examples/greedy_gifts.py"))
    assert found == {
        "verdict": "wrong-answer",
        "reason": "friend 2 gives to themself; everybody must give to somebody else",
        "input": "3\n0 0 1\n",
        "output": "3 2 1\n",
        "stderr": "",
        "answer": "2 3 1\n",
        "runs": 3,
        "compared": 3,
        "exhaustive_n": 2,
    }


def test_the_greedy_in_cpp_passes_the_samples_but_not_us(stress, compiled, tmp_path):
    program = compiled("examples/greedy_gifts.cpp")
    source, output = tmp_path / "in", tmp_path / "out"
    for sample in ("5 5 0 0 2 4", "7 7 0 0 1 4 0 6", "7 7 4 0 3 0 5 1", "5 2 1 0 0 0"):
        source.write_text(sample)
        output.write_bytes(subprocess.check_output([program], input=sample.encode()))
        assert main(["judge", "check-answer", "gifts", str(source), str(output)]) == 0
    assert stress("gifts", PATIENT, program)["input"] == "3\n0 0 1\n"


@pytest.mark.parametrize(
    ("problem", "solution", "smallest", "reason"),
    [
        ("classroom", "classroom_many_rings", "2\n1 1\n", "chairs 1 -> 1 form a short ring"),
        ("hossa", "hossa_of_one_to_n", "2\n10 20\n", "the price 1 is not in the input"),
    ],
)
def test_the_smallest_failing_input(stress, problem, solution, smallest, reason):
    found = stress(problem, PATIENT, *SOLUTIONS, solution)
    assert (found["verdict"], found["input"]) == ("wrong-answer", smallest)
    assert reason in found["reason"]


@pytest.mark.parametrize("problem", ["gifts", *slow("classroom", "hossa")])
def test_right_programs_in_cpp_pass(stress, compiled, problem):
    found = stress(problem, HASTY, compiled(f"benchmarks/baselines/{problem}.cpp"))
    assert found["verdict"] == "passed" and "input" not in found


@pytest.mark.slow
def test_a_right_program_with_other_answers_passes(capfd):
    options = ["--budget", "0.3", "--time-limit", "60"]
    assert main(["judge", "stress", "gifts", *options, "--", *SOLUTIONS, "gifts_swapping"]) == 0
    assert "Every input up to n = " in capfd.readouterr().out


@pytest.mark.slow
def test_a_recursive_hossa_crashes_and_is_shrunk_to_its_depth(stress):
    found = stress("hossa", HASTY, *SOLUTIONS, "hossa_shallow_stack")
    assert found["verdict"] == "crash" and "RecursionError" in found["stderr"]
    assert len(shrunk("hossa", "hossa_shallow_stack", "next-to-last", 5000)) in range(35, 41)


@pytest.mark.slow
def test_a_quadratic_program_is_too_slow_on_a_large_input(stress):
    found = stress(
        "classroom", "--budget 0.001 --time-limit 0.2", *SOLUTIONS, "classroom_quadratic"
    )
    assert found["verdict"] == "time-limit" and len(parse_input(found["input"])) > 100


@pytest.mark.slow
def test_a_failure_at_full_size_only_is_found_and_shown_in_part(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr("permsmith.judge.stress.search._MIN_SHRINKING_SECONDS", 0.2)
    saved = tmp_path / "failing.in"
    options = [*HASTY.split(), "--save", str(saved), "--", *SOLUTIONS, "gifts_wrong_at_full_size"]
    assert main(["judge", "stress", "gifts", *options]) == 1
    report = capfd.readouterr().out
    assert len(report) < 1500 and "shown in part" in report
    assert len(parse_input(saved.read_text())) == 200_000
    assert main(["judge", "check-input", "gifts", str(saved)]) == 0


def test_shrinking_keeps_the_structure_that_fails():
    values = shrunk("gifts", "gifts_wrong_on_long_paths", "trap-smallest", 3000)
    assert values == [*range(2, 14), 0, 0]


@pytest.mark.slow
def test_shrinking_lowers_the_prices():
    assert shrunk("hossa", "hossa_sixteen_bits", "sparse", 50) == [1, 65536]


@pytest.mark.parametrize(
    ("solution", "options", "verdict", "reason"),
    [
        ("loop", "--time-limit 0.2", "time-limit", "over 0.2 s of CPU time"),
        ("in_a_child loop", "--time-limit 0.2", "time-limit", "over 0.2 s of CPU time"),
        ("sleep", "--time-limit 0.2", "time-limit", "slept or waited"),
        ("stop", "--time-limit 0.2", "time-limit", "slept or waited"),
        ("flood_stderr", "--time-limit 0.2", "time-limit", "0.2 s"),
        ("flood", PATIENT, "output-limit", "printed over 1,048,640 bytes"),
        ("eat_memory", PATIENT, "memory-limit", "over 256 MiB"),
        ("in_a_child eat_memory", f"{PATIENT} --memory-limit 64", "memory-limit", "over 64 MiB"),
        ("eat_memory_briefly", f"{PATIENT} --memory-limit 90", "memory-limit", "over 90 MiB"),
        ("ask_for_too_much", PATIENT, "memory-limit", "more memory than it could get"),
        ("segfault", PATIENT, "crash", "signal 11"),
        ("fail_after_answering", PATIENT, "crash", "status 7"),
    ],
)
def test_unruly_programs(stress, solution, options, verdict, reason):
    found = stress("gifts", f"{options} --jobs 1", *SOLUTIONS, *solution.split())
    assert (found["verdict"], found["input"]) == (verdict, "2\n0 0\n")
    assert reason in found["reason"] and len(found["stderr"]) <= 4096


def test_a_program_is_not_charged_for_our_memory(stress):
    found = stress("gifts", f"{PATIENT} --memory-limit 8", "echo", "2", "1")
    assert (found["verdict"], found["exhaustive_n"]) == ("wrong-answer", 2)


def test_a_program_that_never_reads_a_large_input_is_simply_wrong():
    problem = problems.load("hossa")
    with Runner() as runner:
        trials = Trials(runner, problem, Program(("true",)), Limits(60, 128), 1)
        trial = trials.one(generate(problem, "smallest", problem.max_n, 0))
    assert (trial.verdict, trial.output) == ("wrong-answer", b"")


@pytest.mark.parametrize(
    ("then", "options", "verdict"),
    [("echo", PATIENT, "wrong-answer"), ("loop", "--time-limit 0.5", "time-limit")],
)
def test_children_and_daemons_are_ended_but_no_bystander(stress, tmp_path, then, options, verdict):
    notes = tmp_path / "pids"
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        found = stress("gifts", options, *SOLUTIONS, "leave_children", str(notes), then)
        assert bystander.poll() is None
    assert found["verdict"] == verdict and not survivors(notes)


def test_forking_does_not_outrun_the_clean_up(stress, tmp_path):
    import fcntl

    lock = tmp_path / "lock"
    assert stress("gifts", PATIENT, *SOLUTIONS, "keep_forking", str(lock))["runs"] == 1
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Raises if any of them is left.


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_outlives_an_interrupted_test(tmp_path, stop):
    notes = tmp_path / "pids"
    notes.touch()
    words = ["gifts", "--time-limit=100", "--", *SOLUTIONS, "leave_children", notes, "sleep"]
    with subprocess.Popen(
        [sys.executable, "-m", "permsmith", "judge", "stress", *words], stderr=subprocess.PIPE
    ) as process:
        while len(notes.read_text().split()) < 3 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.Signals[stop])
        # Standard error ends when the supervisors, which share it, have cleaned up.
        assert process.communicate(timeout=60)[1] == b""
    assert not survivors(notes)


def test_progress_shows_on_a_terminal():
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    words = ["gifts", *PATIENT.split(), "--", *SOLUTIONS, "gifts_swapping"]
    command = [sys.executable, "-m", "permsmith", "judge", "stress", *words]
    with subprocess.Popen(command, stderr=terminal) as process, open(screen, "rb") as shown:
        os.close(terminal)
        try:
            first = shown.read(40)
        finally:
            process.terminate()
    assert b"every small input" in first


def test_the_command_and_environment_arrive_as_given(stress, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    monkeypatch.setenv("KEPT", "yes")
    words = ["--", "--json", "$HOME; *", ""]
    found = stress("gifts", PATIENT, *SOLUTIONS, "show_environment", *words)
    assert found["output"].strip() == f"None yes {words}"


def test_the_report_is_short_and_safe_on_a_terminal(capfd):
    assert main(["judge", "stress", "gifts", *PATIENT.split(), "--", *SOLUTIONS, "scribble"]) == 1
    report = capfd.readouterr().out
    assert report.replace("\n", "").isprintable() and report.count("\n") < 30
    assert r"\x1b[2J\xff\x07 1" in report and r"\x07last words" in report


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "after --"),
        (["--"], "after --"),
        (["./a.out"], "after --"),
        (["--", "./a.out"], "cannot run './a.out': No such file"),
        (["--", "python3 kept < kept"], "no shell is used"),
        (["--", "kept"], "write ./ before its name"),
        (["--", "./kept"], "put its interpreter first"),
        (["--save", "kept", "--", "true"], "already exists"),
        (["--save", "nowhere/in", "--", "true"], "a directory that exists"),
        (["--jobs", "65", "--", "true"], "from 1 to 64"),
        (["--time-limit", "0", "--", "true"], "above 0"),
    ],
)
def test_usage_errors_are_not_verdicts(tmp_path, monkeypatch, capfd, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept").write_text("mine")
    assert main(["judge", "stress", "gifts", *words]) == 2
    printed = capfd.readouterr()
    assert message in printed.err and not printed.out
    assert (tmp_path / "kept").read_text() == "mine"
