"""A grid of pictures with captions, for any number of items."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QModelIndex, QPoint, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QListView, QToolTip

from symbrowser.gui.theme import theme
from symbrowser.gui.thumbnails import Thumbnails
from symbrowser.gui.widgets.card import INSET, Card, CardPainter, verdict_buttons
from symbrowser.gui.widgets.controls import plain_tip

WORD_ASPECT = 2.4
VERDICT_KEYS = {Qt.Key.Key_Return: True, Qt.Key.Key_Enter: True, Qt.Key.Key_X: False}


class CardGrid(QListView):
    picked = Signal(int)
    """The current card, by mouse or keys."""
    opened = Signal(int)
    """A double click, or Space."""
    judged = Signal(int, bool)
    """With `judging`: Enter or X, or a click on a card's buttons."""

    def __init__(
        self, thumbnails: Thumbnails, *, lines: int = 1, size: int = 84, judging: bool = False
    ) -> None:
        super().__init__()
        self.thumbnails = thumbnails
        self.lines = lines
        self.judging = judging
        self.marked = -1
        self.card_at: Callable[[int], Card] = [Card(lambda _: QPixmap())].__getitem__
        self._size, self._aspect = size, 1.0
        self._row_aspect: float | None = None
        self._empty_text = ""
        # A model written in Python would be called for every row at each layout, and stall on 100,000.
        self._rows = QStringListModel(self)
        self.setModel(self._rows)
        self.setItemDelegate(CardPainter(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.doubleClicked.connect(lambda index: self.opened.emit(index.row()))
        # The bar keeps its room, so that columns do not jump; with nothing to scroll it shows no handle.
        self.verticalScrollBar().setEnabled(False)
        self.verticalScrollBar().rangeChanged.connect(self._follow_range)
        thumbnails.arrived.connect(self.redraw)

    @property
    def count(self) -> int:
        return self._rows.rowCount()

    @property
    def current(self) -> int:
        """The current card's number, or -1."""
        return self.currentIndex().row()

    def show_cards(self, count: int, card_at: Callable[[int], Card], empty_text: str = "") -> None:
        """Show `count` cards, asking only for the visible ones. The current card and scrolling stay."""
        self.card_at, self._empty_text = card_at, empty_text
        blocked = self.blockSignals(True)
        if count > self.count:
            self._rows.insertRows(self.count, count - self.count)
        elif count < self.count:
            self._rows.removeRows(count, self.count - count)
        self.blockSignals(blocked)
        self.redraw()

    def number_at(self, point: QPoint) -> int:
        """Return the card at a point of the viewport, or -1."""
        return self.indexAt(point).row()

    def show_nothing(self, text: str) -> None:
        self.show_cards(0, self.card_at, text)

    def select(self, number: int) -> None:
        """Make a card current, or none for -1, without signalling."""
        blocked = self.blockSignals(True)
        self.setCurrentIndex(self._rows.index(number))
        self.blockSignals(blocked)

    def mark(self, number: int) -> None:
        """Ring a card, or none for -1, and bring it into view."""
        self.marked = number
        if 0 <= number < self.count:
            self.scrollTo(self._rows.index(number))
        self.redraw()

    def set_row_aspect(self, aspect: float | None) -> None:
        """Give each card a whole row, for pictures of this width over height; None goes back to a grid."""
        self._row_aspect = aspect
        self.set_card_size()

    def set_card_size(self, pixels: int | None = None, aspect: float | None = None) -> None:
        """Set the pictures' rough size, and their width over their height."""
        self._size, self._aspect = pixels or self._size, aspect or self._aspect
        room = max(self.viewport().width() - 1, 1)
        width = room // max(1, round(room / (self._size * self._aspect**0.6 + 2 * INSET)))
        picture_height = round(self._size / self._aspect**0.4)
        if self._row_aspect:
            width, picture_height = room, min(round(room / self._row_aspect), self._size)
        height = picture_height + self.lines * self.fontMetrics().height() + 2 * INSET
        if QSize(width, height) != self.gridSize():
            self.setGridSize(QSize(width, height))
            self.verticalScrollBar().setSingleStep(height // 4)

    def redraw(self) -> None:
        self.viewport().update()

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        if current.isValid():
            self.picked.emit(current.row())

    def focusInEvent(self, event: QFocusEvent) -> None:
        # Qt would make the first card current, which is not something that the user picked.
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_card_size()
        super().resizeEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.set_card_size()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(16, 0, -16, 0), flags, self._empty_text)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            verdict = self._button_at(event.pos())
            tip = {True: "Accept (Enter)", False: "Reject (X)", None: self.card_at(index.row()).tip}[verdict]
            QToolTip.showText(event.globalPos(), plain_tip(tip), self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        number, verdict = self.number_at(at), self._button_at(at)
        if number < 0 or event.button() != Qt.MouseButton.LeftButton:
            return
        if verdict is not None:
            self.judged.emit(number, verdict)
        else:
            self.select(number)
            super().mousePressEvent(event)
            self.picked.emit(number)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._button_at(event.position().toPoint()) is None:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.current >= 0 and self.judging and key in VERDICT_KEYS:
            self.judged.emit(self.current, VERDICT_KEYS[key])
        elif self.current >= 0 and key in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit(self.current)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here, not a search."""

    def _follow_range(self, _: int, highest: int) -> None:
        self.verticalScrollBar().setEnabled(highest > 0)

    def _button_at(self, point: QPoint) -> bool | None:
        index = self.indexAt(point)
        if not (self.judging and index.isValid()):
            return None
        buttons = verdict_buttons(self.visualRect(index))
        return next((verdict for verdict, area in buttons.items() if area.contains(point)), None)
