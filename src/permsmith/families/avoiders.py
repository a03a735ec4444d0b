"""Permutations that avoid a pattern of length three."""

from functools import partial
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from permsmith._core import lexicographic
from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.flaws import Flaw, Kind
from permsmith._kernels import avoiders, machines, ranking, sampling
from permsmith.engine.arrays import Array, Completions, Draw, State, relabelled, unused_values
from permsmith.engine.constraints import Constraint, of_slow_machine
from permsmith.families import catalan_ranks
from permsmith.families.family import Family
from permsmith.families.patterns import PATTERNS, Pattern, bad_pattern
from permsmith.families.pin_forest import HIGHEST, LOWEST, NO_STATE, RANDOM, PinForest

_PATTERNS_TAKEN = (
    f"one of {', '.join(map(repr, PATTERNS))}. To avoid a longer pattern in Python, use "
    "Permutations(n).where(satisfying(lambda rows: ~contains_pattern(rows, pattern)))"
)
_NOT_A_PREFIX = Kind(
    "position {p[0]} is open but position {p[1]} is not; "
    "for the pattern {f[0]}, all given entries must come before all open positions",
)


class PatternFamily(Family):
    """What hossas share with the avoiders: all that does not depend on the order of the members."""

    _knows_if_empty = True
    _max_ranked = 200_000
    _pattern: Pattern

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        return self._pattern.avoided_by(rows)

    def _complete(self, given: Array) -> None:
        if (known := self._beginning(given)) is None:
            PinForest(given, self._pattern).complete(given)
        else:
            self._end_lowest(given, known)

    def _repair(self, values: Array) -> None:
        self._end_lowest(values, self._longest_beginning(values))

    def _end_lowest(self, values: Array, kept: int) -> None:
        """Follow a legal beginning with the base's first ending, or its last if flipped."""
        base, highest = self._pattern.flip(values), self._pattern.flipped
        if self._pattern.base != 231:
            self._finish(base[:kept], HIGHEST if highest else LOWEST, NO_STATE, values[None])
            return
        lexicographic.repair(base.data, lexicographic.ANY, kept)
        if highest:  # Each run of consecutive unused values falls instead.
            rest = base[kept:]
            runs = _run_lengths(rest)
            rest[:] = np.repeat(2 * rest[runs.cumsum() - 1] - runs + 1, runs) - rest
        self._pattern.flip(base)

    def _last(self) -> Array:
        """The falling order avoids every pattern but 321."""
        rising = np.arange(self.n, dtype=np.int32)
        return np.roll(rising, 1) if self._pattern.text == "321" else rising[::-1]

    def _completions(self, given: Array | None) -> Completions:
        if given is None:
            return self._endings(np.empty(0, np.int32))
        if (known := self._beginning(given)) is None:
            return PinForest(given, self._pattern).completions()
        return self._endings(given[:known])

    def _machine(self, pins: Array) -> Constraint | None:
        return of_slow_machine(self.n, lambda labels: machines.Avoids(labels, self._pattern.text))

    def _longest_beginning(self, values: Array) -> int:
        return self._pattern.holding(values).longest_beginning()

    def _beginning(self, given: Array) -> int | None:
        """The length of a prefix of pins, which is checked. None for pins that need a forest."""
        known = int(np.count_nonzero(given != OPEN))
        if OPEN in given[:known]:
            if self._pattern.base != 321:
                return None
            gap = int(np.argmax(given == OPEN))
            pin = gap + int(np.argmax(given[gap:] != OPEN))
            raise InvalidInput(Flaw(_NOT_A_PREFIX, (gap, pin), facts=(self._pattern.text,)))
        if known and (stop := self._longest_beginning(given)) < known:
            raise Infeasible(self._pattern.flaw_at(given, stop))
        return known

    def _endings(self, beginning: Array) -> Completions:
        """The members that have a legal beginning."""
        pattern, known = self._pattern, len(beginning)
        base = self._no_pins() if known else beginning
        base[:known] = beginning
        pattern.flip(base)
        if pattern.base != 231:
            pushed = int(base.max(initial=OPEN)) + 1
            return Completions(
                lambda: int(catalan_ranks.endings(self.n - pushed, pushed - known)),
                lambda rows, state: self._finish(base[:known], RANDOM, state, rows),
            )
        # Each run of consecutive unused values is a hossa of its own, and the runs rise.
        unused = unused_values(base)
        runs = _run_lengths(unused) if known else np.array([self.n], np.int32)
        draw: Draw = partial(sampling.hossa_rows, runs)
        if known:
            draw = relabelled(draw, np.arange(known, self.n), unused, base)

        def draw_flipped(rows: Array, state: State) -> None:
            draw(rows, state)
            pattern.flip(rows)

        return Completions(lambda: catalan_ranks.count(runs), draw_flipped)

    def _finish(self, beginning: Array, way: int, state: State, rows: Array) -> None:
        """Fill rows with members whose base, which avoids 312 or 321, has this beginning."""
        endings = np.tile(_word(beginning, self.n), (len(rows), 1))
        pushed = int(beginning.max(initial=OPEN)) + 1
        avoiders.Gaps(endings, way, state).finish(pushed, len(beginning))
        self._pattern.run(endings, rows)


class Avoiders(PatternFamily):
    """The permutations with no three entries ordered like a pattern, in lexicographic order.

    The pattern is the digits 1 to 3 in any order. The three entries need not be neighbours, so
    "321" forbids any three that fall. For "123" and "321", pins must be a prefix: all later
    positions must be open. The costs are the same as for `Hossas`.

    >>> [p.tolist() for p in Avoiders(3, "132")]
    [[0, 1, 2], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
    >>> Avoiders(6, "132").count([None, None, 0, None, None, None])
    14
    """

    def __init__(self, n: SupportsIndex, pattern: str) -> None:
        super().__init__(n)
        if not isinstance(pattern, str) or pattern not in PATTERNS:
            raise bad_pattern(pattern, _PATTERNS_TAKEN)
        self._pattern = PATTERNS[pattern]

    def _parameters(self) -> tuple[object, ...]:
        return self.n, self._pattern.text

    def _contains(self, values: Array) -> bool:
        return self._longest_beginning(values) == self._n

    def _flaw(self, values: Array) -> Flaw | None:
        stop = self._longest_beginning(values)
        return self._pattern.flaw_at(values, stop) if stop < self.n else None

    def _walker(self, values: Array) -> avoiders.Avoider:
        member = self._pattern.holding(values)
        if (stop := member.longest_beginning()) < self.n:
            raise InvalidInput(self._pattern.flaw_at(values, stop))
        return member

    def _make_small_ranker(self) -> ranking.Ranker:
        return avoiders.CatalanRanker(self._pattern.base, self._pattern.flipped, self.n)

    def _rank(self, member: Array) -> int:
        base = self._pattern.flip(member)
        if self._pattern.base == 231:
            return self._flip_rank(catalan_ranks.rank_hossa(_mirror(base)))
        return self._flip_rank(catalan_ranks.rank_word(_word(base, self.n)))

    def _unrank(self, rank: int) -> Array:
        rank, member = self._flip_rank(rank), np.empty(self.n, np.int32)
        if self._pattern.base == 231:
            return self._pattern.flip(_mirror(catalan_ranks.unrank_hossa(self.n, rank)))
        self._pattern.run(catalan_ranks.unrank_word(self.n, rank)[None], member[None])
        return member

    def _flip_rank(self, rank: int) -> int:
        return self._member_count() - 1 - rank if self._pattern.flipped else rank


def _run_lengths(rising: NDArray[np.integer]) -> Array:
    """Return the lengths of the runs of consecutive values."""
    starts = np.flatnonzero(np.diff(rising, prepend=-2) > 1)
    return np.diff(starts, append=len(rising)).astype(np.int32)


def _word(beginning: Array, n: int) -> NDArray[np.uint8]:
    """The Dyck word of an avoider of 312 or 321, as far as it is known: see the kernel."""
    word = np.ones(2 * n, np.uint8)
    word[np.maximum.accumulate(beginning) + np.arange(1, len(beginning) + 1)] = 0
    return word


def _mirror(member: Array) -> Array:
    """Turn the lexicographic order of the avoiders of 231 into that of hossas, or back."""
    image = np.empty_like(member)
    image[::-1][member] = np.arange(len(member) - 1, -1, -1)
    return image
