"""`permsmith solve` against two C++ programs and plain Python, as whole processes."""

import argparse
import filecmp
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from benchmarks.measure import (
    WORK,
    compile_cpp,
    duration,
    paired,
    print_table,
    run_process,
    verdict,
)
from permsmith import Derangements, Hossas, SingleCycles

BASELINES = Path(__file__).parent / "baselines"
COLOURS = {"tuned C++": "#d95f02", "permsmith": "#1f4e79", "plain Python": "#b0b7bf"}
Values = NDArray[np.integer]


class Case(NamedTuple):
    problem: str
    n: int
    runs: int
    target_ratio: float
    target_mib: int
    target_tuned: float | None  # The tuned C++ takes only the contest's sizes.

    @property
    def label(self) -> str:
        return f"{self.problem} {self.n:,}"


CASES = [
    Case("gifts", 200_000, 61, 1.3, 40, 1.8),
    Case("classroom", 500_000, 41, 0.9, 40, 1.25),
    Case("hossa", 10**6, 31, 0.6, 48, 1.4),
    Case("hossa", 10**7, 9, 0.4, 256, None),
]
RANDOM: dict[str, Callable[[int, np.random.Generator], Values]] = {
    "gifts": lambda n, rng: (Derangements(n).sample(rng=rng) + 1) * rng.integers(0, 2, n),
    "classroom": lambda n, rng: rng.integers(1, n + 1, n),
    "hossa": lambda n, rng: Hossas(n).sample(rng=rng) + 1,
}
NASTY: dict[str, dict[str, Callable[[int], Values]]] = {
    "gifts": {
        "0 0 4 5 … n 1": lambda n: np.r_[0, 0, 4 : n + 1, 1],
        "0 0 … 0": lambda n: np.zeros(n, int),
    },
    "classroom": {
        "1 2 … n": lambda n: np.r_[1 : n + 1],
        "n n … n": lambda n: np.full(n, n),
        "n 1 2 … n-1": lambda n: np.r_[n, 1:n],
        "2 3 … n-1 1 n": lambda n: np.r_[2:n, 1, n],
        "a random ring": lambda n: SingleCycles(n).sample(rng=1) + 1,
    },
    "hossa": {
        "1 2 … n": lambda n: np.r_[1 : n + 1],
        "n … 3 1 2": lambda n: np.r_[n:2:-1, 1, 2],
        "n-1 … 1 n": lambda n: np.r_[n - 1 : 0 : -1, n],
    },
}


def write_input(name: str, values: Values) -> Path:
    path = WORK / f"{name}.in"
    path.write_text(f"{len(values)}\n{' '.join(map(str, values.tolist()))}\n")
    return path


def timing(command: list[str | Path], source: Path) -> Callable[[], float]:
    return lambda: run_process(command, source, WORK / "timed.out").cpu_seconds


def require_agreement(commands: list[list[str | Path]], source: Path) -> None:
    run_process(commands[0], source, WORK / "first.out")
    for command in commands[1:]:
        run_process(command, source, WORK / "other.out")
        if not filecmp.cmp(WORK / "first.out", WORK / "other.out", shallow=False):
            raise SystemExit(f"{command} and {commands[0]} disagree on {source}")


def against_tuned(case: Case, folder: Path, source: Path) -> tuple[list[str], float]:
    """Return a row of the table, and the tuned program's time as a share of ours."""
    ours = [folder / "permsmith", "solve", case.problem]
    tuned = [compile_cpp(BASELINES / "tuned.cpp"), case.problem]
    bare = [folder / "python", "-c", "import os; os._exit(0)"]
    # Its answer to gifts need not be the smallest, so the judge decides.
    answer = WORK / "tuned.out"
    run_process(tuned, source, answer)
    run_process([folder / "permsmith", "judge", "check-answer", case.problem, source, answer])
    runs = [
        [timing(command, source)() for command in (ours, bare, tuned)] for _ in range(case.runs)
    ]
    whole = statistics.median(a / c for a, _, c in runs)
    net = statistics.median((a - b) / c for a, b, c in runs)
    times = [duration(statistics.median(column)) for column in zip(*runs, strict=True)]
    results = [f"{whole:.2f}×", f"{net:.2f}× (≤ {case.target_tuned})"]
    return [case.label, *times, *results, verdict(net <= case.target_tuned)], 1 / whole


def draw_chart(ratios: dict[str, dict[str, float]], path: Path) -> None:
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.add_subplot(
        xlabel="CPU time of the whole process, against C++ with iostream (lower is better)"
    )
    for series, (name, colour) in enumerate(COLOURS.items()):
        shown = {place: row[name] for place, row in enumerate(ratios.values()) if name in row}
        places = np.array(list(shown)) + 0.28 * (series - 1)
        bars = axes.barh(places, list(shown.values()), 0.26, color=colour, label=name)
        axes.bar_label(bars, fmt="%.2f×", padding=3, bbox={"color": "white", "pad": 0}, zorder=4)
    axes.axvline(1, color="#d95f02", linestyle="--", label="C++ with iostream")
    axes.set_yticks(range(len(ratios)), list(ratios))
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder with an installed permsmith and python")
    parser.add_argument("--chart", type=Path, default=WORK / "solve.png")
    arguments = parser.parse_args()
    rows, tuned_rows, nasty_rows, ratios = [], [], [], {}
    for case in CASES:
        cpp: list[str | Path] = [compile_cpp(BASELINES / f"{case.problem}.cpp")]
        ours = [arguments.bin / "permsmith", "solve", case.problem]
        plain = [arguments.bin / "python", BASELINES / "plain.py", case.problem]
        source = write_input("random", RANDOM[case.problem](case.n, np.random.default_rng(1)))
        require_agreement([ours, cpp, plain], source)
        our_time, cpp_time, ratio = paired(timing(ours, source), timing(cpp, source), case.runs)
        plain_ratio = paired(timing(plain, source), timing(cpp, source), 3)[2]
        peak = statistics.median(run_process(ours, source).peak_mib for _ in range(3))
        ratios[case.label] = {"permsmith": ratio, "plain Python": plain_ratio}
        if case.target_tuned:
            row, share = against_tuned(case, arguments.bin, source)
            tuned_rows.append(row)
            ratios[case.label]["tuned C++"] = ratio * share
        rows.append(
            [
                case.label,
                duration(our_time),
                duration(cpp_time),
                f"{ratio:.2f}× (≤ {case.target_ratio})",
                f"{peak:.0f} MiB (≤ {case.target_mib})",
                f"{plain_ratio:.1f}×",
                verdict(ratio <= case.target_ratio and peak <= case.target_mib),
            ]
        )
        slowdowns = {}
        for shape, make in NASTY[case.problem].items():
            nasty = write_input("nasty", make(case.n))
            require_agreement([ours, cpp], nasty)
            slowdowns[shape] = paired(timing(ours, nasty), timing(ours, source), 7)[2]
        worst, shape = max((slowdown, shape) for shape, slowdown in slowdowns.items())
        nasty_rows.append([case.label, f"`{shape}`", f"{worst:.2f}× (≤ 2)", verdict(worst <= 2)])
    header = ["input", "permsmith", "iostream C++", "against it", "peak memory", "plain Python"]
    print_table([*header, "target"], rows)
    header = ["input", "permsmith", "bare Python", "tuned C++", "against it", "less bare Python"]
    print_table([*header, "target"], tuned_rows)
    print_table(["input", "slowest shape", "against random", "target"], nasty_rows)
    draw_chart(ratios, arguments.chart)


if __name__ == "__main__":
    main()
