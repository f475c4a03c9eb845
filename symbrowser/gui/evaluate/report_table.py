"""A report's table on screen."""

from statistics import stdev
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QHeaderView, QTableView

from symbrowser.core.report import Table
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.controls import plain_tip

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_EMPTY = Table("", "", [], [], [])


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.table = _EMPTY
        self.order: list[int] = []
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)

    def show_table(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        column, direction = self._sorting
        self.order = list(range(len(table.rows)))
        if 0 < column <= len(table.columns):
            self.order.sort(key=lambda row: table.cells[row][column - 1].mean or 0)
        if column >= 0 and direction == Qt.SortOrder.DescendingOrder:
            self.order.reverse()
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order
        self.show_table(self.table)

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.table.columns) + bool(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole:
            return [self.table.corner, *self.table.columns][section]
        return None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        row = self.order[index.row()]
        if not index.column():
            name = self.table.rows[row]
            return (
                name if role == _Role.DisplayRole else plain_tip(name) if role == _Role.ToolTipRole else None
            )
        cell = self.table.cells[row][index.column() - 1]
        if role == _Role.DisplayRole:
            return cell.text or "…"
        if role == _Role.ToolTipRole and len(cell.samples) > 1:
            return f"Standard deviation {stdev(cell.samples):.{cell.digits}f} over {len(cell.samples)} splits"
        if role == _Role.ForegroundRole and (cell.best or not cell.samples):
            return QColor(theme.colours.accent if cell.best else theme.colours.faint)
        if role == _Role.FontRole and cell.best:
            font = QFont()
            font.setBold(True)
            return font
        return None


class ReportTable(QTableView):
    """The best entries are bold. A click on a heading sorts."""

    picked = Signal(int)
    """A row of the table as given, however it is sorted."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model(self)
        self._chosen = -1
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView::item { padding: 0 5px; }")
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(_LEFT)
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(40)
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)
        header.setMaximumSectionSize(220)

    @property
    def table(self) -> Table:
        return self._model.table

    def show_table(self, table: Table | None, chosen: int = -1) -> None:
        """Scrolling stays where it is, since tables fill in while they are read."""
        scrolled = self.verticalScrollBar().value()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self._model.show_table(table or _EMPTY)
        self._choose(chosen)
        self.verticalScrollBar().setValue(scrolled)

    def height_for(self, rows: int) -> int:
        return (
            self.horizontalHeader().sizeHint().height()
            + rows * self.verticalHeader().defaultSectionSize()
            + 12
        )

    def currentChanged(self, current: _Index, previous: _Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and self._model.order[current.row()] != self._chosen:
            self._chosen = self._model.order[current.row()]
            self.picked.emit(self._chosen)

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self._model.sort(column, order)
        self._choose(self._chosen)

    def _choose(self, row: int) -> None:
        self._chosen = row
        if 0 <= row < len(self._model.order):
            self.selectRow(self._model.order.index(row))
