"""The roster commands: from flags to a call of `roster`, and from its result to the terminal."""

import gc
import getpass
import os
import sys
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

from permsmith import roster
from permsmith._core.errors import InvalidInput, listing, plural, quoted
from permsmith._core.signals import unwinding
from permsmith._core.spelling import printable
from permsmith.cli import DONE, NO, PASSWORD
from permsmith.cli.parsing import conversation, say
from permsmith.roster import jobs
from permsmith.roster.delivery.slips import accepted
from permsmith.tables import File
from permsmith.tables.text import to_csv

_OBJECTS_PER_COLLECTION = 1_000_000
_MAX_FAULTS = 1000
_STATES = {"sent": "mailed", "in doubt": "mailed, but in doubt", "unsent": "not mailed"}


def run(options: Namespace) -> int:
    """Run the command that the options name."""
    files = [getattr(options, name, None) for name in ("people", "draw", "pairs", "message")]
    if (files + getattr(options, "avoid", []) + getattr(options, "apart_file", [])).count("-") > 1:
        raise InvalidInput("only one file can be standard input; name the others")
    commands = _draw, _show, _status, _amend, _slips, _mail, _verify
    (command,) = (c for c in commands if c.__name__ == f"_{options.command}")
    # A long list is many small objects in no cycle, and searching them takes a sixth of a run.
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        with conversation():
            return command(options)
    finally:
        gc.set_threshold(*thresholds)


def _draw(options: Namespace) -> int:
    people = _people(options)
    if options.output is None and not _may_reveal("Show every pair on this screen?"):
        raise InvalidInput("nothing was drawn; give -o draw.json to save a draw without seeing it")
    draw = jobs.draw(
        people,
        _rules(options),
        options.output,
        inputs=[options.people, *options.avoid, *options.apart_file],
        rng=options.seed,
        say=say,
        **_given(options, "force", "accept", "time_limit"),
    )
    if options.output is None:
        _print(to_csv([("giver", "receiver"), *draw.pairs]))
    return DONE


def _show(options: Namespace) -> int:
    draw = roster.load(_file(options.draw))
    if options.giver is None and not _may_reveal("Show every pair on this screen?"):
        raise InvalidInput("no pair was shown; give one person's name, or use 'roster status'")
    pairs = draw.pairs if options.giver is None else draw.pairs_of(options.giver)
    _print(to_csv([("giver", "receiver"), *pairs]))
    return DONE


def _status(options: Namespace) -> int:
    status = jobs.status(roster.load(_file(options.draw)))
    givers, amendments = plural(len(status.givers), "giver"), plural(status.amendments, "amendment")
    lines = [f"A draw with {givers} and {amendments}. Fairness: {status.fairness}.", "People:"]
    for name, email, state in status.givers:
        lines.append(f"  {name} {f'<{email}>' if email else '(no address)'}: {_STATES[state]}")
    if status.outdated:
        lines.append(f"Out of date: {plural(status.outdated, 'message')}. Run 'roster mail' again.")
    if status.sitting_out:
        lines.append(f"Sitting out: {listing(status.sitting_out, 20)}.")
    _print(printable("\n".join([*lines, "Rules:", *(f"  {rule}" for rule in status.rules), ""])))
    return DONE


def _amend(options: Namespace) -> int:
    if not (options.leave or options.join or options.address or options.people):
        raise InvalidInput("there is nothing to amend; give --leave, --join, --address or --people")
    if options.people is None and any(_reading(options).values()):
        raise InvalidInput(
            "--name, --column, --sit-out, --sheet and --encoding describe a list; give --people"
        )
    draw = jobs.amend(
        _file(options.draw),
        options.output,
        people=options.people and _file(options.people),
        reading=_reading(options),
        addresses=[_split(t.partition("="), "--address", "NAME=ADDRESS") for t in options.address],
        rng=options.seed,
        say=say,
        **_given(options, "leave", "join", "into", "lock", "force", "accept", "time_limit"),
    )
    if draw.changed and not _may_reveal("Name those who must be told? That can reveal a pair."):
        say("To tell them without seeing a name, run 'roster mail'.")
        return DONE
    told = [(name, "changed") for name in draw.changed] + [(name, "joined") for name in draw.joined]
    _print(to_csv([("tell", "why"), *told]))
    return DONE


def _slips(options: Namespace) -> int:
    draw = roster.load(_file(options.draw))
    say(*draw.write_slips(options.directory, **_choices(options)).notes)
    return DONE


def _mail(options: Namespace) -> int:
    delivery = roster.load(_file(options.draw)).mail(
        password=lambda: _password(options.user),
        report=say,
        **_given(options, "sender", "smtp", "user", "eml", "subject", "dry_run"),
        **_choices(options),
    )
    return NO if delivery.unsent else DONE


def _verify(options: Namespace) -> int:
    people = _people(options)
    file = _file(options.pairs)
    pairs, notes, doubts = people.read_pairs(file, encoding=options.encoding, accept="all")
    say(*notes)
    say(*accepted([*people.warnings, *doubts], options.accept))
    if not (found := roster.verify(people, pairs, _rules(options))):
        say(f"Valid: {plural(len(pairs), 'pair')} obey every rule.")
        return DONE
    if len(found) > _MAX_FAULTS:
        found[_MAX_FAULTS:] = ["and more"]
    say("Not valid:", *(f"  {line}" for line in found))
    return NO


def _people(options: Namespace) -> roster.People:
    """Read the people, and say how they were understood. Their doubts are still to be settled."""
    if options.group and options.no_groups:
        raise InvalidInput("--group and --no-groups contradict each other; give one of them")
    people = roster.read_people(
        _file(options.people),
        groups=[] if options.no_groups else options.group or None,
        avoid=map(_file, options.avoid),
        apart=map(_file, options.apart_file),
        accept="all",
        **_given(options, "review", "within"),
        **_reading(options),
    )
    say(*people.notes)
    return people


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    """Return the flags that are arguments of the same name."""
    return {name: getattr(options, name) for name in names}


def _reading(options: Namespace) -> dict[str, Any]:
    roles = (_split(text.rpartition("="), "--column", "HEADING=ROLE") for text in options.column)
    return _given(options, "name", "sheet", "encoding", "sit_out") | {"columns": dict(roles)}


def _split(parts: tuple[str, str, str], flag: str, form: str) -> tuple[str, str]:
    if not all(part.strip() for part in parts):
        raise InvalidInput(f"{flag}: {quoted(''.join(parts))} is not {form}")
    return parts[0].strip(), parts[2].strip()


def _rules(options: Namespace) -> roster.Rules:
    given = _given(options, "never", "apart", "ring", "each")
    return roster.Rules(pins=options.pin, mutual=not options.no_mutual, **given)


def _choices(options: Namespace) -> dict[str, Any]:
    given = _given(options, "show", "only", "changed", "force", "accept")
    message = None if options.message is None else _file(options.message)
    return given | {"message": message, "except_": getattr(options, "except")}


def _file(name: str) -> File:
    return sys.stdin.buffer if name == "-" else Path(name)


def _print(text: str) -> None:
    """Print in UTF-8 whatever the locale, so that no name is lost."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


def _may_reveal(question: str) -> bool:
    """Ask before a secret goes to a terminal, even if the other two streams are redirected."""
    if not sys.stdout.isatty():
        return True
    with open("CONIN$" if sys.platform == "win32" else os.ttyname(1), "rb") as keyboard:
        _print(f"{question} [y/N] ")
        return keyboard.readline().strip().lower() in (b"y", b"yes")


def _password(user: str) -> str:
    if password := os.environ.get(PASSWORD):
        return password
    with unwinding(), warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
        try:
            return getpass.getpass(f"Password for {user}: ")
        except (getpass.GetPassWarning, EOFError):  # With no terminal, it would be echoed.
            raise InvalidInput(
                f"--user needs a password; set {PASSWORD}, or run this in a terminal"
            ) from None
