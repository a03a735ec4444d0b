"""Ctrl-C inside a long compiled call, where Python's own handler would wait for the call's end.

The handlers here call only what is safe inside one. POSIX only.
"""

# interrupts.pxd declares the names that come from C.
# ruff: noqa: F821
# mypy: ignore-errors

import cython

_GRACE_MICROSECONDS = cython.declare(cython.int, 300_000)
_leftover = cython.declare(cython.p_const_char, cython.NULL)
_kept_alive = None


def watch(leftover: bytes) -> None:
    """Pass SIGINT on to Python. Unless it soon stops the real timer, remove a file and exit."""
    global _leftover, _kept_alive
    _leftover = leftover
    _kept_alive = leftover
    PyOS_setsig(SIGINT, _interrupted)  # Unlike `signal`, lets it break off a blocked read.


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _interrupted(number: cython.int) -> cython.void:
    timer = cython.declare(itimerval)
    getitimer(ITIMER_REAL, cython.address(timer))
    if not timer.it_value.tv_usec:  # Else a key held down would put the end off for ever.
        timer.it_value.tv_usec = _GRACE_MICROSECONDS
        signal(SIGALRM, _give_up)
        setitimer(ITIMER_REAL, cython.address(timer), cython.NULL)
    PyErr_SetInterrupt()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _give_up(number: cython.int) -> cython.void:
    unlink(_leftover)
    _exit(128 + SIGINT)
