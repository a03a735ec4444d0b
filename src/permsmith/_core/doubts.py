"""Doubts: questions whose wrong answer would give a wrong result, lose data or reveal a secret.

A job gathers all its doubts and calls `settle` before it writes or sends anything.
"""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, Self, TypeAlias

from permsmith._core.errors import InvalidInput, listing, option

KINDS = {
    "encoding": "which letters the bytes of a file stand for",
    "header": "whether the first row is a header",
    "column": "what a column means",
    "rows": "which rows are items",
    "people": "who takes part",
    "spelling": "whether two spellings mean the same",
    "address": "whether an address belongs to its person",
    "mailed": "whether to replace or repeat what was mailed",
    "message": "whether a message is ready to be sent",
    "formula": "whether a spreadsheet may run a cell as a formula",
}

Accept: TypeAlias = str | Iterable[str]


class Answer(NamedTuple):
    """One way to settle a doubt: in plain words, and as a keyword argument with its value."""

    words: str
    argument: str
    value: Any


class Doubt(str):
    """A sentence that says what is unclear, and what permsmith would guess.

    Attributes:
        kind: The word that `accept` takes.
        argument: The argument or flag that settles it, as the user would type it. It may be empty.
        rows: The numbers of the file's rows that it is about, from 1.
        answers: The ways to settle it, for a front that offers choices.
    """

    kind: str
    argument: str
    rows: tuple[int, ...]
    answers: tuple[Answer, ...]

    def __new__(
        cls,
        kind: str,
        sentence: str,
        argument: str = "",
        rows: Iterable[int] = (),
        answers: Iterable[Answer] = (),
    ) -> Self:
        assert kind in KINDS
        self = super().__new__(cls, sentence)
        self.kind, self.argument = kind, argument
        self.rows, self.answers = tuple(rows), tuple(answers)
        return self

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.kind, self.sentence

    @property
    def sentence(self) -> str:
        """The doubt as plain text."""
        return str(self)

    def describe(self) -> str:
        """Return the kind, the sentence and what settles it, on one line."""
        advice = f" To settle it, give {self.argument}." if self.argument else ""
        return f"[{self.kind}] {self}{advice}"


class Ambiguous(InvalidInput):
    """A wrong guess about the input would do harm. `doubts` holds the open questions."""

    __module__ = "permsmith"

    def __init__(self, message: str, doubts: tuple[Doubt, ...] = ()) -> None:
        super().__init__(message)
        self.doubts = doubts


# A front with somebody to ask sets this. The function returns whether to go on as guessed.
ask: ContextVar[Callable[[Sequence[Doubt]], bool]] = ContextVar("ask", default=lambda _: False)


def accepted_kinds(accept: Accept) -> frozenset[str]:
    """Return the kinds that `accept` names, or refuse an unknown one."""
    kinds = (
        list(accept) if isinstance(accept, Iterable) and not isinstance(accept, str) else [accept]
    )
    for kind in kinds:
        if kind not in (*KINDS, "all"):
            known = listing([*KINDS, "all"], most=len(KINDS), last="or")
            raise InvalidInput(f"{option('accept')}: {kind!r} is no kind of doubt; give {known}")
    return frozenset(KINDS if "all" in kinds else kinds)


def settle(doubts: Iterable[Doubt], accept: Accept) -> tuple[Doubt, ...]:
    """Return the doubts if all are accepted, and otherwise raise Ambiguous with the open ones.

    >>> settle([Doubt("header", "Row 1 may be a header.")], "header")
    ('Row 1 may be a header.',)
    """
    kinds, found = accepted_kinds(accept), tuple(dict.fromkeys(doubts))
    unsettled = [doubt for doubt in found if doubt.kind not in kinds]
    if unsettled and not ask.get()(unsettled):
        needed = list(dict.fromkeys(doubt.kind for doubt in unsettled))
        flags = " ".join(f"--accept {kind}" for kind in needed)
        lines = [
            "nothing was done, because a wrong guess would do harm:",
            *(f"  {doubt.describe()}" for doubt in unsettled),
            f"To go on as permsmith guessed, give {option(f'accept={needed}', flags)}.",
        ]
        raise Ambiguous("\n".join(lines), tuple(unsettled))
    return found
