"""`permsmith roster verify`."""

from argparse import Namespace
from itertools import islice

from permsmith._core.errors import plural
from permsmith.cli import DONE, NO
from permsmith.cli.roster.console import say
from permsmith.cli.roster.inputs import pairs_of, read_plan
from permsmith.roster.checker import faults
from permsmith.roster.plans import directory, rules_of

_MOST_FAULTS = 1000


def run(options: Namespace) -> int:
    """Run the command."""
    plan, written = read_plan(options), pairs_of(options.pairs, options.encoding)
    say(written.notes)
    find = directory(plan.people + plan.sitting_out).find
    pairs = [
        (find(giver, place), find(receiver, place)) for giver, receiver, place in written.pairs
    ]
    idle = dict.fromkeys(name for pair in pairs for name in pair if name not in plan.places)
    found = [f"{name} sits out, but is in a pair" for name in idle]
    if not found:
        found += islice(faults(plan.names, rules_of(plan.question), pairs), _MOST_FAULTS + 1)
    if not found:
        say([f"Valid: {plural(len(pairs), 'pair')} obey every rule."])
        return DONE
    if len(found) > _MOST_FAULTS:
        found[_MOST_FAULTS:] = ["and more"]
    say(["Not valid:", *(f"  {line}" for line in found)])
    return NO
