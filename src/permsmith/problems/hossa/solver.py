"""Solving hossa."""

from permsmith._core import hossas
from permsmith._core.buffers import MAX_VALUE
from permsmith._core.errors import Infeasible, InvalidInput
from permsmith.problems.adapter import require_range

TYPE_CHECKING = False
if TYPE_CHECKING:
    from permsmith._core.flaws import Flaw

MAX_PRICE = 1_000_000  # In the contest.


def describe(flaw: "Flaw") -> str:
    """Count positions from 1, and leave prices as they are."""
    from permsmith._core.flaws import DROP, REPEAT, Flaw

    wording = {
        REPEAT: REPEAT.wording + "; prices must be distinct",
        DROP: "not a hossa: " + DROP.wording,
    }
    return Flaw(flaw.kind, tuple(p + 1 for p in flaw.positions), flaw.values).describe(0, wording)


def solve(values: memoryview) -> memoryview:
    if values.itemsize == 8:  # The reader narrows nothing negative.
        require_range(values, 0, MAX_VALUE, "a price from 0 up")
    if flaw := hossas.flaw(values):
        raise InvalidInput(describe(flaw))
    if not hossas.step(values, False):
        raise Infeasible("there is no next hossa: the falling sequence is the last")
    return values
