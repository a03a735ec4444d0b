"""Constraints together with pins: what each method of the engine works on."""

import functools
import threading
from collections.abc import Collection, Sequence

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible, Undecided, option
from permsmith._core.spelling import listing
from permsmith.engine.arrays import Array
from permsmith.engine.graph import Graph
from permsmith.rules.constraint import Constraint, Entries

_FILTER_STEPS = 50  # For one row, besides one for each entry.


class RuleSet:
    """For n > 0. `pins` holds different entries. Raises Infeasible if it is plain that none fit."""

    def __init__(self, entries: Entries, constraints: Sequence[Constraint], pins: Array) -> None:
        self.entries, self.constraints, self.pins, self.n = entries, constraints, pins, len(pins)
        self.open_places = np.flatnonzero(pins == OPEN).astype(np.int32)
        self.unpinned = np.delete(np.arange(self.n, dtype=np.int32), pins[pins != OPEN])
        self.lock = threading.RLock()  # Held while a table grows, since threads share families.
        for constraint in constraints:
            constraint.refuse_pins(pins)
        designs = ((constraint, constraint.design(pins)) for constraint in constraints)
        self.designs = {constraint: design for constraint, design in designs if design}
        self.filters = [constraint for constraint in constraints if constraint not in self.designs]

    @functools.cached_property
    def graph(self) -> Graph:
        """The graph of all the machines, which knows nothing of the filters."""
        return Graph(list(self.designs.values()), self.pins)

    def passing(self, rows: Array, obeyed: Collection[Constraint]) -> Array:
        """Return the rows that also obey the other constraints."""
        for constraint in (*self.designs, *self.filters):
            if constraint not in obeyed and len(rows):
                rows = rows[constraint.holds(rows)]
        return rows

    def checking_steps(self, obeyed: Collection[Constraint]) -> int:
        """Return about the work of `passing` for one row."""
        filters = sum(constraint not in obeyed for constraint in self.filters)
        return (len(self.constraints) - len(obeyed)) * self.n + filters * _FILTER_STEPS

    def infeasible(self, constraints: Collection[Constraint] = ()) -> Infeasible:
        """Return the error for a proof that these constraints, or else all, cannot be met."""
        titles = listing([constraint.title for constraint in constraints or self.constraints])
        fixed = option("the fixed entries", "the rows of --keep")
        pins = f" with {fixed}" if len(self.open_places) < self.n else ""
        return Infeasible(f"no order obeys {titles}{pins}")

    def undecided(self, problem: str, still_works: str) -> Undecided:
        titles = listing([constraint.title for constraint in self.constraints])
        size = f"{self.n:,} {option('entries', 'rows')}"
        return Undecided(f"{problem} for {size} with {titles}. {still_works}")
