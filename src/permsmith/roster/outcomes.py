"""Says what a draw or an amendment came to, without showing a pair."""

from collections import Counter
from collections.abc import Collection, Iterator

from permsmith._core.doubts import Answer, Doubt
from permsmith._core.errors import option, plural
from permsmith._core.spelling import key, listing, shown, words_in
from permsmith.roster.headings import Role
from permsmith.roster.lineage import former_members
from permsmith.roster.model import SETS, Plan, Record
from permsmith.roster.revision import REPLACED_ADDRESS, Revision

_FAIRNESS = {
    "uniform": "every valid draw was equally likely",
    "near-uniform": "very likely fair, but that is not proved",
    "valid": "it obeys the rules, but some draws may have been more likely than others",
}


def of_draw(record: Record) -> list[str]:
    """Return the sentences for a new draw."""
    plan = record.plan
    idle = {person.name for person in plan.sitting_out}
    pins = [" to ".join(r.people) for r in plan.rules if r.kind == "pin" and idle & {*r.people}]
    lines = [f"Pins not used, because somebody sits out: {listing(pins)}."] if pins else []
    what = plural(len(record.pairs), "review" if plan.teams else "pair")
    who = "1 person" if len(plan.people) == 1 else f"{len(plan.people):,} people"
    pools = f" in {plural(len(plan.pools), 'pool')}" if plan.pools else ""
    fairness = f"{record.fairness} ({_FAIRNESS[record.fairness]})"
    return [*lines, f"Drew {what} for {who}{pools}. Fairness: {fairness}.", *_loads(record)]


def of_amendment(record: Record, readdressed: list[str]) -> list[str]:
    """Return the sentences for an amended draw."""
    plan = record.plan
    moves = ("Left", record.left), ("Joined", record.joined), ("New address", readdressed)
    lines = [f"{verb}: {listing(names, 20)}." for verb, names in moves if names]
    for column in plan.columns.having(Role.GROUP, Role.TEAM):
        joiners = (plan.people[plan.places[name]] for name in record.joined)
        if loners := [person.name for person in joiners if column not in person.columns]:
            lines.append(
                f"No {column} is known for {listing(loners)}; {option('into=')} gives one."
            )
    proof = (
        "the fewest that the rules allow"
        if record.fewest_proved
        else f"but fewer may be enough: the search ran out of memory or of {option('time_limit')}"
    )
    return [*lines, f"Changed {plural(len(record.changed), 'giver')}, {proof}.", *_loads(record)]


def of_secrecy(record: Record, exposed: list[str]) -> list[str]:
    """Return the sentence about those whose receivers follow from the rules, if there are any."""
    what = "receiver" if record.plan.each == 1 else "set of receivers"
    line = f"The rules leave {listing(exposed)} only one possible {what}, so it is no secret."
    return [line] if exposed else []


def list_doubts(
    before: Record, new_list: Revision, after: Plan, leavers: Collection[str]
) -> Iterator[Doubt]:
    """Yield the signs that a new list is an old one, or is cut short. `leavers` are meant to go."""
    plan, known = before.plan, set(new_list.names.values())
    newcomers = [name for name in new_list.plan.names if name not in known and name in after.places]
    missing = [name for name in plan.names if name not in new_list.names and name not in leavers]
    joiners = {*before.lineage.joiners, *before.joined}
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


def _loads(record: Record) -> list[str]:
    if not (teams := record.plan.teams):
        return []
    reviews = Counter(team for _, team in record.pairs)
    loads = sorted(Counter(reviews[team] for team in teams).items(), reverse=True)
    parts = [f"{plural(count, 'team')} with {plural(load, 'review')}" for load, count in loads]
    return [f"Loads, as even as the rules allow: {listing(parts)}."]
