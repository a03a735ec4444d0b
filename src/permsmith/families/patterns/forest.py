"""Pins anywhere, for the four patterns that a stack decides.

An avoider of 231 is a run of a stack in which push i is undone by pop p[i]. For 312, pop i undoes
push p[i]. So pins nest into a forest, and all that is unknown of a pin is its depth in the stack.
Once the depths are chosen, the gaps between the pins' pushes and pops are independent.
"""

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible
from permsmith._core.flaws import Flaw, Kind
from permsmith._kernels import dyck
from permsmith.engine.arrays import Array, State
from permsmith.families.patterns.pattern import OCCURRENCE, Pattern, repeat

LOWEST, HIGHEST, RANDOM = 0, 1, 2  # The kernel's ways to fill a gap.
NO_STATE: State = np.empty(0, np.uint64)

_CROWDED = Kind(
    "crowded",
    "positions {p[0]} and {p[1]} hold {v[0]} and {v[1]}, so to avoid {f[0]} {f[1]}; "
    "then the entries given at positions {positions} leave too little room for the other values",
)
_PLACES = "before", "between", "after"
_LEVELS = "be below both", "have a value between theirs", "be above both"


class PinForest:
    """The pins in the order of their pushes, under the root 0. Raises Infeasible, and says why.

    Pin x is push `position[x]` and pop `value[x]`, with `low[x]` to `high[x]` items under it.
    `sibling[x]` is the next one, or 0.
    """

    def __init__(self, given: Array, pattern: Pattern) -> None:
        if flaw := repeat(given):
            raise Infeasible(flaw)
        self._given, self._pattern = given, pattern
        pins = pattern.flip(given.copy())
        if pattern.base == 312:
            pins = _inverse(pins)
        places = np.flatnonzero(pins != OPEN)
        self.position, self.value, self.parent, self.sibling, self.low, self.high = np.zeros(
            (6, len(places) + 1), np.int32
        )
        self.position[0], self.position[1:] = -1, places
        self.value[0], self.value[1:] = len(given), pins[places]
        links = self.position, self.value, self.parent, self.sibling
        if three := dyck.nest(*links):
            raise Infeasible(self._blame(OCCURRENCE, sorted(self._places(three))))
        low_from, high_from = np.zeros((2, len(self.low)), np.int32)
        if pin := dyck.bound_depths(*links, self.low, self.high, low_from, high_from):
            raise Infeasible(self._crowding(pin, low_from, high_from))

    def complete(self, member: Array) -> None:
        """Fill in the lexicographically smallest avoider: the base pattern's lowest word."""
        depths, way = (self.high, HIGHEST) if self._pattern.flipped else (self.low, LOWEST)
        self.trace(depths[None], way, NO_STATE, member[None])

    def trace(self, depths: Array, way: int, state: State, rows: Array) -> None:
        """Fill each row with an avoider whose pins have the depths in that row of `depths`."""
        words = np.empty((len(rows), 2 * rows.shape[1]), np.uint8)
        dyck.trace(words, self.position, self.value, self.parent, depths, way, state)
        self._pattern.run(words, rows)

    def _crowding(self, pin: int, low_from: Array, high_from: Array) -> Flaw:
        """The pins that force this one deep, and those that keep it shallow."""
        deep, shallow = [pin], [pin]
        while low_from[deep[-1]]:
            deep.append(int(low_from[deep[-1]]))
        while other := int(high_from[shallow[-1]]):
            shallow.append(other)
            if self.parent[other] != shallow[-2]:
                break
        pair = sorted(self._places(shallow[-2:] if len(shallow) > 1 else deep[:2]))
        others = sorted(set(self._places(deep + shallow)) - set(pair))
        rises = self._given[pair[0]] < self._given[pair[1]]
        return self._blame(_CROWDED, pair + others, _barred(self._pattern.text, rises))

    def _places(self, pins: list[int] | tuple[int, ...]) -> list[int]:
        places = self.value if self._pattern.base == 312 else self.position
        return [int(places[pin]) for pin in pins]

    def _blame(self, kind: Kind, places: list[int], *facts: str) -> Flaw:
        values = self._given[places].tolist()
        return Flaw(kind, tuple(places), tuple(values), (self._pattern.text, *facts))


def _inverse(pins: Array) -> Array:
    inverse = np.full(len(pins) + 1, OPEN, np.int32)
    inverse[pins] = np.arange(len(pins))  # Open entries land on the spare one at the end.
    return inverse[:-1]


def _barred(pattern: str, rises: bool) -> str:
    """Say where a third entry would make the pattern with a pair that rises or falls."""
    clauses = []
    for place, digit in zip(_PLACES, pattern, strict=True):
        first, second = (other for other in pattern if other != digit)
        if (first < second) == rises:
            clauses.append(f"no entry {place} them may {_LEVELS[int(digit) - 1]}")
    return ", and ".join(clauses)
