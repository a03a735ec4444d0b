"""A rule that falls into parts, and says nothing about how the parts are interleaved.

One state graph for all would be the product of the parts' graphs. Here each part has its own.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Undecided
from permsmith.engine.arrays import Array, State, empty_rows
from permsmith.engine.design import Design
from permsmith.engine.graph import MAX_STEPS, Graph
from permsmith.engine.long_numbers import factorial, factorials
from permsmith.rules.constraint import Direct
from permsmith.rules.sorting import random_orders

_SETUP_STEPS, _ROW_STEPS = 400_000, 5000  # The interpreter's share, for each part.
_ENTRY_STEPS = 20


class Parts:
    """`part_of` numbers the part of each entry. The rule is free of those in part 0."""

    def __init__(self, design: Design, part_of: NDArray[np.integer]) -> None:
        self._design, self._n = design, len(part_of)
        _, *self._parts = np.split(
            part_of.argsort(kind="stable"), np.bincount(part_of).cumsum()[:-1]
        )
        self._setup_steps = len(self._parts) * (_SETUP_STEPS + 20 * len(design.labels))

    def count(self) -> int | None:
        if self._setup_steps > MAX_STEPS or not self._graphs:
            return None
        sizes = np.array([len(part) for part in self._parts])
        interleavings = int(factorial(self._n) // factorials(sizes))
        return interleavings * math.prod(graph.count(math.inf) for graph in self._graphs)

    def direct(self) -> Direct:
        row_steps = _ROW_STEPS * len(self._parts) + _ENTRY_STEPS * self._n
        return Direct(self._draw, row_steps, self._setup_steps, self._design.labels)

    @functools.cached_property
    def _graphs(self) -> list[Graph]:
        """There are none if any is too large."""
        graphs = []
        for part in self._parts:
            design = self._design._replace(labels=self._design.labels[part])
            graphs.append(Graph([design], np.full(len(part), OPEN, np.int32)))
            if not graphs[-1].grow(MAX_STEPS / 4 / len(self._parts)):
                return []
        return graphs

    def _draw(self, rows: Array, state: State) -> None:
        """Shuffle, and then put each part in a valid order within the places that it got."""
        if not self._graphs:
            raise Undecided("one part of the rule has too many states")
        place_of = random_orders(len(rows), self._n, state)
        np.put_along_axis(rows, place_of, np.arange(self._n), 1)
        for part, graph in zip(self._parts, self._graphs, strict=True):
            graph.draw(orders := empty_rows(len(rows), len(part)), state)
            np.put_along_axis(rows, np.sort(place_of[:, part]), part[orders], 1)
