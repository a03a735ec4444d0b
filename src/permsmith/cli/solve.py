"""`permsmith solve`."""

import os
import sys

from permsmith._core.errors import InvalidInput, quoted
from permsmith.cli import DONE, open_input
from permsmith.problems import NAMES, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from permsmith.cli.parsing import Parser

_DESCRIPTION = """\
Read n and then n integers, and print the answer on one line.

  gifts      fill in the zeros so that everybody receives one gift, and nobody their own
  classroom  the single cycle that shares the longest prefix with the input
  hossa      the next sequence that never drops below a level that it has risen from"""


def build_parser() -> "Parser":
    from permsmith.cli.parsing import Parser

    parser = Parser("permsmith solve", _DESCRIPTION, "echo 5  5 0 0 2 4 | permsmith solve gifts")
    parser.add_argument("problem", choices=NAMES)
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="the input (default: standard input)"
    )
    return parser


def main(words: list[str]) -> int:
    name, path = _arguments(words[1:])
    with open_input(path) as stream:
        load(name).solve(stream, sys.stdout.buffer)
    return DONE


def _arguments(words: list[str]) -> tuple[str, str]:
    if words[1:] and words[0] in NAMES:
        _refuse_values(words[0], words[1:])
    # Importing argparse takes longer than solving gifts, so the plain forms do without it.
    if len(words) in (1, 2) and words[0] in NAMES:
        path = words[1] if words[1:] else "-"
        if path == "-" or not path.startswith("-"):
            return words[0], path
    arguments = build_parser().parse(words)
    return arguments.problem, arguments.file


def _refuse_values(name: str, words: list[str]) -> None:
    """Raise if the words in FILE's place are values."""
    text = " ".join(words)
    if text.strip("0123456789,;()[]{} \n") or not text.strip():
        return
    if words[1:] or not os.path.lexists(text):
        raise InvalidInput(
            f"{quoted(text)} is no file; solve reads n and the values from a file or "
            f"standard input, as in: echo N VALUES | permsmith solve {name}"
        )
