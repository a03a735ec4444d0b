"""The operations of every family, written on the few steps that each family supplies."""

import contextlib
import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from typing import Any, ClassVar, Protocol, Self, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import MAX_N, OPEN
from permsmith._core.errors import Infeasible, InvalidInput, Undecided
from permsmith._core.flaws import Flaw
from permsmith._kernels import words
from permsmith.families import arguments
from permsmith.families.arguments import Array, Given, Seed, Values
from permsmith.families.choices import Choices
from permsmith.families.rows import Rows, draw_distinct, integer_rows, narrowed, require_enough
from permsmith.families.violation import Violation

MAX_COUNTED = 10**7  # Open positions.

_BATCH_ENTRIES = 1 << 16  # A default batch stays in the cache.
_WORD = 2**63
_CHEAP_TO_COUNT = 64  # Open positions.

_Family = TypeVar("_Family", bound="Family")
_Result = TypeVar("_Result")


class Walker(Protocol):
    """A member that can be stepped in place. After a step past an end it is of no more use."""

    @property
    def values(self) -> Any: ...
    def step(self, back: bool) -> bool: ...
    def list_rows(self, rows: Array) -> tuple[int, bool]: ...


def remembered(method: Callable[[_Family], _Result]) -> Callable[[_Family], _Result]:
    """Make a family's method work its result out only once."""

    @functools.wraps(method)
    def recall(family: _Family) -> _Result:
        try:
            result: _Result = family._memory[method]
        except KeyError:
            result = family._memory[method] = method(family)
        return result

    return recall


class Family(ABC):
    """An immutable set of permutations of 0..n-1, in one-line notation.

    Methods take any integer sequence or array, never change it, and return new int32 arrays.
    `given` has n entries, with -1 or None at open positions. n is at most 10^8. The costs given
    here hold unless a family states its own.
    """

    __slots__ = ("_memory", "_n")
    _max_ranked: ClassVar[int] = MAX_N
    _top: ClassVar[int | None] = None  # The largest entry, where entries are no positions.

    def __init__(self, n: SupportsIndex) -> None:
        self._n = arguments.bounded(n, "n", 0, MAX_N)
        self._memory: dict[object, Any] = {}

    @property
    def n(self) -> int:
        """The length of each member."""
        return self._n

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(arguments.shown, self._parameters()))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), self._parameters()

    def __contains__(self, p: object) -> bool:
        """Whether p is a member; False for anything that is no integer sequence. O(n)."""
        try:
            values = self._entries(p)
        except (InvalidInput, TypeError):
            return False
        return not self._emptiness() and self._holds(values)

    def __bool__(self) -> bool:
        """Whether the family has a member. O(1)."""
        return not self._emptiness()

    def __iter__(self) -> Iterator[Array]:
        """The members in order, at O(n) each. `batches` is many times faster."""
        return (row.copy() for rows in self.batches() for row in rows)

    def violation(self, p: Values) -> Violation | None:
        """Return why p is not a member, or None if it is one. O(n).

        >>> from permsmith import Derangements
        >>> print(Derangements(3).violation([2, 1, 0]))
        position 1 holds 1, so it is a fixed point
        """
        values = arguments.integer_array(p, self.n)
        flaw = arguments.misfit(values, self.n, self._top)
        flaw = flaw or self._flaw(values.astype(np.int32, order="C")) or self._emptiness()
        return Violation(flaw.positions, flaw) if flaw else None

    def count(self, given: Given | None = None) -> int:
        """Return the exact number of members that agree with `given`.

        Quasi-linear in the digits of the result; up to 10^7 positions may be open.

        >>> from permsmith import Derangements
        >>> Derangements(6).count(), Derangements(6).count([3, 0, -1, -1, -1, -1])
        (265, 11)
        """
        pins = None if given is None else self._entries(given, allow_open=True)
        try:
            choices = self._agreeing(pins)
        except Infeasible:
            return 0
        open_count = self.n if pins is None else int(np.count_nonzero(pins == OPEN))
        if open_count > MAX_COUNTED:
            raise InvalidInput(
                f"{open_count:,} positions are open; counting takes at most {MAX_COUNTED:,}"
            )
        arguments.require_room(open_count, 32)
        return choices.total()

    def complete(self, given: Given) -> Array:
        """Return the lexicographically smallest member that agrees, or raise Infeasible. O(n).

        >>> from permsmith import SingleCycles
        >>> SingleCycles(6).complete([3, 0, None, None, None, None]).tolist()
        [3, 0, 1, 4, 5, 2]
        """
        values = self._entries(given, allow_open=True)
        self._require_members()
        self._complete(values)
        return values

    def repair(self, values: Values) -> Array:
        """Return the member with the longest prefix in common with `values`. O(n).

        The values are in 0..n-1 and may repeat. Ties go to the lexicographically smallest.

        >>> from permsmith import Derangements
        >>> Derangements(6).repair([1, 0, 2, 4, 5, 3]).tolist()
        [1, 0, 3, 2, 5, 4]
        """
        repaired = self._entries(values)
        self._require_members()
        self._repair(repaired)
        return repaired

    def first(self) -> Array:
        """Return the first member, or raise Infeasible if there is none. O(n).

        >>> from permsmith import Derangements
        >>> Derangements(5).first().tolist()
        [1, 0, 3, 4, 2]
        """
        self._require_members()
        values = np.full(self.n, OPEN, np.int32)
        self._complete(values)
        return values

    def last(self) -> Array:
        """Return the last member, or raise Infeasible if there is none. O(n).

        >>> from permsmith import Derangements
        >>> Derangements(5).last().tolist()
        [4, 3, 1, 2, 0]
        """
        self._require_members()
        return self._last()

    def next(self, p: Values) -> Array | None:
        """Return the member after the member p, or None if p is last. O(n).

        >>> from permsmith import Hossas
        >>> Hossas(4).next([2, 1, 0, 3]).tolist()
        [0, 1, 3, 2]
        """
        return self._neighbour(p, back=False)

    def previous(self, p: Values) -> Array | None:
        """Return the member before the member p, or None if p is first. O(n).

        >>> from permsmith import Hossas
        >>> Hossas(4).previous([0, 1, 3, 2]).tolist()
        [2, 1, 0, 3]
        """
        return self._neighbour(p, back=True)

    def rank(self, p: Values) -> int:
        """Return the place of the member p in the order, from 0.

        Each family states the cost and the limit on n.

        >>> from permsmith import SingleCycles
        >>> SingleCycles(6).rank([5, 0, 4, 1, 3, 2])
        100
        """
        if ranker := self._word_ranker():
            plain = p.tolist() if type(p) is np.ndarray and p.size == self._n else p
            if (rank := ranker.rank(plain)) >= 0:
                return rank
        values = self._entries_of_member(p)
        self._refuse_non_member(values)
        if ranker:
            return ranker.rank(values.tolist())
        return self._rank(values) if self.n else 0

    def unrank(self, r: SupportsIndex) -> Array:
        """Return the member of rank r, or raise IndexError. The cost is that of `rank`.

        >>> from permsmith import Hossas
        >>> Hossas(6).unrank(100).tolist()
        [5, 3, 1, 0, 2, 4]
        """
        rank = arguments.integer(r, "the rank")
        ranker, count = self._word_ranker(), self._member_count()
        if not 0 <= rank < count:
            raise self._out_of_range(rank, count)
        if not ranker:
            return self._unrank(rank) if rank else self.first()
        member = np.empty(self._n, np.int32)
        ranker.unrank(rank, member)
        return member

    def sample(
        self,
        size: SupportsIndex | None = None,
        *,
        given: Given | None = None,
        rng: Seed = None,
        replace: bool = True,
    ) -> Array:
        """Draw uniformly from the members that agree with `given`, in expected O(n) each.

        Returns shape (n,), or (size, n) of at most 10^9 entries. `rng` is anything that
        `numpy.random.default_rng` takes. Without `replace` the rows all differ, and each set of
        them is as likely as any other. Raises Infeasible if too few members agree.

        >>> from permsmith import Derangements
        >>> Derangements(5).sample(2, given=[4, -1, -1, -1, -1], rng=1)[:, 0].tolist()
        [4, 4]
        >>> sorted(Derangements(3).sample(2, replace=False).tolist())
        [[1, 2, 0], [2, 0, 1]]
        """
        row_count = 1 if size is None else arguments.bounded(size, "size", 0)
        pins = None if given is None else self._entries(given, allow_open=True)
        choices = self._agreeing(pins)
        rows = arguments.empty_rows(row_count, self._n)
        state = arguments.generator_state(rng)
        if not rows.size:
            require_enough(1, 1 if replace else row_count)
        elif replace:
            choices.draw(rows, state)
        else:
            everything = self._everything if pins is None else None
            draw_distinct(rows, choices.draw, state, lambda: self.count(pins), everything)
        return rows[0] if size is None else rows

    def batches(
        self,
        size: SupportsIndex | None = None,
        start: SupportsIndex = 0,
        stop: SupportsIndex | None = None,
    ) -> Iterator[Array]:
        """Yield the members of ranks start..stop-1, as new arrays of up to `size` rows.

        O(n) a member, after one `unrank` if start is not 0. By default a batch has about
        65,000 entries. As in a slice, a `stop` past the end means the end.

        >>> from permsmith import Derangements
        >>> [rows.tolist() for rows in Derangements(4).batches(2, start=6)]
        [[[3, 0, 1, 2], [3, 2, 0, 1]], [[3, 2, 1, 0]]]
        """
        default = max(1, _BATCH_ENTRIES // max(self.n, 1))
        height = default if size is None else arguments.bounded(size, "size", 1)
        begin = arguments.integer(start, "start")
        end = None if stop is None else arguments.integer(stop, "stop")
        if end is not None and end < 0:
            raise IndexError(f"stop is {arguments.brief(end)}; ranks count from 0")
        if begin:
            self._require_rankable()
            count = self._member_count()
            if not 0 <= begin <= count:
                raise self._out_of_range(begin, count)
            end = count if end is None else min(end, count)
        if not self or (end is not None and end <= begin):
            return iter(())
        wanted = None if end is None else end - begin
        height = min(height, wanted or height)
        if height > default:
            with contextlib.suppress(Undecided, InvalidInput):
                height = count_up_to(self, height)
        rows = arguments.empty_rows(height, self.n)
        return self._list(self._walker(self.unrank(begin) if begin else self.first()), rows, wanted)

    def tuples(self) -> Iterator[tuple[int, ...]]:
        """Yield the members in order, as tuples of plain ints. O(n) a member.

        >>> from permsmith import Derangements
        >>> list(Derangements(3).tuples())
        [(1, 2, 0), (2, 0, 1)]
        """
        return itertools.chain.from_iterable(map(words.as_tuples, self.batches()))

    def contains_rows(self, rows: Rows) -> NDArray[np.bool]:
        """Return whether each row of a 2-D array of integers is a member. O(n) a row.

        >>> from permsmith import Derangements
        >>> Derangements(3).contains_rows([[1, 2, 0], [1, 0, 2], [1, 1, 0]]).tolist()
        [True, False, False]
        """
        array = integer_rows(rows, self.n)
        if array.shape[1] != self.n or not self or not array.size:
            return np.full(len(array), array.shape[1] == self.n and bool(self))
        height = max(1, _BATCH_ENTRIES // self.n)
        batches = (array[start : start + height] for start in range(0, len(array), height))
        return np.concatenate([self._hold(self._narrowed(batch)) for batch in batches])

    def rank_rows(self, rows: Rows) -> NDArray[np.int64]:
        """Return the ranks of the members in a 2-D array, in O(n^2) word operations each.

        Raises InvalidInput if a row is no member, or if the count is 2^63 or more.

        >>> from permsmith import Derangements
        >>> Derangements(4).rank_rows([[1, 0, 3, 2], [3, 2, 1, 0]]).tolist()
        [0, 8]
        """
        self._require_word_ranks()
        array = integer_rows(rows, self.n)
        ranks = np.full(len(array), -1, np.int64)
        if array.shape[1] == self.n and self:
            self._rank_rows(self._narrowed(array), ranks)
        if len(ranks) and ranks.min() < 0:
            row = int(np.argmin(ranks))
            raise InvalidInput(f"row {row:,} is no member: {self.violation(array[row])}")
        return ranks

    def unrank_rows(self, ranks: Values) -> Array:
        """Return the members of these ranks as rows, or raise IndexError. See `rank_rows`.

        >>> from permsmith import Derangements
        >>> Derangements(4).unrank_rows([0, 8]).tolist()
        [[1, 0, 3, 2], [3, 2, 1, 0]]
        """
        self._require_word_ranks()
        array = arguments.integer_array(ranks)
        rows = arguments.empty_rows(len(array), self.n)
        if len(array):
            for rank in int(array.min()), int(array.max()):
                if not 0 <= rank < self._member_count():
                    raise self._out_of_range(rank, self._member_count())
            self._unrank_rows(np.require(array, np.int64, ["C", "A", "W", "E"]), rows)
        return rows

    def _list(self, walker: Walker, rows: Array, wanted: int | None) -> Iterator[Array]:
        while True:
            filled, more = walker.list_rows(rows)
            yield rows if filled == len(rows) else rows[:filled]
            wanted = None if wanted is None else wanted - filled
            if not more or wanted == 0:
                return
            rows = arguments.empty_rows(min(filled, wanted or filled), self.n)

    def _neighbour(self, p: Values, back: bool) -> Array | None:
        walker = self._walker(self._entries_of_member(p))
        return np.array(walker.values, np.int32) if walker.step(back) else None

    @remembered
    def _identity(self) -> Hashable:
        return type(self), *map(arguments.hashable, self._parameters())

    @remembered
    def _member_count(self) -> int:
        return Family.count(self)

    def _everything(self) -> Array:
        return next(self.batches(self._member_count()))

    def _agreeing(self, pins: Array | None) -> Choices:
        if pins is None:
            return self._all_choices()
        self._require_members()
        return self._choices(pins)

    @remembered
    def _all_choices(self) -> Choices:
        self._require_members()
        return self._choices(None)

    @remembered
    def _fits_word(self) -> bool:
        self._require_rankable()
        return count_up_to(self, _WORD) < _WORD

    @remembered
    def _word_ranker(self) -> words.Ranker | None:
        return self._ranker() if self._fits_word() and self and self.n else None

    def _require_word_ranks(self) -> None:
        if not self._fits_word():
            raise InvalidInput(
                f"{self} has 2^63 members or more, so its ranks do not fit in int64; "
                "rank and unrank take one member at a time"
            )

    def _entries(self, values: object, *, allow_open: bool = False) -> Array:
        return arguments.entries(values, self._n, self._top, allow_open=allow_open)

    def _narrowed(self, rows: NDArray[np.integer]) -> Array:
        return narrowed(rows, self._top or self.n - 1)

    def _entries_of_member(self, p: Values) -> Array:
        values = self._entries(p)
        if flaw := self._emptiness():
            raise InvalidInput(flaw)
        return values

    def _refuse_non_member(self, values: Array) -> None:
        if flaw := self._flaw(values):
            raise InvalidInput(flaw)

    def _require_members(self) -> None:
        if flaw := self._emptiness():
            raise Infeasible(flaw)

    def _require_rankable(self) -> None:
        if self.n > self._max_ranked:
            raise InvalidInput(f"n is {self.n:,}; ranks take n up to {self._max_ranked:,} here")

    def _out_of_range(self, rank: int, count: int) -> IndexError:
        members = f"ranks run from 0 to {arguments.brief(count - 1)}" if count else "it is empty"
        return IndexError(f"the rank is {arguments.brief(rank)}, outside {self}: {members}")

    # What a family supplies. Arrays are its to change, of length n, and in range.

    def _parameters(self) -> tuple[object, ...]:
        """The constructor's arguments. Equality, hash, repr and pickling follow from them."""
        return (self.n,)

    def _emptiness(self) -> Flaw | None:
        """Why there is no member, if so. The steps below may take it that there is one."""
        return None

    def _holds(self, values: Array) -> bool:
        """Membership. Override it if a flaw costs much more to spell out."""
        return self._flaw(values) is None

    def _obey(self, rows: Array) -> NDArray[np.bool]:
        """Which of these permutations are members. Override it for speed; change no row."""
        return np.array([self._holds(row.copy()) for row in rows], bool)

    def _hold(self, rows: Array) -> NDArray[np.bool]:
        """Which rows are members. Entries may be negative."""
        held = np.empty(len(rows), bool)
        words.mark_permutations(rows, np.full(self.n, -1, np.int64), held.view(np.uint8))
        if held.all():
            return self._obey(rows)
        held[held] = self._obey(rows[held])
        return held

    def _ranker(self) -> words.Ranker | None:
        """Compiled ranks, for speed. It is asked for only if n > 0 and 0 < count < 2^63."""
        return None

    def _rank_rows(self, rows: Array, ranks: NDArray[np.int64]) -> None:
        """Put in the rank of each row that is a member."""
        if ranker := self._word_ranker():
            ranker.rank_rows(rows, ranks)
        else:
            held = self.contains_rows(rows)
            ranks[held] = [self.rank(row) for row in rows[held]]

    def _unrank_rows(self, ranks: NDArray[np.int64], rows: Array) -> None:
        if ranker := self._word_ranker():
            ranker.unrank_rows(ranks, rows)
        else:
            rows[:] = [self.unrank(rank) for rank in ranks.tolist()]

    @abstractmethod
    def _flaw(self, values: Array) -> Flaw | None:
        """Why the values are no member."""

    @abstractmethod
    def _complete(self, given: Array) -> None:
        """Complete in place, or raise Infeasible."""

    @abstractmethod
    def _repair(self, values: Array) -> None:
        """Repair in place."""

    @abstractmethod
    def _last(self) -> Array:
        """The last member. The first is the smallest completion of no pins."""

    @abstractmethod
    def _walker(self, values: Array) -> Walker:
        """Start at a member, or raise InvalidInput."""

    @abstractmethod
    def _choices(self, given: Array | None) -> Choices:
        """The members that agree with `given`, or raise Infeasible. `given` stays as it is."""

    @abstractmethod
    def _rank(self, member: Array) -> int:
        """The rank, for n > 0, where there is no ranker."""

    @abstractmethod
    def _unrank(self, rank: int) -> Array:
        """The member of a rank that is above 0 and in range."""


def count_up_to(family: Family, most: int) -> int:
    """Return the count or `most`, whichever is less.

    A large family is seldom counted for that: the members that end its first one anew suffice.
    """
    if family.n > _CHEAP_TO_COUNT and family:
        beginning = family.first()
        beginning[-_CHEAP_TO_COUNT:] = OPEN
        with contextlib.suppress(Undecided):
            if family.count(beginning) >= most:
                return most
    return min(family._member_count(), most)
