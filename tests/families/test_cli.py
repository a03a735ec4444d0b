import subprocess
import sys
import xml.etree.ElementTree as ET

import gmpy2
import numpy as np
import pytest
from matplotlib.image import imread

from permsmith import Derangements


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("derangements count 6", "265"),
        ("derangements count 6 --given 4 1 _ ? 0 _", "11"),
        ("derangements count 3 --given 1,_,_", "0"),
        ("single-cycles unrank 6 100", "6 1 5 2 4 3"),
        ("single-cycles --zero-based unrank 6 100", "5 0 4 1 3 2"),
        ("hossas rank --zero-based 5 3 1 0 2 4", "100"),
        ("single-cycles complete 4 1 _ _ _ _", "4 1 2 5 6 3"),
        ("permutations complete _ 0 _ --zero-based", "1 0 2"),
        ("hossas repair 2 1 3 5 6 4", "2 1 3 5 4 6"),
        ("hossas next 3 2 1 4", "1 2 4 3"),
        ("hossas previous 1 2 4 3", "3 2 1 4"),
        ("derangements first 5", "2 1 4 5 3"),
        ("derangements last 5", "5 4 2 3 1"),
        ("derangements list 3", "2 3 1\n3 1 2"),
        ("permutations list 3 --start 1 --stop 3", "1 3 2\n2 1 3"),
        ("permutations list 0", ""),
        ("derangements sample 3 --given 2 _ _", "2 3 1"),
        ("label-derangements count --labels a,a,b,b,c,c", "80"),
        ("label-derangements --labels a,a,b,b,c,c unrank 9 --zero-based", "2 4 5 0 3 1"),
        ("block-permutations complete _ _ 1 _ _ _ --labels 'a a a b b b'", "2 3 1 4 5 6"),
        ("multiset-permutations list --values 1,1,2", "1 1 2\n1 2 1\n2 1 1"),
        ("multiset-permutations count --values 0,0,1,1,2,2 --given _ _ 0 _ _ _", "30"),
        ("multiset-derangements first --values 0,2147483647", "2147483647 0"),
        ("multiset-derangements rank --values [9,9,70,500] 500 70 9 9", "1"),
        ("restricted last --allowed matrix.txt", "3 4 1 2"),
        ("avoiders unrank 6 9 --pattern 132 --zero-based", "2 1 3 4 0 5"),
        ("pairings list 4", "2 1 4 3\n3 4 1 2\n4 3 2 1"),
    ],
)
def test_operations(run, command, expected):
    assert run(command) == (0, expected + "\n", "")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("derangements check 2 1", 0, "yes, a derangement"),
        ("derangements check 3 2 1", 1, "position 2 holds 2, so it is a fixed point"),
        ("single-cycles check 2 1 3", 1, "the cycle 1 -> 2 -> 1"),
        ("hossas check 3 2 4 1", 1, "positions 1, 3 and 4 hold 3, 4 and 1"),
        (
            "hossas check 1 0",
            1,
            "holds 0, which is outside 1..2; for values from 0, add --zero-based",
        ),
        ("hossas check --zero-based 1 2", 1, "leave out --zero-based"),
        ("hossas next 2 1", 1, "this is the last"),
        ("hossas complete 2 3 _", 1, "hold 2 and 3, so the unused 1"),
        ("derangements complete 2 1 _", 1, "position 3 is the only open one"),
        ("derangements sample 1", 1, "no members"),
        ("hossas complete 2 _ 1", 1, "positions 1 and 3 hold 2 and 1, so to avoid 231"),
        ("derangements rank 1 2", 2, "position 1 holds 1"),
        ("derangements repair 2 _", 2, "value 2 is open"),
        ("derangements repair 2 4294967297", 2, "holds 4294967297"),
        ("derangements repair 2 x", 2, "value 2 is 'x'"),
        ("derangements count 3 --given 2 _", 2, "expected 3 values"),
        ("derangements count -3", 2, "'-3' is not a whole number"),
        ("derangements unrank 3 2", 2, "ranks run from 0 to 1"),
        ("derangements unrank 3 1e3", 2, "the rank is '1e3'"),
        ("derangements list 30 -o big.npy", 2, "--start and --stop"),
        ("derangements plot 2 1 -o picture.gif", 2, ".png or .svg"),
        (f"permutations plot {'1 ' * 101} -o picture.png", 2, "too large for a legible picture"),
        ("label-derangements count", 2, "--labels is required"),
        ("label-derangements sample --labels a,b,a", 1, "must leave 2 open positions (1, 3)"),
        ("label-derangements check --labels a,b 2 3 1", 1, "expected 2 values but got 3"),
        ("label-derangements count --labels a,,b", 2, "label 2 is empty"),
        ("label-derangements count --labels \xa0", 2, "there are no labels"),
        ("label-derangements count --labels matrix.txt", 2, "write @matrix.txt"),
        ("label-derangements count --labels @missing", 2, "missing: No such file"),
        ("multiset-derangements check --values 5,7 5 7", 1, "position 1 holds 5, as it did"),
        ("multiset-permutations count --values 1,2147483648", 2, "position 2 holds 2147483648"),
        ("multiset-permutations count --values a,b", 2, "not a whole number"),
        ("restricted complete --allowed matrix.txt 4 _ _ _", 1, "position 1 holds 4"),
        ("restricted list --allowed matrix.txt -o matrix.txt --force", 2, "matrix.txt"),
        ("pairings first 5", 1, "odd number"),
        ("derangements sample 3 --size 3 --no-replace", 1, "3 different rows from 2 members"),
        ("avoiders count 5 --pattern 1342", 2, "1342"),
    ],
)
def test_messages(run, tmp_path, command, status, message):
    found, output, error = run(command)
    assert (found, output) == (status, "")
    assert message in error
    assert [path.name for path in tmp_path.iterdir()] == ["matrix.txt"]


def test_standard_input_holds_one_permutation_or_one_a_line(cli):
    assert cli("permutations", "rank", stdin="1 2 3\r\n\r\n3 2 1\r\n").stdout == "0\n5\n"
    assert cli("permutations", "rank", stdin="3\n2\n1\n").stdout == "5\n"
    assert cli("permutations", "rank", stdin="1 2\n4 3\n").stdout == "1\n"
    assert "row 2: not a derangement" in cli("derangements", "check", stdin="2 1\n1 2").stderr
    done = cli("derangements", "check")
    assert done.returncode == 2
    assert "there are no values" in done.stderr


def test_ranks_of_many_digits(cli):
    count = cli("permutations", "count", 5000).stdout
    assert count == gmpy2.fac(5000).digits() + "\n"
    member = cli("derangements", "sample", 5000, "--seed", 1).stdout
    rank = cli("derangements", "rank", stdin=member).stdout
    assert len(rank) > 16_000
    assert cli("derangements", "unrank", 5000, "-", stdin=rank).stdout == member


def test_files(cli, tmp_path):
    path = tmp_path / "out.npy"
    assert cli("derangements", "sample", 9, "--size", 4, "--seed", 3, "-o", path).stdout == ""
    assert np.array_equal(np.load(path), Derangements(9).sample(4, rng=3) + 1)
    assert cli("derangements", "list", 9, "-o", path).returncode == 2
    assert (np.load(path).shape, np.load(path).dtype) == ((4, 9), np.int64)
    cli("derangements", "list", 9, "--zero-based", "--start", 5, "-o", path, "--force")
    assert np.array_equal(np.load(path), np.concatenate(list(Derangements(9).batches(start=5))))
    cli("derangements", "list", 1, "-o", path, "--force")
    assert np.load(path).shape == (0, 1)
    cli("derangements", "next", 2, 3, 1, "-o", path, "--force")
    assert np.load(path).tolist() == [3, 1, 2]
    cli("derangements", "list", 3, "-o", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == "2 3 1\n3 1 2\n"


@pytest.mark.parametrize(
    ("family", "values", "is_member"),
    [
        ("derangements", "2 1 4 5 3", True),
        ("derangements", "2 1 3", False),
        ("single-cycles", "2 1 4 3", False),
        ("permutations", "2 2 9 1", False),
        ("hossas", "1", True),
        ("hossas", "3 2 4 1", False),
    ],
)
def test_plot_marks_a_witness(run, tmp_path, family, values, is_member):
    assert run(f"{family} plot {values} -o picture.png")[0] == 0
    below_caption = imread(tmp_path / "picture.png")[70:]
    is_orange = below_caption[..., 0] - below_caption[..., 2] > 0.5
    assert is_orange.any() != is_member


@pytest.mark.parametrize("family", ["derangements", "hossas"])
def test_plot_writes_svg(run, tmp_path, family):
    assert run(f"{family} plot 3 2 4 1 -o picture.svg")[0] == 0
    assert ET.parse(tmp_path / "picture.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize("text", ["3\n2 3 1\n", "2 3 1\n3 1 4\n"])
@pytest.mark.parametrize("operation", ["check", "next"])
def test_a_complaint_says_when_lines_were_joined(cli, text, operation):
    assert (
        "with all 2 lines as one permutation" in cli("derangements", operation, stdin=text).stderr
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("call", "mib"),
    [
        ("Permutations(10**7).count()", 60),
        ("Permutations(10**6).unrank(5)", 80),
        ("Derangements(10**6).count()", 90),
        ("Derangements(10**6).count(given)", 200),
    ],
)
def test_big_numbers_without_room_raise_rather_than_abort(call, mib):
    program = f"""
import gmpy2, numpy, resource, sys
from permsmith import Derangements, Permutations
given = numpy.r_[1, numpy.full(10**6 - 1, -1)]
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + {mib} * 2**20,) * 2)
try:
    {call}
except MemoryError:
    sys.exit(7)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 7
