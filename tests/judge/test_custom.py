"""`judge stress custom`: inputs of each kind, and the user's generator, reference and checker."""

import itertools
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permsmith import problems
from permsmith.cli import main
from permsmith.judge import custom
from permsmith.judge.run.messages import Limits, Program
from permsmith.judge.run.runner import Runner
from permsmith.judge.stress.trials import Trials
from permsmith.judge.tokens import mismatch
from permsmith.problems.custom import FAMILIES, ValueRange, arrays, members
from permsmith.problems.custom.multitest import Multitest
from tests.definitions import is_hossa, is_single_cycle
from tests.judge.definitions import parse_input

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits are tested on Linux")

PATIENT = "--budget 600 --time-limit 60"  # For failures that are found among the small inputs.
HASTY = "--budget 0.001 --time-limit 60"  # One input a size.
RULES = {
    "permutations": lambda p: True,
    "derangements": lambda p: all(v != i for i, v in enumerate(p)),
    "single-cycles": is_single_cycle,
    "hossas": is_hossa,
    "involutions": lambda p: all(p[v] == i for i, v in enumerate(p)),
    "pairings": lambda p: all(p[v] == i != v for i, v in enumerate(p)),
}
RANGES = [(1, None), (0, None), (3, None), (-20, None), (0, 1), (-2, 2), (5, 5), (-9, -7)]
RANGES += [(1, 10**9), (-(10**18), 10**18), (-100, -50)]
SUM = "NR == 2 { for (i = 1; i <= NF; i++) s += $i; print %s }"
THREAD = "import threading\nprint(1)\nthreading.Thread(target=lambda: 1 / 0).start()"


@pytest.fixture
def awk(write, tmp_path):
    """Write a program that starts fast, and return its name."""

    def run(name, code):
        write(f"{name}.awk", code)
        write(name, f'#!/bin/sh\nexec awk -f {name}.awk "$@"\n')
        (tmp_path / name).chmod(0o755)
        return f"./{name}"

    return run


def is_member(kind, values):
    p = [value - 1 for value in values]
    return sorted(p) == list(range(len(p))) and RULES[kind](p)


def all_made(inputs):
    """Every shape at several sizes, and every step of shrinking from those."""
    for shape, n in itertools.product(inputs.shapes, inputs.sizes[:7]):
        yield (case := inputs.generate(shape, n, n))
        for start, stop in itertools.combinations(range(case.n + 1), 2):
            for shorter in inputs.shorter(case, start, stop):
                assert shorter.n < case.n
                yield shorter
            yield from inputs.plainer(case, start, stop)


@pytest.mark.parametrize("kind", FAMILIES)
def test_a_familys_inputs_are_its_members(kind):
    inputs = members.inputs(kind, range(1, 1002))
    for n in range(1, 6):
        expected = [p for p in itertools.permutations(range(1, n + 1)) if is_member(kind, p)]
        listed = [tuple(parse_input(c.text)) for c in inputs.every(n)] if n in inputs.sizes else []
        assert sorted(listed) == expected
    assert all(is_member(kind, parse_input(case.text)) for case in all_made(inputs))
    assert inputs.sizes[-1] == (1000 if kind == "pairings" else 1001)
    case = inputs.generate("random", 20, 0)
    assert any(inputs.shorter(case, 3, 5))


@pytest.mark.parametrize(("low", "high"), RANGES)
def test_arrays_keep_to_their_range(low, high):
    inputs = arrays.inputs(ValueRange(low, high), range(2, 6))
    made = [parse_input(case.text) for case in all_made(inputs)]
    assert all(len(a) >= 2 and low <= min(a) and max(a) <= (high or len(a)) for a in made)
    assert {low, high or 5} <= {value for a in made for value in a}
    if not inputs.caveat:
        listed = sorted(tuple(parse_input(case.text)) for case in inputs.every(3))
        assert listed == list(itertools.product(range(low, (high or 3) + 1), repeat=3))


def test_multitest_inputs_count_their_cases():
    inputs, counts = Multitest(members.inputs("pairings", range(1, 13))), set()
    for case in [*all_made(inputs), *inputs.every(4)]:
        count, *lines = case.text.splitlines()
        parts = [parse_input(b" ".join(lines[i : i + 2])) for i in range(0, len(lines), 2)]
        assert int(count) == len(parts) and case.n == sum(map(len, parts))
        assert all(is_member("pairings", part) for part in parts)
        counts.add(len(parts))
    assert {1, 2, 6} <= counts


@given(*[st.text("ab1 \n\t\r", max_size=6)] * 2)
def test_outputs_match_just_if_their_tokens_do(output, answer):
    assert (mismatch(output.encode(), answer.encode()) is None) == (
        output.split() == answer.split()
    )


@pytest.mark.parametrize(
    ("output", "answer", "reason"),
    [
        (b"1 2 4", b"1\n2\n3", "value 3 is '4', but the reference has '3'"),
        (b"1", b"1 2", "the output ends after 1 value; the reference goes on with '2'"),
        (b"1 2", b"1", "the reference ends after 1 value; the output goes on with '2'"),
        (b"Yes", b"YES", "give a --checker"),
        (b"0.33333", b"0.3333333", "give a --checker"),
    ],
)
def test_a_mismatch_is_named(output, answer, reason):
    assert mismatch(output, answer).endswith(reason)


def test_a_right_solution_passes(stress, awk):
    options = (
        f"--inputs arrays --values 1 n --max-n 3 --reference {awk('ref', SUM % 's')} {PATIENT}"
    )
    found = stress("custom", options, awk("sol", SUM % '" " s "\\r\\n"'))
    assert (found["verdict"], found["runs"]) == ("passed", 1 + 4 + 27)
    assert found["exhaustive_n"] == found["compared_n"] == 3 and "warnings" not in found


@pytest.mark.parametrize(
    ("inputs", "wrong", "smallest"),
    [
        ("derangements", "s + ($1 == 3)", "3\n3 1 2\n"),
        ("pairings --min-n 3", "0", "4\n2 1 4 3\n"),
        ("arrays --values -5 5", "(s < 0 ? -s : s)", "1\n-1\n"),
        ("arrays --values 0 1000000", "s % 65536", "1\n1000000\n"),
    ],
)
def test_the_smallest_failing_input(stress, awk, inputs, wrong, smallest):
    options = f"--inputs {inputs} --reference {awk('ref', SUM % 's')} {PATIENT}"
    found = stress("custom", options, awk("sol", SUM % wrong))
    assert (found["verdict"], found["input"]) == ("wrong-answer", smallest)


def test_a_size_too_large_to_exhaust_does_not_hide_a_common_mistake(stress, awk, monkeypatch):
    monkeypatch.setattr("permsmith.judge.stress.search._RUNS_BEFORE_PROBE", 10)
    options = f"--inputs arrays --values 0 9 --min-n 5 --reference {awk('ref', SUM % 's')}"
    found = stress("custom", f"{options} {PATIENT}", awk("sol", SUM % "s - $1"))
    assert found["runs"] < 1000 and found["input"] == "5\n1 0 0 0 0\n"  # Listed 10,001st.


def test_an_input_that_failed_is_never_skipped_as_passed():
    """Shrinking may meet a failure of another kind, in a size that is still to be listed."""
    problem, limits = problems.load("gifts"), Limits(60, 256)
    cases = list(problem.inputs().every(3))
    with Runner() as runner:
        trials = Trials(runner, problem, Program(("echo", "2 3 1")), limits, 2)
        failed = [trial.case for trial in trials.each(cases) if trial.verdict != "passed"]
        assert 0 < len(failed) < len(cases) and list(trials.fresh(cases)) == failed


def test_state_left_from_an_earlier_case_is_found(stress, awk):
    code = "NR > 1 && NR %% 2 { %s for (i = 1; i <= NF; i++) s += $i; print s }"
    options = f"--inputs permutations --multitest --reference {awk('ref', code % 's = 0;')}"
    assert (
        stress("custom", f"{options} {PATIENT}", awk("sol", code % ""))["input"]
        == "2\n1\n1\n1\n1\n"
    )


def test_a_generator_gets_a_seed_and_growing_sizes(stress, awk, tmp_path):
    generator = awk("gen", 'BEGIN { print ARGV[2] >> "sizes"; print ARGV[2], ARGV[1] }')
    options = f"--generator {generator} --min-n 3 --reference {awk('ref', '{ print $1 }')}"
    found = stress("custom", f"{options} {HASTY}", awk("sol", "{ print ($1 < 10 ? $1 : 0) }"))
    assert (found["input"].split()[0], found["answer"], found["exhaustive_n"]) == ("10", "10\n", 0)
    assert (tmp_path / "sizes").read_text().split()[:3] == ["3", "4", "5"]


def test_limits_are_checked_beyond_a_slow_reference(stress, awk, monkeypatch):
    monkeypatch.setattr(custom, "_LEAST_REFERENCE_SECONDS", 0.3)
    # Like a brute force whose bit masks overflow, it is fast again, and wrong, at larger sizes.
    reference = awk("ref", "NR == 2 { while (NF > 5 && NF < 8) {}; print (NF < 8) }")
    options = f"--inputs hossas --max-n 50 --reference {reference} {HASTY}"
    found = stress("custom", options, "echo", "1")
    assert (found["verdict"], found["compared_n"]) == ("passed", 5)
    assert "compared only up to n = 5. At n = 6" in found["warnings"][0]
    found = stress("custom", options, awk("sol", "NR == 2 { print 1; exit NF >= 20 }"))
    assert (found["verdict"], found["input"][:3], found["answer"]) == ("crash", "20\n", None)


def test_a_checker_decides(stress, awk):
    code = 'NR == 2 { split($0, a) } NR == 3 { if ($1 == a[1]) exit 0; print "not first"; exit %d }'
    options = f"--inputs permutations --max-n 3 {PATIENT} --checker"
    first = awk("first", "NR == 2 { print $1, 77 }")
    assert stress("custom", f"{options} {awk('check', code % 1)}", first)["verdict"] == "passed"
    found = stress("custom", f"{options} ./check", "echo", "1")
    assert (found["input"], found["reason"], found["answer"]) == ("2\n2 1\n", "not first", None)
    found = stress("custom", f"{options} {awk('check', code % 2)} --reference {first}", "echo", "1")
    assert (found["reason"], found["answer"]) == ("malformed output: not first", "2 77\n")


@pytest.mark.parametrize(
    ("options", "solution", "message"),
    [
        ("--generator false --reference cat", "cat", "generator failed: with SEED"),
        ("--generator true --reference cat", "cat", "it printed nothing"),
        ("--generator ./nowhere --reference cat", "cat", "--generator: cannot run './nowhere'"),
        ("--inputs hossas --reference false", "cat", "the reference failed"),
        ("--inputs hossas --reference false", "false", "the reference failed"),
        ("--inputs hossas --reference true", "true", "prints nothing for any input"),
        ("--inputs hossas --reference true", "cat", "prints nothing for any input"),
        ("--inputs hossas --reference ./endless", "cat", "no answer can be compared"),
        ("--inputs hossas --reference ./moody", "cat", "unsteady"),
        ("--inputs hossas --reference missing.py", "cat", "--reference: cannot run 'missing.py'"),
        ("--inputs hossas --checker ./fail", "cat", "checker failed: it exited with status 3"),
        ("--inputs hossas --checker ./polite", "cat", "calls the output wrong, but exits with 0"),
        ("--inputs hossas --checker thread.py", "cat", "checker failed: it died of an exception"),
        ("--inputs hossas --reference thread.py", "cat", "reference failed: one of its threads"),
        ("--generator thread.py --reference cat", "cat", "SIZE 1, one of its threads"),
        (
            "--generator echo --min-n 100 --max-n 199 --reference ./endless",
            "cat",
            "no answer can be compared",
        ),
        ("--inputs hossas --checker raising.py", "cat", "ZeroDivisionError"),
        ("--inputs hossas --checker false --reference cat", "cat", "the reference's own answer"),
        ("--reference cat", "cat", "either --inputs KIND or --generator"),
        ("--inputs hossas --generator cat --reference cat", "cat", "either --inputs"),
        ("--inputs hossas", "cat", "needs --reference"),
        ("--inputs arrays --reference cat", "cat", "need each other"),
        ("--inputs hossas --values 1 2 --reference cat", "cat", "need each other"),
        ("--inputs arrays --values 2 1 --reference cat", "cat", "LOW 2 above HIGH 1"),
        ("--inputs arrays --values 1 1e9 --reference cat", "cat", "--values has '1e9'"),
        ("--inputs hossas --min-n 5 --max-n 4 --reference cat", "cat", "above --max-n"),
        ("--inputs hossas --max-n 10000001 --reference cat", "cat", "the limit is 10,000,000"),
        ("--inputs pairings --min-n 3 --max-n 3 --reference cat", "cat", "no such inputs"),
        (
            "--inputs hossas --reference raising.py --save raising.py --force",
            "cat",
            "also an input",
        ),
    ],
)
def test_what_is_not_the_solutions_fault(
    refused, awk, write, monkeypatch, options, solution, message
):
    if "endless" in options:
        monkeypatch.setattr(custom, "_LEAST_REFERENCE_SECONDS", 0.2)
    awk("endless", "BEGIN { while (1) {} }")
    awk("fail", "BEGIN { exit 3 }")
    awk("moody", 'BEGIN { if (system("mkdir once") == 0) print 9 } { print }')
    awk("polite", 'BEGIN { print "WA" }')
    write("raising.py", "1 / 0")
    write("thread.py", THREAD)
    assert message in refused("custom", f"{options} {HASTY}", solution)


@pytest.mark.parametrize("role", ["--reference", "--checker"])
def test_the_input_on_which_a_helper_failed_is_saved(refused, awk, tmp_path, role):
    helper = awk("helper", "NR == 2 { print 1; exit 3 * ($1 == 2) }")
    refused("custom", f"--inputs permutations {role} {helper} --save kept {PATIENT}", "echo", "1")
    assert (tmp_path / "kept").read_text() == "2\n2 1\n"


def test_a_solution_whose_thread_died_is_not_suspected_of_freopen(stress, write):
    options = f"--inputs hossas --reference cat {PATIENT}"
    found = stress("custom", options, write("thread.py", THREAD.replace("print(1)", "")))
    assert found["reason"].endswith("; one of its threads died of an exception")


@pytest.mark.parametrize(
    ("printed", "ignored"),
    [
        ("ARGV[1], ARGV[2]", []),
        ("ARGV[1]", ["SIZE"]),
        ("ARGV[2]", ["SEED"]),
        (7, ["SEED", "SIZE"]),
    ],
)
@pytest.mark.parametrize("multitest", ["", "--multitest"])
def test_a_generator_that_ignores_an_argument(stress, awk, printed, ignored, multitest):
    generator = awk("gen", f"BEGIN {{ print {printed} }}")
    options = f"--generator {generator} --max-n 5 --reference cat {multitest} {HASTY}"
    warnings = stress("custom", options, "cat").get("warnings", [])
    assert [warning.split(", ")[1] for warning in warnings] == ignored


def test_a_generators_repeats_count_against_the_budget(awk, tmp_path, capfd):
    generator = awk("gen", 'BEGIN { print 1 >> "calls"; print 7 }')
    options = f"--generator {generator} --max-n 10 --reference cat --budget 1e-9 --time-limit 60"
    assert main(["judge", "stress", "custom", *options.split(), "--", "cat"]) == 0
    assert "inputs up to SIZE = 10; the longest had 2 bytes." in capfd.readouterr().out
    assert len((tmp_path / "calls").read_text().split()) < 40


@pytest.mark.parametrize("is_seeded", [True, False])
def test_a_command_is_given_only_if_it_prints_the_input(write, capfd, is_seeded):
    write("gen.py", f"import os, sys; print({'sys.argv[1]' if is_seeded else 'os.urandom(9)'})")
    options = f"--generator gen.py --reference cat {HASTY}"
    assert main(["judge", "stress", "custom", *options.split(), "--", "false"]) == 1
    text = capfd.readouterr().out
    assert ("It is the output of: gen.py" in text) == is_seeded != ("seed it with SEED" in text)


def test_the_three_problems_take_no_custom_options(capfd):
    assert main(["judge", "stress", "gifts", "--max-n", "5", "--", "cat"]) == 2
    assert "--max-n is for the problem custom" in capfd.readouterr().err
