import os
import shutil
import subprocess
import sys
from array import array
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

import permsmith
from permsmith._core.buffers import zeroed
from permsmith._kernels import checking, integers, refuse_stale_build


def test_a_stale_or_missing_build_is_refused(tmp_path):
    def touch(name, time):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time, time))

    touch("loops.py", 10)
    (tmp_path / "fast").mkdir()
    touch("fast/pointers.pxd", 10)
    for time, edited in enumerate(["loops.py", "loops.pxd", "_views.pxd", "fast/pointers.pxd"], 1):
        touch(edited, 10 * time)
        with pytest.raises(ImportError, match="make build"):
            refuse_stale_build(tmp_path)
        touch("loops.cpython-311.so", 10 * time + 1)
        refuse_stale_build(tmp_path)


def test_only_a_checkout_is_held_to_its_times(tmp_path):
    copy = tmp_path / "vendor" / "permsmith"
    shutil.copytree(permsmith.__path__[0], copy, ignore=shutil.ignore_patterns("*.pxd", "*.pyc"))
    (tmp_path / "setup.py").touch()
    for built in copy.glob(f"_kernels/*{EXTENSION_SUFFIXES[0]}"):
        os.utime(built, (1, 1))
    command = [sys.executable, "-c", "import permsmith._kernels"]
    assert subprocess.run(command, cwd=copy.parent).returncode == 0
    (copy / "_kernels" / "_views.pxd").touch()
    assert b"stale" in subprocess.run(command, cwd=copy.parent, capture_output=True).stderr


@pytest.mark.skipif(os.environ.get("PERMSMITH_BUILD") != "checked", reason="needs bounds checks")
def test_the_checked_build_checks_bounds():
    with pytest.raises(IndexError):
        checking.first_overruled(array("q", [1, 1]), array("q", [1]))
    with pytest.raises(IndexError):
        integers.parse(b"x".ljust(9), 1, b"", 64, array("q", [0]))


def test_a_pointer_is_refused_to_the_wrong_kind_of_buffer():
    ints = memoryview(array("i", [0, 0, 0, 0]))
    for buffer in memoryview(array("q", [0])), ints[::2], ints.toreadonly():
        with pytest.raises((ValueError, BufferError)):
            integers.narrow(ints[:1], 0, buffer)


def test_large_blocks_are_zero_and_apart():
    blocks = []
    for mark, size in enumerate([300_000, 70_001, 1_500_000, 70_000, 3_000_000, 400_000] * 2, 1):
        blocks.append(zeroed(size, sparse=mark % 5 == 0))
        assert bytes(blocks[-1]) == bytes(size)
        blocks[-1][:] = bytes([mark]) * size
    for mark, block in enumerate(blocks, 1):
        assert bytes(block) == bytes([mark]) * len(block)
