"""Small operations on arrays of int64, from which inputs are made and written."""

import io
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.integer_text import write_rows

Values: TypeAlias = NDArray[np.int64]
Rng: TypeAlias = np.random.Generator
Texts: TypeAlias = NDArray[np.object_]  # Of bytes.

_PIECE = 1 << 14  # Numbers that become text at a time.


def run(first: int, last: int, step: int = 1) -> Values:
    """Count from `first` to `last`, both included."""
    return np.arange(first, last + step, step, dtype=np.int64)


def joined(*parts: NDArray[np.integer[Any]] | list[int]) -> Values:
    return np.concatenate(parts, dtype=np.int64, casting="unsafe")  # An empty list is of floats.


def counting(counts: Values) -> Values:
    """Count from 0 up to each of the counts in turn: 2, 3 gives 0 1 0 1 2."""
    starts: Values = (counts.cumsum() - counts).repeat(counts)
    return np.arange(len(starts)) - starts


def ranks(values: Values) -> Values:
    """Return 1..n in the order of n distinct values."""
    result = np.empty_like(values)
    result[np.argsort(values)] = run(1, len(values))
    return result


def zigzag(n: int) -> Values:
    """Return 1, n, 2, n-1, ..."""
    return np.column_stack((run(1, n), run(n, 1, -1))).ravel()[:n]


def spliced(links: Values, start: int, stop: int) -> Values:
    """Remove positions from links i -> links[i - 1], and number the rest from 1 again.

    A link into the removed part follows on to where that leads out, or becomes 0 if it never does.
    """
    exits = joined(run(0, start), links[start:stop], run(stop + 1, len(links)))
    removed = exits[start + 1 : stop + 1]
    for _ in range((stop - start).bit_length()):  # Each round doubles the distance covered.
        removed[:] = exits[removed]
    numbers = joined(
        run(0, start), np.zeros_like(removed), run(start + 1, len(links) - len(removed))
    )
    return numbers[exits[joined(links[:start], links[stop:])]]


def as_texts(texts: Iterable[bytes]) -> Texts:
    return np.fromiter(texts, object)


def in_lines(rows: Values, widths: Sequence[int] = ()) -> bytes:
    """Write each row as a line, or as several lines that have so many numbers."""
    values, widths = rows.ravel(), widths or rows.shape[1:]
    if len(values) > _PIECE and len(widths) == 1 and values.min() >= 0:
        text = io.BytesIO()  # This fast writer knows no signs.
        write_rows(text, values.data, widths[0])
        return text.getvalue()
    layout = b"".join((b"%d " * width)[:-1] + b"\n" for width in widths) * len(rows)
    pieces = (  # Each number takes three bytes of the layout.
        layout[3 * at : 3 * (at + _PIECE)] % tuple(values[at : at + _PIECE].tolist())
        for at in range(0, len(values), _PIECE)
    )
    return b"".join(pieces) or layout


def spaced(rows: Values) -> list[bytes]:
    """Write each row as a part of a line."""
    return in_lines(rows)[:-1].split(b"\n", len(rows) - 1)


def in_groups(text: bytes, lines: Values) -> list[bytes]:
    """Cut a text into parts that have so many lines."""
    if len(lines) == 1:
        return [text]
    starts = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1)
    return [text[a:b] for a, b in itertools.pairwise([0, *starts[lines.cumsum()].tolist()])]
