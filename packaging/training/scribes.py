"""Writes texts in three ways: in a font, with a pen along fonts' centre lines, and in a simulated hand."""

import unicodedata
from dataclasses import replace

import cv2
import numpy as np
from fonts import UNIT, Font
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter1d

from symbrowser.core.arrays import Array
from symbrowser.methods.reader.alphabet import ACCENTS, decomposed
from symbrowser.synthesis.hands import can_write, laid_out, random_hand

ROWS = 7 * UNIT
"""The height of all writing. Its core zone is in the middle."""
_BASELINE = (ROWS + UNIT) // 2
_STEP = 0.04
"""The distance between a stroke's points, in heights of an 'o'."""
_MARKS = dict(
    zip(
        ACCENTS[1:],
        (
            [[(0, 1.35), (0.35, 1.8)]],
            [[(-0.25, 1.8), (0.1, 1.35)]],
            [[(-0.3, 1.35), (0, 1.75), (0.3, 1.35)]],
            [[(-0.2, 1.4), (-0.17, 1.55)], [(0.2, 1.4), (0.23, 1.55)]],
            [[(-0.4, 1.4), (-0.2, 1.6), (0.2, 1.4), (0.4, 1.6)]],
            [[(0, 0), (0.15, -0.35), (-0.2, -0.6)]],
            [[(0, 1.3), (-0.2, 1.5), (0, 1.75), (0.2, 1.5), (0, 1.3)]],
            [[(-0.3, 1.75), (0, 1.35), (0.3, 1.75)]],
            [[(0.3, 0), (0.1, -0.4), (0.45, -0.55)]],
            [[(-0.4, 0.1), (0.4, 1.2)]],
            [[(-0.3, 1.5), (0.3, 1.5)]],
        ),
        strict=True,
    )
)


class Scribes:
    def __init__(self, fonts: list[Font]) -> None:
        self._fonts = fonts
        odds = np.array([{"joined": 1.0, "unjoined": 0.7, "print": 0.9}[font.style] for font in fonts])
        self._odds = odds / odds.sum()
        self._plainest = max(fonts, key=lambda font: len(font.glyphs))

    def write(self, text: str, habits: int, rng: np.random.Generator) -> Array:
        """Return ink from 0 to 1. Texts with the same `habits` are in the same hand."""
        hand = np.random.default_rng(habits)
        way = hand.random()
        fonts = [self._fonts[number] for number in hand.choice(len(self._fonts), 3, p=self._odds)]
        if way < 0.22 and set(text) <= fonts[0].characters:
            return _set_in(fonts[0], text, hand)
        if way > 0.68 and can_write(text):
            return _inked(_simulated(text, hand, rng), hand, rng)
        return _inked(self._traced(text, fonts, hand, rng), hand, rng)

    def _traced(
        self, text: str, fonts: list[Font], hand: np.random.Generator, rng: np.random.Generator
    ) -> Array:
        mixing, joining = hand.choice([0, 0.3, 0.6]), hand.choice([0, 0.5, 0.9, 1])
        gap, space = hand.normal(0.05, 0.1) + 0.25 * joining * hand.random(), hand.uniform(0.6, 2)
        forms = np.where(hand.random(256) < mixing, hand.integers(3, size=256), 0)
        parts, last, x, middle, raised = [], None, 0.0, 0.0, 0.0
        for character in decomposed(text):
            if character == " ":
                x, last = x + space * rng.uniform(0.6, 1.4), None
            elif unicodedata.combining(character):
                shift = np.array([middle, raised]) + rng.normal(0, (0.15, 0.08))
                parts += [_dense(np.array(line)) + shift for line in _MARKS.get(character, _MARKS["\u0304"])]
            else:
                font = fonts[forms[ord(character) % 256] if rng.random() > mixing / 3 else rng.integers(3)]
                points, advance = font.glyphs.get(character) or self._plainest.glyphs.get(
                    character, font.glyphs["&"]
                )
                wide, tall, shear, lift, apart = rng.normal(0, (0.15, 0.1, 0.08, 0.06, 0.06))
                points = points @ np.array([[1 + wide, 0], [shear, 1 + tall]]) + (x, lift)
                if last is not None and character.isalpha() and rng.random() < joining:
                    parts.append(_join(last, points, rng))
                parts.append(points)
                last = points if character.isalpha() else None
                middle, raised = x + advance / 2, float(character.isupper())
                x += advance * (1 + wide) + gap + apart
        return np.concatenate(parts)


def _set_in(font: Font, text: str, hand: np.random.Generator) -> Array:
    text = text.replace(" ", " " * int(hand.integers(1, 3)))
    image = Image.new("L", (int(font.face.getlength(text)) + 4 * UNIT, ROWS))
    ImageDraw.Draw(image).text((2 * UNIT, _BASELINE), text, font=font.face, fill=255, anchor="ls")
    return _trimmed(np.asarray(image, np.float32) / 255)


def _simulated(text: str, hand: np.random.Generator, rng: np.random.Generator) -> Array:
    """A hasty pen rounds its turns, until an 'n' is a ripple and an 'e' has no eye."""
    haste = hand.choice([0.02, 0.08, 0.16, 0.26])
    habits = replace(random_hand(hand), tremor=hand.uniform(0.06, 0.16))
    strokes: list[Array] = []
    for stroke in laid_out(unicodedata.normalize("NFD", text), habits, rng):
        if strokes and np.abs(strokes[-1][-1] - stroke[0]).max() < 0.05:
            strokes[-1] = np.concatenate([strokes[-1], stroke])
        else:
            strokes.append(stroke)
    points = np.concatenate(
        [gaussian_filter1d(_dense(s), haste / _STEP, axis=0, mode="nearest") for s in strokes]
    )
    return (points - (0, 0.5)) * (1, 1 + haste) + (0, 0.5)


def _dense(corners: Array) -> Array:
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(corners, axis=0).T))])
    places = np.arange(0, along[-1] + _STEP, _STEP)
    return np.column_stack([np.interp(places, along, axis) for axis in corners.T])


def _join(before: Array, after: Array, rng: np.random.Generator) -> Array:
    start = before[np.argmax(before[:, 0] - 1.2 * np.abs(before[:, 1] - 0.1))]
    end = after[np.argmin(after[:, 0] + np.abs(after[:, 1] - rng.uniform(0.3, 1)))]
    return start + (end - start) * np.linspace(0, 1, 50)[:, None] ** (1, 1.7)


def _inked(points: Array, hand: np.random.Generator, rng: np.random.Generator) -> Array:
    for pace, depth in ((1.0, 0.07), (2.5, 0.05), (5, 0.025)):
        waves = np.sin(points @ rng.normal(0, pace, (2, 2)) + rng.uniform(0, 2 * np.pi, 2))
        points = points + depth * hand.uniform(0, 1.4) * waves
    x, y = points.T
    y = y + hand.uniform(-0.3, 0.4) * (y - np.clip(y, 0, 1))
    x = x * np.exp(hand.normal(0.1, 0.2)) + hand.normal(0.12, 0.25) * y
    columns = ((x - x.min()) * 2 * UNIT).astype(int) + UNIT
    ink = np.zeros((2 * ROWS, (columns.max() + UNIT) // 2 * 2), np.uint8)
    ink[np.clip((2 * (_BASELINE - y * UNIT)).astype(int), 0, 2 * ROWS - 1), columns] = 255
    across = int(hand.choice([3, 3, 4, 4, 5, 6, 8]))
    nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (across, int(hand.integers(2, min(across, 5) + 1))))
    ink = cv2.resize(cv2.dilate(ink, nib), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return _trimmed(ink.astype(np.float32) / 255)


def _trimmed(ink: Array) -> Array:
    columns = np.flatnonzero(ink.any(axis=0))
    return ink[:, max(0, columns[0] - 2) : columns[-1] + 3] if len(columns) else ink
