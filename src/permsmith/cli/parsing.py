"""What every command group shares: how it reads its words, and what it says and asks."""

import argparse
import contextlib
import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NoReturn, TypeAlias

from permsmith._core import doubts
from permsmith._core.doubts import KINDS
from permsmith._core.errors import Error, quoted
from permsmith._core.spelling import printable
from permsmith.cli import BAD_INPUT

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"

ACCEPT = {"--accept KIND ...": "go on as permsmith guessed in doubts of this kind, or of all kinds"}
FORCE = {"--force": "replace existing files"}
SEED = {"--seed S": "the same seed gives the same result (default: a fresh one each time)"}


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


def add_flags(
    parser: "argparse._ActionsContainer", flags: Mapping[str, str], **settings: Any
) -> None:
    """Add flags as the help shows them, such as "-o,--output FILE". Three dots make one repeatable.

    The name of a value says how it is read. `settings` are further arguments of `add_argument`.
    """
    kinds: dict[str, dict[str, Any]] = {
        "": {"action": "store_true"},
        "SECONDS": {"type": _number(float, math.ulp(0), "a number of seconds above 0")},
        "EPS": {"type": _number(float, 0, "a number from 0 up, such as 1e-6")},
        "S": {"type": whole_number(0)},
        "KIND": {"choices": [*KINDS, "all"]},
        **{name: {"type": whole_number(1)} for name in ("N", "K", "MIB")},
    }
    for usage, meaning in flags.items():
        names, *values = usage.removesuffix(" ...").split()
        own = {"help": meaning, **kinds.get(" ".join(values), {})}
        if values:
            own |= {"metavar": (*values,), "nargs": 2} if values[1:] else {"metavar": values[0]}
        if usage.endswith("..."):
            own |= {"action": "append", "default": [], "help": f"{meaning} (repeatable)"}
        parser.add_argument(*names.split(","), **own | settings)


def whole_number(lowest: int) -> Callable[[str], float]:
    """Return an argparse type for whole numbers from `lowest` up."""
    return _number(int, lowest, f"a whole number from {lowest} up")


def _number(kind: Callable[[str], float], lowest: float, wanted: str) -> Callable[[str], float]:
    def convert(text: str) -> float:
        with contextlib.suppress(ValueError):
            if lowest <= (number := kind(text)) < math.inf:
                return number
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not {wanted}")

    return convert


def say(*lines: str) -> None:
    """Print lines of the summary. They may quote the file, so control characters are escaped."""
    for line in lines:
        print(printable(line), file=sys.stderr)


@contextlib.contextmanager
def conversation() -> Iterator[None]:
    """Put doubts to the user at a terminal, and escape the control characters in errors."""
    token = doubts.ask.set(_ask)
    try:
        yield
    except Error as error:
        error.args = (printable(str(error)),)
        raise
    finally:
        doubts.ask.reset(token)


def _ask(unsettled: Sequence[doubts.Doubt]) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    for doubt in unsettled:
        say(doubt.describe())
        print("Go on as permsmith guessed? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            return False
    return True
