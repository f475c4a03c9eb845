"""What the methods for words share: each sees a word as a sequence, and explains a hit by aligning two."""

from abc import abstractmethod
from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image, Ragged, unit_rows
from symbrowser.core.exhibits import Alignment, Exhibit, HeatMap, Overlay, Picture, SlidingWindow
from symbrowser.core.method import F, Matcher, Pose
from symbrowser.features.word_frames import Frames
from symbrowser.features.word_normalisation import Word, ink_image
from symbrowser.matching.dtw import mean_warping_costs, warping_path

_MAP_ZONES = 5


@dataclass(frozen=True)
class Track:
    """A word as a sequence, with the place of each element."""

    word: Word
    elements: Array
    """(length, values)"""
    centres: Array
    """(length,) x positions in the normalised word."""


class AligningMatcher(Matcher[F]):
    noun = "frame"
    """What the method calls an element of its sequences."""

    def __init__(self, sequences: Ragged) -> None:
        self.sequences = sequences

    @abstractmethod
    def costs(self, elements: Array, query: Array) -> Array:
        """Return the (elements, query) float32 costs of matching each pair."""

    @abstractmethod
    def track(self, image: Image) -> Track: ...

    def likeness(self, query: Array) -> Array:
        """Align a sequence with every item's, and turn the mean costs into scores from 0 to 1."""
        return np.exp(-mean_warping_costs(query, self.sequences, self.costs))

    def vectors(self, items: Array) -> Array:
        return np.array([zone_means(self.sequences[item], _MAP_ZONES).ravel() for item in items])

    def compare(self, query: Image, hit: Image, pose: Pose) -> list[Exhibit]:
        asked, found = self.track(query), self.track(hit)
        costs = self.costs(found.elements, asked.elements)
        path = warping_path(costs)
        links = np.column_stack([asked.centres[path[:, 1]], found.centres[path[:, 0]]])
        return [
            Alignment(
                title="Alignment",
                caption="Lines join the parts of the two words that were matched (dynamic time warping).",
                query=asked.word.image,
                hit=found.word.image,
                links=links,
                costs=costs[path[:, 0], path[:, 1]],
            ),
            Overlay(
                title="Overlay",
                caption="The hit, stretched along the alignment and laid over the query.",
                query=asked.word.image,
                hit=_warped(found.word.ink, links, asked.word.ink.shape[1]),
            ),
            HeatMap(
                title="Costs",
                caption=f"How unlike each {self.noun} of the query is to each of the hit, and the cheapest "
                "path from corner to corner.",
                values=costs,
                x_label=f"Query {self.noun}",
                y_label=f"Hit {self.noun}",
                path=path[:, ::-1],
            ),
        ]


def window_exhibits(word: Word, frames: Frames, caption: str) -> list[Exhibit]:
    return [
        SlidingWindow(
            title="Window",
            caption=caption,
            image=word.image,
            windows=frames.windows,
            cells=frames.cells,
            value_names=frames.value_names,
        ),
        Picture(
            title="Normalised",
            caption="The word made level, upright and of a standard size, without its neighbours' strokes.",
            image=word.image,
        ),
    ]


def zone_means(elements: Array, zones: int) -> Array:
    """Return (zones, values): the direction of the mean element in each of overlapping parts of a word."""
    places = (np.arange(len(elements)) + 0.5) * zones / len(elements)
    weights = np.exp(-2 * (places - np.arange(0.5, zones)[:, None]) ** 2)
    return unit_rows(weights.astype(np.float32) @ elements)


def _warped(ink: Array, links: Array, width: int) -> Image:
    """Resample the hit's columns at the places that the query's columns are linked to."""
    places, which = np.unique(links[:, 0], return_inverse=True)
    shifts = np.bincount(which, links[:, 1]) / np.bincount(which) - places
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(len(ink), dtype=np.float32))
    x += cv2.GaussianBlur(np.interp(x[0], places, shifts)[None], (0, 1), 3, borderType=cv2.BORDER_REPLICATE)
    return ink_image(cv2.remap(ink, x, y, cv2.INTER_LINEAR))
