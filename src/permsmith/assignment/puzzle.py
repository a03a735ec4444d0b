"""A draw reduced to its open slots."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from permsmith.assignment.bans import Bans, Bools, Ints, Rng, among, distinct
from permsmith.families.single_cycles import SingleCycles

_CELLS_AT_ONCE = 1 << 20


class Impossible(Exception):
    """It is proved that a puzzle has no solution."""


class Puzzle:
    """The rules, some fixed pairs, and the slots that these leave open.

    `givers` names each person once per gift still to give, and `receivers` once per gift still to
    receive. A *choice* is a permutation that sends givers[i] to receivers[choice[i]].

    In a ring, the fixed pairs form chains: chain i runs from receivers[i] to givers[i]. A choice
    then closes one ring exactly if it is a single cycle.
    """

    def __init__(self, bans: Bans, fixed: Ints, *, each: int, ring: bool, mutual: bool) -> None:
        """Raise Impossible if the fixed pairs, as codes, already break a rule."""
        self.bans, self.n, self.each, self.ring = bans, bans.n, each, ring
        self.mutual = mutual or (ring and bans.n > 2)  # Longer rings have no mutual pair anyway.
        self.fixed = distinct(fixed)
        givers, receivers = np.divmod(self.fixed, self.n)
        self.to_give = each - np.bincount(givers, minlength=self.n)
        self.to_receive = each - np.bincount(receivers, minlength=self.n)
        self._taken = np.sort(self.keys(givers, receivers))
        if (
            self.n <= (each if self.mutual else 2 * each)
            or min(self.to_give.min(), self.to_receive.min()) < 0
            or not bans.allows(givers, receivers).all()
            or (self._taken[1:] == self._taken[:-1]).any()
        ):
            raise Impossible
        self.receivers = np.repeat(np.arange(self.n), self.to_receive)
        self.givers = self._chain_ends() if ring else np.repeat(np.arange(self.n), self.to_give)
        self.size = len(self.givers)
        self.can_clash = each > 1 or not self.mutual

    def _chain_ends(self) -> Ints:
        ends = np.arange(self.n)
        ends[self.fixed // self.n] = self.fixed % self.n
        if len(self.fixed) == self.n:
            if not is_single_cycle(ends):
                raise Impossible
            return self.receivers
        for _ in range(self.n.bit_length()):
            ends = ends[ends]
        if not self.to_give[ends].all():  # Some fixed pairs run in a circle.
            raise Impossible
        return ends[self.receivers]

    def fixing(self, pairs: Ints) -> "Puzzle":
        """Return the puzzle with more pairs fixed."""
        fixed = np.concatenate([self.fixed, pairs])
        return Puzzle(self.bans, fixed, each=self.each, ring=self.ring, mutual=self.mutual)

    def keys(self, givers: Ints, receivers: Ints) -> Ints:
        """Return numbers that are equal for pairs that cannot both be in one draw."""
        if not self.mutual:
            givers, receivers = np.minimum(givers, receivers), np.maximum(givers, receivers)
        return givers * self.n + receivers

    @cached_property
    def _chain_start(self) -> Ints:
        starts = np.full(self.n, -1)
        starts[self.givers] = self.receivers
        return starts

    def allows(self, givers: Ints, receivers: Ints) -> Bools:
        """Say which pairs of open slots could each be added. The arrays broadcast."""
        allowed = self.bans.allows(givers, receivers)
        if len(self.fixed) and self.can_clash:
            allowed &= ~among(self.keys(givers, receivers), self._taken)
        if len(self.fixed) and self.ring and self.size > 1:
            allowed &= self._chain_start[givers] != receivers
        return allowed

    def faults(self, choices: Ints) -> Bools:
        """Mark the slots whose pair is banned or clashes with another. Rows are choices."""
        receivers = self.receivers[choices]
        faulty = ~self.allows(self.givers, receivers)
        if self.can_clash:
            keys = self.keys(self.givers, receivers)
            order = keys.argsort(kind="stable")
            repeats = np.diff(np.take_along_axis(keys, order, -1), prepend=-1) == 0
            clashing = np.empty_like(faulty)
            np.put_along_axis(clashing, order, repeats, -1)
            faulty |= clashing
        return faulty

    def is_solved_by(self, choice: Ints) -> bool:
        """Say whether a choice obeys every rule."""
        return not self.faults(choice).any() and (not self.ring or is_single_cycle(choice))

    def pairs(self, choice: Ints) -> Ints:
        """Return the sorted codes of the whole draw."""
        return np.sort(np.concatenate([self.fixed, self.givers * self.n + self.receivers[choice]]))

    def choice(self, open_pairs: Ints) -> Ints:
        """Return the choice that makes these pairs, which must fill every open slot."""
        choice = np.empty(self.size, np.int64)
        by_receiver = (np.sort(open_pairs) % self.n).argsort(kind="stable")
        choice[self.givers.argsort(kind="stable")[by_receiver]] = np.arange(self.size)
        return choice

    def options(self, most: int) -> Ints | None:
        """Return the sorted codes of all pairs that could be added, or None if over `most`."""
        found, count = [np.empty(0, np.int64)], 0
        receivers = np.flatnonzero(self.to_receive)
        for givers in in_batches(np.flatnonzero(self.to_give), len(receivers)):
            rows, columns = self.allows(givers[:, None], receivers).nonzero()
            found.append(givers[rows] * self.n + receivers[columns])
            if (count := count + len(rows)) > most:
                return None
        return np.concatenate(found)

    def still_possible(self, pairs: Ints) -> Ints:
        """Return those of the pairs that could be added."""
        givers, receivers = np.divmod(pairs, self.n)
        has_room = (self.to_give[givers] > 0) & (self.to_receive[receivers] > 0)
        return pairs[has_room & self.allows(givers, receivers)]

    def density(self, rng: Rng) -> float:
        """Estimate the share of pairs that are allowed."""
        givers, receivers = rng.integers(self.size, size=(2, 10_000))
        return float(self.allows(self.givers[givers], self.receivers[receivers]).mean())

    def crowded_group(self) -> Ints | None:
        """Return a group with more gifts to give than everybody else can take, if there is one."""
        for layer in self.bans.layers:
            labels = np.concatenate([layer[self.givers], layer[self.receivers]])
            slots = np.bincount(labels[labels >= 0], minlength=1)
            if slots.max() > self.size:
                return np.flatnonzero(layer == slots.argmax())
        return None


def in_batches(rows: Ints, width: int) -> Iterator[Ints]:
    """Split rows so that a table of each part by `width` columns stays small."""
    step = max(1, _CELLS_AT_ONCE // max(1, width))
    return (rows[start : start + step] for start in range(0, len(rows), step))


def is_single_cycle(choice: Ints) -> bool:
    """Say whether a permutation has at most one cycle."""
    return not len(choice) or choice in SingleCycles(len(choice))
