"""Ways to count a board's matchings: by a table, by its bans, and as a permanent.

The table goes down the rows. For each position it holds the completions from every set of free
values in the *frontier*, the values that still matter. That takes 2^n entries for a dense board,
and a few for each position of a narrow band. It also ranks and draws.
"""

import functools
import itertools
import math
from collections import defaultdict
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.progress import tracked
from permsmith._core.threads import map_chunks
from permsmith._kernels import frontiers, permanents
from permsmith.engine.arrays import Array, Board, State
from permsmith.engine.classes.rook_counts import without_clashes
from permsmith.engine.long_numbers import Big, gmp

Counts: TypeAlias = NDArray[np.uint64]  # A number a row, in words with the lowest first.

MAX_BYTES = 400 * 2**20

_WORDS_PER_STEP = 1.5  # Added in the time of a step of the budget.
_SLOTS_PER_STEP = 0.5
_STEPS_PER_SUM = 200  # Of rook numbers: the interpreter's share. Each word takes one more.
_LOW_COLUMNS, _MAX_ROWS, _BITS = 10, 36, 128  # Fixed by the kernel.
_CHUNK_COLUMNS = 14  # A thread takes every subset of these and the low ones at once.
_TRIAL_SUBSETS = 4096
# Priced for two threads on every machine, so that all machines refuse the same boards.
_SETUP_STEPS, _STEPS_PER_SUBSET, _STEPS_PER_TERM = 4e5, 0.024, 3.6


class Frontier:
    """For a board in which some position allows each value, taken from the top down.

    A value matters from its `first` position to its `last`. Before position i, `entered[i]` have
    come to matter, and `widths[i]` still do.
    """

    def __init__(self, board: Board) -> None:
        rows = len(board)
        self.first, self.last = board.argmax(axis=0), rows - 1 - board[::-1].argmax(axis=0)
        self.entered, left = (
            np.cumsum(np.bincount(ends + 1, minlength=rows + 1)) for ends in (self.first, self.last)
        )
        self.widths = self.entered - left


def narrow_order(board: Board) -> NDArray[np.intp]:
    """Return an order of the positions in which each brings in the fewest new values. O(n^2)."""
    columns = np.ascontiguousarray(board.T)
    is_new, new_counts = np.ones(len(columns), bool), board.sum(axis=1)
    order = np.empty(len(board), np.intp)
    for place in range(len(board)):
        order[place] = position = np.argmin(new_counts)
        new = np.flatnonzero(board[position] & is_new)
        is_new[new] = False
        new_counts -= columns[new].sum(axis=0)
        new_counts[position] = 2 * len(columns) + 1
    return order


class FrontierTable:
    """For a board that has a matching. `steps` is the work, known before any is done."""

    def __init__(self, board: Board) -> None:
        self._board, self._frontier, n = board, Frontier(board), len(board)
        widths = self._frontier.widths
        self._free = free = self._frontier.entered - np.arange(n + 1)
        log_factorial = np.cumsum(np.log(np.r_[1, 1 : n + 1]))
        log_states = log_factorial[widths] - log_factorial[free] - log_factorial[widths - free]
        states = np.exp(np.minimum(log_states[:-1], 100))
        options = np.minimum(board.sum(axis=1), free[1:] + 1)
        words = np.cumsum(np.log2(options[::-1]))[::-1] // 64 + 1
        steps = states * ((free[1:] + 1) / _SLOTS_PER_STEP + options * words / _WORDS_PER_STEP)
        sizes, binomials = 8 * states * words, 8 * (int(free.max()) + 2) * (int(widths.max()) + 1)
        # A long table keeps only some layers, and works the others out again from those.
        self._stride = 1 if sizes.sum() + binomials <= MAX_BYTES else math.isqrt(n) + 1
        fits = self._stride == 1 or 2 * self._stride * sizes.max() + binomials <= MAX_BYTES
        self.steps = float(steps.sum()) if fits else math.inf

    def count(self) -> int:
        """Return the number of matchings, and keep no layer."""
        ways, n = np.ones((1, 1), np.uint64), len(self._board)
        for position in tracked(reversed(range(n)), "counting", n, "positions"):
            ways = self._layer(position, ways)
        return as_integer(ways[0])

    def rank(self, rows: Array) -> Counts:
        """Return the ranks of members."""
        return self._follow(rows, self._no_ranks(len(rows)), unranking=False)

    def unrank(self, ranks: Counts, rows: Array) -> None:
        """Fill in the members of ranks that are in range."""
        rests = self._no_ranks(len(rows))
        rests[:, : ranks.shape[1]] = ranks
        self._follow(rows, rests, unranking=True)

    def draw(self, rows: Array, state: State) -> None:
        ranks, total = self._no_ranks(len(rows)), self._layers[0]
        frontiers.draw_ranks(ranks, total, as_integer(total[0]).bit_length(), state)
        self.unrank(ranks, rows)

    def _no_ranks(self, size: int) -> Counts:
        return np.zeros((size, self._layers[0].shape[1]), np.uint64)

    @functools.cached_property
    def _layers(self) -> dict[int, Counts]:
        n = len(self._board)
        layers = {n: np.ones((1, 1), np.uint64)}
        for stop in range(n, 0, -self._stride):
            start = max(0, stop - self._stride)
            layers[start] = self._layers_between(start, stop, layers[stop])[0]
        return layers

    def _layers_between(self, start: int, stop: int, last: Counts) -> list[Counts]:
        layers = [last]
        for position in reversed(range(start, stop)):
            layers.append(self._layer(position, layers[-1]))
        return layers[::-1]

    def _follow(self, rows: Array, ranks: Counts, *, unranking: bool) -> Counts:
        """Go through the positions, each with the layer after it."""
        used = np.zeros(rows.shape, np.uint8)
        for start, stop in itertools.pairwise(sorted(self._layers)):
            layers = self._layers_between(start + 1, stop, self._layers[stop])
            for position, after in enumerate(layers, start):
                self._step(position).follow(rows, used, ranks, after, unranking)
        return ranks

    def _layer(self, position: int, after: Counts) -> Counts:
        free, options = int(self._free[position]), int(self._free[position + 1]) + 1
        may_carry = (int(after[:, -1].max()) + 1) * options >= 2**64
        states = math.comb(int(self._frontier.widths[position]), free)
        ways = np.zeros((states, after.shape[1] + may_carry), np.uint64)
        self._step(position).tabulate(free, ways, after)
        return ways

    def _step(self, position: int) -> frontiers.Step:
        first, last = self._frontier.first, self._frontier.last
        return frontiers.Step(position, first, last, self._board[position], self._binomials)

    @functools.cached_property
    def _binomials(self) -> Counts:
        """Those that wrap round are in no state's number."""
        table = np.zeros((self._free.max() + 2, self._frontier.widths.max() + 1), np.uint64)
        table[0] = 1
        for k in range(1, len(table)):
            np.cumsum(table[k - 1, :-1], out=table[k, 1:])
        return table


class RookCount:
    """Places rooks on the banned entries of n positions, row by row. `steps` is the work.

    For each set of frontier values that hold a rook it keeps a polynomial in the number of rooks,
    as a long integer with the coefficients side by side.
    """

    def __init__(self, banned: Board, n: int) -> None:
        """`banned` has no empty row or column."""
        self._banned, self._n, self._frontier = banned, n, Frontier(banned)
        options = banned.sum(axis=1) + 1
        self._width = math.prod(options.tolist()).bit_length()
        states = np.exp2(np.minimum(self._frontier.widths[1:], 100))
        words = np.arange(2, len(banned) + 2) * (self._width / 64)
        steps = (states * options * (words + _STEPS_PER_SUM)).sum()
        fits = 2 * (states * (8 * words + 200)).max() <= MAX_BYTES
        self.steps = float(steps) if fits else math.inf

    def count(self) -> int:
        layer = {0: gmp.mpz(1)}
        for position, row in enumerate(
            tracked(self._banned, "counting", len(self._banned), "rows")
        ):
            values = np.flatnonzero(row).tolist()
            staying = ~sum(1 << v for v in values if self._frontier.last[v] == position)
            following: dict[int, Big] = defaultdict(gmp.mpz)
            for taken, rooks in layer.items():
                following[taken & staying] += rooks
                one_more = rooks << self._width
                for value in values:
                    if not taken >> value & 1:
                        following[(taken | 1 << value) & staying] += one_more
            layer = following
        return int(without_clashes(gmp.unpack(layer[0], self._width), self._n))


def as_integer(words: Counts) -> int:
    return int.from_bytes(words.astype("<u8").tobytes(), "little")


def as_words(number: int) -> Counts:
    size = 8 * max(1, -(-number.bit_length() // 64))
    return np.frombuffer(number.to_bytes(size, "little"), "<u8").astype(np.uint64)


class Permanent:
    """Ryser's formula, for a small dense board. `steps` is estimated from a fixed sample.

    The permanent is the sum, over the subsets S of the columns, of (-1)^(n - |S|) times a product
    with a factor for each row: the row's sum over S, less any shift that is fixed for that row. The
    shifts are chosen to make a factor 0 in nearly every term. Bit sets find those terms, 1,024 at a
    time, and only the others are multiplied out.
    """

    def __init__(self, board: Board) -> None:
        self._board, self.steps, n = board, math.inf, len(board)
        if _LOW_COLUMNS <= n <= _MAX_ROWS and _bound_in_bits(board) < _BITS - 0.01:
            self._shifts, share_left = _shifts(board)
            self.steps = _SETUP_STEPS + 2**n * (_STEPS_PER_SUBSET + share_left * _STEPS_PER_TERM)

    def count(self) -> int:
        n = len(self._board)
        columns = np.zeros((n, _MAX_ROWS), np.int16)
        columns[:, :n] = self._board.T
        low, walked, fixed = np.split(columns, [_LOW_COLUMNS, _LOW_COLUMNS + _CHUNK_COLUMNS])
        low_shares = _bits(np.arange(2**_LOW_COLUMNS), _LOW_COLUMNS) @ low
        low_shares[:, :n] -= np.array(self._shifts, np.int16)
        low_shares[:, n:] = 1
        is_zero = np.equal(-low_shares.T[:n, None], np.arange(n)[:, None], order="C")
        zeros = (
            np.packbits(is_zero, bitorder="little").view("<u8").astype(np.uint64).reshape(-1, 16)
        )

        def chunk_sum(chunk: int) -> int:
            terms = permanents.sum_terms(
                n, low_shares, zeros, walked, _bits(chunk, len(fixed)) @ fixed
            )
            return -terms if (n + chunk.bit_count()) % 2 else terms

        chunks = 2 ** len(fixed)
        parts = tracked(map_chunks(chunk_sum, chunks), "counting", chunks, "parts")
        return sum(parts) % (1 << _BITS)


def _bound_in_bits(board: Board) -> float:
    """Bregman's bound on the permanent. It is n! for a full board, and 34! is below 2^128."""
    return sum(math.lgamma(r + 1) / r for r in board.sum(axis=1).tolist()) / math.log(2)


def _shifts(board: Board) -> tuple[list[int], float]:
    """Give each row in turn its commonest sum over the trial subsets that have no zero yet.

    Also return the share of other subsets that have no zero in the end.
    """
    n = len(board)
    trial, control = np.random.default_rng(0).integers(2**n, size=(2, _TRIAL_SUBSETS))
    shifts = []
    for row in (board @ (1 << np.arange(n))).tolist():
        sums = np.bitwise_count(trial & row)
        shift = int(np.bincount(sums).argmax()) if len(sums) else row.bit_count() // 2
        trial, control = trial[sums != shift], control[np.bitwise_count(control & row) != shift]
        shifts.append(shift)
    return shifts, len(control) / _TRIAL_SUBSETS


def _bits(numbers: NDArray[np.integer] | int, width: int) -> NDArray[np.int16]:
    return np.asarray(np.right_shift.outer(numbers, np.arange(width)) & 1, np.int16)
