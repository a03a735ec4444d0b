"""Hossas: sequences that avoid the pattern 231, which are those that one stack can sort.

A hossa is a tree: its maximum is the root, L the smaller prices before it, and P the larger
prices after it. The first of a size rises throughout, and the last falls throughout.
Prices are int32 or int64, from 0 up.
"""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Buffer, Integers, Ints, as_ints, as_longs


def _witness(prices: Integers, n: cython.Py_ssize_t, stack: Integers) -> tuple[int, ...]:
    """Sort by a stack, up to the first price that fails to pass an earlier one, the `floor`.

    Whether a turn pushes or pops cannot be predicted, so a mask chooses.
    """
    floor: cython.longlong = -1  # The last price popped: the highest that was risen from or met.
    top: cython.ulonglong = -1  # Unsigned, the bottom of the stack exceeds every price.
    depth: cython.Py_ssize_t = 1
    position: cython.Py_ssize_t = 0
    price: cython.longlong = prices[0] if n else 0
    stack[0] = stack[1] = -1
    while position < n and price > floor:
        under_top: cython.longlong = stack[depth - 1]
        following: cython.longlong = prices[position + 1] if position + 1 < n else 0
        stack[depth + 1] = price
        pushes: cython.longlong = -cython.cast(
            cython.longlong, cython.cast(cython.ulonglong, price) < top
        )
        floor = top ^ (top ^ floor) & pushes
        top = under_top ^ (under_top ^ price) & pushes
        price ^= (price ^ following) & pushes
        depth -= 1 + 2 * pushes
        position -= pushes
    if position == n:
        return ()
    start: cython.Py_ssize_t = 0
    for twin in range(position):
        if prices[twin] == prices[position]:
            return twin, position
        if prices[twin] == floor:
            start = twin
    rise: cython.Py_ssize_t = start + 1
    while prices[rise] < floor:
        rise += 1
    return start, rise, position


def witness(prices: Buffer, stack: Buffer) -> tuple[int, ...]:
    """The positions of two equal prices, or of three that rise and drop; none for a hossa.

    The last of them is as early as can be. `stack` has n + 2 entries of the prices' type.
    """
    if prices.itemsize == 4:
        return _witness(as_ints(prices), len(prices), as_ints(stack))
    return _witness(as_longs(prices), len(prices), as_longs(stack))


def _reverse(prices: Integers, start: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> None:
    stop -= 1
    while start < stop:
        prices[start], prices[stop] = prices[stop], prices[start]
        start += 1
        stop -= 1


def _advance(prices: Integers, n: cython.Py_ssize_t) -> cython.bint:
    """Find the first peak whose L and P both fall, and move one price from its L to its P.

    Every L that is passed on the way is last in its own order, and starts again as first.
    """
    peak: cython.Py_ssize_t = 1
    while peak < n and prices[peak] < prices[peak - 1]:
        peak += 1
    if peak >= n:
        return False
    while True:
        top: cython.longlong = prices[peak]
        left: cython.Py_ssize_t = peak - 1
        while left and prices[left - 1] < top:
            left -= 1
        _reverse(prices, left, peak)
        end: cython.Py_ssize_t = peak + 1
        while end < n and prices[end] < prices[end - 1]:
            end += 1
        if end == n or prices[end] > top:
            prices[peak] = prices[peak - 1]
            prices[peak - 1] = top
            _reverse(prices, peak + 1, end)
            return True
        peak = end


def _retreat(prices: Integers, n: cython.Py_ssize_t) -> cython.bint:
    """Find the first peak whose L and P both rise, and move one price from its P to its L."""
    left: cython.Py_ssize_t = 0
    peak: cython.Py_ssize_t = 0
    while peak + 1 < n and prices[peak] < prices[peak + 1]:
        peak += 1
    if peak + 1 >= n:
        return False
    while True:
        top: cython.longlong = prices[peak]
        end: cython.Py_ssize_t = peak + 2
        while end < n and prices[end - 1] < prices[end] < top:
            end += 1
        if end == n or prices[end] > top:
            prices[peak] = prices[peak + 1]
            prices[peak + 1] = top
            _reverse(prices, left, peak + 1)
            _reverse(prices, peak + 2, end)
            return True
        _reverse(prices, left, peak)
        left = peak + 1
        peak = end - 1


def step(prices: Buffer, back: cython.bint) -> bool:
    """Turn a hossa into its neighbour, or return False at an end."""
    n: cython.Py_ssize_t = len(prices)
    if prices.itemsize == 4:
        return step_hossa(as_ints(prices), n, back)
    return _retreat(as_longs(prices), n) if back else _advance(as_longs(prices), n)


def step_hossa(prices: Ints, n: cython.Py_ssize_t, back: cython.bint) -> cython.bint:
    return _retreat(prices, n) if back else _advance(prices, n)
