"""Arrangements in which each position takes a value of its own class, or of any other.

Values are numbered from 0 and may have several copies. A class's load is its open positions plus
its free values. Where classes must differ, a completion exists exactly if no load exceeds the
number of open positions (Hall's theorem). A class at that bound is tight: each position outside
it must take one of its values. The loads sum to twice the bound, so at most two are tight.
"""

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Ints, Words
    from permsmith._kernels.listing import Lister
    from permsmith._kernels.ranking import Ranker


class Arrangement(Lister):
    """`values`, with -1 where open, which can be completed. It is changed in place.

    `free` counts each value's unused copies, and `load` is each class's. It cannot step back.
    """

    def __init__(
        self, values: Ints, labels: Ints, class_of: Ints, free: Ints, load: Ints, alike: bool
    ) -> None:
        Lister.__init__(self, values, len(class_of))
        self.labels, self.class_of, self.alike, self.open_count = labels, class_of, alike, 0
        self.free, self.load, self.following = free, load, np.empty(len(free), np.int32)
        self.tight: Ints = np.zeros(len(values) + 2, np.int32)
        self.lowest, self.cursor, self.highest = np.zeros((3, len(load)), np.int32)
        with cython.nogil:
            for index in range(len(class_of) - 1, -1, -1):
                self.open_count += free[index]
                self.following[index] = self.lowest[class_of[index]]
                self.lowest[class_of[index]] = index
            for index in range(len(self.load)):
                self.cursor[index], self.highest[index] = self.lowest[index], -1
                if not self.alike:
                    self.tight[self.load[index]] ^= index + 1

    def keep_beginning(self, wanted: Ints) -> None:
        """With all open, take the wanted values for as long as a completion remains."""
        with cython.nogil:
            for position in range(len(wanted)):
                if not self._may_take(position, wanted[position], self._class_due(position)):
                    break
                self._change(position, wanted[position], -1)

    def fill(self) -> None:
        """Give the open positions their smallest values."""
        with cython.nogil:
            self._fill(0)

    def _step(self, back: cython.bint) -> cython.int:
        """Open positions from the right until one could take a higher value, and fill in again."""
        best: cython.int = -1  # The highest free value,
        runner_up: cython.int = -1  # and the highest of another class.
        for position in range(len(self.values) - 1, -1, -1):
            value: cython.int = self.values[position]
            label: cython.int = self.class_of[value]
            self._change(position, value, 1)
            self.highest[label] = max(self.highest[label], value)
            if best >= 0 and self.class_of[best] != label:
                runner_up = max(runner_up, min(best, value))
            best = max(best, value)
            due: cython.int = self._class_due(position)
            reach: cython.int = best if self.class_of[best] != self.labels[position] else runner_up
            if (self.highest[due] if due >= 0 else reach) > value:
                for later in range(position, len(self.values)):
                    label = self.class_of[self.values[later]]
                    self.cursor[label], self.highest[label] = self.lowest[label], -1
                    self.values[later] = -1
                value += 1
                while not self._may_take(position, value, due):
                    value += 1
                self._change(position, value, -1)
                self._fill(position + 1)
                return True
        return False

    def _add_load(self, label: cython.int, change: cython.int) -> None:
        if not self.alike:
            self.tight[self.load[label]] ^= label + 1
            self.load[label] += change
            self.tight[self.load[label]] ^= label + 1

    def _change(self, position: cython.int, value: cython.int, freed: cython.int) -> None:
        """Put a value at a position if `freed` is -1, or take it away if that is 1."""
        self.values[position] = value
        self.free[value] += freed
        self.open_count += freed
        self._add_load(self.labels[position], freed)
        self._add_load(self.class_of[value], freed)

    def _class_due(self, position: cython.int) -> cython.int:
        """The class that an open position must take, or -1 if any but its own will do."""
        label: cython.int = self.labels[position]
        if self.alike:
            return label
        own: cython.int = (label + 1) * (self.load[label] == self.open_count)
        return (self.tight[self.open_count] ^ own) - 1

    def _may_take(self, position: cython.int, value: cython.int, due: cython.int) -> cython.bint:
        label: cython.int = self.class_of[value]
        fits: cython.bint = label == due if due >= 0 else label != self.labels[position]
        return self.free[value] > 0 and fits

    def _fill(self, start: cython.int) -> None:
        smallest: cython.int = 0
        other: cython.int = 0  # The free values from `smallest` up to here are of one class.
        for position in range(start, len(self.values)):
            if self.values[position] >= 0:
                continue
            due: cython.int = self._class_due(position)
            if due >= 0:
                while not self.free[self.cursor[due]]:
                    self.cursor[due] = self.following[self.cursor[due]]
                self._change(position, self.cursor[due], -1)
                continue
            while not self.free[smallest]:
                smallest += 1
            if self.class_of[smallest] != self.labels[position]:
                self._change(position, smallest, -1)
                continue
            other = max(other, smallest)
            while not self._may_take(position, other, -1):
                other += 1
            self._change(position, other, -1)


class ClassDerangementRanker(Ranker):
    """Where classes must differ. Members hold the rising `alphabet`, each `supply` times.

    `ways` has the completions for each vector of free values by class, as a mixed-radix index.
    `sizes` is the whole vector. Sums that wrap belong to vectors that no member reaches.
    """

    def __init__(
        self, labels: Ints, class_of: Ints, alphabet: Ints, supply: Ints, sizes: Ints
    ) -> None:
        Ranker.__init__(self, len(labels), alphabet[len(alphabet) - 1])
        self.labels, self.class_of, self.alphabet, self.supply = labels, class_of, alphabet, supply
        strides = np.cumprod(np.r_[1, np.asarray(sizes) + 1], dtype=np.int64)
        self.free, self.strides = np.array(supply), strides
        self.ways: Words = np.empty(strides[len(sizes)], np.uint64)
        left: Ints = np.zeros(len(sizes), np.int32)
        are_distinct: cython.bint = len(alphabet) == len(labels)
        position: cython.int = len(labels)
        self.ways[0] = 1
        for state in range(1, len(self.ways)):
            label = 0
            while left[label] == sizes[label]:
                position += left[label]
                left[label] = 0
                label += 1
            left[label] += 1
            position -= 1
            self.ways[state] = 0
            for label in range(len(sizes)):
                if left[label] and label != self.labels[position]:
                    choices: cython.ulonglong = left[label] if are_distinct else 1
                    self.ways[state] += choices * self.ways[state - self.strides[label]]

    def _rank(self) -> cython.longlong:
        state: cython.Py_ssize_t = self._free_all()
        rank: cython.longlong = 0
        for position in range(len(self.row)):
            value: cython.int = 0
            while self.alphabet[value] < self.row[position]:
                rank += self._ways_after(state, position, value)
                value += 1
            if self.alphabet[value] != self.row[position]:
                return -1
            if not self._ways_after(state, position, value):
                return -1
            self.free[value] -= 1
            state -= self.strides[self.class_of[value]]
        return rank

    def _unrank(self, rank: cython.longlong) -> None:
        state: cython.Py_ssize_t = self._free_all()
        for position in range(len(self.row)):
            value: cython.int = 0
            while rank >= self._ways_after(state, position, value):
                rank -= self._ways_after(state, position, value)
                value += 1
            self.row[position] = self.alphabet[value]
            self.free[value] -= 1
            state -= self.strides[self.class_of[value]]

    def _free_all(self) -> cython.Py_ssize_t:
        for value in range(len(self.supply)):
            self.free[value] = self.supply[value]
        return len(self.ways) - 1

    def _ways_after(
        self, state: cython.Py_ssize_t, position: cython.int, value: cython.int
    ) -> cython.longlong:
        if not self.free[value] or self.class_of[value] == self.labels[position]:
            return 0
        return self.ways[state - self.strides[self.class_of[value]]]


class BlockRanker(Ranker):
    """Where classes must agree. `order` lists the positions class by class, each class rising.

    Position i stands at `place[i]` in it, and its class from `start[i]` up to `stop[i]`.
    """

    def __init__(self, order: Ints, place: Ints, start: Ints, stop: Ints) -> None:
        Ranker.__init__(self, len(order), len(order) - 1)
        self.order, self.place, self.start, self.stop = order, place, start, stop

    def _rank(self) -> cython.longlong:
        rank: cython.longlong = 0
        for position in range(len(self.row)):
            value: cython.int = self.row[position]
            if self.start[value] != self.start[position]:
                return -1
            rank *= self.stop[position] - self.place[position]
            for later in range(self.place[position] + 1, self.stop[position]):
                if self.row[self.order[later]] == value:
                    return -1
                rank += self.row[self.order[later]] < value
        return rank

    def _unrank(self, rank: cython.longlong) -> None:
        """From the right, each entry takes its place among the later ones of its class."""
        for position in range(len(self.row) - 1, -1, -1):
            radix: cython.int = self.stop[position] - self.place[position]
            digit: cython.int = rank % radix
            self.row[position] = digit
            rank //= radix
            for later in range(self.place[position] + 1, self.stop[position]):
                self.row[self.order[later]] += self.row[self.order[later]] >= digit
        for position in range(len(self.row)):
            self.row[position] = self.order[self.start[position] + self.row[position]]
