"""`permsmith roster amend`."""

from argparse import Namespace

from permsmith import roster
from permsmith._core.errors import InvalidInput
from permsmith._core.spelling import tidy
from permsmith.cli import DONE
from permsmith.cli.roster.console import Warnings, file, print_rows
from permsmith.cli.roster.saving import output_held, secrecy_warnings
from permsmith.cli.summary import say
from permsmith.roster.outcomes import WARNING
from permsmith.roster.read.shape import name_and_address


def run(options: Namespace) -> int:
    """Amend a saved draw, and print whom to tell."""
    reading = _reading(options)
    joiners = [name_and_address(tidy(text)) for text in options.join]
    with output_held(options, options.people), Warnings(strict=options.strict) as warnings:
        before, export = roster.load(file(options.draw)), None
        if options.people is not None:
            columns = dict(options.column)
            export = before.read_export(file(options.people), columns=columns, **reading)
            say(*export.notes)
            warnings.add(export.warnings)
        draw = before.amend(
            people=export,
            leave=options.leave,
            join=[name for name, _ in joiners],
            addresses=_addresses([*joiners, *options.address]),
            into=options.into,
            lock=options.lock,
            rng=options.seed,
            time_limit=options.time_limit,
        )
        doubts = [note for note in draw.notes if note.startswith(WARNING)]
        warnings.add([note.removeprefix(WARNING) for note in doubts])
        warnings.add(secrecy_warnings(draw, options))
        draw.save(options.output, force=options.force)
        say(*(note for note in draw.notes if note not in doubts), f"Saved in {options.output}.")
    told = [(name, "changed") for name in draw.changed] + [(name, "joined") for name in draw.joined]
    print_rows([("tell", "why"), *told])
    return DONE


def _reading(options: Namespace) -> dict[str, str]:
    """Check that the flags ask for something, and return those that say how to read a list."""
    if not (options.leave or options.join or options.address or options.people):
        raise InvalidInput("there is nothing to amend; give --leave, --join, --address or --people")
    reading = {name: getattr(options, name) for name in ("name", "sheet", "encoding")}
    if options.people is None and (options.column or any(reading.values())):
        raise InvalidInput(
            "--name, --column, --sheet and --encoding describe a new list; give --people FILE"
        )
    return reading


def _addresses(given: list[tuple[str, str]]) -> dict[str, str]:
    addresses: dict[str, str] = {}
    for name, address in given:
        if address and addresses.setdefault(name, address) != address:
            raise InvalidInput(f"--address: {name} is given two addresses; give one")
    return addresses
