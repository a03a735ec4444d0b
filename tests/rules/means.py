"""A statistic that shows a sampler's bias, and its exact mean."""

from fractions import Fraction

import numpy as np

from permsmith import Permutations
from permsmith.engine.arrays import generator_state


def equal_labels_apart(seen, distance):
    """For each row of labels, the number of equal pairs at this distance."""
    return (seen[:, distance:] == seen[:, :-distance]).sum(axis=1)


def exact_mean(labels, rule, k, distance):
    """Count the orders in which two given places have one label, by the state graph."""
    family, total = Permutations(len(labels)).where(rule(k, labels)), 0
    sizes = np.bincount(labels)
    n = len(labels)
    for size in set(sizes.tolist()):
        alike = np.flatnonzero(sizes == size)
        one, other = np.flatnonzero(np.equal(labels, alike[0]))[:2].tolist()
        for place in range((n - distance + 1) // 2):  # The rules read the same backwards.
            twins = 1 if 2 * place == n - distance - 1 else 2
            pinned = family.count({place: one, place + distance: other})
            total += twins * len(alike) * size * (size - 1) * pinned
    return float(Fraction(total, family.count()))


def chain_rows(family, size, given=None):
    """Rows from the Markov chain, even where `exact=False` would be exact."""
    orders = family._orders(None if given is None else family._pins(given))
    rows = np.empty((size, family.n), np.int32)
    family._of_values(orders._chain.draw)(rows, generator_state(size))
    return rows
