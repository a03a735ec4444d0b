"""How long work reports its progress. Nothing is shown unless a program sets `display`."""

import sys
import time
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
    if not sys.stderr.isatty():
        yield lambda _steps: None
        return
    due, done, bar = time.monotonic() + 0.5, 0, None

    def advance(steps: int) -> None:
        nonlocal done, bar
        done += steps
        if bar is not None:
            bar.update(steps)
        elif time.monotonic() >= due:  # Short work does not even pay for the import.
            from tqdm import tqdm

            bar = tqdm(desc=label, total=total, initial=done, unit=f" {unit}", leave=False)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
