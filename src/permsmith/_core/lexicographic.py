"""Check, complete, repair and step permutations, derangements and single cycles.

Values are int32 buffers within -1..n-1, where -1 is open. They are changed in place.
"""

from permsmith._core.buffers import int32s, zeroed
from permsmith._core.errors import Infeasible
from permsmith._core.flaws import FIXED_POINT, REPEAT, SHORT_CYCLE, STRANDED, Flaw
from permsmith._kernels import lexicographic as kernel

ANY, NO_FIXED_POINT, ONE_CYCLE = 0, 1, 2  # The kernel's rules.


class Placement(kernel.Placement):
    """The entries of `values` that a rule admits, taken in order up to the first that it does not.

    `at_most` limits how many are looked at. `fill` may follow, or else stepping, which needs a
    whole member. A placement made only `to_fill` keeps no more of its chains than their ends.
    """

    def __init__(
        self, values: memoryview, rule: int, at_most: int | None = None, *, to_fill: bool = False
    ) -> None:
        n = len(values)
        self.values, self._rule = values, rule
        self.heads = int32s(n if rule == ONE_CYCLE else 0)
        tails = int32s(n) if rule == ONE_CYCLE and not to_fill else self.heads
        super().__init__(values, rule, zeroed(n + 2), self.heads, tails)
        self.stop = self.admit(n if at_most is None else min(at_most, n))

    def flaw(self) -> Flaw | None:
        """Why the first illegal entry is illegal."""
        if self.stop == len(self.values):
            return None
        value, (is_repeat, positions) = self.values[self.stop], self.witness(self.stop)
        if is_repeat or self._rule == NO_FIXED_POINT:
            return Flaw(REPEAT if is_repeat else FIXED_POINT, positions, (value,))
        return Flaw(SHORT_CYCLE, positions)

    def fill(self, *, largest: bool = False) -> Flaw | None:
        """Fill the open entries, if all others are legal. Return a flaw if one is stranded."""
        stranded = self.fill_open(largest, int32s(len(self.values)))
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
    kept.fill_rest(kept.stop)
