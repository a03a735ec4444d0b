"""Pins anywhere, for the four patterns that a stack decides.

An avoider of 231 is a run of a stack in which push i is undone by pop p[i]. For 312, pop i undoes
push p[i]. So pins nest into a forest, and all that is unknown of a pin is its depth in the stack.
Once the depths are chosen, the gaps between the pins' pushes and pops are independent.

To count, pins are summed out in the order of their pops, which is cubic at worst. What a pin leaves
depends only on the depths of its parent and of its follower: the next sibling, or else the parent
again. A draw goes the other way.
"""

import bisect
import functools
import itertools
from collections import defaultdict
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible, Undecided
from permsmith._core.flaws import Flaw, Kind
from permsmith._kernels import avoiders
from permsmith.engine.arrays import Array, Completions, State, python_generator
from permsmith.engine.long_numbers import Big, gmp, product
from permsmith.families.patterns import OCCURRENCE, Pattern, repeat

LOWEST, HIGHEST, RANDOM = 0, 1, 2  # The kernel's ways to fill a gap.
NO_STATE: State = np.empty(0, np.uint64)

_CROWDED = Kind(
    "positions {p[0]} and {p[1]} hold {v[0]} and {v[1]}, so to avoid {f[0]} {f[1]}; "
    "then the entries given at positions {positions} leave too little room for the other values",
)
_PLACES = "before", "between", "after"
_LEVELS = "be below both", "have a value between theirs", "be above both"
# A unit of cost is at most 50 bytes kept or a microsecond's work, so memory sets this limit.
_MAX_COST = 10**7
_COST_A_PIN = 8

_Table: TypeAlias = dict[tuple[int, int], Big]  # By the depths of a parent and of a follower.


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
        if three := avoiders.nest(*links):
            raise Infeasible(self._blame(OCCURRENCE, sorted(self._places(three))))
        low_from, high_from = np.zeros((2, len(self.low)), np.int32)
        if pin := avoiders.bound_depths(*links, self.low, self.high, low_from, high_from):
            raise Infeasible(self._crowding(pin, low_from, high_from))

    def complete(self, member: Array) -> None:
        """Fill in the lexicographically smallest avoider: the base pattern's lowest word."""
        depths, way = (self.high, HIGHEST) if self._pattern.flipped else (self.low, LOWEST)
        self._trace(depths[None], way, NO_STATE, member[None])

    def completions(self) -> Completions:
        """Return the avoiders that agree with the pins."""
        for_draws = functools.cache(lambda: _Weights(self, counting=False))

        def draw(rows: Array, state: State) -> None:
            self._trace(for_draws().draw(len(rows), state), RANDOM, state, rows)

        return Completions(lambda: _Weights(self, counting=True).total(), draw)

    def _trace(self, depths: Array, way: int, state: State, rows: Array) -> None:
        """Fill each row with an avoider whose pins have the depths in that row of `depths`."""
        words = np.empty((len(rows), 2 * rows.shape[1]), np.uint8)
        avoiders.Gaps(words, way, state).trace(self.position, self.value, self.parent, depths)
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


class _Weights:
    """The number of ways for each depth of each pin. Raises Undecided if that is past the budget.

    It serves `total` if `counting`, and else `draw`, which needs only the pins that bear on a
    depth in doubt.
    """

    def __init__(self, forest: PinForest, *, counting: bool) -> None:
        follower = np.where(forest.sibling, forest.sibling, forest.parent)
        loose = forest.low < forest.high
        is_needed = counting | loose | loose[forest.parent] | loose[follower]
        pins = np.flatnonzero(is_needed[1:]) + 1
        cost = _COST_A_PIN * len(pins)
        if cost > _MAX_COST or cost + _cost(forest, pins) > _MAX_COST:
            raise Undecided(
                f"{'counting' if counting else 'drawing'} with these given entries would take too "
                "long. You can still complete them. If they come before all open positions, "
                "counting and drawing work at any length"
            )
        self._forest = forest
        self._position, self._value = forest.position.data, forest.value.data
        self._parent, self._follower = forest.parent.data, follower.data
        self._low, self._high = forest.low.data, forest.high.data
        self._comb = functools.lru_cache(1 << 16)(gmp.comb)
        self._factors: list[Big] = []  # What no depth in doubt bears on.
        self._kept: dict[int, dict[int, list[Big]]] = {}
        self._before: dict[int, _Table] = {}  # From the parent's push to a pin's.
        self._inside: dict[int, _Table] = {}  # From a pin's push to its pop.
        for pin in pins[np.argsort(forest.value[pins])].tolist():
            weights = self._sum_out(pin)
            if not counting and loose[pin]:
                self._kept[pin] = weights

    def total(self) -> int:
        return int(product(self._factors))

    def draw(self, size: int, state: State) -> Array:
        """Return rows of depths, each in proportion to the members that have it."""
        rng = python_generator(state)
        depths = np.tile(self._forest.low, (size, 1))
        cells = depths.data
        for pin, weights in reversed(self._kept.items()):
            alike = defaultdict(list)
            for row in range(size):
                alike[cells[row, self._parent[pin]], cells[row, self._follower[pin]]].append(row)
            for (under, following), rows in alike.items():
                sums = list(itertools.accumulate(self._ways(pin, under, following, weights[under])))
                least, total = self._depths(pin, under).start, int(sums[-1])
                for row in rows:
                    cells[row, pin] = least + bisect.bisect(sums, rng.randrange(total))
        return depths

    def _sum_out(self, pin: int) -> dict[int, list[Big]]:
        """Return the ways from the parent's push to the pin's pop, by the depths of the two."""
        parent, follower = self._parent[pin], self._follower[pin]
        before, inside = self._before.pop(pin, None), self._inside.pop(pin, None)
        if pin + 1 == len(self._parent) or self._parent[pin + 1] != pin:
            excess = self._value[pin] - self._position[pin]
            inside = {(h, h): self._paths(h + excess, h + excess, 0) for h in self._range(pin)}
        skipped = self._position[pin] - self._position[parent] - 1
        weights: dict[int, list[Big]] = {}
        table: _Table = {}
        for under in self._range(parent):
            weights[under] = []
            for depth in self._depths(pin, under):
                if parent == pin - 1:
                    weight = self._paths(skipped, skipped - (depth - under - 1), 0)
                else:
                    weight = before[under, depth] if before else 1
                weights[under].append(weight * inside[depth, depth] if inside else weight)
            for following in (under,) if follower == parent else self._depths(follower, under):
                table[under, following] = sum(self._ways(pin, under, following, weights[under]))
        if len(table) == 1:
            self._factors += table.values()
        else:
            (self._inside if follower == parent else self._before)[follower] = table
        return weights

    def _ways(self, pin: int, under: int, following: int, weights: list[Big]) -> list[Big]:
        """Each depth's weight, times the paths from the pin's pop to its follower's next move."""
        follower, popped = self._follower[pin], self._value[pin] + 1
        if follower == self._parent[pin]:
            pops = self._value[follower] - popped
            reach = pops + following + 1
        else:
            reach = self._position[follower] - popped
            pops = reach - following
        return [
            weight * self._paths(reach - depth, pops, depth - under - 1)
            for depth, weight in zip(self._depths(pin, under), weights, strict=True)
        ]

    def _paths(self, pushes: int, pops: int, room: int) -> Big:
        """The orders of the steps that sink at most `room`, by the reflection principle."""
        return self._comb(pushes + pops, pushes) - self._comb(pushes + pops, pushes + room + 1)

    def _range(self, pin: int) -> range:
        return range(self._low[pin], self._high[pin] + 1)

    def _depths(self, pin: int, under: int) -> range:
        """The depths of a pin whose parent has the depth `under`."""
        parent = self._parent[pin]
        slack = min(
            self._position[pin] - self._position[parent], self._value[parent] - self._value[pin]
        )
        return range(max(self._low[pin], under + 1), min(self._high[pin], under + slack) + 1)


def _cost(forest: PinForest, pins: NDArray[np.intp]) -> float:
    """Estimate the work from the number of terms and a bound on their lengths in bits."""
    parent, sibling = forest.parent[pins], forest.sibling[pins]
    position, value = forest.position, forest.value
    span = (forest.high - forest.low + 1).astype(float)
    slack = np.minimum(position - position[forest.parent], value[forest.parent] - value)
    band = np.minimum(span, slack)
    is_leaf = np.append(forest.parent[1:] != np.arange(len(span) - 1), True)[pins]
    is_first = parent == pins - 1
    leaf = 2.0 * is_leaf * (forest.high + value - position)[pins]
    opening = 2.0 * is_first * (position[pins] - position[parent])
    reach = np.where(sibling, position[sibling] - forest.low[pins], value[parent])
    closing = 2.0 * np.maximum(reach - value[pins], 0)
    # The constants were fitted to timings, and err towards too high a cost.
    cells = span[parent] * band[pins]
    terms = cells * np.where(sibling, band[sibling], 1)
    # A weight counts the steps from the parent's push to the pin's pop, unless both are settled.
    bits = 2.0 * (span[parent] * span[pins] > 1) * (forest.high + value)[pins]
    bits = np.maximum(bits - 2.0 * position[parent], 0)
    work = terms * (_path_cost(closing) + bits * np.sqrt(closing + 64) / 2e5)
    work += cells * (_path_cost(opening) + bits / 400) + span[pins] * _path_cost(leaf)
    return float(work.sum())


def _path_cost(length: NDArray[np.float64]) -> NDArray[np.float64]:
    return 0.7 + length**1.25 / 1000
