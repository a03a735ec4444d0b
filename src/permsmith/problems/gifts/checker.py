"""Checking gifts, which has many right answers, by its rules alone."""

from permsmith._core.buffers import narrowed
from permsmith._core.lexicographic import NO_FIXED_POINT, Placement
from permsmith._kernels import checking
from permsmith.problems.adapter.answers import IntegerChecker
from permsmith.problems.gifts.solver import describe

_STRANGER = "friend {place} gives to {value}; the friends are numbered from 1 to {n}"


class GiftsChecker(IntegerChecker):
    has_one_answer = False

    def fault(self, answer: memoryview) -> str | None:
        if reason := self.stranger(answer, _STRANGER):
            return reason
        if (giver := checking.first_overruled(self._input, answer)) >= 0:
            self.blamed = giver
            return (
                f"friend {giver + 1} gives to friend {answer[giver]}, "
                f"but has already chosen friend {self._input[giver]}"
            )
        if flaw := Placement(narrowed(answer, -1), NO_FIXED_POINT).flaw():
            self.blamed = flaw.positions[-1]
            return describe(flaw)
        return None
