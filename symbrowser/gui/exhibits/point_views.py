"""Interest points on the image, with the chosen point's grid, histogram and sparse code."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QGridLayout

from symbrowser.core.arrays import Array
from symbrowser.core.exhibits import InterestPoints
from symbrowser.gui.exhibits.base import ExhibitView
from symbrowser.gui.exhibits.histogram import Bin, HistogramView, wedge
from symbrowser.gui.exhibits.sparse_code import SparseCodeView
from symbrowser.gui.theme import faded, theme
from symbrowser.gui.widgets.canvas import ImageCanvas, paint_dots, paint_lines, screen_pen
from symbrowser.gui.widgets.controls import column, row

_TICK_PIXELS = 8


class PointsCanvas(ImageCanvas):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.exhibit: InterestPoints | None = None
        self.point = 0
        self.lit: Bin | None = None
        self.setToolTip("Click a point, or step through them with the arrow keys. The wheel zooms.")

    def paint_scene(self, painter: QPainter) -> None:
        exhibit, colours = self.exhibit, theme.colours
        if exhibit is None or self.sprite is None:
            return
        self.sprite.paint(painter, opacity=0.22)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # thousands of smooth dots are slow
        paint_dots(painter, exhibit.contour, colours.muted, 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not len(exhibit.points):
            return
        tips = exhibit.points + _directions(exhibit.orientations) * _TICK_PIXELS / self.scale
        paint_lines(painter, np.hstack([exhibit.points, tips]), faded(colours.accent, 0.75))
        paint_dots(painter, exhibit.points, colours.accent, 4)
        if exhibit.rings is not None:
            self._paint_grid(painter, exhibit, exhibit.rings[self.point])
        paint_dots(painter, exhibit.points[[self.point]], colours.contrast, 9)

    def _paint_grid(self, painter: QPainter, exhibit: InterestPoints, rings: Array) -> None:
        centre, sectors = exhibit.points[self.point], exhibit.histograms.shape[2]
        sweep, first = 2 * np.pi / sectors, float(exhibit.orientations[self.point])
        spokes = _directions(first + sweep * np.arange(sectors))
        ends = np.hstack([centre + spokes * rings[0], centre + spokes * rings[-1]])
        paint_lines(painter, ends[:1], theme.colours.contrast, 2)
        paint_lines(painter, ends[1:], faded(theme.colours.contrast, 0.5))
        for radius in rings.tolist():
            painter.drawEllipse(QPointF(*centre), radius, radius)
        if self.lit:
            ring, sector = self.lit
            painter.setPen(screen_pen(theme.colours.contrast, 1.5))
            painter.setBrush(faded(theme.colours.contrast, 0.15))
            painter.drawPath(
                wedge(QPointF(*centre), rings[ring], rings[ring + 1], first + sector * sweep, sweep)
            )
            paint_dots(painter, exhibit.contour_in(self.point, ring, sector), theme.colours.contrast, 4)

    def clicked_at(self, point: QPointF) -> None:
        if self.exhibit is not None and len(self.exhibit.points):
            distances = np.linalg.norm(self.exhibit.points - (point.x(), point.y()), axis=1)
            # Several orientations can share a place, so clicking again moves on to the next of them.
            nearest = np.flatnonzero(distances <= distances.min() + 1e-3)
            self.chosen.emit(int(nearest[np.searchsorted(nearest, self.point, "right") % len(nearest)]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}.get(Qt.Key(event.key()))
        if step and self.exhibit is not None and len(self.exhibit.points):
            self.chosen.emit((self.point + step) % len(self.exhibit.points))
        else:
            super().keyPressEvent(event)


class InterestPointsView(ExhibitView[InterestPoints]):
    def __init__(self) -> None:
        super().__init__()
        self.canvas = PointsCanvas()
        self.histogram, self.matrix = HistogramView("Histogram"), HistogramView("Matrix")
        self._rebuilt, self._residual = HistogramView("Rebuilt"), HistogramView("Residual")
        self._wheels = (self.histogram, self.matrix, self._rebuilt, self._residual)
        self._code = SparseCodeView()
        self.canvas.chosen.connect(self._choose)
        for wheel in self._wheels:
            wheel.hovered.connect(self._light)
        wheels = QGridLayout()
        wheels.setSpacing(2)
        for number, wheel in enumerate(self._wheels):
            wheels.addWidget(wheel, *divmod(number, 2))
        self.setLayout(column((row((self.canvas, 4), (wheels, 3), gap=4), 5), (self._code, 2), gap=4))

    def show_exhibit(self, exhibit: InterestPoints) -> None:
        self.canvas.exhibit = exhibit
        self.canvas.show_image(exhibit.image)
        self.matrix.setVisible(exhibit.rings is not None)
        self._code.setVisible(exhibit.codes is not None)
        for wheel in (self._rebuilt, self._residual):
            wheel.setVisible(exhibit.reconstructions is not None)
        self._light(None)
        if len(exhibit.points):
            self._choose(int(np.argmin(np.linalg.norm(exhibit.points - exhibit.points.mean(axis=0), axis=1))))
        else:
            for wheel in self._wheels:
                wheel.show_values(None, polar=False, limit=1)
            self._code.hide()

    def _choose(self, point: int) -> None:
        exhibit = self.canvas.exhibit
        assert exhibit is not None
        self.canvas.point = point
        self.canvas.update()
        values, polar = exhibit.histograms[point], exhibit.rings is not None
        limit = float(np.abs(values).max())
        self.histogram.show_values(values, polar=polar, limit=limit)
        self.matrix.show_values(values, polar=False, limit=limit)
        if exhibit.reconstructions is not None:
            residual = values - exhibit.reconstructions[point]
            share = np.linalg.norm(residual) / (np.linalg.norm(values) + 1e-9)
            self._residual.title = f"Residual {share:.0%}"
            self._rebuilt.show_values(exhibit.reconstructions[point], polar=polar, limit=limit)
            self._residual.show_values(residual, polar=polar, limit=limit)
        if exhibit.codes is not None:
            self._code.show_code(exhibit.codes[point])

    def _light(self, lit: Bin | None) -> None:
        self.canvas.lit = lit
        self.canvas.update()
        for wheel in self._wheels:
            wheel.light(lit)


def _directions(angles: Array) -> Array:
    return np.column_stack([np.cos(angles), np.sin(angles)])
