"""One picture with its captions and marks, and how it is painted."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from symbrowser.core.item import Item
from symbrowser.gui.pictures import fitted
from symbrowser.gui.theme import icon, theme

if TYPE_CHECKING:
    from symbrowser.gui.widgets.card_grid import CardGrid

_SPACING = 3
_PADDING = 5
INSET = _SPACING + _PADDING
_BUTTON = 22
_LONGEST_CAPTION = 12
_DETAIL_MARK = " · "
_THUMBNAIL_STEP = 24


@dataclass(frozen=True)
class Card:
    picture: Item | Callable[[QSize], QPixmap]
    """An item, loaded in the background, or something quick that draws within a size."""
    title: str = ""
    detail: str = ""
    """Muted, at the right of the title's line."""
    subtitle: str = ""
    right: bool | None = None
    """Whether the labels say that it is a right answer."""
    verdict: bool | None = None
    pale: bool = False
    """For a hit that does not count."""
    noted: bool = False
    tip: str = ""


def short_name(name: str, label: str | None = None) -> str:
    """Return an item's name without folders or suffix, after its label unless it repeats that."""
    file = name.rpartition("/")[2]
    stem = re.sub(r"\.\w+(?=$|[#@])", "", file)
    if label is None and stem.isdigit():
        return file  # a bare number under the rank would read as a figure
    return stem if label is None or label in stem else f"{label}{_DETAIL_MARK}{stem}"


def page_caption(name: str, position: int) -> str:
    """Long names would all look alike once cut to fit, so those pages go by their number."""
    short = short_name(name)
    return short if len(short) <= _LONGEST_CAPTION else f"page {position + 1:,}"


def verdict_buttons(cell: QRect) -> dict[bool, QRect]:
    top, inset = cell.top() + _SPACING + 2, _SPACING + 2
    return {
        True: QRect(cell.left() + inset, top, _BUTTON, _BUTTON),
        False: QRect(cell.right() - inset - _BUTTON + 1, top, _BUTTON, _BUTTON),
    }


class CardPainter(QStyledItemDelegate):
    def __init__(self, grid: "CardGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:  # type: ignore[override]
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:  # type: ignore[override]
        grid, number = self._grid, index.row()
        card = grid.card_at(number)
        frame = option.rect.adjusted(_SPACING, _SPACING, -_SPACING, -_SPACING)
        inner = frame.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING + 1)
        line = grid.fontMetrics().height()
        hovered = bool(option.state & QStyle.StateFlag.State_MouseOver)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self._paint_frame(painter, frame, card, number, hovered)
        painter.setOpacity(0.35 if card.verdict is False else 0.5 if card.pale else 1)
        room = inner.adjusted(0, 0, 0, -grid.lines * line - 2)
        self._paint_picture(painter, room, card)
        painter.setOpacity(1)
        if card.noted:
            icon("note", theme.colours.accent).paint(
                painter, QRect(room.bottomRight() - QPoint(13, 13), QSize(16, 16))
            )
        if grid.lines:
            top = inner.bottom() + 1 - grid.lines * line
            self._paint_captions(painter, QRect(inner.left(), top, inner.width(), line), card)
        for verdict, area in verdict_buttons(option.rect).items():
            if card.verdict is verdict or (grid.judging and hovered):
                self._paint_button(painter, area, verdict, card.verdict is verdict)
        painter.restore()

    def _paint_frame(self, painter: QPainter, frame: QRect, card: Card, number: int, hovered: bool) -> None:
        colours = theme.colours
        if number == self._grid.marked:
            pen = QPen(QColor(colours.contrast), 3)
        elif number == self._grid.current:
            pen = QPen(QColor(colours.accent), 2.5 if self._grid.hasFocus() else 1.5)
        elif card.verdict is not None:
            pen = QPen(QColor(colours.good if card.verdict else colours.bad), 1.5)
        else:
            pen = QPen(QColor(colours.faint if hovered else colours.border), 1)
        painter.setPen(pen)
        painter.setBrush(QColor(colours.paper))
        painter.drawRoundedRect(QRectF(frame).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def _paint_picture(self, painter: QPainter, room: QRect, card: Card) -> None:
        pixels = room.size() * self._grid.devicePixelRatioF()
        if isinstance(card.picture, Item):
            # Rounded up, so that resizing the panel does not decode everything again at each pixel.
            width, height = (side + -side % _THUMBNAIL_STEP for side in (pixels.width(), pixels.height()))
            pixmap = self._grid.thumbnails.pixmap(card.picture, QSize(width, height))
        else:
            pixmap = card.picture(pixels)
        if pixmap is not None and pixmap.isNull():
            icon("warning").paint(painter, QRect(room.center() - QPoint(12, 12), QSize(24, 24)))
        elif pixmap is not None:
            painter.drawPixmap(fitted(pixmap.size().toSizeF(), QRectF(room)), pixmap, QRectF(pixmap.rect()))

    def _paint_captions(self, painter: QPainter, line: QRect, card: Card) -> None:
        colours, metrics = theme.colours, self._grid.fontMetrics()
        painter.setPen(QColor(colours.muted))
        painter.drawText(line, Qt.AlignmentFlag.AlignRight, card.detail)
        fits = metrics.horizontalAdvance(card.subtitle) <= line.width()
        subtitle = card.subtitle if fits else card.subtitle.partition(_DETAIL_MARK)[0]
        subtitle = metrics.elidedText(subtitle, Qt.TextElideMode.ElideRight, line.width())
        painter.drawText(line.translated(0, line.height()), Qt.AlignmentFlag.AlignLeft, subtitle)
        painter.setPen(QColor(colours.text))
        if card.right is not None:
            colour = colours.good if card.right else colours.bad
            mark = QRect(line.topLeft(), QSize(line.height(), line.height()))
            icon("check" if card.right else "close", colour).paint(painter, mark)
            line = line.adjusted(line.height() + 1, 0, 0, 0)
            painter.setPen(QColor(colour))
        room = line.width() - metrics.horizontalAdvance(card.detail + " ") * bool(card.detail)
        alone = not (card.detail or card.subtitle) and card.right is None
        alignment = Qt.AlignmentFlag.AlignHCenter if alone else Qt.AlignmentFlag.AlignLeft
        painter.drawText(line, alignment, metrics.elidedText(card.title, Qt.TextElideMode.ElideRight, room))

    def _paint_button(self, painter: QPainter, area: QRect, verdict: bool, chosen: bool) -> None:
        colours = theme.colours
        colour = colours.good if verdict else colours.bad
        painter.setPen(QColor(colour))
        painter.setBrush(QColor(colour if chosen else colours.panel))
        painter.drawEllipse(area)
        glyph = icon("accept" if verdict else "reject", colours.panel if chosen else colour)
        glyph.paint(painter, area.adjusted(4, 4, -4, -4))
