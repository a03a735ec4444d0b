"""The JSON file that holds a draw. docs/draw-format.md describes it."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar, cast, get_args

from permsmith._core.errors import InvalidInput
from permsmith.assignment.sampling import Fairness
from permsmith.roster.checker import faults
from permsmith.roster.limits import LARGEST_DRAW, MIB, MOST_PEOPLE
from permsmith.roster.names import checked_name, shown
from permsmith.roster.plans import Avoided, Person, Plan, directory, rules_of
from permsmith.roster.rules import Pair, Rules, names_in, pairs_in, respelled, respelled_pairs

_FORMAT, _VERSION = "permsmith-draw", 1
_KINDS = {
    dict: "an object",
    list: "a list",
    str: "text",
    int: "a whole number",
    bool: "true or false",
}
_T = TypeVar("_T")


class Record(NamedTuple):
    """A plan and the pairs drawn for it."""

    plan: Plan
    pairs: tuple[Pair, ...]
    fairness: Fairness
    changed: tuple[str, ...] = ()
    fewest_proved: bool = True


def encode(record: Record) -> bytes:
    """Return the file's content: one line for each person, rule and pair."""
    plan, rules = record.plan, record.plan.rules
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "fairness": record.fairness,
        "changed": record.changed,
        "fewest_proved": record.fewest_proved,
        "name_column": plan.name_column,
        "default_groups": plan.default_groups,
        "people": [_person_entry(person) for person in plan.people],
        "sitting_out": [_person_entry(person) for person in plan.sitting_out],
        "rules": {
            "each": rules.each,
            "ring": rules.ring,
            "mutual": rules.mutual,
            "groups": rules.groups,
            "pins": rules.pins,
            "never": rules.never,
            "group_columns": plan.group_columns,
            "gives_to": plan.gives_to,
            "not_to": plan.not_to,
            "avoid": [avoided._asdict() for avoided in plan.avoid],
        },
        "pairs": record.pairs,
    }
    # A file name that is not Unicode is the one text that may hold a surrogate.
    content = f"{_laid_out(document, '')}\n".encode(errors="replace")
    if len(content) > LARGEST_DRAW:
        raise InvalidInput(
            f"the saved draw would be over {LARGEST_DRAW // MIB} MiB, which is the limit; "
            "remove some columns from the people file"
        )
    return content


def _person_entry(person: Person) -> dict[str, object]:
    return {field: value for field, value in person._asdict().items() if value}


def _laid_out(value: object, indent: str) -> str:
    inner, dump = indent + "  ", json.JSONEncoder(ensure_ascii=False).encode
    if isinstance(value, dict):
        lines = [f"{inner}{dump(name)}: {_laid_out(item, inner)}" for name, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value:
        return "[\n" + ",\n".join(inner + dump(item) for item in value) + f"\n{indent}]"
    return dump(value)


def looks_like_json(content: bytes) -> bool:
    """Tell a saved draw from a table, in any Unicode encoding."""
    start = content[:400].translate(None, b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n")
    return start.startswith((b'{"', b'["', b"[{", b"[[")) or start in (b"{", b"{}", b"[]")


def decode(content: bytes, source: str) -> Record:
    """Read a file's content, and check the pairs against the rules."""
    document = _parsed(content, source)
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise InvalidInput(f"{source} is not a draw; give a file saved by 'roster draw -o'")
    try:
        version = _field(document, "version", int)
        if version <= _VERSION:
            return _record(document, version)
    except InvalidInput as error:
        raise InvalidInput(f"{source} is damaged: {error}") from None
    raise InvalidInput(
        f"{source} is in format version {shown(str(version))[1:-1]}, and this permsmith reads "
        f"version {_VERSION}; upgrade to a newer permsmith"
    )


def _parsed(content: bytes, source: str) -> object:
    if not looks_like_json(content):
        if content.strip():
            return None
        raise InvalidInput(f"{source} is empty; give a file saved by 'roster draw -o'")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg})"
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text"
    except InvalidInput as error:
        problem = str(error)
    except (RecursionError, ValueError):
        problem = "it holds a number or a nesting that no draw has"
    raise InvalidInput(f"{source} is damaged: {problem}")


def _without_repeats(items: list[tuple[str, object]]) -> dict[str, object]:
    entry: dict[str, object] = {}
    for name, value in items:
        if name in entry:
            raise InvalidInput(f"{shown(name)} occurs twice in one object")
        entry[name] = value
    return entry


def _field(entry: Mapping[str, Any], name: str, kind: type[_T], default: _T | None = None) -> _T:
    value = entry.get(name)
    if value is None and default is None:
        raise InvalidInput(f"{shown(name)} is missing")
    return _typed(default if value is None else value, kind, shown(name))


def _typed(value: object, kind: type[_T], place: str) -> _T:
    if type(value) is not kind:
        raise InvalidInput(f"{place} must be {_KINDS[kind]}")
    if (
        isinstance(value, str)
        and not value.isascii()
        and value.encode(errors="replace").decode() != value
    ):
        raise InvalidInput(f"{place} holds a character that is not text")
    return value


def _record(document: dict[str, Any], version: int) -> Record:
    if version < 1:
        raise InvalidInput("'version' must be 1 or more")
    plan = _plan(document)
    find, places = directory(plan.people).find, plan.places
    listed = pairs_in(_field(document, "pairs", list), "pairs")
    pairs = [(find(giver, "pairs"), find(receiver, "pairs")) for giver, receiver in listed]
    for fault in faults(plan.names, rules_of(plan.question), pairs):
        raise InvalidInput(f"its pairs break its rules: {fault}")
    pairs.sort(key=lambda pair: (places[pair[0]], places[pair[1]]))
    if (fairness := _field(document, "fairness", str)) not in get_args(Fairness):
        raise InvalidInput(f"'fairness' is {shown(fairness)}, not uniform, near-uniform or valid")
    changed = names_in(_field(document, "changed", list, []), "changed")
    return Record(
        plan,
        tuple(pairs),
        cast(Fairness, fairness),
        tuple(find(name, "changed") for name in changed),
        _field(document, "fewest_proved", bool, True),
    )


def _plan(document: dict[str, Any]) -> Plan:
    people = _people(_field(document, "people", list), "people")
    sitting_out = _people(_field(document, "sitting_out", list, []), "sitting_out")
    find = directory(people + sitting_out).find
    entry = _field(document, "rules", dict)
    known = {"each", "ring", "mutual", "groups", "pins", "never"}
    for name in entry.keys() - known - {"group_columns", "gives_to", "not_to", "avoid"}:
        raise InvalidInput(f"{shown(name)} is not a rule")  # Ignoring it would drop a rule.

    def column_pairs(name: str) -> tuple[Pair, ...]:
        pairs = pairs_in(_field(entry, name, list, []), name)
        return respelled_pairs(pairs, lambda person: find(person, name))

    rules = Rules(
        groups=_field(entry, "groups", list, []),
        pins=_field(entry, "pins", list, []),
        never=_field(entry, "never", list, []),
        ring=_field(entry, "ring", bool, False),
        mutual=_field(entry, "mutual", bool, True),
        each=_field(entry, "each", int, 1),
    )
    avoid = [_typed(item, dict, "each of 'avoid'") for item in _field(entry, "avoid", list, [])]
    columns = _field(entry, "group_columns", list, [])
    return Plan(
        people,
        respelled(rules, find),
        sitting_out,
        _field(document, "name_column", str, "") or None,
        tuple(dict.fromkeys(_typed(column, str, "each of 'group_columns'") for column in columns)),
        _field(document, "default_groups", bool, True),
        column_pairs("gives_to"),
        column_pairs("not_to"),
        tuple(
            Avoided(_field(item, "source", str), pairs_in(_field(item, "pairs", list), "avoid"))
            for item in avoid
        ),
    )


def _people(entries: list[object], field: str) -> tuple[Person, ...]:
    if len(entries) > MOST_PEOPLE:
        raise InvalidInput(f"{field} has more than {MOST_PEOPLE:,} entries, which is the limit")
    people = []
    for number, item in enumerate(entries):
        place = f"{field}[{number}]"
        entry = _typed(item, dict, place)
        columns = {
            _typed(heading, str, place): _typed(cell, str, f"each cell of {place}")
            for heading, cell in _field(entry, "columns", dict, {}).items()
        }
        name = checked_name(entry.get("name"), place)
        people.append(
            Person(name, _field(entry, "email", str, ""), _field(entry, "id", str, ""), columns)
        )
    return tuple(people)
