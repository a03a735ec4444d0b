"""check-input, check-answer, generate and tests, as judging systems call them."""

import importlib.util
import itertools
import os
import subprocess
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from permsmith import problems
from permsmith.cli import main
from permsmith.problems.integers import IntegerChecker
from tests.judge.definitions import parse_input
from tests.sizes import slow

FILES = {
    "in": "3\n0 0 0\n",
    "ours": "2 3 1\n",
    "other": "3\n1\n2",
    "wrong": "2 1 3\n",
    "short": "2 3\n",
    "bad-in": "3\n1 0 0\n",
    "stuck-in": "3\n2 1 0\n",
    "empty": "",
    "bracketed-in": "3\n[0, 0, 0]\n",
}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
        (tmp_path / f"lf-{name}").write_bytes(content.encode())  # Kattis wants LF on Windows too.
    (tmp_path / "feedback").mkdir()
    return tmp_path


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("check-input gifts in", 0, "ok"),
        ("check-input gifts bad-in", 3, "friend 1 gives to themself"),
        ("check-input gifts missing", 3, "'missing': No such file"),
        ("check-input gifts in in", 3, "one FILE at most"),
        ("check-input presents in", 3, "invalid choice"),
        ("check-input", 3, "PROBLEM"),
        ("check-input gifts --kattis lf-in", 42, "ok"),
        ("check-input --kattis gifts lf-bad-in", 43, "friend 1 gives to themself"),
        ("check-input --kattis gifts missing", 3, "No such file"),
        ("check-answer gifts in ours", 0, "ok"),
        ("check-answer gifts in other ours", 0, "ok"),
        ("check-answer gifts -- in other", 0, "ok"),
        ("check-answer gifts in wrong ours", 1, "wrong answer: friend 3 gives to themself"),
        ("check-answer gifts in short ours", 2, "malformed output: expected 3 values"),
        ("check-answer gifts in missing", 2, "'missing' does not exist"),
        ("check-answer gifts in feedback", 3, "cannot check: 'feedback': "),
        ("check-answer gifts in ours wrong", 3, "ANSWER is at fault: friend 3"),
        ("check-answer gifts in wrong short", 3, "ANSWER is at fault: expected 3"),
        ("check-answer gifts in ours missing", 3, "'missing': No such file"),
        ("check-answer gifts bad-in ours", 3, "INPUT is at fault: friend 1"),
        ("check-answer gifts bad-in short", 3, "INPUT is at fault: friend 1"),
        ("check-answer gifts bad-in missing", 3, "INPUT is at fault: friend 1"),
        ("check-answer gifts stuck-in wrong wrong", 3, "INPUT is at fault: no answer exists"),
        ("check-answer gifts missing ours", 3, "'missing': No such file"),
        ("check-answer gifts in", 3, "expected INPUT OUTPUT [ANSWER"),
        ("check-answer gifts - -", 3, "only one file"),
        ("check-answer gifts in ours --strict", 3, "--strict"),
        ("check-answer --kattis gifts in ours", 3, "FEEDBACK_DIR"),
        ("check-answer --kattis gifts in ours missing/", 3, "not a directory"),
        ("check-input gifts bracketed-in", 3, "value 1 is '[0'"),
        ("check-answer gifts bracketed-in ours", 3, "INPUT is at fault"),
        ("check-input gifts --testset tests --group 2 in", 0, "ok"),
        ("check-input gifts bad-in --testCase 1 --testCaseFileName x", 3, "gives to themself"),
        ("check-input gifts in --testset", 3, "expected one argument"),
        ("check-answer gifts --testset tests --group 2 in other ours", 0, "ok"),
        ("check-answer gifts in wrong --group 2 ours", 1, "friend 3"),
        (f"check-answer gifts in ours ours {os.devnull}", 0, "ok"),
        ("check-answer gifts in ours other in", 3, "also an input"),
        ("check-answer gifts in ours ours -appes", 3, "REPORT"),
        ("check-answer gifts in ours ours report more", 3, "found 5"),
        ("generate gifts 1", 2, "from 2 to 200,000"),
        ("generate hossa 1000001", 2, "from 2 to 1,000,000"),
        ("generate gifts 5 --shape zigzag", 2, "choose from random, smallest"),
        ("tests gifts in", 2, "is a file"),
    ],
)
def test_exit_statuses(files, capfd, words, status, message):
    assert main(["judge", *words.split()]) == status
    printed = capfd.readouterr()
    assert message in printed.err and not printed.out


@pytest.mark.parametrize(
    ("words", "status", "outcome", "reason"),
    [
        ("in other ours", 0, "accepted", "ok"),
        ("in wrong ours", 1, "wrong-answer", "friend 3 gives to themself"),
        ("in odd ours", 2, "presentation-error", "value 1 is '<é&'"),
        ("bad-in ours ours", 3, "fail", "INPUT is at fault"),
        ("missing ours ours", 3, "fail", "No such file"),
    ],
)
def test_testlibs_report(files, words, status, outcome, reason):
    (files / "odd").write_text("<é&", encoding="utf-8")
    command = ["judge", "check-answer", "gifts", *words.split(), "report"]
    assert main(command) == status and reason in (files / "report").read_text(encoding="utf-8")
    assert main([*command, "-appes"]) == status
    result = ElementTree.parse(files / "report").getroot()
    assert (result.tag, result.get("outcome")) == ("result", outcome) and reason in result.text


def test_testlibs_overview_log_is_written(files):
    words = ["gifts", "in", "--group", "", "--testOverviewLogFileName", "log"]
    assert main(["judge", "check-input", *words]) == 0 and (files / "log").exists()


@pytest.mark.parametrize("arguments", ["small", "max_n=5", "--max-n 5 -v", "- in"])
def test_a_packages_arguments_are_no_file(files, cli, arguments):
    for text, status in (("2\n0 0\n", 42), ("2\n1 0\n", 43)):
        done = cli("judge", "check-input", "gifts", "--kattis", *arguments.split(), stdin=text)
        assert done.returncode == status and "ignored" in done.stderr


@pytest.mark.parametrize(("system", "end"), [("linux", b"\n"), ("win32", b"\r\n")])
def test_lines_end_as_testlib_has_them_on_each_system(files, capfdbinary, monkeypatch, system, end):
    monkeypatch.setattr("permsmith.problems.protocol.sys", SimpleNamespace(platform=system))
    assert main(["judge", "generate", "gifts", "2"]) == 0
    assert capfdbinary.readouterr().out == b"2%b0 0%b" % (end, end)
    for first, second in itertools.product([b"\n", b"\r\n"], repeat=2):
        (files / "in").write_bytes(b"2%b0 0%b" % (first, second))
        assert (main(["judge", "check-input", "gifts", "in"]) == 0) == (first == second == end)
        is_valid = main(["judge", "check-input", "gifts", "--kattis", "in"]) == 42
        assert is_valid == (first == second == b"\n")


def test_check_input_reads_standard_input(cli):
    assert (
        cli("judge", "check-input", "gifts", stdin=f"2{os.linesep}0 0{os.linesep}").returncode == 0
    )
    assert cli("judge", "check-input", "gifts", "--kattis", stdin="2\n0 0").returncode == 43


@pytest.mark.parametrize(
    ("arguments", "output", "status", "reason"),
    [
        ("in ours feedback/", "other", 42, None),
        ("in empty feedback a_flag", "ours", 42, None),
        ("in ours feedback/ --max-n 5 -v", "ours", 42, None),
        ("in ours feedback/", "wrong", 43, "friend 3 gives to themself"),
        ("in ours feedback/", "empty", 43, "expected 3 values"),
        ("in wrong feedback/", "ours", 3, "ANSWER is at fault"),
        ("bad-in ours feedback/", "ours", 3, "INPUT is at fault"),
    ],
)
def test_the_icpc_protocol(files, cli, arguments, output, status, reason):
    done = cli(
        "judge", "check-answer", "gifts", "--kattis", *arguments.split(), stdin=FILES[output]
    )
    assert done.returncode == status
    if reason:
        assert reason in (files / "feedback" / "judgemessage.txt").read_text()


def test_a_single_right_answer_may_come_through_a_pipe(files, cli):
    (files / "in").write_text("3\n1 1 1\n")
    assert cli("judge", "check-answer", "classroom", "in", "-", stdin="2 3 1").returncode == 0
    assert cli("judge", "check-answer", "classroom", "in", "-", stdin="3 1 2").returncode == 1


@pytest.mark.parametrize("error", [MemoryError, RuntimeError])
def test_a_failure_of_the_checker_is_never_a_verdict(files, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(IntegerChecker, "check", fail)
    assert main(["judge", "check-answer", "gifts", "in", "ours"]) == 3


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("check-input hossa in", "numpy argparse"),
        ("check-answer gifts in wrong ours", "numpy argparse typing re functools collections"),
        ("check-answer --help", "numpy"),
    ],
)
def test_the_checks_import_little(files, words, unwanted):
    if os.environ.get("PERMSMITH_BUILD") == "checked":  # Its memory views need this one.
        unwanted = unwanted.removesuffix(" collections")
    script = (
        "import sys; before = set(sys.modules); from permsmith.cli import main; "
        "main(sys.argv[1:]); print(*set(sys.modules) - before)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "judge", *words.split()], capture_output=True, text=True
    )
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "permsmith.cli.judge.checks" in loaded and not loaded & set(unwanted.split())


def test_generate_follows_its_seed(cli):
    first, again, other = (
        cli("judge", "generate", "hossa", 30, "--shape", "sparse", "--seed", seed).stdout
        for seed in (1, 1, 2)
    )
    assert first == again != other and len(parse_input(first)) == 30


def test_help_lists_every_shape(capfd):
    assert main(["judge", "generate", "--help"]) == 0
    shown = capfd.readouterr().out.split()
    for name in problems.NAMES:
        assert set(problems.load(name).inputs().shapes) <= set(shown)


@pytest.mark.parametrize("name", ["gifts", *slow("classroom", "hossa")])
def test_a_suite_is_valid_and_answered(tmp_path, name):
    assert main(["judge", "tests", name, str(tmp_path)]) == 0
    inputs, problem = sorted(tmp_path.glob("*.in")), problems.load(name)
    assert len(list(tmp_path.iterdir())) == 2 * len(inputs)
    assert len({hash(path.read_bytes()) for path in inputs}) == len(inputs)
    for path in inputs:
        answer = path.with_suffix(".out")
        assert main(["judge", "check-input", name, str(path)]) == 0
        assert main(["judge", "check-answer", name, str(path), str(answer)]) == 0
        path.unlink()
        answer.unlink()
    assert inputs[0].stem == f"01-tiny-{problem.min_n}"
    for shape in problem.inputs().shapes:
        assert any(path.stem.endswith(f"-{shape}-{problem.max_n}") for path in inputs)


@pytest.mark.posix("the package's scripts are for sh")
def test_a_kattis_package_checks_itself(tmp_path):
    package = tmp_path / "gifts"
    assert main(["judge", "tests", "gifts", str(package), "--kattis"]) == 0
    assert "validation: custom" in (package / "problem.yaml").read_text()
    inputs = sorted(package.glob("data/*/*.in"))
    assert {path.parent.name for path in inputs} == {"sample", "secret"}
    assert all(path.with_suffix(".ans").stat().st_size for path in inputs)

    def status(script, *arguments, stdin=b""):
        command = [package / script.replace("/", "_validators/permsmith/"), *arguments]
        bare = {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}  # A judging system has no PATH.
        return subprocess.run(command, input=stdin, env=bare, capture_output=True).returncode

    source, answer = inputs[-1], inputs[-1].with_suffix(".ans")
    assert status("input/build") == status("output/build") == 0
    assert status("input/run", "--group", "1", stdin=source.read_bytes()) == 42
    assert status("input/run", stdin=source.read_bytes() + b"\n") == 43
    assert status("output/run", source, answer, tmp_path, stdin=answer.read_bytes()) == 42
    assert status("output/run", source, answer, tmp_path, stdin=b"1") == 43
    assert main(["judge", "tests", "gifts", str(package), "--kattis"]) == 2


def test_a_suite_replaces_nothing_without_force(tmp_path):
    mine = tmp_path / "03-tiny-3.out"
    mine.write_text("mine")
    assert main(["judge", "tests", "gifts", str(tmp_path)]) == 2
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"
    assert main(["judge", "tests", "gifts", str(tmp_path), "--force"]) == 0
    assert mine.read_text() == "2 3 1\n"


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("onlinejudge_command"), reason="needs oj")
def test_oj_runs_a_suite_with_our_checker(tmp_path):
    assert main(["judge", "tests", "gifts", str(tmp_path / "test")]) == 0
    # oj asks the network for its own updates as it starts, unless that function is replaced.
    oj = (
        "from onlinejudge_command import main, update_checking; "
        "update_checking.run = lambda: True; main.main()"
    )
    checker = f"{sys.executable} -m permsmith judge check-answer gifts"

    def run(solution, *tests):
        program = f"{sys.executable} -S {os.path.dirname(__file__)}/solutions.py {solution}"
        words = ["test", "-c", program, "--judge-command", checker, "--silent", *tests]
        return subprocess.run(
            [sys.executable, "-c", oj, *words], cwd=tmp_path, capture_output=True, text=True
        )

    right, wrong = run("gifts_swapping"), run("echo", "test/01-tiny-2.in", "test/01-tiny-2.out")
    assert right.returncode == 0, right.stdout + right.stderr
    assert right.stderr.count("ok\n") == len(list(tmp_path.glob("test/*.in")))
    assert wrong.returncode == 1 and "wrong answer: friend 1 gives to 0" in wrong.stderr
