"""All that the judge knows of a problem. Inputs and outputs are bytes.

These are plain classes because `typing` and `dataclasses` would double the start-up of `solve`.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any, BinaryIO, TypeAlias

    Step: TypeAlias = Callable[[int, int], Iterator[Any]]
    Maker: TypeAlias = Callable[[int, int, bool], "Case"]  # Takes the arguments of `generate`.

RIGHT, WRONG, MALFORMED = 0, 1, 2  # As testlib numbers them.
MIXED = "mixed"  # The shape in which each part of an input takes a shape of its own.
SMALL_VALUES, SEVERAL_CASES, MANY_CASES = "small-values", "several-cases", "many-cases"


def testlib_line_end() -> bytes:
    """What testlib's validators demand here, and so what we must write for them."""
    return b"\r\n" if sys.platform == "win32" else b"\n"


def first_difference(ours: "Sequence[object]", theirs: "Sequence[object]") -> int:
    """The first position where two sequences differ, or the shorter one's length."""
    places = () if ours == theirs else enumerate(zip(ours, theirs, strict=False))
    return next((place for place, (a, b) in places if a != b), min(len(ours), len(theirs)))


class Checker:
    """Judges outputs for one input."""

    blamed: int | None = None  # The place of the token that `check` found at fault, if it knows.
    hint = ""  # Why an output that `check` refused may be right all the same.

    def check(self, output: "BinaryIO") -> tuple[int, str]:
        """Return RIGHT, or what is amiss and why. Raise if the input is at fault."""
        raise NotImplementedError


class Case:
    """One valid input of size n. Its `edits` make valid inputs, and never lead back."""

    shape = ""  # If it was drawn, and there are several.
    file = ""  # Its path, if the user gave it.
    origin = ""  # The command that prints it, if there is one.

    def __init__(self, text: bytes, n: int, edits: "Callable[[], Iterable[Edit]]" = tuple) -> None:
        self.text, self.n, self.edits = text, n, edits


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
    """Makes the valid inputs of a problem. As it is, it has only the shapes that it is given."""

    meanings: "Mapping[str, str]"  # Of the shapes, for the help.
    usual_shapes: "Sequence[str]" = ()  # Each is drawn as often as all others together.
    is_listable = False  # Whether `every` lists anything.
    lists_plainest_first = False  # Then a failure among the listed inputs needs no shrinking.
    size_name = ""  # What reports call a size; empty if the inputs have none.
    caveat = ""  # What `every` chooses among, if even the smallest size has too many inputs.

    def __init__(self, sizes: range) -> None:
        self.sizes = sizes
        self.shapes: dict[str, Maker] = {}

    def every(self, n: int) -> "Iterator[Case]":
        """Yield the inputs of one size. Raise `Undecided` if the next is too hard to find."""
        return iter(())

    def small_values(self) -> "Iterator[Case]":
        """Yield tiny inputs with the values that `every` leaves out, the plainest first."""
        return iter(())

    def generate(self, shape: str, n: int, seed: int, is_largest: bool = False) -> Case:
        """Return the same input for the same arguments. A largest one has every size at its top."""
        case = self.shapes[shape](n, seed, is_largest)
        case.shape = shape if len(self.shapes) > 1 else ""
        return case

    def largest(self, shape: str, seed: int) -> Case:
        return self.generate(shape, self.sizes[-1], seed, is_largest=True)

    def read(self, text: bytes) -> Case:
        """Return an input from elsewhere. Raise `InvalidInput` or `Infeasible` if it is invalid."""
        return self.unread(text)

    def unread(self, text: bytes) -> Case:
        """Return an input that cannot be edited. Its size is guessed by its number of words."""
        return Case(text, min(max(len(text.split()), self.sizes[0]), self.sizes[-1]))

    def named(self, n: int) -> str:
        return f"size {n:,}" if self.size_name in ("size", "") else f"{self.size_name} = {n:,}"


class Problem:
    name: str
    time_limit: float  # Seconds.
    memory_limit: int  # MiB.

    def answer(self, text: bytes) -> bytes:
        """Return one right answer. This and `checker` raise `Undecided` if it is out of reach."""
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

    def warnings(self, failed: Case | None) -> "Iterable[str]":
        """Return what is amiss with the input that failed, or else reasons not to trust a pass."""
        return []
