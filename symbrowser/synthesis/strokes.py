"""Line drawings as strokes, which can be posed before they become pixels."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image

_OVERSAMPLING = 4
_SUBPIXEL_BITS = 4


class Stroke(NamedTuple):
    points: Array
    """(n, 2) x and y, with y downwards."""
    solid: bool = False


def parse_stroke(text: str) -> Stroke:
    """Read a stroke such as `solid circle 0 0 4`; resources/symbols/architectural.toml lists the shapes."""
    shape, *numbers = text.removeprefix("solid ").split()
    return Stroke(_SHAPES[shape](*map(float, numbers)), text.startswith("solid "))


def pose(
    strokes: Sequence[Stroke], scale: float, angle: float = 0.0, *, mirrored: bool = False
) -> list[Stroke]:
    """Mirror left to right, then turn anticlockwise by degrees, and scale, all about the origin."""
    matrix = cv2.getRotationMatrix2D((0, 0), angle, scale)[:, :2] * (-1 if mirrored else 1, 1)
    return [Stroke(stroke.points @ matrix.T, stroke.solid) for stroke in strokes]


def draw_strokes(strokes: Sequence[Stroke], pen: float, margin: int = 1) -> Image:
    """Draw in black on white that just holds the ink and a margin. Units are pixels."""
    points = np.concatenate([stroke.points for stroke in strokes])
    low, high = points.min(axis=0), points.max(axis=0)
    size = np.ceil(high - low + pen - 1e-6).astype(int) + 2 * margin
    shift = (size - low - high) / 2
    # OpenCV's pens have whole widths, so a finer canvas gives both fractional widths and smooth edges.
    canvas = np.full(size[::-1] * _OVERSAMPLING, 255, np.uint8)
    width = max(1, round(pen * _OVERSAMPLING) - 1)
    for stroke in strokes:
        fine = (stroke.points + shift) * _OVERSAMPLING - 0.5
        path = [np.rint(fine * 2**_SUBPIXEL_BITS).astype(np.int32)]
        if stroke.solid:
            cv2.fillPoly(canvas, path, 0, shift=_SUBPIXEL_BITS)
        cv2.polylines(canvas, path, False, 0, width, shift=_SUBPIXEL_BITS)
    return cv2.resize(canvas, size.tolist(), interpolation=cv2.INTER_AREA)


def _line(*numbers: float) -> Array:
    return np.reshape(numbers, (-1, 2))


def _polygon(*numbers: float) -> Array:
    return _line(*numbers, *numbers[:2])


def _arc(x: float, y: float, radius: float, start: float = 0, stop: float = 360) -> Array:
    angles = np.radians(np.linspace(start, stop, math.ceil(abs(stop - start) / 7.5) + 1))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def _ellipse(x: float, y: float, across: float, down: float) -> Array:
    return _arc(0, 0, 1) * (across, down) + (x, y)


def _box(left: float, top: float, right: float, bottom: float, radius: float = 0) -> Array:
    left, top, right, bottom = left + radius, top + radius, right - radius, bottom - radius
    corners = [(right, bottom), (left, bottom), (left, top), (right, top)]
    arcs = [_arc(x, y, radius, 90 * turn, 90 * turn + 90) for turn, (x, y) in enumerate(corners)]
    points = np.concatenate(arcs) if radius else np.array(corners)
    return np.concatenate([points, points[:1]])


def _curve(*numbers: float) -> Array:
    controls = _line(*numbers)
    along = np.linspace(0, 1, 17)
    weights = np.column_stack([math.comb(3, k) * along**k * (1 - along) ** (3 - k) for k in range(4)])
    return np.concatenate([weights @ controls[first : first + 4] for first in range(0, len(controls) - 1, 3)])


_SHAPES: dict[str, Callable[..., Array]] = {
    "line": _line,
    "polygon": _polygon,
    "box": _box,
    "circle": _arc,
    "ellipse": _ellipse,
    "arc": _arc,
    "curve": _curve,
}
