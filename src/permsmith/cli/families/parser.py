"""The operations and flags of a family's command."""

import argparse

from permsmith.cli.families.parameters import PARAMETERS
from permsmith.cli.parsing import Parser, add_command, add_force, add_seed, whole_number
from permsmith.cli.summary import add_accept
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


def build_parser(entry: Entry) -> Parser:
    prog, examples = f"permsmith {entry.command}", _examples(entry)
    description = f"{entry.rule[0].upper()}{entry.rule[1:]}. Each of them is called a member."
    parser = Parser(prog, description, f"{examples['sample']}\n{examples['check']}")
    parser.set_defaults(output=None, force=False, given=None, accept=[])
    _add_shared_options(parser, entry, is_operation=False)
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
        _add_shared_options(command, entry, is_operation=True)
        _add_output(command, operation)
        if "labels" in entry.parameters:
            add_accept(command)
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


def _add_shared_options(parser: Parser, entry: Entry, *, is_operation: bool) -> None:
    """These may come before or after the operation, which then must not reset them."""
    parser.add_argument(
        "--zero-based",
        action="store_true",
        default=argparse.SUPPRESS if is_operation else False,
        help="number positions and values from 0, not from 1",
    )
    for name in entry.parameters:
        if name != "n":
            parser.add_argument(
                f"--{name}",
                default=argparse.SUPPRESS if is_operation else None,
                metavar=PARAMETERS[name].metavar,
                help=f"required: {PARAMETERS[name].help}",
            )


def _add_options(command: Parser, operation: str) -> None:
    if operation in ("count", "sample"):
        command.add_argument(
            "--given",
            nargs="+",
            metavar="VALUE",
            help="keep some entries fixed. Give one value for each position, and _ or ? for an "
            "open position, where any value will do. @FILE reads them from a file, and - from "
            "standard input",
        )
    if operation == "unrank":
        command.add_argument(
            "rank", metavar="RANK", help="a number from 0, or - to read it from standard input"
        )
    if operation == "list":
        command.add_argument(
            "--start", default="0", metavar="RANK", help="skip this many members first"
        )
        command.add_argument(
            "--stop", metavar="RANK", help="stop just before the member with this rank"
        )
    if operation == "sample":
        command.add_argument(
            "--size", type=whole_number(0), metavar="K", help="how many to draw (default: one)"
        )
        command.add_argument("--no-replace", action="store_true", help="draw no member twice")
        add_seed(command)


def _add_output(command: Parser, operation: str) -> None:
    if operation not in ("count", "check", "rank"):
        is_plot = operation == "plot"
        kinds = "a .png or .svg picture" if is_plot else "text, or an array if FILE ends in .npy"
        command.add_argument(
            "-o", "--output", required=is_plot, metavar="FILE", help=f"write {kinds}"
        )
        add_force(command)
