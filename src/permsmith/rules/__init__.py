"""Rules that combine. Give them to `Family.where` or to `permsmith.shuffle`.

A rule reads a member p as an order: place i holds the entry p[i], so `items[p]` is the shuffled
list. Rules never change, and can be compared and pickled. They share these arguments:

- `labels` has one label for each entry, and the rule sees `labels[p[i]]` at place i. With `shuffle`
  it may be the name of a column. If it is left out, each entry is its own label. An entry with a
  missing label (None, NaN or NA) is free of the rule.
- `only` lists the labels that the rule applies to. By default it applies to all.
- `cyclic=True` makes the first place follow the last.

An argument of the wrong form raises InvalidInput. So does naming a label that nothing has.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import InvalidInput, option, plural
from permsmith._core.flaws import Flaw, sentence
from permsmith._core.spelling import commonest
from permsmith._kernels import machines, sampling, sequences
from permsmith.engine import runs
from permsmith.engine.arrays import Array, Draw, State, empty_rows
from permsmith.engine.blocks import BlockTable, Shares
from permsmith.engine.constraints import FREE, Constraint, Entries, Scope, circle_in, numbered
from permsmith.engine.long_numbers import factorial, factorials
from permsmith.engine.methods import Method, Rejection, lazy, priced
from permsmith.families.arguments import bounded
from permsmith.families.labels import Labels, quoted_label
from permsmith.rules.rule import (
    AnyLabels,
    Bound,
    Flag,
    LabelRule,
    Only,
    Pairs,
    Rule,
    crossed,
    of_entries,
)

__all__ = [
    "at",
    "balanced",
    "before",
    "crossed",
    "even_transitions",
    "in_order",
    "max_run",
    "min_gap",
    "not_next",
    "satisfying",
    "together",
    "within",
]

_MAX_TRANSITION_LABELS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class max_run(LabelRule):
    """No more than k places in a row have the same label. With 1, equal labels never touch.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(max_run(1, list("aaabbc"))).count()
    120
    """

    k: int
    labels: AnyLabels = None
    _: KW_ONLY
    only: Only = None
    cyclic: bool = False

    _usage = "--max-run K COLUMN: at most K neighbouring rows have the same label"
    _scope, _treats_all_alike = Scope.NEIGHBOURS, True

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.MaxRun(labels, self.k, self.cyclic)

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        start = int(np.flatnonzero(seen[:place] != seen[place]).max(initial=-1)) + 1
        places = [each % bound.n for each in range(start, start + self.k + 1)]
        return places, f"{self.k + 1:,} in a row have the label {bound.quoted(seen[place])}"

    def _can_break(self, sizes: NDArray[np.intp]) -> NDArray[np.bool]:
        return sizes > self.k

    def _shortage(self, bound: Bound) -> str | None:
        n, k, label = bound.n, self.k, 1 + int(bound.sizes[1:].argmax())
        most = k * n // (k + 1) if self.cyclic else n - n // (k + 1)
        if bound.sizes[label] <= most:
            return None
        runs = "none adjacent" if k == 1 else f"at most {k:,} in a row"
        return f"{bound.share(label)}, and with {runs} at most {most:,} can be"

    def _count(self, bound: Bound) -> int | None:
        return None if self.cyclic else runs.count(bound.sizes, self.k)

    def _method(self, bound: Bound) -> Method[Draw]:
        table = runs.RunTable(bound.labels, self.k)
        return lazy(lambda: priced(table.row_steps, table.draw), table.steps)

    def _of_groups(self, sizes: Array) -> Self:
        return self._with(k=max(1, self.k // int(sizes.min())))


@dataclass(frozen=True, eq=False, repr=False)
class min_gap(LabelRule):
    """At least k places lie between two places with the same label.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(min_gap(2, list("aaabbc"), only=["b"])).count()
    288
    """

    k: int
    labels: AnyLabels = None
    _: KW_ONLY
    only: Only = None
    cyclic: bool = False

    _usage = "--min-gap K COLUMN: at least K rows lie between two with the same label"
    _scope, _treats_all_alike = Scope.NEIGHBOURS, True
    _least = 0

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.MinGap(labels, min(self.k, bound.n), self.cyclic)

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        first, *_, last = np.flatnonzero(seen[:place] == seen[place]).tolist() * 2
        places = [last, place] if place - last <= self.k else [place, first]
        between = plural((places[1] - places[0] - 1) % bound.n, "place")
        return places, f"two with the label {bound.quoted(seen[place])} have {between} between them"

    def _can_break(self, sizes: NDArray[np.intp]) -> NDArray[np.bool]:
        return (sizes > 1) & (self.k > 0)

    def _shortage(self, bound: Bound) -> str | None:
        label = 1 + int(bound.sizes[1:].argmax())
        size = int(bound.sizes[label])
        ties = int((bound.sizes[1:] == size).sum())
        needed = size * (self.k + 1) if self.cyclic else (size - 1) * (self.k + 1) + ties
        if needed <= bound.n:
            return None
        found = bound.share(label)
        if ties > 1 and not self.cyclic:
            found += f", and as many have each of {plural(ties - 1, 'other label')}"
        return f"{found}; with gaps of {self.k:,} they need {needed:,} places"

    def _of_groups(self, sizes: Array) -> Self:
        return self._with(k=-(-self.k // int(sizes.max())))


@dataclass(frozen=True, eq=False, repr=False)
class not_next(LabelRule):
    """For each pair (a, b) of labels, no b comes directly after an a.

    To keep two labels apart both ways, give (a, b) and (b, a).

    >>> from permsmith import Permutations
    >>> Permutations(6).where(not_next([("a", "b")], list("aaabbc"))).count()
    144
    """

    pairs: Pairs
    labels: AnyLabels = None
    _: KW_ONLY
    cyclic: bool = False

    _usage = "--not-next COLUMN A B: no row with label B comes directly after one with label A"
    _scope = Scope.NEIGHBOURS

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.NotNext(labels, *bound.lists(bound.firsts, bound.seconds), self.cyclic)

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        is_banned = (bound.firsts == seen[place - 1]) & (bound.seconds == seen[place])
        one, other = (place - 1, place) if place and is_banned.any() else (place, 0)
        words = f"{bound.quoted(seen[other])} comes directly after {bound.quoted(seen[one])}"
        return [one, other], words

    def _shortage(self, bound: Bound) -> str | None:
        sizes = bound.sizes
        sides = {"after": (bound.firsts, bound.seconds), "before": (bound.seconds, bound.firsts)}
        for side, (owners, banned) in sides.items():
            allowed = bound.n - np.bincount(owners, sizes[banned], len(sizes)).astype(int)
            label = int((sizes - allowed).argmax())
            if sizes[label] - (not self.cyclic) > allowed[label]:
                only = f"only {allowed[label]:,} may come directly {side} one"
                return f"{bound.share(label)}, and {only}"
        return None

    def _of_groups(self, sizes: Array) -> Self:
        return self


@dataclass(frozen=True, eq=False, repr=False)
class before(LabelRule):
    """For each pair (a, b) of labels, every a comes before every b.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(before([("b", "c")], list("aaabbc"))).count()
    240
    """

    pairs: Pairs
    labels: AnyLabels = None

    _usage = "--before COLUMN A B: every row with label A comes before every row with label B"
    _scope = Scope.SEQUENCE

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.Before(labels, *bound.lists(bound.seconds, bound.firsts))

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        needed = bound.firsts[bound.seconds == seen[place]]
        late = place + int(np.isin(seen[place:], needed).argmax())
        return [place, late], f"{bound.quoted(seen[place])} comes before {bound.quoted(seen[late])}"

    def _shortage(self, bound: Bound) -> str | None:
        circle = " before ".join(map(bound.quoted, circle_in(np.c_[bound.firsts, bound.seconds])))
        return f"the pairs form a circle: {circle}" if circle else None


@dataclass(frozen=True, eq=False, repr=False)
class together(LabelRule):
    """The entries of each label fill one stretch of places.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(together(list("aaabbc"))).count()
    72
    """

    labels: AnyLabels = None
    _: KW_ONLY
    only: Only = None

    _usage = "--together COLUMN: rows with the same label stay next to each other"
    _scope, _treats_all_alike = Scope.GROUPS, True

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.Together(labels)

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        label = seen[place - 1]
        later = place + int((seen[place:] == label).argmax())
        return [place - 1, place, later], f"another entry stands between two {bound.quoted(label)}"

    def _can_break(self, sizes: NDArray[np.intp]) -> NDArray[np.bool]:
        return np.asarray((sizes > 1) & (sizes < sizes.sum()))


@dataclass(frozen=True, eq=False, repr=False)
class in_order(LabelRule):
    """Among the entries of one label, `by` never falls. Left out, it is the entry's number.

    `by` has a key for each entry, or is the name of a column. An entry with no key is free.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(in_order(list("aaabbc"), by=[1, 2, 2, 2, 1, 1])).count()
    120
    """

    labels: AnyLabels
    _: KW_ONLY
    by: AnyLabels = None
    only: Only = None

    _usage = (
        "--in-order COLUMN: rows with the same label keep their order\n"
        "--in-order-by COLUMN KEY: rows with the same label are sorted by the column KEY"
    )
    _scope = Scope.SEQUENCE

    def _read(self, entries: Entries, title: str) -> Labels:
        """The machine sees pairs of a label and a key, numbered in their order."""
        groups = super()._read(entries, title)
        keys = of_entries(vars(self)["by"], entries, title)
        try:
            ranks = np.r_[0, keys.names[1:].argsort(kind="stable").argsort() + 1][keys.codes]
        except TypeError as error:
            raise InvalidInput(f"the keys of {title} cannot be compared: {error}") from None
        is_bound = (groups.codes != FREE) & (keys.codes != FREE)
        columns = (np.r_[FREE, codes * is_bound] for codes in (groups.codes, ranks))
        codes = numbered(columns, entries.n + 1)
        examples = np.unique(codes, return_index=True)[1][1:] - 1
        names = zip(*(part.names[part.codes[examples]] for part in (groups, keys)), strict=True)
        return Labels(codes[1:], np.fromiter([None, *names], object))

    def _bound(self, title: str, labels: Labels, pairs: Array | None = None) -> Bound | None:
        groups = [name[0] for name in labels.names[1:]]
        firsts = 1 + np.flatnonzero([a == b for a, b in itertools.pairwise(groups)])
        return super()._bound(title, labels, np.c_[firsts, firsts + 1]) if len(firsts) else None

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.Before(labels, *bound.lists(bound.seconds, bound.firsts))

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        late = place + int((seen[place:] == seen[place] - 1).argmax())
        (label, key), (_, lower) = bound.names[seen[[place, late]]]
        keys = f"{quoted_label(key)} comes before {quoted_label(lower)}"
        fault = "two are out of order" if self.by is None else keys
        return [place, late], f"among those with the label {quoted_label(label)}, {fault}"

    def _count(self, bound: Bound) -> int:
        groups = np.bincount(bound.components())
        return int(factorial(bound.n) * factorials(bound.sizes[1:]) // factorials(groups[1:]))

    def _method(self, bound: Bound) -> Method[Draw]:
        groups, in_turn = bound.components(), np.argsort(bound.labels).astype(np.int32)
        dealer = sequences.Dealer(groups, np.full(bound.n, OPEN, np.int32))

        def draw(rows: Array, state: State) -> None:
            sampling.shuffle_rows(rows, 0, state)
            rows[:] = groups[rows]
            dealer.deal(rows, np.tile(in_turn, (len(rows), 1)), state)
            rows[:] = bound.labels[rows]

        return priced(3 * bound.n, draw)


@dataclass(frozen=True, eq=False, repr=False)
class within(LabelRule):
    """Each place keeps its label, so entries trade places only inside their group.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(within(list("aaabbc"))).count()
    12
    """

    labels: AnyLabels

    _usage = "--within COLUMN: rows trade places only with rows of the same label"

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.OwnLabel(labels, bound.labels, True)

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        found, own = bound.quoted(seen[place]), bound.quoted(bound.labels[place])
        return [place], f"the label {found} stands in a place of the label {own}"

    def _annotate(self, bound: Bound) -> None:
        bound.zones = bound.labels


@dataclass(frozen=True, eq=False, repr=False)
class at(LabelRule):
    """The entries with the labels in `only` stand only at these places. -1 is the last place.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(at([0, 1, -1], list("aaabbc"), only=["b"])).count()
    144
    """

    places: Iterable[int]
    labels: AnyLabels
    _: KW_ONLY
    only: Only

    _usage = "--at FIRST..LAST COLUMN=VALUE: rows with this label stand only there"

    def _read(self, entries: Entries, title: str) -> Labels:
        """The machine sees one label for all of them."""
        if self.only is None:
            raise InvalidInput(f"{title} needs only, the labels that it applies to")
        for place in self.places:
            bounded(place, f"a place of {title}", -entries.n, entries.n - 1)
        codes, only = super()._read(entries, title).codes, tuple(self.only)
        name = only[0] if len(only) == 1 else only
        return Labels(codes.clip(max=1), np.fromiter([None, name], object))

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        room = np.append(self._is_allowed(bound), False)[::-1].cumsum()[::-1]
        return machines.At(labels, room.astype(np.int32))

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        return [place], f"the label {bound.quoted(1)} may not stand there"

    def _shortage(self, bound: Bound) -> str | None:
        room = int(self._is_allowed(bound).sum())
        lack = f"{bound.share(1)}, but they have only {plural(room, 'place')}"
        return lack if room < bound.sizes[1] else None

    def _annotate(self, bound: Bound) -> None:
        if (is_allowed := self._is_allowed(bound)).sum() == bound.sizes[1]:
            bound.zones = is_allowed.astype(np.int32)

    def _count(self, bound: Bound) -> int:
        ways = math.perm(int(self._is_allowed(bound).sum()), int(bound.sizes[1]))
        return int(ways * factorial(int(bound.sizes[FREE])))

    def _method(self, bound: Bound) -> Method[Draw]:
        places = np.flatnonzero(self._is_allowed(bound))

        def draw(rows: Array, state: State) -> None:
            sampling.shuffle_rows(turns := empty_rows(len(rows), len(places)), 0, state)
            rows[:] = FREE
            rows[:, places] = turns < bound.sizes[1]

        return priced(bound.n, draw)

    def _is_allowed(self, bound: Bound) -> NDArray[np.bool]:
        is_allowed = np.zeros(bound.n, bool)
        is_allowed[np.fromiter(self.places, np.int64)] = True
        return is_allowed


@dataclass(frozen=True, eq=False, repr=False)
class balanced(LabelRule):
    """Each block of `size` places mirrors the whole. The last block may be shorter.

    A block of b places holds c * b / n of a label with c entries, rounded down or up.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(balanced(4, list("aaabbc"))).count()
    432
    """

    size: int
    labels: AnyLabels = None

    _usage = "--balanced SIZE COLUMN: each block of SIZE rows has its share of each label"

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        shares = Shares(bound.sizes, self.size)
        return machines.Balanced(labels, self.size, shares.lows, shares.highs, shares.room)

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        shares, start = Shares(bound.sizes, self.size), place - place % self.size
        block, row = seen[start : start + self.size], int(start // self.size == shares.blocks)
        held = np.bincount(block, minlength=len(bound.sizes))
        label, allowed = _outside(held, shares.lows[row], shares.highs[row], seen[place])
        places = start + (np.flatnonzero(block == label) if held[label] else np.arange(len(block)))
        found = f"a block has {held[label]:,} with the label {bound.quoted(label)}"
        return places.tolist(), f"{found}, not {allowed}"

    def _can_break(self, sizes: NDArray[np.intp]) -> NDArray[np.bool]:
        return (sizes > 1) & (self.size < int(sizes.sum()))

    def _annotate(self, bound: Bound) -> None:
        bound.roles, (blocks, rest) = np.append(0, bound.sizes[1:]), divmod(bound.n, self.size)
        bound.block_size = 0 if rest or (bound.sizes % blocks).any() else self.size

    def _count(self, bound: Bound) -> int | None:
        return BlockTable(Shares(bound.sizes, self.size)).count()

    def _method(self, bound: Bound) -> Method[Draw]:
        return BlockTable(Shares(bound.sizes, self.size)).plan

    def _within(self, grain: int) -> Self | None:
        return self if grain and not grain % self.size else None


@dataclass(frozen=True, eq=False, repr=False)
class even_transitions(LabelRule):
    """Each label is followed by each label as often as chance would have it.

    The first place follows the last. If a has c entries and b has d, then a is followed by b
    c * d / n times, rounded down or up. With `repeats=False`, no label follows itself, and it is
    followed by each of the other k - 1 labels c / (k - 1) times, rounded. All labels must then be
    equally frequent. No label may be missing, and there may be 1,000 different ones.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(even_transitions(list("aabbcc"), repeats=False)).count()
    144
    """

    labels: AnyLabels
    _: KW_ONLY
    repeats: bool = True

    _usage = "--even-transitions COLUMN: each label is followed by each label equally often"

    def _read(self, entries: Entries, title: str) -> Labels:
        labels = super()._read(entries, title)
        sizes = np.bincount(labels.codes, minlength=1)
        if sizes[FREE]:
            lack = plural(int(sizes[FREE]), option("place", "row"))
            raise InvalidInput(f"{title} needs a label everywhere, but it is missing for {lack}")
        if len(sizes) > 1 + _MAX_TRANSITION_LABELS and sizes.max() > 1:
            raise InvalidInput(f"{title} takes at most {_MAX_TRANSITION_LABELS:,} different labels")
        if not self.repeats and len(set(sizes[1:])) > 1:
            counts = commonest(Counter(map(str, labels.as_list())))
            raise InvalidInput(
                f"{title} needs equally frequent labels if none may follow itself, not {counts}"
            )
        return labels

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.Transitions(labels, *self._tallies(bound))

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        lows, highs = self._tallies(bound)
        pairs = seen * len(lows) + np.roll(seen, -1)
        tallies = np.bincount(pairs, minlength=lows.size)
        pair, allowed = _outside(tallies, lows.ravel(), highs.ravel(), pairs[place - 1])
        one, other = divmod(pair, len(lows))
        places = np.flatnonzero(pairs == pair if tallies[pair] else seen == one)
        found = f"is followed by {bound.quoted(other)} {plural(int(tallies[pair]), 'time')}"
        return places.tolist(), f"{bound.quoted(one)} {found}, not {allowed}"

    def _can_break(self, sizes: NDArray[np.intp]) -> NDArray[np.bool]:
        return (sizes > 0) & (int(sizes.max()) > 1 or len(sizes) == 2)

    def _shortage(self, bound: Bound) -> str | None:
        is_alone = len(bound.sizes) == 2 and not self.repeats
        return f"{bound.share(1)}, so that label follows itself" if is_alone else None

    def _method(self, bound: Bound) -> Method[Draw]:
        tallies, sizes = self._tallies(bound), bound.sizes.astype(np.int32)

        def propose(most: int, effort: float, state: State) -> tuple[Array, float]:
            rows = empty_rows(min(most, int(effort // bound.n) + 1), bound.n)
            filled, steps = sequences.draw_tours(rows, *tallies, sizes, int(effort) + 1, state)
            return rows[:filled], steps

        return Rejection(propose, bound.n)

    def _tallies(self, bound: Bound) -> tuple[Array, Array]:
        """How often each label may be followed by each other one, at least and at most."""
        sizes = bound.sizes.astype(np.int64)
        products, whole = np.outer(sizes, sizes), bound.n
        if not self.repeats:
            np.fill_diagonal(products, 0)
            whole = max(1, whole - int(sizes[1]))
        return (products // whole).astype(np.int32), (-(-products // whole)).astype(np.int32)


@dataclass(frozen=True, eq=False, repr=False)
class satisfying(Rule):
    """A test of your own accepts the order.

    `test` is given a 2-D array with one whole order in each row, and returns True or False for
    each row. It must always give the same answer for the same order. Counting and ranking try every
    order that the other rules allow, up to about 10^7. Sampling tries orders until one passes.

    >>> from permsmith import Permutations
    >>> Permutations(5).where(satisfying(lambda rows: rows[:, 0] < rows[:, -1])).count()
    60
    """

    test: Callable[[NDArray[np.int64]], Any]

    def __post_init__(self) -> None:
        if not callable(self.test):
            raise InvalidInput(f"test must be a function, not {type(self.test).__name__}")

    def _bind(self, entries: Entries) -> Constraint:
        return _Test(self, entries)


class _Test(Constraint):
    def __init__(self, rule: satisfying, entries: Entries) -> None:
        super().__init__(entries.first_copies(entries.values), None)
        self.title, self._test, self._values = repr(rule), rule.test, entries.values

    def holds(self, rows: Array) -> NDArray[np.bool]:
        if not len(rows):
            return np.ones(0, bool)
        given = self._test(self._values[rows].astype(np.int64))
        answer = np.asanyarray(given, object if isinstance(given, list | tuple) else None)
        if answer.shape != (len(rows),) or not _are_truth_values(answer):
            raise InvalidInput(
                f"the test of {self.title} was given {plural(len(rows), 'row')}, and must return "
                f"True or False for each; it returned {answer.dtype.name} of shape {answer.shape}"
            )
        return np.array(answer, bool)

    def flaw(self, row: Array) -> Flaw | None:
        return None if self.holds(row[None])[0] else sentence(f"{self.title} is false for it")


def _are_truth_values(answer: NDArray[Any]) -> bool:
    if answer.dtype == bool:
        return not np.ma.is_masked(answer)
    return all(isinstance(each, Real | np.bool) and each in (0, 1) for each in answer.tolist())


def _outside(counts: NDArray[np.intp], lows: Array, highs: Array, suspect: int) -> tuple[int, str]:
    """Return which count is out of its bounds, the suspect if it is, and words for the bounds."""
    is_outside = (counts < lows) | (counts > highs)
    index = int(suspect if is_outside[suspect] else is_outside.argmax())
    return index, " or ".join(f"{count:,}" for count in sorted({lows[index], highs[index]}))


# The fronts offer every rule that is defined above, in this order.
FLAGS = {
    usage.split()[0]: Flag(usage.split()[0], rule, tuple(usage.split()[1:]), meaning)
    for rule in LabelRule.__subclasses__()
    for usage, meaning in (line.split(": ", 1) for line in rule._usage.splitlines())
}
