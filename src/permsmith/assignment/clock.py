"""The time allowed for hard searches."""

import time

from permsmith._core.errors import Undecided


class Clock:
    """Starts when first read, so the work before a hard search does not use up its time.

    Choices between methods count steps instead, so that a seed gives one result on fast and slow
    machines alike, as long as no search runs out of time.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end: float | None = None

    def left(self) -> float:
        """Return the seconds left, or raise Undecided if there are none."""
        now = time.monotonic()
        if self._end is None:
            self._end = now + self.seconds
        if now >= self._end:
            raise self.ran_out()
        return self._end - now

    def ran_out(self) -> Undecided:
        """Return the error that ends the search."""
        return Undecided(
            f"undecided after {self.seconds:g} s: no draw was found, and none was proved "
            "impossible; raise the time limit or relax a rule"
        )
