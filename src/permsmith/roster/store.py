"""The JSON file that holds a draw. docs/draw-format.md describes it."""

import json
from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec
from msgspec import NODEFAULT, Meta, Struct, field
from msgspec.structs import astuple

from permsmith._core.errors import InvalidInput, shown
from permsmith._core.spelling import key
from permsmith.assignment.sampling import Fairness
from permsmith.roster import model
from permsmith.roster.checker import faults
from permsmith.roster.headings import CHOICES, Role, is_somebody_elses, strict_role
from permsmith.roster.model import MAX_PEOPLE, Columns, Lineage, Pair, Person, Plan, Record, Rule
from permsmith.roster.names import checked_name
from permsmith.roster.rules import Rules, names_in, planned, spelled
from permsmith.tables import MIB

_FORMAT, _VERSION = "permsmith-draw", 2
_MAX_PROBLEM = 1000  # msgspec quotes a wrong value whole.


def _saved(named: Any, *, is_strict: bool = False, **narrower: object) -> Any:
    """Return the type for a named tuple that is saved as an object, where msgspec wants a list."""
    kinds, defaults = named.__annotations__ | narrower, named._field_defaults
    fields = [(name, kind, defaults.get(name, NODEFAULT)) for name, kind in kinds.items()]
    return msgspec.defstruct(named.__name__, fields, forbid_unknown_fields=is_strict)


_Person: Any = _saved(Person)
_Lineage: Any = _saved(Lineage, amendments=Annotated[int, Meta(ge=0)])
_SavedKind = Literal["team", "pool", "group", "pin", "never", "avoid"]  # Never a lock.
_Rule: Any = _saved(Rule, is_strict=True, kind=_SavedKind)  # To ignore a field could change it.


class _Document(Struct, kw_only=True):
    """A `Record` without its rules, which each version adds."""

    people: Annotated[list[_Person], Meta(max_length=MAX_PEOPLE)]
    sitting_out: Annotated[tuple[_Person, ...], Meta(max_length=MAX_PEOPLE)] = ()
    pairs: list[Pair]
    fairness: Fairness
    changed: tuple[str, ...] = ()
    fewest_proved: bool = True
    joined: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    edited: tuple[tuple[str, str], ...] = ()
    lineage: _Lineage = field(default_factory=_Lineage)
    name_column: str = ""
    default_groups: bool = True


class _Avoided(Struct):
    source: str
    pairs: list[Pair]


class _Rules(Struct, forbid_unknown_fields=True):
    each: int = 1
    ring: bool = False
    mutual: bool = True
    groups: tuple[tuple[str, ...], ...] = ()
    group_columns: tuple[str, ...] = ()
    pins: tuple[Pair, ...] = ()
    never: tuple[Pair, ...] = ()
    gives_to: tuple[Pair, ...] = ()
    not_to: tuple[Pair, ...] = ()
    avoid: tuple[_Avoided, ...] = ()


class _Version1(_Document, kw_only=True):
    """Rules by kind, and no roles, so that a few fixed headings say what a column is."""

    rules: _Rules


class _Version2(_Document, kw_only=True):
    """The plan as it is, with one list of rules and the role of each column."""

    rules: list[_Rule]
    each: int
    ring: bool
    mutual: bool
    roles: dict[str, Role] = field(default_factory=dict)
    chosen: dict[str, Role] = field(default_factory=dict)


def encode(record: Record) -> bytes:
    """Return the file's content."""
    plan, columns = record.plan, record.plan.columns
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        **{name: getattr(record, name) for name in Record._fields[2:]},
        "lineage": record.lineage._asdict(),
        "name_column": columns.name,
        "default_groups": columns.default_groups,
        "people": list(map(_filled_fields, plan.people)),
        "sitting_out": list(map(_filled_fields, plan.sitting_out)),
        "roles": {heading: role.value for heading, role in columns.roles.items()},
        "chosen": {heading: role.value for heading, role in columns.chosen.items()},
        "each": plan.each,
        "ring": plan.ring,
        "mutual": plan.mutual,
        "rules": list(map(_filled_fields, plan.rules)),
        "pairs": record.pairs,
    }
    # A file name that is not Unicode is the one text that may hold a surrogate.
    content = msgspec.json.format(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    if len(content) > model.MAX_DRAW_BYTES:
        raise InvalidInput(
            f"the saved draw would be over {model.MAX_DRAW_BYTES // MIB} MiB, which is the limit; "
            "remove some columns from the people file"
        )
    return content + b"\n"


def _filled_fields(item: Person | Rule) -> dict[str, object]:
    return {name: value for name, value in zip(item._fields, item, strict=True) if value}


def looks_like_json(content: bytes) -> bool:
    """Tell a saved draw from a table, in any Unicode encoding."""
    start = content[:400].translate(None, b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n")
    return start.startswith((b'{"', b'["', b"[{", b"[[")) or start in (b"{", b"{}", b"[]")


def decode(content: bytes, source: str) -> Record:
    """Read a file's content, and check the pairs against the rules."""
    advice = "give a file saved by 'roster draw -o'"
    if not content.strip():
        raise InvalidInput(f"{source} is empty; {advice}")
    try:
        document = looks_like_json(content) and json.loads(
            content, object_pairs_hook=_without_repeats
        )
        msgspec.json.encode(document)  # Finds half of a surrogate pair, which is no text.
        match document:
            case {"format": "permsmith-draw", "version": int(version)} if version > _VERSION:
                problem = f"is in format version {version}; upgrade to a newer permsmith"
            case {"format": "permsmith-draw", "version": 1}:
                return _record(msgspec.convert(document, _Version1))
            case {"format": "permsmith-draw", "version": 2}:
                return _record(msgspec.convert(document, _Version2))
            case _:
                problem = f"is not a draw; {advice}"
    except UnicodeError:
        problem = "is damaged: it holds a character that is not text"
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        problem = f"is damaged: {error}"
    raise InvalidInput(f"{source} {problem[:_MAX_PROBLEM]}")


def _without_repeats(items: list[tuple[str, object]]) -> dict[str, object]:
    """A repeated field could hide a rule. A null counts as a field that is left out."""
    entry: dict[str, object] = {}
    for name, value in items:
        if name in entry:
            raise InvalidInput(f"{shown(name)} occurs twice in one object")
        entry[name] = value
    return {name: value for name, value in entry.items() if value is not None}


def _record(document: _Version1 | _Version2) -> Record:
    people, sitting_out = (
        tuple(Person(checked_name(p.name, "people"), p.email, p.id, p.columns) for p in entries)
        for entries in (document.people, document.sitting_out)
    )
    columns = Columns(name=document.name_column or None, default_groups=document.default_groups)
    plan = Plan(people, sitting_out=sitting_out, columns=columns)
    model.distinct(plan.everybody)
    if isinstance(document, _Version1):
        plan = _with_own_addresses(_plan_of_version_1(document.rules, plan))
    else:
        _require_roles(document.roles, "roles", {*CHOICES.values(), *model.SETS})
        _require_roles(document.chosen, "chosen", {*CHOICES.values()})
        rules = [Rule(*astuple(rule)) for rule in document.rules]
        given = Rules(each=document.each, ring=document.ring, mutual=document.mutual)
        columns = columns._replace(roles=document.roles, chosen=document.chosen)
        plan = _plan(plan, rules, columns, given)
    find, find_receiver = plan.directory.find, plan.receiver_directory.find
    pairs = [(find(a, "pairs"), find_receiver(b, "pairs")) for a, b in document.pairs]
    if found := faults(plan, pairs):
        raise InvalidInput(f"its pairs break its rules: {found[0]}")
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
        Lineage(*astuple(document.lineage)),
    )


def _plan(bare: Plan, rules: list[Rule], columns: Columns, given: Rules) -> Plan:
    for kind, people, _, file, label in rules:
        if len(names_in(people, "rules")) != 2 and kind not in model.SET_KINDS:
            raise InvalidInput(f"a rule of the kind {kind!r} must name a giver and a receiver")
        if kind == "team":
            checked_name(label, "a team's 'label'")
        if (kind == "avoid" and not file) or (file and kind not in ("avoid", "never")):
            raise InvalidInput(f"'file' is missing or out of place in a rule of the kind {kind!r}")
    if len(set(map(key, teams := model.team_names(rules)))) < len(teams):
        raise InvalidInput("two teams have one name")
    plan = replace(bare, rules=tuple(spelled(bare, {"rules": rules})), columns=columns)
    return planned(plan, given)


def _require_roles(saved: dict[str, Role], place: str, known: set[Role]) -> None:
    for role in saved.values():
        if role not in known:
            raise InvalidInput(f"{shown(role.value)} in {place!r} is not a role")


def _plan_of_version_1(saved: _Rules, bare: Plan) -> Plan:
    """Add the rules of a document to a plan of its people."""
    roles = {heading: role for heading in bare.headings if (role := strict_role(heading))}
    groups = dict.fromkeys(saved.group_columns, Role.GROUP)
    columns = bare.columns._replace(roles=groups | roles | groups)
    rules = [
        *model.sets_in_cells(bare.everybody, columns),
        *(Rule("pin", pair, "Gives to") for pair in saved.gives_to),
        *(Rule("never", pair, "Not to") for pair in saved.not_to),
        *(Rule("avoid", pair, file=old.source or "?") for old in saved.avoid for pair in old.pairs),
    ]
    names = "groups", "pins", "never", "ring", "mutual", "each"
    return _plan(bare, rules, columns, Rules(**{name: getattr(saved, name) for name in names}))


def _with_own_addresses(plan: Plan) -> Plan:
    """The first release took an address from a column such as "Manager". No secret may go there."""
    foreign = set(filter(is_somebody_elses, plan.headings))

    def own(person: Person) -> Person:
        holders = {h for h, cell in person.columns.items() if person.email in cell}
        return person._replace(email="") if holders and holders <= foreign else person

    if not foreign or (people := tuple(map(own, plan.everybody))) == plan.everybody:
        return plan
    return replace(plan, people=people[: len(plan.people)], sitting_out=people[len(plan.people) :])
