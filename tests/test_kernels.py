import importlib
import os
from array import array
from pathlib import Path

import pytest

from permsmith._core.buffers import zeroed
from permsmith._kernels import integers


def test_no_kernel_was_edited_since_it_was_built():
    folder = Path(integers.__file__).parent
    if not (folder / "_views.pxd").exists():
        pytest.skip("an installer writes files in any order")
    shared = [*folder.glob("_*.pxd"), *folder.glob("fast/*.pxd")]
    for source in folder.glob("[a-z]*.py"):
        built = Path(importlib.import_module(f"permsmith._kernels.{source.stem}").__file__)
        edited = max(p.stat().st_mtime for p in (source, source.with_suffix(".pxd"), *shared))
        assert built != source and built.stat().st_mtime >= edited, "run `make build`"


@pytest.mark.skipif(os.environ.get("PERMSMITH_BUILD") != "checked", reason="needs bounds checks")
def test_the_checked_build_checks_bounds():
    with pytest.raises(IndexError):
        integers.first_overruled(array("q", [1, 1]), array("q", [1]))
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
