"""Comparing outputs token by token, where any white space parts two tokens."""

import itertools
import math
import re
from typing import BinaryIO

from permsmith._core.errors import plural, quoted
from permsmith.judge.excerpts import decoded
from permsmith.problems.protocol import RIGHT, WRONG, Checker

_NUMBER = re.compile(rb"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_ROUNDING = 1e-4
_MAX_CLASSIFIED = 1000
_SEVERAL_ANSWERS = "If the problem has several right answers, give --checker to decide among them."


class TokenChecker(Checker):
    """Compares an output with the reference's answer."""

    def __init__(self, answer: bytes, tolerance: float | None = None, ignores_case: bool = False):
        self._answer, self._tolerance, self._ignores_case = answer, tolerance, ignores_case

    def check(self, output: BinaryIO) -> tuple[int, str]:
        text = output.read()
        if text == self._answer or (found := text.split()) == (expected := self._answer.split()):
            return RIGHT, ""
        pairs = enumerate(zip(found, expected, strict=False))
        places = (place for place, (a, b) in pairs if a != b and not self._allows(a, b))
        self.blamed = place = next(places, min(len(found), len(expected)))
        if place == len(found) == len(expected):
            return RIGHT, ""
        ours, theirs = (quoted(decoded(b"".join(t[place : place + 1]))) for t in (found, expected))
        ends = f"ends after {plural(place, 'value')}"
        if place == len(found):
            return WRONG, f"the output {ends}; the reference goes on with {theirs}"
        if place == len(expected):
            return WRONG, f"the reference {ends}; the output goes on with {ours}"
        advice = self._advice(found[place], expected[place])
        if not advice and _has_shape_of(found, expected):
            self.hint = _SEVERAL_ANSWERS
        return WRONG, f"value {place + 1:,} is {ours}, but the reference has {theirs}{advice}"

    def _allows(self, ours: bytes, theirs: bytes) -> bool:
        if self._ignores_case and decoded(ours).casefold() == decoded(theirs).casefold():
            return True
        digits = ours.lstrip(b"+-"), theirs.lstrip(b"+-")
        is_exact = all(map(bytes.isdigit, digits)) and digits != (b"0", b"0")  # Two integers.
        return not is_exact and self._is_close(ours, theirs)

    def _is_close(self, ours: bytes, theirs: bytes) -> bool:
        if self._tolerance is None or not (_NUMBER.fullmatch(ours) and _NUMBER.fullmatch(theirs)):
            return False
        found, expected = float(ours), float(theirs)
        # The last term is what reading them as binary numbers can add to the difference.
        allowed = self._tolerance * max(1, abs(expected)) + 2 * math.ulp(expected)
        return math.isfinite(expected) and abs(found - expected) <= allowed

    def _advice(self, ours: bytes, theirs: bytes) -> str:
        if TokenChecker(b"", ignores_case=True)._allows(ours, theirs):
            return "; if the problem allows that, give --ignore-case"
        if self._tolerance is None and TokenChecker(b"", _ROUNDING)._allows(ours, theirs):
            return "; if the problem allows that, give --tolerance"
        if self._is_close(ours, theirs):
            return (
                "; --tolerance does not cover two integers, since a count or a sum must be "
                "exact. If they are real numbers, let the reference print a decimal point"
            )
        return ""


def _has_shape_of(found: list[bytes], expected: list[bytes]) -> bool:
    """Whether it has as many values, with its numbers where the answer has them."""
    pairs = ((a, b) for a, b in zip(found, expected, strict=False) if a != b)
    kinds = (bool(_NUMBER.fullmatch(a)) == bool(_NUMBER.fullmatch(b)) for a, b in pairs)
    return len(found) == len(expected) and all(itertools.islice(kinds, _MAX_CLASSIFIED))
