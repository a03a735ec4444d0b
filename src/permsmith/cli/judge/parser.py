"""The arguments and help of `permsmith judge`."""

import argparse
import os

from permsmith import problems
from permsmith.cli.parsing import (
    Commands,
    Parser,
    add_command,
    add_force,
    add_seed,
    seconds,
    whole_number,
)

_MOST_JOBS_BY_DEFAULT = 8
_EXAMPLE = """\
permsmith judge stress gifts -- ./a.out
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
size, and shrinks the first failure. COMMAND runs without a shell, and in no sandbox.
Exit status: 0 passed, 1 a failing input was found, 2 bad usage."""


def build_parser() -> Parser:
    parser = Parser(
        "permsmith judge", "Make tests, check answers and find why a solution fails.", _EXAMPLE
    )
    commands = parser.add_commands()
    for add in (_add_stress, _add_generate, _add_tests, _add_check_input, _add_check_answer):
        add(commands)
    return parser


def _add(commands: Commands, name: str, summary: str, example: str, details: str = "") -> Parser:
    parser = add_command(commands, name, summary, f"permsmith judge {name} {example}")
    parser.description = f"{parser.description}\n{details}"
    parser.add_argument(
        "problem", choices=problems.NAMES, metavar="PROBLEM", help=", ".join(problems.NAMES)
    )
    return parser


def _add_check_input(commands: Commands) -> None:
    summary = "check an input's exact format and the contest's promises"
    parser = _add(commands, "check-input", summary, "gifts input.txt", _CHECK_INPUT)
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="the input (default: standard input)"
    )
    parser.usage = "%(prog)s [-h] [--kattis] PROBLEM [FILE]"
    _add_kattis(parser)


def _add_check_answer(commands: Commands) -> None:
    summary = "accept any right answer, or say why one is wrong"
    parser = _add(commands, "check-answer", summary, "gifts input.txt output.txt", _CHECK_ANSWER)
    parser.add_argument("files", nargs="*", help=argparse.SUPPRESS)
    parser.usage = (
        "%(prog)s [-h] PROBLEM INPUT OUTPUT [ANSWER]\n"
        "       %(prog)s --kattis PROBLEM INPUT ANSWER FEEDBACK_DIR < OUTPUT"
    )
    _add_kattis(parser)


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
    add_seed(parser, 0)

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
    add_seed(parser, 0)
    add_force(parser)


def _add_stress(commands: Commands) -> None:
    summary = "find the smallest input on which a program fails, and say why"
    parser = _add(commands, "stress", summary, "gifts -- python3 solution.py", _STRESS)
    parser.usage = "%(prog)s PROBLEM [options] -- COMMAND..."
    parser.add_argument(
        "--time-limit",
        type=seconds,
        metavar="SECONDS",
        help="CPU time for one run (default: the problem's)",
    )
    parser.add_argument(
        "--memory-limit",
        type=whole_number(1),
        metavar="MIB",
        help="memory for one run (default: the problem's)",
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
    add_seed(parser, 0)
    parser.add_argument("--save", metavar="FILE", help="keep the failing input")
    add_force(parser)
    parser.add_argument("--json", action="store_true", help="print the findings as one JSON object")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
