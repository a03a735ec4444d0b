"""Reading a user's labels as numbered classes."""

from collections.abc import Hashable, Iterable, Mapping, Set, Sized
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import MAX_N
from permsmith._core.errors import InvalidInput
from permsmith._core.interruptible import interruptibly
from permsmith.engine.arrays import Array

_LONGEST_NAME = 40


class Labels(NamedTuple):
    """Position i has the label `names[classes[i]]`. Classes are numbered as they first appear."""

    classes: Array
    names: NDArray[Any]

    def name(self, label: int) -> str:
        """Return a class's label for a message."""
        return _shown(self.names.item(label))


def read_labels(labels: Iterable[Hashable]) -> Labels:
    """Number the classes of equal labels, in O(n)."""
    if isinstance(labels, str | Set | Mapping) or not isinstance(labels, Sized):
        raise InvalidInput(f"labels must be a list, array or Series, not {type(labels).__name__}")
    if getattr(labels, "ndim", 1) != 1:
        raise InvalidInput(f"labels must be flat, not of shape {getattr(labels, 'shape', '?')}")
    try:
        is_too_long = len(labels) > MAX_N
    except OverflowError:
        is_too_long = True
    if is_too_long:
        raise InvalidInput(f"there are too many labels: the limit is {MAX_N:,}")
    if isinstance(labels, np.ma.MaskedArray) and np.ma.is_masked(labels):
        raise _missing(int(np.argmax(np.ma.getmaskarray(labels))), "masked")
    if isinstance(labels, np.ndarray) and labels.dtype != object:
        if (missing := labels != labels).any():
            raise _missing(int(np.argmax(missing)), "NaN or NaT")
        are_integers = labels.dtype.kind in "iu" and len(labels)
        if are_integers and (found := interruptibly(len(labels), _small_integers, labels)):
            return found
    # A tensor's entries would be hashed by identity.
    return _any_labels(labels.tolist() if hasattr(labels, "tolist") else list(labels))


def _small_integers(labels: NDArray[np.integer]) -> Labels | None:
    n, span = len(labels), int(labels.max()) + 1
    if labels.min() < 0 or span > 2 * n:
        return None
    first = np.full(span, n, np.int32)
    np.minimum.at(first, labels, np.arange(n, dtype=np.int32))
    names = np.asarray(labels)[np.sort(first[first < n])]
    first[names] = np.arange(len(names))
    return Labels(first[labels], names)


def _any_labels(labels: list[Hashable]) -> Labels:
    numbers: dict[Hashable, int] = {}
    try:
        classes = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int32)
    except TypeError:
        position = next(place for place, label in enumerate(labels) if not _hashes(label))
        raise InvalidInput(
            f"label {position:,} is {_shown(labels[position])}, which cannot be hashed; "
            "use numbers, strings or tuples"
        ) from None
    for name, number in numbers.items():
        if type(name) not in (str, int) and not _equals_itself(name):
            raise _missing(int(np.argmax(classes == number)), _shown(name))
    return Labels(classes, np.fromiter(numbers, object, len(numbers)))


def _hashes(label: object) -> bool:
    try:
        hash(label)
    except TypeError:
        return False
    return True


def _equals_itself(label: object) -> bool:
    """NaN and NaT do not, and pandas' NA and tensors answer with no plain truth value."""
    if isinstance(label, tuple):
        return all(map(_equals_itself, label))
    answer = label == label
    return isinstance(answer, bool | np.bool) and bool(answer)


def _missing(position: int, found: str) -> InvalidInput:
    return InvalidInput(
        f"label {position:,} is {found}, which is a missing value or does not equal itself; "
        "give it a value, or leave that position out"
    )


def _shown(label: object) -> str:
    text = repr(label)
    return text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}..."
