"""An edge from giver to receiver as one integer, sets of edges as sorted arrays, and bans."""

import copy
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Rng = np.random.Generator

NO_EDGES: Ints = np.empty(0, np.int64)
_SHIFT = 32
FEW_LAYERS, SMALL_GROUP = 4, 16  # Past this many layers, a group this small is kept as edges.
MANY_LAYERS = 32  # Past this many, so is any group whose edges are fewer than the nodes.


def encode(givers: Ints, receivers: Ints) -> Ints:
    """Return edges, which sort by giver and then by receiver. The arrays broadcast."""
    return givers.astype(np.int64, copy=False) << _SHIFT | receivers  # An index may have 32 bits.


def ends(edges: Ints) -> tuple[Ints, Ints]:
    """Return the givers and the receivers."""
    return edges >> _SHIFT, edges & (1 << _SHIFT) - 1


def from_pairs(pairs: list[tuple[int, int]]) -> Ints:
    """Return the set of these (giver, receiver) pairs."""
    return distinct(encode(*np.array(pairs, np.int64).reshape(-1, 2).T))


def to_pairs(edges: Ints) -> list[tuple[int, int]]:
    """Return each edge as (giver, receiver)."""
    return list(zip(*(side.tolist() for side in ends(edges)), strict=True))


def reverse(edges: Ints) -> Ints:
    """Return each edge turned round."""
    return encode(*ends(edges)[::-1])


def degrees(edges: Ints, n: int) -> tuple[Ints, Ints]:
    """Return how many edges leave, and how many enter, each of n nodes."""
    givers, receivers = ends(edges)
    return np.bincount(givers, minlength=n), np.bincount(receivers, minlength=n)


def among(values: Ints, ordered: Ints) -> Bools:
    """Say which values occur in a sorted array."""
    if not len(ordered):
        return np.zeros(values.shape, bool)
    found: Bools = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return found


def distinct(*parts: Ints) -> Ints:
    """Return the values in order, once each. Sorting is several times faster than np.unique."""
    ordered: Ints = np.sort(np.concatenate([NO_EDGES, *parts]))
    is_first: Bools = np.diff(ordered, prepend=-1) != 0
    return ordered[is_first]


class Bans:
    """Loops, the edges inside each group, and single edges, in memory that grows with the rules.

    Groups are dealt into layers, largest first, so that none overlap within a layer. A layer
    labels each node with its group there, or with a negative number of its own.
    """

    def __init__(self, n: int, groups: Iterable[Sequence[int]] = (), edges: Ints = NO_EDGES):
        self.n = n
        alone = list(range(-1, -1 - n, -1))
        layers = [alone.copy()]
        pairs: list[tuple[int, int]] = []
        for label, group in enumerate(sorted(groups, key=len, reverse=True)):
            layer = next((row for row in layers if all(row[i] < 0 for i in group)), None)
            # A new layer costs n, though later groups may share it. The group's edges cost size².
            is_small = len(layers) >= FEW_LAYERS and len(group) <= SMALL_GROUP
            is_cheaper = len(layers) >= MANY_LAYERS and len(group) ** 2 <= n
            if layer is None and (is_small or is_cheaper):
                pairs.extend((giver, receiver) for giver in group for receiver in group)
                continue
            if layer is None:
                layers.append(layer := alone.copy())
            for member in group:
                layer[member] = label
        self.layers = np.array(layers, np.int32)
        self.edges = distinct(edges, from_pairs(pairs))

    def adding(self, edges: Ints, nodes: int = 0) -> "Bans":
        """Return the bans with more edges, and more nodes that are in no group."""
        wider = copy.copy(self)
        wider.n, wider.edges = self.n + nodes, distinct(self.edges, edges)
        wider.layers = np.pad(self.layers, ((0, 0), (0, nodes)))
        wider.layers[:, self.n :] = -1 - np.arange(self.n, wider.n)
        return wider

    def allows(self, givers: Ints, receivers: Ints) -> Bools:
        """Say which edges are not banned. The arrays broadcast."""
        allowed: Bools = self.layers[0][givers] != self.layers[0][receivers]
        for layer in self.layers[1:]:
            allowed &= layer[givers] != layer[receivers]
        if len(self.edges):
            allowed &= ~among(encode(givers, receivers), self.edges)
        return allowed
