"""How release 0.1.0 told ink from paper. Frozen: its verdicts are keyed by exactly these pixels."""

import cv2
import numpy as np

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


def ink_is_light(grey: Image) -> bool:
    """Judge a small image, of up to a few hundred pixels a side."""
    if grey.min() == grey.max():
        return bool(grey.max() < 128)
    _, light = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    area = cv2.countNonZero(light) / light.size
    border = float(np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]]).mean())
    if min(area, border) > 0.7 or max(area, border) < 0.3:
        return area < 0.5
    if _is_shading(grey, light):
        detail = grey - cv2.medianBlur(grey, 9).astype(np.float32)
        return bool((detail**3).sum() > 0)
    if area > 0.5:
        return _majority_is_ink(light, area, border)
    if border < 0.02 and area > 0.35 and _largest_piece(light)[1] < 0.8:
        # Bold light marks on dark, or the gaps in a heavy dark outline? The second is far more common.
        return False
    return not _majority_is_ink(1 - light, 1 - area, 1 - border)


def _is_shading(grey: Image, light: Image) -> bool:
    """Tell whether the two colours merge gradually, as the lit and shaded parts of a photograph do."""
    square = np.ones((3, 3), np.uint8)
    edge = cv2.morphologyEx(light, cv2.MORPH_GRADIENT, square) > 0
    step = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, square)[edge]
    return bool(np.median(step) < 0.25 * (grey[light > 0].mean() - grey[light == 0].mean()))


def _majority_is_ink(majority: Image, area: float, border: float) -> bool:
    if border > 0.85:
        return _is_written_sheet(_largest_piece(1 - majority)[0])
    if border > 0.5 and area > 0.6:
        return False
    piece, whole = _largest_piece(majority)
    if _is_written_sheet(piece):
        return False
    if border < 0.25:
        # Enclosed: a silhouette, unless lines cut it up or it is paper within a frame.
        return whole > 0.8 and not _is_framed(piece)
    # Cropped tightly: ink hangs together, and cuts the paper into pieces.
    return whole > 0.9 and _largest_piece(1 - majority)[1] < 0.7


def _largest_piece(mask: Image) -> tuple[Image, float]:
    """Return the largest connected part of a mask, and its share of the mask."""
    _, parts, statistics, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    areas = statistics[1:, cv2.CC_STAT_AREA]
    return (parts == 1 + areas.argmax()).view(np.uint8), areas.max() / areas.sum()


def _is_written_sheet(piece: Image) -> bool:
    """Tell whether a shape is a mostly solid rectangle with many marks on it."""
    outlines, _ = cv2.findContours(piece, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(max(outlines, key=cv2.contourArea))
    _, (width, height), _ = cv2.minAreaRect(hull)
    rectangular = cv2.contourArea(hull) > 0.93 * width * height
    return len(outlines) > 20 and rectangular and cv2.countNonZero(piece) > 0.65 * width * height


def _is_framed(piece: Image) -> bool:
    """Tell whether a shape is an upright rectangle that has a mark on it or nearly fills the image."""
    outlines, _ = cv2.findContours(piece, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    outer = max(outlines, key=cv2.contourArea)
    *_, width, height = cv2.boundingRect(outer)
    rectangular = cv2.contourArea(outer) > 0.9 * (width - 1) * (height - 1)
    return bool(rectangular and (len(outlines) > 1 or piece.mean() > 0.75))
