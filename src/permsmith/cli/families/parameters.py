"""A family's parameters other than n, as flags and as the files that they name."""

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
from permsmith.families.restricted import MAX_SIZE, require_size

_MAX_ARRAY_BYTES = 10**9
_SEPARATORS = ",;\t"
_EMPTY_CELL = re.compile(r"(^|[,;]) *[,;]|\t *\t")
_MISSING = ("nan", "NaN", "NA", "<NA>", "N/A", "#N/A", "None", "NULL")
_GUESS = "It would count as a label."
_BLANKS = str.maketrans(',;|[]"', " " * 6)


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
