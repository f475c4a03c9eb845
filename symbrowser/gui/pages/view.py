"""Puts the Pages view's panels together."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from symbrowser.core.arrays import Image
from symbrowser.gui.pages.counts import CountsPanel
from symbrowser.gui.pages.example import ExamplePanel
from symbrowser.gui.pages.hits import HitsPanel
from symbrowser.gui.pages.inspector import InspectorPanel
from symbrowser.gui.pages.legend import LegendPanel
from symbrowser.gui.pages.page_panel import PagePanel
from symbrowser.gui.pages.sheets import Sheets
from symbrowser.gui.pages.state import PagesState
from symbrowser.gui.session import Session
from symbrowser.gui.view import View
from symbrowser.gui.widgets.card_grid import WORD_ASPECT
from symbrowser.gui.widgets.controls import GAP, column, holder, splitter
from symbrowser.gui.widgets.dialogs import choose_target
from symbrowser.retrieval.query import Query
from symbrowser.spotting.counting import Mark, marks_of
from symbrowser.spotting.exports import FORMATS, export_marks
from symbrowser.spotting.searches import Search

_HIT_SHARE = 0.9
_VERDICT_KEYS = {Qt.Key.Key_Return: True, Qt.Key.Key_Enter: True, Qt.Key.Key_X: False}


class PagesView(View):
    takes_queries = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sheets = Sheets(session, self)
        self.state = PagesState(self.sheets, self.undo_stack)
        self.example = ExamplePanel(self.state, self.image_wanted.emit)
        self.legend = LegendPanel(self.state)
        self.counts = CountsPanel(self.state, self.export)
        self.page = PagePanel(self.state, self.counts)
        self.hits = HitsPanel(self.state, self.export, self.page.canvas.toggle_context)
        self.inspector = InspectorPanel(self.state)
        self._exporter = session.jobs.worker("export hits", shown=True)
        self._left = holder(column(self.example, (self.legend, 1)))
        self._right = QStackedWidget()
        self._right.addWidget(splitter("pages side", (self.hits, 7), (self.inspector, 5), vertical=True))
        self._right.addWidget(self.counts)
        self.setLayout(
            column(splitter("pages", (self._left, 18), (self.page, 52), (self._right, 30)), margin=GAP)
        )

        for widget in (self.hits.grid, self.page.canvas):
            shortcut = QShortcut(
                QKeySequence(Qt.Key.Key_Space), widget, context=Qt.ShortcutContext.WidgetShortcut
            )
            shortcut.activated.connect(self.page.canvas.toggle_context)
        self.legend.counter.toggled.connect(self._show_counts)
        for signal in (self.counts.stopped, self.state.asked):
            signal.connect(lambda: self.legend.counter.setChecked(False))
        self.state.timed.connect(self.timed)
        self.sheets.changed.connect(self._follow_kind)
        self.sheets.follow_collection()

    def ask_with(self, image: Image, name: str) -> None:
        self.state.ask(lambda _: Search(Query((image,))))

    def new_sketch(self) -> None:
        self.example.new_sketch()

    def step(self, direction: int) -> None:
        self.state.step(direction)

    def name_query(self) -> None:
        self.example.name.setFocus()
        self.example.name.selectAll()

    def marks(self) -> list[Mark] | None:
        """Return what is boxed on screen, on all pages; None until that is complete."""
        review = self.state.review
        if self.legend.counter.isChecked():
            return self.counts.counts.marks if self.counts.counts else None
        if review is None or not self.state.complete:
            return None
        return marks_of(review, review.search.name or review.search.query.text or "hit", review.marked())

    def export(self) -> None:
        index, marks = self.sheets.index, self.marks()
        formats = {suffix: title for suffix, (title, _) in FORMATS.items()}
        if index is None or marks is None:
            super().export()
        elif path := choose_target(self, "Export the hits", "hits", formats):
            self._exporter.start(
                lambda job: export_marks(path, index, marks, job),
                lambda _: self.session.tell(f"Saved {path}"),
            )

    def set_presenting(self, presenting: bool) -> None:
        self.inspector.setVisible(not presenting)

    def set_thumbnail_size(self, pixels: int) -> None:
        self.hits.grid.set_card_size(round(_HIT_SHARE * pixels))

    def demonstrate(self) -> Iterator[None]:
        """Box the first symbol of the ground truth, as a user would; yields while it waits."""
        while self.sheets.indexer.busy:
            yield
        if self.sheets.index and self.sheets.truth:
            first = self.sheets.truth[0]
            page = [page.name for page in self.sheets.index.pages].index(first.page)
            self.sheets.turn_to(page)
            self.state.ask(lambda index: index.boxed(page, first.box))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The hits are judged from the page too, so the hand need not leave it after drawing a box."""
        verdict = _VERDICT_KEYS.get(Qt.Key(event.key()))
        if verdict is not None and self.page.canvas.hasFocus() and not self.legend.counter.isChecked():
            self.hits.judge(self.hits.grid.current, verdict)
        else:
            super().keyPressEvent(event)

    def _show_counts(self, shown: bool) -> None:
        self._right.setCurrentIndex(shown)
        self.counts.set_wanted(shown)

    def _follow_kind(self) -> None:
        words = self.sheets.index is not None and self.sheets.index.kind == "words"
        self.hits.grid.set_card_size(aspect=WORD_ASPECT if words else 1.0)
