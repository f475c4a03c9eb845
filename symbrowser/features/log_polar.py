"""Shape contexts: where a contour lies as seen from a point, counted in log-polar bins."""

import numpy as np

from symbrowser.core.arrays import Array


def log_polar_histograms(
    points: Array, orientations: Array, contour: Array, rings: Array, sectors: int
) -> Array:
    """Return (points, rings, sectors) histograms that each sum to one, or to zero if nothing is in reach.

    `rings` is (points, rings) outer radii; the first ring is a disc. Sector 0 starts at the point's
    orientation. A contour point that coincides with the point is not counted.
    """
    across, down = _offsets(points, contour)
    distances = np.hypot(across, down)
    turns = (np.arctan2(down, across) - orientations[:, None]) * np.float32(sectors / (2 * np.pi))
    bins = np.floor(turns).astype(np.int32) % sectors
    for edge in rings.T[:-1]:
        bins += np.int32(sectors) * (distances >= edge[:, None])
    size = rings.shape[1] * sectors
    bins += size * np.arange(len(points), dtype=np.int32)[:, None]
    counted = (distances > 0) & (distances < rings[:, -1:])
    counts = np.bincount(bins[counted], minlength=len(points) * size).reshape(len(points), -1, sectors)
    return (counts / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)).astype(np.float32)


def mean_distances(points: Array, contour: Array) -> Array:
    """Return each point's mean distance to the contour: the unit that makes a context ignore scale."""
    return np.maximum(np.hypot(*_offsets(points, contour)).mean(axis=1), 1e-3)


def _offsets(points: Array, contour: Array) -> tuple[Array, Array]:
    return contour[:, 0] - points[:, :1], contour[:, 1] - points[:, 1:]
