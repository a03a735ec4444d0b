"""What every item of a format can do, and what it is told while it does that."""

import bisect
import contextlib
import functools
import heapq
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple

import numpy as np

from permsmith._core.errors import Undecided, quoted
from permsmith.problems.arrays import Texts, Values, as_texts
from permsmith.problems.formats import HIDDEN, Misfit
from permsmith.problems.formats.expressions import Expression, Names
from permsmith.problems.formats.shapes import Recipe, Value, plainest
from permsmith.problems.protocol import Edit

_NARROW = 10  # A range with no more values than this is listed whole.
_WIDE = 1000  # One with more is not, whatever the size.
_FEW = 3
_READABLE = 20  # Values are lowered in fine steps only in rows this short.
_PATIENCE = 1.0  # Seconds of listing without a result.


class Batch:
    """Many copies of one part of a format, which are drawn together since that is far quicker.

    A name stands for a number if there is one for all copies, and else for a column.
    """

    def __init__(self, copies: int, known: Names) -> None:
        self.copies, self.known = copies, dict(known)
        self.fits = np.ones(copies, bool)
        self.cause = ""  # Why a copy does not fit.
        self.sizes = np.zeros(copies, np.int64)  # The largest in each copy.

    def define(self, name: str, values: Values) -> None:
        self.known[name] = int(values[0]) if len(values) == 1 else values

    def reject(self, is_bad: Any, cause: str) -> None:
        """`is_bad` is one truth value for all copies, or one for each."""
        if is_bad is not False and np.any(is_bad):
            self.fits &= np.logical_not(is_bad)
            self.cause = self.cause or cause

    def columns(self, bounds: "Bounds") -> list[Any]:
        """The bounds in a form that fits a table with a row for each copy."""
        ends = (end.value(self.known) for end in bounds)
        return [end[:, None] if np.ndim(end) else end for end in ends]

    def take(self, places: Values) -> "Batch":
        names = {name: v if isinstance(v, int) else v[places] for name, v in self.known.items()}
        return Batch(len(places), names)

    def absorb(self, places: Values, part: "Batch") -> None:
        """Learn the outcome of drawing what `take` gave."""
        self.fits[places[~part.fits]] = False
        self.cause = self.cause or part.cause
        if part.sizes.any():
            np.maximum.at(self.sizes, places, part.sizes)


class Listing:
    """How to list the inputs of one size."""

    def __init__(self, size: int, is_exact: bool, caveats: dict[str, None]) -> None:
        self.size, self.is_exact = size, is_exact  # If it is exact, no size is smaller.
        self.caveats = caveats  # What was left out, as an ordered set.
        self.has_wide_range = self.takes_extremes = False
        self.width = max(min(size, _WIDE), _FEW)  # How many values of a wide range are listed.
        self.renew()

    def renew(self) -> None:
        self._deadline = time.thread_time() + _PATIENCE

    def require_time(self) -> None:
        if time.thread_time() > self._deadline:
            raise Undecided("the inputs of this size cannot be listed")

    def alphabet(self, low: int, high: int, least: int = 0) -> Sequence[int]:
        """The values of a range to list, the plainest first."""
        middle, count = int(plainest(low, high)), max(self.width, least)
        if high - low < max(_NARROW, count):
            count = high - low + 1
        else:
            self.has_wide_range = True
            self.caveats["the values nearest 0 and at the ends of a wide range"] = None
            if self.takes_extremes:
                return list(dict.fromkeys([middle, low, high]))
        outward = heapq.merge(range(middle, high + 1), range(middle - 1, low - 1, -1), key=abs)
        return list(itertools.islice(outward, count))

    def sequences(
        self, length: int, options: Callable[[list[Any]], Iterator[Any]]
    ) -> Iterator[list[Any]]:
        """Yield each sequence whose every element is among the options after those before it."""
        if not length:
            yield []
            return
        chosen: list[Any] = []
        pending = [options(chosen)]
        while pending:
            self.require_time()
            del chosen[len(pending) - 1 :]
            try:
                chosen.append(next(pending[-1]))
            except (StopIteration, Misfit):
                pending.pop()
                continue
            if len(chosen) == length:
                yield chosen.copy()
            else:
                pending.append(options(chosen))


class Tokens:
    """An input that is being read, and the values of its names so far."""

    def __init__(self, text: bytes, *, is_ours: bool = False) -> None:
        parts = text.split(HIDDEN) if is_ours else [text]
        self._text, self.hidden = b"".join(parts[::2]), map(int, parts[1::2])
        self._words, self.place = self._text.split(), 0
        self.known: dict[str, Any] = {}
        self.open: dict[str, Bounds] = {}  # The hidden names that nothing has given away yet.

    @property
    def left(self) -> int:
        return len(self._words) - self.place

    @property
    def following(self) -> bytes:
        return self._words[self.place] if self.left else b""

    @functools.cached_property
    def _line_ends(self) -> list[int]:
        lengths = (len(line.split()) for line in self._text.splitlines())
        return list(itertools.accumulate(filter(None, lengths), initial=0))

    @property
    def lines_left(self) -> int:
        return len(self._line_ends) - bisect.bisect_right(self._line_ends, self.place)

    @property
    def left_in_line(self) -> int:
        return self._line_ends[-self.lines_left or -1] - self.place

    @property
    def is_between_lines(self) -> bool:
        return self._line_ends[-self.lines_left - 1] == self.place

    def settle(self, names: frozenset[str], expression: Expression, seen: Any) -> None:
        """Give values to the open ones of the names, so that the expression comes to `seen`."""
        while name := next((name for name in self.open if name in names), None):
            bounds = self.open.pop(name)
            low, high = bounds.low.lowest, bounds.high.highest
            if bounds.names.isdisjoint(self.open):
                low, high = bounds.values(self.known)
            known = self.known | {other: later.low.lowest for other, later in self.open.items()}
            value = int(np.min(expression.solved(name, known, low, high, seen)))
            self.accept(value, bounds, name)
            self.known[name] = value

    def accept(self, values: Any, bounds: "Bounds", label: str) -> None:
        """Raise unless what was read is within its bounds."""
        self.settle(bounds.names, bounds.low, values)
        low, high = bounds.low.value(self.known), bounds.high.value(self.known)
        if (is_outside := (values < low) | (values > high)) is not False and np.any(is_outside):
            value, low, high = (
                np.broadcast_to(part, np.shape(values)).flat[np.argmax(is_outside)]
                for part in (values, low, high)
            )
            raise Misfit(f"{label} is {value}, but it must be from {low} to {high}")

    def words(self, count: int) -> list[bytes]:
        if count > self.left:
            raise Misfit("the input ends too early")
        self.place += count
        return self._words[self.place - count : self.place]

    def numbers(self, count: int) -> Values:
        words = self.words(count)
        try:
            return np.fromiter(map(int, words), np.int64, count)
        except (ValueError, OverflowError):
            shown = quoted(b" ".join(words[:_READABLE]).decode(errors="replace"))
            raise Misfit(f"expected only integers of 64 bits, but found {shown}") from None


class Cut(NamedTuple):
    """A size loses `width` of its positions, from `start` on. What depends on it must follow."""

    start: int = 0
    width: int = 1
    pointed: frozenset[str] = frozenset()  # A value whose HIGH has one of these is a position.
    way: str = "positions"  # Or another of an item's `ways`.
    changed: frozenset[str] = frozenset()  # The names whose values may differ from before.

    def block(self, old: int, new: int) -> tuple[int, int]:
        """Where a row of `old` values loses all but `new`."""
        if new > old:
            raise Misfit("an edit never adds values")
        start = min(self.start * (old - new) // self.width, new)
        return start, start + old - new

    def kept(self, rows: Values, new: int) -> Values:
        return np.delete(rows, slice(*self.block(len(rows), new)), axis=0)

    def fitted(self, values: Any, bounds: "Bounds", known: Names) -> Any:
        """Renumber the values if they are positions, and bring them within their range."""
        if bounds.high.names & self.pointed:
            values = values - np.minimum(np.maximum(values - self.start, 0), self.width)
        low, high = bounds.values(known)
        return np.minimum(np.maximum(values, low), high)


class Bounds(NamedTuple):
    low: Expression
    high: Expression

    @property
    def names(self) -> frozenset[str]:
        return self.low.names | self.high.names

    def values(self, known: Names) -> tuple[Any, Any]:
        low, high = self.low.value(known), self.high.value(known)
        if np.any(low > high):
            raise Misfit("a range is empty")
        return low, high

    def lowering(
        self, name: str, values: Values, known: Names, put: Callable[[Values], Any]
    ) -> Iterator[Edit]:
        """The edit that makes values plainer. `put` is as for `nested`."""

        def step(start: int, stop: int) -> Iterator[Values]:
            """Go all the way, then half of the way, then a quarter, and so on."""
            gap = (values - plainest(*self.values(known)))[start:stop]
            steps = int(np.abs(gap).max(initial=0)).bit_length()
            is_single = stop - start == 1 and len(values) <= _READABLE  # A block would only crawl.
            for halvings in range(steps if is_single else min(steps, 2)):
                result = values.copy()
                result[start:stop] -= np.sign(gap) * (np.abs(gap) >> halvings)
                yield result

        return nested(name, [Edit((), len(values), step)], put)


class Item(Generic[Value]):
    """One part of a format. `known` always holds the values of the names before it."""

    names: frozenset[str] = frozenset()  # Those that it uses.
    lengths: tuple[Expression, ...] = ()  # The names in these are sizes.
    shapes: tuple[str, ...] = ()
    ways: tuple[str, ...] = ("positions",)  # In which it can lose a part.
    bodies: Sequence["Item[Any]"] = ()
    has_own_lines = is_hidden = False
    followers = 0  # The printed items after it on its line.

    def draw(self, batch: Batch, recipe: Recipe) -> Texts:
        """Return a text for each copy, and reject the copies that can have none."""
        raise NotImplementedError

    def every(self, known: Names, listing: Listing) -> Iterator[Value]:
        raise NotImplementedError

    def read(self, tokens: Tokens) -> Value:
        raise NotImplementedError

    def text(self, value: Value) -> bytes:
        raise NotImplementedError

    def refit(self, value: Value, known: Names, cut: Cut) -> Value:
        """Return the nearest value that fits, now that a name has changed."""
        return value

    def edits(self, value: Value, known: Names) -> Iterator[Edit]:
        """Their steps yield new values. That of a size may yield a `Cut` instead."""
        return iter(())

    def records(self, value: Value) -> Sequence[Any]:
        """The values of the blocks inside it, where those may hold sizes."""
        return ()

    def walk(self) -> Iterator["Item[Any]"]:
        """Yield it, and then all that it holds in the order of the text."""
        yield self
        for body in self.bodies:
            yield from body.walk()


class Sized(Item[Value]):
    """An item with a length, which the format calls N."""

    def __init__(self, *lengths: Expression) -> None:
        self.length, self.lengths = lengths[0], lengths
        self.names = frozenset().union(*(length.names for length in lengths))

    def count(self, known: Names) -> int:
        if (count := int(self.length.value(known))) < 0:
            raise Misfit(f"a length is {count}")
        return count

    def read_count(self, tokens: Tokens) -> int:
        if not self.length.names.isdisjoint(tokens.open):
            tokens.settle(self.length.names, self.length, self.seen_length(tokens))
        return self.count(tokens.known)

    def seen_length(self, tokens: Tokens) -> int:
        """The length that the text suggests, for an input that does not print it."""
        return tokens.left_in_line - self.followers

    def draw(self, batch: Batch, recipe: Recipe) -> Texts:
        """Copies of equal length are drawn together."""
        texts, keys = np.full(batch.copies, b"", object), np.zeros(batch.copies, np.int64)
        for length in self.lengths:
            batch.reject((counts := length.value(batch.known)) < 0, "a length is below 0")
            recipe.spend(np.sum(counts * batch.fits, dtype=float))
            keys = keys << 32 | counts
        order = np.flatnonzero(batch.fits)
        order = order[np.argsort(keys[order], kind="stable")]
        for places in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            if len(places) and not recipe.is_dry:
                first, part = batch.take(places[:1]).known, batch.take(places)
                counts = [np.asarray(length.value(first)).item() for length in self.lengths]
                try:
                    texts[places] = as_texts(self.drawn(part, recipe, *counts))
                except Misfit as error:
                    batch.fits[places], batch.cause = False, str(error)
        return texts

    def drawn(self, batch: Batch, recipe: Recipe, *lengths: int) -> Iterable[bytes]:
        raise NotImplementedError


def nested(part: str | int, edits: Iterable[Edit], put: Callable[[Any], Any]) -> Iterator[Edit]:
    """Turn the edits of a part into those of the whole. `put` makes that, or raises `Misfit`."""

    def step(edit: Edit, start: int, stop: int) -> Iterator[Any]:
        for new in edit.step(start, stop):
            with contextlib.suppress(Misfit):
                yield put(new)

    for edit in edits:
        name = (part, *edit.name)
        yield Edit(name, edit.length, functools.partial(step, edit), removes=edit.removes)
