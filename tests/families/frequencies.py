"""Assertions on samples."""

import math
from collections import Counter

from scipy.stats import chisquare


def assert_uniform(rows, expected, *context):
    """Each expected row came up, no other did, and none is favoured."""
    seen = Counter(map(tuple, rows.tolist() if hasattr(rows, "tolist") else rows))
    assert sorted(seen) == sorted(expected), context
    assert len(seen) == 1 or chisquare(list(seen.values())).pvalue > 1e-5, context


def assert_mean(samples, expected):
    assert abs(samples.mean() - float(expected)) < 4.5 * samples.std() / math.sqrt(len(samples))
