"""What else is on a page: ruled and squared paper, diagrams, stains and grain."""

import cv2
import numpy as np

from symbrowser.core.arrays import Array


def smooth_noise(shape: tuple[int, ...], step: float, rng: np.random.Generator) -> Array:
    """Return values from about 0 to 1 that change over `step` pixels."""
    knots = rng.random((2 + int(shape[0] / step), 2 + int(shape[1] / step)), np.float32)
    return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_LINEAR)


def ruling(shape: tuple[int, ...], core: float, rng: np.random.Generator) -> Array:
    """Return lined, dotted or squared paper for writing whose 'o' is `core` pixels high."""
    paper = np.zeros(shape, np.uint8)
    squared = rng.random() < 0.6
    pitch = core * (rng.uniform(1.0, 3.2) if squared else rng.uniform(2, 5))
    (height, width), slope = shape, rng.normal(0, 0.015)
    pen = 1 + int(core * rng.uniform(0, 0.09))
    for y in np.arange(-rng.uniform(1, 2) * pitch, height + pitch, pitch):
        _draw(paper, [(0, y), (width, y + slope * width)], pen)
    for x in np.arange(-rng.uniform(0, pitch), width, pitch) if squared else ():
        _draw(paper, [(x, 0), (x - slope * height, height)], pen)
    ink = paper * np.float32(rng.uniform(0.1, 0.55) / 255)
    return ink * (smooth_noise(shape, 2, rng) > 0.45) if rng.random() < 0.15 else ink


def grain(shape: tuple[int, ...], core: float, rng: np.random.Generator) -> Array:
    """Return a level band of specks, streaks or rings: a scanner's edge, a shadow or a binding."""
    height, width = shape
    knots = rng.random(
        (2 + int(height / rng.choice([1, 2, 4, 30])), 2 + int(width / rng.uniform(1, 5))), np.float32
    )
    specks = np.maximum(cv2.resize(knots, (width, height)) - rng.uniform(0, 0.6), 0)
    if rng.random() < 0.2:
        specks = np.broadcast_to(
            np.sin(np.arange(width) / (core * rng.uniform(0.15, 0.6))) > rng.uniform(0, 0.7), shape
        )
    away = np.abs(
        np.arange(height)[:, None] - height * rng.uniform(0.35, 0.65) + rng.normal(0, 0.01) * np.arange(width)
    )
    band = specks * np.clip((core * rng.uniform(0.4, 1.8) - away) / rng.uniform(1, core), 0, 1)
    return (band / max(float(band.max()), 0.1) * rng.uniform(0.2, 1)).astype(np.float32)


def figures(shape: tuple[int, ...], core: float, count: int, rng: np.random.Generator) -> Array:
    """Return hand-drawn boxes, circles, diamonds, arrows and dashed lines."""
    paper = np.zeros(shape, np.uint8)
    pen = 1 + int(core * rng.uniform(0, 0.16))
    for _ in range(count):
        centre = rng.random(2) * shape[::-1]
        for stroke in _figure(core, rng):
            _draw(paper, centre + stroke + rng.normal(0, 0.07 * core, np.shape(stroke)), pen)
    return paper * np.float32(rng.uniform(0.6, 1) / 255)


def frame_round(
    shape: tuple[int, ...], centre: Array, half: Array, core: float, rng: np.random.Generator
) -> Array:
    """Return a hand-drawn box with round corners."""
    paper, turns = np.zeros(shape, np.uint8), np.linspace(0, 6.4, 25)
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    outline = np.sign(circle) * np.abs(circle) ** rng.uniform(0.1, 0.5) * half
    _draw(
        paper,
        centre + outline + rng.normal(0, 0.06 * core, outline.shape),
        1 + int(core * rng.uniform(0, 0.16)),
    )
    return paper * np.float32(rng.uniform(0.6, 1) / 255)


def _figure(core: float, rng: np.random.Generator) -> list[Array]:
    kind, size = rng.integers(7), core * rng.uniform(1, 2.6)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
    envelope = [square * (0.6, 0.4) * size, np.array([(-0.6, -0.4), (0, 0.1), (0.6, -0.4)]) * size]
    if kind == 0:
        return [square * rng.uniform((3, 2), (9, 6)) * core]
    if kind == 1:
        turns = np.linspace(0, 6.5, 16)
        ring = np.column_stack([np.cos(turns), np.sin(turns)]) * size
        return [ring, *[envelope, [0.8 * ring], [], []][rng.integers(4)]]
    if kind == 2:
        cross = np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]]) * 0.35 * size
        diagonal = np.array([[1, 1], [-1, 1]]) * 0.6
        return [square @ diagonal * size, *(cross @ diagonal if rng.random() < 0.5 else cross)]
    if kind == 3:
        return (
            envelope
            if rng.random() < 0.5
            else [np.array([(-7, -9), (3, -9), (7, -5), (7, 9), (-7, 9), (-7, -9)]) * size / 9]
        )
    angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.03 if rng.random() < 0.7 else 0.6)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) * core
    length = rng.uniform(3, 30)
    head = np.array([(-0.8, -0.5), (0, 0), (-0.8, 0.5), (-0.8, -0.5)])[: rng.integers(3, 5)]
    dash = rng.uniform(0.8, 2) if kind == 4 else length
    shaft = [
        np.array([(-x, 0), (-x - dash * (0.55 if kind == 4 else 1), 0)]) for x in np.arange(0, length, dash)
    ]
    return [stroke @ turn for stroke in (head, *shaft)]


def _draw(paper: Array, points: object, pen: int) -> None:
    cv2.polylines(paper, [(np.array(points) * 16).astype(np.int32)], False, 255, pen, cv2.LINE_AA, 4)


def aged(ink: Array, core: float, rng: np.random.Generator) -> Array:
    """Add blur, stains and grain."""
    if rng.random() < 0.15:
        ink = cv2.GaussianBlur(ink, (0, 0), core * rng.uniform(0.04, 0.09))
    if rng.random() < 0.25:
        ink = np.maximum(
            ink, rng.uniform(0, 0.3) * smooth_noise(ink.shape, core * rng.uniform(0.3, 4), rng) ** 2
        )
    if rng.random() < 0.6:
        ink = ink + (smooth_noise(ink.shape, rng.uniform(1, 2), rng) - 0.5) * rng.uniform(0, 0.2)
    if rng.random() < 0.02:
        ink = cv2.GaussianBlur((ink > 0.3 * ink.max()).astype(np.float32), (0, 0), 0.4)
    return np.clip(ink / max(float(ink.max()), 0.3) * rng.uniform(0.85, 1.2), 0, 1).astype(np.float32)
