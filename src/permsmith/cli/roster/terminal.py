"""What `slips` and `mail` share: their flags, and an organiser who can be told and asked."""

import getpass
import os
import sys
import warnings
from argparse import Namespace
from typing import Any

from permsmith import roster
from permsmith._core.errors import InvalidInput
from permsmith._core.files import Inputs
from permsmith.cli.roster.console import file
from permsmith.cli.roster.delivery_flags import PASSWORD
from permsmith.cli.summary import say
from permsmith.roster.api import attended
from permsmith.roster.delivery.console import Console
from permsmith.roster.delivery.wording import message_in
from permsmith.tables import MIB, read_file


class Terminal(Console):
    """Prints each line at once, and asks if somebody is there to answer."""

    def __init__(self, inputs: Inputs) -> None:
        super().__init__()
        self.inputs = inputs

    def say(self, line: str) -> None:
        say(line)

    def confirm(self, question: str) -> bool:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return True
        print(question, "[y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def password(self, user: str) -> str:
        if password := os.environ.get(PASSWORD):
            return password
        with warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
            try:
                return getpass.getpass(f"Password for {user}: ")
            except (getpass.GetPassWarning, EOFError):  # With no terminal, it would be echoed.
                raise InvalidInput(
                    f"--user needs a password; set {PASSWORD}, or run this in a terminal"
                ) from None


def draw_to_deliver(options: Namespace) -> roster.Draw:
    """Read the saved draw."""
    return attended(roster.load(file(options.draw)), Terminal([options.draw, options.message]))


def slip_options(options: Namespace) -> dict[str, Any]:
    """Return the arguments that `Draw.write_slips` and `Draw.mail` both take."""
    names = "show", "only", "except_", "changed", "force"
    arguments = {name: getattr(options, name) for name in names}
    if options.message is not None:
        arguments["message"] = message_in(*read_file(file(options.message), MIB), say)
    return arguments
