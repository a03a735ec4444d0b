"""Choosing how to count, rank and draw for one set of constraints and pins."""

import contextlib
import functools
from collections.abc import Iterator

from permsmith._core.errors import Undecided, option
from permsmith.engine.arrays import Array, Draw, State
from permsmith.engine.graph import MAX_STEPS, Graph, TooLarge
from permsmith.rules import listing
from permsmith.rules.chain import ChainSampler
from permsmith.rules.ruleset import RuleSet
from permsmith.rules.uniform import UniformSampler


class Engine:
    """It keeps the tables that it has built."""

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules

    @functools.cached_property
    def uniform(self) -> UniformSampler:
        return UniformSampler(self.rules)

    def draw_roughly(self, rows: Array, state: State) -> None:
        """Draw by the chain. It tests few whole orders, so rejection may get past a rare filter."""
        try:
            ChainSampler(self.rules).draw(rows, state)
        except Undecided as none_found:
            if not self.rules.filters:
                raise
            try:
                self.uniform.draw(rows, state)
            except Undecided:
                raise none_found from None

    def spelling(self, draw: Draw) -> Draw:
        def draw_values(rows: Array, state: State) -> None:
            draw(rows, state)
            if not self.rules.entries.are_positions:
                rows[:] = self.rules.entries.values[rows]

        return draw_values

    def count(self) -> int:
        rules = self.rules
        with self._refusing("counting"):
            orders = rules.constraints[0].count(rules.pins) if len(rules.constraints) == 1 else None
            if orders is None and not self._has_graph():
                return listing.count(rules)
            orders = rules.graph.count() if orders is None else orders
        return orders // rules.entries.repeats(rules.pins)

    @contextlib.contextmanager
    def ranks(self) -> Iterator[Graph | listing.Listing]:
        with self._refusing("ranking"), self.rules.lock:
            if not self._table.grow(MAX_STEPS):
                raise TooLarge
            yield self._table

    @functools.cached_property
    def _table(self) -> Graph | listing.Listing:
        return self.rules.graph if self._has_graph() else listing.Listing(self.rules)

    def _has_graph(self) -> bool:
        return self.rules.graph.kinds.has_states and not self.rules.filters

    @contextlib.contextmanager
    def _refusing(self, doing: str) -> Iterator[None]:
        try:
            yield
        except TooLarge:
            raise self.rules.undecided(
                f"{doing} exactly takes too much time or memory",
                option(
                    "Checking an order still works, and sampling, completing and listing may",
                    "You can still shuffle the table, or --check it",
                ),
            ) from None
