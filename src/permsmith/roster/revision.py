"""A revised list of people, after some leave or join or a new list arrives, and its rules."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from permsmith._core.doubts import Answer, Doubt
from permsmith._core.errors import InvalidInput, listing, option, shown
from permsmith._core.spelling import key, tidy, words_in
from permsmith.roster import model
from permsmith.roster.headings import Role
from permsmith.roster.lineage import former_members
from permsmith.roster.model import SET_KINDS, SETS, Columns, Person, Plan, Record, Rule
from permsmith.roster.names import Directory

# The heading under which a person keeps the address that the organiser has corrected.
REPLACED_ADDRESS = "Replaced by correction"


class Revision(NamedTuple):
    """The plan afterwards, and the old name to the new of each person and receiver still there."""

    plan: Plan
    names: dict[str, str]
    receivers: dict[str, str]


def unchanged(plan: Plan) -> Revision:
    """Return the revision in which everybody stays."""
    names = {person.name: person.name for person in plan.everybody}
    return Revision(plan, names, {team: team for team in plan.teams} or names)


def with_changes(
    before: Revision, leave: Iterable[str], join: Iterable[str], into: Iterable[str]
) -> Revision:
    """Take people off the list and add others at its end. Whoever sat out may do either.

    Newcomers go `into` groups, teams or pools.
    """
    plan = before.plan
    leavers = {plan.directory.find(name, option("leave")) for name in leave}
    names = {person.name: person.name for person in plan.everybody if person.name not in leavers}
    homes = list(dict.fromkeys(home for text in into for home in _homes(plan, text)))
    joiners = _joiners(plan, join, leavers, homes)
    newcomers = [name for name in joiners if name not in names]
    if homes and not newcomers:
        raise InvalidInput(f"{option('into')} says where new people go, but nobody new joins")
    people = [person for person in plan.people if person.name in names] + list(joiners.values())
    sitting_out = [p for p in plan.sitting_out if p.name in names and p.name not in joiners]
    rules = dict.fromkeys([*plan.rules, *homes])
    wider = (r._replace(people=(*r.people, *newcomers)) if r in homes else r for r in rules)
    return carried(before, wider, people, sitting_out, names, plan.columns)


def _joiners(
    plan: Plan, join: Iterable[str], leavers: set[str], homes: list[Rule]
) -> dict[str, Person]:
    """Return those who join, by name. One who sat out comes with their row, others go `homes`."""
    place, columns = option("join"), [home.column for home in homes if home.column]
    cells = {c: "; ".join(home.label for home in homes if home.column == c) for c in columns}
    sitting_out = {p.name: p for p in plan.sitting_out if p.name not in leavers}
    taken = {key(name): name for name in (*plan.names, *leavers)}
    joiners = {}
    for name in join:
        person = Person(name, columns=cells)
        if not sitting_out.keys().isdisjoint(plan.directory.matches(name)):
            person = sitting_out.pop(plan.directory.find(name, place), person)
        elif taken.get(key(name)) in leavers:
            raise InvalidInput(
                f"{place}: {shown(name)} is leaving too; nobody can both leave and join"
            )
        elif key(name) in taken:
            raise InvalidInput(
                f"{place}: {shown(taken[key(name)])} is already on the list; "
                "give the new person a name of their own"
            )
        elif plan.pools and not any(home.kind == "pool" for home in homes):
            raise InvalidInput(
                f"{place}: {shown(name)} needs a pool; name it, or one of its members, with "
                f"{option('into=')}, or give a new list with {option('people=')}"
            )
        taken[key(person.name)] = person.name
        joiners[person.name] = person
    return joiners


def with_addresses(before: Revision, addresses: Iterable[tuple[str, str]]) -> Revision:
    """Give people other e-mail addresses. Each is named in any way that finds them."""
    plan, place = before.plan, option("addresses", "--address")
    wanted: dict[str, str] = {}
    for text, address in addresses:
        if wanted.setdefault(name := plan.directory.find(text, place), address) != address:
            raise InvalidInput(f"{place}: {name} is given two addresses; give one")
    after = model.distinct([_readdressed(p, wanted.get(p.name, p.email)) for p in plan.everybody])
    names = {was.name: now.name for was, now in zip(plan.everybody, after, strict=True)}
    people, sitting_out = after[: len(plan.people)], after[len(plan.people) :]
    return carried(before, plan.rules, people, sitting_out, names, plan.columns)


def _readdressed(person: Person, address: str) -> Person:
    """The old address also stands in a cell, and in the name of somebody who has a namesake."""
    if not (old := person.email) or old == address:
        return person._replace(email=address)
    whole = re.compile(rf"(?<![\w.+-]){re.escape(old)}(?![\w-]|\.\w)")
    cells = {h: whole.sub(lambda _: address, cell) for h, cell in person.columns.items()}
    cells[REPLACED_ADDRESS] = person.columns.get(REPLACED_ADDRESS, old)
    return Person(person.name.replace(f" ({old})", f" ({address})"), address, person.id, cells)


def edits(before: Plan, revision: Revision) -> Iterator[tuple[str, str]]:
    """Yield each receiver with the heading of a cell that changed, or with "" for a new name."""
    plan = revision.plan
    headings = dict.fromkeys(before.headings + plan.headings)
    for was in before.receivers:
        if (now := revision.receivers.get(was, "")) not in (plan.teams or plan.places):
            continue
        if now != was:
            yield now, ""
        if plan.teams or before.people[before.places[was]] != plan.people[plan.places[now]]:
            yield from ((now, h) for h in headings if before.cell(was, h) != plan.cell(now, h))


def _homes(plan: Plan, text: str) -> list[Rule]:
    """Return the sets that `text` means: as COLUMN=VALUE, as a set's name, or as a member.

    A member stands for their teams and pool or, in a draw that has neither, for their groups.
    """
    place, (heading, is_cell, value) = option("into"), text.partition("=")
    for column in plan.columns.having(*SETS):
        if is_cell and key(column) == key(heading):
            return [Rule(SETS[plan.columns.roles[column]], (), column, label=tidy(value))]
    sets = [rule for rule in plan.rules if rule.kind in ("team", "pool")]
    groups = [rule for rule in plan.rules if rule.kind == "group" and not rule.column]
    for column in plan.columns.having(Role.GROUP):  # A group of one is not among the rules.
        for person in plan.everybody:
            groups += (
                Rule("group", (person.name,), column, label=g) for g in person.groups(column)
            )
    for home in sets + groups:
        if key(home.label) == key(text):
            pools = (r for r in sets if r.kind == "pool" and home.people[0] in r.people)
            return [home, *(pools if home in sets else ())]
    if plan.directory.matches(text):
        member = plan.directory.find(text, place)
        homes = [rule for rule in sets or groups if member in rule.people]
        return homes if homes or sets else [Rule("group", (member,))]
    labels = dict.fromkeys(shown(rule.label) for rule in sets + groups if rule.label)
    choices = listing(["a member", "COLUMN=VALUE for a new one", *labels], last="or")
    raise InvalidInput(f"{place}: {shown(text)} is no group, team, pool or person; give {choices}")


def carried(
    before: Revision,
    rules: Iterable[Rule],
    people: Sequence[Person],
    sitting_out: Sequence[Person],
    names: dict[str, str],
    columns: Columns,
) -> Revision:
    """Carry rules over to other people. `names` maps those who remain to their new names."""
    plan, everybody, rules = before.plan, (*people, *sitting_out), list(rules)
    gone = {person.name for person in plan.everybody} - names.keys()
    sets = list(model.sets_in_cells(everybody, columns))
    for rule in (rule for rule in rules if rule.kind in SET_KINDS and not rule.column):
        members = tuple(names.get(name, name) for name in rule.people if name not in gone)
        if len(members) > (rule.kind == "group"):
            sets.append(rule._replace(people=members))
    teams = _same_teams(plan.rules, sets, names)
    listed = Directory([person.name for person in everybody])
    receivers = listed.behind(model.team_names(sets))
    gone_receivers = gone.union(model.team_names(plan.rules)) - teams.keys()
    pairs = []
    for rule in (rule for rule in rules if rule.kind not in SET_KINDS):
        giver, other = rule.people
        # What a file says holds again for whoever comes back.
        if rule.file or not (giver in gone or other in gone_receivers):
            receiver = receivers.spelled(teams.get(other) or names.get(other, other))
            pair = listed.spelled(names.get(giver, giver)), receiver
            pairs.append(rule if pair == rule.people else rule._replace(people=pair))
    filled = {heading for person in everybody for heading in person.columns}
    roles = {h: role for h, role in columns.roles.items() if h in filled or role in SETS}
    after = replace(
        plan,
        people=tuple(people),
        sitting_out=tuple(sitting_out),
        rules=tuple(dict.fromkeys(sets + pairs)),
        columns=columns._replace(roles=roles),
    )
    if plan.teams and not after.teams:
        raise InvalidInput("nobody would be left in any team, so there is nothing to review")
    receivers_now = _chained(before.receivers, teams if plan.teams else names)
    return Revision(after, _chained(before.names, names), receivers_now)


def _chained(first: dict[str, str], second: dict[str, str]) -> dict[str, str]:
    return {old: second[new] for old, new in first.items() if new in second}


def _same_teams(old: Iterable[Rule], new: Iterable[Rule], names: dict[str, str]) -> dict[str, str]:
    """A team is known by its name or, if that is gone, by having the same members."""
    before, after = ({key(r.label): r for r in rules if r.kind == "team"} for rules in (old, new))
    stayers = set(names.values())
    fresh = {
        frozenset(stayers.intersection(team.people)): team
        for label, team in after.items()
        if label not in before and not stayers.isdisjoint(team.people)
    }
    found = {}
    for label, team in before.items():
        members = frozenset(names[name] for name in team.people if name in names)
        if match := after.get(label) or fresh.pop(members, None):
            found[team.label] = match.label
    return found


def list_doubts(
    before: Record, new_list: Revision, after: Plan, leavers: Collection[str]
) -> Iterator[Doubt]:
    """Yield the signs that a new list is an old one, or is cut short. `leavers` are meant to go."""
    plan, known = before.plan, set(new_list.names.values())
    newcomers = [name for name in new_list.plan.names if name not in known and name in after.places]
    missing = [name for name in plan.names if name not in new_list.names and name not in leavers]
    joiners = {*before.lineage.joiners, *before.joined}
    if before.lineage.amendments > len(before.lineage.marks) and plan.headings:
        joiners.update(p.name for p in plan.people if not p.columns)  # Old releases kept no list.
    # Whoever has no other cell joined by name, so that even the newest list may lack them.
    given = {*plan.columns.having(*SETS), REPLACED_ADDRESS}
    dropped = [
        name
        for name in missing
        if name in joiners and (not newcomers or given >= {*plan.people[plan.places[name]].columns})
    ]
    is_cut = len(missing) > 2 and missing == plan.names[-len(missing) :]
    many = missing if is_cut or len(missing) > max(1, len(plan.people) / 4) else []
    for names, sentence in (
        (former_members(before, newcomers), "brings back {}, who left in an earlier amendment"),
        (dropped, "lacks {}, who joined in an earlier amendment and would now leave"),
        (many, f"may be cut short: {len(many):,} of {len(plan.people):,} would leave, namely {{}}"),
    ):
        if names:
            yield Doubt(
                "people",
                f"The list {sentence.format(listing(names))}.",
                f"a corrected list, or {option('leave=[name]', '--leave NAME')} for each",
                answers=[Answer("They take no part", "leave", names)],
            )
    earlier = {new_list.names.get(person.name): person.email for person in plan.everybody}
    if reverted := [
        f"{name} ({email})"
        for name, email, _, cells in after.everybody
        if email != earlier.get(name) and key(email) == key(cells.get(REPLACED_ADDRESS, "-"))
    ]:
        yield Doubt(
            "address",
            f"The list brings back an address that was corrected: {listing(reverted)}.",
            option("addresses={name: address}", "--address 'NAME=ADDRESS'"),
        )


def joiner_doubts(plan: Plan, joiners: Collection[str]) -> Iterator[Doubt]:
    """Yield a doubt for each newcomer who is in no group, though one has their surname."""
    for column in plan.columns.having(Role.GROUP) if joiners else ():
        labels = dict.fromkeys(label for person in plan.people for label in person.groups(column))
        for person in (p for p in plan.people if p.name in joiners and column not in p.columns):
            surnames = set(words_in(person.name)[1:])
            for label in (label for label in labels if surnames.intersection(words_in(label))):
                yield Doubt(
                    "people",
                    f"{person.name} may belong to {column} {shown(label)}, but could draw its "
                    "members.",
                    option(f"into={label!r}", f"--into {shown(label)}"),
                    answers=[Answer(f"They belong to {label}", "into", f"{column}={label}")],
                )
