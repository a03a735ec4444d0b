"""The problem: a bipartite b-matching, seen as a matching of stubs, and the time to solve it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from permsmith.assignment.edges import Bans, Bools, Ints, among, degrees, distinct, encode, ends
from permsmith.families.single_cycles import SingleCycles

GRACE_SECONDS = 0.5  # CPU time that work other than CP-SAT gets, however short the limit.
CELLS_AT_ONCE = 1 << 20  # Of a table of givers by receivers.


class Stopped(Exception):
    """There is neither a solution nor a proof of none."""


class OutOfTime(Stopped):
    """The clock ran out."""


class TooLarge(Stopped):
    """The search would take too much memory."""


class Clock:
    """A deadline that every loop checks, most of them through `Instance.allows`."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self._share = seconds, 1.0
        self._start, self._cpu_start = time.monotonic(), time.thread_time()

    def left(self) -> float:
        """Return the seconds left, or raise OutOfTime if there are none."""
        if (seconds := self._start + self._share * self.seconds - time.monotonic()) <= 0:
            raise OutOfTime
        return seconds

    def check(self) -> None:
        """Raise OutOfTime past the deadline, but let quick work finish whatever the limit."""
        if (
            time.monotonic() - self._start > self._share * self.seconds
            and time.thread_time() - self._cpu_start > self._share * GRACE_SECONDS
        ):
            raise OutOfTime

    def batches(self, rows: Ints, width: int) -> Iterator[Ints]:
        """Split rows so that a table of each part by `width` columns is small and quick."""
        step = max(1, CELLS_AT_ONCE // max(1, width))
        for start in range(0, len(rows), step):
            self.check()
            yield rows[start : start + step]

    @contextmanager
    def until(self, share: float) -> Iterator[None]:
        """Abandon a block, without an error, once this share of the whole limit has passed."""
        outer, self._share = self._share, min(share, self._share)
        try:
            with suppress(Stopped):
                yield
        finally:
            self._share = outer


class Impossible(Exception):
    """It is proved that an instance has no solution."""


@dataclass(eq=False)
class Instance:
    """Choose different edges, `fixed` among them and none banned, to meet every node's degrees.

    Node v has supply[v] edges out, as a giver, and demand[v] edges in, as a receiver; either may
    be 0. In a `ring` the edges form one Hamiltonian cycle. Unless `mutual`, no edge has its
    reverse. Raises Impossible if the fixed edges already break a rule.

    `givers` and `receivers` hold a *stub* for each end of an edge still to choose. A *matching*
    is a permutation that joins givers[i] to receivers[matching[i]]. In a ring the fixed edges
    form paths, and path i runs from receivers[i] to givers[i], so a matching closes the ring
    exactly if it is a single cycle.
    """

    bans: Bans
    supply: Ints
    demand: Ints
    clock: Clock
    fixed: Ints = field(default_factory=distinct)
    ring: bool = False
    mutual: bool = True

    def __post_init__(self) -> None:
        self.n = n = self.bans.n
        self.mutual |= self.ring and n > 2  # Longer rings have no mutual pair anyway.
        given, received = degrees(self.fixed, n)
        self.to_give, self.to_receive = self.supply - given, self.demand - received
        self.size = int(self.to_give.sum())
        self.can_clash = min(self.supply.max(), self.demand.max()) > 1 or not self.mutual
        self._taken = distinct(self.keys(*ends(self.fixed)))
        if (
            (self.supply if self.mutual else self.supply + self.demand).max() >= n
            or min(self.to_give.min(), self.to_receive.min()) < 0
            or not self.bans.allows(*ends(self.fixed)).all()
            or len(self._taken) < len(self.fixed)
        ):
            raise Impossible
        if self.ring:
            self.givers = self._path_ends()

    @cached_property
    def givers(self) -> Ints:
        """The node of each giving stub."""
        return np.repeat(np.arange(self.n), self.to_give)

    @cached_property
    def receivers(self) -> Ints:
        """The node of each receiving stub."""
        return np.repeat(np.arange(self.n), self.to_receive)

    def _path_ends(self) -> Ints:
        last = np.arange(self.n)
        givers, receivers = ends(self.fixed)
        last[givers] = receivers
        if not self.size:
            if not is_single_cycle(last):
                raise Impossible
            return self.receivers
        for _ in range(self.n.bit_length()):
            last = last[last]
        if not self.to_give[last].all():  # Some fixed edges run in a circle.
            raise Impossible
        return last[self.receivers]

    @cached_property
    def _path_start(self) -> Ints:
        starts = np.full(self.n, -1)
        starts[self.givers] = self.receivers
        return starts

    def fixing(self, edges: Ints) -> "Instance":
        """Return the instance with more edges fixed."""
        return replace(self, fixed=distinct(self.fixed, edges))

    def keys(self, givers: Ints, receivers: Ints) -> Ints:
        """Return numbers that are equal for edges that clash: no solution has both."""
        if not self.mutual:
            givers, receivers = np.minimum(givers, receivers), np.maximum(givers, receivers)
        return encode(givers, receivers)

    def allows(self, givers: Ints, receivers: Ints) -> Bools:
        """Say which edges between open nodes could each be added. The arrays broadcast."""
        self.clock.check()
        allowed = self.bans.allows(givers, receivers)
        if len(self.fixed) and self.can_clash:
            allowed &= ~among(self.keys(givers, receivers), self._taken)
        if len(self.fixed) and self.ring and self.size > 1:
            allowed &= self._path_start[givers] != receivers
        return allowed

    def candidates(self, most: int) -> Ints | None:
        """Return the set of all edges that could be added, or None if there are over `most`."""
        found, count = [], 0
        receivers = np.flatnonzero(self.to_receive)
        for givers in self.clock.batches(np.flatnonzero(self.to_give), len(receivers)):
            table = self.allows(givers[:, None], receivers)
            if (count := count + int(table.sum())) > most:
                return None
            found.append(encode(givers[:, None], receivers)[table])
        return distinct(*found)

    def still_possible(self, edges: Ints) -> Ints:
        """Return those of the edges that could be added."""
        givers, receivers = ends(edges)
        has_room = (self.to_give[givers] > 0) & (self.to_receive[receivers] > 0)
        return edges[has_room & self.allows(givers, receivers)]

    def faults(self, matchings: Ints) -> Bools:
        """Mark the stubs whose edge is banned or clashes with another. Rows are matchings."""
        receivers = self.receivers[matchings]
        faulty = ~self.allows(self.givers, receivers)
        if self.can_clash:
            keys = self.keys(self.givers, receivers)
            order = keys.argsort(kind="stable")
            repeats = np.diff(np.take_along_axis(keys, order, -1), prepend=-1) == 0
            clashing = np.empty_like(faulty)
            np.put_along_axis(clashing, order, repeats, -1)
            faulty |= clashing
        return faulty

    def is_solved_by(self, matching: Ints) -> bool:
        """Say whether a matching obeys every rule."""
        return not self.faults(matching).any() and (not self.ring or is_single_cycle(matching))

    def edges(self, matching: Ints) -> Ints:
        """Return the set of a matching's edges and the fixed ones."""
        return np.sort(np.concatenate([self.fixed, encode(self.givers, self.receivers[matching])]))

    def matching(self, edges: Ints) -> Ints:
        """Return the matching that makes these edges, which must use every stub."""
        matching = np.empty(self.size, np.int64)
        by_receiver = ends(np.sort(edges))[1].argsort(kind="stable")
        matching[self.givers.argsort(kind="stable")[by_receiver]] = np.arange(self.size)
        return matching

    @cached_property
    def largest_group(self) -> tuple[Bools, int]:
        """The group with the most stubs, and how many edges it leaves to join two other nodes.

        If that is negative, the group violates Hall's condition.
        """
        members, most = np.zeros(self.n, bool), 0
        for layer in self.bans.layers:
            grouped = layer >= 0
            stubs = np.bincount(layer[grouped], (self.to_give + self.to_receive)[grouped], 1)
            if stubs.max() > most:
                members, most = layer == stubs.argmax(), int(stubs.max())
        return members, self.size - most


def is_single_cycle(matching: Ints) -> bool:
    """Say whether a permutation has at most one cycle."""
    return not len(matching) or matching in SingleCycles(len(matching))
