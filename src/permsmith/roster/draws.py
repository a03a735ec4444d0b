"""Drawing and amending."""

import math
import numbers
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from permsmith._core.errors import Infeasible, InvalidInput
from permsmith.assignment.amending import amended
from permsmith.assignment.bans import Ints, Rng
from permsmith.assignment.clock import Clock
from permsmith.assignment.puzzle import Impossible
from permsmith.assignment.sampling import sample
from permsmith.assignment.secrecy import forced_pairs
from permsmith.roster.checker import faults
from permsmith.roster.explaining import explained
from permsmith.roster.model import Pair, Person, Plan, Record, Rule, directory
from permsmith.roster.names import shown
from permsmith.roster.translation import Clause, Question, question_of
from permsmith.roster.turnover import Turnover

_SECRECY_SECONDS = 3.0


def exposed(record: Record, seconds: float = _SECRECY_SECONDS) -> list[str]:
    """Return the givers whose receivers are proved to follow from the rules."""
    plan = record.plan
    puzzle, clock = question_of(plan).puzzle(), Clock(seconds)
    forced = forced_pairs(puzzle, _codes(plan, record.pairs), np.random.default_rng(0), clock)
    counts = np.bincount(forced // puzzle.n, minlength=puzzle.n)
    return [plan.names[i] for i in np.flatnonzero((counts > 0) & (counts == puzzle.to_give))]


def draw_record(plan: Plan, rng: Any, time_limit: float) -> Record:
    """Draw for a plan."""
    generator, clock = _generator(rng), _clock(time_limit)
    try:
        codes, fairness = sample(question_of(plan).puzzle(), generator, clock)
    except Impossible:
        raise explained(question_of(plan), generator, clock.seconds, _advised) from None
    return Record(plan, _checked(plan, codes), fairness)


def amend_record(
    before: Record, turnover: Turnover, lock: Iterable[str], rng: Any, time_limit: float
) -> Record:
    """Amend a draw for the people and rules after a turnover."""
    generator, clock = _generator(rng), _clock(time_limit)
    plan = turnover.plan
    names = {old: new for old, new in turnover.names.items() if new in plan.places}
    question = question_of(plan)
    question = question._replace(clauses=[*question.clauses, *_locks(before, plan, names, lock)])
    kept = {(names[a], names[b]) for a, b in before.pairs if a in names and b in names}
    try:
        codes, proved = amended(question.puzzle(), _codes(plan, kept), generator, clock)
    except Impossible:
        raise explained(question, generator, clock.seconds, _advised) from None
    pairs = _checked(plan, codes)
    stayers = {names[name] for name in before.plan.names if name in names}
    changed = dict.fromkeys(pair[0] for pair in pairs if pair[0] in stayers and pair not in kept)
    return Record(plan, pairs, "valid", tuple(changed), proved)


def _locks(before: Record, plan: Plan, names: dict[str, str], lock: Iterable[str]) -> list[Clause]:
    receivers = defaultdict(list)
    for giver, receiver in before.pairs:
        receivers[giver].append(receiver)
    old_people, new_people = directory(before.plan.people), directory(plan.people)
    old_names = {new: old for old, new in names.items() if old in receivers}
    clauses = []
    for text in lock:
        if old_people.matches(text) or not new_people.matches(text):
            giver = old_people.find(text, "lock")
        elif not (giver := old_names.get(new_people.find(text, "lock"), "")):
            raise InvalidInput(f"lock: {shown(text)} is joining, and has no receiver to keep")
        if giver not in names:
            raise InvalidInput(f"lock: {shown(text)} is leaving; only those who stay can be locked")
        if not all(receiver in names for receiver in receivers[giver]):
            raise Infeasible(
                f"impossible: {giver} is locked, but gives to somebody who leaves; "
                f"drop the lock on {giver}"
            )
        for receiver in receivers[giver]:
            clauses.append(
                Clause("lock", (plan.places[names[giver]], plan.places[names[receiver]]))
            )
    return clauses


def _codes(plan: Plan, pairs: Iterable[Pair]) -> Ints:
    places, n = plan.places, len(plan.people)
    return np.sort(np.array([places[a] * n + places[b] for a, b in pairs], np.int64))


def _advised(question: Question, codes: Ints) -> None:
    names = question.names
    rules = tuple(Rule(c.kind, tuple(names[i] for i in c.people)) for c in question.clauses)
    people = tuple(map(Person, names))
    _checked(Plan(people, rules, question.each, question.ring, question.mutual), codes)


def _checked(plan: Plan, codes: Ints) -> tuple[Pair, ...]:
    """Name the pairs, and pass them through the checker."""
    names, n = plan.names, len(plan.names)
    pairs = tuple((names[code // n], names[code % n]) for code in codes.tolist())
    for fault in faults(plan, pairs):
        raise RuntimeError(f"a bug in permsmith made an invalid draw: {fault}")
    return pairs


def _generator(rng: Any) -> Rng:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InvalidInput(
            f"rng must be None, a whole number from 0 up or a generator, not {shown(str(rng))}"
        ) from None


def _clock(time_limit: object) -> Clock:
    if not isinstance(time_limit, numbers.Real) or not 0 < float(time_limit) <= math.inf:
        raise InvalidInput(f"time_limit must be seconds above 0, not {shown(str(time_limit))}")
    return Clock(float(time_limit))
