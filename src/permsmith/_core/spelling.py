"""A user's text: when two spellings mean the same, and how to show it safely."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse
from os.path import commonprefix

from permsmith._core.errors import plural

# Soft hyphens, zero-width spaces, direction marks and byte-order marks arrive by copy and paste.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_WORD = re.compile(r"[^\W_]+")
_PLAIN = {"‘": "'", "’": "'", "ʼ": "'", "“": '"', "”": '"', "‐": "-", "–": "-"}
_TYPOGRAPHIC = re.compile(f"[{''.join(_PLAIN)}]")


def tidy(text: str) -> str:
    """Drop invisible characters, and leave single spaces between words."""
    return " ".join((text if text.isascii() else _INVISIBLE.sub("", text)).split())


def key(text: str) -> str:
    """Return what all spellings of a name share, whatever their case, spacing and Unicode form."""
    if text.isascii():
        return " ".join(text.lower().split())
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return _TYPOGRAPHIC.sub(lambda mark: _PLAIN[mark[0]], tidy(folded))


def unaccented(text: str) -> str:
    """Return the key without its accents."""
    if text.isascii():
        return key(text)
    letters = unicodedata.normalize("NFKD", key(text))
    return "".join(filterfalse(unicodedata.combining, letters))


def words_in(text: str) -> list[str]:
    """Return the words of a name or a heading, without their case, accents and punctuation."""
    return _WORD.findall(text.lower() if text.isascii() else unaccented(text))


def slips(word: str, longest: int = 20) -> set[str]:
    """Two words share one of these if they are a slip apart within their `longest` letters."""
    return {word, *(word[:i] + word[i + 1 :] for i in range(min(len(word), longest)))}


def is_slip(word: str, other: str) -> bool:
    """Say whether one letter is added, missing or wrong, or two neighbours are swapped."""
    start = len(commonprefix([word, other]))  # noqa: RUF071 (these are not paths)
    a, b = word[start:], other[start:]
    return b[1:] in (a, a[1:]) or b in (a[1:], a[1::-1] + a[2:])


def printable(text: str) -> str:
    """Escape whatever a terminal would act on rather than show, line feeds apart."""
    return re.sub(
        "[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]",
        lambda match: ascii(match[0])[1:-1],
        text,
    )


def nearest(text: str, choices: Iterable[str]) -> list[str]:
    """Return the few choices that `text` was most likely meant to be."""
    wanted = unaccented(text[:100])
    words = set(re.findall(r"\w+", wanted))
    plain = {choice: unaccented(choice[:100]) for choice in choices}
    if whole := [c for c, p in plain.items() if words and words <= set(re.findall(r"\w+", p))]:
        return whole[:3]
    # Shared letter pairs pick a short list: difflib alone takes many seconds on a long roster.
    couples = {wanted[i : i + 2] for i in range(len(wanted) - 1)}
    likely = sorted(plain, key=lambda c: -sum(couple in plain[c] for couple in couples))[:200]

    def likeness(choice: str) -> float:
        parts = [plain[choice], *plain[choice].split()]
        return max(difflib.SequenceMatcher(None, wanted, part).ratio() for part in parts)

    return [c for c in sorted(likely, key=likeness, reverse=True)[:1] if likeness(c) > 0.55]


def commonest(counts: Counter[str], most: int = 4) -> str:
    """Return a text such as "Enrolled (4), Waitlisted (1)"."""
    values = [f"{shortened(v) or 'blank'} ({times:,})" for v, times in counts.most_common(most)]
    rest = len(counts) - len(values)
    return ", ".join(values) + (f" and {plural(rest, 'other value')}" if rest else "")


def shortened(text: str, longest: int = 24) -> str:
    """Return the beginning of a text, on one line."""
    return tidy(text) if len(text) <= longest else f"{tidy(text[:longest])}..."
