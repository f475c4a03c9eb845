"""Whole-symbol descriptors that ignore position, size, rotation and mirroring."""

from collections.abc import Sequence
from functools import cache
from math import comb

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.features.standard_size import standard_symbol

_RADIUS = 48
_RINGS, _SPOKES = 64, 256
_RADII = (np.arange(_RINGS) + 0.5) / _RINGS


def smooth_ink(image: Image) -> Array:
    """Blurred just enough that sampling on another grid misses no thin stroke."""
    return cv2.GaussianBlur(standard_symbol(image, _RADIUS, 4).ink, (0, 0), 0.8)


def polar_ink(image: Image) -> Array:
    """Return the ink as (rings, spokes), from its centroid to its farthest point."""
    ink = smooth_ink(image)
    moments = cv2.moments(ink)
    x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    rows, columns = np.nonzero(ink >= 0.1 * ink.max())
    return _polar(ink, x, y, np.hypot(columns - x, rows - y).max() + 1)


def zernike_magnitudes(polar: Array, orders: Sequence[tuple[int, int]]) -> Array:
    """Return |Z(n, m)| for each order n and repetition m, for ink of unit mass."""
    harmonics = np.fft.rfft(polar, axis=1) * _RADII[:, None]
    moments = [np.sqrt(n + 1) * _radial_polynomial(n, m) @ harmonics[:, m] for n, m in orders]
    return np.abs(moments) / harmonics[:, 0].real.sum()


def generic_fourier(polar: Array, radial: int, angular: int) -> Array:
    """Return (radial, angular) magnitudes of the polar image's spectrum, over that of its mean.

    The first is the share of the disc that is ink, as in "Shape-based image retrieval using generic
    Fourier descriptor".
    """
    spectrum = np.abs(np.fft.fft2(polar)[:radial, :angular])
    spectrum /= spectrum[0, 0]
    spectrum[0, 0] = np.average(polar.mean(axis=1), weights=_RADII)
    return spectrum


def r_transform(ink: Array) -> Array:
    """Return the integral of the squared Radon transform for lines at each angle of a half turn.

    That equals the integral of the ink's autocorrelation along the lines' direction, which one FFT
    gives without the moiré of projecting pixels. The result's mean is one.
    """
    side = cv2.getOptimalDFTSize(2 * max(ink.shape))
    spectrum = np.fft.rfft2(ink, (side, side))
    correlation = np.fft.fftshift(np.fft.irfft2(np.abs(spectrum) ** 2, (side, side))).astype(np.float32)
    transform = _polar(correlation, side // 2, side // 2, 2 * _RADIUS).sum(axis=0)[: _SPOKES // 2]
    return transform / transform.mean()


def _polar(values: Array, x: float, y: float, reach: float) -> Array:
    places = np.outer(reach * _RADII, np.exp(2j * np.pi * np.arange(_SPOKES) / _SPOKES)) + complex(x, y)
    return cv2.remap(values, places.real.astype(np.float32), places.imag.astype(np.float32), cv2.INTER_LINEAR)


@cache
def _radial_polynomial(n: int, m: int) -> Array:
    half = (n - m) // 2
    terms = [
        (-1) ** k * comb(n - k, k) * comb(n - 2 * k, half - k) * _RADII ** (n - 2 * k)
        for k in range(half + 1)
    ]
    return np.sum(terms, axis=0)
