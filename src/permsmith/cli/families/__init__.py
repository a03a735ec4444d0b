"""`permsmith FAMILY OPERATION`."""

import argparse
import os
from collections.abc import Callable

import numpy as np

from permsmith._core.errors import Infeasible, InvalidInput, require_extra
from permsmith._core.files import refuse_existing, write_whole
from permsmith.cli import DONE, NO, complain
from permsmith.cli.families import text
from permsmith.cli.families.parameters import PARAMETERS, SIZED, build_parser, read_parameter
from permsmith.cli.families.text import Numbering
from permsmith.cli.parsing import conversation
from permsmith.engine.arrays import MAX_ENTRIES, brief
from permsmith.engine.long_numbers import gmp
from permsmith.families.arguments import Result
from permsmith.families.family import Family, count_up_to
from permsmith.families.registry import BY_COMMAND, Entry
from permsmith.families.violation import flaw_of


def main(words: list[str]) -> int:
    entry = BY_COMMAND[words[0]]
    parser = build_parser(entry)
    arguments = parser.parse(words[1:])
    flags = {name: getattr(arguments, name) for name in entry.parameters if name != "n"}
    for name, word in flags.items():
        if word is None:
            parser.error(f"--{name} is required, as in --{name} {PARAMETERS[name].example}")
    if arguments.output is not None and arguments.output != "-":
        refuse_existing(arguments.output, force=arguments.force, inputs=_inputs(arguments, flags))
    numbering = Numbering(0 if arguments.zero_based else 1, "values" not in entry.parameters)
    try:
        with conversation():
            parameters = [read_parameter(name, flags[name], arguments.accept) for name in flags]
        make = entry.load()
        if "n" not in entry.parameters:
            family = make(*parameters)
            return _run(entry, lambda _: family, arguments, numbering._replace(n=family.n))
        return _run(entry, lambda n: make(n, *parameters), arguments, numbering)
    except (InvalidInput, Infeasible) as error:
        raise numbering.reworded(error) from None
    except IndexError as error:
        raise InvalidInput(str(error)) from None


def _inputs(arguments: argparse.Namespace, flags: dict[str, str]) -> list[str | None]:
    """The files read that the output may not replace. One member may replace another."""
    files = [PARAMETERS[name].file(word) for name, word in flags.items()]
    if arguments.given:
        files.append(text.source(arguments.given))
    if arguments.command == "plot":
        files.append(text.source(arguments.entries))
    ranks = [getattr(arguments, name, None) for name in ("rank", "start", "stop")]
    return [*files, "-" if "-" in ranks else None]


def _run(
    entry: Entry,
    of_length: Callable[[int], Family],
    arguments: argparse.Namespace,
    numbering: Numbering,
) -> int:
    output = text.Output(arguments.output, arguments.force, numbering.shift)
    operation = arguments.command
    if operation in SIZED:
        _run_sized(of_length(getattr(arguments, "n", 0)), arguments, numbering, output)
        return DONE
    typed = numbering.read(
        arguments.entries, allow_open=operation == "complete", several=operation != "plot"
    )
    family = of_length(typed.rows.shape[1])
    if operation == "plot":
        return _plot(entry, family, typed.rows[0], output, numbering)
    if operation == "check":
        return _check(family, typed, entry.noun, numbering)
    results = []
    for line, row in enumerate(typed.rows, 1):
        try:
            results.append(_apply(family, operation, row))
        except (InvalidInput, Infeasible) as error:
            raise numbering.reworded(error, typed.place(line)) from None
    if operation == "rank":
        for rank in results:
            print(gmp.mpz(int(rank)))
    else:
        output.write_array(results[0] if len(results) == 1 else np.stack(results))
    return DONE


def _run_sized(
    family: Family, arguments: argparse.Namespace, numbering: Numbering, output: text.Output
) -> None:
    given = None
    if arguments.given:
        given = numbering.read(arguments.given, allow_open=True, several=False).rows[0]
    match arguments.command:
        case "count":
            print(gmp.mpz(family.count(given)))  # Python's own conversion stops at 4,300 digits.
        case "sample":
            replace, seed = not arguments.no_replace, arguments.seed
            output.write_array(
                family.sample(
                    arguments.size, given=given, rng=seed, replace=replace, dtype=np.int32
                )
            )
        case "unrank":
            output.write_array(family.unrank(text.read_rank(arguments.rank)))
        case "first" | "last":
            output.write_array(getattr(family, arguments.command)())
        case "list":
            _list(family, arguments, output)


def _list(family: Family, arguments: argparse.Namespace, output: text.Output) -> None:
    start = text.read_rank(arguments.start)
    stop = None if arguments.stop is None else text.read_rank(arguments.stop)
    batches = family.batches(start=start, stop=stop, dtype=np.int32)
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


def _apply(family: Family, operation: str, row: Result) -> Result:
    result: Result | None = getattr(family, operation)(row)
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


def _plot(
    entry: Entry, family: Family, row: Result, output: text.Output, numbering: Numbering
) -> int:
    """Write the picture. Values that break the rule are drawn too, so that is no failure."""
    path = str(output.path)
    file_format = os.path.splitext(path)[1][1:].lower()
    if file_format not in ("png", "svg"):
        raise InvalidInput(f"cannot draw {path}: the name must end in .png or .svg")
    require_extra("plot", "drawing a picture", "matplotlib")
    from permsmith import pictures

    limit = pictures.MAX_IN_CHART if entry.is_sequence else pictures.MAX_IN_RINGS
    if len(row) > limit:
        raise InvalidInput(
            f"n is {len(row):,}, too large for a legible picture; the limit is {limit:,}"
        )
    violation = family.violation(row)
    fault = f"not {entry.noun}: {numbering.reword(flaw_of(violation))}" if violation else ""
    caption = fault or f"{entry.noun} of {family.n:,}"
    figure = (pictures.chart if entry.is_sequence else pictures.rings)(
        (row + (numbering.shift - numbering.base)).tolist(),
        numbering.base,
        violation.positions if violation else (),
        caption[0].upper() + caption[1:],
    )
    with write_whole(path, force=output.force) as file:
        file.write(pictures.render(figure, file_format))
    return complain(f"drawn, but {fault}", DONE) if fault else DONE
