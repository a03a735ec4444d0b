"""The operations of every family, written on the hooks that each family supplies."""

import contextlib
import itertools
from collections.abc import Iterator
from importlib import import_module
from typing import Any, Protocol, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from permsmith._core.errors import InvalidInput, Undecided
from permsmith._core.interruptible import interruptibly
from permsmith._kernels import small_ranks
from permsmith.engine import arrays
from permsmith.engine.arrays import BATCH_ENTRIES, Array, Seed
from permsmith.families.base import arguments
from permsmith.families.base.arguments import Given, Result, Values
from permsmith.families.base.hooks import Walker
from permsmith.families.base.row_operations import RowOperations
from permsmith.families.base.rows import draw_distinct, require_enough
from permsmith.families.violation import Violation


class AnyRule(Protocol):
    """What the functions of `permsmith.rules` return."""

    def _bind(self, entries: Any) -> object: ...


class Family(RowOperations):
    """All the permutations of one length that obey a rule. Each of them is a *member*.

    This is the base class of the families, such as `Derangements`, and of what `where` returns. A
    family never changes, and it can be hashed, compared and pickled. `p in family` checks a member,
    `bool(family)` says whether there is one, and `for p in family` lists them. There is no `len()`,
    because most counts are too large for it: use `count`.

    Methods take any sequence or array of integers and leave it unchanged. They return new int64
    arrays. A *pin* is an entry that is fixed in advance, and a position without a pin is *open*.

    Cost: each method states its usual cost, and each family says where it differs. If exact work
    would take too long, a method raises Undecided and says what still works. Ctrl-C ends any long
    call.

    Examples:
        >>> from permsmith import Derangements
        >>> family = Derangements(3)
        >>> [1, 2, 0] in family, [0, 2, 1] in family
        (True, False)
        >>> [p.tolist() for p in family]
        [[1, 2, 0], [2, 0, 1]]
    """

    __slots__ = ()

    def __contains__(self, p: object) -> bool:
        """Whether p is a member; False for anything that is no integer sequence. O(n)."""
        arguments.refuse_reordered(p)
        try:
            values = self._entries(p)
        except (InvalidInput, TypeError):
            return False
        return not self._known_empty() and interruptibly(self._n, self._contains, values)

    def __bool__(self) -> bool:
        """Whether the family has a member. O(1), unless that takes a search."""
        return not self._why_empty()

    def __iter__(self) -> Iterator[Result]:
        """The members in order, at O(n) each. `batches` is many times faster."""
        return (row.astype(np.int64) for rows in self.batches(dtype=np.int32) for row in rows)

    def violation(self, p: Values) -> Violation | None:
        """Explain why p is not a member.

        Cost: O(n).

        Args:
            p: The integers to check. A wrong length or an entry out of range is a violation too.

        Returns:
            A Violation, or None if p is a member.

        Raises:
            InvalidInput: p is not a sequence of 64-bit integers.

        Examples:
            >>> from permsmith import Derangements
            >>> print(Derangements(3).violation([2, 1, 0]))
            position 1 holds 1, so it is a fixed point
        """
        arguments.refuse_reordered(p)
        flaw = self._any_flaw(arguments.integer_array(p, self.n))
        return Violation(flaw.positions, flaw) if flaw else None

    def count(self, given: Given | None = None) -> int:
        """Count the members exactly, or only those that agree with some pins.

        Cost: for most families, nearly linear in the number of digits of the result.

        Args:
            given: The pins: n entries with None or -1 at open positions, or a dict of position to
                entry.

        Returns:
            The number of members. It is 0 if the pins contradict the rule or each other.

        Raises:
            InvalidInput: `given` is malformed, or more than 10^7 positions are open.
            Undecided: Counting would take too long.

        Examples:
            >>> from permsmith import Derangements
            >>> Derangements(6).count(), Derangements(6).count([3, 0, -1, -1, -1, -1])
            (265, 11)
        """
        return self._count(None if given is None else self._pins(given))

    def complete(self, given: Given) -> Result:
        """Fill the open positions so that the result is a member.

        Cost: O(n).

        Args:
            given: The pins: n entries with None or -1 at open positions, or a dict of position to
                entry.

        Returns:
            The lexicographically smallest member that agrees with the pins.

        Raises:
            InvalidInput: `given` has the wrong length, or an entry that is out of range.
            Infeasible: No member agrees with the pins. The message says why.

        Examples:
            >>> from permsmith import SingleCycles
            >>> SingleCycles(6).complete([3, 0, None, None, None, None]).tolist()
            [3, 0, 1, 4, 5, 2]
        """
        values = self._pins(given)
        self._require_members()
        interruptibly(self._n, self._complete, values)
        return values.astype(np.int64)

    def repair(self, values: Values) -> Result:
        """Keep as long a prefix of `values` as possible, and change the rest to get a member.

        Cost: O(n).

        Args:
            values: n entries that are in range. They may repeat.

        Returns:
            The member that shares the longest prefix with `values`. If there are several, it is the
            lexicographically smallest.

        Raises:
            InvalidInput: `values` has the wrong length, or an entry that is out of range.
            Infeasible: The family is empty.

        Examples:
            >>> from permsmith import Derangements
            >>> Derangements(6).repair([1, 0, 2, 4, 5, 3]).tolist()
            [1, 0, 3, 2, 5, 4]
        """
        repaired = self._entries(values)
        self._require_members()
        interruptibly(self._n, self._repair, repaired)
        return repaired.astype(np.int64)

    def first(self) -> Result:
        """Return the first member in the family's order.

        Cost: O(n).

        Returns:
            The member with the lowest rank.

        Raises:
            Infeasible: The family is empty.

        Examples:
            >>> from permsmith import Derangements
            >>> Derangements(5).first().tolist()
            [1, 0, 3, 4, 2]
        """
        return self._first().astype(np.int64)

    def last(self) -> Result:
        """Return the last member in the family's order.

        Cost: O(n).

        Returns:
            The member with the highest rank.

        Raises:
            Infeasible: The family is empty.

        Examples:
            >>> from permsmith import Derangements
            >>> Derangements(5).last().tolist()
            [4, 3, 1, 2, 0]
        """
        self._require_members()
        return interruptibly(self._n, self._last).astype(np.int64)

    def next(self, p: Values) -> Result | None:
        """Return the member that comes directly after p in the family's order.

        Cost: O(n).

        Args:
            p: A member.

        Returns:
            The next member, or None if p is the last one.

        Raises:
            InvalidInput: p is not a member.

        Examples:
            >>> from permsmith import Hossas
            >>> Hossas(4).next([2, 1, 0, 3]).tolist()
            [0, 1, 3, 2]
        """
        return self._neighbour(p, back=False)

    def previous(self, p: Values) -> Result | None:
        """Return the member that comes directly before p in the family's order.

        Cost: O(n).

        Args:
            p: A member.

        Returns:
            The previous member, or None if p is the first one.

        Raises:
            InvalidInput: p is not a member.

        Examples:
            >>> from permsmith import Hossas
            >>> Hossas(4).previous([0, 1, 3, 2]).tolist()
            [2, 1, 0, 3]
        """
        return self._neighbour(p, back=True)

    def rank(self, p: Values) -> int:
        """Return the rank of p, which is the number of members that come before it.

        Cost: each family states its cost, and the largest n that it can rank.

        Args:
            p: A member.

        Returns:
            An integer from 0 to `count() - 1`.

        Raises:
            InvalidInput: p is not a member, or n is over the family's limit for ranks.
            Undecided: Ranking would take too long.

        Examples:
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
        """Return the member that has the rank r. This is the inverse of `rank`.

        Cost: each family states its cost, and the largest n that it can rank.

        Args:
            r: An integer from 0 to `count() - 1`.

        Returns:
            The member that has r members before it.

        Raises:
            IndexError: r is out of range.
            InvalidInput: r is not an integer, or n is over the family's limit for ranks.
            Undecided: Ranking would take too long.

        Examples:
            >>> from permsmith import Hossas
            >>> Hossas(6).unrank(100).tolist()
            [5, 3, 1, 0, 2, 4]
        """
        return self._member_at(arguments.integer(r, "the rank")).astype(np.int64)

    def _member_at(self, rank: int) -> Array:
        ranker, count = self._small_ranker(), self._member_count()
        if not 0 <= rank < count:
            raise self._out_of_range(rank, count)
        if not ranker:
            return interruptibly(self._n, self._unrank, rank) if rank else self._first()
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
        exact: bool = True,
        dtype: DTypeLike = np.int64,
    ) -> NDArray[Any]:
        """Draw members at random, so that each one is equally likely.

        Cost: on average O(n) for each member drawn.

        Args:
            size: How many members to draw. Leave it out to get a single member.
            given: The pins: n entries with None or -1 at open positions, or a dict of position to
                entry. Only members that agree with them are drawn.
            rng: A seed, or anything else that `numpy.random.default_rng` takes.
            replace: Whether a member may be drawn twice. If it is False, all rows differ.
            exact: If it is False, a family from `where` may use a Markov chain when exact methods
                are slow. Every row still obeys the rules, but the draw is not proved to be uniform.
            dtype: Any integer type that holds the entries. `np.int32` is the fastest.

        Returns:
            An array of shape (n,), or of shape (size, n) if there is a `size`.

        Raises:
            InvalidInput: An argument is malformed, or the result would have over 10^9 entries.
            Infeasible: No member agrees with the pins, or too few do for `replace=False`.
            Undecided: Drawing would take too long.

        Examples:
            >>> from permsmith import Derangements
            >>> Derangements(5).sample(2, given=[4, -1, -1, -1, -1], rng=1)[:, 0].tolist()
            [4, 4]
            >>> sorted(Derangements(3).sample(2, replace=False).tolist())
            [[1, 2, 0], [2, 0, 1]]
        """
        row_count = 1 if size is None else arguments.bounded(size, "size", 0)
        self._require_dtype(dtype)
        pins = None if given is None else self._pins(given)
        draw = self._agreeing(pins).draw
        if not exact:
            draw = self._rough_draw(pins) or draw
        rows = arrays.empty_rows(row_count, self._n)
        state = arrays.generator_state(rng)
        if not rows.size:
            require_enough(1, 1 if replace else row_count)
        elif replace:
            interruptibly(rows.size, draw, rows, state)
        else:
            everything = self._everything if pins is None else None
            distinct = rows, draw, state, lambda: self.count(pins), everything
            interruptibly(rows.size, draw_distinct, *distinct)
        return interruptibly(rows.size, np.asarray, rows[0] if size is None else rows, dtype)

    def batches(
        self,
        size: SupportsIndex | None = None,
        start: SupportsIndex = 0,
        stop: SupportsIndex | None = None,
        *,
        dtype: DTypeLike = np.int64,
    ) -> Iterator[NDArray[Any]]:
        """List the members in order, many at a time. This is the fastest way to list them.

        Cost: O(n) for each member, after one `unrank` if `start` is not 0.

        Args:
            size: The most rows in one batch. By default a batch has about 65,000 entries.
            start: The rank of the first member to list.
            stop: The rank at which to stop, which is not listed. As in a slice, it may be past the
                end.
            dtype: Any integer type that holds the entries. `np.int32` is the fastest.

        Returns:
            An iterator of new 2-D arrays, with one member in each row.

        Raises:
            IndexError: `start` is out of range, or `stop` is negative.
            InvalidInput: An argument is not an integer, or a batch would have over 10^9 entries.

        Examples:
            >>> from permsmith import Derangements
            >>> [rows.tolist() for rows in Derangements(4).batches(2, start=6)]
            [[[3, 0, 1, 2], [3, 2, 0, 1]], [[3, 2, 1, 0]]]
        """
        self._require_dtype(dtype)
        default = max(1, BATCH_ENTRIES // max(self.n, 1))
        height = default if size is None else arguments.bounded(size, "size", 1)
        begin = arguments.integer(start, "start")
        end = None if stop is None else arguments.integer(stop, "stop")
        if end is not None and end < 0:
            raise IndexError(f"stop is {arrays.brief(end)}; ranks count from 0")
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
                height = self._count_up_to(height)
        rows = arrays.empty_rows(height, self.n)
        member = self._member_at(begin) if begin else self._first()
        listed = self._list(interruptibly(self._n, self._walker, member), rows, wanted)
        return (interruptibly(batch.size, np.asarray, batch, dtype) for batch in listed)

    def tuples(self) -> Iterator[tuple[int, ...]]:
        """List the members in order, as tuples of plain integers.

        Cost: O(n) for each member.

        Returns:
            An iterator of tuples.

        Raises:
            Undecided: The family comes from `where`, and the search for a member took too long.

        Examples:
            >>> from permsmith import Derangements
            >>> list(Derangements(3).tuples())
            [(1, 2, 0), (2, 0, 1)]
        """
        return itertools.chain.from_iterable(
            map(small_ranks.as_tuples, self.batches(dtype=np.int32))
        )

    def where(self, *rules: "AnyRule | Family") -> "Family":
        """Return the family of the members that obey all the rules, in lexicographic order.

        It has every operation, and can be narrowed again. Checking a member always works. The
        other operations are exact, or raise Undecided if they would take too long.

        Cost: O(n) for each rule. Nothing is counted or searched until it is needed.

        Args:
            *rules: Rules from `permsmith.rules`, or other families with the same n.

        Returns:
            The narrowed family.

        Raises:
            InvalidInput: A rule does not fit the family, or n is over 10^7.

        Examples:
            >>> from permsmith import Derangements
            >>> from permsmith.rules import max_run
            >>> Derangements(6).where(max_run(1, list("aaabbc"))).count()
            39
        """
        # The rules are built on the families, so this module cannot import them.
        narrowed: Family = import_module("permsmith.rules.narrowed").Narrowed(self, rules)
        return narrowed

    def _list(self, walker: Walker, rows: Array, wanted: int | None) -> Iterator[Array]:
        while True:
            filled, more = interruptibly(rows.size, walker.list_rows, rows)
            yield rows if filled == len(rows) else rows[:filled]
            wanted = None if wanted is None else wanted - filled
            if not more or wanted == 0:
                return
            rows = arrays.empty_rows(min(filled, wanted or filled), self.n)

    def _neighbour(self, p: Values, back: bool) -> Result | None:
        walker = interruptibly(self._n, self._walker, self._entries_of_member(p))
        return walker.values.astype(np.int64) if interruptibly(self._n, walker.step, back) else None

    def _everything(self) -> Array:
        return next(self.batches(self._member_count(), dtype=np.int32))

    def _require_dtype(self, dtype: DTypeLike) -> None:
        if dtype is not np.int64 and dtype is not np.int32:
            holds_values = self._largest_entry is not None and self._n and self
            arguments.require_dtype(
                dtype, int(self._first().max()) if holds_values else self._n - 1
            )


def count_up_to(family: Family, most: int) -> int:
    """Return the count or `most`, whichever is less."""
    return family._count_up_to(most)
