"""Ending at once on Ctrl-C, and cleaning up before any signal ends the process."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator

# What a user, a closing terminal or a limit sends, and what ends a process that does not handle it.
_NAMES = {"SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU", "SIGBREAK"}
_ENDING = {number for number in signal.Signals if number.name in _NAMES}
# The clean-ups that are due, each with the one file that it removes, if that is all it does.
_due: dict[Callable[[], object], str | None] = {}


def end_promptly() -> None:
    """Let Ctrl-C raise KeyboardInterrupt as ever, but exit with 130 if a compiled call delays that.

    For a program's start. A Ctrl-C that the parent process ignores stays ignored.
    """
    if os.name != "posix":
        return
    # A library leaves these alone: its host may handle them in C, where Python cannot see it.
    _ENDING.update((signal.SIGALRM, signal.SIGUSR1, signal.SIGUSR2))
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
        _watch()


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
def cleaning_up(clean: Callable[[], object], only_file: str | None = None) -> Iterator[None]:
    """Call `clean` at the end of the block, even if that end is a signal.

    Ctrl-C waits for a compiled call in the block, unless all `clean` does is remove `only_file`.
    """
    fatal = [number for number in _ENDING if signal.getsignal(number) == signal.SIG_DFL]
    with _handling(fatal, _end):
        try:
            _due[clean] = only_file
            _watch()
            yield
        finally:
            with held():
                del _due[clean]
                clean()


def _interrupt(*_: object) -> None:
    signal.setitimer(signal.ITIMER_REAL, 0)
    raise KeyboardInterrupt


def _end(number: int, _: object) -> None:
    for clean in reversed(list(_due)):
        clean()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _watch() -> None:
    """Put the kernel's handler before ours, if it can do all the cleaning up that is due."""
    if _in_main_thread() and signal.getsignal(signal.SIGINT) is _interrupt:
        from permsmith._kernels import interrupts

        signal.signal(signal.SIGINT, _interrupt)
        file, *others = list(_due.values()) or [""]
        if file is not None and not others:
            interrupts.watch(os.fsencode(file))


@contextlib.contextmanager
def _handling(numbers: Iterable[int], handler: Callable[..., object]) -> Iterator[None]:
    """Only the main thread can set a handler, and only one set from Python can be put back."""
    before = {number: signal.getsignal(number) for number in numbers if _in_main_thread()}
    before = {number: old for number, old in before.items() if old not in (None, signal.SIG_IGN)}
    try:
        for number in before:
            signal.signal(number, handler)
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
        _watch()


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
