"""The kernels trust their input, so nothing wrong may reach them. The checked build shows it."""

import random

import numpy as np
import pytest

from permsmith import (
    Avoiders,
    BlockPermutations,
    InvalidInput,
    LabelDerangements,
    MultisetDerangements,
    MultisetPermutations,
    Permutations,
    Restricted,
    stats,
)
from tests.families import misuse
from tests.sizes import slow


@pytest.mark.parametrize("families", [15, *slow(400)])
@pytest.mark.parametrize("name", misuse.NAMES)
def test_every_operation_refuses_or_is_right(name, families):
    pick = random.Random(families).choice
    for _ in range(families * (6 if name == "where" else 1)):
        misused = misuse.some_family(pick, name)
        for call in misuse.CALLS * 4:
            call(misused)


@pytest.mark.parametrize("make", [MultisetDerangements, MultisetPermutations])
@pytest.mark.parametrize("row", [[1, 2, 2 * 10**9], [4, 2, 0], [3, 3, 3]])
def test_a_value_above_a_multiset_has_no_rank(make, row):
    with pytest.raises(InvalidInput, match=r"row 0 is not a member.*not in the multiset"):
        make([0, 1, 2]).rank_rows([row])


@pytest.mark.parametrize("kind", [int, object])
@pytest.mark.parametrize("form", [list, tuple, np.ma.array])
@pytest.mark.parametrize(
    "call", [Restricted, Permutations(2).contains_rows, Permutations(2).rank_rows, stats.inversions]
)
def test_a_masked_row_is_refused(call, form, kind):
    rows = np.ma.array([[0, 1], [1, 0]], kind, mask=[[0, 0], [0, 1]])
    with pytest.raises(InvalidInput, match="masked"):
        call(form(rows))


@pytest.mark.parametrize("kind", [int, float, str, object])
@pytest.mark.parametrize("make", [LabelDerangements, BlockPermutations])
def test_a_masked_label_is_refused(make, kind):
    labels = np.ma.array([1, 2, 3], kind, mask=[0, 1, 0])
    with pytest.raises(InvalidInput, match="label 1 is missing"):
        make(labels)
    assert make(np.ma.array([1, 2, 3], kind, mask=False)).count() == make([1, 2, 3]).count()


@pytest.mark.parametrize("rows", [[[True, 0]], [[1, np.False_]], np.array([[True, 0]], object)])
def test_a_truth_value_is_no_entry(rows):
    assert rows[0] not in Permutations(2)
    with pytest.raises(InvalidInput, match="rows must"):
        Permutations(2).contains_rows(rows)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: MultisetPermutations(["go", "stop"]), "permsmith.shuffle"),
        (lambda: Permutations(["a", "b"]), "permsmith.shuffle"),
        (lambda: Avoiders(8, "1342"), "it must be one of .*satisfying.*contains_pattern"),
    ],
)
def test_a_newcomer_is_pointed_to_the_right_tool(call, advice):
    with pytest.raises(InvalidInput, match=advice):
        call()


@pytest.mark.parametrize("kind", ["M8[ns]", "m8[ns]", "M8[s]"])
@pytest.mark.parametrize(
    "call", [Permutations(2).rank, Permutations(2).complete, MultisetPermutations, stats.cycles]
)
def test_times_are_not_integers(call, kind):
    with pytest.raises(InvalidInput, match="dates or durations"):
        call(np.array([1, 0]).astype(kind))
