"""Witnesses: the positions that show why values break a rule."""

_MAX_LISTED = 8
_Numbers = tuple[int, ...]
_Facts = tuple[object, ...]


class Kind:
    """A way to break a rule. Its wording is only the default.

    In a wording, `p` are a flaw's positions, `v` its values and `f` its facts. `positions` and
    `values` list them, and `cycle` joins the positions by arrows.
    """

    def __init__(self, wording: str) -> None:
        self.wording = wording


SENTENCE = Kind("{f[0]}")
OUTSIDE = Kind("position {p[0]} holds {v[0]}, which is outside {v[1]}..{v[2]}")
LOOKS_ONE_BASED = Kind(OUTSIDE.wording + "; the values look 1-based, but families count from 0")
REPEAT = Kind("positions {p[0]} and {p[1]} both hold {v[0]}")
FIXED_POINT = Kind("position {p[0]} holds {v[0]}, so it is a fixed point")
STRANDED = Kind("position {p[0]} is the only open one, and {v[0]} is the only value left for it")
SHORT_CYCLE = Kind("the cycle {cycle} closes without visiting every position")
DROP = Kind(
    "positions {p[0]}, {p[1]} and {p[2]} hold {v[0]}, {v[1]} and {v[2]}: "
    "after rising from {v[0]}, a hossa never drops below it",
)


class Flaw(str):
    """A 0-based message that keeps its parts, so that it can be reworded or counted from 1.

    Positions and values are renumbered with the base. Facts, such as labels and counts, are not.
    """

    kind: Kind
    positions: _Numbers
    values: _Numbers
    facts: _Facts

    def __new__(
        cls, kind: Kind, positions: _Numbers, values: _Numbers = (), facts: _Facts = ()
    ) -> "Flaw":
        if not isinstance(kind, Kind):  # A pickle of version 1.0 holds the wording alone.
            kind = Kind(kind)
        flaw = super().__new__(cls, _fill_in(kind.wording, 0, positions, values, facts))
        flaw.kind, flaw.positions, flaw.values, flaw.facts = kind, positions, values, facts
        return flaw

    def __reduce__(self) -> tuple[type["Flaw"], tuple[object, ...]]:
        return Flaw, (self.kind, self.positions, self.values, self.facts)

    def describe(self, base: int, wording: dict[Kind, str] | None = None) -> str:
        """Return the message counted from `base`, in the given wording for its kind, if any."""
        template = (wording or {}).get(self.kind, self.kind.wording)
        return _fill_in(template, base, self.positions, self.values, self.facts)


def sentence(text: str) -> Flaw:
    """Return a flaw that no position proves."""
    return Flaw(SENTENCE, (), facts=(text,))


def _fill_in(template: str, base: int, positions: _Numbers, values: _Numbers, facts: _Facts) -> str:
    p, v = _numerals(positions, base), _numerals(values, base)
    cycle = " -> ".join([*p, *p[:1]])
    return template.format(
        p=p, v=v, f=facts, positions=", ".join(p), values=", ".join(v), cycle=cycle
    )


def _numerals(numbers: _Numbers, base: int) -> list[str]:
    listed = [str(number + base) for number in numbers[:_MAX_LISTED]]
    hidden = len(numbers) - len(listed)
    return [*listed, f"... ({hidden:,} more)"] if hidden else listed
