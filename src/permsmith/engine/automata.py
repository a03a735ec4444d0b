"""Uniform sequences under rules about neighbours, for a few labels: forget what is left.

Without the counts, such rules are a tiny automaton. A random walk through it gives a valid
sequence, which is kept if it uses each label the right number of times. Labels have weights that
make the expected counts fit, and all sequences with the right counts weigh the same. Rules on
different columns each walk by themselves, and all walk again unless the combinations fit too.

A walk takes a stride of several labels at a time, from tables of doubles that are rounded to whole
numbers. Whole numbers then cancel that rounding, so the draw is exact.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._kernels import sequences
from permsmith.engine.arrays import Array, Draw, Reals, State, empty_rows, python_generator
from permsmith.engine.constraints import Constraint, Scope, determines, first_faults, numbered
from permsmith.engine.methods import Method, Rejection, lazy

_MAX_LABELS, _MAX_COMBINATIONS = 12, 36  # Of one column, and of all.
_MAX_ENDINGS = 50_000  # Of sequences, that the rules can tell apart at first sight.
_MAX_STRIDE, _MAX_STRIDES = 16, 1 << 13  # Labels in one, and strides in one table.
_MAX_CELLS = 1 << 22  # In all tables.
_MAX_ENTRIES = 20_000
_SETUP_STEPS = 1e6
_FITTING_ROUNDS = 200
_MARGIN = 1e-4  # Rounding changes the logarithm of a walk's probability by far less.
# A method that draws sequences of some labels, and the constraints that those obey.
Walks: TypeAlias = tuple[Array, Method[Draw], list[Constraint]]
_DEAD = -1  # In place of a state. Arrays over the states have a spare 0 at their end for it.


class Column(NamedTuple):
    """Labels from 0 that tell apart all that these constraints can."""

    labels: Array
    constraints: list[Constraint]


def ways_to_walk(constraints: Sequence[Constraint], pins: Array) -> list[Walks]:
    """Offer all columns side by side, all as one, and each alone."""
    near = [each for each in constraints if each.scope is Scope.NEIGHBOURS]
    near = [each for each in near if each.labels.max() <= _MAX_LABELS]
    columns: list[Column] = []
    for each in sorted(near, key=lambda each: -each.labels.max()) * (len(pins) <= _MAX_ENTRIES):
        if finer := next((c for c in columns if determines(c.labels, each.labels)), None):
            finer.constraints.append(each)
        else:
            columns.append(Column(numbered([each.labels], len(pins)), [each]))
    choices = [[column] for column in columns]
    if len(columns) > 1:
        joint = Column(numbered([column.labels for column in columns], len(pins)), near)
        choices = [columns, [joint], *choices]
    return [_walks(choice, pins) for choice in choices if _is_small(choice)]


def _is_small(columns: list[Column]) -> bool:
    sizes = [int(column.labels.max()) + 1 for column in columns]
    return max(sizes) <= _MAX_LABELS and math.prod(sizes) <= _MAX_COMBINATIONS


def _walks(columns: list[Column], pins: Array) -> Walks:
    labels = [columns[0].labels]  # The combinations of the first columns.
    for column in columns[1:]:
        labels.append(labels[-1] * (column.labels.max() + 1) + column.labels)
    singles = [_tries(column.labels) for column in columns]
    tries = _tries(labels[-1]) / math.prod(singles) * sum(singles)

    def make() -> Method[Draw] | None:
        tables = [_Tables.of(column, pins) for column in columns]
        return _by_walking([*filter(None, tables)], labels) if all(tables) else None

    obeyed = [each for column in columns for each in column.constraints if not each.is_cyclic]
    return labels[-1], lazy(make, max(_SETUP_STEPS, tries * len(pins) / 1000)), obeyed


def _tries(labels: Array) -> float:
    """About how many random sequences it takes until one has these counts."""
    sizes = np.bincount(labels)
    return math.sqrt(math.prod(3.0 * sizes[sizes > 0]) / (3 * len(labels)))


def _by_walking(tables: list["_Tables"], combinations: list[Array]) -> Rejection:
    n, walker = len(combinations[0]), None
    for table, labels in reversed(list(zip(tables, combinations, strict=True))):
        sizes = np.bincount(labels, minlength=_MAX_COMBINATIONS).astype(np.int32)
        walker = sequences.ColumnWalk(table, sizes, walker)
    assert walker
    turns = sum(len(table.turns) for table in tables)
    bits, part = divmod(sum(table.log_least for table in tables) / math.log(2), 1)
    least = int(2 ** (part + 52)) << int(bits) >> 52

    def propose(most: int, effort: float, state: State) -> tuple[Array, float]:
        rows = empty_rows(min(most, int(effort // n) + 1), n)
        shares = np.empty((len(rows), turns), np.uint64)
        filled, steps = walker.draw(rows, shares, int(effort) + 1, state)
        if not filled:
            return rows[:0], steps
        chances, rng = list(map(math.prod, shares[:filled].tolist())), python_generator(state)
        assert least <= min(chances), "the tables' rounding is past its margin"
        return rows[:filled][[rng.randrange(chance) < least for chance in chances]], steps

    return Rejection(propose, n)


def _automaton(column: Column) -> Array | None:
    """Return the next state for each state and label, with as few states as will do. 0 is first."""
    examples = np.unique(column.labels, return_index=True)[1].astype(np.int32)
    machines = [each.machine() for each in column.constraints]
    k, reach = len(examples), max(machine.reach for machine in machines)
    if 2 * reach + 2 > len(column.labels) or (k + 1) ** (reach + 1) >= 2**63:
        return None
    # A state is the last `reach` labels, as digits from 1, or fewer at the beginning.
    endings, found = np.zeros(1, np.int64), []
    for length in range(1, reach + 2):
        longer = (endings[:, None] * (k + 1) + np.arange(1, k + 1)).ravel()
        rows = examples[longer[:, None] // (k + 1) ** np.arange(length)[::-1] % (k + 1) - 1]
        is_valid = np.all([first_faults(machine, rows) == length for machine in machines], axis=0)
        found.append((endings, np.where(is_valid, longer % (k + 1) ** reach, _DEAD)))
        if not 0 < len(endings := longer[is_valid]) <= _MAX_ENDINGS:
            return None
    states, targets = (np.concatenate(each) for each in zip(*found, strict=True))
    following = np.where(targets == _DEAD, _DEAD, states.searchsorted(targets)).reshape(-1, k)
    classes = np.zeros(len(states), np.int32)
    while True:  # Moore's method. The first state keeps the number 0.
        seen = np.r_[classes, _DEAD][following]
        finer = numbered([classes, *(seen != seen[0]).T * (seen.T + 2)], len(states))
        if finer.max() == classes.max():
            return np.asarray(seen[np.unique(classes, return_index=True)[1]], np.int32)
        classes = finer


def _fitted_weights(following: Array, sizes: NDArray[np.intp]) -> Reals:
    """Weigh the labels so that a long walk uses them in these proportions. This sets only speed."""
    wanted, tolerance = sizes / sizes.sum(), 0.02 / math.sqrt(sizes.sum())
    weights, (worth, visits) = wanted.copy(), np.ones((2, len(following)))
    for _ in range(_FITTING_ROUNDS):
        flows = weights * np.append(worth, 0)[following] + 1e-300 * (following != _DEAD)
        totals = flows.sum(axis=1) + 1e-300
        used = flows * (visits / totals)[:, None]
        used /= used.sum()
        before, worth = worth, (worth + totals / totals.max()) / 2  # Halves, lest it swing.
        arrivals = np.bincount(following.ravel() + 1, used.ravel(), len(following) + 1)[1:]
        visits, shares = visits / visits.sum() + arrivals, used.sum(axis=0)
        if max(abs(shares - wanted).max(), abs(worth - before).max()) < tolerance:
            break
        weights *= np.sqrt(np.clip(wanted / (shares + 1e-300), 0.25, 4))
        weights /= weights.max()
    return np.where(sizes > 0, np.maximum(weights, 1e-6), 1)


class _Tables:
    """The strides from each state, and for each turn of a walk a table of their shares.

    Stride `state * width + i` has the `labels`, leads to one of the `targets`, and adds one of the
    `marks` to a sum that stands for the counts. Each state's strides are sorted by that mark. The
    first turn may be shorter, and has a state of its own, the last. `log_least` is a lower bound
    for the product of the shares along any walk with the right counts.
    """

    @classmethod
    def of(cls, column: Column, pins: Array) -> "_Tables | None":
        following = _automaton(column)
        tables = None if following is None else cls(following, column.labels, pins)
        return tables if tables and tables.log_least > 0 else None

    def __init__(self, following: Array, labels: Array, pins: Array) -> None:
        (states, k), n, sizes = following.shape, len(labels), np.bincount(labels)
        self.count, self.mark_of = k, np.random.SFC64(0).random_raw(k + 1)
        self.mark_of[k] = 0  # The label k fills the first stride up.
        self.goal = int((self.mark_of[:k] * sizes.astype(np.uint64)).sum())
        self._lay_out(following, n)
        stride = self.labels.shape[1]
        pinned = np.where(pins == OPEN, OPEN, labels[pins])
        open_sizes = sizes - np.bincount(pinned[pinned != OPEN], minlength=k)
        weights = _fitted_weights(following, open_sizes if open_sizes.any() else sizes)
        stride_weights = np.append(weights, 1)[self.labels].prod(axis=1)
        may_be_open = np.append(open_sizes > 0, True)[self.labels]
        patterns = np.r_[np.full(-n % stride, OPEN), pinned].reshape(-1, stride)

        # From the end back. `worth` is about the weight of each state's completions. It is rounded,
        # so that it soon stays the same and most turns share a table.
        worth, grain, whole = np.ones(states + 1), 16 * len(patterns), self.width << 32
        known: dict[bytes, tuple[int, Reals, float]] = {}
        shares, turns = list[NDArray[np.uint64]](), []
        self.log_least = float(sizes @ np.log(weights)) + len(patterns) * math.log(whole) - _MARGIN
        for turn, pattern in reversed(list(enumerate(patterns))):
            if (key := bytes([not turn]) + pattern.tobytes() + worth.tobytes()) not in known:
                fits = np.where(pattern == OPEN, may_be_open, self.labels == pattern).all(axis=1)
                flows = stride_weights * fits * np.append(worth, 0)[self.targets]
                flows = flows.reshape(states + 1, -1)
                flows[states if turn else slice(states)] = 0
                totals = flows.sum(axis=1)
                if not totals.any() or len(shares) * flows.size > _MAX_CELLS:
                    self.log_least = -math.inf
                    return
                is_live, rounded = totals > 0, np.zeros(states + 1)
                logs = np.log(totals[is_live] / totals.max())
                rounded[is_live] = np.exp(np.round(logs * grain) / grain)
                known[key] = len(shares), rounded, math.log((totals / (rounded + ~is_live)).max())
                shares.append(_whole_shares(flows, whole).ravel())
            table, worth, log_scale = known[key]
            turns.append(table)
            self.log_least -= log_scale
        self.turns, self.shares = np.array(turns[::-1], np.int32), np.array(shares)

    def _lay_out(self, following: Array, n: int) -> None:
        """Find the longest strides that fit a table."""
        states, k = following.shape
        origins = np.arange(states)
        by_length: list[tuple[Any, Any, Any]] = [
            (origins, origins, np.empty((states, 0), np.uint8))
        ]
        while len(by_length) <= min(n, _MAX_STRIDE):
            origins, ends, labels = by_length[-1]
            paths, added = np.nonzero(following[ends] != _DEAD)
            if len(by_length) > 1 and not 0 < len(paths) <= _MAX_STRIDES:
                break
            longer = np.column_stack([labels[paths], added.astype(np.uint8)])
            by_length.append((origins[paths], following[ends[paths], added], longer))
        stride = len(by_length) - 1
        origins, ends, labels = by_length[(n - 1) % stride + 1]
        padded = np.pad(labels[origins == 0], ((0, 0), (-n % stride, 0)), constant_values=k)
        first = np.full(len(padded), states), ends[origins == 0], padded
        origins, ends, labels = (np.concatenate(p) for p in zip(by_length[-1], first, strict=True))
        marks = self.mark_of[labels].sum(axis=1)
        order, counts = np.lexsort((marks, origins)), np.bincount(origins, minlength=states + 1)
        self.width = 1 << int(counts.max() - 1).bit_length()
        slots = np.arange(len(order)) - (counts.cumsum() - counts)[origins[order]]
        slots += origins[order] * self.width
        self.labels = np.zeros(((states + 1) * self.width, stride), np.uint8)
        self.targets = np.full(len(self.labels), _DEAD, np.int32)
        self.marks = np.full(len(self.labels), 2**64 - 1, np.uint64)
        self.labels[slots], self.targets[slots] = labels[order], ends[order]
        self.marks[slots] = marks[order]


def _whole_shares(flows: Reals, whole: int) -> NDArray[np.uint64]:
    """Share `whole` out in each row, so that no flow gets noticeably less than its part."""
    flows = flows + ~flows.any(axis=1, keepdims=True)  # No walk comes to such a row.
    parts = flows / flows.sum(axis=1, keepdims=True) * (whole - 2 * flows.shape[1])
    shares = parts.astype(np.int64) + (flows > 0)
    shares[np.arange(len(shares)), shares.argmax(axis=1)] += whole - shares.sum(axis=1)
    return np.asarray(shares, np.uint64)
