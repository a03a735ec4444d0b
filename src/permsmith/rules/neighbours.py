"""The rules about entries that stand near each other."""

from collections.abc import Hashable

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._core.errors import plural
from permsmith._kernels import machines
from permsmith.engine.arrays import Array
from permsmith.rules import runs
from permsmith.rules.constraint import Direct, Entries, LabelConstraint
from permsmith.rules.labels import Column

Names = tuple[Hashable, ...]


class MaxRun(LabelConstraint):
    treats_labels_alike = True

    def __init__(
        self,
        entries: Entries,
        title: str,
        k: int,
        labels: Names | Column | None,
        only: Names | None,
        cyclic: bool,
    ) -> None:
        super().__init__(entries, title, labels)
        self._k, self._cyclic = min(k, entries.n), cyclic
        self.apply_to_repeated(only, self._k)

    def machine(self, labels: Array) -> machines.Machine:
        return machines.MaxRun(labels, self._k, self._cyclic)

    def explain(self, seen: Array, place: int) -> tuple[list[int], str]:
        others = np.flatnonzero(seen[:place] != seen[place])
        start = int(others.max(initial=-1)) + 1
        places = [each % len(seen) for each in range(start, start + self._k + 1)]
        return places, f"{self._k + 1:,} in a row have the label {self.name(seen[place])}"

    def shortage(self) -> str | None:
        n, k, label = self.entries.n, self._k, 1 + int(self.sizes[1:].argmax())
        most = k * n // (k + 1) if self._cyclic else n - n // (k + 1)
        if self.sizes[label] <= most:
            return None
        runs = "none adjacent" if k == 1 else f"at most {k:,} in a row"
        found = f"{self.sizes[label]:,} of {n:,} are {self.name(label)}"
        return f"{found}, and with {runs} at most {most:,} can be"

    def count(self, pins: Array) -> int | None:
        return None if self._cyclic or (pins != OPEN).any() else runs.count(self.sizes, self._k)

    def direct(self, pins: Array) -> Direct:
        table = runs.RunTable(self.labels, self._k)
        return Direct(table.draw, table.row_steps, table.steps, self.labels, not self._cyclic)


class MinGap(LabelConstraint):
    treats_labels_alike = True

    def __init__(
        self,
        entries: Entries,
        title: str,
        k: int,
        labels: Names | Column | None,
        only: Names | None,
        cyclic: bool,
    ) -> None:
        super().__init__(entries, title, labels)
        self._k, self._cyclic = k, cyclic
        self.apply_to_repeated(only, 1 if k else entries.n)

    def machine(self, labels: Array) -> machines.Machine:
        return machines.MinGap(labels, min(self._k, len(labels)), self._cyclic)

    def explain(self, seen: Array, place: int) -> tuple[list[int], str]:
        first, *_, last = np.flatnonzero(seen[:place] == seen[place]).tolist() * 2
        places = [last, place] if place - last <= self._k else [place, first]
        between = plural((places[1] - places[0] - 1) % len(seen), "place")
        return places, f"two with the label {self.name(seen[place])} have {between} between them"

    def shortage(self) -> str | None:
        n, label = self.entries.n, 1 + int(self.sizes[1:].argmax())
        size = int(self.sizes[label])
        ties = int((self.sizes[1:] == size).sum())
        needed = size * (self._k + 1) if self._cyclic else (size - 1) * (self._k + 1) + ties
        if needed <= n:
            return None
        found = f"{size:,} of {n:,} are {self.name(label)}"
        if ties > 1 and not self._cyclic:
            found += f", and as many have each of {plural(ties - 1, 'other label')}"
        return f"{found}; with gaps of {self._k:,} they need {needed:,} places"


class PairConstraint(LabelConstraint):
    """The pairs are `firsts[i]` and `seconds[i]`, sorted. Labels in no pair are free."""

    def __init__(
        self, entries: Entries, title: str, pairs: tuple[Names, ...], labels: Names | Column | None
    ) -> None:
        super().__init__(entries, title, labels)
        named = self.all_labels.find((name for pair in pairs for name in pair), title)
        numbers = self.apply_only(np.isin(np.arange(len(self.sizes)), named))
        self.firsts, self.seconds = np.unique(numbers[named].reshape(-1, 2), axis=0).T

    def lists(self, owners: Array, members: Array) -> tuple[Array, Array]:
        """Return where each label's members start, and all the members, label by label."""
        order = np.argsort(owners, kind="stable")
        starts = np.searchsorted(owners[order], np.arange(len(self.sizes) + 1))
        return starts.astype(np.int32), members[order]


class NotNext(PairConstraint):
    def __init__(
        self,
        entries: Entries,
        title: str,
        pairs: tuple[Names, ...],
        labels: Names | Column | None,
        cyclic: bool,
    ) -> None:
        super().__init__(entries, title, pairs, labels)
        self._banned, self._cyclic = self.lists(self.firsts, self.seconds), cyclic

    def machine(self, labels: Array) -> machines.Machine:
        return machines.NotNext(labels, *self._banned, self._cyclic)

    def explain(self, seen: Array, place: int) -> tuple[list[int], str]:
        is_banned = (self.firsts == seen[place - 1]) & (self.seconds == seen[place])
        one, other = (place - 1, place) if place and is_banned.any() else (place, 0)
        words = f"{self.name(seen[other])} comes directly after {self.name(seen[one])}"
        return [one, other], words

    def shortage(self) -> str | None:
        n, sides = self.entries.n, {"after": (self.firsts, self.seconds)}
        sides["before"] = self.seconds, self.firsts
        for side, (owners, banned) in sides.items():
            allowed = n - np.bincount(owners, self.sizes[banned], len(self.sizes)).astype(int)
            label = int((self.sizes - allowed).argmax())
            if self.sizes[label] - (not self._cyclic) > allowed[label]:
                found = f"{self.sizes[label]:,} of {n:,} are {self.name(label)}"
                return f"{found}, and only {allowed[label]:,} may come directly {side} one"
        return None
