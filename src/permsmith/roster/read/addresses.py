"""Decides which columns hold each person's own address. A secret goes nowhere else."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from permsmith._core.spelling import key, listing, shown, unaccented, words_in
from permsmith.roster.headings import Role, is_own_address, is_somebody_elses
from permsmith.roster.model import Person
from permsmith.roster.read.files import ENOUGH
from permsmith.roster.read.layout import Layout
from permsmith.roster.read.plain_lists import ADDRESS, name_and_address
from permsmith.roster.read.summary import Summary
from permsmith.tables.table import Row

_TWO_ADDRESSES = re.compile(r"@[^@]*@|^[^<@]*\w[\s,;]+[\w.+-]+@[\w-]+\.")
_Sample = list[tuple[str, str]]  # Names with their addresses.


def own_columns(layout: Layout, rows: Sequence[Row], summary: Summary) -> list[int]:
    """Return the columns of own addresses, the best first, and say which they are."""
    samples = {c: _sample(layout, rows, c) for c in layout.columns() if c not in layout.names}
    found = {column: sample for column, sample in samples.items() if sample}
    free = [column for column in found if column not in layout.chosen]
    foreign = [column for column in free if is_somebody_elses(layout.headings[column])]
    others = layout.columns(Role.APART, Role.NOT_TO, Role.GIVES_TO, Role.GROUP, Role.WISHES)
    unclaimed = [column for column in free if column not in foreign + others]
    own = _best(layout, found, unclaimed)
    places = _places(layout, rows, own)
    aside = f"; those in {layout.titles(foreign)} are other people's" if foreign else ""
    summary.note(f"Addresses: {', or else '.join(places) or 'none'}{aside}.")
    for heading in (layout.headings[column] for column in unclaimed if not (own or places)):
        summary.note(
            f"It is unclear whose addresses column {shown(heading)} holds. If they are each "
            "person's own, give it the role email."
        )
    if odd := [row for row in rows if any(_TWO_ADDRESSES.search(row.cell(c)) for c in own)]:
        used = listing([f"{address_in(row, own)} (row {row.number:,})" for row in odd], 3)
        sentence = f"A cell holds more than one address, or a broken one. It is read as {used}."
        summary.doubt("address", sentence, (row.number for row in odd))
    return own


def address_in(row: Row, columns: Sequence[int]) -> str:
    """Return the first address in these columns, if any."""
    for column in columns:
        if found := ADDRESS.search(row.cell(column)):
            return found[0]
    return ""


def _sample(layout: Layout, rows: Sequence[Row], column: int) -> _Sample:
    """Return some names with their addresses, if the column is one of addresses."""
    filled = list(islice((row for row in rows if row.cell(column)), ENOUGH))
    sample = [(layout.name(row), found) for row in filled if (found := address_in(row, [column]))]
    is_usual = 2 * len(sample) > len(filled)
    return sample if is_usual or (sample and is_own_address(layout.headings[column])) else []


def _best(layout: Layout, found: dict[int, _Sample], unclaimed: list[int]) -> list[int]:
    def fits(column: int) -> bool:
        sample = found[column]
        differ = 4 * len({key(address) for _, address in sample}) >= 3 * len(sample)
        fitting = sum(_fits(_beginnings(name), address) for name, address in sample)
        return 2 * fitting > len(sample) or (differ and layout.header is None and len(found) == 1)

    return (
        [column for column, role in layout.chosen.items() if role is Role.EMAIL]
        or [column for column in unclaimed if is_own_address(layout.headings[column])]
        or [column for column in layout.columns(Role.ID) if column in found][:1]
        or list(filter(fits, unclaimed))[:1]
    )


def _places(layout: Layout, rows: Sequence[Row], own: list[int]) -> list[str]:
    """Name only the places in which there is an address."""
    used = [column for column in own if any(address_in(row, [column]) for row in rows)]
    names = (layout.name(row) for row in rows if address_in(row, layout.names))
    is_beside = any(name_and_address(name)[1] for name in names)
    return [f"column {layout.titles([c])}" for c in used] + ["with the names"] * is_beside


def misplaced(people: Sequence[Person]) -> dict[str, str]:
    """Say who has another's address, as after sorting one column. Each sentence maps to a name."""
    if not any(person.email for person in people):
        return {}
    named = ((person, _beginnings(person.plain_name)) for person in people)
    misfits = [(person, starts) for person, starts in named if not _fits(starts, person.email)]
    owners = {start: person for person, starts in misfits for start in starts}
    found = []
    for person, _ in misfits:
        words = re.findall(r"[^\W\d_]+", unaccented(person.email.partition("@")[0]))
        owner = owners.get("".join(words)) or owners.get("".join(words[:1]))
        if person.email and owner and key(owner.email) != key(person.email):
            found.append((person, owner))
    # A surname or initials say less, so they count only if several fit the next row alike.
    for order in (people, people[::-1]) if len(misfits) > 1 else ():
        off = [
            (person, other)
            for person, other in pairwise(order)
            if not _hints_at(person, person.email) and _hints_at(other, person.email)
            if not _hints_at(other, other.email)
        ]
        found = found or (off if len(off) > 1 + len(misfits) // 20 else [])
    return {f"{p.name} has {p.email}, which looks like {o.name}'s": p.name for p, o in found}


def _hints_at(person: Person, address: str) -> bool:
    local, words = "".join(words_in(address.partition("@")[0])), words_in(person.plain_name)
    initials = "".join(word[0] for word in words[:1] + words[-1:])
    has_a_word = any(word[:4] in local for word in words if len(word) > 2)
    return has_a_word or (len(words) > 1 and local.startswith((initials, initials[::-1])))


def _beginnings(name: str) -> tuple[str, ...]:
    """The given name, alone or before a surname. A surname alone could be a parent's."""
    given, *rest = words_in(" ".join(name.split(",")[::-1])) or ["@"]
    return given, *[start + word for word in rest for start in (given, given[0])]


def _fits(beginnings: tuple[str, ...], address: str) -> bool:
    local = "".join(words_in(address.partition("@")[0]))
    return beginnings[0] in local or local.startswith(beginnings)
