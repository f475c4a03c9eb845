"""Bends a strip of writing as another hand might have written it, to make more lessons of one."""

import math

import cv2
import numpy as np

from symbrowser.core.arrays import Array


def warped(ink: Array, core: float, scale: float, rows: int, rng: np.random.Generator, force: float) -> Array:
    """Return `rows` rows about the middle of the ink, at roughly `scale` times its size.

    `core` is the height of an 'o' in the ink, and a `force` of 1 is as much as hands differ.
    """
    size, aspect, slant, lift, reach = (rng.normal(0, force, 5) * (0.14, 0.12, 0.24, 0.13, 0.12)).tolist()
    across, down = scale * math.exp(max(aspect, -0.2)), scale * math.exp(size)
    margin = core * (0.2 + abs(slant))
    width = int((ink.shape[1] + 2 * margin) * across) + 1

    def field(knots_down: int, step: float, depth: float) -> Array:
        knots = rng.normal(0, depth * core * force, (knots_down, 2 + int(ink.shape[1] / (step * core))))
        return cv2.resize(knots.astype(np.float32), (width, rows), interpolation=cv2.INTER_CUBIC)

    y = (np.arange(rows, dtype=np.float32)[:, None] + 0.5 - rows / 2) / down
    y = y + reach * (y - np.clip(y, -core / 2, core / 2))
    x = (np.arange(width, dtype=np.float32) + 0.5) / across - margin
    tremor = rng.uniform(0.02, 0.08)
    from_x = x + slant * y + field(6, 1.0, tremor) + field(1, 2.5, 0.13)
    from_y = y + len(ink) / 2 + lift * core + field(6, 1.0, tremor) + field(1, 6, 0.12)
    return cv2.remap(ink, from_x.astype(np.float32) - 0.5, from_y.astype(np.float32) - 0.5, cv2.INTER_LINEAR)


def with_another_pen(ink: Array, rng: np.random.Generator) -> Array:
    """Make the strokes thinner or thicker, and softer or harder."""
    soft = cv2.GaussianBlur(ink, (3, 3), rng.uniform(0.3, 0.9), sigmaY=rng.uniform(0.3, 0.9))
    firm = max(float(soft.max()), 0.3)
    low, high = rng.uniform(0, 0.22) * (rng.random() < 0.5), rng.uniform(0.7, 1.0)
    return np.clip((soft - low * firm) / ((high - low) * firm), 0, 1)
