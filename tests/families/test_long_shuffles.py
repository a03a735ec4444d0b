"""Shuffles too long for the cache, which draw their partners ahead of time."""

import numpy as np
import pytest
from scipy.stats import chisquare

from permsmith import BlockPermutations, Derangements, Permutations, SingleCycles
from permsmith._kernels import sampling
from permsmith.engine.arrays import generator_state

CACHED = 2**16


@pytest.mark.parametrize("extra", [1, 63, 64, 65, 1000])
@pytest.mark.parametrize("make", [Permutations, SingleCycles])
def test_drawing_ahead_gives_the_plain_shuffle(make, extra):
    n, may_stay, state = CACHED + extra, make is Permutations, generator_state(extra)
    expected = list(range(n))
    for position in range(1 - may_stay, n):
        partner = sampling.below(state, position + may_stay)
        expected[position], expected[partner] = expected[partner], position
    assert make(n).sample(rng=extra).tolist() == expected


@pytest.mark.parametrize("make", [Permutations, SingleCycles, Derangements])
def test_frequencies(make):
    family = make(2 * CACHED)
    rows = family.sample(48, rng=1)
    assert family.contains_rows(rows).all()
    # Which sixteenth of the values stands in which sixteenth of the positions.
    cells = 16 * (np.arange(family.n) >> 13) + (rows >> 13)
    assert chisquare(np.bincount(cells.ravel()), ddof=30).pvalue > 1e-5
    for stretch in rows[:, :64], rows[:, CACHED - 32 : CACHED + 96], rows[:, -64:]:
        assert chisquare(np.bincount(stretch.ravel() >> 13, minlength=16)).pvalue > 1e-5


def test_a_long_block_between_short_ones():
    family = BlockPermutations(np.repeat([0, 1, 2], [5, CACHED + 100, 7]))
    rows = family.sample(20, rng=1)
    assert family.contains_rows(rows).all()
    assert chisquare(np.bincount(rows[:, -107:-7].ravel() % 8)).pvalue > 1e-5
