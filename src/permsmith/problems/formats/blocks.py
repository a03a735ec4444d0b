"""Lines of items, alternatives `{ A | B }`, and repetitions `N * { ... }`."""

import contextlib
import dataclasses
import functools
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from permsmith.problems.arrays import Texts, Values, as_texts, counting, in_groups, in_lines
from permsmith.problems.formats import HIDDEN, Misfit, printed
from permsmith.problems.formats.expressions import Expression, Names, constant
from permsmith.problems.formats.item import Batch, Cut, Item, Listing, Sized, Tokens, nested
from permsmith.problems.formats.shapes import COLUMNS, Recipe
from permsmith.problems.formats.values import Integer, String
from permsmith.problems.protocol import MANY_CASES, MIXED, SEVERAL_CASES, Edit

NUMBER = "#"  # The name of the innermost repetition's number.
SHARE = "sum of "  # The names of what is left of the bounded sums begin so.

_REPEATS = "repeats"
_TOO_FEW = "there are too few distinct repetitions"
_CROWDED = 4  # Distinct rows are chosen from a list if it is at most so many times as long.
_MAX_IDLE_ROUNDS = 4  # Of drawing repetitions again, in which none came out right.
_ODD = np.uint64(0x9E3779B97F4A7C15)  # Multiplying by it spreads a number over all 64 bits.


class Recount(Misfit):
    """An item fits only if an earlier name, the first argument, takes the second as its value."""


class Record:
    """The values of a block's items. It never changes."""

    def __init__(self, block: "Block", values: list[Any]) -> None:
        self.block, self.values = block, values

    @functools.cached_property
    def text(self) -> bytes:
        pairs = zip(self.block.items, self.values, strict=True)
        return self.block.layout % tuple(item.text(value) for item, value in pairs)

    def sizes(self) -> Iterator[tuple[Integer, int]]:
        """Yield each size with its value, in the order of the input."""
        for item, value in zip(self.block.items, self.values, strict=True):
            if isinstance(item, Integer) and item.is_size:
                yield item, value
            for record in item.records(value):
                yield from record.sizes()


class Block(Item[Record]):
    def __init__(self, lines: list[list[Item[Any]]]) -> None:
        self.lines, self.items = lines, [item for line in lines for item in line]
        self.bodies = self.items
        self.integers = [item for item in self.items if isinstance(item, Integer)]
        own = {item.name for item in self.integers}
        self.names = frozenset().union(*(item.names for item in self.items)) - own
        self.layout = b""  # It has %b for each item.
        for line in lines:
            for place, item in enumerate(line):
                item.followers = sum(not other.is_hidden for other in line[place + 1 :])
                gap = b" " if item.followers else b"\n"
                self.layout += b"%b" + (b"" if item.is_hidden or item.has_own_lines else gap)

    def draw(self, batch: Batch, recipe: Recipe) -> Texts:
        if self.layout == b"%b":
            return self.items[0].draw(batch, recipe)
        columns = [item.draw(batch, recipe).tolist() for item in self.items]
        return as_texts(map(self.layout.__mod__, zip(*columns, strict=True)))

    def every(self, known: Names, listing: Listing) -> Iterator[Record]:
        def options(values: list[Any]) -> Iterator[Any]:
            return self.items[len(values)].every(self._after(values, known), listing)

        return (Record(self, values) for values in listing.sequences(len(self.items), options))

    def read(self, tokens: Tokens) -> Record:
        values = [item.read(tokens) for item in self.items]
        for place, item in enumerate(self.items):
            if item.is_hidden and isinstance(item, Integer):
                tokens.settle(frozenset([item.name]), constant(0), 0)  # If nothing has.
                values[place] = tokens.known[item.name]
        return Record(self, values)

    def refit(self, value: Record, known: Names, cut: Cut) -> Record:
        return self._refitted({}, value, known, cut)

    def edits(self, value: Record, known: Names) -> Iterator[Edit]:
        def put(place: int, new: Any) -> Record:
            if isinstance(new, Cut):
                return self._refitted({place: value.values[place] - new.width}, value, known, new)
            return self._refitted({place: new}, value, known, Cut())

        # Dropping rows is quick, and every other edit has fewer rows to mend after it.
        first = [item for item in self.integers if item.counted]
        for place, item in sorted(enumerate(self.items), key=lambda pair: pair[1] not in first):
            edits = item.edits(value.values[place], self._after(value.values[:place], known))
            yield from nested(f"item {place}", edits, functools.partial(put, place))

    def _refitted(self, new: dict[int, Any], old: Record, known: Names, cut: Cut) -> Record:
        """Put the new values in their places, and mend the old ones that use a changed name."""
        values: list[Any] = []
        spread = cut
        for place, (item, value) in enumerate(zip(self.items, old.values, strict=True)):
            if is_changed := bool(item.names & spread.changed):
                try:
                    value = item.refit(new.get(place, value), self._after(values, known), spread)
                except Recount as recount:
                    name, count = recount.args
                    named = [self.items.index(i) for i in self.integers if i.name == name]
                    if not named or named[0] in new:
                        raise
                    return self._refitted({**new, named[0]: count}, old, known, cut)
            if isinstance(item, Integer) and place in new:
                low, high = item.bounds.values(self._after(values, known))
                if not low <= new[place] <= high:
                    raise Misfit(f"{item.name} is out of its range")
            if isinstance(item, Integer) and (is_changed or place in new):
                spread = _passed_on(spread._replace(changed=spread.changed | {item.name}), item)
            values.append(new.get(place, value))
        return Record(self, values)

    def _after(self, values: list[Any], known: Names) -> Names:
        """The names that are known after the first values."""
        pairs = zip(self.items, values, strict=False)
        return {**known, **{item.name: value for item, value in pairs if isinstance(item, Integer)}}


def _passed_on(cut: Cut, item: Integer) -> Cut:
    """What ends at a position is a position too."""
    if item.bounds.high.names & cut.pointed:
        return cut._replace(pointed=cut.pointed | {item.name})
    return cut


class Choice(Item[Record]):
    """One of several blocks. If each is one line, it may stand inside a line."""

    def __init__(self, blocks: list[Block], *, is_alone: bool = False) -> None:
        self.bodies = self._blocks = blocks
        self.names = frozenset().union(*(block.names for block in blocks))
        self.shapes = tuple(f"only-form-{number + 1}" for number in range(len(blocks)))
        self.has_own_lines = is_alone or any(
            block.layout.count(b"\n") != 1 or any(item.has_own_lines for item in block.items)
            for block in blocks
        )
        for number, block in enumerate(blocks):
            if not self.has_own_lines:
                block.layout = block.layout.replace(b"\n", b"")
            block.layout = b"%b%d%b%b" % (HIDDEN, number, HIDDEN, block.layout)

    def draw(self, batch: Batch, recipe: Recipe) -> Texts:
        forms, rng = len(self._blocks), recipe.rng
        weights = np.ones(forms) if recipe.shape == "random" else rng.exponential(size=forms)
        chosen = rng.choice(forms, batch.copies, p=weights / weights.sum())
        if recipe.shape in self.shapes:
            chosen[:] = self.shapes.index(recipe.shape)
        elif recipe.shape != "random" and rng.random() < 0.25:  # All changes, then all questions.
            chosen.sort()
        texts = np.empty(batch.copies, object)
        for number, block in enumerate(self._blocks):
            if len(places := np.flatnonzero(chosen == number)):
                texts[places] = block.draw(part := batch.take(places), recipe)
                batch.absorb(places, part)
        return texts

    def every(self, known: Names, listing: Listing) -> Iterator[Record]:
        return itertools.chain.from_iterable(block.every(known, listing) for block in self._blocks)

    def read(self, tokens: Tokens) -> Record:
        """Of the forms that fit, prefer one that ends its line, and then the longest."""
        if (number := next(tokens.hidden, None)) is not None:
            return self._blocks[number].read(tokens)
        start, still_open, fitting, misfits = tokens.place, tokens.open, [], []
        for block in self._blocks:
            tokens.place, tokens.open = start, dict(still_open)
            try:
                record = block.read(tokens)
            except Misfit as error:
                misfits.append((tokens.place, str(error)))
                continue
            if not self.followers and tokens.is_between_lines:
                return record
            fitting.append((tokens.place, tokens.open, record))
        if not fitting:
            raise Misfit(f"no alternative fits: {max(misfits)[1]}")
        tokens.place, tokens.open, record = max(fitting, key=lambda reading: reading[0])
        return record

    def text(self, value: Record) -> bytes:
        return value.text

    def refit(self, value: Record, known: Names, cut: Cut) -> Record:
        return value.block.refit(value, known, cut)

    def edits(self, value: Record, known: Names) -> Iterator[Edit]:
        return value.block.edits(value, known)

    def records(self, value: Record) -> Sequence[Record]:
        return [value]


class Repeat(Sized[Any]):
    """Its value is a list with a record for each repetition."""

    shapes: tuple[str, ...] = (SEVERAL_CASES, MANY_CASES, _REPEATS)
    has_own_lines = True

    def __init__(self, length: Expression, body: Block, is_distinct: bool, is_sorted: bool) -> None:
        super().__init__(length)
        self.body, self.bodies = body, [body]
        self._is_distinct, self._is_sorted = is_distinct, is_sorted
        self.names |= body.names - {NUMBER}

    def draw(self, batch: Batch, recipe: Recipe) -> Texts:
        """The repetitions of all copies make one batch, in which each knows its owner."""
        batch.reject((counts := self.length.value(batch.known)) < 0, "a length is below 0")
        counts = counts * batch.fits
        if recipe.is_dry:  # One repetition stands for all.
            sample = dataclasses.replace(recipe, count=0)
            if len(owners := np.flatnonzero(counts)):
                self.body.draw(self._inner(batch, counts, owners, (counts + 1) // 2), sample)
            recipe.spend(max(1, sample.count) * int(counts[0]))
        if recipe.is_dry or not counts.any():
            return np.full(batch.copies, b"", object)
        dataclasses.replace(recipe).spend(counts.sum(dtype=float))  # Before it takes memory.
        owners = np.arange(batch.copies).repeat(counts)
        inner = self._inner(batch, counts, owners, (numbers := counting(counts)) + 1)
        rows = self._filled(inner, owners, recipe)
        is_free = not self._is_distinct and NUMBER not in self.body.names and inner.fits.all()
        if is_free and recipe.shape == recipe.pick((_REPEATS, _REPEATS, _REPEATS, MIXED)):
            # Some repeat one of the others: from a single one to nearly all.
            rng, sources = recipe.rng, np.arange(len(rows))
            steps = (rng.random(len(rows)) * counts.repeat(counts)).astype(np.int64) - numbers
            is_copy = rng.integers(len(rows), size=len(rows)) <= recipe.magnitude(len(rows))
            sources += steps * is_copy
            rows, inner.sizes = rows.take(sources, axis=0), inner.sizes[sources]
        if self._is_sorted:
            order = np.argsort(self._first_values(rows))
            rows = rows[order[np.argsort(owners[order], kind="stable")]]
        batch.absorb(owners, inner)
        return as_texts(self._joined(rows, counts))

    def _inner(self, batch: Batch, counts: Values, owners: Values, numbers: Values) -> Batch:
        inner = batch.take(owners)
        inner.define(NUMBER, numbers)
        for name in [name for name in inner.known if name.startswith(SHARE)]:
            inner.define(name, inner.known[name] // counts[owners])
        return inner

    def _filled(self, inner: Batch, owners: Values, recipe: Recipe) -> Any:
        """Draw the repetitions. Those that do not fit, or are not new, are drawn again."""
        places, spare = np.arange(inner.copies), 2 * inner.copies + 6
        rows = new = self._rows(part := Batch(inner.copies, inner.known), recipe)
        if part.fits.all() and not self._is_distinct:
            inner.sizes = part.sizes
            return rows
        seen, idle = np.ones(1, np.uint64), 0  # An empty array could not be searched.
        inner.fits[:] = False
        for effort in itertools.count():
            is_taken = part.fits
            if self._is_distinct:
                keys = (self._hashes(new) + owners[places].astype(np.uint64)) * _ODD
                is_taken[is_taken] = _are_new(keys[is_taken], seen)
            taken = np.flatnonzero(is_taken)
            if effort:  # A place may have been tried several times.
                winners = np.empty(inner.copies, np.int64)
                winners[places[taken]] = taken
                taken = taken[winners[places[taken]] == taken]
                rows[places[taken]] = new[taken]
            inner.fits[places[taken]], inner.sizes[places[taken]] = True, part.sizes[taken]
            idle = 0 if len(taken) else idle + 1
            if inner.fits.all() or idle == _MAX_IDLE_ROUNDS:
                break
            if self._is_distinct:
                seen = np.sort(np.append(seen, np.sort(keys[taken])), kind="stable")
            missing = np.flatnonzero(~inner.fits)
            places = np.resize(missing, min(len(missing) << 2 * effort, spare))
            again = dataclasses.replace(recipe, shape="random", count=-math.inf)
            new = self._rows(part := inner.take(places), again)
        if not inner.fits.all():
            inner.cause = part.cause or _TOO_FEW
        return rows

    def _rows(self, batch: Batch, recipe: Recipe) -> Any:
        return self.body.draw(batch, recipe)

    def _hashes(self, rows: Any) -> Any:
        return np.fromiter(map(hash, _as_printed(rows)), np.int64, len(rows)).view(np.uint64)

    def _first_values(self, rows: Any) -> Any:
        """Strings rise by the alphabet, even if they are digits. Else numbers come before words."""
        words = [(text.split(None, 1) or [b""])[0] for text in _as_printed(rows)]
        shown = (item for item in self.body.walk() if not (item.is_hidden or item.bodies))
        if isinstance(next(shown, None), String):
            return np.array(words)
        try:
            return np.fromiter(map(int, words), np.int64, len(words))
        except (ValueError, OverflowError):
            keys = ((0, int(w)) if re.fullmatch(rb"-?\d{1,19}", w) else (1, w) for w in words)
            return np.fromiter(keys, object)

    def _joined(self, rows: Any, counts: Values) -> list[bytes]:
        texts, ends = rows.tolist(), counts.cumsum().tolist()
        return [b"".join(texts[start:stop]) for start, stop in itertools.pairwise([0, *ends])]

    def _value(self, records: list[Record]) -> Any:
        return records

    def _checked(self, value: Any) -> Any:
        is_texts = isinstance(value, list) and (self._is_distinct or self._is_sorted)
        rows = [record.text for record in value] if is_texts else value
        if self._is_distinct and len(set(self._hashes(rows))) < len(rows):
            raise Misfit("two repetitions are equal, but they must be distinct")
        firsts = self._first_values(rows) if self._is_sorted else np.empty(0)
        if np.any(firsts[1:] < firsts[:-1]):
            raise Misfit("the repetitions are not sorted by their first value")
        return value

    def every(self, known: Names, listing: Listing) -> Iterator[Any]:
        def options(chosen: list[Record]) -> Iterator[Record]:
            before = chosen.copy()
            for record in self.body.every({**known, NUMBER: len(before) + 1}, listing):
                with contextlib.suppress(Misfit):
                    if self._is_distinct or self._is_sorted:
                        self._checked(self._value([*before, record]))
                    yield record

        count = self.count(known)
        listing.width = max(listing.width, count * self._is_distinct)
        yield from map(self._value, listing.sequences(count, options))

    def read(self, tokens: Tokens) -> Any:
        """If the length is hidden, read for as long as the repetitions fit."""
        records: list[Record] = []
        outer, is_open = tokens.known.get(NUMBER), not self.length.names.isdisjoint(tokens.open)
        for number in range(self.length.highest if is_open else self.count(tokens.known)):
            place, still_open, tokens.known[NUMBER] = tokens.place, dict(tokens.open), number + 1
            try:
                records.append(self.body.read(tokens))
            except Misfit:
                if not is_open:
                    raise
                tokens.place, tokens.open = place, still_open
                break
        tokens.known[NUMBER] = outer
        tokens.settle(self.length.names, self.length, len(records))
        if (count := self.count(tokens.known)) != len(records):
            raise Misfit(f"expected {count:,} repetitions, but found {len(records):,}")
        return self._checked(self._value(records))

    def text(self, value: Any) -> bytes:
        return b"".join([record.text for record in value])

    def records(self, value: Any) -> Sequence[Record]:
        return value if self._holds_sizes else ()

    @functools.cached_property
    def _holds_sizes(self) -> bool:
        return any(isinstance(item, Integer) and item.is_size for item in self.walk())

    def refit(self, value: Any, known: Names, cut: Cut) -> Any:
        start, stop = cut.block(len(value), self.count(known))
        rest, cut = value[:start] + value[stop:], self._inner_cut(cut)
        if not self.body.names & cut.changed:
            return rest
        numbered = (({**known, NUMBER: number}, record) for number, record in enumerate(rest, 1))
        return self._checked([self.body.refit(record, names, cut) for names, record in numbered])

    def _inner_cut(self, cut: Cut) -> Cut:
        """The numbers of the repetitions change with their count, and are positions if that is."""
        changed, pointed = (
            names | {NUMBER} if self.length.names & names else names - {NUMBER}
            for names in (cut.changed, cut.pointed)
        )
        return cut._replace(changed=changed, pointed=pointed)

    def edits(self, value: Any, known: Names) -> Iterator[Edit]:
        def put(place: int, record: Record) -> Any:
            return self._checked([*value[:place], record, *value[place + 1 :]])

        for place, record in enumerate(value):
            edits = self.body.edits(record, {**known, NUMBER: place + 1})
            yield from nested(place, edits, functools.partial(put, place))


def _as_printed(rows: Any) -> Any:
    """Rows that have no hidden values differ in print if they differ at all."""
    whole = b"\1\n".join(rows)
    return printed(whole).split(b"\1\n") if HIDDEN in whole else rows


def _are_new(keys: Any, seen: Any) -> Any:
    """Mark one of each of the keys, but for those among the sorted `seen`."""
    # Sorting the keys with their places in the low bits is several times as quick as `argsort`.
    bits = np.uint64(len(keys).bit_length())
    packed = np.sort(keys >> bits << bits | np.arange(len(keys), dtype=np.uint64))
    order = (packed ^ packed >> bits << bits).astype(np.int64)
    is_new = seen.take(seen.searchsorted(keys[order]), mode="clip") != keys[order]
    is_new[1:] &= np.diff(packed >> bits) != 0
    marks = np.empty_like(is_new)
    marks[order] = is_new
    return marks


class Columns(Repeat):
    """A repetition of printed integers alone. Its value is a table, which is quick to work on."""

    shapes = (*COLUMNS, _REPEATS)

    def _filled(self, inner: Batch, owners: Values, recipe: Recipe) -> Any:
        """Chance would take long to find the last rows that are still free."""
        if not self._is_distinct or owners[0] != owners[-1] or NUMBER in self.body.names:
            return super()._filled(inner, owners, recipe)
        every = inner.take(owners[:1] * 0)
        for item in self.body.integers:
            low, high = (end.value(every.known) * np.ones(every.copies, int) for end in item.bounds)
            if (widths := np.maximum(high - low + 1, 0)).sum(dtype=float) > _CROWDED * inner.copies:
                return super()._filled(inner, owners, recipe)
            every = every.take(np.arange(every.copies).repeat(widths))
            every.known[item.name] = low.repeat(widths) + counting(widths)
        table = np.column_stack([every.known[item.name] for item in self.body.integers])
        inner.reject(len(table) < inner.copies, _TOO_FEW)
        recipe.spend(inner.copies * table.shape[1])
        chosen = table.take(recipe.rng.permutation(len(table))[: inner.copies], axis=0)
        return np.resize(chosen, (inner.copies, table.shape[1]))

    def _rows(self, batch: Batch, recipe: Recipe) -> Values:
        return np.column_stack([item.column(batch, recipe) for item in self.body.integers])

    def _hashes(self, rows: Values) -> Any:
        hashes = np.zeros(len(rows), np.uint64)
        for column in rows.T:
            hashes = (hashes ^ hashes >> np.uint64(29) ^ column.astype(np.uint64)) * _ODD
        return hashes

    def _first_values(self, rows: Values) -> Values:
        return rows[:, 0]

    def _joined(self, rows: Values, counts: Values) -> list[bytes]:
        return in_groups(self.text(rows), counts * len(self.body.lines))

    def _value(self, records: list[Record]) -> Values:
        rows = np.array([record.values for record in records], np.int64)
        return rows.reshape(-1, len(self.body.items))

    def read(self, tokens: Tokens) -> Any:
        if not self.length.names.isdisjoint(tokens.open):
            return super().read(tokens)
        width, outer = len(self.body.items), tokens.known.get(NUMBER)
        rows = tokens.numbers(self.count(tokens.known) * width).reshape(-1, width)
        tokens.known[NUMBER] = np.arange(1, len(rows) + 1)
        for item, column in zip(self.body.integers, rows.T, strict=True):
            if len(rows):
                tokens.accept(column, item.bounds, item.name)
            tokens.known[item.name] = column
        tokens.known[NUMBER] = outer
        return self._checked(rows)

    def text(self, value: Values) -> bytes:
        return in_lines(value, [len(line) for line in self.body.lines])

    def refit(self, value: Values, known: Names, cut: Cut) -> Any:
        if not len(rows := cut.kept(value, self.count(known))):
            return rows
        names, cut = {**known, NUMBER: np.arange(1, len(rows) + 1)}, self._inner_cut(cut)
        for item, column in zip(self.body.integers, rows.T, strict=True):
            names[item.name] = cut.fitted(column, item.bounds, names)
            cut = _passed_on(cut, item)
        return self._checked(np.column_stack([names[item.name] for item in self.body.integers]))

    def edits(self, value: Values, known: Names) -> Iterator[Edit]:
        names = {item.name: value[:, place] for place, item in enumerate(self.body.integers)}
        names |= {**known, NUMBER: np.arange(1, len(value) + 1)}

        def put(name: str, column: Values) -> Any:
            columns = [column if i.name == name else names[i.name] for i in self.body.integers]
            return self.refit(np.column_stack(columns), known, Cut())

        for item in self.body.integers:
            column, putting = names[item.name], functools.partial(put, item.name)
            yield from item.bounds.lowering(item.name, column, names, putting)
