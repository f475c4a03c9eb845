"""Brings a handwritten word to a standard contrast, skew, slant, size and spacing.

Every estimate is a smooth average over the ink, not the position of a peak, so that two writings of
one word are treated alike even where the estimate is off.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.geometry import Box

HEIGHT = 64
CORE_HEIGHT = 24
"""The height given to the core zone: the band of letters such as 'o' and 'n'."""
WIDEST = 4096

_MARGIN = 6
_MOST_PIXELS = 1 << 20
_WORKING_HEIGHT = 96
_FAINTEST_INK = (0.1, 0.35)
"""As shares of the pen's usual darkness: on clean paper, to keep hairlines, and on the roughest."""
_GRAIN_MARGIN = 3
_SKEWS = np.linspace(-0.2, 0.2, 9)
_USUAL_SKEW = 0.07
_STRAY_SHARE = 0.004
"""So much of the ink at either end may be a flourish or a speck, and does not count towards the width."""

_SQUASH = 0.5
_FROM_MIDDLE = np.linspace(-1, 1, HEIGHT)
_UPRIGHT_HEIGHT = round(HEIGHT * (1 + _SQUASH))
_UPRIGHT_ROWS = (_FROM_MIDDLE + _SQUASH * _FROM_MIDDLE**5) * (HEIGHT - 1) / 2 + (_UPRIGHT_HEIGHT - 1) / 2
"""Where each row comes from: far from the core zone rows close up, so that tall loops still fit."""

_PITCH = 17
"""The distance between strokes that a word is stretched towards."""
_TOWARDS_PITCH = 0.6
_TOWARDS_EVEN = 0.5


@dataclass(frozen=True)
class Word:
    ink: Array
    """(HEIGHT, width) float32, from 0 for paper to 1 for ink."""
    upright_columns: Array
    """(width,) where each column was before the strokes were spaced evenly."""
    to_source: Array
    """(2, 3): the affine map from that upright word to the image that it came from."""

    @property
    def image(self) -> Image:
        return ink_image(self.ink)

    def source_box(self, box: Box, source: Image) -> Box:
        """Return the part of the source image that holds a box of this one."""
        columns = self.upright_columns.take([box.x, box.x + box.width - 1], mode="clip")
        rows = _UPRIGHT_ROWS.take([box.y, box.y + box.height - 1], mode="clip")
        corners = np.array([(x, y, 1) for x in columns for y in rows]) @ self.to_source.T
        size = np.array(source.shape[::-1])
        first = np.clip(np.floor(corners.min(axis=0)), 0, size - 1)
        extent = np.clip(np.ceil(corners.max(axis=0)) + 1, first + 1, size) - first
        return Box(*map(int, first), *map(int, extent))


def ink_image(ink: Array) -> Image:
    return np.rint(255 * (1 - np.clip(ink, 0, 1))).astype(np.uint8)


def ink_around(ink: Array, centre: tuple[float, float], width: int, height: int) -> Array:
    """Cut out a window with the given centre; beyond the word's edges it shows paper."""
    to_window = _shift((width - 1) / 2 - centre[0], (height - 1) / 2 - centre[1])[:2]
    return cv2.warpAffine(ink, to_window, (width, height))


def normalise_word(image: Image, *, even_spacing: bool = True) -> Word:
    """Return the word upright and level, without its neighbours' strokes, its core zone in the middle."""
    image, to_source = _reduced(image, np.sqrt(_MOST_PIXELS / image.size))
    ink = _without_neighbours(_ink(image))
    x, y, width, height = cv2.boundingRect((ink > 0.25 * ink.max()).view(np.uint8))
    ink, to_cropped = _reduced(ink[y : y + height, x : x + width], _WORKING_HEIGHT / height)
    ink = cv2.copyMakeBorder(ink, 3, 3, 3, 3, cv2.BORDER_CONSTANT, value=0)
    to_source = to_source @ _shift(x, y) @ to_cropped @ _shift(-3, -3)

    to_upright, width = _upright_frame(ink)
    shrinking = 1 / to_upright[1, 1]
    if shrinking > 1.2:
        ink = cv2.GaussianBlur(ink, (0, 0), 0.4 * shrinking)
    ink = cv2.warpAffine(ink, to_upright[:2], (width, _UPRIGHT_HEIGHT))
    ink = cv2.normalize(ink, ink, 1, 0, cv2.NORM_INF)
    columns = _evenly_spaced(ink) if even_spacing else np.arange(width)
    x_map, y_map = np.meshgrid(columns.astype(np.float32), _UPRIGHT_ROWS.astype(np.float32))
    ink = cv2.remap(ink, x_map, y_map, cv2.INTER_LINEAR)
    return Word(ink, columns, (to_source @ np.linalg.inv(to_upright))[:2])


def _shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def _reduced(image: Array, factor: float) -> tuple[Array, Array]:
    """Shrink an image if the factor is below one; also return the map back to its pixels."""
    if factor >= 1:
        return image, np.eye(3)
    size = np.array(image.shape[::-1])
    width, height = np.maximum(np.rint(size * factor), 1).astype(int).tolist()
    back = _shift(-0.5, -0.5) @ np.diag([*(size / (width, height)), 1]) @ _shift(0.5, 0.5)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA), back


def _ink(image: Image) -> Array:
    """Stretch the grey levels so that paper and its stains are 0, and the pen's usual black is 1."""
    threshold = int(cv2.threshold(image, 0, 1, cv2.THRESH_OTSU)[0])
    counts = cv2.calcHist([image], [0], None, [256], [0, 256]).ravel()
    dark, light = np.cumsum(counts[: threshold + 1]), np.cumsum(counts[threshold + 1 :])
    if not (len(light) and light[-1] and dark[-1]):
        return np.ones(image.shape, np.float32)
    pen = np.searchsorted(dark, dark[-1] / 2)
    stain, paper = threshold + 1 + np.searchsorted(light, light[-1] * np.array([0.25, 0.5]))
    darkness = (paper - np.arange(256)) / (paper - pen)
    faintest = np.clip(_GRAIN_MARGIN * darkness[stain], *_FAINTEST_INK)
    return cv2.LUT(image, np.interp(darkness, (faintest, 0.9), (0, 1)).astype(np.float32))


def _without_neighbours(ink: Array) -> Array:
    """Erase specks, and strokes that reach in from the lines above and below."""
    _, blobs, stats, _ = cv2.connectedComponentsWithStats((ink > 0.1).view(np.uint8))
    left, top, width, height, area = stats[1:].T
    bottom = top + height
    middle, core = _core_zone(np.abs(ink[:, 1:] - ink[:, :-1]).sum(axis=1))
    stray = area < (0.1 * core) ** 2
    # In a crop that hugs the ink on every side, what touches the top is the word's own accent or dot.
    if max(left.min(), top.min(), ink.shape[1] - (left + width).max(), len(ink) - bottom.max()) > 1:
        stray |= (top == 0) & (bottom < middle - core)
        stray |= (bottom == len(ink)) & (top > middle + 0.3 * core)
    stray &= area < area.max()
    return ink * np.append(False, ~stray).astype(np.float32).take(np.asarray(blobs)) if stray.any() else ink


def _core_zone(crossings: Array) -> tuple[float, float]:
    """Return the middle and height of the rows in which strokes are crossed most often."""
    weights = crossings.astype(float) ** 2.5 + 1e-12
    middle = weights @ np.arange(len(weights)) / weights.sum()
    return middle, weights.sum() ** 2 / (weights @ weights)


def _upright_frame(ink: Array) -> tuple[Array, int]:
    """Return the (3, 3) map that makes the word upright, level and of standard height, and its width."""
    smooth = cv2.GaussianBlur(ink, (0, 0), max(0.8, len(ink) / 60))
    across, down = cv2.Sobel(smooth, -1, 1, 0).ravel(), cv2.Sobel(smooth, -1, 0, 1).ravel()
    energy = across * across + down * down
    edges = np.flatnonzero(energy > 0.02 * energy.max())
    y, x = np.divmod(edges, ink.shape[1])
    across, down, strength = across[edges], down[edges], np.sqrt(energy[edges])
    crossing = across * across / strength

    # Strokes are most upright under the shear that leaves the least vertical gradient.
    slant = float(np.clip((across * down / strength).sum() / (crossing.sum() + 1e-9), -1.5, 1.5))
    skew, middle, core = _writing_line(x, y, crossing, smoothing=len(ink) / 40)
    scale = CORE_HEIGHT / core

    columns = x + slant * y
    first = np.floor(columns.min())
    passed = np.cumsum(np.bincount((columns - first).astype(int), strength))
    left, right = first + np.searchsorted(passed, passed[-1] * np.array([_STRAY_SHARE, 1 - _STRAY_SHARE]))
    length = right + 1 - left
    x_scale = min(scale, (WIDEST - 2 * _MARGIN) / length)
    to_upright = np.array(
        [
            [x_scale, x_scale * slant, _MARGIN - x_scale * left],
            [-scale * skew, scale, (_UPRIGHT_HEIGHT - 1) / 2 - scale * middle],
            [0, 0, 1],
        ]
    )
    return to_upright, round(x_scale * length) + 2 * _MARGIN


def _writing_line(x: Array, y: Array, crossing: Array, smoothing: float) -> tuple[float, float, float]:
    """Return the core zone's slope, its middle at x = 0, and its height, from points on the edges."""
    from_centre = x - x.mean()

    def profile(skew: float) -> tuple[Array, float]:
        rows = y - skew * from_centre
        first = np.floor(rows.min()) - 2
        counts = np.bincount((rows - (first - 0.5)).astype(int), crossing, int(rows.max() - first) + 4)
        return _smoothed(counts, smoothing), first

    # A level word has the sharpest profile. A short word says little, and stays near level.
    sharpness = np.array([np.square(profile(skew)[0]).sum() for skew in _SKEWS]) + 1e-12
    belief = np.exp(30 * (sharpness / sharpness.max() - 1) - (_SKEWS / _USUAL_SKEW) ** 2 / 2)
    skew = belief @ _SKEWS / belief.sum()
    crossings, first = profile(skew)
    middle, core = _core_zone(crossings)
    return skew, middle + first - skew * x.mean(), core


def _evenly_spaced(ink: Array) -> Array:
    """Return columns to sample, so that cramped strokes part and wide gaps close.

    Hands differ more in the room that they give a word than in the number of its strokes.
    """
    width = ink.shape[1]
    core = np.exp(-0.5 * ((np.arange(len(ink)) - (len(ink) - 1) / 2) / 9) ** 2).astype(np.float32)
    # Crossing one stroke passes two edges, and Sobel's kernel counts each eight times.
    strokes = core / core.sum() @ np.abs(cv2.Sobel(np.minimum(1.5 * ink, 1), -1, 1, 0)) / 16 + 1e-6
    length = (width - 2 * _MARGIN) ** (1 - _TOWARDS_PITCH) * (_PITCH * strokes.sum() + 4) ** _TOWARDS_PITCH
    room = np.cumsum(_TOWARDS_EVEN * _smoothed(strokes, 5) / strokes.mean() + 1 - _TOWARDS_EVEN)
    places = np.linspace(room[0], room[-1], min(round(length) + 2 * _MARGIN, WIDEST))
    return np.interp(places, room, np.arange(width))


def _smoothed(profile: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(profile[None], (0, 1), sigma).ravel()
