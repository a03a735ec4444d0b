"""Listing, generating and shrinking the inputs of gifts, classroom and hossa."""

import contextlib
import functools
import io
import itertools
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.integer_text import read_counted
from permsmith.families.derangements import Derangements
from permsmith.families.hossas import Hossas
from permsmith.families.permutations import Permutations
from permsmith.families.single_cycles import SingleCycles
from permsmith.problems import arrays
from permsmith.problems.arrays import Rng, Values, joined, ranks, run, spliced
from permsmith.problems.protocol import Case, Edit, Inputs

_Change = Callable[[Values, int, int], Iterator[Values]]


class IntegerInputs(Inputs):
    """The inputs of one problem. What `without` and `plainer` yield need not be valid."""

    usual_shapes, size_name = ("random",), "n"
    is_listable = lists_plainest_first = True
    plainest = 0  # Of the values.

    def __init__(self, sizes: range, highest: int, require: Callable[[memoryview], None]) -> None:
        super().__init__(sizes)
        self.shapes = {shape: functools.partial(self._drawn, shape) for shape in self.meanings}
        self._require_valid, self._highest = require, highest

    def shaped(self, shape: str, n: int, rng: Rng) -> Values:
        """Return a valid input, for any n that the contest allows."""
        raise NotImplementedError

    def every_input(self, n: int) -> Iterator[Values]:
        """Yield the valid inputs of one size, the plainest first."""
        raise NotImplementedError

    def without(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        """Remove positions start..stop-1, keeping as much of the structure as can be kept."""
        raise NotImplementedError

    def plainer(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        """Yield inputs of the same size in which the part start..stop-1 is plainer."""
        yield joined(values[:start], np.full(stop - start, self.plainest), values[stop:])

    def every(self, n: int) -> Iterator[Case]:
        return map(self._written, self.every_input(n))

    def read(self, text: bytes) -> Case:
        values = np.array(read_counted(io.BytesIO(text)))
        self._require_valid(values.copy().data)
        return self._written(values)

    def _drawn(self, shape: str, n: int, seed: int, is_largest: bool) -> Case:
        return self._written(self.shaped(shape, n, np.random.default_rng([n, seed])))

    def _written(self, values: Values) -> Case:
        def valid(change: _Change, start: int, stop: int) -> Iterator[Case]:
            for new in change(values, start, stop):
                with contextlib.suppress(InvalidInput, Infeasible):
                    self._require_valid(new.copy().data)
                    yield self._written(new)

        def edits() -> Iterator[Edit]:
            yield Edit(("remove",), n, functools.partial(valid, self.without), removes=True)
            yield Edit(("plainer",), n, functools.partial(valid, self.plainer))

        n = len(values)
        return Case(b"%d\n%b" % (n, arrays.in_lines(values[None])), n, edits)


class GiftsInputs(IntegerInputs):
    meanings: Mapping[str, str] = {
        "random": "a random exchange in which from 2 to n friends are undecided",
        "smallest": "0 0 ... 0: slow if each friend searches from the start",
        "two-undecided": "a random exchange in which only two friends are undecided",
        "loners": "the undecided friends are just those who receive nothing yet",
        "trap-largest": "0 0 4 5 ... n 1: taking the largest free friend leaves 2 with themself",
        "trap-smallest": "2 3 ... n-1 0 0: taking the smallest free friend leaves n with themself",
        "rotate-left": "slow if the free friends are rotated until nobody has themself",
        "rotate-right": "the mirror image of rotate-left",
        "backward-chain": "0 1 2 ... n-2 0: slow if each friend walks to the end of the chain",
    }

    def shaped(self, shape: str, n: int, rng: Rng) -> Values:
        wishes = np.zeros(n, np.int64)
        match shape:
            case "random" | "two-undecided":
                undecided = int(rng.integers(2, n + 1)) if shape == "random" else 2
                wishes = Derangements(n).sample(rng=rng) + 1
                wishes[rng.permutation(n)[:undecided]] = 0
            case "loners" if len(decided := rng.permutation(n)[: rng.integers(n - 1)]) > 1:
                wishes[decided] = decided[Derangements(len(decided)).sample(rng=rng)] + 1
            case "trap-largest":
                wishes = joined([0, 0], run(4, n), [1])[:n]
            case "trap-smallest":
                wishes = joined(run(2, n - 1), [0, 0])
            case "rotate-left":
                # Friend 2j gives to 2m + j, so each of the first m rotations leaves a self-gift.
                m = n // 3
                wishes[1 : 2 * m : 2] = run(2 * m + 1, 3 * m)
            case "rotate-right":
                mirrored = self.shaped("rotate-left", n, rng)[::-1]
                wishes = np.where(mirrored, n + 1 - mirrored, 0)
            case "backward-chain":
                wishes = joined(run(0, n - 2), [0])
        return wishes

    def every_input(self, n: int) -> Iterator[Values]:
        for decided in range(n - 1):
            # The last friends decide first, which makes `0 0 1` come before `2 0 0`.
            for givers in itertools.combinations(range(n, 0, -1), decided):
                for receivers in itertools.permutations(range(1, n + 1), decided):
                    choices = dict(zip(givers, receivers, strict=True))
                    if all(giver != receiver for giver, receiver in choices.items()):
                        yield joined([choices.get(giver, 0) for giver in range(1, n + 1)])

    def without(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        wishes = spliced(values, start, stop)
        wishes[wishes == run(1, len(wishes))] = 0
        yield wishes


class ClassroomInputs(IntegerInputs):
    plainest = 1
    meanings: Mapping[str, str] = {
        "random": "each value is any chair",
        "smallest": "1 1 ... 1: slow if each chair searches from the start",
        "largest": "n n ... n",
        "identity": "1 2 ... n",
        "permutation": "a random permutation, which usually has several rings",
        "ring": "a random single cycle, which is its own answer",
        "broken-ring": "a random single cycle up to a random chair, and any chairs from there",
        "backward-ring": "n 1 2 ... n-1: slow if each chain is walked to its end",
        "deep-chain": "2 3 ... n-1 1 n: a union-find gets as deep as n",
    }

    def shaped(self, shape: str, n: int, rng: Rng) -> Values:
        match shape:
            case "smallest" | "largest":
                return np.full(n, 1 if shape == "smallest" else n, np.int64)
            case "identity":
                return run(1, n)
            case "permutation" | "ring":
                family = Permutations(n) if shape == "permutation" else SingleCycles(n)
                return joined(family.sample(rng=rng)) + 1
            case "broken-ring":
                kept = rng.integers(n // 4, 3 * n // 4 + 1)  # Both parts are long.
                return joined(
                    self.shaped("ring", n, rng)[:kept], self.shaped("random", n, rng)[kept:]
                )
            case "backward-ring":
                return joined([n], run(1, n - 1))
            case "deep-chain":
                return joined(run(2, n - 1), [1, n])[:n]
        return rng.integers(1, n + 1, size=n, dtype=np.int64)

    def every_input(self, n: int) -> Iterator[Values]:
        for chairs in itertools.product(range(1, n + 1), repeat=n):
            yield joined(list(chairs))

    def without(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        chairs = spliced(values, start, stop)
        chairs[chairs == 0] = min(start + 1, len(chairs))  # The chair that moved into the gap.
        yield chairs


class HossaInputs(IntegerInputs):
    """None is the falling sequence, which is last."""

    caveat = "five sets of prices, with 0 and 1,000,000 in some"
    meanings: Mapping[str, str] = {
        "random": "a random hossa of 1..n",
        "smallest": "1 2 ... n: recursion gets n levels deep",
        "sparse": "a random hossa of n random prices from 1 to 1,000,000",
        "next-to-last": "n ... 4 3 1 2: the only change is n levels deep",
        "peak-last": "n-1 ... 2 1 n: every position changes",
        "long-carry": "k ... 2 1 n ... k+1 for a random k: both sides of the peak start again",
        "zigzag": "1 n 2 n-1 ...: recursion gets n/2 levels deep",
        "extreme-prices": "a random hossa of random prices, with 0 and 1,000,000 among them",
        "valley": "n/2 ... 2 1 n/2+1 ... n: slow if each level reads its left side again",
    }

    def shaped(self, shape: str, n: int, rng: Rng) -> Values:
        match shape:
            case "smallest":
                return run(1, n)
            case "sparse" | "extreme-prices":
                prices = joined(np.sort(rng.choice(self._highest, n, False, shuffle=False)) + 1)
                if shape == "extreme-prices":
                    prices[0], prices[-1] = 0, self._highest
                return prices[self.shaped("random", n, rng) - 1]
            case "next-to-last":
                return joined(run(n, 3, -1), [1, 2])
            case "peak-last" | "long-carry":
                left = n - 1 if shape == "peak-last" else int(rng.integers(1, n))
                return joined(run(left, 1, -1), run(n, left + 1, -1))
            case "zigzag":
                return arrays.zigzag(n)
            case "valley":
                return joined(run(n // 2, 1, -1), run(n // 2 + 1, n))
        return next(filter(_rises, (Hossas(n).sample(rng=rng) + 1 for _ in itertools.count())))

    def every_input(self, n: int) -> Iterator[Values]:
        plain = run(1, n)
        highest = plain + (self._highest - n)
        for prices in (
            plain,
            plain * 10,
            plain - 1,
            joined(plain[:-1], [self._highest]),
            joined([0], highest[1:]),
        ):
            for hossa in itertools.takewhile(_rises, map(joined, Hossas(n))):
                yield prices[hossa]

    def without(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        prices = joined(values[:start], values[stop:])
        yield ranks(prices) if values.max() == len(values) else prices

    def plainer(self, values: Values, start: int, stop: int) -> Iterator[Values]:
        yield joined(values[:start], np.sort(values[start:stop]), values[stop:])
        # From here the block stands for ranks: narrow the gaps below those prices.
        places, rising = ranks(values), joined([0], np.sort(values))
        slack = np.zeros_like(values)
        slack[start:stop] = (rising[1:] - rising[:-1])[start:stop] - 1
        yield values - slack.cumsum()[places - 1]
        for halvings in range(int(slack.max()).bit_length()):
            cuts = (slack >> halvings).cumsum()
            cuts[stop:] = 0  # The higher prices stay, since the failure may need them.
            yield values - cuts[places - 1]


def _rises(prices: Values) -> bool:
    return bool((prices[1:] > prices[:-1]).any())


BY_PROBLEM = {"gifts": GiftsInputs, "classroom": ClassroomInputs, "hossa": HossaInputs}
