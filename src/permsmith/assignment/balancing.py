"""Turns "load the receivers as evenly as possible" into exact demands.

The loads that solutions can have are the bases of a polymatroid. The most even of them split the
receivers into levels, each with a fixed total and loads that differ by at most 1 (Fujishige's
decomposition; Frank and Murota's decreasingly minimal bases). So every receiver of a level demands
the higher load, and one more giver, the level's *slack*, takes up the difference. Solutions then
match the most even assignments one to one, whichever receivers end up with the higher load.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from permsmith.assignment.edges import Bans, Ints, Rng, degrees, encode, ends
from permsmith.assignment.flows import Shortage, b_matching
from permsmith.assignment.instance import Clock, Impossible, Instance
from permsmith.assignment.search import find_quickly


class _Level(NamedTuple):
    receivers: Ints
    supply: Ints  # What each node gives to these receivers.


def balanced(
    bans: Bans, supply: Ints, receivers: Ints, fixed: Ints, rng: Rng, clock: Clock
) -> Instance:
    """Return the instance, with the slack as nodes from `bans.n` up. May raise Impossible."""
    if supply.max() > len(receivers):
        raise Impossible
    levels, pending = [], [_Level(receivers, supply)]
    while pending:
        level = pending.pop()
        trial = _with_slack(bans, [level], fixed[np.isin(ends(fixed)[1], level.receivers)], clock)
        if (starved := _starved(trial, rng)) is None:
            levels.append(level)
            continue
        if len(starved) == len(level.receivers):
            raise Impossible
        # In every most even assignment the starved receivers get all that they can.
        most = degrees(fixed[np.isin(ends(fixed)[1], starved)], bans.n)[0]
        for givers in clock.batches(np.flatnonzero(level.supply), len(starved)):
            options = trial.allows(givers[:, None], starved).sum(axis=1)
            most[givers] += np.minimum(options, trial.to_give[givers])
        rest = np.setdiff1d(level.receivers, starved)
        pending += [_Level(starved, most), _Level(rest, level.supply - most)]
    return _with_slack(bans, levels, fixed, clock)


def _with_slack(bans: Bans, levels: list[_Level], fixed: Ints, clock: Clock) -> Instance:
    n = bans.n + len(levels)
    supply, demand = np.zeros((2, n), np.int64)
    elsewhere, receivers = [], np.concatenate([level.receivers for level in levels])
    for slack, level in enumerate(levels, bans.n):
        total, count = level.supply.sum(), len(level.receivers)
        supply[: bans.n] += level.supply
        supply[slack], demand[level.receivers] = -total % count, -(-total // count)
        elsewhere.append(encode(np.array(slack), np.setdiff1d(receivers, level.receivers)))
    # Fixed edges may overload a receiver in a trial. Then others starve, and the level is split.
    demand = np.maximum(demand, degrees(fixed, n)[1])
    return Instance(
        bans.adding(np.concatenate(elsewhere), len(levels)), supply, demand, clock, fixed
    )


def _starved(trial: Instance, rng: Rng) -> Ints | None:
    """Return the receivers of a minimum cut, if the demands cannot be met."""
    with suppress(Impossible):
        if trial.size == trial.to_receive.sum() and find_quickly(trial, rng) is not None:
            return None
    try:
        b_matching(trial, rng)
    except Shortage as cut:
        return cut.receivers
    return None
