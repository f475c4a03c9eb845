"""Makes the line finder's lessons: pieces of pages with paragraphs, labels, diagrams and ruling."""

from collections import deque

import cv2
import numpy as np
import torch
from clutter import aged, figures, frame_round, grain, ruling, smooth_noise
from fonts import UNIT
from networks import LineFinder
from real_writing import RealWriting
from scribes import ROWS, Scribes
from texts import Texts
from torch import Tensor
from torch.nn import functional

from symbrowser.core.arrays import Array
from symbrowser.features.text_strips import CORE, darkness
from symbrowser.synthesis.warping import with_another_pen

_SIDE = 320
_CELL = 4
_PIECES = 4
_KEPT_WRITINGS = 1500
"""Writing is slow to generate, so each is pasted several times."""


class PageCourse:
    def __init__(self, network: LineFinder, real: RealWriting, scribes: Scribes, texts: Texts) -> None:
        self._network, self._real, self._scribes, self._texts = network, real, scribes, texts
        self._labels: deque[Array] = deque(maxlen=_KEPT_WRITINGS)
        self._lines: deque[Array] = deque(maxlen=_KEPT_WRITINGS)
        self._words = [w for w in real.lessons if len(w.text) < 14]

    def loss_at(self, step: int, rng: np.random.Generator) -> Tensor:
        for kept, most in 2 * [(self._labels, 2)] + [(self._lines, 9)]:
            text = self._texts.line(int(rng.integers(most // 2, most + 1)), rng)
            kept.append(self._scribes.write(text, int(rng.integers(1 << 31)), rng))
        inks, targets = (
            torch.from_numpy(np.array(part))
            for part in zip(*(self.piece(rng) for _ in range(_PIECES)), strict=True)
        )
        with torch.autocast("cpu"):
            outputs = self._network(inks[:, None]).float()
        ridges = functional.binary_cross_entropy_with_logits(outputs[:, :2], targets[:, :2])
        sizes = (outputs[:, 2] - targets[:, 2]).abs() * targets[:, :2].amax(1)
        return 20 * (ridges + 0.5 * sizes.mean())

    def piece(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return ink as the finder is given it, and the two ridges and the logarithm of the size."""
        core = float(np.clip(CORE * np.exp(rng.normal(-0.1, 0.45)), 3.5, 34))
        sheet = _Sheet()
        diagram = rng.random() < 0.45
        if diagram or rng.random() < 0.15:
            for _ in range(int(rng.uniform(0.2, 1) * 1500 / core**2) + 1):
                self._label(sheet, core, rng)
        if not diagram and rng.random() < 0.95:
            self._paragraph(sheet, core, rng)
        ink, shape = sheet.ink * rng.uniform(0.4, 1), sheet.ink.shape
        firm = float(ink.max()) or 1.0
        if diagram or rng.random() < 0.2:
            drawn = figures(
                shape, core, int(rng.uniform(0.3, 1) * (4000 if diagram else 600) / core**2) + 1, rng
            )
            if rng.random() < 0.85:
                drawn *= cv2.resize(sheet.taken, shape, interpolation=cv2.INTER_NEAREST) == 0
            ink = np.maximum(ink, drawn * firm)
        if rng.random() < (0.55 if diagram else 0.3):
            ink = np.maximum(ink, ruling(shape, core, rng) * min(1, 1.4 * firm))
        if rng.random() < 0.2:
            band = np.roll(grain(shape, core, rng), rng.choice([0, _SIDE // 2, rng.integers(_SIDE)]), axis=0)
            ink = np.maximum(ink, np.rot90(band, rng.integers(2)) * (cv2.resize(sheet.taken, shape) == 0))
        if rng.random() < 0.25:
            behind = _Sheet()
            self._paragraph(behind, core, rng)
            ink = np.maximum(
                ink,
                cv2.GaussianBlur(behind.ink[:, ::-1], (0, 0), core * rng.uniform(0.04, 0.13))
                * firm
                * rng.uniform(0.1, 0.65),
            )
        ink = aged(_photographed(ink, rng), core, rng) * rng.choice([1, 1, 0.7, 0.45])
        return ink.astype(np.float32), sheet.targets

    def _paragraph(self, sheet: "_Sheet", core: float, rng: np.random.Generator) -> None:
        angle = _angle(0.06, rng)
        along, down = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        pitch, margin = core * (2.1 + rng.exponential(1.6)), rng.uniform(-1.2, -0.1) * _SIDE
        for y in np.arange(rng.uniform(-0.9, -0.2) * _SIDE, 0.6 * _SIDE, pitch):
            x, end = margin + rng.exponential(core), rng.uniform(0, 1.5) * _SIDE
            while x < min(end, _SIDE / 2):
                ink = self._writing(
                    self._lines, self._real.draw(rng).ink if rng.random() < 0.6 else None, rng
                )
                size = core * np.exp(rng.normal(0, 0.1))
                start = _SIDE / 2 + x * along + (y + rng.normal(0, 0.12 * core)) * down
                x += sheet.paste(ink, start, angle + rng.normal(0, 0.008), size, rng) + core * rng.uniform(
                    4, 9
                )

    def _label(self, sheet: "_Sheet", core: float, rng: np.random.Generator) -> None:
        angle, start = _angle(0.18, rng), rng.uniform(-0.1, 1, 2) * _SIDE
        down, size = np.array([-np.sin(angle), np.cos(angle)]), core * np.exp(rng.normal(0, 0.2))
        before = sheet.taken.copy()
        for _ in range(rng.integers(1, 4)):
            real = self._words[rng.integers(len(self._words))].ink if rng.random() < 0.55 else None
            sheet.paste(self._writing(self._labels, real, rng), start, angle + rng.normal(0, 0.03), size, rng)
            start = (
                start
                + down * size * rng.uniform(1.8, 3)
                + rng.normal(0, size) * np.array([down[1], -down[0]])
            )
        x, y, *extent = np.array(cv2.boundingRect(sheet.taken - before)) * _CELL
        if all(extent) and rng.random() < 0.4:
            half = np.array(extent) / 2
            sheet.ink = np.maximum(
                sheet.ink,
                frame_round(
                    sheet.ink.shape, half + np.array([x, y]), half + size * rng.uniform(0, 1.5, 2), size, rng
                ),
            )

    def _writing(self, generated: deque[Array], real: Array | None, rng: np.random.Generator) -> Array:
        # The paper of a real strip would give its place away.
        ink = generated[rng.integers(len(generated))] if real is None else np.maximum(real - 0.15, 0)
        return with_another_pen(ink, rng)


class _Sheet:
    def __init__(self) -> None:
        self.ink = np.zeros((_SIDE, _SIDE), np.float32)
        self.targets = np.zeros((3, _SIDE // _CELL, _SIDE // _CELL), np.float32)
        self.taken = np.zeros(self.targets.shape[1:], np.uint8)

    def paste(self, ink: Array, start: Array, angle: float, core: float, rng: np.random.Generator) -> float:
        """Put the writing's left end at `start`, unless it would lie on another, and return its length."""
        scale, wide = core / UNIT, np.exp(rng.normal(0.05, 0.2))
        length = ink.shape[1] * scale * wide
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]], np.float32)
        cells = np.stack(np.meshgrid(*2 * [np.arange(_CELL / 2, _SIDE, _CELL, dtype=np.float32)]), axis=-1)
        x, y = np.moveaxis((cells - start.astype(np.float32)) @ turn, -1, 0)
        beside = (x > 0) & (x < length)
        if not (beside & (np.abs(y) < 2 * core)).any() or self.taken[beside & (np.abs(y) < 0.6 * core)].any():
            return length
        inked = (ink[(ROWS - UNIT) // 2 : (ROWS + UNIT) // 2] > 0.25).any(axis=0).astype(np.uint8)[None]
        inked = cv2.morphologyEx(
            np.pad(inked, ((0, 0), (3 * UNIT, 3 * UNIT))), cv2.MORPH_CLOSE, np.ones((1, 3 * UNIT), np.uint8)
        )[0, 3 * UNIT : -3 * UNIT]
        beside &= inked[np.clip(x / (scale * wide), 0, len(inked) - 1).astype(int)] > 0
        ridge = beside * np.exp(-0.5 * np.minimum(np.abs(y) / max(0.33 * core, 2.3), 9) ** 2)
        upright = int(abs(np.sin(angle)) > abs(np.cos(angle)))
        self.targets[2][ridge > self.targets[:2].max(axis=0)] = np.log(core / CORE)
        self.targets[upright] = np.maximum(self.targets[upright], ridge)
        self.taken[(x > -0.4 * core) & (x < length + 0.4 * core) & (np.abs(y) < 1.05 * core)] = 1
        small = cv2.resize(ink, (max(1, round(length)), round(ROWS * scale)), interpolation=cv2.INTER_AREA)
        matrix = turn @ np.array([[1, rng.normal(0, 0.2)], [0, 1]])
        placing = np.column_stack([matrix, start - 0.5 - matrix @ (-0.5, (len(small) - 1) / 2)])
        pasted = cv2.warpAffine(small, placing, (_SIDE, _SIDE))
        np.maximum(self.ink, pasted * (rng.uniform(0.65, 1) / max(float(small.max()), 0.3)), out=self.ink)
        return length


def _angle(upright_share: float, rng: np.random.Generator) -> float:
    quarter = rng.choice(
        [0, 2, 1, 3], p=[0.93 - upright_share, 0.07, 0.3 * upright_share, 0.7 * upright_share]
    )
    return quarter * np.pi / 2 + rng.normal(0, 0.03 if rng.random() < 0.8 else 0.22)


def _photographed(ink: Array, rng: np.random.Generator) -> Array:
    """Add a dark surround or blots, and find the ink again as the program does."""
    grey = (1 - 0.8 * ink) * 240
    if rng.random() < 0.25:
        dark = np.zeros(ink.shape, np.uint8)
        if rng.random() < 0.5:
            place, lean = int(rng.integers(_SIDE)), int(rng.normal(0, 5))
            for row in range(0, _SIDE, int(rng.integers(14, 60))):
                cv2.ellipse(
                    dark, (place + lean * row // _SIDE, row), rng.integers(3, 9, 2).tolist(), 0, 0, 360, 1, -1
                )
        else:
            for _ in range(rng.integers(1, 5)):
                place = int(rng.integers(24))
                cv2.line(
                    dark, (place, 0), (place + int(rng.normal(0, 4)), _SIDE), 1, int(rng.integers(1, 14))
                )
        dark = np.rot90(dark, rng.integers(4))
        grey = np.where(dark, smooth_noise(ink.shape, rng.uniform(1, 8), rng) * rng.uniform(20, 200), grey)
    return darkness(grey.astype(np.uint8), 30)
