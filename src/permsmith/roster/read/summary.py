"""What the organiser is told about how their files were understood."""

from dataclasses import dataclass, field

from permsmith.roster.headings import Role


@dataclass
class Summary:
    """Notes say what was done. A warning says that the draw may not be the one that was meant."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, *sentences: str) -> None:
        """Add notes."""
        self.notes += sentences

    def warn(self, *sentences: str) -> None:
        """Add warnings, which begin in lower case."""
        self.warnings += sentences


def flag(heading: str, role: Role) -> str:
    """Return the flag that gives a column a role, quoted for a shell."""
    quoted = f"{heading}={role.value}".replace("'", "'\\''")
    return f"--column '{quoted}'"
