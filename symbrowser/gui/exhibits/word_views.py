"""Exhibits that follow a word from left to right."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSlider

from symbrowser.core.arrays import Array
from symbrowser.core.exhibits import SlidingWindow, States
from symbrowser.gui.exhibits.base import ExhibitView
from symbrowser.gui.exhibits.charts import HeatPlot
from symbrowser.gui.theme import faded, theme
from symbrowser.gui.widgets.canvas import Canvas, ImageCanvas, paint_lines
from symbrowser.gui.widgets.controls import column, label, row
from symbrowser.gui.widgets.plot import Plot


class _RuledWord(ImageCanvas):
    """A word with lines drawn over it."""

    pointed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.rules: Array = np.empty((0, 4))

    def paint_scene(self, painter: QPainter) -> None:
        super().paint_scene(painter)
        paint_lines(painter, self.rules, faded(theme.colours.contrast, 0.85))

    def hovered_at(self, point: QPointF) -> None:
        self.pointed.emit(point.x())


class _Cells(Canvas):
    """A frame's grid: a star of gradient directions in each cell, or a shade if it holds one value."""

    def __init__(self) -> None:
        super().__init__()
        self._cells: Array = np.empty((0, 0, 0))

    def show_cells(self, cells: Array) -> None:
        self._cells = cells / max(float(np.abs(cells).max()), 1e-9)
        self.set_scene(QRectF(0, 0, cells.shape[1], cells.shape[0]))

    def paint_scene(self, painter: QPainter) -> None:
        rows, columns, bins = self._cells.shape
        angles = 2 * np.pi * np.arange(bins) / bins
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        for y, x in np.ndindex(rows, columns):
            values, centre = self._cells[y, x], np.array([x + 0.5, y + 0.5])
            if bins == 1:
                painter.fillRect(QRectF(x, y, 1, 1), faded(theme.colours.accent, abs(float(values[0]))))
            else:
                rays = np.hstack([np.tile(centre, (bins, 1)), centre + 0.46 * values[:, None] * directions])
                paint_lines(painter, rays[values > 0.02], theme.colours.accent, 2)
        paint_lines(
            painter, _grid_lines(0, 0, columns, rows, rows, columns), faded(theme.colours.contrast, 0.6)
        )


class SlidingWindowView(ExhibitView[SlidingWindow]):
    def __init__(self) -> None:
        super().__init__()
        self._word, self._cells = _RuledWord(), _Cells()
        self._bars = Plot("Value", grid=False)
        self._bars.invertY(True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Position of the window")
        self._position = label(role="muted")
        self._exhibit: SlidingWindow | None = None
        self.slider.valueChanged.connect(self._slide)
        self._word.pointed.connect(self._follow)
        parts = ((self._word, 2), row((self.slider, 1), self._position), (self._cells, 3), (self._bars, 3))
        self.setLayout(column(*parts, gap=4))

    def show_exhibit(self, exhibit: SlidingWindow) -> None:
        self._exhibit = None
        self._word.show_image(exhibit.image)
        self._cells.setVisible(not exhibit.value_names)
        self._bars.setVisible(bool(exhibit.value_names))
        self.slider.setRange(0, len(exhibit.windows) - 1)
        self.slider.setValue(len(exhibit.windows) // 3)
        self._exhibit = exhibit
        self._slide(self.slider.value())

    def _follow(self, x: float) -> None:
        if self._exhibit is not None:
            windows = self._exhibit.windows
            self.slider.setValue(int(np.argmin(np.abs(windows[:, 0] + windows[:, 2] / 2 - x))))

    def _slide(self, frame: int) -> None:
        if self._exhibit is None:
            return
        cells, names = self._exhibit.cells[frame], self._exhibit.value_names
        x, y, width, height = self._exhibit.windows[frame]
        self._position.setText(f"Frame {frame + 1} of {len(self._exhibit.windows)}")
        self._word.rules = _grid_lines(x, y, width, height, *cells.shape[:2])
        self._word.update()
        if names:
            self._bars.getAxis("left").setTicks([list(enumerate(names))])
            self._bars.draw(lambda: self._draw_bars(cells.ravel()))
        else:
            self._cells.show_cells(cells)

    def _draw_bars(self, values: Array) -> None:
        places = np.arange(len(values))
        self._bars.addItem(
            pg.BarGraphItem(x0=0, width=values, y=places, height=0.6, brush=theme.colours.accent, pen=None)
        )


class StatesView(ExhibitView[States]):
    def __init__(self) -> None:
        super().__init__()
        self._word, self._weights = _RuledWord(), HeatPlot()
        self.setLayout(column((self._word, 2), (self._weights, 3), gap=4))

    def show_exhibit(self, exhibit: States) -> None:
        self._word.show_image(exhibit.image)
        bottom = len(exhibit.image) - 0.5
        self._word.rules = np.array([[x, -0.5, x, bottom] for x in exhibit.boundaries])
        # Of hundreds of rows only those in use are drawn, in the order of the states that use them most.
        weights = exhibit.weights[:, exhibit.weights.max(axis=0) >= 0.05 * exhibit.weights.max()]
        self._weights.show_values(
            weights[:, np.argsort(weights.argmax(axis=0))].T, exhibit.x_label, exhibit.y_label
        )


def _grid_lines(x: float, y: float, width: float, height: float, rows: int, columns: int) -> Array:
    across = [[x, at, x + width, at] for at in np.linspace(y, y + height, rows + 1)]
    down = [[at, y, at, y + height] for at in np.linspace(x, x + width, columns + 1)]
    return np.array(across + down, float)
