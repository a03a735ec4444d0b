"""Text tables, and `permsmith shuffle` on them. A library reads workbooks, in its own process."""

import contextlib
import io
import sys

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    from fuzz.harness import SAMPLES, fuzz
    from permsmith.cli.shuffle import main
    from permsmith.tables.reading import read_tables
    from permsmith.tables.workbooks import is_workbook

FLAGS = [
    "--no-header",
    "--keep -1 --max-run 2 1",
    "--max-run 1 name=a --cyclic",
    "--together 2 --no-header --check",
    "--not-next name a b --min-gap 1 2",
    "--before 1 a b --count",
    "--keep 1..2 --keep kind=1 --max-run 2 1+2 --xlsx",
    "--counterbalance 2",
    "--balanced 2 2 --encoding latin-1",
]
MAX_ROWS = 9  # More would only make the rules' engine work longer.


def target(data: bytes) -> None:
    choice, content = sum(data[:1]), data[1:]
    if is_workbook(content):
        return
    (table,) = read_tables(content, "f", None, bool, 10_000)
    written = table.as_text().content([row.number for row in table.rows])
    for row in table.rows:
        record = table.text.records[row.number - 1]
        assert record in written.decode(table.text.encoding), "a row was changed"
    if len(table.text.records) > MAX_ROWS:
        return
    sys.stdin = io.TextIOWrapper(io.BytesIO(content))
    out = io.TextIOWrapper(io.BytesIO())
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        main(["shuffle", "--seed=1", "--accept=all", *FLAGS[choice % len(FLAGS)].split()])


if __name__ == "__main__":
    small = [b'name,kind\na,1\nb,1\n"c\nd",2\na,2\n', b"sep=;\r\na;b\r\nb;a\r\n"]
    seeds = [bytes([choice]) + seed for seed in small for choice in range(len(FLAGS))]
    fuzz("tables", target, seeds + [b"\0" + path.read_bytes() for path in SAMPLES.glob("*.csv")])
