"""A report's line charts and heat maps on screen."""

from math import ceil

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QToolTip, QWidget

from symbrowser.core.report import Heat, Lines
from symbrowser.gui.theme import faded, series_colour, theme
from symbrowser.gui.widgets.controls import GAP, plain_tip, row
from symbrowser.gui.widgets.plot import Plot

_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)
_SWATCH = QSize(26, 8)
_FEW_POINTS = 12
_LONGEST_NAME = 110
_ALIGN = Qt.AlignmentFlag


class LinesView(QWidget):
    """The legend stands beside the plot, because ten curves leave no corner free."""

    def __init__(self) -> None:
        super().__init__()
        self.plot, self._legend = Plot(), QListWidget()
        self._legend.setIconSize(_SWATCH)
        self._legend.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._legend.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._legend.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._legend.setStyleSheet("QListWidget::item { padding: 1px 2px; }")
        self.setLayout(row((self.plot, 1), self._legend, gap=0))

    def show_chart(self, chart: Lines) -> None:
        self.plot.draw(lambda: self._draw(chart), chart.x_label, chart.y_label)

    def _draw(self, chart: Lines) -> None:
        self._legend.clear()
        few = len(chart.x) <= _FEW_POINTS
        for number, (name, values) in enumerate(chart.series.items()):
            colour, dashes, known = series_colour(number), _DASHES[number % len(_DASHES)], np.isfinite(values)
            self.plot.line(chart.x[known], values[known], colour, style=dashes)
            if few:
                self.plot.addItem(
                    pg.ScatterPlotItem(chart.x[known], values[known], size=7, pen=None, brush=colour)
                )
            self._legend.addItem(QListWidgetItem(_swatch(colour, dashes), name))
        self._legend.setFixedWidth(min(self._legend.sizeHintForColumn(0) + 2 * GAP, 220))
        self.plot.getAxis("bottom").setTicks([[(x, f"{x:g}") for x in (chart.x if few else chart.x[::20])]])
        top = chart.top or max([1, *(np.nan_to_num(values).max() for values in chart.series.values())])
        self.plot.setRange(
            xRange=(chart.x.min(), chart.x.max()), yRange=(-0.03 * top, 1.04 * top), padding=0.03
        )


def _swatch(colour: QColor, dashes: Qt.PenStyle) -> QIcon:
    pixmap = QPixmap(_SWATCH * 2)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setPen(pg.mkPen(colour, width=4, style=dashes))
        painter.drawLine(0, _SWATCH.height(), pixmap.width(), _SWATCH.height())
    return QIcon(pixmap)


class HeatView(QWidget):
    """A matrix with named rows and columns. Where the names do not all fit, the pointer tells them."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Heat | None = None
        self.setMinimumSize(200, 120)

    def show_chart(self, chart: Heat) -> None:
        self.chart = chart
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (chart := self.chart):
            area = self._area(chart)
            down = int((event.pos().y() - area.top()) / area.height() * len(chart.rows) // 1)
            across = int((event.pos().x() - area.left()) / area.width() * len(chart.columns) // 1)
            text = ""
            if 0 <= down < len(chart.rows) and 0 <= across < len(chart.columns):
                text = f"{chart.y_label}: {chart.rows[down]}\n{chart.x_label}: {chart.columns[across]}"
                text += f"\n{chart.values[down, across]:.3f}" * bool(np.isfinite(chart.values[down, across]))
            QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if chart := self.chart:
            with QPainter(self) as painter:
                self._paint_cells(painter, chart, self._area(chart))
                self._paint_names(painter, chart, self._area(chart))

    def _name_room(self, names: list[str]) -> int:
        return min(max(map(self.fontMetrics().horizontalAdvance, names)) + 2, _LONGEST_NAME)

    def _turned(self, chart: Heat) -> bool:
        return (self._name_room(list(chart.columns)) + GAP) * len(chart.columns) > 0.75 * self.width()

    def _area(self, chart: Heat) -> QRectF:
        line = self.fontMetrics().height()
        left = line + self._name_room(list(chart.rows)) + 2 * GAP
        bottom = line + (self._name_room(list(chart.columns)) if self._turned(chart) else line) + GAP
        return QRectF(self.rect()).adjusted(left, GAP, -GAP, -bottom)

    def _paint_cells(self, painter: QPainter, chart: Heat, area: QRectF) -> None:
        colours, known = theme.colours, chart.values[np.isfinite(chart.values)]
        low, high = (known.min(), known.max()) if known.size else (0, 1)
        width, height = area.width() / len(chart.columns), area.height() / len(chart.rows)
        decimals = 3 if width > 1.5 * self.fontMetrics().horizontalAdvance("0.000") else 2
        roomy = (
            width > self.fontMetrics().horizontalAdvance("0.00") + 2 and height >= self.fontMetrics().height()
        )
        for down, across in np.argwhere(chart.values > 0).tolist():
            value = chart.values[down, across]
            strength = (value - low) / (high - low) if high > low else 1
            cell = QRectF(area.left() + across * width, area.top() + down * height, width, height)
            painter.fillRect(cell, faded(colours.accent, 0.1 + 0.9 * strength))
            if roomy:
                painter.setPen(QColor(colours.panel if strength > 0.6 else colours.text))
                painter.drawText(cell, _ALIGN.AlignCenter, f"{value:.{decimals}f}")
        painter.setPen(QColor(colours.border))
        painter.drawRect(area)

    def _paint_names(self, painter: QPainter, chart: Heat, area: QRectF) -> None:
        metrics, line = self.fontMetrics(), self.fontMetrics().height()

        def write(text: str, x: float, y: float, *, ending: bool = False, turned: bool = False) -> None:
            """Centre the text on a point, or end it there."""
            painter.save()
            painter.translate(x, y)
            painter.rotate(-90 * turned)
            if ending:
                text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _LONGEST_NAME)
            box = QRectF(-400, -line / 2, 400 if ending else 800, line)
            painter.drawText(box, _ALIGN.AlignRight if ending else _ALIGN.AlignCenter, text)
            painter.restore()

        painter.setPen(QColor(theme.colours.muted))
        width, height = area.width() / len(chart.columns), area.height() / len(chart.rows)
        turned = self._turned(chart)
        for down in range(0, len(chart.rows), ceil(0.85 * line / max(height, 0.1))):
            write(chart.rows[down], area.left() - 4, area.top() + (down + 0.5) * height, ending=True)
        for across in range(0, len(chart.columns), ceil(0.85 * line / max(width, 0.1))):
            x, y = area.left() + (across + 0.5) * width, area.bottom() + (4 if turned else line / 2 + 2)
            write(chart.columns[across], x, y, ending=turned, turned=turned)
        write(chart.x_label, area.center().x(), self.height() - line / 2)
        write(chart.y_label, line / 2, area.center().y(), turned=True)
