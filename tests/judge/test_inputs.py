"""The input validator, and the generators and shrinking steps that must satisfy it."""

import io
import itertools
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permsmith import Infeasible, InvalidInput, problems
from permsmith.judge import suites
from permsmith.problems.arrays import joined, spliced
from tests.judge.definitions import input_text, is_contest_input, parse_input
from tests.sizes import slow

SHAPES = [(name, shape) for name in problems.NAMES for shape in problems.load(name).inputs().shapes]


def generate(*arguments):
    return joined(parse_input(suites.generate(*arguments).text))


def complaint(problem, content):
    try:
        problems.load(problem).validate(io.BytesIO(content))
    except (InvalidInput, Infeasible) as error:
        return str(error)
    return None


def contest_inputs(problem, n, highest):
    candidates = itertools.product(range(highest + 1), repeat=n)
    return {values for values in candidates if is_contest_input(problem, values)}


@pytest.mark.parametrize("problem", problems.NAMES)
@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_valid_means_what_the_statement_says(problem, n):
    valid = contest_inputs(problem, n, n + 1)
    for values in itertools.product(range(n + 2), repeat=n):
        assert (complaint(problem, input_text(values).encode()) is None) == (values in valid)


@pytest.mark.parametrize(
    ("problem", "content", "reason"),
    [
        (
            "gifts",
            b"2\r\n0 0\r\n",
            "line 1, column 2: found a carriage return; expected a line feed",
        ),
        ("gifts", b"2\n0 0", "line 2, column 4: found the end of the file; expected a line feed"),
        ("gifts", b"2\n0 0 \n", "line 2, column 4: found a space; expected a line feed"),
        ("gifts", b"2\n0  0\n", "line 2, column 3: found a space; expected a digit"),
        ("gifts", b"2\n0\t0\n", "line 2, column 2: found a tab; expected a space"),
        ("gifts", b"2\n0,0\n", "line 2, column 2: found ','; expected a space"),
        ("gifts", b"2\n0\xc2\xa00\n", "found the byte 0xc2; expected a space"),
        ("gifts", b"2 0 0\n", "line 1, column 2: found a space; expected a line feed"),
        ("gifts", b"2\n0 0\n\n", "line 3, column 1: found a line feed; expected the end of the"),
        ("gifts", b"02\n0 0\n", "line 1, column 1: a number has a leading zero"),
        ("gifts", b"2\n00 0\n", "a number has a leading zero"),
        ("gifts", b"2\n0 +0\n", "value 2 is '+0'"),
        ("gifts", b"2\n0 -0\n", "value 2 is '-0'"),
        ("gifts", b"\xef\xbb\xbf2\n0 0\n", "byte-order mark"),
        ("gifts", b"", "empty"),
        ("gifts", b"3\n0 0\n", "ends after 2 values"),
        ("gifts", b"2\n0 0 0\n", "more values follow"),
        ("gifts", b"2\n2 0\n", "at least two undecided"),
        ("gifts", b"0\n\n", "from 2 to 200,000"),
        ("gifts", b"200001\n", "from 2 to 200,000"),
        ("classroom", b"500001\n", "from 1 to 500,000"),
        ("hossa", b"1000001\n", "from 2 to 1,000,000"),
        ("hossa", b"2\n0 1000001\n", "value 2 is 1000001; expected a price from 0 to 1,000,000"),
        ("hossa", b"2\n2 1\n", "the falling sequence is the last"),
    ],
)
def test_faults_are_named(problem, content, reason):
    assert reason in complaint(problem, content)


def test_an_endless_file_is_refused():
    assert "over 32 MiB" in complaint("gifts", b"2\n0 0\n" + b" " * (33 << 20))


@given(st.integers(0, 14), st.integers(0, 2), st.text("019 \n\r-", max_size=2))
def test_any_edit_is_valid_just_if_it_keeps_the_exact_form(at, removed, inserted):
    original = "2\n0 1000000\n"
    edited = original[:at] + inserted + original[at + removed :]
    form = re.fullmatch(r"2\n(0|[1-9]\d*) (0|[1-9]\d*)\n", edited)
    is_valid = bool(form) and int(form[1]) < int(form[2]) <= 10**6
    assert (complaint("hossa", edited.encode()) is None) == is_valid


@pytest.mark.parametrize(("name", "shape"), SHAPES)
@pytest.mark.parametrize("largest", [10**4, *slow(10**6)])
def test_every_shape_is_valid_at_every_size(name, shape, largest):
    problem = problems.load(name)
    sizes = [*itertools.product(range(problem.min_n, 12), range(8))]
    sizes.append((min(largest, problem.max_n), 0))
    for n, seed in sizes:
        values = generate(problem, shape, n, seed)
        assert len(values) == n
        assert complaint(name, suites.generate(problem, shape, n, seed).text) is None


@pytest.mark.parametrize(
    ("name", "shape", "expected"),
    [
        ("gifts", "smallest", [0, 0, 0, 0, 0]),
        ("gifts", "trap-largest", [0, 0, 4, 5, 1]),
        ("gifts", "trap-smallest", [2, 3, 4, 0, 0]),
        ("gifts", "backward-chain", [0, 1, 2, 3, 0]),
        ("hossa", "valley", [2, 1, 3, 4, 5]),
        ("classroom", "identity", [1, 2, 3, 4, 5]),
        ("classroom", "largest", [5, 5, 5, 5, 5]),
        ("classroom", "backward-ring", [5, 1, 2, 3, 4]),
        ("classroom", "deep-chain", [2, 3, 4, 1, 5]),
        ("hossa", "smallest", [1, 2, 3, 4, 5]),
        ("hossa", "next-to-last", [5, 4, 3, 1, 2]),
        ("hossa", "peak-last", [4, 3, 2, 1, 5]),
        ("hossa", "zigzag", [1, 5, 2, 4, 3]),
    ],
)
def test_fixed_shapes(name, shape, expected):
    assert generate(problems.load(name), shape, 5, 0).tolist() == expected


def test_random_hossas_are_uniform_over_those_with_a_successor():
    hossa = problems.load("hossa")
    counts = Counter(tuple(generate(hossa, "random", 4, seed)) for seed in range(2600))
    assert len(counts) == 13
    assert sum((count - 200) ** 2 / 200 for count in counts.values()) < 40  # p < 0.0001 above.


def test_sparse_prices_spread_over_the_whole_range():
    prices = generate(problems.load("hossa"), "sparse", 100, 0)
    assert prices.min() < 100_000 and prices.max() > 900_000


@pytest.mark.parametrize("name", problems.NAMES)
@pytest.mark.parametrize("n", [2, 3, 4, 5])
def test_every_input_misses_and_repeats_none(name, n):
    expected = contest_inputs(name, n, n)
    if name == "hossa":
        top = 10**6
        prices = [range(1, n + 1), range(10, 10 * n + 1, 10), range(n), [*range(1, n), top]]
        prices.append([0, *range(top - n + 2, top + 1)])
        expected = {tuple(p[v - 1] for v in h) for h in expected if 0 not in h for p in prices}
    listed = [tuple(values) for values in problems.load(name).inputs().every_input(n)]
    assert sorted(listed) == sorted(expected)


@given(st.data())
def test_splicing_follows_links_through_the_gap(data):
    n = data.draw(st.integers(2, 12))
    links = data.draw(st.lists(st.integers(0, n), min_size=n, max_size=n))
    start = data.draw(st.integers(0, n - 1))
    stop = data.draw(st.integers(start + 1, n))
    kept = [i for i in range(1, n + 1) if not start < i <= stop]

    def follow(target):
        for _ in range(n):
            target = links[target - 1] if start < target <= stop else target
        return kept.index(target) + 1 if target in kept else 0

    assert spliced(joined(links), start, stop).tolist() == [follow(links[i - 1]) for i in kept]


@pytest.mark.parametrize(
    ("name", "shape"),
    [("gifts", "trap-largest"), ("classroom", "deep-chain"), ("hossa", "next-to-last")],
)
def test_removing_a_block_keeps_a_shape(name, shape):
    problem = problems.load(name)
    (shorter,) = problem.inputs().without(generate(problem, shape, 100, 0), 10, 90)
    assert shorter.tolist() == generate(problem, shape, 20, 0).tolist()
