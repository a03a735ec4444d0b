"""The flags of the commands that deliver a draw."""

from permsmith.cli.parsing import Commands, add_command, add_force


def add_delivery_commands(commands: Commands) -> None:
    """Add the commands. Each is run by the module of its name."""
    slips = add_command(
        commands,
        "slips",
        "write a private page for each giver, a sheet to print and cut, and a mail-merge CSV",
        "permsmith roster slips draw.json slips",
    )
    slips.add_argument("draw", metavar="DRAW.json", help="a saved draw")
    slips.add_argument("directory", metavar="DIR", help="where to write; made if need be")
    add_force(slips)
