"""What the organiser is told about how their files were understood."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from permsmith._core.doubts import Answer, Doubt
from permsmith._core.errors import listing, option, plural, shown
from permsmith._core.spelling import commonest, key, shortened
from permsmith.roster.headings import Role, rule_column
from permsmith.roster.model import SETS, Person, Plan

_MEANINGS = {
    Role.GROUP: "People with the same value do not draw each other",
    Role.APART: "The people named and the person do not draw each other",
    Role.NOT_TO: "The person does not draw the people named",
    Role.GIVES_TO: "The person must draw the people named",
    Role.IGNORE: "Ignore this column",
}
_SET_LABELS = {Role.TEAM: "Teams to review", Role.POOL: "Pools", Role.GROUP: "Groups"}
_BAN_LABELS = {Role.APART: "Kept apart, both ways", Role.NOT_TO: "Exclusions"}
_PEOPLE_SHOWN, _COLUMNS_SHOWN = 3, 8


class Skip(NamedTuple):
    """A row that gave nothing: its number, its text, and why, as in "has no name"."""

    row: int
    text: str
    reason: str


@dataclass
class Summary:
    """Notes say what was done. A doubt says that the draw may not be the one that was meant."""

    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def note(self, *sentences: str) -> None:
        """Add notes."""
        self.notes += sentences

    def doubt(self, kind: str, sentence: str, rows: Iterable[int] = (), *answers: Answer) -> None:
        """Add a doubt, whose advice follows from its answers. A last answer accepts the guess."""
        guess = Answer("Go on as permsmith guessed", "accept", [kind])
        advice = " or ".join(map(_typed, answers))
        self.doubts.append(Doubt(kind, sentence, advice, sorted(set(rows)), [*answers, guess]))

    def note_skips(self, skips: Iterable[Skip], where: str = "") -> None:
        """Add one note for each reason."""
        by_reason = defaultdict(list)
        for skip in sorted(skips):
            by_reason[skip.reason].append(skip)
        for reason, alike in by_reason.items():
            rows = listing([str(skip.row) for skip in alike], 30)
            texts = listing(list(dict.fromkeys(shown(skip.text) for skip in alike)), 3)
            if len(alike) == 1:
                self.note(f"Skipped row {rows}{where}: {texts} {reason}.")
            else:
                self.note(f"Skipped rows {rows}{where} ({texts}): each {reason}.")


def about(items: Sequence[str], sentence: str, most: int = 8) -> list[str]:
    """Return the sentence with the items listed in place of {}, or nothing if there are none."""
    return [sentence.replace("{}", listing(items, most), 1)] if items else []


def as_role(heading: str, role: Role) -> Answer:
    """Return the answer that gives a column a role."""
    return Answer(_MEANINGS[role], "columns", {heading: role.value})


def _typed(answer: Answer) -> str:
    """Return an answer as the user types it, in Python or in a shell."""
    _, argument, value = answer
    flag, texts = option(argument), value if isinstance(value, list) else [value]
    if argument == "columns":
        flag, texts = "--column", ["=".join(item) for item in value.items()]
    flags = [f"{flag} '" + text.replace("'", "'\\''") + "'" for text in texts] or ["--no-groups"]
    return option(f"{argument}={value!r}", " ".join(flags[:5]) + " ..." * (len(flags) > 5))


def understood(plan: Plan, unused: list[str]) -> Iterator[str]:
    """Yield the lines that say what each column was taken for."""
    yield from _rule_columns(plan)
    yield from about(list(map(shown, plan.columns.having(Role.WISHES))), "Wish lists: column {}.")
    yield from about([person.name for person in plan.sitting_out], "Sitting out: {}.", 20)
    if people := plan.people[:_PEOPLE_SHOWN]:
        yield f"Understood as{'' if people == plan.people else f' (the first {len(people)})'}:"
        yield from (f"  {_described(person, plan)}" for person in people)
    yield from _unused(plan, unused)


def _rule_columns(plan: Plan) -> Iterator[str]:
    for role, label in _SET_LABELS.items():
        for heading in plan.columns.having(role):
            sets = [person.groups(heading) for person in plan.people]
            size = plural(len({key(name) for names in set(sets) for name in names}), role.value)
            without = f"; {loners:,} in none" if (loners := sets.count(())) else ""
            yield f"{label}: column {shown(heading)} ({size}{without})."
    counts = Counter(rule.column for rule in plan.rules)
    for role, label in {Role.GIVES_TO: "Pins", **_BAN_LABELS}.items():
        headings = plan.columns.having(role)
        pairs = sum(counts[column] for column in set(map(rule_column, headings)))
        pairs //= 2 if role is Role.APART else 1
        yield from about(list(map(shown, headings)), f"{label}: column {{}} ({pairs:,}).")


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
