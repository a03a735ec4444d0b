"""hossa: step to the next sequence that avoids the pattern 231."""

from permsmith._core import hossas
from permsmith._core.buffers import MAX_VALUE
from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.flaws import DROP, REPEAT, Flaw
from permsmith.problems.integers import IntegerChecker, IntegerProblem, Integers
from permsmith.problems.protocol import first_difference


class Hossa(IntegerProblem):
    name = "hossa"
    min_n, max_n, max_value = 2, 1_000_000, 1_000_000
    time_limit, memory_limit = 1.0, 128
    shift = 0

    def solution(self, values: memoryview) -> memoryview:
        if values.itemsize == 8:  # The reader narrows nothing negative.
            self.require_range(values, 0, MAX_VALUE, "a price from 0 up")
        if flaw := hossas.flaw(values):
            raise InvalidInput(_describe(flaw))
        if not hossas.step(values, False):
            raise Infeasible("there is no next hossa: the falling sequence is the last")
        return values

    def require_own_promises(self, values: memoryview) -> None:
        self.require_range(values, 0, self.max_value, f"a price from 0 to {self.max_value:,}")

    def fault(self, check: IntegerChecker, answer: memoryview) -> str | None:
        following = check.right_answer()
        place = first_difference(following, answer)
        if place == check.n:
            return None
        if flaw := hossas.flaw(answer):
            return _describe(flaw)
        if reason := _changed_price(following, answer):
            return reason
        remedy = f"position {place + 1} should hold {following[place]}, not {answer[place]}"
        # The highest price that moved decides: the further left it stands, the longer its P.
        moved = (pair for pair in zip(following, answer, strict=True) if pair[0] != pair[1])
        ours, theirs = max(moved, key=max)
        if theirs > ours:
            return f"this hossa skips the next one; {remedy}"
        if hossas.step(answer, False) and answer == following:
            return f"this is the input again, not the next hossa; {remedy}"
        return f"this hossa comes before the input, not after it; {remedy}"


def solve_hossa(values: Integers) -> list[int]:
    """Return the next hossa of the same distinct prices, in O(n) time.

    A hossa is a sequence that never drops below a level from which it has risen. It splits at its
    maximum into L, max, P. Hossas are ordered by the length of P, then by P, then by L. Raises
    `Infeasible` for the last one, which falls, and `InvalidInput` if the values are no hossa.

    >>> solve_hossa([10, 20, 70, 30])
    [20, 10, 70, 30]
    """
    return Hossa().solve_sequence(values)


def _describe(flaw: Flaw) -> str:
    """Count positions from 1, and leave prices as they are."""
    wording = {
        REPEAT: REPEAT.wording + "; prices must be distinct",
        DROP: "not a hossa: " + DROP.wording,
    }
    return Flaw(flaw.kind, tuple(p + 1 for p in flaw.positions), flaw.values).describe(0, wording)


def _changed_price(following: memoryview, answer: memoryview) -> str | None:
    if not (changed := {*following} ^ {*answer}):
        return None
    if (price := min(changed)) in answer:
        return f"the price {price} is not in the input; the answer reorders the same prices"
    return f"the input's price {price} is missing; the answer reorders the same prices"
