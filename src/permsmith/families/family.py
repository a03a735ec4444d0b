"""The base class of the families: their operations, and the hooks that these are written on."""

import contextlib
import functools
import itertools
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from typing import Any, ClassVar, NamedTuple, Protocol, SupportsIndex, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import DTypeLike, NDArray

from permsmith._core.buffers import MAX_N, OPEN
from permsmith._core.errors import Infeasible, InvalidInput, Undecided, plural
from permsmith._core.flaws import Flaw, sentence
from permsmith._core.lexicographic import ANY, Placement
from permsmith._core.threads import interruptibly
from permsmith._kernels import ranking, sampling
from permsmith._kernels.listing import Lister
from permsmith.engine import arrays
from permsmith.engine.arrays import Array, Completions, Draw, Seed, State, brief, empty_rows
from permsmith.engine.constraints import ABSENT, Constraint, Entries
from permsmith.engine.methods import MAX_STEPS, Method, priced
from permsmith.engine.orders import Orders
from permsmith.families import arguments
from permsmith.families.arguments import Given, Result, Rows, Values
from permsmith.families.labels import MAX_LABELS, quoted_label
from permsmith.families.violation import Violation

MAX_COUNTED = 10**7  # Open positions.

_CHEAP_TO_COUNT = 64  # Open positions.
_STEPS_AN_ENTRY = 4  # Of a family's own draw.
_MAX_WRITTEN_OUT = 100  # Entries of a parameter, in `repr`.
_STEPS_IN_PYTHON = 2500  # To check one row without `_contains_permutations`.
# For drawing without replacement:
_FIRST_DRAW = 1024  # Rows.
_MAX_DRAW = 1 << 22  # Entries.
_FEW_REPEATS = 64
_WORTH_LISTING = 4  # Members for each one wanted.

_Family = TypeVar("_Family", bound="Family")
_Result = TypeVar("_Result")


@runtime_checkable
class AnyRule(Protocol):
    """A rule of `permsmith.rules`, or a family."""

    def _bind(self, entries: Entries) -> Constraint | None: ...


class Walker(NamedTuple):
    """A member that is stepped once or listed from, as in a `Lister`. Past an end it is spoilt."""

    step: Callable[[bool], bool]  # In place, and backwards if told to. False at an end.
    list_rows: Callable[[Array], tuple[int, bool]]  # The rows filled, and whether more follow.


def cached(method: Callable[[_Family], _Result]) -> Callable[[_Family], _Result]:
    """Make a family's method work its result out only once."""

    @functools.wraps(method)
    def recall(family: _Family) -> _Result:
        try:
            result: _Result = family._memory[method]
        except KeyError:
            result = family._memory[method] = interruptibly(family.n, method, family)
        return result

    return recall


class Family(ABC):
    """All the permutations of one length that obey a rule. Each of them is a *member*.

    A family never changes, and it can be hashed, compared and pickled. There is no `len()`,
    because most counts are too large for it: use `count`.

    Methods take any sequence of integers and leave it unchanged. They return new int64 arrays.
    `given` fixes some entries in advance. It is a dict of position to entry, or n entries with
    None or -1 at the open positions. An operation takes O(n) unless its family says otherwise.

    A malformed argument raises InvalidInput. If no member fits, that raises Infeasible. Work that
    would take too long raises Undecided, and says what still works. Ctrl-C ends any long call.

    >>> from permsmith import Derangements
    >>> family = Derangements(3)
    >>> [1, 2, 0] in family, [p.tolist() for p in family]
    (True, [[1, 2, 0], [2, 0, 1]])
    """

    _max_ranked: ClassVar[int] = MAX_N
    _knows_if_empty: ClassVar[bool] = False  # Whether `_why_empty` needs no search.
    _allows_any_order: ClassVar[bool] = False
    _largest_entry: int | None = None  # Set only where the entries are not positions.

    def __init__(self, n: SupportsIndex) -> None:
        if isinstance(n, list | tuple | str) or getattr(n, "ndim", 0) > 0:
            kind = type(n).__name__
            raise InvalidInput(f"n must be an integer, not {kind}. {arguments.USE_SHUFFLE}")
        self._n = arguments.bounded(n, "n", 0, MAX_N)
        self._memory: dict[object, Any] = {}

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"a family never changes, so {name!r} cannot be set")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(_written_out, self._parameters()))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[type["Family"], tuple[object, ...]]:
        return type(self), self._parameters()

    def __contains__(self, p: object) -> bool:
        """Whether p is a member. It is False for anything that is no sequence of integers."""
        try:
            values = self._entries(p)
        except (InvalidInput, TypeError):
            arguments.refuse_reordered(p)  # In its other reading, it may be a member.
            return False
        return not self._known_empty() and interruptibly(self._n, self._contains, values)

    def __bool__(self) -> bool:
        """Whether the family has a member."""
        return not self._why_empty()

    def __iter__(self) -> Iterator[Result]:
        """The members in order. `batches` is many times faster."""
        return (row.copy() for rows in self.batches() for row in rows)

    @property
    def n(self) -> int:
        """The length of each member."""
        return self._n

    def violation(self, p: Values) -> Violation | None:
        """Explain why p is not a member, or return None if it is one.

        >>> from permsmith import Derangements
        >>> print(Derangements(3).violation([2, 1, 0]))
        position 1 holds 1, so it is a fixed point
        """
        arguments.refuse_reordered(p)
        flaw = self._any_flaw(arguments.integer_array(p, self.n))
        return Violation(flaw.positions, flaw) if flaw else None

    def count(self, given: Given | None = None) -> int:
        """Count exactly the members that agree with `given`. Up to 10^7 positions may be open.

        For most families, the time is nearly linear in the number of digits of the result.

        >>> from permsmith import Derangements
        >>> Derangements(6).count(), Derangements(6).count({0: 3, 1: 0})
        (265, 11)
        """
        return self._count(None if given is None else self._pins(given))

    def complete(self, given: Given) -> Result:
        """Return the lexicographically smallest member that agrees with `given`.

        >>> from permsmith import SingleCycles
        >>> SingleCycles(6).complete([3, 0, None, None, None, None]).tolist()
        [3, 0, 1, 4, 5, 2]
        """
        return self._changed(self._pins(given), self._complete).astype(np.int64)

    def repair(self, values: Values) -> Result:
        """Return the smallest of the members that share the longest prefix with `values`.

        The n values must be in range, but may repeat.

        >>> from permsmith import Derangements
        >>> Derangements(6).repair([1, 0, 2, 4, 5, 3]).tolist()
        [1, 0, 3, 2, 5, 4]
        """
        return self._changed(self._entries(values), self._repair).astype(np.int64)

    def first(self) -> Result:
        """Return the first member in the family's order."""
        return self._first().astype(np.int64)

    def last(self) -> Result:
        """Return the last member in the family's order."""
        self._require_members()
        return interruptibly(self._n, self._last).astype(np.int64)

    def next(self, p: Values) -> Result | None:
        """Return the member directly after the member p, or None if p is the last.

        >>> from permsmith import Hossas
        >>> Hossas(4).next([2, 1, 0, 3]).tolist()
        [0, 1, 3, 2]
        """
        return self._neighbour(p, back=False)

    def previous(self, p: Values) -> Result | None:
        """Return the member directly before the member p, or None if p is the first."""
        return self._neighbour(p, back=True)

    def rank(self, p: Values) -> int:
        """Return the number of members before the member p. Each family has a limit on n.

        >>> from permsmith import SingleCycles
        >>> SingleCycles(6).rank([5, 0, 4, 1, 3, 2])
        100
        """
        if ranker := self._small_ranker():
            plain: object = p
            if type(p) is np.ndarray and p.size == self._n and p.dtype.kind in "iu":
                plain = p.tolist()
            if (rank := ranker.rank(plain)) >= 0:
                return rank
        values = self._entries_of_member(p)
        self._refuse_non_member(values)
        if ranker:
            return ranker.rank(values.tolist())
        return interruptibly(self._n, self._rank, values) if self.n else 0

    def unrank(self, r: SupportsIndex) -> Result:
        """Return the member that has r members before it, or raise IndexError.

        >>> from permsmith import SingleCycles
        >>> SingleCycles(6).unrank(100).tolist()
        [5, 0, 4, 1, 3, 2]
        """
        rank = arguments.integer(r, "the rank")
        ranker, count = self._small_ranker(), self._member_count()
        if not 0 <= rank < count:
            raise _out_of_range(rank, count)
        if ranker:
            ranker.unrank(rank, member := np.empty(self._n, np.int64))
            return member
        return interruptibly(self._n, self._unrank, rank).astype(np.int64) if rank else self.first()

    def sample(
        self,
        size: SupportsIndex | None = None,
        *,
        given: Given | None = None,
        rng: Seed = None,
        replace: bool = True,
        exact: bool = True,
        dtype: DTypeLike = np.int64,
    ) -> NDArray[Any]:
        """Draw members that agree with `given`, so that each one is equally likely.

        Args:
            size: How many rows to draw, with at most 10^9 entries. Leave it out for one member.
            rng: A seed, or anything else that `numpy.random.default_rng` takes.
            replace: If it is False, all rows differ.
            exact: If it is False, a family from `where` may use a Markov chain when exact methods
                are slow. Every row still obeys the rules, but the draw is not proved to be uniform.
            dtype: Any integer type that holds the entries. `np.int32` is the fastest.

        >>> from permsmith import Derangements
        >>> sorted(Derangements(3).sample(2, replace=False).tolist())
        [[1, 2, 0], [2, 0, 1]]
        """
        row_count = 1 if size is None else arguments.bounded(size, "size", 0)
        self._require_dtype(dtype)
        pins = None if given is None else self._pins(given)
        draw = self._agreeing(pins).draw
        if not exact:
            draw = self._rough_draw(pins) or draw
        rows, state = empty_rows(row_count, self._n), arrays.generator_state(rng)
        if not rows.size:
            _require_enough(1, 1 if replace else row_count)
        elif replace:
            interruptibly(rows.size, draw, rows, state)
        else:
            interruptibly(rows.size, self._draw_distinct, rows, draw, state, pins)
        drawn = rows[0] if size is None else rows
        return drawn if dtype is np.int32 else interruptibly(rows.size, drawn.astype, dtype)

    def batches(
        self,
        size: SupportsIndex | None = None,
        start: SupportsIndex = 0,
        stop: SupportsIndex | None = None,
        *,
        dtype: DTypeLike = np.int64,
    ) -> Iterator[NDArray[Any]]:
        """List the members in order, as the rows of new arrays. This is the fastest way.

        Args:
            size: The most rows in one array. By default it has about 65,000 entries.
            start: The rank of the first member to list. One out of range raises IndexError.
            stop: The rank before which to stop. As in a slice, it may be past the end.
            dtype: Any integer type that holds the entries. `np.int32` is the fastest.

        >>> from permsmith import Derangements
        >>> [rows.tolist() for rows in Derangements(4).batches(2, start=6)]
        [[[3, 0, 1, 2], [3, 2, 0, 1]], [[3, 2, 1, 0]]]
        """
        self._require_dtype(dtype)
        height = self._batch_height() if size is None else arguments.bounded(size, "size", 1)
        begin = arguments.integer(start, "start")
        end = None if stop is None else arguments.integer(stop, "stop")
        if end is not None and end < 0:
            raise IndexError(f"stop is {brief(end)}; ranks count from 0")
        if begin:
            self._require_rankable()
            count = self._member_count()
            if not 0 <= begin <= count:
                raise _out_of_range(begin, count)
            end = count if end is None else min(end, count)
        if not self or (end is not None and end <= begin):
            return iter(())
        wanted = None if end is None else end - begin
        height = min(height, wanted or height)
        if height > self._batch_height():
            with contextlib.suppress(Undecided, InvalidInput):
                height = count_up_to(self, height)
        rows = empty_rows(height, self.n)
        member = self.unrank(begin).astype(np.int32) if begin else self._first()
        return _listed(interruptibly(self._n, self._walker, member), rows, wanted, dtype)

    def tuples(self) -> Iterator[tuple[int, ...]]:
        """List the members in order, as tuples of plain integers."""
        batches = self.batches(dtype=np.int32)
        return itertools.chain.from_iterable(map(ranking.as_tuples, batches))

    def contains_rows(self, rows: Rows) -> NDArray[np.bool]:
        """Return `[row in self for row in rows]` as an array, but much faster."""
        array = arguments.integer_rows(rows, self.n)
        if array.shape[1] != self.n or self._known_empty():
            return np.zeros(len(array), bool)
        if not array.size:
            return np.full(len(array), not (self.n or self._flaw(self._no_pins())))
        height = self._batch_height()
        batches = (self._int32(array[top : top + height]) for top in range(0, len(array), height))
        return np.concatenate([interruptibly(self.n, self._contains_rows, b) for b in batches])

    def rank_rows(self, rows: Rows) -> Result:
        """Return the rank of each row. The family must have fewer than 2^63 members.

        >>> from permsmith import Derangements
        >>> Derangements(4).rank_rows([[1, 0, 3, 2], [3, 2, 1, 0]]).tolist()
        [0, 8]
        """
        self._require_small_ranks()
        array = arguments.integer_rows(rows, self.n)
        ranks = np.full(len(array), -1, np.int64)
        if array.shape[1] == self.n and not self._why_empty():
            self._rank_rows(self._int32(array), ranks)
        if len(ranks) and ranks.min() < 0:
            row = int(np.argmin(ranks))
            raise InvalidInput(f"row {row:,} is not a member: {self._any_flaw(array[row])}")
        return ranks

    def unrank_rows(self, ranks: Values) -> Result:
        """Return a row for each rank. This is the inverse of `rank_rows`."""
        self._require_small_ranks()
        array = arguments.integer_array(ranks)
        rows = empty_rows(len(array), self.n)
        if len(array):
            for rank in int(array.min()), int(array.max()):
                if not 0 <= rank < self._member_count():
                    raise _out_of_range(rank, self._member_count())
            self._unrank_rows(np.require(array, np.int64, ["C", "A", "W", "E"]), rows)
        return rows.astype(np.int64)

    def where(self, *rules: AnyRule) -> "Family":
        """Return the family of the members that obey all the rules, in lexicographic order.

        A rule is from `permsmith.rules`, or is another family with the same n, at most 10^7.
        Nothing is counted or searched until it is needed. Checking a member always works. The
        other operations are exact, or raise Undecided if they would take too long.

        >>> from permsmith import Derangements
        >>> from permsmith.rules import max_run
        >>> Derangements(6).where(max_run(1, list("aaabbc"))).count()
        39
        """
        return Narrowed(self, rules)

    # Hooks. A family must supply `_flaw`. The others have defaults that are right but slow: the
    # engine's, in lexicographic order. A hook may change its arrays, of n entries in range.

    @abstractmethod
    def _flaw(self, values: Array) -> Flaw | None:
        """Why the values, which may repeat, are no member. This never searches."""

    def _parameters(self) -> tuple[object, ...]:
        """The constructor's arguments. Equality, hash, repr and pickling follow from them."""
        return (self.n,)

    def _known_empty(self) -> Flaw | None:
        """Why there is no member, if the parameters alone show that."""
        return None if self._n else self._flaw(self._no_pins())

    def _why_empty(self) -> Flaw | None:
        """Why there is no member, if so."""
        return self._known_empty() if self._knows_if_empty else self._why_search_fails()

    def _contains(self, values: Array) -> bool:
        return self._flaw(values) is None

    def _contains_rows(self, rows: Array) -> NDArray[np.bool]:
        """Which rows are members. Entries may be negative."""
        held = ranking.are_permutations(rows)
        if held.all():
            return self._contains_permutations(rows)
        held[held] = self._contains_permutations(rows[held])
        return held

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        """Which of these permutations are members. It changes no row."""
        return np.array([self._contains(row.copy()) for row in rows], bool)

    def _complete(self, given: Array) -> None:
        """Complete in place, or raise Infeasible."""
        if self.n:
            given[:] = self._universe().values[self._orders(given).first()]

    def _repair(self, values: Array) -> None:
        """Repair in place."""
        if self.n:
            order = self._orders().nearest(self._universe().copies_in_turn(values))
            values[:] = self._universe().values[order]

    def _last(self) -> Array:
        return self._universe().values[self._orders().first(back=True)] if self.n else self._first()

    def _walker(self, values: Array) -> Lister | Walker:
        """Start at a member, or raise InvalidInput."""
        self._refuse_non_member(values)

        def following(back: bool) -> Iterator[Array]:
            order = self._universe().copies_in_turn(values)
            for orders in self._orders().following(order, back) if self.n else ():
                yield self._universe().values[orders]

        ahead, waiting = following(back=False), values[None]

        def step(back: bool) -> bool:
            found = next(following(back), None)
            if found is not None:
                values[:] = found[0]
            return found is not None

        def list_rows(rows: Array) -> tuple[int, bool]:
            nonlocal waiting
            filled = 0
            while len(waiting) and filled < len(rows):
                taken = waiting[: len(rows) - filled]
                rows[filled : filled + len(taken)] = taken
                filled, waiting = filled + len(taken), waiting[len(taken) :]
                waiting = waiting if len(waiting) else next(ahead, waiting)
            return filled, len(waiting) > 0

        return Walker(step, list_rows)

    def _completions(self, given: Array | None) -> Completions:
        """The members that agree with `given`, or raise Infeasible. `given` stays as it is."""
        if not self.n:
            return Completions(lambda: 1, lambda rows, state: None)
        orders = self._orders(given)
        return Completions(
            lambda: orders.count() // self._universe().repeats(orders.pins),
            self._of_values(orders.draw),
        )

    def _sorted_values(self) -> Array:
        """What every member holds."""
        return np.arange(self.n, dtype=np.int32)

    def _machine(self, pins: Array) -> Constraint | None:
        """The family as a machine. Without one, the engine can only check whole orders."""
        return None

    def _rough_draw(self, given: Array | None) -> Draw | None:
        """A draw that is not proved uniform, if `_completions` has no cheap one."""
        return None

    def _rank(self, member: Array) -> int:
        """The rank, for n > 0, where there is no small ranker."""
        with self._orders().ranks() as table:
            return table.rank(self._universe().first_copies(member), self._universe().values)

    def _unrank(self, rank: int) -> Array:
        """The member of a rank that is above 0 and in range."""
        with self._orders().ranks() as table:
            return self._universe().values[table.unrank(rank, self._universe().values)]

    def _make_small_ranker(self) -> ranking.Ranker | None:
        """Compiled ranks. They are asked for only if n > 0 and 0 < count < 2^63."""
        return None

    def _rank_rows(self, rows: Array, ranks: Result) -> None:
        """Put in the rank of each row that is a member."""
        if ranker := self._small_ranker():
            ranker.rank_rows(rows, ranks)
        else:
            held = self.contains_rows(rows)
            ranks[held] = [self._rank(row) if self.n else 0 for row in rows[held]]

    def _unrank_rows(self, ranks: Result, rows: Array) -> None:
        if ranker := self._small_ranker():
            ranker.unrank_rows(ranks, rows)
        else:
            rows[:] = [self.unrank(rank) for rank in ranks.tolist()]

    # Steps that operations share.

    @cached
    def _identity(self) -> Hashable:
        return type(self), *map(_hashable, self._parameters())

    def _entries(self, values: object) -> Array:
        return arguments.entries(values, self._n, self._largest_entry)

    def _pins(self, given: object) -> Array:
        return arguments.pins(given, self._n, self._largest_entry)

    def _no_pins(self) -> Array:
        return np.full(self._n, OPEN, np.int32)

    def _int32(self, rows: NDArray[np.integer]) -> Array:
        return arguments.int32_rows(rows, self._largest_entry or self.n - 1)

    def _batch_height(self) -> int:
        return max(1, arrays.BATCH_ENTRIES // max(self._n, 1))

    def _entries_of_member(self, p: object) -> Array:
        values = self._entries(p)
        if flaw := self._known_empty():
            raise InvalidInput(flaw)
        return values

    def _any_flaw(self, values: NDArray[np.integer]) -> Flaw | None:
        """Why integers of any number and size are no member."""
        return (
            arguments.misfit(values, self.n, self._largest_entry)
            or interruptibly(self._n, self._flaw, values.astype(np.int32, order="C"))
            or self._known_empty()
        )

    def _refuse_non_member(self, values: Array) -> None:
        if flaw := interruptibly(self._n, self._flaw, values):
            raise InvalidInput(flaw)

    def _require_members(self) -> None:
        """The default hooks find out for themselves. A family's own may rely on this check."""
        if flaw := self._why_empty() if self._knows_if_empty else self._known_empty():
            raise Infeasible(flaw)

    def _require_dtype(self, dtype: DTypeLike) -> None:
        if dtype is not np.int32 and dtype is not np.int64:
            top = self._sorted_values().max(initial=0) if self._largest_entry else self.n - 1
            arguments.require_dtype(dtype, int(top))

    def _bind(self, entries: Entries) -> Constraint | None:
        if self.n != entries.n:
            raise InvalidInput(f"{self} has n = {self.n:,}, but the order has {entries.n:,} places")
        is_alike = np.array_equal(entries.values, self._sorted_values())
        return None if is_alike and self._allows_any_order else _Member(self, entries, is_alike)

    def _require_rankable(self) -> None:
        if self.n > self._max_ranked:
            raise InvalidInput(
                f"n is {self.n:,}; this family has ranks only up to n = {self._max_ranked:,}"
            )

    def _require_small_ranks(self) -> None:
        if not self._has_small_ranks():
            raise InvalidInput(
                f"{self} has 2^63 members or more, so its ranks do not fit in int64; "
                "rank and unrank take one member at a time"
            )

    @cached
    def _has_small_ranks(self) -> bool:
        self._require_rankable()
        return count_up_to(self, 2**63) < 2**63

    @cached
    def _small_ranker(self) -> ranking.Ranker | None:
        if self._has_small_ranks() and self.n and not self._why_empty():
            return self._make_small_ranker()
        return None

    def _changed(self, values: Array, change: Callable[[Array], None]) -> Array:
        self._require_members()
        interruptibly(self._n, change, values)
        return values

    def _first(self) -> Array:
        return self._changed(self._no_pins(), self._complete)

    def _neighbour(self, p: Values, back: bool) -> Result | None:
        walker = interruptibly(self._n, self._walker, values := self._entries_of_member(p))
        return values.astype(np.int64) if interruptibly(self._n, walker.step, back) else None

    def _agreeing(self, pins: Array | None) -> Completions:
        if pins is None:
            return self._all_completions()
        self._require_members()
        return interruptibly(self._n, self._completions, pins)

    @cached
    def _all_completions(self) -> Completions:
        self._require_members()
        return self._completions(None)

    def _count(self, pins: Array | None) -> int:
        try:
            completions = self._agreeing(pins)
        except Infeasible:
            return 0
        open_count = self.n if pins is None else int(np.count_nonzero(pins == OPEN))
        if open_count > MAX_COUNTED:
            raise InvalidInput(
                f"{open_count:,} positions are open; the limit for counting is {MAX_COUNTED:,}"
            )
        arrays.require_room(open_count, 32)
        return interruptibly(self._n, completions.total)

    @cached
    def _member_count(self) -> int:
        return self._count(None)

    def _draw_distinct(self, rows: Array, draw: Draw, state: State, pins: Array | None) -> None:
        """Fill rows with different members, by passing over each that came before.

        Counting can cost far more than a few draws, so for those it waits until repeats outnumber
        the finds. If most members are wanted, shuffling a list of all of them is quicker.
        """
        size, n = rows.shape
        found: dict[bytes, None] = {}
        drawn, height, total = 0, _FIRST_DRAW, None
        if size > _FIRST_DRAW:
            with contextlib.suppress(Undecided, InvalidInput):
                total = self._count(pins)
        while len(found) < size:
            if total is None and drawn > 2 * len(found) + _FEW_REPEATS:
                total = self._count(pins)
            if total is not None:
                _require_enough(total, size)
                if pins is None and total <= min(_WORTH_LISTING * size, arrays.MAX_ENTRIES // n):
                    sampling.shuffle_rows(order := empty_rows(1, total), 0, state)
                    everything = next(self.batches(total, dtype=np.int32))
                    everything.take(order[0, :size], axis=0, out=rows, mode="clip")
                    return
            batch = empty_rows(min(height, max(size - len(found), drawn - len(found))), n)
            draw(batch, state)
            found.update(dict.fromkeys(batch.view(f"V{4 * n}").ravel().tolist()))
            drawn, height = drawn + len(batch), min(2 * height, _MAX_DRAW // n + 1)
        rows[:] = np.frombuffer(b"".join(found), np.int32, size * n).reshape(size, n)

    # The defaults' way to the engine.

    @cached
    def _universe(self) -> Entries:
        return Entries(self._sorted_values())

    def _constraints_for(self, pins: Array) -> list[Constraint]:
        return [_Member(self, self._universe(), True).with_machine(pins)]

    def _refuse_surplus(self, given: Array) -> None:
        """Raise Infeasible for pins that use a value too often, and name the places."""
        raise Infeasible(Placement(given.data, ANY).flaw())

    def _orders(self, given: Array | None = None) -> Orders:
        """Those for no pins and for the latest pins are kept, with the tables that they built."""
        is_pinned = given is not None and bool((given != OPEN).any())
        pins = self._no_pins() if given is None else self._universe().copies_in_turn(given)
        if given is not None and ABSENT in pins:
            self._refuse_surplus(given.copy())
        orders: Orders | None = self._memory.get(is_pinned)
        if orders is None or not np.array_equal(orders.pins, pins):
            orders = Orders(self._constraints_for(pins), pins, entries=self._universe())
            self._memory[is_pinned] = orders
        return orders

    def _of_values(self, draw: Draw) -> Draw:
        def draw_values(rows: Array, state: State) -> None:
            draw(rows, state)
            rows[:] = self._universe().values[rows]

        return draw if self._universe().are_positions else draw_values

    @cached
    def _why_search_fails(self) -> Flaw | None:
        try:
            self._first()
        except Infeasible as error:
            return sentence(str(error))
        return None


class Narrowed(Family):
    """The members of a family that obey some rules, in lexicographic order.

    It stands beside `Family` because each makes the other. The default hooks do its work.
    """

    def __init__(self, family: Family, rules: tuple[AnyRule, ...]) -> None:
        if family.n > MAX_LABELS:
            raise InvalidInput(f"n is {family.n:,}; rules take n up to {MAX_LABELS:,}")
        for rule in rules:
            if isinstance(rule, type) or not isinstance(rule, AnyRule):
                advice = "; put a test of your own in satisfying(...)" if callable(rule) else ""
                raise InvalidInput(
                    "a rule must come from permsmith.rules or be a family, "
                    f"not {quoted_label(rule)}{advice}"
                )
        super().__init__(family.n)
        self._base: Family = family._base if isinstance(family, Narrowed) else family
        self._rules = tuple(part for each in (family, *rules) for part in _parts(each))[1:]
        self._largest_entry, entries = family._largest_entry, self._universe()
        self._constraints = [each for rule in self._rules if (each := rule._bind(entries))]

    def __repr__(self) -> str:
        return f"{self._base}.where({', '.join(map(repr, self._rules))})"

    def __reduce__(self) -> tuple[Any, tuple[object, ...]]:
        return operator.methodcaller("where", *self._rules), (self._base,)

    def _parameters(self) -> tuple[object, ...]:
        return self._base, self._rules

    def _sorted_values(self) -> Array:
        return self._base._sorted_values()

    def _flaw(self, values: Array) -> Flaw | None:
        row = self._universe().first_copies(values)
        flaws = (constraint.flaw(row) for constraint in self._constraints)
        return self._base._flaw(values.copy()) or next(filter(None, flaws), None)

    def _contains_rows(self, rows: Array) -> NDArray[np.bool]:
        held = self._base._contains_rows(rows)
        for constraint in self._constraints:
            held[held] = constraint.holds(self._universe().first_copies(rows[held]))
        return held

    @cached
    def _known_empty(self) -> Flaw | None:
        for constraint in self._constraints:
            if reason := constraint.shortage:
                return sentence(f"{constraint.title} cannot be met: {reason}")
        return self._base._known_empty() or super()._known_empty()

    def _completions(self, given: Array | None) -> Completions:
        return super()._completions(given) if self._constraints else self._base._agreeing(given)

    def _constraints_for(self, pins: Array) -> list[Constraint]:
        every = filter(None, [self._base._bind(self._universe()), *self._constraints])
        return [each.pinned(pins) for each in every]

    def _refuse_surplus(self, given: Array) -> None:
        self._base._complete(given)

    def _rough_draw(self, given: Array | None) -> Draw | None:
        if not self._constraints or not self.n:
            return None
        return self._of_values(self._orders(given).draw_roughly)

    def _small_ranker(self) -> None:
        return None


class _Member(Constraint):
    """The order is a member of a family. The family itself checks, counts and draws."""

    def __init__(self, family: Family, entries: Entries, is_alike: bool) -> None:
        super().__init__(entries.first_copies(entries.values), None)
        self.title, self._family, self._entries = repr(family), family, entries
        self._is_alike, others = is_alike, "its members hold other values than this family's"
        self.shortage = family._known_empty() if is_alike else others
        self._completions: Completions | None = None
        if type(family)._contains_permutations is Family._contains_permutations:
            self.filter_steps = _STEPS_IN_PYTHON

    def holds(self, rows: Array) -> NDArray[np.bool]:
        return self._family.contains_rows(self._entries.values[rows])

    def flaw(self, row: Array) -> Flaw | None:
        return self._family._any_flaw(self._entries.values[row])

    def pinned(self, pins: Array) -> "_Member":
        pinned = _Member(self._family, self._entries, self._is_alike)
        with contextlib.suppress(InvalidInput, Undecided):  # The family cannot take these pins.
            given = np.where(pins == OPEN, pins, self._entries.values[pins])
            pinned._completions = self._family._agreeing(given if (pins != OPEN).any() else None)
        return pinned.with_machine(pins)

    def with_machine(self, pins: Array) -> "_Member":
        if machine := self._family._machine(pins):
            vars(self).update(vars(machine))
        return self

    def count(self, pins: Array) -> int | None:
        with contextlib.suppress(Undecided):
            if self._completions:
                return self._completions.total() * self._entries.repeats(pins)
        return None

    def method(self) -> Method[Draw] | None:
        if not (completions := self._completions):
            return None

        def draw(rows: Array, state: State) -> None:
            completions.draw(rows, state)
            rows[:] = self.labels[self._entries.first_copies(rows)]

        return priced(_STEPS_AN_ENTRY * self._entries.n, draw)


def is_uniform(family: Family, given: Given | None = None) -> bool:
    """Return whether an exactly uniform draw is found within about a second."""
    pins = None if given is None else family._pins(given)
    family._agreeing(pins)
    if isinstance(family, Narrowed) and family._rough_draw(pins):
        return family._orders(pins).plan(MAX_STEPS / 4) is not None
    return True


def _parts(rule: AnyRule) -> tuple[AnyRule, ...]:
    return (rule._base, *rule._rules) if isinstance(rule, Narrowed) else (rule,)


def count_up_to(family: Family, most: int) -> int:
    """Return the count or `most`, whichever is less.

    It is often enough to count the members that share a long prefix with the first one.
    """
    if family.n > _CHEAP_TO_COUNT and family:
        prefix = family._first()
        prefix[-_CHEAP_TO_COUNT:] = OPEN
        with contextlib.suppress(Undecided):
            if family._count(prefix) >= most:
                return most
    return min(family._member_count(), most)


def _listed(
    walker: Lister | Walker, rows: Array, wanted: int | None, dtype: DTypeLike
) -> Iterator[NDArray[Any]]:
    while True:
        filled, more = interruptibly(rows.size, walker.list_rows, rows)
        batch = rows if filled == len(rows) else rows[:filled]
        yield batch if dtype is np.int32 else interruptibly(rows.size, batch.astype, dtype)
        wanted = None if wanted is None else wanted - filled
        if not more or wanted == 0:
            return
        rows = empty_rows(min(filled, wanted or filled), rows.shape[1])


def _require_enough(total: int, size: int) -> None:
    if total < size:
        raise Infeasible(f"cannot draw {size:,} different rows from {plural(total, 'member')}")


def _out_of_range(rank: int, count: int) -> IndexError:
    reason = f"ranks run from 0 to {brief(count - 1)}" if count else "the family has no members"
    return IndexError(f"the rank is {brief(rank)}, but {reason}")


def _written_out(parameter: object) -> str:
    """Return a parameter as Python would write it, or its size if it is long."""
    if not isinstance(parameter, np.ndarray):
        return repr(parameter)
    if parameter.size > _MAX_WRITTEN_OUT:
        return f"<{' by '.join(f'{length:,}' for length in parameter.shape)} entries>"
    return repr((parameter.astype(int) if parameter.ndim > 1 else parameter).tolist())


def _hashable(parameter: object) -> object:
    """Return a parameter in a form that compares by value. A matrix is of truth values."""
    if not isinstance(parameter, np.ndarray):
        return parameter
    if parameter.ndim > 1:
        return parameter.shape, np.packbits(parameter).tobytes()
    return tuple(parameter.tolist())
