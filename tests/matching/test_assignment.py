from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics.pairwise import additive_chi2_kernel

from symbrowser.matching.assignment import best_assignment


def test_the_assignment_is_the_cheapest_of_all():
    counts = np.random.default_rng(0).integers(0, 4, (2, 6, 10))
    ours, theirs = counts / counts.sum(axis=2, keepdims=True)
    costs = -additive_chi2_kernel(ours, theirs) / 2
    cheapest = min(permutations(range(6)), key=lambda order: costs[range(6), order].sum())
    partners, paid = best_assignment(ours, theirs)
    assert tuple(partners) == cheapest
    assert paid == pytest.approx(costs[range(6), cheapest], abs=1e-6)
