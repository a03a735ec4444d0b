"""`permsmith roster`: its flags. The commands load NumPy, so they are imported only to run."""

from argparse import ArgumentTypeError

from permsmith._core.errors import quoted
from permsmith.cli.parsing import (
    Commands,
    Parser,
    add_command,
    add_force,
    add_repeatable,
    add_seed,
    seconds,
    whole_number,
)
from permsmith.cli.summary import add_accept

PASSWORD = "PERMSMITH_SMTP_PASSWORD"
_PEOPLE = "a CSV file, an xlsx, xls or ods workbook, or a plain list of names"


def build_parser() -> Parser:
    """Return the parser for the words after `roster`."""
    parser = Parser(
        "permsmith roster",
        "Draw who gives to whom in a gift exchange, or who reviews whom in a peer review.",
        "permsmith roster draw people.csv -o draw.json\npermsmith roster slips draw.json slips",
    )
    commands = parser.add_commands()

    draw = add_command(
        commands,
        "draw",
        "draw who gives to whom, and print the pairs as CSV or save them",
        "permsmith roster draw people.csv --no-mutual -o draw.json",
    )
    draw.add_argument("people", metavar="PEOPLE", nargs="?", default="-", help=_PEOPLE)
    draw.add_argument(
        "-o", "--output", metavar="DRAW.json", help="save the draw in this file, and print no pair"
    )
    _add_solving(draw)
    _add_rules(draw)
    _add_reading(draw)

    show = add_command(
        commands,
        "show",
        "print the pairs of a saved draw as CSV: all, or those of one person or team",
        "permsmith roster show draw.json 'Ada Okafor'",
    )
    show.add_argument("draw", metavar="DRAW.json", nargs="?", default="-", help="a saved draw")
    show.add_argument(
        "giver",
        metavar="NAME",
        nargs="?",
        help="show only this person's receivers, or who reviews this team",
    )

    status = add_command(
        commands,
        "status",
        "print the people and rules of a saved draw, and who has been mailed, but no pair",
        "permsmith roster status draw.json",
    )
    status.add_argument("draw", metavar="DRAW.json", nargs="?", default="-", help="a saved draw")

    amend = add_command(
        commands,
        "amend",
        "let people leave or join, or correct an address, and change as few pairs as possible",
        "permsmith roster amend draw.json --leave 'Fay Tanaka' --join 'Gus Adler' -o new.json",
    )
    amend.add_argument("draw", metavar="DRAW.json", nargs="?", default="-", help="a saved draw")
    amend.add_argument(
        "-o", "--output", metavar="NEW.json", required=True, help="the file for the amended draw"
    )
    add_repeatable(amend, "--leave", "NAME", "somebody who leaves")
    add_repeatable(amend, "--join", "NAME", "somebody who joins, as NAME or 'NAME <E-MAIL>'")
    amend.add_argument(
        "--address",
        action="append",
        default=[],
        type=_name_and_address,
        metavar="NAME=ADDRESS",
        help="add or correct somebody's e-mail address (repeatable)",
    )
    add_repeatable(amend, "--lock", "NAME", "somebody who must keep the receivers that they have")
    add_repeatable(
        amend,
        "--into",
        "NAME",
        "the household or other group, team or pool for those who join: its name, a member, or "
        "COLUMN=VALUE for a new one",
    )
    amend.add_argument(
        "--people",
        metavar="FILE",
        help="a new version of the whole list: whoever is missing leaves, and whoever is new joins",
    )
    _add_solving(amend)
    _add_reading(amend)

    _add_delivery_commands(commands)

    verify = add_command(
        commands,
        "verify",
        "check that pairs made in another way obey the rules",
        "permsmith roster verify people.csv pairs.csv --no-mutual",
    )
    verify.add_argument("people", metavar="PEOPLE", help=_PEOPLE)
    verify.add_argument(
        "pairs",
        metavar="PAIRS.csv",
        nargs="?",
        default="-",
        help="a table with a giver and a receiver in each row",
    )
    _add_rules(verify)
    _add_reading(verify)
    return parser


def main(words: list[str]) -> int:
    """Run one roster command."""
    options = build_parser().parse(words[1:])
    from permsmith.cli.roster.commands import run

    return run(options)


def _add_delivery_commands(commands: Commands) -> None:
    slips = add_command(
        commands,
        "slips",
        "write each giver's slip, a page that names their receivers, and a sheet to print",
        "permsmith roster slips draw.json slips",
    )
    slips.add_argument("draw", metavar="DRAW.json", help="a saved draw")
    slips.add_argument(
        "directory", metavar="DIR", help="where to write; it is made if it does not exist"
    )
    _add_choices(slips)

    mail = add_command(
        commands,
        "mail",
        "tell each giver their receivers by e-mail, through your own server; prints no pair",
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
    way.add_argument(
        "--eml",
        metavar="DIR",
        help="write the messages as .eml files for your mail program, and send nothing",
    )
    mail.add_argument(
        "--user",
        metavar="NAME",
        help=f"log in as NAME; the password is asked for, unless {PASSWORD} is set",
    )
    mail.add_argument("--subject", metavar="TEXT", help="the subject, which may hold {giver}")
    mail.add_argument(
        "--dry-run", action="store_true", help="check and say what would be sent, but send nothing"
    )
    _add_choices(mail)


def _add_choices(parser: Parser) -> None:
    add_repeatable(
        parser,
        "--show",
        "COLUMN",
        "also show the receiver's cell in this column, such as a postal address",
    )
    parser.add_argument(
        "--message",
        metavar="FILE",
        help="a text file with your own text for the slips; {giver} and {receiver} are filled in",
    )
    add_repeatable(parser, "--only", "NAME", "only for this giver, even if they were told before")
    parser.add_argument(
        "--except",
        dest="except_",
        action="append",
        default=[],
        metavar="NAME",
        help="not for this giver, such as one who has no address (repeatable)",
    )
    parser.add_argument(
        "--changed",
        action="store_true",
        help="only for those whose slip the latest amendment made or changed",
    )
    add_force(parser)
    add_accept(parser)


def _add_solving(parser: Parser) -> None:
    add_seed(parser)
    parser.add_argument(
        "--time-limit",
        type=seconds,
        default=60.0,
        metavar="SECONDS",
        help="how long a hard search may take (default: 60)",
    )
    add_force(parser)


def _add_rules(parser: Parser) -> None:
    add_repeatable(
        parser,
        "--group",
        "COLUMN",
        "nobody gives to somebody with the same value in this column; "
        "by default, a column headed Household, Family, Group or Team",
    )
    parser.add_argument("--no-groups", action="store_true", help="use no column as a group")
    add_repeatable(parser, "--pin", "A B", "A gives to B")
    add_repeatable(parser, "--never", "A B", "A does not give to B")
    add_repeatable(parser, "--apart", "A B", "A does not give to B, and B does not give to A")
    add_repeatable(
        parser,
        "--avoid",
        "FILE",
        "repeat no pair of this earlier draw or table of pairs; give the oldest file first",
    )
    add_repeatable(
        parser,
        "--apart-file",
        "FILE",
        "the two people of each pair in this file do not give to each other",
    )
    parser.add_argument(
        "--review",
        metavar="COLUMN",
        help="peer review of teams: everybody reviews teams of this column, never their own. For "
        "reviews between people, use only --each",
    )
    parser.add_argument(
        "--within",
        metavar="COLUMN",
        help="everybody draws only among those with the same value in this column",
    )
    parser.add_argument(
        "--ring", action="store_true", help="the pairs form one circle through everybody"
    )
    parser.add_argument("--no-mutual", action="store_true", help="no two people give to each other")
    parser.add_argument(
        "--each",
        type=whole_number(1),
        default=1,
        metavar="K",
        help="everybody gives to K people and receives from K, or reviews K people or teams "
        "(default: 1)",
    )


def _add_reading(parser: Parser) -> None:
    parser.add_argument(
        "--name",
        metavar="COLUMN",
        help="the column of names, by heading or number; FIRST+LAST joins two",
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        type=_column_role,
        metavar="HEADING=ROLE",
        help="say what a column holds, by heading or number: name, email, id, group, apart, "
        "not-to, gives-to, wishes or ignore (repeatable)",
    )
    add_repeatable(
        parser,
        "--sit-out",
        "NAME",
        "somebody on the list who takes no part, or COLUMN=VALUE for all who have that cell",
    )
    parser.add_argument("--sheet", metavar="SHEET", help="the workbook's sheet of people")
    parser.add_argument(
        "--encoding", metavar="ENCODING", help="the text files' encoding (default: detected)"
    )
    add_accept(parser)


def _name_and_address(text: str) -> tuple[str, str]:
    name, _, address = (part.strip() for part in text.partition("="))
    if not (name and address):
        example = "'Hal Berg=hal@example.org'"
        raise ArgumentTypeError(f"{quoted(text)} is not NAME=ADDRESS, such as {example}")
    return name, address


def _column_role(text: str) -> tuple[str, str]:
    heading, _, role = text.rpartition("=")
    if not heading.strip():
        raise ArgumentTypeError(f"{quoted(text)} is not HEADING=ROLE, such as 'Spouse=apart'")
    return heading.strip(), role
