"""The operations on many rows at once, and the ranks that fit in a machine word."""

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import InvalidInput
from permsmith._core.interruptible import interruptibly
from permsmith._kernels import small_ranks
from permsmith.engine import arrays
from permsmith.engine.arrays import BATCH_ENTRIES, Array
from permsmith.families.base import arguments
from permsmith.families.base.arguments import Result, Values
from permsmith.families.base.hooks import FamilyHooks, cached
from permsmith.families.base.rows import Rows, integer_rows, narrowed

_INT64_LIMIT = 2**63


class RowOperations(FamilyHooks):
    """Every hook here has a default, which a family overrides only for speed."""

    __slots__ = ()

    def contains_rows(self, rows: Rows) -> NDArray[np.bool]:
        """Check many rows at once. This is much faster than using `in` on each.

        Cost: O(n) for each row.

        Args:
            rows: A 2-D array of integers, or a list of equally long rows.

        Returns:
            A bool array that is True for each row that is a member.

        Raises:
            InvalidInput: The rows differ in length, or hold something other than integers.

        Examples:
            >>> from permsmith import Derangements
            >>> Derangements(3).contains_rows([[1, 2, 0], [1, 0, 2], [1, 1, 0]]).tolist()
            [True, False, False]
        """
        array = integer_rows(rows, self.n)
        if array.shape[1] != self.n or self._known_empty():
            return np.zeros(len(array), bool)
        if not array.size:
            return np.full(len(array), not self.n and self._contains(np.empty(0, np.int32)))
        height = max(1, BATCH_ENTRIES // self.n)
        batches = (array[start : start + height] for start in range(0, len(array), height))
        marks = [interruptibly(self.n, self._contains_rows, self._narrowed(b)) for b in batches]
        return np.concatenate(marks)

    def rank_rows(self, rows: Rows) -> NDArray[np.int64]:
        """Rank many members at once. The family must have fewer than 2^63 members.

        Cost: at most O(n^2) for each row.

        Args:
            rows: A 2-D array or a list of rows, with one member in each row.

        Returns:
            An int64 array of the ranks.

        Raises:
            InvalidInput: A row is not a member, or the family has too many members.

        Examples:
            >>> from permsmith import Derangements
            >>> Derangements(4).rank_rows([[1, 0, 3, 2], [3, 2, 1, 0]]).tolist()
            [0, 8]
        """
        self._require_small_ranks()
        array = integer_rows(rows, self.n)
        ranks = np.full(len(array), -1, np.int64)
        if array.shape[1] == self.n and not self._why_empty():
            self._rank_rows(self._narrowed(array), ranks)
        if len(ranks) and ranks.min() < 0:
            row = int(np.argmin(ranks))
            raise InvalidInput(f"row {row:,} is not a member: {self._any_flaw(array[row])}")
        return ranks

    def unrank_rows(self, ranks: Values) -> Result:
        """Return the members of many ranks at once. The family must have fewer than 2^63 members.

        Cost: at most O(n^2) for each rank.

        Args:
            ranks: Integers from 0 to `count() - 1`.

        Returns:
            A 2-D array with one member in each row.

        Raises:
            IndexError: A rank is out of range.
            InvalidInput: `ranks` are not integers, or the family has too many members.

        Examples:
            >>> from permsmith import Derangements
            >>> Derangements(4).unrank_rows([0, 8]).tolist()
            [[1, 0, 3, 2], [3, 2, 1, 0]]
        """
        self._require_small_ranks()
        array = arguments.integer_array(ranks)
        rows = arrays.empty_rows(len(array), self.n)
        if len(array):
            for rank in int(array.min()), int(array.max()):
                if not 0 <= rank < self._member_count():
                    raise self._out_of_range(rank, self._member_count())
            self._unrank_rows(np.require(array, np.int64, ["C", "A", "W", "E"]), rows)
        return interruptibly(rows.size, rows.astype, np.int64)

    def _contains_rows(self, rows: Array) -> NDArray[np.bool]:
        """Which rows are members. Entries may be negative."""
        held = np.empty(len(rows), bool)
        small_ranks.mark_permutations(rows, np.full(self.n, -1, np.int64), held.view(np.uint8))
        if held.all():
            return self._contains_permutations(rows)
        held[held] = self._contains_permutations(rows[held])
        return held

    def _contains_permutations(self, rows: Array) -> NDArray[np.bool]:
        """Which of these permutations are members. It changes no row."""
        return np.array([self._contains(row.copy()) for row in rows], bool)

    def _make_small_ranker(self) -> small_ranks.Ranker | None:
        """Compiled ranks. They are asked for only if n > 0 and 0 < count < 2^63."""
        return None

    def _rank_rows(self, rows: Array, ranks: NDArray[np.int64]) -> None:
        """Put in the rank of each row that is a member."""
        if ranker := self._small_ranker():
            ranker.rank_rows(rows, ranks)
        else:
            held = self.contains_rows(rows)
            ranks[held] = [self._rank(row) if self.n else 0 for row in rows[held]]

    def _unrank_rows(self, ranks: NDArray[np.int64], rows: Array) -> None:
        if ranker := self._small_ranker():
            ranker.unrank_rows(ranks, rows)
        else:
            rows[:] = [self._unrank(rank) if rank else self._first() for rank in ranks.tolist()]

    @cached
    def _small_ranker(self) -> small_ranks.Ranker | None:
        if self._has_small_ranks() and self.n and not self._why_empty():
            return self._make_small_ranker()
        return None

    @cached
    def _has_small_ranks(self) -> bool:
        self._require_rankable()
        return self._count_up_to(_INT64_LIMIT) < _INT64_LIMIT

    def _require_small_ranks(self) -> None:
        if not self._has_small_ranks():
            raise InvalidInput(
                f"{self} has 2^63 members or more, so its ranks do not fit in int64; "
                "rank and unrank take one member at a time"
            )

    def _narrowed(self, rows: NDArray[np.integer]) -> Array:
        return narrowed(rows, self._largest_entry or self.n - 1)
