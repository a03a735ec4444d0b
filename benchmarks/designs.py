"""Real designs: factorial trial lists, albums and exams. Each time includes making the family."""

import contextlib
import io
import itertools
from collections.abc import Callable

import numpy as np
import sweetpea
from datamatrix import DataMatrix
from pseudorandom import Enforce, MaxRep

from benchmarks.combined import mean_and_error
from benchmarks.measure import G_HEADER, cpu_seconds, duration, in_g, print_table
from permsmith import Permutations
from permsmith.rules import before, even_transitions, in_order, max_run, together, within
from tests.rules.means import equal_labels_apart


def factors(n: int, *levels: int) -> np.ndarray:
    """Return a row of labels for each factor of a crossed design with equal cells."""
    cells = list(itertools.product(*map(range, levels)))
    return np.repeat(cells, n // len(cells), axis=0).T


def factorial(size: int, n: int, k: int, *levels: int) -> Callable[[], np.ndarray]:
    columns = factors(n, *levels)
    return lambda: Permutations(n).where(*(max_run(k, each) for each in columns)).sample(size)


def even(size: int, n: int, conditions: int) -> Callable[[], np.ndarray]:
    return lambda: Permutations(n).where(even_transitions(np.arange(n) % conditions)).sample(size)


def whole_albums() -> np.ndarray:
    album = np.arange(3000) // 10
    return Permutations(3000).where(together(album), in_order(album)).sample(100)


def albums_with_prerequisites() -> np.ndarray:
    album, first_songs = np.arange(400) // 10, [(i, i + 1) for i in range(0, 400, 10)]
    rules = together(album), before([(0, 1)], album), before(first_songs)
    return Permutations(400).where(*rules).sample(200)


def exams() -> np.ndarray:
    last_answers = {place: place for place in range(3, 2000, 4)}
    return Permutations(2000).where(within(np.arange(2000) // 4)).sample(30, given=last_answers)


TARGETS = [
    ("40 of 160 in 2 × 2, runs ≤ 3", factorial(40, 160, 3, 2, 2), 1),
    ("40 of 480 in 2 × 2, runs ≤ 3", factorial(40, 480, 3, 2, 2), 2),
    ("10 of 240 in 2 × 2 × 2, runs ≤ 3", factorial(10, 240, 3, 2, 2, 2), 50),
    ("40 of 288 in 2 × 3, runs ≤ 2", factorial(40, 288, 2, 2, 3), 20),
    ("40 of 400 in 4, runs ≤ 2", factorial(40, 400, 2, 4), 12),
    ("10 of 1,000 in 4, runs ≤ 2", factorial(10, 1000, 2, 4), 25),
    ("100 of 256 in 4, even transitions", even(100, 256, 4), 3),
    ("100 of 300 albums, together and in order", whole_albums, 3),
    ("200 of 40 albums with prerequisites", albums_with_prerequisites, 5),
    ("30 exams of 500 questions", exams, 5),
]


def by_permsmith(size: int) -> np.ndarray:
    """Return, for each order of 160 in 2 × 2 with runs of at most 3, its rows of labels."""
    return factors(160, 2, 2)[:, factorial(size, 160, 3, 2, 2)()].swapaxes(0, 1)


def by_pseudorandom(size: int) -> np.ndarray:
    table = DataMatrix(length=160)
    table.a, table.b = factors(160, 2, 2).tolist()
    enforce = Enforce(table)
    enforce.add_constraint(MaxRep, cols=[table.a, table.b], maxrep=3)
    orders = (enforce.enforce() for _ in range(size))
    return np.array([[list(order.a), list(order.b)] for order in orders])


def by_sweetpea(size: int, strategy: type) -> np.ndarray:
    both = [sweetpea.Factor(name, ["0", "1"]) for name in "ab"]
    rules = [sweetpea.MinimumTrials(160), *(sweetpea.AtMostKInARow(3, each) for each in both)]
    with contextlib.redirect_stdout(io.StringIO()):
        orders = sweetpea.synthesize_trials(sweetpea.CrossBlock(both, both, rules), size, strategy)
    return np.array([[order["a"], order["b"]] for order in orders]).astype(int)


def peer_row(name: str, draw: Callable[..., np.ndarray], size: int, *more: type) -> list[object]:
    """Bias shows in the equal neighbours, and in the places that two orders have in common."""
    drawn = []
    seconds = cpu_seconds(lambda: drawn.append(draw(size, *more)))
    (orders,) = drawn
    neighbours = equal_labels_apart(orders[:, 0], 1) + equal_labels_apart(orders[:, 1], 1)
    shared = (orders[1:] == orders[:-1]).all(axis=1).mean()
    return [name, size, duration(seconds / size), mean_and_error(neighbours), f"{shared:.0%}"]


def main() -> None:
    print_table(G_HEADER, [in_g(*target) for target in TARGETS])
    print_table(
        ("160 in 2 × 2, runs ≤ 3", "orders", "each", "equal neighbours", "places as in the last"),
        [
            peer_row("permsmith", by_permsmith, 2000),
            peer_row("python-pseudorandom", by_pseudorandom, 200),
            peer_row("SweetPea, its default", by_sweetpea, 8, sweetpea.IterateGen),
            peer_row("SweetPea, CMSGen", by_sweetpea, 8, sweetpea.CMSGen),
        ],
    )


if __name__ == "__main__":
    main()
