"""Turns a word into a sequence of columns: patches, the atoms that they resemble, pooling and a projection."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Ragged, unit_rows
from symbrowser.features.word_patches import ROWS, Patches, X, word_patches
from symbrowser.methods.word_alignment import zone_means

LEVELS = 127
X.update(thr=0.35, zones=3, zs=2.0, zgap=3.0, hs=1.0, Z=6, D=40, reg=0.15, pd=40, pw=0.5, gw=0.2, K=256, nd=150, nh=100, rounds=1, wn=1.0, wd=0.3, wh=0.3, k=3, share=0.4, scales=(0.8,1.25), short=100, cp=2, stretch=0.0, diag=1.0, amt=1.0)


@dataclass(frozen=True)
class WordCoder:
    dictionary: Arrays

    def directions(self, histograms: Array) -> Array:
        return unit_rows((histograms - self.dictionary["patch_mean"]) @ self.dictionary["patch_axes"])

    def responses(self, patches: Patches) -> Array:
        """Return (patches, atoms): by how much each patch's likeness to each atom passes a threshold."""
        likeness = self.directions(patches.histograms) @ self.dictionary["atoms"].T
        likeness -= X["thr"]
        np.maximum(likeness, 0, out=likeness)
        likeness *= patches.strengths[:, None]
        return likeness

    def pooled(self, ink: Array) -> Array:
        """Return (columns, zones * atoms): the responses above, in and below the core zone."""
        patches = word_patches(ink)
        responses = np.zeros((*patches.inked.shape, len(self.dictionary["atoms"])), np.float32)
        responses[patches.inked] = self.responses(patches)
        middles = (np.arange(X["zones"]) - (X["zones"] - 1) / 2) * X["zgap"]
        rows = np.clip(np.arange(ROWS) - (ROWS - 1.5) / 2, middles[0], middles[-1])
        zones = np.exp(-0.5 * ((rows - middles[:, None]) / X["zs"]) ** 2).astype(np.float32)
        pooled = (zones @ responses).reshape(len(responses), -1)
        if X["hs"]: pooled = cv2.GaussianBlur(pooled, (5, 1), X["hs"], borderType=cv2.BORDER_CONSTANT)
        return unit_rows(np.sqrt(pooled))

    def projected(self, pooled: Array) -> Array:
        """Return (columns, dimensions) int8 vectors of length `LEVELS`."""
        columns = unit_rows((pooled - self.dictionary["column_mean"]) @ self.dictionary["column_axes"])
        return np.rint(columns * LEVELS).astype(np.int8)

    def columns(self, ink: Array) -> Array:
        return self.projected(self.pooled(ink))


def signature(columns: Array) -> Array:
    """Return a unit vector of fixed length for a whole word."""
    return unit_rows(zone_means(columns, X["Z"]).ravel())


def codes_of(words: Sequence[Array]) -> Codes:
    return {"columns": Ragged.of(words), "signatures": np.array([signature(columns) for columns in words])}
