"""Hits per page, as a strip of bars to click."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from symbrowser.gui.theme import faded, theme
from symbrowser.gui.widgets.controls import counted, plain_tip

_WIDEST = 64
_BAR_HEIGHT = 22


class PageBars(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.names: Sequence[str] = ()
        self.counts: Sequence[int] = ()
        self.current = 0
        self.setFixedHeight(_BAR_HEIGHT + self.fontMetrics().height() + 4)
        self.setMouseTracking(True)
        self.setAccessibleName("Hits per page")

    @property
    def _step(self) -> float:
        return min(self.width() / max(len(self.counts), 1), _WIDEST)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, step, most = theme.colours, self._step, max([*self.counts, 1])
        gap = min(step / 8, 3)
        with QPainter(self) as painter:
            for page, count in enumerate(self.counts):
                cell = QRectF(page * step, 0, max(step - gap, 1), self.height())
                painter.fillRect(
                    cell, QColor(colours.accent_soft if page == self.current else colours.window)
                )
                bar = cell.adjusted(0, cell.height() - max(_BAR_HEIGHT * count / most, 2 * bool(count)), 0, 0)
                painter.fillRect(bar, faded(colours.accent, 1 if page == self.current else 0.5))
                if self.fontMetrics().horizontalAdvance(str(most)) < cell.width():
                    painter.setPen(QColor(colours.text if count else colours.muted))
                    painter.drawText(cell, Qt.AlignmentFlag.AlignHCenter, str(count))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        page = int(event.position().x() // self._step)
        there = 0 <= page < len(self.counts)
        self.setToolTip(
            plain_tip(f"{self.names[page]}: {counted(self.counts[page], 'hit')}" if there else "")
        )
        if there and event.buttons():
            self.chosen.emit(page)
