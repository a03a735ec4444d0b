"""The ways to draw uniformly from the orders that obey some of the constraints."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from permsmith._core.buffers import OPEN
from permsmith._kernels.machines import shuffle_until_valid
from permsmith.engine.arrays import Array, State, empty_rows
from permsmith.engine.design import linked
from permsmith.engine.graph import MAX_STEPS, Graph
from permsmith.rules.constraint import Constraint, Direct
from permsmith.rules.listing import Listing
from permsmith.rules.ruleset import RuleSet

_PICKING_STEPS = 50
_SURE_WORK = 16  # Work that is sure to succeed may take so many budgets.


class Proposal(NamedTuple):
    """`propose(effort, state)` works for about so many steps, and returns rows and its real work.

    The rows agree with the pins, and are independent and uniform among those that obey `obeyed`.
    `prepare(budget)` comes first, and says whether the proposal is ready within that budget.
    """

    obeyed: Collection[Constraint]
    propose: Callable[[int, State], tuple[Array, float]]
    prepare: Callable[[float], bool] = lambda budget: True
    fewest_steps: float = 0  # For one row.


def prepared_proposals(rules: RuleSet) -> Iterator[Proposal]:
    """Yield every proposal but plain shuffles, those first that need least preparing."""
    for constraint in rules.constraints:
        if direct := constraint.direct(rules.pins):
            yield from_direct(rules, constraint, direct)
    if rules.graph.kinds.has_states and rules.designs:
        yield _from_graph(rules, rules.designs, rules.graph)
    if rules.filters or not rules.graph.kinds.has_states:
        yield _from_list(rules)
    if len(rules.designs) > 1:
        for constraint, design in rules.designs.items():
            if (graph := Graph([design], rules.pins)).kinds.has_states:
                yield _from_graph(rules, [constraint], graph)


def shuffles(rules: RuleSet) -> Proposal:
    """Plain shuffles, each of which stops at its first fault."""
    designs = list(rules.designs.values())
    place_steps = 1 + sum(design.machine().cost for design in designs)

    def propose(effort: int, state: State) -> tuple[Array, float]:
        places = effort // place_steps + 1
        rows, machine = empty_rows(places // rules.n + 1, rules.n), linked(designs, rules.n)
        pool = rules.unpinned.copy()
        filled, tried = shuffle_until_valid(machine, rules.pins, pool, rows, places, state)
        return rows[:filled], tried * place_steps

    return Proposal(rules.designs, propose)


def from_direct(rules: RuleSet, constraint: Constraint, direct: Direct) -> Proposal:
    def propose(effort: int, state: State) -> tuple[Array, float]:
        rows = empty_rows(int(effort // direct.row_steps) + 1, rules.n)
        direct.draw(rows, state)
        pinned = rows if direct.labels is None else _pinned(rows, rules.pins, direct.labels)
        return pinned, len(rows) * direct.row_steps

    def prepare(budget: float) -> bool:
        return direct.setup_steps <= min(_SURE_WORK * budget, 2 * MAX_STEPS)

    return Proposal([constraint] if direct.is_complete else [], propose, prepare, direct.row_steps)


def _pinned(rows: Array, pins: Array, labels: Array) -> Array:
    """Keep the rows that have the pins' labels in place, and swap the pins' own entries in."""
    places = np.flatnonzero(pins != OPEN)
    agrees = labels[rows[:, places]] == labels[pins[places]]
    rows = rows.compress(agrees.all(axis=1), axis=0)
    for place in places.tolist() if len(rows) else ():
        rows[rows == pins[place]] = rows[:, place]
        rows[:, place] = pins[place]
    return rows


def _from_graph(rules: RuleSet, inside: Collection[Constraint], graph: Graph) -> Proposal:
    """Paths through the graph of some machines, each of which stops at a fault of the others."""
    others = [design for constraint, design in rules.designs.items() if constraint not in inside]
    row_steps = rules.n * graph.place_steps

    def prepare(budget: float) -> bool:
        if (is_ready := graph.grow(budget)) and graph.is_empty():
            raise rules.infeasible(inside)
        return is_ready

    def propose(effort: int, state: State) -> tuple[Array, float]:
        rows = empty_rows(effort // row_steps + 1, rules.n)
        filled, steps = graph.try_paths(rows, others, state)
        return rows[:filled], steps

    return Proposal(rules.designs, propose, prepare, row_steps)


def _from_list(rules: RuleSet) -> Proposal:
    listing = Listing(rules)

    def prepare(budget: float) -> bool:
        if (is_ready := listing.grow(budget)) and listing.is_empty():
            raise rules.infeasible()
        return is_ready

    def propose(effort: int, state: State) -> tuple[Array, float]:
        rows = empty_rows(effort // (rules.n + _PICKING_STEPS) + 1, rules.n)
        listing.draw(rows, state)
        return rows, len(rows) * (rules.n + _PICKING_STEPS)

    return Proposal(rules.constraints, propose, prepare)
