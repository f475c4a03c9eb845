"""From a file or an array to an image: uint8, dark ink on light paper, however it was saved."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import IO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image as Pillow

from symbrowser.collection.decoding import pdf, raster, svg
from symbrowser.collection.decoding.ink import to_bytes
from symbrowser.collection.listing import File, reason_for
from symbrowser.core.arrays import Array, Image
from symbrowser.core.digests import digest_of
from symbrowser.core.errors import ImageError
from symbrowser.core.files import StrPath

_VECTOR_DECODERS = {".pdf": pdf, ".svg": svg}
VECTOR_SUFFIXES = tuple(_VECTOR_DECODERS)
IMAGE_SUFFIXES = raster.SUFFIXES.union(VECTOR_SUFFIXES)


@dataclass(frozen=True, slots=True)
class Frame:
    """One image in a file: a `Source`."""

    file: File
    number: int = 0
    """From 0."""

    @property
    def stamp(self) -> str:
        return self.file.stamp

    def fingerprint(self) -> int:
        return digest_of(_content_digest(self.file, self.stamp), self.number)

    def load(self) -> Image:
        with reading(self.file) as stream:
            return self._decoder.decode(stream, self.number)

    def colours(self) -> Array:
        """Return the image as its file shows it: (height, width, 3) RGB, of the size that `load` gives."""
        with reading(self.file) as stream:
            return self._decoder.colours(stream, self.number)

    def label(self) -> str:
        """Return what a PDF calls the page, such as 'fol. 2r', if it does."""
        return _page_labels(self.file, self.stamp)[self.number] if self.file.suffix == ".pdf" else ""

    def size(self) -> tuple[int, int]:
        """Return the width and height that `load` would give, from the header."""
        with reading(self.file) as stream:
            return self._decoder.measure(stream, self.number)

    @property
    def _decoder(self) -> ModuleType:
        return _VECTOR_DECODERS.get(self.file.suffix, raster)


def frames_of(file: File) -> list[Frame]:
    """List a file's images without decoding them. Only TIFF and PDF can hold more than one."""
    suffix = file.suffix
    if suffix not in (".tif", ".tiff", ".pdf"):
        return [Frame(file)]
    with reading(file) as stream:
        frames = range(pdf.count_pages(stream)) if suffix == ".pdf" else raster.tiff_pages(stream)
    return [Frame(file, frame) for frame in frames]


def read_image(path: StrPath) -> Image:
    return frame_at(path).load()


def frame_at(path: StrPath) -> Frame:
    """Return a file's first page, or the one named as in `scan.tif#3`."""
    path, number = Path(path), 1
    name, _, digits = path.name.rpartition("#")
    if name and digits.isdecimal() and not path.exists():
        path, number = path.with_name(name), int(digits)
    pages = frames_of(File.at(path))
    if not 1 <= number <= len(pages):
        raise ImageError(f"it has no page {number}")
    return pages[number - 1]


def as_image(array: ArrayLike) -> Image:
    """Convert pixels of any numeric type: (height, width), or with grey-alpha, RGB or RGBA last."""
    pixels = np.asarray(array)
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    shaped = pixels.ndim == 2 or (pixels.ndim == 3 and 2 <= pixels.shape[2] <= 4)
    if not shaped or not pixels.size or pixels.dtype.kind not in "buif":
        raise ImageError(f"it is not an image but an array of {pixels.dtype} with shape {pixels.shape}")
    return raster.from_picture(Pillow.fromarray(to_bytes(pixels)))


@lru_cache(maxsize=16)  # a file of many pages is read once
def _content_digest(file: File, stamp: str) -> bytes:
    with reading(file) as stream:
        return hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]


@lru_cache(maxsize=16)
def _page_labels(file: File, stamp: str) -> list[str]:
    with reading(file) as stream:
        return pdf.page_labels(stream)


@contextmanager
def reading(file: File) -> Iterator[IO[bytes]]:
    try:
        with file.open() as stream:
            if not stream.read(1):
                raise ImageError("it is empty")
            stream.seek(0)
            yield stream
    except ImageError:
        raise
    except MemoryError as error:
        raise ImageError("there is not enough memory to decode it") from error
    except Exception as error:  # damaged files make decoders raise errors of every type
        raise ImageError(reason_for(error)) from error
