"""Plain integer buffers."""

import mmap

from permsmith._kernels import integers

MAX_N = 10**8
MAX_VALUE = 2**63 - 1
OPEN = -1  # An undecided entry.

_HUGE_PAGE = 2 << 20


def zeroed(size: int, *, sparse: bool = False) -> memoryview:
    """Return zero bytes. Large blocks cost memory only where they are touched.

    A `sparse` block is one that is seldom touched beyond its start.
    """
    if size < 1 << 16:
        return memoryview(bytearray(size))
    # A huge page costs as much as a hundred small ones, and replaces 512. `solve` gains a sixth.
    is_huge = size >= _HUGE_PAGE // 4 and not sparse and hasattr(mmap, "MADV_HUGEPAGE")
    try:
        block = mmap.mmap(-1, size + is_huge * (-size % _HUGE_PAGE), access=mmap.ACCESS_COPY)
    except OSError:
        raise MemoryError from None
    if is_huge:
        try:  # noqa: SIM105 (contextlib is slow to import)
            block.madvise(mmap.MADV_HUGEPAGE)
        except OSError:
            pass
    return memoryview(block)[:size]


def int32s(n: int) -> memoryview:
    return zeroed(4 * n).cast("i")


def int64s(n: int) -> memoryview:
    return zeroed(8 * n).cast("q")


def narrowed(values: memoryview, shift: int = 0) -> memoryview:
    """Return values, whose range was checked, as int32 with `shift` added: in place if they are."""
    result = values if values.itemsize == 4 else int32s(len(values))
    integers.narrow(values, shift, result)
    return result


def widened(values: memoryview, shift: int = 0) -> memoryview:
    """Return int32 values as int64 with `shift` added."""
    result = int64s(len(values))
    integers.widen(values, shift, result)
    return result
