"""The pairs that a people file holds in its columns."""

from collections.abc import Callable, Iterator, Sequence

from permsmith.roster.headings import Role, rule_column, strict_role
from permsmith.roster.model import Kind, Plan, Rule
from permsmith.roster.names import Directory, checked_name
from permsmith.roster.read.mentions import Guesses, names_in_cell
from permsmith.roster.read.people import Listed
from permsmith.roster.read.summary import Summary

# For a person, a heading and a name that is no longer on the list: whom it means now, if known.
Recall = Callable[[str, str, str], Sequence[str] | None]


def column_rules(
    plan: Plan,
    rows: Listed,
    source: str,
    summary: Summary,
    recall: Recall = lambda *_: None,
    earlier: Sequence[Directory] = (),
) -> Iterator[Rule]:
    """Yield the pairs in the columns that name people. `earlier` lists help to split a cell.

    An unknown name is an error in a pin and under "Not to". Elsewhere it is a warning, since a
    spouse or last year's receiver need not take part.
    """
    present = plan.receiver_directory
    for heading in plan.columns.having(Role.APART, Role.NOT_TO, Role.GIVES_TO):
        role, column, guesses = plan.columns.roles[heading], rule_column(heading), Guesses(present)
        kind: Kind = "pin" if role is Role.GIVES_TO else "never"
        is_strict = kind == "pin" or strict_role(heading) is role
        for row, person in rows:
            for text in names_in_cell(person.columns.get(heading, ""), present, *earlier):
                if present.matches(text) or (names := recall(person.name, heading, text)) is None:
                    place = f"{source}, row {row:,}, column {heading}"
                    if is_strict:
                        names = [present.find(text, place)]
                    else:
                        names = guesses.meant(checked_name(text, place), {person.name})
                for name in names:
                    yield Rule(kind, (person.name, name), column)
                    if role is Role.APART:
                        yield Rule(kind, (name, person.name), column)
        guesses.report(f"column {heading!r}", summary, plan.names)
