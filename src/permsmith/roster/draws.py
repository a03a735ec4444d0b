"""Drawing and amending: a plan goes to the solvers, and their answer through the checker."""

import math
import numbers
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar, get_args

import numpy as np

from permsmith._core.errors import Infeasible, InvalidInput, Undecided, option
from permsmith._core.extras import require_extra
from permsmith._core.spelling import shown
from permsmith.assignment.amending import amended
from permsmith.assignment.edges import Ints, Rng, degrees
from permsmith.assignment.forced import forced_edges
from permsmith.assignment.instance import Clock, Impossible, Instance, OutOfTime, Stopped, TooLarge
from permsmith.assignment.sampling import Fairness, sample
from permsmith.assignment.search import find
from permsmith.roster.checker import faults
from permsmith.roster.lineage import new_lineage
from permsmith.roster.model import Pair, Plan, Record, Rule, directory
from permsmith.roster.reasons import explained
from permsmith.roster.revision import Revision
from permsmith.roster.translation import Translation, pools_of

_Note = TypeVar("_Note")
_Solver = Callable[[Translation, Instance, Rng], tuple[Ints, _Note]]


def draw_record(plan: Plan, rng: Any, time_limit: float) -> Record:
    """Draw for a plan."""
    pairs, labels = _solved(plan, lambda _, instance, rng: sample(instance, rng), rng, time_limit)
    return Record(plan, pairs, max(labels, key=get_args(Fairness).index), lineage=new_lineage())


def amend_record(
    before: Record, revision: Revision, lock: Iterable[str], rng: Any, time_limit: float
) -> Record:
    """Amend a draw for the people and rules after a revision of the list."""
    plan, present = revision.plan, set(revision.plan.receivers)
    names = {old: new for old, new in revision.names.items() if new in plan.places}
    receivers = {old: new for old, new in revision.receivers.items() if new in present}
    kept = {(names[a], receivers[b]) for a, b in before.pairs if a in names and b in receivers}

    drawn = _by_giver(kept)

    def nearest(pool: Translation, instance: Instance, rng: Rng) -> tuple[Ints, bool]:
        return amended(instance, pool.edges(drawn), rng)

    locked = plan.with_rules(_locks(before, plan, names, receivers, lock))
    pairs, proved = _solved(locked, nearest, rng, time_limit)
    stayers = {names[name] for name in before.plan.names if name in names}
    changed = dict.fromkeys(pair[0] for pair in pairs if pair[0] in stayers and pair not in kept)
    return Record(plan, pairs, "valid", tuple(changed), all(proved))


def exposed(record: Record, seconds: float) -> list[str]:
    """Return the givers whose receivers are proved to follow from the rules."""
    rng, clock, drawn = np.random.default_rng(0), Clock(seconds), _by_giver(record.pairs)
    found = []
    with suppress(Stopped, ImportError):
        for pool in map(Translation, pools_of(record.plan)):
            instance = pool.instance(rng, clock)
            counts = degrees(forced_edges(instance, pool.edges(drawn), rng), instance.n)[0]
            found += pool.named(np.flatnonzero((counts > 0) & (counts == instance.to_give)))
    return sorted(found, key=record.plan.places.__getitem__)


def _solved(
    plan: Plan, solve: _Solver[_Note], rng: Any, time_limit: float
) -> tuple[tuple[Pair, ...], list[_Note]]:
    """Return the pairs and what the solver says of each pool, or raise what a user should see."""
    generator, clock = _generator(rng), _clock(time_limit)

    def attempt(looser: Plan, clock: Clock) -> None:
        pairs = []
        for pool in map(Translation, pools_of(looser)):
            instance = pool.instance(generator, clock)
            pairs += pool.pairs(instance.edges(find(instance, generator)))
        _checked(looser, pairs)

    pairs, notes, part = [], [], plan
    try:
        for part in pools_of(plan):
            pool = Translation(part)
            edges, note = solve(pool, pool.instance(generator, clock), generator)
            pairs += pool.pairs(edges)
            notes.append(note)
    except Impossible:
        raise explained(plan, part, generator, clock.seconds, attempt) from None
    except OutOfTime:
        raise Undecided(
            f"undecided after {clock.seconds:g} s: no draw was found, but one may exist; raise "
            f"the time limit ({option('time_limit')}) or drop a rule"
        ) from None
    except TooLarge:
        raise Undecided(
            "undecided: no draw was found, and a full search of so many people would take too "
            "much memory; drop a rule or split the list"
        ) from None
    except ImportError:
        require_extra("roster", "solving these rules", "ortools")
        raise
    return _checked(plan, sorted(pairs, key=lambda pair: plan.places[pair[0]])), notes


def _locks(
    before: Record,
    plan: Plan,
    names: dict[str, str],
    receivers: dict[str, str],
    lock: Iterable[str],
) -> Iterator[Rule]:
    drawn, place = _by_giver(before.pairs), option("lock")
    old_people, new_people = directory(before.plan.people), directory(plan.people)
    old_names = {new: old for old, new in names.items() if old in drawn}
    for text in lock:
        if old_people.matches(text) or not new_people.matches(text):
            giver = old_people.find(text, place)
        elif not (giver := old_names.get(new_people.find(text, place), "")):
            raise InvalidInput(f"{place}: {shown(text)} is joining, and has no receiver to keep")
        if giver not in names:
            raise InvalidInput(f"{place}: {shown(text)} is leaving, and so cannot be locked")
        if not all(receiver in receivers for receiver in drawn[giver]):
            gone = "reviews a team that is gone" if plan.teams else "gives to somebody who leaves"
            raise Infeasible(f"impossible: {giver} is locked, but {gone}; drop the lock on {giver}")
        yield from (Rule("lock", (names[giver], receivers[name])) for name in drawn[giver])


def _by_giver(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    drawn = defaultdict(list)
    for giver, receiver in pairs:
        drawn[giver].append(receiver)
    return drawn


def _checked(plan: Plan, pairs: list[Pair]) -> tuple[Pair, ...]:
    for fault in faults(plan, pairs):
        raise RuntimeError(f"a bug in permsmith made an invalid draw: {fault}")
    return tuple(pairs)


def _generator(rng: Any) -> Rng:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InvalidInput(
            f"rng must be None, a whole number from 0 up or a generator, not {shown(str(rng))}"
        ) from None


def _clock(time_limit: object) -> Clock:
    if not isinstance(time_limit, numbers.Real) or time_limit <= 0 or not time_limit <= math.inf:
        raise InvalidInput(
            f"time_limit must be a number of seconds above 0, not {shown(str(time_limit))}"
        )
    return Clock(float(time_limit) if time_limit < sys.float_info.max else math.inf)
