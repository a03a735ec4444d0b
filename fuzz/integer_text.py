"""Integer text, through the reader, the three solvers and the writer."""

import contextlib
import io
import re

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    from fuzz.harness import fuzz
    from permsmith import Error, problems
    from permsmith._core import integer_text

    PROBLEMS = [problems.load(name) for name in problems.NAMES]

SEEDS = [
    b"(5\n5 0 0 2 4\n",
    b"\x077\r\n3,4,6;5 7 1 2",
    b"\x014 10 20 9223372036854775807 30",
    b"\x053 _ ?\n1",
    b"\xff" + b" ".join(b"%d" % value for value in (40, *range(10, 50))),
    b"\x04" + "3\n2\u00a01 3".encode("utf-16"),
]


def target(data: bytes) -> None:
    # The first byte sets a small chunk size, so that tokens straddle chunks.
    integer_text._CHUNK, text = 2 + sum(data[:1]), data[1:]
    with contextlib.suppress(Error):
        integer_text.read_values(io.BytesIO(text), 1000, marked=True)
    values = integer_text.read_values(io.BytesIO(text), len(text)).tolist()
    if text.isascii():
        assert values == [int(token) for token in re.findall(rb"\d+", text)]
    integer_text.read_counted(io.BytesIO(text))
    for problem in PROBLEMS:
        with contextlib.suppress(Error):
            output = io.BytesIO()
            problem.solve(io.BytesIO(text), output)
            assert list(map(int, output.getvalue().split())) == problem.solve_sequence(values[1:])


if __name__ == "__main__":
    fuzz("integer_text", target, SEEDS)
