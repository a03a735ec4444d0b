"""`permsmith judge generate` and `tests`."""

import sys

from permsmith import problems
from permsmith._core.progress import progress
from permsmith.cli import DONE
from permsmith.cli.judge.parser import build_parser
from permsmith.judge import suites
from permsmith.problems.protocol import testlib_line_end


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
