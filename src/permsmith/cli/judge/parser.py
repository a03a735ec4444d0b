"""The arguments and help of `permsmith judge`, and its two commands that only write tests."""

import argparse
import functools
import sys

from permsmith import problems
from permsmith._core.progress import progress
from permsmith._core.threads import cores
from permsmith.cli import DONE
from permsmith.cli.parsing import FORCE, Parser, add_command, add_flags, whole_number
from permsmith.judge import suites
from permsmith.problems.formats import FAMILIES
from permsmith.problems.protocol import testlib_line_end

_MAX_JOBS_BY_DEFAULT = 8
_KINDS = (*FAMILIES, "arrays")
_EXAMPLE = """\
permsmith judge stress gifts -- solution.cpp
permsmith judge stress custom --format 'n=1..2e5; permutations(n)' \\
    --reference brute.py -- solution.cpp
permsmith judge tests hossa test
permsmith judge check-answer gifts input.txt output.txt"""
_CHECK_INPUT = """
Exit status: 0 valid, 3 not valid or not checked.
With --kattis: 42 valid, 43 not valid, 3 not checked."""
_CHECK_ANSWER = """
OUTPUT is the answer to check. ANSWER is the jury's own answer, which is checked too.
The file REPORT is replaced by the reason for the verdict.

Exit status: 0 right, 1 wrong, 2 malformed, 3 INPUT, ANSWER or the usage is at fault.
With --kattis: 42 right, 43 wrong or malformed, 3 as above. The output is then read
from standard input, and the reason is written to FEEDBACK_DIR/judgemessage.txt."""
_STRESS = """
The search tries every small input, then random inputs of growing size, and then the
largest ones. It shrinks the first input that fails. For a problem of your own, write
custom, and give --format and --reference.

A PROGRAM is an executable, a command line, or one source file (.cpp, .c, .java, .kt,
.rs, .go, .py, .js). It runs with your rights and without a shell. CXX, CC, CXXFLAGS
and CFLAGS choose the compiler and its flags.

A format says what a valid input is. Items with spaces between them share a line, and
';' begins the next line. N, LOW and HIGH may use earlier names, + - * / ^, min, max,
and # for the number of the repetition.

  NAME=LOW..HIGH       an integer; NAME=VALUE works too. In round brackets it is hidden
  "text"               that word
  array(N, LOW..HIGH)  N integers; you may add distinct and sorted
  permutations(N)      a permutation of 1..N; you may add from=0 and blank=V. The other
                       kinds of --inputs work too, as in derangements(N)
  string(N, abc)       a word of N of these letters
  tree(N)              N - 1 lines, each an edge; you may add from=0, weights=LOW..HIGH
  graph(N, M)          M such lines; you may also add connected, directed and acyclic
  N * { ... }          the lines inside, N times; distinct or sorted may precede the {
  { A | B }            one of the alternatives

  t=1..200; t * { n=3..1000 k=1..n; permutations(n) }

Exit status: 0 the program passed, 1 a failing input was found, 2 there is no verdict
(bad usage, a compile error, or a failure of one of your other programs), 3 undecided
(an input of --try, or every input, had no answer to compare with)."""

_STRESS_OPTIONS = {
    "--time-limit SECONDS": "CPU time for one run (default: the problem's; 2 for custom)",
    "--memory-limit MIB": "memory for one run (default: the problem's; 256 for custom)",
    "--budget SECONDS": "time to spend on small and random inputs (default: %(default)g)",
    "--jobs K": f"runs at a time (default: one a core, up to {_MAX_JOBS_BY_DEFAULT})",
    "--seed S": "fixes the random inputs of each size; how many of them are tried depends on the "
    "machine's speed, so the result can differ (default: 0)",
    "--save FILE": "keep the failing input",
    **FORCE,
    "--json": "print the findings as one JSON object",
    "--sanitize": "build C and C++ with checks that find a bad index or an overflow",
    "--try FILE ...": "an input to run first, or a directory of .in files. For custom, a .ans or "
    ".out file beside it is its answer",
}
_CUSTOM_INPUTS = {
    "--format TEXT": "what a valid input is, as above; @FILE reads it from a file",
    "--sum NAME=MOST ...": "the most that a name, or an expression such as n*m, may add up to over "
    "all cases",
    "--generator PROGRAM ...": "prints one input. It is given the arguments SEED SIZE, unless its "
    "command has {seed} or {size}",
    "--validator PROGRAM": "reads an input and exits with 0 if it is valid; other inputs are never "
    "used",
    "--min-n N": "the smallest size to try (default: the format's, or 1)",
    "--max-n N": "the largest size to try (default: the format's, or 1000)",
}
_SHORTHAND = {
    "--inputs KIND": f"instead of --format: n, and then a line of n values: {', '.join(_KINDS)}"
}
_SHORTHAND_OPTIONS = {
    "--values LOW HIGH": "the range for --inputs arrays; HIGH may be n",
    "--multitest": "with --inputs or --generator: an input begins with its number of cases, and a "
    "generator prints one case",
}
_CUSTOM_ANSWERS = {
    "--reference PROGRAM": "a solution that you trust; the outputs must match",
    "--tolerance EPS": "real numbers may differ by this much, absolutely or relatively",
    "--ignore-case": "let Yes match YES",
    "--checker PROGRAM": "decides what is right. As in testlib, it is given the files INPUT OUTPUT "
    "ANSWER, and exits with 0 for right, 1 for wrong and 2 for malformed",
}
_GENERATE_OPTIONS = {
    "--shape NAME": "one of the shapes above (default: random)",
    "--seed S": "the same seed gives the same input (default: 0)",
}
_TESTS_OPTIONS = {
    "--kattis": "write an ICPC problem package, with validators",
    "--seed S": "the same seed gives the same tests (default: 0)",
    **FORCE,
}
_KATTIS = {"--kattis": "follow the ICPC problem package format, not testlib"}
_TESTLIB = {"--testset NAME": "ignored", "--group NAME": "ignored"}
_TESTLIB_ANSWER = {"-appes,-APPES": "write REPORT as XML"}
_TESTLIB_INPUT = {
    "--testOverviewLogFileName FILE": "write an empty file here",
    **dict.fromkeys(("--testMarkupFileName X", "--testCase X", "--testCaseFileName X"), "ignored"),
}


def build_parser() -> Parser:
    judge = Parser(
        "permsmith judge", "Make tests, check answers and find why a solution fails.", _EXAMPLE
    )
    commands = judge.add_commands()

    def command(name: str, summary: str, example: str, details: str = "") -> Parser:
        parser = add_command(commands, name, summary, f"permsmith judge {name} {example}")
        parser.description = f"{parser.description}\n{details}"
        names = (*problems.NAMES, "custom") if name == "stress" else problems.NAMES
        parser.add_argument("problem", choices=names, metavar="PROBLEM", help=", ".join(names))
        return parser

    summary = "find a small input on which a program fails, and say why"
    parser = command("stress", summary, "gifts -- solution.cpp", _STRESS)
    parser.usage = "%(prog)s PROBLEM [options] -- PROGRAM"
    add_flags(parser, _STRESS_OPTIONS)
    add_flags(
        inputs := parser.add_argument_group("the inputs of the problem custom"), _CUSTOM_INPUTS
    )
    add_flags(inputs, _SHORTHAND, choices=_KINDS)
    add_flags(inputs, _SHORTHAND_OPTIONS)
    add_flags(parser.add_argument_group("the answers of the problem custom"), _CUSTOM_ANSWERS)
    parser.set_defaults(
        budget=12.0, jobs=min(cores(), _MAX_JOBS_BY_DEFAULT), seed=0, generator=None
    )

    parser = command("generate", "print one valid input", "hossa 8 --shape sparse --seed 1")
    parser.add_argument("n", type=whole_number(1), metavar="N", help="the number of values")
    add_flags(parser, _GENERATE_OPTIONS)
    parser.set_defaults(shape="random", seed=0)
    parser.format_help = functools.partial(_help_with_shapes, parser)  # type: ignore[method-assign]

    parser = command("tests", "write a test suite as NAME.in and NAME.out", "gifts test")
    parser.add_argument("directory", metavar="DIR", help="the directory, which is made if needed")
    add_flags(parser, _TESTS_OPTIONS)
    parser.set_defaults(seed=0)

    summary = "check an input's exact format and the contest's promises"
    parser = command("check-input", summary, "gifts input.txt", _CHECK_INPUT)
    parser.usage = "%(prog)s [-h] [--kattis] [testlib's options] PROBLEM [FILE]"
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="the input (default: standard input)"
    )
    add_flags(parser, _KATTIS)
    add_flags(parser.add_argument_group("testlib's options"), _TESTLIB | _TESTLIB_INPUT)

    summary = "accept any right answer, or say why one is wrong"
    parser = command("check-answer", summary, "gifts input.txt output.txt", _CHECK_ANSWER)
    parser.usage = (
        "%(prog)s [-h] [testlib's options] PROBLEM INPUT OUTPUT [ANSWER [REPORT [-appes]]]\n"
        "       %(prog)s --kattis PROBLEM INPUT ANSWER FEEDBACK_DIR < OUTPUT"
    )
    parser.add_argument("files", nargs="*", help=argparse.SUPPRESS)
    add_flags(parser, _KATTIS)
    add_flags(parser.add_argument_group("testlib's options"), _TESTLIB | _TESTLIB_ANSWER)
    return judge


def _help_with_shapes(parser: Parser) -> str:
    """Listing the shapes loads NumPy, so it waits until somebody asks."""
    lines = ["Print one valid input. A shape is a kind of input."]
    for problem in problems.NAMES:
        lines += ["", f"shapes of {problem}:"]
        shapes = problems.load(problem).inputs().meanings
        lines += (f"  {name:<15}{meaning}" for name, meaning in shapes.items())
    parser.description = "\n".join(lines)
    return Parser.format_help(parser)


def main(words: list[str]) -> int:
    arguments = build_parser().parse(words)
    problem = problems.load(arguments.problem)
    if arguments.command == "generate":
        case = suites.generate(problem, arguments.shape, arguments.n, arguments.seed)
        sys.stdout.buffer.write(case.text.replace(b"\n", testlib_line_end()))
        return DONE
    with progress("making tests", None, "tests") as advance:
        tests = suites.suite(problem, arguments.seed, advance)
    if arguments.kattis:
        suites.write_package(problem, tests, arguments.directory, force=arguments.force)
    else:
        suites.write_suite(tests, arguments.directory, force=arguments.force)
    print(f"Wrote {len(tests)} tests to {arguments.directory}", file=sys.stderr)
    return DONE
