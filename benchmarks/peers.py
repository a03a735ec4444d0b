"""permsmith beside the strongest compiled peer for each job, doing the same work.

Each side's time is its fastest of several runs, which are made in turn.
"""

import ctypes
import itertools
from collections.abc import Iterator
from functools import partial
from importlib import metadata
from pathlib import Path

import gmpy2
import numpy as np
from permuta import Perm
from scipy.stats._stats import _kendall_dis

from benchmarks.families import HEADER, Work, drain
from benchmarks.measure import compile_cpp, cpu_seconds, duration, print_table, verdict
from permsmith import (
    BlockPermutations,
    Derangements,
    Involutions,
    MultisetPermutations,
    Permutations,
    Restricted,
    SingleCycles,
    stats,
)

G = "G", partial(gmpy2.fac, 10**6)
Rows = Iterator[list[str]]


def race(
    label: str, ours: Work, peer: str, theirs: Work, target: float | None = None, runs: int = 9
) -> list[str]:
    """`target` is the most time allowed, as a multiple of the peer's."""
    times = [(cpu_seconds(ours), cpu_seconds(theirs)) for _ in range(runs)]
    our_time, their_time = map(min, zip(*times, strict=True))
    ratio = our_time / their_time
    cells = [label, duration(our_time), peer, duration(their_time)]
    if target is None:
        return [*cells, f"{ratio:.3g}×", ""]
    return [*cells, f"{ratio:.3g}× (≤ {target:g})", verdict(ratio <= target)]


def flint_permanent(board: np.ndarray) -> Work:
    """python-flint does not wrap this function, so it is called in the wheel's own library."""
    path = next(file for file in metadata.files("python-flint") if "libflint" in file.name)
    flint, n = ctypes.CDLL(str(path.locate())), ctypes.c_long(len(board))
    matrix, result = (ctypes.c_long * 8)(), ctypes.pointer(ctypes.c_long(0))
    flint.fmpz_mat_entry.restype = ctypes.POINTER(ctypes.c_long)
    flint.fmpz_get_str.restype = ctypes.c_char_p
    flint.fmpz_mat_init(matrix, n, n)
    for i, j in np.argwhere(board).tolist():
        flint.fmpz_mat_entry(matrix, ctypes.c_long(i), ctypes.c_long(j))[0] = 1

    def count() -> int:
        flint.fmpz_mat_permanent(result, matrix)
        return int(flint.fmpz_get_str(None, 10, result))

    return count


def permanents() -> Rows:
    def job(n: int, share: float = 0.5) -> tuple[str, Work, np.ndarray]:
        board = np.random.default_rng(n).random((n, n)) < share
        return f"count {n} × {n}, {share:.0%} allowed", lambda: Restricted(board).count(), board

    for n in 12, 18, 24:
        label, ours, board = job(n)
        theirs = flint_permanent(board)
        assert ours() == theirs()
        yield race(label, ours, "FLINT", theirs, runs=5)
    for n, share, target in (24, 0.5, 0.3), (30, 0.5, 10), (32, 0.5, 40), (34, 0.5, None):
        yield race(*job(n, share)[:2], *G, target, runs=3 if n < 34 else 1)
    yield race(*job(34, 0.85)[:2], *G, runs=1)


def shuffles() -> Rows:
    rng = np.random.default_rng(1)
    theirs = partial(rng.permutation, 10**7)
    for make, target in (Permutations, 0.2), (SingleCycles, None), (Derangements, None):
        ours = partial(make(10**7).sample, rng=rng, dtype=np.int32)
        yield race(f"sample {make(10**7)}", ours, "NumPy's permutation", theirs, target, 5)
    ours = partial(Permutations(10**7).sample, rng=rng)
    yield race(
        f"sample {Permutations(10**7)} as int64", ours, "NumPy's permutation", theirs, 0.35, 5
    )
    short = Permutations(10)
    yield race(
        f"sample {short}, 10,000 calls",
        lambda: drain(short.sample(rng=rng, dtype=np.int32) for _ in range(10_000)),
        "NumPy's permutation",
        lambda: drain(rng.permutation(10) for _ in range(10_000)),
    )
    blocks = np.tile(np.arange(1000).reshape(10, 100), (5000, 1, 1))
    yield race(
        "5,000 draws within 10 blocks of 100",
        lambda: BlockPermutations(np.arange(1000) // 100).sample(5000, rng=rng, dtype=np.int32),
        "NumPy's permuted",
        lambda: rng.permuted(blocks, axis=2, out=blocks),
        0.5,
    )


def copying(batch: np.ndarray, batches: int) -> Work:
    """Some processors copy slowly at certain distances, so each run has its source elsewhere."""
    room = np.resize(batch, batch.size + 1024)
    starts = itertools.cycle(range(0, 1024, 272))

    def work() -> None:
        source = room[next(starts) :][: batch.size]
        drain(source.copy() for _ in range(batches))

    return work


def listings() -> Rows:
    source = Path(__file__).parent / "baselines" / "next_permutation.cpp"
    list_orders = ctypes.CDLL(str(compile_cpp(source, "-shared", "-fPIC"))).list_orders
    for name, family, target in (
        ("Permutations(10)", Permutations(10), 2.5),
        ("Derangements(10)", Derangements(10), 2.5),
        ("the splits of 12 + 12", MultisetPermutations([0] * 12 + [1] * 12), 4),
    ):
        ours = partial(lambda family: drain(family.batches(dtype=np.int32)), family)
        kept = list(family.batches(dtype=np.int32))
        label, batch, first = f"list {name}", kept[0].copy(), kept[0][0].copy()
        copy = partial(lambda kept: drain(map(np.copy, kept)), kept)
        yield race(label, ours, "copying the same arrays", copy, target, 21)
        yield race(label, ours, "copying one, in the cache", copying(batch, len(kept)), runs=41)
        if isinstance(family, Derangements):
            continue
        for how, height in ("", len(batch)), (", storing nothing", 0):
            theirs = partial(list_orders, first.ctypes, family.n, batch.ctypes, height)
            assert theirs() == family.count()
            yield race(label, ours, f"std::next_permutation{how}", theirs)
    yield race(
        "list Permutations(10) as tuples",
        lambda: drain(Permutations(10).tuples()),
        "itertools.permutations",
        lambda: drain(itertools.permutations(range(10))),
    )


def statistics() -> Rows:
    rng = np.random.default_rng(1)
    p = rng.permutation(10**6)
    ours, theirs = partial(stats.inversions, p), partial(_kendall_dis, np.sort(p + 1), p + 1)
    assert ours() == theirs()
    yield race("inversions of 10^6", ours, "SciPy's _kendall_dis", theirs, 0.15)
    lists = [rng.permutation(20).tolist() for _ in range(1000)]
    perms = list(map(Perm, lists))
    for text, target in ("132", None), ("1342", 1), ("25314", None):
        ours = partial(lambda text: [stats.contains_pattern(p, text) for p in lists], text)
        theirs = partial(lambda shape: [p.contains(shape) for p in perms], Perm.to_standard(text))
        assert ours() == theirs()
        yield race(f"find {text} in a list of 20, 1,000 calls", ours, "Permuta", theirs, target, 21)


def ranks() -> Rows:
    multiset = MultisetPermutations(np.arange(10**5) % 10)
    for name, family in (
        ("a multiset of 10 values", multiset),
        ("an involution", Involutions(10**5)),
    ):
        yield race(f"rank {name}, n = 10^5", partial(family.rank, family.sample(rng=1)), *G, 8, 3)


def main() -> None:
    for table in permanents, shuffles, listings, statistics, ranks:
        print_table(HEADER, list(table()))


if __name__ == "__main__":
    main()
