"""All that the judge knows of a problem. Inputs and outputs are bytes.

These are plain classes because `typing` and `dataclasses` would double the start-up of `solve`.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import BinaryIO

RIGHT, WRONG, MALFORMED = 0, 1, 2  # As testlib numbers them.


class Checker:
    """Judges outputs for one input."""

    blamed: int | None = None  # The place of the token that `check` found at fault, if it knows.

    def check(self, output: "BinaryIO") -> tuple[int, str]:
        """Return RIGHT, or what is amiss and why. Raise if the input is at fault."""
        raise NotImplementedError


class Case:
    """One valid input of size n."""

    shape = ""  # Noted by whoever asked for one.

    def __init__(self, text: bytes, n: int, origin: str = "") -> None:
        self.text, self.n = text, n
        self.origin = origin  # The command that prints it, if there is one.


class Inputs:
    """Generates and shrinks the valid inputs of a problem."""

    sizes: range
    shapes: "Mapping[str, str]"  # Descriptions by name. One is "random".
    is_listable = True  # Whether `every` works.
    size_name = "n"  # What reports call a size.
    caveat = ""  # What `every` chooses among, if even the smallest size has too many inputs.

    def every(self, n: int) -> "Iterator[Case]":
        """Yield the inputs of one size, the plainest first."""
        raise NotImplementedError

    def generate(self, shape: str, n: int, seed: int) -> Case:
        """Return the same input for the same arguments."""
        raise NotImplementedError

    def shorter(self, case: Case, start: int, stop: int) -> "Iterator[Case]":
        """Yield inputs that lack the positions start..stop-1."""
        raise NotImplementedError

    def plainer(self, case: Case, start: int, stop: int) -> "Iterator[Case]":
        """Yield inputs of the same size in which the part start..stop-1 is plainer."""
        raise NotImplementedError

    def doubts(self, failed: Case | None) -> list[str]:
        """Return what is amiss with the input that failed, or with all if none did."""
        return []


class Problem:
    name: str
    time_limit: float  # Seconds.
    memory_limit: int  # MiB.

    def validate(self, source: "BinaryIO") -> None:
        """Raise `InvalidInput` or `Infeasible` unless the contest could have used these bytes."""
        raise NotImplementedError

    def solve(self, source: "BinaryIO", output: "BinaryIO") -> None:
        """Write one right answer. This and `checker` raise `Undecided` if it is out of reach."""
        raise NotImplementedError

    def checker(self, source: "BinaryIO") -> Checker:
        raise NotImplementedError

    def inputs(self) -> Inputs:
        """This may load NumPy, which the other methods never do."""
        raise NotImplementedError

    def most_output(self, n: int) -> int:
        """The bytes that a solution may print."""
        raise NotImplementedError

    def answer(self, case: Case) -> bytes:
        """Return what `solve` writes."""
        import io

        output = io.BytesIO()
        self.solve(io.BytesIO(case.text), output)
        return output.getvalue()
