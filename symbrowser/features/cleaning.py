"""Turns a picture of a symbol, however large, faint or speckled, into a small clean mask of its ink."""

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image

SIDE = 160
_MARGIN = 2
_FEWEST_SPECKS = 30
_NOISY_SIDE = 512


def ink_mask(image: Image, *, despeckle: bool = True) -> tuple[Array, Array]:
    """Return a mask whose ink spans about `SIDE` pixels, and the 3 x 3 map from the image's pixels to it."""
    _, mask = cv2.threshold(image, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    if not cv2.countNonZero(mask):
        mask[:] = 255  # one grey level throughout: a crop from inside a stroke
    to_mask = np.eye(3)
    if despeckle and _is_speckled(mask):
        mask, to_mask = resized(mask, min(1, _NOISY_SIDE / max(mask.shape)))
        ink = mask = _despeckled(mask)
    else:
        ink = _coverage(image, mask)
    x, y, width, height = cv2.boundingRect(mask)
    scale = SIDE / max(width, height)
    x, y, width, height = max(x - 1, 0), max(y - 1, 0), width + 2, height + 2
    ink, resizing = resized(ink[y : y + height, x : x + width], scale)
    # A hairline covers only `scale` of a reduced pixel, and must survive.
    level = min(0.45, max(0.6 * scale, 0.02)) * ink.max()
    mask = cv2.copyMakeBorder((ink >= level).view(np.uint8), *[_MARGIN] * 4, cv2.BORDER_CONSTANT, value=0)
    return mask, _shift(_MARGIN, _MARGIN) @ resizing @ _shift(-x, -y) @ to_mask


def _coverage(image: Image, mask: Array) -> Array:
    """Stretch paper to 0 and ink to 255. The greys between them place a tiny crop's edges finely."""
    if max(image.shape) > 2 * SIDE or cv2.countNonZero(mask) == mask.size:
        return mask
    dark, light = cv2.mean(image, mask)[0], cv2.mean(image, ~mask)[0]
    return cv2.LUT(image, np.interp(np.arange(256), [dark, light], [255, 0]).astype(np.uint8))


def _is_speckled(mask: Array) -> bool:
    lone = cv2.countNonZero(mask & cv2.inRange(cv2.blur(mask, (3, 3)), 0, 60))
    return lone > max(_FEWEST_SPECKS, max(mask.shape) / 4)


def _despeckled(mask: Array) -> Array:
    """Keep the long patches where ink lies denser than the noise. This also joins a stroke's crumbs."""
    side = max(mask.shape)
    density = cv2.GaussianBlur(mask, (0, 0), max(1, side / 200))
    noise = float(np.median(density[::2, ::2]))
    spread = 1.48 * float(np.median(np.abs(density[::2, ::2] - noise)))
    floor = min(noise + 3 * spread, (noise + density.max()) / 2)
    stroke = np.percentile(density[density >= min(floor + 1, density.max())], 75)
    dense = density >= max(floor, noise + 0.45 * (stroke - noise))
    _, patches, boxes, _ = cv2.connectedComponentsWithStats(dense.view(np.uint8))
    lengths = boxes[:, 2:4].max(axis=1)
    lengths[0] = 0
    shortest = min(side / (14 if noise else 30), lengths.max())
    return np.where(lengths >= shortest, 255, 0).astype(np.uint8)[patches]


def resized(ink: Array, scale: float) -> tuple[Array, Array]:
    """Return the scaled image, and the 3 x 3 map from the old pixels to the new."""
    width, height = (max(1, round(side * scale)) for side in ink.shape[::-1])
    scaled = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    stretch = np.diag([width / ink.shape[1], height / ink.shape[0], 1])
    return scaled, _shift(-0.5, -0.5) @ stretch @ _shift(0.5, 0.5)


def _shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)
