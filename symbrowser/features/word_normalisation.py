"""Brings a handwritten word to a standard contrast, skew, slant and size.

Every estimate is a smooth average over the ink, not the position of a peak, so that two writings of
one word are treated alike even where the estimate is off.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.geometry import Box

HEIGHT = 64
CORE_HEIGHT = 18
"""The height given to the core zone: the band of letters such as 'o' and 'n'."""
MARGIN = 4

_MOST_PIXELS = 1 << 20
_WORKING_HEIGHT = 96
_WIDEST = 4096
_SKEWS = np.linspace(-0.2, 0.2, 9)
P = dict(skew=30, prior=1.0, slant=1.0, power=2.5, side=1.3, top=2, lo=0.1, trim=0.01, aspect=0.3, mix=0.0, core=1.15, gamma=1.0)


@dataclass(frozen=True)
class Word:
    ink: Array
    """(HEIGHT, width) float32, from 0 for paper to 1 for ink."""
    to_source: Array
    """(2, 3): the affine map from these pixels to those of the image that the word came from."""

    @property
    def image(self) -> Image:
        return ink_image(self.ink)

    def source_box(self, box: Box, source: Image) -> Box:
        """Return the part of the source image that holds a box of this one."""
        x, y, width, height = box
        corners = np.array([[x, y], [x + width, y], [x, y + height], [x + width, y + height]])
        corners = corners @ self.to_source[:, :2].T + self.to_source[:, 2]
        size = np.array(source.shape[::-1])
        first = np.clip(np.floor(corners.min(axis=0)), 0, size - 1)
        extent = np.clip(np.ceil(corners.max(axis=0)), first + 1, size) - first
        return Box(*map(int, first), *map(int, extent))


def ink_image(ink: Array) -> Image:
    return np.rint(255 * (1 - np.clip(ink, 0, 1))).astype(np.uint8)


def normalise_word(image: Image) -> Word:
    """Return the word upright and level, without its neighbours' strokes, its core zone in the middle."""
    image, to_source = _reduced(image, np.sqrt(_MOST_PIXELS / image.size))
    ink = _without_neighbours(_ink(image))
    x, y, width, height = cv2.boundingRect((ink > 0.25).view(np.uint8))
    ink, to_cropped = _reduced(ink[y : y + height, x : x + width], _WORKING_HEIGHT / height)
    ink = cv2.copyMakeBorder(ink, 3, 3, 3, 3, cv2.BORDER_CONSTANT, value=0)
    to_source = to_source @ _shift(x, y) @ to_cropped @ _shift(-3, -3)

    to_word, width = _upright_frame(ink)
    shrinking = 1 / to_word[1, 1]
    if shrinking > 1.2:
        ink = cv2.GaussianBlur(ink, (0, 0), 0.4 * shrinking)
    upright = cv2.warpAffine(ink, to_word[:2], (width, HEIGHT), flags=cv2.INTER_LINEAR)
    return Word(upright / max(upright.max(), 1e-6), (to_source @ np.linalg.inv(to_word))[:2])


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
    paper = threshold + 1 + np.searchsorted(light, light[-1] / 2)
    darkness = (paper - np.arange(256)) / (paper - pen)
    return cv2.LUT(image, np.clip((darkness - P["lo"]) / (0.9 - P["lo"]), 0, 1).astype(np.float32))


def _without_neighbours(ink: Array) -> Array:
    """Erase strokes that reach in from the lines above and below, or from the words beside."""
    _, blobs, stats, centres = cv2.connectedComponentsWithStats((ink > 0.1).view(np.uint8))
    left, top, width, height, area = stats[1:].T
    right, bottom = left + width, top + height
    crossings = np.abs(np.diff(ink, axis=1, prepend=0)).sum(axis=1)
    middle, core = _core_zone(crossings)
    above = (top == 0) & (bottom < middle - 0.5 * core * P["top"])
    below = (bottom == ink.shape[0]) & (top > middle + 0.3 * core)
    beside = (
        ((left == 0) | (right == ink.shape[1]))
        & (width < 0.7 * core * P["side"])
        & (area < 0.15 * area.sum())
    )
    speck = area < (0.1 * core) ** 2
    stray = (above | below | beside | speck) & (area < area.max())
    return ink * np.append(False, ~stray).astype(np.float32).take(blobs) if stray.any() else ink


def _core_zone(profile: Array) -> tuple[float, float]:
    """Return the middle and height of the rows in which strokes are crossed most often."""
    weights = profile.astype(float) ** P["power"] + 1e-12
    middle = weights @ np.arange(len(profile)) / weights.sum()
    return middle, weights.sum() ** 2 / (weights @ weights)


def _upright_frame(ink: Array) -> tuple[Array, int]:
    """Return the (3, 3) map to the normalised word, and that word's width."""
    smooth = cv2.GaussianBlur(ink, (0, 0), max(0.8, len(ink) / 60))
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    edges = np.flatnonzero(across * across + down * down > 0.02 * (across * across + down * down).max())
    y, x = np.divmod(edges, ink.shape[1])
    across, down = across.ravel()[edges], down.ravel()[edges]
    strength = np.hypot(across, down)

    # The shear that leaves the least vertical gradient makes the strokes most upright.
    slant = (
        float(np.clip((across * down / strength).sum() / (across * across / strength).sum(), -1.5, 1.5))
        * P["slant"]
    )
    crossing = across * across / strength
    centre = x.mean()

    def levelled(skew: float) -> tuple[Array, float]:
        rows = y - skew * (x - centre)
        first = np.floor(rows.min()) - 2
        return _smoothed(
            np.bincount((rows - first + 0.5).astype(int), crossing, len(ink) + 4), len(ink) / 40
        ), first

    sharpness = np.array([np.square(levelled(skew)[0]).sum() for skew in _SKEWS])
    belief = np.exp(P["skew"] * (sharpness / sharpness.max() - 1) - P["prior"] * (_SKEWS / 0.07) ** 2 / 2)
    skew = belief @ _SKEWS / belief.sum()
    profile, first = levelled(skew)
    middle, core = _core_zone(profile)
    if P["mix"]:
        spread = np.sqrt(profile @ (np.arange(len(profile)) - middle) ** 2 / profile.sum())
        core = core ** (1 - P["mix"]) * (2.3 * spread) ** P["mix"]
    scale = CORE_HEIGHT / core * P["core"]
    stretch = (crossing.sum() / (np.square(down - slant * across) / strength).sum() / 2) ** P["aspect"]

    columns = x + slant * y
    order = np.argsort(columns)
    share = np.cumsum(strength[order])
    left, right = columns[order[np.searchsorted(share, share[-1] * np.array([P["trim"], 1 - P["trim"]]))]]
    x_scale = min(scale * stretch, _WIDEST / (right - left + 1))
    to_word = np.array(
        [
            [x_scale, x_scale * slant, MARGIN - x_scale * left],
            [-scale * skew, scale, (HEIGHT - 1) / 2 - scale * (middle + first - skew * centre)],
            [0, 0, 1],
        ]
    )
    return to_word, round(x_scale * (right - left)) + 2 * MARGIN + 1


def _smoothed(profile: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(profile[None], (0, 1), sigma).ravel()
