"""Input formats and, after a line of dashes, an input to read by the format."""

import contextlib
import itertools
import re

import atheris

with atheris.instrument_imports(include=["permsmith.problems"]):
    from fuzz.harness import fuzz
    from permsmith import InvalidInput, Undecided
    from permsmith.problems.formats import shapes
    from permsmith.problems.formats.inputs import FormatInputs

SEEDS = [
    b"n=1..20 k=1..n; permutations(n)\n---\n3 2\n2 3 1\n",
    b"n=2..9; derangements(n, blank=0)\n---\n3\n0 0 1\n",
    b"t=1..20; t * { s=3..10; pairings(2*s); hossas(s, from=0) }\n---\n1 3 2 1 4 3 6 5 0 1 2",
    b"n=1..50 q=1..5e1; array(n, -1e9..10^9); q * { l=0..n-1 r=l+1..n }\n---\n2 1 -5 7 0 2",
    b"n=1..9 m=1..max(1, 9/n)\nn * { string(m, a-c) }\ntree(n, from=0)\n---\n2 1 a c 1 0",
    b"n=0..9; array(n, 1..2*n, distinct, sorted); single-cycles(n+1)\n---\n2 1 4 2 3 1",
    b"(h=1..9) n=2*h; permutations(n); (k=1..9) string(k, ab)\n---\n2\n2 1\nabb",
    b"n=2..9 m=1..20; graph(n, m, connected, directed, weights=1..n)\n---\n3 2 1 2 3 3 2 1",
    b'n=1..9 q=1..9; q * { "add" x=1..n | "sum" l=1..n r=l..n }\n---\n3 2\nadd 1\nsum 2 3',
    b"n=2..9; n-1 * { p=1..# }; n * distinct sorted { x=1..9 y=x..9 }\n---\n2 1 1 2 1 3",
]


def target(data: bytes) -> None:
    text, _, given = data.partition(b"\n---\n")
    inputs = FormatInputs(text.decode(errors="replace"), {"s": 30} if b"s=" in text else {})
    shape = list(inputs.shapes)[len(data) % len(inputs.shapes)]
    cases = [inputs.generate(shape, inputs.sizes[:6][-1], 0)]
    with contextlib.suppress(Undecided):
        cases += itertools.islice(inputs.every(inputs.sizes[0]), 3)
    try:
        cases.append(inputs.read(given))
    except InvalidInput as error:
        assert "\n" not in str(error)
    # Without its hidden values, an input may have several readings, of which one is tried.
    is_plain = not re.search(rb"\(\s*\w+\s*=|\|", text)
    for case in cases:
        edits = (edit for edit in itertools.islice(case.edits(), 6) if edit.length)
        steps = (itertools.islice(edit.step(0, (edit.length + 1) // 2), 3) for edit in edits)
        for made in (case, *itertools.chain.from_iterable(steps)):
            try:
                assert inputs.read(made.text).n == made.n or not is_plain
            except InvalidInput as error:
                assert not is_plain, f"{made.text!r} does not fit its own format: {error}"


if __name__ == "__main__":
    shapes.MAX_INPUT_VALUES = 2000  # Larger inputs would find nothing more, and take long.
    fuzz("formats", target, SEEDS)
