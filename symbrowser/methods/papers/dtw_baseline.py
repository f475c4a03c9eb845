"""The poster's baseline: dynamic time warping of the raw frames. It learns nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image, Ragged
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.method import Matcher, Pose
from symbrowser.matching.dtw import squared_distances
from symbrowser.methods.papers.sliding_window import FramedWord, SlidingWindowMethod
from symbrowser.methods.word_alignment import AligningMatcher, Track

_LEVELS = 255


@dataclass(frozen=True)
class Dtw(SlidingWindowMethod):
    def encode(self, features: Sequence[FramedWord], dictionary: Arrays) -> Codes:
        return {"frames": Ragged.of([_as_bytes(framed) for framed in features])}

    def matcher(self, codes: Codes, dictionary: Arrays, summary: Arrays) -> Matcher[FramedWord]:
        return _DtwMatcher(self, codes["frames"])


class _DtwMatcher(AligningMatcher[FramedWord]):
    def __init__(self, method: Dtw, frames: Ragged) -> None:
        super().__init__(frames)
        self._method = method

    def costs(self, elements: Array, query: Array) -> Array:
        costs = squared_distances(elements, query)
        costs /= _LEVELS**2
        return costs

    def scores(self, query: FramedWord, pose: Pose) -> Array:
        return self.likeness(_as_bytes(query))

    def track(self, image: Image) -> Track:
        framed = self._method.describe(image)
        return Track(framed.word, _as_bytes(framed), framed.frames.centres)

    def inspect(self, image: Image) -> list[Exhibit]:
        return self._method.exhibits(self._method.describe(image))


def _as_bytes(framed: FramedWord) -> Array:
    return np.rint(framed.frames.vectors * _LEVELS).astype(np.uint8)
