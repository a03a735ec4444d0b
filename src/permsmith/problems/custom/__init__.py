"""Inputs for a problem of the user's own. This module, which the parser reads, loads no NumPy."""

from typing import NamedTuple

FAMILIES = ("permutations", "derangements", "single-cycles", "hossas", "involutions", "pairings")
DEFAULT_MAX_N, LARGEST_N = 1000, 10**7
LARGEST_VALUE = 10**18  # Of either sign; the difference of two fits in 64 bits.
TIME_LIMIT, MEMORY_LIMIT = 2.0, 256  # Seconds and MiB, by default.


class ValueRange(NamedTuple):
    low: int
    high: int | None  # None stands for n.
