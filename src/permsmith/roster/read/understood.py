"""Shows what was made of a people file: the reader's defence against a file that it misreads."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from permsmith._core.errors import plural
from permsmith._core.spelling import commonest, key, shortened, shown
from permsmith.roster.headings import Role, rule_column
from permsmith.roster.model import SETS, Person, Plan
from permsmith.roster.read.layout import Layout
from permsmith.roster.read.summary import about

_SET_LABELS = {Role.TEAM: "Teams to review", Role.POOL: "Pools", Role.GROUP: "Groups"}
_PAIR_LABELS = {
    Role.APART: "Kept apart, both ways",
    Role.GIVES_TO: "Pins",
    Role.NOT_TO: "Exclusions",
}
_PEOPLE_SHOWN, _COLUMNS_SHOWN = 3, 8


def understood(plan: Plan, layout: Layout) -> Iterator[str]:
    """Yield the lines that say what each column was taken for."""
    yield from _sets(plan)
    yield from _pairs(plan)
    yield from about(list(map(shown, plan.columns.having(Role.WISHES))), "Wish lists: column {}.")
    yield from about([person.name for person in plan.sitting_out], "Sitting out: {}.", 20)
    if people := plan.people[:_PEOPLE_SHOWN]:
        yield f"Understood as{'' if people == plan.people else f' (the first {len(people)})'}:"
        yield from (f"  {_described(person, plan)}" for person in people)
    yield from _unused(plan, layout.unused(plan))


def preview(plan: Plan, layout: Layout) -> dict[str, Any]:
    """Return what each column and each row was taken for, as plain data."""
    roles = {**plan.columns.chosen, **plan.columns.roles}
    roles |= {layout.headings[column]: Role.EMAIL for column in layout.addresses}
    roles |= {layout.headings[column]: Role.NAME for column in layout.names}
    return {
        "columns": {h: roles[h].value if h in roles else "" for h in layout.headings},
        "people": [
            {"row": row, "name": p.name, "email": p.email, "takes_part": p.name in plan.places}
            for row, p in layout.listed
        ],
        "skipped": [skip._asdict() for skip in sorted(layout.skips)],
        "cells": {row.number: row.cells for row in layout.rows},
    }


def _sets(plan: Plan) -> Iterator[str]:
    for role, label in _SET_LABELS.items():
        for heading in plan.columns.having(role):
            sets = [person.groups(heading) for person in plan.people]
            size = plural(len({key(name) for names in set(sets) for name in names}), role.value)
            without = f"; {loners:,} in none" if (loners := sets.count(())) else ""
            yield f"{label}: column {shown(heading)} ({size}{without})."


def _pairs(plan: Plan) -> Iterator[str]:
    counts = Counter(rule.column for rule in plan.rules)
    for role, label in _PAIR_LABELS.items():
        headings = plan.columns.having(role)
        pairs = sum(counts[column] for column in set(map(rule_column, headings)))
        size = pairs // 2 if role is Role.APART else pairs
        yield from about(list(map(shown, headings)), f"{label}: column {{}} ({size:,}).")


def _described(person: Person, plan: Plan) -> str:
    facts = [f"{person.name} <{person.email}>" if person.email else person.name]
    for heading in plan.columns.having(*SETS):
        kind = plan.columns.roles[heading].value
        facts += about(list(map(shown, person.groups(heading))), f"{kind} {{}}", 3)
    bans = (rule.people for rule in plan.rules if rule.kind == "never")
    banned = dict.fromkeys(receiver for giver, receiver in bans if giver == person.name)
    return " | ".join(facts + about(list(banned), "never draws {}", 3))


def _unused(plan: Plan, headings: list[str]) -> Iterator[str]:
    """Show each column's commonest values. Of many columns, those with few values say most."""
    counts = {h: Counter(person.columns.get(h, "") for person in plan.people) for h in headings}
    filled = [heading for heading in headings if set(counts[heading]) - {""}]
    ranked = sorted(filled, key=lambda heading: (len(counts[heading]) == 1, len(counts[heading])))
    chosen = set(ranked[:_COLUMNS_SHOWN])
    yield from ["Not used as rules:"] if filled else []
    yield from (f"  {shortened(h)}: {commonest(counts[h])}" for h in filled if h in chosen)
    yield from about([shown(h) for h in filled if h not in chosen], "  Also {}.")
