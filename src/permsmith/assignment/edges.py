"""The edge from a giver to a receiver as one integer, and sets of edges as sorted arrays."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Rng = np.random.Generator

NO_EDGES: Ints = np.empty(0, np.int64)
_SHIFT = 32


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
