"""A drawing surface that fits its scene, zooms at the cursor and pans."""

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from symbrowser.core.arrays import Array
from symbrowser.gui.pictures import fitted, resized_within, to_pixmap
from symbrowser.gui.theme import theme

_MARGIN = 8
_DRAG_PIXELS = 4
_LONGEST_SIDE = 1200


class Canvas(QWidget):
    """Subclasses set `scene` and draw in its coordinates. A double click, or 0, fits it again."""

    def __init__(self) -> None:
        super().__init__()
        self.scene = QRectF()
        self.empty_text = ""
        self.most_zoom = 24.0
        self._zoom, self._pan = 1.0, QPointF()
        self._pressed: QPointF | None = None
        self._dragged = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(80, 60)

    def set_scene(self, scene: QRectF) -> None:
        self.scene, self._zoom, self._pan = scene, 1.0, QPointF()
        self.update()

    def paint_scene(self, painter: QPainter) -> None:
        """Draw, with the painter in the scene's coordinates."""

    def clicked_at(self, point: QPointF) -> None:
        """React to a click that was not a drag."""

    def hovered_at(self, point: QPointF) -> None:
        """React to the pointer."""

    @property
    def scale(self) -> float:
        """Screen pixels to one unit of the scene."""
        room = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        return self._zoom * max(fitted(self.scene.size(), room).width(), 1e-6) / max(self.scene.width(), 1e-6)

    @property
    def to_screen(self) -> QTransform:
        centre = QRectF(self.rect()).center() + self._pan
        moved = QTransform.fromTranslate(centre.x(), centre.y()).scale(self.scale, self.scale)
        return moved.translate(-self.scene.center().x(), -self.scene.center().y())

    def to_scene(self, point: QPointF) -> QPointF:
        return self.to_screen.inverted()[0].map(point)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setPen(QColor(theme.colours.accent if self.hasFocus() else theme.colours.border))
            painter.setBrush(QColor(theme.colours.paper))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setClipRect(self.rect().adjusted(2, 2, -2, -2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if self.scene.isEmpty():
                painter.setPen(QColor(theme.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(_MARGIN, 0, -_MARGIN, 0), flags, self.empty_text)
            else:
                painter.setTransform(self.to_screen)
                self.paint_scene(painter)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_at(event.position(), 1.0015 ** event.angleDelta().y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        factors = {Qt.Key.Key_Plus: 1.3, Qt.Key.Key_Equal: 1.3, Qt.Key.Key_Minus: 1 / 1.3, Qt.Key.Key_0: 0.0}
        if (key := Qt.Key(event.key())) in factors:
            self._zoom_at(QRectF(self.rect()).center(), factors[key])
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            if not self.scene.isEmpty():
                self.hovered_at(self.to_scene(event.position()))
        elif self._dragged or (event.position() - self._pressed).manhattanLength() > _DRAG_PIXELS:
            if self._zoom > 1:
                self._pan += event.position() - self._pressed
            self._pressed, self._dragged = event.position(), True
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and not self._dragged and not self.scene.isEmpty():
            self.clicked_at(self.to_scene(event.position()))
        self._pressed = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.set_scene(self.scene)

    def _zoom_at(self, cursor: QPointF, factor: float) -> None:
        anchor = self.to_scene(cursor)
        self._zoom = min(max(self._zoom * factor, 1), self.most_zoom)
        self._pan = QPointF() if self._zoom == 1 else self._pan + cursor - self.to_screen.map(anchor)
        self.update()


class Sprite:
    """An image that draws itself in the current theme, with pixel centres at whole coordinates."""

    def __init__(self, pixels: Array) -> None:
        self.rect = QRectF(QPointF(-0.5, -0.5), QSizeF(pixels.shape[1], pixels.shape[0]))
        large = max(pixels.shape[:2]) > _LONGEST_SIDE
        self._pixels = resized_within(pixels, _LONGEST_SIDE, _LONGEST_SIDE) if large else pixels
        self._drawn: tuple[object, QPixmap] = (None, QPixmap())

    def paint(self, painter: QPainter, opacity: float = 1.0) -> None:
        # Qt's smooth scaling drops thin lines below half size, so shrink in halvings first.
        wanted = painter.deviceTransform().m11() * self.rect.width()
        halvings = max(0, int(self._pixels.shape[1] / max(wanted, 1)).bit_length() - 1)
        if self._drawn[0] != (theme.colours, halvings):
            height, width = (max(1, side >> halvings) for side in self._pixels.shape[:2])
            self._drawn = ((theme.colours, halvings), to_pixmap(resized_within(self._pixels, width, height)))
        painter.setOpacity(opacity)
        painter.drawPixmap(self.rect, self._drawn[1], QRectF(self._drawn[1].rect()))
        painter.setOpacity(1)


class ImageCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.sprite: Sprite | None = None

    def show_image(self, pixels: Array | None) -> None:
        self.sprite = None if pixels is None else Sprite(pixels)
        self.set_scene(self.sprite.rect if self.sprite else QRectF())

    def paint_scene(self, painter: QPainter) -> None:
        if self.sprite:
            self.sprite.paint(painter)


def screen_pen(colour: str | QColor, width: float = 1.0) -> QPen:
    """Return a round pen whose width is in screen pixels at any zoom."""
    pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap)
    pen.setCosmetic(True)
    return pen


def paint_dots(painter: QPainter, points: Array, colour: str | QColor, size: float) -> None:
    painter.setPen(screen_pen(colour, size))
    painter.drawPoints(QPolygonF([QPointF(x, y) for x, y in points.tolist()]))


def paint_lines(painter: QPainter, ends: Array, colour: str | QColor, width: float = 1.0) -> None:
    """Draw (lines, 4) as x, y, x, y."""
    painter.setPen(screen_pen(colour, width))
    if len(ends):
        painter.drawLines([QLineF(*line) for line in ends.tolist()])
