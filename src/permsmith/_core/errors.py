"""The exceptions that permsmith raises, and the words that their messages share."""

_MAX_QUOTE = 24
_is_command_line = False


class Error(Exception):
    """The root of permsmith's own exceptions."""

    __module__ = "permsmith"


class InvalidInput(Error, ValueError):
    """The input is malformed, breaks a stated promise or is past a limit."""

    __module__ = "permsmith"


class Infeasible(Error, ValueError):
    """The input is well formed, and it is proved that nothing satisfies it."""

    __module__ = "permsmith"


class Undecided(Error):
    """The time allowed ran out before an answer or a proof of none was found."""

    __module__ = "permsmith"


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
