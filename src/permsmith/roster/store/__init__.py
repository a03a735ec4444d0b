"""The JSON file that holds a draw. docs/draw-format.md describes it."""

import json
from collections.abc import Sequence

import msgspec

from permsmith._core.errors import InvalidInput
from permsmith._core.spelling import shown
from permsmith.roster.checker import faults
from permsmith.roster.limits import LARGEST_DRAW
from permsmith.roster.model import Columns, Lineage, Person, Plan, Record, distinct
from permsmith.roster.names import checked_name
from permsmith.roster.rules import names_in
from permsmith.roster.store import version1, version2
from permsmith.roster.store.schema import Document, Header, SavedPerson
from permsmith.tables import MIB

_FORMAT, _VERSION = "permsmith-draw", 2
_LONGEST_PROBLEM = 1000  # msgspec quotes a wrong value whole.


def encode(record: Record) -> bytes:
    """Return the file's content, in the oldest version that can hold the draw."""
    plan = record.plan
    is_old = version1.can_hold(plan)
    amendment = {"joined": record.joined, "left": record.left, "edited": record.edited}
    document = {
        "format": _FORMAT,
        "version": 1 if is_old else 2,
        "fairness": record.fairness,
        "changed": record.changed,
        "fewest_proved": record.fewest_proved,
        **{name: value for name, value in amendment.items() if value},
        "lineage": record.lineage._asdict(),
        "name_column": plan.columns.name,
        "default_groups": plan.columns.default_groups,
        "people": [_person_entry(person) for person in plan.people],
        "sitting_out": [_person_entry(person) for person in plan.sitting_out],
        **(version1 if is_old else version2).fields_of(plan),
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
    return {part: value for part, value in zip(Person._fields, person, strict=True) if value}


def _laid_out(value: object, indent: str) -> str:
    inner, dump = indent + "  ", json.JSONEncoder(ensure_ascii=False).encode
    if isinstance(value, dict) and value:
        lines = [f"{inner}{dump(name)}: {_laid_out(item, inner)}" for name, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value:
        # A text alone is dumped several times as quickly as one in a list.
        lines = [f"[{', '.join(map(dump, v))}]" if type(v) is tuple else dump(v) for v in value]
        return f"[\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}]"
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
        version = msgspec.convert(document, Header).version
        if version == 1:
            old = msgspec.convert(document, version1.Version1)
            return _record(old, version1.plan_in(old, _bare_plan(old)))
        if version == 2:
            new = msgspec.convert(document, version2.Version2)
            return _record(new, version2.plan_in(new, _bare_plan(new)))
    except (InvalidInput, msgspec.ValidationError) as error:
        raise InvalidInput(f"{source} is damaged: {str(error)[:_LONGEST_PROBLEM]}") from None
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
        document = json.loads(content, object_pairs_hook=_without_repeats)
        msgspec.json.encode(document)  # Finds half of a surrogate pair, which is no text.
        return document
    except UnicodeEncodeError:
        problem = "it holds a character that is not text"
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
    """A repeated field could hide a rule. A null counts as a field that is left out."""
    entry: dict[str, object] = {}
    for name, value in items:
        if name in entry:
            raise InvalidInput(f"{shown(name)} occurs twice in one object")
        entry[name] = value
    return {name: value for name, value in entry.items() if value is not None}


def _bare_plan(document: Document) -> Plan:
    """Return a plan of the people, with no rule yet."""
    plan = Plan(
        _people(document.people, "people"),
        sitting_out=_people(document.sitting_out, "sitting_out"),
        columns=Columns(name=document.name_column or None, default_groups=document.default_groups),
    )
    distinct(plan.everybody)
    return plan


def _people(entries: Sequence[SavedPerson], place: str) -> tuple[Person, ...]:
    return tuple(Person(checked_name(p.name, place), p.email, p.id, p.columns) for p in entries)


def _record(document: Document, plan: Plan) -> Record:
    find, find_receiver = plan.directory.find, plan.receiver_directory.find
    pairs = [(find(a, "pairs"), find_receiver(b, "pairs")) for a, b in document.pairs]
    for fault in faults(plan, pairs):
        raise InvalidInput(f"its pairs break its rules: {fault}")
    order = {name: place for place, name in enumerate(plan.receivers)}
    pairs.sort(key=lambda pair: (plan.places[pair[0]], order[pair[1]]))
    return Record(
        plan,
        tuple(pairs),
        document.fairness,
        tuple(find(name, "changed") for name in document.changed),
        document.fewest_proved,
        tuple(find(name, "joined") for name in document.joined),
        names_in(document.left, "left"),
        document.edited,
        Lineage(*msgspec.structs.astuple(document.lineage)),
    )
