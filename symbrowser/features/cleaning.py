"""Turns a picture of a symbol, however large, faint or speckled, into a small clean mask of its ink."""

from functools import cache

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image

_SIDE = 160
_MARGIN = 2
_DUST_SHARE = 0.05
"""The shortest contours are dust while their lengths' norm stays under this share of all contours'."""
_FEWEST_SPECKS = 30
_NOISY_SIDE = 208
_DIRECTIONS = 6


def ink_mask(image: Image, *, despeckle: bool = True) -> tuple[Array, Array]:
    """Return a 0-or-1 mask whose ink spans about 160 pixels, and the 3 x 3 map from the image to it."""
    _, mask = cv2.threshold(image, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    if not cv2.countNonZero(mask):
        mask[:] = 255  # one grey level throughout: a crop from inside a stroke
    to_mask = np.eye(3)
    if despeckle and _is_speckled(mask):
        mask, to_mask = _despeckled(mask)
        ink = mask
    else:
        ink = _coverage(image, mask)
    x, y, width, height = _box_without_dust(mask) if despeckle else cv2.boundingRect(mask)
    scale = _SIDE / max(width, height)
    x, y, width, height = max(x - 1, 0), max(y - 1, 0), width + 2, height + 2
    ink, resizing = resized(ink[y : y + height, x : x + width], scale)
    # A hairline covers only `scale` of a reduced pixel, and must survive.
    level = max(min(0.45, 0.6 * scale) * ink.max(), min(ink.max(), 1))
    mask = np.pad((ink >= level).view(np.uint8), _MARGIN)
    return mask, _shift(_MARGIN, _MARGIN) @ resizing @ _shift(-x, -y) @ to_mask


def resized(image: Array, scale: float) -> tuple[Array, Array]:
    """Return the scaled image, and the 3 x 3 map from the old pixels to the new."""
    width, height = (max(1, round(side * scale)) for side in image.shape[::-1])
    scaled = cv2.resize(
        image, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )
    stretch = np.diag([width / image.shape[1], height / image.shape[0], 1])
    return scaled, _shift(-0.5, -0.5) @ stretch @ _shift(0.5, 0.5)


def _coverage(image: Image, mask: Array) -> Array:
    """Stretch paper to 0 and ink to 255. The greys between them place a tiny crop's edges finely."""
    if max(image.shape) > 2 * _SIDE or cv2.countNonZero(mask) == mask.size:
        return mask
    dark, light = cv2.mean(image, mask)[0], cv2.mean(image, ~mask)[0]
    return cv2.LUT(image, np.interp(np.arange(256), [dark, light], [255, 0]).astype(np.uint8))


def _box_without_dust(mask: Array) -> tuple[int, ...]:
    """Box the main pieces of ink and the small ones near them, so that far specks cost no resolution."""
    pieces = sorted(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    lengths = np.array([len(piece) for piece in pieces])
    squares = np.cumsum(lengths**2)
    dust = lengths[squares < _DUST_SHARE**2 * squares[-1]].sum()
    pixels = np.concatenate(pieces)[:, 0]
    x, y, width, height = cv2.boundingRect(pixels[dust:])
    distances = np.abs(pixels[:dust] - (x + width / 2, y + height / 2)) - (width / 2, height / 2)
    near = pixels[:dust][distances.max(axis=1) < max(width, height) / 4]
    return tuple(cv2.boundingRect(np.concatenate([near, pixels[dust:]])))


def _is_speckled(mask: Array) -> bool:
    lone = cv2.countNonZero(
        cv2.bitwise_and(mask, cv2.threshold(cv2.blur(mask, (3, 3)), 60, 255, cv2.THRESH_BINARY_INV)[1])
    )
    return lone > max(_FEWEST_SPECKS, max(mask.shape) / 4)


def _despeckled(mask: Array) -> tuple[Array, Array]:
    """Return the strokes and the map to them. A symbol that proves small gets a second, closer look."""
    small, to_small = resized(mask, min(1, _NOISY_SIDE / max(mask.shape)))
    strokes = _strokes(small)
    x, y, width, height = (
        round(value * max(mask.shape) / max(small.shape)) for value in cv2.boundingRect(strokes)
    )
    if 2 * max(width, height) > max(mask.shape):
        return strokes, to_small
    margin = max(width, height) // 4 + 1
    left, top = max(x - margin, 0), max(y - margin, 0)
    crop = mask[top : y + height + margin, left : x + width + margin]
    small, to_small = resized(crop, min(1, _NOISY_SIDE / max(crop.shape)))
    return _strokes(small), to_small @ _shift(-left, -top)


def _strokes(ink: Array) -> Array:
    """Keep the sizeable patches where ink lies denser, in some direction, than the noise does.

    Averaging along strokes lifts them out of heavy noise, and joins the crumbs of a faded one.
    """
    kernels = _stroke_kernels(max(2, round(max(ink.shape) / 36)))
    density = np.max([cv2.filter2D(ink, -1, kernel) for kernel in kernels], axis=0)
    # Low percentiles measure the noise even where the symbol covers a third of the picture.
    low, high = np.percentile(density[::2, ::2], [30, 60])
    noise, deviation = (low + 2 * high) / 3, (high - low) / 0.78
    floor = min(noise + 2.5 * deviation, (noise + density.max()) / 2)
    stroke = np.percentile(density[density >= min(floor + 1, density.max())], 85)
    dense = density >= max(floor, noise + 0.4 * (stroke - noise))
    patches = cv2.connectedComponents(dense.view(np.uint8))[1]
    masses = np.bincount(patches[dense], density[dense] - floor + 1e-3)
    return np.where(masses >= masses.max() / 80, 255, 0).astype(np.uint8)[patches]


@cache
def _stroke_kernels(reach: int) -> Array:
    """Return thin Gaussians, `reach` pixels long each way, in every direction."""
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    angles = np.arange(_DIRECTIONS)[:, None, None] * np.pi / _DIRECTIONS
    along, across = x * np.cos(angles) + y * np.sin(angles), y * np.cos(angles) - x * np.sin(angles)
    kernels = np.exp(-2 * (along / reach) ** 2 - across**2)
    kernels[kernels < 0.1] = 0  # OpenCV skips the zeros
    return kernels / kernels.sum(axis=(1, 2), keepdims=True)


def _shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)
