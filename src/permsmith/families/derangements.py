"""Permutations with no fixed point, and the arithmetic of their counts and ranks.

D(m, k) counts the permutations of m entries that fix none of k chosen ones. A rank is a sum of such
counts, one or two for each position. Each step to the next position is linear in two of them, so a
stretch of steps is one small matrix, and the long numbers are touched only once for all of it.
"""

import math
from collections.abc import Iterator
from functools import reduce
from itertools import islice, starmap
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN, int32s
from permsmith._core.flaws import Flaw, sentence
from permsmith._core.lexicographic import NO_FIXED_POINT
from permsmith._kernels import sampling
from permsmith._kernels.ranking import all_free, smaller_later, take_nth
from permsmith.engine.arrays import Array, Completions, State, unused_values
from permsmith.engine.constraints import Constraint, of_own_labels
from permsmith.engine.long_numbers import factorial, gmp, last_terms, multiply, to_integer
from permsmith.families.permutations import LexicographicFamily

# (a, b, c, d, x, y, q) turns the weights u, v into (a u + b v) / q and (c u + d v) / q,
# and spends (x u + y v) / q. A plain tuple, because one is made for each position.
Steps: TypeAlias = tuple[int, int, int, int, int, int, int]
# m and k before a value is taken, and by how much that lowers k.
_Move: TypeAlias = tuple[int, int, int]

# These set only the speed.
_FEW_STEPS = 32  # Are chained one by one.
_MANY_STEPS = 1000  # Are worth a matrix.
_FEW_BITS = 2000  # Are not worth halving.
_MANY_BITS = 70_000  # Are worth an estimate.


class Derangements(LexicographicFamily):
    """The permutations in which nothing stays in its place, in lexicographic order.

    That is, p[i] != i for every i. `Derangements(1)` is empty. Ranks take nearly linear time, for
    n up to 10^6.

    >>> Derangements(6).unrank(100).tolist()
    [2, 5, 3, 4, 0, 1]
    """

    _rule = NO_FIXED_POINT
    _max_ranked = 10**6

    def _known_empty(self) -> Flaw | None:
        if self._n == 1:
            return sentence(f"{self} has no members: a single entry has no other place to go")
        return None

    def _completions(self, given: Array | None) -> Completions:
        if given is None:
            return _avoiding(self._n, self._n)
        self._complete(given.copy())
        places, values = np.flatnonzero(given == OPEN), unused_values(given)
        # Those that could still be fixed points go first in both lists.
        at_risk = given[values] == OPEN
        is_safe = np.ones(self.n, bool)
        is_safe[values] = False
        return _avoiding(len(places), int(at_risk.sum())).placed(
            given,
            np.concatenate((values[at_risk], places[is_safe[places]])),
            np.concatenate((values[at_risk], values[~at_risk])),
        )

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        return np.asarray((rows != np.arange(self.n, dtype=np.int32)).all(axis=1))

    def _machine(self, pins: Array) -> Constraint:
        return of_own_labels(self._sorted_values(), self._sorted_values(), alike=False)

    def _members_left(self, m: int, k: int) -> int:
        fixed = range(min(k, m) + 1)
        return sum((-1) ** j * math.comb(min(k, m), j) * math.factorial(m - j) for j in fixed)

    def _rank(self, member: Array) -> int:
        walk = _Walk(len(member))
        u, v = walk.first_weights()
        moves = _moves(walk, member)
        total = 0
        while walk.m > _MANY_STEPS:
            steps = _product(starmap(_as_step, moves), walk.m // 4)
            u, v, rest, *_ = Estimate(u, v, 0).after(steps)  # Every division comes out even.
            total -= rest
        for move, x, y in moves:
            total += x * u + y * v if y else x * u
            u, v = _weights_after(move, u, v)
        return int(total)

    def _unrank(self, rank: int) -> Array:
        decoder = _Decoder(self.n)
        u, v = decoder.first_weights()
        rest = gmp.mpz(rank)
        while decoder.m:
            if (bits := u.bit_length()) > _MANY_BITS:
                steps = decoder.certain_steps(Estimate(u, v, rest).cut(bits // 4))
                u, v, rest, *_ = Estimate(u, v, rest).after(steps)
            passed, rest = decoder.choose(u, v, rest)
            u, v = _weights_after(decoder.place(passed), u, v)
        assert rest == 0  # The exact steps have ranked the member, so this certifies it.
        return decoder.finish()


def _avoiding(m: int, guarded: int) -> Completions:
    """Return the permutations of 0..m-1 that fix none of the first `guarded` positions."""

    def fill(rows: Array, state: State) -> None:
        if guarded == m:
            sampling.derange_rows(rows, state)
        else:
            sampling.shuffle_rows(rows, guarded, state)

    return Completions(lambda: _count(m, guarded), fill)


def _no_steps() -> Steps:
    return tuple(map(gmp.mpz, (1, 0, 0, 1, 0, 0, 1)))


def chain(first: Steps, second: Steps) -> Steps:
    """Return the steps that do `first` and then `second`."""
    a, b, c, d, x, y, q = first
    e, f, g, h, z, w, r = second
    return (
        e * a + f * c,
        e * b + f * d,
        g * a + h * c,
        g * b + h * d,
        z * a + w * c + r * x,
        z * b + w * d + r * y,
        r * q,
    )


class Estimate(NamedTuple):
    """The weights and the rest of a rank, on one scale, with bounds on their errors."""

    u: int
    v: int
    rest: int
    weight_error: int = 0
    rest_error: int = 0

    @property
    def good_bits(self) -> int:
        return self.u.bit_length() - self.weight_error.bit_length()

    def cut(self, bits: int) -> "Estimate":
        """Keep only so many leading bits of u, and the same places of the others."""
        u, v, rest, weight_error, rest_error = self
        shift = max(u.bit_length() - bits, 0)
        errors = (weight_error >> shift) + 2, (rest_error >> shift) + 2
        return Estimate(u >> shift, v >> shift, rest >> shift, *errors)

    def after(self, steps: Steps) -> "Estimate":
        a, b, c, d, x, y, q = steps
        u, v, rest, weight_error, rest_error = self
        return Estimate(
            (a * u + b * v) // q,
            (c * u + d * v) // q,
            rest - (x * u + y * v) // q,
            max(abs(a) + abs(b), abs(c) + abs(d)) * weight_error // q + 2,
            (abs(x) + abs(y)) * weight_error // q + 2 + rest_error,
        )


def _count(m: int, k: int) -> int:
    """Return D(m, k)."""
    if k == 0:
        return int(factorial(m))
    steps = np.arange(k + 1)
    if k == m:  # D(j, j) = j D(j-1, j-1) + (-1)^j, which is Horner's rule on digits of +-1.
        return to_integer(1 - 2 * (steps & 1), steps)
    # With d = m - k, a(j) = D(d + j, j) obeys a(j+1) = (d + j) a(j) + j a(j-1).
    return int(multiply(last_terms(k, constant=m - k, slope=1)[0], factorial(m - k)))


class _Walk:
    """Goes along the positions, keeping the sizes that the numbers of completions depend on.

    With m later positions, of which k are also free values, a value below the position leaves
    u = D(m, k) completions, and one above it leaves v = D(m, k-1). These are the two weights.
    """

    def __init__(self, n: int) -> None:
        self.position = 0
        self.m = self.k = n - 1
        self.below = 0  # How many free values are below the position.
        self.is_free = bytearray(b"\1") * n

    def first_weights(self) -> tuple[int, int]:
        u = gmp.mpz(_count(self.m, self.m))
        return u, u + (u - (-1) ** self.m) // self.m

    def take(self, value: int) -> _Move:
        m, k, is_free = self.m, self.k, self.is_free
        is_free[value] = 0
        self.position = position = self.position + 1
        fewer = (value >= position) + is_free[position]
        self.m, self.k = m - 1, k - fewer
        self.below = m - self.k - is_free[position]
        return m, k, fewer


def _weights_after(move: _Move, u: int, v: int) -> tuple[int, int]:
    """By D(m, k) = D(m, k-1) - D(m-1, k-1), and the two expansions on one position's choice.

    Where k falls to 0, v is never used again.
    """
    m, k, fewer = move
    one_less = v - u
    if fewer == 0:
        return gmp.divexact(u - k * one_less, m - k), one_less if k else 0
    two_less = gmp.divexact(u - (m - k) * one_less, k - 1) if k > 1 else 0
    if fewer == 1:
        return one_less, two_less
    return two_less, gmp.divexact(v - (m - k + 1) * two_less, k - 2) if k > 2 else 0


def _as_step(move: _Move, x: int, y: int) -> Steps:
    """Return a move that passes over x values below the position and y above, as a matrix."""
    m, k, fewer = move
    q = (m - k, k - 1, (k - 1) * max(k - 2, 1))[fewer] or 1  # All that `_weights_after` divides by.
    (a, c), (b, d) = _weights_after(move, q, 0), _weights_after(move, 0, q)
    return a, b, c, d, x * q, y * q, q


def _moves(walk: _Walk, member: Array) -> Iterator[tuple[_Move, int, int]]:
    """Yield each move, and how many values it passes over below the position and above."""
    for value, smaller in zip(member.data[:-1], smaller_later(member).data[:-1], strict=True):
        if value < walk.position:
            x, y = smaller, 0
        else:
            x, y = walk.below, smaller - walk.below - walk.is_free[walk.position]
        yield walk.take(value), x, y


def _product(steps: Iterator[Steps], length: int) -> Steps:
    """Chain the next steps in a balanced tree."""
    if length <= _FEW_STEPS:
        return reduce(chain, islice(steps, length), _no_steps())
    return chain(_product(steps, length // 2), _product(steps, length - length // 2))


class _Decoder(_Walk):
    """Reads the values off a rank. As in the half-GCD algorithm, its leading bits fix the next."""

    def __init__(self, n: int) -> None:
        super().__init__(n)
        self._values = int32s(n)
        self._free = all_free(n).data

    def choose(self, u: int, v: int, rest: int) -> tuple[int, int]:
        """Return how many allowed values to pass over, and the rest of the rank after them."""
        past_below = rest - self.below * u
        if past_below < 0:
            passed, rest = divmod(rest, u)
            return int(passed), rest
        passed, rest = divmod(past_below, v)
        return self.below + int(passed), rest

    def place(self, passed: int) -> _Move:
        passed += passed >= self.below and self.is_free[self.position]
        self._values[self.position] = value = take_nth(self._free, passed)
        return self.take(value)

    def finish(self) -> Array:
        self._values[-1] = take_nth(self._free, 0)
        return np.array(self._values, np.int32)

    def certain_step(self, estimate: Estimate) -> Steps | None:
        """Place the next value, unless the errors leave it in doubt."""
        u, v, rest, weight_error, rest_error = estimate
        doubt = rest_error + weight_error * (self.m + 1)
        if u <= 2 * doubt:
            return None
        # The rank is in range, so nothing lies beyond the first value or the last.
        rest = min(max(rest, doubt), self.below * u + self.k * v - doubt - 1)
        passed, rest = self.choose(u, v, rest)
        if not doubt <= rest < (u if passed < self.below else v) - doubt:
            return None
        x = min(passed, self.below)
        return _as_step(self.place(passed), x, passed - x)

    def certain_steps(self, estimate: Estimate) -> Steps:
        """Place values until the errors leave one in doubt."""
        if estimate.good_bits <= _FEW_BITS:
            steps = _no_steps()
            while step := self.certain_step(estimate):
                estimate, steps = estimate.after(step), chain(steps, step)
            return steps
        first = self.certain_steps(estimate.cut(estimate.good_bits // 2))
        estimate = estimate.after(first)
        # What stopped half of the bits may be a near tie that all of them settle.
        if not (step := self.certain_step(estimate)):
            return first
        estimate = estimate.after(step)
        return chain(first, chain(step, self.certain_steps(estimate.cut(estimate.good_bits))))
