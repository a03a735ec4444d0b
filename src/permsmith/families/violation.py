"""Why a sequence is not a member of a family."""

from dataclasses import dataclass

from permsmith._core.flaws import Flaw


@dataclass(frozen=True)
class Violation:
    """The reason why something is not a member. `str()` explains it in a sentence.

    `positions` prove it. A repeated entry has two, a fixed point one, and a wrong length none.

    >>> from permsmith import Hossas
    >>> Hossas(4).violation([2, 1, 3, 0]).positions
    (0, 2, 3)
    """

    positions: tuple[int, ...]
    _message: Flaw

    def __str__(self) -> str:
        return str(self._message)

    def __repr__(self) -> str:
        return f"<Violation: {self}>"


def flaw_of(violation: Violation) -> Flaw:
    """Return the reason in a form that can be reworded or counted from 1."""
    return violation._message
