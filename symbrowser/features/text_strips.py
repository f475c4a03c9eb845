"""Brings a word or a line of writing to the one size and contrast that the reader knows."""

from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image

HEIGHT = 40
"""A strip's rows: the core zone, and one and a half times as much above it and below."""
CORE = 10.0
"""The height of an 'o' in a strip, in pixels."""
FRAME = 4
"""The columns of a strip that make one frame of the reader's output."""
_PERIOD = 6.1
"""The distance between downstrokes in a strip, which gives a letter about three frames."""
_SOLID = 0.4
_FAINTEST = 0.08
"""Ink that is fainter than this share of the paper's brightness is not strengthened further."""


@dataclass(frozen=True)
class Zone:
    """Where the small letters lie in an image of level writing, in its pixels."""

    centre: float
    core: float
    period: float
    """The usual distance between downstrokes."""

    @property
    def scales(self) -> tuple[float, float]:
        """The factors across and down that make a strip. Wide hands are narrowed, but not fully."""
        down = CORE / self.core
        return down * float(np.clip(_PERIOD / (self.period * down), 0.45, 1.9)) ** 0.8, down


def darkness(image: Image, reach: int) -> Array:
    """Return how much darker each pixel is than the paper within `reach` pixels, from 0 to 1."""
    step = max(1, reach // 6)
    height, width = image.shape
    small = cv2.resize(image, (-(-width // step), -(-height // step)), interpolation=cv2.INTER_AREA)
    side = reach // step | 1
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)), (side, side))
    paper = cv2.resize(np.maximum(paper, 1), (width, height), interpolation=cv2.INTER_LINEAR)
    return 1 - cv2.divide(image, paper, scale=255).astype(np.float32) / 255


def stretched(dark: Array, sample: Array | None = None) -> Array:
    """Scale darkness so that the paper is 0 and a firm stroke is 1, judging by all of it or by a part."""
    sample = dark if sample is None else sample
    counts = np.bincount((np.clip(sample, 0, 1) * 255).astype(np.uint8).ravel(), minlength=256)
    paper = int(np.searchsorted(np.cumsum(counts), 0.4 * sample.size))
    # Weighing by darkness finds the strokes' level, however little of the image they cover.
    mass = np.cumsum(counts * np.maximum(np.arange(256) - paper, 0) ** 3.0)
    firm = int(np.searchsorted(mass, 0.75 * mass[-1]))
    return np.clip((dark - paper / 255) / max((firm - paper) / 255, _FAINTEST), 0, 1).astype(np.float32)


def ink_of(image: Image) -> Array:
    """Return the ink of a cut-out word or line."""
    return stretched(darkness(image, max(15, min(image.shape))))


def zone_of(ink: Array) -> Zone:
    """Find the core zone: the rows that cross most strokes. Ruled lines cross none."""
    edges = np.abs(np.diff(np.maximum(ink, 0.15), axis=1, prepend=0.15)).sum(axis=1) + 1e-6
    edges = cv2.blur(edges[:, None], (1, 3))[:, 0]
    surplus = np.concatenate([[0], np.cumsum(edges - 0.8 * (edges @ edges) / edges.sum())])
    bottom = int(np.argmax(surplus - np.minimum.accumulate(surplus)))
    top = int(np.argmin(surplus[: bottom + 1]))
    core = max(bottom - top, 4)
    period = stroke_period(ink[top : top + core], core)
    # In "If" or "by" all rows cross as many strokes, and the spacing tells the size better.
    return Zone((top + bottom) / 2, float(np.clip(core, 0.8 * period, 2.3 * period)), period)


def stroke_period(core_rows: Array, core: float) -> float:
    """Return the usual distance between strokes along the rows, leaving out gaps between words."""
    solid = core_rows > _SOLID
    rows, columns = np.nonzero(solid[:, 1:] & ~solid[:, :-1])
    steps = np.diff(columns)[np.diff(rows) == 0]
    steps = steps[(steps > 0.15 * core) & (steps < 2.5 * core)]
    # A word of one or two strokes says little, so a few usual steps are counted in.
    return float(np.exp(np.log(np.concatenate([steps, np.full(4, 0.6 * core)])).mean()))


def inked_columns(ink: Array, zone: Zone) -> slice:
    """Return the columns that hold ink near the core zone, with a margin."""
    near = ink[max(0, int(zone.centre - 1.5 * zone.core)) : int(zone.centre + 1.5 * zone.core) + 1]
    columns = np.flatnonzero((near > _SOLID / 2).any(axis=0))
    if not len(columns):
        return slice(0, ink.shape[1])
    margin = int(zone.core / 2)
    return slice(max(0, columns[0] - margin), min(ink.shape[1], columns[-1] + 1 + margin))


def strip_of(ink: Array, zone: Zone, enlarged: float = 1.0) -> Array:
    """Resample to a strip: float32, `HEIGHT` rows, and a whole number of frames."""
    across, down = (scale * enlarged for scale in zone.scales)
    width = max(2, round(ink.shape[1] * across / FRAME)) * FRAME
    rows = max(1, round(len(ink) * down))
    small = cv2.resize(ink, (width, rows), interpolation=cv2.INTER_AREA if down < 1 else cv2.INTER_LINEAR)
    height = round(HEIGHT * enlarged)
    shift = np.array([[1, 0, 0], [0, 1, round(height / 2 - zone.centre * rows / len(ink))]], np.float32)
    return cv2.warpAffine(small, shift, (width, height))
