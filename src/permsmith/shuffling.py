"""Shuffling the user's own items under rules."""

import dataclasses
import functools
import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar, cast

from permsmith._core.errors import InvalidInput
from permsmith.engine.arrays import Array, Seed
from permsmith.families.family import Family
from permsmith.families.permutations import Permutations
from permsmith.rules.labels import MAX_LABELS, Column, hashable_labels, shown, suggestion
from permsmith.rules.rule import Rule

_Items = TypeVar("_Items")


def shuffle(items: _Items, *rules: Rule | Family, rng: Seed = None, exact: bool = True) -> _Items:
    """Return the items in a random order that obeys the rules. The items are not changed.

    Here a rule's `labels` may also be the name of a column of a DataFrame, or a key of a list of
    dicts. If it is left out, the items are their own labels.

    Cost: O(n) without rules. With rules it depends on how rare the valid orders are. For many
    orders, `Permutations(n).where(...).sample(size)` is faster than many calls.

    Args:
        items: A list, tuple, string, array, Series or DataFrame, with at most 10^7 items.
        *rules: Rules from `permsmith.rules`, or families of as many entries as there are items.
            A family and the test of `satisfying` see the items' numbers, from 0.
        rng: A seed, or anything else that `numpy.random.default_rng` takes.
        exact: If True, every valid order is exactly as likely as any other. If False, that is
            still so where it is cheap, and elsewhere a faster method without a proof is used.

    Returns:
        The same kind of collection as `items`. A Series or DataFrame keeps each row's index.

    Raises:
        InvalidInput: An argument has the wrong form, or a rule names a column or label that
            nothing has.
        Infeasible: No order obeys the rules.
        Undecided: No method is fast enough. `exact=False` may still work.

    Examples:
        >>> from permsmith.rules import max_run
        >>> shuffle("aaabb", max_run(1))
        'ababa'
        >>> songs = [{"title": title, "artist": title[0]} for title in ("A1", "A2", "B1")]
        >>> shuffle(songs, max_run(1, "artist"), rng=1)[1]["title"]
        'B1'
    """
    if not isinstance(items, Sequence) and not getattr(items, "shape", ()):
        raise InvalidInput(
            "items must be a list, tuple, string, array, Series or DataFrame, "
            f"not {type(items).__name__}"
        )
    if _length(items) > MAX_LABELS:
        raise InvalidInput(f"there are too many items: shuffle takes at most {MAX_LABELS:,}")
    labels_of = functools.partial(_labels, items)
    looked_up = [rule._with_labels(labels_of) if isinstance(rule, Rule) else rule for rule in rules]
    order = Permutations(_length(items)).where(*looked_up).sample(rng=rng, exact=exact)
    return cast(_Items, _reordered(items, order))


def _length(items: Any) -> int:
    try:
        return len(items)
    except OverflowError:
        return sys.maxsize


def _reordered(items: Any, order: Array) -> object:
    if not isinstance(items, Sequence):
        return getattr(items, "iloc", items)[order]
    reordered = [items[index] for index in order.tolist()]
    if isinstance(items, str):
        return "".join(reordered)
    kind = next((kind for kind in (tuple, bytes, bytearray) if isinstance(items, kind)), list)
    return kind(reordered)


def _labels(items: Any, column: Column | None) -> Iterable[Hashable]:
    if column is None:
        if getattr(items, "ndim", 1) == 1:
            return list(items) if isinstance(items, Sequence) else cast(Iterable[Hashable], items)
        if hasattr(items, "iloc"):  # One array for all columns would round large integers.
            columns = [column for _, column in items.items()]
        else:
            rows = items.to_numpy() if hasattr(items, "to_numpy") else items
            flat = rows.reshape(len(rows), rows[:1].size).tolist()
            columns = list(zip(*flat, strict=True))
        # As labels, two NaN are both None. Otherwise rows that hold one would never be equal.
        cells = [hashable_labels(column, "items") for column in columns]
        return list(zip(*cells, strict=True)) if cells else [()] * len(items)
    names = getattr(items, "columns", getattr(getattr(items, "dtype", None), "names", None))
    if names is not None:
        _require_column(column, list(names))
        return cast(Iterable[Hashable], items[column.name])
    records = [_fields(item) for item in items]
    if records:
        _require_column(column, list(dict.fromkeys(name for each in records for name in each)))
    return [record.get(column.name) for record in records]


def _fields(item: Any) -> Mapping[Any, Any]:
    """An item's values, by key, by attribute or by number."""
    if isinstance(item, Mapping):
        return item
    if dataclasses.is_dataclass(item):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    if isinstance(item, str) or not isinstance(item, Iterable):
        return getattr(item, "__dict__", {})
    return dict(zip(getattr(item, "_fields", ()), item, strict=False)) | dict(enumerate(item))


def _require_column(column: Column, names: list[Hashable]) -> None:
    if column.name not in names:
        advice = suggestion(column.name, names, "columns")
        raise InvalidInput(f"the items have no column {shown(column.name)}; {advice}")
