"""Comparing outputs token by token, where any white space parts two tokens."""

import itertools
import math
import re
from typing import NamedTuple

from permsmith._core.errors import plural, quoted
from permsmith.judge.excerpts import decoded

_NUMBER = re.compile(rb"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_ROUNDING = 1e-4
_MAX_CLASSIFIED = 1000


class Leniency(NamedTuple):
    """How two tokens may differ and still match."""

    tolerance: float | None = None
    ignores_case: bool = False

    def allows(self, ours: bytes, theirs: bytes) -> bool:
        if self.ignores_case and decoded(ours).casefold() == decoded(theirs).casefold():
            return True
        if ours.lstrip(b"+-").isdigit() and theirs.lstrip(b"+-").isdigit():  # Integers are exact.
            return self.tolerance is not None and ours.lstrip(b"+-") == theirs.lstrip(b"+-") == b"0"
        return self.is_close(ours, theirs)

    def is_close(self, ours: bytes, theirs: bytes) -> bool:
        if self.tolerance is None or not (_NUMBER.fullmatch(ours) and _NUMBER.fullmatch(theirs)):
            return False
        found, expected = float(ours), float(theirs)
        # The last term is what reading them as binary numbers can add to the difference.
        allowed = self.tolerance * max(1, abs(expected)) + 2 * math.ulp(expected)
        return math.isfinite(expected) and abs(found - expected) <= allowed


STRICT = Leniency()


def first_difference(ours: list[bytes], theirs: list[bytes], leniency: Leniency = STRICT) -> int:
    """The first place where the tokens differ, or the shorter list's length."""
    pairs = enumerate(zip(ours, theirs, strict=False))
    places = (place for place, (a, b) in pairs if a != b and not leniency.allows(a, b))
    return next(places, min(len(ours), len(theirs)))


def mismatch(output: bytes, answer: bytes, leniency: Leniency = STRICT) -> tuple[int, str] | None:
    """Say at which token an output differs from the reference's answer, and how, if it does."""
    if output == answer or (found := output.split()) == (expected := answer.split()):
        return None
    if (place := first_difference(found, expected, leniency)) == len(found) == len(expected):
        return None
    return place, _describe(found, expected, place, leniency)


def _describe(found: list[bytes], expected: list[bytes], place: int, leniency: Leniency) -> str:
    ours, theirs = (
        quoted(decoded(tokens[place])) if place < len(tokens) else None
        for tokens in (found, expected)
    )
    if not ours:
        return (
            f"the output ends after {plural(place, 'value')}; the reference goes on with {theirs}"
        )
    if not theirs:
        return f"the reference ends after {plural(place, 'value')}; the output goes on with {ours}"
    reason = f"value {place + 1:,} is {ours}, but the reference has {theirs}"
    if Leniency(ignores_case=True).allows(found[place], expected[place]):
        return f"{reason}; if the problem allows that, give --ignore-case"
    if leniency.tolerance is None and Leniency(_ROUNDING).allows(found[place], expected[place]):
        return f"{reason}; if the problem allows that, give --tolerance"
    if leniency.tolerance is not None and leniency.is_close(found[place], expected[place]):
        return (
            f"{reason}; --tolerance does not cover two integers, since a count or a sum must be "
            "exact. If they are real numbers, let the reference print a decimal point"
        )
    return reason


def has_shape_of(output: bytes, answer: bytes) -> bool:
    """Whether it has as many values, with its numbers where the answer has them."""
    found, expected = output.split(), answer.split()
    pairs = ((a, b) for a, b in zip(found, expected, strict=False) if a != b)
    kinds = (bool(_NUMBER.fullmatch(a)) == bool(_NUMBER.fullmatch(b)) for a, b in pairs)
    return len(found) == len(expected) and all(itertools.islice(kinds, _MAX_CLASSIFIED))
