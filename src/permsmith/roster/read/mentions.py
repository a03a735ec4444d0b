"""Finds the people that a cell names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from permsmith._core.errors import listing, shown
from permsmith._core.spelling import key, unaccented, words_in
from permsmith.roster.headings import Role
from permsmith.roster.model import Person
from permsmith.roster.names import Directory, given_first
from permsmith.roster.read.shape import ADDRESS
from permsmith.roster.read.summary import Summary, about
from permsmith.roster.vocabulary import BETWEEN_NAMES, NOBODY

_FEW_STRANGERS = 2  # Among more, some share a name with a newcomer by chance.
_PARTS, _WORD = re.compile("[,;|\n]"), re.compile(r"([^\W_]+)(?= ([^\W_]+)|)")
_JOINING = re.compile(BETWEEN_NAMES)


def names_in_cell(cell: str, *lists: Directory) -> list[str]:
    """Split a cell at semicolons, commas and "and", but never inside a name on one of the lists."""

    def is_known(text: str) -> bool:
        return any(one.matches(text) or ("," in text and one.resembling(text)) for one in lists)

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
        self._people = people
        self._found = cache(lambda text: list(self._candidates(text)))

    @cached_property
    def _whole(self) -> dict[str, str]:
        return {key(text): p.name for p in self._people for text in (p.email, p.plain_name) if text}

    @cached_property
    def _given(self) -> dict[str, str]:
        words = ((word, p.name) for p in self._people for word in given_first(p.plain_name)[:1])
        return {word: name for word, name in words if len(word) > 1 and not word.isdigit()}

    def other_than(self, person: Person, text: str) -> str | None:
        """Return somebody whom `text` names. The person's own name and address name nobody else."""
        for mention, name in self._found(text):
            if mention not in (key(person.plain_name), key(person.email), *words_in(person.name)):
                return name
        return None

    def _candidates(self, text: str) -> Iterator[tuple[str, str]]:
        addresses = ADDRESS.findall(text) if "@" in text else []
        for part in map(key, dict.fromkeys([text, *_PARTS.split(text), *addresses])):
            if part in self._whole and not part.isdigit():
                yield part, self._whole[part]
        words = _WORD.findall(ADDRESS.sub("", text) if addresses else text)
        for word, after in words:
            name = self._given.get(unaccented(word), "")
            # In a sentence, "will" is no name. "Harry Potter" is not Harry Silva.
            is_a_surname = after.istitle() and unaccented(after) not in self._given
            is_another = is_a_surname and " " in name and key(after) not in key(name)
            if name and not is_another and (len(words) < 3 or not word.islower()):
                yield unaccented(word), name


class Written(NamedTuple):
    """A name in a ban, its row, and the person whose row that is."""

    text: str
    row: int
    writer: str = ""


def meanings(
    written: Sequence[Written], people: Directory, role: Role | None, place: str, summary: Summary
) -> dict[str, list[str]]:
    """Map each name in a column with this role, or in a file of pairs, to all whom it may mean.

    A stranger means themself. That is ordinary, unless it may be a misspelling of somebody.
    """
    by_text = defaultdict(list)
    for name in written:
        by_text[name.text].append(name)
    found, taken, strangers = {}, [], []
    for text, places in by_text.items():
        writers = None if (exact := people.matches(text)) else {name.writer for name in places}
        found[text] = exact or [name for name in people.resembling(text) if writers != {name}]
        if len(found[text]) > 1:
            sentence = f"In {place}, {shown(text)} could be more than one person. The rule is taken"
            rows = (name.row for name in places)
            summary.doubt("spelling", f"{sentence} to hold for {listing(found[text])}.", rows)
        elif not found[text]:
            strangers.append(text)
        elif not exact:
            taken.append(f"{shown(text)} for {found[text][0]}")
    summary.note(*about(taken, f"In {place}, took {{}}."))
    named = set().union(*found.values())
    for text in strangers:
        places = by_text[text]
        # Somebody who is named rightly elsewhere may be misspelt once, but has only one partner.
        may_be_named = role is not Role.APART and (len(places) == 1 or " " in text)
        near = [name for name in people.near(text) if may_be_named or name not in named]
        if role is not Role.APART and len(strangers) <= _FEW_STRANGERS and not near:
            sharers = map(people.resembling, text.split())  # As after a marriage.
            near = [names[0] for names in sharers if len(names) == 1 and names[0] not in named]
        near = [name for name in dict.fromkeys(near) if name != places[0].writer]
        found[text] = [*near, text]
        if near:
            sentence = f"In {place}, {shown(text)} is not on the list, and is taken for"
            summary.doubt("spelling", f"{sentence} {listing(near)}.", (n.row for n in places))
    absent = [shown(text) for text in strangers if found[text] == [text]]
    summary.note(*about(absent, f"In {place}, but not on the list: {{}}."))
    return found
