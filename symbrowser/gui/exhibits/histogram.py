"""A histogram's bins, as a polar wheel or as a matrix."""

import functools

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from symbrowser.core.arrays import Array
from symbrowser.gui.pictures import fitted, signed_colours, to_pixmap
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.canvas import screen_pen

Bin = tuple[int, int]


@functools.lru_cache(maxsize=32)
def _wheel_bins(side: int, rings: int, sectors: int) -> tuple[Array, Array]:
    """Return each pixel's bin, and how much of the pixel the wheel covers."""
    y, x = (np.indices((side, side)) + 0.5) - side / 2
    radius = np.hypot(x, y)
    ring = np.minimum(radius / (side / 2) * rings, rings - 1).astype(int)
    sector = np.floor(np.arctan2(y, x) / (2 * np.pi) * sectors).astype(int) % sectors
    return ring * sectors + sector, (255 * np.clip(side / 2 - radius, 0, 1)).astype(np.uint8)


def histogram_pixmap(values: Array, side: int, *, polar: bool, limit: float | None = None) -> QPixmap:
    """Draw (rings, sectors) as a wheel whose sector 0 starts at the right, or else as a matrix."""
    colours = signed_colours(values, limit)
    if not polar:
        zoom = max(1, -(-side // max(values.shape)))
        return to_pixmap(colours.repeat(zoom, axis=0).repeat(zoom, axis=1))
    bins, cover = _wheel_bins(max(side, 2), *values.shape)
    return to_pixmap(np.dstack([np.take(colours.reshape(-1, 3), bins, axis=0), cover]))


def wedge(centre: QPointF, inner: float, outer: float, start: float, sweep: float) -> QPainterPath:
    """Outline one polar bin; angles are radians, clockwise on screen."""

    def circle(radius: float) -> QRectF:
        return QRectF(centre - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius))

    first, turn = -np.degrees(start), -np.degrees(sweep)
    path = QPainterPath()
    path.arcMoveTo(circle(outer), first)
    path.arcTo(circle(outer), first, turn)
    path.arcTo(circle(max(inner, 1e-3)), first + turn, -turn)
    path.closeSubpath()
    return path


class HistogramView(QWidget):
    hovered = Signal(object)
    """The (ring, sector) under the pointer, or None."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self._values: Array | None = None
        self._polar, self._limit = False, 1.0
        self._lit: Bin | None = None
        self.setMouseTracking(True)
        self.setMinimumSize(56, 72)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_values(self, values: Array | None, *, polar: bool, limit: float) -> None:
        self._values, self._polar, self._limit = values, polar, limit
        self.update()

    def light(self, lit: Bin | None) -> None:
        self._lit = lit
        self.update()

    def area(self) -> QRectF:
        return fitted(QSizeF(1, 1), QRectF(self.rect()).adjusted(3, 3, -3, -self.fontMetrics().height() - 3))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._values is None:
            return
        area, (rows, columns) = self.area(), self._values.shape
        side = round(2 * area.width() * self.devicePixelRatioF())
        pixmap = histogram_pixmap(self._values, side, polar=self._polar, limit=self._limit)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.drawPixmap(area, pixmap, QRectF(pixmap.rect()))
            painter.setPen(screen_pen(theme.colours.faint, 0.6))
            if self._polar:
                for ring in range(1, rows + 1):
                    painter.drawEllipse(area.center(), *[area.width() / 2 * ring / rows] * 2)
            else:
                painter.drawRect(area)
            if self._lit:
                painter.setPen(screen_pen(theme.colours.contrast, 2))
                painter.drawPath(self._outline(*self._lit, rows, columns))
            painter.setPen(QColor(theme.colours.muted))
            painter.drawText(
                QRectF(0, area.bottom() + 2, self.width(), self.height()),
                Qt.AlignmentFlag.AlignHCenter,
                self.title,
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._values is not None:
            shape = self._values.shape
            under = (it for it in np.ndindex(shape) if self._outline(*it, *shape).contains(event.position()))
            self.hovered.emit(next(under, None))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def _outline(self, row: int, column: int, rows: int, columns: int) -> QPainterPath:
        area = self.area()
        if self._polar:
            step, sweep = area.width() / 2 / rows, 2 * np.pi / columns
            return wedge(area.center(), row * step, (row + 1) * step, column * sweep, sweep)
        width, height = area.width() / columns, area.height() / rows
        path = QPainterPath()
        path.addRect(area.left() + column * width, area.top() + row * height, width, height)
        return path
