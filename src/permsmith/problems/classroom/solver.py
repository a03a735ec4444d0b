"""Solving classroom."""

from permsmith._core import lexicographic
from permsmith._core.buffers import narrowed
from permsmith.problems.adapter import require_range


def solve(values: memoryview) -> memoryview:
    n = len(values)
    require_range(values, 1, n, f"a chair from 1 to {n}")
    ring = narrowed(values, -1)
    lexicographic.repair(ring, lexicographic.ONE_CYCLE)
    return ring
