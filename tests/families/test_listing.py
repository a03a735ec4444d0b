"""Listing takes the last four entries in one go, wherever a batch has room for that."""

import itertools

import numpy as np
import pytest

from permsmith import Derangements, Permutations


@pytest.mark.parametrize("make", [Permutations, Derangements])
@pytest.mark.parametrize("size", [1, 23, 24, 25, 61, None])
def test_batches_of_any_size_from_any_start(make, size):
    for n in range(5, 9):
        members = np.array(list(itertools.permutations(range(n))))
        if make is Derangements:
            members = members[(members != np.arange(n)).all(axis=1)]
        for start in 0, 1, 17, len(members) - 30:
            listed = np.concatenate(list(make(n).batches(size, start, start + 1500)))
            assert np.array_equal(listed, members[start : start + 1500])


@pytest.mark.parametrize("make", [Permutations, Derangements])
@pytest.mark.parametrize("n", [9, 10, 11, 12, 100, 101])
def test_batches_agree_with_single_steps(make, n):
    family = make(n)
    for start in 0, family.count() // 3, family.count() - 200:
        (rows,) = family.batches(200, start, start + 200)
        assert np.array_equal(rows[0], family.unrank(start))
        assert np.array_equal(rows[1:], [family.next(row) for row in rows[:-1]])
