"""Whole `permsmith roster` runs, against the time that it takes just to import CP-SAT."""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Usage, duration, print_table, run_process, verdict

RUNS, MOST_RATIO, MOST_MIB = 3, 10, 500
POOL_SIZE, POOLED_RINGS = 400, ["--within", "Office", "--ring"]

# Label, people, group size, rules, and whether one person then leaves.
CASES = [
    ("three groups of 20", 60, 20, [], False),
    ("two groups of 30 in one ring", 60, 30, ["--ring"], False),
    ("three groups of 100 in one ring", 300, 100, ["--ring"], False),
    ("2,000 in teams of 5, 3 each, no mutual", 2000, 5, ["--each", "3", "--no-mutual"], False),
    ("20,000 in households of 4, drawn and amended", 20_000, 4, [], True),
    ("5,000 review 3 each of 1,000 teams", 5000, 5, ["--review", "Group", "--each", "3"], False),
    ("20,000 in households of 4, a ring in each of 50 pools", 20_000, 4, POOLED_RINGS, False),
]


def people_file(people: int, group_size: int, pooled: bool) -> str:
    rows = [["Name", "Email", "Group", "Office"]]
    for i in range(people):
        group, office = f"Group {i // group_size}", f"Office {i // POOL_SIZE}"
        rows.append([f"Person {i}", f"p{i}@example.org", group, office])
    return "".join(",".join(row if pooled else row[:-1]) + "\n" for row in rows)


def run_case(folder: Path, rules: list[str], amend: bool, seed: int) -> Usage:
    roster = [sys.executable, "-m", "permsmith", "roster"]
    saving = ["--seed", str(seed), "--force", "-o", folder / "draw.json"]
    steps = [run_process([*roster, "draw", folder / "people.csv", *rules, *saving])]
    if amend:
        steps.append(run_process([*roster, "amend", saving[-1], "--leave", "Person 7", *saving]))
    return Usage(sum(step.cpu_seconds for step in steps), max(step.peak_mib for step in steps))


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for label, people, size, rules, amend in CASES:
            (folder / "people.csv").write_text(people_file(people, size, rules is POOLED_RINGS))
            ours, ratios = [], []
            for seed in range(RUNS):
                solver = run_process([sys.executable, "-c", "import ortools.sat.python.cp_model"])
                ours.append(run_case(folder, rules, amend, seed))
                ratios.append(ours[-1].cpu_seconds / solver.cpu_seconds)
            seconds = statistics.median(usage.cpu_seconds for usage in ours)
            ratio, peak = statistics.median(ratios), max(usage.peak_mib for usage in ours)
            met = verdict(ratio <= MOST_RATIO and peak <= MOST_MIB)
            target = f"{MOST_RATIO}×, {MOST_MIB} MiB"
            rows.append([label, duration(seconds), f"{ratio:.2f}×", f"{peak:.0f}", target, met])
    print_table(["roster", "CPU time", "to importing CP-SAT", "peak MiB", "target", ""], rows)


if __name__ == "__main__":
    main()
