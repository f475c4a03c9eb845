"""Small overlapping patches that cover a normalised word, each described by the directions of its edges."""

from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.features.word_frames import DIRECTIONS, Frames, gradient_directions
from symbrowser.features.word_normalisation import HEIGHT

STRIDE = 4
"""Pixels between patches, both ways."""
ROW_CENTRES = np.arange(2.5, HEIGHT, STRIDE)

_CELL = 6
_CELLS = 3
_EDGE_BLUR = 1.0
_FAINTEST = 0.3
"""As a share of the word's strongest patch."""
_SPAN = _CELL * (_CELLS - 1) // 2
"""From a patch's first cell to its last, in the half-size pixels of `_cells`."""


@dataclass(frozen=True)
class Patches:
    inked: Array
    """(columns, rows) bool: the places whose patches are listed below, column by column."""
    histograms: Array
    """(patches, values), of length one: 3 x 3 cells of gradient directions."""
    strengths: Array
    """(patches,), with 1 for the word's strongest."""

    @property
    def centres(self) -> Array:
        """(patches, 2) as x, y."""
        columns, rows = np.nonzero(self.inked)
        return np.column_stack([column_centres(len(self.inked))[columns], ROW_CENTRES[rows]])


def column_centres(count: int) -> Array:
    return STRIDE * np.arange(count) + 0.5


def word_patches(ink: Array) -> Patches:
    strips = _strips(ink)
    rows = np.arange(1, HEIGHT // 2, STRIDE // 2)[:, None] + np.arange(0, _SPAN + 1, _CELL // 2)
    histograms = strips.take(rows, axis=1).reshape(len(strips), len(rows), -1)
    lengths = np.sqrt(np.einsum("ijk,ijk->ij", histograms, histograms)) + np.float32(1e-6)
    inked = lengths > _FAINTEST * lengths.max()
    return Patches(inked, histograms[inked] / lengths[inked][:, None], lengths[inked] / lengths.max())


def patch_frames(ink: Array) -> Frames:
    """Return the cells that each column's patches are made of, as a window that slides along the word."""
    cells = _strips(ink)[:, _SPAN // 2 + 1 : HEIGHT // 2 + _SPAN // 2 : _CELL // 2]
    left = STRIDE * np.arange(len(cells)) + 1 - _CELLS * _CELL // 2
    windows = np.column_stack(np.broadcast_arrays(left, 0, _CELLS * _CELL, HEIGHT))
    return Frames(cells / max(cells.max(), 1e-6), windows)


def _strips(ink: Array) -> Array:
    """Return (columns, half-size rows, cells across, DIRECTIONS)."""
    cells = _cells(ink)
    across = np.arange(0, cells.shape[1] - _SPAN, STRIDE // 2)[:, None] + np.arange(0, _SPAN + 1, _CELL // 2)
    return np.ascontiguousarray(cells.take(across, axis=1).swapaxes(0, 1))


def _cells(ink: Array) -> Array:
    """Return the square roots of the edges' strengths around every second pixel, with a blank border."""
    ink = cv2.copyMakeBorder(ink, 0, 0, 0, -ink.shape[1] % STRIDE, cv2.BORDER_CONSTANT, value=0)
    planes = gradient_directions(ink, _EDGE_BLUR)
    planes = planes[::2] + planes[1::2]
    padded = np.zeros((HEIGHT // 2 + _SPAN, ink.shape[1] // 2 + _SPAN, DIRECTIONS), np.float32)
    inside = slice(_SPAN // 2, _SPAN // 2 - _SPAN)
    np.add(planes[:, ::2], planes[:, 1::2], out=padded[inside, inside])
    return np.sqrt(cv2.GaussianBlur(padded, (9, 9), _CELL / 4, borderType=cv2.BORDER_CONSTANT))
