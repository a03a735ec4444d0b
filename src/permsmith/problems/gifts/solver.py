"""Solving gifts: the lexicographically smallest completion."""

from permsmith._core.buffers import narrowed
from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.lexicographic import NO_FIXED_POINT, Placement
from permsmith.problems.adapter import require_range

TYPE_CHECKING = False
if TYPE_CHECKING:
    from permsmith._core.flaws import Flaw


def describe(flaw: "Flaw") -> str:
    from permsmith._core.flaws import FIXED_POINT, REPEAT, STRANDED

    wording = {
        REPEAT: "friends {p[0]} and {p[1]} both give to friend {v[0]}; nobody may receive twice",
        FIXED_POINT: "friend {p[0]} gives to themself; everybody must give to somebody else",
        STRANDED: "no answer exists: friend {p[0]} is left with only themself",
    }
    return flaw.describe(1, wording)


def solve(values: memoryview) -> memoryview:
    n = len(values)
    require_range(values, 0, n, f"a friend from 1 to {n}, or 0 for undecided")
    placement = Placement(narrowed(values, -1), NO_FIXED_POINT)
    if flaw := placement.flaw():
        raise InvalidInput(describe(flaw))
    if flaw := placement.fill():
        raise Infeasible(describe(flaw))
    return placement.values
