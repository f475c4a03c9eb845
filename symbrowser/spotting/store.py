"""What is kept for each page: its pixels in tiles, and whatever the search needs from it.

One cache file a page, named by the page's content. Only a few are open at once, so memory stays flat.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Arrays, Image, Ragged
from symbrowser.core.geometry import Box
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.retrieval.cache import discard, key_of
from symbrowser.retrieval.shelf import read_shelf, write_shelf
from symbrowser.retrieval.survey import Survey, load_unchanged

_TILE = 512
_OPEN_PAGES = 6


def to_png(image: Image) -> Array:
    return cv2.imencode(".png", image)[1].ravel()


def from_png(content: Array) -> Image:
    return np.asarray(cv2.imdecode(content, cv2.IMREAD_GRAYSCALE))


def packed(name: str, images: Sequence[Image]) -> dict[str, Array]:
    """Compress images into the two arrays that `unpacked` reads."""
    files = Ragged.of([to_png(image) for image in images] or [np.empty(0, np.uint8)])
    return {name: files.values, f"{name} offsets": files.offsets[: len(images) + 1]}


def unpacked(arrays: Arrays, name: str, number: int) -> Image:
    return from_png(Ragged(arrays[name], arrays[f"{name} offsets"])[number])


def pyramid_of(page: Image) -> list[Image]:
    """Return a page, then its halvings, for a viewer."""
    levels = [page]
    while max(levels[-1].shape) > _TILE and min(levels[-1].shape) > 1:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return levels


@dataclass(frozen=True)
class Region:
    """A box on a stored page: a `Source`."""

    store: "PageStore"
    page: int
    box: Box

    @property
    def stamp(self) -> str:
        return f"{self.store.survey.digests[self.page]} {self.box}"

    def load(self) -> Image:
        return self.store.crop(self.page, self.box)


class PageStore:
    """Pages go by their position in the survey. Any thread may read."""

    def __init__(self, folder: Path, survey: Survey, analyse: Callable[[Image], Arrays]) -> None:
        self.survey = survey
        self._folder = folder
        self._analyse = analyse
        self.arrays = lru_cache(_OPEN_PAGES)(self._read)

    def __len__(self) -> int:
        return len(self.survey.items)

    def fill(self, progress: Progress) -> None:
        """Analyse the pages that are new, and forget those that are gone."""
        paths = {self._path(page): page for page in self.survey.firsts.tolist()}
        new = [page for path, page in paths.items() if not path.exists()]
        progress("Indexing pages", 0, len(new))
        for done, _ in enumerate(parallel_map(self._write, new), 1):
            progress("Indexing pages", done, len(new))
        for path in set(self._folder.glob("[!.]*.page")).difference(paths):
            discard(path)

    def size(self, page: int) -> tuple[int, int]:
        """Return the width and height."""
        height, width = self.arrays(page)["shape"].tolist()
        return width, height

    def crop(self, page: int, box: Box) -> Image:
        """Return the part of the box that lies on the page, decoding only the tiles under it."""
        arrays, (width, height) = self.arrays(page), self.size(page)
        left, right = np.clip([box.x, box.x + box.width], 0, width).tolist()
        top, bottom = np.clip([box.y, box.y + box.height], 0, height).tolist()
        image = np.empty((bottom - top, right - left), np.uint8)
        for y in range(top - top % _TILE, bottom, _TILE):
            for x in range(left - left % _TILE, right, _TILE):
                tile = unpacked(arrays, "tiles", y // _TILE * -(-width // _TILE) + x // _TILE)
                wanted = Box(left - x, top - y, right - left, bottom - top).crop(tile)
                Box(x - left, y - top, _TILE, _TILE).crop(image)[:] = wanted
        return image

    def pixels(self, page: int) -> Image:
        return self.crop(page, Box(0, 0, *self.size(page)))

    def _path(self, page: int) -> Path:
        return self._folder / f"{key_of(int(self.survey.digests[page]))}.page"

    def _read(self, page: int) -> Arrays:
        return read_shelf(self._path(page)) or self._write(page)

    def _write(self, page: int) -> Arrays:
        image = load_unchanged(self.survey.items[page], self.survey.digests[page])
        rows, columns = (spans(side, _TILE) for side in image.shape)
        tiles = packed("tiles", [image[down, across] for down in rows for across in columns])
        return write_shelf(
            self._path(page), {"shape": np.array(image.shape), **tiles, **self._analyse(image)}
        )
