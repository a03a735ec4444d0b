"""How long work reports its progress. Nothing is shown unless a program sets `display`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

_Item = TypeVar("_Item")

Meter: TypeAlias = AbstractContextManager[Callable[[int], object]]
Display: TypeAlias = Callable[[str, int | None, str], Meter]

display: ContextVar[Display | None] = ContextVar("display", default=None)


def progress(label: str, total: int | None, unit: str) -> Meter:
    """Return a context that gives a function to call with each number of units done.

    `total` is None if it is not known. Enter it in the caller's thread.
    """
    show = display.get()
    return show(label, total, unit) if show else nullcontext(lambda _done: None)


def tracked(items: Iterable[_Item], label: str, total: int, unit: str) -> Iterator[_Item]:
    """Yield the items, and report each as done when the next is asked for."""
    with progress(label, total, unit) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def progress_bar(label: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """The display for a terminal. The bar appears after half a second."""
    from tqdm import tqdm  # A run in a pipe need not pay for the import.

    with tqdm(desc=label, total=total, unit=f" {unit}", leave=False, delay=0.5) as bar:
        yield bar.update
