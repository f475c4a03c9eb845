"""Places in an image: (x, y) in its own pixels, from the top left."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symbrowser.core.arrays import Array, Image


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def crop(self, image: Image) -> Image:
        """Return the part of the box that lies inside the image."""
        bottom, right = max(self.y + self.height, 0), max(self.x + self.width, 0)
        return image[max(self.y, 0) : bottom, max(self.x, 0) : right]


def enclosing(boxes: Sequence[Box]) -> Box:
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top)


def in_reading_order(pages: Array, boxes: Array) -> Array:
    """Return the rows page by page and line by line. Boxes whose middles are about level are in one line."""
    boxes = np.reshape(boxes, (-1, 4))
    middles = boxes[:, 1] + boxes[:, 3] / 2
    order = np.lexsort((middles, pages))
    breaks = (np.diff(pages[order]) != 0) | (np.diff(middles[order]) > 0.4 * boxes[order[1:], 3])
    return order[np.lexsort((boxes[order, 0], np.cumsum(np.append(0, breaks))[: len(order)]))]


def shared_areas(box: Array, boxes: Array) -> Array:
    corners = np.maximum(box[:2], boxes[:, :2]), np.minimum(box[:2] + box[2:], boxes[:, :2] + boxes[:, 2:])
    return np.maximum(corners[1] - corners[0], 0).prod(axis=1)


def overlaps(box: Sequence[int] | Array, boxes: Array) -> Array:
    """Return the intersection over union of a box with each of (boxes, 4)."""
    box = np.asarray(box)
    shared = shared_areas(box, boxes)
    return shared / np.maximum(box[2:].prod() + boxes[:, 2:].prod(axis=1) - shared, 1)


def same_box(box: Sequence[int] | Array, boxes: Sequence[Box] | Array) -> int | None:
    """Return which of the boxes marks the same thing: the best overlap, if that is at least a half."""
    shares = overlaps(box, np.reshape(boxes, (-1, 4)))
    return int(shares.argmax()) if shares.max(initial=0) >= 0.5 else None
