"""The message for impossible rules: the reason, the rules at fault, and a way out."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from permsmith._core.errors import Infeasible, Undecided, plural
from permsmith._core.extras import MissingExtra
from permsmith.assignment.bans import Ints, Rng
from permsmith.assignment.clock import Clock
from permsmith.assignment.puzzle import Impossible
from permsmith.assignment.search import find
from permsmith.roster.names import listing
from permsmith.roster.reasons import reason
from permsmith.roster.translation import Clause, Question

_SECONDS = 5.0  # For the reason, and again for the way out.
_MOST_SHOWN = 8
_MOST_SINGLE_CLAUSES = 200
_ALL = {"lock": "locks", "pin": "pins", "never": "never rules", "group": "groups"}


def explained(
    question: Question, rng: Rng, seconds: float, check: Callable[[Question, Ints], object]
) -> Infeasible:
    """Explain a question proved impossible. `check` verifies the draw behind any advice."""
    seconds = min(seconds, _SECONDS)
    text, clauses = reason(question, rng, Clock(seconds))
    lines = [f"impossible: {text}."]
    if involved := _summary(question, clauses):
        lines += ["Rules involved:", *(f"  {line}" for line in involved)]
    clock = Clock(seconds)
    with contextlib.suppress(Undecided):
        for advice, looser in _changes(question, clauses):
            allowed = Clock(clock.left() / 2)
            with contextlib.suppress(Impossible, Undecided, MissingExtra):
                puzzle = looser.puzzle()
                check(looser, puzzle.pairs(find(puzzle, rng, allowed)))
                lines.append(f"A draw exists if you {advice}.")
                break
    return Infeasible("\n".join(lines))


def _summary(question: Question, clauses: Sequence[Clause]) -> list[str]:
    avoided = Counter(clause.origin for clause in clauses if clause.kind == "avoid")
    lines = [f"{origin} ({plural(count, 'pair')})" for origin, count in avoided.items()]
    rest = sorted((c for c in clauses if c.kind != "avoid"), key=lambda c: -len(c.people))
    lines += dict.fromkeys(map(question.describe, rest[:_MOST_SHOWN]))
    if len(rest) > _MOST_SHOWN:
        lines.append(f"and {len(rest) - _MOST_SHOWN:,} more")
    return lines


def _changes(question: Question, blamed: Sequence[Clause]) -> Iterator[tuple[str, Question]]:
    """Yield changes to try, those that an organiser would miss least coming first."""
    avoided = question.of_kind("avoid")
    files = list(dict.fromkeys(clause.origin for clause in avoided))
    for chosen in [[file] for file in files] + [files[:n] for n in range(2, len(files) + 1)]:
        yield f"drop {listing(chosen)}", question.without(c for c in avoided if c.origin in chosen)
    for lock in dict.fromkeys(c.people[0] for c in blamed if c.kind == "lock"):
        locks = (c for c in question.of_kind("lock") if c.people[0] == lock)
        yield f"drop the lock on {question.names[lock]}", question.without(locks)
    if question.ring:
        yield "drop the ring", question._replace(ring=False)
    if not question.mutual:
        yield "allow mutual pairs", question._replace(mutual=True)
    if (fewer := min(question.each, len(question.names)) - 1) > 0:
        yield f"lower each to {fewer:,}", question._replace(each=fewer)
    singles = [clause for clause in blamed if clause.kind in ("pin", "never", "group")]
    singles.sort(key=lambda clause: (clause.kind == "group", -len(clause.people)))
    singles = singles[: max(3, min(_MOST_SINGLE_CLAUSES, 100_000 // len(question.names)))]
    groups = [clause for clause in singles if clause.kind == "group"]
    for clause in singles[: len(singles) - len(groups)]:
        yield f"drop {question.describe(clause)}", question.without([clause])
    yield from _more_people(question, groups)
    for clause in groups:
        yield f"drop {question.describe(clause)}", question.without([clause])
    yield from _sweeping_changes(question)


def _more_people(question: Question, groups: Sequence[Clause]) -> Iterator[tuple[str, Question]]:
    """Try as many newcomers as it takes to match the largest group, or to make up the numbers."""
    n, spread = len(question.names), question.each * (1 if question.mutual else 2)
    largest = max((len(group.people) for group in groups), default=1)
    if 0 < (count := max(2 * largest, largest + spread) - n) <= max(2, n // 4):
        stem = max(question.names, key=len)  # Longer than any real name, so no clash.
        names = [*question.names, *(f"{stem}{i}" for i in range(count))]
        who = "one more person" if count == 1 else f"{count:,} more people"
        yield (
            f"add {who}{' from outside the groups' if groups else ''}",
            question._replace(names=names),
        )


def _sweeping_changes(question: Question) -> Iterator[tuple[str, Question]]:
    if question.each > 2:
        yield "lower each to 1", question._replace(each=1)
    for origin in dict.fromkeys(
        c.origin for c in question.clauses if c.origin and c.kind != "avoid"
    ):
        yield (
            f"leave out {origin}",
            question.without(c for c in question.clauses if c.origin == origin),
        )
    for kind, plural_name in _ALL.items():
        if clauses := [clause for clause in question.clauses if clause.kind == kind]:
            yield f"drop all {plural_name}", question.without(clauses)
    if question.ring and not question.mutual:
        yield "drop the ring and allow mutual pairs", question._replace(ring=False, mutual=True)
