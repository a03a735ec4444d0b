"""Reads the people and their own addresses, and accounts for every row that is not a person."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise

from permsmith._core.errors import InvalidInput, listing, option, shown
from permsmith._core.spelling import key, tidy, words_in
from permsmith.roster import vocabulary
from permsmith.roster.headings import Role, is_own_address, is_somebody_elses
from permsmith.roster.model import MAX_PEOPLE, Person, distinct
from permsmith.roster.names import PLACEHOLDERS, checked_name, given_first
from permsmith.roster.read.layout import Layout, too_many
from permsmith.roster.read.shape import ADDRESS, ENOUGH, misplaced_people, name_and_address, remarks
from permsmith.roster.read.summary import Skip, about
from permsmith.tables.table import ERROR, Row

_NAMELESS, _TITLE, _REMARK = "has no name", "is above the list", "is a remark"
_REPEATED = "is in a later row too, which is used instead (two people need different names)"
_HAS_WORDS = re.compile(r"[^\W\d_]{2}|#")
_HAS_PEOPLE = re.compile(r"\w@\w|: [A-ZÀ-Þ][a-zà-ÿ]+(,| and| &) [A-ZÀ-Þ]")
_TWO_ADDRESSES = re.compile(r"@[^@]*@|^[^<@]*\w[\s,;]+[\w.+-]+@[\w-]+\.")
_Listed = list[tuple[int, Person]]


def find_people(layout: Layout) -> None:
    """Fill in the layout's columns of addresses, its people and the rows that are skipped."""
    layout.summary.note(note := _name_note(layout))
    rows, layout.skips = _sorted_out(layout)
    layout.addresses, ids = _own_addresses(layout, rows), _id_column(layout)
    layout.listed = _merged(layout, [(row.number, _person(row, layout, ids)) for row in rows])
    if len(layout.listed) > MAX_PEOPLE:
        raise too_many(layout.source)
    if not layout.listed:
        advice = f"Choose another column with {option('name')}"
        raise InvalidInput(f"{layout.source} lists no people. {note} {advice}")
    layout.summary.note_skips(layout.skips)
    lost = {skip.row for skip in layout.skips if _may_be_a_person(skip)}
    if layout.header:
        lost.update(r.number for r in misplaced_people(layout.above, layout.header, layout.rows))
    if texts := [f"row {row:,} ({shown(text)})" for row, text, _ in layout.skips if row in lost]:
        sentence = f"A skipped row may bear on who takes part: {listing(texts)}."
        layout.summary.doubt("people", sentence, lost)


def _may_be_a_person(skip: Skip) -> bool:
    if skip.reason == _NAMELESS:
        is_a_setting = vocabulary.GRADEBOOK_SETTING.occur_in(skip.text)
        return bool(_HAS_WORDS.search(skip.text)) and not is_a_setting
    is_telling = _HAS_PEOPLE.search(skip.text) or vocabulary.GONE.occur_in(skip.text)
    return skip.reason in (_TITLE, _REMARK) and bool(is_telling)


def _gist(row: Row) -> str:
    return ", ".join(filter(None, row.cells[:20]))


def _name_note(layout: Layout) -> str:
    if layout.header is None and len(layout.headings) == 1:
        return f"Names: a plain list with no header, from {shown(_gist(layout.rows[0]))} on."
    columns = " + ".join(shown(layout.headings[column]) for column in layout.names)
    return f"Names: column {columns}{'' if layout.header else '; the file has no header'}."


def _sorted_out(layout: Layout) -> tuple[list[Row], list[Skip]]:
    """Return the rows that are people, and why each of the others is not."""
    header = [key(cell) for cell in layout.header.cells] if layout.header else []
    heading = layout.header and key(layout.name(layout.header))
    is_a_course = any(map(vocabulary.COURSE_SITE.match, header))
    lone = remarks(layout.rows)
    last_person = max((i for i, remark in enumerate(lone) if not remark), default=-1)

    def reason(place: int, row: Row) -> str | None:
        name = key(layout.name(row))
        if not name.strip("-—?:") or ("#" in name and ERROR.search(layout.name(row))):
            return _NAMELESS
        if name == heading and list(map(key, row.cells)) == header:
            return "repeats the header"
        if vocabulary.TOTAL.match(name) and not ADDRESS.search(_gist(row)):
            return "is not a person"
        if (is_a_course and vocabulary.TEST_STUDENT.match(name)) or "_previewuser" in name:
            return "is the course's test student"
        if row.cells[0].startswith(("# ", "// ")):
            return "is a comment"
        return _REMARK if lone[place] and (place > last_person or name.endswith(":")) else None

    reasons = [(row, reason(place, row)) for place, row in enumerate(layout.rows)]
    reasons[:0] = [(row, _TITLE) for row in layout.above]
    skips = [Skip(row.number, _gist(row), why) for row, why in reasons if why]
    return [row for row, why in reasons if not why], skips


def _id_column(layout: Layout) -> int | None:
    columns = layout.columns(Role.ID)
    if chosen := [column for column in columns if column in layout.chosen]:
        return chosen[0]
    if layout.columns(Role.SUBMITTED):  # A form's "ID" counts responses, not people.
        columns = [column for column in columns if key(layout.headings[column]) != "id"]
    return max(columns, key=lambda c: sum(bool(row.cell(c)) for row in layout.rows), default=None)


def _person(row: Row, layout: Layout, ids: int | None) -> Person:
    place = f"{layout.source}, row {row.number:,}"
    cells = "".join(map(row.cell, layout.names))
    if "\n" in cells and cells.count("\n") + cells.count(",") > len(layout.names):
        raise InvalidInput(
            f"{place}: the name {shown(layout.name(row))} runs over several lines; "
            'give one name on each row, and check for a stray quotation mark (")'
        )
    name, email = name_and_address(layout.name(row))
    email = _address_in(row, layout.addresses) or email
    number = "" if ids is None or key(row.cell(ids)) in PLACEHOLDERS else tidy(row.cell(ids))
    others = ((c, cell) for c, cell in enumerate(row.cells) if cell and [c] != layout.names)
    columns = {layout.headings[column]: cell for column, cell in others}
    return Person(checked_name(name, place), email, number, columns)


def _merged(layout: Layout, people: _Listed) -> _Listed:
    """Of rows for one person the last is used, in the place of the first."""
    is_a_form = layout.is_a_form()
    by_name: dict[str, dict[object, int]] = defaultdict(dict)
    kept: _Listed = []
    for row, person in people:
        identity = (key(person.email), key(person.id)) if person.email or person.id else len(kept)
        if (place := by_name[key(person.name)].setdefault(identity, len(kept))) < len(kept):
            number, was = kept[place]
            layout.skips.append(Skip(number, was.name, _REPEATED))
            if not is_a_form and was.columns != person.columns:
                sentence = f"Rows {number:,} and {row:,} differ, but are both {person.name}."
                layout.summary.doubt("people", f"{sentence} The later is used.", [number, row])
        kept[place : place + 1] = [(row, person)]
    renamed: dict[int, tuple[int, Person]] = {}
    for places in (alike.values() for alike in by_name.values() if len(alike) > 1):
        renamed.update(zip(places, _told_apart([kept[p] for p in places], layout), strict=True))
    kept = [renamed.get(place, entry) for place, entry in enumerate(kept)]
    distinct([person for _, person in kept if renamed])  # Somebody may be called "Sam (1)" already.
    layout.summary.note(*about([kept[p][1].name for p in renamed], "People who share a name: {}."))
    return kept


def _told_apart(alike: _Listed, layout: Layout) -> _Listed:
    """Namesakes get their address or ID after the name."""
    place = f"{layout.source}, rows {listing([str(row) for row in sorted(r for r, _ in alike)])}"
    for marks in ([p.email for _, p in alike], [p.id for _, p in alike]):
        if all(marks) and len(set(map(key, marks))) == len(alike):
            named = ((r, p, f"{p.name} ({m})") for (r, p), m in zip(alike, marks, strict=True))
            return [(row, p._replace(name=checked_name(name, place))) for row, p, name in named]
    raise InvalidInput(
        f"{place}: {shown(alike[0][1].name)} is there more than once. If it is one person, "
        "remove a row. If not, give them different names, or add a column headed Email or ID, or "
        f"join two columns as FIRST+LAST with {option('name')}"
    )


def _own_addresses(layout: Layout, rows: Sequence[Row]) -> list[int]:
    """Return the columns of own addresses, the best first. A secret goes nowhere else."""
    samples = {c: _sample(layout, rows, c) for c in layout.columns() if c not in layout.names}
    found = [column for column, sample in samples.items() if sample]
    free = [column for column in found if column not in layout.chosen]
    foreign = [column for column in free if is_somebody_elses(layout.headings[column])]
    rules = layout.columns(Role.APART, Role.NOT_TO, Role.GIVES_TO, Role.GROUP, Role.WISHES)
    free = [column for column in free if column not in foreign + rules]

    def fits(column: int) -> bool:
        sample = samples[column]
        differ = 4 * len({key(address) for _, address in sample}) >= 3 * len(sample)
        fitting = sum(_fits(_beginnings(name), address) for name, address in sample)
        return 2 * fitting > len(sample) or (differ and layout.header is None and len(found) == 1)

    own = (
        [column for column, role in layout.chosen.items() if role is Role.EMAIL]
        or [column for column in free if is_own_address(layout.headings[column])]
        or [column for column in layout.columns(Role.ID) if column in found][:1]
        or list(filter(fits, free))[:1]
    )
    used = [column for column in own if any(_address_in(row, [column]) for row in rows)]
    places = [f"column {layout.titles([column])}" for column in used]
    names = (layout.name(row) for row in rows if "@" in "".join(map(row.cell, layout.names)))
    places += ["with the names"] * any(name_and_address(name)[1] for name in names)
    aside = f"; those in {layout.titles(foreign)} are other people's" if foreign else ""
    layout.summary.note(f"Addresses: {', or else '.join(places) or 'none'}{aside}.")
    if free and not (own or places):
        layout.summary.note(
            f"It is unclear whose addresses column {layout.titles(free)} holds. If they are each "
            "person's own, give it the role email."
        )
    if odd := [row for row in rows if any(_TWO_ADDRESSES.search(row.cell(c)) for c in own)]:
        taken = listing([f"{_address_in(row, own)} (row {row.number:,})" for row in odd], 3)
        sentence = f"A cell holds more than one address, or a broken one. It is read as {taken}."
        layout.summary.doubt("address", sentence, (row.number for row in odd))
    return own


def _address_in(row: Row, columns: Sequence[int]) -> str:
    return found[0] if (found := ADDRESS.search(" ".join(map(row.cell, columns)))) else ""


def _sample(layout: Layout, rows: Sequence[Row], column: int) -> list[tuple[str, str]]:
    """Return some names with their addresses, if the column is one of addresses."""
    filled = list(islice((row for row in rows if row.cell(column)), ENOUGH))
    sample = [(layout.name(row), found) for row in filled if (found := _address_in(row, [column]))]
    is_usual = 2 * len(sample) > len(filled)
    return sample if is_usual or (sample and is_own_address(layout.headings[column])) else []


def misplaced(people: Sequence[Person]) -> dict[str, str]:
    """Say who has another's address, as after sorting one column. Each sentence maps to a name."""
    if not any(person.email for person in people):
        return {}
    named = ((person, _beginnings(person.plain_name)) for person in people)
    misfits = [(person, starts) for person, starts in named if not _fits(starts, person.email)]
    owners = {start: person for person, starts in misfits for start in starts}
    found = []
    for person, _ in misfits:
        words = words_in(person.email.partition("@")[0].rstrip("0123456789"))
        owner = owners.get("".join(words)) or owners.get("".join(words[:1]))
        is_foreign = owner and words[0] not in words_in(person.name)  # "Thomas" may be a surname.
        if owner and is_foreign and key(owner.email) != key(person.email):
            found.append((person, owner))
    # A surname or initials say less, so they count only if several fit the next row alike.
    for order in (top := people[:ENOUGH], top[::-1]) if len(misfits) > 1 else ():
        off = [
            (person, other)
            for person, other in pairwise(order)
            if not _hints_at(person, person.email) and _hints_at(other, person.email)
            if not _hints_at(other, other.email)
        ]
        found = found or (off if len(off) > 1 + len(order) // 20 else [])
    return {f"{p.name} has {p.email}, which looks like {o.name}'s": p.name for p, o in found}


def _hints_at(person: Person, address: str) -> bool:
    local, words = "".join(words_in(address.partition("@")[0])), words_in(person.plain_name)
    initials = "".join(word[0] for word in words[:1] + words[-1:])
    has_a_word = any(word[:4] in local for word in words if len(word) > 2)
    return has_a_word or (len(words) > 1 and local.startswith((initials, initials[::-1])))


def _beginnings(name: str) -> tuple[str, ...]:
    """The given name, alone or before a surname. A surname alone could be a parent's."""
    given, *rest = given_first(name) or ["@"]
    return given, *[start + word for word in rest for start in (given, given[0])]


def _fits(beginnings: tuple[str, ...], address: str) -> bool:
    local = "".join(words_in(address.partition("@")[0]))
    return beginnings[0] in local or local.startswith(beginnings)
