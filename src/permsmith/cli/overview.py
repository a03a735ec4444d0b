"""`permsmith --help`, `--version`, and the error for an unknown command."""

from permsmith import __version__
from permsmith.cli import BAD_INPUT
from permsmith.cli.parsing import Parser
from permsmith.families.registry import FAMILIES

_GROUPS = {
    "contest problems": {
        "solve": "solve gifts, classroom or hossa",
        "judge": "find why a solution to any problem fails; make tests, check answers",
    },
    "families, each to check, complete, count, rank, list or draw": {
        entry.command: entry.rule for entry in FAMILIES
    },
    "your own lists": {"shuffle": "put the rows of a table in a random order that obeys rules"},
    "people": {"roster": "draw a gift exchange or peer review from a list, and deliver it"},
    "in a browser": {"app": "shuffle a table or run a gift exchange on a page"},
}
_EXAMPLE = """\
echo 5  5 0 0 2 4 | permsmith solve gifts
permsmith derangements sample 10 --seed 1
permsmith shuffle trials.csv --max-run 2 colour
permsmith judge stress gifts -- ./a.out
permsmith roster draw people.csv -o draw.json"""


def build_parser() -> Parser:
    width = max(len(name) for group in _GROUPS.values() for name in group)
    sections = ["Permutations that must obey a rule."]
    for title, group in _GROUPS.items():
        lines = (f"  {name:{width}}  {summary}" for name, summary in group.items())
        sections.append("\n".join([f"{title}:", *lines]))
    parser = Parser("permsmith", "\n\n".join(sections), _EXAMPLE)
    parser.add_argument("--version", action="version", version=f"permsmith {__version__}")
    commands = parser.add_commands()
    commands.help = "one of those above; each has its own --help"
    for group in _GROUPS.values():
        for name, summary in group.items():
            commands.add_parser(name, description=summary)
    return parser


def main(words: list[str]) -> int:
    build_parser().parse(words)
    return BAD_INPUT
