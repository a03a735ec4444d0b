"""The operations and flags of a family's command."""

import argparse

from permsmith.cli.families.parameters import PARAMETERS
from permsmith.cli.parsing import ACCEPT, FORCE, SEED, Parser, add_command, add_flags, whole_number
from permsmith.families.registry import Entry

SIZED = {
    "count": "print how many members there are",
    "list": "print the members in order",
    "sample": "draw members at random, each with the same chance",
    "first": "print the first member",
    "last": "print the last member",
    "unrank": "print the member that has RANK members before it",
}
_VALUED = {
    "check": "say whether the values are a member, and if not, why",
    "complete": "replace each _ with the smallest value that leads to a member",
    "repair": "keep as many of the first values as possible, and correct the rest",
    "next": "print the next member",
    "previous": "print the previous member",
    "rank": "print how many members come before this one",
    "plot": "make a picture of the values, and mark what breaks the rule",
}


_GIVEN = {
    "--given VALUE": "keep some entries fixed. Give one value for each position, and _ or ? for an "
    "open position, where any value will do. @FILE reads them from a file, and - from "
    "standard input"
}
_OUTPUT = {"-o,--output FILE": "write text, or an array if FILE ends in .npy"}
_PICTURE = {"-o,--output FILE": "write a .png or .svg picture"}


def build_parser(entry: Entry) -> Parser:
    prog, examples = f"permsmith {entry.command}", _examples(entry)
    description = f"{entry.rule[0].upper()}{entry.rule[1:]}. Each of them is called a member."
    parser = Parser(prog, description, f"{examples['sample']}\n{examples['check']}")
    parser.set_defaults(output=None, force=False, given=None, accept=[])
    # These may come before or after the operation, which then must not reset them.
    shared = {"--zero-based": "number positions and values from 0, not from 1"} | {
        f"--{name} {PARAMETERS[name].metavar}": f"required: {PARAMETERS[name].help}"
        for name in entry.parameters
        if name != "n"
    }
    add_flags(parser, shared)
    commands = parser.add_commands("OPERATION")
    for operation, summary in (SIZED | _VALUED).items():
        command = add_command(commands, operation, summary, examples[operation])
        if operation in _VALUED:
            command.add_argument(
                "entries",
                nargs="*",
                metavar="VALUE",
                help="the values, or @FILE to read them from a file (default: standard input)",
            )
        elif "n" in entry.parameters:
            command.add_argument(
                "n", type=whole_number(0), metavar="N", help="the length of each member"
            )
        _add_options(command, operation)
        add_flags(command, shared, default=argparse.SUPPRESS)
        if operation == "plot":
            add_flags(command, _PICTURE, required=True)
        if operation not in ("count", "check", "rank"):
            add_flags(command, FORCE if operation == "plot" else _OUTPUT | FORCE)
        add_flags(command, ACCEPT if "labels" in entry.parameters else {})
    return parser


def _examples(entry: Entry) -> dict[str, str]:
    size = ["4"] if "n" in entry.parameters else []
    pins = f"{entry.example.split()[0]} _ _ _"
    words = dict.fromkeys(SIZED, size) | {name: [entry.example] for name in _VALUED}
    words |= {
        "count": [*size, "--given", pins],
        "sample": [*size, "--size 3 --seed 1"],
        "unrank": [*size, "1"],
        "complete": [pins],
        "repair": ["2 2 3 1"],
        "plot": [entry.example, "-o picture.png"],
    }
    flags = [f"--{name} {PARAMETERS[name].example}" for name in entry.parameters if name != "n"]
    return {
        name: " ".join(["permsmith", entry.command, name, *flags, *rest])
        for name, rest in words.items()
    }


def _add_options(command: Parser, operation: str) -> None:
    if operation in ("count", "sample"):
        add_flags(command, _GIVEN, nargs="+")
    if operation == "unrank":
        meaning = "a number from 0, or - to read it from standard input"
        command.add_argument("rank", metavar="RANK", help=meaning)
    if operation == "list":
        add_flags(command, {"--start RANK": "skip this many members first"}, default="0")
        add_flags(command, {"--stop RANK": "stop just before the member with this rank"})
    if operation == "sample":
        add_flags(command, {"--size K": "how many to draw (default: one)"}, type=whole_number(0))
        add_flags(command, {"--no-replace": "draw no member twice"} | SEED)
