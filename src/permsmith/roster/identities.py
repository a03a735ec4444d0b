"""Which people on a new list are the same as on the old one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from permsmith._core.spelling import key
from permsmith.roster.model import Person
from permsmith.roster.names import given_first

# What shows that two people are one, if nobody else has it. The surest comes first.
_EVIDENCE = (
    ("plain_name", "id", "email"),
    ("plain_name", "email"),
    ("plain_name", "id"),
    ("name",),
    ("id", "email"),
)


def same_people(
    old: Sequence[Person], new: Sequence[Person], *, by_address: bool = False
) -> dict[str, str]:
    """Map old names to new for the people on both lists.

    An address alone is no proof that two names are one person, since a household may share it.
    A name is, unless both the address and the ID differ. `by_address` lets the address suffice.
    """
    same_address = _alone_with(("email",), old, new)  # Of the whole lists, and only if needed.
    found: dict[str, str] = {}
    for fields in _EVIDENCE:
        for was, now in _alone_with(fields, old, new):
            if not _are_strangers(was, now):
                found[was.name] = now.name
        taken = set(found.values())
        old, new = [p for p in old if p.name not in found], [p for p in new if p.name not in taken]
    unmatched = {person.name for person in new}
    for was, now in same_address if unmatched else ():
        is_free = was.name not in found and now.name in unmatched
        if is_free and (by_address or _is_respelled(was.name, now.name)):
            found[was.name] = now.name
    return found


def _alone_with(
    fields: Sequence[str], old: Sequence[Person], new: Sequence[Person]
) -> Iterator[tuple[Person, Person]]:
    """Pair off the people who have these fields alike, and share them with nobody on their list."""
    before, after = (defaultdict[tuple[str, ...], list[Person]](list) for _ in range(2))
    for holders, people in (before, old), (after, new):
        for person in people:
            if all(values := [getattr(person, field) for field in fields]):
                holders[tuple(map(key, values))].append(person)
    for mark, earlier in before.items():
        if len(earlier) == len(after[mark]) == 1:
            yield earlier[0], after[mark][0]


def _are_strangers(was: Person, now: Person) -> bool:
    return all(a and b and key(a) != key(b) for a, b in ((was.email, now.email), (was.id, now.id)))


def _is_respelled(was: str, now: str) -> bool:
    """The given name stays, or the names differ only by added words, order or accents."""
    first, second = given_first(was), given_first(now)
    return first[:1] == second[:1] or set(first) <= set(second) or set(second) <= set(first)
