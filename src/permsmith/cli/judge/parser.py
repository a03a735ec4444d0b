"""The arguments and help of `permsmith judge`."""

import argparse
import os
from collections.abc import Callable

from permsmith import problems
from permsmith.cli.parsing import (
    Commands,
    Parser,
    add_command,
    add_force,
    seconds,
    whole_number,
)
from permsmith.problems import custom

_MOST_JOBS_BY_DEFAULT = 8
_EXAMPLE = """\
permsmith judge stress gifts -- solution.cpp
permsmith judge stress custom --inputs permutations --reference brute.py -- solution.cpp
permsmith judge tests hossa test
permsmith judge check-answer gifts input.txt output.txt"""
_CHECK_INPUT = """
Exit status: 0 valid, 3 not valid or not checked.
With --kattis: 42 valid, 43 not valid, 3 not checked."""
_CHECK_ANSWER = """
Exit status: 0 right, 1 wrong, 2 malformed, 3 INPUT, ANSWER or the usage is at fault.
With --kattis: 42 right, 43 wrong or malformed, 3 as above. The output is then read
from standard input, and the reason is written to FEEDBACK_DIR/judgemessage.txt."""
_STRESS = """
Tries every small input, then random inputs of growing size, then every shape at full
size, and shrinks the first failure. A PROGRAM is an executable, a command line, or one
source file (.cpp, .c, .java, .rs, .py, .js). It runs without a shell, and in no sandbox.
Exit status: 0 passed, 1 a failing input was found, 2 bad usage, a compile error, or a
generator, reference or checker that failed."""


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
    add("--testOverviewLogFileName", metavar="FILE", help="is written, empty")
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
        parser.description = "\n\n".join(["Print one valid input.", *map(_shapes, problems.NAMES)])
        return Parser.format_help(parser)

    parser.format_help = help_with_shapes  # type: ignore[method-assign]


def _shapes(problem: str) -> str:
    shapes = problems.load(problem).inputs().shapes
    lines = (f"  {name:<15}{meaning}" for name, meaning in shapes.items())
    return "\n".join([f"shapes of {problem}:", *lines])


def _add_tests(commands: Commands) -> None:
    parser = _add(commands, "tests", "write a test suite as NAME.in and NAME.out", "gifts test")
    parser.add_argument("directory", metavar="DIR", help="made if it does not exist")
    parser.add_argument(
        "--kattis", action="store_true", help="write an ICPC problem package, with validators"
    )
    _add_seed(parser, "the same seed gives the same tests")
    add_force(parser)


def _add_stress(commands: Commands) -> None:
    summary = "find the smallest input on which a program fails, and say why"
    names = (*problems.NAMES, "custom")
    parser = _add(commands, "stress", summary, "gifts -- solution.cpp", _STRESS, names)
    parser.usage = "%(prog)s PROBLEM [options] -- PROGRAM"
    parser.add_argument(
        "--time-limit",
        type=seconds,
        metavar="SECONDS",
        help=f"CPU time for one run (default: the problem's; {custom.TIME_LIMIT:g} for custom)",
    )
    parser.add_argument(
        "--memory-limit",
        type=whole_number(1),
        metavar="MIB",
        help=f"memory for one run (default: the problem's; {custom.MEMORY_LIMIT} for custom)",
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
        default=min(_cores(), _MOST_JOBS_BY_DEFAULT),
        metavar="K",
        help=f"runs at a time (default: one a core, up to {_MOST_JOBS_BY_DEFAULT})",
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
        "--sanitize", action="store_true", help="build C and C++ with AddressSanitizer and UBSan"
    )
    _add_custom(parser)


def _add_custom(parser: Parser) -> None:
    add = parser.add_argument_group("the problem custom").add_argument
    kinds = (*custom.FAMILIES, "arrays")
    add(
        "--inputs",
        choices=kinds,
        metavar="KIND",
        help=f"n, then a line of n values, counted from 1: {', '.join(kinds)}",
    )
    add("--values", nargs=2, metavar=("LOW", "HIGH"), help="the range for arrays; HIGH may be n")
    add("--min-n", type=whole_number(1), metavar="N", help="the smallest size (default: 1)")
    add(
        "--max-n",
        type=whole_number(1),
        metavar="N",
        help=f"the largest size (default: {custom.DEFAULT_MAX_N})",
    )
    add(
        "--multitest",
        action="store_true",
        help="put the number of cases before one case or several; a generator prints one case",
    )
    add("--generator", metavar="PROGRAM", help="prints an input, given the arguments SEED SIZE")
    add("--reference", metavar="PROGRAM", help="a trusted solution, compared token by token")
    add("--checker", metavar="PROGRAM", help="decides instead, by testlib's arguments and statuses")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
