"""One label's step in the table of `engine/runs.py`, in logarithms.

A state is (m, b): there are m runs so far, and b pairs of neighbouring runs with equal labels. A
table holds the states with m from `lowest` on, `width` values of b for each.
"""

import cython

if not cython.compiled:
    from math import exp, log
    from math import inf as INFINITY

    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Reals, Rows


class Insertion:
    """`log_splits[r]` is for the ways to cut the label's entries into r runs.

    `weights` and `ways` have room for all the ways into one state.
    """

    def __init__(
        self, before: Reals, lowest: int, width: int, log_splits: Reals, log_factorials: Reals
    ) -> None:
        self.before, self.lowest, self.width = before, lowest, width
        self.log_splits, self.log_factorials = log_splits, log_factorials

    def tabulate(self, m: cython.int, after: Reals, weights: Reals, ways: Rows) -> None:
        """Work out the states of the next table that have m runs."""
        steps: cython.longlong = 0
        with cython.nogil:
            for bad in range(min(len(after), m)):
                count: cython.Py_ssize_t = self.list_ways(m, bad, weights, ways)
                largest: cython.double = -INFINITY
                total: cython.double = 0
                for index in range(count):
                    largest = max(largest, weights[index])
                for index in range(count):
                    if weights[index] > largest - 50:  # The rest are lost in rounding.
                        total += exp(weights[index] - largest)
                after[bad] = largest + log(total) if count else -INFINITY
                steps = heed_signals(steps + count + len(self.log_splits))

    def list_ways(
        self, m: cython.int, bad: cython.int, weights: Reals, ways: Rows
    ) -> cython.Py_ssize_t:
        """List each way into a state as (runs, groups, bad gaps before). Return how many."""
        highest: cython.int = self.lowest + len(self.before) // self.width - 1
        count: cython.Py_ssize_t = 0
        for runs in range(max(1, m - highest), min(len(self.log_splits), m - self.lowest + 1)):
            start: cython.Py_ssize_t = (m - runs - self.lowest) * self.width
            for old in range(max(0, bad - runs + 1), min(self.width, bad + runs + 1)):
                base: cython.double = self.before[start + old] + self.log_splits[runs]
                if base == -INFINITY:
                    continue
                good: cython.int = m - runs + 1 - old
                spare: cython.int = old + runs - bad  # The groups, and those in bad gaps again.
                fewest: cython.int = max(1, (spare + 1) // 2, spare - old)
                for groups in range(fewest, min(runs, spare, (spare + good) // 2) + 1):
                    mended: cython.int = spare - groups
                    weight: cython.double = base + self._log_binomial(runs - 1, groups - 1)
                    weight += self._log_binomial(old, mended)
                    weights[count] = weight + self._log_binomial(good, groups - mended)
                    ways[count, 0], ways[count, 1], ways[count, 2] = runs, groups, old
                    count += 1
        return count

    def _log_binomial(self, n: cython.int, k: cython.int) -> cython.double:
        return self.log_factorials[n] - self.log_factorials[k] - self.log_factorials[n - k]
