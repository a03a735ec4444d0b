"""The hooks that a family supplies, and the steps that several operations build from them."""

import contextlib
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, ClassVar, NamedTuple, Self, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import MAX_N, OPEN
from permsmith._core.errors import Infeasible, InvalidInput, Undecided
from permsmith._core.flaws import Flaw
from permsmith._core.interruptible import interruptibly
from permsmith.engine import arrays
from permsmith.engine.arrays import Array, Completions, Draw
from permsmith.families.base import arguments

MAX_COUNTED = 10**7  # Open positions.
USE_SHUFFLE = "To put your own items in a random order, use permsmith.shuffle(items, *rules)"

_CHEAP_TO_COUNT = 64  # Open positions.

_Family = TypeVar("_Family", bound="FamilyHooks")
_Result = TypeVar("_Result")


class Walker(NamedTuple):
    """A member that is either stepped once or listed from. Past an end it is of no more use."""

    values: Array
    step: Callable[[bool], bool]  # Changes `values`, backwards if told to. False at an end.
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


class FamilyHooks(ABC):
    """A hook's arrays have length n and entries in range, and the hook may change them."""

    __slots__ = ("_memory", "_n")
    _max_ranked: ClassVar[int] = MAX_N
    _largest_entry: int | None = None  # Set only where the entries are not positions.

    def __init__(self, n: SupportsIndex) -> None:
        if isinstance(n, list | tuple | str) or getattr(n, "ndim", 0) > 0:
            raise InvalidInput(f"n must be an integer, not {type(n).__name__}. {USE_SHUFFLE}")
        self._n = arguments.bounded(n, "n", 0, MAX_N)
        self._memory: dict[object, Any] = {}

    @property
    def n(self) -> int:
        """The length of each member."""
        return self._n

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(arguments.shown, self._parameters()))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FamilyHooks) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), self._parameters()

    # Hooks that check. They never search, so they work however hard the rule is.

    def _parameters(self) -> tuple[object, ...]:
        """The constructor's arguments. Equality, hash, repr and pickling follow from them."""
        return (self.n,)

    def _known_empty(self) -> Flaw | None:
        """Why there is no member, if the parameters alone show that."""
        return None

    @abstractmethod
    def _flaw(self, values: Array) -> Flaw | None:
        """Why the values are no member."""

    def _contains(self, values: Array) -> bool:
        """Membership. Override it if a flaw costs much more to spell out."""
        return self._flaw(values) is None

    # Hooks that find members. All but the first may take it that there is one.

    def _why_empty(self) -> Flaw | None:
        """Why there is no member, if so. This may search, and raise Undecided."""
        return self._known_empty()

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
    def _completions(self, given: Array | None) -> Completions:
        """The members that agree with `given`, or raise Infeasible. `given` stays as it is."""

    def _rough_draw(self, given: Array | None) -> Draw | None:
        """A draw that is not proved uniform, if `_completions` has no cheap one."""
        return None

    @abstractmethod
    def _rank(self, member: Array) -> int:
        """The rank, for n > 0, where there is no ranker."""

    @abstractmethod
    def _unrank(self, rank: int) -> Array:
        """The member of a rank that is above 0 and in range."""

    # Steps that operations share.

    @cached
    def _identity(self) -> Hashable:
        return type(self), *map(arguments.hashable, self._parameters())

    def _entries(self, values: object) -> Array:
        arguments.refuse_reordered(values)
        return arguments.entries(values, self._n, self._largest_entry)

    def _pins(self, given: object) -> Array:
        return arguments.pins(given, self._n, self._largest_entry)

    def _entries_of_member(self, p: object) -> Array:
        values = self._entries(p)
        if flaw := self._known_empty():
            raise InvalidInput(flaw)
        return values

    def _any_flaw(self, values: NDArray[np.integer]) -> Flaw | None:
        """Why integers of any number and size are no member."""
        flaw = arguments.misfit(values, self.n, self._largest_entry)
        return (
            flaw
            or interruptibly(self._n, self._flaw, values.astype(np.int32, order="C"))
            or self._known_empty()
        )

    def _refuse_non_member(self, values: Array) -> None:
        if flaw := interruptibly(self._n, self._flaw, values):
            raise InvalidInput(flaw)

    def _require_members(self) -> None:
        if flaw := self._why_empty():
            raise Infeasible(flaw)

    def _require_rankable(self) -> None:
        if self.n > self._max_ranked:
            raise InvalidInput(
                f"n is {self.n:,}; this family has ranks only up to n = {self._max_ranked:,}"
            )

    def _out_of_range(self, rank: int, count: int) -> IndexError:
        ranks = f"ranks run from 0 to {arrays.brief(count - 1)}"
        reason = ranks if count else "the family has no members"
        return IndexError(f"the rank is {arrays.brief(rank)}, but {reason}")

    def _first(self) -> Array:
        self._require_members()
        values = np.full(self.n, OPEN, np.int32)
        interruptibly(self._n, self._complete, values)
        return values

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

    def _count_up_to(self, most: int) -> int:
        """The count or `most`, whichever is less.

        It is often enough to count the members that share a long prefix with the first one.
        """
        if self.n > _CHEAP_TO_COUNT and not self._why_empty():
            prefix = self._first()
            prefix[-_CHEAP_TO_COUNT:] = OPEN
            with contextlib.suppress(Undecided):
                if self._count(prefix) >= most:
                    return most
        return min(self._member_count(), most)
