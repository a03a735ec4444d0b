"""Permutations in which nothing keeps its label."""

from permsmith.families.classes import LabelledFamily


class LabelDerangements(LabelledFamily):
    """The permutations in which every position gets another label, in lexicographic order.

    That is, labels[p[i]] != labels[i] for every i. The family is empty if more than half of the
    labels are equal.

    Labels are any hashable values, but none may be missing (NaN, NA or masked). `count` works for
    any 8,000 open positions, and often for more. Ranks work for n up to 300. `sample` repeats
    trials of O(n). If many labels are equal, it is uniform up to floating-point rounding.

    >>> LabelDerangements(["a", "a", "b", "b", "c", "c"]).unrank(9).tolist()
    [2, 4, 5, 0, 3, 1]
    """

    _alike = False
