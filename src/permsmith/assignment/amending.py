"""Mends a draw while changing the receivers of as few givers as possible.

Some givers must change, because a receiver has left or is now ruled out. The rest are *settled*,
and a settled giver who changes all the same is a *helper*. The search closes in on the fewest
helpers from both sides: proofs raise a floor, and draws found lower a ceiling.
"""

import contextlib

import numpy as np

from permsmith._core.errors import Undecided
from permsmith.assignment import cpsat
from permsmith.assignment.bans import Bools, Ints, Rng, among
from permsmith.assignment.clock import Clock
from permsmith.assignment.flows import closest_filling
from permsmith.assignment.puzzle import Impossible, Puzzle
from permsmith.assignment.search import find, find_quickly

_GUESSES = 30
_FIRST_POOL = 12
_PASSES = 3  # From a small pool to one too large to model.


def amended(puzzle: Puzzle, old: Ints, rng: Rng, clock: Clock) -> tuple[Ints, bool]:
    """Return a draw closest to the sorted pairs `old`, and whether that was proved in time."""
    search = _Search(puzzle, old, rng, clock)
    try:
        search.run()
    except Undecided:
        if search.best is None:
            raise
    assert search.best is not None
    return search.best, search.is_done()


class _Search:
    def __init__(self, puzzle: Puzzle, old: Ints, rng: Rng, clock: Clock) -> None:
        self.puzzle, self.rng, self.clock = puzzle, rng, clock
        n = puzzle.n
        self.usable = puzzle.still_possible(old)
        kept = np.bincount(self.usable // n, minlength=n)
        kept_fixed = np.bincount(old[among(old, puzzle.fixed)] // n, minlength=n)
        self.settled: Bools = (
            (kept + kept_fixed == puzzle.each) & (kept == puzzle.to_give) & (kept > 0)
        )
        self.candidates = np.flatnonzero(self.settled)
        self.best: Ints | None = None
        self.floor, self.ceiling = 0, n + 1

    def is_done(self) -> bool:
        return self.ceiling <= self.floor

    def run(self) -> None:
        for step in (
            self._keep_every_pair,
            self._do_without_helpers,
            self._guess_helpers,
            self._find_any,
            self._raise_floor,
            self._guess_helpers,
            self._optimise,
        ):
            if not self.is_done():
                step()

    def _freeing(self, helpers: Ints) -> Puzzle:
        """Return the puzzle in which all other settled givers keep their receivers."""
        stays = self.settled.copy()
        stays[helpers] = False
        return self.puzzle.fixing(self.usable[stays[self.usable // self.puzzle.n]])

    def _helpers(self, pairs: Ints) -> Ints:
        losers = np.unique(self.usable[~among(self.usable, pairs)] // self.puzzle.n)
        return losers[self.settled[losers]]

    def _consider(self, pairs: Ints) -> None:
        if (count := len(self._helpers(pairs))) < self.ceiling:
            self.best, self.ceiling = pairs, count

    def _try(self, helpers: Ints) -> None:
        with contextlib.suppress(Impossible):
            puzzle = self._freeing(helpers)
            if (choice := find_quickly(puzzle, self.rng)) is not None:
                self._consider(puzzle.pairs(choice))

    def _some(self, count: int) -> Ints:
        return self.rng.permutation(self.candidates)[:count]

    def _keep_every_pair(self) -> None:
        """Somebody who loses one of several receivers would rather keep the others."""
        if self.puzzle.each > 1:
            with contextlib.suppress(Impossible):
                puzzle = self.puzzle.fixing(self.usable)
                if (choice := find_quickly(puzzle, self.rng)) is not None:
                    self._consider(puzzle.pairs(choice))

    def _do_without_helpers(self) -> None:
        puzzle = None
        try:
            puzzle = self._freeing(self.candidates[:0])
            self._consider(puzzle.pairs(find(puzzle, self.rng, Clock(self.clock.left() / 2))))
        except Impossible:
            # One helper cuts a single chain in two, and the halves form a ring only as they were.
            self.floor = 2 if puzzle and puzzle.ring and puzzle.size == 1 else 1
        except Undecided:
            pass

    def _guess_helpers(self) -> None:
        for _ in range(_GUESSES if self.floor else 0):
            if not self.is_done():
                self._try(self._some(self.floor))

    def _find_any(self) -> None:
        """Get a draw to fall back on, with few changes if that is easy."""
        count = self.floor + 1
        while self.best is None and count < len(self.candidates):
            self._try(self._some(count))
            count *= 2
        if self.best is None:
            self._consider(self.puzzle.pairs(find(self.puzzle, self.rng, self.clock)))

    def _raise_floor(self) -> None:
        puzzle = self.puzzle
        assert self.best is not None
        if puzzle.each == 1:
            start = self.best[~among(self.best, puzzle.fixed)]
            choice = puzzle.choice(
                closest_filling(puzzle, start, self.usable, self.settled, self.rng)
            )
            helpers = self._helpers(puzzle.pairs(choice))
            self.floor = max(self.floor, len(helpers))
            if puzzle.is_solved_by(choice):
                self._consider(puzzle.pairs(choice))
            else:
                self._try(helpers)
            return
        with contextlib.suppress(Impossible):
            core = self._freeing(self.candidates[:0])
            # A helper who stops giving to somebody may then receive from them.
            loose = Puzzle(core.bans, core.fixed, each=core.each, ring=False, mutual=True)
            if (options := loose.options(cpsat.MOST_OPTIONS)) is not None:
                bound = cpsat.Model(core, options, self.rng).fewest_helpers(self.clock)
                self.floor = max(self.floor, bound)

    def _optimise(self) -> None:
        """Let the solver pick helpers from ever larger pools. A pool of everybody gives a proof."""
        count, passes = _FIRST_POOL, _PASSES
        while not self.is_done():
            assert self.best is not None
            self.clock.left()
            pool = np.union1d(self._helpers(self.best), self._some(count))
            everybody = len(pool) == len(self.candidates)
            puzzle = self._freeing(pool)
            if (options := puzzle.options(cpsat.MOST_OPTIONS)) is None:
                if count == _FIRST_POOL or not (passes := passes - 1):
                    return
                count = _FIRST_POOL
                continue
            model = cpsat.Model(puzzle, options, self.rng).fill_every_slot()
            model.change_fewest(self.usable, self.settled, self.floor, self.ceiling - 1)
            pairs, proved = model.solve(self.clock, None if everybody else 3)
            if pairs is not None:
                self._consider(puzzle.pairs(puzzle.choice(pairs)))
            if everybody and proved:
                self.floor = self.ceiling
            count *= 2
