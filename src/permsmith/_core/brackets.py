"""Brackets round typed values, as in [1, 4, 2, 3], and hints for notations that are not read."""

from permsmith._core.errors import InvalidInput

BRACKETS = b"([{)]}"
ONE_PAIR = "put one pair round all the values (cycle notation is not read)"

_CLOSER = {"(": ")", "[": "]", "{": "}"}


class Brackets:
    """Follows the brackets in a text. The reader says where its values may have them."""

    def __init__(self) -> None:
        self.starts: list[int] = []  # How many values come before each opening bracket,
        self.ends: list[int] = []  # and before each closing one.
        self.opener = ""  # The one that is not closed yet.
        self._may_be_cycle = False

    def pass_over(self, text: bytes | bytearray, start: int, stop: int) -> None:
        """Take text[start:stop], which has no brackets."""
        if self._may_be_cycle:
            self._may_be_cycle = all(text.find(comma, start, stop) < 0 for comma in b",;")

    def meet(self, bracket: str, count: int) -> None:
        """Take a bracket that comes after `count` values."""
        if bracket in _CLOSER:
            if self.opener:
                raise InvalidInput(
                    f"{bracket!r} is inside {self.opener!r}; put one pair round the values"
                )
            self.opener, self._may_be_cycle = bracket, bracket == "("
            self.starts.append(count)
            return
        if not self.opener:
            raise InvalidInput(f"{bracket!r} has no opening bracket; {ONE_PAIR}")
        if bracket != _CLOSER[self.opener]:
            raise InvalidInput(
                f"{self.opener!r} is closed by {bracket!r}; expected {_CLOSER[self.opener]!r}"
            )
        if count == self.starts[-1]:
            raise InvalidInput("there are no values between the brackets")
        if self._may_be_cycle:
            raise InvalidInput(
                "round brackets without commas may be cycle notation, which is not read; "
                "give the value at each position, as in 2 3 1 or (2,3,1)"
            )
        self.opener = ""
        self.ends.append(count)

    def finish(self) -> None:
        """Take the end of the text."""
        if self.opener:
            raise InvalidInput(
                f"{self.opener!r} is never closed; expected {_CLOSER[self.opener]!r} at the end"
            )


def run_together(number: int) -> str:
    """Return a hint if a lone number may be several values, as 231 may, and otherwise ""."""
    digits = str(number)
    if 1 < len(digits) <= 10 and int(max(digits)) <= len(digits):
        return f"{digits} is read as one number; put spaces or commas between values, as in 2 3 1"
    return ""
