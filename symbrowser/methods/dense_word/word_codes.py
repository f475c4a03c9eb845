"""Turns a word into a sequence of columns: patches, the atoms they resemble, pooling and a projection."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Ragged, unit_rows
from symbrowser.features.word_normalisation import HEIGHT
from symbrowser.features.word_patches import ROW_CENTRES, Patches, word_patches
from symbrowser.methods.word_alignment import zone_means

LEVELS = 127
"""The length of a stored column, whose values are bytes."""

_LEAST_LIKENESS = 0.35
_SIGNATURE_ZONES = 6
_COLUMN_BLUR = 0.7
_HALF_CENTRES = np.array([[-10], [10]]) + (HEIGHT - 1) / 2
_HALVES = np.exp(-0.5 * ((ROW_CENTRES.clip(*_HALF_CENTRES) - _HALF_CENTRES) / 12) ** 2).astype(np.float32)
"""(2, rows): how much each row counts towards the upper and the lower half. Finer zones do worse, because
the core zone is never found exactly."""


@dataclass(frozen=True)
class WordCoder:
    dictionary: Arrays

    def directions(self, histograms: Array) -> Array:
        return unit_rows((histograms - self.dictionary["patch_mean"]) @ self.dictionary["patch_axes"])

    def responses(self, patches: Patches) -> Array:
        """Return (patches, atoms), mostly zero: by how much each cosine passes a threshold."""
        likeness = self.directions(patches.histograms) @ self.dictionary["atoms"].T
        likeness -= _LEAST_LIKENESS
        return np.maximum(likeness, 0, out=likeness)

    def pooled(self, ink: Array) -> Array:
        """Return (columns, 2 * atoms) unit vectors: the responses in each column's two halves."""
        patches = word_patches(ink)
        return _pooled(patches, self.responses(patches))

    def projected(self, pooled: Array) -> Array:
        """Return (columns, dimensions) int8 vectors of length `LEVELS`."""
        columns = unit_rows((pooled - self.dictionary["column_mean"]) @ self.dictionary["column_axes"])
        return np.rint(columns * LEVELS).astype(np.int8)

    def columns(self, ink: Array) -> Array:
        return self.projected(self.pooled(ink))

    def encode(self, inks: Sequence[Array]) -> Codes:
        """Besides what ranking needs, `peaks` has each atom's best response, with 255 for a perfect one."""
        words, peaks = [], []
        for patches in map(word_patches, inks):
            responses = self.responses(patches)
            words.append(self.projected(_pooled(patches, responses)))
            peaks.append((responses * patches.strengths[:, None]).max(axis=0) * (255 / (1 - _LEAST_LIKENESS)))
        return {**codes_of(words), "peaks": np.array(peaks).astype(np.uint8)}


def signature(columns: Array) -> Array:
    """Return a unit vector of fixed length for a whole word."""
    return unit_rows(zone_means(columns, _SIGNATURE_ZONES).ravel())


def codes_of(words: Sequence[Array]) -> Codes:
    return {"columns": Ragged.of(words), "signatures": np.array([signature(columns) for columns in words])}


def _pooled(patches: Patches, responses: Array) -> Array:
    grid = np.zeros((*patches.inked.shape, responses.shape[1]), np.float32)
    strengths = np.zeros(patches.inked.shape, np.float32)
    grid[patches.inked], strengths[patches.inked] = responses, patches.strengths
    halves = ((_HALVES * strengths[:, None]) @ grid).reshape(len(grid), -1)
    # Columns are the rows of `halves`, so this blurs along the word.
    halves = cv2.GaussianBlur(halves, (1, 5), 0, sigmaY=_COLUMN_BLUR, borderType=cv2.BORDER_CONSTANT)
    return unit_rows(np.sqrt(halves))
