"""A constraint is a rule that has met the entries of a family, and knows only their numbers.

Inside the engine an order holds the entries 0..n-1, each once. A multiset's copies of one value
are different entries here, and counts are divided by the ways to order the copies.
"""

import enum
import graphlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible, listing, option
from permsmith._core.flaws import Flaw
from permsmith._kernels import machines
from permsmith._kernels.machines import Machine
from permsmith.engine.arrays import Array, Draw
from permsmith.engine.long_numbers import factorials
from permsmith.engine.methods import Method

FREE = 0  # The label of the entries that a rule does not apply to.
ABSENT = -2  # In place of an entry, for a value of which no copy is left.

_MAX_IF_SLOW = 10_000  # Entries.


class Entries:
    """Entry e stands for `values[e]`. The values rise."""

    def __init__(self, values: Array) -> None:
        self.values, self.n = values, len(values)
        self.are_positions = np.array_equal(values, np.arange(self.n))

    def first_copies(self, rows: Array) -> Array:
        """Return an entry for each value of some members. That is enough to look up labels."""
        return rows if self.are_positions else self.values.searchsorted(rows).astype(np.int32)

    def copies_in_turn(self, row: Array) -> Array:
        """Return a different entry for each value, or ABSENT. Open places stay open."""
        order = np.argsort(row, kind="stable")
        rising = row[order]
        entries = np.empty(self.n, np.int32)
        entries[order] = self.values.searchsorted(rising) + np.arange(self.n)
        entries[order] -= rising.searchsorted(rising).astype(np.int32)
        entries[entries >= self.values.searchsorted(row, "right")] = ABSENT
        entries[row == OPEN] = OPEN
        return entries

    def repeats(self, pins: Array) -> int:
        """Return how many orders of entries give one member that agrees with the pins."""
        unpinned = np.delete(self.values, pins[pins != OPEN])
        return int(factorials(np.unique(unpinned, return_counts=True)[1]))


class Scope(enum.Enum):
    """What a constraint looks at. That decides which pieces of a valid order obey it too."""

    NEIGHBOURS = "nearby places, wherever they are"
    SEQUENCE = "which of two entries comes first"
    GROUPS = "whether each label fills one stretch"
    WHOLE = "anything"


class Constraint:
    """It sees `labels[entry]` at each place, through the machine that `build` makes for them.

    The constraint stays the same if two labels with equal `roles` are swapped. If it only says
    where a label may stand, `allowed_at` gives those that one place takes. A subclass with no
    machine supplies `holds`, and can only filter whole orders. The other methods bring speed.
    """

    title = ""
    scope = Scope.WHOLE
    is_cyclic = False
    filter_steps = 50  # To check one row with no machine, besides one for each entry.
    shortage: str | None = None  # Why no order obeys the rule, if counting shows that.
    shape: Hashable = None  # What two results of `within` share if they allow the same orders.
    zones: Array | None = None  # The label at each place, if the rule says that and no more.
    block_size = 0  # Of blocks that all hold the same labels, if the rule says just that.

    def __init__(
        self,
        labels: Array,
        build: Callable[[Array], Machine] | None,
        roles: NDArray[np.integer] | None = None,
        allowed_at: Callable[[int], NDArray[np.bool]] | None = None,
    ) -> None:
        self.labels, self.build, self.roles, self.allowed_at = labels, build, roles, allowed_at

    def machine(self) -> Machine:
        """Return a new machine. Each use needs its own, since it holds a history."""
        assert self.build
        return self.build(self.labels)

    def holds(self, rows: Array) -> NDArray[np.bool]:
        """Which of these orders obey the rule."""
        return np.asarray(first_faults(self.machine(), rows) == len(self.labels))

    def flaw(self, row: Array) -> Flaw | None:
        """Why an order breaks the rule."""
        raise NotImplementedError

    def pinned(self, pins: Array) -> Self:
        """The constraint for these pins. Raises Infeasible if it is plain that they do not fit."""
        return self

    def count(self, pins: Array) -> int | None:
        """The number of orders that obey this rule alone, if there is a formula."""
        return None

    def method(self) -> Method[Draw] | None:
        """A way to draw uniformly from the rows of labels that obey this rule alone.

        It may ignore pins, and that the first place follows the last.
        """
        return None

    # For splitting. Every valid order must obey what these return, but they may allow more.

    def name(self, label: int) -> str:
        """A label's entries, for a message."""
        return "one group"

    def components(self) -> Array:
        """For each entry, a number that it shares with all that the rule relates it to, or FREE."""
        return self.labels

    def within(self, entries: Array, grain: int) -> "Constraint | None":
        """The constraint on these entries alone, which fill one stretch unless `grain` is 0.

        The stretch begins and ends at multiples of `grain`.
        """
        return None

    def of_groups(self, examples: Array, sizes: Array) -> "Constraint | None":
        """The constraint on the order of groups that stay together, and have one label each."""
        return None


def first_faults(machine: Machine, rows: Array) -> Array:
    """Return the first place at which each row breaks the machine's rule, or its length."""
    faults = np.empty(len(rows), np.int32)
    machine.find_faults(np.require(rows, np.int32, ["C", "W"]), faults)
    return faults


def linked(constraints: Sequence[Constraint], n: int) -> Machine:
    """Return new machines for all of these, as one list."""
    head = None
    for constraint in reversed(constraints):
        head = constraint.machine().then(head)
    return head or Machine(np.zeros(n, np.int32))


def passing(constraints: Sequence[Constraint], rows: Array) -> Array:
    """Return the rows that obey the constraints. A user's own test gets the fewest."""
    for constraint in sorted(constraints, key=lambda constraint: not constraint.build):
        rows = rows[constraint.holds(rows)] if len(rows) else rows
    return rows


def checking_steps(constraints: Sequence[Constraint], n: int) -> int:
    """Return about the work of `passing` for one row."""
    return sum(n + constraint.filter_steps * (not constraint.build) for constraint in constraints)


def no_order(constraints: Sequence[Constraint], pins: Array, where: str = "") -> Infeasible:
    """Return the error for a proof that these constraints cannot be met."""
    titles = listing([constraint.title for constraint in constraints])
    fixed = f" with {option('the fixed entries', 'the rows of --keep')}" * any(pins != OPEN)
    return Infeasible(f"{where}no order obeys {titles}{fixed}")


def of_matrix(allowed: NDArray[np.bool]) -> Constraint:
    """The constraint that allowed[i, p[i]] is true. Entries with equal columns share a label."""
    columns = np.ascontiguousarray(np.packbits(allowed, axis=0).T)
    _, examples, labels = np.unique(
        columns.view(f"V{columns.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    matrix = np.ascontiguousarray(allowed[:, examples])
    deadlines = (len(matrix) - 1 - matrix[::-1].argmax(axis=0)).astype(np.int32)
    return Constraint(
        labels.astype(np.int32),
        lambda labels: machines.Matrix(labels, matrix.view(np.uint8), deadlines),
        allowed_at=matrix.__getitem__,
    )


def of_slow_machine(n: int, build: Callable[[Array], Machine]) -> Constraint | None:
    """The constraint of a machine that tells all entries apart, and takes O(n) for one step."""
    return Constraint(np.arange(n, dtype=np.int32), build) if n <= _MAX_IF_SLOW else None


def of_own_labels(labels: Array, own: Array, alike: bool) -> Constraint:
    """The constraint that place i takes only the label own[i] if `alike`, and else any other."""
    every_label = np.arange(labels.max() + 1)
    constraint = Constraint(
        labels,
        lambda labels: machines.OwnLabel(labels, own, alike),
        allowed_at=lambda place: (every_label == own[place]) == alike,
    )
    constraint.zones = own if alike else None
    return constraint


def numbered(columns: Iterable[NDArray[np.integer] | NDArray[np.bool]], size: int) -> Array:
    """Number the different rows of these columns, which hold no negative number, from 0."""
    numbers = np.zeros(size, np.int64)
    for column in columns:
        numbers = np.unique(numbers.astype(np.int64) << 32 | column, return_inverse=True)[1]
    return numbers.astype(np.int32)


def determines(labels: Array, others: NDArray[np.integer]) -> bool:
    """Whether entries with equal labels always have equal `others`."""
    other_of = np.empty(labels.max(initial=0) + 1, others.dtype)
    other_of[labels] = others
    return np.array_equal(other_of[labels], others)


def merged(ends: NDArray[np.integer], n: int, kept: int = 0) -> tuple[NDArray[np.int64], list[int]]:
    """Join the ends of each edge by union-find, but never two of the first `kept` vertices.

    Return the lowest vertex of each one's part, and the places of the edges that joined two parts.
    """
    leaders, joining = list(range(n)), []
    for place, (u, v) in enumerate(ends.tolist()):
        while u != leaders[u]:
            leaders[u] = u = leaders[leaders[u]]
        while v != leaders[v]:
            leaders[v] = v = leaders[leaders[v]]
        if u != v and max(u, v) >= kept:
            leaders[max(u, v)] = min(u, v)
            joining.append(place)
    for vertex in range(n):  # A leader is lower, so its own is known by now.
        leaders[vertex] = leaders[leaders[vertex]]
    return np.array(leaders, np.int64), joining


def circle_in(ends: NDArray[np.integer]) -> list[int]:
    """Return the vertices along a circle of these directed edges, if there is one."""
    sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for first, second in ends.tolist():
        sorter.add(second, first)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return list(error.args[1])
    return []
