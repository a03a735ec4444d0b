"""Showing a program's text briefly, and safely for a terminal."""

from permsmith._core.errors import plural

_MAX_LINES, _MAX_LINE = 12, 300
_HEAD, _TAIL = 60, 30  # Characters shown of a longer line.
_AROUND, _MAX_TOKEN = 5, 40


def section(title: str, text: bytes, *, end: bool = False) -> list[str]:
    """Return a title and, indented, the text's first lines or those at its `end`."""
    if not text:
        return [f"{title}: nothing"]
    text = text.replace(b"\r\n", b"\n").removesuffix(b"\n")
    # A flood of short lines would take many times its size in memory if all of it were split.
    parts = text.rsplit(b"\n", _MAX_LINES) if end else text.split(b"\n", _MAX_LINES)
    lines = list(map(decoded, parts[-_MAX_LINES:] if end else parts[:_MAX_LINES]))
    if (hidden := text.count(b"\n") + 1 - _MAX_LINES) > 0:
        lines.insert(0 if end else _MAX_LINES, f"... ({plural(hidden, 'more line')})")
    return [f"{title}:", *(f"  {printable(_shortened(line))}".rstrip() for line in lines)]


def window(title: str, tokens: list[bytes], place: int) -> list[str]:
    """Return a section of the tokens around one, which is in brackets."""
    start, stop = max(0, min(place, len(tokens)) - _AROUND), place + _AROUND + 1
    shown = [decoded(token) for token in tokens[start:stop]]
    shown = [text if len(text) <= _MAX_TOKEN else f"{text[:_MAX_TOKEN]}..." for text in shown]
    if place < len(tokens):
        shown[place - start] = f"[{shown[place - start]}]"
    else:
        shown.append("[the end]")
    line = " ".join(["..."] * (start > 0) + shown + ["..."] * (stop < len(tokens)))
    return [f"{title}, around value {place + 1:,}:", f"  {printable(line)}"]


def is_whole(text: bytes) -> bool:
    """Whether `section` shows all of it."""
    lines = text.splitlines()
    return len(lines) <= _MAX_LINES and all(len(line) <= _MAX_LINE for line in lines)


def decoded(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)


def _shortened(line: str) -> str:
    """Cut the middle out of a long line, between words if it has any."""
    if len(line) <= _MAX_LINE:
        return line
    return f"{line[:_HEAD].rsplit(' ', 1)[0]} ... {line[-_TAIL:].split(' ', 1)[-1]}"
