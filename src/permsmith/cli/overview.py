"""`permsmith --help`, `--version`, and the error for an unknown command."""

from permsmith import __version__
from permsmith.cli import BAD_INPUT
from permsmith.cli.parsing import Parser, add_command
from permsmith.families.registry import FAMILIES

_SUMMARIES = {
    "solve": "solve gifts, classroom or hossa",
    **{entry.command: entry.rule for entry in FAMILIES},
    "judge": "make tests, check answers, find why a solution fails",
    "roster": "draw a gift exchange or peer review from a list of people",
}
_EXAMPLE = """\
echo 5  5 0 0 2 4 | permsmith solve gifts
permsmith derangements sample 10 --seed 1
permsmith judge stress gifts -- ./a.out
permsmith roster draw people.csv -o draw.json"""


def build_parser() -> Parser:
    parser = Parser("permsmith", "Permutations that must obey a rule.", _EXAMPLE)
    parser.add_argument("--version", action="version", version=f"permsmith {__version__}")
    commands = parser.add_commands()
    for name, summary in _SUMMARIES.items():
        add_command(commands, name, summary)
    return parser


def main(words: list[str]) -> int:
    build_parser().parse(words)
    return BAD_INPUT
