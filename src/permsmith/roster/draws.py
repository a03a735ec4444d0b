"""Drawing, amending, saving and verifying."""

import math
import numbers
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from permsmith._core.errors import Infeasible, InvalidInput
from permsmith._core.files import StrPath, write_whole
from permsmith.assignment.amending import amended
from permsmith.assignment.bans import Ints, Rng
from permsmith.assignment.clock import Clock
from permsmith.assignment.puzzle import Impossible
from permsmith.assignment.sampling import Fairness, sample
from permsmith.assignment.secrecy import forced_pairs
from permsmith.roster import storage
from permsmith.roster.checker import faults
from permsmith.roster.explaining import explained
from permsmith.roster.limits import LARGEST_DRAW, read_limited
from permsmith.roster.names import Directory, shown
from permsmith.roster.plans import Person, Plan, directory, rules_of
from permsmith.roster.rules import Pair, Rules, names_in, pairs_in, respelled
from permsmith.roster.translation import Clause, Question
from permsmith.roster.turnover import Turnover, unchanged, with_changes

TIME_LIMIT = 60.0
_SECRECY_SECONDS = 3.0


class Draw:
    """Who gives to whom. Made by `draw`, `load` and `amend`; immutable and picklable.

    Its `repr` shows no pair, so that an organiser who takes part is not told by accident.
    """

    __module__ = "permsmith.roster"

    def __init__(self, record: storage.Record) -> None:
        self._record = record

    def __repr__(self) -> str:
        return f"<Draw of {len(self._record.plan.people):,} people, {self.fairness}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Draw) and self._record == other._record

    def __hash__(self) -> int:
        return hash(self._record.pairs)

    @property
    def people(self) -> list[str]:
        """The names, in the order given."""
        return list(self._record.plan.names)

    @cached_property
    def rules(self) -> Rules:
        """All the rules in force, with names spelled as in `people`."""
        return rules_of(self._record.plan.question)

    @property
    def pairs(self) -> list[Pair]:
        """(giver, receiver) for every gift, in the order of the people."""
        return list(self._record.pairs)

    @property
    def fairness(self) -> Fairness:
        """How the pairs were chosen among all valid draws.

        "uniform": each was exactly as likely. "near-uniform": by a long random walk. "valid": they
        obey the rules, and no more is promised. An amended draw is "valid".
        """
        return self._record.fairness

    @property
    def changed(self) -> list[str]:
        """After `amend`, the people who stayed and whose receivers changed. Else empty."""
        return list(self._record.changed)

    @property
    def fewest_proved(self) -> bool:
        """False if `amend` stopped before proving that no fewer people could change."""
        return self._record.fewest_proved

    def exposed(self) -> list[str]:
        """Return the givers whose receivers follow from the rules, and so are no secret.

        People whose gifts are all pinned are left out. Searches for three seconds at most, and
        names only those for whom it has a proof.

        >>> rules = Rules(groups=[["Ada", "Ben"]], pins=[("Ben", "Cy")])
        >>> draw(["Ada", "Ben", "Cy", "Di"], rules).exposed()
        ['Ada']
        """
        plan = self._record.plan
        puzzle, clock = plan.question.puzzle(), Clock(_SECRECY_SECONDS)
        codes = _codes(plan, self._record.pairs)
        forced = forced_pairs(puzzle, codes, np.random.default_rng(0), clock)
        counts = np.bincount(forced // puzzle.n, minlength=puzzle.n)
        return [plan.names[i] for i in np.flatnonzero((counts > 0) & (counts == puzzle.to_give))]

    def amend(
        self,
        *,
        leave: Iterable[str] = (),
        join: Iterable[str] = (),
        lock: Iterable[str] = (),
        rng: Any = None,
        time_limit: float = TIME_LIMIT,
    ) -> "Draw":
        """Return a draw for the new people in which as few givers change as the rules allow.

        A locked person keeps their receivers. Rules that name a leaver lapse. If time runs out
        before the proof, the best draw found is returned, with `fewest_proved` False. Raises as
        `draw` does. Takes about linear time unless the rules are tight.

        >>> pins = [("Ada", "Ben"), ("Ben", "Cy")]
        >>> first = draw(["Ada", "Ben", "Cy", "Di"], Rules(pins=pins, ring=True))
        >>> later = first.amend(leave=["Di"])
        >>> later.changed, later.pairs[-1]
        (['Cy'], ('Cy', 'Ada'))
        """
        joiners = [Person(name) for name in names_in(join, "join")]
        turnover = with_changes(unchanged(self._record.plan), names_in(leave, "leave"), joiners)
        locks = names_in(lock, "lock")
        return Draw(amend_record(self._record, turnover, locks, rng, time_limit))

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the draw as JSON, whole or not at all. Replaces a file only with `force`.

        >>> import tempfile
        >>> first = draw(["Ada", "Ben", "Cy"])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     first.save(f"{folder}/draw.json")
        ...     load(f"{folder}/draw.json") == first
        True
        """
        content = storage.encode(self._record)
        with write_whole(path, force=force, private=True) as file:
            file.write(content)


def draw(
    people: Iterable[str],
    rules: Rules | None = None,
    *,
    rng: Any = None,
    time_limit: float = TIME_LIMIT,
) -> Draw:
    """Draw who gives to whom, among up to 100,000 people, as fairly as is affordable.

    `rng` is whatever `numpy.random.default_rng` takes; None means the system's entropy. Raises
    Infeasible, with the reason, if no draw exists, and Undecided if a hard search (ring, no mutual
    pairs) passes `time_limit` seconds. Takes about linear time unless the rules are tight.

    >>> last_year = [("Ada", "Ben"), ("Ben", "Cy"), ("Cy", "Ada")]
    >>> draw(["Ada", "Ben", "Cy"], Rules(never=last_year)).pairs
    [('Ada', 'Cy'), ('Ben', 'Ada'), ('Cy', 'Ben')]
    """
    return Draw(draw_record(_plan(people, rules), rng, time_limit))


def load(path: StrPath) -> Draw:
    """Read a draw written by `Draw.save` or the command line, and check it. Takes linear time.

    Raises InvalidInput if the file is damaged or from a newer version. See `Draw.save`.
    """
    source = os.fspath(path)
    with open(path, "rb") as file:
        return Draw(storage.decode(read_limited(file, source, LARGEST_DRAW), source))


def verify(
    people: Iterable[str], pairs: Iterable[Iterable[str]], rules: Rules | None = None
) -> list[str]:
    """Return a sentence for each rule that the pairs break: none if valid. Takes linear time.

    >>> verify(["Ada", "Ben"], [("Ada", "Ben"), ("ben", "ada")], Rules(mutual=False))
    ['Ada and Ben give to each other']
    """
    plan = _plan(people, rules)
    find = Directory(plan.names).find
    spelled = [(find(a, "pairs"), find(b, "pairs")) for a, b in pairs_in(pairs, "pairs")]
    return list(faults(plan.names, plan.rules, spelled))


def draw_record(plan: Plan, rng: Any, time_limit: float) -> storage.Record:
    """Draw for a plan."""
    generator, clock = _generator(rng), _clock(time_limit)
    try:
        codes, fairness = sample(plan.question.puzzle(), generator, clock)
    except Impossible:
        raise explained(plan.question, generator, clock.seconds, _checked) from None
    return storage.Record(plan, _checked(plan.question, codes), fairness)


def amend_record(
    before: storage.Record, turnover: Turnover, lock: Iterable[str], rng: Any, time_limit: float
) -> storage.Record:
    """Amend a draw for the people and rules after a turnover."""
    generator, clock = _generator(rng), _clock(time_limit)
    plan = turnover.plan
    names = {old: new for old, new in turnover.names.items() if new in plan.places}
    question = plan.question
    question = question._replace(clauses=[*question.clauses, *_locks(before, plan, names, lock)])
    kept = {(names[a], names[b]) for a, b in before.pairs if a in names and b in names}
    try:
        codes, proved = amended(question.puzzle(), _codes(plan, kept), generator, clock)
    except Impossible:
        raise explained(question, generator, clock.seconds, _checked) from None
    pairs = _checked(question, codes)
    stayers = {names[name] for name in before.plan.names if name in names}
    changed = dict.fromkeys(pair[0] for pair in pairs if pair[0] in stayers and pair not in kept)
    return storage.Record(plan, pairs, "valid", tuple(changed), proved)


def _locks(
    before: storage.Record, plan: Plan, names: dict[str, str], lock: Iterable[str]
) -> list[Clause]:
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


def _plan(people: Iterable[str], rules: Rules | None) -> Plan:
    if not isinstance(rules, Rules | None):
        raise InvalidInput(f"rules must be a roster.Rules, not {type(rules).__name__}")
    names = names_in(people, "people")
    return Plan(tuple(map(Person, names)), respelled(rules or Rules(), Directory(names).find))


def _codes(plan: Plan, pairs: Iterable[Pair]) -> Ints:
    places, n = plan.places, len(plan.people)
    return np.sort(np.array([places[a] * n + places[b] for a, b in pairs], np.int64))


def _checked(question: Question, codes: Ints) -> tuple[Pair, ...]:
    """Name the pairs, and pass them through the checker."""
    names, n = question.names, len(question.names)
    pairs = tuple((names[code // n], names[code % n]) for code in codes.tolist())
    for fault in faults(names, rules_of(question), pairs):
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
