"""The saved searches. Those with a name are the legend."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QPushButton

from symbrowser.collection.opening import open_collection
from symbrowser.gui.jobs import Job
from symbrowser.gui.pages.sheets import skipped_text
from symbrowser.gui.pages.state import PagesState
from symbrowser.gui.pictures import resized_within, to_pixmap
from symbrowser.gui.theme import icon, theme
from symbrowser.gui.widgets.card import Card
from symbrowser.gui.widgets.card_grid import CardGrid
from symbrowser.gui.widgets.controls import STRETCH, Panel, allow, counted, label, row, tipped, tool
from symbrowser.gui.widgets.dialogs import choose_folder
from symbrowser.spotting.legends import legend_of
from symbrowser.spotting.searches import Search, resumed

_EMPTY = "Searches that you name or review are kept here. A folder of named images can fill it too."


class LegendPanel(Panel):
    def __init__(self, state: PagesState) -> None:
        super().__init__()
        self._state = state
        self._searches: list[Search] = []
        self._loader = state.session.jobs.worker("load legend", shown=True)
        self.grid = CardGrid(state.session.thumbnails, size=56)
        self.grid.set_card_size(aspect=1.9)  # room for the names
        self.grid.setAccessibleName("Legend")
        self._load = tool("folder", "Load a folder of named images…", self._choose)
        self._forget = tool("close", "Forget this search, with its name and verdicts", state.forget)
        self.counter = tipped(
            QPushButton(icon("table"), "Count the legend"), "Count every named symbol on every page"
        )
        self.counter.setCheckable(True)
        self.fill(
            row(label("Legend", "heading"), STRETCH, self._load, self._forget, gap=0),
            (self.grid, 1),
            self.counter,
        )

        self.grid.picked.connect(lambda number: state.open(self._searches[number]))
        state.sheets.changed.connect(self._loader.cancel)
        state.listed.connect(self._follow)
        state.asked.connect(self._follow)

    def load(self, path: Path) -> None:
        def work(job: Job) -> list[Search]:
            job("Reading the legend", 0, 0)
            searches, skipped = legend_of(open_collection(path, progress=job))
            if skipped:
                job.note(skipped_text(skipped))
            return list(map(resumed, searches))

        self._loader.start(work, self._state.add_to_legend)

    def _choose(self) -> None:
        if path := choose_folder(self, "Choose a folder with one named image for each symbol"):
            self.load(path)

    def _follow(self) -> None:
        state = self._state
        self._searches = state.listing()
        self.grid.show_cards(len(self._searches), self._card, _EMPTY)
        keys = [search.key for search in self._searches]
        current = keys.index(state.search.key) if state.search and state.search.key in keys else -1
        self.grid.select(current)
        allow(self._load, None if state.sheets.index else "There is no page yet.")
        allow(self._forget, None if current >= 0 else "Choose a saved search first.")
        named = any(search.name for search in self._searches)
        allow(self.counter, None if named else "Name a search first, or load a legend.")
        self.counter.setChecked(self.counter.isChecked() and named)

    def _card(self, number: int) -> Card:
        search = self._searches[number]
        tip = (
            f"{search.name or 'With no name, it is not counted'}\n{counted(len(search.verdicts), 'verdict')}"
        )
        return Card(partial(_picture, search), title=search.name or "(no name)", tip=tip)


def _picture(search: Search, size: QSize) -> QPixmap:
    if search.query.examples:
        return to_pixmap(resized_within(search.query.examples[0], size.width(), size.height()))
    pixmap = QPixmap(size)
    pixmap.fill(QColor(theme.colours.paper))
    with QPainter(pixmap) as painter:
        painter.setPen(QColor(theme.colours.ink))
        painter.drawText(QRectF(pixmap.rect()), Qt.AlignmentFlag.AlignCenter, f"“{search.query.text}”")
    return pixmap
