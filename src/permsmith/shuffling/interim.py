"""The flags of the rules, until the rules state their own."""

from collections.abc import Callable
from typing import Any, NamedTuple

from permsmith import rules
from permsmith.engine.long_numbers import factorials
from permsmith.families.violation import flaw_of
from permsmith.rules.constraint import BROKEN
from permsmith.rules.labels import suggestion
from permsmith.rules.narrowed import is_uniform

__all__ = ["BROKEN", "factorials", "flaw_of", "is_uniform", "suggestion"]


class Labels(NamedTuple):
    """Entry e has the label `names[codes[e]]`."""

    codes: Any
    names: Any
    column: str = ""


def _taking_labels(rule: Any) -> Callable[..., Any]:
    return lambda labels, **more: rule(labels=labels.names[labels.codes].tolist(), **more)


class Flag(NamedTuple):
    """A rule on the command line."""

    name: str
    rule: Callable[..., Any]
    words: tuple[str, ...]
    help: str
    arguments: str

    def takes(self, argument: str) -> bool:
        return argument in self.arguments.split()


before, together = _taking_labels(rules.before), _taking_labels(rules.together)
FLAGS = {
    name: Flag(name, _taking_labels(rule), tuple(words.split()), meaning, arguments)
    for name, rule, words, arguments, meaning in (
        ("--max-run", rules.max_run, "K COLUMN", "only cyclic", "at most K in a row"),
        ("--min-gap", rules.min_gap, "K COLUMN", "only cyclic", "at least K rows between"),
        ("--together", rules.together, "COLUMN", "only", "each label in one piece"),
        ("--not-next", rules.not_next, "COLUMN A B", "cyclic", "no B directly after an A"),
        ("--before", rules.before, "COLUMN A B", "", "every A before every B"),
        ("--balanced", rules.balanced, "SIZE COLUMN", "", "the same mixture in each block"),
    )
}
