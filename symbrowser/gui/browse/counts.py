"""The legend's table of names by page."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from symbrowser.core.files import save_csv
from symbrowser.export.marked_pages import colour_for
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.theme import DARK, theme
from symbrowser.gui.widgets.card import page_caption
from symbrowser.gui.widgets.controls import (
    ElidedLabel,
    Panel,
    counted,
    disable_because,
    label,
    placeholder,
    plain_tip,
    row,
    tool,
)
from symbrowser.search.counting import Counts, count_legend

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
        if orientation != Qt.Orientation.Horizontal:
            return None
        name, position = self._header[section], section - _FIRST_PAGE
        if role == Qt.ItemDataRole.DisplayRole:
            return page_caption(name, position) if position >= 0 else name
        return plain_tip(name) if role == Qt.ItemDataRole.ToolTipRole else None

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
    """Counting was cancelled or has failed, or the user wants a row's hits instead."""

    def __init__(self, controller: SearchController, export: Callable[[], object]) -> None:
        super().__init__()
        self._controller = controller
        self._wanted = False
        self._found_names: list[str] = []
        self.counts: Counts | None = None
        """None unless the table is on show and up to date."""
        self._counter = controller.session.jobs.worker("count", shown=True)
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
            tool("export", "Export every hit… (Ctrl+E)", export),
        )
        hint = label("Each place has one name. Double-click a row to review its hits.", "muted", wrap=True)
        heading = row(label("Counts", "heading"), (self._summary, 1), row(*self._exports, gap=0))
        self.fill(heading, self._warning, (self.table, 1), (self._empty, 1), hint)

        self.table.selectionModel().currentChanged.connect(self._turn)
        self.table.activated.connect(self._review)
        self._counter.cancelled.connect(self.stopped)
        self._counter.failed.connect(self.stopped)
        controller.session.edited.connect(lambda: self.set_wanted(self._wanted))

    def colour_of(self, name: str) -> QColor:
        if name not in self._found_names:
            return QColor(theme.colours.faint)
        colour = QColor(*colour_for(self._found_names.index(name)))
        return colour.lighter(150) if theme.colours is DARK else colour

    def set_wanted(self, wanted: bool) -> None:
        session = self._controller.session
        searcher, project, known = session.searcher, session.project, self._controller.finder.known
        self._wanted = wanted
        self._show(None)
        if wanted and searcher and project:
            legend, remarks = project.legend, project.remarks
            self._counter.start(
                lambda job: count_legend(searcher, legend, job, remarks=remarks, known=known), self._show
            )
        else:
            self._counter.cancel()

    def save_table(self) -> None:
        if counts := self.counts:
            self._controller.session.exporter.offer(
                self,
                "Save the counts",
                "counts",
                {".csv": "Table"},
                lambda path, _: save_csv(path, counts.header, counts.rows()),
            )

    def _turn(self, at: QModelIndex) -> None:
        if at.column() >= _FIRST_PAGE:
            self._controller.cursor.turn_to(at.column() - _FIRST_PAGE)

    def _show(self, counts: Counts | None) -> None:
        self.counts = counts
        self._found_names = list(dict.fromkeys(mark.name for mark in counts.marks)) if counts else []
        self._model.show(counts)
        self.table.resizeColumnsToContents()
        self.table.setVisible(counts is not None)
        self._empty.setVisible(counts is None)
        pages = f" on {counted(len(counts.pages), 'page')}" if counts and counts.pages else ""
        self._summary.setText(f"{sum(counts.totals.values()):,}{pages or ' in all'}" if counts else "")
        self._warning.setText("\n".join(counts.warnings) if counts else "")
        self._warning.setVisible(bool(self._warning.text()))
        for each in self._exports:
            disable_because(each, None if counts else "The count is not finished.")
        self.changed.emit()

    def _review(self, at: QModelIndex) -> None:
        assert self.counts is not None
        name = self.counts.names[at.row()]
        if search := next(
            (search for search in self._controller.project.legend if search.name == name), None
        ):
            self._controller.open(search)
            self.stopped.emit()
