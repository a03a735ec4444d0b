"""Check, complete, repair and step permutations, derangements and single cycles.

Values are int32 buffers within -1..n-1, where -1 is open. They are changed in place.
"""

from permsmith._core.buffers import int32s, zeroed
from permsmith._core.errors import Infeasible
from permsmith._core.flaws import FIXED_POINT, REPEAT, SHORT_CYCLE, STRANDED, Flaw
from permsmith._kernels import lexicographic as kernel

ANY, NO_FIXED_POINT, ONE_CYCLE = 0, 1, 2  # The kernel's rules.

NO_CHAINS = int32s(0)


def counting_up(n: int) -> memoryview:
    """Return 0..n-1 as int32."""
    values = int32s(n)
    kernel.count_up(values)
    return values


class Placement:
    """The entries of `values` that a rule admits, taken in order up to the first that it does not.

    `at_most` limits how many are looked at. `fill` may follow, or else stepping, which needs a
    whole member. A placement made only `to_fill` keeps no more of its chains than their ends.
    """

    def __init__(
        self, values: memoryview, rule: int, at_most: int | None = None, *, to_fill: bool = False
    ) -> None:
        n = len(values)
        self.values = values
        self.rule = rule
        self.taken = zeroed(n + 2)  # A spare at each end.
        self.head_of = self.tail_of = NO_CHAINS
        if rule == ONE_CYCLE:
            self.head_of = counting_up(n)
            self.tail_of = self.head_of if to_fill else counting_up(n)
        end = n if at_most is None else min(at_most, n)
        self.stop = kernel.admit(values, rule, end, self.taken, self.head_of, self.tail_of)

    @property
    def is_legal(self) -> bool:
        return self.stop == len(self.values)

    def flaw(self) -> Flaw | None:
        """Why the first illegal entry is illegal."""
        if self.is_legal:
            return None
        value = self.values[self.stop]
        if self.taken[value + 1]:
            return Flaw(REPEAT, (kernel.find(self.values, value), self.stop), (value,))
        if self.rule == NO_FIXED_POINT:
            return Flaw(FIXED_POINT, (value,), (value,))
        cycle = int32s(len(self.values))
        length = kernel.follow_cycle(self.values, value, cycle)
        return Flaw(SHORT_CYCLE, tuple(cycle[:length]))

    def fill(self, *, largest: bool = False) -> Flaw | None:
        """Fill the open entries, if all others are legal. Return a flaw if one is stranded."""
        values, places = self.values, int32s(len(self.values))
        stranded = kernel.fill_open(
            values, self.rule, largest, self.taken, places, self.head_of, self.tail_of
        )
        return Flaw(STRANDED, (stranded,), (stranded,)) if stranded >= 0 else None


def complete(values: memoryview, rule: int, *, largest: bool = False) -> None:
    """Fill the open entries with the smallest (or largest) completion, or raise Infeasible."""
    placement = Placement(values, rule, to_fill=True)
    if flaw := placement.flaw() or placement.fill(largest=largest):
        raise Infeasible(flaw)


def repair(values: memoryview, rule: int, at_most: int | None = None) -> None:
    """Keep the longest prefix that a member has, up to `at_most` entries, and complete it.

    No entry may be open, and some member must exist.
    """
    kept = Placement(values, rule, at_most, to_fill=True)
    kernel.fill_rest(values, rule, kept.stop, kept.taken, kept.head_of, kept.tail_of)
