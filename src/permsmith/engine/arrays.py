"""The engine's arrays: rows of entries, the generator's state, and sets of rows to draw from."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN, zeroed
from permsmith._core.errors import InvalidInput
from permsmith._kernels import sampling

Array: TypeAlias = NDArray[np.int32]
Board: TypeAlias = NDArray[np.bool]  # Square. Its rows are positions, and its columns values.
Reals: TypeAlias = NDArray[np.float64]
State: TypeAlias = NDArray[np.uint64]  # Of the kernels' generator.
Seed: TypeAlias = (
    int
    | Sequence[int]
    | NDArray[np.integer]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | None
)

MAX_ENTRIES = 10**9  # In one result: 8 GB.

BATCH_ENTRIES = 1 << 16  # A batch of this size stays in the cache.

Draw: TypeAlias = Callable[[Array, State], object]  # Fills one or more rows, each uniformly.


class Completions(NamedTuple):
    """A set of rows that is not empty. Neither function does any work until it is called."""

    total: Callable[[], int]
    draw: Draw

    def placed(
        self, given: Array, places: NDArray[np.integer], values: NDArray[np.integer]
    ) -> "Completions":
        """Return the completions of `given` in which a row q puts values[q[j]] at places[j]."""
        return Completions(self.total, relabelled(self.draw, places, values, given))


def relabelled(
    draw: Draw, places: NDArray[np.integer], values: NDArray[np.integer], rest: Array | int = OPEN
) -> Draw:
    """Put values[q[j]] at places[j] for each row q that is drawn, and `rest` elsewhere."""

    def draw_whole(rows: Array, state: State) -> None:
        if len(places) < rows.shape[1]:
            rows[:] = rest
        if len(places):
            drawn = empty_rows(len(rows), len(places))
            draw(drawn, state)
            sampling.relabel(drawn, places.astype(np.int32), values.astype(np.int32), rows)

    return draw_whole


def unused_values(given: Array) -> NDArray[np.intp]:
    """Return the values of 0..n-1 that `given` lacks, rising."""
    unused = np.ones(len(given) + 1, bool)
    unused[given] = False  # Open entries land on the spare one at the end.
    return np.flatnonzero(unused[:-1])


def brief(number: int) -> str:
    """Return a number for a message, which is no place for a million digits."""
    if number.bit_length() <= 100:
        return f"{number:,}"
    return f"a {'negative ' if number < 0 else ''}number of {number.bit_length():,} bits"


def empty_rows(size: int, n: int) -> Array:
    """Allocate a result, or refuse one too large to hold."""
    try:
        if size * (n or 1) <= MAX_ENTRIES:
            return np.empty((size, n), np.int32)
        advice = f"; ask for at most {MAX_ENTRIES:,} entries at a time"
    except MemoryError:
        advice = " in the memory available"
    raise InvalidInput(f"a result of {brief(size)} by {n:,} is too large to hold{advice}")


def require_room(entries: int, bytes_each: int) -> None:
    """Raise MemoryError unless a measured peak fits, since GMP aborts when an allocation fails."""
    if entries > 10_000:
        zeroed(entries * bytes_each)


def numpy_generator(rng: Seed) -> np.random.Generator:
    try:
        return rng if type(rng) is np.random.Generator else np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"rng must be a seed or a NumPy generator: {error}") from None


def generator_state(rng: Seed) -> State:
    """Seed the kernels' generator from `rng`, which advances.

    It reads the raw stream, the only one that NumPy keeps the same across its versions.
    """
    state = numpy_generator(rng).bit_generator.random_raw(6)
    sampling.seed(state)
    return state


def python_generator(state: State) -> random.Random:
    """Return a generator for integers of any size. The state advances."""
    rng = random.Random(int.from_bytes(state.astype("<u8").tobytes(), "little"))
    state[:] = generator_state(rng.getrandbits(128))
    return rng
