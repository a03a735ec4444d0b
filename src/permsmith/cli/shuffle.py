"""`permsmith shuffle`: its flags, and where its results go."""

import argparse
import os
import re
import sys
from typing import Any

from permsmith._core.errors import InvalidInput, listing
from permsmith._core.files import refuse_existing, write_all, write_whole
from permsmith.cli import DONE, NO
from permsmith.cli.parsing import ACCEPT, FORCE, Parser, add_flags, conversation, say
from permsmith.rules import FLAGS
from permsmith.shuffling.design import Request
from permsmith.shuffling.job import Job
from permsmith.tables import MAX_BYTES, read_file

_DESCRIPTION = """\
Put the rows of a table in a random order that obeys rules.

A COLUMN is a heading in any letter case, or a number from 1. The values in it are called labels.
A+B stands for the combinations of two columns. An empty cell has no label, and no rule applies
to it. Row 1 is the first below the header, and -1 the last. You can give each rule many times."""
_EXAMPLE = """\
permsmith shuffle trials.csv --max-run 2 colour --min-gap 5 word --seed P017
permsmith shuffle trials.xlsx --keep phase=practice --counterbalance task --lists 24 -o lists
permsmith shuffle answers.txt --no-header --keep -1"""


_CYCLIC = listing([flag.name for flag in FLAGS.values() if flag.takes("cyclic")])
_RULES = {
    "--keep ROWS ...": "these rows stay in their places: one row, FIRST..LAST or COLUMN=VALUE",
    "--cyclic": f"the first row follows the last, for {_CYCLIC}",
    "--repeat K": "use each row K times",
    "--counterbalance COLUMN": "keep each label's rows together, and balance the order of the "
    "labels over --lists",
}
_HEADER = {"--header": "whether the table has a header, which stays on top; a plain list has none"}
_READING = {
    "--sheet SHEET": "the sheet of a workbook",
    "--encoding ENCODING": "the encoding of a text file (default: detected)",
}
_RESULT = {
    "-o,--output PATH": "the file to write, as text or as .xlsx; with --lists, a directory "
    "(default: standard output)",
    "--xlsx": "write workbooks, also with --lists",
    "--seed TEXT": "any text, such as a participant's ID; the same text gives the same order",
    "--exact": "end with status 3 if the order cannot be drawn exactly uniformly",
}
_INSTEAD = {
    "--lists K": "write K different orders, as 1.csv, 2.csv, ... in the directory -o",
    "--count": "print how many different tables obey the rules",
    "--check": "shuffle nothing; end with status 1 if the file's own order breaks a rule",
}


class _AddRule(argparse.Action):
    def __call__(self, _: Any, options: Any, words: Any, flag: str | None = None) -> None:
        options.rules = [*options.rules, [flag, *words]]


def build_parser() -> Parser:
    """Return the parser for the words after `shuffle`."""
    parser = Parser("permsmith shuffle", _DESCRIPTION, _EXAMPLE)
    kinds = "a CSV file, a plain list, or an xlsx, xls or ods workbook (default: standard input)"
    parser.add_argument("file", metavar="FILE", nargs="?", default="-", help=kinds)

    rules = parser.add_argument_group("rules")
    for flag in FLAGS.values():
        words: dict[str, Any] = {"nargs": len(flag.words), "metavar": flag.words}
        only = flag.takes("only") and "COLUMN" in flag.words
        meaning = flag.help + "; write COLUMN=VALUE for one label only" * only
        rules.add_argument(flag.name, action=_AddRule, dest="rules", help=meaning, **words)
    add_flags(rules, _RULES)
    reading = parser.add_argument_group("reading the file")
    add_flags(reading, _HEADER, action=argparse.BooleanOptionalAction)
    add_flags(reading, _READING)
    add_flags(result := parser.add_argument_group("the result"), _RESULT)
    add_flags(result.add_mutually_exclusive_group(), _INSTEAD)
    add_flags(parser, ACCEPT | FORCE)
    parser.set_defaults(rules=[], repeat=1)
    return parser


@conversation()
def main(words: list[str]) -> int:
    """Run the command."""
    options = build_parser().parse(words[1:])
    request = _request(options)
    file = sys.stdin.buffer if options.file == "-" else options.file
    job = Job(*read_file(file, MAX_BYTES), request)
    say(*job.notes)
    if options.check:
        faults = [f"  {fault}" for fault in job.check()]
        say("Not valid:" if faults else "Valid: the order obeys every rule.", *faults)
        return NO if faults else DONE
    if options.count:
        print(job.count())
    else:
        _draw(job, options)
    return DONE


def _request(options: argparse.Namespace) -> Request:
    if options.output is not None and (options.count or options.check):
        raise InvalidInput("--count and --check write no file; leave out -o")
    options.output = None if options.output == "-" else options.output
    suffix = os.path.splitext(options.output or "")[1].lower()
    if options.lists and (options.output is None or suffix in (".csv", ".xlsx")):
        raise InvalidInput("--lists writes a file for each list; give a directory with -o")
    is_misnamed = options.xlsx and options.output and suffix != ".xlsx"
    if not options.lists and (is_misnamed or suffix in (".xls", ".ods", ".xlsm", ".xlsb")):
        raise InvalidInput(f"-o {options.output}: a workbook can be written only as .xlsx")
    if options.xlsx and options.output is None and sys.stdout.isatty():
        raise InvalidInput("a terminal cannot show a workbook; give -o FILE.xlsx")
    return Request(*(getattr(options, name) for name in Request._fields))._replace(
        xlsx=options.xlsx or suffix == ".xlsx",
        repeat=1 if options.check else options.repeat,  # A finished list has its repeats.
    )


def _draw(job: Job, options: argparse.Namespace) -> None:
    """Refuse, before any slow work, what could not be written afterwards."""
    path, names, request = options.output, job.names(), job.request
    # A text file comes back whole, so its own shuffle may replace it. A workbook does not.
    is_whole = job.items.table.text and not (request.xlsx or options.lists or options.file == "-")
    guards = {"force": options.force, "inputs": [] if is_whole else [options.file]}
    for target in [os.path.join(path, name) for name in names] if options.lists else [path]:
        if target is not None:
            refuse_existing(target, **guards)
    if options.lists and os.path.isdir(path):
        _refuse_older_lists(path, names)
    lists = job.draw()
    files = job.files(lists.orders)
    if options.lists:
        write_all(path, files, **guards)
        path = f"{path}, as {' to '.join(dict.fromkeys((names[0], names[-1])))}"
    elif path is not None:
        with write_whole(path, **guards) as file:
            file.write(files[names[0]])
    say(*lists.summary, *[f"Saved in {path}."] * (path is not None))
    if path is None:
        sys.stdout.buffer.write(files[names[0]])
        sys.stdout.flush()


def _refuse_older_lists(directory: str, names: list[str]) -> None:
    suffix = re.escape(os.path.splitext(names[0])[1])
    found = [name for name in os.listdir(directory) if re.fullmatch(rf"[0-9]+{suffix}", name)]
    series = {name for name in found if int(name.partition(".")[0]) <= len(found)}
    if older := sorted(series.difference(names)):
        raise InvalidInput(
            f"{directory} holds older lists, which would be mixed with the new ones: "
            f"{listing(older, 3)}. Remove them, or choose another directory"
        )
