"""What the judge and its supervisors tell each other about one run of a program."""

import enum
import re
from typing import NamedTuple

MIB = 1 << 20
# Python's and Java's words. Of a stack overflow in Java, only frames are left in what we keep.
_LOST_THREAD = re.compile(rb"^Exception in thread |^(\tat .*\n){30}", re.M)


class Verdict(enum.StrEnum):
    PASSED = "passed"
    WRONG_ANSWER = "wrong-answer"
    CRASH = "crash"
    TIME_LIMIT = "time-limit"
    MEMORY_LIMIT = "memory-limit"
    OUTPUT_LIMIT = "output-limit"


LIMIT_VERDICTS = (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)


class Limits(NamedTuple):
    seconds: float  # Of CPU time.
    memory: float  # MiB, resident. The stack may take all of it.


class Program(NamedTuple):
    command: tuple[str, ...]
    is_isolated: bool = False  # It runs in a scratch directory, not in the current one.
    is_sanitized: bool = False
    calls_freopen: bool = False
    own_stack: int = 0  # Bytes of stack that it takes whatever the system's limit is; 0 if none.
    plain_build: tuple[str, ...] = ()  # If its variables are filled, how to build it without that.
    note: str = ""  # On how it was built, if that is unusual.


class Request(NamedTuple):
    """Run a program on what is in the input file. In its place, None means "stop that run"."""

    program: Program
    limits: Limits
    max_output: int  # Bytes.
    stop: Limits | None = None  # Lets a program that broke the limits go on, to be measured.
    joins_streams: bool = False  # Standard error goes to the output.


class Ending(NamedTuple):
    """How a run ended. It has passed if it kept to the limits and exited with status 0."""

    verdict: Verdict
    reason: str
    status: int | None  # Minus the signal, if one killed it; None if we stopped it.
    seconds: float
    memory: float  # MiB; 0 if there was too little to measure.
    stderr: bytes  # Its end, or the start of a sanitizer's report.
    has_finding: bool  # Of a sanitizer.
    seems_redirected: bool = False  # It calls freopen, and has not read the input that we gave it.
    short_stack: int = 0  # Its bytes of stack, if that is less than the memory limit called for.

    @property
    def has_lost_thread(self) -> bool:
        """Contest programs recurse in a thread, whose uncaught exception leaves the status 0."""
        return bool(_LOST_THREAD.search(self.stderr))
