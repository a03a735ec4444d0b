"""People's names: what can serve as one, and whom a spelling means."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from permsmith._core.errors import InvalidInput, listing, shown
from permsmith._core.spelling import is_slip, key, nearest, slips, tidy, words_in

# What people and course sites write for "none". Saved draws depend on this set as it is.
PLACEHOLDERS = frozenset(
    "|-|--|—|?|n/a|#n/a|none|null|no group|no groups|not in a group".split("|")  # noqa: SIM905
)
_MAX_NAME_LENGTH = 1000
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_REMARK = re.compile(r" \([^@\d()]*\)$")
_INITIAL = re.compile("[a-z]")
_MAX_ALIKE = 20
# Forms of one given name that neither begin alike nor differ by a slip.
_FORMS = (
    "robert bob bobby|william bill billy|richard dick rick|james jim jimmy|john jack|david dave"
    "|michael mike|anthony tony|andrew andy|thomas tom tommy|edward ted|joseph joe|nicholas nick"
    "|charles charlie|stephen steve|jacob jake|susan sue|elizabeth liz beth|margaret maggie peggy"
    "|katherine catherine kate katie|rebecca becky|jose pepe|francisco paco|alexander sasha"
)
_NICKNAMES = {name: forms for forms in map(str.split, _FORMS.split("|")) for name in forms}


def looks_like_a_name(cell: str) -> bool:
    """A few words that begin with capitals, or are of a script without any."""
    words = cell.replace(",", " ").split()
    is_cased = all(word[0].isalpha() and not word[0].islower() for word in words[:1] + words[-1:])
    return 0 < len(words) <= 4 and is_cased and not re.search(r"[\d@:]", cell)


def given_first(name: str) -> list[str]:
    """Return the words of a name, with "Okafor, Ada" turned round."""
    return words_in(" ".join(name.split(",")[::-1]))


def checked_name(name: object, place: str) -> str:
    """Return `name` if it can serve as one."""
    if not isinstance(name, str):
        raise InvalidInput(f"{place}: a name must be a string, not {type(name).__name__}")
    if not (name[:1].isalnum() or tidy(name)):
        raise InvalidInput(f"{place}: a name cannot be blank")
    if len(name) > _MAX_NAME_LENGTH:
        raise InvalidInput(f"{place}: {shown(name)} is over {_MAX_NAME_LENGTH:,} characters long")
    if not name.isprintable() and _NOT_TEXT.search(name):
        raise InvalidInput(f"{place}: {shown(name)} holds a character that is not text; remove it")
    return str(name)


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
        for alias, name in (pair for pair in self._aliases() if pair[0] != pair[1]):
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
        words = words_in(_REMARK.sub("", text[:_MAX_NAME_LENGTH]))
        initials = {word for word in words if _INITIAL.fullmatch(word)}
        holders = [self._by_word.get(word, {}) for word in words if word not in initials]
        if not holders or len(fewest := min(holders, key=len)) > _MAX_ALIKE or text.isdigit():
            return []
        found = (name for name in fewest if all(name in holder for holder in holders))
        return [name for name in found if initials <= {word[0] for word in words_in(name)}]

    @cached_property
    def _by_slip(self) -> dict[str, str]:
        index: dict[str, str] = defaultdict(str)  # As many lists would keep the collector busy.
        for word in filter(str.isalpha, self._by_word):
            for slip in (f"{word[:3]}-", *slips(word)) if len(word) > 1 else ():
                index[slip] += f"{word} "
        return index

    def near(self, text: str) -> list[str]:
        """Return the names that differ from `text` only by slips, short forms and missing words."""
        words = words_in(_REMARK.sub("", text[:_MAX_NAME_LENGTH]))[:_MAX_ALIKE]
        holders = []
        for word in words:
            keys = (f"{word[:3]}-", *slips(word)) if word.isalpha() else ()
            others = {*"".join(self._by_slip.get(slip, "") for slip in keys).split()} - {*words}
            like = {word, *(other for other in others if is_slip(word, other))}
            like |= {other for other in others if other.startswith(word) or word.startswith(other)}
            if len(words) == 1 and len(word) < 4:  # Alone, "Tim" is too short to pass for "Kim".
                like = {other for other in like if other[0] == word[0]}
            like.update(_NICKNAMES.get(word, ()))
            holders.append({name for other in like for name in self._by_word.get(other, ())})
        whole = (n for n in set().union(*holders) if " " not in n or all(n in h for h in holders))
        return sorted(whole)[:_MAX_ALIKE]

    def spelled(self, text: str) -> str:
        """Return a name as the list spells it, or as it is if it is not there."""
        return text if text in self._exact else self._by_key.get(key(text), text)

    def matches(self, text: str) -> list[str]:
        """Return everybody whom `text` could mean."""
        is_listed = (name := self.spelled(text)) in self._exact
        return [name] if is_listed else list(self._by_alias.get(key(text), ()))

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
