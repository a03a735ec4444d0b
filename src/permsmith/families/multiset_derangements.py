"""Rearrangements of a multiset that change every position."""

from permsmith.families.classes import MultisetFamily


class MultisetDerangements(MultisetFamily):
    """The different orders of `values` that change every position, in lexicographic order.

    That is, p[i] != values[i] for every i. Checking, completing and stepping take O(n log n). The
    other costs are as for `LabelDerangements`.

    `values` are integers from 0 to 2^31 - 1, which may repeat. Members and pins hold the values
    themselves, not positions. To shuffle other things, use `permsmith.shuffle`.

    >>> list(MultisetDerangements([5, 5, 7, 9]).tuples())
    [(7, 9, 5, 5), (9, 7, 5, 5)]
    """

    _must_differ = True
