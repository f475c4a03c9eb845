"""A symbol's edges as oriented points, in a frame that undoes its place, its size and part of its stretch.

A set of oriented points is a (4, points) float32 array: x, y and the unit tangent's x and y.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.features.cleaning import ink_mask

POINTS = 96

_EDGE_POINTS = 256
_PROBES = 128
_SHORTEST_CONTOUR = 10
_LONGEST_STRETCH = 4
_TANGENT_REACH = 0.14
_PATH_MARKS = np.array([-1.4, -1, -0.7, -0.45, -0.25, -0.12, 0, 0.12, 0.25, 0.45, 0.7, 1, 1.4])
"""Distances along the contour, in the frame's units."""
_FOCUS_RADIUS = 0.8


@dataclass(frozen=True)
class Outline:
    edges: Array
    """Oriented points along the inner and outer contours."""
    points: Array
    """`POINTS` oriented points on the same contours, closer together where they tell more."""
    paths: Array
    """(POINTS, 2, legs): how the contour heads, along and across a point's tangent, before and after it."""
    to_frame: Array
    """The 3 x 3 map from the image's pixels to the frame, where the edges' radius of gyration is 1."""


def trace_outline(
    image: Image, *, unstretch: float = 0.5, focus: bool = True, despeckle: bool = True
) -> Outline:
    """Trace an image, undoing the share `unstretch` of its elongation.

    With `focus`, fewer points go to the rim, to wires that lead to the symbol, and to cracks in solid ink.
    """
    mask, to_mask = ink_mask(image, despeckle=despeckle)
    contours = _Contours(mask)
    exposure = _exposure(mask, contours.pixels) if focus else 1
    probed = _spaced(exposure * contours.steps(np.eye(3)), _PROBES)
    probes = contours.oriented(probed, np.eye(3), reach=4)
    variety = _variety(probes) if focus else np.ones(_PROBES)
    to_frame = _frame(probes[:2], variety**1.5, unstretch)

    steps = contours.steps(to_frame)
    spread = density = exposure * steps
    if focus:
        radii = np.hypot(*(to_frame[:2, :2] @ probes[:2] + to_frame[:2, 2:])) / _FOCUS_RADIUS
        interest = np.sqrt(variety) * np.exp(-(radii**2) / 2)
        density = spread * interest[np.searchsorted((probed[1:] + probed[:-1]) / 2, np.arange(len(steps)))]
    chosen, step = _spaced(density, POINTS), float(steps.mean())
    points = contours.oriented(chosen, to_frame, _TANGENT_REACH / step)
    edges = contours.oriented(_spaced(spread, _EDGE_POINTS), to_frame, _TANGENT_REACH / step)
    return Outline(edges, points, contours.paths(chosen, to_frame, points[2:], step), to_frame @ to_mask)


def mirror_points(points: Array) -> Array:
    """Flip left and right. Tangents are also reversed, so that the ink stays on the same side of them."""
    return points * np.array([[-1], [1], [1], [-1]], np.float32)


class _Contours:
    """Every contour's pixels, laid end to end."""

    def __init__(self, mask: Array) -> None:
        found = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        shortest = min(_SHORTEST_CONTOUR, max(map(len, found)))
        found = [contour for contour in found if len(contour) >= shortest]
        lengths = np.array([len(contour) for contour in found])
        self.pixels = np.concatenate(found)[:, 0]
        self._lengths = np.repeat(lengths, lengths)
        self._starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
        everywhere = np.arange(len(self.pixels))
        # Chords of two steps, because a staircase of single ones is longer than the line it draws.
        self._strides = (self._along(everywhere, 1) - self._along(everywhere, -1)).T / 2

    def steps(self, affine: Array) -> Array:
        """Return the length of contour that each pixel stands for, under an affine map."""
        return np.hypot(*(affine[:2, :2] @ self._strides)) + 1e-6

    def oriented(self, chosen: Array, affine: Array, reach: float) -> Array:
        """Return the chosen pixels under an affine map, with tangents measured `reach` pixels each way."""
        far = np.clip(self._lengths[chosen] // 6, 1, max(2, round(reach)))
        steps = np.stack([far, far // 2])
        chords = (self._along(chosen, steps) - self._along(chosen, -steps)).sum(axis=0)
        along_x, along_y = affine[:2, :2] @ chords.T
        angles = np.arctan2(along_y, along_x)
        places = affine[:2, :2] @ self.pixels[chosen].T + affine[:2, 2:]
        return np.array([*places, np.cos(angles), np.sin(angles)], np.float32)

    def paths(self, chosen: Array, affine: Array, tangents: Array, step: float) -> Array:
        """Follow the contour from mark to mark; a leg that runs straight has length one."""
        marks = np.rint(_PATH_MARKS / step).astype(int)
        legs = np.diff(self._along(chosen[:, None], marks), axis=1) @ affine[:2, :2].T
        x, y = np.moveaxis(legs, 2, 0) / (np.maximum(np.diff(marks), 1) * step)
        cos, sin = tangents[..., None]
        return np.stack([cos * x + sin * y, cos * y - sin * x], axis=1).astype(np.float32)

    def _along(self, chosen: Array, steps: Array | int) -> Array:
        starts = self._starts[chosen]
        return self.pixels.take(starts + (chosen - starts + steps) % self._lengths[chosen], axis=0)


def _spaced(weights: Array, count: int) -> Array:
    """Return `count` positions, with equal weight between one and the next."""
    total = np.cumsum(weights)
    return np.searchsorted(total, (np.arange(count) + 0.5) * total[-1] / count)


def _exposure(mask: Array, pixels: Array) -> Array:
    """Rate each edge pixel by the paper around it: half at a solid's rim, and little in a crack."""
    side = 2 * int(0.26 * np.sqrt(pixels.var(axis=0).sum())) + 1
    cover = cv2.blur(mask * np.uint8(255), (side, side), borderType=cv2.BORDER_CONSTANT)
    return np.interp(cover[pixels[:, 1], pixels[:, 0]] / 255, [0.55, 0.7], [1, 0.15])


def _variety(points: Array) -> Array:
    """Rate each point by how many ways the edges near it run: a wire that leads to a symbol rates lowest."""
    x, y, along_x, along_y = points
    distances = (np.square(x[:, None] - x) + np.square(y[:, None] - y)) / (x.var() + y.var() + 1)
    nearness = np.exp(-2 * np.minimum(distances, 10))
    agreement = np.hypot(nearness @ (along_x**2 - along_y**2), nearness @ (2 * along_x * along_y))
    return 1.03 - agreement / nearness.sum(axis=1)


def _frame(places: Array, weights: Array, unstretch: float) -> Array:
    """Return the 3 x 3 map that centres and scales the places. It is symmetric, so it turns nothing."""
    weights = weights / weights.sum()
    centre = places @ weights
    offsets = places - centre[:, None]
    variances, axes = np.linalg.eigh(offsets * weights @ offsets.T + np.eye(2) / 4)
    variances = np.maximum(variances, variances[1] / _LONGEST_STRETCH**2)
    scales = variances ** (-unstretch / 2)
    linear = axes * (scales / np.sqrt(scales**2 @ variances)) @ axes.T
    return np.vstack([np.column_stack([linear, -linear @ centre]), [0, 0, 1]])
