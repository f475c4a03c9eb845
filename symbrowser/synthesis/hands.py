"""Simulated handwriting: each hand has its own letter forms, proportions, slant and pen."""

import unicodedata
from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.synthesis.letters import Form, hershey_forms, quick_forms

_SUBPIXEL_BITS = 4
_OVERSAMPLING = 2
_MARGIN = 6


@dataclass(frozen=True)
class Hand:
    """Lengths are in heights of an 'o'."""

    habits: int
    """Seeds the choice among each letter's forms."""
    face: str
    """The Hershey face of the capitals, digits and punctuation."""
    copybook: bool
    """Whether the small letters come from that face too."""
    joining: float
    """The chance that a letter is joined to the next."""
    slant: float
    width: float
    spacing: float
    reach: float
    """Scales the parts above and below the core zone."""
    pen: float
    shading: float
    """How much wider downstrokes are than the pen."""
    tremor: float
    size: float
    """The height of an 'o' in pixels."""


def random_hand(rng: np.random.Generator) -> Hand:
    return Hand(
        habits=int(rng.integers(1 << 31)),
        face=str(rng.choice(["cursive", "scriptc", "futural"])),
        copybook=rng.random() < 0.2,
        joining=float(rng.choice([0.2, 0.8, 1.0, 1.0])),
        slant=rng.uniform(-0.15, 0.8),
        width=rng.uniform(0.8, 1.6),
        spacing=rng.uniform(0.25, 0.9),
        reach=rng.uniform(0.7, 1.35),
        pen=rng.uniform(0.09, 0.17),
        shading=rng.uniform(0, 0.25),
        tremor=rng.uniform(0.03, 0.07),
        size=rng.uniform(15, 24),
    )


def can_write(text: str) -> bool:
    known = hershey_forms("futural").keys() | quick_forms().keys()
    return set(unicodedata.normalize("NFD", text)) <= known


def write_word(text: str, hand: Hand, rng: np.random.Generator) -> Image:
    """Write a text that `can_write` accepts. No two writings are quite alike."""
    strokes = laid_out(unicodedata.normalize("NFD", text), hand, rng)
    points = np.concatenate(strokes)
    core = np.clip(points[:, 1], 0, 1)
    points[:, 1] = core + hand.reach * (points[:, 1] - core)
    waves = np.sin(points @ rng.normal(0, 1.6, (2, 6)) + rng.uniform(0, 2 * np.pi, 6))
    points += waves @ rng.normal(0, hand.tremor / np.sqrt(2), (6, 2))
    slant, skew = hand.slant + rng.normal(0, 0.05), rng.normal(0, 0.02)
    points = points @ np.array([[hand.width, skew], [slant, -1]])
    return _inked(points, np.cumsum([len(stroke) for stroke in strokes])[:-1], hand)


def _form(character: str, hand: Hand) -> Form:
    forms = quick_forms().get(character)
    if forms is None or (hand.copybook and character.isascii()):
        return hershey_forms(hand.face)[character]
    return forms[hand.habits // ord(character) % len(forms)]


def laid_out(text: str, hand: Hand, rng: np.random.Generator) -> list[Array]:
    strokes: list[Array] = []
    pen_at = None
    x = 0.0
    accent_at = np.array([0, 1.5])
    for character in text:
        form = _form(character, hand)
        if unicodedata.combining(character):
            strokes += [stroke + accent_at for stroke in form.strokes]
            continue
        scale = rng.normal(1, hand.tremor, 2)
        x += hand.spacing / 2 * form.joins
        body = [stroke * scale + (x, 0) for stroke in form.strokes]
        if form.joins and pen_at is not None and rng.random() < hand.joining:
            strokes.append(_join(pen_at, body[0], x))
        strokes += body + [mark * scale + (x, 0) for mark in form.marks]
        # A pen that ends far above or below the line is lifted.
        pen_at = body[-1][-1] if form.joins and -0.3 < body[-1][-1, 1] < 1.3 else None
        accent_at = np.array([x + form.width / 2, 2.7 if character.isupper() else 1.5])
        x += form.width * scale[0] + hand.spacing / 2 * form.joins
    return strokes


def _join(start: Array, stroke: Array, left: float) -> Array:
    """A line that sags a little. It meets a stem or a bowl at its shoulder, not where its stroke starts."""
    end = stroke[0]
    if end[0] > left + 0.3 or end[1] > 1.2:
        end = stroke[np.square(stroke - (left, 0.8)).sum(axis=1).argmin()]
    bend = np.array([0.3 * start[0] + 0.7 * end[0], min(start[1], end[1]) + 0.1])
    along = np.linspace(0, 1, 6)[:, None]
    return (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end


def _inked(points: Array, breaks: Array, hand: Hand) -> Image:
    """Draw the strokes with a broad nib: a round pen, smeared sideways."""
    unit = hand.size * _OVERSAMPLING
    margin = _MARGIN * _OVERSAMPLING
    points = (points - points.min(axis=0)) * unit + margin
    width, height = (np.ceil((points.max(axis=0) + margin) / _OVERSAMPLING)).astype(int).tolist()
    canvas: Array = np.full((height * _OVERSAMPLING, width * _OVERSAMPLING), 255, np.uint8)
    lines = np.split(np.rint(points * (1 << _SUBPIXEL_BITS)).astype(np.int32), breaks)
    cv2.polylines(canvas, lines, False, 0, max(2, round(hand.pen * unit) - 1), cv2.LINE_8, _SUBPIXEL_BITS)
    canvas = cv2.erode(canvas, np.ones((1, 1 + round(hand.shading * unit)), np.uint8))
    return cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA)
