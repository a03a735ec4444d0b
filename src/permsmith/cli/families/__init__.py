"""`permsmith FAMILY OPERATION`."""

import argparse
from collections.abc import Callable

import permsmith
from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.files import refuse_existing
from permsmith.cli import DONE, NO, complain
from permsmith.cli.families import text
from permsmith.cli.families.text import Numbering
from permsmith.cli.parsing import Parser, add_command, add_force, add_seed, whole_number
from permsmith.families.arguments import MAX_ENTRIES, Array, brief
from permsmith.families.family import Family, count_up_to
from permsmith.families.registry import BY_COMMAND
from permsmith.families.violation import flaw_of

_SIZED = {
    "count": ("print how many members there are", "6 --given 4 1 _ _ _ _"),
    "list": ("print the members in order", "4"),
    "sample": ("draw members exactly uniformly", "10 --size 3 --seed 1"),
    "first": ("print the first member", "5"),
    "last": ("print the last member", "5"),
    "unrank": ("print the member of a rank, counted from 0", "6 100"),
}
_VALUED = {
    "check": "say whether the values are a member, and if not, why",
    "complete": "fill the open positions with the smallest values that give a member",
    "repair": "print the member that shares the longest prefix with the values",
    "next": "print the next member",
    "previous": "print the previous member",
    "rank": "print a member's place in the order, from 0",
    "plot": "draw the values, and mark what breaks the rule",
}


def build_parser(name: str) -> Parser:
    noun, member = BY_COMMAND[name].noun, BY_COMMAND[name].example
    prog = f"permsmith {name}"
    parser = Parser(
        prog,
        f"Operations on the set of all {name.replace('-', ' ')} of 1..n.",
        f"{prog} sample 10 --seed 1\n{prog} check {member}",
    )
    parser.set_defaults(name=name, noun=noun, output=None, force=False)
    _add_numbering(parser, default=False)
    commands = parser.add_commands("OPERATION")
    operations = {}
    for operation, (summary, example) in _SIZED.items():
        command = add_command(commands, operation, summary, f"{prog} {operation} {example}")
        command.add_argument("n", type=whole_number(0), metavar="N", help="the length of a member")
        operations[operation] = command
    examples = {"complete": "4 1 _ _ _ _", "repair": "2 2 3 1", "plot": f"{member} -o picture.png"}
    for operation, summary in _VALUED.items():
        example = f"{prog} {operation} {examples.get(operation, member)}"
        operations[operation] = add_command(commands, operation, summary, example)
        operations[operation].add_argument(
            "values", nargs="*", metavar="VALUE", help="the entries (default: standard input)"
        )
    _add_options(operations)
    return parser


def _add_numbering(parser: Parser, default: object) -> None:
    parser.add_argument(
        "--zero-based", action="store_true", default=default, help="count from 0 rather than 1"
    )


def _add_options(operations: dict[str, Parser]) -> None:
    for command in operations["count"], operations["sample"]:
        command.add_argument(
            "--given",
            nargs="+",
            metavar="VALUE",
            help="N entries to agree with, _ or ? where open (- reads standard input)",
        )
    operations["unrank"].add_argument("rank", metavar="RANK", help="- reads standard input")
    operations["list"].add_argument("--start", default="0", metavar="RANK", help="begin here")
    operations["list"].add_argument("--stop", metavar="RANK", help="end just before here")
    operations["sample"].add_argument(
        "--size", type=whole_number(0), metavar="K", help="how many to draw (default: one)"
    )
    add_seed(operations["sample"])
    for operation, command in operations.items():
        _add_numbering(command, default=argparse.SUPPRESS)
        if operation not in ("count", "check", "rank"):
            is_plot = operation == "plot"
            kinds = "a .png or .svg picture" if is_plot else "an array if FILE ends .npy, else text"
            command.add_argument(
                "-o", "--output", required=is_plot, metavar="FILE", help=f"write {kinds}"
            )
            add_force(command)


def main(words: list[str]) -> int:
    arguments = build_parser(words[0]).parse(words[1:])
    numbering = Numbering(0 if arguments.zero_based else 1)
    make_family = getattr(permsmith, BY_COMMAND[words[0]].name)
    if arguments.output is not None and arguments.output != "-":
        refuse_existing(arguments.output, force=arguments.force)
    try:
        if arguments.command in _SIZED:
            _run_sized(make_family(arguments.n), arguments, numbering)
            return DONE
        return _run_valued(make_family, arguments, numbering)
    except (InvalidInput, Infeasible) as error:
        raise numbering.reworded(error) from None
    except IndexError as error:
        raise InvalidInput(str(error)) from None


def _run_sized(family: Family, arguments: argparse.Namespace, numbering: Numbering) -> None:
    output = text.Output(arguments.output, arguments.force, numbering.base)
    given = None
    if getattr(arguments, "given", None):
        given = numbering.read(arguments.given, allow_open=True, several=False).rows[0]
    match arguments.command:
        case "count":
            text.print_big(family.count(given))
        case "sample":
            output.write_array(family.sample(arguments.size, given=given, rng=arguments.seed))
        case "unrank":
            output.write_array(family.unrank(text.read_rank(arguments.rank)))
        case "first" | "last":
            output.write_array(getattr(family, arguments.command)())
        case "list":
            _list(family, arguments, output)


def _list(family: Family, arguments: argparse.Namespace, output: text.Output) -> None:
    start = text.read_rank(arguments.start)
    stop = None if arguments.stop is None else text.read_rank(arguments.stop)
    batches = family.batches(start=start, stop=stop)
    rows = None
    if output.is_file:
        too_many = start + MAX_ENTRIES + 1
        rows = max(
            0, count_up_to(family, too_many if stop is None else min(stop, too_many)) - start
        )
        if rows * family.n > MAX_ENTRIES:
            raise InvalidInput(
                f"a file holds at most {brief(MAX_ENTRIES)} entries; "
                "choose fewer members with --start and --stop"
            )
    output.write_batches(batches, (rows or 0, family.n))


def _run_valued(
    make_family: Callable[[int], Family], arguments: argparse.Namespace, numbering: Numbering
) -> int:
    operation = arguments.command
    typed = numbering.read(
        arguments.values, allow_open=operation == "complete", several=operation != "plot"
    )
    rows = typed.rows
    family = make_family(rows.shape[1])
    if operation == "plot":
        from permsmith.cli.families.plot import plot

        return plot(family, rows[0], arguments, numbering)
    if operation == "check":
        return _check(family, typed, arguments.noun, numbering)
    results = []
    for line, row in enumerate(rows, 1):
        try:
            results.append(_apply(family, operation, row))
        except (InvalidInput, Infeasible) as error:
            raise numbering.reworded(error, typed.place(line)) from None
    if operation == "rank":
        for rank in results:
            text.print_big(int(rank))
    else:
        output = text.Output(arguments.output, arguments.force, numbering.base)
        output.write_array(text.stacked(results))
    return DONE


def _apply(family: Family, operation: str, row: text.Entries) -> Array:
    result: Array | None = getattr(family, operation)(row)
    if result is None:
        end = "last" if operation == "next" else "first"
        raise Infeasible(f"there is no {operation} member: this is the {end}")
    return result


def _check(family: Family, typed: text.Typed, noun: str, numbering: Numbering) -> int:
    rows, status = typed.rows, DONE
    for line, row in enumerate(rows, 1):
        if violation := family.violation(row):
            reason = numbering.reword(flaw_of(violation))
            status = complain(f"{typed.place(line)}not {noun}: {reason}", NO)
    if status == DONE:
        complain(
            f"yes, {noun}" if len(rows) == 1 else f"yes, each of {len(rows):,} is {noun}", DONE
        )
    return status
