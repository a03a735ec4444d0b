"""The names of _views.pxd, */pointers.pxd and _intrinsics.pxd, as type checkers see them.

mypy rejects `cython.int[::1]`, and an alias for it compiles untyped without a warning.
"""

from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

Buffer: TypeAlias = Any  # A contiguous memoryview or array.


class Text(Protocol):
    """Read-only bytes."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> int: ...


class _Vector(Text, Protocol):
    def __setitem__(self, index: int, value: int, /) -> None: ...


Bytes = _Vector  # uint8
Ints = _Vector  # int32
Longs = _Vector  # int64
Words = _Vector  # uint64
Integers = _Vector  # Ints or Longs: a C function that takes it is compiled for each.


class Reals(Protocol):
    """Doubles."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> float: ...
    def __setitem__(self, index: int, value: float, /) -> None: ...


class _Matrix(Protocol):
    """C-contiguous."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __getitem__(self, index: tuple[int, int], /) -> int: ...
    def __setitem__(self, index: tuple[int, int], value: int, /) -> None: ...


Flags = _Matrix  # uint8
Rows = _Matrix  # int32
WordRows = _Matrix  # uint64


def _as_pointer(buffer: Buffer) -> _Vector:
    """A pointer has no length, and takes the rows of a matrix one after another."""
    raise NotImplementedError


as_text = as_bytes = as_ints = as_longs = _as_pointer


@dataclass
class Wide:
    """An integer modulo 2^128, in two words."""

    low: int
    high: int


def count_ones(word: int) -> int:
    """The number of bits that are set."""
    raise NotImplementedError


def trailing_zeros(word: int) -> int:
    """The place of the lowest bit that is set. The word is not 0."""
    raise NotImplementedError


def prefetch(address: object) -> None:
    """Hint that this memory will soon be needed."""
    raise NotImplementedError
