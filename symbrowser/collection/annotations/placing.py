"""From a file's own coordinates to the pixels of the image at hand, which may have been resized."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox
from symbrowser.collection.decoding.frames import Frame
from symbrowser.collection.documents import DocumentError
from symbrowser.collection.listing import File
from symbrowser.core.arrays import Image
from symbrowser.core.geometry import Box

_ROUNDING = 0.02
"""Pixels by which a file's few decimals may miss the edge that they mean."""


def place_marks(marked: MarkedPage, page: Frame, file: File) -> list[Box | None]:
    """Return each mark's box, or None where it covers none of the page."""
    size = width, height = page.size()
    stated = tuple(marked.size) if min(marked.size) >= 1 else size
    scale = across, down = width / stated[0], height / stated[1]
    scaled = [_pixels(mark, scale, size) for mark in marked.marks]
    if stated in (size, (1, 1)):
        return scaled
    if not math.isclose(across, down, rel_tol=0.03):
        cause = f"it is for {stated[0]:g} × {stated[1]:g} pixels, but {page.file.name} has {width} × {height}"
        raise DocumentError(file, cause, "Use the image that was annotated")
    if any(mark.right > 1.02 * width or mark.bottom > 1.02 * height for mark in marked.marks):
        return scaled
    # Some exports state the size of a master scan but measure on the copy. Only the ink can tell.
    plain = [_pixels(mark, (1, 1), size) for mark in marked.marks]
    image = page.load()
    return max(scaled, plain, key=lambda boxes: _busyness(image, boxes))


def _pixels(mark: StatedBox, scale: tuple[float, float], size: tuple[int, int]) -> Box | None:
    left = max(0, math.floor(mark.left * scale[0] + _ROUNDING))
    top = max(0, math.floor(mark.top * scale[1] + _ROUNDING))
    right = min(size[0], math.ceil(mark.right * scale[0] - _ROUNDING))
    bottom = min(size[1], math.ceil(mark.bottom * scale[1] - _ROUNDING))
    return Box(left, top, right - left, bottom - top) if right > left and bottom > top else None


def _busyness(image: Image, boxes: Sequence[Box | None]) -> float:
    """Sum the boxes' mean local contrast."""
    square = np.ones((3, 3), np.uint8)
    return sum(cv2.morphologyEx(box.crop(image), cv2.MORPH_GRADIENT, square).mean() for box in boxes if box)
