"""People files and pairs files as text. Workbooks are parsed by a library, in its own process."""

import contextlib
from io import BytesIO

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    from fuzz.harness import SAMPLES, fuzz
    from permsmith import Error
    from permsmith.roster import draw, read_people
    from permsmith.tables.text import to_csv
    from permsmith.tables.workbooks import is_workbook

FAMILY = b"Name,Spouse,Team\nGreta Falk,Hugo,a\nHugo Falk,,b\nIris,,b\nJonas,,\nKira,,c\nLars,,c\n"
DRAW = draw(read_people(BytesIO(FAMILY)), rng=1)


def target(data: bytes) -> None:
    if is_workbook(data):
        return
    with contextlib.suppress(Error):
        read_people(BytesIO(FAMILY), review="Team", avoid=[BytesIO(data)], apart=[BytesIO(data)])
    with contextlib.suppress(Error):
        DRAW.read_export(BytesIO(data))
    with contextlib.suppress(Error):
        read_people(BytesIO(data), columns={"2": "apart"}, review="3")
    people = read_people(BytesIO(data), accept="all")
    pairs = [(name, name) for name in people]
    own = to_csv([("giver", "receiver"), *pairs]).encode()
    try:
        read_back, _, _ = people.read_pairs(BytesIO(own), accept="all")
    except Error as error:
        raise AssertionError("permsmith refuses its own CSV") from error
    assert read_back == pairs


if __name__ == "__main__":
    tables = [*SAMPLES.parent.glob("*/*.csv"), *SAMPLES.parent.glob("*/*.txt")]
    fuzz("people", target, [b"giver,receiver\nA,B\nB,A\n", *(path.read_bytes() for path in tables)])
