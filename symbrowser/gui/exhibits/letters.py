"""Writing with the letters that were found in it, over the probabilities of all letters."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QCursor, QFont, QFontMetricsF, QPainter, QPainterPath, QTransform
from PySide6.QtWidgets import QToolTip

from symbrowser.core.exhibits import Letters
from symbrowser.gui.exhibits.base import ExhibitView
from symbrowser.gui.theme import faded, theme
from symbrowser.gui.widgets.canvas import Canvas, Sprite, screen_pen
from symbrowser.gui.widgets.controls import column, plain_tip

_FOUND_HEIGHT, _STACK_HEIGHT = 22, 34
"""In the picture's pixels."""
_LETTER_FRAMES = 1.9
"""A stacked letter is wider than its frame, since the next frame is mostly empty."""
_FAINTEST = 0.04
_LISTED = 4


class _LetterCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self._exhibit: Letters | None = None
        self._frame: int | None = None

    def show_letters(self, exhibit: Letters) -> None:
        self._exhibit, self._sprite, self._frame = exhibit, Sprite(exhibit.image), None
        self._step = exhibit.image.shape[1] / len(exhibit.chances)
        scene = QRectF(0, 0, exhibit.image.shape[1], len(exhibit.image) + _FOUND_HEIGHT + _STACK_HEIGHT)
        self.set_scene(scene.adjusted(-self._step, 0, self._step, 1))

    def hovered_at(self, point: QPointF) -> None:
        if (exhibit := self._exhibit) is not None:
            self._frame = int(np.clip(point.x() // self._step, 0, len(exhibit.chances) - 1))
            chances = exhibit.chances[self._frame]
            listed = [(exhibit.alphabet[n], chances[n]) for n in np.argsort(-chances)[:_LISTED]]
            listed.append(("no letter", max(1 - chances.sum(), 0)))
            listed.sort(key=lambda pair: -pair[1])
            figures = "\n".join(f"{name}  {chance:.0%}" for name, chance in listed if chance >= 0.005)
            QToolTip.showText(QCursor.pos(), plain_tip(figures), self)
            self.update()

    def paint_scene(self, painter: QPainter) -> None:
        if (exhibit := self._exhibit) is None:
            return
        colours, top, floor = theme.colours, len(exhibit.image), self.scene.bottom() - 1
        self._sprite.paint(painter)
        if self._frame is not None:
            painter.fillRect(
                QRectF(self._frame * self._step, 0, self._step, floor), faded(colours.accent, 0.15)
            )
        font = QFont(self.font())
        font.setPixelSize(17)
        painter.setFont(font)
        for letter in exhibit.found:
            x, colour = (
                (letter.frame + 0.5) * self._step,
                colours.text if letter.chance >= 0.5 else colours.contrast,
            )
            painter.setPen(screen_pen(faded(colours.accent, 0.45)))
            painter.drawLine(QPointF(x, 0.5 * top), QPointF(x, top))
            painter.setPen(QColor(colour))
            painter.drawText(
                QRectF(x - 20, top, 40, _FOUND_HEIGHT), Qt.AlignmentFlag.AlignCenter, letter.character
            )
        painter.setPen(screen_pen(colours.border))
        for y in (floor, floor - _STACK_HEIGHT):
            painter.drawLine(QPointF(self.scene.left(), y), QPointF(self.scene.right(), y))
        font.setBold(True)
        for frame in np.flatnonzero(exhibit.chances.max(axis=1) >= _FAINTEST).tolist():
            self._paint_stack(painter, exhibit, frame, font, floor)

    def _paint_stack(
        self, painter: QPainter, exhibit: Letters, frame: int, font: QFont, floor: float
    ) -> None:
        chances = exhibit.chances[frame]
        for number in np.argsort(chances)[-_LISTED:].tolist():
            if chances[number] < _FAINTEST:
                continue
            outline, height = QPainterPath(), _STACK_HEIGHT * float(chances[number])
            outline.addText(0, 0, font, exhibit.alphabet[number])
            bounds, likeliest = outline.boundingRect(), chances[number] == chances.max()
            wide = _LETTER_FRAMES * self._step / max(bounds.width(), QFontMetricsF(font).averageCharWidth())
            tall = height / max(bounds.height(), QFontMetricsF(font).xHeight())
            placing = QTransform.fromTranslate((frame + 0.5) * self._step, floor).scale(wide, tall)
            placing.translate(-bounds.center().x(), -bounds.bottom())
            painter.fillPath(
                placing.map(outline), QColor(theme.colours.accent if likeliest else theme.colours.muted)
            )
            floor -= height


class LettersView(ExhibitView[Letters]):
    def __init__(self) -> None:
        super().__init__()
        self.canvas = _LetterCanvas()
        self.setLayout(column(self.canvas))

    def show_exhibit(self, exhibit: Letters) -> None:
        self.canvas.show_letters(exhibit)
