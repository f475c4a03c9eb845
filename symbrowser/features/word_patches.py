"""Small overlapping patches that cover a normalised word, each described by the directions of its edges."""

from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.features.word_frames import DIRECTIONS, gradient_directions
from symbrowser.features.word_normalisation import HEIGHT

STRIDE = 4
"""Pixels between patches, both ways."""
ROWS = HEIGHT // STRIDE
CELLS = 3
CELL = 6
X = dict(sig=1.0, floor=0.3, gamma=1.0, cb=0.25, cell=6, cells=3, root=0.5)


@dataclass(frozen=True)
class Patches:
    inked: Array
    """(columns, ROWS) bool: the places whose patches are listed below, column by column."""
    histograms: Array
    """(patches, CELLS * CELLS * DIRECTIONS), of length one."""
    strengths: Array
    """(patches,), with 1 for the word's strongest."""

    @property
    def centres(self) -> Array:
        """(patches, 2) as x, y."""
        return np.argwhere(self.inked) * STRIDE + (0.5, 2.5)


def word_patches(ink: Array) -> Patches:
    CELL, CELLS = X["cell"], X["cells"]
    if X["gamma"] != 1: ink = ink ** np.float32(X["gamma"])
    ink = cv2.copyMakeBorder(ink, 0, 0, 0, -ink.shape[1] % STRIDE, cv2.BORDER_CONSTANT, value=0)
    planes = gradient_directions(ink, X["sig"])
    # Cells are broad, so half the resolution is enough from here on.
    planes = planes[::2] + planes[1::2]
    cell = CELL // 2
    span = cell * (CELLS - 1)
    padded = np.zeros((HEIGHT // 2 + span, ink.shape[1] // 2 + span, DIRECTIONS), np.float32)
    np.add(planes[:, ::2], planes[:, 1::2], out=padded[span // 2 : span // 2 - span, span // 2 : span // 2 - span])
    roots = np.sqrt(cv2.GaussianBlur(padded, (0, 0), CELL * X["cb"], borderType=cv2.BORDER_CONSTANT))
    windows = np.lib.stride_tricks.sliding_window_view(roots, (span + 1, span + 1), axis=(0, 1))
    grid = windows[1 :: STRIDE // 2, :: STRIDE // 2, :, ::cell, ::cell].transpose(1, 0, 3, 4, 2)
    histograms = grid.reshape(len(grid), ROWS, -1)
    lengths = np.sqrt(np.einsum("ijk,ijk->ij", histograms, histograms)) + np.float32(1e-6)
    inked = lengths > X["floor"] * lengths.max()
    return Patches(inked, histograms[inked] / lengths[inked][:, None], lengths[inked] / lengths.max())
