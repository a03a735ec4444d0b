"""The families of labels, multisets, matrices and involutions, in G and beside their peers."""

from collections.abc import Callable
from functools import partial

import more_itertools
import numpy as np
import sympy
from sympy.functions.combinatorial.numbers import nD

from benchmarks.families import HEADER, compare, drain
from benchmarks.measure import G_HEADER, in_g, print_table
from permsmith import (
    Involutions,
    LabelDerangements,
    MultisetPermutations,
    Pairings,
    Restricted,
)

RNG = np.random.default_rng(1)
# Of 10^4. Few large classes need the most trials, and many sizes make each dearer.
HARD_SIZES = {
    "4,999 + 4,999 + 2": [4999, 4999, 2],
    "4,500 + 4,500 + 1,000": [4500, 4500, 1000],
    "4,500 and sizes 1 to 104": [4540, *range(1, 105)],
    "3,500 and sizes 1 to 113": [3559, *range(1, 114)],
}


def equal_classes(n: int, classes: int) -> np.ndarray:
    return RNG.permutation(np.arange(n) % classes)


def draw(labels: np.ndarray) -> Callable[[], object]:
    return lambda: LabelDerangements(labels).sample(rng=RNG)


def moves(n: int) -> np.ndarray:
    return np.arange(n) - np.arange(n)[:, None]


def label_rows() -> list[list[str]]:
    rows = [in_g("labels: draw, 256 in 10 classes", draw(equal_classes(256, 10)), 0.015, 15)]
    for classes in 2, 10, 250_000:
        work = draw(equal_classes(10**6, classes))
        rows.append(in_g(f"labels: draw, 10^6 in {classes:,} classes", work, 100, 5))
    for name, sizes in HARD_SIZES.items():
        work = draw(np.repeat(np.arange(len(sizes)), sizes))
        rows.append(in_g(f"labels: draw, 10^4 as {name}", work, 20, 15))
    for classes in 10, 2_500_000:
        family = LabelDerangements(equal_classes(10**7, classes))
        member = family.first()
        given = np.where(RNG.random(10**7) < 0.3, member, -1)
        for work in partial(family.complete, given), partial(family.next, member):
            rows.append(
                in_g(f"labels: {work.func.__name__}, 10^7 in {classes:,} classes", work, 20)
            )
    for classes in 3, 10, 750:
        work = LabelDerangements(equal_classes(3000, classes)).count
        rows.append(in_g(f"labels: count, 3,000 in {classes} classes", work, 10))
    return rows


def matrix_rows() -> list[list[str]]:
    rows = []
    for density in 0.5, 0.65, 0.9:
        board = RNG.random((24, 24)) < density
        label = f"matrix: count, 24 × 24, {density:.0%} allowed"
        rows.append(in_g(label, lambda board=board: Restricted(board).count(), 30))
    band, menage = abs(moves(1000)) <= 5, moves(1000) % 1000 > 1

    def count_and_draw() -> None:
        (family := Restricted(band)).count()
        family.sample(rng=RNG)

    rows.append(in_g("matrix: count and draw, moves of at most 5 in 1,000", count_and_draw, 60))
    rows.append(
        in_g("matrix: draw, ménage of 1,000", lambda: Restricted(menage).sample(rng=RNG), 5)
    )
    return rows


def peer_rows() -> list[list[str]]:
    multiset = [0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 5]

    def sympy_count() -> None:
        sympy.core.cache.clear_cache()
        nD(m=[10] * 6)

    return [
        compare(
            "list a multiset of 12 (3 + 3 + 2 + 2 + 1 + 1)",
            lambda: drain(MultisetPermutations(multiset).batches(dtype=np.int32)),
            "more-itertools",
            lambda: drain(more_itertools.distinct_permutations(multiset)),
            1 / 50,
            5,
        ),
        compare(
            "labels: count, 60 in 6 classes",
            lambda: LabelDerangements(np.arange(60) % 6).count(),
            "SymPy",
            sympy_count,
            None,
            3,
        ),
    ]


def main() -> None:
    rows = [*label_rows(), *matrix_rows()]
    for family in Involutions(10**6), Pairings(10**6):
        rows.append(in_g(f"draw {family}", partial(family.sample, rng=RNG), 15))
    print_table(G_HEADER, rows)
    print_table(HEADER, peer_rows())


if __name__ == "__main__":
    main()
