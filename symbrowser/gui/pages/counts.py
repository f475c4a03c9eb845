"""The legend's table of symbols by page."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from symbrowser.core.files import save_csv
from symbrowser.gui.pages.state import PagesState
from symbrowser.gui.theme import DARK, theme
from symbrowser.gui.widgets.controls import ElidedLabel, Panel, allow, counted, label, placeholder, row, tool
from symbrowser.gui.widgets.dialogs import choose_target
from symbrowser.spotting.counting import Counts, count_legend
from symbrowser.spotting.markup import colour_for

_FIRST_PAGE = 2
"""The column after the name and the total."""

_Index = QModelIndex | QPersistentModelIndex


class _Table(QAbstractTableModel):
    def __init__(self, panel: "CountsPanel") -> None:
        super().__init__(panel)
        self._panel = panel
        self._header: list[str] = []
        self._rows: list[list[object]] = []

    def show(self, counts: Counts | None) -> None:
        self.beginResetModel()
        self._header, self._rows = (["Name", "Total", *counts.pages], counts.rows()) if counts else ([], [])
        self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self._rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self._header)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._header[section] if shown else None

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        value = self._rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return str(value)
        if isinstance(value, str):
            return self._panel.colour_of(value) if role == Qt.ItemDataRole.DecorationRole else None
        if role == Qt.ItemDataRole.ForegroundRole and not value:
            return QColor(theme.colours.faint)
        return Qt.AlignmentFlag.AlignCenter if role == Qt.ItemDataRole.TextAlignmentRole else None


class CountsPanel(Panel):
    changed = Signal()
    stopped = Signal()
    """Counting was cancelled or failed."""

    def __init__(self, state: PagesState, export: Callable[[], object]) -> None:
        super().__init__()
        self._state = state
        self._wanted = False
        self._found_names: list[str] = []
        self.counts: Counts | None = None
        """None unless the table is on show and up to date."""
        self._counter = state.session.jobs.worker("count", shown=True)
        self._model = _Table(self)
        self.table = QTableView()
        self.table.setModel(self._model)
        self.table.setAccessibleName("Counts")
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setResizeContentsPrecision(0)
        self._summary = ElidedLabel()
        self._warning = label(role="chip", wrap=True)
        self._empty = placeholder("Counting…")
        self._exports = (
            tool("table", "Save this table…", self.save_table),
            tool("export", "Export every place as a table, crops, COCO or marked-up pages… (Ctrl+E)", export),
        )
        hint = label("Each place has one name. Double-click a row to review its hits.", "muted", wrap=True)
        heading = row(label("Counts", "heading"), (self._summary, 1), row(*self._exports, gap=0))
        self.fill(heading, self._warning, (self.table, 1), (self._empty, 1), hint)

        self.table.selectionModel().currentChanged.connect(
            lambda at: state.sheets.turn_to(at.column() - _FIRST_PAGE)
        )
        self.table.activated.connect(self._review)
        self._counter.cancelled.connect(self.stopped)
        self._counter.failed.connect(self.stopped)
        state.listed.connect(lambda: self.set_wanted(self._wanted))

    def colour_of(self, name: str) -> QColor:
        if name not in self._found_names:
            return QColor(theme.colours.faint)
        colour = QColor(*colour_for(self._found_names.index(name)))
        return colour.lighter(150) if theme.colours is DARK else colour

    def set_wanted(self, wanted: bool) -> None:
        state, index = self._state, self._state.sheets.index
        legend = [state.posed(search) for search in state.listing() if search.name]
        self._wanted = wanted
        self._show(None)
        if wanted and index and legend:
            known = state.known
            self._counter.start(lambda job: count_legend(index, legend, job, known), self._show)
        else:
            self._counter.cancel()

    def save_table(self) -> None:
        if (counts := self.counts) and (
            path := choose_target(self, "Save the counts", "counts", {".csv": "Table"})
        ):
            self._counter.start(
                lambda _: save_csv(path, counts.header, counts.rows()),
                lambda _: self._state.session.tell(f"Saved {path}"),
            )

    def _show(self, counts: Counts | None) -> None:
        self.counts = counts
        self._found_names = list(dict.fromkeys(mark.name for mark in counts.marks)) if counts else []
        self._model.show(counts)
        self.table.resizeColumnsToContents()
        self.table.setVisible(counts is not None)
        self._empty.setVisible(counts is None)
        self._summary.setText(
            f"{len(counts.marks):,} on {counted(len(counts.pages), 'page')}" if counts else ""
        )
        self._warning.setText("\n".join(counts.warnings) if counts else "")
        self._warning.setVisible(bool(self._warning.text()))
        for each in self._exports:
            allow(each, None if counts else "The count is not finished.")
        self.changed.emit()

    def _review(self, at: QModelIndex) -> None:
        assert self.counts is not None
        name = self.counts.names[at.row()]
        self._state.open(next(search for search in self._state.listing() if search.name == name))
