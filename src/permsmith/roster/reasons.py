"""Says why rules that are proved impossible are so, in terms of people and rules."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from permsmith._core.errors import Undecided, plural
from permsmith._core.extras import MissingExtra
from permsmith.assignment.bans import Ints, Rng
from permsmith.assignment.clock import Clock
from permsmith.assignment.deductions import closed_circle, lonely_person
from permsmith.assignment.flows import Shortage, any_filling
from permsmith.assignment.puzzle import Impossible, Puzzle, in_batches
from permsmith.assignment.search import find
from permsmith.roster.translation import Clause, Question

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_MOST_CELLS = 30_000_000


class Reason(NamedTuple):
    """A sentence, and the clauses that play a part in it."""

    text: str
    clauses: Sequence[Clause] = ()


def reason(question: Question, rng: Rng, clock: Clock) -> Reason:
    """Return the plainest reason that holds."""
    if found := _too_few(question) or _clashing_pins(question) or _short_loop(question):
        return found
    puzzle = question.puzzle()
    with contextlib.suppress(MissingExtra):
        if found := _shortage(question, puzzle, rng):
            return found
    found = _closed_circle(question, puzzle, rng) or _lonely(question, puzzle)
    return found or _conflict(question, rng, clock)


def _counted(number: int, noun: str) -> str:
    text = plural(number, noun)
    return text.replace(str(number), _NUMBERS[number]) if number < len(_NUMBERS) else text


def _too_few(question: Question) -> Reason | None:
    n, each = len(question.names), question.each
    if n == 1:
        return Reason(f"{question.names[0]} is the only person, and nobody gives to themself")
    needed = each + 1 if question.mutual else 2 * each + 1
    if n >= needed:
        return None
    rule = f"{_counted(each, 'gift')} each{'' if question.mutual else ' with no mutual pair'}"
    return Reason(
        f"{rule} takes at least {needed:,} people, and there are only {question.named(range(n))}"
    )


def _clashing_pins(question: Question) -> Reason | None:
    pins = {clause.people: clause for clause in question.of_kind("lock", "pin")}
    bans = question.bans()
    by_person: dict[tuple[int, int], list[Clause]] = defaultdict(list)
    table = np.array(list(pins), np.int64).reshape(-1, 2)
    for pin, allowed in zip(pins.values(), bans.allows(table[:, 0], table[:, 1]), strict=True):
        giver, receiver = pin.people
        this = question.describe(pin)
        if giver == receiver:
            return Reason(f"{this} cannot hold: nobody gives to themself", [pin])
        if not allowed:
            against = [c for c in question.of_kind("never", "avoid") if c.people == pin.people]
            against += [c for c in question.of_kind("group") if {giver, receiver} <= set(c.people)]
            return Reason(f"{this} contradicts {question.describe(against[0])}", [pin, *against])
        if not question.mutual and (back := pins.get((receiver, giver))):
            both = f"{this} and {question.describe(back)}"
            return Reason(f"{both} contradict the rule against mutual pairs", [pin, back])
        for side, verb in enumerate(("give", "receive")):
            (same := by_person[side, pin.people[side]]).append(pin)
            if len(same) > question.each:
                name = question.names[pin.people[side]]
                times = f"{_counted(len(same), 'time')}, not {_counted(question.each, 'time')}"
                return Reason(f"{name} would have to {verb} {times}", same)
    return None


def _short_loop(question: Question) -> Reason | None:
    onward = {pin.people[0]: pin for pin in question.of_kind("lock", "pin") if question.ring}
    while onward:
        start, pin = onward.popitem()
        path = [pin]
        while path[-1].people[1] in onward:
            path.append(onward.pop(path[-1].people[1]))
        if path[-1].people[1] == start and len(path) < len(question.names):
            people = question.named(sorted(pin.people[0] for pin in path))
            return Reason(
                f"{people} must give in a loop of their own, so there is no one ring", path
            )
    return None


def _shortage(question: Question, puzzle: Puzzle, rng: Rng) -> Reason | None:
    group = puzzle.crowded_group()
    if group is None:
        found = any_filling(puzzle, rng)
        if not isinstance(found, Shortage):
            return None
    else:
        found = Shortage(group[puzzle.to_give[group] > 0], giving=True)
    people, giving = found
    needs, room = (puzzle.to_give, puzzle.to_receive)[:: 1 if giving else -1]
    others = np.flatnonzero(room)
    if group is not None:
        others = np.setdiff1d(others, group)
    links = np.full(len(others), len(people))
    # Past this size the sentence stays true, but may name partners whom other rules bar too.
    if group is None or len(people) * len(others) <= _MOST_CELLS:
        links = sum(
            (
                puzzle.allows(*(batch[:, None], others)[:: 1 if giving else -1]).sum(axis=0)
                for batch in in_batches(people, len(others))
            ),
            start=np.zeros(len(others), np.int64),
        )
    partners = others[links > 0]
    verb, way, own, other = (
        ("give", "to", "giver", "receiver") if giving else ("receive", "from", "receiver", "giver")
    )
    text = f"{question.named(people)} can {verb} "
    if not len(partners):
        text += f"{way} nobody"
    elif puzzle.each == 1:
        sizes = f"{_counted(len(people), own)}, {_counted(len(partners), other)}"
        text += f"only {way} {question.named(partners)}: {sizes}"
    else:
        most = int(np.minimum(links, room[others]).sum())
        sizes = f"{_counted(int(needs[people].sum()), 'gift')} needed, at most {most:,} possible"
        text += f"only {way} {question.named(partners)}: {sizes}"
    blamed = _blame(question, people, partners if puzzle.each == 1 else partners[:0], giving)
    if any(clause.kind in ("pin", "lock") for clause in blamed):
        text = f"once the fixed pairs are set aside, {text}"
    return Reason(text, blamed)


def _blame(question: Question, people: Ints, partners: Ints, giving: bool) -> list[Clause]:
    """Return the clauses that keep `people` from anybody beyond `partners`."""
    inside, reachable = set(people.tolist()), set(partners.tolist())
    blamed = []
    for clause in question.clauses:
        if clause.kind == "group":
            guilty = not inside.isdisjoint(clause.people) and not reachable.issuperset(
                clause.people
            )
        else:
            own, other = clause.people[:: 1 if giving else -1]
            guilty = other not in reachable and (own in inside or clause.kind in ("pin", "lock"))
        if guilty:
            blamed.append(clause)
    return blamed


def _closed_circle(question: Question, puzzle: Puzzle, rng: Rng) -> Reason | None:
    if (chains := closed_circle(puzzle, rng)) is None:
        return None
    pinned_to = {pin.people[0]: pin.people[1] for pin in question.of_kind("pin", "lock")}
    people = puzzle.receivers[chains].tolist()
    for person in people:
        if person in pinned_to:
            people.append(pinned_to[person])
    circle = np.sort(people)
    text = f"{question.named(circle)} can give only to each other, so there is no one ring"
    return Reason(text, _blame(question, circle, circle, giving=True))


def _lonely(question: Question, puzzle: Puzzle) -> Reason | None:
    if (found := lonely_person(puzzle)) is None or not len(found[1]):
        return None
    person, partners = found
    rule = "in a ring" if puzzle.ring else "with no mutual pairs"
    text = (
        f"{question.names[person]} can give to or receive from only {question.named(partners)}, "
        f"and {rule} that takes {2 * puzzle.each:,} different people"
    )
    blamed = _blame(question, np.array([person]), partners, giving=True)
    return Reason(text, [clause for clause in blamed if clause.kind not in ("pin", "lock")])


def _conflict(question: Question, rng: Rng, clock: Clock) -> Reason:
    """Drop every clause that the proof can do without, for as long as time allows."""
    batches = [list(question.clauses)]
    with contextlib.suppress(Undecided, MissingExtra):
        while batches:
            clock.left()
            looser = question.without(batch := batches.pop())
            try:
                find(looser.puzzle(), rng, clock)
            except Impossible:
                question = looser
            else:
                if len(batch) > 1:
                    batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
    goal = "form one ring" if question.ring else f"give {_counted(question.each, 'gift')} each"
    if not question.ring and not question.mutual:
        goal += " without two of them giving to each other"
    everybody = question.named(range(len(question.names)))
    return Reason(f"a full search shows that {everybody} cannot {goal}", question.clauses)
