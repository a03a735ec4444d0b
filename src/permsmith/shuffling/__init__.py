"""Items or a table in, orders out. This file is for Python's own items; `job` is for a file."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex, TypeVar, cast

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from permsmith._core.errors import InvalidInput
from permsmith._core.iterables import length
from permsmith.engine.arrays import Seed
from permsmith.families.arguments import bounded
from permsmith.families.family import Family
from permsmith.families.labels import MAX_LABELS, Labels, quoted_label, read_labels, suggestion
from permsmith.families.permutations import Permutations
from permsmith.rules.rule import Column, Rule

MAX_SYMBOLS = 3_000
_ABSENT = object()
_Items = TypeVar("_Items")


def shuffle(items: _Items, *rules: Rule | Family, rng: Seed = None, exact: bool = True) -> _Items:
    """Return the items in a random order that obeys the rules. The items are not changed.

    Here a rule's `labels` may also name a column of a DataFrame, a key of dicts or an attribute of
    objects. If it is left out, the items are their own labels. A pandas Series of labels is
    matched to pandas items by its index.

    For many orders, `Permutations(n).where(...).sample(size)` is faster than many calls.

    Args:
        items: A list, tuple, string or array, or a column or table of pandas, polars or Arrow.
            It may have 10^7 items.
        *rules: Rules from `permsmith.rules`, or families of as many entries as there are items.
            A family and the test of `satisfying` see the items' numbers, from 0.
        rng: A seed, or anything else that `numpy.random.default_rng` takes.
        exact: If True, every valid order is exactly as likely as any other. If False, that is
            still so where it is cheap, and elsewhere a faster method without a proof is used.

    Returns:
        The same kind of collection as `items`. A Series or DataFrame keeps each row's index.

    Examples:
        >>> from permsmith.rules import max_run
        >>> shuffle("aaabb", max_run(1))
        'ababa'
        >>> songs = [{"title": title, "artist": title[0]} for title in ("A1", "A2", "B1")]
        >>> shuffle(songs, max_run(1, "artist"), rng=1)[1]["title"]
        'B1'
    """
    try:
        table: Any = nw.from_native(
            cast(Any, items), eager_only=True, allow_series=True, pass_through=True
        )
    except nw.exceptions.DuplicateError:
        raise InvalidInput("two columns of the items have the same name; rename one") from None
    if not isinstance(table, Sequence) and not getattr(table, "shape", ()):
        raise InvalidInput(
            "items must be a list, tuple, string, array, Series or DataFrame, "
            f"not {type(table).__name__}"
        )
    if (size := length(table)) > MAX_LABELS:
        raise InvalidInput(f"there are too many items: shuffle takes at most {MAX_LABELS:,}")
    lookup = functools.partial(_labels, table)
    looked_up = [rule._with_labels(lookup) if isinstance(rule, Rule) else rule for rule in rules]
    order = Permutations(size).where(*looked_up).sample(rng=rng, exact=exact)
    if not isinstance(items, Sequence):
        return cast(_Items, nw.to_native(table[order], pass_through=True))
    reordered = [items[index] for index in order.tolist()]
    kind = next((kind for kind in (tuple, bytes, bytearray) if isinstance(items, kind)), list)
    return cast(_Items, "".join(reordered) if isinstance(items, str) else kind(reordered))


def latin_square(n: SupportsIndex, rng: Seed = None) -> NDArray[np.int64]:
    """Return a Williams design, with its symbols and its rows in a random order.

    Each row is an order of 0..n-1, and n is at most 3,000. Each symbol stands equally often at each
    place, and directly follows each other symbol equally often. That takes n rows, or 2n if n is
    odd and over 1.

    Examples:
        >>> latin_square(4, rng=1).shape, latin_square(3, rng=1).shape
        ((4, 4), (6, 3))
    """
    size = bounded(n, "n", 1, MAX_SYMBOLS)
    places = np.arange(size, dtype=np.int64)
    # In 0, 1, -1, 2, -2, ..., the steps are 1, -2, 3, -4, ..., which all differ modulo an even n.
    square = (np.where(places % 2, places + 1, -places) // 2 + places[:, None]) % size
    if size % 2 and size > 1:
        square = np.vstack([square, square[:, ::-1]])
    # The orders within the two parts of one random permutation are independent.
    symbols, rows = np.split(Permutations(size + len(square)).sample(rng=rng), [size])
    return np.asarray(np.argsort(symbols)[square[np.argsort(rows)]], np.int64)


def _labels(items: Any, source: Column | Labels | None) -> Any:
    """Return the labels that a rule asks for, in a form that the rule can read."""
    if isinstance(source, Labels):
        return _aligned(source, items)
    if source is not None:
        return _column(items, source.name)
    if isinstance(items, nw.DataFrame):
        first = f", such as {quoted_label(items.columns[0])}" if items.columns else ""
        raise InvalidInput(f"a rule on a table needs the name of a column{first}")
    if getattr(items, "ndim", 1) == 1:
        return list(items) if isinstance(items, Sequence) else items
    # As labels, two NaN are both missing. Otherwise rows that hold one would never be equal.
    rows = items.reshape(len(items), items[:1].size)
    columns = [read_labels(column, "items").as_list() for column in rows.T]
    return list(zip(*columns, strict=True)) if columns else [()] * len(items)


def _aligned(labels: Labels, items: Any) -> Labels:
    """Match a pandas Series of labels to the items by its index."""
    series = labels.series
    index = nw.maybe_get_index(items) if isinstance(items, nw.DataFrame | nw.Series) else None
    if series is None or index is None:
        return labels
    if index.equals(series.index):
        return labels._replace(series=None)
    if not series.index.is_unique or not index.isin(series.index).all():
        raise InvalidInput(
            "the Series of labels must have each index of the items once; "
            "to match by position, give labels.to_numpy()"
        )
    return read_labels(series.reindex(index))._replace(series=None)


def _column(items: Any, name: Any) -> Any:
    is_frame = isinstance(items, nw.DataFrame)
    names = items.columns if is_frame else getattr(getattr(items, "dtype", None), "names", None)
    if names is None:
        values = [_field(item, name) for item in items]
        if not values or any(value is not _ABSENT for value in values):
            return [None if value is _ABSENT else value for value in values]
        first = next(iter(items))
        public = (x for x in dir(first) if x[0] != "_" and _field(first, x) is not _ABSENT)
        names = list(first if isinstance(first, Mapping) else public)
    elif name in names:
        return items.get_column(name) if is_frame else items[name]
    advice = suggestion(name, names, "columns")
    raise InvalidInput(f"the items have no column {quoted_label(name)}; {advice}")


def _field(item: Any, name: Any) -> Any:
    """Return an item's value by key, by attribute or by number."""
    if isinstance(item, Mapping):
        return item.get(name, _ABSENT)
    if isinstance(name, str):
        value = getattr(item, name, _ABSENT)
        return _ABSENT if inspect.isroutine(value) else value
    is_row = isinstance(item, Sequence | np.ndarray) and not isinstance(item, str)
    return item[name] if is_row and 0 <= name < len(item) else _ABSENT
