"""Exactly uniform draws for large groups, where a plain shuffle is almost never valid.

Take groups that do not overlap one at a time. After each, some of the givers so far still wait
for a receiver in a later group, and some receivers for a giver. The number of ways to finish
depends only on how many wait, so it can be counted, and each step drawn in proportion. People
outside these groups come last, as one block with no ban. All other rules are met by rejection.
"""

import random
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import gmpy2
import numpy as np

from permsmith.assignment.edges import Ints, Rng
from permsmith.assignment.instance import Instance
from permsmith.assignment.rejection import first_valid

_MOST_BLOCKS = 256
_COUNTING_BUDGET = 1_500_000  # Products of numbers the size of 200!.
_SAMPLING_BUDGET = 20_000_000  # Slots filled.
_BLOCK_OVERHEAD = 600  # What NumPy's calls for one block cost, in stubs.


class _Block(NamedTuple):
    givers: Ints
    receivers: Ints
    surplus: int  # Waiting receivers minus waiting givers, before this block.
    after: range  # How many givers can be left waiting after it.

    def steps(self, waiting: int) -> Iterator[tuple[int, range]]:
        """Yield how many wait afterwards, and how many of those now waiting can be served here."""
        givers = len(self.givers)
        most_in, most_out = min(waiting, len(self.receivers)), min(waiting + self.surplus, givers)
        fewest = max(self.after.start, waiting + givers - most_in - most_out)
        for left in range(fewest, min(self.after.stop, waiting + givers + 1)):
            made = waiting + givers - left
            yield left, range(max(0, made - most_out), min(made, most_in) + 1)


def by_blocks(instance: Instance, rng: Rng) -> Ints | None:
    """Return a uniform matching, or None if counting or rejection would cost too much."""
    count = _MOST_BLOCKS
    while blocks := _largest_groups(instance, count):
        if _is_affordable(blocks, instance.size):
            sampler = BlockSampler(blocks, instance.size, rng)
            tries = _SAMPLING_BUDGET // (2 * instance.size + _BLOCK_OVERHEAD * (len(blocks) + 1))
            luck = instance.size / 3 if instance.ring else 1
            return (
                first_valid(instance, sampler.sample, tries, luck=luck) if sampler.total else None
            )
        count = len(blocks) // 2
    return None


def _largest_groups(instance: Instance, count: int) -> list[_Block]:
    layer = instance.bans.layers[0]
    gives, gets = layer[instance.givers], layer[instance.receivers]
    labels = np.intersect1d(gives[gives >= 0], gets)[:count]  # Larger groups have lower labels.
    members = [(np.flatnonzero(gives == label), np.flatnonzero(gets == label)) for label in labels]
    sizes = [len(givers) + len(receivers) for givers, receivers in members]
    blocks, givers_so_far, receivers_so_far = [], 0, 0
    for place, (givers, receivers) in enumerate(members):
        surplus = receivers_so_far - givers_so_far
        givers_so_far += len(givers)
        receivers_so_far += len(receivers)
        later_givers = instance.size - givers_so_far
        # The largest group still to come needs enough partners outside itself.
        fewest = max(0, givers_so_far - receivers_so_far)
        fewest = max(fewest, max(sizes[place + 1 :], default=0) - later_givers)
        most = min(givers_so_far, instance.size - receivers_so_far)
        blocks.append(_Block(givers, receivers, surplus, range(fewest, most + 1)))
    return blocks


def _is_affordable(blocks: list[_Block], size: int) -> bool:
    products, before = 0, 1
    for block in blocks:
        width = min(len(block.givers), len(block.receivers), before if before > 1 else size) + 1
        if block is blocks[0]:
            before = 1  # Nobody waits for the first block, so all of it waits afterwards.
            continue
        reach = min(len(block.after), len(block.givers) + len(block.receivers) + 1)
        products += before * reach * (min(width, len(block.givers) + 1) // 2 + 1)
        before = len(block.after)
    return bool((products + before) * max(1, size / 200) ** 1.3 <= _COUNTING_BUDGET)


class BlockSampler:
    """Uniform matchings among those that edge nobody inside a block."""

    def __init__(self, blocks: list[_Block], size: int, rng: Rng) -> None:
        self._blocks, self._size, self._rng = blocks, size, rng
        self._big = random.Random(int(rng.integers(1 << 63)))  # NumPy stops at 64 bits.
        stubs = np.arange(size)
        self._rest_givers = np.setdiff1d(stubs, np.concatenate([b.givers for b in blocks]))
        self._rest_receivers = np.setdiff1d(stubs, np.concatenate([b.receivers for b in blocks]))
        self._menus: dict[tuple[int, int], tuple[list[tuple[int, int]], list[int]]] = {}
        reached = [{0}]
        for block in blocks:
            reached.append({left for waiting in reached[-1] for left, _ in block.steps(waiting)})
        self._ways: list[dict[int, int]] = [{} for _ in blocks]
        self._ways.append({waiting: self._ways_to_end(waiting) for waiting in reached[-1]})
        for place in reversed(range(len(blocks))):
            for waiting in reached[place]:
                self._ways[place][waiting] = sum(w for _, w in self._weighed(place, waiting))
        self.total = self._ways[0][0]

    def _ways_to_end(self, waiting: int) -> int:
        givers, receivers = len(self._rest_givers), len(self._rest_receivers)
        ways = _matchings(waiting, receivers, waiting) * gmpy2.fac(givers)
        return ways if waiting + givers >= receivers else 0

    def _weighed(self, place: int, waiting: int) -> Iterator[tuple[tuple[int, int], int]]:
        """Yield ((edges into the block, edges out of it), ways to finish after that step)."""
        block = self._blocks[place]
        givers = len(block.givers)
        ways_in = _Matchings(waiting, len(block.receivers))
        ways_out = _Matchings(waiting + block.surplus, givers)
        for left, served in block.steps(waiting):
            if later := self._ways[place + 1][left]:
                for inward in served:
                    outward = waiting + givers - left - inward
                    yield (inward, outward), ways_in[inward] * ways_out[outward] * later

    def _step(self, place: int, waiting: int) -> tuple[int, int]:
        if (place, waiting) not in self._menus:
            steps, weights = zip(*self._weighed(place, waiting), strict=True)
            self._menus[place, waiting] = list(steps), list(accumulate(weights))
        menu, totals = self._menus[place, waiting]
        return menu[bisect_right(totals, self._big.randrange(int(totals[-1])))]

    def sample(self, count: int) -> Ints:
        """Return `count` independent matchings as rows."""
        return np.array([self._one() for _ in range(count)])

    def _one(self) -> Ints:
        shuffled = self._rng.permutation
        matching = np.empty(self._size, np.int64)
        givers = receivers = np.empty(0, np.int64)
        for place, block in enumerate(self._blocks):
            inward, outward = self._step(place, len(givers))
            own_givers, own_receivers = shuffled(block.givers), shuffled(block.receivers)
            matching[givers[:inward]] = own_receivers[:inward]
            matching[own_givers[:outward]] = receivers[:outward]
            givers = shuffled(np.concatenate([givers[inward:], own_givers[outward:]]))
            receivers = shuffled(np.concatenate([receivers[outward:], own_receivers[inward:]]))
        last = shuffled(self._rest_receivers)
        matching[givers] = last[: len(givers)]
        matching[self._rest_givers] = shuffled(np.concatenate([last[len(givers) :], receivers]))
        return matching


def _matchings(left: int, right: int, edges: int) -> int:
    """Count the ways to make `edges` edges between two sets of these sizes."""
    ways: int = gmpy2.comb(left, edges) * gmpy2.comb(right, edges) * gmpy2.fac(edges)
    return ways


class _Matchings(dict[int, int]):
    def __init__(self, left: int, right: int) -> None:
        self._sizes = left, right

    def __missing__(self, edges: int) -> int:
        return self.setdefault(edges, _matchings(*self._sizes, edges))
