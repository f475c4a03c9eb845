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
_TANGENT_REACH = 0.12
_LONGEST_STRETCH = 4
_HS = 0.5
_HP = 1.5
_HW = 0.5
_CW = 0.9
_FL = 0.03


@dataclass(frozen=True)
class Outline:
    edges: Array
    """Oriented points at even steps along the inner and outer contours."""
    points: Array
    """`POINTS` oriented points on the same contours, closer together where they tell more."""
    to_frame: Array
    """The 3 x 3 map from the image's pixels to the frame, where the edges' radius of gyration is 1."""


def trace_outline(
    image: Image, *, unstretch: float = 0.5, focus: bool = True, despeckle: bool = True
) -> Outline:
    """Trace an image. `unstretch` is the share of its elongation to undo; `focus` discounts leads."""
    mask, to_mask = ink_mask(image, despeckle=despeckle)
    contours = _Contours(mask)
    probes = _spaced(contours.steps(np.eye(2)), _PROBES)
    x, y, *tangents = contours.oriented(probes, np.eye(3), reach=4)
    interest = _interest(x, y, *tangents) if focus else np.ones(_PROBES)
    to_frame = _frame(np.stack([x, y]), interest**_HP, unstretch)

    steps = contours.steps(to_frame[:2, :2])
    reach = _TANGENT_REACH / np.sqrt(np.linalg.det(to_frame))
    if focus:
        interest = interest**_HW * np.exp(
            -_CW * np.square(to_frame[:2] @ [x, y, np.ones(_PROBES)]).sum(axis=0)
        )
    density = interest[np.searchsorted((probes[1:] + probes[:-1]) / 2, np.arange(len(steps)))]
    chosen = np.concatenate([_spaced(steps, _EDGE_POINTS), _spaced(steps * density, POINTS)])
    edges, points = np.hsplit(contours.oriented(chosen, to_frame, reach), [_EDGE_POINTS])
    return Outline(edges.copy(), points.copy(), to_frame @ to_mask)


def mirrored(points: Array) -> Array:
    """Flip left and right. Tangents are also reversed, so that the ink stays on the same side of them."""
    return points * np.array([[-1], [1], [1], [-1]], np.float32)


class _Contours:
    """Every contour's pixels, laid end to end."""

    def __init__(self, mask: Array) -> None:
        found = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        shortest = min(_SHORTEST_CONTOUR, max(map(len, found)))
        found = [contour for contour in found if len(contour) >= shortest]
        lengths = np.array([len(contour) for contour in found])
        self._pixels = np.concatenate(found)[:, 0].astype(np.float32)
        self._lengths = np.repeat(lengths, lengths)
        self._starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
        everywhere = np.arange(len(self._pixels))
        # Chords of two steps, because a staircase of single ones is longer than the line it draws.
        self._chords = self._along(everywhere, 1) - self._along(everywhere, -1)

    def steps(self, linear: Array) -> Array:
        """Return the length of contour that each pixel stands for, under a linear map."""
        return np.hypot(*(linear @ self._chords.T)) + 1e-6

    def oriented(self, chosen: Array, affine: Array, reach: float) -> Array:
        """Return the chosen pixels under an affine map, with tangents measured `reach` pixels each way."""
        far = np.clip(self._lengths[chosen] // 6, 1, max(2, round(reach)))
        chords = sum(self._along(chosen, step) - self._along(chosen, -step) for step in (far, far // 2))
        along = affine[:2, :2] @ np.transpose(chords)
        angles = np.arctan2(along[1], along[0])
        places = affine[:2, :2] @ self._pixels[chosen].T + affine[:2, 2:]
        return np.array([*places, np.cos(angles), np.sin(angles)], np.float32)

    def _along(self, chosen: Array, steps: Array | int) -> Array:
        starts = self._starts[chosen]
        return self._pixels.take(starts + (chosen - starts + steps) % self._lengths[chosen], axis=0)


def _spaced(weights: Array, count: int) -> Array:
    """Return `count` positions, with equal weight between one and the next."""
    total = np.cumsum(weights)
    return np.searchsorted(total, (np.arange(count) + 0.5) * total[-1] / count)


def _interest(x: Array, y: Array, along_x: Array, along_y: Array) -> Array:
    """Rate each point by how many ways the edges near it run: a wire that leads to a symbol rates lowest."""
    spread = 2 * _HS**2 * (x.var() + y.var() + 1)
    nearness = np.exp(-np.minimum((np.square(x[:, None] - x) + np.square(y[:, None] - y)) / spread, 20))
    agreement = np.hypot(nearness @ (along_x**2 - along_y**2), nearness @ (2 * along_x * along_y))
    return 1 + _FL - agreement / nearness.sum(axis=1)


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
