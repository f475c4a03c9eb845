"""A pyqtgraph plot that follows the theme."""

import html
from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtGui import QColor

from symbrowser.gui.theme import faded, theme


class Plot(pg.PlotWidget):
    """Give `draw` a function that adds the items; it is run again whenever the theme changes."""

    def __init__(self, x_label: str = "", y_label: str = "", *, grid: bool = True) -> None:
        super().__init__(enableMenu=False)
        self._labels = {"bottom": x_label, "left": y_label}
        self._drawing: Callable[[], object] = lambda: None
        self.setAntialiasing(True)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.showGrid(grid, grid, 0.15)
        self.plotItem.layout.setContentsMargins(0, 6, 8, 0)
        self.setMinimumSize(120, 70)
        self.legend = self.addLegend(offset=(-4, 2), verSpacing=-6)
        self.legend.hide()
        for side in self._labels:  # only once: asked again, pyqtgraph scales a labelled axis after all
            self.getAxis(side).enableAutoSIPrefix(False)
        self._restyle()
        theme.changed.connect(self._retheme)

    def draw(
        self, drawing: Callable[[], object], x_label: str | None = None, y_label: str | None = None
    ) -> None:
        labels = {"bottom": x_label or self._labels["bottom"], "left": y_label or self._labels["left"]}
        if labels != self._labels:
            self._labels = labels
            self._restyle()
        self._drawing = drawing
        self.clear()
        drawing()
        self.legend.setVisible(bool(self.legend.items))

    def line(
        self, x: object, y: object, colour: str | QColor, name: str = "", **style: object
    ) -> pg.PlotCurveItem:
        """Add a curve; `style` goes to the pen. Legends read HTML, so the name is escaped."""
        pen = pg.mkPen(QColor(colour), **({"width": 2} | style))
        curve = pg.PlotCurveItem(x=x, y=y, pen=pen, name=html.escape(name) or None, antialias=True)
        self.addItem(curve)
        return curve

    def _restyle(self) -> None:
        colours = theme.colours
        self.setBackground(colours.panel)
        self.legend.setLabelTextColor(colours.text)
        self.legend.setBrush(faded(colours.panel, 0.75))
        for side, text in self._labels.items():
            axis = self.getAxis(side)
            axis.setPen(colours.faint)
            axis.setTextPen(colours.muted)
            axis.setStyle(maxTickLevel=0 if side == "left" else 1, maxTextLevel=0 if side == "left" else 1)
            axis.setLabel(text, color=colours.muted)
            axis.resizeEvent()  # centres the new label

    def _retheme(self) -> None:
        self._restyle()
        self.draw(self._drawing)
