"""Turns any grey levels, with or without transparency, into dark ink on light paper."""

import cv2
import numpy as np

from symbrowser.collection.decoding.polarity import ink_is_light
from symbrowser.core.arrays import Array, Image
from symbrowser.core.errors import ImageError

FAINT = 64
"""A range of grey levels below which a conversion looks for more contrast."""
_BLANK = 12
_GLANCE = 256


def require_ink(image: Image) -> Image:
    if not image.size or contrast(image) < _BLANK:
        raise ImageError("it has no ink")
    return image


def contrast(image: Image) -> int:
    return int(image.max()) - int(image.min())


def to_bytes(values: Array) -> Image:
    """Bring levels of any type to 0-255: by their evident full scale, or stretched if that is faint."""
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        finite = np.isfinite(values)
        values = np.where(finite, values, np.median(values[finite]) if finite.any() else 0)
    low, high = float(values.min()), float(values.max())
    full = next((scale for scale in (1, 255, 65535) if high <= scale), 0)
    if low < 0 or not full or (high - low) * 255 < FAINT * full:
        offset, gain = low, 255 / ((high - low) or 1)
    else:
        offset, gain = 0.0, 255 / full
    levels = np.empty(values.shape, np.uint8)
    for top in range(0, len(values), 256):
        levels[top : top + 256] = np.rint((values[top : top + 256] - np.float64(offset)) * gain)
    return levels


def dark_on_light(grey: Image, alpha: Image | None = None) -> Image:
    """Return the image with dark ink, reusing the memory of the arguments."""
    if alpha is not None and contrast(alpha):
        if _alpha_is_ink(_glance(grey, 4 * _GLANCE), _glance(alpha, 4 * _GLANCE)):
            return require_ink(np.invert(alpha, out=alpha))
        _lay_on_paper(grey, alpha)
    elif alpha is not None and not alpha.any():
        raise ImageError("it has no ink")
    require_ink(grey)
    return np.invert(grey, out=grey) if ink_is_light(_glance(grey, _GLANCE)) else grey


def _glance(image: Image, side: int) -> Image:
    """Thin an image out evenly, keeping its first and last rows and columns."""
    step = max(image.shape) / side
    if step <= 1:
        return image
    rows, columns = (np.linspace(0, size - 1, int(size / step) + 1, dtype=int) for size in image.shape)
    return image[np.ix_(rows, columns)]


def _alpha_is_ink(grey: Image, alpha: Image) -> bool:
    """Tell ink on transparency from a picture, with paper or fills of its own, that has clear parts."""
    solid = alpha > alpha.max() // 2
    if not solid.any() or contrast(grey[solid]) < FAINT:
        return True
    # Light strokes among coloured ones lie along the transparency; light fills are fenced off from it.
    light = solid & (grey > 255 - FAINT)
    rim = cv2.dilate((~solid).view(np.uint8), None) > 0  # type: ignore[call-overload]
    return bool((light & rim).sum() > 0.15 * light.sum())


def _lay_on_paper(grey: Image, alpha: Image) -> None:
    solid = _glance(alpha, _GLANCE) > 127
    # Clear corners of a picture take its own background.
    paper = int(np.median(_glance(grey, _GLANCE)[solid])) if solid.mean() > 0.8 else 255
    for top in range(0, len(grey), 256):
        rows, cover = grey[top : top + 256], alpha[top : top + 256].astype(np.uint16)
        rows[:] = (rows * cover + paper * (255 - cover) + 127) // 255
