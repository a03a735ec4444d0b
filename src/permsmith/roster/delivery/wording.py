"""The organiser's own text, with {giver} and {receiver} in it."""

import difflib
import re
from collections.abc import Callable, Iterable

from permsmith._core.doubts import Accept, Doubt, settle
from permsmith._core.errors import InvalidInput
from permsmith._core.spelling import listing, shown
from permsmith.tables import MIB, File, read_file
from permsmith.tables.text import decode

Say = Callable[[str], object]

LONGEST_TEXT = 100_000
_DOCUMENTS = (b"{\\rtf", b"%PDF", b"PK\x03\x04")
_BLANKS = ("giver", "receiver")
_BRACED = re.compile(r"\{\{ *(\w+) *\}\}|\{ *(\w+) *\}")
# What other programs fill in, and so what an organiser may expect to be filled in here.
_OTHER_BLANK = re.compile(r"(?i)\{[^{}\n]{0,40}\w *\}|[\[<«$%] *(giver|receiver|name)\b *[\]>»%]?")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def accepted(doubts: Iterable[Doubt], accept: Accept) -> list[str]:
    """Raise Ambiguous if a doubt is open, and else return a note for each."""
    return [f"Accepted {doubt.describe()}" for doubt in settle(doubts, accept)]


def message_in(file: File) -> tuple[str, list[Doubt]]:
    """Return the text of a message file, and the doubt about its encoding if there is one."""
    content, source = read_file(file, MIB)
    try:
        if content.startswith(_DOCUMENTS):
            raise InvalidInput
        text, _, encoding, _, rivals = decode(content, source)
    except InvalidInput:
        raise InvalidInput(f"{source} is not plain text; save the message as UTF-8 text") from None
    is_close = any(content.decode(rival, "replace") != text for rival in rivals)
    sentence = f"{source} is not UTF-8. It is read as {encoding}, which may garble its accents."
    return text, [Doubt("encoding", sentence, "a file in UTF-8")] if is_close else []


class Template:
    """Text cut at its blanks. Every other brace stays as it is."""

    def __init__(self, text: str, place: str) -> None:
        if not isinstance(text, str):
            raise InvalidInput(f"{place} must be a string, not {type(text).__name__}")
        if len(text) > LONGEST_TEXT:
            raise InvalidInput(f"{place} is over {LONGEST_TEXT:,} characters, which is the limit")
        if found := _NOT_TEXT.search(text):
            raise InvalidInput(f"{place} holds {shown(found[0])}, which is not text; remove it")
        text = "\n".join(text.removeprefix("\ufeff").splitlines()).strip()
        self.pieces: list[str] = []  # Before, between and after the blanks.
        self.blanks: list[str] = []
        start = 0
        for match in _BRACED.finditer(text):
            if (word := (match[1] or match[2]).lower()) in _BLANKS:
                self.pieces.append(text[start : match.start()])
                self.blanks.append(word)
                start = match.end()
            elif meant := difflib.get_close_matches(word[:20], _BLANKS, 1, 0.8):
                raise InvalidInput(f"{place} has {shown(match[0])}; did you mean {{{meant[0]}}}?")
        self.pieces.append(text[start:])
        others = {shown(m[0]): None for piece in self.pieces for m in _OTHER_BLANK.finditer(piece)}
        sentence = (
            f"In {place}, {listing(list(others))} would stay as it is: only {{giver}} and "
            "{receiver} are filled in."
        )
        self.doubts = [Doubt("message", sentence)] if others else []

    def filled(self, giver: str, receiver: str, quote: Callable[[str], str] = str) -> str:
        """Return the text with its blanks filled in, and with `quote` applied to the rest."""
        values = {"giver": giver, "receiver": receiver}
        parts = [quote(self.pieces[0])]
        for blank, piece in zip(self.blanks, self.pieces[1:], strict=True):
            parts += values[blank], quote(piece)
        return "".join(parts)
