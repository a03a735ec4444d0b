"""python -m benchmarks.catch_rate [NAME ...] [-- OPTIONS]: how many subtle mistakes stress finds.

The mistakes are in baselines/subtle.cpp, and a model wrote them. OPTIONS go to `judge stress`.
"""

import sys

from benchmarks import measure
from benchmarks.judge import BASELINES, timed_stress

POINT = "x=-1e9..1e9 y=-1e9..1e9"
POINTS = f"n=2..1e5; n * {{ {POINT} }}"
ROADS = "n=2..2e5 m=1..2e5; graph(n, m, weights=1..1e9)"
GRAPH = "n=1..200 m=0..2e4; graph(n, m)"
RANGES = "n=1..2e5 q=1..2e5; array(n, 1..1e9); q * { l=1..n r=l..n }"
UPDATES = (
    'n=1..2e5 q=1..2e5; array(n, 0..1e6); q * { "1" l=1..n r=l..n v=0..1e6 '
    '| "2" l=1..n r=l..n v=0..1e6 | "3" l=1..n r=l..n }'
)
FORMATS = {
    "hull_ties": POINTS,
    "hull_doubles": POINTS,
    "closest_strip": POINTS,
    "closest_repeats": POINTS,
    "directions": POINTS,
    "segments": "t=1..1e5; t * { array(8, -1e9..1e9) }",
    "collinear": f"n=1..1000; n * distinct {{ {POINT} }}",
    "diameter": f"n=2..5000; n * {{ {POINT} }}",
    "small_infinity": ROADS,
    "stale_entries": ROADS,
    "count_paths": ROADS,
    "floyd_twice": "n=1..100 m=0..9900; graph(n, m, directed, weights=1..1e9)",
    "few_rounds": "n=1..2500 m=0..5000; graph(n, m, directed, weights=1..1e9)",
    "girth": "n=1..2500 m=0..5000; graph(n, m)",
    "capped_counts": GRAPH,
    "few_neighbours": GRAPH,
    "lowest_degree": GRAPH,
    "short_holes": GRAPH,
    "sparse_table": RANGES,
    "block_ties": RANGES,
    "merge_tree": "n=1..1e5 q=1..1e5; array(n, 1..1e9); q * { l=1..n r=l..n x=1..1e9 }",
    "zero_tag": UPDATES,
    "stale_tag": UPDATES,
}


def main(words: list[str]) -> None:
    end = words.index("--") if "--" in words else len(words)
    program = measure.compile_cpp(BASELINES / "subtle.cpp", "-std=c++17")
    names, caught = words[:end] or list(FORMATS), 0
    for name in names:
        options = ["--format", FORMATS[name], "--reference", f"{program} {name}", *words[end + 1 :]]
        found, seconds = timed_stress("custom", *options, "--", program, name, "wrong")
        caught += found["verdict"] not in ("passed", "undecided", "error")
        values = len(found.get("input", "").split())
        print(
            f"{name:16} {found['verdict']:13} {found.get('runs', 0):6,} runs, {seconds:3.0f} s; "
            f"the input has {values:,} values",
            flush=True,
        )
    print(f"caught {caught} of {len(names)}")


if __name__ == "__main__":
    main(sys.argv[1:])
