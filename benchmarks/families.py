"""The families against NumPy, more-itertools, Permuta and gmpy2, in one process."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

import gmpy2
import more_itertools
import numpy as np
from permuta import Av, Basis, Perm

from benchmarks.measure import G_HEADER, cpu_seconds, duration, in_g, paired, print_table, verdict
from permsmith import Derangements, Hossas, Permutations, SingleCycles
from permsmith.families.family import Family

Work = Callable[[], object]

HEADER = ("work", "permsmith", "peer", "peer's time", "result", "target")


def compare(
    label: str, ours: Work, peer: str, theirs: Work, target: float | None, runs: int
) -> list[str]:
    """`target` is the most time allowed, as a share of the peer's."""
    ours()
    our_time, their_time, ratio = paired(
        partial(cpu_seconds, ours), partial(cpu_seconds, theirs), runs
    )
    if target is None:
        return [
            label,
            duration(our_time),
            peer,
            duration(their_time),
            f"{1 / ratio:.0f}× faster",
            "",
        ]
    if target < 0.2:
        result = f"{1 / ratio:.0f}× faster (≥ {1 / target:.0f})"
    else:
        result = f"{ratio:.2f}× (≤ {target:g})"
    return [label, duration(our_time), peer, duration(their_time), result, verdict(ratio <= target)]


def drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


def cold_permuta() -> None:
    Av.clear_cache()
    drain(Av(Basis(Perm((1, 2, 0)))).of_length(12))


def round_trip(family: Family) -> Work:
    members = itertools.cycle(family.sample(8, rng=1))
    return lambda: family.unrank(family.rank(next(members)))


def main() -> None:
    rng = np.random.default_rng(1)
    rows = []
    for family, target in (
        (Derangements(10**6), 0.5),
        (SingleCycles(10**6), 0.5),
        (Hossas(10**6), 1),
    ):

        def ten_samples(family: Family = family) -> None:
            drain(family.sample(rng=rng, dtype=np.int32) for _ in range(10))

        def ten_shuffles() -> None:
            drain(rng.permutation(10**6) for _ in range(10))

        rows.append(
            compare(f"sample {family}, ten times", ten_samples, "NumPy", ten_shuffles, target, 15)
        )
    rows.append(
        compare(
            "list Hossas(12)",
            lambda: drain(Hossas(12).batches(dtype=np.int32)),
            "Permuta",
            cold_permuta,
            1 / 200,
            5,
        )
    )
    n = 10**4
    plain = rng.permutation(n).tolist()

    def peer_round_trip() -> None:
        more_itertools.nth_permutation(
            range(n), n, more_itertools.permutation_index(plain, range(n))
        )

    for make, target in (Permutations, 0.1), (SingleCycles, 0.1), (Derangements, 1), (Hossas, 1):
        label = f"rank + unrank {make(n)}"
        rows.append(
            compare(label, round_trip(make(n)), "more-itertools", peer_round_trip, target, 7)
        )
    count, factorial = Derangements(10**6).count, partial(gmpy2.fac, 10**6)
    rows.append(compare("count Derangements(1000000)", count, "gmpy2.fac", factorial, 8, 7))
    print_table(HEADER, rows)
    family, member = Derangements(10**5), Derangements(10**5).sample(rng=1)
    row = in_g(f"rank + unrank {family}", lambda: family.unrank(family.rank(member)), 30)
    print_table(G_HEADER, [row])


if __name__ == "__main__":
    main()
