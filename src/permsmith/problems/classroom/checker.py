"""Checking classroom. Its one right answer decides; its rules explain."""

from permsmith._core import flaws
from permsmith._core.buffers import narrowed
from permsmith._core.errors import plural
from permsmith._core.lexicographic import ONE_CYCLE, Placement
from permsmith.problems.adapter.answers import IntegerChecker, first_difference

_STRANGER = "chair {place} has {value} in front of it; the chairs are numbered from 1 to {n}"
_WORDING = {
    flaws.REPEAT: "chair {v[0]} is in front of both chair {p[0]} and chair {p[1]}",
    flaws.SHORT_CYCLE: "chairs {cycle} form a short ring; one ring must hold all the chairs",
}


class ClassroomChecker(IntegerChecker):
    def fault(self, answer: memoryview) -> str | None:
        best = self.right_answer()
        chair = first_difference(best, answer)
        if chair == self.n:
            return None
        if reason := self.stranger(answer, _STRANGER):
            return reason
        if flaw := Placement(narrowed(answer, -1), ONE_CYCLE).flaw():
            return flaw.describe(1, _WORDING)
        kept, longest = (first_difference(self._input, ring) for ring in (answer, best))
        if kept < longest:
            return (
                f"a longer prefix exists: this ring keeps {plural(kept, 'value')} "
                f"at the start of the input, but {longest:,} can be kept"
            )
        return (
            f"a smaller answer with as long a prefix exists: it has chair {best[chair]}, "
            f"not {answer[chair]}, in front of chair {chair + 1}"
        )
