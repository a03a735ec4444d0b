"""What a column's heading says about its content."""

import enum
import re
from functools import lru_cache

from permsmith.roster import vocabulary


class Role(enum.Enum):
    """The kinds of column that permsmith understands."""

    NAME = "name"
    EMAIL = "email"
    ID = "id"
    GROUP = "group"
    APART = "apart"
    NOT_TO = "not-to"
    GIVES_TO = "gives-to"
    WISHES = "wishes"
    IGNORE = "ignore"
    TEAM = "team"  # By --review.
    POOL = "pool"  # By --within.
    PERSON = "person"  # "Student": names, unless a better column has them.
    FIRST = "first name"
    LAST = "last name"
    SUBMITTED = "submitted"
    OTHER = "other"  # Shows only that its row is the header.


CHOICES = {role.value: role for role in list(Role)[: list(Role).index(Role.TEAM)]}  # Of --column.

_STRICT = {
    Role.GIVES_TO: vocabulary.OWN_GIVES_TO,
    Role.NOT_TO: vocabulary.OWN_NOT_TO,
    Role.WISHES: vocabulary.WISHES,
}
_USUAL = {
    Role.NAME: vocabulary.NAME,
    Role.PERSON: vocabulary.PERSON,
    Role.FIRST: vocabulary.FIRST,
    Role.LAST: vocabulary.LAST,
    Role.EMAIL: vocabulary.EMAIL,
    Role.ID: vocabulary.ID,
    Role.GROUP: vocabulary.GROUP,
    Role.APART: vocabulary.APART,
    **_STRICT,
    Role.NOT_TO: vocabulary.NOT_TO,
    Role.SUBMITTED: vocabulary.SUBMITTED,
    Role.OTHER: vocabulary.OTHER,
}


@lru_cache(maxsize=4096)
def role(heading: str) -> Role | None:
    """Return the role that a heading suggests."""
    found = _matched(_USUAL, heading, _spaced(heading), heading.partition("[")[0])
    # One column may hold both, as in "Ada <ada@example.org>".
    has_both = not found and " " in heading and vocabulary.EMAIL.occur_in(heading)
    return _matched({Role.NAME: vocabulary.NAME_AND_EMAIL}, heading) if has_both else found


def strict_role(heading: str) -> Role | None:
    """Return the role of permsmith's own headings, such as "Not to", which leave no doubt."""
    return _matched(_STRICT, heading)


def rule_column(heading: str) -> str:
    """Return the column that a rule is said to be from. "Not to 1" and "Not to 2" are one."""
    own = {Role.GIVES_TO: "Gives to", Role.NOT_TO: "Not to"}
    return own.get(strict_role(heading) or Role.OTHER, heading)


def is_somebody_elses(heading: str) -> bool:
    """Say whether a column is about another person, as "Manager's e-mail" is."""
    return vocabulary.SOMEBODY_ELSE.occur_in(_spaced(heading))


def is_own_address(heading: str) -> bool:
    """Say whether a heading asks for the person's own e-mail address."""
    # A remark in brackets may be "(required)", but also "(Godmother)".
    has_remark = heading.rstrip(" *:").endswith(")") and not vocabulary.EMAIL.match(heading)
    is_plain = not has_remark or vocabulary.ADVICE.occur_in(heading)
    is_asked = vocabulary.ASKS_FOR_ADDRESS.occur_in(heading)
    is_own = is_asked or (role(heading) is Role.EMAIL and is_plain)
    return is_own and not is_somebody_elses(heading)


def _spaced(heading: str) -> str:
    """Turn "FirstName" into "First Name"."""
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", heading[:201])


def _matched(roles: dict[Role, vocabulary.HeadingWords], heading: str, *others: str) -> Role | None:
    if len(heading) > 200 or "@" in heading:
        return None
    # A closing remark in brackets, such as "(required)", may be ignored.
    for spelling in dict.fromkeys((heading, *others, re.sub(r"\(.*\)\W*$", "", heading))):
        for kind, words in roles.items():
            if words.match(spelling):
                return kind
    return None
