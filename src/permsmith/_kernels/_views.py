"""The names of _views.pxd, */pointers.pxd and _intrinsics.pxd, as type checkers see them.

mypy rejects `cython.int[::1]`, and an alias for it compiles untyped without a warning.
"""

from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

Buffer: TypeAlias = Any  # A contiguous memoryview or array.
_Index = TypeVar("_Index", contravariant=True)
_Item = TypeVar("_Item")


class _View(Protocol[_Index, _Item]):
    def __len__(self) -> int: ...

    def __getitem__(self, index: _Index, /) -> _Item: ...

    def __setitem__(self, index: _Index, value: _Item, /) -> None: ...


Text = _View[int, int]  # Read-only bytes.
Reals = _View[int, float]  # double
Bytes = _View[int, int]  # uint8
Ints = _View[int, int]  # int32
Longs = _View[int, int]  # int64
Words = _View[int, int]  # uint64
Integers = _View[int, int]  # Ints or Longs: a C function that takes it is compiled for each.


class _Matrix(_View[tuple[int, int], int], Protocol):
    """C-contiguous."""

    @property
    def shape(self) -> tuple[int, ...]: ...


Flags = _Matrix  # uint8
Rows = _Matrix  # int32
WordRows = _Matrix  # uint64


def _as_pointer(buffer: Buffer) -> _View[int, int]:
    """A pointer has no length, and takes the rows of a matrix one after another."""
    raise NotImplementedError


as_text = as_bytes = as_ints = as_longs = _as_pointer
count_ones = int.bit_count


@dataclass
class Wide:
    """An integer modulo 2^128, in two words."""

    low: int
    high: int


def trailing_zeros(word: int) -> int:
    """The place of the lowest bit that is set. The word is not 0."""
    raise NotImplementedError


def prefetch(address: object) -> None:
    """Hint that this memory will soon be needed."""
    raise NotImplementedError
