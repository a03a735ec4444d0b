"""Solving hossa."""

from permsmith._core import flaws, hossas
from permsmith._core.buffers import MAX_VALUE
from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.flaws import Flaw
from permsmith.problems.adapter import require_range

MAX_PRICE = 1_000_000  # In the contest.

_WORDING = {
    flaws.REPEAT: flaws.REPEAT.wording + "; prices must be distinct",
    flaws.DROP: "not a hossa: " + flaws.DROP.wording,
}


def describe(flaw: Flaw) -> str:
    """Count positions from 1, and leave prices as they are."""
    return Flaw(flaw.kind, tuple(p + 1 for p in flaw.positions), flaw.values).describe(0, _WORDING)


def solve(values: memoryview) -> memoryview:
    if values.itemsize == 8:  # The reader narrows nothing negative.
        require_range(values, 0, MAX_VALUE, "a price from 0 up")
    if flaw := hossas.flaw(values):
        raise InvalidInput(describe(flaw))
    if not hossas.step(values, False):
        raise Infeasible("there is no next hossa: the falling sequence is the last")
    return values
