"""What the state graph must know about one rule's machine."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._kernels import machines
from permsmith._kernels.machines import Machine
from permsmith.engine.arrays import Array


class Design(NamedTuple):
    """A machine that sees `labels[entry]`. Each use builds its own, since it holds a history.

    The rule stays the same if two labels with equal `roles` are swapped. If it only says where a
    label may stand, `allowed_at` gives those that one place takes.
    """

    labels: Array
    build: Callable[[Array], Machine]
    roles: NDArray[np.integer] | None = None
    allowed_at: Callable[[int], NDArray[np.bool]] | None = None

    def machine(self) -> Machine:
        return self.build(self.labels)


def linked(designs: Sequence[Design], n: int) -> Machine:
    """Return new machines for all of these, as one list."""
    head = None
    for design in reversed(designs):
        head = design.machine().then(head)
    return head or Machine(np.zeros(n, np.int32))


def of_matrix(allowed: NDArray[np.bool]) -> Design:
    """The rule that allowed[i, p[i]] is true. Entries with equal columns share a label."""
    columns = np.ascontiguousarray(np.packbits(allowed, axis=0).T)
    _, examples, labels = np.unique(
        columns.view(f"V{columns.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    matrix = np.ascontiguousarray(allowed[:, examples])
    deadlines = (len(matrix) - 1 - matrix[::-1].argmax(axis=0)).astype(np.int32)
    return Design(
        labels.astype(np.int32),
        lambda labels: machines.Matrix(labels, matrix.view(np.uint8), deadlines),
        allowed_at=matrix.__getitem__,
    )


def numbered(columns: Iterable[NDArray[np.integer] | NDArray[np.bool]], size: int) -> Array:
    """Number the different rows of these columns, which hold no negative number, from 0."""
    numbers = np.zeros(size, np.int64)
    for column in columns:
        numbers = np.unique(numbers << 32 | column, return_inverse=True)[1]
    return numbers.astype(np.int32)
