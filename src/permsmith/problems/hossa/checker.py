"""Checking hossa. Its one right answer decides; its rules explain."""

from permsmith._core import hossas
from permsmith._core.buffers import int64s
from permsmith._kernels import checking
from permsmith.problems.adapter.answers import IntegerChecker, first_difference
from permsmith.problems.hossa.solver import describe


class HossaChecker(IntegerChecker):
    def fault(self, answer: memoryview) -> str | None:
        following = self.right_answer()
        position = first_difference(following, answer)
        if position == self.n:
            return None
        if flaw := hossas.flaw(answer):
            return describe(flaw)
        if reason := _changed_price(following, answer):
            return reason
        if checking.hossa_precedes(following, answer):
            mistake = "this hossa skips the next one"
        elif first_difference(_previous(following), answer) == self.n:
            mistake = "this is the input again, not the next hossa"
        else:
            mistake = "this hossa comes before the input, not after it"
        return (
            f"{mistake}; position {position + 1} should hold {following[position]}, "
            f"not {answer[position]}"
        )


def _changed_price(following: memoryview, answer: memoryview) -> str | None:
    ours, theirs = int64s(len(answer)), int64s(len(answer))
    checking.sort_hossa(following, ours)
    checking.sort_hossa(answer, theirs)
    rank = first_difference(ours, theirs)
    if rank == len(answer):
        return None
    if theirs[rank] < ours[rank]:
        return f"the price {theirs[rank]} is not in the input; the answer reorders the same prices"
    return f"the input's price {ours[rank]} is missing; the answer reorders the same prices"


def _previous(hossa: memoryview) -> memoryview:
    """Solving overwrote the input, and stepping back recovers it."""
    prices = int64s(len(hossa))
    prices[:] = hossa
    hossas.step(prices, True)
    return prices
