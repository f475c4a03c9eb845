"""What is open: the collection, the chosen method and its index. Every view reads it from here.

The numerical packages are imported inside the jobs, so that the window shows before they load.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from symbrowser.collection.model import Collection, Skipped
from symbrowser.core.method import Kind, Pose
from symbrowser.gui.jobs import Job, Jobs
from symbrowser.gui.thumbnails import Thumbnails
from symbrowser.methods.table import DEFAULTS, entry_named

if TYPE_CHECKING:
    from symbrowser.retrieval.dictionary import Dictionary
    from symbrowser.retrieval.index import Index


@dataclass(frozen=True)
class Setup:
    """All that decides an index, besides the collection."""

    method: str = DEFAULTS["symbols"]
    settings: Mapping[str, object] = field(default_factory=dict)
    seed: int = 0
    dictionary: "Dictionary | None" = None
    """A loaded or enriched dictionary, in place of the collection's own."""


@dataclass(frozen=True)
class _Opened:
    collection: Collection
    kind: Kind
    holds_pages: bool
    sheets: int
    classes: list[str]


class Session(QObject):
    collection_changed = Signal()
    """Another collection, or the same one listed again. `index` is None until `index_changed`."""
    index_changed = Signal()
    setup_changed = Signal()
    pose_changed = Signal()
    query_asked = Signal(object)
    """Emit with an `Item`, or a typed word, to query with it in the Search view."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.thumbnails = Thumbnails(self.jobs)
        self.collection: Collection | None = None
        self.classes: list[str] = []
        self.holds_pages = False
        self.sheets = 0
        """How many of the items are pages, as opposed to a legend's images."""
        self.index: Index | None = None
        self.pose = Pose()
        self.setup = self._settled = Setup()
        """What the user chose last. While `indexer` is busy, `index` is still that of the choice before."""
        self.indexer = self.jobs.worker("index", shown=True)
        self.indexer.busy_changed.connect(self._fall_back)

    @property
    def kind(self) -> Kind:
        return entry_named(self.setup.method).kind

    @property
    def skipped(self) -> list[Skipped]:
        return self.index.skipped if self.index else self.collection.skipped if self.collection else []

    def tell(self, text: str) -> None:
        """Show a remark in the window's banner."""
        self.jobs.noted.emit(text)

    def warm_up(self) -> None:
        """Use the time on the start screen to compile the default method's kernels."""

        def work(job: Job) -> None:
            from symbrowser.samples.warming import warm_up

            warm_up(job)

        if self.collection is None and not self.indexer.busy:
            warmer = self.jobs.worker("warm-up")
            self.indexer.busy_changed.connect(warmer.cancel)
            warmer.start(work, lambda _: None)

    def open(self, path: Path, *, labels: str | None = None, boxes: bool = False) -> None:
        self.indexer.start(lambda job: _open(job, path, labels, boxes), self._show_new)

    def open_sample(self, name: str) -> None:
        def work(job: Job) -> _Opened:
            from symbrowser.samples.stock import stocked_sample

            return _open(job, stocked_sample(name, job), None, False)

        self.indexer.start(work, self._show_new)

    def refresh(self, *, labels: str | None = None) -> None:
        """List the collection again, keeping the method; only what has changed is indexed."""
        if old := self.collection:
            labels = labels or (old.label_source if old.label_source != old.label_sources[0] else None)
            self.indexer.start(
                lambda job: _open(job, old.path, labels, bool(old.cut)),
                lambda opened: self._show(opened, self._settled, self.holds_pages),
            )

    def close(self) -> None:
        self.indexer.cancel()
        self.collection, self.index, self.classes, self.holds_pages = None, None, [], False
        self.collection_changed.emit()

    def set_pose(self, pose: Pose) -> None:
        if pose != self.pose:
            self.pose = pose
            self.pose_changed.emit()

    def choose_kind(self, kind: Kind) -> None:
        if self.holds_pages and self.index is None:
            self.setup = self._settled = Setup(DEFAULTS[kind])
            self.setup_changed.emit()
        elif kind != self.kind:
            self.choose_method(DEFAULTS[kind])

    def choose_method(self, name: str) -> None:
        self.build(Setup(name, seed=self.setup.seed))

    def build(self, setup: Setup, *, retrain: bool = False) -> None:
        """Index with this setup, while the present index still answers."""
        self._start_building(lambda _: setup, retrain)
        self.setup = setup
        self.setup_changed.emit()

    def load_dictionary(self, path: Path) -> None:
        def prepare(_: Job) -> Setup:
            from symbrowser.retrieval.dictionary import load_dictionary

            dictionary = load_dictionary(path)
            return Setup(dictionary.method, dictionary.settings, dictionary.seed, dictionary)

        self._start_building(prepare)

    def enrich_dictionary(self) -> None:
        """Let the dictionary in use learn this collection too, without starting over."""
        index, setup = self.index, self._settled

        def prepare(job: Job) -> Setup:
            from symbrowser.retrieval.building import train_dictionary

            assert index is not None
            enriched = train_dictionary(
                index.collection, start=index.dictionary, seed=setup.seed, progress=job
            )
            job.note("The dictionary has learned this collection too. Save it to keep it.")
            return replace(setup, dictionary=enriched)

        if index:
            self._start_building(prepare)

    def _start_building(self, prepare: Callable[[Job], Setup], retrain: bool = False) -> None:
        def work(job: Job) -> "tuple[Setup, Index]":
            job("Preparing", 0, 0)
            from symbrowser.retrieval.building import build_index

            assert collection is not None
            setup = prepare(job)
            return setup, build_index(
                collection,
                setup.method,
                settings=setup.settings,
                dictionary=setup.dictionary,
                seed=setup.seed,
                retrain=retrain,
                progress=job,
            )

        if collection := self.collection:
            self.indexer.start(work, self._swap_in)

    def _show_new(self, opened: _Opened) -> None:
        self._show(opened, Setup(DEFAULTS[opened.kind]), opened.holds_pages)

    def _show(self, opened: _Opened, setup: Setup, holds_pages: bool) -> None:
        self.collection, self.classes, self.holds_pages = opened.collection, opened.classes, holds_pages
        self.index, self.sheets = None, opened.sheets
        self.setup = self._settled = setup
        if holds_pages:
            self.setup_changed.emit()
        else:
            self.build(setup)
        self.collection_changed.emit()
        if opened.collection.notes:
            self.tell(" ".join(opened.collection.notes))

    def _swap_in(self, built: "tuple[Setup, Index]") -> None:
        self._settled, self.index = built
        self.setup = self._settled
        self.setup_changed.emit()
        self.index_changed.emit()

    def _fall_back(self, busy: bool) -> None:
        """After a cancellation or failure, show again the setup that is really in use."""
        if not busy and self.setup is not self._settled:
            self.setup = self._settled
            self.setup_changed.emit()


def _open(job: Job, path: Path, labels: str | None, boxes: bool) -> _Opened:
    job("Opening", 0, 0)
    from symbrowser.collection.kinds import guess_kind, holds_pages
    from symbrowser.collection.listing import natural_key
    from symbrowser.collection.opening import open_collection
    from symbrowser.spotting.legends import split_legend

    collection = open_collection(path, labels=labels, boxes=boxes, progress=job)
    classes = sorted({item.label for item in collection.items if item.label is not None}, key=natural_key)
    pages = not boxes and holds_pages(collection)
    return _Opened(
        collection, guess_kind(collection), pages, len(split_legend(collection)[0]) if pages else 0, classes
    )
