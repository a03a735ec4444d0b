"""gifts: complete a derangement (Codeforces 1283C, "Friends and Gifts")."""

from permsmith._core import flaws
from permsmith._core.buffers import narrowed
from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.lexicographic import NO_FIXED_POINT, Placement
from permsmith._kernels import integers
from permsmith.problems.integers import IntegerChecker, IntegerProblem, Integers

_STRANGER = "friend {place} gives to {value}; the friends are numbered from 1 to {n}"
_WORDING = {
    flaws.REPEAT: "friends {p[0]} and {p[1]} both give to friend {v[0]}; nobody may receive twice",
    flaws.FIXED_POINT: "friend {p[0]} gives to themself; everybody must give to somebody else",
    flaws.STRANDED: "no answer exists: friend {p[0]} is left with only themself",
}


class Gifts(IntegerProblem):
    name = "gifts"
    min_n, max_n = 2, 200_000
    time_limit, memory_limit = 2.0, 256
    shift = 1
    has_one_answer = False

    def solution(self, values: memoryview) -> memoryview:
        n = len(values)
        self.require_range(values, 0, n, f"a friend from 1 to {n}, or 0 for undecided")
        placement = Placement(narrowed(values, -1), NO_FIXED_POINT)
        if flaw := placement.flaw():
            raise InvalidInput(flaw.describe(1, _WORDING))
        if flaw := placement.fill():
            raise Infeasible(flaw.describe(1, _WORDING))
        return placement.values

    def require_own_promises(self, values: memoryview) -> None:
        if (zeros := values.tolist().count(0)) < 2:
            found = "only one value is" if zeros else "no value is"
            raise InvalidInput(f"{found} 0; the contest promises at least two undecided friends")

    def fault(self, check: IntegerChecker, answer: memoryview) -> str | None:
        if reason := check.stranger(answer, _STRANGER):
            return reason
        if (giver := integers.first_overruled(check.input, answer)) >= 0:
            check.blamed = giver
            return (
                f"friend {giver + 1} gives to friend {answer[giver]}, "
                f"but has already chosen friend {check.input[giver]}"
            )
        if flaw := Placement(narrowed(answer, -1), NO_FIXED_POINT).flaw():
            check.blamed = flaw.positions[-1]
            return flaw.describe(1, _WORDING)
        return None


def solve_gifts(values: Integers) -> list[int]:
    """Fill in the zeros so that everybody receives one gift and nobody their own, in O(n) time.

    values[i - 1] is the friend, from 1, to whom friend i gives, or 0 if undecided. The answer is
    the lexicographically smallest. Raises `Infeasible` if there is none, and `InvalidInput` if
    somebody already gives to themself or receives twice.

    >>> solve_gifts([5, 0, 0, 2, 4])
    [5, 3, 1, 2, 4]
    """
    return Gifts().solve_sequence(values)
