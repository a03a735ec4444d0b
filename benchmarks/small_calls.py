"""Short permutations, one call at a time and in bulk, against NumPy and more-itertools."""

import more_itertools
import numpy as np

from benchmarks.families import HEADER, Work, compare, drain
from benchmarks.measure import print_table
from permsmith import Derangements, Hossas, Permutations, SingleCycles
from permsmith.families.family import Family

CALLS, ROWS = 10_000, 10**6


def derangements(n: int) -> list[str]:
    family, rng, positions = Derangements(n), np.random.default_rng(1), np.arange(n)

    def ours() -> None:
        for _ in range(CALLS):
            family.sample(rng=rng, dtype=np.int32)

    def theirs() -> None:
        for _ in range(CALLS):
            while (rng.permutation(n) == positions).any():
                pass

    return compare(f"sample {family}, {CALLS:,} calls", ours, "NumPy", theirs, 0.4, 11)


def peer_round_trips(count: int) -> Work:
    members, pool = Permutations(8).sample(count, rng=1).tolist(), range(8)
    index, nth = more_itertools.permutation_index, more_itertools.nth_permutation
    return lambda: drain(nth(pool, 8, index(p, pool)) for p in members)


def round_trips(family: Family) -> list[str]:
    members, rank, unrank = list(family.sample(CALLS, rng=1)), family.rank, family.unrank
    return compare(
        f"rank + unrank {family}, {CALLS:,} calls",
        lambda: drain(unrank(rank(p)) for p in members),
        "more-itertools",
        peer_round_trips(CALLS),
        2,
        11,
    )


def main() -> None:
    rows = [derangements(n) for n in (8, 64, 256)]
    rows += [round_trips(make(8)) for make in (Permutations, Derangements, SingleCycles, Hossas)]
    family = Permutations(8)
    members = family.sample(ROWS, rng=1, dtype=np.int32)
    rows.append(
        compare(
            "rank_rows + unrank_rows, 10^6 permutations of 8",
            lambda: family.unrank_rows(family.rank_rows(members)),
            "more-itertools",
            peer_round_trips(ROWS),
            1 / 40,
            5,
        )
    )
    for method, work, target in (
        ("tuples", lambda: drain(Derangements(10).tuples()), 1 / 6),
        ("batches", lambda: drain(Derangements(10).batches(dtype=np.int32)), 1 / 100),
    ):
        rows.append(
            compare(
                f"list Derangements(10) by {method}",
                work,
                "more-itertools",
                lambda: drain(more_itertools.derangements(range(10))),
                target,
                7,
            )
        )
    print_table(HEADER, rows)


if __name__ == "__main__":
    main()
