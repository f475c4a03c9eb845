"""Puts the Search view together: the same panels around a gallery, or around a page."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from symbrowser.export.hits import Results, export_results, save_labels
from symbrowser.gui.browse.counts import CountsPanel
from symbrowser.gui.browse.gallery import GalleryPanel
from symbrowser.gui.browse.map import MapCanvas
from symbrowser.gui.browse.page_panel import PagePanel
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.search.curve import CurvePanel
from symbrowser.gui.search.hit_list import HitList
from symbrowser.gui.search.inspector import Inspector
from symbrowser.gui.search.query_panel import QueryPanel
from symbrowser.gui.search.saved_searches import SavedSearches
from symbrowser.gui.session import Session
from symbrowser.gui.view import View
from symbrowser.gui.widgets.card_grid import VERDICT_KEYS, WORD_ASPECT
from symbrowser.gui.widgets.controls import GAP, Slot, column, holder, shortcut, splitter

_GALLERY_SHARE = 0.68
_BESIDE_A_PAGE_SHARE = 0.9
"""Of the thumbnail size."""


class SearchView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.controller = controller = SearchController(session, self.undo_stack)
        self.query = QueryPanel(controller, self.image_wanted.emit)
        self.saved = SavedSearches(controller)
        self.counts = CountsPanel(controller, self.export)
        self.gallery, self.map = GalleryPanel(controller), MapCanvas(controller)
        self.page = PagePanel(controller, self.counts)
        self.hits = HitList(controller, self.map, self.export, self.page.canvas.toggle_context)
        self.inspector, self.curve = Inspector(controller), CurvePanel(controller)
        self._pages: bool | None = None
        """Which of the two layouts is in use."""
        self._presenting, self._thumbnail_size, self._was_answered = False, 0, False

        shared = (self.query, self.saved, self.hits, self.inspector, self.counts)
        self._slots = {pages: {panel: Slot() for panel in shared} for pages in (False, True)}
        self._sides = {pages: QStackedWidget() for pages in (False, True)}
        self._layouts = QStackedWidget()
        self._layouts.addWidget(self._around_the_gallery())
        self._layouts.addWidget(self._around_the_page())
        self.setLayout(column(self._layouts, margin=GAP))
        self.setFocusProxy(self.hits.grid)

        canvas = self.page.canvas
        self._page_keys = [
            *(shortcut(it, Qt.Key.Key_Space, canvas.toggle_context) for it in (self.hits.grid, canvas)),
            *(shortcut(it, Qt.Key.Key_B, canvas.toggle_box) for it in (self.hits.grid, self.saved.grid)),
        ]
        self.hits.map_switch.toggled.connect(self._show_panels)
        self.gallery.grid.clicked.connect(lambda: self.hits.grid.setFocus())
        self.query.name.returnPressed.connect(self.hits.grid.setFocus)
        self.curve.pointed.connect(self.hits.mark)
        self.saved.counter.toggled.connect(self._show_counts)
        for signal in (self.counts.stopped, controller.opened, self.saved.grid.picked):
            signal.connect(lambda *_: self.saved.counter.setChecked(False))
        controller.answered.connect(self._follow_answer)
        session.setup_changed.connect(self._follow_setup)
        self._follow_setup()
        controller.start()

    def new_sketch(self) -> None:
        self.hits.map_switch.setChecked(False)
        self.query.new_sketch()

    def toggle_map(self) -> None:
        if self._pages:
            self.session.tell("The map shows cut-outs. On pages, the page itself shows where the hits are.")
        else:
            self.hits.map_switch.toggle()

    def adjust_box(self) -> None:
        if self.page.canvas.current:
            self.page.canvas.start_adjusting()
        else:
            self.session.tell("Select a hit on a page first.")

    def results(self) -> Results | None:
        """Return the hits on screen, or the legend's if the counts are; None until they are complete."""
        searcher, counts, answer = self.session.searcher, self.counts.counts, self.controller.answer
        if self.saved.counter.isChecked():
            return (
                Results(searcher, counts.hits, counts.questions, names=counts.names)
                if searcher and counts
                else None
            )
        return answer.results(self.hits.top) if answer and answer.complete else None

    def export(self) -> None:
        if (results := self.results()) is None:
            super().export()
            return
        titles = {suffix: each.title for suffix, each in results.formats.items()}
        self.session.exporter.offer(
            self, "Export the hits", "hits", titles, lambda path, job: export_results(path, results, job)
        )

    def export_names(self) -> None:
        searcher, project = self.session.searcher, self.session.project
        if searcher and project and not searcher.holds_pages and (names := project.names()):
            self.session.exporter.offer(
                self,
                "Export names as labels",
                "labels",
                {".csv": "Labels"},
                lambda path, _: save_labels(path, searcher, names),
            )
        else:
            self.session.tell("No cut-out has a name yet. Accept some hits, then name the search with F2.")

    def set_presenting(self, presenting: bool) -> None:
        self._presenting = presenting
        self._show_panels()

    def set_thumbnail_size(self, pixels: int) -> None:
        self._thumbnail_size = pixels
        self.hits.grid.set_card_size(round(pixels * (_BESIDE_A_PAGE_SHARE if self._pages else 1)))
        self.gallery.grid.set_card_size(round(_GALLERY_SHARE * pixels))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The hits are judged from the page too, so the hand need not leave it after drawing a box."""
        verdict = VERDICT_KEYS.get(Qt.Key(event.key()))
        if verdict is not None and self.page.canvas.hasFocus() and not self.saved.counter.isChecked():
            self.controller.judge(self.controller.cursor.number, verdict)
        else:
            super().keyPressEvent(event)

    def _around_the_gallery(self) -> QWidget:
        slots, side = self._slots[False], self._sides[False]
        self._collection = splitter(
            "search collection", (self.gallery, 13), (slots[self.saved], 6), vertical=True
        )
        side.addWidget(splitter("search side", (slots[self.inspector], 8), (self.curve, 3), vertical=True))
        side.addWidget(slots[self.counts])
        middle = holder(column(slots[self.query], (slots[self.hits], 1)))
        return splitter("search", (self._collection, 20), (middle, 48), (side, 32))

    def _around_the_page(self) -> QWidget:
        slots, side = self._slots[True], self._sides[True]
        side.addWidget(
            splitter("pages side", (slots[self.hits], 7), (slots[self.inspector], 5), vertical=True)
        )
        side.addWidget(slots[self.counts])
        left = holder(column(slots[self.query], (slots[self.saved], 1)))
        return splitter("pages", (left, 18), (self.page, 52), (side, 30))

    def _follow_setup(self) -> None:
        if (pages := self.session.holds_pages) != self._pages:
            self._pages = pages
            for panel, slot in self._slots[pages].items():
                slot.put(panel)
            self._layouts.setCurrentIndex(pages)
            self.inspector.show_subject("Why it matches" if pages else "Query")
            for key in self._page_keys:
                key.setEnabled(pages)
            self.set_thumbnail_size(self._thumbnail_size)
        for grid in (self.gallery.grid, self.hits.grid):
            grid.set_card_size(aspect=WORD_ASPECT if self.session.kind == "words" else 1.0)

    def _show_panels(self) -> None:
        mapping = self.hits.map_switch.isChecked()  # the map needs the others' room
        for widget in (self._slots[False][self.query], self._sides[False]):
            widget.setHidden(mapping)
        for extra in (self._collection, self.curve, self._slots[True][self.inspector]):
            extra.setHidden(self._presenting)

    def _show_counts(self, shown: bool) -> None:
        if shown:
            self.hits.map_switch.setChecked(False)
        for side in self._sides.values():
            side.setCurrentIndex(shown)
        self.counts.set_wanted(shown)

    def _follow_answer(self) -> None:
        answer, focus = self.controller.answer, self.window().focusWidget()
        if (
            answer
            and not self._was_answered
            and self.isVisible()
            and not (focus and self.isAncestorOf(focus))
        ):
            self.hits.grid.setFocus()  # so that Enter and X work with no click first
        self._was_answered = answer is not None
        self.timed.emit(answer.seconds if answer else 0.0)
