"""Finding orders in lexicographic order, by a search that remembers its dead ends."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import Undecided
from permsmith._core.progress import progress
from permsmith._kernels import sampling
from permsmith._kernels.backtracking import Backtracker
from permsmith._kernels.states import StateSet
from permsmith.engine.arrays import BATCH_ENTRIES, Array, State, empty_rows
from permsmith.engine.constraints import Constraint, Entries, checking_steps, passing
from permsmith.engine.graph import Kinds
from permsmith.engine.methods import MAX_STEPS

_FIRST_EFFORT, _MAX_EFFORT = 1 << 12, 1 << 22
_MAX_BYTES = 128 * 2**20  # For dead ends. When they are full, the search only gets slower.
_MAX_LISTED_BYTES = 160 * 2**20
_PICKING_STEPS = 50


class Search(Backtracker):
    """Tries the unpinned entries `in_turn`, and only one of those with equal `values`."""

    def __init__(
        self,
        kinds: Kinds,
        filters: Sequence[Constraint],
        values: Array,
        in_turn: NDArray[np.integer],
    ) -> None:
        self._kinds, self._filters, self._n = kinds, filters, len(values)
        self._dead = StateSet(kinds.key_width) if kinds.has_states else None
        self._effort, self._checking, self._looked_at = _FIRST_EFFORT, 0, 0
        super().__init__(kinds, self._dead, values, in_turn.astype(np.int32))

    @property
    def steps(self) -> int:
        """The work so far."""
        return self.work + self._checking

    def some(self, most: int) -> Array:
        """Work a little, and return up to so many of the next orders. There may be none yet."""
        if self._dead:
            self._dead.reserve(self._effort // self._kinds.step_cost + 1, _MAX_BYTES)
        rows = empty_rows(min(most, BATCH_ENTRIES // self._n + 1), self._n)
        before = self.work
        rows = rows[: self.list_rows(rows, self._effort)]
        if self.work - before >= self._effort:
            self._effort = min(2 * self._effort, _MAX_EFFORT)
        self._checking += len(rows) * checking_steps(self._filters, self._n)
        return passing(self._filters, rows)

    def next_orders(self, most: int = 1, until: float | None = None) -> Array:
        """Return at least one of the next orders, or none at the end.

        With filters it may return more than `most`. Raises Undecided when `steps` pass `until`.
        """
        until = self.steps + MAX_STEPS if until is None else until
        with progress("searching", int(until - self.steps), "steps") as advance:
            while (start := self.steps) < until:
                if len(rows := self.some(max(most, self._looked_at))) or self.is_done:
                    return rows
                self._looked_at = min(2 * self._looked_at + 1, BATCH_ENTRIES)
                advance(self.steps - start)
        raise Undecided

    def count(self, budget: float) -> int:
        """Return the number of orders that are yet to come, or raise Undecided."""
        total = 0
        with progress("counting", None, "orders") as advance:
            while not self.is_done:
                if self.steps > budget:
                    raise Undecided
                total += (found := len(self.some(BATCH_ENTRIES)))
                advance(found)
        return total


class Listing:
    """The methods of `Graph`, on a list. Of a multiset's copies it has only one order."""

    def __init__(self, search: Callable[[], Search], entries: Entries) -> None:
        self._new_search, self._entries = search, entries
        self.row_steps = entries.n + _PICKING_STEPS
        self._type = np.min_scalar_type(entries.n).newbyteorder(">")  # So that bytes sort as rows.
        self._start()

    def _start(self) -> None:
        self._search, self._bytes = self._new_search(), 0
        self._batches: list[NDArray[np.integer]] = [np.empty((0, self._entries.n), self._type)]

    def grow(self, budget: float) -> bool:
        """Go on listing, and return whether the list is whole within the budget."""
        search = self._search
        try:
            while (
                not search.is_done and search.steps <= budget and self._bytes <= _MAX_LISTED_BYTES
            ):
                self._batches.append(search.some(BATCH_ENTRIES).astype(self._type))
                self._bytes += self._batches[-1].nbytes
        except BaseException:  # Ctrl-C, or an error in the user's test, has lost a batch.
            self._start()
            raise
        if search.is_done and len(self._batches) > 1:
            self._batches = [np.concatenate(self._batches, dtype=self._type)]
        return search.is_done and search.steps <= budget

    def is_empty(self) -> bool:
        return not len(self._batches[0])

    def draw(self, rows: Array, state: State) -> None:
        members = self._batches[0]
        rows[:] = members[[sampling.below(state, len(members)) for _ in rows]]

    def rank(self, order: Array, values: Array) -> int:
        wanted = self._entries.copies_in_turn(values[order]).astype(self._type)
        as_bytes = f"V{wanted.nbytes}"
        return int(self._batches[0].view(as_bytes).ravel().searchsorted(wanted.view(as_bytes)[0]))

    def unrank(self, rank: int, values: Array) -> Array:
        return np.asarray(self._batches[0][rank], np.int32)
