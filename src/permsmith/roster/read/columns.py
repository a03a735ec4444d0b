"""Decides which columns give rules, and reads the rules in them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from permsmith._core.errors import InvalidInput, listing, option, shown
from permsmith._core.spelling import key, words_in
from permsmith.roster import vocabulary
from permsmith.roster.headings import Role, rule_column, strict_role
from permsmith.roster.model import SETS, Columns, Kind, Pair, Person, Plan, Rule, directory
from permsmith.roster.names import Directory, checked_name, looks_like_a_name
from permsmith.roster.read.layout import Layout
from permsmith.roster.read.mentions import Written, meanings, names_in_cell
from permsmith.roster.read.summary import Summary, as_role
from permsmith.tables.table import ERROR

_RULES = (*SETS, Role.APART, Role.GIVES_TO, Role.NOT_TO, Role.WISHES)
_OPTIONS = {Role.GROUP: ("groups", "--group"), Role.TEAM: ("review",), Role.POOL: ("within",)}
# For a person, a heading and a name that is no longer on the list: whom it means now, if known.
Recall = Callable[[str, str, str], Sequence[str] | None]


def first_roles(
    layout: Layout, name: str | None, sets: Sequence[tuple[str, Role]], *, default_groups: bool
) -> Columns:
    """`sets` are the columns that options make groups, teams or pools."""
    asked = _asked(layout, sets)
    guessed = {h: role for h, role in _guessed(layout, default_groups).items() if h not in asked}
    chosen = {h: role for h, role in _chosen(layout).items() if h not in asked}
    headed = layout.columns(Role.NAME)
    if name is None and headed and set(headed).isdisjoint(layout.names):  # For a new export.
        name = "+".join(layout.headings[column] for column in layout.names)
    return Columns(asked | guessed, chosen, name, default_groups)


def _asked(layout: Layout, sets: Sequence[tuple[str, Role]]) -> dict[str, Role]:
    asked: dict[str, Role] = {}
    for text, role in sets:
        heading, given = layout.headings[column := layout.find(text)], option(*_OPTIONS[role])
        other = asked.get(heading) or layout.chosen.get(column, role)
        if [column] == layout.names:
            advice = f". To review people, give {option('each')} alone" if role is Role.TEAM else ""
            raise InvalidInput(
                f"{given}: column {shown(heading)} holds the names; choose another{advice}"
            )
        # Nobody reviews their own team in any case, so that it may be a group too.
        if other is not role and (other, role) != (Role.GROUP, Role.TEAM):
            raise InvalidInput(
                f"{given} and {option(*_OPTIONS.get(other, ('columns', '--column')))} contradict "
                f"each other about column {shown(heading)}; give each a column of its own"
            )
        if role is not Role.GROUP and not layout.filled(column):
            raise InvalidInput(f"{given}: column {shown(heading)} is empty")
        asked[heading] = role
    return asked


def later_roles(layout: Layout, name: str | None, plan: Plan) -> Columns:
    """A column that the draw has met keeps its meaning, even if that was none."""
    earlier, chosen = plan.columns, _chosen(layout)
    for heading in earlier.having(Role.TEAM, Role.POOL):
        if heading in chosen:
            raise InvalidInput(
                f"{option('columns', '--column')}: {shown(heading)} holds the draw's "
                f"{earlier.roles[heading].value}s; to change that, draw again"
            )
    met = set(map(key, [*plan.headings, *earlier.roles]))
    guessed = _guessed(layout, earlier.default_groups)
    roles = {h: role for h, role in earlier.roles.items() if chosen.get(h, role) is role}
    roles |= {h: role for h, role in guessed.items() if h in chosen or key(h) not in met}
    absent = {h: role for h, role in earlier.chosen.items() if h not in layout.headings}
    return Columns(roles, absent | chosen, name or earlier.name, earlier.default_groups)


def clean_cells(layout: Layout, columns: Columns, earlier: Sequence[Person] = ()) -> None:
    """Rewrite the cells of rule columns so that they mean just what they say.

    Errors and words for "no group" go, and semicolons replace the commas with which a course site
    joins several groups. What an `earlier` list kept as it was stays so.
    """
    rows, summary = layout.listed, layout.summary
    for heading, role in columns.roles.items():
        kept = {person.columns.get(heading, "") for person in earlier}
        cells = {person.columns.get(heading, "") for _, person in rows} - kept
        plain = dict.fromkeys(filter(ERROR.fullmatch, cells), "")
        if plain:
            broken = [row for row, person in rows if person.columns.get(heading) in plain]
            sentence = (
                f"Column {shown(heading)} has {listing(sorted(plain))} in row "
                f"{listing(list(map(str, broken)))}, which is read as empty. Correct the formula."
            )
            summary.doubt("column", sentence, broken)
        if role in SETS:
            plain |= _plain_sets(heading, role, cells, kept, summary)
        for place, (row, person) in enumerate(rows if plain else ()):
            if (cell := plain.get(person.columns.get(heading, ""))) is not None:
                edited = {h: c for h, c in {**person.columns, heading: cell}.items() if c}
                rows[place] = row, person._replace(columns=edited)


def _plain_sets(
    heading: str, role: Role, cells: set[str], kept: set[str], summary: Summary
) -> dict[str, str]:
    blank = dict.fromkeys(filter(vocabulary.NO_GROUP.match, cells), "")
    joined = {cell for cell in cells if "," in cell and role is not Role.POOL}
    was_unsplit = any(_lists(heading, {cell for cell in kept if "," in cell}, kept))
    lists = () if was_unsplit else _lists(heading, joined, cells | kept)
    split = {cell: re.sub(r"\s*,\s*", "; ", cell) for cell in lists}
    readings = {"none": blank, "several": split, "one": joined - split.keys()}
    if read := [f"{shown(min(some))} as {what}" for what, some in readings.items() if some]:
        summary.note(f"In column {shown(heading)}, read {listing(read)}.")
    return blank | split


def _lists(heading: str, joined: set[str], cells: set[str]) -> Iterator[str]:
    """Yield the cells that list groups. "Vik, Oskar and Wilma" is one household."""
    if vocabulary.HOUSEHOLD.occur_in(heading):
        return
    parts = {cell: set(map(key, cell.split(","))) for cell in joined}
    alone = {key(part) for cell in cells for part in cell.split(";")}
    times = Counter(chain.from_iterable(parts.values()))
    is_plural = vocabulary.SEVERAL_GROUPS.occur_in(heading)
    for cell in joined:
        is_shared = max(map(times.__getitem__, parts[cell])) > 1 and "group" in key(heading)
        is_listed = is_plural or is_shared or parts[cell] & alone
        is_phrase = vocabulary.AND.occur_in(cell.rpartition(",")[2])
        if is_listed and (not is_phrase or parts[cell] <= alone):
            yield cell


def _guessed(layout: Layout, default_groups: bool) -> dict[str, Role]:
    """A heading gives a role only if the cells bear it out."""
    people = directory([person for _, person in layout.listed])

    def fits(heading: str, role: Role) -> bool:
        cells = [person.columns.get(heading, "") for _, person in layout.listed]
        filled = [cell for cell in cells if key(cell) not in vocabulary.NOBODY]
        if strict_role(heading) or any(map(ERROR.fullmatch, set(filled))):
            return role is not Role.GROUP or default_groups
        is_a_flag = all(map(vocabulary.YES_OR_NO.match, set(filled)))
        if role is Role.GROUP:
            return default_groups and len(set(map(key, cells))) > 1 and not (filled and is_a_flag)
        names = [name for cell in set(filled) for name in names_in_cell(cell, people)]
        if vocabulary.RESTRICTIONS.match(heading):  # They may as well be of food.
            return all(map(people.resembling, names))
        # Under "Partner", a number or a value that repeats is more likely the couple's.
        has_ids = role is Role.NOT_TO or words_in(heading)[-1:] == ["id"]
        names = [name for name in names if has_ids or not name.isdigit()]
        if any(people.matches(name) or people.resembling(name) for name in names):
            return True
        return len(set(filled)) == len(filled) and not is_a_flag and any(len(n) > 1 for n in names)

    return {
        layout.headings[column]: role
        for column in layout.columns(*_RULES)
        if column not in layout.names and layout.filled(column) and (role := layout.role(column))
        if column in layout.chosen or fits(layout.headings[column], role)
    }


def _chosen(layout: Layout) -> dict[str, Role]:
    return {layout.headings[column]: role for column, role in layout.chosen.items()}


def column_rules(
    plan: Plan, layout: Layout, recall: Recall = lambda *_: None, earlier: Sequence[Directory] = ()
) -> Iterator[Rule]:
    """Yield the pairs in the columns that name people. `earlier` lists help to split a cell.

    An unknown name is an error in a pin and under "Not to". Elsewhere it is ordinary, since a
    spouse or last year's receiver need not take part.
    """
    present, summary = plan.receiver_directory, layout.summary
    for heading in plan.columns.having(Role.APART, Role.NOT_TO, Role.GIVES_TO):
        role, pairs, written = plan.columns.roles[heading], list[Pair](), []
        kind: Kind = "pin" if role is Role.GIVES_TO else "never"
        is_strict = kind == "pin" or strict_role(heading) is role
        for row, person in layout.listed:
            for text in names_in_cell(person.columns.get(heading, ""), present, *earlier):
                place = f"{layout.source}, row {row:,}, column {heading}"
                names = None if present.matches(text) else recall(person.name, heading, text)
                if names is None and not is_strict:
                    written.append(Written(checked_name(text, place), row, person.name))
                elif names is None:
                    names = [present.find(text, place)]
                pairs += ((person.name, name) for name in names or ())
        meant = meanings(written, present, role, place := f"column {shown(heading)}", summary)
        labels = {p.columns.get(h) for h in layout.unused(plan) for p in plan.people}
        for text, row, writer in written:
            pairs += ((writer, name) for name in meant[text])
            # "my wife" and the name of a department are no strangers.
            is_a_phrase = " " in text and looks_like_a_name(writer) > looks_like_a_name(text)
            is_a_stranger = meant[text] == [text] and not present.matches(text)
            if is_a_stranger and (is_a_phrase or (text in labels and role is Role.NOT_TO)):
                sentence = f"In {place}, {shown(text)} names nobody, so it bans no pair."
                summary.doubt("column", sentence, [row], as_role(heading, Role.IGNORE))
        for pair in pairs:
            for people in (pair, pair[::-1]) if role is Role.APART else (pair,):
                yield Rule(kind, people, rule_column(heading))
