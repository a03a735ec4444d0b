"""Random orders that keep to given keys."""

import numpy as np
from numpy.typing import NDArray

from permsmith._kernels import sampling
from permsmith.engine.arrays import Array, State, empty_rows


def random_orders(count: int, n: int, state: State) -> Array:
    rows = empty_rows(count, n)
    sampling.shuffle_rows(rows, 0, state)
    return rows


def sorted_at_random(keys: NDArray[np.integer], state: State) -> Array:
    """Return the indices that sort each row of keys, with ties in a uniformly random order."""
    shuffled = random_orders(len(keys), keys.shape[1], state)
    narrow = keys.astype(np.min_scalar_type(keys.shape[1]))  # NumPy sorts 16 bits in linear time.
    order = np.argsort(np.take_along_axis(narrow, shuffled, 1), axis=1, kind="stable")
    return np.take_along_axis(shuffled, order, 1)
