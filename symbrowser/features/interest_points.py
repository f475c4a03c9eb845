"""Interest points, and the two descriptors that the paper computes at them: SCIP and SIFT."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.exhibits import InterestPoints
from symbrowser.features.log_polar import log_polar_histograms, mean_distances
from symbrowser.features.standard_size import StandardSymbol, standard_symbol

_RADIUS, _MARGIN = 40, 10
_CONTOUR_POINTS = 300
_FEWEST_POINTS = 8
_INNER_RING, _OUTER_RING = 0.4, 2.5
"""In mean distances from the point to the contour."""

_LOWE: dict[str, Any] = {"nOctaveLayers": 5, "enable_precise_upscale": True}
_GENEROUS: dict[str, Any] = {**_LOWE, "contrastThreshold": 0.005, "edgeThreshold": 1000, "sigma": 1.1}
"""Lowe's thresholds discard extrema along strokes. SIFT cannot tell those apart, but a shape context can."""


@dataclass(frozen=True)
class LocalFeatures:
    """Histograms around oriented points, in the original image's pixels; see `InterestPoints`."""

    contour: Array
    points: Array
    orientations: Array
    histograms: Array
    rings: Array | None
    reaches: Array
    """(points,) how far around each point a picture of it should extend."""

    @property
    def descriptors(self) -> Array:
        return self.histograms.reshape(len(self.histograms), -1)

    def exhibit(self, image: Image, title: str, caption: str, **coding: Array) -> InterestPoints:
        return InterestPoints(
            title=title,
            caption=caption,
            image=image,
            contour=self.contour,
            points=self.points,
            orientations=self.orientations,
            rings=self.rings,
            histograms=self.histograms,
            **coding,
        )


def shape_contexts(
    symbol: StandardSymbol, contour: Array, points: Array, orientations: Array, rings: Array, sectors: int
) -> LocalFeatures:
    """Describe points given in the symbol's pixels."""
    histograms = log_polar_histograms(points, orientations, contour, rings, sectors)
    edges = np.pad(rings, ((0, 0), (1, 0))) * symbol.step.mean()
    located = symbol.in_original(contour), symbol.in_original(points)
    return LocalFeatures(*located, orientations, histograms, edges, edges[:, -1] / 4)


def scip(image: Image, angles: int, radii: int) -> LocalFeatures:
    """Return the shape contexts of the interest points, each summing to one."""
    symbol, contour, keypoints = _detect(image, cv2.SIFT.create(**_GENEROUS))
    points, orientations = _poses(keypoints)
    edges = np.geomspace(_OUTER_RING, _INNER_RING, radii, dtype=np.float32)[::-1]
    rings = np.outer(mean_distances(points, contour), edges)
    return shape_contexts(symbol, contour, points, orientations, rings, angles)


def sift(image: Image) -> LocalFeatures:
    """Return unit SIFT descriptors, as 16 cells of 8 directions."""
    detector = cv2.SIFT.create(**_LOWE)
    symbol, contour, keypoints = _detect(image, detector)
    descriptors = detector.compute(symbol.grey, keypoints)[1]
    points, orientations = _poses(keypoints)
    histograms = descriptors.reshape(-1, 16, 8) / np.float32(512)  # OpenCV's unit length
    reaches = np.array([3 * point.size for point in keypoints]) * symbol.step.mean()
    located = symbol.in_original(contour), symbol.in_original(points)
    return LocalFeatures(*located, orientations, histograms, None, reaches)


def _detect(image: Image, detector: Any) -> tuple[StandardSymbol, Array, list[Any]]:
    """Find difference-of-Gaussian extrema with their dominant orientations.

    A symbol with hardly any, such as a bare line, also gets points spread along its contour and
    facing its centre, so that it can still be found.
    """
    symbol = standard_symbol(image, _RADIUS, _MARGIN)
    contour = symbol.contour(_CONTOUR_POINTS)
    keypoints = list(detector.detect(symbol.grey))
    if len(keypoints) < _FEWEST_POINTS:
        centre_x, centre_y = contour.mean(axis=0)
        for x, y in symbol.contour(2 * _FEWEST_POINTS).tolist():
            angle = np.degrees(np.arctan2(centre_y - y, centre_x - x)) % 360
            keypoints.append(cv2.KeyPoint(x, y, _RADIUS / 8, float(angle)))
    return symbol, contour, keypoints


def _poses(keypoints: list[Any]) -> tuple[Array, Array]:
    poses = np.array([(*point.pt, point.angle) for point in keypoints], np.float32)
    return poses[:, :2], np.radians(poses[:, 2])
