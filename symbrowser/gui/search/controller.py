"""The search on screen, among cut-outs or on pages. The panels show this, and ask it for every change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from symbrowser.core.arrays import Image
from symbrowser.core.digests import pixel_digest
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.core.geometry import Box, same_box
from symbrowser.core.item import Item
from symbrowser.core.patterns import listed, terms_of
from symbrowser.gui.search.answer import Answer, Request
from symbrowser.gui.search.cursor import Cursor
from symbrowser.gui.search.finder import Finder
from symbrowser.gui.search.history import History
from symbrowser.gui.search.undo_step import UndoStep
from symbrowser.gui.session import Session
from symbrowser.indexing.page_store import StoredCrop
from symbrowser.project.project import Project
from symbrowser.project.rows import Bookmark
from symbrowser.search.model import Example, Region, Search
from symbrowser.search.pages import PageSearcher
from symbrowser.search.review import Status
from symbrowser.synthesis.degradation import Degradation

_RECENT_FINDINGS = 8
_BOOKMARK_MS = 400
_VERDICT_NAMES = {True: "accepting a hit", False: "rejecting a hit", None: "withdrawing a verdict"}
_WORTH_SAVING = frozenset({"name", "note", "threshold"})
"""A search is saved with its first verdict or any of these. Trying an example or a switch is not yet work."""


class SearchController(QObject):
    opened = Signal()
    """Another search is on screen, or none."""
    changed = Signal()
    """That, or the one on screen or its sliders have changed. An answer follows if it needs one."""
    answered = Signal()

    def __init__(self, session: Session, undo_stack: QUndoStack) -> None:
        super().__init__(undo_stack)
        self.session = session
        self.search: Search | None = None
        self.degradation = Degradation()
        self.history = History()
        self.cursor = Cursor(self)
        self.finder = Finder(session.jobs, self._worth_keeping)
        self._undo_stack = undo_stack
        self._project: Project | None = None
        """The one that the history and Undo are about. It stays while its images are listed again."""
        self._sketches: dict[int, Image] = {}
        """As they were drawn, by the digest of the examples that they became."""
        self._postponed: Callable[[], object] | None = None
        self._loader = session.jobs.worker("load example")
        self._warmer = session.jobs.worker("warm up search")
        self._keep_place_soon = session.jobs.deferred(_BOOKMARK_MS, self._keep_place)
        self._kept_place: object = None
        self.finder.answered.connect(self._follow_answer)
        for signal in (self.changed, self.cursor.moved, self.cursor.turned):
            signal.connect(self._keep_place_soon)
        session.place_wanted.connect(self._keep_place)
        session.collection_changed.connect(self._follow_collection)
        session.project_changed.connect(self._follow_project)
        session.searcher_changed.connect(self._follow_searcher)
        session.edited.connect(self._follow_edit)
        session.pose_chosen.connect(self._follow_pose)

    @property
    def answer(self) -> Answer | None:
        return self.finder.answer

    @property
    def busy(self) -> bool:
        return self._loader.busy or self.finder.busy

    @property
    def project(self) -> Project:
        project = self.session.project or self._project
        assert project is not None
        return project

    def start(self) -> None:
        """Catch up with the session, once the panels are listening."""
        self._follow_collection()
        if self.session.project:
            self._follow_project()
        if self.session.searcher:
            self._follow_searcher()

    def ask_item(self, item: Item, *, add: bool = False) -> None:
        def load() -> Example:
            try:
                return Example.of_item(item)
            except ImageError as error:
                raise SymbrowserError(f"Cannot search with {item.name}: {error}.") from error

        if isinstance(item.source, StoredCrop):
            self.ask_box(item.source.position, item.source.box, add=add)
        else:
            self.ask_example(load, add=add)

    def ask_box(self, position: int, box: Box, *, add: bool = False) -> None:
        if isinstance(searcher := self.session.searcher, PageSearcher):
            self.ask_example(partial(searcher.boxed, position, box), add=add)

    def ask_example(
        self, load: Callable[[], Example], *, add: bool = False, file: Path | None = None
    ) -> None:
        """Search with an example or, with `add`, make it one more of the present search's."""
        if add and self.search:
            self._loader.start(lambda _: load(), self._add_example, queue=True)
        else:
            self._ask(lambda: Search((load(),)), file)

    def ask_text(self, text: str) -> None:
        """Search for a word or, given a list, make each entry a search of the legend."""
        try:
            words = listed(text) if text.strip() and terms_of(text) else []
        except SymbrowserError as error:
            self.session.tell(str(error))
            return
        if len(words) > 1 and self.session.project:
            searches = [self.project.resume(Search(text=word)) for word in words]
            new = [search for search in searches if not self.project.is_saved(search)]
            self._push(
                "adding a list of words", partial(self.project.add, *new), partial(self.project.remove, *new)
            )
            self.open(searches[0])
            self.session.tell(
                f"The {len(words):,} words are under Searches. Count the legend (Ctrl+K) to find them all."
            )
        elif words:
            self._ask(lambda: Search(text=text.strip()))

    def open(self, search: Search | None) -> None:
        if not (search and self.search and search.id == self.search.id):
            self.history.leave(self.search)
        self._show(search)

    def step(self, direction: int) -> None:
        """Go back (-1) or forward (1) through past searches."""
        if self.history.can_step(direction):
            self._show(self.history.step(direction, self.search))

    def degrade(self, degradation: Degradation) -> None:
        self.degradation = degradation
        self.changed.emit()
        self._find(follow=True)

    def drawing_of(self, example: Example) -> Image:
        return self._sketches.get(example.digest, example.image)

    def draw(self, number: int, image: Image) -> None:
        """Take a stroke of the pen or eraser on one of the examples, or the first of a sketch."""
        searcher, examples = self.session.searcher, self.search.examples if self.search else ()
        if searcher and (not examples or examples[number].digest in self._sketches):
            drawn, image = image, searcher.sketched(image)
            self._sketches[pixel_digest(image)] = drawn
        if examples:
            self.edit(
                "a stroke",
                examples=(
                    *examples[:number],
                    replace(examples[number], image=image),
                    *examples[number + 1 :],
                ),
            )
        elif self.session.project:
            sketch = Search((Example(image, "Sketch"),), pose=self.project.pose)
            self._push("a stroke", partial(self.open, sketch), partial(self._show, None))

    def remove_example(self, number: int) -> None:
        if (search := self.search) and len(search.examples) + bool(search.text) > 1:
            self.edit(
                "removing an example", examples=(*search.examples[:number], *search.examples[number + 1 :])
            )

    def edit(self, text: str, **fields: Any) -> None:
        """Change the search on screen in one step, which `text` names for Undo."""
        search = self.search
        if search is None or self.session.project is None:
            return
        if "threshold" in fields and self.session.searcher:
            fields["threshold_method"] = self.session.searcher.method_name
        before = {name: getattr(search, name) for name in fields}
        if before != fields:
            self._push(text, partial(self._update, search, fields), partial(self._update, search, before))

    def judge(self, number: int, accepted: bool) -> None:
        """Give a verdict on a hit; the same verdict again withdraws it."""
        answer, search = self.answer, self.search
        if answer and search and answer.request.search.id == search.id and 0 <= number < len(answer.review):
            region = answer.review.hit(number).region
            verdict = None if search.verdicts.get(region) is accepted else accepted
            if number == self.cursor.number and verdict is not None:
                self.cursor.move_on({*search.verdicts, region})
            self._judge(search, {region: verdict}, _VERDICT_NAMES[verdict])

    def add_by_hand(self, position: int, box: Box) -> None:
        answer, search = self.answer, self.search
        if answer is None or search is None:
            self.session.tell("Search for something first. Then you can add the hits that it missed.")
            return
        region = Region(int(answer.review.manifest.page_ids[position]), box)
        if (number := answer.review.number_of(region, position)) is not None:
            region = answer.review.hit(number).region
        if not search.verdicts.get(region):
            self._judge(search, {region: True}, _VERDICT_NAMES[True])

    def adjust_box(self, box: Box) -> None:
        """Give the selected hit another box, which also accepts it."""
        hit, search = self.cursor.hit, self.search
        if hit and hit.box and search and box != hit.box:
            # A symbol's box that has moved far is another place, and the old one would be counted too.
            left = (
                self.session.kind == "symbols"
                and hit.status is not Status.ADDED
                and same_box(box, [hit.box]) is None
            )
            self.cursor.awaited = moved = hit.region._replace(box=box)
            self._judge(search, {hit.region: False if left else None, moved: True}, "adjusting a box")

    def remark(self, region: Region, field: str, text: str) -> None:
        """Give one hit a 'name' or a 'note'."""
        before = getattr(self.project.remarks.get(region), field, "")

        def apply(value: str) -> None:
            self.project.remark(region, **{field: value})

        if text != before:
            self._push(f"a hit's {field}", partial(apply, text), partial(apply, before))

    def delete(self) -> None:
        """Delete the saved search on screen, with its verdicts."""

        def remove(search: Search) -> None:
            self.project.remove(search)
            self.history.forget(search)
            if self.search and self.search.id == search.id:
                self._show(None)

        def restore(search: Search) -> None:
            self.project.add(search)
            self.open(search)

        if search := self.search:
            self._push("deleting a search", partial(remove, search), partial(restore, search))
            self.session.tell(f"Deleted the search {search.title}, with its verdicts. Ctrl+Z brings it back.")

    def add_to_legend(self, entries: Sequence[Search]) -> None:
        before = {search.id: search for search in self.project.searches}
        adopted: list[Search] = []

        def adopt() -> None:
            adopted[:] = self.project.adopt(entries)

        def undo() -> None:
            for search in adopted:
                if search.id in before:
                    self.project.revert(before[search.id])
                else:
                    self.project.remove(search)

        self._push("importing a legend", adopt, undo)
        if adopted and self.search is None:
            self.open(adopted[0])

    def share_pose(self) -> None:
        """Give every saved search the rotation, mirroring and sizes of the one on screen."""

        def apply(poses: Sequence[tuple[Search, Search]]) -> None:
            for search, model in poses:
                self.project.update(search, pose=model.pose, sizes=model.sizes)

        if model := self.search:
            searches = self.project.searches
            self._push(
                "one pose for all",
                partial(apply, [(it, model) for it in searches]),
                partial(apply, [(it, it) for it in searches]),
            )

    def _ask(self, make: Callable[[], Search], file: Path | None = None) -> None:
        if project := self.session.project:
            self._loader.start(lambda _: project.resume(replace(make(), pose=project.pose), file), self.open)
        else:
            self._postponed = partial(self._ask, make, file)

    def _add_example(self, example: Example) -> None:
        if self.search and not any(example.digest == other.digest for other in self.search.examples):
            self.edit("adding an example", examples=(*self.search.examples, example))

    def _judge(self, search: Search, verdicts: Mapping[Region, bool | None], text: str) -> None:
        def apply(values: Mapping[Region, bool | None]) -> None:
            self.open(self.project.judge(self._current(search), values))  # undo shows what it undid

        before = {region: search.verdicts.get(region) for region in verdicts}
        self._push(text, partial(apply, verdicts), partial(apply, before))

    def _update(self, search: Search, fields: Mapping[str, Any]) -> None:
        search = self._current(search)
        saves = self.project.is_saved(search) or _WORTH_SAVING & fields.keys()
        self.open(self.project.update(search, **fields) if saves else replace(search, **fields))

    def _current(self, search: Search) -> Search:
        return self.search if self.search and self.search.id == search.id else search

    def _push(self, text: str, do: Callable[[], object], undo: Callable[[], object]) -> None:
        self._undo_stack.push(UndoStep(self.session, text, do, undo))

    def _show(self, search: Search | None) -> None:
        project, before = self.session.project, self.search
        self.search = search = project.latest(search) if project and search else search
        if (before and before.id) != (search and search.id):
            self._loader.cancel()
            self.degradation = Degradation()
            self.opened.emit()
        if shown := search or (project and Search(pose=project.pose)):
            self.session.show_pose(shown.pose, shown.sizes)
        self.changed.emit()
        self._find()

    def _find(self, *, follow: bool = False) -> None:
        searcher, search, request = self.session.searcher, self.search, None
        if searcher and search:
            self._warmer.cancel()
            names = {} if searcher.holds_pages else self.project.names()
            request = Request(
                searcher, search, self.degradation, self.project.remarks, names, self.session.truth
            )
        self.finder.use(searcher)
        self.finder.ask(request, follow=follow)

    def _worth_keeping(self) -> list[Search]:
        saved = self.session.project.searches if self.session.project else []
        return [*saved, *self.history.past[-_RECENT_FINDINGS:]]

    def _keep_place(self) -> None:
        session, hit = self.session, self.cursor.hit
        if session.project and session.searcher:
            page_ids = session.searcher.manifest.page_ids
            page_id = int(page_ids[self.cursor.page]) if session.holds_pages else None
            region = hit.region if hit else self.cursor.awaited
            place = (self.search and (self.search.id, self.search.finding), page_id, region)
            if place != self._kept_place:
                self._kept_place = place
                session.project.set_bookmark(Bookmark(self.search, page_id, region))

    def _follow_answer(self) -> None:
        self.answered.emit()
        self.cursor.follow(self.answer)

    def _follow_collection(self) -> None:
        self._loader.cancel()
        self._postponed = None
        now, before = self.session.collection, self._project and self._project.collection
        if not (now and before and (now.path, now.cut) == (before.path, before.cut)):
            self._undo_stack.clear()
        self._show(None)

    def _follow_project(self) -> None:
        project = self.project
        if self._project is None or project.store is not self._project.store:
            self.history, self._sketches = History(), {}
            self._undo_stack.clear()
        self._project = project
        bookmark, self._kept_place = project.bookmark, None
        self._show(bookmark.search)
        self.cursor.awaited = bookmark.hit
        if postponed := self._postponed:
            self._postponed = None
            postponed()

    def _follow_searcher(self) -> None:
        searcher, search = self.session.searcher, self.search
        assert searcher is not None
        if self.answer:  # another searcher takes over, and the user stays where they are
            self._keep_place()
            self.cursor.awaited = self.cursor.chosen_region
        stopped_on = searcher.manifest.positions_of(self.project.bookmark.page_id or 0)
        self.cursor.page = stopped_on[0] if stopped_on and searcher.holds_pages else 0
        self.cursor.turned.emit()
        self.degradation = Degradation()
        if search and search.text and searcher.kind != "words":
            search = None
        if search is None and not self._loader.busy:
            search = next(iter(self.project.searches), None)
        self._show(search)
        if search is None and not self._loader.busy:
            if searcher.holds_pages:
                self._warmer.start(searcher.warm_up, lambda _: None)
            else:
                self.ask_item(searcher.items[0])

    def _follow_edit(self) -> None:
        if self.search and self.session.project:
            self._show(self.search)

    def _follow_pose(self) -> None:
        if project := self.session.project:
            project.set_pose(self.session.pose)
            self.edit("a change of pose", pose=self.session.pose, sizes=self.session.sizes)
