"""Avoiders, pinned hossas and the statistics, against peers or G: the time of gmpy2.fac(10**6).

No peer that we know of draws, steps or counts avoiders with pins without listing them all.
"""

from collections.abc import Callable
from functools import partial

import gmpy2
import more_itertools
import numpy as np
from permuta import Perm
from scipy.stats import kendalltau

from benchmarks.measure import cpu_seconds, duration, paired, print_table, verdict
from permsmith import Avoiders, Hossas, stats

Work = Callable[[], object]

LONG = 10**7
PATTERNS = "123", "132", "213", "231", "312", "321"
# The most steps that hill climbing found at n = 300: wide siblings under a parent that floats.
WORST_PINS = {74: 224, 149: 74, 224: 149, 299: 226}


def row(label: str, ours: Work, peer: str, theirs: Work, target: float | None = None) -> list[str]:
    our_time, their_time, ratio = paired(
        partial(cpu_seconds, ours), partial(cpu_seconds, theirs), 3
    )
    result = f"{ratio:.2g}" + (" G" if peer == "G" else "×") + (f" (≤ {target})" if target else "")
    met = verdict(ratio <= target) if target else ""
    return [label, duration(our_time), peer, duration(their_time), result, met]


def in_units(label: str, ours: Work, target: float) -> list[str]:
    return row(label, ours, "G", partial(gmpy2.fac, 10**6), target)


def pin_rows() -> list[list[str]]:
    member = Hossas(LONG).sample(rng=1)
    many = np.where(np.random.default_rng(1).random(LONG) < 0.3, member, -1)
    worst = [WORST_PINS.get(position) for position in range(300)]
    return [
        in_units(f"complete Hossas({LONG}), 30% pins", lambda: Hossas(LONG).complete(many), 15),
        in_units("count Hossas(300), worst pins", lambda: Hossas(300).count(worst), 35),
    ]


def avoider_rows(pattern: str) -> list[list[str]]:
    family = Avoiders(LONG, pattern)
    member = family.sample(rng=1)
    return [
        in_units(f"draw {family}", lambda: Avoiders(LONG, pattern).sample(rng=2), 15),
        in_units(f"step {family}", lambda: family.next(member), 15),
    ]


def rank_row() -> list[str]:
    family = Hossas(8)
    members, pool = family.sample(20_000, rng=1).tolist(), range(8)
    index, nth = more_itertools.permutation_index, more_itertools.nth_permutation
    return row(
        f"rank + unrank {family}, 20,000 times",
        lambda: [family.unrank(family.rank(p)) for p in members],
        "more-itertools",
        lambda: [nth(pool, 8, index(p, pool)) for p in members],
        2,
    )


def statistic_rows() -> list[list[str]]:
    p = np.random.default_rng(1).permutation(10**6)
    rising, long_perm = np.arange(len(p)), Perm(p.tolist())
    short = np.random.default_rng(1).permuted(np.tile(np.arange(10), (10**4, 1)), axis=1)
    perms, pattern = list(map(Perm, short.tolist())), Perm((0, 2, 3, 1))
    return [
        row("cycles of 10^6", lambda: stats.cycles(p), "Permuta", long_perm.cycle_decomp),
        row(
            "inversions of 10^6",
            lambda: stats.inversions(p),
            "SciPy's kendalltau",
            lambda: kendalltau(rising, p),
        ),
        row(
            "find 1342 in 10^4 rows of 10",
            lambda: stats.contains_pattern(short, "1342"),
            "Permuta",
            lambda: [perm.contains(pattern) for perm in perms],
        ),
        row(
            "find 582947163 in a random 10^6",
            lambda: stats.contains_pattern(p, "582947163"),
            "G",
            partial(gmpy2.fac, 10**6),
        ),
    ]


def main() -> None:
    rows = [*pin_rows(), *(line for pattern in PATTERNS for line in avoider_rows(pattern))]
    rows += [rank_row(), *statistic_rows()]
    print_table(["work", "permsmith", "against", "its time", "result", "target"], rows)


if __name__ == "__main__":
    main()
