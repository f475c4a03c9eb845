"""A collection with all that the user has decided about it. The window, the command and the API share it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from symbrowser.collection.listing import natural_key
from symbrowser.collection.model import Collection
from symbrowser.core.arrays import Array
from symbrowser.core.digests import key_of
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.files import PROJECT_SUFFIX, StrPath
from symbrowser.core.method import Kind, Pose
from symbrowser.core.progress import SILENT, Progress
from symbrowser.indexing.build import Settings, loaded
from symbrowser.indexing.cache.folders import program_key
from symbrowser.indexing.dictionary import Dictionary
from symbrowser.indexing.manifest import Manifest
from symbrowser.project import autosaves, fonts, rows
from symbrowser.project.legend_files import (
    follow_legend_folder,
    load_legend,
    save_legend,
    taken_over,
    twins_of,
)
from symbrowser.project.migrations.verdicts_1 import released_keys
from symbrowser.project.recognition import page_rows
from symbrowser.project.rows import Bookmark
from symbrowser.project.schema import Change, Tables
from symbrowser.project.setup import (
    OWN_DICTIONARY,
    Setup,
    dictionary_changes,
    dictionary_in,
    setup_changes,
    setup_in,
)
from symbrowser.project.store import Store
from symbrowser.search.building import make_searcher
from symbrowser.search.counting import Counts, count_legend
from symbrowser.search.legends import cutout_names
from symbrowser.search.model import Example, Query, Region, Remark, Search
from symbrowser.search.review import Review
from symbrowser.search.searcher import Searcher
from symbrowser.search.teaching import lessons_for, teach


@dataclass(frozen=True)
class _Contents:
    """What one state of the tables means."""

    tables: Tables
    fonts: tuple[Path, ...]
    searches: dict[int, Search]
    remarks: dict[Region, Remark]


class Project:
    """A collection with its set-up, searches, verdicts, names and notes. Get one from `open_project`.

    Every change is in the project's file when its call returns, as rows of its own, so several programs can
    work on one project. A change that cannot be written raises `SymbrowserError`, and is kept for `save`.

    Attributes:
        collection: The images.
        notes: What the user should know about this opening, such as that a judged page is gone.

    Example:
        >>> project = open_project("sheets", file="job.symproject")
        >>> valve = project.update(project.ask("valve.png"), name="valve")
        >>> worst = project.review(valve).counted()[-1]
        >>> project.judge(valve, {worst.region: False})
        >>> project.count().totals
    """

    def __init__(
        self, store: Store, collection: Collection, manifest: Manifest, notes: Sequence[str], *, own: bool
    ) -> None:
        self._own = own
        """Whether these are the images that the project was made for."""
        self.store, self.collection, self.manifest, self.notes = store, collection, manifest, list(notes)
        self.on_change: Callable[[], object] = self.save_work
        """The window saves on a worker instead."""
        self._searcher: Searcher | None = None
        self._cached: _Contents | None = None

    @property
    def path(self) -> Path | None:
        """The project's file; None if it was opened only to be read."""
        return self.store.path

    @property
    def is_named(self) -> bool:
        """Whether it is in a file that the user chose, as opposed to being kept automatically."""
        return self.path is not None and not autosaves.is_automatic(self.path)

    @property
    def setup(self) -> Setup:
        """The kind, method, settings, seed and dictionary, and whether the images are pages."""
        return setup_in(self.store.tables)

    @property
    def searches(self) -> list[Search]:
        """The saved searches: those with a name first, by name."""
        typed = rows.setting(self.store.tables, "kind") != "symbols"
        saved = (it for it in self._contents.searches.values() if it.id != rows.DRAFT)
        usable = (it for it in saved if (typed if it.text else it.examples))
        return sorted(usable, key=lambda search: (not search.name, natural_key(search.title), search.id))

    @property
    def legend(self) -> list[Search]:
        """The searches that have a name, and so are counted."""
        return [search for search in self.searches if search.name]

    @property
    def remarks(self) -> Mapping[Region, Remark]:
        """The `name` and `note` of each region that has one."""
        return self._contents.remarks

    @property
    def fonts(self) -> tuple[Path, ...]:
        """The font files that typed words are also rendered in."""
        return self._contents.fonts

    @property
    def pose(self) -> Pose:
        """The one that a new search in the window starts with."""
        stored = rows.setting(self.store.tables, "pose", {})
        return Pose(bool(stored.get("rotation", True)), bool(stored.get("mirror", True)))

    def index(
        self,
        method: str | None = None,
        *,
        pages: bool | None = None,
        kind: Kind | None = None,
        settings: Settings | None = None,
        dictionary: Dictionary | StrPath | None = None,
        seed: int | None = None,
        progress: Progress = SILENT,
    ) -> Searcher:
        """Index the collection as the project says, or with other choices, which it then keeps.

        The arguments are those of `build_index`. `pages` says whether the images are whole pages.
        """
        choices = {"method": method, "kind": kind, "settings": settings, "seed": seed, "pages": pages}
        if self._searcher is None or dictionary or any(it is not None for it in choices.values()):
            setup = self.setup.choosing(dictionary=loaded(dictionary), **choices)  # type: ignore[arg-type]
            self.use(*self.build(setup, progress))
        assert self._searcher is not None
        return self._searcher

    def ask(self, query: Query | StrPath | Array) -> Search:
        """Return the saved search that began with the same example or word, or else a new one.

        A new search is saved once it is given to `add`, `update` or `judge`.
        """
        if isinstance(query, Query):
            for font in query.fonts:
                self.add_font(font)
            return self.resume(Search.of(query))
        return self.resume(
            Search((Example.read(query),)), None if isinstance(query, np.ndarray) else Path(query)
        )

    def review(self, search: Search, progress: Progress = SILENT) -> Review:
        """Run a search with its verdicts. The result has `counted()`, `best(count)` and `threshold`."""
        return self.index(progress=progress).review(self.latest(search), self.remarks, progress)

    def count(self, progress: Progress = SILENT) -> Counts:
        """Count the legend, and the regions that have a name of their own, as `count_legend` does."""
        return count_legend(self.index(progress=progress), self.legend, progress, remarks=self.remarks)

    def teach(self, *, transcriptions: bool = False, progress: Progress = SILENT) -> Dictionary:
        """Let the reader learn the accepted hits and the names, and search with what it has learned.

        With `transcriptions` it also learns from PAGE and ALTO files, or from the cut-outs' labels.
        """
        setup = self.taught(self.setup, transcriptions=transcriptions, progress=progress)
        self.use(*self.build(setup, progress))
        assert setup.dictionary is not None
        return setup.dictionary

    def add(self, *searches: Search) -> None:
        """Save searches as they are, with their verdicts."""
        sources = (example.source for search in searches for example in search.examples)
        regions = [*filter(None, sources), *(region for search in searches for region in search.verdicts)]
        self._change([row for search in searches for row in rows.search_rows(search)], regions)

    def adopt(self, legend: Iterable[Search]) -> list[Search]:
        """Add a legend's entries, as `legend_of` reads them, and return them as they are in the project.

        A saved search that has an entry's example stands for it instead, and keeps its verdicts and settings.
        It takes the entry's name, unless it came from that very file and has been renamed since.
        """
        entries = list(legend)
        twins = twins_of(entries, self.searches)
        for number, twin in twins.items():
            if fields := taken_over(twin, entries[number], keep_renamed=self.path is not None):
                self._update(twin, fields)
        self.add(*(entry for number, entry in enumerate(entries) if number not in twins))
        return [self.latest(twins.get(number, entry)) for number, entry in enumerate(entries)]

    def import_legend(self, path: StrPath) -> list[Search]:
        """Add copies of the entries of a `.symlegend` file, another project, or a folder of named images."""
        return self.adopt(load_legend(Path(path))[0])

    def export_legend(self, path: StrPath) -> None:
        """Write the legend to a `.symlegend` file: examples, names and settings, but no verdict."""
        save_legend(Path(path), self.legend)

    def update(self, search: Search, **fields: Any) -> Search:
        """Set a search's `name`, `note`, `pose`, `sizes`, `threshold` or `examples`, and return it."""
        rows.check_fields(fields)
        if "threshold" in fields:
            fields.setdefault("threshold_method", self._searcher.method_name if self._searcher else "")
        return self._update(search, fields)

    def judge(self, search: Search, verdicts: Mapping[Region, bool | None]) -> Search:
        """Accept (True) or reject (False) hits by their `region`, or withdraw verdicts (None)."""
        if not all(isinstance(region, Region) for region in verdicts):
            raise UsageError("A verdict is about a hit's `region`.")
        if self.is_saved(search):
            self._change(rows.verdict_rows(search, verdicts), verdicts)
        else:
            self.add(search.judged(verdicts))
        return self.latest(search)

    def remove(self, *searches: Search) -> None:
        """Delete searches with their verdicts."""
        self._change([change for search in searches for change in rows.removal(self.store.tables, search.id)])

    def remark(self, region: Region, *, name: str | None = None, note: str | None = None) -> None:
        """Give one hit a name or a note of its own; an empty one removes it. A name decides how it counts."""
        values = {field: text or None for field, text in (("name", name), ("note", note)) if text is not None}
        self._change([Change("regions", rows.region_key(region), values)], [region])

    def add_font(self, path: StrPath) -> tuple[Path, ...]:
        """Keep a copy of a font file, to render typed words in, and return `fonts`."""
        self._change([fonts.addition(Path(path))])
        return self.fonts

    def remove_font(self, path: Path) -> None:
        """Stop using one of `fonts`."""
        self._change([fonts.removal(path)])

    def save(self) -> bool:
        """Write whatever could not be written before, and take in other programs' changes.

        Returns:
            Whether there were any such changes.
        """
        return self.store.sync()

    def save_as(self, path: StrPath) -> None:
        """Write the project to a `.symproject` file, and go on working in that."""
        path, previous = Path(path).resolve(), self.path
        if path.suffix.lower() != PROJECT_SUFFIX:
            raise UsageError(f"Cannot save a project as {path.name}: end its name with {PROJECT_SUFFIX}.")
        if path == previous and path.exists():
            self.save()
            return
        source = autosaves.source_text(path, self.collection.path)
        self.store.move_to(path, source, forward=autosaves.is_automatic(previous))
        if previous:
            autosaves.remember(self.store, self.collection, previous)

    def build(
        self, setup: Setup, progress: Progress, *, retrain: bool = False, executor: Executor | None = None
    ) -> tuple[Setup, Searcher]:
        """Make a setup's searcher, for `use`. The same images get the dictionary that they had before."""
        setup = recipe = setup.completed(self.collection)
        if setup.dictionary is None and not retrain:
            recipe = replace(
                setup, dictionary=dictionary_in(self.store.tables, OWN_DICTIONARY, self._basis(setup))
            )
        searcher = make_searcher(
            self.collection,
            self.manifest,
            recipe,
            progress,
            pages=bool(setup.pages),
            retrain=retrain,
            executor=executor,
        )
        if setup.pages:
            changes = follow_legend_folder(self.store.tables, self.manifest, governs=self._own)
            self.store.apply(changes, is_work=False)
        return replace(setup, provisional=False), searcher

    def taught(self, setup: Setup, *, transcriptions: bool, progress: Progress) -> Setup:
        """Return a setup whose dictionary has learned from the user, for `build`."""
        searcher = self.build(replace(setup, provisional=True), progress)[1]
        lessons = lessons_for(searcher, self.searches, self.remarks, transcriptions, progress)
        return replace(setup, dictionary=teach(searcher, lessons, setup.dictionary, setup.seed, progress))

    def use(self, setup: Setup, searcher: Searcher) -> None:
        self._searcher, tables = searcher, self.store.tables
        if searcher.cutouts and setup.dictionary is None and not searcher.is_provisional:
            own = searcher.cutouts.dictionary
            self.store.apply(
                dictionary_changes(tables, OWN_DICTIONARY, own, self._basis(setup)), is_work=False
            )
        chosen = bool(setup.method or setup.dictionary or setup.settings or setup.seed)
        self.store.apply(setup_changes(tables, setup), is_work=chosen)
        self.on_change()

    def resume(self, search: Search, file: Path | None = None) -> Search:
        """Do `ask` for a new search, whose example may have come from a file."""
        saved = [it for it in self._contents.searches.values() if it.id != rows.DRAFT]
        alike = [it for it in saved if it.released_key is None and it.asks_like(search)]
        if alike and len(search.examples) <= 1:
            return min(alike, key=lambda it: (it.name != search.name, not it.name, it.id))
        if awaited := {it.released_key: it for it in saved if it.released_key is not None}:
            for key in released_keys(search, file) & awaited.keys():
                return self._update(
                    awaited[key], {"examples": search.examples, "text": search.text, "released_key": None}
                )
        return self.latest(search)

    def revert(self, search: Search) -> None:
        """Give a saved search back all that `update` can change."""
        self._update(search, {name: getattr(search, name) for name in rows.EDITABLE})

    def is_saved(self, search: Search) -> bool:
        return search.id in self._contents.searches

    def latest(self, search: Search) -> Search:
        """Return a search as it now is in the project or, if it is not saved, with the project's fonts."""
        return self._contents.searches.get(search.id) or replace(search, fonts=self.fonts)

    def set_pose(self, pose: Pose) -> None:
        self._keep_quietly(rows.settings_changes(self.store.tables, pose=asdict(pose)))

    def clear(self) -> None:
        """Forget every search, remark and choice."""
        tables = self.store.tables
        work = (
            Change(table, key) for table in tables.keys() - {"settings", "pages"} for key in tables[table]
        )
        forgotten = rows.settings_changes(tables, pose=None, stopped=None, labels=None)
        self._change([*work, *forgotten, *setup_changes(tables, Setup())])

    def names(self) -> dict[int, str]:
        """Return each cut-out's name by page id: its own, or that of a search that has it."""
        return cutout_names(self.legend, self.remarks)

    @property
    def bookmark(self) -> Bookmark:
        return rows.bookmark_in(self.store.tables, self._contents.searches)

    def set_bookmark(self, bookmark: Bookmark) -> None:
        is_draft = bookmark.search is not None and not self.is_saved(bookmark.search)
        self._keep_quietly(rows.bookmark_changes(self.store.tables, bookmark, is_draft))

    @property
    def _contents(self) -> _Contents:
        tables, cached = self.store.tables, self._cached
        if cached is None or any(
            cached.tables[name] is not tables[name] for name in tables if name != "settings"
        ):
            files = fonts.unpacked(tables)
            cached = self._cached = _Contents(
                tables, files, rows.searches_in(tables, files), rows.remarks_in(tables)
            )
        return cached

    def _update(self, search: Search, fields: Mapping[str, Any]) -> Search:
        before = self.latest(search)
        after = replace(before, **fields)
        if not self.is_saved(search):
            self.add(after)
            return self.latest(after)
        changes = [Change("searches", (search.id,), rows.search_columns(after, fields))]
        if "examples" in fields:
            changes += [
                Change("examples", (search.id, it.id)) for it in before.examples if it not in after.examples
            ]
            changes += [rows.example_row(after, it) for it in after.examples if it not in before.examples]
        self._change(changes, filter(None, (example.source for example in after.examples)))
        return self.latest(after)

    def _change(self, changes: Iterable[Change], regions: Iterable[Region] = ()) -> None:
        pages = page_rows(self.store.tables, self.manifest, (region.page_id for region in regions))
        self.store.apply([*pages, *changes])
        self.on_change()

    def _keep_quietly(self, changes: list[Change]) -> None:
        self.store.apply(changes, is_work=False)
        self.on_change()

    def save_work(self) -> None:
        """Like `save`, but a failure that loses nothing of the user's is no error."""
        try:
            self.save()
        except SymbrowserError:
            if self.store.unsaved:
                raise

    def _basis(self, setup: Setup) -> str:
        """Stand for all that the collection's own dictionary depends on."""
        recipe = (
            setup.pages,
            setup.kind,
            setup.method_name,
            sorted(map(str, setup.settings.items())),
            setup.seed,
        )
        return key_of(program_key(), recipe, self.manifest.distinct.tobytes())
