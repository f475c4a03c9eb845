"""A mixture of Gaussians with diagonal covariances, fitted by expectation-maximisation.

scikit-learn's can neither be cancelled nor hold some components fixed, which enriching needs.
"""

from dataclasses import dataclass, replace

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import SILENT, Progress

_BLOCK = 1024
_VARIANCE_FLOOR = 0.02
"""As a share of the whole sample's variance in each dimension."""
_NEGLIGIBLE = -40.0
"""A log-ratio below which exponentials would only make slow denormal numbers."""


@dataclass(frozen=True)
class Mixture:
    priors: Array
    """(Gaussians,)"""
    means: Array
    """(Gaussians, dimensions)"""
    variances: Array

    def log_densities(self, points: Array) -> Array:
        """Return (points, Gaussians): the log density of each Gaussian, without its prior."""
        precisions = 1 / self.variances
        constants = (self.means**2 * precisions + np.log(2 * np.pi * self.variances)).sum(axis=1)
        logs = _with_squares(points) @ np.hstack([self.means * precisions, -0.5 * precisions]).T
        logs -= 0.5 * constants
        return logs


def relative_likelihoods(logs: Array) -> tuple[Array, Array]:
    """Exponentiate each row after taking away its peak, in place; also return the peaks."""
    peaks = logs.max(axis=1, keepdims=True)
    logs -= peaks
    return np.exp(np.maximum(logs, _NEGLIGIBLE, out=logs), out=logs), peaks[:, 0]


def fit_mixture(
    points: Array,
    count: int,
    *,
    rng: np.random.Generator,
    iterations: int = 12,
    start: Mixture | None = None,
    progress: Progress = SILENT,
) -> Mixture:
    """Fit `count` Gaussians to float32 points, beside those of `start`, which keep their shapes."""
    spread = points.var(axis=0) + np.float32(1e-6)
    means = points[rng.choice(len(points), count, replace=False)]
    variances = np.tile(spread / 4, (count, 1))
    if start is not None:
        means, variances = np.vstack([start.means, means]), np.vstack([start.variances, variances])
    mixture = Mixture(np.full(len(means), 1 / len(means), np.float32), means, variances)

    def statistics(span: slice) -> tuple[Array, Array, float]:
        shares, peaks = relative_likelihoods(mixture.log_densities(points[span]) + np.log(mixture.priors))
        totals = shares.sum(axis=1, keepdims=True)
        shares /= totals
        return shares.sum(axis=0), shares.T @ _with_squares(points[span]), peaks.sum() + np.log(totals).sum()

    for iteration in range(iterations):
        progress("Learning the vocabulary", iteration, iterations)
        parts = zip(*parallel_map(statistics, spans(len(points), _BLOCK)), strict=True)
        counts, sums, log_likelihood = (np.sum(part, axis=0) for part in parts)
        progress.measure("Log-likelihood of a frame", log_likelihood / len(points))
        counts += 1e-6
        means, squares = np.hsplit(sums / counts[:, None], 2)
        variances = np.maximum(squares - means**2, _VARIANCE_FLOOR * spread)
        if start is not None:
            means[:-count], variances[:-count] = start.means, start.variances
        mixture = Mixture(counts / counts.sum(), means, variances)
    if start is None:
        return mixture
    # The new points may not use an old Gaussian at all, yet the old points still need it.
    return replace(mixture, priors=(mixture.priors + np.pad(start.priors, (0, count))) / 2)


def _with_squares(points: Array) -> Array:
    return np.hstack([points, points * points])
