"""How much a roster may hold."""

from permsmith._core.errors import InvalidInput
from permsmith.tables import MIB

MOST_PEOPLE = 100_000
MOST_PAIRS = 1_000_000
LARGEST_DRAW = 256 * MIB


def check_size(people: int, each: int) -> None:
    """Refuse a roster that is empty or past the limits."""
    if not people:
        raise InvalidInput("there are no people; a draw needs at least two")
    if people > MOST_PEOPLE:
        raise InvalidInput(f"there are more than {MOST_PEOPLE:,} people, which is the limit")
    if each < people and people * each > MOST_PAIRS:
        raise InvalidInput(
            f"{people:,} people who give {each:,} times each make {people * each:,} pairs; "
            f"the limit is {MOST_PAIRS:,}"
        )
