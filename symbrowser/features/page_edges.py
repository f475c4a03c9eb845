"""A drawing as oriented edge points, at every halving of its resolution.

Points can be turned and scaled exactly, and a hairline has as many of them as a bold stroke.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.parallel import spans

WORKING_SIZE = 40
"""A symbol is looked at in the octave where it is between this many pixels across and twice as many."""

_PAPER_CELL = 16
_PAPER_REACH = 15
_FAINTEST_INK = 0.15
_HALVING_GAIN = 1.5  # keeps thin lines dark from octave to octave, while specks fade
_WEAKEST_EDGE = 130.0  # Sobel's response; a sharp step from paper to ink gives about 700
_BAND_ROWS = 512
_BAND_OVERLAP = 6


@dataclass(frozen=True)
class Edges:
    """One octave's edge points, in raster order."""

    points: Array
    """(points, 3) float32: x and y in the page's own pixels, and the direction towards the ink."""
    rows: Array
    """(rows + 1,) where each pixel row of the octave starts in `points`."""
    step: float
    """Page pixels to one pixel of the octave."""


def octave_for(size: float) -> int:
    return max(int(np.floor(np.log2(size / WORKING_SIZE))), 0)


def ink_of(image: Image) -> Image:
    """Return how much ink covers each pixel, from 0 to 255, whatever the paper's shade and the lighting."""
    height, width = image.shape
    cells = (-(-width // _PAPER_CELL), -(-height // _PAPER_CELL))
    paper: Array
    if max(cells) <= _PAPER_REACH:  # a cut-out symbol may leave no whole cell of bare paper
        paper = np.full_like(image, np.percentile(image, 97))
    else:
        paper = cv2.resize(image, cells, interpolation=cv2.INTER_AREA)
        paper = cv2.morphologyEx(paper, cv2.MORPH_CLOSE, np.ones((_PAPER_REACH, _PAPER_REACH), np.uint8))
        paper = np.maximum(paper, int(0.6 * np.percentile(paper, 90)))  # a wide black wall is no shadow
        paper = cv2.resize(cv2.blur(paper, (5, 5)), (width, height))
    darkness = cv2.subtract(paper, image, dst=paper)
    counts = cv2.calcHist([darkness], [0], None, [256], [0, 256]).ravel()
    counts[: max(int(np.flatnonzero(counts)[-1]) // 3, 12)] = 0
    full = max(int(np.searchsorted(np.cumsum(counts), 0.75 * counts.sum())), 40)
    levels = np.interp(np.arange(256), [_FAINTEST_INK * full, full], [0, 255]).astype(np.uint8)
    return cv2.LUT(darkness, levels, dst=darkness)


def octaves_of(ink: Image) -> Iterator[Image]:
    """Yield the ink at full size, then halved again and again while a symbol could still fit."""
    yield ink
    while max(ink.shape) >= 2 * WORKING_SIZE:
        if ink.shape[0] % 2 or ink.shape[1] % 2:
            ink = np.pad(ink, ((0, ink.shape[0] % 2), (0, ink.shape[1] % 2)))
        ink = cv2.resize(ink, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        ink = cv2.convertScaleAbs(ink, alpha=_HALVING_GAIN)
        yield ink


def edges_of(ink: Image, octave: int) -> Edges:
    """Find the crests of the gradient to a fraction of a pixel. Beyond the image lies bare paper."""
    found, counts = [], []
    for band in spans(len(ink) + 2, _BAND_ROWS):  # one row more on each side, for ink at the very border
        top, bottom = band.start - 1 - _BAND_OVERLAP, band.stop - 1 + _BAND_OVERLAP
        missing = (max(-top, 0), max(bottom - len(ink), 0))
        points, rows = _crests(np.pad(ink[max(top, 0) : bottom], (missing, (_BAND_OVERLAP, _BAND_OVERLAP))))
        points[:, :2] += (0.5 - _BAND_OVERLAP, 0.5 + top)
        found.append(points)
        counts.append(np.bincount(rows, minlength=band.stop - band.start))
    points = np.concatenate(found)
    points[:, :2] *= 2**octave
    starts = np.concatenate([[0], np.cumsum(np.concatenate(counts))[1:]])
    return Edges(points, starts.astype(np.int64), float(2**octave))


def _crests(band: Image) -> tuple[Array, Array]:
    smooth = cv2.GaussianBlur(band, (5, 5), 0.7)
    across, down = (cv2.Sobel(smooth, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    strength = np.sqrt(across * across + down * down)  # OpenCV's own rounds by the array's address
    strong = strength > _WEAKEST_EDGE
    strong[:_BAND_OVERLAP] = strong[-_BAND_OVERLAP:] = False
    at = np.flatnonzero(strong)
    sideways = np.abs(across.flat[at]) > np.abs(down.flat[at])
    stride = np.where(sideways, 1, band.shape[1])
    before, here, after = strength.flat[at - stride], strength.flat[at], strength.flat[at + stride]
    crest = (here > before) & (here >= after)
    at, sideways = at[crest], sideways[crest]
    before, here, after = before[crest], here[crest], after[crest]
    shift = 0.5 * (before - after) / (before - 2 * here + after)
    y, x = np.divmod(at, band.shape[1])
    columns = [x + shift * sideways, y + shift * ~sideways, np.arctan2(down.flat[at], across.flat[at])]
    return np.column_stack(columns).astype(np.float32), y - _BAND_OVERLAP
