"""classroom: repair to a single cycle (Codeforces Gym 103577 M, "Classroom Reordering")."""

from permsmith._core import flaws
from permsmith._core.buffers import narrowed
from permsmith._core.errors import plural
from permsmith._core.lexicographic import ONE_CYCLE, Placement, repair
from permsmith.problems.integers import IntegerChecker, IntegerProblem, Integers
from permsmith.problems.protocol import first_difference

_STRANGER = "chair {place} has {value} in front of it; the chairs are numbered from 1 to {n}"
_WORDING = {
    flaws.REPEAT: "chair {v[0]} is in front of both chair {p[0]} and chair {p[1]}",
    flaws.SHORT_CYCLE: "chairs {cycle} form a short ring; one ring must hold all the chairs",
}


class Classroom(IntegerProblem):
    name = "classroom"
    min_n, max_n = 1, 500_000
    time_limit, memory_limit = 1.0, 256
    shift = 1

    def solution(self, values: memoryview) -> memoryview:
        n = len(values)
        self.require_range(values, 1, n, f"a chair from 1 to {n}")
        ring = narrowed(values, -1)
        repair(ring, ONE_CYCLE)
        return ring

    def fault(self, check: IntegerChecker, answer: memoryview) -> str | None:
        best = check.right_answer()
        chair = first_difference(best, answer)
        if chair == check.n:
            return None
        if reason := check.stranger(answer, _STRANGER):
            return reason
        if flaw := Placement(narrowed(answer, -1), ONE_CYCLE).flaw():
            return flaw.describe(1, _WORDING)
        kept, longest = (first_difference(check.input, ring) for ring in (answer, best))
        if kept < longest:
            return (
                f"a longer prefix exists: this ring keeps {plural(kept, 'value')} "
                f"at the start of the input, but {longest:,} can be kept"
            )
        return (
            f"a smaller answer with as long a prefix exists: it has chair {best[chair]}, "
            f"not {answer[chair]}, in front of chair {chair + 1}"
        )


def solve_classroom(values: Integers) -> list[int]:
    """Return the single cycle that shares the longest prefix with the values, in O(n) time.

    values[i - 1] is the chair, from 1 to n, in front of chair i. Chairs may repeat. Of equally
    good cycles, the answer is the lexicographically smallest.

    >>> solve_classroom([3, 4, 6, 5, 7, 1, 2])
    [3, 4, 6, 5, 7, 2, 1]
    """
    return Classroom().solve_sequence(values)
