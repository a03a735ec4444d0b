"""The flags of the commands that deliver a draw."""

from permsmith.cli.parsing import Commands, Parser, add_command, add_force, add_repeatable

PASSWORD = "PERMSMITH_SMTP_PASSWORD"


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
    _add_choices(slips)

    mail = add_command(
        commands,
        "mail",
        "send each giver their slip through your own mail server, and show no pair",
        "permsmith roster mail draw.json --from ada@example.org --dry-run\n"
        "permsmith roster mail draw.json --from ada@example.org \\\n"
        "  --smtp smtp.example.org:587 --user ada@example.org",
    )
    mail.add_argument("draw", metavar="DRAW.json", help="a saved draw")
    mail.add_argument(
        "--from",
        dest="sender",
        metavar="ADDRESS",
        required=True,
        help="your address, or 'NAME <ADDRESS>'",
    )
    way = mail.add_mutually_exclusive_group()
    way.add_argument(
        "--smtp",
        metavar="HOST:PORT",
        help="send through this server; a second run sends only what is missing or has changed",
    )
    way.add_argument("--eml", metavar="DIR", help="write the messages as files, and send nothing")
    mail.add_argument(
        "--user", metavar="NAME", help=f"log in, with the password from {PASSWORD} or a prompt"
    )
    mail.add_argument("--subject", metavar="TEXT", help="the subject, which may hold {giver}")
    mail.add_argument(
        "--dry-run", action="store_true", help="check and say what would go out, and send nothing"
    )
    _add_choices(mail)


def _add_choices(parser: Parser) -> None:
    add_repeatable(
        parser, "--show", "COLUMN", "add this column of the receiver, such as an address"
    )
    parser.add_argument(
        "--message",
        metavar="FILE",
        help="your own text, with {giver} and {receiver}, in place of the English",
    )
    add_repeatable(parser, "--only", "NAME", "for this giver only, even if they were told before")
    parser.add_argument(
        "--changed",
        action="store_true",
        help="only for those whose slip the latest amendment made or changed",
    )
    add_force(parser)
