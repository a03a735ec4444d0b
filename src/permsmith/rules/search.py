"""Finding orders in lexicographic order, by a search that remembers its dead ends."""

from collections.abc import Iterator

import numpy as np

from permsmith._core.progress import progress
from permsmith._kernels.backtracking import Backtracker
from permsmith._kernels.states import StateSet
from permsmith.engine.arrays import BATCH_ENTRIES, Array, empty_rows
from permsmith.engine.graph import MAX_STEPS
from permsmith.rules.ruleset import RuleSet

_FIRST_EFFORT, _LARGEST_EFFORT = 1 << 12, 1 << 22
_MOST_BYTES = 128 * 2**20  # For dead ends. When they are full, the search only gets slower.
_PATIENCE = 10**8  # Steps after which progress is shown.


class Search:
    """Tries the unpinned entries in the given order: rising, unless there is another."""

    def __init__(self, rules: RuleSet, order: Array | None = None) -> None:
        self._rules, self._kinds = rules, rules.graph.kinds
        self._dead = StateSet(self._kinds.key_width) if self._kinds.has_states else None
        self._effort, self._checking, self._looked_at = _FIRST_EFFORT, 0, 0
        order = rules.unpinned if order is None else order
        self._kernel = Backtracker(self._kinds, self._dead, rules.entries.values, order)

    @classmethod
    def backwards(cls, rules: RuleSet) -> "Search":
        falling = np.argsort(-rules.entries.values[rules.unpinned], kind="stable")
        return cls(rules, rules.unpinned[falling])

    @property
    def steps(self) -> int:
        """The work so far."""
        return self._kernel.work + self._checking

    @property
    def is_done(self) -> bool:
        return self._kernel.is_done

    def go_to(self, entries: Array) -> int:
        """Start at this order, or at its longest prefix that breaks no rule. Return its length."""
        return self._kernel.follow(entries)

    def keep_only(self, length: int) -> None:
        """Start again, and find only the orders that keep this much of the present prefix."""
        self._kernel.restart_from(length)

    def some(self, most: int) -> Array:
        """Work a little, and return up to so many of the next orders. There may be none yet."""
        if self._dead:
            self._dead.reserve(self._effort // self._kinds.step_cost + 1, _MOST_BYTES)
        rows = empty_rows(min(most, BATCH_ENTRIES // self._rules.n + 1), self._rules.n)
        before = self._kernel.work
        rows = rows[: self._kernel.list_rows(rows, self._effort)]
        if self._kernel.work - before >= self._effort:
            self._effort = min(2 * self._effort, _LARGEST_EFFORT)
        self._checking += len(rows) * self._rules.checking_steps(self._rules.designs)
        return self._rules.passing(rows, self._rules.designs)

    def next_orders(self, most: int = 1, until: float | None = None) -> Array:
        """Return at least one of the next orders, or none at the end.

        With filters it may return more than `most`. Raises Undecided when `steps` pass `until`.
        """
        start = self.steps
        until = start + MAX_STEPS if until is None else until
        for rows in self._attempts(most, min(until, start + _PATIENCE)):
            return rows
        with progress("searching", 100, "%") as advance:
            first = self.steps
            for percent in range(1, 101):
                for rows in self._attempts(most, first + (until - first) * percent / 100):
                    return rows
                advance(1)
        raise self._rules.undecided(
            "the search neither found an order nor proved that there is none, in the work allowed",
            "Checking an order still works, and sampling may",
        )

    def _attempts(self, most: int, until: float) -> Iterator[Array]:
        while self.steps < until:
            rows = self.some(max(most, self._looked_at))
            if len(rows) or self.is_done:
                yield rows
            self._looked_at = min(2 * self._looked_at + 1, BATCH_ENTRIES)
