"""The family that `Family.where` returns."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.flaws import Flaw, sentence
from permsmith.engine.arrays import Array, Completions, Draw
from permsmith.engine.graph import MAX_STEPS
from permsmith.families.arguments import Given
from permsmith.families.family import Family, Walker, cached
from permsmith.families.multiset_permutations import MultisetPermutations
from permsmith.families.permutations import Permutations
from permsmith.rules.constraint import ABSENT, Constraint
from permsmith.rules.engine import Engine
from permsmith.rules.labels import MAX_LABELS, shown
from permsmith.rules.membership import Membership, entries_of
from permsmith.rules.rule import Rule
from permsmith.rules.ruleset import RuleSet
from permsmith.rules.search import Search


class Narrowed(Family):
    """The members of a family that obey some rules, in lexicographic order."""

    __slots__ = ("_constraints", "_family", "_largest_entry", "_rules", "_universe")

    def __init__(self, family: Family, rules: tuple[Rule | Family, ...]) -> None:
        if family.n > MAX_LABELS:
            raise InvalidInput(f"n is {family.n:,}; rules take n up to {MAX_LABELS:,}")
        super().__init__(family.n)
        self._family, *others = (part for each in (family, *rules) for part in _parts(each))
        self._rules, self._largest_entry = tuple(others), family._largest_entry
        self._universe = entries_of(self._family)
        bound = map(self._constraint, (self._family, *others))
        self._constraints = [constraint for constraint in bound if not constraint.is_vacuous]

    def __repr__(self) -> str:
        return f"{self._family}.where({', '.join(map(repr, self._rules))})"

    def __reduce__(self) -> tuple[Any, tuple[object, ...]]:
        return operator.methodcaller("where", *self._rules), (self._family,)

    def _parameters(self) -> tuple[object, ...]:
        return self._family, self._rules

    def _constraint(self, rule: object) -> Constraint:
        if isinstance(rule, Rule):
            return rule._bind(self._universe)
        if not isinstance(rule, Family):
            advice = "; put a test of your own in satisfying(...)" if callable(rule) else ""
            raise InvalidInput(
                f"a rule must come from permsmith.rules or be a family, not {shown(rule)}{advice}"
            )
        if rule.n != self.n:
            raise InvalidInput(f"{rule} has n = {rule.n:,}, but the order has {self.n:,} places")
        return Membership(self._universe, rule)

    # Checking.

    @cached
    def _known_empty(self) -> Flaw | None:
        for constraint in self._constraints:
            if reason := constraint.shortage():
                return sentence(f"{constraint.title} cannot be met: {reason}")
        return None if self.n else self._flaw(self._universe.values)

    @cached
    def _any_order(self) -> Family:
        if self._largest_entry is None:
            return Permutations(self.n)
        return MultisetPermutations(self._universe.values)

    def _flaw(self, values: Array) -> Flaw | None:
        if flaw := self._any_order()._flaw(values):
            return flaw
        row = self._universe.first_copies(values)
        for constraint in self._constraints:
            if flaw := constraint.flaw(row):
                return flaw
        return None

    def _contains_rows(self, rows: Array) -> NDArray[np.bool]:
        held = self._any_order()._contains_rows(rows)
        for constraint in self._constraints:
            held[held] = constraint.holds(self._universe.first_copies(rows[held]))
        return held

    # Searching.

    def _require_members(self) -> None:
        """Each operation finds out for itself whether there is a member, in its own way."""
        if flaw := self._known_empty():
            raise Infeasible(flaw)

    @cached
    def _why_empty(self) -> Flaw | None:
        try:
            self._first()
        except Infeasible as error:
            return sentence(str(error))
        return None

    def _complete(self, given: Array) -> None:
        if self.n:
            rules = self._engine(given).rules
            given[:] = self._first_found(Search(rules), rules)

    def _last(self) -> Array:
        if not self.n:
            return self._first()
        rules = self._engine(None).rules
        return self._first_found(Search.backwards(rules), rules)

    def _first_found(self, search: Search, rules: RuleSet) -> Array:
        if not len(found := search.next_orders()):
            raise rules.infeasible()
        return self._universe.spelled(found[0])

    def _repair(self, values: Array) -> None:
        if not self.n:
            return
        search = Search(rules := self._engine(None).rules)
        longest = search.go_to(self._universe.copies_in_turn(values))
        until = search.steps + MAX_STEPS
        for length in range(longest, -1, -1):
            search.keep_only(length)
            if len(found := search.next_orders(until=until)):
                values[:] = self._universe.spelled(found[0])
                return
        raise rules.infeasible()

    def _walker(self, values: Array) -> Walker:
        self._refuse_non_member(values)
        ahead, waiting = self._from(values, back=False), values[None]

        def step(back: bool) -> bool:
            found = next(self._from(values, back), None)
            if found is not None:
                values[:] = found[0]
            return found is not None

        def list_rows(rows: Array) -> tuple[int, bool]:
            nonlocal waiting
            filled = 0
            while len(waiting) and filled < len(rows):
                taken = waiting[: len(rows) - filled]
                rows[filled : filled + len(taken)] = taken
                filled, waiting = filled + len(taken), waiting[len(taken) :]
                waiting = waiting if len(waiting) else next(ahead, waiting)
            return filled, len(waiting) > 0

        return Walker(values, step, list_rows)

    def _from(self, member: Array, back: bool) -> Iterator[Array]:
        """Yield the members after this one, or before it, in growing batches."""
        if not self.n:
            return
        rules, most = self._engine(None).rules, 1
        search = Search.backwards(rules) if back else Search(rules)
        search.go_to(self._universe.copies_in_turn(member))
        search.some(1)  # The member itself.
        while len(found := search.next_orders(most)):
            yield self._universe.spelled(found)
            most = 2 * len(found)

    # Counting, ranking and drawing.

    def _engine(self, given: Array | None) -> Engine:
        """The engine for these pins. That for the latest pins is kept, with what it has built."""
        if given is None or (given == OPEN).all():
            return self._unpinned_engine()
        latest: Engine | None = self._memory.get("latest")
        pins = self._universe.copies_in_turn(given)
        if ABSENT in pins:
            self._any_order()._complete(given.copy())  # It raises, and names the places.
        if latest is None or not np.array_equal(latest.rules.pins, pins):
            latest = Engine(RuleSet(self._universe, self._constraints, pins))
            self._memory["latest"] = latest
        return latest

    @cached
    def _unpinned_engine(self) -> Engine:
        return Engine(RuleSet(self._universe, self._constraints, np.full(self.n, OPEN, np.int32)))

    def _completions(self, given: Array | None) -> Completions:
        if not self._constraints or not self.n:
            return self._any_order()._agreeing(given)
        engine = self._engine(given)
        return Completions(engine.count, engine.spelling(engine.uniform.draw))

    def _rough_draw(self, given: Array | None) -> Draw | None:
        if not self._constraints or not self.n or (engine := self._engine(given)).uniform.is_cheap:
            return None
        return engine.spelling(engine.draw_roughly)

    def _small_ranker(self) -> None:
        return None

    def _rank(self, member: Array) -> int:
        with self._engine(None).ranks() as table:
            return table.rank(self._universe.first_copies(member), self._universe.values)

    def _unrank(self, rank: int) -> Array:
        with self._engine(None).ranks() as table:
            return self._universe.spelled(table.unrank(rank, self._universe.values))


def _parts(rule: Any) -> tuple[Any, ...]:
    return (rule._family, *rule._rules) if isinstance(rule, Narrowed) else (rule,)


def is_uniform(family: Family, given: Given | None = None) -> bool:
    """Return whether `family.sample(given=given, exact=False)` is exactly uniform."""
    pins = None if given is None else family._pins(given)
    family._agreeing(pins)
    return family._rough_draw(pins) is None
