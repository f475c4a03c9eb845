"""A word or a line as the reader is given it, and a reader with its dictionary."""

import threading
from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np
from cachetools import LRUCache, cached

from symbrowser.core.arrays import Array, Arrays, Image
from symbrowser.core.digests import digest_of
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.resources import resource
from symbrowser.features.text_strips import (
    FRAME,
    Zone,
    ink_of,
    inked_columns,
    strip_of,
    stroke_period,
    zone_of,
)
from symbrowser.methods.reader.alphabet import FIRST_LETTER, LATIN, LETTER_OUTPUTS, UPSIDE_DOWN
from symbrowser.methods.reader.frames import chances_in, frames_of
from symbrowser.methods.reader.glyphs import glyphs_of
from symbrowser.methods.reader.head import NAMES, Head, shipped_head
from symbrowser.methods.reader.lexicon import Lexicon
from symbrowser.methods.reader.line_finder import LINE_CORE
from symbrowser.methods.reader.networks import see

_TALLEST, _LONGEST = 160, 12_000
"""Pixels. A larger cut-out is reduced first."""


@dataclass(frozen=True)
class Writing:
    levels: Array
    """uint8 ink."""
    zone: Zone
    columns: tuple[float, float]
    """Where it starts and ends in the image that it came from."""

    @classmethod
    def of_cut_out(cls, image: Image, core: float | None = None) -> "Writing":
        """A `core` in the image's pixels overrides the measured one."""
        scale = min(1, _TALLEST / len(image), _LONGEST / image.shape[1])
        size = [max(1, round(side * scale)) for side in image.shape[::-1]]
        ink = ink_of(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
        zone = zone_of(ink)
        if core:
            zone = Zone(zone.centre, max(core * scale, 2), zone.period)
        margin = int(zone.core / 3)
        ink = np.pad(ink, ((0, 0), (margin, margin)))
        kept = inked_columns(ink, zone)
        return cls(
            np.rint(255 * ink[:, kept]).astype(np.uint8),
            zone,
            ((kept.start - margin) / scale, (kept.stop - margin) / scale),
        )

    @classmethod
    def of_line(cls, picture: Image) -> "Writing":
        """The line finder has measured the zone already, and more surely than a line's own ink can tell."""
        levels, top = 255 - picture, (len(picture) - LINE_CORE) // 2
        period = stroke_period(levels[max(top, 0) : top + LINE_CORE] / 255, LINE_CORE)
        return cls(levels, Zone(len(picture) / 2, LINE_CORE, period), (0, picture.shape[1]))

    def resized(self, factor: float) -> "Writing":
        """Return it as if its letters were so many times as large as they were measured to be."""
        return replace(self, zone=Zone(self.zone.centre, factor * self.zone.core, self.zone.period))

    def strip(self, enlarged: float = 1.0) -> Array:
        return strip_of(self.levels.astype(np.float32) / 255, self.zone, enlarged)

    @property
    def frame_count(self) -> int:
        return round(self.levels.shape[1] * self.zone.scales[0] / FRAME)


@dataclass(frozen=True)
class Reading:
    frames: Array
    glyphs: Array
    glyph_frames: Array
    upside_down: float
    """Log-odds."""

    @property
    def sure_letters(self) -> float:
        """About how many letters are read beyond doubt."""
        return float((chances_in(self.frames)[:, FIRST_LETTER:].max(axis=1) ** 2).sum())

    @property
    def legibility(self) -> float:
        """Compares readings of one image: high if it is the right way up, and reads as sure letters."""
        letters = chances_in(self.frames)[:, FIRST_LETTER:]
        return float(letters.max(axis=1).sum() / (letters.sum() + 0.5)) - 0.03 * max(self.upside_down, -5)


@cache
def eye_digest() -> int:
    return digest_of(resource("models", "reader-eye.onnx").read_bytes())


class Model:
    """An empty dictionary stands for the reader as it is shipped."""

    def __init__(self, dictionary: Arrays) -> None:
        self.dictionary = dictionary
        if "eye" in dictionary and int(dictionary["eye"][0]) != eye_digest():
            raise SymbrowserError("The dictionary is for another release's reader. Train a new one.")

    @cached_property
    def head(self) -> Head:
        return Head(self.dictionary) if "eye" in self.dictionary else _shipped()

    @cached_property
    def lexicon(self) -> Lexicon:
        lexicon = Lexicon(self.dictionary if "eye" in self.dictionary else Lexicon.arrays_of({}, LATIN))
        if not lexicon.is_sound(len(self.head.weights[NAMES[-1]]) - LETTER_OUTPUTS.start):
            raise SymbrowserError("The dictionary's word list is damaged. Train a new one.")
        return lexicon

    @property
    def classes(self) -> str:
        return (
            "".join(map(chr, self.dictionary["alphabet"].tolist()))
            if "alphabet" in self.dictionary
            else LATIN
        )

    @property
    def trust(self) -> float:
        """From 0, for a script that it cannot read, to 1."""
        return float(self.dictionary["trust"][0]) if "trust" in self.dictionary else 1.0

    @property
    def first_trust(self) -> float:
        """The same, before the reader was taught anything. A few lessons make it surer than it is good."""
        return float(self.dictionary["trust"][-1]) if "trust" in self.dictionary else 1.0

    @property
    def is_taught(self) -> bool:
        return self.lessons > 0

    @property
    def lessons(self) -> int:
        return int(self.dictionary.get("lessons", np.zeros(1))[0])

    @property
    def language(self) -> str:
        return "".join(map(chr, self.dictionary.get("language", np.zeros(0)).tolist()))

    def read(self, writing: Writing, *, cut_out: bool) -> Reading:
        done = self.head.forward([see(writing.strip())])
        frames = frames_of(done.outputs, self.lexicon, cut_out=cut_out)
        return Reading(
            frames, *glyphs_of(done.outputs, done.hidden, frames), float(done.outputs[:, UPSIDE_DOWN].mean())
        )


@cached(LRUCache(2), key=id, lock=threading.Lock())
def model_of(dictionary: Arrays) -> Model:
    """Unpacking the weights takes as long as reading a word. A model keeps its dictionary, and so its id."""
    return Model(dictionary)


@cache
def _shipped() -> Head:
    return Head(shipped_head())


SHIPPED = Model({})
