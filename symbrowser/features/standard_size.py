"""A symbol cleaned and brought to a standard size: where the paper's method and its baselines start."""

from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.features.cleaning import ink_mask, resized


@dataclass(frozen=True)
class StandardSymbol:
    ink: Array
    """(height, width) float32, from 0 for paper to 1 for ink, with a blank margin."""
    origin: Array
    """Where the centre of the first pixel of `ink` lies in the original image."""
    step: Array
    """The original's pixels per pixel of `ink`, in x and in y; the two differ only by rounding."""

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


def standard_symbol(image: Image, radius: float, margin: int) -> StandardSymbol:
    """Crop to the ink, and scale so that the smallest circle around it has the given radius in pixels."""
    mask, to_mask = ink_mask(image)
    outer = np.concatenate(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    ink, resizing = resized(mask.astype(np.float32), radius / (cv2.minEnclosingCircle(outer)[1] + 0.5))
    ink /= ink.max()  # thin strokes fade when reduced
    to_original = np.linalg.inv(resizing @ to_mask)[:2]
    return StandardSymbol(np.pad(ink, margin), to_original @ (-margin, -margin, 1), to_original.diagonal())
