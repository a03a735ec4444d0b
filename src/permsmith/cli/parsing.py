"""The argparse conventions that every command group shares."""

import argparse
import math
import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from permsmith._core.errors import quoted
from permsmith.cli import BAD_INPUT

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


class Parser(argparse.ArgumentParser):
    """A parser with an example in its help, short errors and no abbreviated flags.

    An abbreviation that works today would break when a flag is added.
    """

    def __init__(self, prog: str, description: str, example: str = "", **inherited: Any) -> None:
        """From Python 3.14, argparse hands settings such as `color` down to sub-commands."""
        inherited["formatter_class"] = argparse.RawDescriptionHelpFormatter
        lines = "".join(f"\n  {line}" for line in example.splitlines())
        super().__init__(
            prog=prog,
            description=description,
            epilog=f"example:{lines}" if example else None,
            allow_abbrev=False,
            **inherited,
        )
        self._commands: Commands | None = None
        self._negative_number_matcher = re.compile(r"-\.?\d")  # Else -3..-1 is taken for a flag.

    def parse(self, words: list[str]) -> argparse.Namespace:
        """Like `parse_args`, but options may stand between the positional arguments.

        A word left over points to the help of its own command.
        """
        arguments, extra = self.parse_known_args(words)
        if extra and self._commands:
            parser = self._commands.choices[arguments.command]
            place = words.index(arguments.command)
            vars(arguments).update(vars(parser.parse(words[:place] + words[place + 1 :])))
        elif extra:
            # Only as a second try, since it mistakes the words after -- for options.
            arguments, extra = self.parse_known_intermixed_args(words)
            if extra:
                self.error(f"unrecognized arguments: {' '.join(extra)}")
        return arguments

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}\nTry '{self.prog} --help'.\n")

    def add_commands(self, metavar: str = "COMMAND") -> Commands:
        """Start the sub-commands. The chosen one's name is stored as `command`."""
        kind: type[Parser] = type(self)
        self._commands = self.add_subparsers(
            dest="command", metavar=metavar, required=True, parser_class=kind
        )
        return self._commands


def add_command(commands: Commands, name: str, summary: str, example: str = "") -> Parser:
    """Add a sub-command whose lower-case summary serves in both the list and its own help."""
    description = f"{summary[0].upper()}{summary[1:]}."
    return commands.add_parser(name, help=summary, description=description, example=example)


def add_seed(parser: Parser, default: int | None = None) -> None:
    """Add --seed. With no default, the system's entropy is meant."""
    fallback = "a fresh one each time" if default is None else default
    parser.add_argument(
        "--seed",
        type=whole_number(0),
        default=default,
        metavar="S",
        help=f"the same seed gives the same result (default: {fallback})",
    )


def add_repeatable(parser: Parser, flag: str, metavar: str, meaning: str) -> None:
    """Add a flag that may be given many times. Two words in `metavar` make it take two."""
    names = tuple(metavar.split())
    parser.add_argument(
        flag,
        action="append",
        default=[],
        nargs=2 if len(names) == 2 else None,
        metavar=names if len(names) == 2 else metavar,
        help=f"{meaning} (repeatable)",
    )


def add_force(parser: Parser) -> None:
    """Add --force."""
    parser.add_argument("--force", action="store_true", help="replace existing files")


def whole_number(lowest: int) -> Callable[[str], int]:
    """Return an argparse type for whole numbers from `lowest` up."""

    def convert(text: str) -> int:
        try:
            if (number := int(text)) >= lowest:
                return number
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not a whole number from {lowest} up")

    return convert


def seconds(text: str) -> float:
    """An argparse type for a positive, finite time."""
    try:
        if 0 < (time := float(text)) < math.inf:
            return time
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{quoted(text)} is not a number of seconds above 0")
