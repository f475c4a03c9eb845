"""Shows a list of exhibits, one at a time. The one table from kind of exhibit to view is here."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from symbrowser.core import exhibits
from symbrowser.gui.exhibits.base import ExhibitView
from symbrowser.gui.exhibits.charts import CurvesView, HeatMapView
from symbrowser.gui.exhibits.images import OverlayView, PictureView
from symbrowser.gui.exhibits.letters import LettersView
from symbrowser.gui.exhibits.pairs import AlignmentView, CorrespondencesView
from symbrowser.gui.exhibits.point_views import InterestPointsView
from symbrowser.gui.exhibits.word_views import SlidingWindowView, StatesView
from symbrowser.gui.widgets.controls import column, label, placeholder

VIEWS: dict[type[exhibits.Exhibit], type[ExhibitView[Any]]] = {
    exhibits.Picture: PictureView,
    exhibits.Overlay: OverlayView,
    exhibits.Curves: CurvesView,
    exhibits.HeatMap: HeatMapView,
    exhibits.InterestPoints: InterestPointsView,
    exhibits.Correspondences: CorrespondencesView,
    exhibits.SlidingWindow: SlidingWindowView,
    exhibits.States: StatesView,
    exhibits.Letters: LettersView,
    exhibits.Alignment: AlignmentView,
}


class ExhibitTabs(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.exhibits: Sequence[exhibits.Exhibit] = ()
        self.tabs = QTabBar()
        self.tabs.setExpanding(False)
        self._caption = label(role="muted", wrap=True)
        self._empty = placeholder()
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        self._views: dict[type, ExhibitView[Any]] = {}
        self._preferred: list[str] = []
        self.tabs.currentChanged.connect(self._choose)
        self.setLayout(column(self.tabs, (self._stack, 1), self._caption, gap=6))

    @property
    def view(self) -> QWidget | None:
        return self._stack.currentWidget()

    def show_exhibits(self, shown: Sequence[exhibits.Exhibit]) -> None:
        """Show the exhibit that the user chose last, if there is one of that title."""
        titles = [exhibit.title for exhibit in shown]
        self.tabs.blockSignals(True)
        if titles != [exhibit.title for exhibit in self.exhibits]:
            while self.tabs.count():
                self.tabs.removeTab(0)
            for title in titles:
                self.tabs.addTab(title)
            self.tabs.setCurrentIndex(next((titles.index(it) for it in self._preferred if it in titles), 0))
        self.tabs.blockSignals(False)
        self.exhibits = shown
        self.tabs.setVisible(len(shown) > 1)
        self._caption.setVisible(bool(shown))
        if shown:
            self._show(shown[self.tabs.currentIndex()])
        else:
            self._stack.setCurrentWidget(self._empty)

    def show_nothing(self, text: str) -> None:
        self._empty.setText(text)
        self.show_exhibits(())

    def _choose(self, number: int) -> None:
        title = self.exhibits[number].title
        self._preferred = [title, *(other for other in self._preferred if other != title)]
        self._show(self.exhibits[number])

    def _show(self, exhibit: exhibits.Exhibit) -> None:
        kind = type(exhibit)
        if kind not in self._views:
            self._views[kind] = VIEWS[kind]()
            self._stack.addWidget(self._views[kind])
        self._views[kind].show_exhibit(exhibit)
        self._stack.setCurrentWidget(self._views[kind])
        self._caption.setText(exhibit.caption)
