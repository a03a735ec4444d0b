"""The exceptions that permsmith raises, and the words that their messages share."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

HAS_ORTOOLS_WHEEL = sys.version_info < (3, 15) and "ARM64" not in sys.version  # See pyproject.toml.
_MAX_QUOTE = 24
_is_command_line = False


class Error(Exception):
    """The root of permsmith's own exceptions."""


class InvalidInput(Error, ValueError):
    """The input is malformed, breaks a stated promise or is past a limit."""


class Infeasible(Error, ValueError):
    """The input is well formed, and it is proved that nothing satisfies it."""


class Undecided(Error):
    """The time allowed ran out before an answer or a proof of none was found."""


class MissingExtra(Error, ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Say in one line how to install those of an extra's `modules` that are missing.

    Imports none of them.
    """
    from importlib.util import find_spec  # `solve` must not pay for it.

    if missing := [module for module in modules if not find_spec(module)]:
        advice = f"pip install 'permsmith[{extra}]'"
        if "ortools" in missing and not HAS_ORTOOLS_WHEEL:
            advice = f"with Python 3.14 or older (on Windows, its x64 build), {advice}"
        raise MissingExtra(
            f"{purpose} needs {' and '.join(missing)}, from the {extra} extra: {advice}"
        )


def quoted(text: str, longest: int = _MAX_QUOTE) -> str:
    """Return text short enough for a message, with control characters escaped."""
    return repr(text if len(text) <= longest else text[:longest] + "...")


def plural(number: int, noun: str) -> str:
    """Return "1 value" or "2,000 values"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def option(argument: str, flag: str = "") -> str:
    """Name an option as the user gives it: `argument` in Python, and `flag` on the command line.

    By default the flag is named after the argument. Call it when a message is made, not at import.

    >>> option("sit_out"), option("force=True"), option("sender", "--from")
    ('sit_out', 'force=True', 'sender')
    >>> with CommandLine():
    ...     option("sit_out"), option("force=True"), option("sender", "--from")
    ('--sit-out', '--force', '--from')
    """
    if not _is_command_line:
        return argument
    return flag or "--" + argument.partition("=")[0].replace("_", "-")


class CommandLine:
    """A block in which `option` names flags, in every thread."""

    def __enter__(self) -> None:
        global _is_command_line
        self._before, _is_command_line = _is_command_line, True

    def __exit__(self, *_: object) -> None:
        global _is_command_line
        _is_command_line = self._before


def shown(text: str) -> str:
    """Quote a name or a cell for a message."""
    return quoted(text, 60)


def listing(items: "Sequence[str]", most: int = 8, last: str = "and") -> str:
    """Return "A, B and C", cut short after `most` items."""
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    if len(items) < 2:
        return "".join(items)
    if any("," in item for item in items[:-1]):
        return f"{'; '.join(items[:-1])}; {last} {items[-1]}"
    return f"{', '.join(items[:-1])} {last} {items[-1]}"
