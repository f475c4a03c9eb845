"""A projection that keeps what tells things apart and drops what varies between versions of one thing.

This is linear discriminant analysis with pairs in the place of classes.
"""

import numpy as np

from symbrowser.core.arrays import Array


def invariant_axes(spread: Array, nuisance: Array, count: int, shrinkage: float) -> Array:
    """Return (dimensions, count) axes along which `spread` is largest for each unit of `nuisance`.

    Both are scatter matrices. `shrinkage` times its mean variance is added to the nuisance in every
    direction, because the pairs cannot have shown every way in which versions differ.
    """
    size = len(nuisance)
    floor = shrinkage * np.trace(nuisance) / size + 1e-9
    whitening = np.linalg.inv(np.linalg.cholesky(nuisance.astype(float) + floor * np.eye(size)))
    whitening = whitening.astype(np.float32)
    _, axes = np.linalg.eigh(whitening @ spread @ whitening.T)
    return whitening.T @ axes[:, ::-1][:, :count]
