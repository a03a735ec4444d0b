"""Finds the people that a cell names."""

import re
from collections.abc import Container, Iterable, Sequence

from permsmith.roster.model import Person
from permsmith.roster.names import PLACEHOLDERS, Directory, key, listing, nearest, shown, words_in
from permsmith.roster.read.plain_lists import ADDRESS
from permsmith.roster.read.summary import Summary

NOBODY = PLACEHOLDERS | {"nobody", "no one", "noone", "no", "na", "nil", "single", "–"}
_MOST_HINTS = 5
_JOINING = re.compile(r"\s+(?:and|or|und|et)\s+|\s*[&/+]\s*")


def names_in_cell(cell: str, *lists: Directory) -> list[str]:
    """Split a cell at semicolons, commas and "and", but never inside a name on one of the lists."""

    def is_known(text: str) -> bool:
        return any(
            people.matches(text) or ("," in text and people.resembling(text)) for people in lists
        )

    names = []
    for part in [cell] if is_known(cell) else re.split("[;|\n]", cell):
        pieces = [part] if is_known(part) else part.split(",")[::-1]
        while pieces:
            name = pieces.pop()
            if pieces and is_known(f"{name},{pieces[-1]}"):  # As in "Okafor, Ada".
                name += f",{pieces.pop()}"
            if is_known(name):
                names.append(name)
            elif key(name) not in NOBODY:
                words = name.split()
                names += words if all(map(is_known, words)) else _JOINING.split(name)
    return [name.strip() for name in names if name.strip()]


class Mentions:
    """Spots another person in free text, by their given name, whole name or address."""

    def __init__(self, people: Sequence[Person]) -> None:
        self._whole = {key(text): p.name for p in people for text in (p.email, p.plain_name)}
        self._given: dict[str, str] = {}
        for person in people:
            for word in words_in(person.plain_name.rpartition(",")[2])[:1]:
                if len(word) > 1 and not word.isdigit():
                    self._given.setdefault(word, person.name)

    def other_than(self, person: Person, text: str) -> str | None:
        """Return somebody whom `text` names. Words of the person's own name name nobody else."""
        for part in (text, *re.split(r"[,;|\n]", text), *ADDRESS.findall(text)):
            is_own = key(part) in (key(person.plain_name), key(person.email), "")
            if not is_own and not part.strip().isdigit() and key(part) in self._whole:
                return self._whole[key(part)]
        words = re.findall(r"[^\W_]+", ADDRESS.sub("", text) if "@" in text else text)
        # In a sentence, "will" and "mark" are no names.
        for word in words if len(words) < 3 else (w for w in words if not w.islower()):
            for plain in words_in(word):
                if plain in self._given and plain not in words_in(person.name):
                    return self._given[plain]
        return None


class Guesses:
    """Matches the names in a ban generously, and reports each guess and each stranger."""

    def __init__(self, people: Directory) -> None:
        self._people = people
        self._found: dict[str, list[str]] = {}

    def meant(self, text: str, other_than: Container[str]) -> list[str]:
        """Return everybody whom `text` may mean, or else the text itself."""
        exact = self._people.matches(text)
        if len(exact) == 1:
            return exact
        found = exact or [name for name in self._people.resembling(text) if name not in other_than]
        self._found[text] = found
        return found or [text]

    def report(self, place: str, summary: Summary, unmatched: Iterable[str] = ()) -> None:
        """A stranger is no error, but may be a misspelling of one of the `unmatched`."""
        found = self._found.items()
        if taken := [f"{shown(text)} for {names[0]}" for text, names in found if len(names) == 1]:
            summary.note(f"In {place}, took {listing(taken)}.")
        if unclear := [shown(text) for text, names in found if len(names) > 1]:
            summary.warn(
                f"in {place}, {listing(unclear)} could be more than one person; "
                "the rule holds for each of them."
            )
        strangers = {text: shown(text) for text, names in found if not names}
        for text in list(strangers)[:_MOST_HINTS]:
            if near := nearest(text, unmatched):
                strangers[text] += f" (is that {shown(near[0])}?)"
        if strangers:
            summary.warn(f"in {place} but not on the list: {listing(list(strangers.values()))}.")
