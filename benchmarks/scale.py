"""How time and memory grow when n grows tenfold. Each measurement is a new process."""

import resource
import statistics
import subprocess
import sys
from collections.abc import Callable

import numpy as np

import permsmith
from benchmarks.measure import cpu_seconds, duration, print_table

FAMILIES = ("Permutations", "Derangements", "SingleCycles", "Hossas")
LINEAR = ("sample", "check", "complete", "repair", "next", "previous")


def work(name: str, operation: str, n: int) -> Callable[[], object]:
    family = getattr(permsmith, name)(n)
    p = family.sample(rng=1, dtype=np.int32)
    given = np.where(np.arange(n, dtype=np.int32) < n // 2, p, -1)
    type(family)(5).rank(type(family)(5).unrank(3))  # Loads gmpy2.
    return {
        "sample": lambda: family.sample(rng=2, dtype=np.int32),
        "check": lambda: p in family,
        "complete": lambda: family.complete(given),
        "repair": lambda: family.repair(np.maximum(given, 0)),
        "next": lambda: family.next(p),
        "previous": lambda: family.previous(p),
        "count": family.count,
        "count, half given": lambda: family.count(given),
        "rank + unrank": lambda: family.unrank(family.rank(p)),
    }[operation]


def measured(name: str, operation: str, n: int) -> tuple[float, float]:
    command = [sys.executable, "-m", "benchmarks.scale", name, operation, str(n)]
    seconds, mib = map(float, subprocess.check_output(command).split())
    return seconds, mib


def cell(name: str, operation: str, n: int) -> str:
    (small, _), (large, mib) = measured(name, operation, n // 10), measured(name, operation, n)
    return f"{duration(large)} ({large / small:.0f}×), {mib:.0f} MiB"


def main() -> None:
    plan = [(operation, 7, FAMILIES) for operation in LINEAR]
    plan += [("count", 6, FAMILIES), ("count, half given", 6, FAMILIES)]
    plan += [("rank + unrank", 5, FAMILIES), ("rank + unrank", 6, FAMILIES[::2])]
    rows = [
        [operation, f"10^{power}"]
        + [cell(name, operation, 10**power) if name in names else "" for name in FAMILIES]
        for operation, power, names in plan
    ]
    print_table(["operation", "n", *FAMILIES], rows)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        # The first touch of a virtual machine's memory can cost more than a linear pass.
        runs = 5 if sys.argv[2] in LINEAR else 1
        timed = work(sys.argv[1], sys.argv[2], int(sys.argv[3]))
        seconds = statistics.median(cpu_seconds(timed) for _ in range(runs))
        unit = 2**20 if sys.platform == "darwin" else 2**10
        print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit)
