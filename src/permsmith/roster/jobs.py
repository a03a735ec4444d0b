"""An organiser's steps with saved draws, each as one call: for the command line and the page.

A step raises all its doubts together, before it searches or writes.
"""

import contextlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from permsmith._core.doubts import Accept, Doubt
from permsmith._core.errors import InvalidInput, listing, option, plural
from permsmith._core.files import Inputs, StrPath, locked, refuse_existing
from permsmith._core.progress import progress
from permsmith._core.spelling import tidy
from permsmith.assignment.sampling import Fairness
from permsmith.roster import api, store
from permsmith.roster.api import TIME_LIMIT, Draw
from permsmith.roster.delivery import pages
from permsmith.roster.delivery.mail import Mailing, Preview
from permsmith.roster.delivery.sent import State, may_read, replacement_doubts
from permsmith.roster.delivery.slips import Say, Slips, accepted
from permsmith.roster.model import SET_KINDS, Plan
from permsmith.roster.read import People
from permsmith.roster.read.shape import name_and_address
from permsmith.roster.rules import Rules
from permsmith.tables import File

_SECRECY_SECONDS = 3.0


def draw(
    people: People,
    rules: Rules | None = None,
    output: StrPath | None = None,
    *,
    force: bool = False,
    inputs: Inputs = (),
    accept: Accept = (),
    rng: Any = None,
    time_limit: float = TIME_LIMIT,
    say: Say = lambda *_: None,
) -> Draw:
    """Draw, and save in `output`, which replaces none of the `inputs`.

    Read the people with accept="all": their doubts are raised here, beside the others.
    """
    with _reserved(output, force, inputs, say):
        doubts = [] if output is None else replacement_doubts(output, None)
        say(*accepted([*people.warnings, *doubts], accept))
        result = api.draw(people, rules, rng=rng, time_limit=time_limit)
        return _concluded(result, output, force, time_limit, say)


def amend(
    source: File,
    output: StrPath,
    *,
    join: Iterable[str] = (),
    addresses: Iterable[tuple[str, str]] = (),
    people: File | None = None,
    reading: dict[str, Any] | None = None,
    force: bool = False,
    time_limit: float = TIME_LIMIT,
    say: Say = lambda *_: None,
    **changes: Any,
) -> Draw:
    """Amend a saved draw and save the result, which may take its place. Rivals take turns.

    A joiner may be written as "Name <address>". `reading` holds the arguments of
    `Draw.read_export` for `people`, and `changes` the other arguments of `Draw.amend`.
    """
    joiners = [name_and_address(tidy(text)) for text in join]
    with _reserved(output, force, [people if isinstance(people, str | Path) else "-"], say):
        before, export, doubts = api.load(source), None, list[Doubt]()
        if people is not None:
            export = before.read_export(people, **(reading or {}), accept="all")
            say(*export.notes)
            doubts += export.warnings
        result = before.amend(
            people=export,
            join=[name for name, _ in joiners],
            addresses=[*(joiner for joiner in joiners if joiner[1]), *addresses],
            doubts=doubts + replacement_doubts(output, before._record),
            time_limit=time_limit,
            **changes,
        )
        return _concluded(result, output, force, time_limit, say)


@contextlib.contextmanager
def _reserved(output: StrPath | None, force: bool, inputs: Inputs, say: Say) -> Iterator[None]:
    """Check the output early, and keep rivals from it."""
    if output is None:
        yield
        return
    name = os.fspath(output)
    if name in ("", "-") or name.lower().endswith((".csv", ".xlsx", ".xls", ".ods")):
        raise InvalidInput(
            f"{option('output', '-o')} {name}: a draw is saved as JSON, so give a name such as "
            "draw.json; 'roster show' prints it as CSV"
        )
    refuse_existing(output, force=force, inputs=() if _is_a_draw(output) else inputs)
    with locked(output, waiting=lambda: say(f"Waiting for another change to {name}.")):
        yield


def _concluded(result: Draw, output: StrPath | None, force: bool, seconds: float, say: Say) -> Draw:
    if names := listing(result.exposed(min(_SECRECY_SECONDS, seconds))):
        what = "receiver" if result._record.plan.each == 1 else "set of receivers"
        result._notes += (f"The rules leave {names} only one possible {what}, so it is no secret.",)
    if output is not None:
        with progress("saving", None, "files"):  # The last moment at which a front can cancel.
            result.save(output, force=force, accept="mailed")  # That doubt is settled already.
        result._notes += (f"Saved in {os.fspath(output)}.",)
    say(*result.notes)
    return result


def _is_a_draw(path: StrPath) -> bool:
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return b'"permsmith-draw"' in (start := file.read(400)) and store.looks_like_json(start)
    return False


def draws_in(directory: StrPath) -> list[Path]:
    """Return the saved draws in a directory, the latest first."""
    found = filter(_is_a_draw, filter(may_read, Path(directory).glob("*.json")))
    return sorted(found, key=lambda path: path.stat().st_mtime, reverse=True)


class Giver(NamedTuple):
    """Somebody who takes part, and whether a message has gone to their address."""

    name: str
    email: str
    state: State


class Status(NamedTuple):
    """All that can be said of a draw without giving a pair away."""

    givers: list[Giver]
    sitting_out: list[str]
    rules: list[str]  # Sentences.
    fairness: Fairness
    amendments: int
    outdated: int  # How many need a new message. Their names could reveal a pair.


def status(saved: Draw) -> Status:
    """Return the status of a draw, by the record of mail beside its file."""
    record, sent = saved._record, saved._sent()
    return Status(
        [Giver(person.name, person.email, sent.state(person)) for person in record.plan.people],
        [person.name for person in record.plan.sitting_out],
        list(_rules_in_words(record.plan)),
        record.fairness,
        record.lineage.amendments,
        sent.outdated(Slips(record)),
    )


def _rules_in_words(plan: Plan) -> Iterator[str]:
    """Pins and bans are only counted: they are pairs, or nearly tell them."""
    yield f"Everybody draws {plural(plan.each, 'team' if plan.teams else 'receiver')}."
    if plan.ring:
        yield "The pairs form a ring."
    if not plan.mutual:
        yield "No two people draw each other."
    for rule in plan.in_force:
        if rule.kind in SET_KINDS:
            name = f"{rule.column or rule.kind.title()} {rule.label}".strip()
            yield f"{name}: {listing(rule.people, 20)}."
    pairs = Counter((r.kind == "pin", r.source) for r in plan.in_force if r.kind not in SET_KINDS)
    for (is_pin, source), count in pairs.items():
        what = plural(count, "pinned pair" if is_pin else "forbidden pair")
        yield f"{what}, from {source}." if source else f"{what}."


def preview(saved: Draw, sender: str, subject: str | None = None, **options: Any) -> Preview:
    """Return what `Draw.mail` would send with these options for the slips, and its doubts."""
    return Mailing(Slips(saved._record, **options), sender, subject, saved._folder()).preview()


def slip_files(saved: Draw, accept: Accept = (), **options: Any) -> dict[str, bytes]:
    """Return, by name, the files that `Draw.write_slips` would write with these options."""
    slips = Slips(saved._record, **options)
    accepted(slips.doubts + saved._sent().undoing(), accept)
    return pages.slip_files(slips)
