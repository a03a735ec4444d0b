import itertools
import os
import subprocess
import sys
from array import array

import numpy as np
import pytest

from permsmith import Infeasible, InvalidInput, solve_classroom, solve_gifts, solve_hossa
from permsmith._core import hossas
from tests import definitions
from tests.sizes import slow

SOLVERS = {"gifts": solve_gifts, "classroom": solve_classroom, "hossa": solve_hossa}
EXAMPLES = [
    ("gifts", "5 0 0 2 4", "5 3 1 2 4"),
    ("gifts", "7 0 0 1 4 0 6", "7 3 2 1 4 5 6"),
    ("gifts", "7 4 0 3 0 5 1", "7 4 2 3 6 5 1"),
    ("gifts", "2 1 0 0 0", "2 1 4 5 3"),
    ("gifts", "2 0", "2 1"),
    ("gifts", "2 1", "2 1"),
    ("classroom", "3 4 6 5 7 1 2", "3 4 6 5 7 2 1"),
    ("classroom", "3 3 3 1 1 5 7 3", "3 1 4 5 6 7 8 2"),
    ("classroom", "1", "1"),
    ("hossa", "10 20 70 30", "20 10 70 30"),
    ("hossa", f"{2**31 - 1} 0 1", f"{2**31 - 1} 1 0"),
    ("hossa", f"0 {2**31}", f"{2**31} 0"),
    ("hossa", f"0 {2**63 - 1}", f"{2**63 - 1} 0"),
]


def one_based(values):
    return [value + 1 for value in values]


@pytest.mark.parametrize(("problem", "values", "answer"), EXAMPLES)
def test_examples(cli, problem, values, answer):
    numbers = [int(word) for word in values.split()]
    for form in numbers, tuple(numbers), np.array(numbers, np.uint64):
        assert SOLVERS[problem](form) == [int(word) for word in answer.split()]
    done = cli("solve", problem, stdin=f"{len(numbers)}\n{values}\n")
    assert (done.returncode, done.stdout, done.stderr) == (0, answer + "\n", "")


@pytest.mark.parametrize("n", [*range(1, 6), *slow(6)])
def test_every_gifts_input(n):
    agreeing = definitions.completions("Derangements", n)
    for given in itertools.product(range(-1, n), repeat=n):
        chosen = [value for value in given if value >= 0]
        if given in agreeing:
            assert solve_gifts(one_based(given)) == one_based(agreeing[given][0])
        else:
            is_valid = len(set(chosen)) == len(chosen) and definitions.is_derangement(given)
            with pytest.raises(Infeasible if is_valid else InvalidInput):
                solve_gifts(one_based(given))


@pytest.mark.parametrize("n", [*range(1, 6), *slow(6)])
def test_every_classroom_input(n):
    for values in itertools.product(range(n), repeat=n):
        expected = definitions.repaired("SingleCycles", values)
        assert solve_classroom(one_based(values)) == one_based(expected)


@pytest.mark.parametrize("n", [*range(1, 9), *slow(9)])
@pytest.mark.parametrize(
    "price", [lambda v: v + 1, lambda v: v**3 * 10**15], ids=["dense", "sparse"]
)
def test_every_hossa(n, price):
    members = [[price(value) for value in p] for p in definitions.members("Hossas", n)]
    for hossa, following in itertools.pairwise(members):
        assert solve_hossa(hossa) == following
    with pytest.raises(Infeasible):
        solve_hossa(members[-1])


def test_every_sequence_that_is_no_hossa():
    for values in itertools.product(range(5), repeat=5):
        if len(set(values)) < 5 or not definitions.is_hossa(values):
            with pytest.raises(InvalidInput, match="positions"):
                solve_hossa(values)


@pytest.mark.parametrize("code", "iq")
def test_hossas_that_pop_many_prices_at_once(code):
    for depth in range(1, 13):
        for rise, last in itertools.product(range(2 * depth + 2), repeat=2):
            values = [*range(2 * depth, 0, -2), rise, last]
            is_hossa = len(set(values)) == len(values) and definitions.is_hossa(values)
            assert (hossas.flaw(memoryview(array(code, values))) is None) == is_hossa


def solved(cli, problem, values):
    done = cli("solve", problem, stdin=f"{len(values)}\n{' '.join(map(str, values))}\n")
    assert done.returncode == 0
    return [int(word) for word in done.stdout.split()]


def test_nasty_gifts(cli):
    n = 200_000
    for values in [0, 0, *range(4, n + 1), 1], [0] * n:
        answer = solved(cli, "gifts", values)
        assert sorted(answer) == list(range(1, n + 1))
        assert all(
            f in (0, a) and a != i for i, (f, a) in enumerate(zip(values, answer, strict=True), 1)
        )


@pytest.mark.parametrize(
    ("shape", "shared"),
    [
        (lambda n: range(1, n + 1), 0),
        (lambda n: [n] * n, 1),
        (lambda n: [n, *range(1, n)], 500_000),
        (lambda n: [*range(2, n), 1, n], 499_998),
    ],
)
def test_nasty_classroom(cli, shape, shared):
    values = list(shape(500_000))
    answer = solved(cli, "classroom", values)
    assert definitions.is_single_cycle([chair - 1 for chair in answer])
    assert answer[:shared] == values[:shared]


def test_nasty_hossas(cli):
    n = 10**6
    assert solved(cli, "hossa", range(1, n + 1)) == [2, 1, *range(3, n + 1)]
    assert solved(cli, "hossa", [*range(n, 2, -1), 1, 2]) == list(range(n, 0, -1))
    assert solved(cli, "hossa", [*range(n - 1, 0, -1), n]) == [*range(1, n - 1), n, n - 1]


@pytest.mark.parametrize(
    "data",
    [
        b"5\r\n5 0 0 2 4\r\n\r\n",
        b"5\r5\t0\t0\t2\t4",
        b"5,,,,\n5,0,0,2,4\n",
        b"5;5; 0; 0; 2; 004",
        b"5\n5\xa00 0 2 4",
        "5\n5\u00a00\u30000\u20282 4".encode("utf-8-sig"),
        "\ufeff5\r\n5 0 0 2 4".encode("utf-16-le"),
        "\ufeff5\r\n5 0 0 2 4\r\n".encode("utf-16-be"),
    ],
)
def test_files_as_people_save_them(cli, tmp_path, data):
    (tmp_path / "in").write_bytes(data)
    assert cli("solve", "gifts", tmp_path / "in").stdout == "5 3 1 2 4\n"


def cap_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (300 * 10**6, 300 * 10**6))


@pytest.mark.parametrize(
    ("problem", "data", "message"),
    [
        ("gifts", b"", "the input is empty"),
        ("gifts", b" \n", "the input is empty"),
        ("gifts", b"0", "n, the first number, is 0"),
        ("gifts", b"3 0 0", "n is 3 but the input ends after 2 values"),
        ("gifts", b"2 0 0 1", "n is 2 but more values follow: value 3 is 1"),
        ("gifts", b"three 0 0 0", "n, the first number, is 'three'"),
        ("gifts", b"3 0 x 0", "value 2 is 'x'"),
        ("gifts", b"3 0 _ 0", "value 2 is '_'"),
        ("gifts", b"3 0 0 1.5", "value 3 is '1.5'"),
        ("gifts", b"3 0 -1 0", "value 2 is '-1', which is negative"),
        ("gifts", b"3 0 4294967297 0", "value 2 is 4294967297; expected a friend from 1 to 3"),
        ("gifts", b"3 3 3 0", "friends 1 and 2 both give to friend 3"),
        ("gifts", b"3 0 2 0", "friend 2 gives to themself"),
        ("classroom", b"2 0 1", "value 1 is 0; expected a chair from 1 to 2"),
        ("classroom", b"1000000000000000000 1", "it must be from 1 to 100,000,000"),
        ("classroom", b"100000000 1", "ends after 1 value"),
        (
            "hossa",
            b"2 1 9223372036854775808",
            "value 2 is '9223372036854775808', which is too large",
        ),
        ("hossa", b"2 1 18446744073709551617", "too large"),
        ("hossa", b"2 2147483647 2147483647", "positions 1 and 2 both hold 2147483647"),
        ("hossa", b"3 7 9 7", "positions 1 and 3 both hold 7"),
        ("hossa", b"4 3 2 4 1", "positions 1, 3 and 4 hold 3, 4 and 1"),
        ("hossa", b"\x89PNG\r\n\x1a\n\0\0", "binary data"),
        ("hossa", b"2 1 \x1b[2J", "binary data"),
        ("hossa", b"2 1 " + b"7" * 10**7, "value 2 is '777777777777777777777777...'"),
        ("hossa", b"2 1 " + b"0" * 10**7, "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(cli, problem, data, message):
    options = {"preexec_fn": cap_memory} if sys.platform == "linux" else {}
    done = cli("solve", problem, stdin=data, **options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert len(done.stderr) < 160


@pytest.mark.parametrize("values", [[], [1.0], [[1]], "1", [-1], [2**64], [None], None])
@pytest.mark.parametrize("solve", SOLVERS.values())
def test_bad_sequences(solve, values):
    with pytest.raises(InvalidInput):
        solve(values)


@pytest.mark.parametrize(("problem", "text"), [("gifts", "3 2 1 0"), ("hossa", "3 9 5 0")])
def test_no_answer(cli, problem, text):
    done = cli("solve", problem, stdin=text)
    assert (done.returncode, done.stdout) == (1, "")


def test_usage(cli, tmp_path):
    assert "example:" in cli("--help").stdout
    assert "example:" in cli("solve", "--help").stdout
    assert cli("--version").stdout.startswith("permsmith 1.")
    assert cli("solve", "--", "classroom", "-", stdin="1 1").stdout == "1\n"
    for words in [], ["nope"], ["solve"], ["solve", "nope"], ["solve", "gifts", "--nope"]:
        assert cli(*words).returncode == 2
    for path in tmp_path, tmp_path / "missing":
        done = cli("solve", "gifts", path)
        assert done.returncode == 2
        assert str(path) in done.stderr


@pytest.mark.parametrize("problem", SOLVERS)
def test_solve_imports_nothing_heavy(problem):
    program = (
        "import sys; before = set(sys.modules); from permsmith.cli import main; "
        f"main(['solve', '{problem}']); print(*set(sys.modules) - before)"
    )
    text = "2 0 0" if problem == "gifts" else "2 1 2"
    done = subprocess.run(
        [sys.executable, "-c", program], input=text, capture_output=True, text=True
    )
    assert done.stdout.startswith("2 1\n")
    heavy = {"numpy", "gmpy2", "argparse", "typing", "dataclasses", "re", "permsmith.families"}
    if os.environ.get("PERMSMITH_BUILD") != "checked":  # Its bounds checks need memory views.
        heavy.add("collections")
    assert not heavy & {*done.stdout.split()}
