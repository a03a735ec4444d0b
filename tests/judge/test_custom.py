"""`judge stress custom`: inputs of each kind, and the user's generator, reference and checker."""

import io
import json
import re
import subprocess
import sys
from codecs import BOM_UTF8

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permsmith import problems
from permsmith.cli import main
from permsmith.judge.custom import answers
from permsmith.judge.run.messages import Limits, Program
from permsmith.judge.run.runner import Runner
from permsmith.judge.stress.trials import Trials
from tests.sizes import slow

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits are tested on Linux")

PATIENT = "--budget 600 --time-limit 60"  # For failures that are found among the small inputs.
HASTY = "--budget 0.001 --time-limit 60 --jobs 1"  # One input a size.
SUM = "NR == 2 { for (i = 1; i <= NF; i++) s += $i; print %s }"
THREAD = "import threading\nprint(1)\nthreading.Thread(target=lambda: 1 / 0).start()"


def mismatch(output, answer, *leniency):
    status, reason = answers.TokenChecker(answer, *leniency).check(io.BytesIO(output))
    assert bool(status) == bool(reason)
    return reason


@pytest.fixture
def awk(write, tmp_path):
    """Write a program that starts fast, and return its name."""

    def run(name, code):
        write(f"{name}.awk", code)
        write(name, f'#!/bin/sh\nexec awk -f {name}.awk "$@"\n')
        (tmp_path / name).chmod(0o755)
        return f"./{name}"

    return run


@given(*[st.text("ab1 \n\t\r", max_size=6)] * 2)
def test_outputs_match_just_if_their_tokens_do(output, answer):
    assert (mismatch(output.encode(), answer.encode()) == "") == (output.split() == answer.split())


@pytest.mark.parametrize(
    ("output", "answer", "reason"),
    [
        (b"1 2 4", b"1\n2\n3", "value 3 is '4', but the reference has '3'"),
        (b"1", b"1 2", "the output ends after 1 value; the reference goes on with '2'"),
        (b"1 2", b"1", "the reference ends after 1 value; the output goes on with '2'"),
        (b"Yes", b"YES", "give --ignore-case"),
        (b"0.33333", b"0.3333333", "give --tolerance"),
    ],
)
def test_a_mismatch_is_named(output, answer, reason):
    assert mismatch(output, answer).endswith(reason)


@pytest.mark.parametrize(
    ("output", "answer", "matches"),
    [
        ("0.501 yes", "0.5 YES", True),
        ("0.5011", "0.5", False),
        ("1.0009e6", "1000000", True),
        ("1001001.0", "1000000", False),
        ("1000001", "1000000", False),
        ("-0", "0", True),
        ("nan", "0.5", False),
        ("1e999", "0.5", False),
        ("0.5", "1e999", False),
        ("0.5 0.5", "0.5", False),
    ],
)
def test_a_tolerance_is_absolute_or_relative(output, answer, matches):
    assert (not mismatch(output.encode(), answer.encode(), 1e-3, True)) == matches


def test_leniency_comes_from_the_flags(stress, awk):
    reference = awk("ref", '{ print "YES", $1 / 3 }')
    solution = awk("sol", '{ printf "Yes %.3f", $1 / 3 }')
    options = f"--format x=1..2 --reference {reference} {HASTY}"
    assert "--ignore-case" in stress("custom", f"{options} --tolerance 1e-3", solution)["reason"]
    assert "value 2" in stress("custom", f"{options} --ignore-case", solution)["reason"]
    found = stress("custom", f"{options} --ignore-case --tolerance 1e-3", solution)
    assert found["verdict"] == "passed"


def test_a_right_solution_passes(stress, awk):
    options = (
        f"--inputs arrays --values 1 n --max-n 3 --reference {awk('ref', SUM % 's')} {PATIENT}"
    )
    found = stress("custom", options, awk("sol", SUM % '" " s "\\r\\n"'))
    assert (found["verdict"], found["runs"]) == ("passed", 1 + 4 + 27)
    assert found["exhaustive_n"] == found["compared_n"] == 3 and "warnings" not in found
    assert found["example"] == {"input": "3\n1 1 1\n", "output": " 3\r\n\n"}


def test_a_reference_that_always_says_the_same_is_doubted(stress, awk):
    reference = awk("ref", "NR > 1 && NR % 2 { print 0 }")
    options = f"--inputs permutations --multitest --max-n 3 --reference {reference} {HASTY}"
    assumed, doubt = stress("custom", options, reference)["warnings"]
    assert "at most 10,000 cases" in assumed and "the same answer to all" in doubt


QUERIES = "n=1..5e3 q=1..5e3; array(n, 0..1e9); q * { l=1..n r=l..n }"
RANGE_SUMS = (
    "NR == 2 { split($0, a) } NR > 2 { s = 0; for (i = $1; i <= $2; i++) s += %s; print s }"
)
LONG = """BEGIN { srand(%s); print 400, 300; for (i = 0; i < 400; i++) printf "%%d ", rand() * 1e4
    print ""; for (i = 1; i <= 300; i++) print i, i + 50 }"""


@pytest.mark.parametrize("source", ["--try", *slow("--generator")])
def test_an_input_from_elsewhere_is_shrunk_by_the_format(stress, awk, write, tmp_path, source):
    """Only a value of 4242 that follows a larger one shows the mistake."""
    text = "NR == 2 { $200 = 9000; $201 = 4242 } { print }"
    awk("long", LONG % 1), awk("plant", text), write("format", QUERIES)
    write("gen", "#!/bin/sh\n./long | ./plant\n")
    (tmp_path / "gen").chmod(0o755)
    (tmp_path / "samples").mkdir()
    write("samples/1.in", "1 1\r\n5\r\n1 1\r\n")
    write("samples/2.in", subprocess.check_output("./gen", text=True))
    given = "samples" if source == "--try" else "./gen"
    options = f"--format @format {source} {given} --reference {awk('ref', RANGE_SUMS % 'a[i]')}"
    wrong = awk("sol", RANGE_SUMS % "a[i] + (a[i] == 4242 && a[i - 1] > a[i])")
    assert stress("custom", f"{options} {HASTY}", wrong)["input"] == "2 1\n4243 4242\n1 2\n"


def test_a_file_that_does_not_fit_is_run_but_not_edited(stress, write):
    options = f"--format n=1..5 --try {write('big', '77')} --reference cat {HASTY}"
    found = stress("custom", options, "echo", "1")
    assert found["input"] == "77\n"
    assert "n is 77, but it must be from 1 to 5" in found["warnings"][0]
    assert stress("custom", "--try big --reference cat", "cat")["runs"] == 1


@pytest.mark.parametrize("start", [b"", BOM_UTF8])
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_files_are_read_as_any_editor_saves_them(stress, tmp_path, start, end):
    (tmp_path / "format").write_bytes(start + b"n=1..9" + end + b"k=1..9")
    (tmp_path / "sample").write_bytes(start + b"7" + end + b"8")
    options = f"--format @{tmp_path}/format --try {tmp_path}/sample --reference cat {HASTY}"
    found = stress("custom", options, "sed", "s/^8$/0/")
    assert found["input"] == "1\n8\n" and "warnings" not in found


@pytest.mark.parametrize("option", ["--format @", "--try "])
@pytest.mark.parametrize(
    ("content", "message"), [(b"\r\n", "is empty"), ("1".encode("utf-16"), "save it as UTF-8")]
)
def test_a_file_that_cannot_be_used(refused, tmp_path, option, content, message):
    (tmp_path / "file").write_bytes(content)
    assert message in refused("custom", f"{option}{tmp_path}/file --reference cat", "cat")


def test_the_three_problems_take_files_too(stress, refused, write):
    found = stress("gifts", f"--try {write('sample', '5  5 0 0 2 4')} {HASTY}", "echo", "2", "1")
    assert found["input"].startswith("3\n")
    assert "gives to themself" in refused("gifts", f"--try {write('bad', '3  1 0 0')}", "cat")


def test_what_the_validator_refuses_is_never_used(stress, awk, write, tmp_path):
    odd = awk("odd", '{ if ($1 % 2 == 0) { print "even"; exit 3 } }')
    solution = awk("sol", '{ print >> "seen"; print ($1 < 20 ? $1 : 0) }')
    options = f"--validator {odd} --try {write('even', '30')} --reference cat --time-limit 60"
    found = stress("custom", f"--format n=1..99 {options}", solution)
    assert found["input"] == "21\n" and "'even' was not used" in found["warnings"][0]
    assert all(int(n) % 2 for n in (tmp_path / "seen").read_text().split())
    found = stress("custom", f"--format n=1..9 {options}", solution)
    assert "refused 5 inputs" in found["warnings"][-1]


def test_generators_take_turns_and_fill_their_placeholders(capfd, awk):
    echo = awk("gen", "BEGIN { print ARGV[1], ARGV[2], ARGC }")
    generators = ["--generator", f"{echo} a {{seed}}", "--generator", f"{echo} b size{{size}}"]
    words = ["judge", "stress", "custom", *generators, "--reference", "cat", "--min-n", "7"]
    assert main([*words, "--", awk("sol", '{ print; exit $1 == "b" }')]) == 1
    printed = capfd.readouterr().out
    assert "  b size7 3\n" in printed and "output of: ./gen b size7\n" in printed


def test_a_reference_that_is_slow_on_large_numbers_still_checks_the_rest(stress, awk, monkeypatch):
    monkeypatch.setattr(answers, "_MIN_REFERENCE_SECONDS", 0.2)
    reference = awk("ref", "NR == 1 { n = $1 } NR == 2 { while ($1 > 999) {}; print n }")
    options = f"--format n=1..2;k=1..1e9 --reference {reference} {HASTY}"
    assert stress("custom", options, "echo", "1")["input"] == "2\n1\n"
    assert "on such an input" in stress("custom", options, "head", "-1")["warnings"][0]


@pytest.mark.parametrize(
    ("inputs", "wrong", "smallest"),
    [
        ("derangements", "s + ($1 == 3)", "3\n3 1 2\n"),
        ("pairings --min-n 3", "0", "4\n2 1 4 3\n"),
        ("arrays --values -5 5", "(s < 0 ? -s : s)", "1\n-1\n"),
        ("arrays --values 0 1000000", "s % 65536", "1\n65536\n"),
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
    monkeypatch.setattr(answers, "_MIN_REFERENCE_SECONDS", 0.3)
    # Like a brute force whose bit masks overflow, it is fast again, and wrong, at larger sizes.
    reference = awk("ref", "NR == 2 { while (NF > 5 && NF < 8) {}; print (NF < 8) }")
    options = f"--inputs hossas --max-n 50 --reference {reference} {HASTY}"
    found = stress("custom", options, "echo", "1")
    assert (found["verdict"], found["compared_n"]) == ("passed", 5)
    assert "compared only up to n = 5. At n = 6" in found["warnings"][0]
    found = stress("custom", options, awk("sol", "NR == 2 { print 1; exit NF >= 20 }"))
    assert (found["verdict"], found["input"][:3], found["answer"]) == ("crash", "20\n", None)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--inputs hossas --max-n 3 --reference ./endless", "no answer was compared"),
        ("--generator echo --min-n 100 --max-n 101 --reference ./endless", "needed over 0.2 s"),
        ("--inputs hossas --max-n 3 --validator false --reference cat", "refused every input"),
        ("--format x=1..3 --try 7.in --reference ./slow", "'7.in' was not compared"),
    ],
)
def test_what_was_never_compared_is_undecided(stress, awk, write, monkeypatch, options, reason):
    monkeypatch.setattr(answers, "_MIN_REFERENCE_SECONDS", 0.2)
    awk("endless", "BEGIN { while (1) {} }"), awk("slow", "{ while ($1 == 7) {}; print }")
    write("7.in", "7")
    found = stress("custom", f"{options} {HASTY}", "cat")
    assert found["verdict"] == "undecided" and reason in found["reason"]
    assert found["compared"] == (3 if "--try" in options else 0)


@pytest.mark.parametrize("suffix", ["ans", "out"])
@pytest.mark.parametrize("reference", ["", "--reference false"])
def test_the_file_beside_an_input_is_its_answer(stress, write, suffix, reference):
    write("1.out", "not the jury's"), write(f"1.{suffix}", "8\r\n")
    options = f"--try {write('1.in', '7')} {reference} {HASTY}"
    assert stress("custom", options, "echo", "8")["compared"] == 1
    found = stress("custom", options, "cat")
    assert (found["verdict"], found["answer"]) == ("wrong-answer", "8\n")


@pytest.mark.parametrize("text", ["N=1..1e12", "n=1..1e12", "n=1..9;array(n,1..1e12)"])
def test_one_slow_input_does_not_end_the_comparison(stress, awk, monkeypatch, text):
    monkeypatch.setattr(answers, "_MIN_REFERENCE_SECONDS", 0.2)
    monkeypatch.setattr(answers, "_REFERENCE_SHARE", 0)
    monkeypatch.setattr("permsmith.judge.stress.search._RUNS_BEFORE_PROBE", 12)
    reference = awk("ref", "END { while ($1 > 1e9) {}; print $1 }")
    found = stress(
        "custom",
        f"--format {text} --reference {reference} {PATIENT}",
        awk("sol", "END { print $1 % 9 }"),
    )
    assert found["verdict"] == "wrong-answer" and found["input"].split()[-1] == "9"


def test_a_slow_input_that_is_the_only_one_of_its_size(stress, awk, monkeypatch):
    monkeypatch.setattr(answers, "_MIN_REFERENCE_SECONDS", 0.2)
    options = f"--format n=1..99 --reference {awk('ref', '{ while ($1 == 5) {}; print }')} {HASTY}"
    assert stress("custom", options, awk("sol", "{ print $1 % 9 }"))["input"] == "9\n"


def test_a_pass_says_what_it_rests_on(capfd, awk):
    small = awk("small", "NR == 1 { exit $1 > 3 }")
    options = f"--inputs permutations --max-n 30 --validator {small} --reference cat {HASTY}"
    assert main(["judge", "stress", "custom", *options.split(), "--", "cat"]) == 0
    report = capfd.readouterr().out
    assert re.search(r"compared \d answers, up to n = 3\.", report)
    assert "the limits were not tested" in report


@pytest.mark.parametrize(
    ("output", "is_hinted"), [("2 1", True), ("2", False), ("no way", False), ("1.00001 2", False)]
)
def test_an_output_of_the_right_shape_may_need_a_checker(stress, write, output, is_hinted):
    write("1.ans", "1 2")
    found = stress("custom", f"--try {write('1.in', '7')} {HASTY}", "echo", output)
    assert ("--checker" in found.get("hint", "")) == is_hinted


def test_a_tolerance_says_why_it_does_not_cover_integers():
    assert "must be exact" in mismatch(b"1000001", b"1000000", 1e-3)
    assert "must be exact" not in mismatch(b"2", b"1", 1e-3)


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
        ("--inputs hossas --reference ./moody", "cat", "contradicts itself"),
        ("--inputs hossas --reference missing.py", "cat", "--reference: cannot run 'missing.py'"),
        ("--inputs hossas --checker ./fail", "cat", "checker failed: it exited with status 3"),
        ("--inputs hossas --checker ./polite", "cat", "calls the output wrong, but exits with 0"),
        ("--inputs hossas --checker thread.py", "cat", "checker failed: it died of an exception"),
        ("--inputs hossas --reference thread.py", "cat", "reference failed: one of its threads"),
        ("--generator thread.py --reference cat", "cat", "SIZE 1, one of its threads"),
        ("--inputs hossas --checker raising.py", "cat", "ZeroDivisionError"),
        ("--inputs hossas --checker false --reference cat", "cat", "the reference's own answer"),
        ("--inputs hossas --checker ./compare", "cat", "no answer was supplied"),
        ("--reference cat", "cat", "custom needs inputs"),
        ("--inputs hossas --format n=1..2 --reference cat", "cat", "leave out --inputs"),
        ("--inputs hossas --sum n=2 --reference cat", "cat", "needs --format"),
        ("--format n=1..2 --sum n --reference cat", "cat", "expected NAME=MOST"),
        ("--format n=1..2 --sum n=x --reference cat", "cat", "in --sum n, column 1"),
        ("--format n=1..2 --min-n 3 --reference cat", "cat", "sizes from 1 to 2"),
        ("--format @missing --reference cat", "cat", "cannot read 'missing'"),
        ("--try . --reference cat", "cat", "no file whose name ends in .in"),
        ("--try fail --save fail --force --reference cat", "cat", "also an input"),
        ("--inputs hossas --checker cat --ignore-case", "cat", "checker alone decides"),
        ("--inputs hossas", "cat", "needs --reference"),
        ("--inputs arrays --reference cat", "cat", "HIGH together"),
        ("--inputs hossas --values 1 2 --reference cat", "cat", "HIGH together"),
        ("--inputs arrays --values 2 1 --reference cat", "cat", "LOW 2 above HIGH 1"),
        ("--inputs arrays --values 1 1e9 --reference cat", "cat", "--values has '1e9'"),
        ("--inputs hossas --min-n 5 --max-n 4 --reference cat", "cat", "above --max-n"),
        ("--inputs hossas --max-n 10000001 --reference cat", "cat", "the limit is 10,000,000"),
        (f"--generator echo --max-n {10**20} --reference cat", "cat", "from 1 to 10^18"),
        ("--inputs pairings --min-n 3 --max-n 3 --reference cat", "cat", "no such inputs"),
        (
            "--inputs hossas --reference raising.py --save raising.py --force",
            "cat",
            "also an input",
        ),
    ],
)
def test_what_is_not_the_solutions_fault(refused, awk, write, options, solution, message):
    awk("compare", 'BEGIN { exit system("cmp -s " ARGV[2] " " ARGV[3]) }')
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
    assert re.findall(r"seems to ignore (\w+)", str(warnings)) == ignored


@pytest.mark.parametrize("solution", ["cat", "false"])
def test_a_generator_that_only_seeds_itself_with_the_size(capfd, awk, solution):
    generator = awk("gen", LONG % "ARGV[1] % 999 + ARGV[2]")
    options = f"--generator {generator} --max-n 10 --reference cat"
    main(["judge", "stress", "custom", *f"{options} {HASTY}".split(), "--", solution])
    printed = capfd.readouterr().out
    assert "seems to ignore SIZE" in printed and "was shrunk" not in printed


@pytest.mark.parametrize(
    ("role", "others", "text"),
    [
        ("reference", "--inputs hossas", "1\n1\n"),
        ("checker", "--inputs hossas", "1\n1\n"),
        ("generator", "--reference cat", None),
    ],
)
def test_a_failing_helper_is_reported_as_json(capfd, role, others, text):
    words = ["--json", *others.split(), f"--{role}", "sh -c 'exit 3'", "--", "cat"]
    assert main(["judge", "stress", "custom", *words]) == 2
    found = json.loads(capfd.readouterr().out)
    assert (found["verdict"], found.get("input")) == ("error", text)
    assert f"the {role} failed" in found["reason"]


@pytest.mark.parametrize(("most", "verdict"), [(20, "passed"), (19, "crash")])
def test_the_search_reaches_the_formats_limits_and_keeps_to_them(stress, awk, most, verdict):
    code = f"NR % 2 == 0 {{ full += $1 == 4 }} END {{ print NR; exit full > {most} }}"
    options = f"--format t=1..20;t*{{n=4..4;hossas(n)}} --checker true {HASTY}"
    assert stress("custom", options, awk("sol", code))["verdict"] == verdict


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
    assert ("is the output of: gen.py" in text) == is_seeded != ("seed it with SEED" in text)


def test_the_three_problems_take_no_custom_options(capfd):
    assert main(["judge", "stress", "gifts", "--max-n", "5", "--", "cat"]) == 2
    assert "--max-n is for the problem custom" in capfd.readouterr().err
