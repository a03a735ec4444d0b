"""The arguments and help of `permsmith judge`."""

import argparse
import math
import os
from collections.abc import Callable

from permsmith import problems
from permsmith._core.errors import quoted
from permsmith.cli.parsing import Commands, Parser, add_command, add_force, seconds, whole_number
from permsmith.problems.formats import FAMILIES

_MAX_JOBS_BY_DEFAULT = 8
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


def build_parser() -> Parser:
    parser = Parser(
        "permsmith judge", "Make tests, check answers and find why a solution fails.", _EXAMPLE
    )
    commands = parser.add_commands()
    for add in (_add_stress, _add_generate, _add_tests, _add_check_input, _add_check_answer):
        add(commands)
    return parser


def _add(
    commands: Commands,
    name: str,
    summary: str,
    example: str,
    details: str = "",
    names: tuple[str, ...] = problems.NAMES,
) -> Parser:
    parser = add_command(commands, name, summary, f"permsmith judge {name} {example}")
    parser.description = f"{parser.description}\n{details}"
    parser.add_argument("problem", choices=names, metavar="PROBLEM", help=", ".join(names))
    return parser


def _add_check_input(commands: Commands) -> None:
    summary = "check an input's exact format and the contest's promises"
    parser = _add(commands, "check-input", summary, "gifts input.txt", _CHECK_INPUT)
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="the input (default: standard input)"
    )
    parser.usage = "%(prog)s [-h] [--kattis] [testlib's options] PROBLEM [FILE]"
    _add_kattis(parser)
    add = _add_testlib(parser)
    add("--testOverviewLogFileName", metavar="FILE", help="write an empty file here")
    for flag in ("--testMarkupFileName", "--testCase", "--testCaseFileName"):
        add(flag, metavar="X", help="ignored")


def _add_check_answer(commands: Commands) -> None:
    summary = "accept any right answer, or say why one is wrong"
    parser = _add(commands, "check-answer", summary, "gifts input.txt output.txt", _CHECK_ANSWER)
    parser.add_argument("files", nargs="*", help=argparse.SUPPRESS)
    parser.usage = (
        "%(prog)s [-h] [testlib's options] PROBLEM INPUT OUTPUT [ANSWER [REPORT [-appes]]]\n"
        "       %(prog)s --kattis PROBLEM INPUT ANSWER FEEDBACK_DIR < OUTPUT"
    )
    _add_kattis(parser)
    add = _add_testlib(parser)
    add("-appes", "-APPES", action="store_true", help="write REPORT as XML")


def _add_testlib(parser: Parser) -> Callable[..., object]:
    """Return the function that adds to this group."""
    add = parser.add_argument_group("testlib's options").add_argument
    for flag in ("--testset", "--group"):
        add(flag, metavar="NAME", help="ignored")
    return add


def _add_seed(parser: Parser, effect: str) -> None:
    parser.add_argument(
        "--seed", type=whole_number(0), default=0, metavar="S", help=f"{effect} (default: 0)"
    )


def _add_kattis(parser: Parser) -> None:
    parser.add_argument(
        "--kattis", action="store_true", help="follow the ICPC problem package format, not testlib"
    )


def _add_generate(commands: Commands) -> None:
    parser = _add(commands, "generate", "print one valid input", "hossa 8 --shape sparse --seed 1")
    parser.add_argument("n", type=whole_number(1), metavar="N", help="the number of values")
    parser.add_argument(
        "--shape",
        default="random",
        metavar="NAME",
        help="one of the shapes above (default: random)",
    )
    _add_seed(parser, "the same seed gives the same input")

    def help_with_shapes() -> str:  # Listing the shapes loads NumPy, so wait until asked.
        summary = "Print one valid input. A shape is a kind of input."
        parser.description = "\n\n".join([summary, *map(_shapes, problems.NAMES)])
        return Parser.format_help(parser)

    parser.format_help = help_with_shapes  # type: ignore[method-assign]


def _shapes(problem: str) -> str:
    shapes = problems.load(problem).inputs().shapes
    lines = (f"  {name:<15}{meaning}" for name, meaning in shapes.items())
    return "\n".join([f"shapes of {problem}:", *lines])


def _add_tests(commands: Commands) -> None:
    parser = _add(commands, "tests", "write a test suite as NAME.in and NAME.out", "gifts test")
    parser.add_argument("directory", metavar="DIR", help="the directory, which is made if needed")
    parser.add_argument(
        "--kattis", action="store_true", help="write an ICPC problem package, with validators"
    )
    _add_seed(parser, "the same seed gives the same tests")
    add_force(parser)


def _add_stress(commands: Commands) -> None:
    summary = "find a small input on which a program fails, and say why"
    names = (*problems.NAMES, "custom")
    parser = _add(commands, "stress", summary, "gifts -- solution.cpp", _STRESS, names)
    parser.usage = "%(prog)s PROBLEM [options] -- PROGRAM"
    parser.add_argument(
        "--time-limit",
        type=seconds,
        metavar="SECONDS",
        help="CPU time for one run (default: the problem's; 2 for custom)",
    )
    parser.add_argument(
        "--memory-limit",
        type=whole_number(1),
        metavar="MIB",
        help="memory for one run (default: the problem's; 256 for custom)",
    )
    parser.add_argument(
        "--budget",
        type=seconds,
        default=12.0,
        metavar="SECONDS",
        help="time to spend on small and random inputs (default: %(default)g)",
    )
    parser.add_argument(
        "--jobs",
        type=whole_number(1),
        default=min(_cores(), _MAX_JOBS_BY_DEFAULT),
        metavar="K",
        help=f"runs at a time (default: one a core, up to {_MAX_JOBS_BY_DEFAULT})",
    )
    _add_seed(
        parser,
        "fixes the random inputs of each size; how many of them are tried depends on the "
        "machine's speed, so the result can differ",
    )
    parser.add_argument("--save", metavar="FILE", help="keep the failing input")
    add_force(parser)
    parser.add_argument("--json", action="store_true", help="print the findings as one JSON object")
    parser.add_argument(
        "--sanitize",
        action="store_true",
        help="build C and C++ with checks that find a bad index or an overflow",
    )
    parser.add_argument(
        "--try",
        action="append",
        default=[],
        dest="tried",
        metavar="FILE",
        help="an input to run first, or a directory of .in files. For custom, a .ans or .out file "
        "beside it is its answer (repeatable)",
    )
    _add_custom_inputs(parser)
    _add_custom_answers(parser)


def _add_custom_inputs(parser: Parser) -> None:
    add = parser.add_argument_group("the inputs of the problem custom").add_argument
    add(
        "--format",
        metavar="TEXT",
        help="what a valid input is, as above; @FILE reads it from a file",
    )
    add(
        "--sum",
        action="append",
        default=[],
        metavar="NAME=MOST",
        help="the most that a name, or an expression such as n*m, may add up to over all cases "
        "(repeatable)",
    )
    add(
        "--generator",
        action="append",
        metavar="PROGRAM",
        help="prints one input. It is given the arguments SEED SIZE, unless its command has "
        "{seed} or {size} (repeatable)",
    )
    add(
        "--validator",
        metavar="PROGRAM",
        help="reads an input and exits with 0 if it is valid; other inputs are never used",
    )
    add(
        "--min-n",
        type=whole_number(1),
        metavar="N",
        help="the smallest size to try (default: the format's, or 1)",
    )
    add(
        "--max-n",
        type=whole_number(1),
        metavar="N",
        help="the largest size to try (default: the format's, or 1000)",
    )
    kinds = (*FAMILIES, "arrays")
    add(
        "--inputs",
        choices=kinds,
        metavar="KIND",
        help=f"instead of --format: n, and then a line of n values: {', '.join(kinds)}",
    )
    add(
        "--values",
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="the range for --inputs arrays; HIGH may be n",
    )
    add(
        "--multitest",
        action="store_true",
        help="with --inputs or --generator: an input begins with its number of cases, and a "
        "generator prints one case",
    )


def _add_custom_answers(parser: Parser) -> None:
    add = parser.add_argument_group("the answers of the problem custom").add_argument
    add("--reference", metavar="PROGRAM", help="a solution that you trust; the outputs must match")
    add(
        "--tolerance",
        type=_tolerance,
        metavar="EPS",
        help="real numbers may differ by this much, absolutely or relatively",
    )
    add("--ignore-case", action="store_true", help="let Yes match YES")
    add(
        "--checker",
        metavar="PROGRAM",
        help="decides what is right. As in testlib, it is given the files INPUT OUTPUT ANSWER, "
        "and exits with 0 for right, 1 for wrong and 2 for malformed",
    )


def _tolerance(text: str) -> float:
    try:
        if 0 <= (tolerance := float(text)) < math.inf:
            return tolerance
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{quoted(text)} is not a number from 0 up, such as 1e-6")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
