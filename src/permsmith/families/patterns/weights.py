"""Counting and drawing the depths in a forest of pins, which is cubic at worst.

Pins are summed out in the order of their pops. What a pin leaves depends only on the depths of its
parent and of its follower: the next sibling, or else the parent again. A draw goes the other way.
"""

import bisect
import functools
import itertools
import random
from collections import defaultdict
from typing import TypeAlias

import numpy as np
from gmpy2 import comb, mpz
from numpy.typing import NDArray

from permsmith._core.errors import Undecided
from permsmith._kernels import sampling
from permsmith.engine.arrays import Array, Completions, State
from permsmith.engine.long_numbers import product
from permsmith.families.patterns.forest import RANDOM, PinForest

BUDGET = 10**7  # Steps, each at most about a microsecond's work or 50 bytes kept.

_STEPS_A_PIN = 8

_Table: TypeAlias = dict[tuple[int, int], mpz]  # By the depths of a parent and of a follower.


def completions(forest: PinForest) -> Completions:
    """Return the avoiders that agree with the pins."""
    for_draws = functools.cache(lambda: _Weights(forest, counting=False))

    def draw(rows: Array, state: State) -> None:
        forest.trace(for_draws().draw(len(rows), state), RANDOM, state, rows)

    return Completions(lambda: _Weights(forest, counting=True).total(), draw)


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
        steps = _STEPS_A_PIN * len(pins)
        if steps > BUDGET or steps + _steps(forest, pins) > BUDGET:
            raise Undecided(
                f"{'counting' if counting else 'drawing'} with these given entries would take too "
                "long. You can still complete them. If they come before all open positions, "
                "counting and drawing work at any length"
            )
        self._forest = forest
        self._position, self._value = forest.position.data, forest.value.data
        self._parent, self._follower = forest.parent.data, follower.data
        self._low, self._high = forest.low.data, forest.high.data
        self._comb = functools.lru_cache(1 << 16)(comb)
        self._factors: list[mpz] = []  # What no depth in doubt bears on.
        self._kept: dict[int, dict[int, list[mpz]]] = {}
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
        rng = random.Random(bytes(sampling.draw_below(state, 256) for _ in range(32)))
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

    def _sum_out(self, pin: int) -> dict[int, list[mpz]]:
        """Return the ways from the parent's push to the pin's pop, by the depths of the two."""
        parent, follower = self._parent[pin], self._follower[pin]
        before, inside = self._before.pop(pin, None), self._inside.pop(pin, None)
        if pin + 1 == len(self._parent) or self._parent[pin + 1] != pin:
            excess = self._value[pin] - self._position[pin]
            inside = {(h, h): self._paths(h + excess, h + excess, 0) for h in self._range(pin)}
        skipped = self._position[pin] - self._position[parent] - 1
        weights: dict[int, list[mpz]] = {}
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

    def _ways(self, pin: int, under: int, following: int, weights: list[mpz]) -> list[mpz]:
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

    def _paths(self, pushes: int, pops: int, room: int) -> mpz:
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


def _steps(forest: PinForest, pins: NDArray[np.intp]) -> float:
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
    # The constants were fitted to timings, and err towards too many steps.
    cells = span[parent] * band[pins]
    terms = cells * np.where(sibling, band[sibling], 1)
    # A weight counts the steps from the parent's push to the pin's pop, unless both are settled.
    bits = 2.0 * (span[parent] * span[pins] > 1) * (forest.high + value)[pins]
    bits = np.maximum(bits - 2.0 * position[parent], 0)
    work = terms * (_path_steps(closing) + bits * np.sqrt(closing + 64) / 2e5)
    work += cells * (_path_steps(opening) + bits / 400) + span[pins] * _path_steps(leaf)
    return float(work.sum())


def _path_steps(length: NDArray[np.float64]) -> NDArray[np.float64]:
    return 0.7 + length**1.25 / 1000
