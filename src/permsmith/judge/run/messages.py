"""What the stress test and its supervisors tell each other about one run of the program."""

import enum
from typing import NamedTuple

MIB = 1 << 20


class Verdict(enum.StrEnum):
    PASSED = "passed"
    WRONG_ANSWER = "wrong-answer"
    CRASH = "crash"
    TIME_LIMIT = "time-limit"
    MEMORY_LIMIT = "memory-limit"
    OUTPUT_LIMIT = "output-limit"


class Limits(NamedTuple):
    seconds: float  # Of CPU time.
    memory: float  # MiB, resident.


class Request(NamedTuple):
    """Run the program on what is in the input file. In its place, None means "stop that run"."""

    limits: Limits
    most_output: int  # Bytes.


class Ending(NamedTuple):
    """How a run ended. It has passed if it kept to the limits and exited with status 0."""

    verdict: Verdict
    reason: str
    stderr: bytes  # Its end.
    seconds: float
