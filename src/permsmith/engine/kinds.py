"""The kinds of entry: entries that no rule can tell apart. They keep the state graph small."""

from collections.abc import Sequence

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._kernels.states import Prefix
from permsmith.engine.arrays import Array
from permsmith.engine.constraints import Constraint, linked, numbered

_MAX_EXPANSION = 2**26  # Kinds squared, which is about the bits in one state's children.
_MAX_ENTRIES = 2**16  # Entries. With more, the graph's bounds could overflow.
_MAX_MERGING = 2**22  # Places times kinds.
_WORD_BITS = 63


class Kinds:
    """Entry e is of the kind `kind_of[e]`, which has `sizes` entries and one `example`.

    From place i on, a kind is as good as `merged[i, kind]`, if that table has rows.
    A kind can be swapped with those
    from `swaps_from[kind]` up to itself. `has_states` says whether a prefix can be summed up in
    a key; if so, each kind's record has a place in it.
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
