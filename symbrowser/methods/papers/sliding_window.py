"""The first step of the poster's method and of its baseline: a window slides along the normalised word."""

from dataclasses import dataclass

from symbrowser.core.arrays import Image
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.method import Method
from symbrowser.core.parameters import Stage, parameter
from symbrowser.features.word_frames import FEATURE_SETS, Frames
from symbrowser.features.word_normalisation import Word, normalise_word
from symbrowser.methods.word_alignment import window_exhibits

_CAPTIONS = {
    "lgh": "Each cell of the window counts the directions of the ink's edges (local gradient histograms).",
    "marti-bunke": "Each column gives nine measurements of its ink (Marti-Bunke features).",
    "zoning": "Each cell of the window gives its share of the ink (zoning features).",
}


@dataclass(frozen=True)
class FramedWord:
    word: Word
    frames: Frames


@dataclass(frozen=True)
class SlidingWindowMethod(Method[FramedWord]):
    features: str = parameter(
        "lgh", "Features", "What is measured in each window.", Stage.DESCRIBE, choices=tuple(FEATURE_SETS)
    )
    window: int = parameter(
        32,
        "Window width",
        "In pixels of the normalised word, which is 64 high. Marti-Bunke features have no window.",
        Stage.DESCRIBE,
        limits=(4, 128),
    )
    step: int = parameter(
        3, "Window step", "Pixels from one frame to the next.", Stage.DESCRIBE, limits=(1, 16)
    )

    def describe(self, image: Image) -> FramedWord:
        word = normalise_word(image)
        return FramedWord(word, FEATURE_SETS[self.features](word.ink, self.window, self.step))

    def exhibits(self, framed: FramedWord) -> list[Exhibit]:
        return window_exhibits(framed.word, framed.frames, _CAPTIONS[self.features])
