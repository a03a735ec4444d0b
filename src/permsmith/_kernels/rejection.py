"""Uniform perfect matchings by rejection: from plain shuffles, and by Huber and Law's method.

That method (Fast approximation of the permanent for very dense problems, 2008) bounds the
permanent of weights in [0, 1] by the product of h(r) / e over the row sums r. Here each value in
turn goes to a position in proportion to w / h(r), where r no longer counts that value. A whole
matching is kept with probability (its weight / the bound) / (the chance that it was proposed),
which their theorem keeps below 1. Weights are a row's factor times a column's, so all matchings
weigh the same, and each comes out equally often up to the rounding of doubles.
"""

from collections.abc import Sequence

import cython
import numpy as np

if not cython.compiled:
    from math import exp, log

    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Flags, Ints, Reals, Rows, Words
    from permsmith._kernels.ranking import take_nth
    from permsmith._kernels.sampling import below, next_word


def h(r: cython.double) -> cython.double:
    """Huber and Law's function of a row sum."""
    e: cython.double = 2.718281828459045
    return r + log(r) / 2 + e - 1 if r >= 1 else 1 + (e - 1) * r


class Sampler:
    """Proposes into `choice`, which starts as 0..n-1. It serves one thread."""

    def __init__(self, n: int, state: Words) -> None:
        self.choice, self.state, self.steps = np.arange(n, dtype=np.int32), state, 0

    def _uniform(self) -> cython.double:
        return (next_word(self.state) >> 11) / 9007199254740992.0

    def _propose(self) -> cython.double:
        """Make a proposal, and return the probability with which it is to be kept."""
        return 0

    def _write(self, rows: Rows, row: cython.Py_ssize_t) -> None:
        for position in range(len(self.choice)):
            rows[row, position] = self.choice[position]

    def propose(self) -> float:
        """One proposal's probability of being kept. On average, that is one over the trials."""
        return self._propose()

    def draw_rows(self, rows: Rows, most: cython.longlong) -> tuple[int, int]:
        """Fill rows with uniform matchings, in `most` trials. Return the rows and the trials."""
        row: cython.Py_ssize_t = 0
        trials: cython.longlong = 0
        with cython.nogil:
            while row < rows.shape[0] and trials < most:
                trials += 1
                if self._uniform() < self._propose():
                    self._write(rows, row)
                    row += 1
        return row, trials


class Shuffles(Sampler):
    """A shuffle ends at its first clash, and the next starts from the order that it left.

    Without a matrix of what is `allowed`, a clash is a position and a value of one class.
    """

    def __init__(self, allowed: Flags, labels: Ints, class_of: Ints, state: Words) -> None:
        Sampler.__init__(self, allowed.shape[0] or len(labels), state)
        self.allowed, self.labels, self.class_of = allowed, labels, class_of

    def _propose(self) -> cython.double:
        n: cython.int = len(self.choice)
        self.steps = heed_signals(self.steps + n)
        for position in range(n):
            other: cython.int = position + below(self.state, n - position)
            value: cython.int = self.choice[other]
            if self.allowed.shape[0]:
                if not self.allowed[position, value]:
                    return 0
            elif self.labels[position] == self.class_of[value]:
                return 0
            self.choice[other], self.choice[position] = self.choice[position], value
        return 1


class HuberLaw(Sampler):
    """Keeps a proposal's probability as a product and a logarithm, lest it overflow."""

    def __init__(self, n: int, options: int, log_bound: float, state: Words) -> None:
        Sampler.__init__(self, n, state)
        self.per_value, self.shares = exp(-log_bound / n), np.empty(options)
        self.product, self.logarithm = 1.0, 0.0

    def _pick(self, first: cython.int, last: cython.int) -> cython.int:
        """An option in proportion to its weight. The sum of all is above 0."""
        point: cython.double = (1 - self._uniform()) * self.shares[last]
        while self.shares[first] < point:
            first += 1
        return first

    def _multiply(self, factor: cython.double) -> None:
        self.product *= factor * self.per_value
        if not 1e-100 < self.product < 1e100:
            self.logarithm += log(self.product)
            self.product = 1


class MatrixHuberLaw(HuberLaw):
    """Position i and value j weigh `row_factors[i] * column_factors[j]` if `takers[j, i]`."""

    def __init__(
        self, takers: Flags, weights: Sequence[Reals], log_bound: float, state: Words
    ) -> None:
        n = takers.shape[0]
        HuberLaw.__init__(self, n, n, log_bound, state)
        self.row_factors, self.column_factors, self.row_sums = weights
        self.takers, self.rest, self.options = takers, np.empty(n), np.empty(n, np.int32)

    def _propose(self) -> cython.double:
        n: cython.int = len(self.choice)
        self.product, self.logarithm = 1, 0
        for position in range(n):
            self.choice[position], self.rest[position] = -1, self.row_sums[position]
        for value in range(n):
            self.steps = heed_signals(self.steps + n)
            count: cython.int = 0
            for position in range(n):
                self.options[count] = position
                count += self.takers[value, position] & (self.choice[position] < 0)
            if not count:
                return 0
            total: cython.double = 0
            for index in range(count):
                position = self.options[index]
                weight: cython.double = self.row_factors[position] * self.column_factors[value]
                self.rest[position] -= weight
                total += weight / h(self.rest[position])
                self.shares[index] = total
            position = self.options[self._pick(0, count - 1)]
            self.choice[position] = value
            self._multiply(total * h(self.rest[position]))
        return self.product * exp(self.logarithm)


class LabelHuberLaw(HuberLaw):
    """Positions and values are both numbered class by class, and the last class weighs most, 1.

    Class c has the positions from `starts[c]`, and `sizes[c]` values of `weights[c]` each. The
    values after its own and before the last class's weigh `later[c]` together. The last class's
    own rows are scaled up by `boost`.

    Classes that are yet to give out their values have equal row sums if they are in one run of
    `group_of`, which counts from 1. So have all that are done, which are group 0. A step thus
    costs one logarithm for each group. `choice` holds the class to which each value went.
    """

    def __init__(
        self,
        classes: Sequence[Ints],
        weights: Sequence[Reals],
        boost: float,
        log_bound: float,
        state: Words,
    ) -> None:
        self.starts, self.sizes, self.group_of = classes
        self.weights, self.later, self.own_weight = weights
        n, size, groups = self.starts[len(self.sizes)], len(classes[1]), len(self.own_weight)
        HuberLaw.__init__(self, n, groups, log_bound, state)
        self.boost, self.positions = boost, np.arange(n, dtype=np.int32)
        self.waiting, self.open_in = np.empty(groups, np.int32), np.empty(size, np.int32)
        self.tree = np.empty(1 << int(size).bit_length(), np.int32)

    def _propose(self) -> cython.double:
        top: cython.int = len(self.sizes) - 1
        value: cython.int = 0
        self.product, self.logarithm = 1, 0
        self._open_all()
        for label in range(top + 1):
            self.waiting[self.group_of[label]] -= self.open_in[label]
            for left in range(self.sizes[label] - 1, -1, -1):
                self.steps = heed_signals(self.steps + len(self.waiting))
                mass: cython.double = self.later[label] + self.weights[label] * left
                self.choice[value] = self._give(label, mass, self.sizes[top] * (label < top))
                if self.choice[value] < 0:
                    return 0
                value += 1
            self.waiting[0] += self.open_in[label]
        return self.product * exp(self.logarithm)

    def _write(self, rows: Rows, row: cython.Py_ssize_t) -> None:
        """Give each value to a uniform open position of its class."""
        self._open_all()
        for value in range(len(self.choice)):
            label: cython.int = self.choice[value]
            other: cython.int = self.starts[label] + below(self.state, self.open_in[label])
            self.open_in[label] -= 1
            last: cython.int = self.starts[label] + self.open_in[label]
            position: cython.int = self.positions[other]
            self.positions[other], self.positions[last] = self.positions[last], position
            rows[row, position] = value

    def _open_all(self) -> None:
        classes: cython.int = len(self.sizes)
        for index in range(len(self.waiting)):
            self.waiting[index] = 0
        for index in range(classes):
            self.open_in[index] = self.starts[index + 1] - self.starts[index]
            self.waiting[self.group_of[index]] += self.open_in[index]
        for index in range(len(self.tree)):
            self.tree[index] = (
                self.starts[min(index, classes)] - self.starts[min(index & index - 1, classes)]
            )

    def _give(self, label: cython.int, mass: cython.double, heaviest: cython.double) -> cython.int:
        """Choose the class that gets a value of `label`, or -1 if none can.

        The values that then remain weigh `mass`, and those of the last class `heaviest` more.
        """
        first: cython.int = self.group_of[label]
        last: cython.int = len(self.waiting) - 1
        total: cython.double = self.waiting[0] / h(mass + heaviest)
        self.shares[first - 1] = total  # Group 0 stands just before those that are left.
        for group in range(first, last):
            if self.waiting[group]:
                total += self.waiting[group] / h(mass + heaviest - self.own_weight[group])
            self.shares[group] = total
        total += self.waiting[last] * self.boost / h(mass * self.boost)
        self.shares[last] = total
        if total == 0:
            return -1
        picked: cython.int = self._pick(first - 1, last)
        skipped: cython.int = 0
        if picked < first:
            picked = 0
        else:
            skipped = self.waiting[0] + self.open_in[label]
            for group in range(first, picked):
                skipped += self.waiting[group]
        rest: cython.double = mass + heaviest - self.own_weight[picked]
        self._multiply(
            total * self.weights[label] * h(mass * self.boost if picked == last else rest)
        )
        taker: cython.int = take_nth(self.tree, skipped + below(self.state, self.waiting[picked]))
        self.waiting[picked] -= 1
        self.open_in[taker] -= 1
        return taker


def deal_rows(rows: Rows, tables: Rows, places: Rows, values: Rows, starts: Ints) -> None:
    """Fill each row from its table of how many values each class takes from each.

    Its places and its values are listed class by class, those of the values from their `starts`.
    """
    dealt: Ints = np.empty(len(starts), np.int32)  # Where the unused values of each class begin.
    with cython.nogil:
        for row in range(rows.shape[0]):
            filled: cython.int = 0
            for giver in range(len(starts)):
                dealt[giver] = starts[giver]
            for cell in range(tables.shape[1]):
                giver = cell % len(starts)
                for _turn in range(tables[row, cell]):
                    rows[row, places[row, filled]] = values[row, dealt[giver]]
                    filled += 1
                    dealt[giver] += 1
