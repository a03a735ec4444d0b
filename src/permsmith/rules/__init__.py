"""Rules that combine. Give them to `Family.where` or to `permsmith.shuffle`.

A rule reads a member p as an order: place i holds the entry p[i], so `items[p]` is the shuffled
list. `labels` has one label for each entry, and the rule sees `labels[p[i]]` at place i. If it is
left out, each entry is its own label. A missing label (None, NaN or NA) is free of the rule.
A Series of labels is read by position, whatever its index.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, SupportsIndex, TypeAlias

from permsmith._core.errors import InvalidInput
from permsmith.engine.arrays import Array
from permsmith.families.arguments import bounded
from permsmith.rules import layout, membership, neighbours
from permsmith.rules.rule import Rule, made_by

__all__ = ["balanced", "before", "max_run", "min_gap", "not_next", "satisfying", "together"]

_Labels: TypeAlias = Iterable[Hashable] | str | int | None
_Only: TypeAlias = Iterable[Hashable] | None
_Pairs: TypeAlias = Iterable[Iterable[Hashable]]


def max_run(
    k: SupportsIndex, labels: _Labels = None, *, only: _Only = None, cyclic: bool = False
) -> Rule:
    """Make the rule that no more than k places in a row have the same label.

    Cost: Checking an order takes O(n).

    Args:
        k: The longest run allowed. With 1, equal labels are never next to each other.
        labels: One label for each entry. With `shuffle`, it may be the name of a column.
        only: The labels that the rule applies to. By default it applies to all.
        cyclic: Whether the first place follows the last.

    Returns:
        The rule.

    Raises:
        InvalidInput: k is below 1, or an argument has the wrong form. A label that nothing
            has is refused when the rule is used.

    Examples:
        >>> from permsmith import Permutations
        >>> Permutations(6).where(max_run(1, list("aaabbc"))).count()
        120
    """
    longest = bounded(k, "k", 1)
    return made_by(max_run, neighbours.MaxRun, k=longest, labels=labels, only=only, cyclic=cyclic)


def min_gap(
    k: SupportsIndex, labels: _Labels = None, *, only: _Only = None, cyclic: bool = False
) -> Rule:
    """Make the rule that at least k places lie between two places with the same label.

    Cost: Checking an order takes O(n).

    Args:
        k: The fewest places between them.
        labels: One label for each entry. With `shuffle`, it may be the name of a column.
        only: The labels that the rule applies to. By default it applies to all.
        cyclic: Whether the first place follows the last.

    Returns:
        The rule.

    Raises:
        InvalidInput: k is below 0, or an argument has the wrong form. A label that nothing
            has is refused when the rule is used.

    Examples:
        >>> from permsmith import Permutations
        >>> Permutations(6).where(min_gap(2, list("aaabbc"), only=["b"])).count()
        288
    """
    gap = bounded(k, "k", 0)
    return made_by(min_gap, neighbours.MinGap, k=gap, labels=labels, only=only, cyclic=cyclic)


def not_next(pairs: _Pairs, labels: _Labels = None, *, cyclic: bool = False) -> Rule:
    """Make the rule that, for each pair (a, b), no b comes directly after an a.

    Cost: Checking an order takes O(n log m), if a label begins at most m pairs.

    Args:
        pairs: Pairs of labels. To keep two labels apart both ways, give (a, b) and (b, a).
        labels: One label for each entry. With `shuffle`, it may be the name of a column.
        cyclic: Whether the first place follows the last.

    Returns:
        The rule.

    Raises:
        InvalidInput: An argument has the wrong form. A label that nothing
            has is refused when the rule is used.

    Examples:
        >>> from permsmith import Permutations
        >>> Permutations(6).where(not_next([("a", "b")], list("aaabbc"))).count()
        144
    """
    return made_by(not_next, neighbours.NotNext, pairs=pairs, labels=labels, cyclic=cyclic)


def before(pairs: _Pairs, labels: _Labels = None) -> Rule:
    """Make the rule that, for each pair (a, b), every a comes before every b.

    Cost: Checking an order takes O(n + m), for m pairs.

    Args:
        pairs: Pairs of labels, the earlier one first.
        labels: One label for each entry. With `shuffle`, it may be the name of a column.

    Returns:
        The rule.

    Raises:
        InvalidInput: An argument has the wrong form. A label that nothing
            has is refused when the rule is used.

    Examples:
        >>> from permsmith import Permutations
        >>> Permutations(6).where(before([("b", "c")], list("aaabbc"))).count()
        240
    """
    return made_by(before, layout.Before, pairs=pairs, labels=labels)


def together(labels: _Labels = None, *, only: _Only = None) -> Rule:
    """Make the rule that the entries of each label fill one stretch of places.

    Cost: Checking an order takes O(n).

    Args:
        labels: One label for each entry. With `shuffle`, it may be the name of a column.
        only: The labels that the rule applies to. By default it applies to all.

    Returns:
        The rule.

    Raises:
        InvalidInput: An argument has the wrong form. A label that nothing
            has is refused when the rule is used.

    Examples:
        >>> from permsmith import Permutations
        >>> Permutations(6).where(together(list("aaabbc"))).count()
        72
    """
    return made_by(together, layout.Together, labels=labels, only=only)


def balanced(size: SupportsIndex, labels: _Labels = None) -> Rule:
    """Make the rule that all blocks of `size` places hold the same labels equally often.

    Cost: Checking an order takes O(n).

    Args:
        size: The length of a block. If it does not divide n, no order obeys the rule.
        labels: One label for each entry. With `shuffle`, it may be the name of a column.

    Returns:
        The rule.

    Raises:
        InvalidInput: size is below 1, or `labels` has the wrong form.

    Examples:
        >>> from permsmith import Permutations
        >>> Permutations(6).where(balanced(2, list("xyxyxy"))).count()
        288
    """
    return made_by(balanced, layout.Balanced, size=bounded(size, "size", 1), labels=labels)


def satisfying(test: Callable[[Array], Any]) -> Rule:
    """Make a rule from a test of your own.

    Cost: Counting and ranking try every order that the other rules allow, up to about 10^7.
    Sampling tries orders until one passes.

    Args:
        test: A function that is given a 2-D array with one whole order in each row, and returns
            True or False for each row. It must always give the same answer for the same order.

    Returns:
        The rule.

    Raises:
        InvalidInput: `test` is no function. A result of the wrong shape is refused when the rule
            is used.

    Examples:
        >>> from permsmith import Permutations
        >>> Permutations(5).where(satisfying(lambda rows: rows[:, 0] < rows[:, -1])).count()
        60
    """
    if not callable(test):
        raise InvalidInput(f"test must be a function, not {type(test).__name__}")
    return made_by(satisfying, membership.Satisfying, test=test)
