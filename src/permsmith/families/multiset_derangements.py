"""Rearrangements of a multiset that change every position."""

from permsmith.families.classes.multisets import MultisetFamily


class MultisetDerangements(MultisetFamily):
    """The distinct rearrangements that differ from `values` everywhere, in lexicographic order.

    Members and `given` hold those values. Costs and limits are those of `LabelDerangements`.

    >>> list(MultisetDerangements([5, 5, 7, 9]).tuples())
    [(7, 9, 5, 5), (9, 7, 5, 5)]
    """

    __slots__ = ()
    _must_differ = True
