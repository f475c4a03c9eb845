"""A query symbol, prepared for searching pages.

Its frame has the origin at the centre of the smallest rectangle round the ink, the axes along that
rectangle's sides, and the symbol's size as the unit.
"""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.errors import ImageError
from symbrowser.core.geometry import Box
from symbrowser.features.page_edges import edges_of, ink_of, octave_for, octaves_of

MOST_POINTS = 512
MARGIN = 0.3
"""How far round the symbol a page is looked at, in the symbol's sizes."""
OUTLINE_CELLS = 48
"""Cells of `Template.outside` to the unit."""

_SLIMMEST = 4.0  # a longer symbol is given the size of one with this aspect
FEWEST_POINTS = 8
_WIDEST_MARGIN = 0.25


@dataclass(frozen=True)
class Template:
    points: Array
    """(4, points) float32: x, y and the unit normal. Any first few are spread over the whole symbol."""
    hull: Array
    """(corners, 2) of the convex hull."""
    outline: Array
    """The hull with the query's own margin round it, which a hit's box keeps."""
    outside: Array
    """Distance beyond the hull (negative within it), on a grid centred on the origin."""
    half: Array
    """Half the rectangle's width and height."""
    size: float
    """The unit, in the query's pixels."""
    centre: Array
    """The origin, in the query's pixels."""
    angle: float
    """Of the frame's x axis in the query image."""
    density: float
    """Edge length per unit area that each of `points` stands for."""

    @property
    def length(self) -> float:
        """The longer side, in the query's pixels."""
        return float(2 * self.half.max() * self.size)


def make_template(image: Image) -> Template:
    ink = ink_of(image)
    marks = cv2.findNonZero((ink > 96).astype(np.uint8))
    if marks is None:
        raise ImageError("it has no ink")
    octave = octave_for(_size_of(np.add(cv2.minAreaRect(marks)[1], 1)))
    *_, reduced = islice(octaves_of(ink), octave + 1)
    edges = edges_of(reduced, octave)
    if len(edges.points) < FEWEST_POINTS:
        raise ImageError("it has too little ink to search for")

    places = np.ascontiguousarray(edges.points[:, :2])
    centre, sides, degrees = cv2.minAreaRect(places)
    size, angle = _size_of(np.array(sides)), float(np.radians(degrees))
    places = (places - centre) @ rotation(angle) / size
    directions = edges.points[:, 2] - angle
    points = np.column_stack([places, np.cos(directions), np.sin(directions)]).astype(np.float32)
    hull = cv2.convexHull(np.ascontiguousarray(points[:, :2]))[:, 0]
    half = np.array(sides) / size / 2
    kept = points[spread_out(points * (1, 1, 0.05, 0.05), MOST_POINTS)]
    density = edges.step / size * len(points) / len(kept)
    margin = np.clip((image.shape[::-1] - np.ptp(edges.points[:, :2], axis=0)) / 2 / size, 0, _WIDEST_MARGIN)
    corners = margin * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ rotation(angle)
    outline = (hull[:, None] + corners).reshape(-1, 2)
    return Template(
        kept.T.copy(), hull, outline, _distances(hull, half), half, size, np.array(centre), angle, density
    )


def resized_symbol(image: Image, length: float) -> Image:
    """Crop an image to its ink, and scale that to a length, keeping thin strokes dark."""
    ink = ink_of(image)
    ink = np.pad(Box(*cv2.boundingRect(ink)).crop(ink), 2)
    size = [max(round(side * length / max(ink.shape)), 1) for side in ink.shape[::-1]]
    ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA)
    return 255 - cv2.convertScaleAbs(ink, alpha=255 / max(int(ink.max()), 1))


class Poses(NamedTuple):
    """How hits lie relative to the query: first mirrored left to right, then turned clockwise."""

    mirrored: Array
    angle: Array
    scale: Array
    stretch: Array
    """The ratio of the largest scale in any direction to the smallest."""


def pose_of(template: Template, frames: Array) -> Poses:
    linear = frames[:, :, :2] @ rotation(-template.angle) / template.size
    mirrored = np.linalg.det(linear) < 0
    linear[mirrored, :, 0] *= -1
    angle = np.arctan2(linear[:, 1, 0] - linear[:, 0, 1], linear[:, 0, 0] + linear[:, 1, 1])
    most, least = np.linalg.svd(linear, compute_uv=False).T
    return Poses(mirrored, angle, np.sqrt(most * least), most / least)


def rotation(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def spread_out(rows: Array, count: int) -> Array:
    """Return the positions of up to `count` rows, each the farthest from all those before it."""
    columns = np.ascontiguousarray(rows.T, np.float32)
    chosen = [int(np.argmax((columns**2).sum(axis=0)))]
    gaps = np.full(len(rows), np.inf, np.float32)
    while len(chosen) < min(count, len(rows)):
        np.minimum(gaps, ((columns - columns[:, chosen[-1], None]) ** 2).sum(axis=0), out=gaps)
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)


def _size_of(sides: Array) -> float:
    return float(np.sqrt(sides.max() * max(sides.min(), sides.max() / _SLIMMEST)))


def _distances(hull: Array, half: Array) -> Array:
    reach = np.ceil((half + 2 * MARGIN) * OUTLINE_CELLS).astype(int)
    inside = np.zeros(2 * reach[::-1] + 1, np.uint8)
    cv2.fillConvexPoly(inside, np.rint(hull * OUTLINE_CELLS + reach).astype(np.int32), 1)
    beyond, within = (cv2.distanceTransform(mask, cv2.DIST_L2, 5) for mask in (1 - inside, inside))
    return (beyond - within) / np.float32(OUTLINE_CELLS)
