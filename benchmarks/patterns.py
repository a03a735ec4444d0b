"""Avoiders, pinned hossas and the statistics, against peers or G: the time of gmpy2.fac(10**6).

No peer that we know of draws, steps or counts avoiders with pins without listing them all.
"""

import numpy as np
from permuta import Perm

from benchmarks.families import compare
from benchmarks.measure import in_g, print_table
from permsmith import Avoiders, Hossas, stats

LONG = 10**7
PATTERNS = "123", "132", "213", "231", "312", "321"
# The slowest that hill climbing found at n = 300: wide siblings under parents that float.
WORST_PINS = {16: 283, 33: 266, 50: 249, 64: 235, 78: 222, 152: 74, 226: 148}


def pin_rows() -> list[list[str]]:
    member = Hossas(LONG).sample(rng=1, dtype=np.int32)
    many = np.where(np.random.default_rng(1).random(LONG) < 0.3, member, -1)
    worst = [WORST_PINS.get(position) for position in range(300)]
    return [
        in_g(f"complete Hossas({LONG}), 30% pins", lambda: Hossas(LONG).complete(many), 15),
        in_g("count Hossas(300), worst pins", lambda: Hossas(300).count(worst), 35),
    ]


def avoider_rows(pattern: str) -> list[list[str]]:
    family = Avoiders(LONG, pattern)
    member = family.sample(rng=1, dtype=np.int32)
    return [
        in_g(f"draw {family}", lambda: Avoiders(LONG, pattern).sample(rng=2, dtype=np.int32), 15),
        in_g(f"step {family}", lambda: family.next(member), 15),
    ]


def statistic_rows() -> list[list[str]]:
    p = np.random.default_rng(1).permutation(10**6)
    long_perm = Perm(p.tolist())
    short = np.random.default_rng(1).permuted(np.tile(np.arange(10), (10**4, 1)), axis=1)
    perms, pattern = list(map(Perm, short.tolist())), Perm((0, 2, 3, 1))
    works = [
        ("cycles of 10^6", lambda: stats.cycles(p), "Permuta", long_perm.cycle_decomp),
        (
            "find 1342 in 10^4 rows of 10",
            lambda: stats.contains_pattern(short, "1342"),
            "Permuta",
            lambda: [perm.contains(pattern) for perm in perms],
        ),
    ]
    return [compare(*work, None, 3) for work in works]


def search_row() -> list[str]:
    p = np.random.default_rng(1).permutation(10**6)
    return in_g(
        "find 582947163 in a random 10^6", lambda: stats.contains_pattern(p, "582947163"), 1
    )


def main() -> None:
    rows = [*pin_rows(), *(row for pattern in PATTERNS for row in avoider_rows(pattern))]
    print_table(["work", "permsmith", "result", "target"], [*rows, search_row()])
    header = ["work", "permsmith", "peer", "peer's time", "result", "target"]
    print_table(header, statistic_rows())


if __name__ == "__main__":
    main()
