"""Exhibits that are plots."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from symbrowser.core.arrays import Array
from symbrowser.core.exhibits import Curves, HeatMap
from symbrowser.gui.exhibits.base import ExhibitView
from symbrowser.gui.pictures import ramp
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.controls import column
from symbrowser.gui.widgets.plot import Plot


class CurvesView(ExhibitView[Curves]):
    def __init__(self) -> None:
        super().__init__()
        self._plot = Plot()
        self.setLayout(column(self._plot))

    def show_exhibit(self, exhibit: Curves) -> None:
        def draw() -> None:
            colours = (theme.colours.accent, theme.colours.contrast, theme.colours.good, theme.colours.muted)
            for number, (name, values) in enumerate(exhibit.series.items()):
                x = np.arange(len(values)) if exhibit.x is None else exhibit.x
                self._plot.line(x, values, colours[number % len(colours)], name * (len(exhibit.series) > 1))

        self._plot.draw(draw, exhibit.x_label, exhibit.y_label)


class HeatPlot(Plot):
    """A matrix with row 0 at the top; the stronger the colour, the higher the value."""

    def __init__(self) -> None:
        super().__init__(grid=False)
        self.invertY(True)

    def show_values(self, values: Array, x_label: str, y_label: str, path: Array | None = None) -> None:
        def draw() -> None:
            low, high = float(values.min()), float(values.max())
            picture = pg.ImageItem(
                np.asarray(values, np.float32), axisOrder="row-major", levels=(low, high + 1e-9)
            )
            picture.setLookupTable(ramp(theme.colours.paper, theme.colours.accent))
            area = QRectF(-0.5, -0.5, values.shape[1], values.shape[0])
            picture.setRect(area)
            self.addItem(picture)
            if path is not None:
                self.line(path[:, 0], path[:, 1], theme.colours.contrast)
            self.setRange(area, padding=0)

        self.draw(draw, x_label, y_label)


class HeatMapView(ExhibitView[HeatMap]):
    def __init__(self) -> None:
        super().__init__()
        self._plot = HeatPlot()
        self.setLayout(column(self._plot))

    def show_exhibit(self, exhibit: HeatMap) -> None:
        self._plot.show_values(exhibit.values, exhibit.x_label, exhibit.y_label, exhibit.path)
