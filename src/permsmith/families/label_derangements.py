"""Permutations in which nothing keeps its label."""

from permsmith._core.errors import plural
from permsmith._core.flaws import Flaw, Kind
from permsmith.engine.arrays import Array
from permsmith.families.classes.derangements import ClassDerangementFamily
from permsmith.families.classes.labelled import LabelledFamily

_CROWDED = Kind(
    "crowded label",
    "the label {f[0]} must leave {f[1]} ({positions}), but only {f[2]} can replace it",
)


class LabelDerangements(LabelledFamily, ClassDerangementFamily):
    """The permutations in which every position gets another label, in lexicographic order.

    That is, labels[p[i]] != labels[i] for every i. The family is empty if more than half of the
    labels are equal.

    Cost: `count` works for any 8,000 open positions, and often for more. Ranks work for n up to
    300. `sample` repeats trials of O(n). If many labels are equal, it is uniform up to
    floating-point rounding.

    Args:
        labels: One label for each position, in a list, array or Series. Labels may be any hashable
            values.

    Raises:
        InvalidInput: A label is missing (NaN, NA or masked), or cannot be hashed.

    Examples:
        >>> LabelDerangements(["a", "a", "b", "b", "c", "c"]).unrank(9).tolist()
        [2, 4, 5, 0, 3, 1]
    """

    __slots__ = ()
    _alike = False

    def _hall_violator(self, label: int, positions: Array, values: Array) -> Flaw:
        facts = self._labels.name(label), plural(len(positions), "open position")
        return Flaw(_CROWDED, tuple(positions.tolist()), (), (*facts, plural(len(values), "value")))
