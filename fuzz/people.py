"""People files and pairs files as text. Workbooks are parsed by a library, in its own process."""

import contextlib
from io import BytesIO

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    from fuzz.harness import SAMPLES, fuzz
    from permsmith import Error
    from permsmith.roster import read_people
    from permsmith.roster.read.workbooks import is_workbook
    from permsmith.roster.safe_csv import to_csv


def target(data: bytes) -> None:
    if is_workbook(data):
        return
    with contextlib.suppress(Error):
        read_people(BytesIO(b"Ada\nBen\nCy\n"), avoid=[BytesIO(data)], apart=[BytesIO(data)])
    people = read_people(BytesIO(data))
    pairs = [(name, name) for name in people]
    try:
        read_back, _, _ = people.read_pairs(
            BytesIO(to_csv([("giver", "receiver"), *pairs]).encode())
        )
    except Error as error:
        raise AssertionError("permsmith refuses its own CSV") from error
    assert read_back == pairs


if __name__ == "__main__":
    tables = [*SAMPLES.glob("*.csv"), *SAMPLES.glob("*.txt")]
    fuzz("people", target, [b"giver,receiver\nA,B\nB,A\n", *(path.read_bytes() for path in tables)])
