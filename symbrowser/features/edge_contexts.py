"""Describes an outline: each point by its surroundings, and the whole by a coarse layout.

A point's context is a shape context with a third axis for the edges' orientation, followed by the path
that its own contour takes. Both are measured from its tangent, so turning the symbol changes neither.
"""

from functools import cache

import numpy as np

from symbrowser.core.arrays import Array, unit_rows
from symbrowser.core.kernels import kernel
from symbrowser.features.outline import Outline

_RINGS, _SECTORS, _ORIENTATIONS = _SHAPE = (4, 8, 4)
_BINS = _RINGS * _SECTORS * _ORIENTATIONS
_RADII = np.array([0.11, 0.24, 0.52, 1.1, 2.2])
"""The middles of the rings in the outline's frame, and where the last one fades out."""
RING_EDGES = np.append(0, np.sqrt(_RADII[:-1] * _RADII[1:]))

_GRID = 64
"""Offsets are rounded to this many steps each way, so that their bins can be looked up."""
_PATH_WEIGHT = 0.15
_LAYOUT_GRID = np.linspace(-1.1, 1.1, 5, dtype=np.float32)
_LAYOUT_BLUR = 0.4


def edge_contexts(outline: Outline) -> Array:
    """Return a float32 row for each point: the square roots of its histogram's shares, then its path."""
    points, edges = outline.points, outline.edges
    count = points.shape[1]
    histograms = np.zeros((count, _RINGS * _SECTORS, _ORIENTATIONS), np.float32)
    point_turns, edge_turns = (
        np.arctan2(one[3], one[2]) * (_ORIENTATIONS / np.pi) for one in (points, edges)
    )
    cells, shares = _bins()
    _count(points, edges, point_turns, edge_turns, cells, shares, histograms)
    roots = unit_rows(np.sqrt(histograms.reshape(count, -1)))
    return np.hstack([roots, _PATH_WEIGHT * outline.paths.reshape(count, -1)])


def mirrored_contexts(contexts: Array) -> Array:
    """Return the contexts that the same points have in the mirrored outline."""
    bins = np.arange(_BINS).reshape(_SHAPE)
    flipped = bins[:, _SECTORS // 2 - 1 - np.arange(_SECTORS)][:, :, -np.arange(_ORIENTATIONS)]
    along, across = np.hsplit(contexts[:, _BINS:], 2)
    return np.hstack([contexts[:, flipped.ravel()], along[:, ::-1], -across[:, ::-1]])


def polar_histograms(contexts: Array) -> Array:
    """Return (points, rings, sectors): where the edges lie, whichever way they run."""
    return contexts[:, :_BINS].reshape(-1, *_SHAPE).sum(axis=3)


def layouts_of(points: Array) -> Array:
    """Return a unit row for each set of points (sets, 4, points): which way edges run on a coarse grid."""
    x, y, along_x, along_y = points.swapaxes(0, 1)[..., None]
    across, down = (
        np.exp(-np.minimum(np.square((place - _LAYOUT_GRID) / _LAYOUT_BLUR), 20)) for place in (x, y)
    )
    directions = np.arange(_ORIENTATIONS, dtype=np.float32) * np.pi / _ORIENTATIONS
    runs = np.square(along_x * np.cos(directions) + along_y * np.sin(directions))
    runs = np.square(np.square(np.maximum(runs, 0.01)))
    cells = (across[..., None] * down[..., None, :]).reshape(*x.shape[:2], -1)
    return unit_rows(np.sqrt(cells.mT @ runs).reshape(len(points), -1))


@cache
def _bins() -> tuple[Array, Array]:
    """Return, for each offset on the grid, the four cells that share it and their shares."""
    y, x = np.mgrid[-_GRID : _GRID + 1, -_GRID : _GRID + 1].reshape(2, -1, 1) * _RADII[-1] / _GRID
    radius = np.hypot(x, y)
    ring = np.interp(np.log(radius + 1e-9), np.log(_RADII), np.arange(len(_RADII)))
    sector = np.arctan2(y, x) * _SECTORS / (2 * np.pi) - 0.5
    rings = np.floor(ring).astype(int) + np.array([0, 0, 1, 1])
    sectors = np.floor(sector).astype(int) + np.array([0, 1, 0, 1])
    shares = (1 - np.abs(ring - rings)) * (1 - np.abs(sector - sectors)) * (rings < _RINGS) * (radius > 0)
    rings = np.minimum(rings, _RINGS - 1)
    # Outer rings hold more edges, and would drown the detail in the inner ones.
    shares /= _RADII[rings] ** 0.6
    return (rings * _SECTORS + sectors % _SECTORS).astype(np.uint8), shares.astype(np.float32)


@kernel
def _count(
    points: Array,
    edges: Array,
    point_turns: Array,
    edge_turns: Array,
    cells: Array,
    shares: Array,
    histograms: Array,
) -> None:
    low, middle, high = np.float32(0), np.float32(_GRID + 0.5), np.float32(2 * _GRID)
    scale = np.float32(_GRID / _RADII[-1])
    for i in range(points.shape[1]):
        cos, sin, histogram = points[2, i] * scale, points[3, i] * scale, histograms[i]
        for j in range(edges.shape[1]):
            dx, dy = edges[0, j] - points[0, i], edges[1, j] - points[1, i]
            column = np.int32(min(max(cos * dx + sin * dy + middle, low), high))
            row = np.int32(min(max(cos * dy - sin * dx + middle, low), high))
            offset = np.uint32(row * (2 * _GRID + 1) + column)
            turn = edge_turns[j] - point_turns[i] + np.float32(4 * _ORIENTATIONS)
            whole = np.uint32(turn)
            rest = turn - np.float32(whole)
            first, second = (
                whole % np.uint32(_ORIENTATIONS),
                (whole + np.uint32(1)) % np.uint32(_ORIENTATIONS),
            )
            for k in range(4):
                cell, share = cells[offset, k], shares[offset, k]
                histogram[cell, first] += share * (np.float32(1) - rest)
                histogram[cell, second] += share * rest
