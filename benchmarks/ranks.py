"""Ranking a long derangement and back, in units of G: the CPU time of gmpy2.fac(10**6)."""

from functools import partial

import gmpy2
import numpy as np

from benchmarks.measure import cpu_seconds, duration, paired, print_table, verdict
from permsmith import Derangements

N, TARGET = 10**5, 30


def round_trip(member: np.ndarray) -> None:
    family = Derangements(len(member))
    if not np.array_equal(family.unrank(family.rank(member)), member):
        raise SystemExit(f"a member of {family} did not come back from its rank")


def main() -> None:
    ours = partial(cpu_seconds, partial(round_trip, Derangements(N).sample(rng=1)))
    seconds, unit, ratio = paired(ours, partial(cpu_seconds, partial(gmpy2.fac, 10**6)), 3)
    row = [f"rank + unrank Derangements({N})", duration(seconds), duration(unit)]
    row += [f"{ratio:.0f} G (≤ {TARGET})", verdict(ratio <= TARGET)]
    print_table(["work", "permsmith", "G", "result", "target"], [row])


if __name__ == "__main__":
    main()
