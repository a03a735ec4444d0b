"""Opens a `Draw` that version 1.0 pickled, by standing in for the modules that it names."""

import json
import sys
from types import SimpleNamespace
from typing import Any, NamedTuple

from permsmith.roster import store
from permsmith.roster.model import Pair, Person

__all__ = ["Avoided", "Clause", "Person", "Plan", "Question", "Record"]

for _name in ("storage", "plans", "engine.question"):
    sys.modules[f"permsmith.roster.{_name}"] = sys.modules[__name__]


class Avoided(NamedTuple):
    """The pairs of an earlier draw."""

    source: str
    pairs: tuple[Pair, ...]


class Plan(SimpleNamespace):
    """Takes whatever attributes the pickle has."""


Question = Clause = Plan  # What a plan had cached. It is not used.


class Record:
    """Unpickling one gives the record of today."""

    def __new__(cls, plan: Any, *outcome: object) -> Any:
        columns = {name: getattr(plan, name) for name in ("group_columns", "gives_to", "not_to")}
        given = ("groups", "pins", "never", "ring", "mutual", "each")
        rules = {name: getattr(plan.rules, name) for name in given}
        document = {
            "format": "permsmith-draw",
            "version": 1,
            "name_column": plan.name_column,
            "default_groups": plan.default_groups,
            "people": [person._asdict() for person in plan.people],
            "sitting_out": [person._asdict() for person in plan.sitting_out],
            "rules": rules | columns | {"avoid": [file._asdict() for file in plan.avoid]},
            **dict(zip(("pairs", "fairness", "changed", "fewest_proved"), outcome, strict=True)),
        }
        return store.decode(json.dumps(document).encode(), "the pickle")
