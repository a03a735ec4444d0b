"""The organiser's own text, with {giver} and {receiver} in it."""

import difflib
import re
from collections.abc import Callable

from permsmith._core.errors import InvalidInput
from permsmith._core.spelling import listing, shown
from permsmith.tables.text import decode

Say = Callable[[str], object]

LONGEST_TEXT = 100_000
_DOCUMENTS = (b"{\\rtf", b"%PDF", b"PK\x03\x04")
_BLANKS = ("giver", "receiver")
_BRACED = re.compile(r"\{\{ *(\w+) *\}\}|\{ *(\w+) *\}")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def message_in(content: bytes, source: str, say: Say) -> str:
    """Return the text of a message file."""
    try:
        if content.startswith(_DOCUMENTS):
            raise InvalidInput
        text, _, encoding, is_guess, _ = decode(content, source)
    except InvalidInput:
        raise InvalidInput(f"{source} is not plain text; save the message as UTF-8 text") from None
    if is_guess:
        say(f"Warning: {source} is not UTF-8, and was read as {encoding}; check its accents.")
    return text


class Template:
    """Text cut at its blanks. Every other brace stays as it is."""

    def __init__(self, text: str, place: str, say: Say) -> None:
        if not isinstance(text, str):
            raise InvalidInput(f"{place} must be a string, not {type(text).__name__}")
        if len(text) > LONGEST_TEXT:
            raise InvalidInput(f"{place} is over {LONGEST_TEXT:,} characters, which is the limit")
        if found := _NOT_TEXT.search(text):
            raise InvalidInput(f"{place} holds {shown(found[0])}, which is not text; remove it")
        text = "\n".join(text.removeprefix("\ufeff").splitlines()).strip()
        self.pieces: list[str] = []  # Before, between and after the blanks.
        self.blanks: list[str] = []
        start, others = 0, dict[str, None]()
        for match in _BRACED.finditer(text):
            if (word := (match[1] or match[2]).lower()) in _BLANKS:
                self.pieces.append(text[start : match.start()])
                self.blanks.append(word)
                start = match.end()
            elif meant := difflib.get_close_matches(word[:20], _BLANKS, 1, 0.8):
                raise InvalidInput(f"{place} has {shown(match[0])}; did you mean {{{meant[0]}}}?")
            else:
                others[shown(match[0])] = None
        self.pieces.append(text[start:])
        if others:
            say(
                f"Warning: {place} is filled in only at {{giver}} and {{receiver}}, "
                f"and not at {listing(list(others))}."
            )

    def filled(self, giver: str, receiver: str, quote: Callable[[str], str] = str) -> str:
        """Return the text with its blanks filled in, and with `quote` applied to the rest."""
        values = {"giver": giver, "receiver": receiver}
        parts = [quote(self.pieces[0])]
        for blank, piece in zip(self.blanks, self.pieces[1:], strict=True):
            parts += values[blank], quote(piece)
        return "".join(parts)
