"""`permsmith roster slips`."""

import os
from argparse import Namespace

from permsmith._core.errors import plural
from permsmith._core.files import write_all
from permsmith.cli import DONE
from permsmith.cli.roster.console import load, say
from permsmith.roster import slips
from permsmith.roster.names import listing


def run(options: Namespace) -> int:
    """Run the command."""
    record = load(options.draw)
    files = slips.slip_files(record)
    write_all(options.directory, files, force=options.force, private=True)
    pages = plural(len(record.plan.people), "page")
    notes = [f"Wrote {pages}, {slips.SHEET} and {slips.MAIL_MERGE} in {options.directory}."]
    others = sorted(set(os.listdir(options.directory)) - files.keys())
    if stale := [name for name in others if name.endswith(".html")]:
        notes.append(f"Warning: also there, and not from this draw: {listing(stale)}.")
    say(notes)
    return DONE
