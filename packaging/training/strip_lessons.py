"""Makes the reader's lessons: strips of real and generated writing, bent and cluttered."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from clutter import aged, figures, frame_round, grain, ruling, smooth_noise
from fonts import UNIT
from real_writing import RealWriting, Written
from scribes import Scribes
from texts import Texts

from symbrowser.core.arrays import Array
from symbrowser.features.text_strips import CORE, FRAME, HEIGHT, Zone, zone_of
from symbrowser.synthesis.warping import warped, with_another_pen

_TALL = 72
"""Rows in which the ink's reach is measured, before the strip is cut from their middle."""
_MIDDLE = slice((_TALL - HEIGHT) // 2, (_TALL + HEIGHT) // 2)


@dataclass(frozen=True)
class Lesson:
    strip: Array
    text: str
    reach: Array | None = None
    """(frames, 3): whether the line's own ink is there, and its top and bottom in cores from the middle."""
    upside_down: bool = False


class StripLessons:
    def __init__(self, real: RealWriting, scribes: Scribes, texts: Texts) -> None:
        self._real, self._scribes, self._texts = real, scribes, texts
        self._neighbour = np.zeros((_TALL, FRAME), np.float32)

    def real(self, rng: np.random.Generator) -> Lesson:
        return self.of_written(self._real.draw(rng), rng)

    def of_written(self, written: Written, rng: np.random.Generator) -> Lesson:
        ink = _bent(written.ink, written.zone, 0.85, rng)
        return _perhaps_turned(Lesson(self._cluttered(ink, 0.35, rng), written.text), rng)

    def generated(self, rng: np.random.Generator) -> Lesson:
        if rng.random() < 0.05:
            shape = (HEIGHT, FRAME * int(rng.integers(8, 40)))
            drawn = figures(shape, CORE, 3, rng) if rng.random() < 0.6 else grain(shape, CORE, rng)
            return Lesson(aged(drawn, CORE, rng), "", np.zeros((shape[1] // FRAME, 3)))
        text = self._texts.line(1 if rng.random() < 0.4 else int(rng.integers(2, 7)), rng)
        ink = self._scribes.write(text, int(rng.integers(1 << 31)), rng)
        ink = _bent(ink, zone_of(ink), 0.85, rng)
        faded = ink * (1 - rng.uniform(0, 0.55) * smooth_noise(ink.shape, rng.uniform(3, 20), rng))
        strip = self._cluttered(faded, 1, rng)
        margin = (strip.shape[1] - ink.shape[1]) // 2
        lesson = Lesson(strip, text, _reach(np.pad(ink, ((0, 0), (margin, margin)))))
        self._neighbour = ink
        return _perhaps_turned(lesson, rng)

    def _cluttered(self, tall: Array, often: float, rng: np.random.Generator) -> Array:
        ink = tall[_MIDDLE]
        other = np.tile(self._neighbour, (1, 1 + ink.shape[1] // self._neighbour.shape[1]))[:, : ink.shape[1]]
        other = np.pad(other, ((_TALL, _TALL), (0, 0)))
        for side in (-1, 1):
            if rng.random() < 0.45 * often:
                top = _TALL + _MIDDLE.start + side * int(CORE * rng.uniform(1.9, 3.6))
                ink = np.maximum(ink, 0.85 * np.roll(other[top : top + HEIGHT], rng.integers(200), axis=1))
        if rng.random() < 0.13:
            top = _TALL + rng.integers(_TALL - HEIGHT)
            behind = cv2.GaussianBlur(other[top : top + HEIGHT, ::-1], (0, 0), rng.uniform(0.5, 1.3))
            ink = np.maximum(ink, behind / max(float(behind.max()), 0.3) * ink.max() * rng.uniform(0.15, 0.6))
        if rng.random() < 0.16 * often:
            ink = np.maximum(ink, ruling(ink.shape, CORE, rng))
        if rng.random() < 0.07 * often:
            ink = np.maximum(ink, figures(ink.shape, 2 * CORE, 1, rng))
        if rng.random() < 0.08 * often:
            row, ink = int(HEIGHT / 2 + CORE * rng.uniform(0.5, 1.3)), ink.copy()
            ink[row : row + rng.integers(1, 3), rng.integers(ink.shape[1]) // 2 :] = rng.uniform(0.4, 1)
        if rng.random() < 0.07:
            ink = np.pad(ink, ((0, 0), (3 * FRAME, 3 * FRAME)))
            half = np.array([ink.shape[1] / 2 - rng.uniform(1, 9), CORE * rng.uniform(1.5, 4)])
            centre = np.array([ink.shape[1] / 2, HEIGHT / 2 + rng.uniform(-1, 1) * (half[1] - 1.3 * CORE)])
            ink = np.maximum(ink, frame_round(ink.shape, centre, half, CORE, rng))
        return aged(ink, CORE, rng)


def _bent(ink: Array, zone: Zone, force: float, rng: np.random.Generator) -> Array:
    across, down = zone.scales
    middle = np.array([[across / down, 0, 0], [0, 1, len(ink) / 2 - zone.centre]])
    ink = cv2.warpAffine(
        with_another_pen(ink, rng), middle, (int(ink.shape[1] * across / down) + 1, len(ink))
    )
    ink = warped(ink, max(zone.core, UNIT / 2), down, _TALL, rng, force)
    return np.pad(ink, ((0, 0), (0, -ink.shape[1] % FRAME)))


def _reach(tall: Array) -> Array:
    solid = (tall > 0.3).reshape(_TALL, -1, FRAME).any(axis=2)
    top, bottom = solid.argmax(axis=0), _TALL - solid[::-1].argmax(axis=0)
    return np.column_stack([solid.any(axis=0), (_TALL / 2 - top) / CORE, (bottom - _TALL / 2) / CORE])


def _perhaps_turned(lesson: Lesson, rng: np.random.Generator) -> Lesson:
    if rng.random() > 0.03:
        return lesson
    return replace(lesson, strip=lesson.strip[::-1, ::-1], reach=None, upside_down=True)
