"""Families in which every position takes a value of another class than its own."""

import functools
import math
from abc import abstractmethod

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible
from permsmith._core.flaws import Flaw
from permsmith._kernels.labels import ClassDerangementRanker
from permsmith.engine.arrays import Array, Completions, State
from permsmith.engine.budget import MAX_STEPS
from permsmith.engine.classes import samplers
from permsmith.families.classes.arrangements import ClassFamily, OpenPart
from permsmith.families.family import cached

_LARGEST_TABLE = 1 << 22


class ClassDerangementFamily(ClassFamily):
    """Either every value has one copy, or every class is one value."""

    __slots__ = ()
    _max_ranked = 300

    @abstractmethod
    def _hall_violator(self, label: int, positions: Array, values: Array) -> Flaw:
        """These open positions of a class compete for those fewer values."""

    @cached
    def _known_empty(self) -> Flaw | None:
        try:
            self._open_part(None)
        except Infeasible as error:
            flaw: Flaw = error.args[0]
            return flaw
        return None

    def _crowding(self, open_part: OpenPart) -> Flaw | None:
        is_crowded = open_part.positions + open_part.values > open_part.positions.sum()
        if not is_crowded.any():
            return None
        label, classes = int(np.argmax(is_crowded)), self._classes
        positions = np.flatnonzero((open_part.codes == OPEN) & (classes.labels == label))
        codes = _spelled_out(open_part.free * (classes.class_of != label))
        return self._hall_violator(label, positions.astype(np.int32), codes)

    def _completions(self, given: Array | None) -> Completions:
        open_part, classes = self._open_part(given), self._classes
        places, codes = np.flatnonzero(open_part.codes == OPEN), _spelled_out(open_part.free)

        def total() -> int:
            from permsmith.engine.classes import rook_counts

            return rook_counts.count(open_part.positions, open_part.values, open_part.free)

        sides = classes.labels[places], classes.class_of[codes]
        method = functools.cache(
            lambda: samplers.class_derangements(*sides, classes.size, MAX_STEPS)
        )

        def draw(rows: Array, state: State) -> None:
            method().work(rows, state)

        pins = open_part.codes if given is None else given
        return Completions(total, draw).placed(pins, places, self._decoded(codes))

    def _rank(self, member: Array) -> int:
        from permsmith.engine.classes import rook_counts

        return rook_counts.rank(self._classes, self._encoded(member))

    def _unrank(self, rank: int) -> Array:
        from permsmith.engine.classes import rook_counts

        return self._decoded(rook_counts.unrank(self._classes, rank))

    def _make_small_ranker(self) -> ClassDerangementRanker | None:
        labels, class_of, supply, *_ = self._classes
        sizes = self._open_part(None).values
        if (states := math.prod((sizes + 1).tolist())) > _LARGEST_TABLE:
            return None
        present = np.flatnonzero(supply).astype(np.int32)
        strides = np.cumprod(np.r_[1, sizes[:-1] + 1], dtype=np.int64)
        ways = np.empty(states, np.uint64)
        scratch = np.empty(self.n, np.int32), np.empty_like(present)
        ranker = ClassDerangementRanker(
            labels, class_of, self._decoded(present), supply[present], strides, ways, scratch
        )
        ranker.tabulate(sizes, supply.max() == 1, np.zeros_like(sizes))
        return ranker


def _spelled_out(copies: Array) -> Array:
    return np.repeat(np.arange(len(copies), dtype=np.int32), copies)
