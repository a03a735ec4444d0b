"""`permsmith roster amend`."""

import contextlib
from argparse import Namespace
from dataclasses import replace

from permsmith._core.errors import InvalidInput, plural
from permsmith.cli import DONE
from permsmith.cli.roster.console import load, print_data, read, say
from permsmith.cli.roster.inputs import (
    check_output,
    people_of,
    secrecy_warning,
)
from permsmith.roster import planning, storage
from permsmith.roster.draws import Draw, amend_record
from permsmith.roster.limits import LARGEST_TABLE
from permsmith.roster.names import checked_name, listing, tidy
from permsmith.roster.plans import Person, Plan
from permsmith.roster.reading.people import Listed
from permsmith.roster.reading.plain_lists import name_and_address
from permsmith.roster.safe_csv import to_csv
from permsmith.roster.turnover import unchanged, with_changes


def run(options: Namespace) -> int:
    """Run the command."""
    if not (options.leave or options.join or options.people):
        raise InvalidInput("nothing to amend; give --leave NAME, --join NAME or --people FILE")
    if options.people is None and (options.name or options.sheet or options.encoding):
        raise InvalidInput("--name, --sheet and --encoding describe a new list; give --people FILE")
    check_output(options)
    before = load(options.draw)
    turnover = unchanged(before.plan)
    if options.people is not None:
        listed = _new_export(options, before.plan)
        notes = list(listed.notes)
        named = replace(before.plan, name_column=options.name or before.plan.name_column)
        turnover = planning.replanned(named, listed, notes)
        say(notes)
    joiners = [name_and_address(tidy(text)) for text in options.join]
    people = [Person(checked_name(name, "--join"), email) for name, email in joiners]
    turnover = with_changes(turnover, options.leave, people)
    record = amend_record(before, turnover, options.lock, options.seed, options.time_limit)
    Draw(record).save(options.output, force=options.force)
    plan, names = record.plan, turnover.names
    stayers = {names.get(name) for name in before.plan.names}
    joined = [person for person in plan.people if person.name not in stayers]
    left = [name for name in before.plan.names if names.get(name) not in plan.places]
    say(_amend_summary(record, left, joined, options.output) + secrecy_warning(record))
    rows = [[name, "changed"] for name in record.changed] + [[p.name, "joined"] for p in joined]
    print_data(to_csv([["tell", "why"], *rows]))
    return DONE


def _amend_summary(
    record: storage.Record, left: list[str], joined: list[Person], output: str
) -> list[str]:
    lines = [f"Left: {listing(left, 20)}."] if left else []
    if joined:
        lines.append(f"Joined: {listing([person.name for person in joined], 20)}.")
    if loners := [person.name for person in joined if not person.columns]:
        for column in record.plan.group_columns:
            lines.append(f"No {column} is known for {listing(loners)}; --people FILE can give one.")
    proof = (
        "the fewest that the rules allow"
        if record.fewest_proved
        else "but time or room ran out before a proof that no fewer would do; see --time-limit"
    )
    return [
        *lines,
        f"Changed {plural(len(record.changed), 'giver')}, {proof}.",
        f"Saved in {output}.",
    ]


def _new_export(options: Namespace, plan: Plan) -> Listed:
    """Take names from the column chosen for the first list, if the new one has it too."""
    content = read(options.people, LARGEST_TABLE)
    if options.name is None and plan.name_column is not None:
        with contextlib.suppress(InvalidInput):
            return people_of(options, content, plan.name_column, plan.group_columns)
    return people_of(options, content, options.name, plan.group_columns)
