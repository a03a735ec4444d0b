"""What a stress test says, beyond its verdict."""

import re
import sys

import pytest

from permsmith import problems
from permsmith.cli import main
from permsmith.judge.excerpts import section
from permsmith.judge.run.messages import Ending, Limits, Verdict
from permsmith.judge.stress import report
from permsmith.judge.stress.search import Findings, _gaps
from permsmith.judge.stress.trials import Trial, Trials
from tests.judge.definitions import line
from tests.judge.test_stress import PATIENT, SOLUTIONS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits are tested on Linux")

INPUTS = problems.load("hossa").inputs()


def trial(verdict, output=b"", seconds=0.0, blamed=None):
    case = INPUTS.generate("smallest", 1000, 0)
    case.shape = "smallest"
    ending = Ending(Verdict.PASSED, "", 0, seconds, 40.0, b"", False)
    return Trial(case, verdict, "why", output, ending, blamed)


@pytest.mark.parametrize("count", [1, 12, 13, 30])
def test_a_section_shows_twelve_lines_and_counts_the_rest(count):
    text = b"".join(b"%d\r\n" % number for number in range(count))
    lines = [f"  {number}" for number in range(count)]
    gap = {13: ["  ... (1 more line)"], 30: ["  ... (18 more lines)"]}.get(count, [])
    assert section("it", text) == ["it:", *lines[:12], *gap]
    assert section("it", text, end=True) == ["it:", *gap, *lines[-12:]]


def test_a_long_output_is_shown_around_its_first_difference():
    right = [2, 1, *range(3, 1001)]
    wrong = trial(Verdict.WRONG_ANSWER, line([*right[:499], 7, *right[500:]]).encode())
    findings = Findings(failure=wrong, answer=line(right).encode())
    text = report.as_text(INPUTS, findings)
    assert "output, around value 500:\n  ... 495 496 497 498 499 [7] 501 502" in text
    assert text.count("499 [500] 501") == 2  # In the input and in the answer.
    findings.failure = wrong._replace(output=line(right[:900]).encode())
    assert "899 900 [the end]" in report.as_text(INPUTS, findings)
    findings.failure = wrong._replace(blamed=699)
    assert "output, around value 700:" in report.as_text(INPUTS, findings)


@pytest.mark.parametrize(("seconds", "warns"), [(0.3, False), (0.8, True)])
def test_a_pass_names_its_slowest_shape(seconds, warns):
    findings = Findings(slowest=trial(Verdict.PASSED, seconds=seconds))
    findings.warnings += _gaps(Trials(None, None, None, Limits(1, 128), 1), findings, INPUTS)
    text = report.as_text(INPUTS, findings)
    assert f"{seconds:.2f} s of CPU time and 40 MiB, on the shape smallest with n = 1,000" in text
    assert ("close to the limit: 80% of 1 s" in text) == warns


def test_a_limit_verdict_is_measured(stress):
    found = stress("gifts", f"{PATIENT} --memory-limit 80", *SOLUTIONS, "eat_memory_briefly")
    assert 90 < found["memory_mib"] < 120 and re.search(r"it took .* s .* MiB$", found["reason"])
    found = stress("gifts", "--time-limit 0.1 --jobs 1", *SOLUTIONS, "loop")
    assert found["seconds"] > 0.29 and "was stopped after" in found["reason"]


def test_a_failure_that_comes_and_goes(stress, write):
    script = write("once.sh", "mkdir once 2>/dev/null && echo 1 2 || echo 2 1")
    found = stress("gifts", f"{PATIENT} --jobs 1", "sh", script)
    assert found["flaky"] and "comes and goes" in found["warnings"][0]
    assert "flaky" not in stress("gifts", PATIENT, "echo", "1", "2")


def test_empty_output_names_freopen(stress):
    assert "freopen" in stress("gifts", PATIENT, "true")["reason"]


def test_a_seed_fixes_the_random_inputs(stress, write, tmp_path):
    def seen(seed):
        options = f"--inputs permutations --min-n 20 --max-n 30 --reference cat --seed {seed}"
        stress(
            "custom",
            f"{options} --budget 1e-9 --time-limit 60 --jobs 1",
            "tee",
            "-a",
            write("seen", ""),
        )
        return set((tmp_path / "seen").read_text().splitlines())

    first = seen(1)
    assert first == seen(1) != seen(2)


def test_help_does_not_promise_that_a_seed_repeats_the_result(capfd):
    assert main(["judge", "stress", "--help"]) == 0
    assert "the result can differ" in " ".join(capfd.readouterr().out.split())
