"""Shape contexts with a third axis for the edges' orientation, in soft bins.

Each is measured from its point's own tangent, so turning the symbol leaves it unchanged.
"""

from functools import cache

import numpy as np
from numba import njit

from symbrowser.core.arrays import Array, unit_rows
from symbrowser.features.outline import Outline

RADII = (0.11, 0.24, 0.52, 1.1)
"""The middles of the rings, in the outline's frame."""
RING_EDGES = np.array([0, *np.sqrt(np.multiply(RADII, [*RADII[1:], 2 * RADII[-1]]))])
SECTORS = 8
ORIENTATIONS = 4
SHAPE = (len(RADII), SECTORS, ORIENTATIONS)

_REACH = 2 * RADII[-1]
_GRID = 64
"""Offsets are rounded to this many steps each way, so that their bins can be looked up."""
_RW = 0.6
_LAYOUT_GRID = np.linspace(-1.1, 1.1, 5, dtype=np.float32)
_LAYOUT_BLUR = 0.4


def edge_contexts(outline: Outline) -> Array:
    """Return a unit float32 row per point: the square roots of a histogram of `SHAPE`."""
    points, edges = outline.points, outline.edges
    histograms = np.zeros((points.shape[1], len(RADII) * SECTORS, ORIENTATIONS), np.float32)
    turns = [
        np.arctan2(oriented[3], oriented[2]) * np.float32(ORIENTATIONS / np.pi)
        for oriented in (points, edges)
    ]
    _count(points, edges, *turns, *_bins(), np.float32(_GRID / _REACH), histograms)
    rows = histograms.reshape(len(histograms), -1)
    return np.sqrt(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-12))


def mirrored_contexts(contexts: Array) -> Array:
    """Return the contexts that the same points have in the mirrored outline."""
    bins = np.arange(np.prod(SHAPE)).reshape(SHAPE)
    flipped = bins[:, (SECTORS // 2 - 1 - np.arange(SECTORS)) % SECTORS][:, :, -np.arange(ORIENTATIONS)]
    return contexts[..., flipped.ravel()]


def layouts_of(points: Array) -> Array:
    """Return a unit row per set of points (sets, 4, points): which way its edges run on a coarse grid."""
    x, y, along_x, along_y = points.swapaxes(0, 1)[..., None]
    across, down = (
        np.exp(-np.minimum(np.square((place - _LAYOUT_GRID) / _LAYOUT_BLUR), 20)) for place in (x, y)
    )
    directions = np.arange(ORIENTATIONS, dtype=np.float32) * np.pi / ORIENTATIONS
    runs = np.square(np.square(np.square(along_x * np.cos(directions) + along_y * np.sin(directions))))
    cells = (across[..., None] * down[..., None, :]).reshape(*x.shape[:2], -1)
    return unit_rows(np.sqrt(cells.mT @ runs).reshape(len(points), -1))


@cache
def _bins() -> tuple[Array, Array]:
    """Return, for each offset on the grid, the four cells that share it and their shares."""
    y, x = np.mgrid[-_GRID : _GRID + 1, -_GRID : _GRID + 1].reshape(2, -1, 1) * _REACH / _GRID
    ring = np.interp(np.log(np.hypot(x, y) + 1e-9), np.log([*RADII, _REACH]), np.arange(len(RADII) + 1))
    sector = np.arctan2(y, x) * SECTORS / (2 * np.pi) - 0.5
    rings, sectors = (
        np.floor(ring).astype(int) + np.array([0, 0, 1, 1]),
        np.floor(sector).astype(int) + np.array([0, 1, 0, 1]),
    )
    shares = (1 - np.abs(ring - rings)) * (1 - np.abs(sector - sectors)) * (rings < len(RADII))
    shares[(x == 0) & (y == 0) & (shares > 0)] = 0  # no direction
    rings = np.minimum(rings, len(RADII) - 1)
    # Outer rings hold more edges, and would drown the detail in the inner ones.
    shares /= np.array(RADII)[rings] ** _RW
    return (rings * SECTORS + sectors % SECTORS).astype(np.uint8), shares.astype(np.float32)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _count(
    points: Array,
    edges: Array,
    point_turns: Array,
    edge_turns: Array,
    cells: Array,
    shares: Array,
    scale: float,
    histograms: Array,
) -> None:
    low, middle, high = np.float32(0), np.float32(_GRID + 0.5), np.float32(2 * _GRID)
    for i in range(points.shape[1]):
        cos, sin, histogram = points[2, i] * scale, points[3, i] * scale, histograms[i]
        for j in range(edges.shape[1]):
            dx, dy = edges[0, j] - points[0, i], edges[1, j] - points[1, i]
            column = np.int32(min(max(cos * dx + sin * dy + middle, low), high))
            row = np.int32(min(max(cos * dy - sin * dx + middle, low), high))
            offset = np.uint32(row * (2 * _GRID + 1) + column)
            turn = edge_turns[j] - point_turns[i] + np.float32(4 * ORIENTATIONS)
            whole = np.int32(turn)
            rest = turn - np.float32(whole)
            first, second = np.uint32(whole & (ORIENTATIONS - 1)), np.uint32((whole + 1) & (ORIENTATIONS - 1))
            for k in range(4):
                cell, share = cells[offset, k], shares[offset, k]
                histogram[cell, first] += share * (np.float32(1) - rest)
                histogram[cell, second] += share * rest
