"""The solution nearest to an old one, in the number of givers whose edges change.

Some givers must change, because an edge is gone or now banned. The rest are *settled*, and a
settled giver that changes all the same is a *helper*. Relaxations raise a floor under the number of
helpers, and a large neighbourhood search lowers a ceiling, until the two meet.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from permsmith.assignment import EXACT_SHARE, OPTIONAL_SHARE, cpsat
from permsmith.assignment.cpsat import MAX_MODELLED
from permsmith.assignment.edges import NO_EDGES, Bools, Ints, Rng, among, degrees, distinct, ends
from permsmith.assignment.flows import closest_b_matching
from permsmith.assignment.instance import Impossible, Instance
from permsmith.assignment.search import find, find_quickly

GUESSES = 30  # Random sets of as many helpers as the floor.
FIRST_NEIGHBOURHOOD = 12  # Givers.
PASSES = 3  # From a small neighbourhood to one too large to model.
NEIGHBOURHOOD_EFFORT = 3.0  # In CP-SAT's deterministic seconds.

_NOBODY = np.arange(0)


def amended(instance: Instance, old: Ints, rng: Rng) -> tuple[Ints, bool]:
    """Return a solution nearest to the set `old`, and whether that was proved in time."""
    amendment = _Amendment(instance, old, rng)
    amendment.run()
    return amendment.best, amendment.is_done()


class _Amendment:
    def __init__(self, instance: Instance, old: Ints, rng: Rng) -> None:
        self.instance, self.rng, n = instance, rng, instance.n
        self.usable = instance.still_possible(old)
        kept = degrees(self.usable, n)[0]
        kept_fixed = degrees(old[among(old, instance.fixed)], n)[0]
        self.settled: Bools = (
            (kept + kept_fixed == instance.supply) & (kept == instance.to_give) & (kept > 0)
        )
        self.candidates = np.flatnonzero(self.settled)
        self.most_moved = int(kept[self.settled].max(initial=1))  # By one helper.
        self.best, self.floor, self.ceiling = NO_EDGES, 0, n + 1

    def is_done(self) -> bool:
        return self.ceiling <= self.floor

    def run(self) -> None:
        self._try(self.usable)  # Whoever loses one of several receivers would rather keep the rest.
        self._optionally(EXACT_SHARE, self._do_without_helpers, self._guess_helpers)
        self._optionally(OPTIONAL_SHARE, self._double_helpers)
        if not len(self.best):
            self._consider(self.instance.edges(find(self.instance, self.rng)))
        steps = self._relax_helpers, self._guess_helpers, self._relax_to_flow, self._optimise
        self._optionally(OPTIONAL_SHARE, *steps)

    def _optionally(self, share: float, *steps: Callable[[], None]) -> None:
        with self.instance.clock.until(share):
            for step in steps:
                if not self.is_done():
                    step()

    def _kept(self, helpers: Ints) -> Ints:
        """Return the edges of all other settled givers."""
        stays = self.settled.copy()
        stays[helpers] = False
        return self.usable[stays[ends(self.usable)[0]]]

    def _helpers(self, edges: Ints) -> Ints:
        losers = distinct(ends(self.usable[~among(self.usable, edges)])[0])
        return losers[self.settled[losers]]

    def _consider(self, edges: Ints) -> None:
        if (count := len(self._helpers(edges))) < self.ceiling:
            self.best, self.ceiling = edges, count

    def _try(self, kept: Ints) -> None:
        with suppress(Impossible):
            instance = self.instance.fixing(kept)
            if (matching := find_quickly(instance, self.rng)) is not None:
                self._consider(instance.edges(matching))

    def _some(self, count: int) -> Ints:
        return self.rng.permutation(self.candidates)[:count]

    def _do_without_helpers(self) -> None:
        instance = None
        try:
            instance = self.instance.fixing(self._kept(_NOBODY))
            self._consider(instance.edges(find(instance, self.rng)))
        except Impossible:
            # One helper cuts a single path in two, and the halves form a ring only as they were.
            self.floor = 2 if instance and instance.ring and instance.size == 1 else 1

    def _guess_helpers(self) -> None:
        for _ in range(GUESSES if self.floor else 0):
            if not self.is_done():
                self._try(self._kept(self._some(self.floor)))

    def _double_helpers(self) -> None:
        """Get a solution to fall back on, with few changes if that is easy."""
        count = self.floor + 1
        while not len(self.best) and count < len(self.candidates):
            self._try(self._kept(self._some(count)))
            count *= 2

    def _relax_helpers(self) -> None:
        """Bound the helpers by what they must take from some receivers and bring to others."""
        if self.most_moved == 1:
            return  # The flow's bound is stronger.
        instance = self.instance
        fixed = distinct(instance.fixed, self._kept(_NOBODY))
        surplus = np.maximum(degrees(fixed, instance.n)[1] - instance.demand, 0)
        self.floor = max(self.floor, int(surplus.max()))
        with suppress(Impossible):
            core = replace(instance, fixed=fixed, demand=instance.demand + surplus)
            # A helper that stops giving to a node may then receive from it.
            if (edges := replace(core, mutual=True).candidates(MAX_MODELLED)) is not None:
                bound = cpsat.Model(core, edges, self.rng).fewest_helpers(self.most_moved)
                self.floor = max(self.floor, bound)

    def _relax_to_flow(self) -> None:
        """Bound the helpers by the fewest edges that must move, ring and mutual pairs aside."""
        instance, start = self.instance, self.best[~among(self.best, self.instance.fixed)]
        edges = closest_b_matching(instance, start, self.usable, self.settled, self.rng)
        matching = instance.matching(edges)
        solution = instance.edges(matching)
        moved = np.count_nonzero(~among(self._kept(_NOBODY), solution))
        self.floor = max(self.floor, -(-int(moved) // self.most_moved))
        if instance.is_solved_by(matching):
            self._consider(solution)
        else:
            self._try(self._kept(self._helpers(solution)))

    def _optimise(self) -> None:
        """Let the solver pick helpers from ever more givers. All of them give a proof."""
        count, passes = FIRST_NEIGHBOURHOOD, PASSES
        while not self.is_done():
            free = distinct(self._helpers(self.best), self._some(count))
            everybody = len(free) == len(self.candidates)
            instance = self.instance.fixing(self._kept(free))
            if (candidates := instance.candidates(MAX_MODELLED)) is None:
                if count == FIRST_NEIGHBOURHOOD or not (passes := passes - 1):
                    return
                count = FIRST_NEIGHBOURHOOD
                continue
            model = cpsat.Model(instance, candidates, self.rng).use_every_stub()
            model.change_fewest(self.usable, self.settled, self.floor, self.ceiling - 1)
            edges, proved = model.solve(None if everybody else NEIGHBOURHOOD_EFFORT)
            if edges is not None:
                self._consider(distinct(instance.fixed, edges))
            if everybody and proved:
                self.floor = self.ceiling
            count = min(2 * count, instance.n)
