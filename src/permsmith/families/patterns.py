"""The six patterns of length three, as the kernel's three and their complements."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core import lexicographic
from permsmith._core.buffers import OPEN
from permsmith._core.errors import InvalidInput, quoted
from permsmith._core.flaws import Flaw, Kind
from permsmith._kernels import avoiders as kernel
from permsmith.engine.arrays import Array, unused_values

OCCURRENCE = Kind(
    "positions {p[0]}, {p[1]} and {p[2]} hold {v[0]}, {v[1]} and {v[2]}, "
    "which is the pattern {f[0]}",
)
_FORESEEN = Kind(
    "positions {p[0]} and {p[1]} hold {v[0]} and {v[1]}, "
    "so the unused {v[2]} would follow them in the pattern {f[0]}",
)


class Pattern(NamedTuple):
    """The avoiders of `text` are those of `base`, or if `flipped` their complements."""

    text: str
    base: int
    flipped: bool

    def flip(self, values: Array) -> Array:
        """Turn entries into those of the base pattern, or back, in place. Open ones stay open."""
        if self.flipped:
            np.subtract(values.shape[-1] - 1, values, out=values, where=values != OPEN)
        return values

    def holding(self, values: Array) -> kernel.Avoider:
        """Return the kernel's state round these values."""
        return kernel.Avoider(self.base, self.flipped, values)

    def avoided_by(self, rows: Array) -> NDArray[np.bool]:
        """Return which of these permutations avoid the pattern."""
        return self.holding(np.empty(rows.shape[1], np.int32)).members_among(rows)

    def run(self, words: NDArray[np.uint8], rows: Array) -> None:
        """Fill rows with the avoiders that these Dyck words stand for."""
        self.holding(rows[0]).run_words(words, rows)

    def flaw_at(self, values: Array, stop: int) -> Flaw:
        """Why no avoider begins with values[: stop + 1], if one begins with values[:stop]."""
        if flaw := repeat(values):
            return flaw
        base = self.flip(values.copy())
        before, value = base[:stop], base[stop]
        unused = unused_values(np.where(np.arange(len(base)) <= stop, base, OPEN))
        third = unused[np.searchsorted(unused, value) if self.base == 312 else 0]
        first = np.argmax((third < before) & (before < value) if self.base == 231 else before)
        positions = int(first), stop
        third_value = len(base) - 1 - third if self.flipped else third
        entries = int(values[first]), int(values[stop]), int(third_value)
        if third in base:
            return Flaw(
                OCCURRENCE, (*positions, int(np.argmax(base == third))), entries, (self.text,)
            )
        return Flaw(_FORESEEN, positions, entries, (self.text,))


PATTERNS = {
    "123": Pattern("123", 321, True),
    "132": Pattern("132", 312, True),
    "213": Pattern("213", 231, True),
    "231": Pattern("231", 231, False),
    "312": Pattern("312", 312, False),
    "321": Pattern("321", 321, False),
}


def bad_pattern(pattern: object, wanted: str) -> InvalidInput:
    if isinstance(pattern, str):
        return InvalidInput(f"the pattern is {quoted(str(pattern))}; it must be {wanted}")
    kind = type(pattern).__name__
    return InvalidInput(f"the pattern is of type {kind}; it must be a string: {wanted}")


def repeat(values: Array) -> Flaw | None:
    return lexicographic.Placement(values.data, lexicographic.ANY).flaw()
