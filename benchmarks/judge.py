"""python -m benchmarks.judge: check-answer against solve, and the speed of stress."""

import functools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import measure
from permsmith import problems
from permsmith.problems.formats.inputs import FormatInputs

PERMSMITH = Path(sys.executable).with_name("permsmith")
ROOT = Path(__file__).parent.parent
BASELINES, EXAMPLES = ROOT / "benchmarks" / "baselines", ROOT / "examples"
RUNS = 21
SECONDS, ROUNDS = 3, 3  # Of each side, in the race against bash.
MILLION_VALUES = [
    ("n=1..1e6; permutations(n)", {}),
    ("n=2..1e6; derangements(n, blank=0)", {}),
    ("n=1..1e6; array(n, -1e9..1e9, distinct)", {}),
    ("n=1..5e5; tree(n)", {}),
    ("n=1..2e5 q=1..4e5; array(n, 0..1e9); q * { l=0..n-1 r=l+1..n }", {}),
    ("t=1..1000; t * { n=1..1000; permutations(n) }", {}),
    ("t=1..1e4; t * { n=1..1e6; involutions(n) }", {"n": 10**6}),
    ("n=1..1e5; n * { string(10, a-z) }", {}),
    ("n=1..1e5; n * distinct { (k=1..10) string(k, a-z) }", {}),
    ("n=2..2e5 m=n-1..333333; graph(n, m, connected, weights=1..1e9)", {}),
    ("n=2..2e5 m=1..5e5; graph(n, m, directed, acyclic)", {}),
    ('n=1..1e5 q=1..333333; q * { "add" x=1..n | "sum" l=1..n r=l..n }', {}),
    ("n=2..1e6; n-1 * { p=1..# }", {}),
    ("n=1..5e5; n * distinct { x=-1e9..1e9 y=-1e9..1e9 }", {}),
    ("n=1..1e6; n * distinct { x=1..n }", {}),
    ("n=1..5e5; n * sorted { l=1..1e9 r=l..1e9 }", {}),
    ("t=1..1e4; t * { n=1..1e6 m=1..1e6; n * { array(m, 0..9) } }", {"n*m": 10**6}),
]
BASH_LOOP = """
for ((seed = 1; seed <= $3; seed++)); do
    "$1" $seed $((10 + seed % 11)) > in
    "$2" < in > out
    "$2" < in > ans
    cmp -s out ans || exit 1
done"""


def check_against_solve(name: str) -> list[object]:
    n = problems.load(name).inputs().sizes[-1]
    source, answer = (measure.WORK / f"judge-{name}.{suffix}" for suffix in ("in", "out"))
    measure.run_process([PERMSMITH, "judge", "generate", name, str(n)], stdout=source)

    def solve() -> float:
        return measure.run_process([PERMSMITH, "solve", name, source], stdout=answer).cpu_seconds

    def check(*files: Path) -> float:
        return measure.run_process([PERMSMITH, "judge", "check-answer", name, *files]).cpu_seconds

    solve()
    checking, solving, ratio = measure.paired(lambda: check(source, answer), solve, RUNS)
    *_, with_answer = measure.paired(lambda: check(source, answer, answer), solve, RUNS)
    times = map(measure.duration, (solving, checking))
    return [name, f"{n:,}", *times, f"{ratio:.2f}", f"{with_answer:.2f}"]


def million_values(text: str, sums: dict[str, int]) -> list[str]:
    """The time to make the largest input's text, in the shape that takes longest."""
    inputs = FormatInputs(text, sums)
    makers = [functools.partial(inputs.largest, shape, 0) for shape in inputs.shapes]
    return measure.in_g(text, max(makers, key=measure.cpu_seconds), 3)


def timed_stress(*words: str | Path) -> tuple[dict, float]:
    """Return the findings, and the wall time of the whole command."""
    command = [PERMSMITH, "judge", "stress", "--json", *words]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # Users have compiled modules.
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, env=environment)
    return json.loads(done.stdout), time.perf_counter() - start


def counterexample(label: str, reference: Path, *built: str | Path) -> list[object]:
    options = ["--inputs", "permutations", "--reference", reference]
    found, elapsed = timed_stress("custom", *options, "--", *built)
    n = int(found["input"].split()[0])
    met = measure.verdict(found["verdict"] == "wrong-answer" and n <= 5 and elapsed <= 3)
    return [label, n, found["runs"], measure.duration(elapsed), "3 s", met]


def against_bash(generator: Path, program: Path, *options: str | Path) -> list[object]:
    """Wall time an input at n = 10 to 20. Ours includes the start-up."""
    words = [*options, "--min-n", "10", "--max-n", "20", "--budget", str(SECONDS)]
    runs = 0

    def ours() -> float:
        nonlocal runs
        found, elapsed = timed_stress("custom", *words, "--reference", program, "--", program)
        runs = found["runs"]
        return elapsed / runs

    def bash() -> float:
        start = time.perf_counter()
        loop = ["bash", "-c", BASH_LOOP, "loop", generator, program, str(runs)]
        subprocess.run(loop, cwd=measure.WORK, check=True)
        return (time.perf_counter() - start) / runs

    *times, ratio = measure.paired(ours, bash, ROUNDS)
    label = " ".join(getattr(option, "name", option) for option in options)
    return [label, *map(measure.duration, times), f"{ratio:.2f}", "1", measure.verdict(ratio <= 1)]


def custom_problem() -> None:
    generator, right, greedy = map(
        measure.compile_cpp,
        [BASELINES / "shuffled.cpp", BASELINES / "lis.cpp", EXAMPLES / "greedy_lis.cpp"],
    )
    measure.print_table(
        ["built C++ solution", "fails at n", "runs", "wall time", "target", ""],
        [
            counterexample("greedy, against slow_lis.py", EXAMPLES / "slow_lis.py", greedy),
            counterexample("wrong on 5 4 3 2 1 alone, against C++", right, right, "wrong"),
        ],
    )
    sources = [["--inputs", "permutations"], ["--generator", generator]]
    measure.print_table(
        ["small inputs", "stress, an input", "bash loop", "ratio", "target", ""],
        [
            against_bash(generator, right, *source, *jobs)
            for jobs in ([], ["--jobs", "1"])
            for source in sources
        ],
    )


def stress(name: str, source: Path) -> list[object]:
    found, seconds = timed_stress(name, "--", measure.compile_cpp(source))
    elapsed = measure.duration(seconds)
    where = source.relative_to(ROOT).as_posix()
    return [where, found["verdict"], f"{found['runs']:,}", found["exhaustive_n"], elapsed]


def main() -> None:
    measure.WORK.mkdir(parents=True, exist_ok=True)
    measure.print_table(
        ["problem", "n", "solve (CPU)", "check-answer (CPU)", "ratio", "ratio with ANSWER"],
        [check_against_solve(name) for name in problems.NAMES],
    )
    programs = [(name, BASELINES / f"{name}.cpp") for name in problems.NAMES]
    programs.append(("gifts", EXAMPLES / "greedy_gifts.cpp"))
    measure.print_table(
        ["stress", "verdict", "runs", "exhaustive to n", "wall time"],
        [stress(name, source) for name, source in programs],
    )
    custom_problem()
    measure.print_table(measure.G_HEADER, [million_values(*row) for row in MILLION_VALUES])


if __name__ == "__main__":
    main()
