"""`permsmith roster show`."""

from argparse import Namespace

from permsmith import roster
from permsmith.cli import DONE
from permsmith.cli.roster.console import file, print_rows


def run(options: Namespace) -> int:
    """Print a saved draw."""
    draw = roster.load(file(options.draw))
    pairs = draw.pairs if options.giver is None else draw.pairs_of(options.giver)
    print_rows([("giver", "receiver"), *pairs])
    return DONE
