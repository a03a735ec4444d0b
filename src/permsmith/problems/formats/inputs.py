"""The inputs that a format describes, as the judge asks for them."""

import contextlib
import functools
import itertools
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from permsmith._core.errors import InvalidInput, Undecided
from permsmith.problems.formats import Misfit, printed
from permsmith.problems.formats.blocks import Record
from permsmith.problems.formats.item import Batch, Listing, Tokens, nested
from permsmith.problems.formats.parser import parse
from permsmith.problems.formats.shapes import Recipe
from permsmith.problems.formats.values import Integer
from permsmith.problems.protocol import MANY_CASES, MIXED, SEVERAL_CASES, Case, Edit, Inputs

_MAX_ATTEMPTS = 300  # At any size, when none near the one that was asked for has an input.
_LISTED_SIZES = 10  # These are listed before a format is said to have no input.
_MAX_WIDTH = 2000  # Small values that are listed of one range.
_READABLE = 2000  # Bytes.


class FormatInputs(Inputs):
    """The size of an input is the largest value that one of its sizes has."""

    usual_shapes, is_listable = (MIXED,), True

    def __init__(
        self, text: str, sums: Mapping[str, int], least: int | None = None, most: int | None = None
    ) -> None:
        """`least` and `most` narrow the sizes that are tried."""
        self._block, self._sums = parse(text, sums)
        self._shares = {bound.key: bound.most for bound in self._sums}
        items = list(self._block.walk())
        integers = [item for item in items if isinstance(item, Integer)]
        self._sizes = {item: self._highest(item) for item in integers if item.is_size}
        has_derived = any(item.bounds.low is item.bounds.high for item in self._sizes)
        names = {item.name for item in self._sizes if not (item.is_hidden and has_derived)}
        self.size_name = "size" if len(names) > 1 else "".join(names)
        self._smallest = max([1, *(item.bounds.low.lowest for item in self._sizes)])
        largest = max([self._smallest, *self._sizes.values()])
        super().__init__(range(max(self._smallest, least or 1), min(largest, most or largest) + 1))
        if not self.sizes:
            raise InvalidInput(
                f"the format has sizes from {self._smallest:,} to {largest:,}, "
                "and --min-n and --max-n allow none of them"
            )
        shapes = ["random", *(shape for item in items for shape in item.shapes), MIXED]
        if not any(item.counts_cases for item in integers):
            shapes = [shape for shape in shapes if shape not in (SEVERAL_CASES, MANY_CASES)]
        self.shapes = {shape: functools.partial(self._drawn, shape) for shape in shapes}
        self._may_have_gaps = any(
            n.lowest <= 0 for i in items if not i.has_own_lines for n in i.lengths
        )
        self._caveats: dict[str, None] = {}
        self._require_small_inputs()
        self._known_input: Case | None = None  # It serves when chance finds no other.
        self._known_input = self.generate("random", self.sizes[0], 0)

    def every(self, n: int) -> Iterator[Case]:
        listing = self._listing(n, self._caveats)
        for listing.takes_extremes in (False, True):
            for case in self._listed(listing):
                self.caveat = "; ".join(self._caveats)
                yield case
            if not listing.has_wide_range:
                return

    def small_values(self) -> Iterator[Case]:
        """List the smallest sizes again and again, each time with twice as many values."""
        with contextlib.suppress(Undecided):
            for n in self.sizes[:3]:
                listing = self._listing(n, {})
                listing.has_wide_range = True
                while listing.has_wide_range and listing.width < _MAX_WIDTH:
                    listing.width, listing.has_wide_range = 2 * listing.width, False
                    yield from self._listed(listing)

    def read(self, text: bytes) -> Case:
        tokens = Tokens(text)
        try:
            record = self._block.read(tokens)
            if tokens.left:
                raise Misfit(f"the format ends after value {tokens.place:,}, but more follows")
            return self._case(record, text)
        except Misfit as error:
            raise InvalidInput(str(error)) from None

    def _edits(self, text: bytes, n: int, record: Callable[[], Record]) -> Iterator[Edit]:
        def if_simpler(edited: Record) -> Case:
            """Simpler is shorter, or as long and earlier in the alphabet. So shrinking must end."""
            new = self._case(edited)
            if (len(new.text), new.text) >= (len(text), text):
                raise Misfit("it is no simpler")
            return new

        yield from nested("items", self._block.edits(record(), {}), if_simpler)
        if len(text) <= _READABLE:
            gaps = Edit(("gaps",), 1, lambda *_: self._with_smaller_gaps(record(), n))
            yield from nested("numbers", [gaps], if_simpler)

    def _require_small_inputs(self) -> None:
        """Count the values of some inputs. The longest need not have the largest sizes."""
        rng, (first, last) = np.random.default_rng(0), (self.sizes[0], self.sizes[-1])
        recipes = [(shape, n, True) for shape in ("random", MANY_CASES) for n in (first, last)]
        recipes += [("random", max(last >> k, first), False) for k in range(last.bit_length())] * 2
        for shape, size, is_largest in recipes:
            recipe = Recipe(rng, shape, size, "", is_largest, is_dry=True)
            self._block.draw(Batch(1, self._shares), recipe)

    def _highest(self, size: Integer) -> int:
        low, high = size.bounds.low.lowest, size.bounds.high.highest
        for bound in size.sums:
            high = int(bound.room(size.name, bound.lowest | self._shares, low, high))
        return high

    def _listing(self, n: int, caveats: dict[str, None]) -> Listing:
        return Listing(n, len(self._sizes) == 1 and {*self._sizes} <= {*self._block.items}, caveats)

    def _listed(self, listing: Listing) -> Iterator[Case]:
        seen = set()  # Hidden values can spell one text in very many ways, and that is no progress.
        for record in self._block.every({}, listing):
            with contextlib.suppress(Misfit):
                if (case := self._case(record)).n == listing.size and case.text not in seen:
                    seen.add(case.text)
                    yield case
                    listing.renew()

    def _drawn(self, shape: str, n: int, seed: int, is_largest: bool) -> Case:
        """Some sizes have no input, such as odd ones for pairings. The nearest below serves then.

        A shape may have none either, as when it gives l=1..n r=l+1..n the highest l.
        """
        rng = np.random.Generator(np.random.SFC64([n, seed, zlib.crc32(shape.encode())]))
        first, causes = self.sizes[0], list[str]()

        def attempt(shape: str, size: int, is_largest: bool) -> Case | None:
            recipe, batch = Recipe(rng, shape, size, "", is_largest), Batch(1, self._shares)
            leaders = [item.name for item, highest in self._sizes.items() if highest >= size]
            recipe.leader = recipe.pick(leaders or [""])
            whole = self._block.draw(batch, recipe)[0]
            batch.reject(batch.sizes > self.sizes[-1], "a size is above --max-n")
            causes.append(batch.cause)
            if not batch.fits[0]:
                return None
            size = max(int(batch.sizes[0]), self._smallest)
            # A drawn input is only text, until it has to be edited.
            record = functools.cache(lambda: self._block.read(Tokens(whole, is_ours=True)))
            return self._made(printed(whole, self._may_have_gaps), size, record)

        def near(size: int) -> Case | None:
            sizes = (size, max(first, size - 1))
            tries = itertools.product((shape, "random"), sizes)
            return next(filter(None, (attempt(*pair, is_largest) for pair in tries)), None)

        if found := near(n):
            return found
        low, high = first, n
        while low < high:
            case = near(middle := (low + high) // 2)
            found, low, high = (case, middle + 1, high) if case else (found, low, middle)
        for number in range(0 if found else _MAX_ATTEMPTS):
            size = min(first + int(2 ** (number / 5)), self.sizes[-1])
            if found := attempt(MIXED, size, is_largest=False):
                break
        with contextlib.suppress(Undecided):
            listed = (case for n in self.sizes[:_LISTED_SIZES] for case in self.every(n))
            found = found or self._known_input or next(listed, None)
        if not found:
            raise InvalidInput(f"no input seems to fit the format: {causes[0]}")
        return found

    def _made(self, text: bytes, n: int, record: Callable[[], Record]) -> Case:
        return Case(text, n, functools.partial(self._edits, text, n, record))

    def _case(self, record: Record, text: bytes | None = None) -> Case:
        """Raise `Misfit` if a sum is above its bound."""
        totals: Counter[str] = Counter()
        known, size = {}, self._smallest
        for item, value in record.sizes():
            known[item.name], size = value, max(size, value)
            for bound in item.sums:
                if bound.ends_with(item.name):
                    totals[bound.key] += int(bound.expression.value(known))
        for key, most in self._shares.items():
            if totals[key] > most:
                raise Misfit(f"the {key} is {totals[key]:,}, which is above {most:,}")
        return self._made(text or printed(record.text, self._may_have_gaps), size, lambda: record)

    def _with_smaller_gaps(self, record: Record, n: int) -> Iterator[Record]:
        """Lower large numbers all over the input at once, so that equal ones stay equal."""
        parts = re.split(rb"(\b[1-9][0-9]{0,18}\b)", record.text)
        numbers = list(map(int, parts[1::2]))
        steps = sorted({n, *(number for number in numbers if number > n)})
        for below, step in itertools.pairwise(steps):
            gap = step - below - 1
            for halvings in range(gap.bit_length()):
                fall = gap >> halvings
                parts[1::2] = [b"%d" % (number - fall * (number >= step)) for number in numbers]
                with contextlib.suppress(Misfit):
                    yield self._block.read(Tokens(b"".join(parts), is_ours=True))
