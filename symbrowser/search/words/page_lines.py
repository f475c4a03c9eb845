"""The lines of all the pages, as a collection that a method can index; and where their frames are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.collection.model import LINES, Collection
from symbrowser.core.arrays import Array, Arrays, Image, offsets_of
from symbrowser.core.digests import digest_of, key_of
from symbrowser.core.geometry import Box, shared_areas
from symbrowser.core.item import Item
from symbrowser.indexing.cache.array_file import read_arrays, write_arrays
from symbrowser.indexing.cache.folders import discard, folder_for
from symbrowser.indexing.page_store import PageStore, unpacked
from symbrowser.methods.reader.line_finder import KNOTS, Line, line_picture

_KEPT = ("paths", "cores", "numbers")
_REACH = 2.0
"""Cores above and below a line's middle that its box takes in."""


@dataclass(frozen=True, slots=True)
class _LinePicture:
    """A `Source`."""

    store: PageStore
    position: int
    number: int

    @property
    def stamp(self) -> str:
        return f"{self.store.manifest.digests[self.position]}/{self.number}"

    def fingerprint(self) -> int:
        return digest_of(self.stamp)

    def load(self) -> Image:
        return unpacked(self.store.arrays(self.position), "lines", self.number)


class PageLines:
    """Lines are numbered through all the pages."""

    def __init__(self, pages: Collection, store: PageStore) -> None:
        arrays = _gathered(pages, store)
        self._store, self._paths, self._cores = store, arrays["paths"], arrays["cores"]
        self.starts = arrays["starts"]
        self.on_page = arrays["numbers"]
        """What each line is called on its page, from 1. The pieces of one row of writing share that."""
        self.positions = np.repeat(np.arange(len(store)), np.diff(self.starts))
        items = [
            Item(f"{page.name}, line {number + 1}", None, _LinePicture(store, position, number))
            for position, page in enumerate(store.manifest.items)
            for number in range(self.starts[position + 1] - self.starts[position])
        ]
        self.collection = Collection(pages.path, items, [], "none", ("none",), cut=LINES)

    @property
    def usual_core(self) -> float:
        return float(np.median(self._cores))

    def line(self, number: int) -> Line:
        return Line(self._paths[number].astype(float), float(self._cores[number]))

    def boxes(self, numbers: Array, shares: Array, reaches: Array) -> Array:
        """Return the boxes round stretches of lines, cut to their pages.

        `shares` has where each starts and ends, from 0 to 1; `reaches` has the cores above and below.
        """
        paths, knots = self._paths[numbers], np.clip(shares, 0, 1) * (KNOTS - 1)
        before = np.minimum(knots.astype(int), KNOTS - 2)[..., None]
        left, right = (np.take_along_axis(paths, before + step, axis=1) for step in (0, 1))
        ends = left + (knots[..., None] - before) * (right - left)
        along = paths[:, -1] - paths[:, 0]
        down = along[:, ::-1] * (-1, 1) * (self._cores[numbers] / np.hypot(*along.T))[:, None]
        corners = ends[:, :, None] + (reaches * (-1, 1))[:, None, :, None] * down[:, None, None]
        sizes = self._store.manifest.records["size"][self.positions[numbers]]
        low = np.clip(np.floor(corners.min(axis=(1, 2))), 0, sizes - 1)
        return np.hstack([low, np.clip(np.ceil(corners.max(axis=(1, 2))), low + 1, sizes) - low]).astype(
            np.int64
        )

    def whole_box(self, number: int) -> Box:
        return Box(*self.boxes(np.array([number]), np.array([[0, 1]]), np.full((1, 2), _REACH))[0].tolist())

    def under(self, position: int, box: Box) -> tuple[int, Array] | None:
        """Return the line that runs through a box, and the shares at which it enters and leaves.

        Where the box is the longer, they lie beyond 0 and 1.
        """
        numbers = np.arange(self.starts[position], self.starts[position + 1])
        wholes = self.boxes(numbers, np.tile([0, 1], (len(numbers), 1)), np.full((len(numbers), 2), 0.1))
        middle, half = np.add(box[:2], np.divide(box[2:], 2)), np.divide(box[2:], 2)
        best, most = None, 0.0
        for number in numbers[shared_areas(np.array(box), wholes) > 0].tolist():
            line = self.line(number)
            beyond = max(box[2:]) / line.length
            shares = np.arange(-beyond, 1 + beyond, 0.25 * line.core / line.length)
            offsets = np.abs(line.points(shares, np.zeros(1)) - middle) / half
            inside = (offsets <= 1).all(axis=1)
            on_it = inside & (shares >= 0) & (shares <= 1)
            merit = ((1.1 - offsets[on_it, int(line.is_level)]) ** 2).sum() * line.core
            if merit > most:
                best, most = (number, shares[inside][[0, -1]]), merit
        return best

    def reaches(self, number: int, shares: Array, box: Box) -> Array:
        """Return how many cores a box reaches above and below the stretch of a line that is in it."""
        line = self.line(number)
        axis, ends = int(line.is_level), line.points(shares, np.zeros(1))
        reaches = np.array([ends[:, axis].min() - box[axis], box[axis] + box[2 + axis] - ends[:, axis].max()])
        is_turned = line.along[0] < 0 if line.is_level else line.along[1] > 0
        return reaches[:: -1 if is_turned else 1] / line.core

    def pictures_in(self, position: int, boxes: Sequence[Box]) -> list[Image]:
        """Return the writing in each of a page's boxes, straightened as a line is."""
        page, pictures = self._store.pixels(position), []
        for box in boxes:
            if (under := self.under(position, box)) and under[1][1] > under[1][0]:
                line = self.line(under[0]).part(*under[1])
            else:
                middle = box.y + box.height / 2
                line = Line(
                    np.linspace((box.x, middle), (box.x + box.width, middle), KNOTS), max(box.height / 3, 2)
                )
            pictures.append(line_picture(page, line))
        return pictures


def _gathered(pages: Collection, store: PageStore) -> Arrays:
    """Keep all the lines' places in one file, so that a search opens no page's."""
    path = folder_for(pages) / f"{key_of(store.manifest.digests.tobytes())}.lines"
    if (arrays := read_arrays(path)) is None:
        for other in path.parent.glob("[!.]*.lines"):
            discard(other)
        each = [{name: it[name].copy() for name in _KEPT} for it in map(store.arrays, range(len(store)))]
        starts = offsets_of([len(it["cores"]) for it in each])
        arrays = write_arrays(path, {name: [it[name] for it in each] for name in _KEPT} | {"starts": starts})
    return arrays
