"""`permsmith roster`: its flags. The commands load NumPy, so they are imported only to run."""

from permsmith.cli import PASSWORD, parsing
from permsmith.cli.parsing import ACCEPT, FORCE, SEED, add_flags

_PEOPLE = "a CSV file, an xlsx, xls or ods workbook, or a plain list of names"
_COMMANDS = {
    "draw": (
        "draw who gives to whom, and print the pairs as CSV or save them",
        "people.csv --no-mutual -o draw.json",
    ),
    "show": (
        "print the pairs of a saved draw as CSV: all, or those of one person or team",
        "draw.json 'Ada Okafor'",
    ),
    "status": ("print a draw's people and rules and who has been mailed, but no pair", "draw.json"),
    "amend": (
        "let people leave or join, or correct an address, and change as few pairs as possible",
        "draw.json --leave 'Fay Tanaka' --join 'Gus Adler' -o new.json",
    ),
    "slips": ("write a page for each giver, and a sheet to print", "draw.json slips"),
    "mail": (
        "tell each giver their receivers by e-mail, through your own server; prints no pair",
        "draw.json --from ada@example.org --smtp smtp.example.org:587 --user ada",
    ),
    "verify": ("check that pairs made in another way obey the rules", "people.csv pairs.csv"),
}

_EACH = {
    "--each K": "everybody gives and receives K times, or reviews K people or teams (default: 1)"
}
_TIME_LIMIT = {"--time-limit SECONDS": "how long a hard search may take (default: 60)"}
_RULES = {
    "--group COLUMN ...": "nobody gives to somebody with the same value in this column; by "
    "default, a column headed Household, Family, Group or Team",
    "--no-groups": "use no column as a group",
    "--pin A B ...": "A gives to B",
    "--never A B ...": "A does not give to B",
    "--apart A B ...": "A does not give to B, and B does not give to A",
    "--avoid FILE ...": "repeat no pair of this earlier draw or table of pairs; the oldest first",
    "--apart-file FILE ...": "the two people of each pair in this file do not give to each other",
    "--review COLUMN": "peer review of teams: everybody reviews teams of this column, never their "
    "own. For reviews between people, use only --each",
    "--within COLUMN": "everybody draws only among those with the same value in this column",
    "--ring": "the pairs form one circle through everybody",
    "--no-mutual": "no two people give to each other",
}
_READING = {
    "--name COLUMN": "the column of names, by heading or number; FIRST+LAST joins two",
    "--column HEADING=ROLE ...": "say what a column holds, by heading or number: name, email, id, "
    "group, apart, not-to, gives-to, wishes or ignore",
    "--sit-out NAME ...": "somebody who takes no part, or COLUMN=VALUE for all who have that cell",
    "--sheet SHEET": "the workbook's sheet of people",
    "--encoding ENCODING": "the text files' encoding (default: detected)",
}
_CHANGES = {
    "--leave NAME ...": "somebody who leaves",
    "--join NAME ...": "somebody who joins, as NAME or 'NAME <E-MAIL>'",
    "--address NAME=ADDRESS ...": "add or correct somebody's e-mail address",
    "--lock NAME ...": "somebody who must keep the receivers that they have",
    "--into NAME ...": "the household or other group, team or pool for those who join: its name, "
    "a member, or COLUMN=VALUE for a new one",
    "--people FILE": "a new version of the whole list: whoever is missing leaves, and whoever is "
    "new joins",
}
_SENDING = {
    "--smtp HOST:PORT": "send through this server; a second run sends only what is missing or new",
    "--eml DIR": "write the messages as .eml files for your mail program, and send nothing",
    "--user NAME": f"log in as NAME; the password is asked for, unless {PASSWORD} is set",
    "--subject TEXT": "the subject, which may hold {giver}",
    "--dry-run": "check and say what would be sent, but send nothing",
}
_SLIPS = {
    "--show COLUMN ...": "also show the receiver's cell in this column, such as a postal address",
    "--message FILE": "a file with your own text; {giver} and {receiver} are filled in",
    "--only NAME ...": "only for this giver, even if they were told before",
    "--except NAME ...": "not for this giver, such as one who has no address",
    "--changed": "only for those whose slip the latest amendment made or changed",
}


def main(words: list[str]) -> int:
    """Run one roster command."""
    options = build_parser().parse(words[1:])
    from permsmith.cli.roster.commands import run

    return run(options)


def build_parser() -> parsing.Parser:
    """Return the parser for the words after `roster`."""
    parser = parsing.Parser(
        "permsmith roster",
        "Draw who gives to whom in a gift exchange, or who reviews whom in a peer review.",
        "permsmith roster draw people.csv -o draw.json\npermsmith roster slips draw.json slips",
    )
    commands = parser.add_commands()
    draw, show, status, amend, slips, mail, verify = (
        parsing.add_command(commands, name, summary, f"permsmith roster {name} {example}")
        for name, (summary, example) in _COMMANDS.items()
    )
    for command in show, status, amend:
        command.add_argument(
            "draw", metavar="DRAW.json", nargs="?", default="-", help="a saved draw"
        )
    for command in slips, mail:
        command.add_argument("draw", metavar="DRAW.json", help="a saved draw")
    draw.add_argument("people", metavar="PEOPLE", nargs="?", default="-", help=_PEOPLE)
    draw.add_argument("-o", "--output", metavar="DRAW.json", help="save it here, and print no pair")
    show.add_argument("giver", metavar="NAME", nargs="?", help="only this person or team")
    amend.add_argument("-o", "--output", metavar="NEW.json", required=True, help="save it here")
    slips.add_argument("directory", metavar="DIR", help="where to write; it is made if need be")
    sender = "your address, or 'NAME <ADDRESS>'"
    mail.add_argument("--from", dest="sender", metavar="ADDRESS", required=True, help=sender)
    verify.add_argument("people", metavar="PEOPLE", help=_PEOPLE)
    pairs = "a table with a giver and a receiver in each row"
    verify.add_argument("pairs", metavar="PAIRS.csv", nargs="?", default="-", help=pairs)
    for command in draw, verify:
        add_flags(command, _EACH, default=1)
        add_flags(command, _RULES | _READING | ACCEPT)
    add_flags(amend, _CHANGES | _READING | ACCEPT)
    add_flags(slips, _SLIPS | ACCEPT | FORCE)
    add_flags(mail, _SENDING | _SLIPS | ACCEPT | FORCE)
    for command in draw, amend:
        add_flags(command, SEED | _TIME_LIMIT | FORCE)
        command.set_defaults(time_limit=60.0)
    return parser
