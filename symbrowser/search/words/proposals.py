"""Where the words on a page may be: runs of ink along a line, set off by gaps wider than those within.

Gaps are ambiguous in handwriting, so proposals overlap, and the search decides between them.
Lengths are in units of the writing's height, so resolution does not matter.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.geometry import Box
from symbrowser.features.page_edges import ink_of

_UNIT = 48
"""Pixels to the writing's height, once the page is rescaled."""
_LARGEST_PIXELS = 40e6
_INK = 8  # so faint that hairlines keep a word in one piece
_COARSE = 4
_CORE = 0.3  # gaps are measured this near the line's middle, where no loop overhangs them
_LEAST_BODY = 0.8
_GAP_SLACK = 0.1
_USUAL_GAP = 0.3
_SPACE = 1.0  # a gap that no word spans
_LONGEST = 14
_LEAST_CLARITY = 0.75
_LEAST_SHARE = 0.45  # of the clarity of the clearest proposal with the same ink
_MARGIN = 0.15
_LEAST_HEIGHT = 1.1


@dataclass(frozen=True)
class Proposal:
    box: Box
    image: Image
    """The word's own ink, without its neighbours' strokes."""
    clarity: float
    """The narrower gap at its ends over the widest gap within."""


def propose_words(page: Image) -> list[Proposal]:
    ink = ink_of(page)
    zoom = min(_UNIT / _writing_height(ink), 2.0, np.sqrt(_LARGEST_PIXELS / ink.size))
    size = [max(round(side * zoom), _COARSE) for side in ink.shape[::-1]]
    ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
    marks = _without_rules((ink > _INK).astype(np.uint8))
    y, x = np.nonzero(marks)
    if not len(y):
        return []
    line, rise = _lines(marks, x, y)
    piece, line = _pieces(cv2.connectedComponents(marks)[1][y, x], line, rise)
    along = x + _slant(x, rise, line) * rise

    proposals = []
    for members in _groups(line):
        for chosen, clarity in _runs(along[members], rise[members], piece[members]):
            cut = _cut_out(ink, x[members[chosen]], y[members[chosen]])
            if cut is not None:
                left, top, right, bottom = (
                    np.clip(np.rint(cut[0] / zoom), 0, page.shape[::-1] * 2).astype(int).tolist()
                )
                proposals.append(Proposal(Box(left, top, right - left, bottom - top), cut[1], clarity))
    return proposals


def _groups(labels: Array) -> list[Array]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _writing_height(ink: Image) -> float:
    """The height of a typical connected piece, weighted by width so that specks do not count."""
    stats = cv2.connectedComponentsWithStats((ink > 80).astype(np.uint8))[2][1:]
    widths, heights = stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT]
    plausible = (heights >= 6) & (widths < 10 * heights) & (widths < 0.5 * max(ink.shape))
    if not plausible.any():
        return _UNIT
    height = np.quantile(heights[plausible], 0.7, weights=widths[plausible], method="inverted_cdf")
    # Faint writing falls into small pieces, but the spacing of its lines stays the same.
    strips = cv2.resize(ink, (8, len(ink)), interpolation=cv2.INTER_AREA).astype(np.float32)
    strips -= cv2.blur(strips, (1, 3 * height))
    lags = np.arange(height, min(5 * height, len(ink)))
    echoes = np.array([np.vdot(strips[lag:], strips[:-lag]) for lag in lags])
    if echoes.max(initial=0) > 0.15 * np.vdot(strips, strips):
        first = np.argmax(echoes > 0.6 * echoes.max())  # every second line echoes too
        spacing = lags[first + np.argmax(echoes[first : first + height // 2])]
        return float(np.clip(0.58 * spacing, height, 2 * height))
    return float(height)


def _without_rules(marks: Array) -> Array:
    """Remove ruled lines, underlining, the scanner's black border, and specks."""
    widened = cv2.dilate(marks, np.ones((3, 3), np.uint8))
    for shape in ((1, 5 * _UNIT + 1), (3 * _UNIT + 1, 1), (_UNIT // 2 + 1,) * 2):
        rules: Array = cv2.morphologyEx(widened, cv2.MORPH_OPEN, np.ones(shape, np.uint8), borderValue=0)
        marks = marks & ~rules
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marks)
    return marks & (stats[:, cv2.CC_STAT_AREA] >= 8).take(np.asarray(labels, np.int32))


def _lines(marks: Array, x: Array, y: Array) -> tuple[Array, Array]:
    """Return each ink pixel's nearest line of writing, and its height above that line's middle."""
    size = [-(-side // _COARSE) for side in marks.shape[::-1]]
    density: Array = cv2.resize(marks.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    unit = _UNIT / _COARSE
    density = cv2.GaussianBlur(density, (0, 0), sigmaX=1.2 * unit, sigmaY=0.22 * unit)
    crests = density >= cv2.dilate(density, np.ones((int(1.2 * unit) | 1, 1), np.uint8))
    crests &= density > 0.2 * np.median(density[y // _COARSE, x // _COARSE])
    lines = cv2.connectedComponents(cv2.dilate(crests.astype(np.uint8), np.ones((3, 5), np.uint8)))[1]
    nearest = cv2.distanceTransformWithLabels(
        (~crests).astype(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    rows, columns = np.nonzero(crests)  # in the order of the labels
    crest = nearest[y // _COARSE, x // _COARSE] - 1
    return lines[rows, columns][crest], (rows[crest] + 0.5) * _COARSE - y


def _pieces(component: Array, line: Array, rise: Array) -> tuple[Array, Array]:
    """Give each connected piece whole to one line, unless it joins the cores of two; those are cut."""
    pairs, pair = np.unique(component.astype(np.int64) << 32 | line, return_inverse=True)
    core = np.bincount(pair, np.abs(rise) < 0.15 * _UNIT)
    order = np.lexsort((np.bincount(pair), core, pairs >> 32))
    chief = order[np.searchsorted(pairs[order] >> 32, pairs >> 32, side="right") - 1]
    piece = np.where(core > 1.5 * _UNIT, np.arange(len(pairs)), chief)[pair]
    rise[piece != pair] = np.copysign(_UNIT, -rise[piece != pair])  # a tail that strays into the next line
    return piece, pairs[piece] & 0xFFFFFFFF


def _slant(x: Array, rise: Array, line: Array) -> float:
    """Return the shear that makes the page's strokes stand most upright."""
    near = np.abs(rise) < 0.6 * _UNIT
    places, rise = x[near] + _UNIT + line[near] * (x.max() + 2 * _UNIT), rise[near]
    shears = np.linspace(-1.4, 0.6, 11)
    sharpness = [(np.bincount(np.rint(places + shear * rise).astype(int)) ** 2).sum() for shear in shears]
    return float(shears[np.argmax(sharpness)])


def _runs(along: Array, rise: Array, piece: Array) -> Iterator[tuple[Array, float]]:
    """Yield the pixels of each likely word of one line, and its clarity."""
    bodies, dots = [], []
    for members in _groups(piece):
        core = along[members[np.abs(rise[members]) < _CORE * _UNIT]]
        if len(core) > _LEAST_BODY * _UNIT:
            bodies.append((core.min(), core.max(), members))
        elif len(core) or np.abs(rise[members]).min() < 0.7 * _UNIT:
            dots.append(members)
    if not bodies:
        return
    bodies.sort(key=lambda body: body[0])
    starts = np.array([body[0] for body in bodies]) / _UNIT
    ends = np.maximum.accumulate([body[1] for body in bodies]) / _UNIT
    dot_places = np.array([along[members].mean() for members in dots]) / _UNIT
    for first, last, clarity in _spans(starts, ends):
        own = np.flatnonzero((dot_places > starts[first] - 0.1) & (dot_places < ends[last] + 0.1))
        yield (
            np.concatenate([body[2] for body in bodies[first : last + 1]] + [dots[at] for at in own]),
            clarity,
        )


def _spans(starts: Array, ends: Array) -> list[tuple[int, int, float]]:
    """Return the first and last piece, and the clarity, of each run of pieces that may be a word."""
    gaps = np.clip(np.concatenate([[np.inf], starts[1:] - ends[:-1], [np.inf]]), 0, _SPACE) + _GAP_SLACK
    spans, clearest = [], np.zeros(len(starts))
    for first in range(len(starts)):
        for last in range(first, len(starts)):
            widest = gaps[first + 1 : last + 1].max(initial=_USUAL_GAP)
            if widest >= _SPACE or (last > first and ends[last] - starts[first] > _LONGEST):
                break
            spans.append((first, last, float(min(gaps[first], gaps[last + 1]) / widest)))
            clearest[first : last + 1] = np.maximum(clearest[first : last + 1], spans[-1][2])
    return [
        (first, last, clarity)
        for first, last, clarity in spans
        if clarity >= max(_LEAST_CLARITY, _LEAST_SHARE * clearest[first : last + 1].max())
    ]


def _cut_out(ink: Image, x: Array, y: Array) -> tuple[Array, Image] | None:
    """Return the corners and the picture of some ink pixels, unless they are too few to be a word."""
    if len(x) < 3 * _UNIT or min(np.ptp(x), np.ptp(y)) < 0.25 * _UNIT:
        return None
    margin = round(_MARGIN * _UNIT)
    left, top = x.min() - margin, y.min() - margin
    right, bottom = x.max() + 1 + margin, y.max() + 1 + margin
    image = np.full((bottom - top, right - left), 255, np.uint8)
    image[y - top, x - left] -= ink[y, x]
    short = max(_LEAST_HEIGHT * _UNIT - len(image), 0) / 2  # a word of small letters still fills its line
    return np.array([left, top - short, right, bottom + short]), image
