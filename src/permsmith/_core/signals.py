"""Ending at once on Ctrl-C, and cleaning up before any signal ends the process."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator

# What a user, a closing terminal or a limit sends, and what ends a process that does not handle it.
_NAMES = {"SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU", "SIGBREAK"}
_ENDING = {number for number in signal.Signals if number.name in _NAMES}
_due: list[Callable[[], object]] = []  # The clean-ups of all the blocks that are open.


def end_promptly() -> None:
    """Let the system end a program on Ctrl-C, since Python would wait for a compiled call.

    No `finally` runs then, so whatever must be undone belongs in `cleaning_up`. Windows keeps
    KeyboardInterrupt, because there a file must be closed before it can be removed.
    """
    if os.name != "posix":
        return
    # A library leaves these alone: its host may handle them in C, where Python cannot see it.
    _ENDING.update((signal.SIGALRM, signal.SIGUSR1, signal.SIGUSR2))
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # And not ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def unwinding() -> contextlib.AbstractContextManager[None]:
    """Let Ctrl-C raise KeyboardInterrupt in a block whose libraries clean up after themselves."""
    return _handling([signal.SIGINT], signal.default_int_handler)


@contextlib.contextmanager
def held() -> Iterator[None]:
    """Keep signals waiting until the end of a short block that must not stop halfway."""
    arrived: list[int] = []
    try:
        with _handling(_ENDING, lambda number, _: arrived.append(number)):
            yield
    finally:
        for number in arrived:
            signal.raise_signal(number)


@contextlib.contextmanager
def cleaning_up(clean: Callable[[], object]) -> Iterator[None]:
    """Call `clean` at the end of the block, even if that end is a signal."""
    fatal = [number for number in _ENDING if signal.getsignal(number) == signal.SIG_DFL]
    with _handling(fatal, _end):
        try:
            _due.append(clean)
            yield
        finally:
            with held():
                _due.remove(clean)
                clean()


def _end(number: int, _: object) -> None:
    for clean in _due[::-1]:
        clean()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


@contextlib.contextmanager
def _handling(numbers: Iterable[int], handler: Callable[..., object]) -> Iterator[None]:
    """Only the main thread can set a handler, and only one set from Python can be put back."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in numbers if is_main}
    before = {number: old for number, old in before.items() if old not in (None, signal.SIG_IGN)}
    try:
        for number in before:
            signal.signal(number, handler)
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
