"""How one input is drawn, and the orders and numbers on which programs tend to be wrong."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from permsmith._core.errors import InvalidInput
from permsmith.problems.arrays import Rng, Values, joined, run, zigzag
from permsmith.problems.formats import MAX_INPUT_VALUES, MAX_VALUE
from permsmith.problems.protocol import MIXED, SMALL_VALUES

Value = TypeVar("Value")

SCALARS = (
    *(SMALL_VALUES, "magnitudes", "clustered", "near-ends", "near-earlier", "round-numbers"),
    *("extremes", "all-lowest", "all-highest"),
)
NUMBERS = (*SCALARS, "few-values", "alternating", "circle")
COLUMNS = (*NUMBERS, "increasing", "decreasing")
_SMALL = 30
_FEW_ROUND = 10_000  # Round numbers are few, so a longer row repeats so many.
_ROUND = np.array(sorted([2**k for k in range(62)] + [10**k for k in range(1, 19)]))


def _nearly_sorted(n: int, rng: Rng) -> Values:
    values, pair = run(1, n), rng.integers(n, size=2)
    values[pair] = values[pair[::-1]]
    return values


def _falling_runs(n: int, rng: Rng) -> Values:
    """Both the longest rising and the longest falling subsequence have about √n values."""
    width = math.isqrt(n)
    return joined(*(part[::-1] for part in np.split(run(1, n), range(width, n, width))))


ORDERS: dict[str, Callable[[int, Rng], Values]] = {
    "increasing": lambda n, _: run(1, n),
    "decreasing": lambda n, _: run(n, 1, -1),
    "rotated-left": lambda n, _: np.roll(run(1, n), -1),
    "rotated-right": lambda n, _: np.roll(run(1, n), 1),
    "halves-swapped": lambda n, _: np.roll(run(1, n), n // 2),
    "mountain": lambda n, _: joined(run(1, n)[::2], run(1, n)[1::2][::-1]),
    "valley": lambda n, _: joined(run(1, n)[::2][::-1], run(1, n)[1::2]),
    "zigzag": lambda n, _: zigzag(n),
    "nearly-sorted": _nearly_sorted,
    "falling-runs": _falling_runs,
}


@dataclasses.dataclass
class Recipe:
    """How to draw one input, and what has been drawn of it."""

    rng: Rng
    shape: str
    size: int  # No size is above it, unless its range begins there.
    leader: str  # The size that is as large as it may be.
    is_largest: bool  # All the sizes are.
    is_dry: bool = False  # Only count the values.
    count: float = 0
    earlier: list[Values] = dataclasses.field(default_factory=list)

    def spend(self, values: float) -> None:
        self.count += values
        if self.count > MAX_INPUT_VALUES:
            raise InvalidInput(
                f"the format allows inputs of more than {MAX_INPUT_VALUES:,} values, which is the "
                "limit; give a lower --max-n, or bound a sum over the cases, as in --sum n=2e5"
            )

    def pick(self, choices: Sequence[Value]) -> Value:
        return choices[int(self.rng.random() * len(choices))]

    def shape_among(self, shapes: Sequence[str]) -> str:
        """The shape that was asked for if the item has it, and else any of the item's."""
        if self.shape == "random" or self.shape in shapes:
            return self.shape
        return "random" if self.rng.random() < 0.25 else self.pick(shapes)

    def magnitude(self, most: Any, size: tuple[int, ...] | None = None) -> Any:
        """Numbers from 0 to `most`, of which each length in bits is about as likely."""
        logarithms = np.log(np.float32(most + 2)) * self.rng.random(size, np.float32)
        return np.minimum(np.exp(logarithms).astype(np.int64) - 1, most)

    def numbers(self, shapes: Sequence[str], size: tuple[int, int], low: Any, high: Any) -> Values:
        """Return rows of numbers in one of the shapes. The bounds are numbers, or fit the rows."""
        likely = ["near-earlier"] * (len(shapes) // 4 if self.earlier else 0)
        values = self._shaped(self.shape_among([*shapes, *likely]), size, low, high)
        if self.shape == MIXED and values.size > 1 and self.rng.random() < 0.25:
            is_stray = self.rng.random(size) < self.rng.random() ** 2
            values = np.where(is_stray, self._shaped(self.pick(NUMBERS), size, low, high), values)
        if values.size:
            self.earlier.append(values.ravel())
        return values

    def _shaped(self, shape: str, size: tuple[int, int], low: Any, high: Any) -> Values:
        rng, width, count = self.rng, high - low, size[1]
        span = np.minimum(width, MAX_VALUE)  # A longer reach from a centre might overflow.

        def uniform(first: Any, last: Any) -> Values:
            """NumPy is slow to draw between arrays. A remainder is nearly as even."""
            raw = rng.bit_generator.random_raw(size)
            raw %= np.asarray(last - first + 1).view(np.uint64)
            drawn: Values = raw.view(np.int64)
            drawn += first
            return drawn

        def coins() -> Any:
            return rng.integers(2, size=size, dtype=bool)

        def around(centre: Any, reach: Any) -> Values:
            return uniform(np.maximum(low, centre - reach), np.minimum(high, centre + reach))

        values: Values
        match shape:
            case "small-values":
                reach = self.pick((self.size, self.magnitude(max(self.size, _SMALL))))
                values = around(plainest(low, high), reach)
            case "magnitudes":
                values = around(plainest(low, high), self.magnitude(span, size))
            case "clustered":  # The narrower the cluster, the more ties.
                centre = self.pick((plainest(low, high), high, low + width // 3))
                values = around(centre, self.magnitude(span))
            case "near-ends":
                end = self.pick((high, low + coins() * width))
                values = around(end, self.magnitude(self.pick((3, span)), size))
            case "near-earlier":
                other = self.pick(("random", "magnitudes", "near-ends"))
                values = self._near(base := self._shaped(other, size, low, high))
                values = np.where((low <= values) & (values <= high), values, base)
            case "round-numbers":  # Powers of 2 and 10, squares, and their neighbours.
                few = 1, min(size[0] * count, _FEW_ROUND)
                values = self._shaped("magnitudes", few, np.min(low), np.max(high))
                power = _ROUND[np.searchsorted(_ROUND[1:], np.abs(values), "right")]
                square = np.sqrt(np.abs(values)).astype(np.int64) ** 2
                values = np.sign(values) * np.where(rng.integers(2, size=few), power, square)
                values = np.clip(np.resize(values, size) + uniform(-1, 1), low, high)
            case "few-values":
                kinds = 2 + self.magnitude(self.pick((3, size[0] * count)))
                if rng.integers(2):  # Points on such a grid are often in line.
                    step = np.maximum(1, width // kinds)
                    values = low + np.minimum(uniform(0, kinds) * step, width)
                else:
                    values = low + rng.choice(rng.integers(2**63, size=kinds), size) % (width + 1)
            case "circle" if self.earlier and self.earlier[-1].size == size[0] * count > 1:
                x = (before := self.earlier[-1].reshape(size)) - before.min()
                height = np.sqrt(1 - (2 * (x / max(1, x.max())) - 1) ** 2) * (coins() - 0.5)
                values = low + np.clip(width // 2 + (height * width).astype(np.int64), 0, width)
            case "extremes":
                values = low + coins() * width
            case "alternating":
                values = low + np.indices(size).sum(axis=0) % 2 * width
            case "all-lowest" | "all-highest":
                values = low + np.full(size, int(shape == "all-highest")) * width
            case _ if shape in ORDERS and count:  # Spread evenly, and distinct if there is room.
                order = np.broadcast_to(ORDERS[shape](count, rng) - 1, size)
                crowded = order * np.minimum(width + 1, count) // count
                spread = order * (width // max(1, count - 1))
                values = low + np.where(width + 1 < count, crowded, spread)
            case _:
                values = uniform(low, high)
        return values

    def _near(self, base: Values) -> Values:
        """Values at or near earlier ones, or near sums of two. They may be out of range."""
        sources = self.earlier or [base.ravel()]
        source = self.pick((sources[-1], self.pick(sources)))
        if source.size == base.size and self.earlier and self.rng.random() < 0.75:
            values = source.reshape(base.shape)  # Short ranges, and points near a diagonal.
        else:
            values = self.rng.choice(source, base.shape)
        if self.rng.random() < 0.2:
            values = values + self.pick((1, -1)) * self.rng.choice(self.pick(sources), base.shape)
        reach = self.pick((0, 1, 1, self.magnitude(_SMALL)))
        return values + self.rng.integers(-reach, reach, base.shape, endpoint=True)


def plainest(low: Any, high: Any) -> Any:
    """The value nearest 0."""
    return np.minimum(np.maximum(0, low), high)
