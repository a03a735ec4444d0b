"""Comparing outputs token by token, where any white space parts two tokens."""

import math

from permsmith._core.errors import plural, quoted
from permsmith.judge.excerpts import decoded


def first_difference(ours: list[bytes], theirs: list[bytes]) -> int:
    """The first place where the tokens differ, or the shorter list's length."""
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(ours), len(theirs)))


def mismatch(output: bytes, answer: bytes) -> str | None:
    """Say how an output differs from the reference's answer, if it does."""
    if output == answer or (found := output.split()) == (expected := answer.split()):
        return None
    place = first_difference(found, expected)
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
    if _are_alike(found[place], expected[place]):
        reason += "; if the problem allows that, give a --checker"
    return reason


def _are_alike(a: bytes, b: bytes) -> bool:
    """Whether they differ only in case, or as real numbers by rounding."""
    if a.lower() == b.lower():
        return True
    try:
        return b"." in a + b and math.isclose(float(a), float(b), rel_tol=1e-4, abs_tol=1e-4)
    except ValueError:
        return False
