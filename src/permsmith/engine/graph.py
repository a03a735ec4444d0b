"""The state graph: a layer of states for each place, and an edge for each kind that may come next.

It counts orders of n different entries. Past the budget or its memory it raises Undecided.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Undecided
from permsmith._core.progress import tracked
from permsmith._kernels.states import Prefix, StateSet, Walk, advance
from permsmith.engine.arrays import Array, State
from permsmith.engine.constraints import Constraint, linked, numbered
from permsmith.engine.long_numbers import factorials

_MAX_EXPANSION = 2**26  # Kinds squared, which is about the bits in one state's children.
_MAX_ENTRIES = 2**16  # With more, the graph's bounds could overflow.
_MAX_MERGING = 2**22  # Places times kinds.
_WORD_BITS = 63
Counts: TypeAlias = NDArray[Any]  # Of int64 where that is enough, and else of Python's integers.

_MAX_BYTES = 128 * 2**20  # For the states, and again for counts. Growing a table copies it.
_BATCH_STEPS = 1 << 22
_LAYER_STEPS = 3000  # The interpreter's share.
_BOUND_BITS = 40


class Kinds:
    """Entries that no rule can tell apart are of one kind. That keeps the graph small.

    Entry e is of the kind `kind_of[e]`, which has `sizes` entries and one `example`. From place i
    on, a kind is as good as `merged[i, kind]`, if that table has rows. A kind can be swapped with
    those from `swaps_from[kind]` up to itself. `has_states` says whether a prefix can be summed up
    in a key; if so, each kind's record has a place in it.
    """

    def __init__(self, constraints: Sequence[Constraint], pins: Array) -> None:
        self._constraints, self._pins, n = constraints, pins, len(pins)
        is_pinned = np.zeros(n, bool)
        is_pinned[pins[pins != OPEN]] = True
        alike = numbered([is_pinned, *(constraint.labels for constraint in constraints)], n)
        swappable = _swappable(constraints, alike, np.where(is_pinned, alike + 1, 0))
        self.kind_of = numbered([swappable, alike], n)
        self.example = np.unique(self.kind_of, return_index=True)[1].astype(np.int32)
        self.sizes = np.bincount(self.kind_of).astype(np.int32)
        self.is_pinned = is_pinned[self.example].view(np.uint8)
        groups = swappable[self.example]
        self.swaps_from = np.searchsorted(groups, groups).astype(np.int32)
        self.has_swaps = bool((groups[1:] == groups[:-1]).any())

        machines = [constraint.machine() for constraint in constraints]
        self.memory_bits = sum(
            each.reach_bits * (1 + each.cyclic) + each.own_bits for each in machines
        )
        self.has_states = (
            n <= _MAX_ENTRIES
            and len(self.sizes) ** 2 <= _MAX_EXPANSION
            and self.memory_bits + n.bit_length() <= _WORD_BITS
            and all(each.forgets for each in machines)
        )
        self.step_cost = 6 + sum(each.cost for each in machines)
        if self.has_states:  # Each step also makes a key.
            self.step_cost += len(self.sizes) * (2 + len(constraints)) // 4
        else:
            self.step_cost += sum(each.stuck_cost for each in machines)
        self.try_cost = max((each.cost for each in machines), default=1)
        self.merged = self._merged()
        self._lay_out_key()

    def prefix(self) -> Prefix:
        """Return a new empty prefix."""
        return Prefix(linked(self._constraints, len(self._pins)), self._pins, self)

    def _merged(self) -> Array:
        """Kinds merge when only places that are behind us told them apart."""
        n, count = len(self._pins), len(self.sizes)
        own = np.arange(count, dtype=np.int32)
        masks = [(c.allowed_at, c.labels[self.example]) for c in self._constraints if c.allowed_at]
        if not masks or not self.has_states or n * count > _MAX_MERGING:
            return np.empty((0, count), np.int32)
        others = (c.labels[self.example] for c in self._constraints if not c.allowed_at)
        classes = numbered([(own + 1) * self.is_pinned, *others], count)
        merged = np.tile(own, (n + 1, 1))
        for place in reversed(range(n)):
            classes = numbered([classes, *(at(place)[labels] for at, labels in masks)], count)
            firsts = np.unique(classes, return_index=True)[1]
            if len(firsts) == count:
                break
            merged[place] = firsts[classes]
        merged[0] = own
        return merged

    def _lay_out_key(self) -> None:
        count = len(self.sizes)
        self.word_of, self.shift_of, self.widths = np.zeros((3, count), np.int32)
        self.key_width = 1
        if not self.has_states:
            return
        merged_sizes = [np.bincount(row, self.sizes, count) for row in self.merged]
        most = np.vstack([self.sizes, *merged_sizes]).max(axis=0)
        np.maximum.at(most, self.swaps_from, most)
        word = shift = 0
        for kind, first in enumerate(self.swaps_from):
            width = self.memory_bits + int(most[first]).bit_length()
            if shift + width > _WORD_BITS:
                word, shift = word + 1, 0
            self.word_of[kind], self.shift_of[kind], self.widths[kind] = word, shift, width
            shift += width
        self.key_width = word + 1


def _swappable(constraints: Sequence[Constraint], kind_of: Array, apart: Array) -> Array:
    """Number the entries so that two kinds share a number if swapping them changes no rule.

    In each rule they must have the same label, or labels of one role that no other kind has.
    """
    columns, kind_sizes = [apart], np.bincount(kind_of)[kind_of]
    for constraint in constraints:
        labels, roles = constraint.labels, constraint.roles
        if roles is not None:
            is_own = np.bincount(labels)[labels] == kind_sizes
            labels = np.where(is_own, len(roles) + roles[labels], labels)
        columns.append(labels)
    return numbered(columns, len(kind_of))


class _Layer(NamedTuple):
    place: int
    states: StateSet
    start: int
    stop: int


class _Forecast:
    """The work for all layers. They tend to widen up to the middle, and then to narrow again."""

    def __init__(self, n: int, edge_steps: float) -> None:
        self._n, self._edge_steps, self._done, self._degree = n, edge_steps, 0.0, 1.0
        self.steps = float(n * _LAYER_STEPS)

    def before(self, layer: _Layer) -> None:
        each = (layer.stop - layer.start) * (1 + self._degree) * self._edge_steps
        ahead = each * max(1, self._n - 2 * layer.place)
        self.steps = max(self.steps, self._done + ahead + self._n * _LAYER_STEPS)

    def after(self, layer: _Layer, edges: int) -> None:
        self._done += (layer.stop - layer.start + edges) * self._edge_steps
        self._degree = edges / max(1, layer.stop - layer.start)


class Graph:
    """For n > 0. `count` keeps nothing. The other operations need `grow` to have succeeded."""

    def __init__(self, constraints: Sequence[Constraint], pins: Array) -> None:
        self.kinds, self._n = Kinds(constraints, pins), len(pins)
        self._forecast = _Forecast(self._n, 2 * self.kinds.step_cost)  # Forwards and backwards.
        self._layers: list[_Layer] = []

    def count(self, budget: float) -> int:
        """Return the number of orders, or raise Undecided."""
        if not self.kinds.has_states:
            raise Undecided
        adding_steps = 0 if self._n <= 20 else 20 + math.lgamma(self._n) / 200  # Of long counts.
        forecast = _Forecast(self._n, self.kinds.step_cost + adding_steps)
        prefix, layer = self.kinds.prefix(), self._first_layer()
        ways: Counts = np.ones(1, np.int64)
        for place in tracked(range(self._n), "counting", self._n, "places"):
            forecast.before(layer)
            if forecast.steps > budget or _bytes_of(len(ways), ways) > _MAX_BYTES / 2:
                raise Undecided
            ways = _widened(ways, int(ways.sum()) * (self._n - place))
            after, sums, edges = StateSet(self.kinds.key_width), ways[:0], 0
            for sources, targets, choices in self._edges(prefix, layer, after):
                sums = np.append(sums, np.zeros(after.size - len(sums), sums.dtype))
                np.add.at(sums, targets, ways[sources] * choices)
                edges += len(sources)
            forecast.after(layer, edges)
            layer, ways = _Layer(place + 1, after, 0, after.size), sums
        return int(ways.sum())

    def grow(self, budget: float) -> bool:
        """Find the states, and return whether all are found within the budget.

        A later call goes on with the work. The answer depends on the budget alone.
        """
        if not self.kinds.has_states or self._forecast.steps > budget:
            return False
        layers = self._layers = self._layers or [self._first_layer()]
        prefix, left = self.kinds.prefix(), self._n + 1 - len(layers)
        for _ in tracked(range(left), "preparing", left, "places"):
            place, states, _, stop = layer = layers[-1]
            self._forecast.before(layer)
            if self._forecast.steps > budget:
                return False
            try:
                edges = sum(batch.shape[1] for batch in self._edges(prefix, layer, states))
            except Undecided:
                self._forecast.steps, self._layers = math.inf, []
                return False
            self._forecast.after(layer, edges)
            layers.append(_Layer(place + 1, states, stop, states.size))
        return True

    @property
    def steps(self) -> float:
        """The work of growing the graph, as far as it is known."""
        return self._forecast.steps

    @property
    def place_steps(self) -> int:
        """About the work of drawing one entry."""
        return self.kinds.step_cost * min(1 + len(self.kinds.sizes), 8)

    def is_empty(self) -> bool:
        return self._layers[-1].start == self._layers[-1].stop

    def draw(self, rows: Array, state: State) -> None:
        """Fill rows with uniform orders. There must be some."""
        filled, height = 0, 1 + _BATCH_STEPS // (self._n * self.place_steps)
        while filled < len(rows):  # Fewer than one path in 100 must start again.
            filled += self.try_paths(rows[filled : filled + height], [], state)[0]

    def try_paths(self, rows: Array, others: Sequence[Constraint], state: State) -> tuple[int, int]:
        """Draw one order for each row, and keep those that also obey the others.

        Returns the rows that were filled, and the work.
        """
        walk = Walk(self.kinds.prefix(), self._layers[0].states, *self._bounds, _BOUND_BITS)
        pool = np.argsort(self.kinds.kind_of, kind="stable").astype(np.int32)
        starts = (self.kinds.sizes.cumsum() - self.kinds.sizes).astype(np.int32)
        machine = linked(others, self._n)
        filled, tried = walk.draw_rows(rows, pool, starts, machine, state)
        return filled, tried * self.place_steps

    def rank(self, order: Array, values: Array) -> int:
        """Return the rank of an order. Entries with equal `values` are not told apart."""
        places = zip(values.searchsorted(values[order]), self._descent(order, values), strict=True)
        return int(sum(totals[entry] // repeats for entry, (totals, repeats) in places))

    def unrank(self, rank: int, values: Array) -> Array:
        """The inverse of `rank`."""
        order = np.empty(self._n, np.int32)
        for place, (totals, repeats) in enumerate(self._descent(order, values)):
            order[place] = np.searchsorted(totals, rank * repeats, "right") - 1
            rank -= totals[values.searchsorted(values[order[place]])] // repeats
        return order

    def _descent(self, order: Array, values: Array) -> Iterator[tuple[Counts, int]]:
        """For each place, yield the completions that go on with any entry below e, for e in 0..n.

        They count each order `repeats` times, which is yielded too. Only then is the place read.
        """
        prefix, is_unused = self.kinds.prefix(), np.ones(self._n, bool)
        repeats = int(factorials(np.unique(values, return_counts=True)[1]))
        for place, layer in enumerate(self._layers[1:]):
            by_kind = np.full(len(self.kinds.sizes), -1, np.int32)
            prefix.next_states(place, layer.states, by_kind)
            targets, ways = by_kind[self.kinds.kind_of], np.zeros(self._n + 1, object)
            may_follow = np.flatnonzero(is_unused & (targets >= 0))
            ways[may_follow + 1] = self._completions[place + 1][targets[may_follow] - layer.start]
            yield ways.cumsum(), repeats
            copies = np.flatnonzero(is_unused & (values == values[order[place]]))
            advance(prefix, place, int(copies[0]))
            is_unused[copies[0]], repeats = False, repeats // len(copies)

    def _first_layer(self) -> _Layer:
        states = StateSet(self.kinds.key_width)
        states.reserve(1, _MAX_BYTES)
        self.kinds.prefix().add_to(states)
        return _Layer(0, states, 0, 1)

    def _edges(self, prefix: Prefix, layer: _Layer, after: StateSet) -> Iterator[Array]:
        """Yield rows of sources, targets and numbers of entries. New targets go into `after`."""
        kinds = len(self.kinds.sizes)
        height = 1 + _BATCH_STEPS // (kinds * self.kinds.step_cost)
        for start in range(layer.start, layer.stop, height):
            stop = min(start + height, layer.stop)
            edges = np.empty((3, (stop - start) * kinds), np.int32)
            is_known = len(self._layers) > self._n and after is self._layers[0].states
            if not is_known and not after.reserve(edges.shape[1], _MAX_BYTES):
                raise Undecided
            count = prefix.list_edges(layer.place, layer.states, start, stop, after, edges)
            yield edges[:, :count]

    @functools.cached_property
    def _bounds(self) -> tuple[NDArray[np.int64], Array]:
        states = self._layers[0].states
        mantissas, exponents = np.ones(states.size, np.int64), np.zeros(states.size, np.int32)
        walk = Walk(self.kinds.prefix(), states, mantissas, exponents, _BOUND_BITS)
        height = 1 + _BATCH_STEPS // (len(self.kinds.sizes) * self.kinds.step_cost)
        for place, _, first, stop in reversed(self._layers[:-1]):
            for start in range(first, stop, height):
                walk.set_bounds(place, start, min(start + height, stop))
        return mantissas, exponents

    @functools.cached_property
    def _completions(self) -> list[Counts]:
        """The exact number of completions of each state, layer by layer."""
        last, prefix = self._layers[-1], self.kinds.prefix()
        counts, used = [np.ones(last.stop - last.start, np.int64)], 0
        for layer in reversed(self._layers[:-1]):
            after = _widened(counts[-1], int(counts[-1].max(initial=0)) * self._n)
            if (used := used + _bytes_of(layer.stop - layer.start, after)) > 2 * _MAX_BYTES:
                raise Undecided
            sums = np.zeros(layer.stop - layer.start, after.dtype)
            for sources, targets, choices in self._edges(prefix, layer, layer.states):
                np.add.at(sums, sources - layer.start, after[targets - layer.stop] * choices)
            counts.append(sums)
        return counts[::-1]


def _widened(counts: Counts, largest: int) -> Counts:
    return counts if largest < 2**63 else counts.astype(object, copy=False)


def _bytes_of(size: int, like: Counts) -> int:
    """About the memory of so many counts of this size."""
    return size * (48 + int(like.max(initial=0)).bit_length() // 7 if like.dtype == object else 8)
