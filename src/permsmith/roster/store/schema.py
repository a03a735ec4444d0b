"""The fields that every version of the saved draw has."""

from typing import Annotated

from msgspec import Meta, Struct, field

from permsmith.assignment.sampling import Fairness
from permsmith.roster.limits import MOST_PEOPLE
from permsmith.roster.model import Pair

Times = Annotated[int, Meta(ge=1, le=MOST_PEOPLE)]


class Header(Struct):
    """What is read first, since it says how to read the rest."""

    version: Annotated[int, Meta(ge=1)]


class SavedPerson(Struct):
    """A `Person`."""

    name: str
    email: str = ""
    id: str = ""
    columns: dict[str, str] = field(default_factory=dict)


class SavedLineage(Struct):
    """A `Lineage`."""

    origin: str = ""
    amendments: Annotated[int, Meta(ge=0)] = 0
    stems: dict[str, str] = field(default_factory=dict)
    marks: tuple[str, ...] = ()
    joiners: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()


class Document(Struct, kw_only=True):
    """A `Record` without its rules, which each version adds."""

    people: Annotated[list[SavedPerson], Meta(max_length=MOST_PEOPLE)]
    sitting_out: Annotated[tuple[SavedPerson, ...], Meta(max_length=MOST_PEOPLE)] = ()
    pairs: list[Pair]
    fairness: Fairness
    changed: tuple[str, ...] = ()
    fewest_proved: bool = True
    joined: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    edited: tuple[tuple[str, str], ...] = ()
    lineage: SavedLineage = field(default_factory=SavedLineage)
    name_column: str = ""
    default_groups: bool = True
