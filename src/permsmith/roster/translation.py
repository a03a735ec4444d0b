"""The rules as separate clauses that remember where they came from, so that each can be blamed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from permsmith.assignment.bans import Bans, Ints
from permsmith.assignment.puzzle import Puzzle
from permsmith.roster.model import Kind, Plan
from permsmith.roster.names import listing


class Clause(NamedTuple):
    """One group, or one (giver, receiver) pair that is required or ruled out."""

    kind: Kind
    people: tuple[int, ...]
    origin: str = ""  # The column or file that it came from.


class Question(NamedTuple):
    """People and rules. Clauses of the kind "avoid" come oldest first."""

    names: Sequence[str]
    clauses: Sequence[Clause]
    each: int
    ring: bool
    mutual: bool

    def of_kind(self, *kinds: Kind) -> list[Clause]:
        """Return the clauses of these kinds."""
        return [clause for clause in self.clauses if clause.kind in kinds]

    def without(self, clauses: Iterable[Clause]) -> "Question":
        """Return the question with some clauses dropped."""
        dropped = set(clauses)
        return self._replace(clauses=[clause for clause in self.clauses if clause not in dropped])

    def bans(self) -> Bans:
        """Return what the groups and one-way bans rule out."""
        groups = [clause.people for clause in self.of_kind("group")]
        return Bans(len(self.names), groups, [c.people for c in self.of_kind("never", "avoid")])

    def puzzle(self) -> Puzzle:
        """Return the open slots. Raises Impossible if the pins already break a rule."""
        n = len(self.names)
        fixed = np.array(
            [c.people[0] * n + c.people[1] for c in self.of_kind("pin", "lock")], np.int64
        )
        return Puzzle(self.bans(), fixed, each=self.each, ring=self.ring, mutual=self.mutual)

    def named(self, people: Iterable[int] | Ints) -> str:
        """Return "Ada, Ben and Cy"."""
        return listing([self.names[person] for person in people])

    def describe(self, clause: Clause) -> str:
        """Return a clause as a noun phrase. A lock does not give away its receiver."""
        origin = f" ({clause.origin})" if clause.origin else ""
        if clause.kind == "group":
            return f"the group of {self.named(clause.people)}{origin}"
        giver, receiver = (self.names[person] for person in clause.people)
        if clause.kind == "lock":
            return f"the lock on {giver}"
        if clause.kind == "pin":
            return f"the pin from {giver} to {receiver}{origin}"
        return f"the rule that {giver} never gives to {receiver}{origin}"


def question_of(plan: Plan) -> Question:
    """Return the rules in force, for the solvers."""
    if plan.teams or plan.pools:
        raise NotImplementedError("teams and pools")
    clauses = [
        Clause(rule.kind, tuple(plan.places[name] for name in rule.people), rule.source)
        for rule in plan.in_force
    ]
    return Question(plan.names, clauses, plan.each, plan.ring, plan.mutual)
