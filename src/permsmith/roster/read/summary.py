"""What the organiser is told about how their files were understood."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from permsmith._core.doubts import Doubt
from permsmith._core.errors import option
from permsmith._core.spelling import listing, shown
from permsmith.roster.headings import Role


class Skip(NamedTuple):
    """A row that gave nothing: its number, its text, and why, as in "has no name"."""

    row: int
    text: str
    reason: str


@dataclass
class Summary:
    """Notes say what was done. A warning says that the draw may not be the one that was meant."""

    notes: list[str] = field(default_factory=list)
    warnings: list[Doubt] = field(default_factory=list)

    def note(self, *sentences: str) -> None:
        """Add notes."""
        self.notes += sentences

    def warn(self, *sentences: str) -> None:
        """Add warnings, which begin in lower case."""
        self.warnings += (Doubt("people", sentence) for sentence in sentences)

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


def flag(heading: str, role: Role) -> str:
    """Return the option that gives a column a role, quoted for Python or for a shell."""
    quoted = f"{heading}={role.value}".replace("'", "'\\''")
    return option(f"columns={ {heading: role.value} }", f"--column '{quoted}'")
