"""Text tables, and `permsmith shuffle` on them. A library reads workbooks, in its own process."""

import contextlib
import io
import sys

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    from fuzz.harness import SAMPLES, fuzz
    from permsmith.cli.shuffle import build_parser
    from permsmith.cli.shuffle.jobs import run
    from permsmith.tables.reading import read_tables
    from permsmith.tables.text import TextWriter
    from permsmith.tables.workbooks import is_workbook

FLAGS = [
    "--no-header",
    "--keep -1 --max-run 2 1",
    "--max-run 1 name=a --cyclic",
    "--together 2 --no-header --check",
    "--not-next name a b --min-gap 1 2",
    "--before 1 a b --count",
    "--balanced 2 2 --encoding latin-1",
]
OPTIONS = [build_parser().parse(["--seed", "1", *flags.split()]) for flags in FLAGS]
MOST_ROWS = 9  # More would only make the rules' engine work longer.


def target(data: bytes) -> None:
    choice, content = sum(data[:1]), data[1:]
    if is_workbook(content):
        return
    (table,) = read_tables(content, "f", None, bool, 10_000)
    written = TextWriter(table).content([row.number for row in table.rows])
    for row in table.rows:
        record = table.text.records[row.number - 1]
        assert record in written.decode(table.text.encoding), "a row was changed"
    if len(table.text.records) > MOST_ROWS:
        return
    sys.stdin = io.TextIOWrapper(io.BytesIO(content))
    out = io.TextIOWrapper(io.BytesIO())
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        run(OPTIONS[choice % len(OPTIONS)])


if __name__ == "__main__":
    small = [b'name,kind\na,1\nb,1\n"c\nd",2\na,2\n', b"sep=;\r\na;b\r\nb;a\r\n"]
    seeds = [bytes([choice]) + seed for seed in small for choice in range(len(FLAGS))]
    fuzz("tables", target, seeds + [b"\0" + path.read_bytes() for path in SAMPLES.glob("*.csv")])
