"""The best one-to-one matching of two sets of histograms."""

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.kernels import kernel


def best_assignment(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """Match (points, bins) histograms that each sum to one, for the least total chi-squared cost.

    Returns each of our points' partner, and that pair's cost from 0 to 1.
    """
    from scipy.optimize import linear_sum_assignment

    costs = np.empty((len(ours), len(theirs)), np.float32)
    _chi_squared(np.ascontiguousarray(ours, np.float32), np.ascontiguousarray(theirs.T, np.float32), costs)
    # Shifting a column changes no optimum, and leaves the solver shorter paths to follow.
    rows, partners = linear_sum_assignment(costs - costs.mean(axis=0))
    return partners, costs[rows, partners]


@kernel
def _chi_squared(ours: Array, their_bins: Array, costs: Array) -> None:
    """For unit sums, sum((a - b)^2 / (a + b)) / 2 is 1 - sum(2ab / (a + b)), which skips empty bins."""
    for point in range(len(ours)):
        row = costs[point]
        for other in range(len(row)):
            row[other] = 1
        for cell in range(len(their_bins)):
            share, theirs = ours[point, cell], their_bins[cell]
            if share > 0:
                for other in range(len(row)):
                    row[other] -= (share + share) * theirs[other] / (share + theirs[other])
