"""Checks a copy installed without extras. `make test-sdist` runs it on that copy's Python."""

import importlib
import subprocess
import sys
import tarfile
from pathlib import Path

import permsmith


def run(*words, stdin=""):
    program = Path(sys.executable).with_name("permsmith")
    return subprocess.run([program, *words], input=stdin, capture_output=True, text=True)


class Listed(list):
    itemsize = 4


def check_kernels_are_typed(package):
    from permsmith._kernels import hossas, integers, lexicographic, ranking, sampling

    for source in (package / "_kernels").glob("[a-z]*.py"):
        module = importlib.import_module(f"permsmith._kernels.{source.stem}")
        assert not module.__file__.endswith(".py"), f"{source.stem} is not compiled"
    for kernel, arguments in [
        (integers.first_overruled, ([0], [0])),
        (hossas.step, (Listed([0]), False)),
        (integers.widen, ([0], 0, [0])),
        (lexicographic.Placement, ([0], 0, [0], [0], [0])),
        (ranking.smaller_later, ([0],)),
        (sampling.below, ([1, 2, 3, 4], 5)),
    ]:
        try:
            kernel(*arguments)
        except TypeError:
            continue
        raise AssertionError(f"{kernel.__name__} took a list, so it was compiled untyped")


def check_sdist_is_whole():
    root = Path(__file__).parent.parent
    (sdist,) = root.glob("build/sdist/*.tar.gz")
    with tarfile.open(sdist) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    folders = ".ci", "benchmarks", "docs", "examples", "fuzz", "tests", "tools"
    paths = [root / "Makefile", root / "constraints.txt"]
    paths += (path for name in folders for path in (root / name).rglob("*"))
    wanted = {path.relative_to(root).as_posix() for path in paths if path.is_file()}
    assert not (missing := {name for name in wanted - packed if "__pycache__" not in name}), missing


def main():
    package = Path(permsmith.__file__).parent
    assert package.is_relative_to(sys.prefix), package
    assert (package / "py.typed").exists()
    source = Path(__file__).parent.parent / "src" / "permsmith"
    for path in (*source.glob("app/templates/**/*"), *source.glob("app/static/**/*")):
        assert (package / path.relative_to(source)).exists(), path
    assert not list(package.rglob("*.pxd")), "they would make a vendored copy look like a checkout"
    check_sdist_is_whole()
    check_kernels_are_typed(package)
    assert run("solve", "gifts", stdin="5 5 0 0 2 4").stdout == "5 3 1 2 4\n"
    assert run("derangements", "count", "6").stdout == "265\n"
    assert run("judge", "check-input", "gifts", stdin="2\n0 0\n").returncode == 0
    assert run("roster", "draw", "-", stdin="Ada\nBen\n").stdout.startswith("giver,receiver")
    missing = run("hossas", "plot", "1", "-o", "picture.png")
    assert missing.returncode == 2
    assert "pip install 'permsmith[plot]'" in missing.stderr
    print("the installed copy works")


if __name__ == "__main__":
    main()
