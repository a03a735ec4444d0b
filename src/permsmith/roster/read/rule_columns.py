"""The rules that a people file holds in its columns."""

import re
from collections.abc import Callable, Iterator, Sequence

from permsmith.roster.headings import Role, rule_column
from permsmith.roster.model import Kind, Plan, Rule
from permsmith.roster.names import PLACEHOLDERS, Directory, key
from permsmith.roster.read.layout import Layout
from permsmith.roster.read.people import Listed
from permsmith.roster.read.summary import Summary

PAIR_ROLES = (Role.APART, Role.NOT_TO, Role.GIVES_TO)
# For a person, a heading and a name that is no longer on the list: whom it means now, if known.
Recall = Callable[[str, str, str], Sequence[str] | None]


def column_rules(
    plan: Plan,
    rows: Listed,
    layout: Layout,
    summary: Summary,
    recall: Recall = lambda *_: None,
    earlier: Sequence[Directory] = (),
) -> Iterator[Rule]:
    """Yield the pairs in the columns that name people. `earlier` lists help to split a cell."""
    present = plan.receiver_directory
    for heading in plan.columns.having(*PAIR_ROLES):
        role, column = plan.columns.roles[heading], rule_column(heading)
        kind: Kind = "pin" if role is Role.GIVES_TO else "never"
        for row, person in rows:
            for text in _names(person.columns.get(heading, ""), present, *earlier):
                if present.matches(text) or (names := recall(person.name, heading, text)) is None:
                    names = [present.find(text, f"{layout.source}, row {row:,}, column {heading}")]
                for name in names:
                    yield Rule(kind, (person.name, name), column)
                    if role is Role.APART:
                        yield Rule(kind, (name, person.name), column)


def _names(cell: str, *directories: Directory) -> list[str]:
    """Split a cell at semicolons, then at commas, but never inside a known name."""

    def is_known(text: str) -> bool:
        return any(people.matches(text) for people in directories)

    names = []
    for part in [cell] if is_known(cell) else re.split("[;|\n]", cell):
        pieces = part.split(",")[::-1]
        while pieces:
            name = pieces.pop()
            if pieces and is_known(f"{name},{pieces[-1]}"):  # As in "Okafor, Ada".
                name += f",{pieces.pop()}"
            if is_known(name) or key(name) not in PLACEHOLDERS:
                names.append(name.strip())
    return names
