"""Check and step hossas. Prices are int32 or int64, from 0 up."""

from permsmith._core.buffers import zeroed
from permsmith._core.flaws import DROP, REPEAT, Flaw
from permsmith._kernels import hossas as kernel


def flaw(prices: memoryview) -> Flaw | None:
    """Two equal prices, or three that rise and then drop below the start; None for a hossa."""
    stack = zeroed(prices.itemsize * (len(prices) + 2), sparse=True)
    positions = kernel.witness(prices, stack.cast("i" if prices.itemsize == 4 else "q"))
    if len(positions) == 2:
        return Flaw(REPEAT, positions, (prices[positions[0]],))
    return Flaw(DROP, positions, tuple(prices[at] for at in positions)) if positions else None


step = kernel.step
