"""The operations and flags of a family's command, and the files that its parameters name."""

import argparse
import csv
import itertools
import os
import re
import tokenize
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import MAX_N
from permsmith._core.doubts import Accept, Doubt, settle
from permsmith._core.errors import InvalidInput, plural, quoted
from permsmith.cli.families.text import Numbering, named_file, read_lines
from permsmith.cli.parsing import ACCEPT, FORCE, SEED, Parser, add_command, add_flags, whole_number
from permsmith.families.registry import Entry
from permsmith.families.restricted import MAX_SIZE, require_size

SIZED = {
    "count": "print how many members there are",
    "list": "print the members in order",
    "sample": "draw members at random, each with the same chance",
    "first": "print the first member",
    "last": "print the last member",
    "unrank": "print the member that has RANK members before it",
}
_VALUED = {
    "check": "say whether the values are a member, and if not, why",
    "complete": "replace each _ with the smallest value that leads to a member",
    "repair": "keep as many of the first values as possible, and correct the rest",
    "next": "print the next member",
    "previous": "print the previous member",
    "rank": "print how many members come before this one",
    "plot": "make a picture of the values, and mark what breaks the rule",
}
_GIVEN = {
    "--given VALUE": "keep some entries fixed. Give one value for each position, and _ or ? for an "
    "open position, where any value will do. @FILE reads them from a file, and - from "
    "standard input"
}
_OUTPUT = {"-o,--output FILE": "write text, or an array if FILE ends in .npy"}
_PICTURE = {"-o,--output FILE": "write a .png or .svg picture"}
_MAX_ARRAY_BYTES = 10**9
_SEPARATORS = ",;\t"
_EMPTY_CELL = re.compile(r"(^|[,;]) *[,;]|\t *\t")
_MISSING = ("nan", "NaN", "NA", "<NA>", "N/A", "#N/A", "None", "NULL")
_GUESS = "It would count as a label."
_BLANKS = str.maketrans(',;|[]"', " " * 6)


def build_parser(entry: Entry) -> Parser:
    prog, examples = f"permsmith {entry.command}", _examples(entry)
    description = f"{entry.rule[0].upper()}{entry.rule[1:]}. Each of them is called a member."
    parser = Parser(prog, description, f"{examples['sample']}\n{examples['check']}")
    parser.set_defaults(output=None, force=False, given=None, accept=[])
    # These may come before or after the operation, which then must not reset them.
    shared = {"--zero-based": "number positions and values from 0, not from 1"} | {
        f"--{name} {PARAMETERS[name].metavar}": f"required: {PARAMETERS[name].help}"
        for name in entry.parameters
        if name != "n"
    }
    add_flags(parser, shared)
    commands = parser.add_commands("OPERATION")
    for operation, summary in (SIZED | _VALUED).items():
        command = add_command(commands, operation, summary, examples[operation])
        if operation in _VALUED:
            command.add_argument(
                "entries",
                nargs="*",
                metavar="VALUE",
                help="the values, or @FILE to read them from a file (default: standard input)",
            )
        elif "n" in entry.parameters:
            command.add_argument(
                "n", type=whole_number(0), metavar="N", help="the length of each member"
            )
        if operation in ("count", "sample"):
            add_flags(command, _GIVEN, nargs="+")
        if operation == "unrank":
            meaning = "a number from 0, or - to read it from standard input"
            command.add_argument("rank", metavar="RANK", help=meaning)
        if operation == "list":
            add_flags(command, {"--start RANK": "skip this many members first"}, default="0")
            add_flags(command, {"--stop RANK": "stop just before the member with this rank"})
        if operation == "sample":
            add_flags(
                command, {"--size K": "how many to draw (default: one)"}, type=whole_number(0)
            )
            add_flags(command, {"--no-replace": "draw no member twice"} | SEED)
        add_flags(command, shared, default=argparse.SUPPRESS)
        if operation == "plot":
            add_flags(command, _PICTURE, required=True)
        if operation not in ("count", "check", "rank"):
            add_flags(command, FORCE if operation == "plot" else _OUTPUT | FORCE)
        add_flags(command, ACCEPT if "labels" in entry.parameters else {})
    return parser


def _examples(entry: Entry) -> dict[str, str]:
    size = ["4"] if "n" in entry.parameters else []
    pins = f"{entry.example.split()[0]} _ _ _"
    words = dict.fromkeys(SIZED, size) | {name: [entry.example] for name in _VALUED}
    words |= {
        "count": [*size, "--given", pins],
        "sample": [*size, "--size 3 --seed 1"],
        "unrank": [*size, "1"],
        "complete": [pins],
        "repair": ["2 2 3 1"],
        "plot": [entry.example, "-o picture.png"],
    }
    flags = [f"--{name} {PARAMETERS[name].example}" for name in entry.parameters if name != "n"]
    return {
        name: " ".join(["permsmith", entry.command, name, *flags, *rest])
        for name, rest in words.items()
    }


class Parameter(NamedTuple):
    metavar: str
    help: str
    example: str
    read: Callable[[str], object]
    file: Callable[[str], str | None] = named_file  # The file that a word names, if any.


def _array(path: str | None) -> NDArray[Any] | None:
    """Map a .npy file, so that its size is checked before it is read."""
    if path is None or not path.lower().endswith(".npy"):
        return None
    if os.path.getsize(path) > _MAX_ARRAY_BYTES:
        raise InvalidInput(f"{path} is too large: the limit is {_MAX_ARRAY_BYTES:,} bytes")
    try:
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    except (ValueError, OverflowError, EOFError, SyntaxError, tokenize.TokenError) as error:
        raise InvalidInput(f"{path} is not a .npy file of plain values: {error}") from None


def _is_balanced(text: str) -> bool:
    depths = [0, *itertools.accumulate((mark in "([") - (mark in ")]") for mark in text)]
    return min(depths) == depths[-1] == 0


def _cells(line: str, otherwise: str = ",") -> list[str]:
    unquoted = re.sub(r'"[^"]*"', "", line)
    separator = next((mark for mark in _SEPARATORS if mark in unquoted), otherwise)
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InvalidInput(f"{quoted(line)} is not a list of labels: {error}") from None
    return [cell.strip() for cell in cells]


def _labels(word: str, accept: Accept = ()) -> object:
    if (array := _array(path := named_file(word))) is not None:
        return array
    lines = list(itertools.islice(read_lines(path), MAX_N + 1)) if path else word.splitlines()
    while lines and not lines[-1].strip(f" {_SEPARATORS}"):
        lines.pop()
    if len(lines) == 1:
        line = lines[0].strip().rstrip(_SEPARATORS)
        if line[:1] + line[-1:] in ("[]", "()") and _is_balanced(line[1:-1]):
            line = line[1:-1]
        labels = _cells(line, otherwise=" ")
    else:
        label_of = {line: _only_cell(line, lines) for line in dict.fromkeys(lines)}
        labels = [label_of[line] for line in lines]
    if not labels or "" in labels:
        place = f"label {labels.index('') + 1:,} is empty" if labels else "there are no labels"
        raise InvalidInput(f"{place}; give one for each position, as in a,a,b,b")
    if not path and len(labels) == 1 and os.path.isfile(word):
        raise InvalidInput(f"to read labels from that file, write @{word}")
    settle(_doubts(Counter(labels), is_column=len(lines) > 2), accept)
    return labels


def _doubts(sizes: Counter[str], *, is_column: bool) -> Iterator[Doubt]:
    for label in sizes:
        if set(label) & set("([])") and not _is_balanced(label):
            raise InvalidInput(
                f"the label {quoted(label)} has half a pair of brackets; give one label a line, or "
                "all on one line, in double quotes where they hold commas"
            )
        if label in _MISSING:
            yield Doubt("spelling", f"{quoted(label)} may mean a missing value. {_GUESS}")
    first = next(iter(sizes))
    if is_column and [label for label in sizes if sizes[label] == 1] == [first]:
        yield Doubt("header", f"Line 1, {quoted(first)}, may be a header. {_GUESS}")


def _only_cell(line: str, lines: list[str]) -> str:
    label, *others = _cells(line) or [""]
    if any(others):
        raise InvalidInput(
            f"line {lines.index(line) + 1:,} has several cells; give one label a line, "
            "in double quotes if it holds a comma, or all labels on one line"
        )
    return label


def _values(word: str) -> object:
    if (array := _array(named_file(word))) is not None:
        return array
    return Numbering(1, holds_positions=False).read([word], allow_open=False, several=False).rows[0]


def _matrix(path: str) -> object:
    if (array := _array(path := path.removeprefix("@"))) is not None:
        return array
    rows: list[bytes] = []
    for number, line in enumerate(read_lines(path), 1):
        if line.startswith("# ") or not (
            tokens := line.translate(_BLANKS).split(maxsplit=MAX_SIZE)
        ):
            continue
        if _EMPTY_CELL.search(line):
            raise InvalidInput(
                f"line {number:,} has an empty cell; write 0 where a value is banned"
            )
        digits = "".join(tokens)
        if digits.strip("01") or len(tokens) not in (1, len(digits)):
            digit_of = {token: _truth(token, number) for token in dict.fromkeys(tokens[:MAX_SIZE])}
            digits = "".join(digit_of.get(token, "0") for token in tokens)
        rows.append(digits.encode())
        require_size(max(len(rows), len(digits)))
        if len(digits) != len(rows[0]):
            raise InvalidInput(
                f"line {number:,} has {plural(len(digits), 'value')}, but the first row has "
                f"{len(rows[0]):,}; the matrix must be square"
            )
    if not rows:
        raise InvalidInput(f"{path} is empty; expected rows of 0 and 1")
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1) == ord("1")


def _truth(token: str, line: int) -> str:
    try:
        return {0.0: "0", 1.0: "1"}[float({"false": "0", "true": "1"}.get(token.lower(), token))]
    except (KeyError, ValueError):
        raise InvalidInput(
            f"line {line:,} holds {quoted(token)}; expected only 0 and 1, with no headings"
        ) from None


PARAMETERS = {
    "labels": Parameter("LIST", "one label for each position, or @FILE", "a,a,b,b", _labels),
    "values": Parameter("LIST", "whole numbers that may repeat, or @FILE", "1,1,2,3", _values),
    "allowed": Parameter(
        "FILE",
        "rows of 0 and 1, as text or .npy. Row i has a 1 for each value that position i may hold",
        "matrix.txt",
        _matrix,
        lambda word: word.removeprefix("@"),
    ),
    "pattern": Parameter("PATTERN", "123, 132, 213, 231, 312 or 321", "321", str, lambda _: None),
}


def read_parameter(name: str, word: str, accept: Accept) -> object:
    """Return the argument that a flag's word stands for. Only labels can raise a doubt."""
    return _labels(word, accept) if name == "labels" else PARAMETERS[name].read(word)
