"""Boxes as items. A page is decoded once, whatever the order in which its boxes are asked for."""

import tempfile
import threading
import weakref
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from symbrowser.collection.boxes import Annotation
from symbrowser.collection.decoding.frames import Frame
from symbrowser.collection.decoding.ink import require_ink
from symbrowser.core.arrays import Image
from symbrowser.core.digests import digest_of
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.core.geometry import Box

_Place = tuple[int, tuple[int, ...]]
"""An offset in the spool, and the shape of the image there."""


class _Spool:
    """Keeps crops in a nameless temporary file, so that memory does not grow with the number of pages."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None

    def put(self, image: Image) -> _Place:
        with self._lock:
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the spool
                    weakref.finalize(self, self._file.close)
                offset = self._file.seek(0, 2)
                self._file.write(image.tobytes())
                self._file.flush()
            except OSError as error:
                raise SymbrowserError(f"Cannot write a temporary file: {error}. Free some space.") from error
        return offset, image.shape

    def get(self, place: _Place) -> Image:
        offset, (height, width) = place
        with self._lock:
            assert self._file is not None
            self._file.seek(offset)
            return np.frombuffer(self._file.read(height * width), np.uint8).reshape(height, width).copy()


class _AnnotatedPage:
    """A page that, when one of its boxes is wanted, cuts out all of them."""

    def __init__(self, page: Frame, boxes: Sequence[Box], spool: _Spool | None = None) -> None:
        self.page, self._boxes, self._spool = page, boxes, spool or _Spool()
        self._lock = threading.Lock()
        self._stamp = ""
        self._cut: dict[Box, _Place] | str = {}
        """Where the crops are, or why the page has none."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _AnnotatedPage, (self.page, self._boxes)

    def crop(self, box: Box) -> Image:
        with self._lock:
            if (stamp := self.page.stamp) != self._stamp:
                try:
                    image = self.page.load()
                    self._cut = {each: self._spool.put(each.crop(image)) for each in self._boxes}
                except ImageError as error:
                    self._cut = str(error)
                self._stamp = stamp
            if isinstance(self._cut, str):
                raise ImageError(self._cut)
            return self._spool.get(self._cut[box])


@dataclass(frozen=True, slots=True)
class Crop:
    """A box on a page: a `Source`."""

    sheet: _AnnotatedPage
    box: Box

    @property
    def stamp(self) -> str:
        return f"{self.sheet.page.stamp} {self.box}"

    def fingerprint(self) -> int:
        return digest_of(self.sheet.page.fingerprint(), tuple(map(int, self.box)))

    def load(self) -> Image:
        return require_ink(self.sheet.crop(self.box))


def cut_crops(
    pages: Mapping[str, Frame], annotations: Sequence[Annotation]
) -> tuple[dict[str, Crop], dict[str, str]]:
    """Return crops and labels by name, `page@x,y,width,height`. A box with two labels gets both."""
    boxes = defaultdict(list)
    for name, box, _ in annotations:
        boxes[name].append(box)
    spool = _Spool()
    sheets = {name: _AnnotatedPage(pages[name], boxes[name], spool) for name in boxes}
    crops: dict[str, Crop] = {}
    labels: dict[str, str] = {}
    for page, box, label in annotations:
        name = f"{page}@{','.join(map(str, box))}"
        crops[name] = Crop(sheets[page], box)
        if label:
            labels[name] = f"{labels[name]} + {label}" if name in labels else label
    return crops, labels
