"""Decides which of an image's two colours is the ink.

Paper usually has most of the area and most of the border. But a silhouette may have most of the area, and
a frame or a scanner's lid all of the border; then shape decides. All rules but one treat both colours
alike, so that a negative gives the same image.
"""

import cv2
import numpy as np

from symbrowser.core.arrays import Image

_FEWEST_MIDTONES = 12_000
"""Pixels. An image with fewer is small, or is no photograph."""
_MANY_MARKS = 100


def ink_is_light(grey: Image) -> bool:
    """Judge a small image, of up to a few hundred pixels a side."""
    if grey.min() == grey.max():
        return bool(grey.max() < 128)
    if (marks_are_light := _many_marks_are_light(grey)) is not None:
        return marks_are_light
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


def _many_marks_are_light(grey: Image) -> bool | None:
    """Judge a photographed page by its thin marks, which no shadow changes; None if they do not tell."""
    if cv2.countNonZero(cv2.inRange(grey, 32, 223)) < _FEWEST_MIDTONES:
        return None
    detail = grey - cv2.medianBlur(grey, 5).astype(np.float32)
    cubes = detail**3
    marks, _ = cv2.connectedComponents((np.abs(detail) > 0.25 * np.abs(detail).max()).view(np.uint8))
    return (
        bool(cubes.sum() > 0)
        if marks > _MANY_MARKS and abs(cubes.sum()) > 0.7 * np.abs(cubes).sum()
        else None
    )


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
