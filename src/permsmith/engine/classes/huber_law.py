"""The bound of Huber and Law's samplers, which `_kernels/rejection.py` explains."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._kernels import rejection

Reals: TypeAlias = NDArray[np.float64]

# Sinkhorn's scaling sets only the speed.
MOST_SCALINGS = 200
SETTLED = 1e-3  # The sum of the squared changes in the logarithms of the weights.


def log_bound(row_sums: Reals, repeats: NDArray[np.integer] | int = 1) -> float:
    """Return the logarithm of the bound on the permanent."""
    sums, index = np.unique(row_sums, return_inverse=True)
    factors = np.array([math.log(rejection.h(r)) - 1 for r in sums.tolist()])
    return math.fsum(factors[index] * repeats)
