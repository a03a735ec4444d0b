"""The items that stand inside a line: integers, words, arrays, strings and members of a family."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import Error, quoted
from permsmith.families import registry
from permsmith.problems.arrays import Texts, Values, as_texts, joined, ranks, spaced, spliced
from permsmith.problems.formats import HIDDEN, MAX_INPUT_VALUES, Misfit
from permsmith.problems.formats.expressions import Expression, Names, constant
from permsmith.problems.formats.item import Batch, Bounds, Cut, Item, Listing, Sized, Tokens
from permsmith.problems.formats.shapes import COLUMNS, NUMBERS, ORDERS, SCALARS, Recipe, plainest
from permsmith.problems.protocol import MANY_CASES, MIXED, SEVERAL_CASES, SMALL_VALUES, Edit

_SEVERAL = 5
_MIXED_VALUES = 300  # A mixed input may have as many cases as make about this size in all.


class Sum(NamedTuple):
    """A bound of --sum."""

    key: str  # Under this name, a batch knows how much of it each copy may use.
    expression: Expression
    most: int
    lowest: dict[str, int]  # Of each of its names, in the order of the format.

    def room(self, name: str, known: Names, low: Any, high: Any) -> Any:
        """The highest value of the name that leaves enough for the names after it."""
        later = dict(itertools.dropwhile(lambda pair: pair[0] != name, self.lowest.items()))
        return self.expression.solved(name, {**known, **later}, low, high, known[self.key])

    def ends_with(self, name: str) -> bool:
        return name == next(reversed(self.lowest))


class Integer(Item[int]):
    """A named number. The parser fills in what the rest of the format does with it."""

    def __init__(self, name: str, bounds: Bounds, is_hidden: bool) -> None:
        self.name, self.bounds, self.names, self.is_hidden = name, bounds, bounds.names, is_hidden
        self.shapes = SCALARS
        self.is_size = False  # It grows as the search goes on.
        self.counts_cases = False  # It only says how many cases follow, and is no size.
        self.counted: list[Item[Any]] = []  # The items of which it says how many lines they have.
        self.sums: list[Sum] = []  # Those that name it.
        self.divides: list[Sum] = []  # Those whose terms it repeats.
        self.aims: dict[str, Callable[[Names, int], Any]] = {}  # By shape, for a given size.
        self.ways = ()  # How to cut it; none if nothing depends on it.

    def draw(self, batch: Batch, recipe: Recipe) -> Texts:
        values = self.column(batch, recipe)
        if self.is_hidden:
            return as_texts(map(self.text, values.tolist()))
        return as_texts(spaced(values[:, None]))

    def column(self, batch: Batch, recipe: Recipe) -> Values:
        recipe.spend(batch.copies)
        low, high = self.bounds.low.value(batch.known), self.bounds.high.value(batch.known)
        batch.reject(low > high, f"the range of {self.name} is empty")
        if batch.cause:  # Even a rejected copy needs a value that expressions can work with.
            low, high = (np.where(batch.fits, end, self.bounds.low.lowest) for end in (low, high))
        if self.is_size or self.counts_cases:
            values = np.full(batch.copies, self._size(batch, recipe, low, high), np.int64)
        else:
            shapes = SCALARS if batch.copies == 1 else COLUMNS
            values = recipe.numbers(shapes, (1, batch.copies), low, high)[0]
        batch.define(self.name, values)
        if self.is_size:
            batch.sizes = np.maximum(batch.sizes, values)
        for bound in self.sums:
            if bound.ends_with(self.name):
                is_over = bound.expression.value(batch.known) > batch.known[bound.key]
                batch.reject(is_over, f"--sum leaves no room for the lowest value of {self.name}")
        return values

    def _size(self, batch: Batch, recipe: Recipe, low: Any, high: Any) -> Any:
        for bound in self.sums:
            high = bound.room(self.name, batch.known, low, high)
        for bound in self.divides:
            room = batch.known[bound.key] // max(1, self._term(bound, recipe))
            high = np.minimum(high, np.maximum(np.maximum(low, 1), room))
        high = np.minimum(high, np.maximum(low, self._most(recipe)))
        if aim := self.aims.get(recipe.shape):
            return np.clip(aim(batch.known, recipe.size), low, high)
        if self.is_size and (self.divides or not all(s.ends_with(self.name) for s in self.sums)):
            # Later sizes want the same sum, so leave them most of it, half of it or none.
            power = recipe.pick((0, 0.5, 1, 1, recipe.rng.random()))
            high = np.clip(np.maximum(high, 1) ** power, low, high).astype(np.int64)
        if recipe.is_largest or recipe.shape == (SMALL_VALUES if self.is_size else MANY_CASES):
            return high
        if self.is_size and not self.ways and recipe.shape != "random":  # No length depends on it.
            return recipe.numbers(SCALARS, (1, batch.copies), low, high)[0]
        if recipe.leader == self.name and batch.copies == 1:
            return high
        way = recipe.pick(("usual", "usual", "uniform", "uniform", "magnitude"))
        if way == "uniform":
            return recipe.rng.integers(low, high, batch.copies, endpoint=True)
        if way == "magnitude":
            return low + recipe.magnitude(high - low, (batch.copies,))
        is_single = self.counts_cases and recipe.shape != MIXED
        return np.clip(1, low, high) if is_single else high

    def _term(self, bound: Sum, recipe: Recipe) -> int:
        """How much of a bounded sum each repetition should get."""
        if self.counts_cases and recipe.shape not in (SEVERAL_CASES, MANY_CASES):
            sizes = {name: max(recipe.size, lowest) for name, lowest in bound.lowest.items()}
            return min(int(bound.expression.value(sizes)), bound.expression.highest)
        return bound.expression.lowest

    def _most(self, recipe: Recipe) -> int:
        if self.is_size:
            return recipe.size
        if recipe.is_largest and recipe.shape != SEVERAL_CASES:
            return self.bounds.high.highest
        more = {MANY_CASES: recipe.size, MIXED: _MIXED_VALUES // recipe.size}
        return max(more.get(recipe.shape, 0), _SEVERAL)

    def every(self, known: Names, listing: Listing) -> Iterator[int]:
        low, high = map(int, self.bounds.values(known))
        if self.counts_cases:
            fewest = min(high, max(low, 1))
            listing.caveats["single cases" if fewest == 1 else "the fewest cases"] = None
            yield fewest
        elif self.is_size:
            low = max(low, listing.size) if listing.is_exact and listing.size > 1 else low
            yield from range(low, min(high, listing.size) + 1)
        else:
            yield from listing.alphabet(low, high)

    def read(self, tokens: Tokens) -> int:
        """A hidden value of another's input stays open, until a later item gives it away."""
        value = next(tokens.hidden, None) if self.is_hidden else int(tokens.numbers(1)[0])
        if value is None:
            tokens.open[self.name] = self.bounds
            return 0
        tokens.accept(value, self.bounds, self.name)
        tokens.known[self.name] = value
        return value

    def text(self, value: int) -> bytes:
        return b"%b%d%b" % (HIDDEN, value, HIDDEN) if self.is_hidden else b"%d" % value

    def refit(self, value: int, known: Names, cut: Cut) -> int:
        return int(cut.fitted(value, self.bounds, known))

    def edits(self, value: int, known: Names) -> Iterator[Edit]:
        target = int(plainest(*self.bounds.values(known)))

        def cuts(start: int, stop: int) -> Iterator[Cut]:
            width = min(stop - start, value - target)
            yield from (Cut(start, width, frozenset([self.name]), way) for way in self.ways)
            yield Cut(start, width)

        if self.ways and target < value <= MAX_INPUT_VALUES:
            yield Edit(("cut",), value, cuts, removes=True)
        yield from self.bounds.lowering("value", joined([value]), known, np.ndarray.item)


class Word(Item[None]):
    def __init__(self, text: str) -> None:
        self._text = b" ".join(text.encode().split())

    def draw(self, batch: Batch, recipe: Recipe) -> Texts:
        recipe.spend(batch.copies)
        return as_texts([self._text]).repeat(batch.copies)

    def every(self, known: Names, listing: Listing) -> Iterator[None]:
        yield None

    def read(self, tokens: Tokens) -> None:
        if (found := b" ".join(tokens.words(self._text.count(b" ") + 1))) != self._text:
            shown = quoted(found.decode(errors="replace"))
            raise Misfit(f"expected {quoted(self._text.decode())}, not {shown}")

    def text(self, value: None) -> bytes:
        return self._text


class Array(Sized[Values]):
    shapes = (*NUMBERS, *ORDERS)

    def __init__(
        self, length: Expression, bounds: Bounds, is_distinct: bool = False, is_sorted: bool = False
    ) -> None:
        super().__init__(length)
        self.names |= bounds.names
        self._bounds, self._is_distinct, self._is_sorted = bounds, is_distinct, is_sorted

    def draw(self, batch: Batch, recipe: Recipe) -> Texts:
        count, low, high = (part.value(batch.known) for part in (self.length, *self._bounds))
        batch.reject((count > 0) & (low > high), "the range of an array is empty")
        if self._is_distinct:
            batch.reject(count > high - low + 1, "a range has too few distinct values")
        return super().draw(batch, recipe)

    def drawn(self, batch: Batch, recipe: Recipe, *lengths: int) -> list[bytes]:
        if not (count := lengths[0]):
            return [b""] * batch.copies
        low, high = batch.columns(self._bounds)
        if self._is_distinct and recipe.shape == "random" and batch.copies == 1:
            rows = low + recipe.rng.choice(np.max(high - low) + 1, (1, count), replace=False)
            return self._written(np.sort(rows) if self._is_sorted else rows)
        rows = recipe.numbers(self.shapes, (batch.copies, count), low, high)
        return self._written(self._tidied(rows, low, high))

    def every(self, known: Names, listing: Listing) -> Iterator[Values]:
        count = self.count(known)
        alphabet = listing.alphabet(*self._range(count, known), count * self._is_distinct)
        rows: Iterator[tuple[int, ...]]
        if self._is_sorted and self._is_distinct:
            rows = itertools.combinations(sorted(alphabet), count)
        elif self._is_sorted:
            rows = itertools.combinations_with_replacement(sorted(alphabet), count)
        elif self._is_distinct:
            rows = itertools.permutations(alphabet, count)
        else:
            rows = itertools.product(alphabet, repeat=count)
        yield from (joined(list(row)) for row in rows)

    def read(self, tokens: Tokens) -> Values:
        if len(values := tokens.numbers(self.read_count(tokens))):
            tokens.accept(values, self._bounds, "a value of an array")
        if self._is_sorted and np.any(values[1:] < values[:-1]):
            raise Misfit("an array is not sorted")
        if self._is_distinct and np.any(np.diff(np.sort(values)) == 0):
            raise Misfit("the values of an array are not distinct")
        return values

    def text(self, value: Values) -> bytes:
        return self._written(value[None])[0] if len(value) else b""

    def _written(self, rows: Values) -> list[bytes]:
        return spaced(rows)

    def refit(self, value: Values, known: Names, cut: Cut) -> Values:
        if not len(rest := cut.kept(value, self.count(known))):
            return rest
        return self._tidied(cut.fitted(rest, self._bounds, known), *self._range(len(rest), known))

    def edits(self, value: Values, known: Names) -> Iterator[Edit]:
        low, high = self._range(len(value), known)
        tidied = functools.partial(self._tidied, low=low, high=high)

        def packed(*_: int) -> Iterator[Values]:
            """The same order and equalities, with no gaps."""
            places = np.unique(value, return_inverse=True)[1]
            yield tidied(np.minimum(places + plainest(low, high), high))

        yield Edit(("packed",), min(len(value), 1), packed)
        yield from self._bounds.lowering("lower", value, known, tidied)

    def _range(self, count: int, known: Names) -> tuple[int, int]:
        """An array of no values may have an empty range."""
        low, high = map(int, self._bounds.values(known)) if count else (0, 0)
        if self._is_distinct and count > high - low + 1:
            raise Misfit(f"there are not {count:,} distinct values from {low} to {high}")
        return low, high

    def _tidied(self, values: Values, low: Any, high: Any) -> Values:
        """Sort each row and push equal values apart, as far as the format asks for that."""
        if self._is_distinct:
            order, steps = np.argsort(values), np.arange(count := values.shape[-1])
            slack = np.clip(np.take_along_axis(values, order, -1) - steps, low, high - count + 1)
            values = np.empty_like(values)
            np.put_along_axis(values, order, np.maximum.accumulate(slack, -1) + steps, -1)
        return np.sort(values) if self._is_sorted else values


class String(Array):
    """An array of the places of its letters in the alphabet."""

    def __init__(self, length: Expression, letters: bytes) -> None:
        super().__init__(length, Bounds(constant(0), constant(len(letters) - 1)))
        self._letters = letters
        self._places = bytes.maketrans(letters, bytes(range(len(letters))))

    def seen_length(self, tokens: Tokens) -> int:
        return len(tokens.following)

    def read(self, tokens: Tokens) -> Values:
        count = self.read_count(tokens)
        word = tokens.words(1)[0] if count else b""
        if len(word) != count or word.translate(None, self._letters):
            found = quoted(word.decode(errors="replace"))
            raise Misfit(f"expected {count:,} of the letters {self._letters.decode()}, not {found}")
        return np.frombuffer(word.translate(self._places), np.uint8).astype(np.int64)

    def _written(self, rows: Values) -> list[bytes]:
        letters = np.ascontiguousarray(np.frombuffer(self._letters, np.uint8)[rows])
        words: list[bytes] = letters.view(f"S{rows.shape[1]}").ravel().tolist()
        return words


class Masked(NamedTuple):
    """A whole member, counted from 0, even if the input shows only a part of it."""

    values: Values
    is_blank: NDArray[np.bool_]


class Member(Sized[Masked]):
    shapes, ways = tuple(ORDERS), ("positions", "cycles", "values", "pairs")

    def __init__(self, command: str, length: Expression, first: int, blank: int | None) -> None:
        super().__init__(length)
        self._entry, self._first, self._blank = registry.BY_COMMAND[command], first, blank
        self._family = self._entry.load()

    def drawn(self, batch: Batch, recipe: Recipe, *lengths: int) -> list[bytes]:
        shape, rng, count = recipe.shape_among(self.shapes), recipe.rng, lengths[0]
        if shape == "random" or not count:
            rows = self._members(count).sample(batch.copies, rng=rng) + self._first
        else:
            member = self._repaired(ORDERS[shape](count, rng) - 1)
            rows = member + np.full((batch.copies, 1), self._first)
        if self._blank is not None:
            share = recipe.pick((1, 2 / max(1, count), rng.random(), rng.random()))
            rows[rng.random(rows.shape) < share] = self._blank
        return spaced(rows)

    def every(self, known: Names, listing: Listing) -> Iterator[Masked]:
        count = self.count(known)
        choices = [False] if self._blank is None else [False, True]
        for member in self._family(count):
            for is_blank in itertools.product(choices, repeat=count):
                yield Masked(joined(member), np.array(is_blank, bool))

    def read(self, tokens: Tokens) -> Masked:
        shown = tokens.numbers(count := self.read_count(tokens))
        is_blank = np.zeros(count, bool) if self._blank is None else shown == self._blank
        if np.all(is_blank | ((self._first <= shown) & (shown < self._first + count))):
            try:
                whole = self._family(count).complete(np.where(is_blank, -1, shown - self._first))
                return Masked(joined(whole), is_blank)
            except Error:
                pass
        raise Misfit(f"expected {self._entry.noun} of {count:,} values, counted from {self._first}")

    def text(self, value: Masked) -> bytes:
        shown = np.where(value.is_blank, self._blank or 0, value.values + self._first)
        return spaced(shown[None])[0]

    def refit(self, value: Masked, known: Names, cut: Cut) -> Masked:
        values, count = value.values, self.count(known)
        start, stop = cut.block(len(values), count)
        places = np.arange(len(values))
        is_lost = (start <= places) & (places < stop)
        if cut.way == "values":
            is_lost = is_lost[values]
        elif cut.way == "pairs":  # Positions go together with their images.
            order = np.column_stack((places, values))[start:stop].ravel()
            first_seen = np.sort(np.unique(order, return_index=True)[1])
            is_lost = np.isin(places, order[first_seen[: stop - start]])
        rest = spliced(values + 1, start, stop) if cut.way == "cycles" else ranks(values[~is_lost])
        return Masked(self._repaired(rest - 1), value.is_blank[~is_lost])

    def edits(self, value: Masked, known: Names) -> Iterator[Edit]:
        def plainer(start: int, stop: int) -> Iterator[Masked]:
            values = value.values.copy()
            values[start:stop].sort()
            yield value._replace(values=self._repaired(values))
            for hides in () if self._blank is None else (True, False):
                is_blank = value.is_blank.copy()
                is_blank[start:stop] = hides
                yield value._replace(is_blank=is_blank)

        yield Edit(("plainer",), len(value.values), plainer)

    def _repaired(self, values: Values) -> Values:
        return np.asarray(self._members(len(values)).repair(values))

    def _members(self, count: int) -> Any:
        if not (family := self._family(count)):
            raise Misfit(f"there are no {self._entry.command} of length {count:,}")
        return family
