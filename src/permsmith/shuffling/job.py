"""The whole job of `permsmith shuffle`: a table in, and orders and files out."""

import functools
import hashlib
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from gmpy2 import mpz

from permsmith._core.doubts import Answer, Doubt, settle
from permsmith._core.errors import Infeasible, InvalidInput, Undecided, plural
from permsmith._core.extras import require_extra
from permsmith._core.flaws import Flaw
from permsmith._core.progress import progress, tracked
from permsmith._core.spelling import listing, shown
from permsmith.engine.arrays import Array
from permsmith.engine.long_numbers import factorials
from permsmith.families.family import Family, is_uniform
from permsmith.families.permutations import Permutations
from permsmith.families.violation import flaw_of
from permsmith.rules import before, together
from permsmith.rules.rule import BROKEN, Rule, titled
from permsmith.shuffling import latin_square
from permsmith.shuffling.design import Design, Request
from permsmith.shuffling.items import Items, number_in
from permsmith.tables import MIB
from permsmith.tables.workbooks import as_xlsx

MAX_LISTS, MAX_OUTPUT = 100_000, 256 * MIB
_MAX_ENTRIES = 1 << 24  # In one batch of orders.
_FORMULA = re.compile(r"=.|[-+@].*\w", re.DOTALL)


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
        self._rules, self._given = design.rules, design.given or None
        self._title = f"--counterbalance {request.counterbalance}"
        if design.blocks is not None:
            self._rules = [*design.rules, titled(together(labels=design.blocks), self._title)]

    @functools.cached_property
    def doubts(self) -> list[Doubt]:
        """All doubts about drawing and writing the lists, with those that were accepted."""
        return [*self.design.doubts, *self._output_doubts()]

    def check(self) -> list[str]:
        """Return the first place at which the file's own order breaks each rule."""
        settle(self.design.doubts, self.request.accept)
        n, faults = len(self.design.item_of), []
        for rule in self._rules:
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
        if self.design.blocks is None:
            orders, uniform = self._different(size, rng)
            what = "The order is" if size == 1 else f"The {size:,} orders are different, and"
            summary = [f"{what} {_fairness(uniform)}"]
        else:
            orders, uniform, period = self._counterbalanced(size, rng)
            complete = f"complete with --lists {-size % period + size}, or any multiple of {period}"
            summary = [
                f"The order of the blocks is counterbalanced over {plural(size, 'list')}. The "
                f"balance {'would be' if size % period else 'is'} {complete}.",
                f"Given the order of its blocks, each list is {_fairness(uniform)}",
            ]
        return Lists([self.design.item_of[order] for order in orders], uniform, summary)

    def names(self) -> list[str]:
        """Return the name of each list's file. Refuse lists that could not be written."""
        lists, path, text = (
            self.request.lists,
            PurePath(self.items.table.source),
            self.items.table.text,
        )
        is_own = text and path.suffix and (self.items.is_playlist or lists is None)
        suffix = ".xlsx" if self.request.xlsx else path.suffix if is_own else ".csv"
        if self.request.xlsx:
            require_extra("roster", "writing a workbook", "openpyxl")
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
        items, names = self.items, self.names()
        table = items.table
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
        orders = Permutations(len(may_swap)).where(*self._rules).count(self._given)
        return mpz(orders) // factorials(np.bincount(self._kinds[may_swap]))

    def _different(self, size: int, rng: np.random.Generator) -> tuple[list[Array], bool]:
        """Draw orders until `size` different tables have come. Say if the draws were uniform.

        Each table is made by equally many orders, so a uniform order gives a uniform table.
        """
        family = Permutations(len(self.design.item_of)).where(*self._rules)
        found: dict[bytes, Array] = {}
        drawn, batch = 0, min(size, max(1, _MAX_ENTRIES // len(self.design.item_of)))
        # Even if every table is wanted, this many uniform draws miss one with a chance of e^-25.
        budget = size * (math.log(size) + 25)
        with progress("drawing", size, "lists") as advance:
            while len(found) < size:
                if size <= drawn < size + batch:  # Some tables came twice.
                    self._refuse_too_many(size)
                if drawn > budget:
                    raise Undecided(
                        f"--lists {size}: only {plural(len(found), 'different table')} came in "
                        f"{drawn:,} draws; ask for fewer, or relax a rule"
                    )
                rows, uniform = self._sample(family, batch, rng)
                earlier, drawn = len(found), drawn + batch
                for row in rows:
                    found.setdefault(self._kinds[row].tobytes() if size > 1 else b"", row)
                advance(min(size, len(found)) - earlier)
        return list(found.values())[:size], uniform

    def _counterbalanced(
        self, size: int, rng: np.random.Generator
    ) -> tuple[list[Array], bool, int]:
        """Also return the number of lists that one square makes."""
        blocks = self.design.blocks
        assert blocks is not None
        lists_with, squares = defaultdict(list), list[list[int]]()
        while len(squares) < size:
            square = latin_square(len(blocks.names) - 1, rng) + 1
            squares += square[:size].tolist()
        for number, codes in enumerate(squares[:size]):
            lists_with[tuple(codes)].append(number)
        orders, uniform = dict[int, Array](), True
        for row, numbers in tracked(lists_with.items(), "drawing", len(lists_with), "orders"):
            pairs = list(pairwise(blocks.names[list(row)]))
            rules: list[Rule] = [
                *self._rules,
                titled(before(pairs=pairs, labels=blocks), self._title),
            ]
            family = Permutations(len(blocks.codes)).where(*rules)
            rows, were_uniform = self._sample(family, len(numbers), rng)
            orders.update(zip(numbers, rows, strict=True))
            uniform &= were_uniform
        return [orders[number] for number in range(size)], uniform, len(square)

    def _sample(self, family: Family, size: int, rng: np.random.Generator) -> tuple[Array, bool]:
        try:
            uniform = self.request.exact or is_uniform(family, self._given)
            return family.sample(size, given=self._given, rng=rng, exact=uniform), uniform
        except Infeasible as error:
            if isinstance(flaw := error.args[0], Flaw) and flaw.kind == BROKEN:
                raise Infeasible(
                    f"with the rows of --keep, {self._in_rows(flaw)}. To free a row from a rule, "
                    "empty its cell in that column"
                ) from None
            raise

    def _refuse_too_many(self, size: int) -> None:
        try:
            total = self._count()
        except Undecided:
            return
        if total < size:
            raise Infeasible(
                f"--lists {size}: the rules allow only {plural(int(total), 'different table')}"
            )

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


def _fairness(uniform: bool) -> str:
    if uniform:
        return "uniform: every valid order was equally likely."
    return "not proved uniform: every rule is obeyed, but some orders may be more likely."
