"""Buffer types as type checkers see them. _views.pxd has the same names for the compiler.

mypy rejects `cython.int[::1]`, and an alias for it compiles untyped without a warning.
"""

from typing import Protocol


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
