"""Names: when two spellings mean one person, and how names appear in messages."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from permsmith._core.errors import InvalidInput, quoted

# What people and course sites write for "none". Saved draws depend on this set as it is.
PLACEHOLDERS = frozenset(
    "|-|--|—|?|n/a|#n/a|none|null|no group|no groups|not in a group".split("|")  # noqa: SIM905
)
_LONGEST_NAME = 1000
# Soft hyphens, zero-width spaces, direction marks and byte-order marks arrive by copy and paste.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_WORD = re.compile(r"[^\W_]+")
_REMARK = re.compile(r" \([^@\d()]*\)$")
_MOST_ALIKE = 20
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
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_in(text: str) -> list[str]:
    """Return the words of a name or a heading, without their case, accents and punctuation."""
    return _WORD.findall(text.lower() if text.isascii() else unaccented(text))


def looks_like_a_name(cell: str) -> bool:
    """A few words that begin with capitals, or are of a script without any."""
    words = cell.replace(",", " ").split()
    is_cased = all(word[0].isalpha() and not word[0].islower() for word in words[:1] + words[-1:])
    return 0 < len(words) <= 4 and is_cased and not re.search(r"[\d@:]", cell)


def checked_name(name: object, place: str) -> str:
    """Return `name` if it can serve as one."""
    if not isinstance(name, str):
        raise InvalidInput(f"{place}: a name must be a string, not {type(name).__name__}")
    if not (name[:1].isalnum() or tidy(name)):
        raise InvalidInput(f"{place}: a name cannot be blank")
    if len(name) > _LONGEST_NAME:
        raise InvalidInput(f"{place}: {shown(name)} is over {_LONGEST_NAME:,} characters long")
    if not name.isprintable() and _NOT_TEXT.search(name):
        raise InvalidInput(f"{place}: {shown(name)} holds a character that is not text; remove it")
    return str(name)


def shown(text: str) -> str:
    """Quote a name or a cell for a message."""
    return quoted(text, 60)


def printable(text: str) -> str:
    """Escape whatever a terminal would act on rather than show, line feeds apart."""
    return re.sub(
        "[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]",
        lambda match: ascii(match[0])[1:-1],
        text,
    )


def listing(items: Sequence[str], most: int = 8, last: str = "and") -> str:
    """Return "A, B and C", cut short after `most` items."""
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    if len(items) < 2:
        return "".join(items)
    if any("," in item for item in items[:-1]):
        return f"{'; '.join(items[:-1])}; {last} {items[-1]}"
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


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


class Directory:
    """Finds people by any spelling of their name, or by an alias such as an e-mail address."""

    def __init__(
        self, names: Sequence[str], aliases: Callable[[], Iterable[tuple[str, str]]] = list
    ) -> None:
        self._names, self._exact, self._aliases = names, set(names), aliases

    def behind(self, names: Sequence[str]) -> "Directory":
        """Return a directory in which more names come first."""
        if not names:
            return self
        taken = set(map(key, names))
        return Directory([*names, *(n for n in self._names if key(n) not in taken)], self._aliases)

    # Most look-ups are spelled exactly, and a long list takes seconds to index.
    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key(name): name for name in self._names}

    @cached_property
    def _by_alias(self) -> dict[str, dict[str, None]]:
        index: dict[str, dict[str, None]] = {}
        for alias, name in self._aliases():
            index.setdefault(key(alias), {})[name] = None
        return index

    @cached_property
    def _by_word(self) -> dict[str, dict[str, None]]:
        index: dict[str, dict[str, None]] = {}
        for name in self._names:
            for word in words_in(re.sub(r" \(\S+@\S+\)$", "", name)):
                index.setdefault(word, {})[name] = None
        return index

    def resembling(self, text: str) -> list[str]:
        """Return the few whose names have every word of `text`, in full or as an initial."""
        words = words_in(_REMARK.sub("", text[:_LONGEST_NAME]))
        initials = {word for word in words if len(word) == 1 and word.isascii() and word.isalpha()}
        holders = [self._by_word.get(word, {}) for word in words if word not in initials]
        if not holders or len(fewest := min(holders, key=len)) > _MOST_ALIKE or text.isdigit():
            return []
        found = (name for name in fewest if all(name in holder for holder in holders))
        return [name for name in found if initials <= {word[0] for word in words_in(name)}]

    def spelled(self, text: str) -> str:
        """Return a name as the list spells it, or as it is if it is not there."""
        return text if text in self._exact else self._by_key.get(key(text), text)

    def matches(self, text: str) -> list[str]:
        """Return everybody whom `text` could mean."""
        if text in self._exact:
            return [text]
        if (wanted := key(text)) in self._by_key:
            return [self._by_key[wanted]]
        return list(self._by_alias.get(wanted, ()))

    def find(self, text: str, place: str) -> str:
        """Return the one name that `text` means, spelled as on the list."""
        found = self.matches(text)
        if len(found) == 1:
            return found[0]
        if found:
            choices = listing([shown(name) for name in found], last="or")
            raise InvalidInput(f"{place}: {shown(text)} could be {choices}; say which")
        if near := nearest(text, self._names):
            advice = f"did you mean {listing([shown(name) for name in near], last='or')}?"
        else:
            advice = f"it has {listing([shown(name) for name in self._names], 5)}"
        raise InvalidInput(f"{place}: {shown(text)} is not on the list; {advice}")
