"""`permsmith roster draw`."""

from argparse import Namespace

from permsmith._core.errors import plural
from permsmith.cli import DONE
from permsmith.cli.roster.console import print_pairs, say
from permsmith.cli.roster.inputs import check_output, read_plan, secrecy_warning
from permsmith.roster.draws import Draw, draw_record

_FAIRNESS = {
    "uniform": "every valid draw was equally likely",
    "near-uniform": "a long random walk chose among the valid draws",
    "valid": "it obeys the rules, but some draws were more likely than others",
}


def run(options: Namespace) -> int:
    """Run the command."""
    check_output(options)
    plan = read_plan(options)
    record = draw_record(plan, options.seed, options.time_limit)
    summary = [
        f"Drew {plural(len(record.pairs), 'pair')} for {len(plan.people):,} people. "
        f"Fairness: {record.fairness} ({_FAIRNESS[record.fairness]})."
    ]
    if options.output is None:
        print_pairs(record.pairs)
    else:
        Draw(record).save(options.output, force=options.force)
        summary.append(f"Saved in {options.output}.")
    say([*summary, *secrecy_warning(record)])
    return DONE
