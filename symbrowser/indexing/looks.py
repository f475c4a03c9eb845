"""A page's look: a thumbnail too coarse to notice another encoder or decoder, by which it is known again."""

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image

_SIDE = 16
LOOK_BYTES = _SIDE * _SIDE
_SAME_WITHIN = 0.04
"""The share of the ink that may differ. A good JPEG moves about 1%; two plans of one building, 7%."""


def look_of(image: Image) -> Array:
    """Return each cell's ink, from 0 for the palest cell to 255 for the darkest."""
    # Thin lines would round away in bytes, so the last steps are made in floats.
    size = [min(side, 32 * _SIDE) for side in image.shape[::-1]]
    reduced = cv2.resize(image, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    cells = cv2.resize(reduced, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).ravel()
    return np.rint((cells.max() - cells) * (255 / max(np.ptp(cells), 1e-3))).astype(np.uint8)


def look_alike(look: Array, looks: Array) -> Array:
    """Tell which of (n, LOOK_BYTES) show the same thing as `look`."""
    differences = np.abs(looks.astype(np.int16) - look).sum(axis=-1)
    return differences <= _SAME_WITHIN * look.sum()
