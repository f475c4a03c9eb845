"""A symbol cleaned and brought to a standard size: where the paper's method and its baselines start."""

from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image

_SPECK_SHARE = 0.004
"""Of the largest piece of ink: anything smaller is noise."""


@dataclass(frozen=True)
class Canvas:
    ink: Array
    """(height, width) float32, from 0 for paper to 1 for ink, with a blank margin."""
    origin: Array
    """Where the centre of the canvas's first pixel lies in the original image."""
    step: Array
    """The original's pixels per canvas pixel, in x and in y; the two differ only by rounding."""

    @property
    def grey(self) -> Image:
        return (255.5 - 255 * self.ink).astype(np.uint8)

    def in_original(self, points: Array) -> Array:
        return self.origin + points * self.step

    def outlines(self) -> list[Array]:
        """Return each inner and outer contour as (points, 2), a pixel apart."""
        mask = (self.ink >= 0.35).view(np.uint8)
        found, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        return [outline[:, 0].astype(np.float32) for outline in found]

    def contour(self, count: int) -> Array:
        """Return (count, 2) points spaced evenly by length along all the contours."""
        outlines = self.outlines()
        starts = np.concatenate(outlines)
        strides = np.concatenate([np.roll(outline, -1, axis=0) for outline in outlines]) - starts
        ends = np.cumsum(np.maximum(np.hypot(*strides.T), 1))
        places = np.interp((np.arange(count) + 0.5) / count * ends[-1], [0, *ends], np.arange(len(ends) + 1))
        before = places.astype(int)
        return (starts[before] + (places - before)[:, None] * strides[before]).astype(np.float32)


def to_canvas(image: Image, radius: float, margin: int) -> Canvas:
    """Crop to the ink, and scale so that the smallest circle around it has the given radius in pixels."""
    level = cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[0]
    dark = (image <= level).view(np.uint8) if image.min() < image.max() else np.ones_like(image)
    ink_level = cv2.mean(image, dark)[0]
    paper_level = cv2.mean(image, 1 - dark)[0] if not dark.all() else ink_level + 1
    kept = _without_specks(dark)
    x, y, width, height = cv2.boundingRect(kept)
    window = np.s_[y : y + height, x : x + width]
    levels = np.clip((paper_level - np.arange(256)) / (paper_level - ink_level), 0, 1).astype(np.float32)
    ink = cv2.LUT(image[window], levels) * cv2.dilate(kept[window], np.ones((3, 3), np.uint8))

    outer = np.concatenate(cv2.findContours(kept[window], cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    scale = radius / (cv2.minEnclosingCircle(outer)[1] + 0.5)
    size = np.maximum(np.rint([width * scale, height * scale]), 1).astype(int)
    ink = cv2.resize(ink, size.tolist(), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    ink /= max(ink.max(), 1e-6)  # thin strokes fade when reduced
    step = (width, height) / size
    return Canvas(np.pad(ink, margin), np.array([x, y]) + (0.5 - margin) * step - 0.5, step)


def _without_specks(mask: Array) -> Array:
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats(mask)
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    large = areas >= _SPECK_SHARE * areas.max()
    return mask if large[1:].all() else large.view(np.uint8)[pieces]
