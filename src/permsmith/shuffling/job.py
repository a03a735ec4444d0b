"""The whole job of `permsmith shuffle`: a table in, and orders and files out."""

import contextlib
import functools
import hashlib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpz

from permsmith._core import errors
from permsmith._core.doubts import Answer, Doubt, settle
from permsmith._core.errors import Infeasible, InvalidInput, Undecided, listing, plural, shown
from permsmith._core.flaws import Flaw
from permsmith._core.progress import tracked
from permsmith.engine.arrays import Array
from permsmith.engine.long_numbers import factorials
from permsmith.families.family import Family, is_uniform
from permsmith.families.labels import Labels
from permsmith.families.permutations import Permutations
from permsmith.families.violation import flaw_of
from permsmith.rules import before
from permsmith.rules.rule import BROKEN, Rule, titled
from permsmith.shuffling import latin_square
from permsmith.shuffling.design import Design, Request
from permsmith.shuffling.items import Items, number_in
from permsmith.tables import MIB
from permsmith.tables.workbooks import as_xlsx

MAX_LISTS, MAX_OUTPUT = 100_000, 256 * MIB
_MAX_ENTRIES = 1 << 24  # In one batch of orders.
_FORMULA = re.compile(r"=.|[-+@].*\w", re.DOTALL)
_UNIFORM = "uniform: every valid order was equally likely."
_UNPROVED = "not proved uniform: every rule is obeyed, but some orders may be more likely."


class Lists(NamedTuple):
    """The orders that were drawn. Each holds indices into `Items.rows`."""

    orders: list[Array]
    is_uniform: bool
    summary: list[str]


class Job:
    """A table with a request. `draw`, `count` and `check` raise Ambiguous while a doubt is open.

    >>> job = Job(b"word,ink\\nsun,red\\nsea,red\\nsky,blue\\n", "f.csv",
    ...           Request(rules=[["--max-run", "1", "ink"]], keep=["1"]))
    >>> job.files(job.draw().orders)
    {'f-shuffled.csv': b'word,ink\\nsun,red\\nsky,blue\\nsea,red\\n'}
    """

    def __init__(self, content: bytes, source: str, request: Request) -> None:
        self.request, self._size = request, len(content)
        columns = request.columns()
        self.items = Items(
            content, source, columns, request.header, request.sheet, request.encoding
        )
        self.design = design = Design(self.items, request)
        self.notes = [*self.items.notes, *design.notes]

    @functools.cached_property
    def doubts(self) -> list[Doubt]:
        """All doubts about drawing and writing the lists, with those that were accepted."""
        return [*self.design.doubts, *self._output_doubts()]

    def check(self) -> list[str]:
        """Return the first place at which the file's own order breaks each rule."""
        settle(self.design.doubts, self.request.accept)
        n, faults = len(self.design.item_of), []
        for rule in self.design.rules:
            if violation := Permutations(n).where(rule).violation(np.arange(n)):
                faults.append(f"{self._in_rows(flaw_of(violation))}.")
        return faults

    def count(self) -> mpz:
        """Return the number of different tables."""
        settle(self.design.doubts, self.request.accept)
        return self._count()

    def draw(self) -> Lists:
        """Draw the lists. They are all different, unless they are counterbalanced."""
        size, rng = len(self.names()), _generator(self.request.seed)
        settle(self.doubts, self.request.accept)
        self._is_uniform, summary = True, []
        if (blocks := self.design.blocks) is None:
            different = islice(self._different(size, rng), size)
            orders = list(tracked(different, "drawing", size, "lists"))
            what = "The order is" if size == 1 else f"The {size:,} orders are different, and"
        else:
            orders, period = self._counterbalanced(blocks, size, rng)
            complete = f"complete with --lists {-size % period + size}, or any multiple of {period}"
            summary.append(
                f"The order of the blocks is counterbalanced over {plural(size, 'list')}. The "
                f"balance {'would be' if size % period else 'is'} {complete}."
            )
            what = "Given the order of its blocks, each list is"
        summary.append(f"{what} {_UNIFORM if self._is_uniform else _UNPROVED}")
        return Lists([self.design.item_of[order] for order in orders], self._is_uniform, summary)

    def names(self) -> list[str]:
        """Return the name of each list's file. Refuse lists that could not be written."""
        lists, table = self.request.lists, self.items.table
        path, text = PurePath(table.source), table.text
        is_own = text and path.suffix and (self.items.is_playlist or lists is None)
        suffix = ".xlsx" if self.request.xlsx else path.suffix if is_own else ".csv"
        if self.request.xlsx:
            errors.require_extra("roster", "writing a workbook", "openpyxl")
        size = self._size if text else sum(len(",".join(row)) + 1 for row in self.items.rows)
        most = min(MAX_LISTS, MAX_OUTPUT // (size * self.request.repeat))
        if not 1 <= (1 if lists is None else lists) <= most:
            raise InvalidInput(
                f"--lists {lists or 1}: the limit for this table is {most:,}, since there may be "
                f"{MAX_LISTS:,} lists and {MAX_OUTPUT // MIB} MiB in all"
            )
        if lists is None:
            return [f"{path.stem}-shuffled{suffix}"]
        return [f"{k:0{len(str(lists))}}{suffix}" for k in range(1, lists + 1)]

    def files(self, orders: Sequence[Array]) -> dict[str, bytes]:
        """Return the content of each list's file, by its name."""
        items, table, names = self.items, self.items.table, self.names()
        write = functools.partial(as_xlsx, table) if self.request.xlsx else table.as_text().content
        top = np.array(items.top, np.intp)
        named = tracked(zip(names, orders, strict=True), "writing", len(names), "lists")
        return {name: write(np.r_[top, items.numbers[order]]) for name, order in named}

    def _output_doubts(self) -> Iterator[Doubt]:
        items, table = self.items, self.items.table
        if self.request.xlsx:  # Text that is written as text keeps its bytes, whatever they mean.
            yield from table.doubts()
        if self.request.xlsx or table.text:
            return
        advice, answer = "--xlsx, or -o FILE.xlsx", Answer("Write a workbook", "xlsx", True)
        hidden = [c for c in range(len(items.headings)) if c in table.hidden_columns]
        if titles := [items.title(column) for column in hidden if any(items.cells(column))]:
            sentence = f"In CSV, everybody can see what the workbook hides: {listing(titles)}."
            answers = answer, Answer("Write CSV, and show it", "accept", "column")
            yield Doubt("column", sentence, advice, items.top[-1:], answers)
        formulas = {
            number: value
            for number, values in enumerate(table.values, 1)
            for value in values
            if isinstance(value, str) and _FORMULA.match(value.strip()) and number_in(value) is None
        }
        for number, text in list(formulas.items())[:1]:
            sentence = f"In CSV, the text {shown(text)} in row {number:,} becomes a formula."
            answers = answer, Answer("Write CSV all the same", "accept", "formula")
            yield Doubt("formula", sentence, advice, formulas, answers)

    @functools.cached_property
    def _kinds(self) -> Array:
        """Entries whose rows are equal in every cell are of one kind."""
        kinds: dict[tuple[str, ...], int] = {}
        numbers = [kinds.setdefault(row, len(kinds)) for row in self.items.rows]
        return np.array(numbers, np.int32).take(self.design.item_of)

    def _count(self) -> mpz:
        may_swap = ~self.design.is_told_apart
        may_swap[list(self.design.given)] = False
        orders = self._family().count(self.design.given or None)
        return mpz(orders) // factorials(np.bincount(self._kinds[may_swap]))

    def _family(self, *more: Rule) -> Family:
        return Permutations(len(self.design.item_of)).where(*self.design.rules, *more)

    def _different(self, size: int, rng: np.random.Generator) -> Iterator[Array]:
        """Yield orders that make different tables, of which `size` are wanted.

        Each table is made by equally many orders, so a uniform order gives a uniform table.
        """
        family, seen = self._family(), set[bytes]()
        batch = min(size, max(1, _MAX_ENTRIES // len(self.design.item_of)))
        # Even if every table is wanted, this many uniform draws miss one with a chance of e^-25.
        for drawn in range(0, budget := int(size * (math.log(size) + 25)), batch):
            if size <= drawn < size + batch:  # Some tables came twice.
                with contextlib.suppress(Undecided):
                    if (total := int(self._count())) < size:
                        tables = plural(total, "different table")
                        raise Infeasible(f"--lists {size}: the rules allow only {tables}")
            for row in self._sample(family, batch, rng):
                if (table := self._kinds[row].tobytes() if size > 1 else b"") not in seen:
                    seen.add(table)
                    yield row
        raise Undecided(
            f"--lists {size}: only {plural(len(seen), 'different table')} came in {budget:,} "
            "draws; ask for fewer, or relax a rule"
        )

    def _counterbalanced(
        self, blocks: Labels, size: int, rng: np.random.Generator
    ) -> tuple[list[Array], int]:
        """Also return the number of lists that one square makes."""
        rows, drawn = list[tuple[Any, ...]](), {}
        while len(rows) < size:
            square = latin_square(len(blocks.names) - 1, rng)
            rows += map(tuple, blocks.names[1 + square[: size - len(rows)]])
        title, times = f"--counterbalance {self.request.counterbalance}", Counter(rows)
        for row in tracked(times, "drawing", len(times), "orders"):
            rule = titled(before(pairs=list(pairwise(row)), labels=blocks), title)
            drawn[row] = iter(self._sample(self._family(rule), times[row], rng))
        return [next(drawn[row]) for row in rows], len(square)

    def _sample(self, family: Family, size: int, rng: np.random.Generator) -> Array:
        given = self.design.given or None
        try:
            exact = self.request.exact or is_uniform(family, given)
            self._is_uniform &= exact
            return family.sample(size, given=given, rng=rng, exact=exact)
        except Infeasible as error:
            if isinstance(flaw := error.args[0], Flaw) and flaw.kind == BROKEN:
                raise Infeasible(
                    f"with the rows of --keep, {self._in_rows(flaw)}. To free a row from a rule, "
                    "empty its cell in that column"
                ) from None
            raise

    def _in_rows(self, flaw: Flaw) -> str:
        if flaw.kind != BROKEN:
            return flaw
        numbers = self.items.numbers[self.design.item_of[list(flaw.positions)]]
        rows = f"row{'s' * (len(numbers) != 1)} {listing(list(map(str, numbers)), 12)} of the file"
        return f"{flaw.facts[0]} is broken in {rows}: {flaw.facts[1]}"


def _generator(seed: str | None) -> np.random.Generator:
    if seed is None:
        return np.random.default_rng()
    if not seed.strip():
        raise InvalidInput("--seed is empty; give a text, or leave it out for a fresh order")
    text = unicodedata.normalize("NFC", seed).encode(errors="surrogatepass")
    return np.random.default_rng(int.from_bytes(hashlib.sha256(text).digest()))
