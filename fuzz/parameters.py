"""Files of labels, values and matrices, through their readers and the families' kernels."""

import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    import permsmith
    from fuzz.harness import fuzz
    from permsmith.cli.families.parameters import PARAMETERS
    from permsmith.families.family import Family

READERS = [
    ("labels", permsmith.LabelDerangements),
    ("labels", permsmith.BlockPermutations),
    ("values", permsmith.MultisetDerangements),
    ("values", permsmith.MultisetPermutations),
    ("allowed", permsmith.Restricted),
]
SEEDS = [
    b"\0a,a,b,b,c,c,c,a,b,d,a,b",
    b'\1a\r\n"b, c"\r\na\r\n',
    b"\2[0, 0, 7, 7, 2147483647]",
    b"\0031 1 2\n2 3",
    b"\x041 1 0\n0 1 1\n1 0 1\n",
    b"\4" + "1100\n1110\n0111\n1011".encode("utf-16"),
    b"\4# a comment\nTRUE;1.0e0\n1;0",
    b"\x09\x93NUMPY\1\0:\0{'descr': '|b1', 'fortran_order': False, 'shape': (2, 2)}\n\1\1\1\0",
]
FOLDER = tempfile.TemporaryDirectory()


def target(data: bytes) -> None:
    is_array, reader = divmod(sum(data[:1]) % (2 * len(READERS)), len(READERS))
    path = Path(FOLDER.name, "input.npy" if is_array else "input")
    path.write_bytes(data[1:])
    name, make = READERS[reader]
    family = make(PARAMETERS[name].read(f"@{path}"))
    if family.n <= 16:
        check(family)


def check(family: Family) -> None:
    member = family.sample(rng=1)
    rank = family.rank(member)
    assert (family.unrank(rank) == member).all()
    for neighbour, step in (family.next(member), 1), (family.previous(member), -1):
        assert neighbour is None or family.rank(neighbour) == rank + step
    given = [value if position % 3 else None for position, value in enumerate(member)]
    assert family.rank(family.complete(given)) <= rank
    assert family.repair(member[::-1]) in family


if __name__ == "__main__":
    fuzz("parameters", target, SEEDS)
