"""Large inputs of a format shrink to the smallest failing one, and in few runs."""

from types import SimpleNamespace

import networkx as nx
import pytest

from permsmith.judge.run.messages import Ending, Limits, Verdict
from permsmith.judge.stress.shrink import Shrinker
from permsmith.judge.stress.trials import Trial
from permsmith.problems.formats.inputs import FormatInputs

ENDING = Ending(Verdict.PASSED, "", 0, 0.0, 0.0, b"", False)


def shrunk(text, rows, fails):
    """Return the lines of the result, and how many inputs were tried. No process is started."""
    inputs, runs = FormatInputs(text, {}), []

    def lines(case):
        return [list(map(int, line.split())) for line in case.text.splitlines()]

    def trial(case):
        verdict = Verdict.WRONG_ANSWER if fails(lines(case)) else Verdict.PASSED
        return Trial(case, verdict, "", b"", ENDING)

    trials = SimpleNamespace(limits=Limits(1, 1), fresh=iter)
    trials.each = lambda cases, _: (trial(case) for case in cases)
    first = trial(inputs.read("\n".join(" ".join(map(str, row)) for row in rows).encode()))
    assert first.verdict == Verdict.WRONG_ANSWER
    return lines(Shrinker(trials, first, runs.append).shrink(600).case), len(runs)


@pytest.mark.parametrize("marked", [{234: 7}, {117: 7, 388: 8}])
def test_cases_are_dropped_before_the_others_are_worked_on(marked):
    cases = [row for place in range(500) for row in ([3], [5, marked.get(place, 6), 5])]
    result, runs = shrunk(
        "t=1..500; t * { n=1..9; array(n, 1..9) }",
        [[500], *cases],
        lambda lines: set(marked.values()) <= {value for row in lines[2::2] for value in row},
    )
    assert result == [[len(marked)], *(row for v in marked.values() for row in ([1], [v]))]
    assert runs < 200


@pytest.mark.parametrize("query", ["x=1..n y=1..n", "array(2, 1..n, distinct)"])
def test_queries_follow_the_values_that_they_point_at(query):
    values = [{54: 7, 154: 8}.get(place, 5) for place in range(1, 201)]
    queries = [[x, (x + 99) % 200 + 1] for x in range(1, 201)]
    result, runs = shrunk(
        f"n=2..200 q=1..200; array(n, 1..9); q * {{ {query} }}",
        [[200, 200], values, *queries],
        lambda lines: any((lines[1][x - 1], lines[1][y - 1]) == (7, 8) for x, y in lines[2:]),
    )
    assert result == [[2, 1], [7, 8], [1, 2]] and runs < 200


@pytest.mark.parametrize("period", range(2, 9))
def test_a_failure_that_depends_on_a_remainder(period):
    n = 5 * period + 3
    result, _ = shrunk(
        "n=3..99; permutations(n)",
        [[n], range(n, 0, -1)],
        lambda lines: (lines[0][0] - 3) % period == 0,
    )
    assert result == [[3], [1, 2, 3]]


def has_hole(lines):
    return not nx.is_chordal(nx.Graph([row[:2] for row in lines[1:]]))


@pytest.mark.parametrize("traits", ["", ", connected", ", directed"])
def test_a_graph_shrinks_to_its_smallest_hole(traits):
    ring = [[v, v % 40 + 1, 77] for v in range(1, 41)] + [[v, v + 40, 99] for v in range(1, 21)]
    text = f"n=1..99 m=0..99; graph(n, m{traits}, weights=1..99)"
    result, runs = shrunk(text, [[60, 60], *ring], has_hole)
    assert result[0] == [4, 4] and {row[2] for row in result[1:]} == {1} and runs < 300


@pytest.mark.parametrize(
    ("text", "rows", "fails", "smallest"),
    [
        ("(n=1..99); array(n, 0..9)", [[5] * 30 + [7, 8]], lambda x: 7 in x[0], [[7]]),
        (
            "(h=1..99) n=2*h; permutations(n)",
            [[50], range(50, 0, -1)],
            lambda x: x[0][0] > 4,
            [[6], [1, 2, 3, 4, 5, 6]],
        ),
        (
            'n=1..99 q=1..99; q * { "1" x=1..n | "2" l=1..n r=l..n }',
            [[99, 60], *([[1, 50]] * 30), *([[2, 10, 70]] * 30)],
            lambda x: any(len(a) < len(b) and b[1] < a[1] < b[2] for a in x[1:] for b in x[1:]),
            [[3, 2], [1, 2], [2, 1, 3]],
        ),
        (
            "n=2..99; n-1 * { p=1..# }",
            [[50], *zip(range(1, 50))],
            lambda x: len({p for (p,) in x[1:]}) > 2,
            [[4], [1], [2], [3]],
        ),
        (
            "n=1..99; n * distinct sorted { x=1..1e9 }",
            [[50], *zip(range(1000, 51_000, 1000))],
            lambda x: len(x) > 3,
            [[3], [1], [2], [3]],
        ),
    ],
)
def test_every_item_shrinks(text, rows, fails, smallest):
    assert shrunk(text, rows, fails)[0] == smallest
