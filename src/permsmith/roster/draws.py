"""Drawing and amending: a plan goes to the solvers, and their answer through the checker."""

import math
import numbers
import secrets
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar, get_args

import numpy as np

from permsmith._core import errors
from permsmith._core.errors import InvalidInput, Undecided, listing, option, plural, shown
from permsmith.assignment.amending import amended
from permsmith.assignment.edges import Ints, Rng, degrees
from permsmith.assignment.instance import Clock, Impossible, Instance, OutOfTime, Stopped, TooLarge
from permsmith.assignment.sampling import Fairness, sample
from permsmith.assignment.search import forced_edges
from permsmith.engine.arrays import numpy_generator
from permsmith.roster.checker import checked
from permsmith.roster.headings import Role
from permsmith.roster.lineage import descended
from permsmith.roster.model import Lineage, Pair, Plan, Record, Rule, by_giver, directory
from permsmith.roster.reasons import explained
from permsmith.roster.revision import Revision, edits
from permsmith.roster.translation import Translation, pools_of

_FAIRNESS = {
    "uniform": "every valid draw was equally likely",
    "near-uniform": "very likely fair, but that is not proved",
    "valid": "it obeys the rules, but some draws may have been more likely than others",
}
_Verdict = TypeVar("_Verdict")
_Solver = Callable[[Translation, Instance, Rng], tuple[Ints, _Verdict]]


def draw_record(plan: Plan, rng: Any, time_limit: float) -> tuple[Record, list[str]]:
    """Draw for a plan, and say what was done."""
    pairs, labels = _solved(plan, lambda _, instance, rng: sample(instance, rng), rng, time_limit)
    weakest = max(labels, key=get_args(Fairness).index)
    # No seed repeats its origin: equal pairs are not the same draw.
    record = Record(plan, pairs, weakest, lineage=Lineage(secrets.token_hex(32)))
    idle = {person.name for person in plan.sitting_out}
    pins = [" to ".join(r.people) for r in plan.rules if r.kind == "pin" and idle & {*r.people}]
    lines = [f"Pins not used, because somebody sits out: {listing(pins)}."] if pins else []
    what = plural(len(pairs), "review" if plan.teams else "pair")
    who = "1 person" if len(plan.people) == 1 else f"{len(plan.people):,} people"
    pools = f" in {plural(len(plan.pools), 'pool')}" if plan.pools else ""
    fairness = f"{weakest} ({_FAIRNESS[weakest]})"
    return record, [*lines, f"Drew {what} for {who}{pools}. Fairness: {fairness}.", *_loads(record)]


def amend_record(
    before: Record, revision: Revision, lock: Iterable[str], rng: Any, time_limit: float
) -> Record:
    """Amend a draw for the people and rules after a revision of the list."""
    plan, present = revision.plan, set(revision.plan.receivers)
    names = {old: new for old, new in revision.names.items() if new in plan.places}
    receivers = {old: new for old, new in revision.receivers.items() if new in present}
    kept = {(names[a], receivers[b]) for a, b in before.pairs if a in names and b in receivers}
    drawn = by_giver(kept)

    def nearest(pool: Translation, instance: Instance, rng: Rng) -> tuple[Ints, bool]:
        return amended(instance, pool.edges(drawn), rng)

    locked = plan.with_rules(_locks(before, Revision(plan, names, receivers), lock))
    pairs, proved = _solved(locked, nearest, rng, time_limit)
    stayers = {names[name] for name in before.plan.names if name in names}
    changed = dict.fromkeys(pair[0] for pair in pairs if pair[0] in stayers and pair not in kept)
    joined = tuple(name for name in plan.names if name not in stayers)
    left = tuple(name for name in before.plan.names if name not in names)
    edited = tuple(edits(before.plan, revision))
    after = Record(plan, pairs, "valid", tuple(changed), all(proved), joined, left, edited)
    return after._replace(lineage=descended(before, after, revision.names))


def amendment_notes(record: Record, readdressed: list[str]) -> list[str]:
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


def exposed(record: Record, seconds: float) -> list[str]:
    """Return the givers whose receivers are proved to follow from the rules."""
    rng, clock, drawn = np.random.default_rng(0), Clock(seconds), by_giver(record.pairs)
    found = []
    with suppress(Stopped, ImportError):
        for pool in map(Translation, pools_of(record.plan)):
            instance = pool.instance(rng, clock)
            counts = degrees(forced_edges(instance, pool.edges(drawn), rng), instance.n)[0]
            found += pool.named(np.flatnonzero((counts > 0) & (counts == instance.to_give)))
    return sorted(found, key=record.plan.places.__getitem__)


def _solved(
    plan: Plan, solve: _Solver[_Verdict], rng: Any, time_limit: float
) -> tuple[tuple[Pair, ...], list[_Verdict]]:
    """Return the pairs and what the solver says of each pool, or raise what a user should see."""
    generator, clock = numpy_generator(rng), _clock(time_limit)
    pairs, notes, part = [], [], plan
    try:
        for part in pools_of(plan):
            pool = Translation(part)
            edges, note = solve(pool, pool.instance(generator, clock), generator)
            pairs += pool.pairs(edges)
            notes.append(note)
    except Impossible:
        raise explained(plan, part, generator, clock.seconds) from None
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
        errors.require_extra("roster", "solving these rules", "ortools")
        raise
    return checked(plan, sorted(pairs, key=lambda pair: plan.places[pair[0]])), notes


def _locks(before: Record, revision: Revision, lock: Iterable[str]) -> Iterator[Rule]:
    (plan, names, receivers), drawn, place = revision, by_giver(before.pairs), option("lock")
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
            raise errors.Infeasible(
                f"impossible: {giver} is locked, but {gone}; drop the lock on {giver}"
            )
        yield from (Rule("lock", (names[giver], receivers[name])) for name in drawn[giver])


def _clock(time_limit: object) -> Clock:
    if not isinstance(time_limit, numbers.Real) or time_limit <= 0 or not time_limit <= math.inf:
        raise InvalidInput(
            f"time_limit must be a number of seconds above 0, not {shown(str(time_limit))}"
        )
    return Clock(float(time_limit) if time_limit < sys.float_info.max else math.inf)


def _loads(record: Record) -> list[str]:
    if not (teams := record.plan.teams):
        return []
    reviews = Counter(team for _, team in record.pairs)
    loads = sorted(Counter(reviews[team] for team in teams).items(), reverse=True)
    parts = [f"{plural(count, 'team')} with {plural(load, 'review')}" for load, count in loads]
    return [f"Loads, as even as the rules allow: {listing(parts)}."]
