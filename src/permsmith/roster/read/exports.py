"""Applies a new export to a plan: who on it is who, and a report of each guess."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from permsmith._core.errors import shown
from permsmith._core.spelling import key
from permsmith.roster.headings import Role, rule_column
from permsmith.roster.model import SET_KINDS, SETS, Columns, Person, Plan
from permsmith.roster.names import given_first
from permsmith.roster.read.columns import column_rules
from permsmith.roster.read.layout import Layout
from permsmith.roster.read.summary import about
from permsmith.roster.revision import Revision, carried, unchanged

# What shows that two people are one, if nobody else has it. The surest comes first.
_EVIDENCE = (
    ("plain_name", "id", "email"),
    ("plain_name", "email"),
    ("plain_name", "id"),
    ("name",),
    ("id", "email"),
)


def revised(plan: Plan, layout: Layout, columns: Columns) -> Revision:
    """The export's columns replace those of the same heading, and the rules that they gave."""
    listed, summary = [person for _, person in layout.listed], layout.summary
    names, headings = same_people(plan.everybody, listed), set(map(key, layout.headings))
    earlier = {names[person.name]: person for person in plan.everybody if person.name in names}
    people = [_updated(earlier.get(person.name, person), person, headings) for person in listed]
    idle = {names.get(person.name) for person in plan.sitting_out}
    playing = [person for person in people if person.name not in idle]
    resting = [person for person in people if person.name in idle]
    revision = carried(unchanged(plan), plan.rules, playing, resting, names, columns)
    after = revision.plan
    replaced = set(map(rule_column, layout.headings))
    kept, saved = [], defaultdict(list)
    for rule in after.rules:
        if rule.kind in SET_KINDS or rule.column not in replaced:
            kept.append(rule)
        else:
            saved[rule.people[0], rule.column].append(rule.people[1])
    cells = {person.name: person.columns for person in listed}

    def recall(giver: str, heading: str, text: str) -> Sequence[str] | None:
        """A cell may still name somebody who has since left or been renamed."""
        if old := plan.receiver_directory.matches(text):
            renamed = (revision.receivers.get(name) or names.get(name) for name in old)
            return list(filter(None, renamed))
        was = earlier[giver].columns if giver in earlier else {}
        is_unedited = cells[giver][heading] in (c for h, c in was.items() if key(h) == key(heading))
        if is_unedited and heading in plan.columns.roles:
            return saved[giver, rule_column(heading)]
        return None

    fresh = column_rules(after, layout, recall, [plan.receiver_directory])
    after = replace(after, rules=tuple(dict.fromkeys([*kept, *fresh])))
    newcomers = {row: person for row, person in layout.listed if person.name not in earlier}
    for heading, role in columns.roles.items():
        if role is not Role.WISHES and rule_column(heading) not in replaced:
            lack = f"{layout.source} has no column {shown(heading)}"
            summary.note(f"{lack}; people keep their saved rules from it.")
            if role in SETS and newcomers:
                summary.doubt("column", f"{lack}, so newcomers are in no {role.value}.", newcomers)
    _report_identities(layout, earlier, [p for p in plan.everybody if p.name not in names])
    teams = revision.receivers.items() if plan.teams else ()
    renamed = [f"{was} is now {now}" for was, now in teams if key(was) != key(now)]
    summary.note(*about(renamed, "Teams with the same members under a new name: {}."))
    return revision._replace(plan=after)


def _updated(was: Person, now: Person, replaced: set[str]) -> Person:
    """People keep their cells in the columns that the export lacks."""
    kept = {heading: cell for heading, cell in was.columns.items() if key(heading) not in replaced}
    # An address that was deleted from its cell may have been somebody else's.
    text = " ".join([*kept.values(), *now.columns.values()])
    is_deleted = was.email not in text and any(was.email in cell for cell in was.columns.values())
    email = now.email or ("" if is_deleted else was.email)
    return Person(now.name, email, now.id or was.id, kept | dict(now.columns))


def _report_identities(layout: Layout, earlier: dict[str, Person], departed: list[Person]) -> None:
    summary, renamed, moved = layout.summary, [], []
    left_from = {key(person.email): person.name for person in departed if person.email}
    for row, person in layout.listed:
        if (was := earlier.get(person.name)) is None:
            if leaver := left_from.get(key(person.email)):
                sentence = (
                    f"{person.name} has the address of {leaver}, but counts as a newcomer, without "
                    "their rules. If it is the same person, keep the old name."
                )
                summary.doubt("people", sentence, [row])
        elif key(was.name) != key(person.name):
            renamed.append(f"{was.name} is now {person.name}")
        elif was.email and person.email and key(was.email) != key(person.email):
            moved.append(person.name)
    summary.note(*about(renamed, "Renamed: {}."))
    summary.note(*about(moved, "Taken as the same person with a new address: {}."))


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
