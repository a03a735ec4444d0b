"""All that the judge knows of a problem. Inputs and outputs are bytes.

These are plain classes because `typing` and `dataclasses` would double the start-up of `solve`.
"""

import io

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from typing import Any, BinaryIO, TypeAlias

    Step: TypeAlias = Callable[[int, int], Iterator[Any]]

RIGHT, WRONG, MALFORMED = 0, 1, 2  # As testlib numbers them.
MIXED = "mixed"  # The shape in which each part of an input takes a shape of its own.
SMALL_VALUES, SEVERAL_CASES, MANY_CASES = "small-values", "several-cases", "many-cases"


class Checker:
    """Judges outputs for one input."""

    blamed: int | None = None  # The place of the token that `check` found at fault, if it knows.
    hint = ""  # Why an output that `check` refused may be right all the same.

    def check(self, output: "BinaryIO") -> tuple[int, str]:
        """Return RIGHT, or what is amiss and why. Raise if the input is at fault."""
        raise NotImplementedError


class Case:
    """One valid input of size n."""

    shape = ""  # Noted by whoever asked for one.
    file = ""  # Its path, if the user gave it.

    def __init__(self, text: bytes, n: int, origin: str = "") -> None:
        self.text, self.n = text, n
        self.origin = origin  # The command that prints it, if there is one.


class Edit:
    """One way to simplify an input. `step(start, stop)` applies it to a block of its positions.

    The simpler input has an edit of the same name. A number in a name is the place of one case or
    query, and so marks an edit that concerns only that one.
    """

    def __init__(
        self, name: tuple[str | int, ...], length: int, step: "Step", *, removes: bool = False
    ) -> None:
        self.name, self.length, self.step = name, length, step
        self.removes = removes  # If not, it makes the block plainer.


class Inputs:
    """Generates and shrinks the valid inputs of a problem."""

    sizes: range
    shapes: "Mapping[str, str]"  # Descriptions by name.
    usual_shapes: "Sequence[str]" = ("random",)  # Each is drawn as often as all others together.
    easy_shape = "random"  # On which a reference should be quick, if the size allows that.
    is_listable = True  # Whether `every` works.
    lists_plainest_first = True  # Then a failure among the listed inputs needs no shrinking.
    size_name = "n"  # What reports call a size; empty if the inputs have none.
    caveat = ""  # What `every` chooses among, if even the smallest size has too many inputs.
    assumption = ""  # What we had to guess about the valid inputs.

    def every(self, n: int) -> "Iterator[Case]":
        """Yield the inputs of one size. Raise `Undecided` if the next is too hard to find."""
        raise NotImplementedError

    def small_values(self) -> "Iterator[Case]":
        """Yield tiny inputs with the values that `every` leaves out, the plainest first."""
        return iter(())

    def generate(self, shape: str, n: int, seed: int) -> Case:
        """Return the same input for the same arguments."""
        raise NotImplementedError

    def largest(self, shape: str, seed: int) -> Case:
        return self.generate(shape, self.sizes[-1], seed)

    def read(self, text: bytes) -> Case:
        """Return an input from elsewhere. Raise `InvalidInput` or `Infeasible` if it is invalid."""
        raise NotImplementedError

    def edits(self, case: Case) -> "Iterator[Edit]":
        """Yield the ways to simplify an input. What they make is valid, and never leads back."""
        raise NotImplementedError

    def named(self, n: int) -> str:
        return f"size {n:,}" if self.size_name in ("size", "") else f"{self.size_name} = {n:,}"

    def likely_size(self, text: bytes) -> int:
        """Guess the size of an input that no format has read, by its number of words."""
        return min(max(len(text.split()), self.sizes[0]), self.sizes[-1])

    def warnings(self, failed: Case | None) -> list[str]:
        """Return what is amiss with the input that failed, or with all if none did."""
        return []


class Problem:
    name: str
    time_limit: float  # Seconds.
    memory_limit: int  # MiB.

    def validate(self, source: "BinaryIO", line_end: bytes = b"\n") -> None:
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

    def max_output(self, n: int) -> int:
        """The bytes that a solution may print."""
        raise NotImplementedError

    def refusal(self, case: Case) -> str | None:
        """Say why an input must not be used, though `inputs` made it."""
        return None

    def hurry(self) -> None:
        """Let `checker` give up sooner from now on, since it has kept the search waiting."""

    def warnings(self) -> list[str]:
        """Return reasons not to trust a pass."""
        return []

    def answer(self, case: Case) -> bytes:
        """Return what `solve` writes."""
        output = io.BytesIO()
        self.solve(io.BytesIO(case.text), output)
        return output.getvalue()
