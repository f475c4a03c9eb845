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
from symbrowser.core.digests import digest_of, key_of
from symbrowser.core.geometry import Box
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.progress import Progress
from symbrowser.indexing.cache.array_file import read_arrays, write_arrays
from symbrowser.indexing.cache.folders import discard
from symbrowser.indexing.manifest import Manifest, load_unchanged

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


def pyramid_of(image: Image) -> list[Image]:
    """Return a page, then its halvings, for a viewer."""
    levels = [image]
    while max(levels[-1].shape) > _TILE and min(levels[-1].shape) > 1:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return levels


@dataclass(frozen=True)
class StoredCrop:
    """A box on a stored page: a `Source`."""

    store: "PageStore"
    position: int
    box: Box

    @property
    def stamp(self) -> str:
        return f"{self.store.manifest.digests[self.position]} {self.box}"

    def fingerprint(self) -> int:
        return digest_of(int(self.store.manifest.page_ids[self.position]), tuple(self.box))

    def load(self) -> Image:
        return self.store.crop(self.position, self.box)


class PageStore:
    """Pages go by their position in the manifest. Any thread may read."""

    def __init__(self, folder: Path, manifest: Manifest, analyse: Callable[[Image], Arrays]) -> None:
        self.manifest = manifest
        self._folder = folder
        self._analyse = analyse
        self.arrays = lru_cache(_OPEN_PAGES)(self._read)

    def __len__(self) -> int:
        return len(self.manifest.items)

    def filled(self, progress: Progress) -> "PageStore":
        """Analyse the pages that are new, and forget those that are gone."""
        paths = {self._path(position): position for position in self.manifest.firsts.tolist()}
        new = [position for path, position in paths.items() if not path.exists()]
        progress("Indexing pages", 0, len(new))
        for done, _ in enumerate(parallel_map(self._write, new), 1):
            progress("Indexing pages", done, len(new))
        for path in set(self._folder.glob("[!.]*.page")).difference(paths):
            discard(path)
        return self

    def size(self, position: int) -> tuple[int, int]:
        """Return the width and height."""
        width, height = self.manifest.records["size"][position].tolist()
        return width, height

    def crop(self, position: int, box: Box) -> Image:
        """Return the part of the box that lies on the page, decoding only the tiles under it."""
        arrays, (width, height) = self.arrays(position), self.size(position)
        left, right = np.clip([box.x, box.x + box.width], 0, width).tolist()
        top, bottom = np.clip([box.y, box.y + box.height], 0, height).tolist()
        image = np.empty((bottom - top, right - left), np.uint8)
        for y in range(top - top % _TILE, bottom, _TILE):
            for x in range(left - left % _TILE, right, _TILE):
                tile = unpacked(arrays, "tiles", y // _TILE * -(-width // _TILE) + x // _TILE)
                wanted = Box(left - x, top - y, right - left, bottom - top).crop(tile)
                Box(x - left, y - top, _TILE, _TILE).crop(image)[:] = wanted
        return image

    def pixels(self, position: int) -> Image:
        return self.crop(position, Box(0, 0, *self.size(position)))

    def _path(self, position: int) -> Path:
        return self._folder / f"{key_of(int(self.manifest.digests[position]))}.page"

    def _read(self, position: int) -> Arrays:
        return read_arrays(self._path(position)) or self._write(position)

    def _write(self, position: int) -> Arrays:
        image = load_unchanged(self.manifest.items[position], self.manifest.digests[position])
        rows, columns = (spans(side, _TILE) for side in image.shape)
        tiles = packed("tiles", [image[down, across] for down in rows for across in columns])
        return write_arrays(self._path(position), {**tiles, **self._analyse(image)})
