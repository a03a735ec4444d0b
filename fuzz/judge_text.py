"""What a stressed program prints: sanitizer reports, tokens to compare, and answers to check."""

import io
import re

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    from fuzz.harness import fuzz
    from permsmith import problems
    from permsmith.judge import excerpts
    from permsmith.judge.custom.answers import TokenChecker
    from permsmith.judge.run import sanitizers
    from permsmith.problems.protocol import RIGHT

    HOSSA = problems.load("hossa")

SEEDS = [
    b"==7==ERROR: AddressSanitizer: SEGV on unknown address 0x0 (pc 0x1)\n"
    b"    #0 0x1 in std::fill<int>(int) /usr/include/c++/12/fill.h:9\n"
    b"    #1 0x2 in main a.cpp:4\n    #2 0x3  (/lib/libc.so.6+0x2) (BuildId: 0a)\n",
    b"noise\na.c:3:5: runtime error: division by zero\n    #0 0x1 in main (./a.out+0x10)\n",
    b"1 0.5 Yes\n|1\t0.50001 YES",
    b"\xef\xbb\xbf10\r\n0 ",
]


def target(data: bytes) -> None:
    if (start := sanitizers.report_start(data)) is not None:
        assert "\n" not in sanitizers.summary(data[start:])
    output, _, answer = data.partition(b"|")
    found, expected = (re.findall(rb"\S+", text) for text in (output, answer))
    checker = TokenChecker(answer)
    assert (checker.check(io.BytesIO(output))[0] == RIGHT) == (found == expected)
    TokenChecker(answer, 1e-6, True).check(io.BytesIO(output))
    place = checker.blamed or 0
    for line in excerpts.section("output", output) + excerpts.window("output", found, place):
        assert line.replace("\t", "").isprintable() and len(line) < 5000
    is_right = re.fullmatch(rb"(\xef\xbb\xbf)?[ \t\r\n]*10[ \t\r\n]+0[ \t\r\n]*", data)
    status, _ = HOSSA.checker(io.BytesIO(b"2 0 10")).check(io.BytesIO(data))
    assert (status == RIGHT) == bool(is_right)


if __name__ == "__main__":
    fuzz("judge_text", target, SEEDS)
