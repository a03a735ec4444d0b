"""The members that agree with some pins, as something to count and to draw from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith.families.arguments import Array, State, empty_rows


class Choices(NamedTuple):
    """A set of rows that is not empty. Neither function does any work until it is called."""

    total: Callable[[], int]
    draw: Callable[[Array, State], None]  # Fills one or more rows, each uniformly.

    def placed(
        self, given: Array, places: NDArray[np.integer], values: NDArray[np.integer]
    ) -> "Choices":
        """Return the completions of `given` in which a row q puts values[q[j]] at places[j]."""

        def draw(rows: Array, state: State) -> None:
            rows[:] = given
            if len(places):
                drawn = empty_rows(len(rows), len(places))
                self.draw(drawn, state)
                rows[:, places] = values.astype(np.int32)[drawn]

        return Choices(self.total, draw)


def unused_values(given: Array) -> NDArray[np.intp]:
    """Return the values of 0..n-1 that `given` lacks, rising."""
    unused = np.ones(len(given) + 1, bool)
    unused[given] = False  # Open entries land on the spare one at the end.
    return np.flatnonzero(unused[:-1])
