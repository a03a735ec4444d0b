"""Markov chain Monte Carlo: runs a chain, and says whether there is reason to think that it mixed.

A chain can move briskly and yet be shut into a part of the solutions, so there are two conditions.

No bottleneck. A random walk on the allowed edges, from giver to receiver to giver, must forget its
start within the few steps that one move of the chain can span (Doeblin's condition). For one step,
that says that any two givers have many receivers in common. Then every alternating cycle is a sum
of cycles through at most three givers, in many ways, so short moves can make any change. The less
the overlap, the longer the chain is run.

Turnover. That argument ignores clashes and the ring, so the chain must also be seen to replace
every edge, several times over.
"""

import numpy as np

from permsmith.assignment import markov, tuning
from permsmith.assignment.edges import Bools, Ints, Rng, among, distinct, encode, ends
from permsmith.assignment.instance import Instance


def mix(instance: Instance, matching: Ints, rng: Rng) -> bool:
    """Walk from a valid matching, in place. Return whether the result is near-uniform."""
    small = instance.size <= tuning.SMALL_CHAIN
    moves, sweeps = np.zeros(instance.size, np.int64), 0
    # Long cycles mostly clash, so they are kept for rules that may need them.
    is_loose = (
        instance.mutual
        and tuning.TINY_CHAIN < instance.size <= tuning.SMALL_CHAIN
        and overlap(instance, matching, moves, tuning.SHORT_PATH, rng) > tuning.WIDE_OVERLAP
    )
    if small and not is_loose and not instance.ring:
        chain, steps = markov.alternating_cycles, tuning.LONG_PATH
        most = tuning.CYCLE_BUDGET // (instance.size + tuning.CYCLE_OVERHEAD)
    else:
        chain, steps = markov.splices if instance.ring else markov.rotations, tuning.SHORT_PATH
        most = tuning.SWEEP_BUDGET // (instance.size + tuning.SWEEP_OVERHEAD)
    fewest = tuning.FEWEST_SMALL_SWEEPS if small else tuning.FEWEST_SWEEPS
    most = max(most, tuning.TURNOVERS * fewest)
    sweep, turnover = chain(instance, matching, rng), _Turnover(instance, matching)
    while sweeps < fewest or turnover.count < tuning.TURNOVERS:
        if sweeps >= most or turnover.idle >= max(fewest, tuning.STALLED_SHARE * most):
            return False
        moves += sweep()
        sweeps += 1
        if turnover.count < tuning.TURNOVERS:
            turnover.observe()
    if (share := overlap(instance, matching, moves, steps, rng)) < tuning.LEAST_OVERLAP:
        return False
    # A run of fixed length follows, since stopping at the moment of a change would bias it.
    for _ in range(max(sweeps, round(tuning.RELAXATIONS / share))):
        sweep()
    return True


def overlap(instance: Instance, matching: Ints, moves: Ints, steps: int, rng: Rng) -> float:
    """Return Doeblin's constant for the allowed edges, from a sample with the slowest stubs.

    It is the least chance of reaching one giver from another in `steps` steps, as a share of the
    mean chance of reaching that giver.
    """
    order = rng.permutation(instance.size)
    slowest = order[moves[order].argsort(kind="stable")[: tuning.SLOWEST_STUBS]]
    stubs = distinct(slowest, rng.permutation(instance.size)[: tuning.SAMPLED_STUBS])
    givers, receivers = instance.givers[stubs], instance.receivers[matching[stubs]]
    graph = instance.allows(givers[:, None], receivers)
    group, spare = instance.largest_group
    if spare >= tuning.NEARLY_TIGHT * instance.size:
        return _doeblin(graph, steps)
    # The numbers of edges out of and into a group are the same in every solution, so the neck
    # between them hides nothing. The few other edges move as fast as they find allowed places.
    out_of, into = group[givers], group[receivers]
    shares = [_doeblin(graph[np.ix_(side, side)], steps) for side in (out_of, into) if side.any()]
    return min([*shares, float(graph[np.ix_(~out_of, ~into)].mean()) if spare else 1])


def _doeblin(graph: Bools, steps: int) -> float:
    there, back = (side / side.sum(axis=1, keepdims=True) for side in (graph, graph.T.copy()))
    # Not `@`, whose threads spin for longer than the product takes.
    chances = np.einsum("ij,jk", there, back, dtype=np.float32, casting="same_kind")
    for _ in range(steps.bit_length() - 1):
        chances = np.einsum("ij,jk", chances, chances)
    return float((chances.min(axis=0) / chances.mean(axis=0)).min())


class _Turnover:
    """Counts the times that every edge has been seen to go."""

    def __init__(self, instance: Instance, matching: Ints) -> None:
        self._instance, self._matching = instance, matching
        self.count = self.idle = 0
        # A giver with most of the receivers keeps most edges by necessity: watch its gaps instead.
        receivers = np.flatnonzero(instance.to_receive)
        self._is_full = 2 * instance.to_give > len(receivers)
        full = np.flatnonzero(self._is_full)[:, None]
        self._of_full = encode(full, receivers)[instance.allows(full, receivers)]
        self._waiting = self._watched()

    def observe(self) -> None:
        watched = self._watched()
        still = self._waiting[among(self._waiting, watched)]
        self.idle = self.idle + 1 if len(still) == len(self._waiting) else 0
        self.count += not len(still)
        self._waiting = still if len(still) else watched

    def _watched(self) -> Ints:
        instance = self._instance
        edges = np.sort(encode(instance.givers, instance.receivers[self._matching]))
        if not len(self._of_full):
            return edges
        gaps = self._of_full[~among(self._of_full, edges)]
        return distinct(edges[~self._is_full[ends(edges)[0]]], gaps)
