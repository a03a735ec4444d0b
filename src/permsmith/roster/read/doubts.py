"""Finds what the cells say that no rule has taken up."""

from collections import Counter
from collections.abc import Iterator

from permsmith.roster.headings import Role, suggests_a_rule
from permsmith.roster.model import Plan
from permsmith.roster.names import key, shown
from permsmith.roster.read.layout import Layout
from permsmith.roster.read.roles import unused
from permsmith.roster.read.summary import flag


def doubts(plan: Plan, layout: Layout) -> Iterator[str]:
    """Yield a warning for each column that may mean more than was made of it."""
    for heading in plan.columns.having(Role.GROUP):
        sizes = Counter(key(group) for person in plan.people for group in person.groups(heading))
        if max(sizes.values(), default=0) < 2:
            yield f"no two people share a value in {shown(heading)}, so it rules nothing out."
    for heading in filter(suggests_a_rule, unused(plan, layout)):
        yield f"no rule was made of {shown(heading)}; see {flag(heading, Role.APART)}."
