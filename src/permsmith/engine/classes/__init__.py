"""Counts and draws for positions and values that have classes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._kernels.labels import Arrangement
from permsmith.engine.arrays import Array


class Classes(NamedTuple):
    """Position i has class `labels[i]`. Value v has class `class_of[v]`, and `supply[v]` copies.

    A position takes a value of its own class if `alike`, and else of any other. The values here
    are codes from 0, which a family may print as others.
    """

    labels: Array
    class_of: Array
    supply: Array
    size: int  # The number of classes.
    alike: bool

    def mirrored(self) -> "Classes":
        """The same with the values in falling order, so that the next member is the previous."""
        return self._replace(class_of=self.class_of[::-1].copy(), supply=self.supply[::-1].copy())

    def mirror(self, codes: Array) -> Array:
        return len(self.supply) - 1 - codes

    def breaks_rule(self, codes: Array) -> NDArray[np.bool]:
        return np.asarray((self.class_of[codes] == self.labels) != self.alike)

    def free(self, codes: Array) -> Array:
        """The unused copies of each value, below 0 if too many are used."""
        used = np.bincount(codes + 1, minlength=len(self.supply) + 1)[1:]
        return self.supply - used.astype(np.int32)

    def open_and_free(self, codes: Array, free: Array) -> tuple[Array, Array]:
        """How many open positions and free values each class has."""
        positions = np.bincount(self.labels[codes == OPEN], minlength=self.size)
        values = np.bincount(self.class_of, free, self.size)
        return positions.astype(np.int32), values.astype(np.int32)

    def arrangement(self, codes: Array, free: Array, load: Array) -> Arrangement:
        return Arrangement(codes, self.labels, self.class_of, free, load, self.alike)

    def member(self, codes: Array) -> Arrangement:
        return self.arrangement(codes, np.zeros_like(self.supply), np.zeros(self.size, np.int32))
