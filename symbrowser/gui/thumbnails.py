"""Thumbnails, decoded on a worker with what was asked for last coming first."""

from collections import deque

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QPixmap

from symbrowser.core.arrays import Image
from symbrowser.core.errors import ImageError
from symbrowser.core.item import Item
from symbrowser.gui.jobs import Job, Jobs
from symbrowser.gui.pictures import crisp_within, to_pixmap
from symbrowser.gui.theme import theme

_KEPT_BYTES = 96 << 20
_MOST_WAITING = 2000
_BATCH = 24
_ANNOUNCE_MS = 15

_Key = tuple[str, str, int, int]


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._worker = jobs.worker("thumbnails")
        self._pixmaps: dict[_Key, QPixmap] = {}
        self._bytes = 0
        self._waiting: deque[tuple[_Key, Item]] = deque()
        self._asked: set[_Key] = set()
        # Repainting for every single thumbnail would take longer than decoding it.
        self._announce = jobs.deferred(_ANNOUNCE_MS, self.arrived.emit)
        theme.changed.connect(self._forget)

    def pixmap(self, item: Item, size: QSize) -> QPixmap | None:
        """Return the item's picture within `size` device pixels; a null one if it cannot be read.

        None means that it is on its way, and `arrived` will tell.
        """
        key = (item.name, item.source.stamp, size.width(), size.height())
        if key in self._pixmaps:
            self._pixmaps[key] = self._pixmaps.pop(key)
            return self._pixmaps[key]
        if key not in self._asked:
            self._asked.add(key)
            self._waiting.append((key, item))
            if len(self._waiting) > _MOST_WAITING:
                self._asked.discard(self._waiting.popleft()[0])
            if not self._worker.busy:
                self._load_next()
        return None

    def _load_next(self) -> None:
        batch = [self._waiting.pop() for _ in range(min(_BATCH, len(self._waiting)))]

        def load(job: Job) -> None:
            for key, item in batch:
                job.deliver(self._keep, key, _thumbnail(item, *key[2:]))

        if batch:
            self._worker.start(load, lambda _: self._load_next())

    def _keep(self, key: _Key, image: Image | None) -> None:
        self._asked.discard(key)
        self._pixmaps[key] = QPixmap() if image is None else to_pixmap(image)
        self._bytes += _bytes_of(self._pixmaps[key])
        while self._bytes > _KEPT_BYTES:
            self._bytes -= _bytes_of(self._pixmaps.pop(next(iter(self._pixmaps))))
        self._announce()

    def _forget(self) -> None:
        self._pixmaps.clear()
        self._bytes = 0


def _bytes_of(pixmap: QPixmap) -> int:
    return 4 * pixmap.width() * pixmap.height()


def _thumbnail(item: Item, width: int, height: int) -> Image | None:
    try:
        return crisp_within(item.load(), width, height)
    except ImageError:
        return None
