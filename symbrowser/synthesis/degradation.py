"""Makes an image look turned, rescaled, drawn by hand and badly scanned."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from symbrowser.core.arrays import Array, Image

_SWAY = ((3, 0.05), (6, 0.016), (14, 0.004))
"""A hand's errors, from proportions to tremor: knots across the drawing, and their spread as its share."""


@dataclass(frozen=True)
class Degradation:
    angle: float = 0.0
    """Degrees, anticlockwise."""
    scale: float = 1.0
    distortion: float = 0.0
    """From 0 to 1."""
    noise: float = 0.0
    """From 0 to 1."""


def degrade(image: Image, degradation: Degradation, rng: Generator) -> Image:
    """Return a degraded copy, on a canvas that grows so that no ink is lost.

    With generators of one seed, the distortion keeps its shape as the amounts change.
    """
    hand, scanner = rng.spawn(2)
    if degradation.distortion:
        image = distort(image, degradation.distortion, hand)
    if degradation.angle % 360 or degradation.scale != 1:
        image = turn(image, degradation.angle, degradation.scale)
    return add_kanungo_noise(image, degradation.noise, scanner) if degradation.noise else image.copy()


def turn(image: Image, angle: float, scale: float = 1.0) -> Image:
    """Rotate anticlockwise, by degrees, and rescale."""
    paper = _paper(image)
    if scale < 1:
        # Averaging keeps the thin lines that a warp would step over.
        size = [max(1, round(side * scale)) for side in image.shape[::-1]]
        image, scale = cv2.resize(image, size, interpolation=cv2.INTER_AREA), 1.0
    sides = np.array(image.shape[::-1])
    matrix = cv2.getRotationMatrix2D(((sides - 1) / 2).tolist(), angle, scale)
    canvas = np.ceil(np.abs(matrix[:, :2]) @ sides - 1e-6).astype(int)
    matrix[:, 2] += (canvas - sides) / 2
    return cv2.warpAffine(image, matrix, canvas.tolist(), flags=cv2.INTER_LINEAR, borderValue=paper)


def distort(image: Image, amount: float, rng: Generator) -> Image:
    """Bend the image by a smooth random field, as a hand strays from the shape it means."""
    extent = math.sqrt(image.size)
    knots = [rng.normal(0, spread * extent * amount, (count, count, 2)) for count, spread in _SWAY]
    # Cubic interpolation overshoots its knots, by less than half.
    margin = math.ceil(1.4 * sum(np.abs(grid).max() for grid in knots))
    height, width = (side + 2 * margin for side in image.shape)
    coarse = sum(_enlarge(grid, 64, 64, cv2.INTER_CUBIC) for grid in knots)
    field = _enlarge(np.asarray(coarse), width, height, cv2.INTER_LINEAR)
    x = field[..., 0] + np.arange(-margin, width - margin, dtype=np.float32)
    y = field[..., 1] + np.arange(-margin, height - margin, dtype=np.float32)[:, None]
    bent = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderValue=_paper(image))
    inside = (x > -1) & (x < image.shape[1]) & (y > -1) & (y < image.shape[0])
    left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
    return bent[top : top + height, left : left + width] if width else image


def add_kanungo_noise(image: Image, amount: float, rng: Generator) -> Image:
    """Return a black-and-white scan after Kanungo et al., "Global and local document degradation models".

    A pixel at distance d from the other colour flips with probability a exp(-b d^2) + eta, and a closing
    then joins the flecks. One amount from 0 to 1 sets all three. Both colours share them.
    """
    _, ink = cv2.threshold(image, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    distance = sum(cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (ink, 1 - ink))
    squared = np.square(np.minimum(distance, 10, dtype=np.float32))
    chance = 0.75 * amount * np.exp(-(1.2 - 0.8 * amount) * squared) + 0.02 * amount**2
    ink = np.bitwise_xor(ink, rng.random(image.shape, np.float32) < chance)
    # An even kernel needs opposite anchors, or the closing moves the image by a pixel.
    square = np.ones((2, 2), np.uint8)
    closed = cv2.erode(cv2.dilate(ink, square, anchor=(1, 1)), square, anchor=(0, 0))
    return (1 - closed) * np.uint8(255)


def _enlarge(grid: Array, width: int, height: int, interpolation: int) -> Array:
    return cv2.resize(grid.astype(np.float32), (width, height), interpolation=interpolation)


def _paper(image: Image) -> int:
    """Return the usual level of the light pixels, so that new corners match the old paper."""
    levels = image[:: 1 + len(image) // 128, :: 1 + image.shape[1] // 128]
    return int(np.median(levels[levels >= (int(image.min()) + int(levels.max())) / 2]))
