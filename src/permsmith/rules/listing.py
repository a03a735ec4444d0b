"""Counts, ranks and draws from a list of all the orders, for rules that have no state graph."""

import numpy as np
from numpy.typing import NDArray

from permsmith._core.progress import progress
from permsmith._kernels import sampling
from permsmith.engine.arrays import BATCH_ENTRIES, Array, State
from permsmith.engine.graph import MAX_STEPS, TooLarge
from permsmith.rules.ruleset import RuleSet
from permsmith.rules.search import Search

_MOST_BYTES = 160 * 2**20


def count(rules: RuleSet) -> int:
    """Return the number of members, or raise TooLarge. It keeps none of them."""
    search, total = Search(rules), 0
    with progress("counting", None, "orders") as advance:
        while not search.is_done:
            if search.steps > MAX_STEPS:
                raise TooLarge
            total += (found := len(search.some(BATCH_ENTRIES)))
            advance(found)
    return total


class Listing:
    """The methods of `Graph`, on a list. Of a multiset's copies it has only one order."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._type = np.min_scalar_type(rules.n).newbyteorder(">")  # So that bytes sort as rows.
        self._start()

    def _start(self) -> None:
        self._search, self._bytes = Search(self._rules), 0
        self._batches: list[NDArray[np.integer]] = [np.empty((0, self._rules.n), self._type)]

    def grow(self, budget: float) -> bool:
        """Go on listing, and return whether the list is whole within the budget."""
        search = self._search
        try:
            while not search.is_done and search.steps <= budget and self._bytes <= _MOST_BYTES:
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
        rows[:] = members[[sampling.draw_below(state, len(members)) for _ in rows]]

    def rank(self, order: Array, values: Array) -> int:
        wanted = self._rules.entries.copies_in_turn(values[order]).astype(self._type)
        as_bytes = f"V{wanted.nbytes}"
        return int(self._batches[0].view(as_bytes).ravel().searchsorted(wanted.view(as_bytes)[0]))

    def unrank(self, rank: int, values: Array) -> Array:
        return np.asarray(self._batches[0][rank], np.int32)
