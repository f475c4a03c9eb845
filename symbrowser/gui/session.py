"""A Qt face on the open project: its collection, set-up and searcher. Every view reads them from here.

The numerical packages are imported inside the jobs, so that the window shows before they load.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from symbrowser.collection.model import Collection, Skipped
from symbrowser.core.errors import ImageError, SourceMissingError, SymbrowserError
from symbrowser.core.files import PROJECT_SUFFIX
from symbrowser.core.method import Kind, Pose, Sizes
from symbrowser.gui.autosave import Autosave
from symbrowser.gui.exporter import Exporter
from symbrowser.gui.jobs import Job, Jobs
from symbrowser.gui.thumbnails import Thumbnails

if TYPE_CHECKING:
    from symbrowser.collection.boxes import Annotation
    from symbrowser.project.project import Project
    from symbrowser.project.setup import Setup
    from symbrowser.search.cutouts import CutoutSearcher
    from symbrowser.search.searcher import Searcher

_Opening = Callable[[Job], "Project"]
_Choice = Callable[[Job, "Setup"], "Setup"]
"""Given the setup in use, returns the one that is wanted."""


class Session(QObject):
    place_wanted = Signal()
    """The project is about to be put away, read again or copied, so it should know where the user is,
    and what they are typing."""
    collection_changed = Signal()
    """Another collection, or the same one listed again. `project`, then `searcher`, follow."""
    project_changed = Signal()
    searcher_changed = Signal()
    setup_changed = Signal()
    edited = Signal()
    """The project's searches, verdicts or remarks have changed, here or in another program."""
    pose_changed = Signal()
    pose_chosen = Signal()
    """By the user, as opposed to by showing another search."""
    previewed = Signal(object)
    """The first page's pyramid, to look at while the pages are indexed."""
    source_missing = Signal(object)
    query_asked = Signal(object)
    """Emit with an `Item`, or a typed word, to query with it in the Search view."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.thumbnails = Thumbnails(self.jobs)
        self.autosave = Autosave(self.jobs)
        self.exporter = Exporter(self.jobs, lambda: self.collection.path if self.collection else None)
        self.indexer = self.jobs.worker("index", shown=True)
        self.collection: Collection | None = None
        self.classes: list[str] = []
        self.project: Project | None = None
        self.searcher: Searcher | None = None
        self.truth: list[Annotation] = []
        """The boxes that come with the pages."""
        self.setup: Setup | None = None
        """What the user chose last. While `indexer` is busy, `searcher` is still the earlier choice's."""
        self.pose, self.sizes = Pose(), Sizes()
        """Those of the search on screen."""
        self._settled: Setup | None = None
        self._opening: _Opening | None = None
        """How to get the project of the collection on screen, if that was cut short."""
        self.indexer.busy_changed.connect(self._fall_back)
        self.autosave.refreshed.connect(self.edited)

    @property
    def kind(self) -> Kind:
        return (self.setup and self.setup.kind) or "symbols"

    @property
    def holds_pages(self) -> bool:
        """Whether pages are on screen, as opposed to cut-outs."""
        return bool(self._settled and self._settled.pages)

    @property
    def ranker(self) -> "CutoutSearcher | None":
        """The part of the searcher that has a method and a dictionary."""
        return self.searcher.cutouts if self.searcher else None

    @property
    def skipped(self) -> list[Skipped]:
        source = self.project.manifest if self.project else self.collection
        return source.skipped if source else []

    def tell(self, text: str) -> None:
        """Show a remark in the window's banner, or with no text take the last one away."""
        self.jobs.noted.emit(text)

    def warm_up(self) -> None:
        """Use the time on the start screen to compile the default method's kernels."""

        def work(job: Job) -> None:
            from symbrowser.indexing.warming import warm_up

            warm_up(job)

        if self.collection is None and not self.indexer.busy:
            warmer = self.jobs.worker("warm-up")
            self.indexer.busy_changed.connect(warmer.cancel)
            warmer.start(work, lambda _: None)

    def open(self, path: Path, *, file: Path | None = None, boxes: bool = False) -> None:
        """Open a collection or a project or, given both, a project whose images have moved."""
        self._start(partial(self._open, lambda _: path, file, boxes))

    def open_sample(self, name: str) -> None:
        def stocked(job: Job) -> Path:
            from symbrowser.samples.stock import stocked_sample

            return stocked_sample(name, job)

        self._start(partial(self._open, stocked, None, False))

    def refresh(self, *, labels: str | None = None) -> None:
        """List the collection again; only what has changed is indexed."""
        project, setup = self.project, self._settled

        def opening(job: Job) -> "Project":
            from symbrowser.project.loading import reopen

            assert project is not None and setup is not None
            fresh = reopen(project, labels, job)
            self._announce(job, opening, fresh.collection, setup)
            return fresh

        self.tell("")
        self._start(opening if project else self._opening)

    def close(self) -> None:
        self.indexer.cancel()
        self._show_collection(None, None, [], None)

    def choose_pose(self, pose: Pose, sizes: Sizes | None = None) -> None:
        self.show_pose(pose, sizes or self.sizes)
        self.pose_chosen.emit()

    def show_pose(self, pose: Pose, sizes: Sizes) -> None:
        if (pose, sizes) != (self.pose, self.sizes):
            self.pose, self.sizes = pose, sizes
            self.pose_changed.emit()

    def choose(self, **choices: Any) -> None:
        """Search in another way; the choices are those of `Setup.choosing`."""
        if self.setup:
            self.build(self.setup.choosing(**{"kind": self.kind, **choices}))

    def build(self, setup: "Setup | None" = None, *, retrain: bool = False) -> None:
        """Index with a setup, or go on with the present one, while the present searcher still answers."""
        if wanted := setup or self.setup:
            self._start(None, lambda *_: wanted, retrain)
            self.setup = wanted
            self.setup_changed.emit()

    def load_dictionary(self, path: Path) -> None:
        def choice(_: Job, setup: "Setup") -> "Setup":
            from symbrowser.indexing.dictionary import load_dictionary

            dictionary = load_dictionary(path)
            return setup.choosing(dictionary=dictionary, seed=dictionary.seed)

        self._start(None, choice)

    def enrich_dictionary(self) -> None:
        """Let the dictionary in use learn this collection too, without starting over."""

        def choice(job: Job, setup: "Setup") -> "Setup":
            from symbrowser.indexing.build import train_dictionary

            assert ranker is not None
            enriched = train_dictionary(
                ranker.collection, start=ranker.dictionary, seed=setup.seed, progress=job
            )
            job.note("The dictionary has learned this collection too. Save it to use it elsewhere.")
            return replace(setup, dictionary=enriched)

        if ranker := self.ranker:
            self._start(None, choice)

    def teach(self, *, transcriptions: bool) -> None:
        def choice(job: Job, setup: "Setup") -> "Setup":
            assert project is not None
            taught = project.taught(setup, transcriptions=transcriptions, progress=job)
            job.note("The reader has learned from you. Save its dictionary to use that elsewhere.")
            return taught

        if project := self.project:
            self._start(None, choice)

    def _start(self, opening: _Opening | None, choice: _Choice | None = None, retrain: bool = False) -> None:
        """Open a project if need be, and build its searcher."""
        shown, settled = None if opening else self.project, self._settled
        # First results need not wait for a dictionary, unless the same method is answering already.
        hurry = shown is None or not (retrain or (self.searcher and self.searcher.is_provisional))
        if opening:
            self.place_wanted.emit()
        elif shown is None and (opening := self._opening) is None:
            return

        def work(job: Job) -> "tuple[Setup, Searcher, list[Annotation]]":
            job("Preparing" if shown else "Opening", 0, 0)
            project, setup = shown, settled
            if project is None or setup is None:
                assert opening is not None
                project = opening(job)
                setup = project.setup.completed(project.collection)
                job.deliver(self._show_project, project, setup)
                for note in (*project.notes, *(() if setup.pages else project.collection.notes)):
                    job.note(note)
            wanted = replace(choice(job, setup) if choice else setup, provisional=hurry)
            setup, searcher = project.build(wanted, job, retrain=retrain)
            truth = _truth(searcher, job)
            if searcher.is_provisional:
                job.deliver(self._swap_in, (setup, searcher, truth))
                setup, searcher = project.build(setup, job, retrain=retrain)
            return setup, searcher, truth

        self.indexer.start(work, self._swap_in, failed=self._report)

    def _open(self, locate: Callable[[Job], Path], file: Path | None, boxes: bool, job: Job) -> "Project":
        from symbrowser.project import autosaves
        from symbrowser.project.loading import open_project

        self.autosave.flush()  # it may be the same project
        path, again = locate(job), partial(self._open, locate, file, boxes)
        project = open_project(
            path, file=file, boxes=boxes, progress=job, on_listed=partial(self._announce, job, again)
        )
        if file or path.suffix.lower() == PROJECT_SUFFIX:
            autosaves.remember(project.store, project.collection)
        return project

    def _announce(self, job: Job, opening: _Opening, collection: Collection, setup: "Setup") -> None:
        from symbrowser.collection.listing import natural_key
        from symbrowser.indexing.page_store import pyramid_of
        from symbrowser.search.legends import page_positions

        setup, items = setup.completed(collection), collection.items
        classes = sorted({item.label for item in items if item.label is not None}, key=natural_key)
        job.deliver(self._show_collection, collection, setup, classes, opening)
        if setup.pages:
            with suppress(ImageError):  # the manifest lists what cannot be read
                job.deliver(self.previewed.emit, pyramid_of(items[page_positions(items)[0]].load()))

    def _show_collection(
        self,
        collection: Collection | None,
        setup: "Setup | None",
        classes: list[str],
        opening: _Opening | None,
    ) -> None:
        if self.project is None and collection == self.collection:  # an opening is being resumed
            return
        self.place_wanted.emit()
        self.collection, self.classes, self._opening = collection, classes, opening
        self.project = self.searcher = None
        self.setup = self._settled = setup
        self.autosave.watch(None)
        self.setup_changed.emit()
        self.collection_changed.emit()

    def _show_project(self, project: "Project", setup: "Setup") -> None:
        if self.setup is self._settled:
            self.setup = setup
        self.project, self.collection, self._settled = project, project.collection, setup
        self.autosave.watch(project)
        self.setup_changed.emit()
        self.project_changed.emit()

    def _swap_in(self, built: "tuple[Setup, Searcher, list[Annotation]]") -> None:
        assert self.project is not None
        self._settled, self.searcher, self.truth = built
        self.setup = self._settled
        self.project.use(self._settled, self.searcher)
        self.setup_changed.emit()
        self.searcher_changed.emit()
        self.edited.emit()

    def _report(self, error: Exception) -> None:
        (self.source_missing if isinstance(error, SourceMissingError) else self.jobs.failed).emit(error)

    def _fall_back(self, busy: bool) -> None:
        """After a cancellation or failure, show again the setup that is really in use."""
        if not busy and self.setup is not self._settled:
            self.setup = self._settled
            self.setup_changed.emit()


def _truth(searcher: "Searcher", job: Job) -> "list[Annotation]":
    from symbrowser.collection.boxes import read_boxes

    try:
        return read_boxes(searcher.collection, job) if searcher.holds_pages else []
    except SymbrowserError as error:  # searching needs no ground truth
        job.note(str(error))
        return []
