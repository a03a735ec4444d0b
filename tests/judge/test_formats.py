"""Input formats: parsing; and listing, drawing, reading and editing against a definition."""

import itertools
import re
from collections import Counter

import networkx as nx
import pytest

from permsmith import InvalidInput
from permsmith.problems.formats import FAMILIES
from permsmith.problems.formats.inputs import FormatInputs
from permsmith.problems.formats.parser import parse, parse_sum
from tests.definitions import is_hossa, is_single_cycle

RULES = {
    "permutations": lambda p: True,
    "derangements": lambda p: all(v != i for i, v in enumerate(p)),
    "single-cycles": is_single_cycle,
    "hossas": is_hossa,
    "involutions": lambda p: all(p[v] == i for i, v in enumerate(p)),
    "pairings": lambda p: all(p[v] == i != v for i, v in enumerate(p)),
}


def lines(*rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()


def members(kind, n, first=1):
    return [[v + first for v in p] for p in itertools.permutations(range(n)) if RULES[kind](p)]


def rows(values, n):
    return itertools.product(values, repeat=n)


def hidden(p):
    return itertools.product(*((v, 0) for v in p))


def cases(n):
    return [lines([n], p) for p in members("permutations", n)]


# Every valid input of each format, written from its meaning.
LANGUAGES = {
    **{
        f"n=1..4; {kind}(n)": {lines([n], p) for n in range(1, 5) for p in members(kind, n)}
        for kind in FAMILIES
    },
    "n=1..3 k=1..n; permutations(n, from=0); permutations(n)": {
        lines([n, k], p, q)
        for n in range(1, 4)
        for k in range(1, n + 1)
        for p in members("permutations", n, 0)
        for q in members("permutations", n)
    },
    "n=2..4; derangements(n, blank=0)": {
        lines([n], h) for n in range(2, 5) for p in members("derangements", n) for h in hidden(p)
    },
    "n=1..2; pairings(2*n)": {lines([n], p) for n in (1, 2) for p in members("pairings", 2 * n)},
    "n=0..3; array(n, -1..n)": {lines([n], a) for n in range(4) for a in rows(range(-1, n + 1), n)},
    "n=1..4; array(n, 2..4, distinct)": {
        lines([n], a) for n in range(1, 5) for a in itertools.permutations((2, 3, 4), n)
    },
    "n=1..3; array(n, 0..2, sorted); array(n-1, 1..n, sorted, distinct)": {
        lines([n], sorted(a), b)
        for n in range(1, 4)
        for a in rows(range(3), n)
        for b in itertools.combinations(range(1, n + 1), n - 1)
    },
    "n=1..3 q=1..2; q * { l=0..n-1 r=l+1..n }": {
        lines([n, q], *queries)
        for n in range(1, 4)
        for q in (1, 2)
        for queries in rows(list(itertools.combinations(range(n + 1), 2)), q)
    },
    "n=1..3; 2 * { l=1..n; r=l+1..n }": {
        lines([n], *([v] for v in a + b))
        for n in range(1, 4)
        for a, b in rows(list(itertools.combinations(range(1, n + 1), 2)), 2)
    },
    "n=1..3 l=1..n r=l+1..n": {
        lines([n, *pair]) for n in (2, 3) for pair in itertools.combinations(range(1, n + 1), 2)
    },
    "n=1..2 m=1..2\nn * {\n  string(m, ())\n}\n": {
        lines([n, m], *(["".join(word)] for word in grid))
        for n, m in rows((1, 2), 2)
        for grid in rows(list(rows("()", m)), n)
    },
    "n=1..3; k=1..min(n, 2) array(k, 1..n)": {
        lines([n], [k, *a])
        for n in range(1, 4)
        for k in range(1, min(n, 2) + 1)
        for a in rows(range(1, n + 1), k)
    },
    "(n=1..3); string(n, ab)": {lines(["".join(w)]) for n in (1, 2, 3) for w in rows("ab", n)},
    "(h=1..2) n=2*h; permutations(n)": {text for n in (2, 4) for text in cases(n)},
    '(h=1..2) (n=2*h-1); permutations(n) "end"': {
        lines([*p, "end"]) for n in (1, 3) for p in members("permutations", n)
    },
    'n=1..2 q=1..2; q * { "add" x=1..n | "sum" l=1..n r=l..n }': {
        lines([n, q], *queries)
        for n, q in rows((1, 2), 2)
        for queries in rows(
            [("add", x) for x in range(1, n + 1)]
            + [("sum", a, b) for a, b in rows(range(1, n + 1), 2) if a <= b],
            q,
        )
    },
    'n=1..2 { "L" | "R" k=1..n } x=1..2': {
        lines([n, *middle, x])
        for n, x in rows((1, 2), 2)
        for middle in [["L"], *(["R", k] for k in range(1, n + 1))]
    },
    "n=2..5; n-1 * { p=1..# }": {
        lines([n], *zip(parents))
        for n in range(2, 6)
        for parents in itertools.product(*(range(1, i + 1) for i in range(1, n)))
    },
    "n=1..3; n * { string(#, ab) }": {
        lines([n], *(["".join(word)] for word in words))
        for n in (1, 2, 3)
        for words in itertools.product(*(rows("ab", i + 1) for i in range(n)))
    },
    "n=1..5; n * distinct { x=1..2 y=0..1 }": {
        lines([n], *points)
        for n in range(1, 5)
        for points in itertools.permutations(itertools.product((1, 2), (0, 1)), n)
    },
    "n=1..3; n * sorted { x=9..10 string(1, ab) }": {
        lines([n], *sorted(pairs, key=lambda pair: pair[0]))
        for n in (1, 2, 3)
        for pairs in rows(list(itertools.product((9, 10), "ab")), n)
    },
    "n=1..3; n * distinct sorted { (k=1..2) string(k, ab) }": {
        lines([n], *zip(words))
        for n in (1, 2, 3)
        for words in itertools.combinations(["a", "aa", "ab", "b", "ba", "bb"], n)
    },
    '(t=1..3); t * { x=1..2 }; "0"': {
        lines(*zip(values), [0]) for t in (1, 2, 3) for values in rows((1, 2), t)
    },
    "n=0..2; k=0..n array(k, 1..1) x=1..1": {
        lines([n], [k, *[1] * k, 1]) for n in range(3) for k in range(n + 1)
    },
}


def edited(case):
    for edit in case.edits():
        for start, stop in itertools.combinations(range(edit.length + 1), 2):
            for new in edit.step(start, stop):
                assert (len(new.text), new.text) < (len(case.text), case.text)
                yield new


def made(inputs, seeds=1):
    """Every shape at every size, and every edit of those."""
    for shape, seed in itertools.product(inputs.shapes, range(seeds)):
        drawn = [inputs.generate(shape, n, seed) for n in inputs.sizes]
        for case in (*drawn, inputs.largest(shape, seed)):
            yield case
        yield from edited(case)


def fits(inputs, text):
    try:
        return inputs.read(text).text == text
    except InvalidInput:
        return False


@pytest.mark.parametrize("text", LANGUAGES)
def test_a_format_knows_just_its_valid_inputs(text):
    inputs, valid = FormatInputs(text, {}), LANGUAGES[text]
    assert {case.text for n in inputs.sizes for case in inputs.every(n)} == valid
    assert not inputs.caveat
    assert {case.text for case in made(inputs)} <= valid
    words = {tuple(text.split()) for text in valid}
    for text in sorted(valid)[:: len(valid) // 15 + 1]:
        assert fits(inputs, text) and fits(inputs, text.replace(b"\n", b" \r\n"))
        old = text.split()
        for place, new in itertools.product(range(len(old)), ([], [b"0"], [b"2"], [b"1", b"x"])):
            changed = (*old[:place], *new, *old[place + 1 :])
            assert fits(inputs, b" ".join(changed)) == (changed in words)


def test_cases_keep_to_their_sum():
    inputs = FormatInputs("t=1..3; t * { n=1..3; permutations(n) }", {"n": 4})
    valid = {
        lines([t]) + b"".join(parts)
        for t in (1, 2, 3)
        for sizes in rows((1, 2, 3), t)
        if sum(sizes) <= 4
        for parts in itertools.product(*map(cases, sizes))
    }
    seen = {case.text for case in made(inputs, 5)}
    assert seen <= valid and {text[:1] for text in seen} == {b"1", b"2", b"3"}
    assert all(fits(inputs, text) for text in valid)
    with pytest.raises(InvalidInput, match="the sum of n is 5, which is above 4"):
        inputs.read(b"2  3 1 2 3  2 1 2")


@pytest.mark.parametrize("case", ["pairings(n)", "derangements(n)", "l=1..n r=l+1..n"])
def test_many_cases_are_made_though_some_sizes_have_none(case):
    inputs = FormatInputs(f"t=1..99; t * {{ n=1..99; {case} }}", {})
    texts = [inputs.generate("many-cases", 50, seed).text for seed in range(8)]
    assert all(fits(inputs, text) for text in texts)
    assert max(int(text.split()[0]) for text in texts) == 50


def is_tree(text, first):
    n, *edges = (tuple(map(int, line.split())) for line in text.splitlines())
    parts = {frozenset([v]) for v in range(first, first + n[0])}
    for edge in edges:
        touched = {part for part in parts if part & set(edge)}
        parts = parts - touched | {frozenset().union(*touched)}
    return len(edges) == n[0] - 1 and len(parts) == 1


@pytest.mark.parametrize("first", [0, 1])
def test_trees(first):
    inputs = FormatInputs(f"n=1..7; tree(n, from={first})", {})
    assert all(is_tree(case.text, first) and fits(inputs, case.text) for case in made(inputs, 2))
    for n in range(1, 6):
        listed = {frozenset(case.text.splitlines()[1:]) for case in inputs.every(n)}
        assert len(listed) == n ** max(0, n - 2)  # Cayley's formula.
    for ends in rows(range(4), 4):
        text = lines([3], ends[:2], ends[2:])
        assert fits(inputs, text) == is_tree(text, first)


def is_graph(n, edges, traits):
    arcs = set(edges) if "directed" in traits else {tuple(sorted(edge)) for edge in edges}
    if len(arcs) < len(edges) or any(u == v or not 1 <= u <= n >= v >= 1 for u, v in edges):
        return False
    graph = (nx.DiGraph if "directed" in traits else nx.Graph)(edges)
    graph.add_nodes_from(range(1, n + 1))
    has_no_cycle = nx.is_directed_acyclic_graph if "directed" in traits else nx.is_forest
    return ("connected" not in traits or nx.is_connected(graph.to_undirected())) and (
        "acyclic" not in traits or has_no_cycle(graph)
    )


def table(case):
    return [tuple(map(int, line.split())) for line in case.text.splitlines()]


TRAITS = [
    t for k in range(4) for t in itertools.combinations(["connected", "directed", "acyclic"], k)
]


@pytest.mark.parametrize("traits", TRAITS, ids="-".join)
def test_graphs(traits):
    call = f"graph({', '.join(['n', 'm', *traits])})"
    inputs, valid = FormatInputs(f"n=1..3 m=0..9; {call}", {}), set()
    for n, m in itertools.product((1, 2, 3), range(8)):
        for edges in itertools.combinations(rows(range(1, n + 1), 2), m):
            assert fits(inputs, lines([n, m], *edges)) == is_graph(n, edges, traits)
            if is_graph(n, edges, traits) and (
                "directed" in traits or all(u < v for u, v in edges)
            ):
                valid.add(lines([n, m], *edges))
    assert {case.text for n in inputs.sizes for case in inputs.every(n)} == valid
    inputs = FormatInputs(f"n=1..6 m=0..9; {call[:-1]}, weights=-5..n)", {})
    for case in made(inputs):
        (n, m), *edges = table(case)
        assert m == len(edges) and all(-5 <= weight <= n for *_, weight in edges)
        assert is_graph(n, [edge[:2] for edge in edges], traits)


@pytest.mark.parametrize("call", ["graph(n-1, m)", "graph(2, n-1, connected, directed)"])
def test_no_edit_leads_to_a_graph_that_cannot_be(call):
    inputs = FormatInputs(f"n=0..4 m=0..3; {call}", {})
    assert all(fits(inputs, case.text) for case in made(inputs))


def test_graphs_have_telling_shapes_at_full_size():
    inputs = FormatInputs("n=2..1000 m=1..1953; graph(n, m)", {})
    drawn = {
        shape: [table(inputs.largest(shape, seed))[1:] for seed in range(4)]
        for shape in inputs.shapes
    }
    path, star, cycle, complete, components = (
        nx.Graph(drawn[shape][0]) for shape in ("path", "star", "cycle", "complete", "components")
    )
    assert nx.is_tree(path) and len(path) == 1000 and max(dict(path.degree).values()) == 2
    assert sorted(dict(star.degree).values())[-2:] == [1, 999]
    assert len(nx.find_cycle(cycle)) == 1000
    assert (len(complete), nx.density(complete)) == (63, 1)
    assert nx.number_connected_components(components) > 150
    assert any(sum(abs(u - v) == 1 for u, v in edges) < 20 for edges in drawn["path"])


def test_all_queries_may_have_one_form():
    inputs = FormatInputs('q=1..500; q * { "add" x=1..9 | "drop" | "ask" }', {})
    forms = [set(re.findall(rb"[a-z]+", inputs.largest(shape, 0).text)) for shape in inputs.shapes]
    assert all(
        kinds in forms for kinds in ({b"add"}, {b"drop"}, {b"ask"}, {b"add", b"drop", b"ask"})
    )


@pytest.mark.parametrize(
    "body", ["string(10, a-z)", "permutations(15)", "k=5..9 array(k, 1..99)", '"a" x=1..1e12']
)
def test_large_inputs_are_as_varied_as_the_format_allows(body):
    case = FormatInputs(f"n=1..2e4; n * {{ {body} }}", {}).largest("random", 0)
    assert len(set(case.text.splitlines())) > 19_990


def test_the_density_of_repeated_points_varies():
    inputs = FormatInputs("n=1..100; n * { x=0..1e9 y=0..1e9 }", {})
    cases = [inputs.largest(shape, seed) for shape in inputs.shapes for seed in range(8)]
    assert {(len(set(table(case)[1:])) - 1) // 20 for case in cases} == {0, 1, 2, 3, 4}


def test_values_of_every_size_are_drawn():
    inputs = FormatInputs("a=1..1e12 b=1..1e12", {})
    pairs = [table(inputs.generate(s, 1, seed))[0] for s in inputs.shapes for seed in range(150)]
    assert {len(str(a)) for a, _ in pairs} == set(range(1, 14))
    assert {b - a for a, b in pairs if 10**6 < a < 10**11} >= {-1, 0, 1}
    assert {a for a, _ in pairs} >= {1, 10**12 - 1, 10**12}


def test_small_values_come_in_order():
    listed = itertools.islice(FormatInputs("N=1..1e12", {}).small_values(), 500)
    assert list(dict.fromkeys(int(case.text) for case in listed))[:100] == list(range(1, 101))


def test_a_sum_may_bound_an_expression():
    inputs = FormatInputs("t=1..9; t * { n=1..400 m=1..400 }", {"n*m": 400})
    drawn = [table(inputs.largest(shape, seed))[1:] for shape in inputs.shapes for seed in range(9)]
    assert all(sum(n * m for n, m in cases) <= 400 for cases in drawn)
    assert all([sides] in drawn for sides in [(1, 400), (20, 20), (400, 1)])
    assert fits(inputs, b"2 10 20 20 10") and not fits(inputs, b"2 10 20 20 11")


def test_a_format_whose_inputs_chance_hardly_finds():
    inputs = FormatInputs(
        "a=1..9 b=1..9 c=1..9 d=1..9 x=((a*10+b)*10+c)*10+d y=x..2736 z=2736..x", {}
    )
    assert inputs.generate("random", 1, 5).text == b"2 7 3 6 2736 2736 2736\n"


def test_distinct_repetitions_may_use_up_all_that_there_are():
    case = FormatInputs("m=1..5000; m * distinct { l=1..90 r=l+1..90 }", {}).largest("random", 0)
    assert sorted(table(case)[1:]) == list(itertools.combinations(range(1, 91), 2))


def test_listing_ends_though_a_hidden_range_is_wide():
    listed = FormatInputs("(k=1..1e18) x=1..2", {}).small_values()
    assert {case.text for case in listed} == {b"1\n", b"2\n"}


def test_no_size_is_above_the_highest_that_was_asked_for():
    inputs = FormatInputs("(h=1..1e5) n=2*h; permutations(n)", {}, None, 11)
    assert {inputs.largest(shape, 0).n for shape in inputs.shapes} == {10}


@pytest.mark.parametrize(
    "text", ["n=3..3; permutations(n)", "n=2..2; array(n, 1..3, distinct)", "x=5..10"]
)
def test_the_shape_random_is_uniform(text):
    inputs = FormatInputs(text, {})
    counts = Counter(inputs.largest("random", seed).text for seed in range(600))
    assert len(counts) == 6
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 26  # p < 0.0001 above.


@pytest.mark.parametrize(
    ("text", "sums", "shape", "start", "values"),
    [
        ("t=1..200; t * { n=3..100; permutations(n) }", {}, "zigzag", "200 100 1 100", 20_201),
        ("t=1..2e3; t * { n=1..4e3; hossas(n) }", {"n": 4000}, "increasing", "1 4000 1 2", 4002),
        ("t=1..2e3; t * { n=1..4e3; hossas(n) }", {"n": 4000}, "many-cases", "2000 2", 6001),
        ("t=1..2e3; t * { n=1..100; hossas(n) }", {"n": 4000}, "random", "40 100", 4041),
        ("n=1..9 q=1..3e4; q * { l=1..n r=l+1..n }", {}, "all-highest", "9 30000", 60_002),
        ("t=1..500; t * { n=2..3 l=1..n r=l+1..n }", {}, "random", "500 3", 1501),
        ("n=1..1001; pairings(n)", {}, "random", "1000", 1001),
        ("n=1..2e4; array(n, -4e18..4e18)", {}, "increasing", f"20000 {-4 * 10**18}", 20_001),
    ],
)
def test_the_largest_inputs(text, sums, shape, start, values):
    inputs = FormatInputs(text, sums)
    case = inputs.largest(shape, 0)
    assert b" ".join(case.text.split()).startswith(start.encode())
    assert len(case.text.split()) == values and fits(inputs, case.text)


def test_wide_ranges_are_listed_by_their_plainest_and_extreme_values():
    inputs = FormatInputs("n=1..5; array(n, -100..1e9)", {})
    assert {int(case.text.split()[1]) for case in inputs.every(1)} == {0, 1, -1, -100, 10**9}
    assert "nearest 0" in inputs.caveat


def test_listing_begins_at_once_at_any_size():
    listed = FormatInputs("n=1e18..1e18 k=-n..n", {}).every(10**18)
    assert [case.text.split()[1] for case in itertools.islice(listed, 3)] == [b"0", b"1", b"-1"]


def test_dropping_an_element_renumbers_what_points_at_it():
    inputs = FormatInputs("n=1..9 q=1..9; array(n, 0..99); q * { l=1..n r=l..n }", {})
    case = inputs.read(b"5 1  10 20 30 40 50  3 4")
    assert b"3 1\n30 40 50\n1 2\n" in {new.text for new in edited(case)}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2e5", 200_000),
        ("2.5e3", 2500),
        ("2*10^5 - 1", 199_999),
        ("-2^2 + 7/2", -1),
        ("10 - 3 - 2", 5),
        ("2^3^2", 512),
        ("max(1, min(5, 9, 3)) * (1 + 1)", 6),
    ],
)
def test_expressions(text, value):
    assert parse_sum(f"n={text}") == ("n", value)


@pytest.mark.parametrize(
    ("written", "letters"), [("a-c", "abc"), ("0..2x", "012x"), ("'ab'", "ab"), ("+-?", "+-?")]
)
def test_letters(written, letters):
    listed = FormatInputs(f"string(1, {written})", {}).every(1)
    assert "".join(case.text.decode().strip() for case in listed) == letters


@pytest.mark.parametrize(
    ("text", "column", "advice"),
    [
        ("", 1, "expected an item such as"),
        ("n; permutations(n)", 1, "expected an item such as"),
        ("n=1..5; permutation(n)", 9, "write permutations"),
        ("n=1..5; permutations(m)", 22, "put NAME=LOW..HIGH before it"),
        ("n=1..5; permutations(n", 23, "expected ')', but found the end"),
        ("n=1..5; permutations(2n)", 22, "2*n"),
        ("n=1..5; permutations(n, sorted)", 25, "'from=' or 'blank='"),
        ("n=1..5; permutations(n, from=0, blank=0)", 22, "such as -1"),
        ("n=1..5; tree(n, from=n)", 22, "without names"),
        ("array(2, 5)", 11, "as in 1..100 or 5..5"),
        ("(n=1..5", 8, "expected ')'"),
        ("x=1..#", 6, "inside N * { ... }"),
        ("3 * sorted { x=1..# }", 3, "cannot use #"),
        ('3 * { "add x=1..2 }', 7, 'as in "add"'),
        ("3 * { 1 x=1..2 | 2 }", 7, '"word"'),
        ('{ "a" | }', 9, "expected an item"),
        ('{ x=1..2 | "b" }; y=x', 21, "no value here"),
        ("graph(5)", 8, "as in graph(n, m)"),
        ("tree(5, directed)", 9, "'from=' or 'weights='"),
        ("n=5..1", 3, "lowest value first"),
        ("n=1..2.5", 6, "no integer"),
        ("n=1..5 n=1..5", 8, "already in use"),
        ("n=1..5 tree(n)", 8, "put ';' here"),
        ("n=1..5; array(n)", 16, "array(n, 1..9)"),
        ("n=1..5; array(-n, 1..2)", 15, "0 or more"),
        ("n=1..5; string(n, )", 19, "letters such as"),
        ("n=1..5; n * { x=1..2", 21, "expected '}'"),
        ("n=1..5; n { x=1..2 }", 11, "expected '* {'"),
        ("n=1..5; n * { x=1..2 }; y=1..x", 30, "no value here"),
        ("n=0..5 k=1..9/n", 14, "may be 0"),
        ("n=1..1e18 k=1..n*n", 17, "64 bits"),
        ("n=1..9^9^9", 7, "exponent from 0 to 63"),
        ("n=1..5e18", 6, "between -4e18 and 4e18"),
        ("n=1..__import__('os')", 6, "no value here"),
        ("n=1.." + "(" * 999, 26, "too deep"),
        ("n=1..5 k=1..n" + "+n" * 999, 114, "too long"),
    ],
)
def test_a_mistake_names_its_column_and_what_is_right(text, column, advice):
    with pytest.raises(InvalidInput, match=f"column {column}: .*{re.escape(advice)}"):
        parse(text, {})


def test_a_mistake_in_a_file_names_its_line_and_is_pointed_at():
    with pytest.raises(InvalidInput) as caught:
        parse("n=1..5\r\narray(n, 1..m)\r\n", {})
    assert "line 2, column 13" in str(caught.value)
    assert str(caught.value).endswith("\n  array(n, 1..m) \n              ^")


@pytest.mark.parametrize(
    ("text", "sums", "message"),
    [
        ("n=1..1e9; permutations(n)", {}, "more than 20,000,000 values"),
        ("t=1..1e4; t * { n=1..2e5; permutations(n) }", {}, "--sum n=2e5"),
        ("n=1..1e5; n * { string(n, ab) }", {}, "more than 20,000,000 values"),
        ("n=1..1e9; array(1e9/n, 1..2)", {}, "more than 20,000,000 values"),
        ("n=1..1e5 m=1..1e5/n; array(m^3, 1..2)", {}, "more than 20,000,000 values"),
        ("n=1..1e4 k=1..1e4; array(n*(1e4-k), 1..2)", {}, "more than 20,000,000 values"),
        ("n=1..5", {"m": 5}, "--sum names 'm'"),
        ("n=3..5", {"n": 2}, "no room for the lowest value of n"),
        ("pairings(3)", {}, "no pairings of length 3"),
        ("array(3, 1..2, distinct)", {}, "too few distinct values"),
        ("5 * distinct { x=1..2 y=1..2 }", {}, "too few distinct repetitions"),
        ("graph(3, 4)", {}, "no graph has"),
        ("n=5..9 m=0..3; graph(n, m, connected)", {}, "the range of m is empty"),
        ("n=1..9 m=n..9; graph(n, m, acyclic)", {}, "the range of m is empty"),
        ("n=1..9; { pairings(3) | x=n+1..n }", {}, "no input seems to fit"),
        ("n=2..9; n * { p=1..#-1 }", {}, "the range of p is empty"),
        ("n=2..9 m=3..9", {"n*m": 5}, "no room for the lowest value of m"),
        ("{ n=1..9 | m=1..9 }", {"n*m": 5}, "known in one place"),
        ("(n=1..9)", {}, "prints nothing"),
        ("n=1..1e4; n * { array(#, 1..9) }", {}, "more than 20,000,000 values"),
    ],
)
def test_formats_without_usable_inputs(text, sums, message):
    with pytest.raises(InvalidInput, match=message):
        FormatInputs(text, sums)


def all_drawn(text):
    inputs = FormatInputs(text, {})
    pairs = itertools.product(inputs.shapes, range(4))
    return [inputs.generate(shape, inputs.sizes[-1], seed, not seed) for shape, seed in pairs]


def test_repetitions_that_differ_only_in_an_empty_array_are_not_distinct():
    text = "n=1..5; n * distinct { (k=0..2) array(k, 1..1) (j=0..2) array(j, 1..1) }"
    for case in all_drawn(text):
        assert len(set(shown := case.text.splitlines()[1:])) == len(shown)


@pytest.mark.parametrize(
    ("body", "key"),
    [
        ("(s=1..2) string(s, 19a)", lambda word: word),
        ("(s=1..2) string(s, 19)", lambda word: word),
        ('x=1..200 | "a"', lambda word: 201 if word == b"a" else int(word)),
    ],
)
def test_the_order_of_two_repetitions_does_not_depend_on_the_others(body, key):
    for case in all_drawn(f't=1..4; t * {{ "case"; 3 * sorted {{ {body} }} }}'):
        for words in map(bytes.split, case.text.split(b"case")[1:]):
            assert words == sorted(words, key=key)
        list(case.edits())  # It can be read back.


def test_every_shape_fits_the_widest_range():
    for case in all_drawn("n=1..6; array(n, -4e18..4e18); n * { x=-4e18..4e18 }"):
        assert max(abs(int(word)) for word in case.text.split()) <= 4 * 10**18
