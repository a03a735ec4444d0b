"""Orders of 1..n on which programs tend to be wrong or slow."""

import math

import numpy as np

from permsmith.problems.adapter.cases import Rng, Shape, Values, joined, run, zigzag


def _nearly_sorted(n: int, rng: Rng) -> Values:
    values, pair = run(1, n), rng.integers(n, size=2)
    values[pair] = values[pair[::-1]]
    return values


def _falling_runs(n: int, rng: Rng) -> Values:
    """Both the longest rising and the longest falling subsequence have about √n values."""
    width = math.isqrt(n)
    return joined(*(part[::-1] for part in np.split(run(1, n), range(width, n, width))))


ORDERS: dict[str, Shape] = {
    "increasing": lambda n, _: run(1, n),
    "decreasing": lambda n, _: run(n, 1, -1),
    "rotated-left": lambda n, _: np.roll(run(1, n), -1),
    "rotated-right": lambda n, _: np.roll(run(1, n), 1),
    "halves-swapped": lambda n, _: np.roll(run(1, n), n // 2),
    "mountain": lambda n, _: joined(run(1, n)[::2], run(1, n)[1::2][::-1]),
    "valley": lambda n, _: joined(run(1, n)[::2][::-1], run(1, n)[1::2]),
    "zigzag": lambda n, _: zigzag(n),
    "nearly-sorted": _nearly_sorted,
    "falling-runs": _falling_runs,
}
