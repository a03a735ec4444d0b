"""Ctrl-C in a compiled loop."""


def heed_signals(steps: int) -> int:
    """Give Python a chance to interrupt the caller, and return the steps still to be counted.

    A loop calls `steps = heed_signals(steps + work)`, with or without the GIL. The compiled twin in
    _signals.pxd calls this one only after some millions of steps. Entering any Python function is
    enough: there the interpreter runs signal handlers, and raises what another thread has sent.
    A C function that calls this needs `except -1`, so that KeyboardInterrupt can leave it.
    """
    return 0
