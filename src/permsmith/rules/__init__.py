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

import graphlib
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import InvalidInput, plural
from permsmith._core.flaws import Flaw, sentence
from permsmith._kernels import machines, sampling
from permsmith.engine import runs
from permsmith.engine.arrays import Array, Draw, State
from permsmith.engine.constraints import FREE, Constraint, Entries, Scope
from permsmith.engine.long_numbers import factorial, factorials
from permsmith.engine.methods import Method, lazy, priced
from permsmith.rules.rule import AnyLabels, Bound, Flag, LabelRule, Only, Pairs, Rule

__all__ = ["balanced", "before", "max_run", "min_gap", "not_next", "satisfying", "together"]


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

    _usage: ClassVar = {"--max-run K COLUMN": "at most K neighbouring rows have the same label"}
    _scope = Scope.NEIGHBOURS

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.MaxRun(labels, self.k, self.cyclic)

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        start = int(np.flatnonzero(seen[:place] != seen[place]).max(initial=-1)) + 1
        places = [each % bound.n for each in range(start, start + self.k + 1)]
        return places, f"{self.k + 1:,} in a row have the label {bound.quoted(seen[place])}"

    def _can_break(self, sizes: NDArray[np.intp]) -> NDArray[np.bool]:
        return sizes > self.k

    def _roles(self, bound: Bound) -> NDArray[np.integer]:
        return _all_alike(bound)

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

    _usage: ClassVar = {"--min-gap K COLUMN": "at least K rows lie between two with the same label"}
    _scope = Scope.NEIGHBOURS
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

    def _roles(self, bound: Bound) -> NDArray[np.integer]:
        return _all_alike(bound)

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

    _usage: ClassVar = {
        "--not-next COLUMN A B": "no row with label B comes directly after one with label A"
    }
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


@dataclass(frozen=True, eq=False, repr=False)
class before(LabelRule):
    """For each pair (a, b) of labels, every a comes before every b.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(before([("b", "c")], list("aaabbc"))).count()
    240
    """

    pairs: Pairs
    labels: AnyLabels = None

    _usage: ClassVar = {
        "--before COLUMN A B": "every row with label A comes before every row with label B"
    }
    _scope = Scope.SEQUENCE

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.Before(labels, *bound.lists(bound.seconds, bound.firsts))

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        needed = bound.firsts[bound.seconds == seen[place]]
        late = place + int(np.isin(seen[place:], needed).argmax())
        return [place, late], f"{bound.quoted(seen[place])} comes before {bound.quoted(seen[late])}"

    def _shortage(self, bound: Bound) -> str | None:
        sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
        for first, second in zip(bound.firsts.tolist(), bound.seconds.tolist(), strict=True):
            sorter.add(second, first)
        try:
            sorter.prepare()
        except graphlib.CycleError as error:
            return f"the pairs form a circle: {' before '.join(map(bound.quoted, error.args[1]))}"
        return None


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

    _usage: ClassVar = {"--together COLUMN": "rows with the same label stay next to each other"}
    _scope = Scope.GROUPS

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.Together(labels)

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        label = seen[place - 1]
        later = place + int((seen[place:] == label).argmax())
        return [place - 1, place, later], f"another entry stands between two {bound.quoted(label)}"

    def _can_break(self, sizes: NDArray[np.intp]) -> NDArray[np.bool]:
        return np.asarray((sizes > 1) & (sizes < sizes.sum()))

    def _roles(self, bound: Bound) -> NDArray[np.integer]:
        return _all_alike(bound)


@dataclass(frozen=True, eq=False, repr=False)
class balanced(LabelRule):
    """All blocks of `size` places hold the same labels equally often.

    >>> from permsmith import Permutations
    >>> Permutations(6).where(balanced(2, list("xyxyxy"))).count()
    288
    """

    size: int
    labels: AnyLabels = None

    _usage: ClassVar = {
        "--balanced SIZE COLUMN": "all blocks of SIZE rows hold the same labels equally often"
    }

    def _machine(self, bound: Bound, labels: Array) -> machines.Machine:
        return machines.Balanced(labels, min(self.size, bound.n), self._roles(bound))

    def _explain(self, bound: Bound, seen: Array, place: int) -> tuple[list[int], str]:
        start, label = place - place % self.size, seen[place]
        places = start + np.flatnonzero(seen[start : start + self.size] == label)
        found = f"with the label {bound.quoted(label)}" if label != FREE else "with no label"
        share = self._roles(bound)[label]
        return places.tolist(), f"a block has {len(places):,} {found}, not {share:,}"

    def _can_break(self, sizes: NDArray[np.intp]) -> NDArray[np.bool]:
        return (sizes > 0) & (self.size != int(sizes.sum()))

    def _roles(self, bound: Bound) -> Array:
        return (bound.sizes // max(1, bound.n // self.size)).astype(np.int32)

    def _shortage(self, bound: Bound) -> str | None:
        if bound.n % self.size:
            return f"{plural(bound.n, 'place')} cannot be cut into blocks of {self.size:,}"
        if not (uneven := np.flatnonzero(bound.sizes % (blocks := bound.n // self.size))).size:
            return None
        return f"{bound.share(uneven[-1])}, and {blocks:,} blocks cannot share those equally"

    def _count(self, bound: Bound) -> int:
        one_block = factorial(self.size) // factorials(self._roles(bound))
        return int(one_block ** (bound.n // self.size) * factorials(bound.sizes))

    def _method(self, bound: Bound) -> Method[Draw]:
        block = np.repeat(np.arange(len(bound.sizes)), self._roles(bound))
        sizes = np.full(bound.n // self.size, self.size, np.int32)

        def draw(rows: Array, state: State) -> None:
            sampling.shuffle_blocks(rows, sizes, state)
            rows[:] = block[rows % self.size]

        return priced(2 * bound.n, draw)

    def _within(self, grain: int) -> Self | None:
        return self if grain and not grain % self.size else None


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


def _all_alike(bound: Bound) -> NDArray[np.integer]:
    return np.minimum(np.arange(len(bound.sizes)), 1)


# The fronts offer every rule that is defined above, in this order.
FLAGS = {
    usage.split()[0]: Flag(usage.split()[0], rule, tuple(usage.split()[1:]), meaning)
    for rule in LabelRule.__subclasses__()
    for usage, meaning in rule._usage.items()
}
