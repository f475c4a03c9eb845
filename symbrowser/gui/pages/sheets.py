"""The session's collection, indexed as pages."""

from contextlib import suppress
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from symbrowser.collection.boxes import Annotation, read_boxes
from symbrowser.collection.model import Collection, Skipped
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.core.method import Kind
from symbrowser.gui.jobs import Job
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.controls import counted
from symbrowser.spotting.index import PageIndex, index_pages
from symbrowser.spotting.legends import own_searches, split_legend
from symbrowser.spotting.searches import Search
from symbrowser.spotting.store import pyramid_of

_NAMED_AT_MOST = 5


@dataclass(frozen=True)
class _Indexed:
    index: PageIndex
    truth: list[Annotation]
    searches: list[Search]


class Sheets(QObject):
    changed = Signal()
    """Another index, or none."""
    previewed = Signal(object)
    """The first page's pyramid, to look at while the index is built."""
    turned = Signal()
    """Another page is on show."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.index: PageIndex | None = None
        self.truth: list[Annotation] = []
        self.saved: list[Search] = []
        self.page = 0
        self.indexer = session.jobs.worker("index pages", shown=True)
        self._collection: Collection | None = None
        self._kind: Kind | None = None
        session.collection_changed.connect(self.follow_collection)
        session.setup_changed.connect(self._follow_kind)

    def follow_collection(self) -> None:
        before, self._collection = self._collection, self.session.collection
        if not (before and self._collection and before.path == self._collection.path):
            self.page = 0
        self._show(None)
        if self.session.holds_pages:
            self.build()

    def build(self) -> None:
        collection, kind = self._collection, self.session.kind
        self._kind = kind

        def work(job: Job) -> _Indexed:
            assert collection is not None
            job("Indexing pages", 0, 0)
            with suppress(ImageError):  # indexing lists what cannot be read
                job.deliver(self.previewed.emit, pyramid_of(split_legend(collection)[0][0].load()))
            return _index(job, collection, kind)

        if collection:
            self.indexer.start(work, self._show)

    def turn_to(self, page: int) -> None:
        if self.index and page != self.page and 0 <= page < len(self.index.pages):
            self.page = page
            self.turned.emit()

    def _follow_kind(self) -> None:
        in_use = self.session.collection is self._collection and (self.index or self.indexer.busy)
        if in_use and self.session.kind != self._kind:
            self._show(None)
            self.build()

    def _show(self, indexed: _Indexed | None) -> None:
        self.index, self.truth, self.saved = (
            (indexed.index, indexed.truth, indexed.searches) if indexed else (None, [], [])
        )
        if self.index is None:
            self.indexer.cancel()
        else:
            self.page = min(self.page, len(self.index.pages) - 1)
        self.changed.emit()


def skipped_text(skipped: list[Skipped]) -> str:
    named = "; ".join(f"{file.name} ({file.reason})" for file in skipped[:_NAMED_AT_MOST])
    return f"Skipped {counted(len(skipped), 'image')}: {named}{'…' if skipped[_NAMED_AT_MOST:] else '.'}"


def _index(job: Job, collection: Collection, kind: Kind) -> _Indexed:
    index = index_pages(collection, kind=kind, progress=job)
    searches, unreadable = own_searches(collection, index.digests)
    if skipped := index.skipped + unreadable:
        job.note(skipped_text(skipped))
    try:
        truth = read_boxes(collection, job)
    except SymbrowserError as error:  # searching needs no ground truth
        truth = []
        job.note(str(error))
    return _Indexed(
        index, truth, [search for search in searches if index.kind == "words" or not search.query.text]
    )
