"""`permsmith roster mail`."""

import getpass
import os
import warnings
from argparse import Namespace

from permsmith._core.errors import InvalidInput
from permsmith.cli import DONE, NO
from permsmith.cli.progress import progress_bar
from permsmith.cli.roster.console import load, say
from permsmith.cli.roster.delivery_flags import PASSWORD
from permsmith.cli.roster.slips import choices
from permsmith.roster.delivery.mail import Mailing, Route


def run(options: Namespace) -> int:
    """Run the command."""
    path = os.path.realpath(options.draw)
    beside = os.path.relpath(os.path.dirname(path))
    is_file = options.draw != "-" and os.path.isfile(path)
    route = Route(options.smtp, beside if is_file else None, options.user, options.eml)
    mailing = Mailing(load(options.draw), choices(options), options.sender, options.subject, say)
    delivery = mailing.deliver(
        route,
        dry_run=options.dry_run,
        force=options.force,
        password=lambda: _password(options.user),
        inputs=[options.draw, options.message],
        progress=lambda total: progress_bar("sending", total, "messages"),
    )
    return NO if delivery.unsent else DONE


def _password(user: str) -> str:
    if password := os.environ.get(PASSWORD):
        return password
    with warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
        try:
            return getpass.getpass(f"Password for {user}: ")
        except (getpass.GetPassWarning, EOFError):  # With no terminal, it would be echoed.
            raise InvalidInput(f"--user needs a password; set {PASSWORD}, or type it") from None
