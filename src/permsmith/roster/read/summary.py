"""What the organiser is told about how their files were understood."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from permsmith._core.doubts import Answer, Doubt
from permsmith._core.errors import option
from permsmith._core.spelling import listing, shown
from permsmith.roster.headings import Role

_MEANINGS = {
    Role.GROUP: "People with the same value do not draw each other",
    Role.APART: "The people named and the person do not draw each other",
    Role.NOT_TO: "The person does not draw the people named",
    Role.GIVES_TO: "The person must draw the people named",
    Role.IGNORE: "Ignore this column",
}


class Skip(NamedTuple):
    """A row that gave nothing: its number, its text, and why, as in "has no name"."""

    row: int
    text: str
    reason: str


@dataclass
class Summary:
    """Notes say what was done. A doubt says that the draw may not be the one that was meant."""

    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def note(self, *sentences: str) -> None:
        """Add notes."""
        self.notes += sentences

    def doubt(self, kind: str, sentence: str, rows: Iterable[int] = (), *answers: Answer) -> None:
        """Add a doubt."""
        self.doubts.append(doubt(kind, sentence, rows, *answers))

    def note_skips(self, skips: Iterable[Skip], where: str = "") -> None:
        """Add one note for each reason."""
        by_reason = defaultdict(list)
        for skip in sorted(skips):
            by_reason[skip.reason].append(skip)
        for reason, alike in by_reason.items():
            rows = listing([str(skip.row) for skip in alike], 30)
            texts = listing(list(dict.fromkeys(shown(skip.text) for skip in alike)), 3)
            if len(alike) == 1:
                self.note(f"Skipped row {rows}{where}: {texts} {reason}.")
            else:
                self.note(f"Skipped rows {rows}{where} ({texts}): each {reason}.")


def about(items: Sequence[str], sentence: str, most: int = 8) -> list[str]:
    """Return the sentence with the items listed in place of {}, or nothing if there are none."""
    return [sentence.replace("{}", listing(items, most), 1)] if items else []


def doubt(kind: str, sentence: str, rows: Iterable[int] = (), *answers: Answer) -> Doubt:
    """Return a doubt whose last answer accepts the guess. Its advice follows from the others."""
    guess = Answer("Go on as permsmith guessed", "accept", [kind])
    advice = " or ".join(map(_typed, answers))
    return Doubt(kind, sentence, advice, sorted(set(rows)), [*answers, guess])


def as_role(heading: str, role: Role) -> Answer:
    """Return the answer that gives a column a role."""
    return Answer(_MEANINGS[role], "columns", {heading: role.value})


def _typed(answer: Answer) -> str:
    """Return an answer as the user types it, in Python or in a shell."""
    _, argument, value = answer
    flag, texts = option(argument), value if isinstance(value, list) else [value]
    if argument == "columns":
        flag, texts = "--column", ["=".join(item) for item in value.items()]
    flags = [f"{flag} '" + text.replace("'", "'\\''") + "'" for text in texts] or ["--no-groups"]
    return option(f"{argument}={value!r}", " ".join(flags[:5]) + " ..." * (len(flags) > 5))
