"""What `permsmith shuffle` does: draw, count or check."""

import hashlib
import math
import unicodedata
from argparse import Namespace
from collections.abc import Iterator

import numpy as np
from gmpy2 import mpz

from permsmith import Permutations
from permsmith._core.errors import Infeasible, InvalidInput, Undecided, plural
from permsmith._core.flaws import Flaw
from permsmith._core.progress import progress
from permsmith._core.spelling import listing
from permsmith.cli import DONE, NO
from permsmith.cli.shuffle.conditions import Conditions, conditions_on
from permsmith.cli.shuffle.items import Items, read_items
from permsmith.cli.shuffle.output import Output
from permsmith.cli.summary import conversation, say
from permsmith.engine.arrays import Array
from permsmith.engine.long_numbers import factorials
from permsmith.families.violation import flaw_of
from permsmith.rules.constraint import BROKEN
from permsmith.rules.narrowed import is_uniform

_MOST_ENTRIES = 1 << 24  # In one batch of orders.


@conversation()
def run(options: Namespace) -> int:
    """Read the table, and do the job that the flags ask for."""
    if options.output is not None and (options.count or options.check):
        raise InvalidInput("--count and --check write no file; leave out -o")
    warnings: list[str] = []
    try:
        items, notes, warnings = read_items(options)
        conditions = conditions_on(items, options)
        say(*notes, *conditions.notes)
        warnings += conditions.warnings
        orders = _Orders(items, conditions)
        if options.check:
            faults = list(orders.faults())
            say("Not valid:" if faults else "Valid: the order obeys every rule.", *faults)
            return NO if faults else DONE
        if options.count:
            print(orders.count())
            return DONE
        output = Output(items, options)
        drawn, uniform = orders.different(options.lists or 1, _rng(options.seed), options.exact)
        say(_label(len(drawn), uniform), *output.write(drawn))
        warnings += output.warnings()
        return DONE
    finally:
        say(*(f"Warning: {warning}" for warning in warnings))


class _Orders:
    """The orders of the items that obey the rules. Rows that are equal in every cell are a kind."""

    def __init__(self, items: Items, conditions: Conditions) -> None:
        self._items, self._rules, self._given = items, conditions.rules, conditions.given
        self._family = Permutations(len(items.rows)).where(*self._rules)
        kinds: dict[tuple[str, ...], int] = {}
        numbers = [kinds.setdefault(tuple(row.cells), len(kinds)) for row in items.rows]
        self._kinds = np.array(numbers, np.int32)

    def faults(self) -> Iterator[str]:
        """Yield the first place at which the file's own order breaks each rule."""
        n = len(self._kinds)
        for rule in self._rules:
            if violation := Permutations(n).where(rule).violation(np.arange(n)):
                flaw = flaw_of(violation)
                yield f"  {self._in_rows(flaw) if flaw.kind == BROKEN else flaw}."

    def count(self) -> mpz:
        """Return the number of different tables."""
        repeats = factorials(np.bincount(np.delete(self._kinds, list(self._given))))
        return mpz(self._family.count(self._given or None)) // repeats

    def different(
        self, size: int, rng: np.random.Generator, exact: bool
    ) -> tuple[list[Array], bool]:
        """Draw orders until `size` different tables have come. Say if every draw was uniform.

        Each table is made by equally many orders, so a uniform order gives a uniform table.
        """
        found: dict[bytes, Array] = {}
        uniform, drawn = True, 0
        batch = min(size, max(1, _MOST_ENTRIES // len(self._kinds)))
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
                rows, were_uniform = self._sample(batch, rng, exact)
                before, uniform, drawn = len(found), uniform and were_uniform, drawn + batch
                for row in rows:
                    found.setdefault(self._kinds[row].tobytes(), row)
                advance(min(size, len(found)) - before)
        return list(found.values())[:size], uniform

    def _sample(self, size: int, rng: np.random.Generator, exact: bool) -> tuple[Array, bool]:
        try:
            given = self._given or None
            rows = self._family.sample(size, given=given, rng=rng, exact=exact)
            return rows, exact or is_uniform(self._family, given)
        except Infeasible as error:
            if isinstance(flaw := error.args[0], Flaw) and flaw.kind == BROKEN:
                raise Infeasible(f"with the rows of --keep, {self._in_rows(flaw)}") from None
            raise

    def _refuse_too_many(self, size: int) -> None:
        try:
            total = self.count()
        except Undecided:
            return
        if total < size:
            raise Infeasible(
                f"--lists {size}: the rules allow only {plural(int(total), 'different table')}"
            )

    def _in_rows(self, flaw: Flaw) -> str:
        numbers = [str(self._items.rows[place].number) for place in flaw.positions]
        rows = f"row{'s' * (len(numbers) != 1)} {listing(numbers, 12)} of the file"
        return f"{flaw.facts[0]} is broken in {rows}: {flaw.facts[1]}"


def _rng(seed: str | None) -> np.random.Generator:
    if seed is None:
        return np.random.default_rng()
    if not seed.strip():
        raise InvalidInput("--seed is empty; give a text, or leave it out for a fresh order")
    text = unicodedata.normalize("NFC", seed).encode(errors="surrogatepass")
    return np.random.default_rng(int.from_bytes(hashlib.sha256(text).digest()))


def _label(size: int, uniform: bool) -> str:
    what = "The order is" if size == 1 else f"The {size:,} orders are different, and"
    if uniform:
        return f"{what} uniform: every valid order was equally likely."
    return f"{what} not proved uniform: every rule is obeyed, but some orders may be more likely."
