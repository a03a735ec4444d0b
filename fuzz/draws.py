"""Saved draws. One that opens must save, open again unchanged, and give slips."""

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    from fuzz.harness import SAMPLES, fuzz
    from permsmith import Error
    from permsmith.roster import store
    from permsmith.roster.delivery.pages import slip_files
    from permsmith.roster.delivery.slips import Slips


def target(data: bytes) -> None:
    record = store.decode(data, "draw.json")
    try:
        assert store.decode(store.encode(record), "again.json") == record
    except Error as error:
        raise AssertionError("a draw that opened cannot be saved and opened again") from error
    slip_files(Slips(record))


if __name__ == "__main__":
    fuzz(
        "draws",
        target,
        [
            path.read_bytes()
            for path in [*SAMPLES.glob("draw-*.json"), *SAMPLES.parent.glob("released/*.json")]
        ],
    )
