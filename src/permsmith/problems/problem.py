"""What every problem provides."""

import sys

from permsmith._core.buffers import widened
from permsmith._core.errors import InvalidInput
from permsmith._kernels import integers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, SupportsIndex, TypeAlias

    from permsmith.problems.cases import Cases
    from permsmith.problems.checkers import Checker

    Integers: TypeAlias = Iterable[SupportsIndex]


class Problem:
    """A contest problem. Its input is n and then n values; its answer is n values.

    Its checker and its cases live in modules of its name under `checkers` and `cases`, which
    `solve` never loads. This is a plain class because dataclasses would double the start-up time.
    """

    name: str
    min_n: int
    max_n: int
    time_limit: float  # Seconds.
    memory_limit: int  # MiB.

    def solve(self, values: memoryview) -> memoryview:
        """Answer for the int64 input values, which may be overwritten.

        The result is either int64 as printed, or an int32 permutation counted from 0.
        """
        raise NotImplementedError

    def solve_sequence(self, values: "Integers") -> list[int]:
        """Answer for any integer sequence, as printed."""
        from permsmith._core.iterables import to_int64  # Too slow to import for `solve`.

        buffer = to_int64(values, first_position=1)
        if not buffer:
            raise InvalidInput("there are no values; expected at least one")
        return as_printed(self.solve(buffer)).tolist()

    def require_promises(self, values: memoryview) -> None:
        """Raise unless the contest could give these int64 values, which may be overwritten."""
        self.require_size(len(values))
        self.require_own_promises(values)
        self.solve(values)

    def require_size(self, n: int) -> None:
        """Raise unless the contest allows this n."""
        if not self.min_n <= n <= self.max_n:
            raise InvalidInput(
                f"n is {n:,}; in {self.name} it must be from {self.min_n} to {self.max_n:,}"
            )

    def require_own_promises(self, values: memoryview) -> None:
        """Raise for what the contest rules out but `solve` accepts, apart from sizes."""

    def checker(self, values: memoryview) -> "Checker":
        """Return the checker for int64 input values, which `solve` may overwrite."""
        checker: Checker = self._part("checkers").CHECKER(self, values)
        return checker

    def cases(self) -> "Cases":
        """Return the ways to make and shrink inputs. This loads NumPy."""
        cases: Cases = self._part("cases").CASES
        return cases

    def _part(self, package: str) -> "Any":
        name = f"permsmith.problems.{package}.{self.name}"
        __import__(name)
        return sys.modules[name]


def as_printed(solution: memoryview) -> memoryview:
    """Return what `Problem.solve` gave as the int64 values that are printed."""
    return widened(solution, 1) if solution.itemsize == 4 else solution


def require_range(values: memoryview, lowest: int, highest: int, expected: str) -> None:
    """Raise for the first int64 value outside lowest..highest."""
    if (position := integers.first_outside(values, lowest, highest)) >= 0:
        raise InvalidInput(f"value {position + 1:,} is {values[position]}; expected {expected}")
