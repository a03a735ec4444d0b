"""Integer text, through the reader, the three solvers and the writer."""

import contextlib
import io
import re

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    from fuzz.harness import fuzz
    from permsmith import Error, problems
    from permsmith._core import integer_text
    from permsmith._core.integer_text import Brackets

    PROBLEMS = [problems.load(name) for name in problems.NAMES]

SEEDS = [
    b"(5\n5 0 0 2 4\n",
    b"\x077\r\n3,4,6;5 7 1 2",
    b"\x014 10 20 9223372036854775807 30",
    b"\x013 2147483647 2147483648 0",
    b"\x053 _ ?\n1",
    b"\xff" + b" ".join(b"%d" % value for value in (90, *range(10, 100))),
    b"\xff" + b", ".join(b"%d" % 3**power for power in range(30)),
    b"\x04" + "3\n2\u00a01 3".encode("utf-16"),
    b"\x004\n(1,4,2,3)",
    b"\x09[2, 1]\n{1 _}\n2 1",
]


def target(data: bytes) -> None:
    # The first byte sets a small chunk size, so that tokens straddle chunks.
    integer_text._CHUNK, text = 2 + sum(data[:1]), data[1:]
    for check in check_plain, check_rows, check_solvers:
        with contextlib.suppress(Error):
            check(text)


def numbers(text: bytes) -> list[int]:
    return [int(token) for token in re.findall(rb"\d+", text)]


def check_plain(text: bytes) -> None:
    values = integer_text.read_values(io.BytesIO(text), len(text)).tolist()
    if text.isascii():
        assert values == numbers(text)
        assert not re.search(rb"[][(){}]", text)


def check_rows(text: bytes) -> None:
    brackets = Brackets()
    marks = integer_text.read_values(io.BytesIO(text), len(text), marked=True, brackets=brackets)
    if text.isascii():
        assert [value for value in marks if value >= 0] == numbers(text)
        pairs = re.findall(rb"\[[^]]*]|{[^}]*}|\([^)]*[,;][^)]*\)", text)
        lengths = [end - start for start, end in zip(brackets.starts, brackets.ends, strict=True)]
        assert lengths == [len(re.findall(rb"\d+|[_?]", pair)) for pair in pairs]


def check_solvers(text: bytes) -> None:
    """Text is solved on 32 bits where they do, and a list on 64."""
    values = integer_text.read_counted(io.BytesIO(text), typed=True).tolist()
    if text.isascii():
        assert numbers(text) in (values, [len(values), *values])
    for problem in PROBLEMS:
        output = io.BytesIO()
        try:
            expected: object = problem.solve_sequence(values)
        except Error as error:
            expected = repr(error)
        try:
            problem.solve(io.BytesIO(text), output)
            found: object = numbers(output.getvalue())
        except Error as error:
            found = repr(error)
        assert found == expected


if __name__ == "__main__":
    fuzz("integer_text", target, SEEDS)
