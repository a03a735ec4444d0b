"""Threads for long compiled work: to share it between cores, and to hear Ctrl-C meanwhile."""

import contextvars
import ctypes
import os
import threading
from collections import deque
from collections.abc import Callable, Generator
from concurrent import futures
from typing import TypeVar, TypeVarTuple

from permsmith._core.errors import InvalidInput, quoted

LONG = 2 * 10**6  # Entries. No single pass over fewer takes a second.

_GRACE_SECONDS = 0.3  # For interrupted work to stop, as it mostly does, before the caller goes on.

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """Return the cores that this process may use, or PERMSMITH_THREADS if that is fewer."""
    if not (limit := os.environ.get("PERMSMITH_THREADS", "").strip()):
        return cores()
    if not limit.isdecimal() or int(limit) < 1:
        raise InvalidInput(
            f"PERMSMITH_THREADS is {quoted(limit)}; it must be a whole number of at least 1"
        )
    return min(cores(), int(limit))


def map_chunks(work: Callable[[int], _Result], chunks: int) -> Generator[_Result, None, None]:
    """Yield work(0), work(1) and so on, in that order, while threads compute the next few.

    A chunk must release the GIL, write only to its own buffers and take its random numbers from
    its number alone. It should take 1 to 100 ms, since Ctrl-C waits for those that are running.
    The caller may stop early. No thread starts until it asks for a second result, so short work
    pays nothing for them.
    """
    if chunks:
        yield work(0)
    if chunks <= 2 or (threads := thread_count()) == 1:
        yield from map(work, range(1, chunks))
        return
    pool = futures.ThreadPoolExecutor(threads, "permsmith")
    ahead: deque[futures.Future[_Result]] = deque()
    try:
        for chunk in range(1, chunks):
            ahead.append(pool.submit(work, chunk))
            if len(ahead) == 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def interruptibly(
    entries: int, work: Callable[[*_Arguments], _Result], *arguments: *_Arguments
) -> _Result:
    """Return work(*arguments). With many entries it runs in a thread, and this one only waits.

    NumPy and GMP cannot look for Ctrl-C as a kernel's loop does, and Python would wait for them.
    If a signal ends the wait, the work is told to stop. It does so when its compiled call returns
    or heeds signals. So the work must release the GIL in such calls, and must not write to
    anything that the caller will read after an interruption.
    """
    if entries < LONG or threading.current_thread() is not threading.main_thread():
        return work(*arguments)
    outcome: futures.Future[_Result] = futures.Future()

    def run() -> None:
        try:
            outcome.set_result(work(*arguments))
        except BaseException as error:
            if not outcome.done():
                outcome.set_exception(error)

    # A daemon, so that the program need not wait for it to end.
    thread = threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True)
    try:
        try:
            thread.start()
        except RuntimeError:  # The system has no thread to spare.
            return work(*arguments)
        while not outcome.done():
            futures.wait([outcome], 0.1)  # On Windows, Ctrl-C cannot end a wait without a limit.
    finally:
        if thread.ident and not outcome.done():
            # A thread ends silently on SystemExit.
            send = ctypes.pythonapi.PyThreadState_SetAsyncExc
            send(ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit))
            thread.join(_GRACE_SECONDS)
    return outcome.result()
