"""A page with boxes on it. Only what is visible is drawn, from the halving that suits the zoom."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QKeyEvent, QMouseEvent, QPainter, qRgb
from PySide6.QtWidgets import QToolTip

from symbrowser.core.arrays import Image
from symbrowser.core.geometry import Box
from symbrowser.gui.pictures import ramp
from symbrowser.gui.theme import faded, theme
from symbrowser.gui.widgets.canvas import Canvas, screen_pen
from symbrowser.gui.widgets.controls import plain_tip

_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_KEY_PAN = 60
_KEY_NUDGE = 4
_SMALLEST_BOX = 5
"""Screen pixels; a shorter drag is a click."""
_CONTEXT = 5
"""A hit in its context takes one part in this many of the view."""
_LABELLED_FROM = 34
_RING, _GRIP = 4, 3
"""Screen pixels: from the current box to its ring, and how near that the pointer takes hold of it."""
_RESIZING = {(1, 0): Qt.CursorShape.SizeHorCursor, (0, 1): Qt.CursorShape.SizeVerCursor}
_RESIZING |= {(1, 1): Qt.CursorShape.SizeFDiagCursor, (1, -1): Qt.CursorShape.SizeBDiagCursor}


@dataclass(frozen=True)
class PageBox:
    box: Box
    colour: str
    counted: bool = True
    crossed: bool = False
    label: str = ""


class PageCanvas(Canvas):
    boxed = Signal(object, object)
    """A `Box` that the user has drawn, and the modifier keys that were held."""
    pointed = Signal(int, int)
    """A click, in the page's pixels."""
    adjusted = Signal(object)
    """The `Box` that the user has made of the current one."""

    def __init__(self) -> None:
        super().__init__()
        self.boxes: Sequence[PageBox] = ()
        self.current: Box | None = None
        self.panning = False
        """Whether the left button pans too, instead of drawing a box."""
        self._levels: Sequence[Image] = ()
        self._groups: dict[tuple[str, bool], list[QRectF]] = {}
        self._draft: QRectF | None = None
        self._drawing = False
        self._adjusting = False
        """Whether the draft is the current box."""
        self._held: tuple[int, int] = (0, 0)
        """The edges of it that the pointer moves: -1 for the left or top, 1 for the right or bottom."""
        self._pressed_at = QPointF()
        self.text_at: Callable[[int, int], str] = lambda x, y: ""
        self._before_context: tuple[float, QPointF] | None = None
        self.setAccessibleName("Page")
        self.set_panning(False)

    def show_page(self, levels: Sequence[Image]) -> None:
        """Show a page's pyramid. One of about the same size keeps the zoom, as sheets of a set are alike."""
        self._levels, self._draft = levels, None
        self._drawing = self._adjusting = False
        scene = QRectF(0, 0, levels[0].shape[1], levels[0].shape[0]) if levels else QRectF()
        self.most_zoom = max(scene.width(), scene.height(), 1000) / 100
        alike = abs(scene.width() - self.scene.width()) + abs(scene.height() - self.scene.height())
        if alike < 0.1 * scene.width():
            self.scene = scene
        else:
            self.set_scene(scene)
        if not levels:
            self._before_context = None
        self.update()

    def show_boxes(self, boxes: Sequence[PageBox]) -> None:
        """Group the boxes by their look, since one call for each would stall on thousands."""
        self.boxes, self._groups = boxes, defaultdict(list)
        for each in boxes:
            self._groups[each.colour, each.counted].append(QRectF(*each.box))
        self.update()

    def set_panning(self, panning: bool) -> None:
        self.panning = panning
        self.setCursor(Qt.CursorShape.OpenHandCursor if panning else Qt.CursorShape.CrossCursor)

    def fit(self) -> None:
        self._before_context = None
        self.set_scene(self.scene)

    def toggle_context(self) -> None:
        """Go to the current hit in its context, or back to where the view was."""
        if self._before_context:
            (self._zoom, self._pan), self._before_context = self._before_context, None
            self.update()
        elif self.current:
            self._before_context = (self._zoom, self._pan)
            self.reveal()

    def reveal(self) -> None:
        """Bring the current hit into view."""
        if self.current is None or self.scene.isEmpty():
            return
        area = QRectF(*self.current)
        if self._before_context:
            wanted = min(self.width() / area.width(), self.height() / area.height()) / _CONTEXT
            self._zoom = min(max(self._zoom * wanted / self.scale, 1), self.most_zoom)
        if self._before_context or not QRectF(self.rect()).contains(self.to_screen.mapRect(area)):
            self._pan = (self.scene.center() - area.center()) * self.scale * (self._zoom > 1)
        self.update()

    def paint_scene(self, painter: QPainter) -> None:
        to_screen = self.to_screen
        visible = to_screen.inverted()[0].mapRect(QRectF(self.rect())) & self.scene
        self._paint_page(painter, visible)
        painter.setPen(screen_pen(theme.colours.border))
        painter.drawRect(self.scene)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for (colour, counted), areas in self._groups.items():
            self._paint_boxes(painter, list(filter(visible.intersects, areas)), colour, counted)
        if self._draft is not None:
            self._paint_boxes(painter, [self._draft.normalized()], theme.colours.contrast, True)

        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        smallest = _LABELLED_FROM / self.scale
        for each in self.boxes:
            labelled = each.label and max(each.box[2:]) >= smallest
            if (labelled or each.crossed) and visible.intersects(area := QRectF(*each.box)):
                area = to_screen.mapRect(area)
                painter.setPen(screen_pen(each.colour, 1.5))
                painter.drawText(area.topLeft() - QPointF(0, 4), each.label)
                if each.crossed:
                    painter.drawLine(area.bottomLeft(), area.topRight())
        if self.current and not self._adjusting:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(screen_pen(theme.colours.contrast, 2.5))
            ring = self._ring()
            painter.drawRoundedRect(ring, 3, 3)
            painter.setPen(screen_pen(theme.colours.contrast, 1.5))
            painter.setBrush(QColor(theme.colours.paper))
            for corner in (
                (ring.topLeft(), ring.bottomRight()) if ring.width() > 2 * _LABELLED_FROM / 3 else ()
            ):
                painter.drawEllipse(corner, 3, 3)

    def _ring(self) -> QRectF:
        assert self.current is not None
        return self.to_screen.mapRect(QRectF(*self.current)).adjusted(-_RING, -_RING, _RING, _RING)

    def _edges_at(self, point: QPointF) -> tuple[int, int]:
        if self.current is None or self.panning:
            return 0, 0
        ring, x, y = self._ring(), point.x(), point.y()
        if not ring.adjusted(-_GRIP, -_GRIP, _GRIP, _GRIP).contains(point):
            return 0, 0
        return (
            (x > ring.right() - _GRIP) - (x < ring.left() + _GRIP),
            (y > ring.bottom() - _GRIP) - (y < ring.top() + _GRIP),
        )

    def _move_edges(self, point: QPointF) -> None:
        assert self._draft is not None
        across, down = self._held
        at = self.to_scene(point - QPointF(across, down) * _RING)
        for side, move, place in (
            (across, (self._draft.setLeft, self._draft.setRight), at.x()),
            (down, (self._draft.setTop, self._draft.setBottom), at.y()),
        ):
            if side:
                move[side > 0](place)

    def _paint_page(self, painter: QPainter, visible: QRectF) -> None:
        halvings = int(-math.log2(self.scale * self.devicePixelRatioF()))
        level = min(max(halvings, 0), len(self._levels) - 1)
        step = 2**level
        left, top = int(visible.left() / step), int(visible.top() / step)
        box = Box(left, top, int(visible.width() / step) + 2, int(visible.height() / step) + 2)
        pixels = np.ascontiguousarray(box.crop(self._levels[level]))
        height, width = pixels.shape
        if pixels.size:
            picture = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
            picture.setColorTable(
                [qRgb(*rgb) for rgb in ramp(theme.colours.ink, theme.colours.paper).tolist()]
            )
            target = QRectF(left * step, top * step, width * step, height * step)
            painter.drawImage(target, picture.convertToFormat(QImage.Format.Format_RGB32))

    def _paint_boxes(self, painter: QPainter, areas: list[QRectF], colour: str, counted: bool) -> None:
        pen = screen_pen(colour, 2 if counted else 1)
        pen.setStyle(Qt.PenStyle.SolidLine if counted else Qt.PenStyle.DashLine)
        painter.setPen(pen)
        painter.setBrush(faded(colour, 0.16 if counted else 0))
        if areas:
            painter.drawRects(areas)

    def clicked_at(self, point: QPointF) -> None:
        self.pointed.emit(round(point.x()), round(point.y()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self.panning and not self.scene.isEmpty():
            corner, self._pressed_at = self.to_scene(event.position()), event.position()
            self._held = (0, 0) if event.modifiers() else self._edges_at(event.position())
            self._adjusting, self._drawing = any(self._held), True
            self._draft = (
                QRectF(*self.current) if self.current and self._adjusting else QRectF(corner, corner)
            )
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawing and self._draft is not None:
            if not self._adjusting:
                self._draft.setBottomRight(self.to_scene(event.position()))
            elif (event.position() - self._pressed_at).manhattanLength() >= _GRIP:
                self._move_edges(event.position())
            self.update()
        else:
            across, down = self._edges_at(event.position())
            if shape := _RESIZING.get((across, down), _RESIZING.get((-across, -down))):
                self.setCursor(shape)
            else:
                self.set_panning(self.panning)
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drawing:
            self.mouseMoveEvent(event)
            self._finish_box(event.modifiers())
        else:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self.scene.isEmpty():
            at = self.to_scene(QPointF(event.pos())).toPoint()
            text = self.text_at(at.x(), at.y())
            QToolTip.showText(event.globalPos(), text and plain_tip(text), self)
            return True
        return super().event(event)

    def start_adjusting(self) -> None:
        """Hand the current box to the keys."""
        if self.current:
            self._draft, self._adjusting = QRectF(*self.current), True
            self.setFocus()
            self.update()

    def toggle_box(self) -> None:
        """Start a box for the keys to move, or give it up."""
        if not self.scene.isEmpty():
            middle, half = self.to_scene(QRectF(self.rect()).center()), QPointF(24, 24) / self.scale
            self._draft = QRectF(middle - half, middle + half) if self._draft is None else None
            self._adjusting = False
            self.setFocus()
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_B:
            self.toggle_box()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._draft is not None:
            self._finish_box(event.modifiers())
        elif key in _ARROWS:
            self._nudge(QPointF(*_ARROWS[key]), event.modifiers())
        else:
            super().keyPressEvent(event)
        self.update()

    def _nudge(self, direction: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if self._draft is None:
            self._pan -= direction * _KEY_PAN * (self._zoom > 1)
        elif modifiers & Qt.KeyboardModifier.ShiftModifier:
            self._draft.setBottomRight(self._draft.bottomRight() + direction * _KEY_NUDGE / self.scale)
        else:
            self._draft.translate(direction * _KEY_NUDGE / self.scale)

    def _finish_box(self, modifiers: Qt.KeyboardModifier) -> None:
        assert self._draft is not None
        drawn, self._draft, self._drawing = self._draft.normalized(), None, False
        area = (drawn & self.scene).toRect()
        adjusting, self._adjusting = self._adjusting, False
        if adjusting and not area.isEmpty():
            self.adjusted.emit(Box(area.x(), area.y(), area.width(), area.height()))
        elif max(drawn.width(), drawn.height()) * self.scale < _SMALLEST_BOX:
            self.clicked_at(drawn.center())
        elif not area.isEmpty():
            box = Box(area.x(), area.y(), area.width(), area.height())
            self.boxed.emit(box, modifiers)
        self.update()
