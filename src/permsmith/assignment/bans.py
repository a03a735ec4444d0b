"""Who may not give to whom, in memory that grows with the rules rather than with n²."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Rng = np.random.Generator

_FEW_LAYERS, _MANY_LAYERS, _SMALL_GROUP = 4, 32, 16


def among(values: Ints, ordered: Ints) -> Bools:
    """Say which values occur in a sorted array."""
    if not len(ordered):
        return np.zeros(values.shape, bool)
    found: Bools = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return found


def distinct(values: Ints) -> Ints:
    """Return the values in order, once each. Sorting is several times faster than np.unique."""
    ordered = np.sort(values, axis=None)
    return ordered[np.diff(ordered, prepend=-1) != 0] if len(ordered) else ordered


class Bans:
    """Groups and one-way bans. The pair giver → receiver has the code giver * n + receiver.

    Groups are dealt into layers, largest first, so that none overlap within a layer. A layer
    labels each person with their group there, or with a negative number of their own.
    """

    def __init__(self, n: int, groups: Iterable[Sequence[int]], never: Iterable[Sequence[int]]):
        self.n = n
        alone = list(range(-1, -1 - n, -1))
        layers = [alone.copy()]
        codes = [giver * n + receiver for giver, receiver in never]
        for label, group in enumerate(sorted(groups, key=len, reverse=True)):
            layer = next((row for row in layers if all(row[i] < 0 for i in group)), None)
            # A new layer costs n, though later groups may share it. The group's pairs cost size².
            is_small = len(layers) >= _FEW_LAYERS and len(group) <= _SMALL_GROUP
            is_cheaper = len(layers) >= _MANY_LAYERS and len(group) ** 2 <= n
            if layer is None and (is_small or is_cheaper):
                codes.extend(giver * n + receiver for giver in group for receiver in group)
                continue
            if layer is None:
                layers.append(layer := alone.copy())
            for member in group:
                layer[member] = label
        self.layers = np.array(layers, np.int32)
        self.codes = np.sort(np.array(codes, np.int64))

    def allows(self, givers: Ints, receivers: Ints) -> Bools:
        """Say which pairs break no ban. The arrays broadcast."""
        allowed: Bools = self.layers[0][givers] != self.layers[0][receivers]
        for layer in self.layers[1:]:
            allowed &= layer[givers] != layer[receivers]
        if len(self.codes):
            allowed &= ~among(givers * self.n + receivers, self.codes)
        return allowed
