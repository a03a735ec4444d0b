"""Ways to split the orders into small problems that are independent, and to join the results.

The entries fall into parts. An *outer* order says which part stands at each place, and each part
has an *inner* order of its own. A constraint that looks across the parts is only relaxed here, and
must still be checked on the whole.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith.engine.arrays import Array
from permsmith.engine.constraints import FREE, Constraint, Scope, determines, no_order, numbered

_MAX_PARTS = 20_000  # With rules of their own. The interpreter takes 0.1 ms for each.


class Piece(NamedTuple):
    """A smaller problem. `where` begins a message about it."""

    constraints: list[Constraint]
    pins: Array
    where: str = ""


class Inner(NamedTuple):
    """The problem of some parts that are alike. `entries` has a row for each of them."""

    piece: Piece
    entries: list[Array]


class Split(NamedTuple):
    """`spread` turns outer orders into the part at each place. Parts with no Inner are shuffled.

    The joined orders agree with `pins`, and obey `obeyed`. Unless it `deals_all`, some outer orders
    do not fit the pins. If it `counts_inner`, the number of outer orders already includes every way
    to shuffle each part.
    """

    part_of: Array
    outer: Piece
    spread: Callable[[Array], Array]
    inner: list[Inner]
    pins: Array
    obeyed: list[Constraint]
    deals_all: bool = True
    counts_inner: bool = False


def by_zones(constraints: Sequence[Constraint], pins: Array) -> Split | None:
    """Split where it is known which entries fill which places. So it is for pins at the ends."""
    n, is_open = len(pins), pins == OPEN
    zoned = [(each, zones) for each in constraints if (zones := each.zones) is not None]
    if not is_open.any() or (not zoned and is_open[0] and is_open[-1]):
        return None
    ends = np.zeros((2, n), np.int32)  # Of the places, and of the entries.
    ends[0, : is_open.argmax()], ends[0, n - is_open[::-1].argmax() :] = 1, 2
    ends[1, pins[~is_open]] = ends[0, ~is_open]
    columns = [*(np.r_[zones, each.labels] for each, zones in zoned), ends.ravel()]
    at_place, part_of = numbered(columns, 2 * n).reshape(2, n)
    is_even = np.array_equal(np.sort(at_place), np.sort(part_of))
    if not is_even or (part_of[pins] != at_place)[~is_open].any():
        raise no_order([each for each, _ in zoned], pins)
    places, sizes = np.argsort(at_place, kind="stable"), np.bincount(part_of)
    firsts = sizes.cumsum() - sizes
    starts = places[firsts]
    grains = np.gcd(starts, sizes) * (places[firsts + sizes - 1] - starts == sizes - 1)
    others = [each for each in constraints if each.zones is None]
    if others and len(sizes) > _MAX_PARTS:
        return None
    inner = _inner(others, part_of, grains, pins[places], zoned[0][0] if zoned else None)
    obeyed = [each for each, _ in zoned] + _kept_inside(others, part_of, grains)
    outer = Piece([], np.array([OPEN], np.int32))
    return Split(part_of, outer, lambda rows: np.tile(at_place, rows.shape), inner, pins, obeyed)


def by_groups(constraints: Sequence[Constraint], pins: Array) -> Split | None:
    """Split into an order of the groups that stay together, and an order inside each."""
    if not (grouping := next((each for each in constraints if each.scope is Scope.GROUPS), None)):
        return None
    part_of = _each_free_alone(grouping.labels)
    sizes = np.bincount(part_of).astype(np.int32)
    others = [each for each in constraints if each is not grouping]
    on_groups = [each for each in others if determines(part_of, each.labels)]
    only_outer = [each for each in on_groups if each.scope in (Scope.SEQUENCE, Scope.GROUPS)]
    others = [each for each in others if each not in only_outer]
    if others and grouping.labels.max() > _MAX_PARTS:
        return None
    examples = np.empty(len(sizes), np.int32)
    examples[part_of] = np.arange(len(pins))
    outer = [found for each in on_groups if (found := each.of_groups(examples, sizes))]

    outer_pins, starts = _pinned_groups(part_of, sizes, pins)
    places = np.flatnonzero(pins != OPEN)
    groups = part_of[pins[places]]
    offsets, is_known = places - starts[groups], starts[groups] >= 0
    fits = ((offsets >= 0) & (offsets < sizes[groups]))[is_known].all()
    if not fits or not np.array_equal(
        np.sort(outer_pins[outer_pins >= 0]), (starts >= 0).nonzero()[0]
    ):
        raise no_order([grouping], pins)
    by_part = np.full_like(pins, OPEN)
    by_part[((sizes.cumsum() - sizes)[groups] + offsets)[is_known]] = pins[places[is_known]]
    grains = np.full(len(sizes), math.gcd(*np.unique(sizes).tolist()))
    inner = _inner(others, part_of, grains, by_part, grouping)

    # An entry that is shuffled can be dealt to its pin, wherever its group comes to stand.
    has_rules = np.isin(groups, [part_of[row[0]] for each in inner for row in each.entries])
    dealt_pins = pins.copy()
    dealt_pins[places[has_rules & ~is_known]] = OPEN

    def spread(rows: Array) -> Array:
        return rows.ravel().repeat(sizes.take(rows).ravel()).reshape(len(rows), len(pins))

    where = f"among the groups of {grouping.title}, "
    obeyed = [grouping, *only_outer, *_kept_inside(others, part_of, grains)]
    piece = Piece(outer, outer_pins, where)
    return Split(part_of, piece, spread, inner, dealt_pins, obeyed, bool(is_known.all()))


def by_sequence(constraints: Sequence[Constraint], pins: Array) -> Split | None:
    """Split off the rules about which entry comes first, if no other rule can tell those apart.

    The other rules are met first. Then each part is put in order within the places that it got.
    """
    others, inner = list(constraints), list[Inner]()
    all_open, taken = np.full_like(pins, OPEN), np.full_like(pins, FREE)
    for constraint in (each for each in constraints if each.scope is Scope.SEQUENCE):
        part_of = _each_free_alone(components := constraint.components())
        rest = [each for each in constraints if each is not constraint]
        if taken[components != FREE].any() or not all(determines(part_of, c.labels) for c in rest):
            continue
        if constraint.method():
            if not rest or inner:
                continue
            inner = [Inner(Piece([constraint], all_open), [np.arange(len(pins), dtype=np.int32)])]
        elif components.max() <= _MAX_PARTS and (rest or part_of.any()):
            inner += _inner([constraint], part_of, np.zeros_like(pins), all_open, None)
        else:
            continue
        others.remove(constraint)
        taken = np.where(components != FREE, components + taken.max(), taken)
        if constraint.method():  # It draws a whole order, which leaves no room for another.
            break
    if not inner:
        return None
    part_of, outer = _each_free_alone(taken), Piece(others, np.where(taken[pins], OPEN, pins))
    return Split(part_of, outer, part_of.take, inner, outer.pins, [*constraints], counts_inner=True)


def _each_free_alone(labels: Array) -> Array:
    """Number the labels from 0, and give each free entry a number of its own."""
    is_free = labels == FREE
    return (np.where(is_free, labels.max() + is_free.cumsum(), labels) - 1).astype(np.int32)


def _pinned_groups(part_of: Array, sizes: Array, pins: Array) -> tuple[Array, Array]:
    """Return the group at each turn and the first place of each group, where the pins show them."""
    turns, starts = np.full((2, len(sizes)), OPEN, np.int32)
    if (sizes == sizes[0]).all():
        places = np.flatnonzero(pins != OPEN)
        turns[places // sizes[0]] = part_of[pins[places]]
        starts[part_of[pins[places]]] = places - places % sizes[0]
        return turns, starts
    for step in 1, -1:
        passed = 0
        for turn in range(len(sizes))[::step]:
            if passed >= len(pins) or (entry := pins[::step][passed]) == OPEN:
                break
            turns[turn] = group = part_of[entry]
            starts[group] = passed if step > 0 else max(0, len(pins) - passed - sizes[group])
            passed += sizes[group]
    return turns, starts


def _inner(
    constraints: list[Constraint],
    part_of: Array,
    grains: Array,
    pins_by_part: Array,
    naming: Constraint | None,
) -> list[Inner]:
    """Return the problems of the parts that have any. Parts that are alike share one."""
    if not constraints:
        return []
    order = np.lexsort([*(each.labels for each in constraints), part_of]).astype(np.int32)
    stops = (sizes := np.bincount(part_of)).cumsum()
    renumbered = np.full(len(order) + 1, OPEN, np.int32)  # OPEN finds the spare one at the end.
    renumbered[order] = np.arange(len(order)) - (stops - sizes)[part_of[order]]
    found: dict[Hashable, Inner] = {}
    for part in np.flatnonzero(sizes > 1).tolist():
        span = slice(stops[part] - sizes[part], stops[part])
        entries, pins = order[span], renumbered[pins_by_part[span]]
        inside = [each.within(entries, int(grains[part])) for each in constraints]
        if any(inside):
            shape = pins.tobytes(), *(each and each.shape for each in inside)
            where = f"in {naming.name(naming.labels[entries[0]])}, " if naming else ""
            piece = Piece([each for each in inside if each], pins, where)
            found.setdefault(shape, Inner(piece, [])).entries.append(entries)
    return list(found.values())


def _kept_inside(constraints: list[Constraint], part_of: Array, grains: Array) -> list[Constraint]:
    """Return the constraints that never look from one part into another."""

    def is_kept(constraint: Constraint) -> bool:
        if constraint.scope is Scope.WHOLE or constraint.is_cyclic:
            return False
        components = constraint.components()
        parts = part_of[components != FREE]
        are_stretches = constraint.scope is Scope.SEQUENCE or grains[parts].all()
        return bool(are_stretches) and determines(components[components != FREE], parts)

    return list(filter(is_kept, constraints))
