"""The pairs that a people file holds in its columns."""

from collections.abc import Callable, Iterator, Sequence

from permsmith._core.spelling import shown
from permsmith.roster.headings import Role, rule_column, strict_role
from permsmith.roster.model import Kind, Pair, Plan, Rule
from permsmith.roster.names import Directory, checked_name, looks_like_a_name
from permsmith.roster.read.layout import Layout
from permsmith.roster.read.mentions import Written, meanings, names_in_cell
from permsmith.roster.read.summary import Summary, as_role

# For a person, a heading and a name that is no longer on the list: whom it means now, if known.
Recall = Callable[[str, str, str], Sequence[str] | None]


def column_rules(
    plan: Plan,
    layout: Layout,
    summary: Summary,
    recall: Recall = lambda *_: None,
    earlier: Sequence[Directory] = (),
) -> Iterator[Rule]:
    """Yield the pairs in the columns that name people. `earlier` lists help to split a cell.

    An unknown name is an error in a pin and under "Not to". Elsewhere it is ordinary, since a
    spouse or last year's receiver need not take part.
    """
    present = plan.receiver_directory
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
