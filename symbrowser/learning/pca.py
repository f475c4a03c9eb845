"""Principal components, with adjustable whitening."""

import numpy as np

from symbrowser.core.arrays import Array

_VARIANCE_FLOOR = 1e-4
"""As a share of the largest variance: whitening must not blow up directions that the sample lacks."""


def principal_axes(rows: Array, count: int, whitening: float = 0.0) -> tuple[Array, Array]:
    """Return float32 `mean` (d,) and `axes` (d, min(count, d)); `(x - mean) @ axes` projects x.

    Each axis is divided by its relative standard deviation to the power `whitening`: 0 keeps distances,
    and 1 gives every component the first one's variance. Any number of rows from one up will do.
    (scikit-learn's PCA takes longer to import than this takes to run.)
    """
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred = (rows - mean).astype(np.float32, copy=False)
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    variances, axes = variances[::-1][:count], axes[:, ::-1][:, :count]
    shares = np.maximum(variances / max(variances[0], 1e-30), _VARIANCE_FLOOR)
    return mean, np.ascontiguousarray(axes / shares ** (whitening / 2), np.float32)
