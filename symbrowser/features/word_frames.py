"""The poster's three feature sets: a normalised word as a sequence of frames, from left to right."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, unit_rows

GRID = 4
DIRECTIONS = 8
MARTI_BUNKE_NAMES = (
    "ink",
    "centre of gravity",
    "spread",
    "upper contour",
    "lower contour",
    "upper slope",
    "lower slope",
    "strokes crossed",
    "ink between contours",
)
_INKED = 0.3
_EDGE_BLUR = 1.5


@dataclass(frozen=True)
class Frames:
    cells: Array
    """(frames, rows, columns, bins) float32, from 0 to 1."""
    windows: Array
    """(frames, 4): x, y, width and height of each frame's grid, which may overhang the word's ends."""
    value_names: tuple[str, ...] = ()

    @property
    def vectors(self) -> Array:
        return self.cells.reshape(len(self.cells), -1)

    @property
    def centres(self) -> Array:
        return self.windows[:, 0] + (self.windows[:, 2] - 1) / 2


def gradient_directions(ink: Array, sigma: float) -> Array:
    """Return (height, width, DIRECTIONS): each gradient's strength, shared by its two nearest directions."""
    smooth = cv2.GaussianBlur(ink, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)
    strength, angle = cv2.cartToPolar(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1))
    position = angle.ravel() * np.float32(DIRECTIONS / (2 * np.pi))
    lower = position.astype(np.int32)
    upper_part = (position - lower.astype(np.float32)) * strength.ravel()
    pixels = np.arange(0, ink.size * DIRECTIONS, DIRECTIONS)
    planes = np.zeros(ink.size * DIRECTIONS, np.float32)
    planes[pixels + lower % DIRECTIONS] = strength.ravel() - upper_part
    planes[pixels + (lower + 1) % DIRECTIONS] = upper_part
    return planes.reshape(*ink.shape, DIRECTIONS)


def local_gradient_histograms(ink: Array, width: int, step: int) -> Frames:
    """LGH, after "Local gradient histogram features for word spotting in unconstrained handwritten
    documents". The square root of each frame's shares is taken, so frames have length one.
    """
    windows = _fitted_windows(ink, width, step)
    sums = _cell_sums(gradient_directions(ink, _EDGE_BLUR), windows)
    return Frames(unit_rows(np.sqrt(sums).reshape(len(sums), -1)).reshape(sums.shape), windows)


def zoning(ink: Array, width: int, step: int) -> Frames:
    """Vinciarelli's features: the square root of each cell's share of the window's ink."""
    windows = _fitted_windows(ink, width, step)
    sums = _cell_sums(ink[:, :, None], windows)
    return Frames(unit_rows(np.sqrt(sums).reshape(len(sums), -1)).reshape(sums.shape), windows)


def marti_bunke(ink: Array, width: int, step: int) -> Frames:
    """Nine measurements of each pixel column, averaged over `step` columns; `width` plays no part."""
    height = len(ink)
    rows = (np.arange(height, dtype=np.float32)[:, None] + 0.5) / height
    mass = ink.sum(axis=0)
    # A trace of ink in the middle row gives blank columns a centre.
    centre = ((ink * rows).sum(axis=0) + 0.05) / (mass + 0.1)
    spread = np.sqrt((ink * (rows - centre) ** 2).sum(axis=0) / (mass + 0.1))
    top, bottom = _ink_limits(ink > _INKED, blank=(height // 2, height // 2 + 1))
    measures = [
        2 * mass / height,
        centre,
        3 * spread,
        top / height,
        bottom / height,
        *(0.5 + np.clip(np.gradient(contour), -4, 4) / 16 for contour in (top, bottom)),
        np.abs(np.diff(ink, axis=0)).sum(axis=0) / 8,
        0.5 * mass / (bottom - top),
    ]
    starts = np.arange(0, ink.shape[1], step)
    widths = np.diff(starts, append=ink.shape[1])
    means = np.add.reduceat(np.clip(measures, 0, 1).T, starts) / widths[:, None]
    windows = np.column_stack(np.broadcast_arrays(starts, 0, widths, height))
    return Frames(means.astype(np.float32)[:, None, None], windows, MARTI_BUNKE_NAMES)


FEATURE_SETS: dict[str, Callable[[Array, int, int], Frames]] = {
    "lgh": local_gradient_histograms,
    "marti-bunke": marti_bunke,
    "zoning": zoning,
}


def _ink_limits(inked: Array, blank: tuple[int, int]) -> tuple[Array, Array]:
    """Return each column's first inked row, and the row after its last."""
    used = inked.any(axis=0)
    top, bottom = inked.argmax(axis=0), len(inked) - inked[::-1].argmax(axis=0)
    return np.where(used, top, blank[0]), np.where(used, bottom, blank[1])


def _fitted_windows(ink: Array, width: int, step: int) -> Array:
    """Centre a window on every `step`-th column, and fit its top and bottom to the ink inside."""
    within = cv2.dilate((ink > _INKED).view(np.uint8), np.ones((1, width), np.uint8))[:, ::step]
    top, bottom = _ink_limits(within, blank=(0, len(ink)))
    top, bottom = np.maximum(top - 2, 0), np.minimum(bottom + 2, len(ink))  # gradients lie beside the ink
    left = np.arange(0, ink.shape[1], step) - width // 2
    return np.column_stack(np.broadcast_arrays(left, top, width, bottom - top))


def _cell_sums(planes: Array, windows: Array) -> Array:
    """Sum (height, width, bins) planes over each window's grid, by an integral image."""
    integral = cv2.integral(planes, sdepth=cv2.CV_64F).reshape(len(planes) + 1, -1, planes.shape[2])
    lines = np.linspace(0, 1, GRID + 1)
    x = np.clip(np.rint(windows[:, :1] + windows[:, 2:3] * lines), 0, planes.shape[1]).astype(int)
    y = np.rint(windows[:, 1:2] + windows[:, 3:] * lines).astype(int)
    sums = np.diff(np.diff(integral[y[:, :, None], x[:, None, :]], axis=1), axis=2)
    return np.maximum(sums, 0).astype(np.float32)
