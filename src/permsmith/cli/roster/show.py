"""`permsmith roster show`."""

from argparse import Namespace

from permsmith._core.errors import InvalidInput
from permsmith.cli import DONE
from permsmith.cli.roster.console import load, print_pairs
from permsmith.roster.plans import directory


def run(options: Namespace) -> int:
    """Run the command."""
    record = load(options.draw)
    pairs = record.pairs
    if options.giver is not None:
        plan = record.plan
        giver = directory(plan.people + plan.sitting_out).find(options.giver, "NAME")
        if giver not in plan.places:
            raise InvalidInput(f"{giver} sits this draw out; name somebody who takes part")
        pairs = tuple(pair for pair in pairs if pair[0] == giver)
    print_pairs(pairs)
    return DONE
