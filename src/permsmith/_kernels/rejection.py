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

if not cython.compiled:
    from math import exp, log

    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Flags, Ints, Reals, Rows, Words
    from permsmith._kernels.ranking import take_nth
    from permsmith._kernels.sampling import below, next_word


@cython.ccall
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def h(r: cython.double) -> cython.double:
    """Huber and Law's function of a row sum."""
    e: cython.double = 2.718281828459045
    return r + log(r) / 2 + e - 1 if r >= 1 else 1 + (e - 1) * r


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _uniform(state: Words) -> cython.double:
    return (next_word(state) >> 11) / 9007199254740992.0


class Sampler:
    """Proposes into `choice`, which starts as 0..n-1. It serves one thread."""

    def __init__(self, choice: Ints, state: Words) -> None:
        self.choice, self.state = choice, state
        self.steps = 0

    def _propose(self) -> cython.double:
        """Make a proposal, and return the probability with which it is to be kept."""
        return 0

    def _write(self, rows: Rows, row: cython.Py_ssize_t) -> None:
        position: cython.int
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
                if _uniform(self.state) < self._propose():
                    self._write(rows, row)
                    row += 1
        return row, trials


class Shuffles(Sampler):
    """A shuffle ends at its first clash, and the next starts from the order that it left.

    Without a matrix of what is `allowed`, a clash is a position and a value of one class.
    """

    def __init__(
        self, choice: Ints, state: Words, allowed: Flags, labels: Ints, class_of: Ints
    ) -> None:
        Sampler.__init__(self, choice, state)
        self.allowed, self.labels, self.class_of = allowed, labels, class_of

    def _propose(self) -> cython.double:
        n: cython.int = len(self.choice)
        position: cython.int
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

    def __init__(self, choice: Ints, state: Words, log_bound: float, shares: Reals) -> None:
        Sampler.__init__(self, choice, state)
        self.per_value, self.shares = exp(-log_bound / len(choice)), shares
        self.product, self.logarithm = 1.0, 0.0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _pick(it: HuberLaw, first: cython.int, last: cython.int) -> cython.int:
    """An option in proportion to its weight. The sum of all is above 0."""
    point: cython.double = (1 - _uniform(it.state)) * it.shares[last]
    while it.shares[first] < point:
        first += 1
    return first


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _multiply(it: HuberLaw, factor: cython.double) -> None:
    it.product *= factor * it.per_value
    if not 1e-100 < it.product < 1e100:
        it.logarithm += log(it.product)
        it.product = 1


class MatrixHuberLaw(HuberLaw):
    """Position i and value j weigh `row_factors[i] * column_factors[j]` if `takers[j, i]`."""

    def set_weights(
        self,
        takers: Flags,
        row_factors: Reals,
        column_factors: Reals,
        row_sums: Reals,
        rest: Reals,
        options: Ints,
    ) -> None:
        self.takers, self.row_factors, self.column_factors = takers, row_factors, column_factors
        self.row_sums = row_sums
        self.rest, self.options = rest, options

    def _propose(self) -> cython.double:
        n: cython.int = len(self.choice)
        position: cython.int
        value: cython.int
        index: cython.int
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
            position = self.options[_pick(self, 0, count - 1)]
            self.choice[position] = value
            _multiply(self, total * h(self.rest[position]))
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

    def set_weights(
        self,
        classes: Sequence[Ints],
        weights: Sequence[Reals],
        boost: float,
        scratch: Sequence[Ints],
    ) -> None:
        self.starts, self.sizes, self.group_of = classes
        self.weights, self.later, self.own_weight = weights
        self.boost = boost
        self.waiting, self.open_in, self.tree, self.positions = scratch

    def _propose(self) -> cython.double:
        top: cython.int = len(self.sizes) - 1
        value: cython.int = 0
        label: cython.int
        left: cython.int
        self.product, self.logarithm = 1, 0
        _open_all(self)
        for label in range(top + 1):
            self.waiting[self.group_of[label]] -= self.open_in[label]
            for left in range(self.sizes[label] - 1, -1, -1):
                self.steps = heed_signals(self.steps + len(self.waiting))
                mass: cython.double = self.later[label] + self.weights[label] * left
                self.choice[value] = _give(self, label, mass, self.sizes[top] * (label < top))
                if self.choice[value] < 0:
                    return 0
                value += 1
            self.waiting[0] += self.open_in[label]
        return self.product * exp(self.logarithm)

    def _write(self, rows: Rows, row: cython.Py_ssize_t) -> None:
        """Give each value to a uniform open position of its class."""
        value: cython.int
        _open_all(self)
        for value in range(len(self.choice)):
            label: cython.int = self.choice[value]
            other: cython.int = self.starts[label] + below(self.state, self.open_in[label])
            self.open_in[label] -= 1
            last: cython.int = self.starts[label] + self.open_in[label]
            position: cython.int = self.positions[other]
            self.positions[other], self.positions[last] = self.positions[last], position
            rows[row, position] = value


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _open_all(it: LabelHuberLaw) -> None:
    classes: cython.int = len(it.sizes)
    index: cython.int
    for index in range(len(it.waiting)):
        it.waiting[index] = 0
    for index in range(classes):
        it.open_in[index] = it.starts[index + 1] - it.starts[index]
        it.waiting[it.group_of[index]] += it.open_in[index]
    for index in range(len(it.tree)):
        it.tree[index] = it.starts[min(index, classes)] - it.starts[min(index & index - 1, classes)]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _give(
    it: LabelHuberLaw, label: cython.int, mass: cython.double, heaviest: cython.double
) -> cython.int:
    """Choose the class that gets a value of `label`, or -1 if none can.

    The values that then remain weigh `mass`, and those of the last class `heaviest` more.
    """
    first: cython.int = it.group_of[label]
    last: cython.int = len(it.waiting) - 1
    total: cython.double = it.waiting[0] / h(mass + heaviest)
    group: cython.int
    it.shares[first - 1] = total  # Group 0 stands just before those that are left.
    for group in range(first, last):
        if it.waiting[group]:
            total += it.waiting[group] / h(mass + heaviest - it.own_weight[group])
        it.shares[group] = total
    total += it.waiting[last] * it.boost / h(mass * it.boost)
    it.shares[last] = total
    if total == 0:
        return -1
    picked: cython.int = _pick(it, first - 1, last)
    skipped: cython.int = 0
    if picked < first:
        picked = 0
    else:
        skipped = it.waiting[0] + it.open_in[label]
        for group in range(first, picked):
            skipped += it.waiting[group]
    rest: cython.double = mass + heaviest - it.own_weight[picked]
    _multiply(it, total * it.weights[label] * h(mass * it.boost if picked == last else rest))
    taker: cython.int = take_nth(it.tree, skipped + below(it.state, it.waiting[picked]))
    it.waiting[picked] -= 1
    it.open_in[taker] -= 1
    return taker


def deal_rows(rows: Rows, tables: Rows, lists: Sequence[Ints], state: Words) -> None:
    """Fill each row uniformly from its table of how many values each class takes from each.

    Places and values are listed class by class, from their starts. Both are shuffled in place.
    """
    places: Ints = lists[0]
    place_starts: Ints = lists[1]
    values: Ints = lists[2]
    value_starts: Ints = lists[3]
    dealt: Ints = lists[4]  # Where the unused values of each class begin.
    columns: cython.int = len(dealt)
    row: cython.Py_ssize_t
    cell: cython.int
    _turn: cython.int
    with cython.nogil:
        for row in range(rows.shape[0]):
            filled: cython.int = 0
            for cell in range(columns):
                dealt[cell] = value_starts[cell]
            for cell in range(tables.shape[1]):
                taker: cython.int = cell // columns
                giver: cython.int = cell % columns
                for _turn in range(tables[row, cell]):
                    place: cython.int = _draw_out(places, filled, place_starts[taker + 1], state)
                    rows[row, place] = _draw_out(
                        values, dealt[giver], value_starts[giver + 1], state
                    )
                    filled += 1
                    dealt[giver] += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _draw_out(pool: Ints, start: cython.int, stop: cython.int, state: Words) -> cython.int:
    """Move a uniform one of pool[start:stop] to the start, and return it."""
    other: cython.int = start + below(state, stop - start)
    pool[start], pool[other] = pool[other], pool[start]
    return pool[start]
