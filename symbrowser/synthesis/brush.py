"""The sketch pad's pen and eraser."""

import cv2
import numpy as np

from symbrowser.core.arrays import Image

_SUBPIXEL_BITS = 4


def brushed(
    image: Image, start: tuple[float, float], end: tuple[float, float], width: float, *, erase: bool
) -> Image:
    """Return a copy with one more line. The eraser paints the image's own paper, so it leaves no edge."""
    grey = float(np.percentile(image[::3, ::3], 80)) if erase else 0
    if erase and grey < 128:  # nearly all ink, as in a tight crop of a silhouette
        grey = float(image.max())
    ends = [tuple(round(value * (1 << _SUBPIXEL_BITS)) for value in point) for point in (start, end)]
    return cv2.line(image.copy(), ends[0], ends[1], grey, max(1, round(width)), cv2.LINE_AA, _SUBPIXEL_BITS)
